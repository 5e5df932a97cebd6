"""Audio files in and out. soundfile reads the formats it knows, and other extensions go to PyAV."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import soundfile

from msid_core import limits
from msid_core.arrays import Floats
from msid_core.errors import AudioError, FileError
from msid_core.files import replacing

SOUNDFILE_SUFFIXES = frozenset(
    {".wav", ".wave", ".rf64", ".w64", ".bwf", ".flac", ".ogg", ".oga", ".opus", ".mp3"}
    | {".aif", ".aiff", ".aifc", ".au", ".snd", ".caf", ".sph", ".nist"}
)
AUDIO_SUFFIXES = SOUNDFILE_SUFFIXES | {".m4a", ".mp4", ".webm", ".aac", ".mov", ".mkv", ".3gp", ".amr", ".wma"}

_BLOCK_SECONDS = 10
_OPPOSED_CORRELATION = -0.5
_LARGEST_SAMPLE = 2.0**33


@dataclass(frozen=True)
class AudioStream:
    rate: int
    channels: int
    seconds: float
    """What the header promises, or 0 if it doesn't say."""
    blocks: Iterator[Floats]
    """(samples, channels) float32."""


def find_audio(folder: Path) -> list[Path]:
    """Audio files at any depth, sorted, without hidden ones such as macOS's `._name.wav`."""
    depth = len(folder.parts)
    found = (path for path in folder.rglob("*") if path.suffix.lower() in AUDIO_SUFFIXES)
    return sorted((path for path in found if not any(map(is_hidden, path.parts[depth:]))), key=str)


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def check_format(rate: int, channels: int, seconds: float) -> None:
    if not limits.MIN_SAMPLE_RATE <= rate <= limits.MAX_SAMPLE_RATE:
        raise AudioError(f"its sample rate is {rate} Hz, outside {limits.MIN_SAMPLE_RATE} to {limits.MAX_SAMPLE_RATE}")
    if channels > limits.MAX_AUDIO_CHANNELS:
        raise AudioError(f"it has {channels} channels, and the limit is {limits.MAX_AUDIO_CHANNELS}")
    if seconds > limits.MAX_SECONDS:
        raise AudioError(f"it is longer than the limit of {limits.MAX_SECONDS // 3600} hours; split it")


@contextmanager
def open_audio(path: Path) -> Iterator[AudioStream]:
    """Decode a file block by block. Any `AudioError` raised inside gains the file's name."""
    reader = _soundfile_stream if path.suffix.lower() in SOUNDFILE_SUFFIXES else _av_stream
    try:
        # Python opens the file: its errors name their cause, and FFmpeg never sees a name it could take for a URL.
        with path.open("rb") as file:
            if not file.peek(1):
                raise AudioError("the file is empty")
            with reader(file) as stream:
                check_format(stream.rate, stream.channels, stream.seconds)
                yield stream
    except OSError as error:
        raise AudioError(f"{path}: {error.strerror}") from error
    except AudioError as error:
        raise AudioError(f"{path}: {error}") from error


@contextmanager
def _soundfile_stream(file: io.BufferedReader) -> Iterator[AudioStream]:
    def blocks(sound: soundfile.SoundFile) -> Iterator[Floats]:
        while len(block := sound.read(_BLOCK_SECONDS * sound.samplerate, "float32", always_2d=True)):
            yield block

    try:
        with soundfile.SoundFile(file.name) as sound:
            yield AudioStream(sound.samplerate, sound.channels, sound.frames / sound.samplerate, blocks(sound))
    except soundfile.LibsndfileError as error:
        if "unimplemented format" in error.error_string:
            cause = "its encoding isn't supported; if it is compressed SPHERE (shorten), convert it with sph2pipe"
        else:
            cause = f"it is damaged, or not the kind of audio that its extension says ({error.error_string.strip()})"
        raise AudioError(cause) from error


@contextmanager
def _av_stream(file: io.BufferedReader) -> Iterator[AudioStream]:
    import av  # Slow to import, and most files don't need it.

    def blocks(container: av.container.InputContainer, track: av.AudioStream) -> Iterator[Floats]:
        resampler = av.AudioResampler("fltp", track.layout, track.rate, frame_size=_BLOCK_SECONDS * track.rate)
        for frame in chain(container.decode(track), [None]):
            yield from (np.asarray(block.to_ndarray(), np.float32).T for block in resampler.resample(frame))

    try:
        # An empty whitelist stops playlists from pulling in other files or addresses.
        with av.open(file, "r", container_options={"protocol_whitelist": "none"}) as container:
            if not container.streams.audio or container.streams.audio[0].codec_context is None:
                raise AudioError("it has no sound track that can be decoded")
            track = container.streams.audio[0]
            seconds = (container.duration or 0) / av.time_base
            yield AudioStream(track.rate, track.channels, seconds, blocks(container, track))
    except av.FFmpegError as error:
        raise AudioError(f"it is damaged, or not audio ({error.strerror})") from error


class Downmix:
    """Makes blocks mono: one chosen channel, or all of them with any inverted one turned back so that none cancel."""

    def __init__(self, channels: int, chosen: int | None = None) -> None:
        if chosen is not None and not 0 <= chosen < channels:
            raise AudioError(f"it has no channel {chosen + 1}, only {channels}")
        self._chosen = 0 if channels == 1 else chosen
        self._covariance = np.zeros((channels, channels))

    def __call__(self, block: Floats) -> Floats:
        """(samples,) from (samples, channels)."""
        if not -_LARGEST_SAMPLE < block.min(initial=0) <= block.max(initial=0) < _LARGEST_SAMPLE:
            raise AudioError("it holds samples that are NaN, infinite or absurdly large; export it again")
        if self._chosen is not None:
            return np.ascontiguousarray(block[:, self._chosen])
        changes = np.diff(block, axis=0)
        self._covariance += changes.T @ changes
        power = self._covariance.diagonal()
        loudest = power.argmax()
        opposed = self._covariance[loudest] < _OPPOSED_CORRELATION * np.sqrt(power * power[loudest])
        mono: Floats = block @ (np.where(opposed, -1, 1) / len(power)).astype(np.float32)
        return mono


def flac_bytes(samples: Floats, rate: int) -> bytes:
    """At full scale, so that a quiet recording keeps all 16 bits."""
    encoded = io.BytesIO()
    soundfile.write(encoded, samples / np.abs(samples).max(), rate, "PCM_16", format="FLAC")
    return encoded.getvalue()


def write_audio(path: Path, blocks: Iterable[Floats], rate: int, *, overwrite: bool = False) -> None:
    """Mono blocks between −1 and 1, as 16-bit WAV or FLAC."""
    if path.suffix.lower() not in (".wav", ".flac"):
        raise FileError(f"{path}: sound is saved as .wav or .flac")
    try:
        with (
            replacing(path, overwrite=overwrite) as draft,
            soundfile.SoundFile(draft, "w", rate, 1, "PCM_16", format=path.suffix[1:].upper()) as sound,
        ):
            for block in blocks:
                sound.write(block)
    except soundfile.LibsndfileError as error:
        raise FileError(f"{path} could not be saved; is the disk full, or the folder read-only?") from error
