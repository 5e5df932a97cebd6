"""The mouse and the arrow keys in the lanes."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip

from msid_core.timelines.timeline import SHORTEST_EDIT_SECONDS, Turn
from msid_gui.conversation.lanes import Lanes
from msid_gui.model.turn_editor import Lane
from msid_gui.views.parts import tooltip
from msid_gui.views.time_plots import NOTCH, clock_to, turn_wheel

_GRIP_PIXELS = 4
_STEP_PIXELS = 4


@dataclass(frozen=True)
class _Hit:
    point: QPointF
    lane: Lane | None = None
    turn: Turn | None = None
    edge: int | None = None
    """0 for the turn's start and 1 for its stop."""


class EditableLanes(Lanes):
    _pressed: _Hit | None = None
    _is_dragging = False

    def _hit(self, point: QPointF) -> _Hit:
        scale, lane = self.scale, self.lane_at(point)
        if lane is None or point.x() < scale.left or self._source.stream:
            return _Hit(point)
        seconds, reach = scale.seconds(point.x()), _GRIP_PIXELS / scale.pixels_per_second
        near = lane.between(seconds - reach, seconds + reach)
        turn = min(near, key=lambda each: max(each.start - seconds, seconds - each.stop), default=None)
        if turn is None:
            return _Hit(point, lane)
        # The middle of a narrow turn is left for clicking.
        inside = min(reach, turn.seconds / 4)
        return _Hit(
            point, lane, turn, 0 if seconds < turn.start + inside else 1 if seconds > turn.stop - inside else None
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        hit = self._hit(event.position())
        if event.button() == Qt.MouseButton.LeftButton and hit.point.x() >= self.scale.left and not self._source.stream:
            self._pressed, self._is_dragging = hit, False
        elif event.button() == Qt.MouseButton.RightButton and hit.turn:
            self._editor.choose(hit.turn)
            self._playback.start_at(self.scale.seconds(hit.point.x()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, pressed = event.position(), self._pressed
        if pressed is None:
            on_edge = self._hit(point).edge is not None
            self.setCursor(Qt.CursorShape.SizeHorCursor if on_edge else Qt.CursorShape.ArrowCursor)
            return
        threshold = QApplication.startDragDistance() if pressed.edge is None else _GRIP_PIXELS / 2
        self._is_dragging |= (point - pressed.point).manhattanLength() >= threshold
        if not self._is_dragging:
            return
        seconds, turn, lane = self.scale.seconds(point.x()), pressed.turn, self.lane_at(point)
        if turn and pressed.edge == 0:
            self.preview = replace(turn, start=min(seconds, turn.stop - SHORTEST_EDIT_SECONDS))
        elif turn and pressed.edge == 1:
            self.preview = replace(turn, stop=max(seconds, turn.start + SHORTEST_EDIT_SECONDS))
        elif turn and lane and lane.speaker != turn.speaker:
            self.preview = replace(turn, speaker=lane.speaker)
        else:
            self.preview = None
            self._editor.select((self.scale.seconds(pressed.point.x()), seconds), pressed.lane)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, preview, self._pressed, self.preview = self._pressed, self.preview, None, None
        self.update()
        if pressed is None:
            return
        seconds = self.scale.seconds(pressed.point.x())
        if pressed.turn and preview and pressed.edge is None:
            self._editor.choose(pressed.turn)
            self._editor.give_to(preview.speaker)
        elif pressed.turn and preview:
            self._editor.move_edges(pressed.turn, preview.start, preview.stop)
        elif pressed.turn and not self._is_dragging:
            self._editor.play(pressed.turn, seconds)
        elif not self._is_dragging:
            self._source.select(None)
            self._playback.start_at(seconds)

    def wheelEvent(self, event: QWheelEvent) -> None:
        delta, around = event.angleDelta(), self.scale.seconds(event.position().x())
        is_sideways = abs(delta.x()) > abs(delta.y())
        notches = (delta.x() if is_sideways else delta.y()) / NOTCH
        event.setAccepted(turn_wheel(self._focus, notches, event.modifiers(), is_sideways, around))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Right: 1, Qt.Key.Key_Left: -1}.get(Qt.Key(event.key()))
        if event.key() == Qt.Key.Key_Backspace:
            self._editor.delete()
        elif step is None:
            event.ignore()
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._focus.pan(step / 4)
        else:
            self._playback.start_at(self._playback.start + step * _STEP_PIXELS / self.scale.pixels_per_second)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        point = QPointF(event.pos())
        lane, seconds = self.lane_at(point), self.scale.seconds(point.x())
        text = lane.label if lane and point.x() < self.scale.left else ""
        if turn := self._hit(point).turn:
            origin = "set by hand" if turn.edited else f"{min(turn.confidence, 0.99):.0%} confidence"
            text = f"{turn.label}, {clock_to(turn.start)} to {clock_to(turn.stop)}, {origin}"
        elif point.y() > self.rows.overlap.bottom():
            text = self._reference.describe(seconds)
        QToolTip.showText(event.globalPos(), text and tooltip(text), self)
        return True
