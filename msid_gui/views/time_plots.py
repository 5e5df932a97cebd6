"""Plots stacked on one time axis, with the selection, cursor, pointer and zoom that they share."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent

from msid_core.arrays import Floats
from msid_core.explain import pictures
from msid_core.explain.words import clock
from msid_core.parameters import format_number
from msid_core.sound.channels import CENTRES_HZ, CHANNELS, Band
from msid_gui.model.focus import Cell, Focus
from msid_gui.model.playback import Playback
from msid_gui.model.source import SourceModel
from msid_gui.theme import Theme, faded
from msid_gui.views import pixels
from msid_gui.views.parts import Redraw, line_height, scaled_font
from msid_gui.views.plots import Picture, Plots, Ticks, set_ticks

STREAM_SECONDS = 10
NOTCH = 120

_WIDEST_TICK = "0.9999"
_TIME_AXIS_LINES = 1.3
_FEWEST_SPARE_LINES = 10
"""Lines of text: the least height that the stretching plots should have between them."""
_GAP_PIXELS = 4
"""Between stacked plots."""
_ZOOM_PER_NOTCH = 1.25
"""A factor, for each notch of the wheel."""
_PAN_PER_NOTCH = 0.15
"""A share of the view's width."""


class TimeAxis(NamedTuple):
    """The models that every plot against time shares."""

    source: SourceModel
    focus: Focus
    playback: Playback


def clock_to(seconds: float, decimals: int = 1) -> str:
    whole, part = divmod(round(seconds * 10**decimals), 10**decimals)
    return f"{clock(whole)}.{part:0{decimals}}" if decimals else clock(whole)


def turn_wheel(focus: Focus, notches: float, keys: Qt.KeyboardModifier, is_sideways: bool, around: float) -> bool:
    """Ctrl zooms around a time, and Shift pans. False if the wheel did neither."""
    if keys & Qt.KeyboardModifier.ControlModifier:
        focus.zoom(_ZOOM_PER_NOTCH**notches, around)
    elif keys & Qt.KeyboardModifier.ShiftModifier or is_sideways:
        focus.pan(-_PAN_PER_NOTCH * notches)
    else:
        return False
    return True


class _TimeBox(pg.ViewBox):
    def __init__(self, axis: TimeAxis) -> None:
        super().__init__(enableMenu=False)
        self._source, self._focus, self._playback = axis

    def mouseDragEvent(self, event: Any, axis: object = None) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            self._source.select((self.mapToView(event.buttonDownPos()).x(), self.mapToView(event.pos()).x()))

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not self._source.stream:
            event.accept()
            self._playback.start_at(self.mapToView(event.pos()).x())

    def wheelEvent(self, event: Any, axis: object = None) -> None:
        event.accept()
        is_sideways = event.orientation() == Qt.Orientation.Horizontal
        around = self.mapSceneToView(event.scenePos()).x()
        turn_wheel(self._focus, event.delta() / NOTCH, event.modifiers(), is_sideways, around)


class Cochleogram(Picture):
    """It keeps its levels, for the contrast control and the readout."""

    def __init__(self, focus: Focus) -> None:
        super().__init__()
        self._focus = focus
        self._levels_db: Floats = np.zeros((0, CHANNELS), np.float32)
        self._span = 0.0, 0.0
        focus.contrast_changed.connect(self._draw)

    def show_levels(self, levels_db: Floats, span: tuple[float, float]) -> None:
        """(columns, 128) dB relative to the speech level, over these seconds."""
        self._levels_db, self._span = levels_db, span
        self._draw()

    def level_at(self, seconds: float, channel: int) -> float | None:
        start, stop = self._span
        if not start <= seconds < stop:
            return None
        return float(self._levels_db[int((seconds - start) / (stop - start) * len(self._levels_db)), channel])

    def _draw(self) -> None:
        self.put(pixels.brightness(self._levels_db, 0, self._focus.range_db), self._span, (0, CHANNELS))


class TimeRow:
    """One plot. Its items are placed in seconds of the sound, and scroll together while a stream runs."""

    def __init__(self, plot: Any, stretch: int, ticks: Ticks) -> None:
        """A `stretch` of 0 gives a fixed height."""
        self.plot, self.stretch, self.ticks = plot, stretch, ticks
        self.lines = 2.0
        """The fixed height, in lines of text."""
        self.is_wanted = True
        self.cochleogram: Cochleogram | None = None
        self.content = pg.ItemGroup()
        self.selection = pg.LinearRegionItem(movable=False)
        self.cursor, self.pointer = pg.InfiniteLine(), pg.InfiniteLine()
        for depth, item in enumerate((self.content, self.selection, self.cursor, self.pointer)):
            item.setZValue(depth)
            plot.addItem(item, ignoreBounds=True)

    def fixed_height(self, line: int) -> int:
        return 0 if self.stretch else round(self.lines * line)

    def add(self, item: Any) -> Any:
        self.content.addItem(item)
        return item


def _cell_at(row: TimeRow, seconds: float, height: float) -> Cell:
    if row.cochleogram is None:
        return Cell(seconds)
    channel = min(max(int(height), 0), CHANNELS - 1)
    return Cell(seconds, float(CENTRES_HZ[channel]), row.cochleogram.level_at(seconds, channel))


