"""What the builders share: levels, noise and simulated rooms."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import soundfile
from numpy.random import Generator
from scipy.signal import butter, fftconvolve, lfilter, sosfilt

from msid_core.arrays import Floats

RATE = 16_000
HOP = 160
"""Samples in 10 ms."""

_RT60_SECONDS = 0.4
_DIRECT_TO_REVERB_DB = 6
_ROOM_SNR_DB = 25


def read(path: Path) -> Floats:
    samples: Floats
    samples, rate = soundfile.read(path)
    if rate != RATE:
        raise ValueError(f"{path} is sampled at {rate} Hz, not {RATE}")
    return samples


def write(path: Path, samples: Floats) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples / max(1.0, np.abs(samples).max() / 0.99), RATE)


def at_level(samples: Floats, dbfs: float) -> Floats:
    scaled: Floats = samples * (10 ** (dbfs / 20) / np.sqrt(np.mean(samples**2)))
    return scaled


def at_any_level(samples: Floats, random: Generator) -> Floats:
    return at_level(samples, random.uniform(-38, -22))


def frame_db(samples: Floats) -> Floats:
    """(frames,): the power of each 10 ms."""
    decibels: Floats = 10 * np.log10((samples[: len(samples) // HOP * HOP].reshape(-1, HOP) ** 2).mean(1) + 1e-12)
    return decibels


def reverberate(samples: Floats, random: Generator) -> Floats:
    """One new position in a simulated room: the direct sound, then a decaying diffuse tail."""
    times = np.arange(int(_RT60_SECONDS * RATE)) / RATE
    response = random.standard_normal(len(times)) * 10 ** (-3 * times / _RT60_SECONDS) * (times > 0.004)
    response *= 10 ** (-_DIRECT_TO_REVERB_DB / 20) / np.linalg.norm(response)
    response[0] = 1
    heard: Floats = fftconvolve(samples, response)[: len(samples)]
    return heard


def add_room_noise(samples: Floats, random: Generator) -> Floats:
    rumble = lfilter([1], [1, -0.9], random.standard_normal(len(samples)))
    return at_level(samples, 0) + at_level(rumble, -_ROOM_SNR_DB)


def telephone_band(samples: Floats) -> Floats:
    narrow: Floats = sosfilt(butter(6, (300, 3400), "band", fs=RATE, output="sos"), samples)
    return narrow


def files_by_talker(folder: Path) -> dict[str, list[Path]]:
    return {talker.name: sorted(talker.iterdir()) for talker in sorted(folder.glob("*"), key=lambda d: int(d.name))}


def longest_session(paths: list[Path]) -> Floats:
    """One chapter end to end, since a talker's other chapters may come from another day or microphone."""
    chapters = defaultdict(list)
    for path in paths:
        chapters[path.stem.split("-")[1]].append(at_level(read(path), 0))
    return max((np.concatenate(parts) for parts in chapters.values()), key=len)
