"""The talkers and noises to train on, and those that are kept back for fitting the verdict."""

from pathlib import Path

import numpy as np
import soundfile

from msid_core.arrays import Floats
from training.acoustics import RATE, steady_noise

_LONG_SECONDS = 45
_MUSIC_SECONDS = 5


def read(path: Path) -> Floats:
    samples, rate = soundfile.read(path, dtype="float32")
    if rate != RATE or samples.ndim != 1:
        raise SystemExit(f"{path} is not mono at {RATE} Hz")
    return np.asarray(samples)


def split_talkers(folder: Path) -> tuple[list[Path], list[Path]]:
    """The talkers' folders for pretraining, and those held out: most long LibriSpeech talkers and a few others."""
    talkers = sorted(path for path in folder.iterdir() if path.is_dir())
    read_books = [path for path in talkers if path.name.startswith("libri")]
    long = [path for path in read_books if sum(soundfile.info(f).duration for f in path.iterdir()) > _LONG_SECONDS]
    held_out = [path for index, path in enumerate(long) if index % 4]
    held_out += [path for path in read_books if path not in long][::20]
    held_out += [path for path in talkers if path not in read_books][::12]
    return [path for path in talkers if path not in held_out], held_out


def split_sounds(folder: Path) -> tuple[list[Floats], list[Floats]]:
    """Noises of unit power for pretraining, and those held out. Excerpts of one recording stay together."""
    paths = sorted(folder.glob("*.ogg"))
    held_out = sorted({path.stem[:-2] for path in paths})[::5]
    sounds = {path: (samples := read(path)) / samples.std() for path in paths}
    return (
        [samples for path, samples in sounds.items() if path.stem[:-2] not in held_out],
        [samples for path, samples in sounds.items() if path.stem[:-2] in held_out],
    )


def synthetic_music(random: np.random.Generator) -> Floats:
    """Five seconds of unit power: a few instruments that play random notes, sometimes with a drum."""
    music = np.zeros((_MUSIC_SECONDS + 2) * RATE)
    beat = random.uniform(0.1, 0.5)
    for _ in range(random.integers(1, 6)):
        root, decay = np.exp(random.uniform(np.log(50), np.log(900))), random.choice([0, 1, 3, 10])
        timbre = np.exp(random.normal(0, 0.8, 24)) / np.arange(1, 25) ** random.uniform(0.3, 2.5)
        cycle = np.fft.irfft(np.r_[0, timbre * (np.arange(1, 25) * root < 4000)] * 1j, 512)
        vibrato, attack, now = random.choice([0, 0, 0.005, 0.015]), random.uniform(0.003, 0.08), 0.0
        while now < _MUSIC_SECONDS:
            times = np.arange(round(beat * random.choice([1, 1, 2, 4]) * RATE)) / RATE
            pitch = root * 2 ** (random.integers(12) / 12) * (1 + vibrato * np.sin(2 * np.pi * 5.5 * times))
            note = np.interp(np.cumsum(pitch) / RATE % 1, np.arange(512) / 512, cycle) / cycle.std()
            note *= np.exp(-decay * times) * np.minimum(np.minimum(times, times[::-1]) / attack, 1)
            music[round(now * RATE) :][: len(note)] += note * random.choice([0, 0.5, 1, 1, 1])
            now += len(times) / RATE
    if random.random() < 0.5:
        drum = steady_noise(RATE // 4, random) * np.exp(-np.arange(RATE // 4) / RATE * random.uniform(15, 60))
        for now in np.arange(0, _MUSIC_SECONDS, beat):
            music[round(now * RATE) :][: len(drum)] += drum * random.uniform(0, 3)
    music = music[: _MUSIC_SECONDS * RATE]
    return np.asarray(music / (music.std() + 1e-9), np.float32)
