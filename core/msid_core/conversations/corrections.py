"""Timelines whose turns belong to speakers, and not to the spelling of their names."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from msid_core.bank.bank import Bank
from msid_core.bank.identity import new_id, once_called
from msid_core.timelines.timeline import Timeline

_NOT_ENROLLED = "new-"
"""Begins the id of someone who was in no bank when they were given a turn."""


@dataclass(frozen=True, eq=False)
class KeyedTimeline:
    """Corrections or reference labels, which follow their speakers through renames and merges.

    Attributes:
        by_id: The timeline, with each speaker's id in place of their name.
        names: What each id was last called, which is what shows under a bank that doesn't have it. A workspace
            before format 3 has none: its names stand in for ids until `identified_in` is given its bank.
        hid_overlap: Whether any correction was made while turns couldn't overlap, so that a second talker was hidden.
    """

    by_id: Timeline = field(default_factory=Timeline)
    names: Mapping[str, str] = field(default_factory=dict)
    hid_overlap: bool = False

    @cached_property
    def named(self) -> Timeline:
        """As it is shown."""
        return self.by_id.rename(dict(self.names.items()))

    @property
    def has_edits(self) -> bool:
        return bool(self.by_id.edited_spans)

    def says_the_same_as(self, other: KeyedTimeline) -> bool:
        """Whether the same people have the same turns, whatever they are called."""
        return self is other or _content(self.by_id) == _content(other.by_id)

    def looks_like(self, other: KeyedTimeline) -> bool:
        """Whether the same names have the same turns."""
        return _content(self.named) == _content(other.named)

    def revised(self, named: Timeline, bank: Bank | None) -> KeyedTimeline:
        """A timeline that was made from `self.named` while this bank was open.

        A turn that is as it was keeps its speaker, even if the bank has someone else of that name.
        """
        ids = {name: key for key, name in self.names.items()}
        ids |= {speaker.name: speaker.id for speaker in bank.speakers} if bank else {}
        ids |= {name: _NOT_ENROLLED + new_id() for name in named.by_speaker if name and name not in ids}
        unchanged = {(self.names[t.speaker], t.start, t.stop): t.speaker for t in self.by_id if t.speaker}
        turns, names = [], {}
        for turn in named:
            if turn.speaker:
                key = unchanged.get((turn.speaker, turn.start, turn.stop), ids[turn.speaker])
                names[key] = turn.speaker
                turn = replace(turn, speaker=key)
            # A closest member is a guess of one bank's, and its name would go stale.
            turns.append(replace(turn, closest=None) if turn.closest else turn)
        return replace(self, by_id=replace(named, turns=turns), names=names)

    def corrected(self, timeline: Timeline, bank: Bank | None, *, hides_overlap: bool = False) -> KeyedTimeline:
        """The corrected stretches of a timeline that had these corrections laid over it, and was corrected further."""
        return replace(
            self.revised(_corrected_stretches(timeline), bank), hid_overlap=self.hid_overlap or hides_overlap
        )

    def trimmed(self) -> KeyedTimeline:
        """Without the turns outside the corrected stretches, which workspaces before format 3 held too."""
        return replace(self, by_id=_corrected_stretches(self.by_id))

    def laid_over(self, other: KeyedTimeline) -> KeyedTimeline:
        """Both sets of corrections. Where both corrected a stretch, this one's stay."""
        names = {**other.names, **self.names}
        return KeyedTimeline(other.by_id.with_edits_of(self.by_id), names, self.hid_overlap or other.hid_overlap)

    def following(self, bank: Bank | None) -> KeyedTimeline:
        """With the bank's speakers called what they are called there."""
        known = bank.by_id if bank else {}
        names = {key: known[key].name if key in known else name for key, name in self.names.items()}
        return self if names == self.names else replace(self, names=names)

    def with_enrolled(self, bank: Bank, names: Collection[str]) -> KeyedTimeline:
        """With those who were in no bank taken for the speakers just enrolled under their names.

        So are those of another bank in reference labels, which are scored by name. In corrections they never are.
        """
        unknown = (key for key in self.names if key not in bank.by_id)
        waiting = (key for key in unknown if key.startswith(_NOT_ENROLLED) or not self.has_edits)
        found = {key: bank.speaker(self.names[key]).id for key in waiting if self.names[key] in names}
        return self._with_ids(found) if found else self

    def identified_in(self, bank: Bank | None) -> KeyedTimeline:
        """With ids for the speakers who were saved by name alone, from the bank that they were saved with."""
        found = {}
        for name in filter(None, self.by_id.by_speaker.keys() - self.names.keys()):
            speaker = once_called(bank, name) if bank else None
            found[name] = speaker.id if speaker else _NOT_ENROLLED + new_id()
        return (self._with_ids(found) if found else self).following(bank)

    def _with_ids(self, ids: Mapping[str, str]) -> KeyedTimeline:
        names = {ids.get(key, key): self.names.get(key, key) for key in self.by_id.by_speaker if key}
        return replace(self, by_id=self.by_id.rename(dict(ids.items())), names=names)

    def to_json(self) -> dict[str, Any]:
        """As a timeline's, with a `speaker_id` beside each name."""
        saved = self.by_id.to_json()
        for turn in saved["turns"]:
            if (key := turn["speaker"]) in self.names:
                turn.update(speaker=self.names[key], speaker_id=key)
        return saved | {"hid_overlap": self.hid_overlap}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> KeyedTimeline:
        """The reverse of `to_json`. Damage raises KeyError, TypeError or ValueError."""
        names = {str(turn["speaker_id"]): str(turn["speaker"]) for turn in saved["turns"] if "speaker_id" in turn}
        turns = [{**turn, "speaker": turn.get("speaker_id", turn["speaker"])} for turn in saved["turns"]]
        by_id = Timeline.from_json({**saved, "turns": turns})
        last_hid_overlap = by_id.parameters is not None and not by_id.parameters.overlap
        return cls(by_id, names, bool(saved.get("hid_overlap", last_hid_overlap)))


def _corrected_stretches(timeline: Timeline) -> Timeline:
    return Timeline(seconds=timeline.seconds).with_edits_of(timeline)


def _content(timeline: Timeline) -> object:
    return {(t.speaker, t.voice, t.start, t.stop, t.edited) for t in timeline}, timeline.edited_spans
