"""A loaded sound of any length: its samples, waveform outline and cochleogram."""

import math
import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from msid_core import limits
from msid_core.arrays import Floats
from msid_core.checks import as_path
from msid_core.errors import AudioError, WrongTypeError
from msid_core.sound.audio import Downmix, check_format, write_audio
from msid_core.sound.bandwidth import signal_band
from msid_core.sound.channels import FRAMES_PER_SECOND, Band
from msid_core.sound.cochleogram import Filterbank, outline
from msid_core.sound.fingerprint import file_fingerprint, samples_fingerprint
from msid_core.sound.frame_store import FrameStore, grown
from msid_core.sound.frames import Frames
from msid_core.sound.quantisation import rounding_noise
from msid_core.sound.samples import SampleStore

_JUDGED_SECONDS = 60
"""The band and the noise are judged on this much, around the loudest moment."""
_SAVED_SECONDS = 10


class Recording:
    """Mono sound that one thread may extend while others read it. A long one goes to temporary files."""

    def __init__(self, rate: int, *, path: Path | None = None, channels: int = 1, expected_seconds: float = 0) -> None:
        check_format(rate, channels, expected_seconds)
        self.rate = rate
        self.path = path
        self.channels = channels
        self.expected_seconds = expected_seconds
        self.track = 0
        """The file's sound track that this is, counting from 0."""
        self.other_tracks: tuple[int, ...] = ()
        """The file's other tracks that hold sound. Like `notes`, it is set when loading ends."""
        self.notes: tuple[str, ...] = ()
        """Sentences for the user: that the file is damaged or cut short, or has other sound tracks."""
        self.is_cut_short = False
        """Whether the file lacks its end, as after an interrupted copy."""
        self._filterbank = Filterbank(rate)
        self._samples = SampleStore()
        self.frame_store = FrameStore()
        self._outline = np.empty((math.ceil(expected_seconds * FRAMES_PER_SECOND), 2), np.float32)

    @classmethod
    def from_samples(cls, samples: ArrayLike, rate: int) -> Recording:
        """From (samples,) or (samples, channels), on any scale."""
        block = np.asarray(samples, np.float32)
        block = block[:, None] if block.ndim == 1 else block
        if block.ndim != 2:
            raise AudioError(f"samples must have shape (samples,) or (samples, channels), not {block.shape}")
        recording = cls(int(rate), channels=block.shape[1], expected_seconds=len(block) / max(rate, 1))
        return _finished(recording._fill([block], None))

    @classmethod
    def load(cls, path: str | Path, *, channel: int | None = None, track: int | None = None) -> Recording:
        """Read an audio or video file of any format, on the file's own clock.

        `channel` and `track` count from 0. By default the channels of the file's default sound track are combined.
        A damaged file gives what can be read and says so in `notes`; one that gives nothing raises `AudioError`.
        """
        return _finished(cls.load_gradually(as_path("path", path), channel, track))

    @classmethod
    def load_gradually(cls, path: Path, channel: int | None = None, track: int | None = None) -> Iterator[Recording]:
        """Yield the same recording each time that it has grown."""
        from msid_core.sound.decoding import open_audio  # PyAV is slow to import.

        with open_audio(path, track) as decoder:
            recording = cls(decoder.rate, path=path, channels=decoder.channels, expected_seconds=decoder.seconds)
            recording.track = decoder.track
            if path.is_file():
                recording.fingerprint = file_fingerprint(path, decoder.track)
            yield from recording._fill(decoder.blocks(), channel)
            recording.other_tracks = tuple(sorted(decoder.other_tracks))
            recording.is_cut_short = decoder.is_cut_short
            recording.notes = decoder.notes()

    def _fill(self, blocks: Iterable[Floats], channel: int | None) -> Iterator[Recording]:
        downmix = Downmix(self.channels, channel)
        for block in blocks:
            self.extend(downmix(block))
            yield self
        self.expected_seconds = self.seconds
        if self.seconds < limits.MIN_SECONDS:
            raise AudioError(f"it lasts {self.seconds:.2f} s, too short to judge (at least {limits.MIN_SECONDS} s)")

    def extend(self, samples: Floats) -> None:
        """Append mono (samples,)."""
        check_format(self.rate, self.channels, self.seconds + len(samples) / self.rate)
        frames = self._filterbank.push(samples)
        self._samples.append(samples)
        first = len(self.frame_store)
        last = first + len(frames)
        if last == first:
            return
        if last > len(self._outline):
            self._outline = grown(self._outline, 2 * last)
        self._outline[first:last] = outline(
            self.samples(first / FRAMES_PER_SECOND, last / FRAMES_PER_SECOND), len(frames)
        )
        self.frame_store.append(frames)

    @property
    def name(self) -> str:
        return self.path.name if self.path else "Recording"

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the content. It is the file's as it was when read, or else that of the samples."""
        return samples_fingerprint(self.samples())

    @property
    def seconds(self) -> float:
        return len(self._samples) / self.rate

    @property
    def is_long(self) -> bool:
        return max(self.seconds, self.expected_seconds) > limits.LONG_SECONDS

    @property
    def cochleogram(self) -> Floats:
        """(frames, 128) dB; frame i spans 10 i to 10 i + 20 ms. Each use makes a copy."""
        return self.frame_store[:]

    @property
    def outline(self) -> Floats:
        """(frames, 2): the lowest and highest sample of each 10 ms."""
        count = len(self.frame_store)
        return self._outline[:count]

    def samples(self, start: float = 0, stop: float = math.inf) -> Floats:
        """(samples,) float32 between two times in seconds."""
        first, last = round(max(start, 0) * self.rate), round(min(stop, self.seconds) * self.rate)
        return self._samples.read(first, last)

    @property
    def full_scale(self) -> float:
        """What to divide the samples by so that they don't clip."""
        return float(np.abs(self.outline).max(initial=1))

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """As 16-bit mono WAV or FLAC, by the extension."""
        scale, starts = self.full_scale, range(0, math.ceil(self.seconds), _SAVED_SECONDS)
        blocks = (self.samples(start, start + _SAVED_SECONDS) / scale for start in starts)
        write_audio(Path(path), blocks, self.rate, length=len(self._samples), overwrite=overwrite)

    def frames(self, within: Band = Band(), start: float = 0, stop: float = math.inf) -> Frames:  # noqa: B008
        """A stretch ready for scoring, on the channels with signal that it shares with `within`."""
        first, last = self._frame_range(start, stop)
        if last <= first:
            return Frames.of(self.frame_store[:0], Band.of_rate(self.rate) & within, first)
        loudest = (first + int(np.ptp(self.outline[first:last], axis=1).argmax())) / FRAMES_PER_SECOND
        around = self.samples(max(start, loudest - _JUDGED_SECONDS / 2), min(stop, loudest + _JUDGED_SECONDS / 2))
        band, noise = signal_band(around, self.rate) & within, rounding_noise(around, self.rate)
        return Frames.of(self.frame_store[first:last], band, first, noise)

    def _frame_range(self, start: float, stop: float) -> tuple[int, int]:
        count = len(self.frame_store)
        return round(max(start, 0) * FRAMES_PER_SECOND), round(min(stop * FRAMES_PER_SECOND, count))


def as_recording(audio: str | os.PathLike[str] | Recording) -> Recording:
    """The `Recording` itself, or the one that a path names."""
    if isinstance(audio, Recording):
        return audio
    if isinstance(audio, str | os.PathLike):
        return Recording.load(Path(audio))
    raise WrongTypeError(
        f"audio must be a file's path or a Recording, not {type(audio).__name__}; "
        "for samples, use Recording.from_samples(samples, rate)"
    )


def _finished(growing: Iterator[Recording]) -> Recording:
    *_, recording = growing
    return recording
