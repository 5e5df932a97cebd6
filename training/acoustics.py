"""Simulated rooms, microphones, noises and echoes, for training on sound as it is really heard."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import fft

from msid_core.arrays import Floats

RATE = 16_000

_RT60_SECONDS = (0.15, 0.9)
_DIRECT_TO_TAIL_DB = (-8, 14)
_MOST_REFLECTIONS = 12
_REFLECTION_DELAY_SECONDS = (0.0003, 0.02)
_REFLECTION_GAIN = (0.1, 0.7)
_TAIL_START_SECONDS = 0.004
_COLOUR_ORDERS = np.arange(1, 14)[:, None]
_MAINS_HERTZ = (50, 60)
_RUMBLE_TOP_HERTZ = (50, 200)
_ECHO_DELAY_SECONDS = (0.06, 0.35)
_ECHO_DB = (-16, -3)
_MUSIC_SECONDS = 5


class Room(NamedTuple):
    rt60_seconds: float
    direct_to_tail_db: float

    @classmethod
    def draw(cls, random: np.random.Generator) -> Room:
        return cls(float(np.exp(random.uniform(*np.log(_RT60_SECONDS)))), random.uniform(*_DIRECT_TO_TAIL_DB))

    def response(self, random: np.random.Generator) -> Floats:
        """(samples,) of unit energy: the impulse response from a new position.

        Desks and walls near the talker give strong early reflections, whose comb filter changes with position.
        """
        times = np.arange(round(self.rt60_seconds * RATE)) / RATE
        tail = random.standard_normal(len(times)) * 10 ** (-3 * times / self.rt60_seconds)
        tail[times < _TAIL_START_SECONDS] = 0
        # Air and walls absorb the treble sooner.
        dullness = np.minimum(times / self.rt60_seconds * random.uniform(0, 4), 1)
        tail += dullness * (np.convolve(tail, np.ones(4) / 4, "same") - tail)
        response = tail / np.linalg.norm(tail) * 10 ** (-(self.direct_to_tail_db + random.normal(0, 2)) / 20)
        response[0] = 1
        for _ in range(random.integers(1, _MOST_REFLECTIONS + 1)):
            delay = round(RATE * np.exp(random.uniform(*np.log(_REFLECTION_DELAY_SECONDS))))
            gain = random.choice([-1, 1, 1]) * np.exp(random.uniform(*np.log(_REFLECTION_GAIN)))
            spread = random.uniform(0, 0.3)
            response[delay - 1 : delay + 2] += gain * np.array([spread, 1 - 2 * spread, spread])
        return np.asarray(response / np.linalg.norm(response), np.float32)


def colour(hertz: Floats, spread_db: float, random: np.random.Generator) -> Floats:
    """Amplitude gains at some frequencies: a smooth random curve with that standard deviation, as a microphone has."""
    grid = np.linspace(0, 1, 64)
    shapes = np.cos(np.pi * _COLOUR_ORDERS * grid) / _COLOUR_ORDERS**0.7
    curve = spread_db * random.standard_normal(len(shapes)) @ shapes / np.sqrt((shapes**2).sum(axis=0).mean())
    position = np.log1p(hertz / 230) / np.log1p(RATE / 2 / 230)
    return np.asarray(np.interp(position, grid, 10 ** (curve / 20)), np.float32)


def coloured(samples: Floats, spread_db: float, random: np.random.Generator) -> Floats:
    """(samples,) through a new microphone."""
    return _filtered(samples, lambda hertz: colour(hertz, spread_db, random))


def with_echo(samples: Floats, random: np.random.Generator) -> Floats:
    """(samples,) and their delayed copy."""
    return _filtered(samples, lambda hertz: echo_gains(hertz, random))


def _filtered(samples: Floats, gains_at: Callable[[Floats], np.ndarray]) -> Floats:
    count = fft.next_fast_len(len(samples), real=True)
    spectrum = fft.rfft(samples, count) * gains_at(fft.rfftfreq(count, 1 / RATE))
    return np.asarray(fft.irfft(spectrum, count)[: len(samples)])


def steady_noise(count: int, random: np.random.Generator) -> Floats:
    """(count,) samples of unit power, anywhere from rumble to hiss."""
    hertz = np.fft.rfftfreq(count, 1 / RATE)
    tilt = (1 + (hertz / random.uniform(50, 500)) ** 2) ** -random.uniform(0, 0.6)
    noise = np.fft.irfft(np.fft.rfft(random.standard_normal(count)) * tilt * colour(hertz, 3, random), count)
    return np.asarray(noise / noise.std(), np.float32)


def bass_noise(count: int, random: np.random.Generator) -> Floats:
    """(count,) samples of unit power: mains hum, the buzz of a ground loop, or the rumble of traffic and fans."""
    hertz = np.fft.rfftfreq(count, 1 / RATE)
    if random.random() < 0.5:
        slope = 1 / np.sqrt(1 + (hertz / random.uniform(*_RUMBLE_TOP_HERTZ)) ** (2 * random.integers(2, 6)))
        noise = np.fft.irfft(np.fft.rfft(random.standard_normal(count)) * slope, count)
    else:
        phase = 2 * np.pi * random.choice(_MAINS_HERTZ) * np.arange(count) / RATE
        decay = random.uniform(0.1, 0.8)
        noise = np.zeros(count)
        for harmonic in range(1, 12):
            gain = decay**harmonic * np.exp(random.normal(0, 0.7))
            noise += gain * np.sin(harmonic * phase + random.uniform(0, 2 * np.pi))
    return np.asarray(noise / noise.std(), np.float32)


def echo_gains(hertz: Floats, random: np.random.Generator) -> np.ndarray:
    """Complex gains at some frequencies that add a delayed copy of the sound, as from a small loudspeaker."""
    speaker = 1 / np.sqrt(1 + (random.uniform(100, 500) / (hertz + 1)) ** 6)
    delay = np.exp(-2j * np.pi * hertz * random.uniform(*_ECHO_DELAY_SECONDS))
    return np.asarray(1 + 10 ** (random.uniform(*_ECHO_DB) / 20) * speaker * delay, np.complex64)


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
