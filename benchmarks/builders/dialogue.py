"""Conversations, put together turn by turn from each talker's read speech."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from scipy.ndimage import binary_closing, binary_opening

from benchmarks.builders.sound import HOP, RATE, frame_db
from msid_core import Timeline, Turn
from msid_core.arrays import Floats, runs

_CUT_FRAMES = 20
"""A turn ends at the quietest frame within this many of the length asked for."""
_SPEAKING_DB = -20
_BRIDGED_FRAMES = 30
_SHORTEST_FRAMES = 10


class Dialogue:
    """Each talker reads on from where they last stopped. Times are in samples."""

    def __init__(self, speech: Mapping[str, Floats]) -> None:
        """`speech` is each talker's, at unit power."""
        self._speech = speech
        self._read = dict.fromkeys(speech, 0)
        self._said: dict[str, list[tuple[int, Floats]]] = {talker: [] for talker in speech}

    def say(self, talker: str, start: int, seconds: float) -> int:
        """Add a turn, unless the talker is still in their last one. Returns when it ends."""
        frames, read = round(seconds * 100), self._read[talker]
        ahead = self._speech[talker].take(np.arange(read, read + (frames + _CUT_FRAMES) * HOP), mode="wrap")
        earliest = frames - _CUT_FRAMES
        turn = ahead[: (earliest + frame_db(ahead[earliest * HOP :]).argmin()) * HOP]
        self._read[talker] += len(turn)
        if not any(earlier[max(0, start - began) :].any() for began, earlier in self._said[talker]):
            self._said[talker].append((start, turn))
        return start + len(turn)

    def in_turn(self, turns: Iterable[tuple[str, float]], start: int, pause: int) -> int:
        """Add (talker, seconds) turns, each followed by a pause. Returns when the last pause ends."""
        for talker, seconds in turns:
            start = self.say(talker, start, seconds) + pause
        return start

    def tracks(self, length: int) -> dict[str, Floats]:
        """(length,) dry samples of each talker who has said anything by then."""
        tracks: dict[str, Floats] = {}
        for talker, said in self._said.items():
            for start, turn in said:
                if start < length:
                    track = tracks.setdefault(talker, np.zeros(length, turn.dtype))
                    track[start : start + len(turn)] = turn[: length - start]
        return tracks


def reference_of(tracks: Mapping[str, Floats]) -> Timeline:
    """Speech is where a dry track is within 20 dB of its usual level of 0, with gaps under 0.3 s closed."""
    turns = []
    for talker, track in tracks.items():
        speaking = binary_closing(frame_db(track) > _SPEAKING_DB, np.ones(_BRIDGED_FRAMES))
        speaking = binary_opening(speaking, np.ones(_SHORTEST_FRAMES))
        turns += [Turn(talker, start, stop) for start, stop in (runs(speaking) * HOP / RATE).tolist()]
    return Timeline(turns, max(map(len, tracks.values())) / RATE)


def write_rttm(path: Path, tracks: Mapping[str, Floats]) -> None:
    lines = (
        f"SPEAKER {path.stem} 1 {turn.start:.2f} {turn.seconds:.2f} <NA> <NA> {turn.speaker} <NA> <NA>\n"
        for turn in reference_of(tracks)
    )
    path.write_text("".join(lines))
