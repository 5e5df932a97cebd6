"""What a lesson can promise, and whether it is true of an answer."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from msid_core.answers.results import Identification
from msid_core.corpus.mixing import Mix
from msid_core.explain.capping import capped_frame, masked_channels
from msid_core.explain.inspection import fit_pair
from msid_core.parameters import parse_number


@dataclass(frozen=True)
class OnScreen:
    """What a lesson has on screen."""

    result: Identification
    truth: tuple[str, ...]
    """The target, then the masker."""
    mix: Mix | None = None
    frame_seconds: float | None = None

    @property
    def frame(self) -> int | None:
        """The lesson's frame, among the active ones."""
        return None if self.frame_seconds is None else self.result.frames.active_index_at(self.frame_seconds)

    @property
    def target(self) -> int | None:
        names = self.result.names
        return names.index(self.truth[0]) if self.truth and self.truth[0] in names else None


def _credible_percent(result: Identification, name: str) -> float:
    counts = dict(zip(result.names, result.ranking.credible_counts.tolist(), strict=True))
    return 100 * float(counts.get(name, 0)) / len(result.evidence)


def _capped_percent(shown: OnScreen) -> float:
    """In the lesson's frame, or else in the one that the inspector opens on."""
    result = shown.result
    if shown.frame is not None and shown.target is not None:
        return 100 * float(capped_frame(result, shown.target, shown.frame).capped.mean())
    return 100 * int(fit_pair(result, result.pairs[0].members).capped.sum(axis=1).max()) / len(result.frames.band)


def _masked_percent(shown: OnScreen) -> float:
    """Of the frame's capped channels, those that the masker lifts above the target's model."""
    if shown.mix is None or shown.frame is None or shown.target is None:
        return 0
    frame = capped_frame(shown.result, shown.target, shown.frame)
    masked = masked_channels(shown.result, shown.mix.source_cochleograms, shown.frame)
    lifted = masked & (frame.levels > frame.means)
    return 100 * float(lifted[frame.capped].mean()) if frame.capped.any() else 0


def _frame_is_right(shown: OnScreen) -> bool:
    return shown.frame is not None and int(shown.result.posteriors[shown.frame].argmax()) == shown.target


_IS_RIGHT: dict[str, Callable[[OnScreen], bool]] = {
    "conventional scoring": lambda shown: set(shown.truth) <= set(shown.result.conventional[:2]),
    "stage one": lambda shown: set(shown.truth) <= set(shown.result.first_two),
    "stage two": lambda shown: set(shown.truth) <= set(shown.result.speakers),
    "the answer": lambda shown: set(shown.truth) <= set(shown.result.heard),
    "the frame": _frame_is_right,
}
_PERCENTAGES: dict[str, Callable[[OnScreen], float]] = {
    "credible frames": lambda shown: 100 * float((shown.result.ranking.credible_for >= 0).mean()),
    "target's frames": lambda shown: _credible_percent(shown.result, shown.truth[0]),
    "masker's frames": lambda shown: _credible_percent(shown.result, shown.truth[-1]),
    "cells near the maximum": lambda shown: shown.mix.percent_near_maximum if shown.mix else 0,
    "capped channels": _capped_percent,
    "masked crosses": _masked_percent,
}
_TOGETHER = {"they talk at once": True, "they take turns": False}
_NEEDS = {
    "truth": ("conventional scoring", "stage one", "stage two", "the answer", "the frame", "target's", "masker's"),
    "sources": ("cells near the maximum", "masked crosses"),
    "frame": ("the frame", "masked crosses"),
}
CLAIM = re.compile(
    rf"({'|'.join(_IS_RIGHT)}) is (right|wrong)|({'|'.join(_PERCENTAGES)}) (above|below) (\d+(?:[.,]\d+)?) ?%"
    rf"|{'|'.join(_TOGETHER)}"
)


def needs(claim: str) -> set[str]:
    """What must be known to check it: the "truth", the "sources" or a "frame"."""
    return {need for need, subjects in _NEEDS.items() if claim.startswith(subjects)}


def holds(claim: str, shown: OnScreen) -> bool:
    found = CLAIM.fullmatch(claim)
    if not found or not shown.result.pairs:
        return False
    if claim in _TOGETHER:
        return shown.result.summary.together == _TOGETHER[claim]
    if found[1]:
        return _IS_RIGHT[found[1]](shown) == (found[2] == "right")
    return (_PERCENTAGES[found[3]](shown) > parse_number(found[5])) == (found[4] == "above")