class TimePlots(Plots):
    rows: Sequence[TimeRow] = ()
    optional_rows: Sequence[TimeRow] = ()
    """In a short view these give way to the others, the first one first."""

    def __init__(self, axis: TimeAxis, theme: Theme) -> None:
        super().__init__(theme)
        self._axis = axis
        self._source, self._focus, self._playback = source, focus, playback = axis
        self.shows_pointer = False
        self.ci.setSpacing(_GAP_PIXELS)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.scene().sigMouseMoved.connect(self._point)
        Redraw(self, self._draw_range, focus.visible_changed, source.changed, source.grew)
        Redraw(self, self._draw_marks, source.selection_changed, focus.pointer_moved, playback.moved)

    def add_row(
        self, left: str, stretch: int, y_range: tuple[float, float], ticks: Ticks, *, is_last: bool = False
    ) -> TimeRow:
        plot = self.add_plot(len(self.rows), left=left, box=_TimeBox(self._axis))
        plot.showAxis("bottom", is_last)
        plot.getAxis("bottom").setStyle(maxTickLevel=1)
        plot.getAxis("bottom").tickStrings = self._time_labels
        plot.setYRange(*y_range, padding=0)
        set_ticks(plot, "left", ticks)
        self.rows = [*self.rows, TimeRow(plot, stretch, ticks)]
        return self.rows[-1]

    def _time_labels(self, times: Sequence[float], scale: float, spacing: float) -> list[str]:
        """As on the timeline's axis, once a recording lasts minutes."""
        if self._source.stream or self._focus.seconds <= 60:
            return [f"{format_number(round(seconds, 3))} s" for seconds in times]
        return [clock_to(seconds, 0 if spacing >= 1 else 1 if spacing >= 0.1 else 2) for seconds in times]

    def add_frequency_row(
        self, stretch: int, left: str = "Hz", *, is_last: bool = False
    ) -> tuple[TimeRow, Cochleogram]:
        row = self.add_row(left, stretch, (0, CHANNELS), pictures.FREQUENCY_TICKS, is_last=is_last)
        row.cochleogram = row.add(self.shaded(Cochleogram(self._focus)))
        return row, row.cochleogram

    def show_band(self, band: Band, *rows: TimeRow) -> None:
        for row in rows:
            row.plot.setYRange(band.low, band.high, padding=0)

    def restyle(self) -> None:
        super().restyle()
        self.share_height()
        colours, metrics = self.theme.colours, QFontMetrics(scaled_font(1))
        for row in self.rows:
            row.plot.getAxis("left").setWidth(metrics.horizontalAdvance(_WIDEST_TICK) + metrics.height() + 8)
            row.selection.setBrush(faded(colours.accent, 35))
            for line in row.selection.lines:
                line.setPen(colours.accent)
            row.cursor.setPen(colours.bad, width=2)
            row.pointer.setPen(colours.text, style=Qt.PenStyle.DotLine)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self.share_height()

    @property
    def _shown_rows(self) -> list[TimeRow]:
        return [row for row in self.rows if row.plot.isVisible()]

    def _show_only(self, rows: Sequence[TimeRow]) -> None:
        """A hidden plot leaves the layout, where it would still take its height and a gap."""
        for index, row in enumerate(self.rows):
            if (row in rows) != row.plot.isVisible():
                if row in rows:
                    self.ci.layout.addItem(row.plot, index, 0)
                else:
                    self.ci.layout.removeItem(row.plot)
                row.plot.setVisible(row in rows)

    def share_height(self) -> None:
        """Qt's stretch factors would count the time axis as part of the last plot."""
        line = line_height()
        time_axis = round(_TIME_AXIS_LINES * line)

        def spare_beside(rows: Sequence[TimeRow]) -> int:
            fixed = sum(row.fixed_height(line) for row in rows)
            return int(self.height()) - fixed - time_axis - _GAP_PIXELS * (len(rows) + 2)

        rows = [row for row in self.rows if row.is_wanted]
        for optional in self.optional_rows:
            if optional in rows and spare_beside(rows) < _FEWEST_SPARE_LINES * line:
                rows.remove(optional)
        self._show_only(rows)
        spare, stretches = max(spare_beside(rows), 0), max(1, sum(row.stretch for row in rows))
        for row in rows:
            height = row.fixed_height(line) + spare * row.stretch // stretches
            if row.ticks:
                set_ticks(row.plot, "left", row.ticks[:: math.ceil(len(row.ticks) * line / max(height, line))])
            row.plot.showAxis("bottom", row is rows[-1])
            row.plot.getAxis("bottom").setHeight(time_axis)
            row.plot.setFixedHeight(height + (time_axis if row is rows[-1] else 0))

    def _draw_range(self) -> None:
        """A stream's axis stays put and its content moves, which spares redrawing the ticks on every frame."""
        stream = self._source.stream
        for row in self.rows:
            row.content.setX(-stream.seconds_so_far if stream else 0)
            row.plot.setXRange(*((-STREAM_SECONDS, 0) if stream else self._focus.plotted), padding=0)

    def _draw_marks(self) -> None:
        selection, streaming = self._source.selection, self._source.stream is not None
        pointer = self._focus.pointer if self.shows_pointer or self.hasFocus() else None
        for row in self.rows:
            row.selection.setVisible(selection is not None)
            row.selection.setRegion(selection or (0, 0))
            for line, seconds in ((row.cursor, self._playback.position), (row.pointer, pointer)):
                line.setVisible(seconds is not None and not streaming)
                line.setValue(seconds or 0)

    def _point(self, position: QPointF) -> None:
        row = next((row for row in self._shown_rows if row.plot.vb.sceneBoundingRect().contains(position)), None)
        if row is None or self._source.stream or self.hint:
            self._focus.read_out(None)
            return
        point = row.plot.vb.mapSceneToView(position)
        self._focus.read_out(_cell_at(row, point.x(), point.y()))
        if self.shows_pointer:
            self._focus.point_at(point.x())

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._focus.read_out(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Right: 1, Qt.Key.Key_Left: -1}.get(Qt.Key(event.key()))
        if step is None:
            event.ignore()
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._focus.pan(step / 4)
        else:
            self._focus.step_pointer(step, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
