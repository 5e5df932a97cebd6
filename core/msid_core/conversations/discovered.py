"""Enrolling the voices of a recording that has no labels."""

from collections.abc import Callable
from pathlib import Path

from msid_core.bank.store import open_or_empty
from msid_core.conversations.discovery import FoundVoice, discover_voices, labels_of
from msid_core.conversations.labelled import enrol_from_labels
from msid_core.conversations.recorded import timeline
from msid_core.errors import AudioError
from msid_core.parallel import Progress, no_progress, part_of
from msid_core.parameters import MethodName, Parameters
from msid_core.sound.recording import Recording


def discover(
    audio: str | Path | Recording,
    bank: str | Path,
    speakers: int | None = None,
    *,
    method: MethodName = Parameters.method,
    progress: Progress = no_progress,
    skipped: Callable[[str], None] | None = None,
) -> list[FoundVoice]:
    """Find the voices of a recording that aren't in a bank, and enrol them as "Voice 1", "Voice 2" and so on.

    Args:
        audio: A file, or a `Recording`.
        bank: The bank's folder, which is made if it is new. Names that it already has are not used again.
        speakers: How many people there are who aren't in the bank, if known.
        method: "paper" leaves the refined method untrained.
        progress: Called with the fraction done and the current step.
        skipped: Told of each voice that speaks alone too little to be enrolled.

    Returns:
        The voices that were enrolled. There are none if the bank already knows everyone.

    Raises:
        AudioError: The bank is empty, and nobody in the recording speaks alone for long enough.

    Example:
        >>> [voice.name for voice in discover("interview.wav", "interview.bank")]
        ['Voice 1', 'Voice 2']
    """
    recording = audio if isinstance(audio, Recording) else Recording.load(audio)
    before, within = open_or_empty(Path(bank)), None
    if before.speakers:
        known = timeline(recording, before, Parameters(method=method), part_of(progress, 0, 0.2))
        within = known.solo(None)
    voices = discover_voices(
        recording, speakers, within=within, taken=before.names, progress=part_of(progress, 0.2, 0.4)
    )
    if not voices:
        if before.speakers:
            return []
        raise AudioError(
            f"{recording.path or recording.name}: nobody speaks alone in it for long enough to be enrolled"
        )
    labels = labels_of({voice: voice.name for voice in voices}, recording.seconds)
    after = enrol_from_labels(
        recording, labels, bank, method=method, progress=part_of(progress, 0.4, 1), skipped=skipped
    )
    return [voice for voice in voices if voice.name in after.names]
