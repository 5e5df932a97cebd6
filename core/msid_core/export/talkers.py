"""A sound file for each talker of a recording, be it a short mixture or a long conversation."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from msid_core.answers.answer import CONVERSATION_SECONDS
from msid_core.answers.results import Identification
from msid_core.bank.bank import Bank
from msid_core.explain.separation import can_separate, separate
from msid_core.export.findings import Findings
from msid_core.export.tracks import save_tracks, track_paths
from msid_core.files import refuse_existing
from msid_core.parallel import Progress, no_progress, part_of
from msid_core.parameters import Parameters
from msid_core.sound.recording import Recording
from msid_core.timelines.timeline import UNKNOWN_VOICE


def save_talkers(
    recording: Recording,
    bank: Bank,
    parameters: Parameters,
    folder: Path,
    pair: Sequence[str] | None = None,
    *,
    overwrite: bool = False,
    progress: Progress = no_progress,
) -> list[Path]:
    """Write `<recording>-<number>-<name>.wav` for each talker. `pair` overrides who they are."""

    def paths_for(names: Sequence[str | None]) -> list[Path]:
        stem = Path(recording.name).stem.encode(errors="replace").decode()
        paths = track_paths(folder, [f"{stem}-{at}-{name or UNKNOWN_VOICE}" for at, name in enumerate(names, 1)])
        if not overwrite:
            refuse_existing(*paths)
        return paths

    chosen = [bank.speaker(name).name for name in pair or ()]
    if chosen:
        parameters = replace(parameters, only=tuple(chosen), strangers=False)
    findings = Findings.of(recording, bank, parameters, progress=part_of(progress, 0, 0.4))
    progress = part_of(progress, 0.4, 1)
    result = findings.result
    if result and _is_one_pair(result, is_chosen=bool(chosen)):
        members = (bank.names.index(chosen[0]), bank.names.index(chosen[1])) if chosen else None
        talkers = separate(recording, result, members, progress)
        paths = paths_for(list(talkers))
        for path, samples in zip(paths, talkers.values(), strict=True):
            Recording.from_samples(samples, recording.rate).save(path, overwrite=True)
        return paths
    paths = paths_for(list(findings.timeline.by_speaker))
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".separating-", dir=folder) as drafts:
        saved = save_tracks(recording, bank, findings.timeline, drafts, progress=progress)
        return [draft.replace(path) for draft, path in zip(saved, paths, strict=True)]


def _is_one_pair(result: Identification, *, is_chosen: bool) -> bool:
    """Whether one pair of models should share out the whole sound. Otherwise the tracks follow the turns."""
    if result.is_conversation or result.verdict == "several":
        return False
    # A clip without two talkers is left to `separate`, which says why it can't be separated.
    is_clip = result.timeline.seconds <= CONVERSATION_SECONDS
    return is_chosen or can_separate(result) or (is_clip and result.verdict != "partial")
