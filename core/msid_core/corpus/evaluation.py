"""Answers for a folder of mixtures."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np

from msid_core.bank.bank import Bank
from msid_core.corpus.faults import Fault, fault_of
from msid_core.corpus.truth import Mixture
from msid_core.errors import AudioError
from msid_core.explain.words import headline
from msid_core.gmm.composite import compose_full
from msid_core.methods.analysis import Analysis
from msid_core.methods.table import BASELINE, METHODS, answering_method
from msid_core.parallel import Progress, map_in_background, no_progress
from msid_core.parameters import Parameters
from msid_core.sound.recording import Recording
from msid_core.timelines.summary import Verdict, heard_among

type System = str
"""A way of answering that is scored: a method, or a stage or variant of the baseline."""
FULL_COMPOSITION: System = "full composition"

type Mark = Literal["right", "best guess only", "wrong"]
"""The best guess may be right under a headline that isn't, such as "No enrolled voice"."""

_TIMED_FRAMES = 10


def systems() -> tuple[System, ...]:
    """Every system that can be scored, simplest first."""
    methods = dict.fromkeys(method.system for method in (BASELINE, *METHODS.values()))
    return *BASELINE.simpler_systems, *methods, FULL_COMPOSITION


def is_right_as_shown(mixture: Mixture, best_guess: Sequence[str], verdict: Verdict, names: tuple[str, ...]) -> bool:
    return bool(mixture.is_right_as_shown(heard_among(best_guess, verdict), verdict, names))


def mark_of(mixture: Mixture, best_guess: Sequence[str], verdict: Verdict, names: tuple[str, ...]) -> Mark | None:
    """None when the file can't be scored."""
    is_right = mixture.is_right(best_guess, names)
    if is_right is None:
        return None
    if not is_right:
        return "wrong"
    return "right" if is_right_as_shown(mixture, best_guess, verdict, names) else "best guess only"


@dataclass(frozen=True)
class Outcome:
    """What was made of one file.

    Attributes:
        mixture: The file and its truth.
        answers: Each system's best guess.
        answer: The best guess of the method that was asked for. The next four are by that method too.
        margin: The best pair's lead over the next, per active frame.
        verdict: None if the file couldn't be read.
        headline: The answer in words.
        confidence: The estimated chance that the headline is right.
        error: Why the file couldn't be read.
        verdicts: For the systems that give one.
        warnings: What is odd about the file.
        faults: Where the error arose, for each system whose verdict or names are wrong.
    """

    mixture: Mixture
    answers: dict[System, tuple[str, ...]] = field(default_factory=dict)
    answer: tuple[str, ...] = ()
    margin: float = 0.0
    error: str | None = None
    verdict: Verdict | None = None
    headline: str = ""
    confidence: float = 0.0
    verdicts: dict[System, Verdict] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    faults: dict[System, Fault] = field(default_factory=dict)

    @property
    def system(self) -> System | None:
        """That of the method that was asked for, which is answered last."""
        return next(reversed(self.verdicts), None)

    @property
    def fault(self) -> Fault | None:
        """Where the error of the method that was asked for arose, if it made one."""
        return self.faults.get(self.system or "")

    def mark(self, names: tuple[str, ...]) -> Mark | None:
        """None when the file can't be scored."""
        return None if self.verdict is None else mark_of(self.mixture, self.answer, self.verdict, names)


def each_mixture[Result](
    mixtures: Sequence[Mixture], bank: Bank, work: Callable[[Mixture, Recording, Analysis], Result], progress: Progress
) -> Iterator[tuple[Mixture, Result | AudioError]]:
    """Do `work` on every core, in order. A file that can't be read yields its error."""

    def attempt(mixture: Mixture) -> Result | AudioError:
        try:
            recording = Recording.load(mixture.path)
            return work(mixture, recording, Analysis.of(recording, bank))
        except AudioError as error:
            return error

    for done, result in enumerate(map_in_background(attempt, mixtures)):
        progress((done + 1) / len(mixtures), f"{done + 1} of {len(mixtures)} mixtures")
        yield mixtures[done], result


