"""Evaluation and tuning tables as CSV, Markdown and LaTeX."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msid_core.corpus.evaluation import Outcome, System
from msid_core.corpus.measures import PAPER, Measure
from msid_core.corpus.paired import Comparison
from msid_core.corpus.scores import ALL, NO_TMR, Scores, ScoreTable, Tally
from msid_core.corpus.sweep_values import axis_title, value_label
from msid_core.corpus.tuning import Sweep
from msid_core.errors import FileError
from msid_core.files import write_file
from msid_core.parameters import format_gains
from msid_core.tables import table_bytes

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "*": "{*}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "−": "$-$", "–": "--", "×": r"$\times$", "…": r"\ldots{}"}
    | {"λ": r"$\lambda$", "γ": r"$\gamma$", "∞": r"$\infty$"}
)
_TALLY_PARTS = ("%", "right", "files", "low 95", "high 95")


@dataclass(frozen=True)
class Sheet:
    """A table whose cells are text, numbers, tallies or None.

    A tally is printed as its percentage. In CSV, a column of tallies becomes five of numbers.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    in_csv: Sheet | None = None
    """What CSV holds in its place, where a program wants more than a reader does."""

    def texts(self) -> list[list[str]]:
        """The header and the rows, as they are printed."""
        return [[" ".join(_text(cell).split()) for cell in row] for row in (self.header, *self.rows)]

    @property
    def is_text(self) -> list[bool]:
        """For each column, whether it is set flush left."""
        return [any(isinstance(row[at], str) for row in self.rows) for at in range(len(self.header))]

    @property
    def has_tallies(self) -> bool:
        return any(isinstance(cell, Tally) for row in self.rows for cell in row)

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]

    def aligned(self) -> str:
        """For a terminal."""
        texts = self.texts()
        widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
        justify = [str.ljust if left else str.rjust for left in self.is_text]
        lines = (
            "  ".join(fit(text, width) for fit, text, width in zip(justify, row, widths, strict=True)) for row in texts
        )
        return "\n".join(filter(None, (self.title, *map(str.rstrip, lines))))


def _titled(what: str, title: str) -> str:
    return f"{what.removesuffix('.')}. {title}" if title else what


def _by_tmr(tables: dict[str, ScoreTable]) -> tuple[list[str], list[list[object]]]:
    """The headings for the TMRs, lowest first as in the charts, and a row for each table."""
    widest = max(tables.values(), key=lambda table: len(table.rows), default=ScoreTable())
    ends = [row for row in widest.rows if row in (ALL, NO_TMR)]
    columns = [*(row for row in reversed(widest.rows) if row not in ends), *ends]
    return columns, [[name, *(table.cell(row, ALL) for row in columns)] for name, table in tables.items()]


def summary_sheet(scores: Scores, title: str = "", measure: Measure = PAPER) -> Sheet:
    """Systems × TMR, with one percentage in each cell."""
    columns, rows = _by_tmr({system.capitalize(): table for system, table in scores.tables_under(measure).items()})
    return Sheet(_titled(measure.axis, title), ("System", *columns), rows, _every_score(scores))


def conditions_sheet(scores: Scores, system: System, measure: Measure, title: str = "") -> Sheet:
    """One system's TMR × condition table."""
    table = scores.table(system, measure)
    rows = [[row, *(table.cell(row, column) for column in table.columns)] for row in table.rows]
    return Sheet(_titled(f"{measure.axis}, by {system}", title), ("TMR", *table.columns), rows)


def _every_score(scores: Scores) -> Sheet:
    """Each system's overall scores, then its best guesses by TMR and condition."""
    conditions = list(dict.fromkeys(c for table in scores.tables.values() for c in table.columns if c != ALL))
    rows: list[list[object]] = []
    for system, table in scores.tables.items():
        overall = {"As shown": table.shown, "Paper score": table.paper, "Strict score": table.strict}
        rows += [[system, name, *(None for _ in conditions), tally] for name, tally in overall.items() if tally.total]
        rows += [[system, row, *(table.cell(row, column) for column in (*conditions, ALL))] for row in table.rows]
    return Sheet("", ("System", "Score or TMR", *conditions, ALL), rows)


def per_file_sheet(outcomes: Sequence[Outcome], names: tuple[str, ...], title: str = "") -> Sheet:
    """A row for each file, by the method that was asked for."""
    header = "file target masker tmr_db condition first second verdict headline confidence margin result problem"
    header += " error_stage"
    rows = []
    for outcome in outcomes:
        mixture = outcome.mixture
        truth, guess = ((*talkers, None, None)[:2] for talkers in (mixture.truth(names), outcome.answer))
        numbers = (None, None) if outcome.error else (round(outcome.confidence, 4), round(outcome.margin, 4))
        missing = ", ".join(mixture.missing(names))
        problem = outcome.error or " ".join([*outcome.warnings, *([f"Not in the bank: {missing}"] if missing else [])])
        said = outcome.verdict, outcome.headline, *numbers, outcome.mark(names), problem, outcome.fault
        rows.append((str(mixture.path), *truth, mixture.tmr_db, mixture.condition, *guess, *said))
    return Sheet(title, header.split(), rows)


