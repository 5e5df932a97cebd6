"""Adding voices to a bank."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from msid_core.bank.bank import Bank, Speaker
from msid_core.bank.clips import on_one_level
from msid_core.bank.excerpts import MIN_SPEECH_SECONDS, origin_of, speech_seconds
from msid_core.bank.identity import new_id
from msid_core.bank.index import BankOrPath, check_size
from msid_core.bank.model_files import gmm_bytes
from msid_core.bank.store import Edit, OnChange, editing, new_file_name
from msid_core.checks import as_list, check_callable, wrong_type
from msid_core.errors import AudioError, BankError
from msid_core.gmm.model import train_gmm
from msid_core.names import clean_name, natural_order
from msid_core.parallel import Progress, map_in_background, no_progress
from msid_core.parameters import GmmSettings
from msid_core.sound.audio import flac_bytes
from msid_core.sound.folders import find_audio, holds_bank_files, is_hidden
from msid_core.sound.frames import Frames
from msid_core.sound.recording import Recording, as_recording

type Source = str | Path | Recording

_KEPT_AS_THEY_ARE = frozenset({".flac", ".ogg", ".oga", ".opus", ".mp3"})


def find_voices(
    folder: Path, bank: Path | None = None, skipped: Callable[[str], None] | None = None
) -> dict[str, list[Path]]:
    """Each subfolder's audio files, at any depth below it. With `skipped`, a subfolder that has none is no error."""
    if not folder.is_dir():
        raise BankError(f"{folder} is not a folder")
    subfolders = [
        entry
        for entry in sorted(folder.iterdir(), key=lambda entry: natural_order(entry.name))
        if entry.is_dir() and not is_hidden(entry.name) and not (bank and entry.resolve() == bank.resolve())
    ]
    check_size(len(subfolders))
    voices: dict[str, list[Path]] = {}
    for subfolder in subfolders:
        if files := find_audio(subfolder, skipped):
            voices.setdefault(clean_name(subfolder.name), []).extend(files)
        elif not holds_bank_files(subfolder):
            if skipped is None:
                raise BankError(f"{subfolder} holds no audio files; add some, or move the folder away")
            skipped(f"{subfolder}: it holds no audio files")
    if not voices:
        raise BankError(f"{folder} has no subfolders of audio; put each speaker's recordings in one with their name")
    return voices


def add_speech(
    path: BankOrPath,
    voices: Mapping[str, Sequence[Source]],
    *,
    components: int | None = None,
    variance_floor: float | None = None,
    progress: Progress = no_progress,
    skipped: Callable[[str], None] | None = None,
    on_change: OnChange = None,
) -> Bank:
    """Add speakers, or more speech for those in the bank, and train their GMMs. Either all are saved or none.

    Call `train` afterwards for the refined method.

    Args:
        path: The bank's folder, which is made if it is new.
        voices: Files or `Recording`s for each name. The bank keeps a copy of each, and ignores one that it has.
        components: As in `enrol`.
        variance_floor: As in `enrol`.
        progress: Called with the fraction done and the current step.
        skipped: Called with the message for each unusable file. Without it, such a file is an error.
        on_change: Called with the `Change`, which `revert` undoes.

    Returns:
        The bank as saved.

    Example:
        >>> add_speech("my.bank", {"Ann": ["ann-1.wav", "ann-2.wav"]})
    """
    named = _by_name(voices)
    # Checked before a folder is made for the bank.
    GmmSettings().changed(components, variance_floor)
    for name, callback in {"progress": progress, "skipped": skipped, "on_change": on_change}.items():
        check_callable(name, callback)
    with editing(path) as edit:
        check_size(len({*edit.bank.names, *named}))
        settings = edit.gmm_settings = edit.bank.gmm_settings.changed(components, variance_floor)
        is_resetting = settings != edit.bank.gmm_settings
        if is_resetting:
            named = {name: [] for name in edit.bank.names} | named
        trained: dict[str, Speaker] = {}
        progress(0, "Enrolling")
        for speaker in map_in_background(lambda name: _enrol_speaker(edit, name, named[name], skipped), list(named)):
            trained[speaker.name] = speaker
            progress(len(trained) / len(named), f"Enrolled {speaker.name}")
        changed = {name: speaker for name, speaker in trained.items() if speaker not in edit.bank.speakers}
        title = f"Enrol {next(iter(changed))}" if len(changed) == 1 else f"Enrol {len(changed)} speakers"

        def enrolled(now: Bank) -> Bank:
            bank = with_speakers(edit.bank, now, changed)
            return replace(bank, gmm_settings=settings) if is_resetting else bank

        return edit.commit(enrolled, title, on_change)


