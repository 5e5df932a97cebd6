"""Finding the voices of a recording when nobody is enrolled."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import count as count_from
from pathlib import Path
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats
from msid_core.conversations.recorded import blocks, in_context
from msid_core.errors import ParameterError
from msid_core.methods.turns import talker_counts
from msid_core.networks.download import MISSING_NOTE, model_on_first_need
from msid_core.networks.encoder import STEPS_PER_SECOND
from msid_core.parallel import Progress, map_in_background, no_progress, one_blas_thread
from msid_core.sound.channels import FRAMES_PER_SECOND, Band
from msid_core.sound.recording import Recording, as_recording
from msid_core.timelines.clustering import Groups, clear_pieces, cluster, sort_into_voices
from msid_core.timelines.pieces import Clusters, is_solo, piece_profiles, solo_pieces
from msid_core.timelines.spans import Span, intersection, total, union
from msid_core.timelines.timeline import Timeline, Turn

MOST_VOICES = 50

_SAMPLE_SECONDS = 5
_BLOCK_LOG_ODDS = 2.0
"""In a long recording, each block first merges the pieces that are this surely one voice."""
_MOST_CLUSTERS = 1000
"""Only the longest of those go on, which bounds the time and memory for hours of sound."""


@dataclass(frozen=True)
class FoundVoice:
    """One voice of a recording.

    Attributes:
        name: "Voice 1", "Voice 2" and so on, in order of first appearance.
        spans: (start, stop) in seconds: where this voice is clearly heard alone. Enrol from these.
        sample: A few seconds of that, to listen to.
        note: Says so if the voice was found without the segmentation model.
    """

    name: str
    spans: tuple[Span, ...]
    sample: Span
    note: str | None = None

    @property
    def seconds(self) -> float:
        """The length of the spans."""
        return total(self.spans)


class _Block(NamedTuple):
    spans: Floats
    """(pieces, 2) seconds."""
    profiles: Floats
    """(pieces, EMBEDDING)."""
    groups: Groups
    """The pieces of each cluster."""
    clusters: Clusters


def discover_voices(
    audio: str | Path | Recording,
    count: int | None = None,
    *,
    within: Sequence[Span] | None = None,
    taken: Collection[str] = (),
    progress: Progress = no_progress,
) -> list[FoundVoice]:
    """Find the different voices in a recording, from the stretches in which one person talks alone.

    Args:
        audio: A file, or a `Recording`.
        count: How many people there are, if known. Fewer are returned if there is too little solo speech.
        within: Look only in these (start, stop) spans, such as a timeline's unknown turns.
        taken: Names that no voice is to get.
        progress: Called with the fraction done and the current step.

    Example:
        >>> [(voice.name, round(voice.seconds)) for voice in discover_voices("interview.wav")]
        [('Voice 1', 41), ('Voice 2', 118)]
    """
    if count is not None and not 1 <= count <= MOST_VOICES:
        raise ParameterError(f"The number of speakers must be from 1 to {MOST_VOICES}, not {count}")
    recording = as_recording(audio)
    model, parts = model_on_first_need(progress), blocks(recording)

    def pieces_in(block: Span) -> _Block:
        stretch = in_context(recording, Band(), block)
        offset = stretch.frames.start / FRAMES_PER_SECOND
        solo = is_solo(talker_counts(stretch, model))
        wanted = np.zeros_like(solo)
        for span in intersection([block], union([block] if within is None else within)):
            first, last = (round((min(edge, recording.seconds) - offset) * STEPS_PER_SECOND) for edge in span)
            wanted[first:last] = True
        pieces, encoding = solo_pieces(solo & wanted), stretch.encoding()
        windows = stretch.segmentation(model).windows if model else ()
        singles = Clusters.of_pieces(pieces, encoding, windows, stretch.frames.band)
        groups = cluster(singles, _BLOCK_LOG_ODDS) if len(parts) > 1 else [[row] for row in range(len(pieces))]
        spans = (offset + pieces / STEPS_PER_SECOND).round(2)
        return _Block(spans, piece_profiles(encoding, pieces), groups, singles.grouped(groups))

    found = []
    progress(0, "Finding the voices")
    for block in map_in_background(pieces_in, parts):
        found.append(block)
        progress(len(found) / len(parts), "Finding the voices")
    spans = np.concatenate([block.spans for block in found])
    with one_blas_thread():
        groups = _pieces_of_voices(found, count)
    voices, free_names = [], (name for number in count_from(1) if (name := f"Voice {number}") not in taken)
    for rows in sorted(groups, key=min):
        own = union((start, min(stop, recording.seconds)) for start, stop in spans[rows].tolist())
        start, stop = max(own, key=lambda span: span[1] - span[0])
        sample = start, min(stop, start + _SAMPLE_SECONDS)
        voices.append(FoundVoice(next(free_names), tuple(own), sample, None if model else MISSING_NOTE))
    return voices


def _pieces_of_voices(found: Sequence[_Block], count: int | None) -> Groups:
    """The pieces that clearly belong to each voice, numbered through all the blocks."""
    seconds = np.sort(np.concatenate([block.clusters.seconds for block in found]))
    least = seconds[-_MOST_CLUSTERS - 1] if len(seconds) > _MOST_CLUSTERS else 0
    parts, pieces, offset = [], [], 0
    for block in found:
        kept = np.flatnonzero(block.clusters.seconds > least).tolist()
        parts.append(block.clusters.grouped([[row] for row in kept]))
        pieces += [[offset + piece for piece in block.groups[row]] for row in kept]
        offset += len(block.spans)
    voices = sort_into_voices(Clusters.joined(parts), count)
    profiles = np.concatenate([block.profiles for block in found])
    lengths = np.concatenate([np.ptp(block.spans, axis=1) for block in found])
    return clear_pieces(profiles, lengths, [[piece for row in rows for piece in pieces[row]] for rows in voices])


def labels_of(names: Mapping[FoundVoice, str], seconds: float) -> Timeline:
    """The voices' solo speech under these names, to enrol from."""
    return Timeline([Turn(name, *span) for voice, name in names.items() for span in voice.spans], seconds)
