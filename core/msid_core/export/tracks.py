"""One track of sound for each talker in a timeline, at any length."""

import math
import re
import threading
import weakref
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np

from msid_core.answers.stretch import Stretch
from msid_core.arrays import Floats
from msid_core.bank.index import BankOrPath, as_bank
from msid_core.checks import as_kind, as_path
from msid_core.errors import AudioError
from msid_core.explain.separation import apply_shares, ownership
from msid_core.files import refuse_existing, writing_temporary_files
from msid_core.methods.analysis import Analysis
from msid_core.methods.stages import composite_scores
from msid_core.methods.table import BASELINE
from msid_core.names import distinct
from msid_core.parallel import Progress, map_in_background, no_progress, part_of
from msid_core.parameters import Parameters
from msid_core.sound.audio import write_audio
from msid_core.sound.channels import FRAMES_PER_SECOND
from msid_core.sound.recording import Recording, as_recording
from msid_core.timelines.spans import Span, gaps, intersection, union
from msid_core.timelines.timeline import UNKNOWN_VOICE, Timeline

_BLOCK_SECONDS = 10
_CONTEXT_SECONDS = 0.5
_TAIL_SECONDS = 0.15
"""A turn's edges cut into its weakest sounds, so its track takes this much of the silence beside it."""
_FADE_SECONDS = 0.02
_SEPARATION_SHARE_OF_TIME = 0.8
_MOST_NAME_BYTES = 200


class _Overlap(NamedTuple):
    """A stretch in which the same people talk at once."""

    start: float
    stop: float
    talkers: list[str | None]


class _Transfer(NamedTuple):
    """Sound in the temporary file that one track gains and another loses."""

    gains: str | None
    loses: str | None
    first_sample: int
    length: int
    offset: int


class Tracks:
    """Each talker's own sound: the recording where they talk alone, separated where they overlap, and else silence.

    Making it separates the overlaps, and keeps them in a temporary file. An overlap between voices that aren't in the
    bank, or a third talker's part of one, is shared equally instead.

    Args:
        recording: A file, or a `Recording`.
        bank: The enrolled speakers.
        timeline: Who talks when, with any corrections.
        progress: Called with the fraction done and the current step.

    Example:
        >>> Tracks(recording, bank, timeline(recording, bank)).save("talkers")
    """

    def __init__(
        self, recording: str | Path | Recording, bank: BankOrPath, timeline: Timeline, progress: Progress = no_progress
    ) -> None:
        recording = as_recording(recording)
        if not as_kind("timeline", timeline, Timeline).complete:
            raise AudioError("Who spoke when isn't finished; let it run to the end before separating")
        if not timeline:
            raise AudioError(f"{recording.path or recording.name}: there is no speech to separate")
        timeline = timeline.with_one_unknown_voice()
        self._recording = recording
        self._bank = as_bank(bank)
        self._parameters = replace(timeline.parameters or Parameters(), method=BASELINE.name, only=())
        silence = gaps(timeline.speech())
        self._spans = {
            speaker: _with_tails(union((turn.start, turn.stop) for turn in turns), silence)
            for speaker, turns in timeline.by_speaker.items()
        }
        self._lock = threading.Lock()
        with writing_temporary_files():
            self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._transfers: list[_Transfer] = []
        overlaps = list(_overlaps(timeline))
        for done, found in enumerate(map_in_background(self._separate, overlaps)):
            progress(done / len(overlaps), "Separating the overlaps")
            if found:
                self._transfers.append(found[0]._replace(offset=self._file.tell()))
                with writing_temporary_files():
                    self._file.write(found[1].astype(np.float32).tobytes())

    @property
    def speakers(self) -> list[str | None]:
        """Who has a track. None stands for unknown voices."""
        return list(self._spans)

    def samples(self, speaker: str | None, start: float = 0, stop: float = math.inf) -> Floats:
        """(samples,) float32 of one track between two times in seconds, at the recording's rate."""
        rate, mixture = self._recording.rate, self._recording.samples(start, stop)
        first = round(max(start, 0) * rate)
        times = (first + np.arange(len(mixture))) / rate
        gates = {name: _gate(spans, times) for name, spans in self._spans.items()}
        track: Floats = (mixture * gates[speaker] / np.maximum(sum(gates.values()), 1)).astype(np.float32)
        for each in self._transfers:
            low, high = max(first, each.first_sample), min(first + len(track), each.first_sample + each.length)
            if high > low and speaker in (each.gains, each.loses):
                with self._lock:
                    self._file.seek(each.offset + (low - each.first_sample) * track.itemsize)
                    moved = np.frombuffer(self._file.read((high - low) * track.itemsize), np.float32)
                track[low - first : high - first] += moved if speaker == each.gains else -moved
        return track

    def save(self, folder: str | Path, *, overwrite: bool = False, progress: Progress = no_progress) -> list[Path]:
        """Write each track into a folder as `<name>.wav`, and return the files in the order of `speakers`."""
        paths, recording = track_paths(Path(folder), self.speakers), self._recording
        if not overwrite:
            refuse_existing(*paths)
        starts, scale = range(0, math.ceil(recording.seconds), _BLOCK_SECONDS), recording.full_scale

        def blocks(done: int, speaker: str | None) -> Iterator[Floats]:
            for start in starts:
                progress((done + start / recording.seconds) / len(paths), f"Saving {paths[done].name}")
                yield (self.samples(speaker, start, start + _BLOCK_SECONDS) / scale).clip(-1, 1)

        for done, speaker in enumerate(self.speakers):
            length = round(recording.seconds * recording.rate)
            write_audio(paths[done], blocks(done, speaker), recording.rate, length=length, overwrite=overwrite)
        return paths

    def _separate(self, overlap: _Overlap) -> tuple[_Transfer, Floats] | None:
        bank, recording = self._bank, self._recording
        one, other = sorted(overlap.talkers, key=lambda name: name not in bank.names)[:2]
        if one not in bank.names or (other not in bank.names and len(bank.names) == 1):
            return None
        start, stop = overlap.start - _FADE_SECONDS, overlap.stop + _FADE_SECONDS
        stretch = Stretch.of(recording, bank.models.band, start - _CONTEXT_SECONDS, stop + _CONTEXT_SECONDS)
        frames = stretch.frames
        centres = (frames.start + 1 + np.arange(len(frames.active))) / FRAMES_PER_SECOND
        frames = replace(
            frames, active=frames.active & (centres > start - _TAIL_SECONDS) & (centres < stop + _TAIL_SECONDS)
        )
        if not frames.active.any():
            return None
        stage, known = (
            Analysis(bank, replace(stretch, frames=frames)).stage_one(self._parameters),
            bank.names.index(one),
        )
        if other in bank.names:
            pair = known, bank.names.index(other)
        else:
            # An unknown voice has no model, so the member whose model fits best stands in for it.
            pairs = [(known, speaker) for speaker in stage.ranking.candidates if speaker != known]
            pair = max(composite_scores(stage, pairs), key=lambda each: each.score).members
        own, rest = apply_shares(recording, frames.start, ownership(stage, pair))
        first = round(frames.start / FRAMES_PER_SECOND * recording.rate)
        gate = _gate([(overlap.start, overlap.stop)], (first + np.arange(len(own))) / recording.rate)
        return _Transfer(one, other, first, len(own), 0), (own - rest) * gate / len(overlap.talkers)


