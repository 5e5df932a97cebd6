"""A lane for each talker, above rows for overlap and for reference labels."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPaintEvent, QPen, QResizeEvent

from msid_core.explain.words import clock
from msid_core.timelines.confidence import is_doubtful
from msid_core.timelines.timeline import Turn
from msid_gui.conversation.captions import about_turns
from msid_gui.conversation.gestures import Hit, Surface
from msid_gui.conversation.lane_titles import LaneTitle
from msid_gui.conversation.painting import PAD, Scale, write
from msid_gui.conversation.scene import TimelineScene
from msid_gui.model.lanes import Lane
from msid_gui.model.reference import ReferenceModel
from msid_gui.theme import faded
from msid_gui.views.parts import Redraw, described, text_colour_on

# Heights are in lines of text.
_LANE_LINES = 2.5
_LIVE_LANE_LINES = 1.6
_THIN_ROW_LINES = 1.3
_REFERENCE_LINES = 2.5

_MAX_DETAILED_TURNS = 60
"""With more of a lane's turns in view, they are too narrow for labels."""
_DOUBTFUL_ALPHA = 60
_UNDERLINE_PIXELS = 3
_SEARCHED_PIXELS = 10
"""On each side of the pointer, for a turn within reach."""


class LaneRows(NamedTuple):
    lanes: list[QRectF]
    overlap: QRectF
    reference: QRectF
    differences: QRectF