def _by_name(voices: Mapping[str, Sequence[Source]]) -> dict[str, list[Source]]:
    if not isinstance(voices, Mapping) or not all(isinstance(name, str) for name in voices):
        raise wrong_type("voices", 'a dict of recordings by name, such as {"Ann": ["ann.wav"]}', voices)
    named: dict[str, list[Source]] = {}
    for name, sources in voices.items():
        is_one = isinstance(sources, str | os.PathLike | Recording)
        listed: list[Any] = [sources] if is_one else as_list(f"The speech of “{name}”", sources, "a list of files")
        named.setdefault(clean_name(name), []).extend(listed)
    check_size(len(named))
    return named


def with_speakers(before: Bank, now: Bank, changed: Mapping[str, Speaker | None]) -> Bank:
    """The bank `now`, with speakers added, replaced or (for None) removed, if they are as they were `before`."""
    started_from, current = ({s.name: s.audio_files for s in bank.speakers} for bank in (before, now))
    for name in changed:
        if started_from.get(name) != current.get(name):
            raise BankError(f"Another program changed “{name}” in {now.path} meanwhile; try again")
    speakers = {**{speaker.name: speaker for speaker in now.speakers}, **changed}
    return replace(now, speakers=tuple(filter(None, speakers.values()))) if changed else now


def train_speaker(edit: Edit, name: str, audio_files: Sequence[str], speech: list[Frames]) -> Speaker:
    """A speaker with these clips, whose GMM is trained on their frames and added to the edit."""
    seconds = speech_seconds(speech)
    if seconds < MIN_SPEECH_SECONDS:
        raise BankError(f"“{name}” has {seconds:.1f} s of usable speech, and needs at least {MIN_SPEECH_SECONDS:g} s")
    gmm = train_gmm(speech, edit.gmm_settings)
    model_file = edit.add_file(new_file_name("model", ".npz"), gmm_bytes(gmm))
    ids = edit.bank.speaker(name).ids if name in edit.bank.names else (new_id(),)
    origins = {file: edit.origins[file] for file in audio_files if file in edit.origins}
    return Speaker(name, gmm, seconds, model_file, tuple(audio_files), ids=ids, origins=origins)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def add_clips(edit: Edit, kept: Sequence[str], sounds: Iterable[tuple[Source, Recording, Frames]]) -> dict[str, Frames]:
    """Put sounds into the edit, but for copies of the `kept` clips or of each other. Returns their frames by file."""
    seen = {digest(edit.path_of(file).read_bytes()) for file in kept}
    added = {}
    for source, recording, frames in sounds:
        suffix, content = _compressed(source, recording)
        if digest(content) not in seen:
            seen.add(digest(content))
            file = edit.add_file(new_file_name("audio", suffix), content)
            edit.origins[file] = origin_of(recording)
            added[file] = frames
    return added


def _enrol_speaker(edit: Edit, name: str, sources: Sequence[Source], skipped: Callable[[str], None] | None) -> Speaker:
    known = edit.bank.speaker(name) if name in edit.bank.names else None
    kept = known.audio_files if known else ()
    added = add_clips(edit, kept, _with_speech(name, sources, skipped))
    if known and not added:
        return edit.retrained(known, edit.gmm_settings)
    speech = on_one_level([*(Recording.load(edit.path_of(file)).frames() for file in kept), *added.values()])
    return train_speaker(edit, name, [*kept, *added], speech)


def _with_speech(
    name: str, sources: Sequence[Source], skipped: Callable[[str], None] | None
) -> Iterator[tuple[Source, Recording, Frames]]:
    """Each usable source with its sound and frames, loaded one at a time."""
    for source in sources:
        try:
            recording = as_recording(source)
            frames = recording.frames()
            if not frames.active.any():
                raise AudioError(f"{recording.path or name}: there is no speech in it")
        except AudioError as error:
            if skipped is None:
                raise
            skipped(str(error))
            continue
        if skipped and recording.notes:
            skipped(f"{recording.path or name}: {' '.join(recording.notes)}")
        yield source, recording, frames


def _compressed(source: Source, recording: Recording) -> tuple[str, bytes]:
    if not isinstance(source, Recording) and (suffix := Path(source).suffix.lower()) in _KEPT_AS_THEY_ARE:
        return suffix, Path(source).read_bytes()
    return ".flac", flac_bytes(recording.samples(), recording.rate)
