"""The limits on audio, mixing it down to mono, and writing it."""

import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import soundfile

from msid_core import limits
from msid_core.arrays import Floats
from msid_core.errors import AudioError, FileError
from msid_core.files import replacing

_OPPOSED_CORRELATION = -0.5
_LARGEST_SAMPLE = 2.0**33
_LONGEST_WAV_SAMPLES = 2**31 - 1024
"""Of 16 bits each. A WAV's header counts bytes in 32 bits, so a longer one is written as RF64."""


def check_format(rate: int, channels: int, seconds: float) -> None:
    if not limits.MIN_SAMPLE_RATE <= rate <= limits.MAX_SAMPLE_RATE:
        raise AudioError(f"its sample rate is {rate} Hz, outside {limits.MIN_SAMPLE_RATE} to {limits.MAX_SAMPLE_RATE}")
    if channels > limits.MAX_AUDIO_CHANNELS:
        raise AudioError(f"it has {channels} channels, and the limit is {limits.MAX_AUDIO_CHANNELS}")
    if seconds > limits.MAX_SECONDS:
        raise AudioError(f"it is longer than the limit of {limits.MAX_SECONDS // 3600} hours; split it")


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


def write_audio(
    path: Path, blocks: Iterable[Floats], rate: int, *, length: int | None = None, overwrite: bool = False
) -> None:
    """Mono blocks between −1 and 1, as 16-bit WAV or FLAC. Given their `length` in samples, they are streamed."""
    if path.suffix.lower() not in (".wav", ".flac"):
        raise FileError(f"{path}: sound is saved as .wav or .flac")
    if length is None:
        blocks = list(blocks)
        length = sum(map(len, blocks))
    kind = "FLAC" if path.suffix.lower() == ".flac" else "RF64" if length > _LONGEST_WAV_SAMPLES else "WAV"
    try:
        with (
            replacing(path, overwrite=overwrite) as draft,
            soundfile.SoundFile(draft, "w", rate, 1, "PCM_16", format=kind) as sound,
        ):
            for block in blocks:
                sound.write(block)
    except soundfile.LibsndfileError as error:
        raise FileError(f"{path} could not be saved; is the disk full, or the folder read-only?") from error
