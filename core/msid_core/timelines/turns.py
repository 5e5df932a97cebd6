"""Who spoke when."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from msid_core.answers.results import Identification
from msid_core.arrays import Floats, runs
from msid_core.sound.channels import FRAMES_PER_SECOND

UNKNOWN_VOICE = "unknown voice"

_SMOOTHING_FRAMES = 51
_SPEAKING_SHARE = 0.15
_PAUSE_SECONDS = 0.4
_SHORTEST_SECONDS = 0.2


@dataclass(frozen=True)
class Turn:
    speaker: str | None
    """None for a voice that isn't in the bank."""
    start: float
    stop: float
    """Seconds."""

    @property
    def label(self) -> str:
        return self.speaker or UNKNOWN_VOICE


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
        Turn(speaker, *((frames.start + run + 0.5) / FRAMES_PER_SECOND).tolist())
        for speaker, row in zip(shares, speaking, strict=True)
        for run in runs(row)
    )
    return [turn for turn in merged(found) if turn.stop - turn.start >= _SHORTEST_SECONDS]


def merged(turns: Iterable[Turn]) -> list[Turn]:
    """In order of their starts, with each talker's short pauses bridged."""
    joined: list[Turn] = []
    latest: dict[str | None, int] = {}
    for turn in sorted(turns, key=lambda turn: turn.start):
        index = latest.get(turn.speaker)
        if index is not None and turn.start - joined[index].stop <= _PAUSE_SECONDS:
            joined[index] = replace(joined[index], stop=max(turn.stop, joined[index].stop))
        else:
            latest[turn.speaker] = len(joined)
            joined.append(turn)
    return joined


def between(turns: Iterable[Turn], start: float, stop: float) -> list[Turn]:
    return [Turn(t.speaker, max(t.start, start), min(t.stop, stop)) for t in turns if t.stop > start and t.start < stop]


def talk_seconds(turns: Iterable[Turn]) -> dict[str, float]:
    """Each named speaker's total, most first."""
    totals: dict[str, float] = {}
    for turn in turns:
        if turn.speaker:
            totals[turn.speaker] = totals.get(turn.speaker, 0.0) + turn.stop - turn.start
    return dict(sorted(totals.items(), key=lambda item: -item[1]))
