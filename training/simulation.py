"""Two-second training clips, mixed as waveforms: up to two voices, each through a room and microphone, and noise."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import fft

from msid_core.arrays import Bools, Floats, Ints, runs, to_db
from msid_core.sound.bandwidth import TELEPHONE
from msid_core.sound.channels import FRAMES_PER_SECOND, Band, channel_at
from msid_core.sound.cochleogram import cochleogram
from training.acoustics import RATE, Room, bass_noise, colour, echo_gains, steady_noise

CLIP_STEPS = 50
STEP_SAMPLES = 640
CLIP_SAMPLES = CLIP_STEPS * STEP_SAMPLES
WHOLE_BAND = Band.of_rate(RATE)

_HOP = RATE // FRAMES_PER_SECOND
_HERTZ = fft.rfftfreq(CLIP_SAMPLES, 1 / RATE)
_SPEAKING_DB = -20
"""A frame is speech when it is within this of the talker's mean power."""
_NOISE_QUANTILE = 0.05
_ABOVE_NOISE_DB = 9
"""It must also be this far above the recording's quietest frames."""
_BRIDGED_FRAMES = 30
_SHORTEST_FRAMES = 10
_BASS_NOISE_DB = (-28, 0)
_KEPT_PAUSE_FRAMES = 20
_KEPT_NOISY_PAUSE_FRAMES = 10
_SAME_VOICE_SPEEDS = 0.05
_HEAD_EDGES = np.array([80, 700, 2000, 6400]) * STEP_SAMPLES // RATE
_QUIETEST_LEARNED = 10 ** (-30 / 10)
_NARROWEST_TOP = round(float(channel_at(3000)))
_FADE = np.linspace(0, 1, _HOP, dtype=np.float32)


