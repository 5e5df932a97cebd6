"""A conversation, its lanes and its turns in words."""

from collections.abc import Sequence

from msid_core.explain.words import clock, headline
from msid_core.timelines.confidence import is_doubtful
from msid_core.timelines.spans import total, union
from msid_core.timelines.summary import summarise
from msid_core.timelines.timeline import Timeline, Turn
from msid_gui.model.lanes import Lane
from msid_gui.model.wording import counted
from msid_gui.views.time_plots import clock_to

_MOST_NAMES = 4


def who_talks(timeline: Timeline) -> str:
    """As the answer's headline, but with as many unknown voices as there are lanes, and only the first few names."""
    names = list(timeline.talk_seconds)
    voices = sum(not talker.speaker for talker in timeline.by_talker)
    if voices <= 1 and len(names) <= _MOST_NAMES:
        return headline(summarise(timeline))
    if len(names) > _MOST_NAMES:
        names[_MOST_NAMES - 1 :] = [f"{len(names) - _MOST_NAMES + 1} more"]
    *first, last = [*names, *[counted(voices, "unknown voice")] * bool(voices)]
    return f"{', '.join(first)} and {last}" if first else last


def talk_of(lane: Lane) -> str:
    return f"{clock(lane.seconds)} in {counted(len(lane.speech), 'turn')}" if lane.turns else "no turns"


def about_turns(turns: Sequence[Turn]) -> str:
    if len(turns) > 1:
        return f"{len(turns)} turns chosen  ·  {clock_to(total(union((t.start, t.stop) for t in turns)))} in all"
    (turn,) = turns
    sureness = "set by hand" if turn.edited else f"{min(turn.confidence, 0.99):.0%} confidence"
    doubt = "doubtful: " if is_doubtful(turn) else ""
    return f"{turn.talker.label}  ·  {from_to(turn.start, turn.stop)}  ·  {doubt}{sureness}"


def from_to(start: float, stop: float) -> str:
    return f"{clock_to(start, 2)} to {clock_to(stop, 2)}"
