"""The mouse and the arrow keys, which work alike in the lanes and in the sound above them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from msid_core.timelines.timeline import SHORTEST_EDIT_SECONDS, Turn
from msid_gui.conversation.scene import TimelineScene
from msid_gui.model.lanes import Lane
from msid_gui.views.parts import Redraw, tooltip
from msid_gui.views.time_plots import NOTCH, turn_wheel

_GRIP_PIXELS = 5
_EDGE_DRAG_PIXELS = 2
"""An edge follows a smaller movement than Qt would call a drag."""
_STEP_PIXELS = 4


@dataclass(frozen=True)
class Hit:
    point: QPointF
    lane: Lane | None = None
    turn: Turn | None = None
    edge: int | None = None
    """0 for the turn's start and 1 for its stop."""


class Surface(QWidget):
    """A widget on the time axis. A subclass draws it, and says what lies at a point."""

    def __init__(self, scene: TimelineScene) -> None:
        super().__init__()
        self.scene = scene
        self._editor = scene.editor
        self._pressed: Hit | None = None
        self._is_dragging = False
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        source = scene.source
        moves = scene.focus.visible_changed, scene.playback.moved, source.grew, source.selection_changed
        Redraw(self, self.update, *moves, scene.editor.changed, scene.editor.previewed, scene.theme.changed)

    def hit(self, point: QPointF) -> Hit:
        raise NotImplementedError

    def describe(self, point: QPointF) -> str:
        """For the tooltip."""
        raise NotImplementedError

    def nearest(self, point: QPointF, turns: Sequence[Turn], lane: Lane | None = None) -> Hit:
        """The turn within reach of a point, and its edge if that is too. Where turns touch, a chosen one wins."""
        scale = self.scene.scale
        seconds, reach = scale.seconds(point.x()), _GRIP_PIXELS / scale.pixels_per_second

        def distance(turn: Turn) -> float:
            return max(turn.start - seconds, seconds - turn.stop)

        near = [turn for turn in turns if distance(turn) <= reach]
        if not near:
            return Hit(point, lane)
        chosen = self._editor.chosen
        turn = chosen if chosen and chosen in near else min(near, key=distance)
        # The middle of a narrow turn is left for clicking.
        inside = min(reach, turn.seconds / 4)
        edge = 0 if seconds < turn.start + inside else 1 if seconds > turn.stop - inside else None
        return Hit(point, lane, turn, edge)

    def _is_on_axis(self, point: QPointF) -> bool:
        return point.x() >= self.scene.scale.left and not self.scene.source.stream

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._is_on_axis(event.position()):
            return
        hit, keys = self.hit(event.position()), event.modifiers()
        if event.button() == Qt.MouseButton.RightButton:
            if hit.turn and hit.turn not in self._editor.chosen_turns:
                self._editor.choose(hit.turn)
            self.scene.playback.start_at(self.scene.scale.seconds(hit.point.x()))
        elif event.button() != Qt.MouseButton.LeftButton:
            return
        elif hit.turn and keys & Qt.KeyboardModifier.ControlModifier:
            self._editor.toggle(hit.turn)
        elif hit.turn and keys & Qt.KeyboardModifier.ShiftModifier:
            self._editor.extend_to(hit.turn)
        else:
            self._pressed, self._is_dragging = hit, False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, pressed, scale = event.position(), self._pressed, self.scene.scale
        if pressed is None:
            is_on_edge = self._is_on_axis(point) and self.hit(point).edge is not None
            self.setCursor(Qt.CursorShape.SizeHorCursor if is_on_edge else Qt.CursorShape.ArrowCursor)
            return
        threshold = QApplication.startDragDistance() if pressed.edge is None else _EDGE_DRAG_PIXELS
        self._is_dragging |= (point - pressed.point).manhattanLength() >= threshold
        if not self._is_dragging:
            return
        seconds = min(max(scale.seconds(point.x()), scale.start), scale.stop)
        turn, lane = pressed.turn, self.hit(point).lane
        if turn and pressed.edge == 0:
            self._editor.show_preview(replace(turn, start=min(seconds, turn.stop - 2 * SHORTEST_EDIT_SECONDS)))
        elif turn and pressed.edge == 1:
            self._editor.show_preview(replace(turn, stop=max(seconds, turn.start + 2 * SHORTEST_EDIT_SECONDS)))
        elif turn and lane and lane.talker != turn.talker:
            self._editor.show_preview(turn.given_to(lane.talker))
        else:
            self._editor.show_preview(None)
            if not (turn and len(self._editor.chosen_turns) > 1 and turn in self._editor.chosen_turns):
                self._editor.select((scale.seconds(pressed.point.x()), seconds), pressed.lane)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed, preview = self._pressed, None, self._editor.preview
        self._editor.show_preview(None)
        if pressed is None:
            return
        seconds = self.scene.scale.seconds(pressed.point.x())
        if pressed.turn and preview and pressed.edge is None:
            if pressed.turn not in self._editor.chosen_turns:
                self._editor.choose(pressed.turn)
            self._editor.give_to(preview.talker)
        elif pressed.turn and preview:
            self._editor.move_edges(pressed.turn, preview)
        elif not self._is_dragging:
            self.click(pressed, seconds)

    def click(self, hit: Hit, seconds: float) -> None:
        if hit.turn:
            self._editor.play(hit.turn, seconds)
        else:
            self.scene.source.select(None)
            self.scene.playback.start_at(seconds)

    def wheelEvent(self, event: QWheelEvent) -> None:
        delta, around = event.angleDelta(), self.scene.scale.seconds(event.position().x())
        is_sideways = abs(delta.x()) > abs(delta.y())
        notches = (delta.x() if is_sideways else delta.y()) / NOTCH
        event.setAccepted(turn_wheel(self.scene.focus, notches, event.modifiers(), is_sideways, around))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Right: 1, Qt.Key.Key_Left: -1}.get(Qt.Key(event.key()))
        playback = self.scene.playback
        if event.key() == Qt.Key.Key_Backspace:
            self._editor.delete()
        elif step is None:
            event.ignore()
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.scene.focus.pan(step / 4)
        else:
            playback.start_at(playback.start + step * _STEP_PIXELS / self.scene.scale.pixels_per_second)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        text = self.describe(QPointF(event.pos()))
        QToolTip.showText(event.globalPos(), text and tooltip(text), self)
        return True
