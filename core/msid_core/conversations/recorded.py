"""The timeline of a recording of any length."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from msid_core.answers.stretch import Stretch
from msid_core.bank.bank import Bank
from msid_core.bank.index import BankOrPath
from msid_core.methods.analysis import Analysis
from msid_core.methods.stages import check_speakers
from msid_core.methods.table import effective_parameters
from msid_core.methods.training import prepare
from msid_core.methods.turns import diarize, empty_timeline, segmentation_for, turn_settings
from msid_core.networks import segmentation
from msid_core.parallel import Progress, map_in_background, no_progress
from msid_core.parameters import Parameters, as_parameters
from msid_core.sound.channels import Band
from msid_core.sound.recording import Recording, as_recording
from msid_core.sound.resampling import resampled
from msid_core.timelines.diarization import Diarization
from msid_core.timelines.spans import Span
from msid_core.timelines.timeline import Timeline

_BLOCK_SECONDS = 100
"""A long recording's turns are found this much at a time, which bounds the memory."""
_CONTEXT_SECONDS = 10
"""Heard on both sides of a block, so that a turn at its edge is heard in its context."""


def timeline(
    audio: str | Path | Recording,
    bank: BankOrPath,
    parameters: Parameters | None = None,
    progress: Progress = no_progress,
    **changes: Any,
) -> Timeline:
    """Find who spoke when in a recording of any length.

    Args:
        audio: A file, or a `Recording`.
        bank: The enrolled speakers.
        parameters: The settings; by default `Parameters()`.
        progress: Called with the fraction done and the current step.
        **changes: Fields of `Parameters` to override.

    Returns:
        The turns, which overlap where two people talk at once unless `parameters.overlap` is false.

    Example:
        >>> for turn in timeline("meeting.wav", bank):
        ...     print(turn.label, turn.start, turn.stop)
    """
    recording = as_recording(audio)
    parameters = as_parameters(parameters, **changes)
    return whole_timeline(recording, prepare(bank, parameters.method, progress), parameters, progress)


def whole_timeline(recording: Recording, bank: Bank, parameters: Parameters, progress: Progress) -> Timeline:
    """`timeline`, with the bank as it is."""
    return deque(growing_timeline(recording, bank, parameters, progress), maxlen=1)[0]


def growing_timeline(
    recording: Recording,
    bank: Bank,
    parameters: Parameters,
    progress: Progress = no_progress,
    analysis: Analysis | None = None,
) -> Iterator[Timeline]:
    """The timeline so far, every 100 s of sound. Only the last is complete, and later speech may change a name.

    An `analysis` of the whole of a short recording saves the work that it has done.
    """
    check_speakers(bank)
    if not recording.is_long:
        yield (analysis or Analysis.of(recording, bank)).identify(parameters, progress).timeline
        return
    model = segmentation_for(bank, parameters, progress)
    spans = blocks(recording)

    def find(span: Span) -> Diarization | None:
        found = diarize(bank, in_context(recording, bank.models.band, span), parameters, model)
        return found and found.within(span[0], min(span[1], recording.seconds))

    empty = empty_timeline(bank, parameters, model, recording.seconds)
    voices: Diarization | None = None
    progress(0, "Finding who spoke when")
    for done, block in enumerate(map_in_background(find, spans), start=1):
        progress(done / len(spans), "Finding who spoke when")
        voices = voices.followed_by(block) if voices and block else voices or block
        turns = voices.named_turns(effective_parameters(bank, parameters)) if voices else []
        so_far = replace(empty, turns=turns, complete=done == len(spans))
        yield so_far if parameters.overlap else so_far.without_overlap()


def gives_the_same_turns(recording: Recording, bank: Bank, one: Parameters, other: Parameters) -> bool:
    """Whether that is sure. A short recording's turns may follow its verdict, which any setting can move."""
    is_alike = turn_settings(bank, one) == turn_settings(bank, other) and one.overlap == other.overlap
    return recording.is_long and is_alike


def blocks(recording: Recording) -> list[Span]:
    """Counted from the start, so that a recording's length doesn't move them. The last one takes any short rest."""
    starts = [_BLOCK_SECONDS * index for index in range(max(1, round(recording.seconds / _BLOCK_SECONDS)))]
    return list(zip(starts, [*starts[1:], math.inf], strict=True))


def in_context(recording: Recording, within: Band, span: Span) -> Stretch:
    """A block with some sound on both sides. To save memory, its samples are kept only as the networks hear them."""
    stretch = Stretch.of(recording, within, max(0, span[0] - _CONTEXT_SECONDS), span[1] + _CONTEXT_SECONDS)
    rate = min(stretch.rate, segmentation.RATE)
    return replace(stretch, samples=resampled(stretch.samples, stretch.rate, rate), rate=rate)
