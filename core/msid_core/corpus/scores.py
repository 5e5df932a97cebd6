"""The paper's TMR × condition table, the overall scores, and confusions."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np

from msid_core.arrays import Ints
from msid_core.corpus.evaluation import Outcome, System, is_right_as_shown, systems
from msid_core.corpus.faults import FAULTS, Fault
from msid_core.corpus.measures import HEADLINE, PAPER, SHOWN, STRICT, Measure
from msid_core.corpus.truth import CONDITIONS, Mixture
from msid_core.parameters import format_number

ALL = "All"
NO_TMR = "no TMR"

_Z_95 = 1.959964


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """The 95% interval of a proportion, in percent."""
    if not total:
        return 0.0, 100.0
    spread = _Z_95 * math.sqrt(right * (1 - right / total) + _Z_95**2 / 4)
    low, high = (100 * (right + _Z_95**2 / 2 + side) / (total + _Z_95**2) for side in (-spread, spread))
    return max(low, 0.0), min(high, 100.0)


@dataclass(repr=False)
class Tally:
    """A score: how many of some files are right.

    Attributes:
        right: How many are right.
        mixtures: All the files.
        wrong: Those that aren't right.
    """

    right: int = 0
    mixtures: list[Mixture] = field(default_factory=list)
    wrong: list[Mixture] = field(default_factory=list)

    @classmethod
    def of(cls, marks: Sequence[tuple[Mixture, bool]]) -> Tally:
        wrong = [mixture for mixture, right in marks if not right]
        return cls(len(marks) - len(wrong), [mixture for mixture, _ in marks], wrong)

    @property
    def total(self) -> int:
        """How many files there are."""
        return len(self.mixtures)

    @property
    def percent(self) -> float:
        """NaN if there are no files."""
        return 100 * self.right / self.total if self.total else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, in percent."""
        return wilson_interval(self.right, self.total)

    @property
    def figure(self) -> str:
        return f"{self.percent:.1f}%" if self.total else "–"

    @property
    def in_words(self) -> str:
        low, high = self.interval
        return f"{self.right} of {self.total} right; 95% interval {low:.0f}–{high:.0f}%" if self.total else "No files"

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.figure} ({self.right}/{self.total}, {low:.0f}–{high:.0f})" if self.total else "–"

    def __repr__(self) -> str:
        return f"<Tally: {self}>"

    def to_json(self) -> dict[str, Any]:
        percent = self.percent if self.total else None
        return {"percent": percent, "right": self.right, "total": self.total, "interval": self.interval}


class Marked(NamedTuple):
    """How one answer fares against the truth."""

    mixture: Mixture
    best_guess: bool | None
    """Whether it holds every true talker. None if one of them isn't in the bank."""
    shown: bool | None
    """Whether the verdict and its names are right. None for a system without verdicts."""

    def under(self, measure: Measure) -> bool | None:
        """None if the file doesn't count."""
        if not measure.covers(self.mixture, has_stranger=self.best_guess is None):
            return None
        return self.shown if measure.judges_verdict else self.best_guess


class ScoreTable:
    """One score by TMR and condition.

    Attributes:
        measure: Which score it is.
        rows: The TMRs' labels, highest first, and "All".
        columns: The conditions, and "All".
        overall: The cell ("All", "All").
    """

    def __init__(self, marks: Iterable[Marked] = (), measure: Measure = PAPER) -> None:
        self.measure = measure
        scored = [(each.mixture, right) for each in marks if (right := each.under(measure)) is not None]
        self.tmrs = sorted({mixture.tmr_db for mixture, _ in scored if mixture.tmr_db is not None}, reverse=True)
        rows_of: dict[float | None, list[str]] = {tmr: [tmr_label(tmr), ALL] for tmr in self.tmrs}
        rows_of[None] = [ALL] if not self.tmrs else [NO_TMR] if measure.averages_over_tmrs else [NO_TMR, ALL]
        cells = defaultdict(list)
        for mixture, right in scored:
            for cell in product(rows_of[mixture.tmr_db], (mixture.condition, ALL)):
                cells[cell].append((mixture, right))
        self._cells = {cell: Tally.of(files) for cell, files in cells.items()}
        last = [ALL, NO_TMR] if measure.averages_over_tmrs else [NO_TMR, ALL]
        self.rows = [*map(tmr_label, self.tmrs), *(row for row in last if row == ALL or (row, ALL) in cells)]
        self.columns = [*(c for c in CONDITIONS if any(c == column for _, column in cells)), ALL]
        self.overall = self.cell(ALL, ALL)

    def cell(self, row: str, column: str) -> Tally:
        """A row is a TMR's label, such as "0 dB", and a column is a condition. Either may be "All"."""
        return self._cells.get((row, column), Tally())

    def __repr__(self) -> str:
        return f"<ScoreTable: {self.measure.title.lower()} {self.overall}>"


