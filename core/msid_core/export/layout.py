"""Lays a chart's panels out at a given width, in the look that all printed figures share."""

import io
import math
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from msid_core.export.fonts import families_for
from msid_core.export.page import WIDTHS, Chart, FigureOptions, Panel, Width

_POINTS_PER_INCH = 72
_LINE_SPACING = 1.25
_MARGIN_INCHES = 0.04
_AXIS_LINES = 4
"""A tile's ticks, axis title and heading."""
_GAP_LINES = 1.2
"""Between stacked panels."""
_STACK_TO_TILES = 1.6
"""The ratio of their widths, side by side."""
_KEY_ENTRY_LINES = 10
"""The width of one entry in the key."""
_THINNEST_PRINT_FONT_POINTS = 8
"""The lines' widths are for this size of type, and grow with it."""

_one_at_a_time = threading.Lock()
"""matplotlib's settings are global, and a preview may be drawn while a file is saved."""


def figure_bytes(chart: Chart, options: FigureOptions, kind: str, dpi: float) -> bytes:
    content = io.BytesIO()
    about = _printable(" · ".join(filter(None, (chart.title, chart.caption))))
    with laid_out(chart, options) as figure:
        figure.savefig(content, format=kind, dpi=dpi, metadata={"Title": about})
    return content.getvalue()


@contextmanager
def laid_out(chart: Chart, options: FigureOptions) -> Iterator[Figure]:
    """The figure, with its style in force."""
    width = WIDTHS[options.width]
    panels = chart.chosen(options.panels)
    with _one_at_a_time, matplotlib.rc_context(_style(chart, width)), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((width.inches, width.inches), dpi=200)
        FigureCanvasAgg(figure)
        headings = _headings(figure, chart) if options.title else []
        lines = _draw_panels(figure, panels, width)
        key_inches = _draw_key(figure, width) if chart.has_key else 0
        heading_inches = sum(_height_inches(figure, text) + _MARGIN_INCHES for text in headings)
        height = width.height_inches or lines * _line_inches(width) + heading_inches + key_inches
        figure.set_figheight(height)
        _place_headings(figure, headings)
        engine = ConstrainedLayoutEngine(rect=(0, 0, 1, 1 - heading_inches / height), hspace=0, wspace=0.03)
        figure.set_layout_engine(engine)
        engine.execute(figure)
        for axes in figure.axes:
            _fit_text(axes)
        yield figure


def _style(chart: Chart, width: Width) -> Any:
    size = width.font_points
    weight = size / _THINNEST_PRINT_FONT_POINTS
    return {
        **{key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"},
        "font.family": families_for(_printable(chart.title + chart.caption + chart.names)),
        "font.size": size,
        "text.parse_math": False,
        # Hinted text changes its width with the resolution, so a line that was wrapped to fit could be cut.
        "text.hinting": "no_hinting",
        "svg.fonttype": "none",
        "pdf.fonttype": 42,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "axes.titlesize": size,
        "axes.titlepad": 3 * weight,
        "axes.labelpad": 2 * weight,
        "axes.linewidth": 0.6 * weight,
        "grid.linewidth": 0.5 * weight,
        "lines.linewidth": 1.1 * weight,
        "lines.markersize": 3.8 * weight,
        "legend.fontsize": size - 1,
        "legend.columnspacing": 1.2,
        "legend.handletextpad": 0.5,
        **{f"{axis}tick.labelsize": size - weight for axis in "xy"},
        **{f"{axis}tick.major.size": 2.5 * weight for axis in "xy"},
        **{f"{axis}tick.major.pad": 2 * weight for axis in "xy"},
        **{f"{axis}tick.major.width": 0.6 * weight for axis in "xy"},
    }


def _printable(text: str) -> str:
    """A file's name may hold bytes that aren't text."""
    return text.encode(errors="replace").decode()


def _line_inches(width: Width) -> float:
    return _LINE_SPACING * width.font_points / _POINTS_PER_INCH


def _height_inches(figure: Figure, artist: Any) -> float:
    return float(artist.get_window_extent().height / figure.dpi)


def _headings(figure: Figure, chart: Chart) -> list[Text]:
    # A fallback font may have no bold face.
    weight = "bold" if len(matplotlib.rcParams["font.family"]) == 1 else "normal"
    styles: list[dict[str, Any]] = [{"weight": weight, "size": "large"}, {"color": "0.3", "size": "small"}]
    texts = [
        figure.text(_MARGIN_INCHES / figure.get_figwidth(), 1, _printable(text), va="top", **style)
        for text, style in zip((chart.title, chart.caption), styles, strict=True)
        if text
    ]
    for text in texts:
        _wrap(text, figure.bbox.width - 2 * _MARGIN_INCHES * figure.dpi)
    return texts


def _place_headings(figure: Figure, headings: Sequence[Text]) -> None:
    top = figure.get_figheight()
    for text in headings:
        top -= _MARGIN_INCHES
        text.set_y(top / figure.get_figheight())
        top -= _height_inches(figure, text)


def _draw_key(figure: Figure, width: Width) -> float:
    """Returns its height in inches."""
    handles, labels = figure.axes[0].get_legend_handles_labels()
    columns = max(1, int(width.inches / (_KEY_ENTRY_LINES * _line_inches(width))))
    while True:
        key = figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)
        if columns == 1 or key.get_window_extent().width < figure.bbox.width:
            return _height_inches(figure, key)
        key.remove()
        columns -= 1


