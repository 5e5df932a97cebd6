"""Evaluation and tuning tables as CSV, Markdown and LaTeX."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msid_core.corpus.evaluation import Outcome, System
from msid_core.corpus.scores import ALL, Scores, Tally
from msid_core.corpus.tuning import Sweep
from msid_core.errors import FileError
from msid_core.files import write_file
from msid_core.parameters import format_gains, format_number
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
    """A table whose cells are text, numbers, tallies or None. In CSV, a column of tallies becomes five of numbers."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def texts(self) -> list[list[str]]:
        """The header and the rows, as they are printed."""
        return [[" ".join(_text(cell).split()) for cell in row] for row in (self.header, *self.rows)]


def summary_sheet(scores: Scores, title: str = "", systems: Sequence[System] | None = None) -> Sheet:
    """Each system's overall scores, then its best guesses by TMR and condition."""
    tables = {system: table for system, table in scores.tables.items() if systems is None or system in systems}
    conditions = list(dict.fromkeys(c for table in tables.values() for c in table.columns if c != ALL))
    rows: list[list[object]] = []
    for system, table in tables.items():
        overall = {"As shown": table.shown, "Paper score": table.paper, "Strict score": table.strict}
        rows += [[system, name, *(None for _ in conditions), tally] for name, tally in overall.items() if tally.total]
        rows += [[system, row, *(table.cell(row, column) for column in (*conditions, ALL))] for row in table.rows]
    return Sheet(title, ("System", "Score or TMR", *conditions, ALL), rows)


def per_file_sheet(outcomes: Sequence[Outcome], names: tuple[str, ...], title: str = "") -> Sheet:
    """A row for each file, by the method that was asked for."""
    header = "file target masker tmr_db condition first second verdict headline confidence margin result problem"
    rows = []
    for outcome in outcomes:
        mixture = outcome.mixture
        truth, guess = ((*talkers, None, None)[:2] for talkers in (mixture.truth(names), outcome.answer))
        numbers = (None, None) if outcome.error else (round(outcome.confidence, 4), round(outcome.margin, 4))
        missing = ", ".join(mixture.missing(names))
        problem = outcome.error or " ".join([*outcome.warnings, *([f"Not in the bank: {missing}"] if missing else [])])
        said = outcome.verdict, outcome.headline, *numbers, outcome.mark(names), problem
        rows.append((str(mixture.path), *truth, mixture.tmr_db, mixture.condition, *guess, *said))
    return Sheet(title, header.split(), rows)


def sweep_sheet(swept: Sweep, title: str = "") -> Sheet:
    """A row for each setting that was tried."""
    counted = swept.counted()
    mixtures = [mixture for mixture, counts in zip(swept.mixtures, counted, strict=True) if counts]
    rows = []
    for setting in swept.settings:
        used, tally = setting.parameters, Tally(int(swept.marks(setting)[counted].sum()), mixtures)
        values = used.lambda_, used.gamma, f"{{{format_gains(used.gains)}}}", used.second_talker_bias, used.unknown_bias
        rows.append((used.method, setting.stages, *values, tally))
    header = "Method", "Stages", "λ", "γ", "Gains (dB)", "Second talker bias", "Unknown voice bias"
    return Sheet(title, (*header, swept.settings[0].measure), rows)


def _text(cell: object) -> str:
    return "" if cell is None else format_number(cell) if isinstance(cell, float) else str(cell)


def _csv(sheet: Sheet) -> bytes:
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
    is_text = (any(isinstance(row[at], str) for row in sheet.rows) for at in range(len(sheet.header)))
    title = [f"% {' '.join(sheet.title.split())}"] if sheet.title else []
    opening = rf"\begin{{tabular}}{{{''.join('l' if left else 'r' for left in is_text)}}}"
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
