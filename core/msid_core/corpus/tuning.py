"""Many settings tried on one mixture or on a folder."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, product
from typing import Any

import numpy as np

from msid_core.arrays import Bools, Floats
from msid_core.bank.bank import Bank
from msid_core.corpus.evaluation import each_mixture, is_right_as_shown, shuffled
from msid_core.corpus.measures import HEADLINE, PAPER, STRICT, Measure
from msid_core.corpus.scores import Marked, ScoreTable, Tally, wilson_interval
from msid_core.corpus.sweep_values import (
    USUAL_VALUES,
    Values,
    axis_title,
    check_count,
    named_value,
    sweepable,
    value_label,
)
from msid_core.corpus.truth import Mixture
from msid_core.errors import AudioError, FileError, ParameterError
from msid_core.methods.analysis import Analysis
from msid_core.parallel import Progress, no_progress
from msid_core.parameters import Parameters
from msid_core.sound.recording import Recording

_PLANE = ("lambda_", "gamma")


@dataclass(frozen=True)
class Setting:
    parameters: Parameters
    stages: int = 2
    """1 takes stage one's first two candidates as the answer, and has no verdict."""

    def at(self, **changes: Any) -> Setting:
        return replace(self, parameters=replace(self.parameters, **changes))

    def value(self, parameter: str) -> Any:
        return getattr(self.parameters, parameter)

    def judge(self, analysis: Analysis, mixture: Mixture) -> tuple[bool, bool]:
        """Whether the best guess is right, and whether the answer is right as shown."""
        names = analysis.bank.names
        if self.stages == 1:
            return bool(mixture.is_right(analysis.stage_one(self.parameters).first_two, names)), False
        result = analysis.identify(self.parameters)
        is_shown_right = is_right_as_shown(mixture, result.speakers, result.verdict, names)
        return bool(mixture.is_right(result.speakers, names)), is_shown_right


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
        return len(self.percents) > 1 and bool(np.ptp(self.percents) == 0)


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """Which of the mixtures tried so far each setting gets right."""

    settings: tuple[Setting, ...]
    mixtures: tuple[Mixture, ...] = ()
    right: Bools = field(default_factory=lambda: np.zeros((0, 0, 2), bool))
    """(mixtures, settings, 2): by the best guess, and as shown."""
    with_strangers: frozenset[Mixture] = frozenset()
    """Those with a talker who isn't in the bank."""
    errors: tuple[str, ...] = ()
    preferred: Measure = STRICT

    @cached_property
    def _columns(self) -> dict[Setting, int]:
        return {setting: column for column, setting in enumerate(self.settings)}

    @cached_property
    def measure(self) -> Measure:
        """The score that it reports: the preferred one, unless no file counts towards that."""
        usable = (each for each in (self.preferred, STRICT, PAPER, HEADLINE) if self.has(each))
        return next(usable, self.preferred)

    def has(self, measure: Measure) -> bool:
        has_verdicts = all(setting.stages == 2 for setting in self.settings)
        covers_any = any(measure.covers(mixture, mixture in self.with_strangers) for mixture in self.mixtures)
        return covers_any and (has_verdicts or not measure.judges_verdict)

    @cached_property
    def counted(self) -> Bools:
        """(mixtures,): those that count towards its score."""
        files = set(self.table(self.settings[0], self.measure).overall.mixtures)
        return np.array([mixture in files for mixture in self.mixtures], bool)

    @cached_property
    def varied(self) -> list[str]:
        """The parameters that differ between its settings."""
        names = dict.fromkeys(chain(["method"], *(sweepable(each.parameters.method) for each in self.settings)))
        return [name for name in names if len({setting.value(name) for setting in self.settings}) > 1]

    @property
    def fixed_in_words(self) -> str:
        """The parameters that all its settings share."""
        first = self.settings[0]
        names = [
            name for name in ("method", *sweepable(first.parameters.method, first.stages)) if name not in self.varied
        ]
        return ", ".join(
            [*(named_value(name, first.value(name)) for name in names), *["stage one alone"] * (first.stages == 1)]
        )

    def marks(self, setting: Setting) -> Bools:
        """(counted,): which files are right."""
        return self.right[self.counted, self._columns[setting], int(self.measure.judges_verdict)]

    def table(self, setting: Setting, measure: Measure = PAPER) -> ScoreTable:
        marks = (
            Marked(mixture, None if mixture in self.with_strangers else guess, shown if setting.stages == 2 else None)
            for mixture, (guess, shown) in zip(
                self.mixtures, self.right[:, self._columns[setting]].tolist(), strict=True
            )
        )
        return ScoreTable(marks, measure)

    def tally(self, setting: Setting) -> Tally:
        return self.table(setting, self.measure).overall

    def percents(self, settings: Sequence[Setting]) -> Floats:
        return np.array([100 * self.marks(s).mean() if self.counted.any() else math.nan for s in settings])

    def curve(self, parameter: str, settings: Sequence[Setting]) -> Curve:
        labels = tuple(value_label(setting.value(parameter)) for setting in settings)
        intervals = np.array([wilson_interval(int(self.marks(s).sum()), int(self.counted.sum())) for s in settings])
        return Curve(parameter, axis_title(parameter), labels, tuple(settings), self.percents(settings), intervals)

    def curves(self, grid: Grid) -> list[Curve]:
        """One for each parameter that the grid varies."""
        return [self.curve(parameter, settings) for parameter, settings in grid.lines.items()]

    def plane(self, grid: Grid) -> Floats:
        """(λ, γ) percentages."""
        return self.percents(grid.plane).reshape([len(labels) for labels in grid.plane_labels])

    def __repr__(self) -> str:
        about = f"{len(self.settings)} settings on {int(self.counted.sum())} files"
        percents = self.percents(self.settings)
        scores = f"{self.measure.title.lower()} {percents.min():.1f}–{percents.max():.1f}%"
        return f"<{type(self).__name__} of {about}: {scores}>"


