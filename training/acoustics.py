"""Simulated rooms, microphones and steady noise, for training on sound as it is really heard."""

from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats

RATE = 16_000

_RT60_SECONDS = (0.15, 0.9)
_DIRECT_TO_TAIL_DB = (-8, 14)
_MOST_REFLECTIONS = 12
_REFLECTION_DELAY_SECONDS = (0.0003, 0.02)
_REFLECTION_GAIN = (0.1, 0.7)
_TAIL_START_SECONDS = 0.004
_COLOUR_ORDERS = np.arange(1, 14)[:, None]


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


def steady_noise(count: int, random: np.random.Generator) -> Floats:
    """(count,) samples of unit power, anywhere from rumble to hiss."""
    hertz = np.fft.rfftfreq(count, 1 / RATE)
    tilt = (1 + (hertz / random.uniform(50, 500)) ** 2) ** -random.uniform(0, 0.6)
    noise = np.fft.irfft(np.fft.rfft(random.standard_normal(count)) * tilt * colour(hertz, 3, random), count)
    return np.asarray(noise / noise.std(), np.float32)
