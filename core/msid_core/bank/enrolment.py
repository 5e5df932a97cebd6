"""Adding voices to a bank."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import TypeAlias

from msid_core.bank.bank import Bank, Speaker, clean_name, natural_order
from msid_core.bank.store import Edit, check_size, editing, open_or_empty
from msid_core.errors import AudioError, BankError
from msid_core.gmm.model import train_gmm
from msid_core.parallel import Progress, batch, no_progress
from msid_core.sound.activity import mean_level
from msid_core.sound.audio import find_audio, flac_bytes, is_hidden
from msid_core.sound.channels import FRAMES_PER_SECOND, Band
from msid_core.sound.frames import Frames
from msid_core.sound.recording import Recording

Source: TypeAlias = Path | Recording

MIN_SPEECH_SECONDS = 1.0

_KEPT_AS_THEY_ARE = frozenset({".flac", ".ogg", ".oga", ".opus", ".mp3"})


def find_voices(folder: Path, bank: Path | None = None) -> dict[str, list[Path]]:
    """Each subfolder's audio files, at any depth below it."""
    if not folder.is_dir():
        raise BankError(f"{folder} is not a folder")
    subfolders = [
        entry
        for entry in sorted(folder.iterdir(), key=lambda entry: natural_order(entry.name))
        if entry.is_dir() and not is_hidden(entry.name) and not (bank and entry.resolve() == bank.resolve())
    ]
    if not subfolders:
        raise BankError(f"{folder} has no subfolders; put each speaker's recordings in a subfolder with their name")
    check_size(len(subfolders))
    voices: dict[str, list[Path]] = {}
    for subfolder in subfolders:
        if not (files := find_audio(subfolder)):
            raise BankError(f"{subfolder} holds no audio files; add some, or move the folder away")
        voices.setdefault(clean_name(subfolder.name), []).extend(files)
    return voices


def add_speech(
    path: Path,
    voices: Mapping[str, Sequence[Source]],
    *,
    progress: Progress = no_progress,
    skipped: Callable[[str], None] | None = None,
) -> Bank:
    """Add speakers, or more speech for those in the bank, and train their GMMs. Either all are saved or none."""
    before = open_or_empty(path)
    named = [(clean_name(name), sources) for name, sources in voices.items()]
    check_size(len({*before.names, *(name for name, _ in named)}))
    with editing(before.path) as edit:
        trained: dict[str, Speaker] = {}
        progress(0, "Enrolling")
        for speaker in batch(lambda voice: _enrol_speaker(before, edit, *voice, skipped), named):
            trained[speaker.name] = speaker
            progress(len(trained) / len(named), f"Enrolled {speaker.name}")
        return edit.commit(lambda now: _merged(before, now, trained))


def _merged(before: Bank, now: Bank, trained: dict[str, Speaker]) -> Bank:
    started_from, current = ({s.name: s.model_file for s in bank.speakers} for bank in (before, now))
    for name in trained:
        if started_from.get(name) != current.get(name):
            raise BankError(f"Another program changed “{name}” in {now.path} meanwhile; enrol them again")
    if all(speaker.model_file == current.get(name) for name, speaker in trained.items()):
        return now
    return Bank(now.path, tuple(({s.name: s for s in now.speakers} | trained).values()))


def _enrol_speaker(
    bank: Bank, edit: Edit, name: str, sources: Sequence[Source], skipped: Callable[[str], None] | None
) -> Speaker:
    known = bank.speaker(name) if name in bank.names else None
    kept = bank.audio_paths(known) if known else []
    seen = {hashlib.sha256(path.read_bytes()).digest() for path in kept}
    files, speech = [], []
    for source in sources:
        try:
            recording = source if isinstance(source, Recording) else Recording.load(source)
            frames = recording.frames()
            if not frames.active.any():
                raise AudioError(f"{recording.path or name}: there is no speech in it")
        except AudioError as error:
            if skipped is None:
                raise
            skipped(str(error))
            continue
        suffix, content = _compressed(source, recording)
        if (digest := hashlib.sha256(content).digest()) not in seen:
            seen.add(digest)
            files.append(edit.add_file("audio", suffix, content))
            speech.append(frames)
    if known and not files:
        return known
    speech = [Recording.load(path).frames() for path in kept] + speech
    seconds = sum(len(frames.rows) for frames in speech) / FRAMES_PER_SECOND
    if seconds < MIN_SPEECH_SECONDS:
        raise BankError(f"“{name}” has {seconds:.1f} s of usable speech, and needs at least {MIN_SPEECH_SECONDS:g} s")
    gmm = train_gmm(_on_one_level(speech))
    return Speaker(name, gmm, seconds, edit.add_gmm(gmm), (*(path.name for path in kept), *files))


def _compressed(source: Source, recording: Recording) -> tuple[str, bytes]:
    if isinstance(source, Path) and source.suffix.lower() in _KEPT_AS_THEY_ARE:
        return source.suffix.lower(), source.read_bytes()
    return ".flac", flac_bytes(recording.samples(), recording.rate)


def _on_one_level(speech: list[Frames]) -> list[Frames]:
    """Levels measured on different bands differ, so measure them all on the band that they share."""
    shared = reduce(Band.__and__, (frames.band for frames in speech))
    return [
        frames
        if frames.band == shared
        else replace(frames, level=mean_level(frames.cochleogram[frames.active], shared))
        for frames in speech
    ]


def stored_speech(bank: Bank) -> Iterator[list[Frames]]:
    """Each speaker's enrolment recordings in turn."""

    def read(speaker: Speaker) -> list[Frames]:
        return _on_one_level([Recording.load(path).frames() for path in bank.audio_paths(speaker)])

    return batch(read, bank.speakers)
