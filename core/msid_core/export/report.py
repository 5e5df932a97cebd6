"""The paper's Tables 1 and 3 to 6, measured on another corpus."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from msid_core.corpus import published
from msid_core.corpus.evaluation import Outcome
from msid_core.corpus.published import MeasuredTable
from msid_core.corpus.scores import ALL, ScoreTable, Tally, problems
from msid_core.corpus.truth import list_mixtures
from msid_core.corpus.tuning import Setting, Sweep, sweep
from msid_core.export.charts import published_chart
from msid_core.export.page import save_chart
from msid_core.export.sheets import Sheet, markdown, save_sheet
from msid_core.files import refuse_existing, write_file
from msid_core.methods.table import BASELINE
from msid_core.methods.training import enrol
from msid_core.parallel import Progress, no_progress, part_of
from msid_core.parameters import Parameters, format_number

_TWO_STAGES = Setting(Parameters(method=BASELINE.name))
_STAGE_ONE = Setting(_TWO_STAGES.parameters, stages=1)
_NO_GAINS = _STAGE_ONE.at(gains=(0.0,))
_BY_GAMMA = {format_number(gamma): _STAGE_ONE.at(gamma=gamma) for gamma in published.BY_GAMMA}
_BY_LAMBDA = {format_number(cap): _NO_GAINS.at(lambda_=cap) for cap in published.BY_LAMBDA}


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
        bank = enrol(training, folder, method=BASELINE.name, progress=part_of(progress, 0, 0.2), skipped=skipped)
    swept = Sweep(())
    for swept in sweep(listed, bank, settings, part_of(progress, 0.2, 1)):  # noqa: B007
        pass

    tables = _tables(swept)
    notes = [*swept.errors, *problems([Outcome(mixture) for mixture in listed], bank.names)]
    page = _page(tables, len(swept.mixtures), len(bank.speakers), notes)
    write_file(text, page.encode(errors="backslashreplace"), overwrite=True)
    save_chart(published_chart(tables), plots, overwrite=True)
    save_sheet(_every_cell(tables), table, overwrite=True)
    return text


def _tables(swept: Sweep) -> list[MeasuredTable]:
    def cells(table: ScoreTable, row: str) -> dict[str, Tally]:
        return {column: table.cell(row, column) for column in table.columns}

    def by_tmr(title: str, setting: Setting, figures: published.Published) -> MeasuredTable:
        table = swept.table(setting)
        return MeasuredTable(
            title, "TMR", {row: cells(table, row) for row in table.rows}, figures if table.tmrs else {}
        )

    def by_value(
        title: str, axis: str, settings: dict[str, Setting], figures: list[tuple[float, float, float, float]]
    ) -> MeasuredTable:
        rows = {label: cells(swept.table(setting), ALL) for label, setting in settings.items()}
        has_tmrs = swept.table(_TWO_STAGES).tmrs
        return MeasuredTable(title, axis, rows, dict(zip(settings, figures, strict=True)) if has_tmrs else {})

    return [
        by_tmr("Table 1: two stages", _TWO_STAGES, published.TWO_STAGES),
        by_tmr("Table 3: stage one", _STAGE_ONE, published.STAGE_ONE),
        by_value("Table 4: stage one by γ", "γ", _BY_GAMMA, list(published.BY_GAMMA.values())),
        by_tmr("Table 5: stage one without gains", _NO_GAINS, published.NO_GAINS),
        by_value("Table 6: stage one without gains, by λ", "λ", _BY_LAMBDA, list(published.BY_LAMBDA.values())),
    ]


def _page(tables: list[MeasuredTable], mixtures: int, speakers: int, notes: list[str]) -> str:
    lines = [
        "# The paper's tables, measured again",
        "",
        f"{mixtures} mixtures against {speakers} speakers. Each cell is the percentage of files with every true talker",
        "in the answer, then the published SSC figure in brackets. report.csv has the counts and 95% intervals.",
        "",
        "![Measured and published accuracy](report.png)",
        "",
    ]
    for table in tables:
        lines += [f"## {table.title}", "", markdown(_percentages(table))]
    if notes:
        lines += ["## Files left out", "", *(f"    {note}" for note in notes), ""]
    return "\n".join(lines)


def _percentages(table: MeasuredTable) -> Sheet:
    def text(row: str, column: str) -> str:
        cell = table.rows[row][column]
        measured = cell.figure.removesuffix("%")
        figure = table.published_at(row, column)
        return measured if figure is None else f"{measured} ({figure:g})"

    rows = [[row, *(text(row, column) for column in table.columns)] for row in table.rows]
    return Sheet("", (table.axis, *table.columns), rows)


def _every_cell(tables: list[MeasuredTable]) -> Sheet:
    header = ("table", "row", "condition", "right", "total", "percent", "low_95", "high_95", "published_ssc")
    rows = []
    for table in tables:
        for row, cells in table.rows.items():
            for column, cell in cells.items():
                measured = cell.right, cell.total, cell.percent, *cell.interval
                rows.append((table.title, row, column, *measured, table.published_at(row, column)))
    return Sheet("", header, rows)
