"""Recordings that come with labels: enrolling from them, and scoring against them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msid_core.bank.bank import Bank
from msid_core.bank.excerpts import MIN_SPEECH_SECONDS, speech_excerpt
from msid_core.bank.index import BankOrPath, as_bank
from msid_core.bank.store import open_or_empty
from msid_core.checks import as_path
from msid_core.conversations.comparison import TimelineScore, compare_timelines, match_voices
from msid_core.conversations.labels import TierChoice, read_labels
from msid_core.conversations.pairing import pair_with_labels
from msid_core.conversations.recorded import timeline
from msid_core.conversations.spelling import in_bank_spelling
from msid_core.errors import AudioError, BankError, FileError, MsidError
from msid_core.methods.training import enrol_voices
from msid_core.parallel import Progress, no_progress, part_of
from msid_core.parameters import MethodName, Parameters, as_parameters
from msid_core.sound.recording import Recording, as_recording
from msid_core.timelines.spans import intersection, total
from msid_core.timelines.timeline import Timeline

_LABELS_PAST_THE_END_SECONDS = 1.0


def labels_for(
    recording: Recording,
    labels: str | Path | Timeline,
    names: Sequence[str],
    *,
    tier: TierChoice = None,
    must_name_it: bool = False,
) -> Timeline:
    """A recording's labels, spelled as the bank's `names` are. Those that outlast the recording raise `FileError`."""
    if isinstance(labels, Timeline):
        found = in_bank_spelling(labels, names)
    else:
        stem = Path(recording.name).stem
        found = read_labels(labels, names=names, recording=stem, must_name_it=must_name_it, tier=tier)
    end = max((turn.stop for turn in found), default=0)
    if end > recording.seconds + _LABELS_PAST_THE_END_SECONDS and not recording.is_cut_short:
        source = "The timeline of labels" if isinstance(labels, Timeline) else labels
        raise FileError(
            f"{source} runs to {end:.1f} s, but {recording.name} lasts {recording.seconds:.1f} s; "
            "are they of the same recording, and are the times in seconds?"
        )
    return found


def scoring_note(recording_seconds: float, reference: Timeline) -> str | None:
    """Says so if only part of a recording is scored."""
    if reference.scored_spans is None:
        return None
    scored = total(intersection([(0, recording_seconds)], reference.scored_spans))
    return f"{scored:.1f} of {recording_seconds:.1f} s are scored, as a UEM file or NOSCORE lines ask"


def solo_speech(
    recording: Recording, labels: Timeline, skipped: Callable[[str], None] | None = None
) -> dict[str, list[Recording]]:
    """What each named talker says while nobody else talks, ready for `add_speech`: their longest ten minutes of it.

    Only the labels' `scored_spans` are used, since elsewhere another talker may have gone unlabelled.
    Those with too little to enrol are left out, and `skipped` is told.
    """
    voices: dict[str, list[Recording]] = {}
    trusted = [(0.0, recording.seconds)] if labels.scored_spans is None else labels.scored_spans
    where = "" if labels.scored_spans is None else " of what the UEM file or NOSCORE lines allow"
    for name in filter(None, labels.crop(0, recording.seconds).by_speaker):
        if excerpt := speech_excerpt(recording, intersection(labels.solo(name), trusted)):
            voices[name] = [excerpt]
        elif skipped:
            skipped(f"“{name}”: they speak alone for less than {MIN_SPEECH_SECONDS:g} s{where}")
    return voices


def enrol_from_labels(
    audio: str | Path | Recording,
    labels: str | Path | Timeline,
    bank: BankOrPath,
    *,
    tier: TierChoice = None,
    method: MethodName = Parameters.method,
    components: int | None = None,
    variance_floor: float | None = None,
    progress: Progress = no_progress,
    skipped: Callable[[str], None] | None = None,
) -> Bank:
    """Enrol each labelled talker of a recording from the stretches in which they speak alone.

    As in scoring, only the regions of a UEM file beside the labels are used, and none that NOSCORE lines mark.

    Args:
        audio: A file, or a `Recording`.
        labels: An RTTM, TextGrid or Audacity label file, or a `Timeline`.
        bank: The bank's folder, which is made if it is new. Someone who is already in it gains the speech.
        tier: The tier or tiers of a TextGrid to use, as in `read_labels`.
        method: "paper" leaves the refined method untrained.
        components: As for `enrol`.
        variance_floor: As for `enrol`.
        progress: Called with the fraction done and the current step.
        skipped: Told of each talker who speaks alone too little to be enrolled.

    Raises:
        FileError: The labels can't be read, or run past the end of the recording.
        BankError: Nobody can be enrolled.
    """
    method = Parameters(method=method).method
    recording = as_recording(audio)
    reference = labels_for(recording, labels, open_or_empty(as_path("bank", bank)).names, tier=tier)
    voices = solo_speech(recording, reference, skipped)
    if not voices:
        raise BankError(f"Nobody who is named in the labels speaks alone for {MIN_SPEECH_SECONDS:g} s or more")
    return enrol_voices(
        voices, bank, method=method, components=components, variance_floor=variance_floor, progress=progress
    )


@dataclass(frozen=True)
class ScoredFile:
    """A recording's score against its labels, or why it has none."""

    path: Path
    score: TimelineScore | None = None
    strangers: tuple[str, ...] = ()
    """The labels that aren't in the bank, and so count as one unknown voice unless they are matched."""
    warnings: tuple[str, ...] = ()
    error: MsidError | None = None
    note: str | None = None
    """How the timeline was made, if not as asked."""
    matches: dict[str, str] = field(default_factory=dict)
    """The voice that each of those labels was matched to."""
    scoring_note: str | None = None

    def to_json(self) -> dict[str, Any]:
        found = self.score.to_json() if self.score else {"problem": str(self.error)}
        return {
            "file": str(self.path),
            **found,
            "note": self.note,
            "strangers": list(self.strangers),
            "matches": self.matches,
            "scoring_note": self.scoring_note,
            "warnings": list(self.warnings),
        }


