"""Two settings, methods or banks on the same files, with an exact McNemar test."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from msid_core.bank.bank import Bank
from msid_core.corpus.evaluation import Outcome, each_mixture, outcome_of
from msid_core.corpus.measures import HEADLINE, Measure
from msid_core.corpus.scores import Scores, ScoreTable, Tally
from msid_core.corpus.sweep_values import named_value
from msid_core.corpus.truth import Mixture
from msid_core.errors import AudioError, FileError
from msid_core.methods.analysis import Analysis
from msid_core.methods.table import effective_parameters
from msid_core.parallel import Progress, no_progress
from msid_core.parameters import Parameters
from msid_core.sound.recording import Recording

_SIGNIFICANCE = 0.05
_SMALLEST_PRINTED_P = 0.001


def mcnemar_p(fixed: int, broken: int) -> float:
    """The exact two-sided p-value: the chance of so uneven a split if fixing and breaking are equally likely."""
    changed = fixed + broken
    tail = sum(math.comb(changed, count) for count in range(min(fixed, broken) + 1))
    return min(1.0, 2 * tail / (1 << changed))


@dataclass(frozen=True, eq=False, repr=False)
class Side:
    """A bank and the settings that it is asked with."""

    bank: Bank
    parameters: Parameters

    @property
    def answering(self) -> Parameters:
        """With the method that can answer for this bank, and only the parameters that it takes."""
        return effective_parameters(self.bank, self.parameters)

    def __str__(self) -> str:
        return f"{self.bank.path.name}, {self.answering}"

    def __repr__(self) -> str:
        return f"<Side: {self}>"


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What A and B made of the same files.

    Attributes:
        sides: A, then B.
        outcomes: A's and B's for each file.
        measure: The score that they are compared by.
        problems: Why some files were left out.
    """

    sides: tuple[Side, Side]
    outcomes: tuple[tuple[Outcome, Outcome], ...] = ()
    measure: Measure = HEADLINE
    problems: tuple[str, ...] = ()

    @cached_property
    def tables(self) -> tuple[ScoreTable, ...]:
        """A's and B's scores by TMR and condition."""
        scores = (
            Scores.of([pair[at] for pair in self.outcomes], side.bank.names) for at, side in enumerate(self.sides)
        )
        return tuple(each.table(each.system, self.measure) for each in scores)

    @property
    def a(self) -> Tally:
        """A's score."""
        return self.tables[0].overall

    @property
    def b(self) -> Tally:
        """B's score, on the same files."""
        return self.tables[1].overall

    @cached_property
    def fixed(self) -> list[Mixture]:
        """The files that A gets wrong and B right."""
        return _without(self.a.wrong, self.b.wrong)

    @cached_property
    def broken(self) -> list[Mixture]:
        """The files that A gets right and B wrong."""
        return _without(self.b.wrong, self.a.wrong)

    @property
    def p_value(self) -> float:
        """Of the exact, two-sided McNemar test."""
        return mcnemar_p(len(self.fixed), len(self.broken))

    @property
    def p_in_words(self) -> str:
        return f"p < {_SMALLEST_PRINTED_P}" if self.p_value < _SMALLEST_PRINTED_P else f"p = {self.p_value:.3f}"

    @property
    def test(self) -> str:
        """The counts and the p-value, in words."""
        counts = f"B fixes {len(self.fixed)} and breaks {len(self.broken)} of {self.a.total}"
        return f"{counts}. Exact McNemar test: {self.p_in_words}"

    @property
    def labels(self) -> list[str]:
        """A's and B's, each saying only what sets it apart."""
        a, b = (vars(side.answering) for side in self.sides)
        paths = [side.bank.path for side in self.sides]
        labels = []
        for settings, path in zip((a, b), paths, strict=True):
            bank = str(path) if paths[0].name == paths[1].name and paths[0] != paths[1] else path.name
            differences = [named_value(name, value) for name, value in settings.items() if a[name] != b[name]]
            labels.append(", ".join(differences if differences and paths[0] == paths[1] else [bank, *differences]))
        return labels

    @property
    def conclusion(self) -> str:
        """What the test allows one to say, at the 5% level."""
        if not self.a.total:
            return "No file counts towards this score"
        if not (self.fixed or self.broken):
            return "They get the same files right"
        if self.p_value >= _SIGNIFICANCE:
            return "The difference could be chance"
        return f"{'B' if len(self.fixed) > len(self.broken) else 'A'} is better"

    def __str__(self) -> str:
        scores = (
            f"{name}: {tally}  {side}" for name, tally, side in zip("AB", (self.a, self.b), self.sides, strict=True)
        )
        return "\n".join([self.measure.title, *scores, f"{self.test}. {self.conclusion}."])

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.measure.title}, A {self.a.figure}, B {self.b.figure}. {self.test}>"


def _without(mixtures: Sequence[Mixture], others: Sequence[Mixture]) -> list[Mixture]:
    left_out = set(others)
    return [mixture for mixture in mixtures if mixture not in left_out]


def compare(
    mixtures: Sequence[Mixture], a: Side, b: Side, measure: Measure = HEADLINE, progress: Progress = no_progress
) -> Iterator[Comparison]:
    """Yield the comparison so far after each mixture. Only the two methods that are asked for are run."""
    known = [mixture for mixture in mixtures if mixture.talkers]
    shared = [mixture for mixture in known if mixture.missing(a.bank.names) == mixture.missing(b.bank.names)]
    if not known:
        raise FileError("No mixture has a known truth, so there is nothing to compare")
    if not shared:
        raise FileError("Every mixture has a talker who is in only one of the banks, so there is nothing to compare")
    problems = []
    if left_out := len(known) - len(shared):
        problems.append(f"Left out: {left_out} file(s) with a talker who is in only one of the banks.")

    def answer(mixture: Mixture, recording: Recording, analysis: Analysis) -> tuple[Outcome, Outcome]:
        other = analysis if b.bank is a.bank else Analysis.of(recording, b.bank)
        first = outcome_of(mixture, recording, analysis, a.parameters, baselines=False)
        return first, outcome_of(mixture, recording, other, b.parameters, baselines=False)

    outcomes = []
    for _, found in each_mixture(shared, a.bank, answer, progress):
        if isinstance(found, AudioError):
            problems.append(str(found))
        else:
            outcomes.append(found)
        yield Comparison((a, b), tuple(outcomes), measure, tuple(problems))
