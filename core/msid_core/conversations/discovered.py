"""Enrolling the voices of a recording that has no labels."""

from collections.abc import Callable
from pathlib import Path

from msid_core.bank.index import BankOrPath
from msid_core.bank.store import open_or_empty
from msid_core.checks import as_path
from msid_core.conversations.discovery import FoundVoice, discover_voices, labels_of
from msid_core.conversations.labelled import solo_speech
from msid_core.conversations.recorded import timeline
from msid_core.errors import AudioError
from msid_core.methods.training import enrol_voices
from msid_core.parallel import Progress, no_progress, part_of
from msid_core.parameters import MethodName, Parameters
from msid_core.sound.recording import Recording, as_recording


def discover(
    audio: str | Path | Recording,
    bank: BankOrPath,
    speakers: int | None = None,
    *,
    method: MethodName = Parameters.method,
    components: int | None = None,
    variance_floor: float | None = None,
    progress: Progress = no_progress,
    skipped: Callable[[str], None] | None = None,
) -> list[FoundVoice]:
    """Find the voices of a recording that aren't in a bank, and enrol them as "Voice 1", "Voice 2" and so on.

    Args:
        audio: A file, or a `Recording`.
        bank: The bank's folder, which is made if it is new. Names that it already has are not used again.
        speakers: How many people there are who aren't in the bank, if known.
        method: "paper" leaves the refined method untrained.
        components: As for `enrol`.
        variance_floor: As for `enrol`.
        progress: Called with the fraction done and the current step.
        skipped: Told of each voice that speaks alone too little to be enrolled.

    Returns:
        The voices that were enrolled. There are none if the bank already knows everyone. Each one's `note` says so
        if the segmentation model was missing.

    Raises:
        AudioError: The bank is empty, and nobody in the recording speaks alone for long enough.

    Example:
        >>> [voice.name for voice in discover("interview.wav", "interview.bank")]
        ['Voice 1', 'Voice 2']
    """
    recording = as_recording(audio)
    before, within = open_or_empty(as_path("bank", bank)), None
    if before.speakers:
        known = timeline(recording, before, Parameters(method=method), part_of(progress, 0, 0.2))
        within = known.solo(None)
    voices = discover_voices(
        recording, speakers, within=within, taken=before.names, progress=part_of(progress, 0.2, 0.4)
    )
    labels = labels_of({voice: voice.name for voice in voices}, recording.seconds)
    speech = solo_speech(recording, labels, skipped)
    if speech:
        enrol_voices(
            speech,
            bank,
            method=method,
            components=components,
            variance_floor=variance_floor,
            progress=part_of(progress, 0.4, 1),
        )
    elif not before.speakers:
        raise AudioError(
            f"{recording.path or recording.name}: nobody speaks alone in it for long enough to be enrolled"
        )
    return [voice for voice in voices if voice.name in speech]
