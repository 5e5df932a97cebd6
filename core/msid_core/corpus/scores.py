"""The paper's TMR × condition table, the overall scores, and confusions."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from msid_core.arrays import Ints
from msid_core.corpus.evaluation import Outcome, System, is_right_as_shown, systems
from msid_core.corpus.truth import CONDITIONS, Mixture
from msid_core.parameters import format_number

ALL = "All"
NO_TMR = "no TMR"
TWO_TALKERS = ("SG", "DG", "SG/DG")

_Z_95 = 1.959964


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """The 95% interval of a proportion, in percent."""
    if not total:
        return 0.0, 100.0
    spread = _Z_95 * math.sqrt(right * (1 - right / total) + _Z_95**2 / 4)
    low, high = (100 * (right + _Z_95**2 / 2 + side) / (total + _Z_95**2) for side in (-spread, spread))
    return max(low, 0.0), min(high, 100.0)


@dataclass
class Tally:
    right: int = 0
    mixtures: list[Mixture] = field(default_factory=list)

    def add(self, mixture: Mixture, right: bool) -> None:
        self.right += right
        self.mixtures.append(mixture)

    @property
    def total(self) -> int:
        return len(self.mixtures)

    @property
    def percent(self) -> float:
        return 100 * self.right / self.total if self.total else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.right, self.total)

    @property
    def detail(self) -> str:
        return f"{self.right}/{self.total}, {self.interval[0]:.0f}–{self.interval[1]:.0f}"

    def __str__(self) -> str:
        return f"{self.percent:.1f}% ({self.detail})" if self.total else "–"

    def to_json(self) -> dict[str, Any]:
        percent = self.percent if self.total else None
        return {"percent": percent, "right": self.right, "total": self.total, "interval": self.interval}


class ScoreTable:
    """Best guesses by TMR and condition. A file is right when every true talker is in the answer.

    The paper averages over its TMRs, so files without one stay out of the row `ALL`, unless no file has one.

    Attributes:
        paper: The cell (`ALL`, `ALL`).
        strict: Files of two different talkers.
        shown: The same files, but the verdict must be "two" as well. It is empty for a system without verdicts.
    """

    def __init__(self, marks: Iterable[tuple[Mixture, bool | None]], shown: Tally | None = None) -> None:
        scored = [(m, m.condition, right) for m, right in marks if right is not None and m.condition is not None]
        self.tmrs = sorted({mixture.tmr_db for mixture, _, _ in scored if mixture.tmr_db is not None}, reverse=True)
        self._cells: dict[tuple[str, str], Tally] = defaultdict(Tally)
        self.strict, self.shown = Tally(), shown or Tally()
        for mixture, condition, right in scored:
            rows = [ALL] if not self.tmrs else [NO_TMR] if mixture.tmr_db is None else [tmr_label(mixture.tmr_db), ALL]
            for cell in product(rows, (condition, ALL)):
                self._cells[cell].add(mixture, right)
            if condition in TWO_TALKERS:
                self.strict.add(mixture, right)
        self.rows = [*map(tmr_label, self.tmrs), ALL, *([NO_TMR] if (NO_TMR, ALL) in self._cells else [])]
        self.columns = [*(c for c in CONDITIONS if any(c == column for _, column in self._cells)), ALL]
        self.paper = self.cell(ALL, ALL)

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], system: System, names: tuple[str, ...]) -> ScoreTable:
        marks = []
        shown = Tally()
        for outcome in (outcome for outcome in outcomes if system in outcome.answers):
            mixture = outcome.mixture
            best_guess = outcome.answers[system]
            right = mixture.is_right(best_guess, names)
            marks.append((mixture, right))
            if system in outcome.verdicts and right is not None and mixture.condition in TWO_TALKERS:
                shown.add(mixture, is_right_as_shown(mixture, best_guess, outcome.verdicts[system], names))
        return cls(marks, shown)

    def cell(self, row: str, column: str) -> Tally:
        return self._cells.get((row, column), Tally())

    @property
    def summary(self) -> str:
        shown = f"As shown {self.shown}   " if self.shown.total else ""
        return f"{shown}Paper score {self.paper}   Strict score {self.strict}"

    def __str__(self) -> str:
        grid = [["TMR", *self.columns], *([row, *(str(self.cell(row, c)) for c in self.columns)] for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        return "\n".join([*("   ".join(map(str.rjust, line, widths, strict=False)) for line in grid), self.summary])

    def to_json(self) -> dict[str, Any]:
        tmrs: dict[str, float] = {tmr_label(tmr): tmr for tmr in self.tmrs}
        cells = [
            {"row": row, "tmr_db": tmrs.get(row), "condition": column, **self.cell(row, column).to_json()}
            for row in self.rows
            for column in self.columns
        ]
        scores = {"shown_score": self.shown, "paper_score": self.paper, "strict_score": self.strict}
        return {**{key: tally.to_json() for key, tally in scores.items()}, "table": cells}


def tmr_label(tmr_db: float | None) -> str:
    return NO_TMR if tmr_db is None else f"{format_number(tmr_db)} dB"


Confusions = dict[tuple[int, int], list[Mixture]]
"""Mixtures by (the talker missed, whoever was named in their place), as indices into the bank."""


@dataclass(frozen=True, eq=False)
class Scores:
    """For each system that scored any file."""

    tables: dict[System, ScoreTable] = field(default_factory=dict)
    confusions: dict[System, Confusions] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], names: tuple[str, ...]) -> Scores:
        every = {system: ScoreTable.of(outcomes, system, names) for system in systems()}
        tables = {system: table for system, table in every.items() if table.paper.total}
        return cls(
            tables, {system: _confusions(outcomes, system, names) for system in tables}, problems(outcomes, names)
        )


def _confusions(outcomes: Sequence[Outcome], system: System, names: tuple[str, ...]) -> Confusions:
    cases: Confusions = {}
    for outcome in outcomes:
        answer = outcome.answers.get(system)
        if answer is not None and outcome.mixture.is_right(answer, names) is False:
            truth = set(outcome.mixture.truth(names))
            for missed, named in product(truth - set(answer), (set(answer) - truth) or set(answer)):
                cases.setdefault((names.index(missed), names.index(named)), []).append(outcome.mixture)
    return cases


def confusion_map(cases: Confusions, most: int) -> tuple[list[int], Ints]:
    """The speakers most involved, most first, and (missed, named) counts among them."""
    involved: Counter[int] = Counter(speaker for cell, mixtures in cases.items() for speaker in cell * len(mixtures))
    speakers = [speaker for speaker, _ in involved.most_common(most)]
    counts = [len(cases.get(cell, ())) for cell in product(speakers, speakers)]
    return speakers, np.array(counts, int).reshape(len(speakers), len(speakers))


def problems(outcomes: Sequence[Outcome], names: tuple[str, ...]) -> list[str]:
    """Why some files aren't in the scores, and which are damaged."""
    lines = [outcome.error for outcome in outcomes if outcome.error]
    lines += [f"{outcome.mixture.path}: {warning}" for outcome in outcomes for warning in outcome.warnings]
    if missing := sorted({talker for outcome in outcomes for talker in outcome.mixture.missing(names)}):
        count = sum(bool(outcome.mixture.missing(names)) for outcome in outcomes)
        lines.append(f"Not scored: {count} file(s) with a talker who isn't in the bank ({', '.join(missing)}).")
    if count := sum(not outcome.mixture.talkers for outcome in outcomes):
        lines.append(f"Not scored: {count} file(s) with no truth in their names or a manifest.")
    return lines
