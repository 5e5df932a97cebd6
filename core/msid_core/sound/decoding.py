"""One decoder, FFmpeg through PyAV, reads every file by its content and keeps to the file's own clock."""

import io
import math
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from msid_core import limits
from msid_core.arrays import Floats
from msid_core.errors import AudioError
from msid_core.sound.audio import check_format

_OPTIONS = {
    # An empty whitelist stops playlists from pulling in other files or addresses.
    "protocol_whitelist": "none",
    # By default FFmpeg searches a WAV's first packets for DTS, which takes ten times as long as decoding a short one.
    "max_probe_packets": "1",
}
_BLOCK_SECONDS = 10
_SURE_PROBE_SCORE = 25
_AUDIBLE_LEVEL = 1e-3
_SHORTEST_GAP_SECONDS = 0.06
_RESTART_SECONDS = 1.0
_LONGEST_BROADCAST_GAP_SECONDS = 10.0
_LATEST_START_SECONDS = 60.0
_MISSING_END_SECONDS = 0.25
_TAGS = (b"ID3", b"TAG", b"APETAGEX")
_UNSTATED_RIFF_BYTES = range(0x7FFF0000, 0x80010000), range(0xFFFF0000, 1 << 32)
_STRAY_BYTES = 4096
_CHUNK_OR_TAG = re.compile(rb"\0?(ID3|TAG|[A-Za-z0-9 ]{4})")
_LARGEST_OGG_PAGE_BYTES = 65_307
_LAST_OGG_PAGE = 4


@contextmanager
def open_audio(path: Path, track: int | None = None) -> Iterator[Decoder]:
    """Open a sound track, counting from 0, or the default one. Any `AudioError` raised inside gains the file's name."""
    try:
        with ExitStack() as open_file:
            with _reading():
                container = open_file.enter_context(_container(path))
                seconds = (container.duration or 0) / av.time_base
                if seconds > limits.MAX_SECONDS:
                    seconds = _counted_seconds(path, track)
                decoder = Decoder(container, track, seconds, path.is_file() and _is_cut_short(path))
            yield decoder
    except AudioError as error:
        raise AudioError(f"{path}: {error}") from error


@contextmanager
def _reading() -> Iterator[None]:
    """Report failures as the file's. Only reading belongs inside, or a full disk would be blamed on the file too."""
    try:
        yield
    except av.FFmpegError as error:
        raise AudioError(f"it is damaged, or not audio ({error.strerror})") from error
    except OSError as error:
        raise AudioError(error.strerror) from error
    except ValueError as error:
        raise AudioError(str(error)) from error


def holds_audio(path: Path) -> bool:
    """Whether FFmpeg is sure that the file has a sound track."""
    try:
        with _container(path) as container:
            return container.probe_score > _SURE_PROBE_SCORE and bool(container.streams.audio)
    except av.FFmpegError, AudioError, OSError, ValueError:
        return False


class _Source(io.BufferedReader):
    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        """FFmpeg recovers from a damaged header's impossible seek if it is told −1, but not from an exception."""
        try:
            return super().seek(offset, whence)
        except OSError, OverflowError:
            return -1


@contextmanager
def _container(path: Path) -> Iterator[InputContainer]:
    # Python opens the file: its errors name their cause, and FFmpeg never opens a name that it could take for a URL.
    with _Source(io.FileIO(os.fspath(path))) as file:
        if not (head := file.peek(12)):
            raise AudioError("the file is empty")
        is_stale = head.startswith(b"RIFF") and head[8:12] == b"WAVE" and _runs_past_its_header(file)
        with av.open(file, "r", container_options=_OPTIONS | ({"ignore_length": "1"} if is_stale else {})) as container:
            yield container


def _runs_past_its_header(wav: io.BufferedReader) -> bool:
    """A recorder that crashed, or that passed 4 GiB, leaves samples after the end that the header states."""
    if not wav.seekable():
        return False
    wav.seek(8 + int.from_bytes(wav.read(8)[4:], "little"))
    rest = wav.read(_STRAY_BYTES)
    wav.seek(0)
    return len(rest) == _STRAY_BYTES and not _CHUNK_OR_TAG.match(rest)


