"""Evaluations, sweeps and comparisons as charts for print."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from msid_core.arrays import Floats, Ints
from msid_core.corpus import published
from msid_core.corpus.evaluation import systems
from msid_core.corpus.faults import Fault
from msid_core.corpus.measures import PAPER, Measure
from msid_core.corpus.paired import Comparison
from msid_core.corpus.published import MeasuredTable
from msid_core.corpus.scores import ALL, NO_TMR, Confusions, Scores, ScoreTable, confusion_map, tmr_label
from msid_core.corpus.sweep_values import axis_title, named_value
from msid_core.corpus.truth import CONDITION_TITLES, Mixture
from msid_core.corpus.tuning import Curve, Grid, Setting, Sweep
from msid_core.errors import FileError
from msid_core.explain.palette import COLOURS, NEUTRAL
from msid_core.export.drawing import colour_bar, heading, name_rows, shortened
from msid_core.export.page import Chart, Panel
from msid_core.parameters import format_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INTERVALS = "Bars are 95% intervals."

_MARKERS = "osvD^P"
_DASHES = ("-", "--", "-.", (0, (1, 1)))
"""With the markers, they tell lines apart in black and white."""
_MOST_CONFUSED = 14
_LINE_SPREAD = 0.05
"""Lines stand this share of a step apart, so that their intervals don't hide each other."""
_PERCENT_MARGIN = 0.04


def accuracy_chart(
    scores: Scores, title: str = "", measure: Measure = PAPER, figures: published.Published | None = None
) -> Chart:
    """Each system's score against TMR: for all files, and on request for each condition."""
    if not (tables := scores.tables_under(measure)):
        raise FileError("No file has been scored, so there is nothing to draw")
    styled = {system: (systems().index(system), table) for system, table in tables.items()}
    panels = _accuracy_panels(styled, measure, figures or {})
    return Chart(f"{measure.title} against TMR", _sentences(title, INTERVALS), panels, has_key=True)


def comparison_chart(comparison: Comparison, title: str = "") -> Chart:
    """A and B against TMR, and the files that B fixes and breaks."""
    if not comparison.a.total:
        raise FileError("No file has been scored, so there is nothing to draw")
    names = [f"{letter}: {shortened(name, 40)}" for letter, name in zip("AB", comparison.labels, strict=True)]
    styled = {name: (style, table) for style, (name, table) in enumerate(zip(names, comparison.tables, strict=True))}

    def draw_changes(axes: Axes) -> None:
        _bars(axes, {"Fixed by B": len(comparison.fixed), "Broken by B": len(comparison.broken)})
        heading(axes, f"McNemar {comparison.p_in_words}")

    panels = [*_accuracy_panels(styled, comparison.measure, {}), Panel("changes", "Fixed and broken", draw_changes, 4)]
    scores = f"{comparison.measure.title}: A {comparison.a.figure}, B {comparison.b.figure}"
    caption = _sentences(title, f"A: {comparison.sides[0]}", f"B: {comparison.sides[1]}", comparison.test, INTERVALS)
    return Chart(scores, caption, panels, has_key=True)


def _accuracy_panels(
    tables: Mapping[str, tuple[int, ScoreTable]], measure: Measure, figures: published.Published
) -> list[Panel]:
    """`tables` gives each line's style and scores, by its label."""
    widest = max((table for _, table in tables.values()), key=lambda table: table.overall.total)
    tmrs = sorted({*widest.tmrs, *(published.TMRS_DB if figures else ())})
    rows = [*map(tmr_label, tmrs)] or [ALL]
    step = min(np.diff(tmrs), default=1)

    def draw(column: str, axes: Axes) -> None:
        for number, (label, (style, table)) in enumerate(tables.items()):
            cells = [table.cell(row, column) for row in rows]
            places = np.array(tmrs or [0]) + step * _shift(number, len(tables))
            percents, intervals = np.array([c.percent for c in cells]), np.array([c.interval for c in cells])
            _line(axes, places, percents, intervals, style, label)
        if figures:
            values = [published.figure(figures, row, column) or math.nan for row in rows]
            axes.plot(tmrs, values, "x:", color="0.3", label="published for the SSC")
        axes.set_xticks(tmrs or [0], [*map(format_number, tmrs)] or [NO_TMR])
        axes.set(xlabel="TMR (dB)", ylabel=measure.axis)
        axes.set_xlim(min(tmrs, default=0) - step / 2, max(tmrs, default=0) + step / 2)
        _percent_axis(axes, 0)
        if column != ALL:
            heading(axes, CONDITION_TITLES[column])

    conditions = [column for column in widest.columns if column != ALL]
    return [
        Panel("all", "All conditions", partial(draw, ALL), 14),
        *(
            Panel(each.lower(), CONDITION_TITLES[each], partial(draw, each), 14, is_default=False)
            for each in conditions
        ),
    ]


