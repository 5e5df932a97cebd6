"""Who is speaking now. Each name keeps its place, and lights up."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from msid_gui.model.scoring import ScoringModel
from msid_gui.model.timeline import TimelineModel
from msid_gui.model.turn_editor import TurnEditor
from msid_gui.theme import Theme
from msid_gui.views.parts import described, scaled_font, text_colour_on

_FEWEST_PLACES = 4
_GAP = 6


class SpeakingNow(QWidget):
    def __init__(self, scoring: ScoringModel, timeline: TimelineModel, editor: TurnEditor, theme: Theme) -> None:
        super().__init__()
        described(self, "Speaking now")
        self._scoring, self._timeline, self._editor, self._theme = scoring, timeline, editor, theme
        self.places: list[tuple[str, str | None]] = []
        """Each label, with its colour while that person speaks."""
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        editor.changed.connect(self._follow)

    def sizeHint(self) -> QSize:
        return QSize(0, round(2.2 * self.fontMetrics().height()))

    def _follow(self) -> None:
        palette, now = self._scoring.palette, self._timeline.speaking_now
        places = [(lane.label, palette[lane.speaker] if lane.speaker in now else None) for lane in self._editor.lanes]
        if places != self.places:
            self.places = places
            self.setAccessibleDescription(", ".join(label for label, colour in places if colour))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, pitch = self._theme.colours, (self.width() + _GAP) / max(len(self.places), _FEWEST_PLACES)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, (label, colour) in enumerate(self.places):
                box = QRectF(index * pitch + 1, 1, pitch - _GAP - 2, self.height() - _GAP)
                painter.setPen(QColor(colour or colours.line))
                painter.setBrush(QColor(colour or colours.panel))
                painter.drawRoundedRect(box, _GAP, _GAP)
                painter.setFont(scaled_font(1.2, bold=bool(colour)))
                painter.setPen(QColor(text_colour_on(QColor(colour)) if colour else colours.muted))
                text = painter.fontMetrics().elidedText(label, Qt.TextElideMode.ElideRight, int(box.width()) - _GAP)
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
