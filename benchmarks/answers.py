"""Answers to clips, and the scores that several benchmarks give them."""

import statistics
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.report import percent
from msid_core import Bank, Recording, identify
from msid_core.corpus.measures import TWO_TALKERS
from msid_core.corpus.truth import Mixture, list_mixtures
from msid_core.parallel import map_in_background
from msid_core.parameters import MethodName, Parameters
from msid_core.timelines.confidence import SURE_FROM

ROOM_CASTS = ("Two members", "One member", "A member and a stranger", "Strangers")


class Answer(NamedTuple):
    mixture: Mixture
    verdict: str
    confidence: float
    cast: str
    """One of `ROOM_CASTS`."""
    is_guessed: bool
    """Whether the best guess is exactly the talkers."""
    is_right: bool
    """Whether the verdict, and the names that it stands behind, are right."""
    names_absent: bool
    level_error_db: float | None


def answer_all(
    mixtures: Sequence[Mixture],
    bank: Bank,
    method: MethodName = Parameters.method,
    load: Callable[[Path], Recording] = Recording.load,
) -> list[Answer]:
    def answer(mixture: Mixture) -> Answer:
        result, truth = identify(load(mixture.path), bank, method=method), set(mixture.talkers)
        members, is_guessed, level_error = truth & set(bank.names), set(result.speakers) == truth, None
        cast = ROOM_CASTS[3 if not members else 2 if members != truth else 2 - len(members)]
        if is_guessed and result.level_difference_db is not None and mixture.tmr_db is not None:
            target_lead = result.level_difference_db * (1 if result.speakers[0] == mixture.talkers[0] else -1)
            level_error = abs(target_lead - mixture.tmr_db)
        is_right = bool(mixture.is_right_as_shown(result.heard, result.verdict, bank.names))
        names_absent = not set(result.heard) <= truth
        return Answer(mixture, result.verdict, result.confidence, cast, is_guessed, is_right, names_absent, level_error)

    return list(map_in_background(answer, mixtures))


def of_two_talkers(folder: Path) -> list[Mixture]:
    return [mixture for mixture in list_mixtures(folder) if mixture.condition in TWO_TALKERS]


def right(answers: Sequence[Answer]) -> float:
    return percent(answer.is_right for answer in answers)


def guessed(answers: Sequence[Answer]) -> float:
    return percent(answer.is_guessed for answer in answers)


def called(verdict: str, answers: Sequence[Answer]) -> float:
    return percent(answer.verdict == verdict for answer in answers)


def sureness(answers: Sequence[Answer]) -> tuple[float, float]:
    """The share of answers that are sure, and the share of those that are right."""
    return percent(a.confidence >= SURE_FROM for a in answers), right([a for a in answers if a.confidence >= SURE_FROM])


def room_scores(answers: Sequence[Answer]) -> list[float]:
    """The room score, then the rate of each cast that it is the mean of."""
    rates = [right([answer for answer in answers if answer.cast == cast]) for cast in ROOM_CASTS]
    return [statistics.fmean(rates), *rates]
