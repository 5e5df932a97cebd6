"""Evaluation and tuning results as charts for print. matplotlib is slow to import, so it loads with the first one."""

import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from msid_core.arrays import Floats, Ints
from msid_core.corpus.published import Comparison
from msid_core.corpus.scores import ALL, NO_TMR, Confusions, Scores, confusion_map
from msid_core.corpus.tuning import GAMMAS, LAMBDAS, Grid, Sweep
from msid_core.errors import FileError
from msid_core.explain.palette import COLOURS
from msid_core.files import write_file
from msid_core.parameters import format_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

CHART_FORMATS = {".svg": "Chart, SVG", ".pdf": "Chart, PDF", ".png": "Chart, PNG"}

_MARKERS = "osD^v"
_MOST_CONFUSED = 20
_NAME_CHARACTERS = 24


@dataclass(frozen=True)
class Chart:
    title: str
    size: tuple[float, float]
    """In inches."""
    draw: Callable[[Figure], None]
    names: str = ""
    """The users' text in it."""


def accuracy_chart(scores: Scores, title: str = "") -> Chart:
    """Each system's best guess against TMR, with 95% intervals, in a panel for each condition."""
    if not scores.tables:
        raise FileError("No file has been scored, so there is nothing to draw")
    widest = max(scores.tables.values(), key=lambda table: table.paper.total)
    rows = [row for row in widest.rows if row not in (ALL, NO_TMR)] or [ALL]
    columns = [column for column in widest.columns if widest.cell(ALL, column).total]

    def draw(figure: Figure) -> None:
        panels = figure.subplots(1, len(columns), sharey=True, squeeze=False)[0]
        for axes, column in zip(panels, columns, strict=True):
            for number, (system, table) in enumerate(scores.tables.items()):
                cells = [table.cell(row, column) for row in rows]
                shown = f", as shown {table.shown.percent:.1f}%" if table.shown.total else ""
                percents, intervals = np.array([c.percent for c in cells]), np.array([c.interval for c in cells])
                shift = 0.08 * (number - (len(scores.tables) - 1) / 2)
                _line(axes, percents, intervals, number, f"{system}{shown}", shift)
            axes.set_xticks(range(len(rows)), [row.removesuffix(" dB") for row in rows])
            axes.set(title=f"{column} ({widest.cell(ALL, column).total} files)", xlabel="TMR (dB)")
        panels[0].set_ylabel("Best guess right (%), with 95% interval")
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)

    return Chart(title, (max(7, 2.6 * len(columns)), 4.2), draw)


def confusion_chart(cases: Confusions, names: Sequence[str], title: str = "") -> Chart:
    """How often each talker was missed, and who was named in their place."""
    speakers, counts = confusion_map(cases, _MOST_CONFUSED)
    if not speakers:
        raise FileError("No talker was mistaken for another, so there is nothing to draw")
    labels = [name if len(name := names[at]) <= _NAME_CHARACTERS else f"{name[:_NAME_CHARACTERS]}…" for at in speakers]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        _map(figure, axes, counts, "Files", "Blues", labels, labels)
        axes.tick_params("x", rotation=90)
        axes.set(xlabel="Named instead", ylabel="Missed")
        for row, column in np.argwhere(counts):
            colour = "white" if counts[row, column] > counts.max() / 2 else "black"
            axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour)

    return Chart(title, (7.5, 6.5), draw, "".join(labels))


def sweep_chart(swept: Sweep, grid: Grid, title: str = "") -> Chart:
    """The score along each parameter, with 95% intervals, and over λ and γ together."""
    curves, measure = swept.curves(grid), f"{grid.start.measure} (%)"
    columns = math.ceil((len(curves) + 1) / 2)

    def draw(figure: Figure) -> None:
        *panels, last = figure.subplots(2, columns).flat
        for axes, curve in zip(panels, curves, strict=False):
            axes.sharey(panels[0])
            _line(axes, curve.percents, curve.intervals, 1)
            axes.set_xticks(range(len(curve.labels)), [label.replace(" ", "\n") for label in curve.labels])
            axes.set(xlabel=curve.axis, ylabel=measure)
        lambdas, gammas = ([format_number(value) for value in values] for values in (LAMBDAS, GAMMAS))
        _map(figure, last, swept.plane(grid).T, measure, "viridis", lambdas, gammas)
        last.set(xlabel="λ", ylabel="γ")

    about = f"{int(swept.counted().sum())} files, around the {grid.start.parameters}. Bars are 95% intervals."
    return Chart(title or about, (4.2 * columns, 6.5), draw)


def published_chart(tables: Sequence[Comparison]) -> Chart:
    """A panel for each of up to five tables: the measured percentages, with the published ones dotted."""

    def draw(figure: Figure) -> None:
        *panels, key = figure.subplots(2, 3).flat
        for axes, table in zip(panels, tables, strict=False):
            rows = [row for row in table.rows if row not in (ALL, NO_TMR)]
            for style, column in enumerate(table.columns if rows else ()):
                cells = [table.rows[row][column] for row in rows]
                percents = np.array([cell.percent for cell in cells])
                _line(axes, percents, np.array([cell.interval for cell in cells]), style, column)
                figures = [table.published_at(row, column) or math.nan for row in rows]
                axes.plot(figures, ":", color=COLOURS[style], label=f"{column}, published for the SSC")
            axes.set_xticks(range(len(rows)), rows)
            axes.set(title=table.title, xlabel=table.axis, ylabel="Files right (%)")
        key.legend(*panels[0].get_legend_handles_labels(), loc="center", frameon=False)
        key.set_axis_off()

    return Chart("Measured accuracy with 95% intervals, and the published figures", (12, 6.5), draw)


def _line(axes: Axes, percents: Floats, intervals: Floats, style: int, label: str = "", shift: float = 0) -> None:
    places = np.arange(len(percents)) + shift
    errors = np.abs(intervals.T - percents)
    marker = _MARKERS[style % len(_MARKERS)]
    colour = COLOURS[style % len(COLOURS)]
    axes.errorbar(places, percents, errors, fmt=f"{marker}-", color=colour, label=label, elinewidth=0.8)
    axes.grid(alpha=0.3)


def _map(
    figure: Figure, axes: Axes, values: Floats | Ints, unit: str, colours: str, xs: list[str], ys: list[str]
) -> None:
    from matplotlib.ticker import MaxNLocator

    ticks = MaxNLocator(6, integer=values.dtype.kind == "i")
    figure.colorbar(axes.imshow(values, colours, aspect="auto", origin="lower"), label=unit, ticks=ticks)
    axes.set_xticks(range(len(xs)), xs)
    axes.set_yticks(range(len(ys)), ys)


def save_chart(chart: Chart, path: Path, *, overwrite: bool = False) -> None:
    """The extension chooses the format."""
    from matplotlib.figure import Figure

    from msid_core.export.style import render

    if path.suffix.lower() not in CHART_FORMATS:
        raise FileError(f"{path}: a chart's name must end in one of {', '.join(CHART_FORMATS)}")
    title = chart.title.encode(errors="replace").decode()

    def draw() -> Figure:
        figure = Figure(chart.size, layout="constrained")
        chart.draw(figure)
        figure.suptitle(textwrap.fill(title, round(12 * chart.size[0])), fontsize=10)
        return figure

    write_file(path, render(draw, path.suffix.lower()[1:], title, title + chart.names), overwrite=overwrite)