def sweep_sheet(swept: Sweep, title: str = "") -> Sheet:
    """A row for each setting, with a column for each parameter that varies. The title has the others."""

    def cell(value: Any) -> object:
        return f"{{{format_gains(value)}}}" if isinstance(value, tuple) else value

    header = [axis_title(name) for name in swept.varied]
    rows = [[*(cell(each.value(name)) for name in swept.varied), swept.tally(each)] for each in swept.settings]
    about = f"{int(swept.counted.sum())} files, {swept.fixed_in_words}"
    printed = Sheet(_titled(title, about) if title else about, (*header, swept.measure.axis), rows)
    return replace(printed, in_csv=Sheet("", (*header, swept.measure.title), rows))


def comparison_sheet(comparison: Comparison, title: str = "") -> Sheet:
    """A and B × TMR, with the files that B fixes and breaks, and McNemar's p-value, on B's row."""
    names = (f"{letter}: {label}" for letter, label in zip("AB", comparison.labels, strict=True))
    columns, (a, b) = _by_tmr(dict(zip(names, comparison.tables, strict=True)))
    test = len(comparison.fixed), len(comparison.broken), float(f"{comparison.p_value:.3g}")
    about = (
        f"{comparison.measure.axis} on {comparison.a.total} files. A: {comparison.sides[0]}. B: {comparison.sides[1]}"
    )
    header = "System", *columns, "Fixed", "Broken", "McNemar p"
    return Sheet(_titled(about, title), header, [[*a, None, None, None], [*b, *test]])


def changes_sheet(comparison: Comparison, title: str = "") -> Sheet:
    """A row for each file that counts, with both answers."""
    header = "file target masker tmr_db condition a_headline b_headline a_right b_right change"
    header += " a_error_stage b_error_stage"
    counted, wrong_a, wrong_b = set(comparison.a.mixtures), set(comparison.a.wrong), set(comparison.b.wrong)
    rows = []
    for a, b in (pair for pair in comparison.outcomes if pair[0].mixture in counted):
        mixture = a.mixture
        truth = (*mixture.truth(comparison.sides[0].bank.names), None)[:2]
        right = mixture not in wrong_a, mixture not in wrong_b
        change = {(False, True): "fixed", (True, False): "broken"}.get(right)
        faults = (None if is_right else each.fault for each, is_right in zip((a, b), right, strict=True))
        said = a.headline, b.headline, *right, change, *faults
        rows.append((str(mixture.path), *truth, mixture.tmr_db, mixture.condition, *said))
    return Sheet(title, header.split(), rows)


def _text(cell: object) -> str:
    if isinstance(cell, Tally):
        return cell.figure.removesuffix("%")
    return "" if cell is None else value_label(cell) if isinstance(cell, float) else str(cell)


def _csv(sheet: Sheet) -> bytes:
    sheet = sheet.in_csv or sheet
    is_tally = [any(isinstance(row[at], Tally) for row in sheet.rows) for at in range(len(sheet.header))]
    header = [
        heading
        for name, wide in zip(sheet.header, is_tally, strict=True)
        for heading in ([f"{name} {part}" for part in _TALLY_PARTS] if wide else [name])
    ]

    def values(cell: object, wide: bool) -> list[object]:
        if isinstance(cell, Tally) and cell.total:
            return [round(cell.percent, 2), cell.right, cell.total, *(round(end, 2) for end in cell.interval)]
        return [None] * len(_TALLY_PARTS) if wide else [cell]

    rows = ([value for cell in zip(row, is_tally, strict=True) for value in values(*cell)] for row in sheet.rows)
    return table_bytes(header, rows)


def markdown(sheet: Sheet) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)

    header, *rows = (f"| {' | '.join(map(escaped, row))} |" for row in sheet.texts())
    title = [escaped(sheet.title), ""] if sheet.title else []
    return "\n".join([*title, header, "|---" * len(sheet.header) + "|", *rows, ""])


def _latex(sheet: Sheet) -> str:
    """A bare `tabular`, which needs no package."""
    header, *rows = (" & ".join(text.translate(_LATEX) for text in row) + r" \\" for row in sheet.texts())
    title = [f"% {' '.join(sheet.title.split())}"] if sheet.title else []
    opening = rf"\begin{{tabular}}{{{''.join('l' if left else 'r' for left in sheet.is_text)}}}"
    return "\n".join([*title, opening, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}", ""])


SHEET_FORMATS: dict[str, tuple[str, Callable[[Sheet], bytes]]] = {
    ".csv": ("Table, CSV", _csv),
    ".md": ("Table, Markdown", lambda sheet: markdown(sheet).encode(errors="replace")),
    ".tex": ("Table, LaTeX", lambda sheet: _latex(sheet).encode(errors="replace")),
}


def save_sheet(sheet: Sheet, path: Path, *, overwrite: bool = False) -> None:
    """The extension chooses the format."""
    if path.suffix.lower() not in SHEET_FORMATS:
        raise FileError(f"{path}: a table's name must end in one of {', '.join(SHEET_FORMATS)}")
    write_file(path, SHEET_FORMATS[path.suffix.lower()][1](sheet), overwrite=overwrite)