def _chosen_track(container: InputContainer, track: int | None) -> av.AudioStream:
    tracks = container.streams.audio
    if track is not None and not 0 <= track < len(tracks):
        raise AudioError(f"it has no sound track {track + 1}, only {len(tracks)}")
    usable = [stream for number, stream in enumerate(tracks) if stream.codec_context and track in (None, number)]
    if not usable:
        raise AudioError("it has no sound track that can be decoded")
    return max(usable, key=lambda stream: bool(stream.disposition & av.stream.Disposition.default))


def _counted_seconds(path: Path, track: int | None) -> float:
    """A header's length may be a guess, so a refusal rests on the packets themselves, counted up to the limit."""
    seconds = 0.0
    with _container(path) as container:
        stream = _chosen_track(container, track)
        tick = float(stream.time_base or 0)
        for packet in container.demux(stream):
            seconds += (packet.duration or 0) * tick
            if seconds > limits.MAX_SECONDS:
                break
    return seconds


def _is_cut_short(path: Path) -> bool:
    """FFmpeg takes the length of WAV and Ogg files from what is there, and so never misses their end."""
    with path.open("rb") as file:
        head, size = file.read(8), os.fstat(file.fileno()).st_size
        if head.startswith((b"RIFF", b"FORM")):
            stated = int.from_bytes(head[4:], "little" if head.startswith(b"RIFF") else "big")
            return stated > size and not any(stated in unstated for unstated in _UNSTATED_RIFF_BYTES)
        if head.startswith(b"OggS"):
            file.seek(-min(size, _LARGEST_OGG_PAGE_BYTES), io.SEEK_END)
            flags = file.read().rpartition(b"OggS\0")[2][:1]
            return not int.from_bytes(flags) & _LAST_OGG_PAGE
    return False


class _Clock:
    """Says how much silence belongs before each frame, from its timestamp."""

    def __init__(self, container: InputContainer) -> None:
        flags, start = av.format.Flags(container.format.flags), (container.start_time or 0) / av.time_base
        starts_at_zero = container.format.name.startswith(("matroska", "mov")) and start <= _LATEST_START_SECONDS
        self.origin = 0.0 if starts_at_zero else start
        self._is_bare_stream = av.format.Flags.generic_index in flags
        is_broadcast = container.format.name.startswith("mpeg")
        self._longest_gap = _LONGEST_BROADCAST_GAP_SECONDS if is_broadcast else limits.MAX_SECONDS
        self._offset = self.origin
        self._end = start + container.duration / av.time_base + _RESTART_SECONDS if container.duration else math.inf

    def gap_before(self, timestamp: float | None, position: float, rate_has_changed: bool) -> float:
        """Seconds between `position`, where the sound so far ends, and a frame with this timestamp."""
        # A timestamp beyond the end of the file is damaged.
        if timestamp is None or timestamp > self._end:
            return 0.0
        gap = timestamp - self._offset - position
        # A bare stream has no timestamps of its own, and FFmpeg makes them up at the first sample rate.
        is_rescaled = rate_has_changed and self._is_bare_stream
        if is_rescaled or gap < -_RESTART_SECONDS or (position and gap > self._longest_gap):
            self._offset += gap
            return 0.0
        return gap if gap > _SHORTEST_GAP_SECONDS else 0.0