def confusion_chart(cases: Confusions, names: Sequence[str], title: str = "") -> Chart:
    """How often each talker was missed, and who was named in their place."""
    speakers, counts = confusion_map(cases, _MOST_CONFUSED)
    if not speakers:
        raise FileError("No talker was mistaken for another, so there is nothing to draw")
    missed, named = counts.any(axis=1), counts.any(axis=0)
    counts = counts[missed][:, named]
    labels = np.array([shortened(names[at]) for at in speakers])
    total = sum(map(len, cases.values()))

    def draw(axes: Axes) -> None:
        _map(axes, counts, "Files", "Blues", labels[named].tolist(), labels[missed].tolist())
        axes.invert_yaxis()
        axes.set(xlabel="Named instead", ylabel="Missed talker")
        if counts.sum() < total:
            heading(axes, f"{counts.sum()} of {total} confusions, among those most involved")
        for row, column in np.argwhere(counts):
            colour = "white" if counts[row, column] > counts.max() / 2 else "black"
            axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour, size="small")

    panel = Panel("confusions", "Confusions", draw, max(8, 1.3 * len(counts) + 3))
    return Chart("Who was named in place of whom", title, [panel], "".join(labels))


def fault_chart(faults: Mapping[Fault, Sequence[Mixture]], title: str = "") -> Chart:
    """How many errors arose at each stage."""
    counts = {fault.capitalize(): len(mixtures) for fault, mixtures in faults.items()}
    return Chart("Where the errors arose", title, [Panel("errors", "Errors", partial(_bars, counts=counts), 6)])


def sweep_chart(swept: Sweep, grid: Grid, title: str = "") -> Chart:
    """The score along each parameter, with 95% intervals, and over λ and γ together."""
    curves = swept.curves(grid)
    lowest = min(float(curve.intervals.min()) for curve in curves)

    def draw_curve(curve: Curve, axes: Axes) -> None:
        _draw_curves(axes, {"": curve}, swept.measure)
        _percent_axis(axes, lowest)

    def draw_plane(axes: Axes) -> None:
        lambdas, gammas = grid.plane_labels
        _map(axes, swept.plane(grid).T, swept.measure.axis, "viridis", lambdas, gammas)
        axes.set(xlabel="λ", ylabel="γ")

    panels = [Panel(curve.parameter.rstrip("_"), curve.axis, partial(draw_curve, curve), 10) for curve in curves]
    panels += [Panel("plane", "λ with γ", draw_plane, 10)] if grid.plane else []
    about = f"{int(swept.counted.sum())} files, around the {grid.start.parameters}"
    return Chart(f"{swept.measure.title} along each parameter", _sentences(title, about, INTERVALS), panels)


def combinations_chart(swept: Sweep, title: str = "") -> Chart:
    """The score along one of the varied parameters, with a line for each combination of the others."""
    varied = [name for name in swept.varied if name != "method"] or ["method"]

    def draw(parameter: str, axes: Axes) -> None:
        lines: dict[str, list[Setting]] = {}
        for setting in swept.settings:
            others = (named_value(name, setting.value(name)) for name in swept.varied if name != parameter)
            lines.setdefault(", ".join(others), []).append(setting)
        _draw_curves(axes, {label: swept.curve(parameter, line) for label, line in lines.items()}, swept.measure)
        _percent_axis(axes, axes.dataLim.y0)

    panel = Panel(varied[0].rstrip("_"), axis_title(varied[0]), partial(draw, varied[0]), 14)
    caption = _sentences(title, f"{int(swept.counted.sum())} files, {swept.fixed_in_words}", INTERVALS)
    return Chart(swept.measure.title, caption, [panel], has_key=len(swept.varied) > 1)


