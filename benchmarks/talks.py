"""Who spoke when: room talks, meeting excerpts and simulated telephone calls."""

from pathlib import Path

from benchmarks.report import Report
from benchmarks.sets import Sets
from msid_core import TimelineScore, score_timeline


def _pooled(sets: Sets, groups: list[Path]) -> TimelineScore:
    return TimelineScore.pooled(score_timeline(g / "talks", g / "talks", sets.bank_of(g / "enrol")) for g in groups)


def measure(sets: Sets, report: Report) -> None:
    report.table(
        "Conversations", "Error", "Missed", "False", "Misnamed", "Overlap F1", "Overlap claimed", "True overlap"
    )
    for label, groups in (("Room talks", sets.rooms), ("AMI meetings", sets.meetings), ("Telephone calls", sets.calls)):
        if groups:
            score = _pooled(sets, groups)
            f1 = score.overlap_f1 if score.reference_overlap_seconds else None
            overlaps = score.found_overlap_seconds, score.reference_overlap_seconds
            shares = (100 * seconds / score.reference_seconds for seconds in overlaps)
            report.row(label, score.error, score.missed, score.false, score.misnamed, f1, *shares)