def score_timeline(
    audio: str | Path | Recording,
    reference: str | Path | Timeline,
    bank: BankOrPath,
    parameters: Parameters | None = None,
    progress: Progress = no_progress,
    *,
    tier: TierChoice = None,
    match: bool = False,
    **changes: Any,
) -> TimelineScore:
    """Find who spoke when, and score it against reference labels.

    Args:
        audio: A file, a `Recording`, or a folder, whose files are paired with labels by stem and pooled.
        reference: A label file or a `Timeline`; or a folder of label files.
        bank: The enrolled speakers. Everyone else in the reference counts as one unknown voice.
        parameters: The settings; by default `Parameters()`.
        progress: Called with the fraction done and the current step.
        tier: The tier or tiers of a TextGrid to use, as in `read_labels`.
        match: Match the labels that aren't in the bank to the voices found, which gives the diarisation error.
        **changes: Fields of `Parameters` to override.

    Raises:
        AudioError, FileError: A recording or its labels can't be read, or the labels run past its end.

    Example:
        >>> score = score_timeline("meeting.wav", "meeting.rttm", bank)
        >>> score.error, score.missed, score.false, score.misnamed, score.overlap_f1
    """
    parameters = as_parameters(parameters, **changes)
    bank = as_bank(bank)
    if isinstance(audio, Recording) or isinstance(reference, Timeline):
        recording = as_recording(audio)
        labels = labels_for(recording, reference, bank.names, tier=tier)
        found = timeline(recording, bank, parameters, progress)
        return compare_timelines(found, labels, parameters.only or bank.names, match=match)
    scores = []
    pairs = pair_with_labels(as_path("audio", audio), as_path("reference", reference))
    for file in score_files(pairs, bank, parameters, progress, tier=tier, match=match):
        if file.error:
            raise file.error if isinstance(file.error, FileError) else FileError(str(file.error))
        scores.append(file.score)
    return TimelineScore.pooled(filter(None, scores))


def score_files(
    pairs: dict[Path, Path],
    bank: Bank,
    parameters: Parameters,
    progress: Progress = no_progress,
    load: Callable[[Path], Recording] = Recording.load,
    *,
    tier: TierChoice = None,
    match: bool = False,
) -> Iterator[ScoredFile]:
    """Score each sound file against its label file. One that can't be read yields its error."""
    is_shared = len(pairs) > len(set(pairs.values())) == 1
    names = parameters.only or bank.names
    for done, (sound, labels) in enumerate(pairs.items()):
        try:
            recording = load(sound)
            must_name_it = is_shared and labels.stem != sound.stem
            reference = labels_for(recording, labels, bank.names, tier=tier, must_name_it=must_name_it)
        except (AudioError, FileError) as error:
            yield ScoredFile(sound, error=error)
            continue
        found = timeline(recording, bank, parameters, part_of(progress, done / len(pairs), (done + 1) / len(pairs)))
        yield ScoredFile(
            sound,
            compare_timelines(found, reference, names, match=match),
            strangers=tuple(dict.fromkeys(t.speaker for t in reference if t.speaker and t.speaker not in bank.names)),
            warnings=recording.notes,
            note=found.note,
            matches=match_voices(found, reference, names) if match else {},
            scoring_note=scoring_note(recording.seconds, reference),
        )
