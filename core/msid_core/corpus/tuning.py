"""Many settings tried on one mixture or on a folder."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from msid_core.arrays import Bools, Floats
from msid_core.bank.bank import Bank
from msid_core.corpus.evaluation import each_mixture, shuffled
from msid_core.corpus.scores import TWO_TALKERS, ScoreTable
from msid_core.corpus.truth import Mixture
from msid_core.errors import AudioError, FileError
from msid_core.methods.analysis import Analysis
from msid_core.parallel import Progress, no_progress
from msid_core.parameters import Parameters, gain_range

LAMBDAS = (2.5, 3.5, 5.5, 7.5, 10.5, 15.0, 25.0, math.inf)
GAMMAS = (0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
GAIN_SETS = (
    (0.0,),
    *(gain_range(*limits) for limits in ((-3, 3, 3), (-9, 3, 6), (-9, 6, 3), (-15, 9, 3), (-9, 6, 1.5))),
)


@dataclass(frozen=True)
class Setting:
    parameters: Parameters
    stages: int = 2
    """1 takes stage one's first two candidates as the answer."""

    def answer(self, analysis: Analysis) -> tuple[str, ...]:
        if self.stages == 1:
            return analysis.stage_one(self.parameters).first_two
        return analysis.identify(self.parameters).speakers


def answers_under(analysis: Analysis, settings: Sequence[Setting]) -> list[tuple[str, ...]]:
    """Settings that share λ and the gains are taken together, so that the frames are scored once for them."""
    grouped = sorted(set(settings), key=lambda setting: (setting.parameters.lambda_, setting.parameters.gains))
    answers = {setting: setting.answer(analysis) for setting in grouped}
    return [answers[setting] for setting in settings]


@dataclass(frozen=True, eq=False)
class Sweep:
    """Which of the mixtures tried so far each setting gets right."""

    settings: tuple[Setting, ...]
    mixtures: tuple[Mixture, ...] = ()
    right: Bools = field(default_factory=lambda: np.zeros((0, 0), bool))
    """(mixtures, settings)."""
    errors: tuple[str, ...] = ()

    @cached_property
    def _columns(self) -> dict[Setting, int]:
        return {setting: column for column, setting in enumerate(self.settings)}

    def marks(self, setting: Setting) -> Bools:
        return self.right[:, self._columns[setting]]

    def table(self, setting: Setting) -> ScoreTable:
        return ScoreTable(zip(self.mixtures, self.marks(setting).tolist(), strict=True))

    def counted(self) -> Bools:
        """(mixtures,): those in the strict score, or all of them if none has two talkers."""
        two = np.array([mixture.condition in TWO_TALKERS for mixture in self.mixtures], bool)
        return two if two.any() else ~two

    def percents(self, settings: Sequence[Setting]) -> Floats:
        counted = self.counted()
        return np.array([100 * self.marks(s)[counted].mean() if counted.any() else np.nan for s in settings])

    def changes(self, before: Setting, after: Setting) -> tuple[list[Mixture], list[Mixture]]:
        """The mixtures that `after` fixes, and those that it breaks."""
        gain = self.marks(after).astype(int) - self.marks(before)
        fixed, broken = ([self.mixtures[index] for index in np.flatnonzero(gain == step)] for step in (1, -1))
        return fixed, broken


def sweep(
    mixtures: Sequence[Mixture], bank: Bank, settings: Sequence[Setting], progress: Progress = no_progress
) -> Iterator[Sweep]:
    """Yield the sweep so far after each mixture. They come in random order, so early figures are fair estimates."""
    scorable = shuffled(mixtures, bank)
    if not scorable:
        raise FileError("No mixture has a known truth whose talkers are all in the bank, so there is nothing to score")
    right = np.zeros((len(scorable), len(settings)), bool)
    done: list[Mixture] = []
    errors: list[str] = []
    for mixture, answers in each_mixture(
        scorable, bank, lambda _, __, analysis: answers_under(analysis, settings), progress
    ):
        if isinstance(answers, AudioError):
            errors.append(str(answers))
        else:
            marks = {answer: mixture.is_right(answer, bank.names) for answer in set(answers)}
            right[len(done)] = [marks[answer] for answer in answers]
            done.append(mixture)
        yield Sweep(tuple(settings), tuple(done), right[: len(done)], tuple(errors))


@dataclass(frozen=True)
class Grid:
    """The settings around a starting point that the tuning plots show."""

    start: Setting

    def at(self, **changes: object) -> Setting:
        return replace(self.start, parameters=replace(self.start.parameters, **changes))  # type: ignore[arg-type]

    @cached_property
    def by_lambda(self) -> list[Setting]:
        return [self.at(lambda_=cap) for cap in LAMBDAS]

    @cached_property
    def by_gamma(self) -> list[Setting]:
        return [self.at(gamma=gamma) for gamma in GAMMAS]

    @cached_property
    def by_gains(self) -> list[Setting]:
        return [self.at(gains=gains) for gains in GAIN_SETS]

    @cached_property
    def plane(self) -> list[Setting]:
        """λ × γ, with γ changing fastest."""
        return [self.at(lambda_=cap, gamma=gamma) for cap in LAMBDAS for gamma in GAMMAS]

    @property
    def settings(self) -> list[Setting]:
        return list(dict.fromkeys([self.start, *self.by_lambda, *self.by_gamma, *self.by_gains, *self.plane]))


@dataclass(frozen=True)
class Best:
    setting: Setting
    tuned_on: int
    held_out: int
    held_out_percent: float
    held_out_start_percent: float


def find_best(swept: Sweep, start: Setting) -> Best:
    """Choose on every other mixture and report on the rest. A tie goes to the starting point."""
    rows = np.flatnonzero(swept.counted())
    if len(rows) < 2:
        raise FileError("Finding the best setting needs at least two scored mixtures: one to tune on and one to test")
    tuning, held_out = rows[::2], rows[1::2]
    best = max(swept.settings, key=lambda setting: (swept.marks(setting)[tuning].sum(), setting == start))
    after, before = (100 * float(swept.marks(setting)[held_out].mean()) for setting in (best, start))
    return Best(best, len(tuning), len(held_out), after, before)
