"""pyqtgraph plots that follow the theme."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame

from msid_core.arrays import Floats
from msid_core.explain.pictures import Pixels
from msid_gui.theme import Theme, faded
from msid_gui.views.parts import Redraw, scaled_font

Ticks = Sequence[tuple[float, str]]

_AXIS_GAP = 4


class Picture(pg.ImageItem):
    def put(self, pixels: Floats | Pixels | None, x: Sequence[float] = (0, 1), y: Sequence[float] = (0, 1)) -> None:
        """(columns, rows) values from 0 to 1, or (columns, rows, 3 or 4) colours, stretched over a rectangle."""
        if pixels is None or pixels.size == 0:
            self.clear()
            return
        levels = None if pixels.dtype == np.uint8 else (0, 1)
        # Always a copy: NumPy calls a single row contiguous whatever its stride, which Qt takes for the row's length.
        self.setImage(pixels.swapaxes(0, 1).copy(), autoLevels=False, levels=levels, axisOrder="row-major")
        self.setRect(QRectF(x[0], y[0], x[1] - x[0], y[1] - y[0]))


class _Axis(pg.AxisItem):
    """Leaves out any label that would be cut or touch the one before it, and a title that is longer than the axis."""

    def resizeEvent(self, ev: Any = None) -> None:
        super().resizeEvent(ev)
        if self.label is not None and self.orientation != "bottom":
            self.label.setOpacity(self.label.boundingRect().width() < self.height() + 2 * _AXIS_GAP)

    def generateDrawSpecs(self, painter: QPainter) -> Any:
        if (specs := super().generateDrawSpecs(painter)) is None:
            return None
        view = self.getViewWidget()
        gap_x, gap_y = (3, 0) if self.orientation == "bottom" else (0, -0.2 * painter.fontMetrics().height())
        kept: list[Any] = []
        for text in specs[2]:
            if view and not view.sceneRect().adjusted(-2, -4, 2, 4).contains(self.mapRectToScene(text[0])):
                continue
            if not (kept and text[0].adjusted(-gap_x, -gap_y, gap_x, gap_y).intersects(kept[-1][0])):
                kept.append(text)
        return specs[0], specs[1], kept


class Plots(pg.GraphicsLayoutWidget):
    """A page of plots, with a hint in the middle while it has nothing to show."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self.hint = ""
        self.plots: list[Any] = []
        self._shaded: list[Picture] = []
        self._texts: dict[Any, dict[str, str]] = {}
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumSize(260, 110)
        self.ci.setContentsMargins(4, 8, 8, 2)
        self.ci.setSpacing(5)
        Redraw(self, self.restyle, theme.changed)

    def add_plot(
        self, row: int | None, column: int = 0, *, left: str = "", bottom: str = "", box: Any = None, into: Any = None
    ) -> Any:
        """With no row, the caller places it. `into` is a layout inside the page's."""
        axes = {side: _Axis(side) for side in ("left", "bottom", "right")}
        plot = pg.PlotItem(viewBox=box or pg.ViewBox(enableMenu=False), axisItems=axes, enableMenu=False)
        if row is not None:
            (into or self).addItem(plot, row, column)
        plot.hideButtons()
        plot.hideAxis("right")
        plot.setMouseEnabled(False, False)
        plot.disableAutoRange()
        for side in ("left", "bottom"):
            plot.getAxis(side).enableAutoSIPrefix(False)
            plot.getAxis(side).setStyle(maxTickLevel=0, tickLength=3)
        self.plots.append(plot)
        self._texts[plot] = {"left": left, "bottom": bottom}
        return plot

    def set_title(self, plot: Any, side: str, text: str) -> None:
        if self._texts[plot][side] != text:
            self._texts[plot][side] = text
            self.style_axis(plot.getAxis(side), text)

    def shaded(self, picture: Picture | None = None) -> Picture:
        """A picture in shades from the background colour to the text colour."""
        self._shaded.append(picture or Picture())
        return self._shaded[-1]

    @property
    def shades(self) -> Any:
        colours = self.theme.colours
        return pg.ColorMap([0, 1], [QColor(colours.panel), QColor(colours.text)])

    def restyle(self) -> None:
        self.setBackground(self.theme.colours.panel)
        table = self.shades.getLookupTable(nPts=256, alpha=False)
        for picture in self._shaded:
            picture.setLookupTable(table)
        for plot, texts in self._texts.items():
            for side, text in texts.items():
                self.style_axis(plot.getAxis(side), text)

    def style_axis(self, axis: Any, text: str) -> None:
        colours, font = self.theme.colours, scaled_font(0.92)
        axis.setPen(colours.line)
        axis.setTextPen(colours.muted)
        axis.setTickFont(font)
        axis.setLabel(text, color=colours.muted, **{"font-size": f"{font.pointSizeF()}pt"})
        if axis.orientation == "bottom":
            # pyqtgraph leaves room for ticks in its own font, whatever font they have.
            lines = max((label.count("\n") + 1 for level in axis._tickLevels or () for _, label in level), default=1)
            axis.setHeight((lines + bool(text)) * QFontMetrics(font).height() + _AXIS_GAP)

    def caption(self, plot: Any) -> Any:
        """Plain text pinned to a plot's top left corner. Set it with `write`."""
        text = pg.TextItem()
        text.setParentItem(plot.vb)
        text.setZValue(50)
        plot.vb.sigResized.connect(lambda: _wrap(text))
        return text

    def write(self, caption: Any, text: str) -> None:
        self.write_key(caption, [(text, self.theme.colours.text)] if text else [])

    def write_key(self, caption: Any, entries: Sequence[tuple[str, str]]) -> None:
        """Pieces of text, each with its colour."""
        caption.setVisible(bool(entries))
        caption.fill = pg.mkBrush(faded(self.theme.colours.panel, 215))
        caption.setFont(scaled_font(0.95))
        # One of several entries is never broken across lines.
        space = "&nbsp;" if len(entries) > 1 else " "
        spans = (
            f'<span style="color:{hue}">{html.escape(text).replace(" ", space)}&nbsp;</span>' for text, hue in entries
        )
        caption.setHtml(" ".join(spans))
        _wrap(caption)

    def share_of_height(self, caption: Any) -> float:
        """How much of its plot a caption covers, up to a half."""
        return min(0.5, float(caption.textItem.boundingRect().height() / max(1.0, caption.parentItem().height())))

    def set_hint(self, hint: str) -> None:
        if hint != self.hint:
            self.hint = hint
            self.ci.setOpacity(0 if hint else 1)
            self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.hint:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(self.theme.colours.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(30, 0, -30, 0), flags, self.hint)


def _wrap(caption: Any) -> None:
    caption.setTextWidth(-1)
    if caption.textItem.boundingRect().width() > (room := caption.parentItem().width()):
        caption.setTextWidth(room)


def set_ticks(plot: Any, side: str, ticks: Ticks) -> None:
    plot.getAxis(side).setTicks([list(ticks)])


def short(name: str, most: int = 10) -> str:
    return name if len(name) <= most else f"{name[: most - 1]}…"
