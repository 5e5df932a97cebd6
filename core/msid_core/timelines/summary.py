"""Who is there: the short form of a timeline or an answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from msid_core.timelines.spans import total
from msid_core.timelines.timeline import Timeline

type Verdict = Literal["two", "one", "several", "partial", "unknown", "no speech"]

TOGETHER_SHARE = 0.3
"""People speak together when at least this much of the speech is overlap, and otherwise in turn."""

_NO_SPEECH_CONFIDENCE = 0.95


@dataclass(frozen=True)
class Summary:
    """Who is there.

    Attributes:
        heard: The enrolled talkers.
        stranger: Whether anyone else speaks.
        confidence: The estimated chance that both of those are right.
        together: True if two or more mostly speak at once, False if they take turns, and otherwise None.
    """

    heard: tuple[str, ...]
    stranger: bool
    confidence: float
    together: bool | None = None

    @property
    def verdict(self) -> Verdict:
        """Unknown voices count as one talker."""
        if len(self.heard) + self.stranger > 2:
            return "several"
        if self.stranger:
            return "partial" if self.heard else "unknown"
        return ("no speech", "one", "two")[len(self.heard)]

    def has_talkers_of(self, other: Summary) -> bool:
        return set(self.heard) == set(other.heard) and self.stranger == other.stranger


def heard_among(best_guess: Sequence[str], verdict: Verdict) -> tuple[str, ...]:
    """Those of a best guess of two names that a verdict stands behind."""
    count = {"several": 2, "two": 2, "one": 1, "partial": 1}.get(verdict, 0)
    return tuple(best_guess[:count])


def summarise(timeline: Timeline) -> Summary:
    """Say who is in a timeline, with the longest talker first. Crop it first to ask about a stretch.

    Each talker is taken to be there with the confidence of their surest turn.
    """
    timeline = timeline.with_one_unknown_voice()
    confidence = 1.0 if timeline else _NO_SPEECH_CONFIDENCE
    for turns in timeline.by_speaker.values():
        confidence *= max(turn.confidence for turn in turns)
    together = total(timeline.overlap()) >= TOGETHER_SHARE * total(timeline.speech())
    lanes = timeline.by_speaker
    return Summary(tuple(timeline.talk_seconds), None in lanes, confidence, together if len(lanes) > 1 else None)
