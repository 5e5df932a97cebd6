"""What formats that throw sound away cost on `studio`, in strict score."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av
import numpy as np
import soundfile
from scipy.signal import butter, resample_poly, sosfilt

from benchmarks.sets import RATE, Sets, row
from msid_core.arrays import Floats
from msid_core.bank.bank import Bank
from msid_core.bank.enrolment import add_speech, find_voices
from msid_core.bank.store import is_bank
from msid_core.corpus.scores import TWO_TALKERS
from msid_core.corpus.truth import Mixture, list_mixtures
from msid_core.methods.analysis import analyse
from msid_core.methods.training import train
from msid_core.parallel import map_in_background
from msid_core.parameters import METHOD_NAMES, Parameters

Writer = Callable[[Floats, Path], Path]


def _encoded(suffix: str, codec: str, bits: int, samples: Floats, stem: Path) -> Path:
    with av.open(str(stem.with_suffix(suffix)), "w") as container:
        track = container.add_stream(codec, 48_000, layout="mono", bit_rate=bits)
        assert isinstance(track, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(resample_poly(samples, 3, 1).astype(np.float32)[None], "fltp", "mono")
        frame.sample_rate, frame.pts = 48_000, 0
        container.mux([*track.encode(frame), *track.encode(None)])
    return stem.with_suffix(suffix)


def _stored(suffix: str, subtype: str, rate: int, samples: Floats, stem: Path) -> Path:
    soundfile.write(stem.with_suffix(suffix), resample_poly(samples, rate, RATE).clip(-1, 1), rate, subtype)
    return stem.with_suffix(suffix)


def _telephone(subtype: str, rate: int, samples: Floats, stem: Path) -> Path:
    return _stored(".wav", subtype, rate, sosfilt(butter(6, (300, 3400), "band", fs=RATE, output="sos"), samples), stem)


_FORMATS: dict[str, Writer] = {
    "16-bit WAV": partial(_stored, ".wav", "PCM_16", RATE),
    "Resampled to 48 kHz": partial(_stored, ".wav", "PCM_16", 48_000),
    "MP3, 64 kbit/s": partial(_encoded, ".mp3", "libmp3lame", 64_000),
    "AAC, 64 kbit/s": partial(_encoded, ".m4a", "aac", 64_000),
    "Opus, 32 kbit/s": partial(_encoded, ".webm", "libopus", 32_000),
    "Vorbis": partial(_stored, ".ogg", "VORBIS", RATE),
    "Telephone band at 48 kHz": partial(_telephone, "PCM_16", 48_000),
    "Telephone band, 8 kHz µ-law": partial(_telephone, "ULAW", 8000),
    "8-bit": partial(_stored, ".wav", "PCM_U8", RATE),
}
_MATCHED_BANKS = {"Telephone band, 8 kHz µ-law": "telephone.bank", "8-bit": "8-bit.bank"}


def _strict_scores(mixtures: list[Mixture], write: Writer, bank: Bank) -> list[float]:
    def marks(mixture: Mixture) -> list[bool | None]:
        with tempfile.TemporaryDirectory() as folder:
            analysis = analyse(write(soundfile.read(mixture.path)[0], Path(folder, "sound")), bank)
        return [
            mixture.is_right(analysis.identify(Parameters(method=each)).speakers, bank.names) for each in METHOD_NAMES
        ]

    return [100 * float(mean) for mean in np.array(list(map_in_background(marks, mixtures)), bool).mean(axis=0)]


def _matched_bank(sets: Sets, name: str) -> Bank:
    if not is_bank(path := sets.made / _MATCHED_BANKS[name]):
        with tempfile.TemporaryDirectory() as folder:
            voices = {
                talker: [_FORMATS[name](soundfile.read(file)[0], Path(folder, file.stem)) for file in files]
                for talker, files in find_voices(sets.folder / "enrol").items()
            }
            add_speech(path, voices)
    return train(path)


def measure(sets: Sets) -> None:
    mixtures = [mixture for mixture in list_mixtures(sets.folder / "studio") if mixture.condition in TWO_TALKERS]
    row("Format", *METHOD_NAMES)
    for name, write in _FORMATS.items():
        row(name, *_strict_scores(mixtures, write, sets.bank()))
        if name in _MATCHED_BANKS:
            row(
                "The same, against a bank enrolled from it", *_strict_scores(mixtures, write, _matched_bank(sets, name))
            )
