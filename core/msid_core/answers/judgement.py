"""What stage two finds: scored pairs and a verdict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msid_core.timelines.summary import Verdict

type Pair = tuple[int, int]
"""Indices into the bank. The same one twice stands for one talker."""


@dataclass(frozen=True)
class PairScore:
    """How well two speakers explain a stretch together.

    Args:
        members: Indices into the result's `names`. The same one twice stands for one talker.
        log_likelihood: The composite log likelihood, summed over the active frames.
        composite_part: What that adds to the score.
        classifier_part: What the refined method's classifier adds to it. It is 0 for people who take turns.
    """

    members: Pair
    log_likelihood: float
    composite_part: float
    classifier_part: float = 0.0

    @property
    def score(self) -> float:
        """What pairs are ranked by."""
        return self.composite_part + self.classifier_part


@dataclass(frozen=True)
class Judgement:
    """A method's verdict on its best pair.

    Args:
        verdict: "two", "one", "partial" (the pair's first member and a stranger), "unknown" or "no speech".
        confidence: The chance that the answer is right.
        level_difference_db: How much louder the pair's first member is than its second, when they are two people.
        together: Whether two talkers mostly speak at once, if the method can tell.
    """

    verdict: Verdict
    confidence: float
    level_difference_db: float | None = None
    together: bool | None = None


type StageTwo = tuple[list[PairScore], Judgement]
"""A method's pairs, best first, and its verdict."""

NO_SPEECH = Judgement("no speech", 1.0)


def scored_by_composite(pairs: Sequence[Pair], log_likelihoods: Iterable[float]) -> list[PairScore]:
    """Pairs whose whole score is their composite log likelihood."""
    return [PairScore(pair, float(total), float(total)) for pair, total in zip(pairs, log_likelihoods, strict=True)]


def best_first(pairs: Iterable[PairScore]) -> list[PairScore]:
    return sorted(pairs, key=lambda pair: -pair.score)
