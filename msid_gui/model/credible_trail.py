"""The credible frames of a stream's last half minute, gathered from one short window after another."""

import numpy as np

from msid_core.answers.credible import NOBODY
from msid_core.answers.results import StageOne
from msid_core.arrays import Ints
from msid_core.explain.palette import Palette
from msid_core.explain.pictures import Pixels, over_all_frames, rgba
from msid_core.sound.channels import FRAMES_PER_SECOND
from msid_core.sound.stream import KEPT_SECONDS
from msid_core.timelines.timeline import Timeline


class CredibleTrail:
    def __init__(self) -> None:
        self.start = 0
        """The first frame's index in the whole sound."""
        self._names: tuple[str, ...] = ()
        self._speakers: Ints = np.zeros(0, int)
        """(frames,): whom each was credible for, or NOBODY."""

    def add(self, stage: StageOne) -> None:
        """Its frames replace any that it shares with the earlier windows."""
        earlier_count = stage.frames.start - self.start
        if stage.names != self._names or earlier_count < 0:
            self._names, self._speakers, earlier_count = stage.names, self._speakers[:0], 0
        earlier = self._speakers[:earlier_count]
        earlier = np.pad(earlier, (0, earlier_count - len(earlier)), constant_values=NOBODY)
        earlier = earlier[-KEPT_SECONDS * FRAMES_PER_SECOND :]
        newest = over_all_frames(stage.frames, stage.ranking.credible_for, NOBODY).astype(int)
        self.start = stage.frames.start - len(earlier)
        self._speakers = np.concatenate([earlier, newest])

    def colours(self, timeline: Timeline, palette: Palette, others: str) -> Pixels:
        """(frames, 4) RGBA: a speaker's colour within their turns, and `others` for all other credible frames."""
        pixels = np.zeros((len(self._speakers), 4), np.uint8)
        pixels[self._speakers != NOBODY] = rgba(others)
        for turn in timeline.crop(self.start / FRAMES_PER_SECOND, (self.start + len(pixels)) / FRAMES_PER_SECOND):
            if turn.speaker in self._names:
                frames = slice(*(round(edge * FRAMES_PER_SECOND) - self.start for edge in (turn.start, turn.stop)))
                pixels[frames][self._speakers[frames] == self._names.index(turn.speaker)] = rgba(palette[turn.speaker])
        return pixels
