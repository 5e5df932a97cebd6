"""Who spoke when: room talks, meeting excerpts and simulated telephone calls."""

import os
from pathlib import Path
from unittest.mock import patch

from benchmarks.report import Report
from benchmarks.sets import Sets
from msid_core import TimelineScore, score_timeline
from msid_core.networks.download import SETTING


def _pooled(sets: Sets, groups: list[Path]) -> TimelineScore:
    return TimelineScore.pooled(score_timeline(g / "talks", g / "talks", sets.bank_of(g / "enrol")) for g in groups)


def measure(sets: Sets, report: Report) -> None:
    header = "Error", "Missed", "False", "Misnamed", "Overlap F1", "Overlap claimed", "True overlap"
    kinds = {"Room talks": sets.rooms, "AMI meetings": sets.meetings, "Telephone calls": sets.calls}
    for title, settings in (("Conversations", {}), ("Without the segmentation model", {SETTING: "off"})):
        report.table(title, *header)
        for label in filter(kinds.get, kinds):
            with patch.dict(os.environ, settings):
                score = _pooled(sets, kinds[label])
            f1 = score.overlap_f1 if score.reference_overlap_seconds else None
            overlaps = score.found_overlap_seconds, score.reference_overlap_seconds
            shares = (100 * seconds / score.reference_seconds for seconds in overlaps)
            report.row(label, score.error, score.missed, score.false, score.misnamed, f1, *shares)
