"""Who spoke when, as a value. Times are seconds from the start of the recording."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from msid_core.errors import ParameterError
from msid_core.parameters import Parameters
from msid_core.timelines.spans import Span, gaps, intersection, overlaps, total, union

if TYPE_CHECKING:
    from matplotlib.axes import Axes

UNKNOWN_VOICE = "unknown voice"
SHORTEST_EDIT_SECONDS = 0.01

_OVERLAPPING = -math.ulp(0)
"""A collar that joins turns which overlap, and leaves those that only touch."""


class Talker(NamedTuple):
    """A named person, or one of a recording's unknown voices."""

    speaker: str | None
    voice: int | None = None

    @property
    def label(self) -> str:
        """The name, or for example "unknown voice 2"."""
        return self.speaker or (f"{UNKNOWN_VOICE} {self.voice}" if self.voice else UNKNOWN_VOICE)


@dataclass(frozen=True)
class Turn:
    """One talker's speech from `start` to `stop`, in seconds.

    Attributes:
        speaker: A name, or None for a voice that isn't in the bank.
        confidence: From 0 to 1. It is 1 for a turn made by hand or read from labels.
        edited: Whether a person made or corrected this turn.
        voice: For a voice that isn't in the bank, its number among the recording's unknown voices, from 1.
        closest: For such a voice, the member whom it resembles most.
    """

    speaker: str | None
    start: float
    stop: float
    confidence: float = 1.0
    edited: bool = False
    voice: int | None = None
    closest: str | None = None

    @property
    def label(self) -> str:
        """The speaker's name, or "unknown voice"."""
        return self.speaker or UNKNOWN_VOICE

    @property
    def talker(self) -> Talker:
        """Whose it is, with unknown voices told apart."""
        return Talker(self.speaker, self.voice)

    @property
    def seconds(self) -> float:
        """Its length."""
        return self.stop - self.start

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("edited", "voice", "closest") or value}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Turn:
        speaker = None if saved["speaker"] is None else str(saved["speaker"])
        confidence = float(saved.get("confidence", 1))
        if not 0 <= confidence <= 1:
            raise ValueError(f"{confidence} is not a confidence")
        turn = cls(speaker, *_checked(saved["start"], saved["stop"]), confidence, bool(saved.get("edited")))
        if speaker is not None:
            return turn
        voice = saved.get("voice")
        if voice is not None and not (isinstance(voice, int) and voice >= 1):
            raise ValueError(f"{voice} is not the number of a voice")
        return replace(turn, voice=voice, closest=str(saved["closest"]) if saved.get("closest") else None)

    def to_millisecond(self) -> Turn:
        return replace(self, start=_to_millisecond(self.start), stop=_to_millisecond(self.stop))

    def given_to(self, speaker: str | Talker | None) -> Turn:
        if isinstance(speaker, Talker):
            closest = self.closest if speaker == self.talker else None
            return replace(self, speaker=speaker.speaker, voice=speaker.voice, closest=closest)
        # Only a turn that stays unknown keeps its voice.
        return self if speaker == self.speaker else replace(self, speaker=speaker, voice=None, closest=None)


