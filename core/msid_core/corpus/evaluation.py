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
from msid_core.methods.analysis import Analysis, analyse
from msid_core.methods.paper.method import PAPER
from msid_core.methods.table import METHODS, answering_method
from msid_core.parallel import Progress, map_in_background, no_progress
from msid_core.parameters import MethodName, Parameters
from msid_core.sound.recording import Recording
from msid_core.timelines.summary import Verdict

type System = str
"""A way of answering that is scored: a method, or a stage or variant of the paper's."""
SYSTEM_OF_METHOD: dict[MethodName, System] = {PAPER.name: "two stages"} | {n: n for n in METHODS if n != PAPER.name}
SYSTEMS: tuple[System, ...] = ("conventional", "stage one", *SYSTEM_OF_METHOD.values(), "full composition")

type Mark = Literal["right", "best guess only", "wrong"]
"""The best guess may be right under a headline that isn't, such as "No enrolled voice"."""


_TIMED_FRAMES = 10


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
        if self.error or (is_right := self.mixture.is_right(self.answer, names)) is None:
            return None
        heard = self.answer[: 2 if self.verdict == "two" else 1]
        is_shown = self.verdict is not None and self.mixture.is_right_as_shown(heard, self.verdict, names)
        return "wrong" if not is_right else "right" if is_shown else "best guess only"


def each_mixture[Result](
    mixtures: Sequence[Mixture], bank: Bank, work: Callable[[Mixture, Recording, Analysis], Result], progress: Progress
) -> Iterator[tuple[Mixture, Result | AudioError]]:
    """Do `work` on every core, in order. A file that can't be read yields its error."""

    def attempt(mixture: Mixture) -> Result | AudioError:
        try:
            recording = Recording.load(mixture.path)
            return work(mixture, recording, analyse(recording, bank))
        except AudioError as error:
            return error

    for done, result in enumerate(map_in_background(attempt, mixtures)):
        progress((done + 1) / len(mixtures), f"{done + 1} of {len(mixtures)} mixtures")
        yield mixtures[done], result


def evaluate(
    mixtures: Sequence[Mixture], bank: Bank, parameters: Parameters, progress: Progress = no_progress
) -> Iterator[Outcome]:
    """The paper's three systems for each mixture, and the method that is asked for if it is trained."""

    def answer(mixture: Mixture, recording: Recording, analysis: Analysis) -> Outcome:
        result = analysis.identify(replace(parameters, method=PAPER.name))
        answers: dict[System, tuple[str, ...]] = {
            "conventional": result.conventional[:2],
            "stage one": result.first_two,
            "two stages": result.speakers,
        }
        verdicts: dict[System, Verdict] = {"two stages": result.verdict}
        if (method := answering_method(bank, parameters.method)) != PAPER.name:
            result = analysis.identify(parameters)
            answers[method], verdicts[method] = result.speakers, result.verdict
        said = result.verdict, headline(result), result.confidence, verdicts, recording.notes
        return Outcome(mixture, answers, result.speakers, result.margin, None, *said)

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

        answers[mixture] = analyse(mixture.path, bank).identify_fully(parameters, report).speakers
    return [
        replace(outcome, answers={**outcome.answers, "full composition": answers[outcome.mixture]})
        if outcome.mixture in answers
        else outcome
        for outcome in outcomes
    ]


def full_seconds_estimate(outcomes: Sequence[Outcome], count: int, bank: Bank, parameters: Parameters) -> float:
    """How long `evaluate_fully` would take, from timing a few frames of one pair."""
    if not (sample := _full_sample(outcomes, count, bank)):
        return 0.0
    result = analyse(sample[0].path, bank).identify(replace(parameters, method=PAPER.name))
    evidence, started = result.evidence, time.perf_counter()
    for feature in evidence.features[:_TIMED_FRAMES]:
        compose_full(feature, result.pairs[0].members, evidence.models, evidence.band, evidence.cap, evidence.gains)
    return (time.perf_counter() - started) / _TIMED_FRAMES * len(evidence) * len(result.pairs) * len(sample)


def _full_sample(outcomes: Sequence[Outcome], count: int, bank: Bank) -> list[Mixture]:
    return shuffled([outcome.mixture for outcome in outcomes if outcome.answer], bank)[:count]
