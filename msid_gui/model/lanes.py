"""A lane for each talker, in places that stay as they are while the timeline changes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from msid_core.arrays import Bools, Floats
from msid_core.timelines.confidence import is_doubtful
from msid_core.timelines.spans import Span, intersection, total, union
from msid_core.timelines.timeline import Talker, Timeline, Turn

NUMBERED_LANES = 9
"""Those that a digit key reaches."""
MOST_LIVE_MEMBERS = 8
"""A larger bank has no room for everyone in Live, so its members get their places as they are heard."""

ANY_UNKNOWN = Talker(None)


def span_array(spans: Sequence[Span]) -> Floats:
    """(spans, 2) starts and stops in seconds."""
    return np.array(spans, np.float64).reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Lane:
    talker: Talker
    turns: Sequence[Turn]

    @property
    def speaker(self) -> str | None:
        return self.talker.speaker

    @property
    def label(self) -> str:
        return self.talker.label

    @cached_property
    def speech(self) -> list[Span]:
        """Turns that touch count as one here, as they do in the statistics."""
        return union((turn.start, turn.stop) for turn in self.turns)

    @cached_property
    def seconds(self) -> float:
        return total(self.speech)

    @cached_property
    def spans(self) -> Floats:
        return span_array([(turn.start, turn.stop) for turn in self.turns])

    @cached_property
    def doubtful(self) -> Bools:
        """(turns,)."""
        return np.array([is_doubtful(turn) for turn in self.turns], bool)

    @cached_property
    def closest(self) -> str | None:
        """The member whom most of an unknown voice's speech resembles."""
        seconds = Counter[str]()
        for turn in self.turns:
            if turn.closest:
                seconds[turn.closest] += round(1000 * turn.seconds)
        return max(seconds, key=seconds.__getitem__, default=None)

    def holding(self, turns: Sequence[Turn]) -> Lane:
        """The same lane if nothing changed, so that an edit doesn't measure the other lanes again."""
        return self if turns == self.turns else Lane(self.talker, turns)

    def between(self, start: float, stop: float) -> Sequence[Turn]:
        starts, stops = self.spans.T
        # In Live the unknown voices share a lane, so one turn can lie inside another.
        reached = np.maximum.accumulate(stops)
        return self.turns[int(reached.searchsorted(start)) : int(starts.searchsorted(stop, "right"))]


def recorded_lanes(before: Sequence[Lane], timeline: Timeline, members: Sequence[str]) -> list[Lane]:
    """No lane moves: one that loses its turns stays, and whoever took them all, as by a rename, takes its place."""
    turns = timeline.by_talker
    order = {name: index for index, name in enumerate(members)}

    def first_order(talker: Talker) -> tuple[bool, int, str, int]:
        return not talker.speaker, order.get(talker.speaker or "", len(order)), talker.speaker or "", talker.voice or 0

    lanes = [lane.holding(turns.get(lane.talker, ())) for lane in before]
    newcomers = sorted(turns.keys() - {lane.talker for lane in before}, key=first_order)
    waiting = [Lane(talker, turns[talker]) for talker in newcomers]
    heirs = [
        (total(intersection(newcomer.speech, before[place].speech)), place, newcomer)
        for place, lane in enumerate(lanes)
        if not lane.turns
        for newcomer in waiting
    ]
    for shared_seconds, place, newcomer in sorted(heirs, key=lambda each: -each[0]):
        is_free = not lanes[place].turns and (shared_seconds or lanes[place].speaker not in order)
        if is_free and newcomer in waiting:
            lanes[place] = newcomer
            waiting.remove(newcomer)
    lanes += waiting
    while lanes and not lanes[-1].turns and lanes[-1].speaker not in order:
        lanes.pop()
    return lanes


def live_lanes(before: Sequence[Lane], timeline: Timeline, present: Sequence[str], strangers: bool) -> list[Lane]:
    """The unknown voices share one lane, so that there are no more lanes as they come and go."""
    turns = timeline.by_speaker
    names = [lane.speaker for lane in before if lane.speaker and lane.speaker in present]
    unknown = [Lane(ANY_UNKNOWN, turns.get(None, ()))] * strangers
    if len(present) <= MOST_LIVE_MEMBERS:
        names = list(dict.fromkeys([*names, *present]))
        return [*(Lane(Talker(name), turns.get(name, ())) for name in names), *unknown]

    def last_heard(name: str) -> float:
        return turns[name][-1].stop if name in turns else 0

    for name in [name for name in timeline.talk_seconds if name not in names]:
        if len(names) < MOST_LIVE_MEMBERS:
            names.append(name)
        elif last_heard(name) > last_heard(longest_silent := min(names, key=last_heard)):
            names[names.index(longest_silent)] = name
    return [*unknown, *(Lane(Talker(name), turns.get(name, ())) for name in names)]
