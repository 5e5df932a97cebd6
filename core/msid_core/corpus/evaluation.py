"""Answers for a folder of mixtures."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from msid_core.bank.bank import Bank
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
    mixture: Mixture
    answers: dict[System, tuple[str, ...]] = field(default_factory=dict)
    answer: tuple[str, ...] = ()
    """By the method that was asked for, as is the margin."""
    margin: float = 0.0
    error: str | None = None
    verdict: Verdict | None = None
    headline: str = ""
    confidence: float = 0.0
    """The verdict, headline and confidence are also by the method that was asked for."""
    verdicts: dict[System, Verdict] = field(default_factory=dict)
    """For the systems that give one."""
    warnings: tuple[str, ...] = ()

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


def evaluate(
    mixtures: Sequence[Mixture], bank: Bank, parameters: Parameters, progress: Progress = no_progress
) -> Iterator[Outcome]:
    """The baseline's systems for each mixture, and the method that is asked for if it is trained."""

    def answer(mixture: Mixture, recording: Recording, analysis: Analysis) -> Outcome:
        baseline = analysis.identify(replace(parameters, method=BASELINE.name))
        is_baseline = answering_method(bank, parameters.method) == BASELINE.name
        result = baseline if is_baseline else analysis.identify(parameters)
        by_system = {METHODS[each.method].system: each for each in (baseline, result)}
        simpler = {system: best_guess(baseline) for system, best_guess in BASELINE.simpler_systems.items()}
        return Outcome(
            mixture,
            answers=simpler | {system: each.speakers for system, each in by_system.items()},
            answer=result.speakers,
            margin=result.margin,
            verdict=result.verdict,
            headline=headline(result),
            confidence=result.confidence,
            verdicts={system: each.verdict for system, each in by_system.items()},
            warnings=recording.notes,
        )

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
