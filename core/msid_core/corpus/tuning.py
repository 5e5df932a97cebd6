"""Many settings tried on one mixture or on a folder."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

import numpy as np

from msid_core.arrays import Bools, Floats
from msid_core.bank.bank import Bank
from msid_core.corpus.evaluation import each_mixture, is_right_as_shown, shuffled
from msid_core.corpus.scores import TWO_TALKERS, ScoreTable, wilson_interval
from msid_core.corpus.truth import Mixture
from msid_core.errors import AudioError, FileError, ParameterError
from msid_core.methods.analysis import Analysis
from msid_core.methods.table import METHODS
from msid_core.parallel import Progress, no_progress
from msid_core.parameters import VERDICT_BIASES, Parameters, format_number, gain_range
from msid_core.sound.recording import Recording

LAMBDAS = (2.5, 3.5, 5.5, 7.5, 10.5, 15.0, 25.0, math.inf)
GAMMAS = (0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
GAIN_SETS = (
    (0.0,),
    *(gain_range(*limits) for limits in ((-3, 3, 3), (-9, 3, 6), (-9, 6, 3), (-15, 9, 3), (-9, 6, 1.5))),
)
BIASES = (-4.0, -2.0, -1.0, 0.0, 1.0, 2.0, 4.0)

_AXES: dict[str, tuple[str, Sequence[float | tuple[float, ...]]]] = {
    "second_talker_bias": ("Second talker bias", BIASES),
    "unknown_bias": ("Unknown voice bias", BIASES),
    "lambda_": ("λ", LAMBDAS),
    "gamma": ("γ", GAMMAS),
    "gains": ("Gain set (dB, and count)", GAIN_SETS),
}


def _label(value: float | tuple[float, ...]) -> str:
    if not isinstance(value, tuple):
        return format_number(value)
    return "off" if len(value) == 1 else f"{format_number(value[-1])}…{format_number(value[0])} ×{len(value)}"


@dataclass(frozen=True)
class Setting:
    parameters: Parameters
    stages: int = 2
    """1 takes stage one's first two candidates as the answer."""
    shown: bool = False
    """Judge the verdict and its names instead of the best guess. Files with one talker or strangers then count too."""

    @property
    def measure(self) -> str:
        return "Right as shown" if self.shown else "Strict score"

    def answer(self, analysis: Analysis) -> tuple[str, ...]:
        """The best guess."""
        if self.stages == 1:
            return analysis.stage_one(self.parameters).first_two
        return analysis.identify(self.parameters).speakers

    def is_right(self, analysis: Analysis, mixture: Mixture) -> bool:
        if self.shown and self.stages == 2:
            result = analysis.identify(self.parameters)
            return is_right_as_shown(mixture, result.speakers, result.verdict, result.names)
        return bool(mixture.is_right(self.answer(analysis), analysis.bank.names))


@dataclass(frozen=True, eq=False)
class Curve:
    """A score along one parameter."""

    parameter: str
    """The field of `Parameters`."""
    axis: str
    labels: tuple[str, ...]
    settings: tuple[Setting, ...]
    percents: Floats
    """(settings,)."""
    intervals: Floats
    """(settings, 2): the ends of Wilson's 95% interval."""

    @property
    def is_flat(self) -> bool:
        return bool(np.ptp(self.percents) == 0)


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
        """(mixtures,): all when judged as shown; otherwise those in the strict score, if there are any."""
        two = np.array([mixture.condition in TWO_TALKERS for mixture in self.mixtures], bool)
        return two if two.any() and not self.settings[0].shown else np.ones_like(two)

    def percents(self, settings: Sequence[Setting]) -> Floats:
        counted = self.counted()
        return np.array([100 * self.marks(s)[counted].mean() if counted.any() else np.nan for s in settings])

    def intervals(self, settings: Sequence[Setting]) -> Floats:
        """(settings, 2): the ends of each percentage's 95% interval."""
        counted = self.counted()
        return np.array([wilson_interval(int(self.marks(s)[counted].sum()), int(counted.sum())) for s in settings])

    def curves(self, grid: Grid) -> list[Curve]:
        """One for each parameter that the grid varies."""
        return [
            Curve(
                parameter,
                _AXES[parameter][0],
                tuple(_label(getattr(setting.parameters, parameter)) for setting in settings),
                tuple(settings),
                self.percents(settings),
                self.intervals(settings),
            )
            for parameter, settings in grid.lines.items()
        ]

    def plane(self, grid: Grid) -> Floats:
        """(λ, γ) percentages."""
        return self.percents(grid.plane).reshape(len(LAMBDAS), len(GAMMAS))

    def changes(self, before: Setting, after: Setting) -> tuple[list[Mixture], list[Mixture]]:
        """The mixtures that `after` fixes, and those that it breaks."""
        gain = self.marks(after).astype(int) - self.marks(before)
        fixed, broken = ([self.mixtures[index] for index in np.flatnonzero(gain == step)] for step in (1, -1))
        return fixed, broken