def save_tracks(
    recording: str | Path | Recording,
    bank: BankOrPath,
    timeline: Timeline,
    folder: str | Path,
    *,
    overwrite: bool = False,
    progress: Progress = no_progress,
) -> list[Path]:
    """Separate a recording of any length into a folder of `<name>.wav`, in bounded memory. See `Tracks`."""
    paths = track_paths(as_path("folder", folder), list(as_kind("timeline", timeline, Timeline).by_speaker))
    if not overwrite:
        refuse_existing(*paths)
    tracks = Tracks(recording, bank, timeline, part_of(progress, 0, _SEPARATION_SHARE_OF_TIME))
    return tracks.save(folder, overwrite=overwrite, progress=part_of(progress, _SEPARATION_SHARE_OF_TIME, 1))


def track_paths(folder: Path, speakers: list[str | None]) -> list[Path]:
    """A WAV file for each talker, named so that every system accepts it and no two are the same."""

    def stem(name: str) -> str:
        plain = re.sub(r'[<>:"/\\|?*]|^\.', "_", name).encode()[:_MOST_NAME_BYTES].decode(errors="ignore")
        return re.sub(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", r"\1_", plain)

    return [
        folder / f"{name}.wav" for name in distinct((stem(name or UNKNOWN_VOICE) for name in speakers), str.casefold)
    ]


def _with_tails(spans: list[Span], silence: list[Span]) -> list[Span]:
    widened = union((start - _TAIL_SECONDS, stop + _TAIL_SECONDS) for start, stop in spans)
    return union([*spans, *intersection(widened, silence)])


def _overlaps(timeline: Timeline) -> Iterator[_Overlap]:
    edges = np.unique([edge for turn in timeline for edge in (turn.start, turn.stop)])
    pieces = list(pairwise(edges.tolist()))
    for start, stop in intersection(pieces, timeline.overlap()):
        talkers = [turn.speaker for turn in timeline.at((start + stop) / 2)]
        for span in pairwise(np.linspace(start, stop, math.ceil((stop - start) / _BLOCK_SECONDS) + 1).tolist()):
            yield _Overlap(*span, talkers)


def _gate(spans: list[Span], times: Floats) -> Floats:
    """(times,): 1 inside the spans and 0 outside, with a fade centred on each edge."""
    gate = np.zeros(len(times), np.float32)
    for start, stop in intersection([(times[0] - 1, times[-1] + 1)], spans) if len(times) else ():
        near = slice(*np.searchsorted(times, (start - _FADE_SECONDS, stop + _FADE_SECONDS)))
        rise, fall = (((times[near] - edge) / _FADE_SECONDS + 0.5).clip(0, 1) for edge in (start, stop))
        gate[near] += rise - fall
    return gate
