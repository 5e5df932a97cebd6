"""How far a timeline is from reference labels."""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from msid_core.conversations.spelling import in_bank_spelling
from msid_core.sound.channels import FRAMES_PER_SECOND
from msid_core.timelines.spans import Span, intersection, total, union
from msid_core.timelines.timeline import UNKNOWN_VOICE, Timeline, Turn

type ErrorKind = Literal["missed", "false", "misnamed"]
type _Talker = str | int
"""A name, or an unknown voice's number, which is 0 where such voices aren't told apart."""
type _Speech = dict[_Talker, list[Span]]


class Difference(NamedTuple):
    """A stretch, in seconds, in which one talker is missed, false or misnamed."""

    kind: ErrorKind
    start: float
    stop: float


@dataclass(frozen=True)
class TimelineScore:
    """Identification error by component, and overlap F1. There is no collar, and overlapping speech counts.

    The fields are seconds of speaker time, so `+` and `pooled` weight files by their speech. The properties are in
    percent, and are NaN when there is nothing to divide by. If `is_matched`, the labels were matched to the voices
    found, and the error is the diarisation error.
    """

    reference_seconds: float = 0.0
    missed_seconds: float = 0.0
    false_seconds: float = 0.0
    misnamed_seconds: float = 0.0
    reference_overlap_seconds: float = 0.0
    found_overlap_seconds: float = 0.0
    shared_overlap_seconds: float = 0.0
    is_matched: bool = False

    def __add__(self, other: TimelineScore) -> TimelineScore:
        names = [each.name for each in fields(self) if each.name.endswith("_seconds")]
        sums = {name: getattr(self, name) + getattr(other, name) for name in names}
        return TimelineScore(**sums, is_matched=self.is_matched or other.is_matched)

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
        kind = "Diarisation" if self.is_matched else "Identification"
        return f"{kind} error {self.error:.1f}% ({parts}){overlap}"

    def to_json(self) -> dict[str, Any]:
        percents = {key: getattr(self, key) for key in ("error", "missed", "false", "misnamed", "overlap_f1")}
        return {key: None if math.isnan(value) else value for key, value in percents.items()} | vars(self)


def compare_timelines(
    found: Timeline, reference: Timeline, names: Collection[str] | None = None, *, match: bool = False
) -> TimelineScore:
    """Score a timeline against reference labels, within their `scored_spans` if they have any.

    Args:
        found: The timeline to judge.
        reference: The truth, as from `read_labels`.
        names: Those who are enrolled. Everyone else in the reference counts as one unknown voice.
        match: Give everyone else a voice of their own instead, as `match_voices` pairs them. When no label is among
            `names`, the result is the usual diarisation error.
    """
    errors = dict.fromkeys(("missed", "false", "misnamed"), 0.0)
    reference_seconds = 0.0
    for (start, stop), talkers, counts in _stretches(found, reference, names, match):
        reference_seconds += talkers * (stop - start)
        for kind, count in counts.items():
            errors[kind] += count * (stop - start)
    # Matching tells the unknown voices apart, so two of them at once are an overlap.
    sides = (each.with_voices_named() if match else each for each in (reference, found))
    true, claimed = (_in_frames(_scored(each.overlap(), reference)) for each in sides)
    overlaps = total(true), total(claimed), total(intersection(true, claimed))
    return TimelineScore(reference_seconds, errors["missed"], errors["false"], errors["misnamed"], *overlaps, match)


def differences(
    found: Timeline, reference: Timeline, names: Collection[str] | None = None, *, match: bool = False
) -> list[Difference]:
    """The stretches that `compare_timelines` counts as errors, in order of their starts."""
    spans: dict[ErrorKind, list[Span]] = {}
    for span, _, counts in _stretches(found, reference, names, match):
        for kind in filter(counts.__getitem__, counts):
            spans.setdefault(kind, []).append(span)
    return sorted((Difference(kind, *span) for kind in spans for span in union(spans[kind])), key=lambda d: d.start)


def match_voices(found: Timeline, reference: Timeline, names: Collection[str] | None = None) -> dict[str, str]:
    """Pair the labels that aren't enrolled with the voices found, one to one, so that they share the most time.

    Args:
        found: The timeline to judge. Each of its unknown voices can be paired, and so can a member whom no label names.
        reference: The truth, as from `read_labels`.
        names: Those who are enrolled, whose labels keep their meaning. By default, those named in `found`.

    Returns:
        The voice for each label. A label that is left over, or shares no time with a free voice, has none.

    Example:
        >>> match_voices(timeline("talk.wav", bank), read_labels("talk.rttm"), bank.names)
        {'spk_a': 'Voice 2', 'spk_b': 'unknown voice 1'}
    """
    names = list(found.talk_seconds) if names is None else names
    pairs = _best_pairs(_speech(in_bank_spelling(reference, names), reference), _speech(found, reference), names)
    return {_label(label): _label(voice) for label, voice in pairs.items()}


