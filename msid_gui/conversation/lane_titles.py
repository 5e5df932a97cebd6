"""The head of a lane: its number, whose it is, and what can be done with it."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolButton, QWidget

from msid_gui.conversation.captions import talk_of
from msid_gui.conversation.painting import PAD, write
from msid_gui.conversation.scene import TimelineScene
from msid_gui.model.lanes import Lane
from msid_gui.views.parts import STRETCH, bold_font, by_keyboard, described, row, text_colour_on

_BADGE_LINES = 1.25


class LaneTitle(QWidget):
    def __init__(
        self, parent: QWidget, scene: TimelineScene, lane: Lane, number: int, name: Callable[[Lane], object]
    ) -> None:
        super().__init__(parent)
        self._scene = scene
        self.lane = lane
        self.number = number
        self.name = by_keyboard(described(QToolButton(), "Name…", "Say whose voice this is, and learn from it (F2)"))
        self.name.setText("Name…")
        self.name.clicked.connect(lambda: name(self.lane))
        self.hear = by_keyboard(described(QToolButton(autoRaise=True), "Hear", "Hear this lane alone, or stop (H)"))
        self.hear.clicked.connect(lambda: scene.editor.hear_lane(self.lane))
        self.setLayout(row(STRETCH, self.name, self.hear, margin=2, spacing=0))

    def show_lane(self, lane: Lane) -> None:
        self.lane = lane
        is_recorded = not self._scene.source.stream
        self.name.setVisible(is_recorded and bool(lane.turns) and not lane.speaker)
        self.hear.setVisible(is_recorded and bool(lane.turns))
        is_playing = self._scene.playback.solo == lane.talker
        self.hear.setIcon(self._scene.theme.icon("freeze" if is_playing else "play"))
        described(self, lane.label, "\n".join([lane.label, *self.facts]) if is_recorded else "")
        self.update()

    @property
    def facts(self) -> list[str]:
        if self._scene.source.stream:
            return []
        return [*[f"closest: {self.lane.closest}"] * bool(self.lane.closest), talk_of(self.lane)]

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, line, lane = self._scene.theme.colours, self.fontMetrics().height(), self.lane
        colour, side = QColor(self._scene.scoring.palette[lane.speaker]), round(_BADGE_LINES * line)
        is_recorded = not self._scene.source.stream
        side = side if is_recorded else round(side / 2)
        badge = QRectF(PAD, round((self.height() - side) / 2), side, side)
        right = min((each.x() for each in (self.name, self.hear) if each.isVisible()), default=self.width())
        box = QRectF(badge.right() + PAD, self.height() / 2 - line / 2, right - badge.right() - PAD - 2, line)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawRoundedRect(badge, 4, 4)
            if facts := self.facts:
                everything = "  ·  ".join(facts)
                fits = self.fontMetrics().horizontalAdvance(everything) <= box.width()
                write(painter, box.translated(0, line / 2), everything if fits else facts[0], colours.muted)
                box.translate(0, -line / 2)
            write(painter, box, lane.label, colours.text if lane.turns or not is_recorded else colours.muted)
            if is_recorded:
                painter.setFont(bold_font())
                painter.setPen(QColor(text_colour_on(colour)))
                painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, str(self.number))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._scene.source.stream:
            self._scene.editor.choose_lane(self.lane)
