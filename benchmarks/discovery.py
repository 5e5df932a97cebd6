"""Finding the voices of each group's `members` talk, with nobody enrolled."""

import tempfile

from scipy.optimize import linear_sum_assignment

from benchmarks.report import Report
from benchmarks.sets import Sets
from msid_core import (
    Recording,
    Timeline,
    TimelineScore,
    compare_timelines,
    discover,
    discover_voices,
    open_bank,
    read_labels,
    timeline,
)
from msid_core.timelines.spans import intersection, total, union


def _best_matched(found: Timeline, reference: Timeline) -> Timeline:
    """With each voice renamed as the talker whose time it shares most, and no two as the same."""
    voices, talkers = (
        {name: union((turn.start, turn.stop) for turn in each.by_speaker[name]) for name in each.talk_seconds}
        for each in (found, reference)
    )
    shared = [[total(intersection(voice, talker)) for talker in talkers.values()] for voice in voices.values()]
    pairs = zip(*linear_sum_assignment(shared, maximize=True), strict=True) if voices else ()
    return found.rename({list(voices)[voice]: list(talkers)[talker] for voice, talker in pairs})


def measure(sets: Sets, report: Report) -> None:
    report.table("Talk", "Talkers", "Voices found", "Identification error, given the count")
    scores, right_counts = [], 0
    for group in sets.rooms:
        talk, reference = Recording.load(group / "talks" / "members.wav"), read_labels(group / "talks" / "members.rttm")
        talkers, voices = len(reference.by_speaker), len(discover_voices(talk))
        with tempfile.TemporaryDirectory() as bank:
            discover(talk, bank, talkers)
            scores.append(compare_timelines(_best_matched(timeline(talk, open_bank(bank)), reference), reference))
        right_counts += voices == talkers
        report.row(group.name, talkers, voices, scores[-1].error)
    report.row("All", None, f"right in {right_counts} of {len(scores)}", TimelineScore.pooled(scores).error)
