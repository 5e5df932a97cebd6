"""Members and strangers in measured rooms, and how far the confidence can be trusted there."""

import statistics
import tempfile
from itertools import pairwise

from benchmarks.answers import ROOM_CASTS, Answer, answer_all, right, room_scores, sureness
from benchmarks.report import Report, percent
from benchmarks.sets import Sets
from msid_core import enrol, train
from msid_core.corpus.scores import wilson_interval
from msid_core.corpus.truth import list_mixtures
from msid_core.methods.table import METHODS

_CONFIDENCE_EDGES = (0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.01)
_LEAST_IN_A_BIN = 10


def _quickly_fitted(sets: Sets) -> list[Answer]:
    answers = []
    for group in sets.rooms:
        with tempfile.TemporaryDirectory() as path:
            enrol(group / "enrol", path, method="paper")
            answers += answer_all(list_mixtures(group / "clips"), train(path, quick=True))
    return answers


def measure(sets: Sets, report: Report) -> None:
    groups = [(sets.bank_of(group / "enrol"), list_mixtures(group / "clips")) for group in sets.rooms]
    found = {method: [answer_all(clips, bank, method) for bank, clips in groups] for method in METHODS}
    pooled = {method: [answer for answers in each for answer in answers] for method, each in found.items()}
    report.table("Method", "Room score", *ROOM_CASTS)
    for method, answers in pooled.items():
        report.row(method, *room_scores(answers))
    report.row("refined, before the long training", *room_scores(_quickly_fitted(sets)))
    for size in (2, 4, 8):
        chosen = [each for (bank, _), each in zip(groups, found["refined"], strict=True) if len(bank.names) == size]
        report.row(f"refined, groups of {size}", *room_scores([answer for answers in chosen for answer in answers]))

    report.table(
        "Method", "Names someone absent", "Sure", "Right when sure", "Median error of the level difference (dB)"
    )
    for method, answers in pooled.items():
        level_error = statistics.median(a.level_error_db for a in answers if a.level_error_db is not None)
        report.row(method, percent(answer.names_absent for answer in answers), *sureness(answers), level_error)

    bins = ([a for a in pooled["refined"] if low <= a.confidence < high] for low, high in pairwise(_CONFIDENCE_EDGES))
    report.data["reliability"] = [
        {
            "confidence": 100 * statistics.fmean(answer.confidence for answer in answers),
            "right": right(answers),
            "interval": wilson_interval(sum(answer.is_right for answer in answers), len(answers)),
            "clips": len(answers),
        }
        for answers in bins
        if len(answers) >= _LEAST_IN_A_BIN
    ]
