"""What formats that throw sound away cost on `studio`."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av
import numpy as np
import soundfile
from scipy.signal import resample_poly

from benchmarks.answers import answer_all, guessed, of_two_talkers, right
from benchmarks.builders.sound import RATE, read, telephone_band
from benchmarks.report import Report
from benchmarks.sets import Sets
from msid_core import Recording
from msid_core.arrays import Floats

Writer = Callable[[Floats, Path], Path]


def _encoded(suffix: str, codec: str, bits: int, samples: Floats, stem: Path) -> Path:
    with av.open(str(stem.with_suffix(suffix)), "w") as container:
        track = container.add_stream(codec, 48_000, layout="mono", bit_rate=bits)
        assert isinstance(track, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(resample_poly(samples, 3, 1).astype(np.float32)[None], "fltp", "mono")
        frame.sample_rate, frame.pts = 48_000, 0
        container.mux([*track.encode(frame), *track.encode(None)])
    return stem.with_suffix(suffix)


def _stored(subtype: str, rate: int, samples: Floats, stem: Path) -> Path:
    soundfile.write(stem.with_suffix(".wav"), resample_poly(samples, rate, RATE).clip(-1, 1), rate, subtype)
    return stem.with_suffix(".wav")


def _telephone(samples: Floats, stem: Path) -> Path:
    return _stored("ULAW", 8000, telephone_band(samples), stem)


_FORMATS: dict[str, Writer] = {
    "MP3, 64 kbit/s": partial(_encoded, ".mp3", "libmp3lame", 64_000),
    "AAC, 64 kbit/s": partial(_encoded, ".m4a", "aac", 64_000),
    "Opus, 32 kbit/s": partial(_encoded, ".webm", "libopus", 32_000),
    "Telephone band, 8 kHz µ-law": _telephone,
    "8-bit": partial(_stored, "PCM_U8", RATE),
}


def _through(write: Writer, path: Path) -> Recording:
    with tempfile.TemporaryDirectory() as folder:
        return Recording.load(write(read(path), Path(folder, "sound")))


def measure(sets: Sets, report: Report) -> None:
    mixtures, bank = of_two_talkers(sets.mixtures / "studio"), sets.bank()
    report.table("Format", "As shown", "Strict score")
    for name, write in _FORMATS.items():
        answers = answer_all(mixtures, bank, load=partial(_through, write))
        report.row(name, right(answers), guessed(answers))
