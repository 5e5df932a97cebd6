"""How an enrolment reading is going: speech so far, and what to change."""

import math

import numpy as np

from msid_core.arrays import to_db
from msid_core.sound.activity import active_frames
from msid_core.sound.channels import FRAMES_PER_SECOND, Band
from msid_core.sound.stream import Recent

READING_SECONDS = 15
"""Of speech read aloud. People sound different when they talk freely, so the rest is free speech."""
ENOUGH_SECONDS = 27
"""Of speech in all."""
SHORTEST_SECONDS = 3
CLIPPING_LEVEL = 0.99

_CONTEXT_SECONDS = 6
_STEP_FRAMES = 50
_QUIET_PEAK_DB = -36
_CLIPPED_SAMPLES = 10


class Reading:
    def __init__(self) -> None:
        self.speech_seconds = 0.0
        self.advice = "Read at your usual pace and loudness."
        self._counted = 0

    def follow(self, recent: Recent) -> None:
        new = recent.frames_so_far - self._counted
        if new < _STEP_FRAMES:
            return
        self._counted = recent.frames_so_far
        context = recent.cochleogram[-max(new, _CONTEXT_SECONDS * FRAMES_PER_SECOND) :]
        self.speech_seconds += int(active_frames(context, Band.of_rate(recent.rate))[-new:].sum()) / FRAMES_PER_SECOND
        magnitudes = np.abs(recent.last_samples(_CONTEXT_SECONDS / 2))
        if (magnitudes >= CLIPPING_LEVEL).sum() >= _CLIPPED_SAMPLES:
            self.advice = "Too loud: the sound is clipping. Move back, or turn the input level down."
        elif self.speech_seconds >= ENOUGH_SECONDS:
            self.advice = "That is enough speech. More does no harm."
        elif to_db(magnitudes.max() ** 2) < _QUIET_PEAK_DB:
            self.advice = "Too quiet. Speak up, move closer, or turn the input level up."
        else:
            verb, until = (
                ("read", READING_SECONDS) if self.speech_seconds < READING_SECONDS else ("talk", ENOUGH_SECONDS)
            )
            self.advice = f"Still short: {verb} on for about {math.ceil(until - self.speech_seconds)} s more."
