"""How each person takes part in a conversation."""

from collections import Counter
from dataclasses import dataclass

from msid_core.timelines.spans import intersection, total, union
from msid_core.timelines.timeline import UNKNOWN_VOICE, Timeline, Turn


@dataclass(frozen=True)
class TalkerStatistics:
    """One talker's figures. Turns that touch count as one.

    Attributes:
        speaker: A name, or None for all unknown voices together.
        talk_seconds: Their time speaking.
        share: That, as a fraction of everyone's.
        turns: How many turns they took.
        longest_seconds: Their longest turn.
        overlap_seconds: Their time speaking while someone else was too.
        interruptions: Turns that they began during someone else's, and carried on after it ended.
        interrupted: Their turns that were interrupted in that way.
        interjections: Turns that began and ended within someone else's, such as "mm-hm".
    """

    speaker: str | None
    talk_seconds: float
    share: float
    turns: int
    longest_seconds: float
    overlap_seconds: float
    interruptions: int
    interrupted: int
    interjections: int

    @property
    def label(self) -> str:
        """The speaker's name, or "unknown voice"."""
        return self.speaker or UNKNOWN_VOICE


def talker_statistics(timeline: Timeline) -> list[TalkerStatistics]:
    """Count talk time, turns, overlap and interruptions for each talker, most talkative first.

    Example:
        >>> {each.label: each.interruptions for each in talker_statistics(timeline("meeting.wav", bank))}
        {'Ann': 3, 'Bob': 0}
    """
    timeline = timeline.with_one_unknown_voice().support()
    interruptions, interrupted, interjections = (Counter[str | None]() for _ in range(3))
    under_way: list[Turn] = []
    cut_off: set[Turn] = set()
    for turn in timeline:
        under_way = [other for other in under_way if other.stop > turn.start]
        earlier = [other for other in under_way if other.start < turn.start]
        if any(other.stop >= turn.stop for other in earlier):
            interjections[turn.speaker] += 1
        elif earlier:
            interruptions[turn.speaker] += 1
            cut_off.update(earlier)
        under_way.append(turn)
    interrupted.update(turn.speaker for turn in cut_off)
    overlap, everyone = timeline.overlap(), sum(turn.seconds for turn in timeline)
    figures = [
        TalkerStatistics(
            speaker,
            talk_seconds := total(spans := union((turn.start, turn.stop) for turn in turns)),
            talk_seconds / everyone,
            len(turns),
            max(turn.seconds for turn in turns),
            total(intersection(spans, overlap)),
            interruptions[speaker],
            interrupted[speaker],
            interjections[speaker],
        )
        for speaker, turns in timeline.by_speaker.items()
    ]
    return sorted(figures, key=lambda each: -each.talk_seconds)
