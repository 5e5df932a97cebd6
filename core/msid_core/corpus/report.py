"""The paper's Tables 1 and 3 to 6, measured on another corpus."""

import io
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

from msid_core.corpus import published
from msid_core.corpus.evaluation import Outcome
from msid_core.corpus.scores import ALL, NO_TMR, ScoreTable, Tally, problems
from msid_core.corpus.truth import list_mixtures
from msid_core.corpus.tuning import Grid, Setting, Sweep, sweep
from msid_core.explain.palette import COLOURS
from msid_core.files import refuse_existing, write_file
from msid_core.methods.training import enrol
from msid_core.parallel import Progress, no_progress, part_of
from msid_core.parameters import Parameters, format_number
from msid_core.tables import write_table

_TWO_STAGES = Setting(Parameters(method="paper"))
_STAGE_ONE = Setting(_TWO_STAGES.parameters, stages=1)
_NO_GAINS = Grid(_STAGE_ONE).at(gains=(0.0,))
_BY_GAMMA = {format_number(gamma): Grid(_STAGE_ONE).at(gamma=gamma) for gamma in published.BY_GAMMA}
_BY_LAMBDA = {format_number(cap): Grid(_NO_GAINS).at(lambda_=cap) for cap in published.BY_LAMBDA}


@dataclass(frozen=True)
class _Table:
    title: str
    axis: str
    rows: dict[str, dict[str, Tally]]
    published: published.Published


def reproduce_paper(
    training: Path,
    mixtures: Path,
    out: Path,
    *,
    talkers: Path | None = None,
    overwrite: bool = False,
    progress: Progress = no_progress,
    skipped: Callable[[str], None] | None = None,
) -> Path:
    """Write report.md, report.png and report.csv into `out`, and return the first."""
    text, plots, table = (out / f"report.{suffix}" for suffix in ("md", "png", "csv"))
    if not overwrite:
        refuse_existing(text, plots, table)
    listed = list_mixtures(mixtures, talkers, skipped)
    settings = [_TWO_STAGES, _STAGE_ONE, _NO_GAINS, *_BY_GAMMA.values(), *_BY_LAMBDA.values()]
    with tempfile.TemporaryDirectory() as folder:
        bank = enrol(training, folder, method="paper", progress=part_of(progress, 0, 0.2), skipped=skipped)
    swept = Sweep(())
    for swept in sweep(listed, bank, settings, part_of(progress, 0.2, 1)):  # noqa: B007
        pass

    tables = _tables(swept)
    notes = [*swept.errors, *problems([Outcome(mixture) for mixture in listed], bank.names)]
    write_file(
        text,
        _markdown(tables, len(swept.mixtures), len(bank.speakers), notes).encode(errors="backslashreplace"),
        overwrite=True,
    )
    write_file(plots, _plots(tables), overwrite=True)
    rows = [
        (
            t.title,
            row,
            column,
            cell.right,
            cell.total,
            cell.percent,
            *cell.interval,
            published.figure(t.published, row, column),
        )
        for t in tables
        for row, cells in t.rows.items()
        for column, cell in cells.items()
    ]
    header = ("table", "row", "condition", "right", "total", "percent", "low_95", "high_95", "published_ssc")
    write_table(table, header, rows, overwrite=True)
    return text


def _tables(swept: Sweep) -> list[_Table]:
    def cells(table: ScoreTable, row: str) -> dict[str, Tally]:
        return {column: table.cell(row, column) for column in table.columns}

    def by_tmr(title: str, setting: Setting, figures: published.Published) -> _Table:
        table = swept.table(setting)
        return _Table(title, "TMR", {row: cells(table, row) for row in table.rows}, figures if table.tmrs else {})

    def by_value(
        title: str, axis: str, settings: dict[str, Setting], figures: list[tuple[float, float, float, float]]
    ) -> _Table:
        rows = {label: cells(swept.table(setting), ALL) for label, setting in settings.items()}
        has_tmrs = swept.table(_TWO_STAGES).tmrs
        return _Table(title, axis, rows, dict(zip(settings, figures, strict=True)) if has_tmrs else {})

    return [
        by_tmr("Table 1: two stages", _TWO_STAGES, published.TWO_STAGES),
        by_tmr("Table 3: stage one", _STAGE_ONE, published.STAGE_ONE),
        by_value("Table 4: stage one by γ", "γ", _BY_GAMMA, list(published.BY_GAMMA.values())),
        by_tmr("Table 5: stage one without gains", _NO_GAINS, published.NO_GAINS),
        by_value("Table 6: stage one without gains, by λ", "λ", _BY_LAMBDA, list(published.BY_LAMBDA.values())),
    ]


def _markdown(tables: list[_Table], mixtures: int, speakers: int, notes: list[str]) -> str:
    lines = [
        "# The paper's tables, measured again",
        "",
        f"{mixtures} mixtures against {speakers} speakers. Each cell is the percentage of files with every true talker",
        "in the answer, then the published SSC figure in brackets. report.csv has the counts and 95% intervals.",
        "",
        "![Measured and published accuracy](report.png)",
    ]
    for table in tables:
        columns = list(next(iter(table.rows.values())))
        lines += [
            "",
            f"## {table.title}",
            "",
            f"| {table.axis} | {' | '.join(columns)} |",
            "|---" * (len(columns) + 1) + "|",
        ]
        for row, cells in table.rows.items():
            texts = [_cell_text(cell, published.figure(table.published, row, column)) for column, cell in cells.items()]
            lines.append(f"| {row} | {' | '.join(texts)} |")
    if notes:
        lines += ["", "## Files left out", "", *(f"    {note}" for note in notes)]
    return "\n".join([*lines, ""])


def _cell_text(cell: Tally, figure: float | None) -> str:
    return (f"{cell.percent:.1f}" if cell.total else "–") + ("" if figure is None else f" ({figure:g})")


def _plots(tables: list[_Table]) -> bytes:
    figure = Figure((12, 6.5), layout="constrained")
    *panels, key = figure.subplots(2, 3).flat
    for axes, table in zip(panels, tables, strict=True):
        rows = [row for row in table.rows if row not in (ALL, NO_TMR)]
        for colour, column in zip(COLOURS, next(iter(table.rows.values())), strict=False):
            axes.plot(rows, [table.rows[row][column].percent for row in rows], "o-", color=colour, label=column)
            figures = [published.figure(table.published, row, column) or float("nan") for row in rows]
            axes.plot(rows, figures, ":", color=colour, label=f"{column}, published for the SSC")
        axes.set(title=table.title, xlabel=table.axis, ylabel="Files right (%)")
        axes.grid(alpha=0.3)
    key.legend(*panels[0].get_legend_handles_labels(), loc="center", frameon=False)
    key.set_axis_off()
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    return picture.getvalue()