def sweep(
    mixtures: Sequence[Mixture], bank: Bank, settings: Sequence[Setting], progress: Progress = no_progress
) -> Iterator[Sweep]:
    """Yield the sweep so far after each mixture. They come in random order, so early figures are fair estimates."""
    if len({setting.shown for setting in settings}) != 1:
        raise ParameterError("A sweep needs settings, all judged in the same way")
    scorable = shuffled(mixtures, bank, strangers=settings[0].shown)
    if not scorable:
        raise FileError("No mixture has a known truth whose talkers are all in the bank, so there is nothing to score")
    right = np.zeros((len(scorable), len(settings)), bool)
    done: list[Mixture] = []
    errors: list[str] = []
    # Settings that share λ and the gains are taken together, so that the frames are scored once for them.
    grouped = sorted(set(settings), key=lambda setting: (setting.parameters.lambda_, setting.parameters.gains))

    def judge(mixture: Mixture, _: Recording, analysis: Analysis) -> dict[Setting, bool]:
        return {setting: setting.is_right(analysis, mixture) for setting in grouped}

    for mixture, marks in each_mixture(scorable, bank, judge, progress):
        if isinstance(marks, AudioError):
            errors.append(str(marks))
        else:
            right[len(done)] = [marks[setting] for setting in settings]
            done.append(mixture)
        yield Sweep(tuple(settings), tuple(done), right[: len(done)], tuple(errors))


@dataclass(frozen=True)
class Grid:
    """The settings around a starting point that the tuning plots show."""

    start: Setting

    def at(self, **changes: object) -> Setting:
        return replace(self.start, parameters=replace(self.start.parameters, **changes))  # type: ignore[arg-type]

    @classmethod
    def around(cls, parameters: Parameters, stages: int = 2) -> Grid:
        """A method with biases is judged as shown, since they move the verdict more than the best guess."""
        return cls(Setting(parameters, stages, shown=stages == 2 and METHODS[parameters.method].has_biases))

    @cached_property
    def lines(self) -> dict[str, list[Setting]]:
        """The settings along each parameter, by its field's name."""
        taken = METHODS[self.start.parameters.method].parameters
        varied = [name for name in _AXES if name in taken and (self.start.shown or name not in VERDICT_BIASES)]
        return {name: [self.at(**{name: value}) for value in _AXES[name][1]] for name in varied}

    @cached_property
    def plane(self) -> list[Setting]:
        """λ × γ, with γ changing fastest."""
        return [self.at(lambda_=cap, gamma=gamma) for cap in LAMBDAS for gamma in GAMMAS]

    @property
    def settings(self) -> list[Setting]:
        return list(dict.fromkeys([self.start, *chain(*self.lines.values()), *self.plane]))


@dataclass(frozen=True)
class Best:
    setting: Setting
    tuned_on: int
    held_out: int
    held_out_percent: float
    held_out_start_percent: float
    is_start: bool
    """Whether nothing beat the starting point on both halves, so that there is nothing to offer."""

    def __str__(self) -> str:
        if self.is_start:
            return (
                f"No setting beat the starting point both on the {self.tuned_on} files used to choose and on the "
                f"other {self.held_out}, where it scores {self.held_out_start_percent:.1f}%."
            )
        return (
            f"Best on {self.tuned_on} files: {self.setting.parameters}. On the other {self.held_out} it scores "
            f"{self.held_out_percent:.1f}%, against {self.held_out_start_percent:.1f}% for the starting point."
        )


def find_best(swept: Sweep, start: Setting) -> Best:
    """Choose on every other mixture and report on the rest. The starting point stays unless it loses on both."""
    rows = np.flatnonzero(swept.counted())
    if len(rows) < 2:
        raise FileError("Finding the best setting needs at least two scored mixtures: one to tune on and one to test")
    tuning, held_out = rows[::2], rows[1::2]
    best = max(swept.settings, key=lambda setting: (swept.marks(setting)[tuning].sum(), setting == start))
    after, before = (100 * float(swept.marks(setting)[held_out].mean()) for setting in (best, start))
    if after <= before:
        best, after = start, before
    return Best(best, len(tuning), len(held_out), after, before, best == start)
