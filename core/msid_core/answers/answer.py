"""What every answer holds, whatever its length: who is there, and their turns."""

import reprlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from msid_core.parameters import MethodName, Parameters
from msid_core.timelines.spans import total
from msid_core.timelines.steps import MIXTURE_OVERLAP_SHARE
from msid_core.timelines.summary import Summary, Verdict
from msid_core.timelines.timeline import Timeline

CLIP_SECONDS = 4
"""Speech this brief has too little of each voice to cluster, so the method names its talkers."""
CONVERSATION_SECONDS = 10
"""A longer recording is reported with its turns, and shown with a lane for each person."""


def is_one_mixture(timeline: Timeline) -> bool:
    """Whether its speech is brief, or mostly two people at once."""
    speech = total(timeline.speech())
    is_mostly_overlap = total(timeline.overlap()) > MIXTURE_OVERLAP_SHARE * speech
    return 0 < speech <= CLIP_SECONDS or (is_mostly_overlap and len(timeline.talk_seconds) <= 2)


class LazyTimeline:
    """A timeline that may be found only when it is first read. Most callers never read a clip's."""

    def __init__(self, timeline: Timeline | Callable[[], Timeline]) -> None:
        self._timeline = timeline

    def get(self) -> Timeline:
        timeline = self._timeline
        if not isinstance(timeline, Timeline):
            self._timeline = timeline = timeline()
        return timeline


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Answer:
    """Who is there, and when they speak. Only `make_answer` makes one.

    Attributes:
        parameters: The settings that were asked for.
        method: The method that answered. It is "paper" for a bank that isn't trained.
        summary: Who is there, and whether they speak together or in turn.
        note: Says so when the method that was asked for couldn't answer, or lacked the segmentation model.
    """

    parameters: Parameters
    method: MethodName
    summary: Summary
    note: str | None
    lazy_timeline: LazyTimeline = field(repr=False)

    @property
    def timeline(self) -> Timeline:
        """The turns of exactly these talkers. With `overlap=False`, one who only talks over others has no turn."""
        return self.lazy_timeline.get()

    @property
    def speakers(self) -> tuple[str, ...]:
        """Everyone heard, longest first."""
        return self.heard

    @property
    def heard(self) -> tuple[str, ...]:
        """The speakers that the verdict stands behind."""
        return self.summary.heard

    @property
    def verdict(self) -> Verdict:
        """One of "two", "one", "several", "partial" (a member and a stranger), "unknown" and "no speech"."""
        return self.summary.verdict

    @property
    def confidence(self) -> float:
        """The estimated chance, from 0 to 1, that the verdict and its names are right."""
        return self.summary.confidence

    @property
    def is_conversation(self) -> bool:
        """Whether it is from a recording of more than 10 s, and isn't one mixture of two people."""
        return self.timeline.seconds > CONVERSATION_SECONDS and not is_one_mixture(self.timeline)

    def __repr__(self) -> str:
        # It reads only the summary: the timeline and the evidence may not have been computed yet.
        who = f"verdict={self.verdict!r} heard={reprlib.repr(self.heard)}"
        return f"<{type(self).__name__} {who} confidence={self.confidence:.2f} method={self.method!r}>"

    def to_json(self) -> dict[str, Any]:
        """What `msid identify --json` prints."""
        return {
            "method": self.method,
            "speakers": list(self.speakers),
            "verdict": self.verdict,
            "confidence": self.confidence,
            "heard": list(self.heard),
            "together": self.summary.together,
            "parameters": self.parameters.to_json(),
            **({"note": self.note} if self.note else {}),
        }
