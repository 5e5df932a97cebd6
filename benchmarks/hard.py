"""Never sure and wrong: outsiders, hum, echo and a lecturer, and what a turn's confidence is worth."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.report import Report
from benchmarks.sets import Sets
from msid_core import Recording, Timeline, TimelineScore, compare_timelines, discover_voices, read_labels, timeline
from msid_core.arrays import Floats
from msid_core.sound.folders import find_audio
from msid_core.timelines.confidence import DOUBTFUL_BELOW, SURE_FROM
from msid_core.timelines.spans import intersection, total, union

_LEAST_PURITY = 0.85
_TOLD_THE_COUNT = "lecture"


class Talk(NamedTuple):
    found: Timeline
    reference: Timeline
    members: Collection[str]
    path: Path = Path()


def talks_of(sets: Sets, groups: Sequence[Path]) -> list[Talk]:
    banks = {group: sets.bank_of(group / "enrol") for group in groups}
    return [
        Talk(timeline(path, bank), read_labels(path.with_suffix(".rttm")), bank.names, path)
        for group, bank in banks.items()
        for path in find_audio(group / "talks")
    ]


def are_voices_right(talk: Talk) -> bool:
    """Whether each talker gets one voice, which is mostly theirs."""
    talkers = [union((turn.start, turn.stop) for turn in turns) for turns in talk.reference.by_speaker.values()]
    count = len(talkers) if talk.path.stem == _TOLD_THE_COUNT else None
    voices = discover_voices(Recording.load(talk.path), count)
    shared = np.array([[total(intersection(voice.spans, spans)) for spans in talkers] for voice in voices])
    if len(voices) != len(talkers) or len(set(shared.argmax(axis=1))) != len(talkers):
        return False
    return bool((shared.max(axis=1) >= _LEAST_PURITY * shared.sum(axis=1)).all())


class ConfidenceScores(NamedTuple):
    """In % of the turns' time in which someone talks."""

    sure: float
    right_when_sure: float
    wrong: float
    wrong_marked: float


def confidence_scores(talks: Sequence[Talk]) -> ConfidenceScores:
    rows = []
    for talk in talks:
        speech, truth = talk.reference.speech(), defaultdict(list)
        for turn in talk.reference:
            truth[turn.speaker if turn.speaker in talk.members else None].append((turn.start, turn.stop))
        for turn in talk.found:
            span = [(turn.start, turn.stop)]
            own = total(intersection(span, union(truth[turn.speaker])))
            rows.append((turn.confidence, total(intersection(span, speech)), own))
    confidence, spoken, right = np.array(rows).T
    sure, wrong = confidence >= SURE_FROM, spoken - right
    return ConfidenceScores(
        sure=_share(spoken[sure], spoken),
        right_when_sure=_share(right[sure], spoken[sure]),
        wrong=_share(wrong, spoken),
        wrong_marked=_share(wrong[confidence < DOUBTFUL_BELOW], wrong),
    )


def _share(part: Floats, whole: Floats) -> float:
    return float(100 * part.sum() / whole.sum()) if whole.sum() else math.nan


def measure(sets: Sets, report: Report) -> None:
    hard, by_kind = talks_of(sets, sets.hard), defaultdict(list)
    for talk in hard:
        by_kind[talk.path.stem].append(talk)
    report.table("Talk", "Error", "Named", "Talks whose voices are right")
    right_in_all = 0
    for kind, talks in by_kind.items():
        score = TimelineScore.pooled(compare_timelines(talk.found, talk.reference, talk.members) for talk in talks)
        turns = [turn for talk in talks for turn in talk.found]
        named = 100 * sum(turn.seconds for turn in turns if turn.speaker) / sum(turn.seconds for turn in turns)
        right_in_all += (right := sum(map(are_voices_right, talks)))
        report.row(f"`{kind}`", score.error, named, f"{right} of {len(talks)}")
    report.row("All", None, None, f"{right_in_all} of {len(hard)}")

    report.table("Turns", "Sure", "Right when sure", "Wrong", "Wrong that is marked doubtful")
    others = {"Room talks": sets.rooms, "AMI meetings": sets.meetings}
    report.row("Hard talks", *confidence_scores(hard))
    for label in filter(others.get, others):
        report.row(label, *confidence_scores(talks_of(sets, others[label])))