def _draw_panels(figure: Figure, panels: Sequence[Panel], width: Width) -> float:
    """Returns the height that they need, in lines. Tiles stand beside a stack if there is room, or else below it."""
    stack = [panel for panel in panels if panel.is_timed]
    tiles = [panel for panel in panels if not panel.is_timed]
    if not (stack and tiles):
        whole = figure.add_gridspec()[0]
        return _draw_stack(figure, whole, stack) if stack else _draw_tiles(figure, whole, tiles, width.tiles_in_a_row)
    # Subfigures keep the tiles' long labels from narrowing the stack.
    if width.tiles_in_a_row > 1:
        left, right = figure.subfigures(1, 2, width_ratios=(_STACK_TO_TILES, 1), squeeze=False).flat
        return max(
            _draw_stack(left, left.add_gridspec()[0], stack), _draw_tiles(right, right.add_gridspec()[0], tiles, 1)
        )
    heights = _stack_lines(stack), sum(panel.lines + _AXIS_LINES for panel in tiles)
    upper, lower = figure.subfigures(2, 1, height_ratios=heights, squeeze=False).flat
    return _draw_stack(upper, upper.add_gridspec()[0], stack) + _draw_tiles(lower, lower.add_gridspec()[0], tiles, 1)


def _stack_lines(panels: Sequence[Panel]) -> float:
    return sum(panel.lines + _GAP_LINES for panel in panels) + _AXIS_LINES


def _draw_stack(figure: Any, place: SubplotSpec, panels: Sequence[Panel]) -> float:
    grid = place.subgridspec(len(panels), 1, height_ratios=[panel.lines for panel in panels])
    first = None
    for row, panel in enumerate(panels):
        axes = figure.add_subplot(grid[row], sharex=first)
        first = first or axes
        panel.draw(axes)
        if panel is not panels[-1]:
            axes.set_xlabel("")
            axes.tick_params(labelbottom=False)
    return _stack_lines(panels)


def _draw_tiles(figure: Any, place: SubplotSpec, panels: Sequence[Panel], most_in_a_row: int) -> float:
    rows = math.ceil(len(panels) / most_in_a_row)
    columns = math.ceil(len(panels) / rows)
    heights = [max(panel.lines for panel in panels[row * columns :][:columns]) for row in range(rows)]
    grid = place.subgridspec(rows, columns, height_ratios=heights)
    for index, panel in enumerate(panels):
        panel.draw(figure.add_subplot(grid[index]))
    return sum(heights) + rows * _AXIS_LINES


def _fit_text(axes: Axes) -> None:
    """Once the axes have their size: wrap long titles, and slant or thin ticks that would touch."""
    room = axes.bbox
    for title in (child for child in axes.get_children() if isinstance(child, Text) and child.get_gid() == "heading"):
        _wrap(title, room.width)
    _wrap(axes.xaxis.label, room.width)
    for each in (axes, *axes.child_axes):
        _wrap(each.yaxis.label, room.height, is_upright=True)
    gap = 0.2 * axes.figure.dpi * matplotlib.rcParams["font.size"] / _POINTS_PER_INCH
    labels = [label for label in axes.get_xticklabels() if label.get_visible() and label.get_text()]
    boxes = [label.get_window_extent() for label in labels]
    if any(right.x0 - left.x1 < gap for left, right in pairwise(boxes)):
        axes.set_xticks(axes.get_xticks(), [label.get_text().replace("\n", " ") for label in labels])
        axes.tick_params("x", rotation=60, rotation_mode="xtick")


def _wrap(text: Text, pixels: float, *, is_upright: bool = False) -> None:
    """matplotlib's own wrapping reads dollar signs as mathematics, and knows only the figure's edge."""

    def fits(line: str) -> bool:
        text.set_text(line)
        box = text.get_window_extent()
        return bool((box.height if is_upright else box.width) <= pixels)

    whole = text.get_text()
    if fits(whole):
        return
    lines: list[str] = []
    for paragraph in whole.split("\n"):
        first, *words = paragraph.split(" ")
        lines.append(first)
        for word in words:
            if fits(f"{lines[-1]} {word}"):
                lines[-1] += f" {word}"
            else:
                lines.append(word)
    text.set_text("\n".join(lines))
