"""Recordings that come with labels: enrolling from them, and scoring against them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from msid_core.bank.bank import Bank
from msid_core.bank.enrolment import MIN_SPEECH_SECONDS, add_speech
from msid_core.bank.store import open_or_empty
from msid_core.conversations.comparison import TimelineScore, compare_timelines
from msid_core.conversations.labels import LABEL_SUFFIXES, read_labels
from msid_core.conversations.recorded import timeline
from msid_core.errors import AudioError, BankError, FileError
from msid_core.methods.table import METHODS
from msid_core.methods.training import train
from msid_core.parallel import Progress, no_progress, part_of
from msid_core.parameters import MethodName, Parameters
from msid_core.sound.channels import FRAMES_PER_SECOND
from msid_core.sound.folders import find_audio, is_hidden
from msid_core.sound.recording import Recording
from msid_core.timelines.timeline import Timeline

_MOST_SOLO_SECONDS = 600
_FADE_SECONDS = 0.005
_LABELS_PAST_THE_END_SECONDS = 1.0


def solo_speech(
    recording: Recording, labels: Timeline, skipped: Callable[[str], None] | None = None
) -> dict[str, list[Recording]]:
    """What each named talker says while nobody else talks, ready for `add_speech`: their longest ten minutes of it.

    Those with too little to enrol are left out, and `skipped` is told.
    """
    labels, voices = labels.crop(0, recording.seconds), {}
    fade = np.linspace(0, 1, round(_FADE_SECONDS * recording.rate), dtype=np.float32)
    for name in filter(None, labels.by_speaker):
        pieces, left = {}, float(_MOST_SOLO_SECONDS)
        for start, stop in sorted(labels.solo(name), key=lambda span: span[0] - span[1]):
            piece = recording.samples(start, min(stop, start + left)).copy()
            if len(piece) > 2 * len(fade):
                piece[: len(fade)] *= fade
                piece[-len(fade) :] *= fade[::-1]
                pieces[start], left = piece, left - len(piece) / recording.rate
        if _MOST_SOLO_SECONDS - left >= MIN_SPEECH_SECONDS:
            speech = Recording.from_samples(np.concatenate([pieces[at] for at in sorted(pieces)]), recording.rate)
            if len(speech.frames().rows) >= MIN_SPEECH_SECONDS * FRAMES_PER_SECOND:
                voices[name] = [speech]
        if name not in voices and skipped:
            skipped(f"“{name}”: they speak alone for less than {MIN_SPEECH_SECONDS:g} s")
    return voices


def enrol_from_labels(
    audio: str | Path | Recording,
    labels: str | Path | Timeline,
    bank: str | Path,
    *,
    method: MethodName = Parameters.method,
    progress: Progress = no_progress,
    skipped: Callable[[str], None] | None = None,
) -> Bank:
    """Enrol each labelled talker of a recording from the stretches in which they speak alone.

    Args:
        audio: A file, or a `Recording`.
        labels: An RTTM, TextGrid or Audacity label file, or a `Timeline`.
        bank: The bank's folder, which is made if it is new. Someone who is already in it gains the speech.
        method: "paper" leaves the refined method untrained.
        progress: Called with the fraction done and the current step.
        skipped: Told of each talker who speaks alone too little to be enrolled.

    Raises:
        FileError: The labels can't be read, or run past the end of the recording.
        BankError: Nobody can be enrolled.
    """
    method = Parameters(method=method).method
    recording = audio if isinstance(audio, Recording) else Recording.load(audio)
    voices = solo_speech(recording, _labels_of(recording, labels, open_or_empty(Path(bank))), skipped)
    if not voices:
        raise BankError(f"Nobody who is named in the labels speaks alone for {MIN_SPEECH_SECONDS:g} s or more")
    trains = bool(METHODS[method].speaker_recipes or METHODS[method].bank_recipes)
    enrolled = add_speech(bank, voices, progress=part_of(progress, 0, 0.1 if trains else 1))
    return train(bank, progress=part_of(progress, 0.1, 1)) if trains else enrolled


@dataclass(frozen=True)
class ScoredFile:
    """A recording's score against its labels, or why it has none."""

    path: Path
    score: TimelineScore | None = None
    strangers: tuple[str, ...] = ()
    """The labels that aren't in the bank, and so count as one unknown voice."""
    warnings: tuple[str, ...] = ()
    error: str | None = None
    note: str | None = None
    """How the timeline was made, if not as asked."""

    def to_json(self) -> dict[str, Any]:
        found = self.score.to_json() if self.score else {"problem": self.error}
        return {
            "file": str(self.path),
            **found,
            "note": self.note,
            "strangers": list(self.strangers),
            "warnings": list(self.warnings),
        }