@dataclass(frozen=True)
class Timeline(Sequence[Turn]):
    """The turns of one recording in order of their starts, and how they were found.

    It is a sequence of turns, so one without any is false. It never changes: every verb returns a new timeline.
    Different talkers' turns may overlap. One talker's may touch, and are joined if they overlap. Unknown voices
    are told apart by `Turn.voice`, but count as one talker in `by_speaker`, `overlap` and `solo`.

    Attributes:
        seconds: The recording's length.
        parameters: The settings that were asked for, or None for labels from elsewhere.
        method: The method that answered, which may not be the one that was asked for.
        complete: False while the end of the recording hasn't been analysed.
        note: What a reader should know of how it was made.
        edited_spans: The stretches that were corrected by hand. `with_edits_of` carries them to a new timeline.
        scored_spans: For reference labels, the only stretches that are to be scored, as a UEM file or NOSCORE lines
            give them. None for all.
    """

    turns: Sequence[Turn] = ()
    seconds: float = 0.0
    _: KW_ONLY
    parameters: Parameters | None = None
    method: str | None = None
    complete: bool = True
    note: str | None = None
    edited_spans: tuple[Span, ...] = ()
    scored_spans: tuple[Span, ...] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "turns", tuple(joined(self.turns, _OVERLAPPING)))

    def __len__(self) -> int:
        return len(self.turns)

    def __iter__(self) -> Iterator[Turn]:
        return iter(self.turns)

    @overload
    def __getitem__(self, index: int) -> Turn: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Turn]: ...
    def __getitem__(self, index: int | slice) -> Turn | Sequence[Turn]:
        return self.turns[index]

    @cached_property
    def by_speaker(self) -> Mapping[str | None, Sequence[Turn]]:
        """Each talker's turns, in order of first appearance. None stands for unknown voices."""
        lanes: dict[str | None, list[Turn]] = {}
        for turn in self.turns:
            lanes.setdefault(turn.speaker, []).append(turn)
        return lanes

    @cached_property
    def by_talker(self) -> Mapping[Talker, Sequence[Turn]]:
        """As `by_speaker`, with each unknown voice by itself."""
        lanes: dict[Talker, list[Turn]] = {}
        for turn in self.turns:
            lanes.setdefault(turn.talker, []).append(turn)
        return lanes

    @property
    def talk_seconds(self) -> dict[str, float]:
        """Each named speaker's total, most first."""
        totals = {name: sum(turn.seconds for turn in turns) for name, turns in self.by_speaker.items() if name}
        return dict(sorted(totals.items(), key=lambda item: -item[1]))

    @property
    def corrections(self) -> list[Turn]:
        """The turns that a person made or corrected."""
        return [turn for turn in self.turns if turn.edited]

    @property
    def provenance(self) -> str:
        """How the turns were found, in a line."""
        used = self.parameters and self.parameters.describe(self.method)
        return "; ".join(str(part) for part in (used, self.edited_spans and "corrected by hand", self.note) if part)

    def at(self, seconds: float) -> list[Turn]:
        """The turns under way at that time."""
        return [turn for turn in self.turns if turn.start <= seconds < turn.stop]

    def speech(self) -> list[Span]:
        """Where anyone talks."""
        return union(_spans(self.turns))

    def overlap(self) -> list[Span]:
        """Where two or more talk at once.

        Ann      |--------|
        Bob            |------|
        overlap        |--|
        """
        return overlaps(span for turns in self.by_speaker.values() for span in union(_spans(turns)))

    def solo(self, speaker: str | None) -> list[Span]:
        """Where this talker is the only one."""
        others = union(_spans(turn for turn in self.turns if turn.speaker != speaker))
        return intersection(union(_spans(self.by_speaker.get(speaker, ()))), gaps(others))

    def crop(self, start: float, stop: float) -> Timeline:
        """The parts of the turns that lie between two times. Times still count from the start of the recording."""
        edited_spans = tuple(intersection(self.edited_spans, [(start, stop)]))
        return replace(self, turns=self._within([(start, stop)]), edited_spans=edited_spans)

    def support(self, collar: float = 0.0) -> Timeline:
        """With each talker's pauses of up to `collar` seconds bridged.

        before  |---| |--|     |---|
        after   |--------|     |---|
        """
        return replace(self, turns=joined(self.turns, collar))

    def rename(self, names: Mapping[str | None, str | None]) -> Timeline:
        """With talkers renamed as `{old: new}`. Giving two the same name merges them."""

        def renamed(turn: Turn) -> Turn:
            if turn.closest is not None:
                turn = replace(turn, closest=names.get(turn.closest, turn.closest))
            return turn.given_to(names.get(turn.speaker, turn.speaker))

        return replace(self, turns=[renamed(turn) for turn in self])

    def with_one_unknown_voice(self) -> Timeline:
        """With the unknown voices no longer told apart, as verdicts, statistics, labels and scores count them."""
        if all(turn.voice is None for turn in self):
            return self
        return replace(self, turns=[replace(t, voice=None, closest=None) if t.speaker is None else t for t in self])

    def with_voices_named(self) -> Timeline:
        """With each unknown voice under its label as if that were a name, so that everything counts it by itself."""
        if None not in self.by_speaker:
            return self
        return replace(self, turns=[turn if turn.speaker else turn.given_to(turn.talker.label) for turn in self])

    def numbered_as_in(self, earlier: Timeline) -> Timeline:
        """With each unknown voice under the number that its speech had in `earlier`, or else the lowest free one."""
        old, new = earlier._spans_by_voice(), self._spans_by_voice()
        shared = [(total(intersection(new[one], old[other])), one, other) for one in new for other in old]
        numbers: dict[int, int] = {}
        for seconds, one, other in sorted(shared, reverse=True):
            if seconds and one not in numbers and other not in numbers.values():
                numbers[one] = other
        free = (number for number in count(1) if number not in old)
        numbers |= {voice: next(free) for voice in sorted(new.keys() - numbers.keys())}
        if all(voice == number for voice, number in numbers.items()):
            return self
        return replace(self, turns=[replace(turn, voice=numbers[turn.voice]) if turn.voice else turn for turn in self])

    def without_overlap(self) -> Timeline:
        """One talker at a time: whoever began first keeps the floor until their turn ends.

        before  Ann |--------|       after  Ann |--------|
                Bob   |-|  |-----|          Bob          |---|
        """
        kept: list[Turn] = []
        for turn in sorted(self.turns, key=lambda turn: (turn.start, -turn.stop)):
            taken_until = kept[-1].stop if kept else turn.start
            if turn.stop > taken_until:
                kept.append(replace(turn, start=taken_until) if turn.start < taken_until else turn)
        return replace(self, turns=kept)

    def add(self, speaker: str | Talker | None, start: float, stop: float) -> Timeline:
        """With a turn drawn by hand."""
        return self._edit([], [Turn(None, start, stop).to_millisecond().given_to(speaker)])

    def delete(self, turn: Turn | Collection[Turn]) -> Timeline:
        """Without this turn, or these."""
        return self._edit(_listed(turn), [])

    def reassign(self, turn: Turn | Collection[Turn], speaker: str | Talker | None) -> Timeline:
        """With this turn, or these, given to another talker."""
        return self._edit(_listed(turn), [each.given_to(speaker) for each in _listed(turn)])

    def confirm(self, turn: Turn | Collection[Turn]) -> Timeline:
        """With this turn, or these, marked as checked by a person."""
        return self._edit(_listed(turn), _listed(turn))

    def merge(self, turns: Collection[Turn]) -> Timeline:
        """With each talker's among these turns made into one, which covers the time between them.

        before  |---| |--|     |---|
        after   |------------------|
        """
        return self._edit(turns, joined(turns, math.inf))

    def split(self, turn: Turn, seconds: float) -> Timeline:
        """With this turn cut in two at that time."""
        return self._edit(
            [turn], [replace(turn, stop=_to_millisecond(seconds)), replace(turn, start=_to_millisecond(seconds))]
        )

    def move_edge(self, turn: Turn, *, start: float | None = None, stop: float | None = None) -> Timeline:
        """With this turn's start, its stop or both moved."""
        start = turn.start if start is None else _to_millisecond(start)
        stop = turn.stop if stop is None else _to_millisecond(stop)
        return self._edit([turn], [replace(turn, start=start, stop=stop)])

    def with_edits_of(self, earlier: Timeline) -> Timeline:
        """This newly computed timeline, except that each stretch corrected in `earlier` stays as it was left there."""
        if not (spans := earlier.edited_spans):
            return self
        kept = earlier._within(spans)
        # A turn that only crosses a corrected stretch is cut at its edges, and has to be joined again.
        computed = joined([*self._within(gaps(spans)), *(turn for turn in kept if not turn.edited)], 0)
        turns = [*computed, *(turn for turn in kept if turn.edited)]
        return replace(self, turns=turns, edited_spans=tuple(union([*self.edited_spans, *spans])))

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each turn, with its fields, its `label` and its `seconds`."""
        return [{"label": turn.talker.label, **vars(turn), "seconds": turn.seconds} for turn in self.turns]

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw a lane for each talker into `ax`, or into a new pyplot figure."""
        from msid_core.export.figure import plot_timeline  # Figures are built on this module, and import matplotlib.

        return plot_timeline(self, ax)

    def _repr_png_(self) -> bytes:
        from msid_core.export.figure import timeline_png

        return timeline_png(self)

    def __repr__(self) -> str:
        return f"<Timeline of {self.seconds:.1f} s: {len(self)} turn(s) by {len(self.by_talker)} talker(s)>"

    def to_json(self) -> dict[str, Any]:
        """Everything in it, as plain values."""
        return {
            "seconds": self.seconds,
            "method": self.method,
            "parameters": self.parameters and self.parameters.to_json(),
            "complete": self.complete,
            "note": self.note,
            "turns": [turn.to_json() for turn in self.turns],
            "edited_spans": [list(span) for span in self.edited_spans],
            **({} if self.scored_spans is None else {"scored_spans": [list(span) for span in self.scored_spans]}),
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Timeline:
        """The reverse of `to_json`. Damage raises KeyError, TypeError or ValueError."""
        return cls(
            [Turn.from_json(turn) for turn in saved["turns"]],
            float(saved["seconds"]),
            parameters=saved["parameters"] and Parameters.from_json(saved["parameters"]),
            method=saved["method"] and str(saved["method"]),
            complete=bool(saved["complete"]),
            note=saved["note"] and str(saved["note"]),
            edited_spans=_checked_spans(saved["edited_spans"]),
            scored_spans=None if saved.get("scored_spans") is None else _checked_spans(saved["scored_spans"]),
        )

    def _within(self, spans: Sequence[Span]) -> list[Turn]:
        """`spans` are in order, and there is at least one."""
        first, last = spans[0][0], spans[-1][1]
        return [
            turn if (start, stop) == (turn.start, turn.stop) else replace(turn, start=start, stop=stop)
            for turn in self.turns
            if turn.stop > first and turn.start < last
            for start, stop in intersection([(turn.start, turn.stop)], spans)
        ]

    def _spans_by_voice(self) -> dict[int, list[Span]]:
        return {talker.voice: _spans(turns) for talker, turns in self.by_talker.items() if talker.voice}

    def _edit(self, old: Collection[Turn], new: Iterable[Turn]) -> Timeline:
        gone = set(old)
        turns = [turn for turn in self.turns if turn not in gone]
        if len(turns) + len(gone) != len(self.turns):
            raise ParameterError("That turn is no longer in the timeline")
        made = [
            replace(turn, start=max(turn.start, 0.0), stop=min(turn.stop, self.seconds), confidence=1.0, edited=True)
            for turn in new
        ]
        if not all(round(turn.seconds, 6) >= SHORTEST_EDIT_SECONDS for turn in made):
            raise ParameterError(f"A turn must last at least {SHORTEST_EDIT_SECONDS:g} s inside the recording")
        turns = joined([*turns, *made], _OVERLAPPING)
        touched = _spans([*gone, *(turn for turn in turns if turn.edited)])
        return replace(self, turns=turns, edited_spans=tuple(union([*self.edited_spans, *touched])))


def joined(turns: Iterable[Turn], collar: float) -> list[Turn]:
    """In order of their starts, with each voice's turns joined where at most `collar` seconds lie between them."""
    result: list[Turn] = []
    latest: dict[tuple[str | None, int | None], int] = {}
    for turn in sorted(turns, key=lambda turn: turn.start):
        if turn.stop <= turn.start:
            continue
        talker = turn.speaker, turn.voice
        index = latest.get(talker)
        if index is None or turn.start - result[index].stop > collar:
            latest[talker] = len(result)
            result.append(turn)
            continue
        first = result[index]
        edited = first.edited or turn.edited
        mean = (first.confidence * first.seconds + turn.confidence * turn.seconds) / (first.seconds + turn.seconds)
        confidence = 1.0 if edited else mean
        result[index] = replace(first, stop=max(first.stop, turn.stop), confidence=confidence, edited=edited)
    return result


def _listed(turn: Turn | Collection[Turn]) -> Collection[Turn]:
    return [turn] if isinstance(turn, Turn) else turn


def _to_millisecond(seconds: float) -> float:
    return round(seconds, 3)


def _spans(turns: Iterable[Turn]) -> list[Span]:
    return [(turn.start, turn.stop) for turn in turns]


def _checked_spans(saved: Iterable[Any]) -> tuple[Span, ...]:
    return tuple(union(_checked(*span) for span in saved))


def _checked(start: Any, stop: Any) -> Span:
    if not 0 <= float(start) < float(stop) < math.inf:
        raise ValueError(f"{start} to {stop} is not a stretch of time")
    return float(start), float(stop)
