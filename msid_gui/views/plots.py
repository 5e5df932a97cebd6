"""pyqtgraph plots that follow the theme."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame

from msid_core.arrays import Floats
from msid_core.explain.pictures import Pixels
from msid_gui.theme import Theme, faded
from msid_gui.views.parts import Redraw, scaled_font

Ticks = Sequence[tuple[float, str]]


class Picture(pg.ImageItem):
    def put(self, pixels: Floats | Pixels | None, x: Sequence[float] = (0, 1), y: Sequence[float] = (0, 1)) -> None:
        """(columns, rows) values from 0 to 1, or (columns, rows, 3 or 4) colours, stretched over a rectangle."""
        if pixels is None or pixels.size == 0:
            self.clear()
            return
        levels = None if pixels.dtype == np.uint8 else (0, 1)
        self.setImage(
            np.ascontiguousarray(pixels.swapaxes(0, 1)), autoLevels=False, levels=levels, axisOrder="row-major"
        )
        self.setRect(QRectF(x[0], y[0], x[1] - x[0], y[1] - y[0]))


class Plots(pg.GraphicsLayoutWidget):
    """A page of plots, with a hint in the middle while it has nothing to show."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self.hint = ""
        self.plots: list[Any] = []
        self._shaded: list[Picture] = []
        self._texts: dict[Any, dict[str, str]] = {}
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setMinimumSize(260, 110)
        self.ci.setContentsMargins(4, 8, 8, 2)
        self.ci.setSpacing(5)
        Redraw(self, self.restyle, theme.changed)

    def add_plot(self, row: int, column: int = 0, *, left: str = "", bottom: str = "", box: Any = None) -> Any:
        plot = pg.PlotItem(viewBox=box or pg.ViewBox(enableMenu=False), enableMenu=False)
        self.addItem(plot, row, column)
        plot.hideButtons()
        plot.setMouseEnabled(False, False)
        plot.disableAutoRange()
        for side in ("left", "bottom"):
            plot.getAxis(side).enableAutoSIPrefix(False)
            plot.getAxis(side).setStyle(maxTickLevel=0, tickLength=3)
        self.plots.append(plot)
        self._texts[plot] = {"left": left, "bottom": bottom}
        return plot

    def shaded(self) -> Picture:
        """A picture in shades from the background colour to the text colour."""
        self._shaded.append(Picture())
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

    def caption(self, plot: Any) -> Any:
        """Plain text pinned to a plot's top left corner. Set it with `write`."""
        text = pg.TextItem()
        text.setParentItem(plot.vb)
        text.setZValue(50)
        return text

    def write(self, caption: Any, text: str) -> None:
        self.write_key(caption, [(text, self.theme.colours.text)] if text else [])

    def write_key(self, caption: Any, entries: Sequence[tuple[str, str]]) -> None:
        """Pieces of text, each with its colour."""
        caption.setVisible(bool(entries))
        caption.fill = pg.mkBrush(faded(self.theme.colours.panel, 215))
        caption.setFont(scaled_font(0.95))
        spans = (
            f'<span style="color:{colour}; white-space:pre">{html.escape(text)}  </span>' for text, colour in entries
        )
        caption.setHtml(" ".join(spans))
        caption.setTextWidth(caption.parentItem().width() if len(entries) > 1 else -1)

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


def set_ticks(plot: Any, side: str, ticks: Ticks) -> None:
    plot.getAxis(side).setTicks([list(ticks)])


def short(name: str, most: int = 10) -> str:
    return name if len(name) <= most else f"{name[: most - 1]}…"
