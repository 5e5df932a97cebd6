"""Bringing a bank into line with the corrections to one recording's timeline."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from msid_core.bank.bank import Bank, Speaker
from msid_core.bank.changes import cut_from_clips
from msid_core.bank.clips import read_speech
from msid_core.bank.enrolment import add_clips, train_speaker, with_speakers
from msid_core.bank.excerpts import MIN_SPEECH_SECONDS, speech_excerpt, speech_seconds
from msid_core.bank.origin import Origin
from msid_core.bank.store import Edit, OnChange, editing
from msid_core.conversations.corrections import KeyedTimeline
from msid_core.parallel import Progress, no_progress
from msid_core.sound.recording import Recording
from msid_core.timelines.spans import Span, gaps, intersection, total, union
from msid_core.timelines.timeline import SHORTEST_EDIT_SECONDS


@dataclass
class Learnt:
    """What learning did. Amounts are seconds of the recording, by name."""

    added: dict[str, float] = field(default_factory=dict)
    taken_back: dict[str, float] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)
    """Those who had too little speech left once it was taken back."""
    recognised: list[str] = field(default_factory=list)
    """Those whom the corrections knew by another id, which the bank now has too."""
    too_little: list[str] = field(default_factory=list)
    """Those whose new turns hold too little speech of theirs alone."""


def learn(
    path: Path,
    recording: Recording,
    corrections: KeyedTimeline,
    *,
    only: str | None = None,
    overlap: Sequence[Span] = (),
    fingerprints: Collection[str] = (),
    progress: Progress = no_progress,
    on_change: OnChange = None,
) -> tuple[Bank, Learnt]:
    """Give each speaker the corrected turns that they lack, and take back learnt speech that is now someone else's.

    It is one change to the bank. Speech that was enrolled in any other way is never added again, and never taken.

    Args:
        path: The bank's folder, which is made if it is new.
        recording: The recording that was corrected.
        corrections: Someone whom the bank doesn't know joins the speaker of their name, or becomes a new one.
        only: The one name that is to gain speech. Others may still lose what was given away.
        overlap: Where two talk at once although the corrections don't show it. It isn't learnt.
        fingerprints: Those that the recording had before, as an unsaved take for example.
        progress: Called with the fraction done and the current step.
        on_change: Called with the `Change`, which `revert` undoes.
    """
    with editing(path) as edit:
        corrections = corrections.following(edit.bank)
        learner = _Learner(edit, recording, corrections, only, overlap, {recording.fingerprint, *fingerprints})
        taught = (turn.speaker for turn in corrections.named.corrections if turn.speaker)
        names = list(dict.fromkeys([*edit.bank.names, *taught]))
        changed: dict[str, Speaker | None] = {}
        for done, name in enumerate(names):
            progress(done / len(names), f"Learning {name}")
            known = edit.bank.speaker(name) if name in edit.bank.names else None
            if (speaker := learner.revise(name, known)) is not known:
                changed[name] = speaker
        if not changed:
            return edit.bank, learner.learnt
        bank = edit.commit(lambda now: with_speakers(edit.bank, now, changed), "Learn from the corrections", on_change)
    return bank, learner.learnt


def namesakes(bank: Bank, corrections: KeyedTimeline) -> list[str]:
    """The names of corrected turns that the bank has, but for someone whom it doesn't know to be the same person."""
    keys = (turn.speaker for turn in corrections.by_id.corrections if turn.speaker)
    return sorted({corrections.names[key] for key in keys if key not in bank.by_id} & set(bank.names))


@dataclass
class _Learner:
    edit: Edit
    recording: Recording
    corrections: KeyedTimeline
    only: str | None
    overlap: Sequence[Span]
    fingerprints: Collection[str]
    learnt: Learnt = field(default_factory=Learnt)

    def revise(self, name: str, known: Speaker | None) -> Speaker | None:
        """The speaker as they should be: `known` itself if nothing changes, and None if they go."""
        may_gain = self.only in (None, name)
        origins = {
            file: origin
            for file, origin in (known.origins if known else {}).items()
            if origin.recording in self.fingerprints
        }
        clips = list(known.audio_files) if known else []
        if cuts := self._cuts(name, origins):
            clips = cut_from_clips(self.edit, clips, cuts)
            self.learnt.taken_back[name] = total(span for spans in cuts.values() for span in spans)
        new = self._new_speech(name, origins.values()) if may_gain else []
        excerpt = speech_excerpt(self.recording, new)
        added: list[str] = []
        if excerpt:
            excerpt.origin = replace(excerpt.origin, learnt=True)
            if added := list(add_clips(self.edit, clips, [(excerpt, excerpt, excerpt.frames())])):
                self.learnt.added[name] = excerpt.seconds
        elif new:
            self.learnt.too_little.append(name)
        if not (cuts or added):
            return known and self._with_ids(known)
        speech = read_speech(map(self.edit.path_of, [*clips, *added]))
        is_all_learnt = all(file in self.edit.origins and self.edit.origins[file].learnt for file in clips)
        if is_all_learnt and speech_seconds(speech) < MIN_SPEECH_SECONDS:
            self.learnt.removed.append(name)
            return None
        return self._with_ids(train_speaker(self.edit, name, [*clips, *added], speech))

    def _cuts(self, name: str, origins: dict[str, Origin]) -> dict[str, list[Span]]:
        """Where this speaker's learnt clips hold what has since been given to others, in seconds of each clip."""
        if not origins:
            return {}
        given_away = union((t.start, t.stop) for t in self.corrections.named.corrections if t.speaker != name)
        cuts = {file: _without_slivers(each.in_clip(given_away)) for file, each in origins.items() if each.learnt}
        return {file: spans for file, spans in cuts.items() if spans}

    def _new_speech(self, name: str, origins: Collection[Origin]) -> list[Span]:
        """This speaker's corrected turns, where nobody else talks and their clips don't hold them already."""
        timeline = self.corrections.named
        own = union((turn.start, turn.stop) for turn in timeline.by_speaker.get(name, ()) if turn.edited)
        if not own:
            return []
        held = (span for origin in origins for span in origin.spans)
        alone = intersection(own, timeline.solo(name))
        return _without_slivers(intersection(alone, gaps(union([*held, *self.overlap]))))

    def _with_ids(self, speaker: Speaker) -> Speaker:
        """The corrections' ids for this name become the speaker's too, so that those turns follow them from now on."""
        keys = {turn.speaker for turn in self.corrections.by_id.corrections if turn.speaker}
        unknown = sorted(keys - self.edit.bank.by_id.keys())
        ids = [key for key in unknown if self.corrections.names[key] == speaker.name]
        if not ids or self.only not in (None, speaker.name):
            return speaker
        self.learnt.recognised.append(speaker.name)
        return replace(speaker, ids=(*speaker.ids, *ids))


def _without_slivers(spans: Sequence[Span]) -> list[Span]:
    """Rounding leaves these between stretches that were meant to touch."""
    return [(start, stop) for start, stop in spans if stop - start > SHORTEST_EDIT_SECONDS]
