"""A folder's mixtures and outcomes as rows to sort and filter."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path

from msid_core.corpus.evaluation import Outcome
from msid_core.corpus.scores import tmr_label
from msid_core.corpus.truth import Mixture
from msid_core.explain.words import pair_label

COLUMNS = ("", "Truth", "TMR", "Type", "Answer", "Margin", "File")
_MARKS = {"Wrong": "✗", "Right": "✓", "Unreadable": "!", "Talker not in bank": "?", "No truth": ""}
STATES = tuple(_MARKS)


@dataclass(frozen=True)
class Row:
    mixture: Mixture
    state: str | None
    texts: tuple[str, ...]
    keys: tuple[str | float, ...]
    """What each column sorts by."""
    note: str


class Listing:
    """Rebuilds only the rows whose outcome has changed, so that thousands can be refreshed several times a second."""

    def __init__(self) -> None:
        self._mixtures: Sequence[Mixture] = ()
        self._names: tuple[str, ...] = ()
        self._waiting: list[Row] = []
        self._answered: list[tuple[Outcome, Row]] = []

    def update(self, mixtures: Sequence[Mixture], outcomes: Sequence[Outcome], names: tuple[str, ...]) -> None:
        if mixtures is not self._mixtures or names != self._names:
            self._mixtures, self._names, self._answered = mixtures, names, []
            self._waiting = [_row(mixture, None, names) for mixture in mixtures]
        known = self._answered
        self._answered = [
            known[index]
            if index < len(known) and known[index][0] is outcome
            else (outcome, _row(outcome.mixture, outcome, names))
            for index, outcome in enumerate(outcomes)
        ]

    def matching(
        self, text: str, state: str | None, tmr: str | None, condition: str | None, only: Container[Path] | None
    ) -> list[Row]:
        """`None` lets everything through."""
        text = text.casefold().strip()
        return [
            row
            for row in [row for _, row in self._answered] + self._waiting[len(self._answered) :]
            if state in (None, row.state)
            and tmr in (None, row.texts[2])
            and condition in (None, row.mixture.condition)
            and (only is None or row.mixture.path in only)
            and (not text or text in " ".join(row.texts).casefold())
        ]


def _row(mixture: Mixture, outcome: Outcome | None, names: tuple[str, ...]) -> Row:
    truth, path = mixture.truth(names), str(mixture.path)
    missing = [talker for talker in truth if talker not in names]
    note = f"{path}\nNot in the bank: {', '.join(missing)}" if missing else path
    state = "Talker not in bank" if missing else None if truth else "No truth"
    answer, margin = "", None
    if outcome and outcome.error:
        state, answer, note = "Unreadable", "unreadable", outcome.error
    elif outcome:
        state = state or ("Right" if mixture.is_right(outcome.answer, names) else "Wrong")
        answer, margin = pair_label(outcome.answer) if outcome.answer else "no speech", outcome.margin
    mark, true, tmr, condition = _MARKS.get(state or "", ""), " + ".join(truth), mixture.tmr_db, mixture.condition or ""
    texts = (
        mark,
        true,
        "" if tmr is None else tmr_label(tmr),
        condition,
        answer,
        "" if margin is None else f"{margin:.2f}",
    )
    keys = mark, true, math.inf if tmr is None else tmr, condition, answer, math.inf if margin is None else margin, path
    return Row(mixture, state, (*texts, mixture.path.name), keys, note)