class Lanes(Surface):
    def __init__(self, scene: TimelineScene, reference: ReferenceModel, name: Callable[[Lane], object]) -> None:
        super().__init__(scene)
        described(self, "Timeline")
        self._reference = reference
        self._name = name
        self._laid_out_for: object = None
        self.titles: list[LaneTitle] = []
        changes = scene.editor.changed, scene.playback.state_changed, reference.changed, scene.theme.changed
        Redraw(self, self._lay_out, *changes)

    @property
    def scale(self) -> Scale:
        return self.scene.scale

    @property
    def rows(self) -> LaneRows:
        return self.rows_for(self._editor.live_places if self.scene.source.stream else len(self._editor.lanes))

    def rows_for(self, count: int) -> LaneRows:
        has_reference = bool(self._reference.lanes)
        lanes = [_LIVE_LANE_LINES if self.scene.source.stream else _LANE_LINES] * count
        lower = _THIN_ROW_LINES * bool(count), _REFERENCE_LINES * has_reference, _THIN_ROW_LINES * has_reference
        boxes, top = [], 0
        for lines in (*lanes, *lower):
            boxes.append(QRectF(0, top, self.width(), height := round(lines * self.fontMetrics().height())))
            top += height
        return LaneRows(boxes[:count], *boxes[count:])

    def _lay_out(self) -> None:
        self.update()
        scene, lanes, rows = self.scene, self._editor.lanes, self.rows
        # Live lanes are new at every answer, but their titles seldom are.
        content = [lane.talker for lane in lanes] if scene.source.stream else lanes
        colours = [scene.scoring.palette[lane.speaker] for lane in lanes]
        state = content, colours, rows, self.scale.left, scene.playback.solo, scene.theme.colours
        if state == self._laid_out_for:
            return
        self._laid_out_for = state
        self.setMinimumHeight(round(rows.differences.bottom()))
        self.setAccessibleDescription(", ".join(f"{lane.label} {clock(lane.seconds)}" for lane in lanes))
        while len(self.titles) > len(lanes):
            self.titles[-1].hide()
            self.titles.pop().deleteLater()
        for index, (lane, row) in enumerate(zip(lanes, rows.lanes, strict=False)):
            if index == len(self.titles):
                self.titles.append(LaneTitle(self, scene, lane, index + 1, self._name))
            self.titles[index].setGeometry(0, round(row.top()), round(self.scale.left) - 1, round(row.height()) - 1)
            self.titles[index].show_lane(lane)
            self.titles[index].show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def changeEvent(self, event: QEvent) -> None:
        """A new type size reaches the widgets only after the theme has announced it."""
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._lay_out()

    def hit(self, point: QPointF) -> Hit:
        rows = zip(self._editor.lanes, self.rows.lanes, strict=False)
        lane = next((lane for lane, row in rows if row.top() <= point.y() < row.bottom()), None)
        if lane is None:
            return Hit(point)
        around = (self.scale.seconds(point.x() + side * _SEARCHED_PIXELS) for side in (-1, 1))
        return self.nearest(point, lane.between(*around), lane)

    def describe(self, point: QPointF) -> str:
        rows = self.rows
        if point.x() < self.scale.left:
            return ""
        if turn := self.hit(point).turn:
            return about_turns([turn])
        is_on_reference = rows.reference.top() < point.y() < rows.differences.bottom()
        return self._reference.describe(self.scale.seconds(point.x())) if is_on_reference else ""

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, scale, rows = self.scene.theme.colours, self.scale, self.rows
        lower = {"Overlap": rows.overlap, "Reference": rows.reference, "Differences": rows.differences}
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.panel))
            for row in (*rows.lanes, *lower.values()):
                painter.fillRect(QRectF(0, row.bottom() - 1, row.width(), bool(row.height())), QColor(colours.line))
            for title, row in lower.items():
                if row.height():
                    write(painter, QRectF(PAD, row.top(), scale.left - 2 * PAD, row.height()), title, colours.muted)
            painter.fillRect(QRectF(scale.left - 1, 0, 1, rows.differences.bottom()), QColor(colours.line))
            painter.setClipRect(QRectF(scale.left, 0, scale.width, self.height()))
            if rows.lanes:
                scale.fill(painter, self._editor.overlap, _inset(rows.overlap), QColor(colours.text))
            self.scene.draw_selection(painter, scale, rows.differences.bottom())
            for lane, row in zip(self._editor.lanes, rows.lanes, strict=False):
                self._draw_turns(painter, scale, lane, _inset(row))
                self._draw_choice(painter, scale, lane, _inset(row))
            self._draw_reference(painter, scale, rows)
            self.scene.draw_cursor(painter, scale, rows.differences.bottom())

    def _draw_turns(self, painter: QPainter, scale: Scale, lane: Lane, row: QRectF) -> None:
        colour = self.scene.scoring.palette[lane.speaker]
        turns = lane.between(scale.start, scale.stop)
        if len(turns) > _MAX_DETAILED_TURNS:
            scale.fill(painter, lane.spans[~lane.doubtful], row, QColor(colour))
            scale.fill(painter, lane.spans[lane.doubtful], row, faded(colour, _DOUBTFUL_ALPHA))
        else:
            for turn in turns:
                self._draw_turn(painter, scale.box(turn.start, turn.stop, row), turn, colour)
        # Hatching doesn't show in a few pixels, so a doubtful turn is underlined too.
        underline = QRectF(0, row.bottom() + 1, 0, _UNDERLINE_PIXELS)
        scale.fill(painter, lane.spans[lane.doubtful], underline, QColor(self.scene.theme.colours.text))

    def _draw_turn(self, painter: QPainter, box: QRectF, turn: Turn, colour: str) -> None:
        if box.width() > 3:
            box.adjust(0, 0, -1, 0)  # Turns that touch stay distinct.
        if is_doubtful(turn):
            painter.fillRect(box, faded(colour, _DOUBTFUL_ALPHA))
            painter.fillRect(box, QBrush(QColor(colour), Qt.BrushStyle.BDiagPattern))
            painter.setPen(QColor(colour))
            painter.drawRect(box.adjusted(0, 0, -1, -1))
        else:
            painter.fillRect(box, QColor(colour))
        mark = "?" if is_doubtful(turn) else "✓" if turn.edited else ""
        # Only in Live does a lane hold several voices.
        voice = f"voice {turn.voice}" if turn.voice and self.scene.source.stream else ""
        box.setLeft(max(box.left(), self.scale.left) + PAD / 2)
        texts = f"{mark} {voice}".strip(), mark
        if text := next((each for each in texts if self.fontMetrics().horizontalAdvance(each) + 3 < box.width()), ""):
            write(painter, box, text, self.scene.theme.colours.text if mark == "?" else text_colour_on(QColor(colour)))

    def _draw_choice(self, painter: QPainter, scale: Scale, lane: Lane, row: QRectF) -> None:
        colours, preview = self.scene.theme.colours, self._editor.preview
        chosen = (turn for turn in self._editor.chosen_turns if turn.stop > scale.start and turn.start < scale.stop)
        painter.setPen(QPen(QColor(colours.text), 2, j=Qt.PenJoinStyle.MiterJoin))
        painter.drawRects([scale.box(turn.start, turn.stop, row) for turn in chosen if turn.talker == lane.talker])
        if preview and preview.talker == lane.talker:
            painter.setPen(QPen(QColor(colours.accent), 2, j=Qt.PenJoinStyle.MiterJoin))
            painter.drawRect(scale.box(preview.start, preview.stop, row))

    def _draw_reference(self, painter: QPainter, scale: Scale, rows: LaneRows) -> None:
        lanes, whole = self._reference.lanes, _inset(rows.reference)
        for index, lane in enumerate(lanes):
            height = whole.height() / len(lanes)
            row = QRectF(0, whole.top() + index * height, whole.width(), height)
            scale.fill(painter, lane.spans, row, QColor(self.scene.scoring.palette[self._reference.counterpart(lane)]))
        if lanes:
            wrong = QColor(self.scene.theme.colours.bad)
            scale.fill(painter, self._reference.differences, _inset(rows.differences), wrong)


def _inset(row: QRectF) -> QRectF:
    margin = round(row.height() / 5)
    return row.adjusted(0, margin, 0, -margin - 1)