class Speech(NamedTuple):
    samples: Floats
    """(samples,) at 16 kHz, of unit power."""
    speaking: Bools
    """(frames,): for every 10 ms."""

    @classmethod
    def of(cls, recordings: Sequence[Floats]) -> Speech:
        """One talker's 16 kHz recordings end to end, on one level and without their long pauses."""
        samples, speaking = [], []
        for recording in recordings:
            hops = recording[: len(recording) // _HOP * _HOP].reshape(-1, _HOP)
            loud = speaking_frames(recording)
            loud |= not loud.any()
            # A noisy recording's pauses would pass for speech once it is mixed, so little of them is kept.
            margin = _KEPT_NOISY_PAUSE_FRAMES if _is_noisy(recording) else _KEPT_PAUSE_FRAMES
            kept = np.convolve(loud, np.ones(2 * margin + 1))[margin:-margin] > 0
            samples.append(hops[kept].ravel() / (hops[kept].std() + np.float32(1e-20)))
            speaking.append(loud[kept])
        return cls(np.concatenate(samples), np.concatenate(speaking))


def _frame_db(samples: Floats) -> Floats:
    """(frames,): the power of each 10 ms, relative to the mean."""
    power = (samples[: len(samples) // _HOP * _HOP].reshape(-1, _HOP) ** 2).mean(axis=1)
    return to_db(power) - to_db(power.mean())


def _above_noise_db(decibels: Floats) -> float:
    return float(np.quantile(decibels, _NOISE_QUANTILE)) + _ABOVE_NOISE_DB


def _is_noisy(samples: Floats) -> bool:
    return _above_noise_db(_frame_db(samples)) > _SPEAKING_DB


def speaking_frames(samples: Floats) -> Bools:
    """(frames,): where one voice at 16 kHz is talking, with the gaps between its words closed."""
    decibels = _frame_db(samples)
    speaking: Bools = decibels > max(_SPEAKING_DB, _above_noise_db(decibels))
    for start, stop in runs(~speaking):
        speaking[start:stop] = start > 0 and stop < len(speaking) and stop - start < _BRIDGED_FRAMES
    for start, stop in runs(speaking):
        speaking[start:stop] = stop - start >= _SHORTEST_FRAMES
    return speaking


class Source(NamedTuple):
    speech: Speech
    speed: float = 1.0
    """Scales pitch, formants and tempo together."""
    level_db: float = 0.0
    span: tuple[float, float] = (0.0, 1.0)
    """When it sounds, as shares of the clip."""


class Conditions(NamedTuple):
    """How hard the clips are. Chances are for each clip."""

    room_chance: float
    most_colour_db: float
    noise_chance: float
    snr_db: tuple[float, float]
    telephone_chance: float
    distortion_chance: float
    bass_noise_chance: float
    echo_chance: float


class Clip(NamedTuple):
    cochleogram: Floats
    """(200, 128) dB."""
    band: Band
    shares: Floats
    """(steps, 4): the first source's share of the low, middle and high band, and whether it is the weaker talker."""
    weights: Floats
    """(steps, 4): from 0 where nobody can be heard, to 1."""
    talkers: Ints
    """(steps,): how many are talking."""


class Simulator:
    """Holds a stock of rooms, microphones and noises. Threads may share it, each with its own generator."""

    def __init__(self, conditions: Conditions, variety: int, random: np.random.Generator) -> None:
        self._conditions = conditions
        self._rooms = [fft.rfft(Room.draw(random).response(random), CLIP_SAMPLES) for _ in range(variety)]
        self._colours = [colour(_HERTZ, random.uniform(0, conditions.most_colour_db), random) for _ in range(variety)]
        self._noises = [steady_noise(2 * CLIP_SAMPLES, random) for _ in range(1 + variety // 16)]
        self._bass_noises = [bass_noise(2 * CLIP_SAMPLES, random) for _ in range(1 + variety // 8)]

    def clip(
        self,
        sources: Sequence[Source],
        random: np.random.Generator,
        sound: Source | None = None,
    ) -> Clip:
        """Up to two voices, and perhaps a `sound` that is nobody's."""
        conditions = self._conditions
        band, passband = self._draw_band(random)
        paths = self._rooms if random.random() < conditions.room_chance else []
        voices, speaking = np.zeros((2, CLIP_SAMPLES), np.float32), np.zeros((2, CLIP_STEPS), bool)
        for index, source in enumerate(sources):
            voices[index], speaking[index] = self._heard(source, paths, passband, random)
        noise = np.zeros(CLIP_SAMPLES, np.float32)
        if sound:
            noise += self._heard(sound, paths, passband, random)[0]
        if random.random() < conditions.noise_chance or not sources:
            noise += _excerpt(self._noises, -random.uniform(*conditions.snr_db), random)
        if random.random() < conditions.bass_noise_chance:
            noise += _excerpt(self._bass_noises, random.uniform(*_BASS_NOISE_DB), random)
        mixture = voices[0] + voices[1] + noise
        if random.random() < conditions.distortion_chance:
            mixture = _distorted(mixture, random)
        frames = cochleogram(np.concatenate([mixture, mixture[:_HOP]]), RATE)
        # Someone who is heard twice at once is still one talker.
        is_one_voice = len(sources) == 2 and sources[0].speech is sources[1].speech
        is_one_voice = is_one_voice and abs(sources[0].speed - sources[1].speed) < _SAME_VOICE_SPEEDS
        talkers = speaking.any(axis=0).astype(int) if is_one_voice else speaking.sum(axis=0)
        return Clip(frames, band, *_targets(voices, noise, speaking), talkers)

    def _draw_band(self, random: np.random.Generator) -> tuple[Band, Floats | None]:
        """The whole band or a narrower one, and the gains of a filter that would leave it."""
        band, draw = WHOLE_BAND, random.random() / self._conditions.telephone_chance
        if draw < 1:
            band &= TELEPHONE if draw < 0.85 else Band(0, TELEPHONE.high)
        elif draw < 1.25:
            band &= Band(0, int(random.integers(_NARROWEST_TOP, WHOLE_BAND.high)))
        if band == WHOLE_BAND:
            return band, None
        low, high = band.hertz
        order = random.integers(4, 16)
        gains = 1 / np.sqrt(1 + (_HERTZ / (high * random.uniform(0.92, 1.2))) ** (2 * order))
        if band.low:
            gains /= np.sqrt(1 + (low * random.uniform(0.6, 1.05) / (_HERTZ + 1)) ** order)
        return band, gains.astype(np.float32)

    def _heard(
        self, source: Source, paths: Sequence[Floats], passband: Floats | None, random: np.random.Generator
    ) -> tuple[Floats, Bools]:
        """(samples,) at the microphone, and (steps,) when the source speaks."""
        speech, count = source.speech, fft.next_fast_len(round(CLIP_SAMPLES * source.speed))
        first = random.integers(max(1, len(speech.samples) - count))
        dry = np.resize(speech.samples[first : first + count], count).astype(np.float32)
        gain = np.float32(10 ** (source.level_db / 20) / (dry.std() + 0.1))
        places = (np.arange(CLIP_STEPS) + 0.5) / CLIP_STEPS
        speaking = speech.speaking[((first + places * count) // _HOP).astype(int) % len(speech.speaking)]
        speaking &= (source.span[0] < places) & (places < source.span[1])
        start, stop = (round(edge * count) for edge in source.span)
        dry[:start] = dry[stop:] = 0
        dry[start : start + _HOP] *= _FADE
        dry[stop - _HOP : stop] *= _FADE[::-1]
        # Keeping the bins changes the speed. The convolution is circular, so a clip starts with earlier reverberation.
        spectrum = np.zeros(len(_HERTZ), np.complex64)
        spectrum[: count // 2 + 1] = fft.rfft(dry)[: len(_HERTZ)]
        before = np.linalg.norm(spectrum)
        spectrum *= self._colours[random.integers(len(self._colours))]
        if paths:
            spectrum *= paths[int(random.integers(len(paths)))]
        if random.random() < self._conditions.echo_chance:
            spectrum *= echo_gains(_HERTZ, random)
        if passband is not None:
            spectrum *= passband
        return fft.irfft(spectrum) * (gain * before / (np.linalg.norm(spectrum) + np.float32(1e-9))), speaking


def _excerpt(noises: Sequence[Floats], level_db: float, random: np.random.Generator) -> Floats:
    """(CLIP_SAMPLES,) from any of some noises of unit power."""
    noise = noises[int(random.integers(len(noises)))]
    return noise[random.integers(CLIP_SAMPLES) :][:CLIP_SAMPLES] * np.float32(10 ** (level_db / 20))


def _distorted(mixture: Floats, random: np.random.Generator) -> Floats:
    """Clipped, or with the noise of a codec, which follows the signal."""
    if random.random() < 0.5:
        ceiling = np.float32(mixture.std() * random.uniform(0.3, 2.5))
        return mixture.clip(-ceiling, ceiling)
    return mixture * (1 + np.float32(random.uniform(0.01, 0.12)) * random.standard_normal(len(mixture), np.float32))


def _targets(voices: Floats, noise: Floats, speaking: Bools) -> tuple[Floats, Floats]:
    """`Clip.shares` and `Clip.weights`, from (2, samples) voices, (samples,) noise and (2, steps) flags."""
    steps = np.vstack([voices, noise]).reshape(3, CLIP_STEPS, STEP_SAMPLES)
    # The difference flattens the spectrum, so that the bass doesn't leak into the treble.
    spectra = np.abs(fft.rfft(np.diff(steps, prepend=steps[..., :1]))) ** 2 + np.float32(1e-12)
    first, second, other = np.add.reduceat(spectra, _HEAD_EDGES, axis=2)[..., :-1]
    both = first + second
    heard = both / (both + other + _QUIETEST_LEARNED * both.mean(axis=0) + 1e-6)
    shares = first / both
    weaker = np.where(speaking.all(axis=0), 1 - shares.mean(axis=1), speaking[0])
    weights = np.column_stack([heard, heard.mean(axis=1) * speaking.any(axis=0)])
    return np.column_stack([shares, weaker**2 / (weaker**2 + (1 - weaker) ** 2)]).astype(np.float32), weights
