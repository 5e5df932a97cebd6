"""How far a timeline is from reference labels."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from msid_core.conversations.labels import in_bank_spelling
from msid_core.sound.channels import FRAMES_PER_SECOND
from msid_core.timelines.spans import Span, intersection, total, union
from msid_core.timelines.timeline import Timeline

type ErrorKind = Literal["missed", "false", "misnamed"]


class Difference(NamedTuple):
    """A stretch, in seconds, in which one talker is missed, false or misnamed."""

    kind: ErrorKind
    start: float
    stop: float


@dataclass(frozen=True)
class TimelineScore:
    """Identification error by component, and overlap F1. There is no collar, and overlapping speech counts.

    The fields are seconds of speaker time, so `+` and `pooled` weight files by their speech. The properties are in
    percent, and are NaN when there is nothing to divide by.
    """

    reference_seconds: float = 0.0
    missed_seconds: float = 0.0
    false_seconds: float = 0.0
    misnamed_seconds: float = 0.0
    reference_overlap_seconds: float = 0.0
    found_overlap_seconds: float = 0.0
    shared_overlap_seconds: float = 0.0

    def __add__(self, other: TimelineScore) -> TimelineScore:
        return TimelineScore(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))

    @classmethod
    def pooled(cls, scores: Iterable[TimelineScore]) -> TimelineScore:
        """One score for several files."""
        return sum(scores, cls())

    @property
    def missed(self) -> float:
        """Speaker time of the reference for which the timeline has too few talkers."""
        return _percent(self.missed_seconds, self.reference_seconds)

    @property
    def false(self) -> float:
        """Speaker time of the timeline beyond the number who really talk."""
        return _percent(self.false_seconds, self.reference_seconds)

    @property
    def misnamed(self) -> float:
        """Speaker time given to the wrong person."""
        return _percent(self.misnamed_seconds, self.reference_seconds)

    @property
    def error(self) -> float:
        """The sum of the three, which can pass 100."""
        return self.missed + self.false + self.misnamed

    @property
    def overlap_f1(self) -> float:
        """How well the 10 ms frames with two or more talkers are found."""
        return _percent(2 * self.shared_overlap_seconds, self.reference_overlap_seconds + self.found_overlap_seconds)

    def __str__(self) -> str:
        parts = f"missed {self.missed:.1f}, false {self.false:.1f}, misnamed {self.misnamed:.1f}"
        overlap = "" if math.isnan(self.overlap_f1) else f", overlap F1 {self.overlap_f1:.1f}%"
        return f"Identification error {self.error:.1f}% ({parts}){overlap}"

    def to_json(self) -> dict[str, Any]:
        percents = {key: getattr(self, key) for key in ("error", "missed", "false", "misnamed", "overlap_f1")}
        return {key: None if math.isnan(value) else value for key, value in percents.items()} | vars(self)


def compare_timelines(found: Timeline, reference: Timeline, names: Collection[str] | None = None) -> TimelineScore:
    """Score a timeline against reference labels.

    Args:
        found: The timeline to judge.
        reference: The truth, as from `read_labels`.
        names: Those who are enrolled. Everyone else in the reference counts as one unknown voice.
    """
    errors = dict.fromkeys(("missed", "false", "misnamed"), 0.0)
    reference_seconds = 0.0
    for (start, stop), talkers, counts in _stretches(found, reference, names):
        reference_seconds += talkers * (stop - start)
        for kind, count in counts.items():
            errors[kind] += count * (stop - start)
    true, claimed = _in_frames(reference.overlap()), _in_frames(found.overlap())
    overlaps = total(true), total(claimed), total(intersection(true, claimed))
    return TimelineScore(reference_seconds, errors["missed"], errors["false"], errors["misnamed"], *overlaps)


def differences(found: Timeline, reference: Timeline, names: Collection[str] | None = None) -> list[Difference]:
    """The stretches that `compare_timelines` counts as errors, in order of their starts."""
    spans: dict[ErrorKind, list[Span]] = {}
    for span, _, counts in _stretches(found, reference, names):
        for kind in filter(counts.__getitem__, counts):
            spans.setdefault(kind, []).append(span)
    return sorted((Difference(kind, *span) for kind in spans for span in union(spans[kind])), key=lambda d: d.start)


def _stretches(
    found: Timeline, reference: Timeline, names: Collection[str] | None
) -> Iterator[tuple[Span, int, dict[ErrorKind, int]]]:
    """Each stretch in which nobody starts or stops, with the number who really talk and the count of each error."""
    if names is not None:
        reference = in_bank_spelling(reference, list(names))
        reference = reference.rename({label: None for label in reference.by_speaker if label not in names})
    events = sorted(
        (
            (seconds, side, turn.speaker, step)
            for side, timeline in enumerate((reference, found))
            for turn in timeline
            for seconds, step in ((turn.start, 1), (turn.stop, -1))
        ),
        key=lambda event: event[0],
    )
    talking: tuple[Counter[str | None], Counter[str | None]] = Counter(), Counter()
    for (start, side, speaker, step), (stop, *_) in pairwise(events):
        talking[side][speaker] += step
        if stop > start:
            true, named = (set(+counts) for counts in talking)
            extra, misnamed = len(named) - len(true), min(len(true), len(named)) - len(true & named)
            yield (start, stop), len(true), {"missed": max(-extra, 0), "false": max(extra, 0), "misnamed": misnamed}


def _in_frames(spans: list[Span]) -> list[Span]:
    def snap(seconds: float) -> float:
        return round(seconds * FRAMES_PER_SECOND) / FRAMES_PER_SECOND

    return union((snap(start), snap(stop)) for start, stop in spans)


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else math.nan