def combinations(parameters: Parameters, values: Mapping[str, Iterable[Any]]) -> list[Setting]:
    """A setting for every combination of the values, with the last parameter changing fastest."""
    listed = {name: list(each) for name, each in values.items()}
    methods = listed.get("method", [parameters.method])
    taken = dict.fromkeys(chain(*map(sweepable, methods)))
    for name, each in listed.items():
        if not each:
            raise ParameterError(f"A sweep needs at least one value of {name}")
        if name != "method" and name not in taken:
            raise ParameterError(f"The {' or '.join(methods)} method can vary {', '.join(taken)}, but not “{name}”")
    check_count(math.prod(map(len, listed.values())))
    chosen = (dict(zip(listed, each, strict=True)) for each in product(*listed.values()))
    return list(dict.fromkeys(Setting(parameters).at(**changes) for changes in chosen))


def sweep(
    mixtures: Sequence[Mixture], bank: Bank, settings: Sequence[Setting], progress: Progress = no_progress
) -> Iterator[Sweep]:
    """Yield the sweep so far after each mixture. They come in random order, so early figures are fair estimates."""
    scorable = shuffled(mixtures, bank, strangers=all(setting.stages == 2 for setting in settings))
    if not scorable:
        raise FileError("No mixture has a known truth whose talkers are all in the bank, so there is nothing to score")
    with_strangers = frozenset(mixture for mixture in scorable if mixture.missing(bank.names))
    right = np.zeros((len(scorable), len(settings), 2), bool)
    done: list[Mixture] = []
    errors: list[str] = []
    # Settings that share λ and the gains are taken together, so that the frames are scored once for them.
    grouped = sorted(dict.fromkeys(settings), key=lambda each: (each.parameters.lambda_, each.parameters.gains))

    def judge(mixture: Mixture, _: Recording, analysis: Analysis) -> dict[Setting, tuple[bool, bool]]:
        return {setting: setting.judge(analysis, mixture) for setting in grouped}

    for mixture, marks in each_mixture(scorable, bank, judge, progress):
        if isinstance(marks, AudioError):
            errors.append(str(marks))
        else:
            right[len(done)] = [marks[setting] for setting in settings]
            done.append(mixture)
        yield Sweep(tuple(settings), tuple(done), right[: len(done)], with_strangers, tuple(errors))


@dataclass(frozen=True, eq=False)
class Grid:
    """The settings that the tuning plots show: each parameter alone around a starting point, and λ with γ."""

    start: Setting
    values: Values

    @classmethod
    def around(cls, parameters: Parameters, stages: int = 2, chosen: Values | None = None) -> Grid:
        """`chosen` replaces a parameter's usual values. With none, the parameter stays as it is."""
        values = {**USUAL_VALUES, **(chosen or {})}
        varied = {name: values[name] for name in sweepable(parameters.method, stages) if values.get(name)}
        if not varied:
            raise ParameterError("A sweep needs values for at least one parameter")
        check_count(sum(map(len, varied.values())) + math.prod(len(varied.get(name, ())) for name in _PLANE))
        return cls(Setting(parameters, stages), varied)

    @cached_property
    def lines(self) -> dict[str, list[Setting]]:
        """The settings along each parameter, by its field's name."""
        return {name: [self.start.at(**{name: each}) for each in values] for name, values in self.values.items()}

    @cached_property
    def plane(self) -> list[Setting]:
        """λ × γ, with γ changing fastest. It is empty unless both vary."""
        lambdas, gammas = (self.values.get(name, ()) for name in _PLANE)
        if min(len(lambdas), len(gammas)) < 2:
            return []
        return [self.start.at(lambda_=cap, gamma=gamma) for cap in lambdas for gamma in gammas]

    @property
    def plane_labels(self) -> list[list[str]]:
        """λ's, then γ's."""
        return [[value_label(value) for value in self.values[name]] for name in _PLANE]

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
    files = int(swept.counted.sum())
    if files < 2:
        raise FileError("Finding the best setting needs at least two scored mixtures: one to tune on and one to test")
    best = max(swept.settings, key=lambda setting: (swept.marks(setting)[::2].sum(), setting == start))
    after, before = (100 * float(swept.marks(setting)[1::2].mean()) for setting in (best, start))
    if after <= before:
        best, after = start, before
    return Best(best, files - files // 2, files // 2, after, before, best == start)
