"""A folder's mixtures and outcomes as rows to sort and filter."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from msid_core.corpus.evaluation import Outcome
from msid_core.corpus.faults import FAULTS
from msid_core.corpus.scores import tmr_label
from msid_core.corpus.truth import Mixture
from msid_core.explain.words import pair_label

COLUMNS = ("Result", "Truth", "Answer", "Error", "TMR", "Type", "Margin", "File")
_MARKS = {
    "Wrong": "✗",
    "Best guess only": "≈",
    "Right": "✓",
    "Unreadable": "!",
    "Talker not in bank": "?",
    "No truth": "",
}
STATES = tuple(_MARKS)


@dataclass(frozen=True)
class Row:
    mixture: Mixture
    outcome: Outcome | None
    state: str | None
    texts: tuple[str, ...]
    keys: tuple[str | float, ...]
    """What each column sorts by."""
    note: str


@dataclass(frozen=True)
class Filter:
    """`None` lets everything through."""

    text: str
    state: str | None
    fault: str | None
    tmr: str | None
    condition: str | None
    only: Container[Path] | None

    def admits(self, row: Row) -> bool:
        return (
            self.state in (None, row.state)
            and self.fault in (None, row.texts[COLUMNS.index("Error")])
            and self.tmr in (None, row.texts[COLUMNS.index("TMR")])
            and self.condition in (None, row.mixture.condition)
            and (self.only is None or row.mixture.path in self.only)
            and (not self.text or self.text in " ".join(row.texts).casefold())
        )


class Listing:
    """Rebuilds only the rows whose outcome has changed, so that thousands can be refreshed several times a second."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self._mixtures: Sequence[Mixture] = ()
        self._names: tuple[str, ...] = ()

    def update(self, mixtures: Sequence[Mixture], outcomes: Mapping[Mixture, Outcome], names: tuple[str, ...]) -> None:
        if mixtures is not self._mixtures or names != self._names:
            self._mixtures, self._names = mixtures, names
            self.rows = [_row(mixture, outcomes.get(mixture), names) for mixture in mixtures]
        else:
            self.rows = [
                row if (outcome := outcomes.get(row.mixture)) is row.outcome else _row(row.mixture, outcome, names)
                for row in self.rows
            ]


def _row(mixture: Mixture, outcome: Outcome | None, names: tuple[str, ...]) -> Row:
    truth, path, missing = mixture.truth(names), str(mixture.path), mixture.missing(names)
    notes = [f"Not in the bank: {', '.join(missing)}"] if missing else []
    state = "Talker not in bank" if missing else None if truth else "No truth"
    answer, margin = "", None
    if outcome and outcome.error:
        state, answer, notes = "Unreadable", "unreadable", [outcome.error]
    elif outcome:
        state = state or str(outcome.mark(names)).capitalize()
        answer, margin = outcome.headline, outcome.margin
        if state == "Best guess only":
            notes.append(
                f"The best guess, {pair_label(outcome.answer)}, holds the truth, but the answer shown differs."
            )
        notes += [FAULTS[outcome.fault]] if outcome.fault else []
        notes += outcome.warnings
    fault = outcome.fault if outcome else None
    true, tmr, condition = " + ".join(truth), mixture.tmr_db, mixture.condition or ""
    cells: list[tuple[str, str | float]] = [
        (_MARKS.get(state or "", ""), STATES.index(state) if state else math.inf),
        (true, true),
        (answer, answer),
        (fault.capitalize(), list(FAULTS).index(fault)) if fault else ("", math.inf),
        ("", math.inf) if tmr is None else (tmr_label(tmr), tmr),
        (condition, condition),
        ("", math.inf) if margin is None else (f"{margin:.2f}", margin),
        (mixture.path.name, path),
    ]
    texts, keys = zip(*cells, strict=True)
    return Row(mixture, outcome, state, texts, keys, "\n".join([*filter(None, [state]), *notes, path]))