class SystemTable(ScoreTable):
    """One system's best guesses by TMR and condition, as the paper counts them, with its other overall scores."""

    def __init__(self, marks: Sequence[Marked]) -> None:
        super().__init__(marks, PAPER)
        self._marks = marks
        self._tables: dict[Measure, ScoreTable] = {PAPER: self}

    def under(self, measure: Measure) -> ScoreTable:
        if measure not in self._tables:
            self._tables[measure] = ScoreTable(self._marks, measure)
        return self._tables[measure]

    @property
    def paper(self) -> Tally:
        return self.overall

    @property
    def strict(self) -> Tally:
        return self.under(STRICT).overall

    @property
    def shown(self) -> Tally:
        """It is empty for a system without verdicts."""
        return self.under(SHOWN).overall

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
        scores["headline_score"] = self.under(HEADLINE).overall
        return {**{key: tally.to_json() for key, tally in scores.items()}, "table": cells}


def tmr_label(tmr_db: float | None) -> str:
    return NO_TMR if tmr_db is None else f"{format_number(tmr_db)} dB"


Confusions = dict[tuple[int, int], list[Mixture]]
"""Mixtures by (the talker missed, whoever was named in their place), as indices into the bank."""


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """A folder's answers, scored.

    Attributes:
        outcomes: Each file's answers.
        names: The bank's speakers.
        problems: Why some files aren't in the scores, and which are damaged.
    """

    outcomes: tuple[Outcome, ...] = ()
    names: tuple[str, ...] = ()
    problems: list[str] = field(default_factory=list)
    _answered: dict[System, SystemTable] = field(default_factory=dict)

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], names: tuple[str, ...]) -> Self:
        marks = {system: _marks(outcomes, system, names) for system in systems()}
        answered = {system: SystemTable(each) for system, each in marks.items() if each}
        return cls(tuple(outcomes), names, problems(outcomes, names), answered)

    @property
    def tables(self) -> dict[System, SystemTable]:
        """For each system that scored any file, simplest first."""
        return {system: table for system, table in self._answered.items() if table.paper.total}

    @cached_property
    def system(self) -> System:
        """That of the method that answered."""
        return next((outcome.system for outcome in self.outcomes if outcome.system), "")

    @cached_property
    def _by_mixture(self) -> dict[Mixture, Outcome]:
        return {outcome.mixture: outcome for outcome in self.outcomes}

    def table(self, system: System, measure: Measure) -> ScoreTable:
        return self._answered[system].under(measure) if system in self._answered else ScoreTable((), measure)

    def tables_under(self, measure: Measure) -> dict[System, ScoreTable]:
        """For each system that has this score."""
        return {system: table for system in self._answered if (table := self.table(system, measure)).overall.total}

    def confusions(self, system: System, measure: Measure = PAPER) -> Confusions:
        """Among the files that this score counts as wrong."""
        cases: Confusions = {}
        for mixture in self.table(system, measure).overall.wrong:
            truth, answer = set(mixture.truth(self.names)), set(self._by_mixture[mixture].answers[system])
            for missed, named in product((truth & set(self.names)) - answer, (answer - truth) or answer):
                cases.setdefault((self.names.index(missed), self.names.index(named)), []).append(mixture)
        return cases

    def faults(self, system: System, measure: Measure = HEADLINE) -> dict[Fault, list[Mixture]]:
        """The files that this score counts as wrong, by where the error arose. Empty for a system without verdicts."""
        if not self.table(system, HEADLINE).overall.total:
            return {}
        found = [
            (each, self._by_mixture[each].faults.get(system)) for each in self.table(system, measure).overall.wrong
        ]
        return {fault: [mixture for mixture, its in found if its == fault] for fault in FAULTS}

    def overlooked(self, system: System, measure: Measure) -> list[Mixture]:
        """The files with a wrong headline that this score passes, or leaves out."""
        counted = set(self.table(system, measure).overall.wrong)
        return [mixture for mixture in self.table(system, HEADLINE).overall.wrong if mixture not in counted]

    def __repr__(self) -> str:
        figures = (f"{each.title.lower()} {self.table(self.system, each).overall.figure}" for each in (STRICT, PAPER))
        return f"<{type(self).__name__} of {len(self.outcomes)} files by {self.system}: {', '.join(figures)}>"


def _marks(outcomes: Sequence[Outcome], system: System, names: tuple[str, ...]) -> list[Marked]:
    marks = []
    for outcome in outcomes:
        mixture, best_guess, verdict = outcome.mixture, outcome.answers.get(system), outcome.verdicts.get(system)
        if best_guess is not None:
            shown = None if verdict is None else is_right_as_shown(mixture, best_guess, verdict, names)
            marks.append(Marked(mixture, mixture.is_right(best_guess, names), shown))
    return marks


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
        lines.append(
            f"Not scored, except “{HEADLINE.title}”: {count} file(s) with a talker who isn't in the bank "
            f"({', '.join(missing)})."
        )
    if count := sum(not outcome.mixture.talkers for outcome in outcomes):
        lines.append(f"Not scored: {count} file(s) with no truth in their names or a manifest.")
    return lines