def describe_matches(matches: Mapping[str, str], strangers: Iterable[str]) -> str:
    """The result of `match_voices` in words, for the labels that aren't in the bank."""
    pairs = [f"{label} = {matches.get(label, 'no voice')}" for label in dict.fromkeys([*strangers, *matches])]
    return f"matched: {', '.join(pairs)}" if pairs else "every label is in the bank, so none was matched"


def _best_pairs(true: _Speech, claimed: _Speech, names: Collection[str]) -> dict[_Talker, _Talker]:
    from scipy.optimize import linear_sum_assignment  # Slow to import.

    labels = [label for label in true if label not in names]
    voices = [voice for voice in claimed if not (voice in true and voice in names)]
    if not (labels and voices):
        return {}
    shared = [[total(intersection(true[label], claimed[voice])) for voice in voices] for label in labels]
    rows, columns = linear_sum_assignment(shared, maximize=True)
    return {labels[row]: voices[column] for row, column in zip(rows, columns, strict=True) if shared[row][column]}


def _label(talker: _Talker) -> str:
    if isinstance(talker, str):
        return talker
    return f"{UNKNOWN_VOICE} {talker}" if talker else UNKNOWN_VOICE


def _scored(spans: Iterable[Span], reference: Timeline) -> list[Span]:
    spans = union(spans)
    return spans if reference.scored_spans is None else intersection(spans, reference.scored_spans)


def _speech(turns: Iterable[Turn], reference: Timeline) -> _Speech:
    """Where each talker speaks, in the part that is scored."""
    spans: _Speech = {}
    for turn in turns:
        spans.setdefault(turn.speaker or turn.voice or 0, []).append((turn.start, turn.stop))
    return {talker: _scored(own, reference) for talker, own in spans.items()}


def _identities(
    found: Timeline, reference: Timeline, names: Collection[str] | None, match: bool
) -> list[tuple[bool, Hashable, list[Span]]]:
    """For each talker of both sides: whether they are the reference's, who they count as, and where they speak."""
    if match and names is None:
        names = list(found.talk_seconds)
    true = _speech(reference if names is None else in_bank_spelling(reference, names), reference)
    claimed = _speech(found, reference)
    pairs = _best_pairs(true, claimed, names or ()) if match else {}

    def of_label(label: _Talker) -> Hashable:
        if isinstance(label, str) and (names is None or label in names):
            return label
        return pairs.get(label, ("unmatched", label)) if match else None

    def of_voice(voice: _Talker) -> Hashable:
        return voice if match or isinstance(voice, str) else None

    return [
        *((True, of_label(label), spans) for label, spans in true.items()),
        *((False, of_voice(voice), spans) for voice, spans in claimed.items()),
    ]


def _stretches(
    found: Timeline, reference: Timeline, names: Collection[str] | None, match: bool
) -> Iterator[tuple[Span, int, dict[ErrorKind, int]]]:
    """Each stretch in which nobody starts or stops, with the number who really talk and the count of each error."""
    events = sorted(
        (
            (seconds, is_true, identity, step)
            for is_true, identity, spans in _identities(found, reference, names, match)
            for span in spans
            for seconds, step in zip(span, (1, -1), strict=True)
        ),
        key=lambda event: event[0],
    )
    talking = {is_true: Counter[Hashable]() for is_true in (True, False)}
    for (start, is_true, identity, step), (stop, *_) in pairwise(events):
        talking[is_true][identity] += step
        if stop > start:
            true, named = set(+talking[True]), set(+talking[False])
            extra = len(named) - len(true)
            misnamed = min(len(true), len(named)) - len(true & named)
            yield (start, stop), len(true), {"missed": max(-extra, 0), "false": max(extra, 0), "misnamed": misnamed}


def _in_frames(spans: list[Span]) -> list[Span]:
    def snap(seconds: float) -> float:
        return round(seconds * FRAMES_PER_SECOND) / FRAMES_PER_SECOND

    return union((snap(start), snap(stop)) for start, stop in spans)


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else math.nan
