"""Stretches of a recording, joined into one clip for enrolment."""

from collections.abc import Sequence

import numpy as np

from msid_core.bank.origin import Origin, Stretches
from msid_core.sound.channels import FRAMES_PER_SECOND
from msid_core.sound.frames import Frames
from msid_core.sound.recording import Recording

MIN_SPEECH_SECONDS = 1.0
FADE_SECONDS = 0.005
"""At each join, so that it doesn't click."""

_LONGEST_EXCERPT_SECONDS = 600.0


class Excerpt(Recording):
    """Sound that remembers where it was cut from. A bank keeps that with the clip."""

    origin: Origin

    @classmethod
    def of(cls, recording: Recording, spans: Sequence[tuple[float, float]]) -> Excerpt:
        """The spans are in order, in seconds, and each is longer than two fades."""
        fade = np.linspace(0, 1, round(FADE_SECONDS * recording.rate), dtype=np.float32)
        excerpt = cls(recording.rate, expected_seconds=sum(stop - start for start, stop in spans))
        for span in spans:
            piece = recording.samples(*span).copy()
            piece[: len(fade)] *= fade
            piece[-len(fade) :] *= fade[::-1]
            excerpt.extend(piece)
        excerpt.origin = Origin(recording.fingerprint, tuple(spans))
        return excerpt


def speech_excerpt(recording: Recording, spans: Stretches) -> Excerpt | None:
    """The longest ten minutes of these stretches, or None if they hold too little speech to enrol."""
    chosen, left = [], _LONGEST_EXCERPT_SECONDS
    for start, stop in sorted(spans, key=lambda span: span[0] - span[1]):
        stop = min(stop, start + left, recording.seconds)
        if stop - start > 2 * FADE_SECONDS + 1 / recording.rate:
            chosen.append((start, stop))
            left -= stop - start
    if _LONGEST_EXCERPT_SECONDS - left < MIN_SPEECH_SECONDS:
        return None
    excerpt = Excerpt.of(recording, sorted(chosen))
    return excerpt if speech_seconds([excerpt.frames()]) >= MIN_SPEECH_SECONDS else None


def origin_of(recording: Recording) -> Origin:
    if isinstance(recording, Excerpt):
        return recording.origin
    return Origin(recording.fingerprint, ((0.0, recording.seconds),))


def speech_seconds(speech: Sequence[Frames]) -> float:
    return sum(len(frames.rows) for frames in speech) / FRAMES_PER_SECOND
