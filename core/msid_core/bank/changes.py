"""Changes to the speakers and clips of a bank. Each reports a `Change`, which `revert` undoes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from msid_core import limits
from msid_core.arrays import Floats
from msid_core.bank.bank import Bank, Speaker
from msid_core.bank.clips import read_speech
from msid_core.bank.enrolment import digest, train_speaker, with_speakers
from msid_core.bank.excerpts import FADE_SECONDS
from msid_core.bank.index import BankOrPath
from msid_core.bank.store import Change, Edit, OnChange, editing, new_file_name, open_bank
from msid_core.checks import as_kind
from msid_core.errors import BankError
from msid_core.names import clean_name
from msid_core.sound.audio import flac_bytes
from msid_core.sound.recording import Recording


def create_bank(path: BankOrPath) -> Bank:
    """Make an empty bank, or return the bank that is already there."""
    with editing(path) as edit:
        return edit.commit(lambda bank: bank)


def rename_speaker(path: BankOrPath, name: str, new_name: str, *, on_change: OnChange = None) -> Bank:
    """Rename a speaker. Nothing needs training again.

    Args:
        path: The bank's folder.
        name: The present name.
        new_name: A name that no other speaker has.
        on_change: Called with the `Change`, which `revert` undoes.

    Returns:
        The bank as saved.
    """
    old, new_name = open_bank(path).speaker(name).name, clean_name(new_name)

    def renamed(bank: Bank) -> Bank:
        if new_name == old:
            return bank
        _refuse_taken(bank.path, bank.speakers, new_name)
        speaker = bank.speaker(old)
        return replace(bank, speakers=tuple(replace(s, name=new_name) if s is speaker else s for s in bank.speakers))

    with editing(path) as edit:
        return edit.commit(renamed, f"Rename {old}", on_change, {old: new_name})


def remove_speaker(path: BankOrPath, name: str, *, on_change: OnChange = None) -> Bank:
    """Delete a speaker's audio, and everything that was trained on it.

    Args:
        path: The bank's folder.
        name: The speaker.
        on_change: Called with the `Change`, which `revert` undoes.

    Returns:
        The bank as saved.
    """
    name = open_bank(path).speaker(name).name
    with editing(path) as edit:
        return _deal_clips(edit, {name: ()}, f"Remove {name}", on_change)


def remove_clip(path: BankOrPath, name: str, clip_file: str, *, on_change: OnChange = None) -> Bank:
    """Delete one of a speaker's clips, and train their GMM on the rest. A speaker goes with their last clip.

    Args:
        path: The bank's folder.
        name: The speaker.
        clip_file: A `file` from `list_clips`.
        on_change: Called with the `Change`, which `revert` undoes.

    Returns:
        The bank as saved.
    """
    with editing(path) as edit:
        speaker = edit.bank.speaker(name)
        rest = _clips_without(speaker, clip_file)
        return _deal_clips(edit, {speaker.name: rest}, f"Remove a clip of {speaker.name}", on_change)


def move_clip(path: BankOrPath, name: str, clip_file: str, to_name: str, *, on_change: OnChange = None) -> Bank:
    """Give one of a speaker's clips to another, and train both GMMs again. A speaker goes with their last clip.

    Args:
        path: The bank's folder.
        name: The speaker who has the clip.
        clip_file: A `file` from `list_clips`.
        to_name: The speaker who gets it, who may be new.
        on_change: Called with the `Change`, which `revert` undoes.

    Returns:
        The bank as saved.
    """
    with editing(path) as edit:
        speaker, to_name = edit.bank.speaker(name), clean_name(to_name)
        rest = _clips_without(speaker, clip_file)
        if to_name == speaker.name:
            return edit.bank
        clips = {speaker.name: rest, to_name: _clips_with(edit.bank, to_name, [clip_file])}
        return _deal_clips(edit, clips, f"Move a clip to {to_name}", on_change)


def cut_clips(
    path: BankOrPath, name: str, cuts: Mapping[str, Sequence[tuple[float, float]]], *, on_change: OnChange = None
) -> Bank:
    """Cut stretches out of a speaker's clips, and train their GMM on the rest. A clip with too little left is removed.

    Args:
        path: The bank's folder.
        name: The speaker.
        cuts: For each `file` from `list_clips`, the starts and stops in seconds of what is to go.
        on_change: Called with the `Change`, which `revert` undoes.

    Returns:
        The bank as saved.
    """
    with editing(path) as edit:
        speaker = edit.bank.speaker(name)
        for clip_file in cuts:
            _clips_without(speaker, clip_file)
        files = cut_from_clips(edit, speaker.audio_files, cuts)
        changed = {speaker.name: train_speaker(edit, speaker.name, files, read_speech(map(edit.path_of, files)))}
        return edit.commit(
            lambda now: with_speakers(edit.bank, now, changed), f"Cut clips of {speaker.name}", on_change
        )


def cut_from_clips(edit: Edit, files: Sequence[str], cuts: Mapping[str, Sequence[tuple[float, float]]]) -> list[str]:
    """The files, with each that has cuts replaced by a new one in the edit, or left out if too little remains."""
    kept = []
    for file in files:
        if file not in cuts:
            kept.append(file)
            continue
        clip = Recording.load(edit.path_of(file))
        samples = _without(clip, cuts[file])
        if len(samples) >= limits.MIN_SECONDS * clip.rate and samples.any():
            kept.append(edit.add_file(new_file_name("audio", ".flac"), flac_bytes(samples, clip.rate)))
            if file in edit.origins:
                edit.origins[kept[-1]] = edit.origins[file].without(cuts[file])
    return kept


def merge_speakers(path: BankOrPath, name: str, into: str, *, on_change: OnChange = None) -> Bank:
    """Make one speaker of two.

    Args:
        path: The bank's folder.
        name: The speaker who goes.
        into: The speaker who stays, and gains the other's clips.
        on_change: Called with the `Change`, which `revert` undoes.

    Returns:
        The bank as saved.
    """
    with editing(path) as edit:
        speaker, into = edit.bank.speaker(name), edit.bank.speaker(into).name
        if into == speaker.name:
            return edit.bank
        clips = {speaker.name: (), into: _clips_with(edit.bank, into, speaker.audio_files)}
        return _deal_clips(edit, clips, f"Merge {speaker.name} into {into}", on_change, {speaker.name: into})


def revert(change: Change, *, on_change: OnChange = None) -> Bank:
    """Undo a change. What had been trained before it comes back too.

    Args:
        change: From the `on_change` of any function that changes a bank.
        on_change: Called with a `Change` that redoes this one when it is reverted.

    Returns:
        The bank as saved.

    Raises:
        BankError: The speakers that the change touched have been changed again since.

    Example:
        >>> history = []
        >>> remove_speaker("my.bank", "Ann", on_change=history.append)
        >>> revert(history.pop())
    """
    as_kind("change", change, Change)

    def reverted(bank: Bank) -> Bank:
        current = {speaker.audio_files: speaker for speaker in bank.speakers}
        speakers = list(bank.speakers)
        for added in change.added:
            if added.audio_files not in current or current[added.audio_files].name != added.name:
                raise BankError(f"“{change.title}” can't be undone, because “{added.name}” has changed since")
            speakers.remove(current[added.audio_files])
        for place, speaker in change.removed.items():
            _refuse_taken(bank.path, speakers, speaker.name)
            # With the same clips, the speaker keeps whatever has been trained since.
            trained = current.get(speaker.audio_files, speaker)
            if change.gmm_settings:
                trained = replace(trained, gmm=speaker.gmm, model_file=speaker.model_file)
            speakers.insert(place, replace(trained, name=speaker.name, ids=speaker.ids))
        restored = replace(bank, speakers=tuple(speakers), gmm_settings=change.gmm_settings or bank.gmm_settings)
        as_before = restored.clip_files == change.clip_files != bank.clip_files
        return replace(restored, derived=change.derived) if as_before else restored

    # A merge can't be undone by renaming, since both names are then in use.
    renamed = {new: old for old, new in change.renamed.items() if len(change.removed) == len(change.added)}
    with editing(change.path) as edit:
        for name, content in change.deleted.items():
            edit.add_file(name, content)
        return edit.commit(reverted, change.title, on_change, renamed)


def _deal_clips(
    edit: Edit,
    clips: Mapping[str, Sequence[str]],
    title: str,
    on_change: OnChange,
    renamed: Mapping[str, str] | None = None,
) -> Bank:
    """Commit these speakers with exactly these of the bank's clips. One with none is removed.

    `renamed` is `{old: new}` for a speaker who is merged into another, who takes over their ids.
    """
    speakers = {
        name: train_speaker(edit, name, files, read_speech(edit.bank.path / file for file in files)) if files else None
        for name, files in clips.items()
    }
    for old, new in (renamed or {}).items():
        if merged := speakers[new]:
            speakers[new] = replace(merged, ids=(*merged.ids, *edit.bank.speaker(old).ids))
    return edit.commit(lambda now: with_speakers(edit.bank, now, speakers), title, on_change, renamed)


def _without(clip: Recording, spans: Sequence[tuple[float, float]]) -> Floats:
    """(samples,) outside the spans. The sound fades to silence at each cut, so that the joins don't click."""
    samples, fade = clip.samples().copy(), FADE_SECONDS * clip.rate
    kept = np.ones(len(samples), bool)
    for span in spans:
        first, last = (round(min(max(edge, 0), clip.seconds) * clip.rate) for edge in span)
        near = np.arange(max(0, first - round(fade)), min(len(samples), last + round(fade)))
        samples[near] *= np.maximum(first - near, near - last).clip(0) / fade
        kept[first:last] = False
    return samples[kept]


def _clips_without(speaker: Speaker, clip_file: str) -> list[str]:
    if clip_file not in speaker.audio_files:
        raise BankError(f"“{speaker.name}” has no clip {clip_file}")
    return [file for file in speaker.audio_files if file != clip_file]


def _clips_with(bank: Bank, name: str, more: Sequence[str]) -> list[str]:
    """A speaker's clips, and those of `more` that aren't copies of them."""
    own = bank.speaker(name).audio_files if name in bank.names else ()
    seen = {digest((bank.path / file).read_bytes()) for file in own}
    return [*own, *(file for file in more if digest((bank.path / file).read_bytes()) not in seen)]


def _refuse_taken(path: Path, speakers: Sequence[Speaker], name: str) -> None:
    if any(speaker.name == name for speaker in speakers):
        raise BankError(f"{path} already has a speaker “{name}”")
