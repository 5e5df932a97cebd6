"""The answer at every position of a slider, by each method."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from msid_core.answers.results import Identification
from msid_core.corpus.evaluation import Mark, mark_of
from msid_core.corpus.truth import Mixture
from msid_core.explain.words import headline, pair_label
from msid_core.parameters import MethodName

MARK_SIGNS: dict[Mark | None, str] = {"right": "✓ ", "best guess only": "≈ ", "wrong": "✗ ", None: ""}

_FIRST_SAMPLES = 9


class Said(NamedTuple):
    """An answer in words, and whether it is right if the truth is known."""

    text: str
    mark: Mark | None

    @classmethod
    def of(cls, result: Identification, mixture: Mixture | None) -> Said:
        mark = mark_of(mixture, result.speakers, result.verdict, result.names) if mixture else None
        # The order of two names follows their levels, and is no change of answer.
        return cls(" + ".join(sorted(result.heard)) if result.verdict == "two" else headline(result), mark)

    @classmethod
    def of_guess(cls, ranked: Sequence[str], result: Identification, mixture: Mixture | None) -> Said:
        """The first two of a ranking, which has no verdict."""
        is_right = mixture.is_right(ranked[:2], result.names) if mixture else None
        return cls(
            pair_label(ranked[:2]) if ranked else "", None if is_right is None else "right" if is_right else "wrong"
        )


TrackLanes = dict[MethodName, list[Said]]


def along[Value](count: int, answer_at: Callable[[int], Value], also: Sequence[int] = ()) -> list[Value]:
    """The answer at each of `count` positions, from a few samples and a bisection wherever neighbours differ.

    A change that begins and ends between two samples is missed. The positions in `also` are always tried.
    """
    places = sorted({*(round(step * (count - 1) / (_FIRST_SAMPLES - 1)) for step in range(_FIRST_SAMPLES)), *also})
    known = {place: answer_at(place) for place in places}
    gaps = list(pairwise(places))
    while gaps:
        low, high = gaps.pop()
        if known[low] == known[high]:
            known |= dict.fromkeys(range(low, high), known[low])
        elif high - low > 1:
            middle = (low + high) // 2
            known[middle] = answer_at(middle)
            gaps += [(low, middle), (middle, high)]
    return [known[place] for place in range(count)]
