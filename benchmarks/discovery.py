"""Finding the voices of each group's `members` talk, with nobody enrolled."""

import tempfile

from benchmarks.report import Report
from benchmarks.sets import Sets
from msid_core import (
    Recording,
    TimelineScore,
    compare_timelines,
    discover,
    discover_voices,
    read_labels,
    timeline,
)


def measure(sets: Sets, report: Report) -> None:
    report.table("Talk", "Talkers", "Voices found", "Identification error, given the count")
    scores, right_counts = [], 0
    for group in sets.rooms:
        talk, reference = Recording.load(group / "talks" / "members.wav"), read_labels(group / "talks" / "members.rttm")
        talkers, voices = len(reference.by_speaker), len(discover_voices(talk))
        with tempfile.TemporaryDirectory() as bank:
            discover(talk, bank, talkers)
            scores.append(compare_timelines(timeline(talk, bank), reference, (), match=True))
        right_counts += voices == talkers
        report.row(group.name, talkers, voices, scores[-1].error)
    report.row("All", None, f"right in {right_counts} of {len(scores)}", TimelineScore.pooled(scores).error)
