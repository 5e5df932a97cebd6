"""What the widgets that are stacked on one time axis share."""

from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QStyle, QWidget

from msid_gui.conversation.painting import Scale
from msid_gui.model.app_models import AppModels
from msid_gui.model.focus import Focus
from msid_gui.model.playback import Playback
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.timeline import TimelineModel
from msid_gui.model.turn_editor import TurnEditor
from msid_gui.theme import Theme, faded

LIVE_SECONDS = 20

# The column of titles, left of the time axis.
_TITLES_SHARE = 0.19
_TITLES_LEAST_LINES = 17
_TITLES_MOST_LINES = 24
_LIVE_TITLES_LINES = 11.5


@dataclass(frozen=True)
class TimelineScene:
    source: SourceModel
    focus: Focus
    playback: Playback
    scoring: ScoringModel
    timeline: TimelineModel
    editor: TurnEditor
    theme: Theme
    page: QWidget
    """Each of the widgets spans its width."""

    @classmethod
    def of(cls, models: AppModels, theme: Theme, page: QWidget) -> TimelineScene:
        return cls(
            models.source, models.focus, models.playback, models.scoring, models.timeline, models.editor, theme, page
        )

    @property
    def scale(self) -> Scale:
        """It leaves room for the lanes' scroll bar, so that the axis is the same with and without that."""
        stream, line, width = self.source.stream, self.page.fontMetrics().height(), self.page.width()
        if stream:
            span = stream.seconds_so_far - LIVE_SECONDS, stream.seconds_so_far
            left = round(_LIVE_TITLES_LINES * line)
        else:
            span = self.focus.visible
            left = round(min(max(_TITLES_SHARE * width, _TITLES_LEAST_LINES * line), _TITLES_MOST_LINES * line))
        return Scale(*span, left, width - left - self.page.style().pixelMetric(QStyle.PixelMetric.PM_ScrollBarExtent))

    def draw_selection(self, painter: QPainter, scale: Scale, height: float) -> None:
        if selection := self.source.selection:
            box = scale.box(*selection, QRectF(0, -1, 0, height + 2))
            painter.fillRect(box, faded(self.theme.colours.accent, 28))
            if not self.editor.chosen:
                painter.setPen(QPen(faded(self.theme.colours.accent, 160), 1))
                painter.drawRect(box)

    def draw_cursor(self, painter: QPainter, scale: Scale, height: float) -> None:
        if (cursor := self.playback.position) is not None and not self.source.stream:
            painter.fillRect(QRectF(round(scale.x(cursor)) - 1, 0, 2, height), QColor(self.theme.colours.bad))