class Decoder:
    """One sound track, at the sample rate and with the channels of its first frame."""

    def __init__(self, container: InputContainer, track: int | None, seconds: float, is_cut_short: bool) -> None:
        self._container, self._stream = container, _chosen_track(container, track)
        self._clock = _Clock(container)
        self._is_cut_short = is_cut_short
        self._damaged_at: list[float] = []
        self._gaps_at: list[float] = []
        self._position = self._other_streams_end = 0.0
        self._tracks = {stream.index: number for number, stream in enumerate(container.streams.audio)}
        self.track = self._tracks[self._stream.index]
        self.other_tracks: set[int] = set()
        """Those in which sound has been heard so far."""
        self.seconds = seconds
        """What the header promises or FFmpeg estimates, or 0."""
        frames = self._decoded()
        if (first := next(frames, None)) is None:
            raise AudioError("it is damaged, or not audio" if self._damaged_at else "it holds no samples")
        self._frames, self._layout = chain([first], frames), first.layout
        self.rate, self.channels = first.sample_rate, first.layout.nb_channels
        check_format(self.rate, self.channels, seconds)

    def blocks(self) -> Iterator[Floats]:
        """(samples, channels) float32, about ten seconds at a time, with silence for a late start and for gaps."""
        pieces: list[Floats] = []
        count = 0
        with _reading():
            for piece in self._pieces():
                pieces.append(piece)
                count += len(piece)
                if count >= _BLOCK_SECONDS * self.rate:
                    yield np.concatenate(pieces)
                    pieces, count = [], 0
            if count:
                yield np.concatenate(pieces)

    @property
    def is_cut_short(self) -> bool:
        """Whether the file lacks its end, once all its blocks have been read."""
        is_stated = self._container.duration_estimation_method == "stream"
        missing = self.seconds - self._clock.origin - max(self._position, self._other_streams_end)
        return self._is_cut_short or (is_stated and missing > _MISSING_END_SECONDS)

    def notes(self) -> tuple[str, ...]:
        """What the user should know about the file, once all its blocks have been read."""
        notes = []
        if self._damaged_at:
            notes.append(f"It is damaged, first at {self._damaged_at[0]:.1f} s; what could be read is used.")
        elif gaps := [at for at in self._gaps_at if at]:
            notes.append(
                f"Sound is missing in {len(gaps)} place(s), first at {gaps[0]:.1f} s; silence stands in for it."
            )
        if self.is_cut_short:
            notes.append(f"It is cut short at {self._position:.1f} s; what could be read is used.")
        if self.other_tracks:
            others = ", ".join(str(number + 1) for number in sorted(self.other_tracks))
            notes.append(f"Sound track {self.track + 1} is used. Other tracks that hold sound: {others}.")
        return tuple(notes)

    def _pieces(self) -> Iterator[Floats]:
        form, resampler = None, None
        for frame in self._frames:
            rate, channels = frame.sample_rate, frame.layout.nb_channels
            if form != (form := (rate, channels, frame.format.name)):
                yield from _resampled(resampler, None)
                is_as_first = (rate, channels) == (self.rate, self.channels)
                resampler = None if is_as_first else av.AudioResampler("flt", self._layout, self.rate)
            if gap := self._clock.gap_before(frame.time, self._position, rate != self.rate):
                check_format(self.rate, self.channels, self._position + gap)
                self._gaps_at.append(self._position)
                for left in range(round(gap * self.rate), 0, -self.rate):
                    yield np.zeros((min(left, self.rate), self.channels), np.float32)
            self._position += gap + frame.samples / rate
            if resampler:
                yield from _resampled(resampler, frame)
            else:
                yield _samples(frame)
        yield from _resampled(resampler, None)

    def _decoded(self) -> Iterator[av.AudioFrame]:
        index = self._stream.index
        try:
            for packet in self._container.demux():
                if packet.stream and packet.stream.index != index:
                    self._inspect(packet)
                    continue
                try:
                    yield from self._stream.decode(packet)
                except av.FFmpegError:
                    # Files that were joined end to end keep their tags in the middle.
                    if not bytes(packet).startswith(_TAGS):
                        self._damaged_at.append(self._position)
        except av.FFmpegError:
            self._damaged_at.append(self._position)

    def _inspect(self, packet: av.Packet[av.stream.Stream]) -> None:
        """Note how far another stream runs, and decode another sound track until it is heard."""
        if packet.pts is not None and packet.time_base:
            end = (packet.pts + (packet.duration or 0)) * float(packet.time_base) - self._clock.origin
            self._other_streams_end = max(self._other_streams_end, end)
        stream = packet.stream
        if (
            isinstance(stream, av.AudioStream)
            and stream.codec_context
            and self._tracks.get(stream.index) not in self.other_tracks
        ):
            try:
                frames = stream.decode(packet)
            except av.FFmpegError:
                return
            if stream.index in self._tracks and any(
                np.abs(_samples(frame)).max(initial=0) > _AUDIBLE_LEVEL for frame in frames
            ):
                self.other_tracks.add(self._tracks[stream.index])


def _resampled(resampler: av.AudioResampler | None, frame: av.AudioFrame | None) -> Iterator[Floats]:
    return map(_samples, resampler.resample(frame) if resampler else ())


def _samples(frame: av.AudioFrame) -> Floats:
    """(samples, channels) float32, with integers scaled to ±1."""
    stored = frame.to_ndarray()
    samples: Floats = (stored.T if frame.format.is_planar else stored.reshape(frame.samples, -1)).astype(np.float32)
    if stored.dtype.kind != "f":
        samples *= 2.0 ** (1 - 8 * stored.itemsize)
        if stored.dtype.kind == "u":
            samples -= 1
    return samples
