"""A named lane for each person, above rows for overlap and for reference labels."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from msid_core.explain.words import clock
from msid_core.timelines.timeline import Turn
from msid_gui.conversation.drawing import Scale, write
from msid_gui.model.reference import ReferenceModel
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.turn_editor import DOUBTFUL_BELOW, Lane, TurnEditor
from msid_gui.model.wording import counted
from msid_gui.theme import Theme, faded
from msid_gui.views.parts import Redraw, text_colour_on
from msid_gui.views.time_plots import TimeAxis

LIVE_SECONDS = 30

_HEADER_LINES = 8
# Heights are in lines of text.
_LOWEST_LANE_LINES = 1.15
_THIN_ROW_LINES = 1.05
_REFERENCE_LINES = 1.5
_MAX_DETAILED_TURNS = 120
_LABEL_PIXELS = 30
_PAD = 6


class Rows(NamedTuple):
    lanes: list[QRectF]
    overlap: QRectF
    reference: QRectF
    differences: QRectF


class Lanes(QWidget):
    def __init__(
        self, axis: TimeAxis, scoring: ScoringModel, editor: TurnEditor, reference: ReferenceModel, theme: Theme
    ) -> None:
        super().__init__()
        self._source, self._focus, self._playback = source, focus, playback = axis
        self._scoring, self._editor, self._reference, self._theme = scoring, editor, reference, theme
        self.preview: Turn | None = None
        """Where a drag would leave a turn."""
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        Redraw(self, self._fit, editor.changed, reference.changed, theme.changed)
        Redraw(self, self.update, focus.visible_changed, playback.moved, source.grew, source.selection_changed)

    @property
    def scale(self) -> Scale:
        stream, left = self._source.stream, _HEADER_LINES * self.fontMetrics().height()
        span = (stream.seconds_so_far - LIVE_SECONDS, stream.seconds_so_far) if stream else self._focus.visible
        return Scale(*span, left, self.width() - left)

    def _lower_rows(self) -> list[float]:
        line, has_reference = self.fontMetrics().height(), bool(self._reference.lanes)
        return [
            line * lines
            for lines in (_THIN_ROW_LINES, _REFERENCE_LINES * has_reference, _THIN_ROW_LINES * has_reference)
        ]

    def _fit(self) -> None:
        lanes = self._editor.lanes
        self.setMinimumHeight(
            round(len(lanes) * _LOWEST_LANE_LINES * self.fontMetrics().height() + sum(self._lower_rows()))
        )
        self.setAccessibleDescription(", ".join(f"{lane.label} {clock(lane.seconds)}" for lane in lanes))
        self.update()

    @property
    def rows(self) -> Rows:
        lower, count, top, boxes = self._lower_rows(), len(self._editor.lanes), 0.0, []
        for height in [(self.height() - sum(lower)) / max(count, 1)] * max(count, 1) + lower:
            boxes.append(QRectF(0, round(top), self.width(), round(top + height) - round(top)))
            top += height
        return Rows(boxes[:count], *boxes[-3:])

    def lane_at(self, point: QPointF) -> Lane | None:
        rows = zip(self._editor.lanes, self.rows.lanes, strict=True)
        return next((lane for lane, row in rows if row.top() <= point.y() < row.bottom()), None)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, scale, rows, lanes = self._theme.colours, self.scale, self.rows, self._editor.lanes
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.panel))
            for lane, row in zip(lanes, rows.lanes, strict=True):
                facts = "" if self._source.stream else f"{clock(lane.seconds)} in {counted(len(lane.turns), 'turn')}"
                self._draw_header(painter, row, lane.label, facts, self._scoring.palette[lane.speaker])
            self._draw_header(painter, rows.overlap, "Overlap")
            if self._reference.lanes:
                self._draw_header(painter, rows.reference, "Reference")
                self._draw_header(painter, rows.differences, "Differences")
            painter.setClipRect(QRectF(scale.left, 0, scale.width, self.height()))
            above = QRectF(0, 0, self.width(), rows.overlap.top())
            scale.fill(painter, self._editor.overlap, above, faded(colours.muted, 36))
            scale.fill(painter, self._editor.overlap, _inset(rows.overlap), QColor(colours.text))
            for lane, row in zip(lanes, rows.lanes, strict=True):
                self._draw_turns(painter, scale, lane, _inset(row))
                for turn in (self._editor.chosen, self.preview):
                    if turn and turn.speaker == lane.speaker:
                        painter.setPen(QPen(QColor(colours.accent if turn is self.preview else colours.text), 2))
                        painter.drawRect(scale.box(turn.start, turn.stop, _inset(row)))
            self._draw_reference(painter, scale, rows)
            self._draw_marks(painter, scale)

    def _draw_header(self, painter: QPainter, row: QRectF, title: str, facts: str = "", colour: str = "") -> None:
        colours, line = self._theme.colours, self.fontMetrics().height()
        painter.fillRect(QRectF(0, row.bottom() - 1, row.width(), 1), QColor(colours.line))
        box = QRectF(2 * _PAD, row.top(), self.scale.left - 3 * _PAD, row.height())
        if colour:
            painter.fillRect(_inset(QRectF(0, row.top(), _PAD, row.height())), QColor(colour))
        if facts and row.height() >= 2 * line:
            box = QRectF(box.left(), box.center().y() - line, box.width(), line)
            write(painter, box.translated(0, line), facts, colours.muted)
        write(painter, box, title, colours.text if colour else colours.muted)

    def _draw_turns(self, painter: QPainter, scale: Scale, lane: Lane, row: QRectF) -> None:
        colour, colours = self._scoring.palette[lane.speaker], self._theme.colours
        turns = lane.between(scale.start, scale.stop)
        if len(turns) > _MAX_DETAILED_TURNS:
            scale.fill(painter, lane.spans, row, QColor(colour))
            return
        for turn in turns:
            box, is_doubtful = scale.box(turn.start, turn.stop, row), turn.confidence < DOUBTFUL_BELOW
            if box.width() > 3:
                box.adjust(0, 0, -1, 0)  # Turns that touch stay distinct.
            painter.fillRect(box, faded(colour, 70 if is_doubtful else 255))
            if is_doubtful:
                painter.fillRect(box, QBrush(QColor(colour), Qt.BrushStyle.BDiagPattern))
            mark = "? " if is_doubtful else "✓ " if turn.edited else ""
            if box.width() > _LABEL_PIXELS / 2 and row.height() >= 0.8 * self.fontMetrics().height():
                text = mark + lane.label
                fits = self.fontMetrics().horizontalAdvance(text) + _PAD < box.width()
                ink = colours.text if is_doubtful else text_colour_on(QColor(colour))
                write(painter, box.adjusted(_PAD / 2, 0, 0, 0), text if fits else mark.strip(), ink)

    def _draw_reference(self, painter: QPainter, scale: Scale, rows: Rows) -> None:
        lanes, whole = self._reference.lanes, _inset(rows.reference)
        for index, lane in enumerate(lanes):
            height = whole.height() / len(lanes)
            row = QRectF(0, whole.top() + index * height, whole.width(), height)
            scale.fill(painter, lane.spans, row, QColor(self._scoring.palette[lane.speaker]))
        if lanes:
            scale.fill(painter, self._reference.differences, _inset(rows.differences), QColor(self._theme.colours.bad))

    def _draw_marks(self, painter: QPainter, scale: Scale) -> None:
        colours, everything = self._theme.colours, QRectF(self.rect())
        if (selection := self._source.selection) and not self._editor.chosen:
            painter.fillRect(scale.box(*selection, everything), faded(colours.accent, 50))
        if (cursor := self._playback.position) is not None and not self._source.stream:
            painter.fillRect(QRectF(scale.x(cursor) - 1, 0, 2, self.height()), QColor(colours.bad))


def _inset(row: QRectF) -> QRectF:
    margin = round(row.height() / 7)
    return row.adjusted(0, margin, 0, -margin - 1)
