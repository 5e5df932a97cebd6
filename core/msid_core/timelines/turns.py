"""The turns within one answer."""

from collections.abc import Iterable

import numpy as np

from msid_core.answers.results import Identification
from msid_core.arrays import Floats, runs
from msid_core.sound.channels import FRAMES_PER_SECOND
from msid_core.timelines.timeline import Timeline, Turn, joined

_SMOOTHING_FRAMES = 51
_SPEAKING_SHARE = 0.15
_PAUSE_SECONDS = 0.4
_SHORTEST_SECONDS = 0.2


__all__ = ["Turn", "between", "merged", "talk_seconds", "turns_in"]


def turns_in(result: Identification) -> list[Turn]:
    """A talker speaks wherever they hold a fair share of the surrounding half second's posteriors."""
    if not result.pairs:
        return []
    first, second = (result.posteriors[:, member] for member in result.pairs[0].members)
    everywhere = np.ones_like(first)
    shares: dict[str | None, Floats] = {result.speakers[0] if result.heard else None: everywhere}
    if result.verdict == "two":
        shares = dict(zip(result.speakers, (first, second), strict=True))
    elif result.verdict == "partial":
        shares = {result.speakers[0]: first, None: 1 - first}

    frames, window = result.frames, np.hanning(_SMOOTHING_FRAMES)
    timed = np.zeros((len(shares), len(frames.active)))
    timed[:, frames.rows] = list(shares.values())
    smooth = np.array([np.convolve(row, window)[_SMOOTHING_FRAMES // 2 :][: len(row)] for row in timed])
    speaking = frames.active & (smooth >= _SPEAKING_SHARE * smooth.sum(axis=0))
    found = (
        Turn(speaker, start, stop, result.confidence)
        for speaker, row in zip(shares, speaking, strict=True)
        for start, stop in ((frames.start + runs(row) + 0.5) / FRAMES_PER_SECOND).tolist()
    )
    return [turn for turn in merged(found) if turn.stop - turn.start >= _SHORTEST_SECONDS]


def merged(turns: Iterable[Turn]) -> list[Turn]:
    """In order of their starts, with each talker's short pauses bridged."""
    return joined(turns, _PAUSE_SECONDS)


def between(turns: Iterable[Turn], start: float, stop: float) -> list[Turn]:
    return list(Timeline(list(turns)).crop(start, stop))


def talk_seconds(turns: Iterable[Turn]) -> dict[str, float]:
    return Timeline(list(turns)).talk_seconds