def outcome_of(
    mixture: Mixture, recording: Recording, analysis: Analysis, parameters: Parameters, *, baselines: bool
) -> Outcome:
    asked = answering_method(analysis.bank, parameters.method)
    methods = dict.fromkeys([BASELINE.name, asked] if baselines else [asked])
    results = {METHODS[name].system: analysis.identify(replace(parameters, method=name)) for name in methods}
    result = results[METHODS[asked].system]
    simpler = BASELINE.simpler_systems if BASELINE.system in results else {}
    answers = {system: best_guess(results[BASELINE.system]) for system, best_guess in simpler.items()}
    return Outcome(
        mixture,
        answers=answers | {system: each.speakers for system, each in results.items()},
        answer=result.speakers,
        margin=result.margin,
        verdict=result.verdict,
        headline=headline(result),
        confidence=result.confidence,
        verdicts={system: each.verdict for system, each in results.items()},
        warnings=recording.notes,
        faults={system: fault for system, each in results.items() if (fault := fault_of(mixture, each))},
    )


def evaluate(
    mixtures: Sequence[Mixture],
    bank: Bank,
    parameters: Parameters,
    progress: Progress = no_progress,
    *,
    baselines: bool = True,
) -> Iterator[Outcome]:
    """Each mixture's answer by the method that is asked for, if it is trained.

    `baselines` adds the baseline's systems, for which every speaker's GMM must be scored.
    """
    answer = partial(outcome_of, parameters=parameters, baselines=baselines)
    for mixture, found in each_mixture(mixtures, bank, answer, progress):
        yield Outcome(mixture, error=str(found)) if isinstance(found, AudioError) else found


def shuffled(mixtures: Sequence[Mixture], bank: Bank, *, strangers: bool = False) -> list[Mixture]:
    """The mixtures that can be scored, in a seeded random order, so that any first few are a fair sample."""
    scorable = [each for each in mixtures if each.talkers and (strangers or not each.missing(bank.names))]
    return [scorable[index] for index in np.random.default_rng(0).permutation(len(scorable))]


def evaluate_fully(
    outcomes: Sequence[Outcome], count: int, bank: Bank, parameters: Parameters, progress: Progress = no_progress
) -> list[Outcome]:
    """The outcomes, with the full composition's answer added to a sample of `count`."""
    sample = _full_sample(outcomes, count, bank)
    answers = {}
    for done, mixture in enumerate(sample):

        def report(fraction: float, _: str, done: int = done) -> None:
            progress((done + fraction) / len(sample), f"Full composition of mixture {done + 1} of {len(sample)}")

        answers[mixture] = Analysis.of(Recording.load(mixture.path), bank).identify_fully(parameters, report).speakers
    return [
        replace(outcome, answers={**outcome.answers, FULL_COMPOSITION: answers[outcome.mixture]})
        if outcome.mixture in answers
        else outcome
        for outcome in outcomes
    ]


def full_seconds_estimate(outcomes: Sequence[Outcome], count: int, bank: Bank, parameters: Parameters) -> float:
    """How long `evaluate_fully` would take, from timing a few frames of one pair."""
    if not (sample := _full_sample(outcomes, count, bank)):
        return 0.0
    result = Analysis.of(Recording.load(sample[0].path), bank).identify(replace(parameters, method=BASELINE.name))
    evidence = result.evidence
    started = time.perf_counter()
    for feature in evidence.features[:_TIMED_FRAMES]:
        compose_full(feature, result.pairs[0].members, evidence.models, evidence.band, evidence.cap, evidence.gains)
    return (time.perf_counter() - started) / _TIMED_FRAMES * len(evidence) * len(result.pairs) * len(sample)


def _full_sample(outcomes: Sequence[Outcome], count: int, bank: Bank) -> list[Mixture]:
    return shuffled([outcome.mixture for outcome in outcomes if outcome.answer], bank)[:count]
