"""How well live mode follows a talk: its strip, and how soon its headline names a new talker."""

import math
import statistics
from collections.abc import Collection

from benchmarks.report import Report, percent
from benchmarks.sets import Sets
from msid_core import (
    Bank,
    Parameters,
    Recording,
    Timeline,
    TimelineScore,
    Turn,
    compare_timelines,
    read_labels,
    score_timeline,
)
from msid_core.conversations.live import Tracker
from msid_core.parallel import map_in_background
from msid_core.sound.stream import Stream

# These two are as in the window.
_UPDATE_SECONDS = 0.084
_WINDOW_SECONDS = 2.5
_SETTLED_SECONDS = 5
_SHORTEST_FLOOR_SECONDS = 1.5


class Follower:
    """Keeps what live mode showed, in seconds of the stream."""

    def __init__(self) -> None:
        self.headlines: list[tuple[float, set[str | None]]] = []
        self._settled: list[Turn] = []
        self._latest, self._read_until = Timeline(), 0.0

    def note(self, now: float, strip: Timeline, named: Collection[str | None]) -> None:
        self.headlines.append((now, set(named)))
        self._latest = strip
        if now - _SETTLED_SECONDS > self._read_until:
            self._settled += strip.crop(self._read_until, now - _SETTLED_SECONDS)
            self._read_until = now - _SETTLED_SECONDS

    def judge(self, reference: Timeline, bank: Bank, began: float = 0) -> tuple[TimelineScore, list[float]]:
        """The strip's score, and the delay after each change to a member: infinite if they were never named alone."""
        turns = [*self._settled, *self._latest.crop(self._read_until, math.inf)]
        strip = Timeline([Turn(turn.speaker, turn.start - began, turn.stop - began) for turn in turns])
        bridged, delays, last = reference.support(0.5), [], None
        floors = sorted((*span, talker) for talker in bridged.talk_seconds for span in bridged.solo(talker))
        for start, stop, name in floors:
            if name != last and name in bank.names and stop - start >= _SHORTEST_FLOOR_SECONDS:
                times = (at - began for at, named in self.headlines if named == {name})
                delays.append(next((at - start for at in times if start <= at <= stop), math.inf))
            last = name
        return compare_timelines(strip.crop(0, math.inf), reference, bank.names), delays


def report_following(report: Report, live: TimelineScore, whole: TimelineScore, delays: list[float]) -> None:
    median = statistics.median(delays)
    report.row("Identification error of the live strip", live.error)
    report.row("The same for the file", whole.error)
    label = f"From a change of talker to the right name (s, median of {len(delays)})"
    report.row(label, median if median < math.inf else "never", digits=2)
    report.row("Changes followed before the next", percent(map(math.isfinite, delays)))


def _follow(talk: Recording, bank: Bank) -> Follower:
    follower, stream, tracker = Follower(), Stream(talk.rate), Tracker()
    for step in range(math.ceil(talk.seconds / _UPDATE_SECONDS)):
        recent = stream.push(talk.samples(step * _UPDATE_SECONDS, (step + 1) * _UPDATE_SECONDS))
        live = tracker.update(recent, bank, Parameters(), _WINDOW_SECONDS)
        follower.note(recent.seconds_so_far, live.timeline, live.result.heard)
    return follower


def measure(sets: Sets, report: Report) -> None:
    groups = [group for group in sets.rooms if group.name.endswith("-4")]
    talks = [(path, sets.bank_of(group / "enrol")) for group in groups for path in sorted(group.glob("talks/*.wav"))]
    followers = map_in_background(lambda talk: _follow(Recording.load(talk[0]), talk[1]), talks)
    live, whole, delays = TimelineScore(), TimelineScore(), list[float]()
    for (path, bank), follower in zip(talks, followers, strict=True):
        reference = read_labels(path.with_suffix(".rttm"))
        score, more = follower.judge(reference, bank)
        live, whole, delays = live + score, whole + score_timeline(path, reference, bank), delays + more
    report.table(f"{len(talks)} room talks", "Measured")
    report_following(report, live, whole, delays)