def score_timeline(
    audio: str | Path | Recording,
    reference: str | Path | Timeline,
    bank: Bank,
    parameters: Parameters | None = None,
    progress: Progress = no_progress,
) -> TimelineScore:
    """Find who spoke when, and score it against reference labels.

    Args:
        audio: A file, a `Recording`, or a folder, whose files are paired with labels by stem and pooled.
        reference: A label file or a `Timeline`; or a folder of label files.
        bank: The enrolled speakers. Everyone else in the reference counts as one unknown voice.
        parameters: The settings; by default `Parameters()`.
        progress: Called with the fraction done and the current step.

    Raises:
        AudioError, FileError: A recording or its labels can't be read, or the labels run past its end.

    Example:
        >>> score = score_timeline("meeting.wav", "meeting.rttm", bank)
        >>> score.error, score.missed, score.false, score.misnamed, score.overlap_f1
    """
    parameters = parameters or Parameters()
    if isinstance(audio, Recording) or isinstance(reference, Timeline):
        recording = audio if isinstance(audio, Recording) else Recording.load(audio)
        labels = _labels_of(recording, reference, bank)
        return compare_timelines(timeline(recording, bank, parameters, progress), labels, parameters.only or bank.names)
    files = list(score_files(pair_with_labels(Path(audio), Path(reference)), bank, parameters, progress))
    if errors := [file.error for file in files if file.error]:
        raise FileError(errors[0])
    return TimelineScore.pooled(file.score for file in files if file.score)


def pair_with_labels(audio: Path, reference: Path, skipped: Callable[[str], None] | None = None) -> dict[Path, Path]:
    """Each sound file's label file. Either argument may be a folder; one RTTM may cover a whole folder of sound."""
    for path in (audio, reference):
        if not path.exists():
            raise FileError(f"{path} doesn't exist")
    sounds = find_audio(audio, skipped, expected=_is_label_file) if audio.is_dir() else [audio]
    if not reference.is_dir() and not audio.is_dir():
        return {audio: reference}
    by_stem: dict[str, list[Path]] = {}
    for path in sorted(filter(_is_label_file, reference.rglob("*"))) if reference.is_dir() else [reference]:
        by_stem.setdefault(path.stem, []).append(path)
    is_for_all = reference.is_file() and reference.stem not in {sound.stem for sound in sounds}
    pairs = {}
    for sound in sounds:
        found = [reference] if is_for_all else by_stem.get(sound.stem, [])
        if len({path.parent for path in found}) > 1:
            beside = reference / sound.parent.relative_to(audio) if audio.is_dir() else sound.parent
            found = [path for path in found if path.parent == beside]
        if found:
            pairs[sound] = min(
                found, key=lambda path: (*LABEL_SUFFIXES, path.suffix.lower()).index(path.suffix.lower())
            )
        elif skipped:
            skipped(f"{sound}: {reference} has no single label file of the same stem")
    if not pairs:
        raise FileError(f"No sound file in {audio} has a label file of the same stem in {reference}")
    return pairs


def score_files(
    pairs: dict[Path, Path],
    bank: Bank,
    parameters: Parameters,
    progress: Progress = no_progress,
    load: Callable[[Path], Recording] = Recording.load,
) -> Iterator[ScoredFile]:
    """Score each sound file against its label file. One that can't be read yields its error."""
    is_shared = len(pairs) > len(set(pairs.values())) == 1
    for done, (sound, labels) in enumerate(pairs.items()):
        try:
            recording = load(sound)
            reference = _labels_of(recording, labels, bank, is_shared and labels.stem != sound.stem)
        except (AudioError, FileError) as error:
            yield ScoredFile(sound, error=str(error))
            continue
        report = part_of(progress, done / len(pairs), (done + 1) / len(pairs))
        strangers = tuple(name for name in reference.by_speaker if name and name not in bank.names)
        found = timeline(recording, bank, parameters, report)
        score = compare_timelines(found, reference, parameters.only or bank.names)
        yield ScoredFile(sound, score, strangers, recording.notes, note=found.note)


def _labels_of(recording: Recording, labels: str | Path | Timeline, bank: Bank, is_shared: bool = False) -> Timeline:
    if isinstance(labels, Timeline):
        return labels
    found = read_labels(labels, names=bank.names, recording=Path(recording.name).stem, must_name_it=is_shared)
    # A recording that is known to be cut short explains labels that outlast it.
    if found.seconds > recording.seconds + _LABELS_PAST_THE_END_SECONDS and not recording.notes:
        raise FileError(
            f"{labels} runs to {found.seconds:.1f} s, but {recording.name} lasts {recording.seconds:.1f} s; "
            "are they of the same recording, and are the times in seconds?"
        )
    return found


def _is_label_file(path: Path) -> bool:
    return path.suffix.lower() in LABEL_SUFFIXES and not is_hidden(path.name)