def published_chart(tables: Sequence[MeasuredTable]) -> Chart:
    """A panel for each table: the measured percentages, with the published ones dotted."""

    def draw(table: MeasuredTable, axes: Axes) -> None:
        rows = [row for row in table.rows if row not in (ALL, NO_TMR)]
        rows = rows[::-1] if table.axis == "TMR" else rows
        for style, column in enumerate(table.columns if rows else ()):
            cells = [table.rows[row][column] for row in rows]
            percents, intervals = np.array([c.percent for c in cells]), np.array([c.interval for c in cells])
            _line(axes, np.arange(len(rows)) + _shift(style, len(table.columns)), percents, intervals, style, column)
            figures = [table.published_at(row, column) or math.nan for row in rows]
            axes.plot(figures, ":", color=COLOURS[style], label=f"{column}, published for the SSC")
        axes.set_xticks(range(len(rows)), [row.removesuffix(" dB") for row in rows])
        axes.set(xlabel="TMR (dB)" if table.axis == "TMR" else table.axis, ylabel=PAPER.axis)
        _percent_axis(axes, 0)
        heading(axes, table.title)

    panels = [Panel(table.title, table.title, partial(draw, table)) for table in tables]
    return Chart("Measured accuracy, and the published figures", INTERVALS, panels, has_key=True)


def _sentences(*parts: str) -> str:
    return " ".join(f"{part.removesuffix('.')}." for part in parts if part)


def _shift(number: int, count: int) -> float:
    return min(_LINE_SPREAD, 0.5 / count) * (number - (count - 1) / 2)


def _draw_curves(axes: Axes, curves: Mapping[str, Curve], measure: Measure) -> None:
    """The values stand evenly, since they may be ∞ or gain sets."""
    for style, (label, curve) in enumerate(curves.items()):
        places = np.arange(len(curve.labels)) + _shift(style, len(curves))
        _line(axes, places, curve.percents, curve.intervals, style if label else None, label)
    axes.set_xticks(range(len(curve.labels)), [label.replace(" ×", "\n×") for label in curve.labels])
    axes.set(xlabel=curve.axis, ylabel=measure.axis, xlim=(-0.5, len(curve.labels) - 0.5))


def _line(axes: Axes, places: Floats, percents: Floats, intervals: Floats, style: int | None, label: str) -> None:
    """A line without a `style` is the only one, and black."""
    colour = "black" if style is None else COLOURS[style % len(COLOURS)]
    marker, dashes = _MARKERS[(style or 0) % len(_MARKERS)], _DASHES[(style or 0) % len(_DASHES)]
    known = np.isfinite(percents)
    (line,) = axes.plot(places[known], percents[known], marker=marker, linestyle=dashes, color=colour, label=label)
    axes.vlines(places[known], *intervals[known].T, color=colour, alpha=0.55, linewidth=line.get_linewidth() / 2)


def _percent_axis(axes: Axes, lowest: float) -> None:
    bottom = min(90, 10 * math.floor(lowest / 10))
    margin = _PERCENT_MARGIN * (100 - bottom)
    axes.set_ylim(bottom - margin, 100 + margin)
    axes.grid(axis="y", alpha=0.3)


def _bars(axes: Axes, counts: Mapping[str, int]) -> None:
    axes.bar_label(axes.barh(range(len(counts)), list(counts.values()), 0.6, color=NEUTRAL), padding=2)
    name_rows(axes, list(counts))
    axes.set(xlabel="Files", xlim=(0, 1.15 * max([1, *counts.values()])))
    axes.locator_params("x", integer=True, nbins=5)


def _map(axes: Axes, values: Floats | Ints, unit: str, colours: str, xs: list[str], ys: list[str]) -> None:
    from matplotlib.ticker import MaxNLocator

    are_counts = values.dtype.kind == "i"
    image = axes.imshow(values, colours, aspect="auto", origin="lower", vmin=0 if are_counts else None)
    colour_bar(axes, image, unit, MaxNLocator(5, integer=are_counts))
    axes.set_xticks(range(len(xs)), xs, parse_math=False)
    axes.set_yticks(range(len(ys)), ys, parse_math=False)
