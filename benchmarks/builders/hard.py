"""Talks that should be easy, since people take turns in no room: with hum, an echo, a lecturer, or only outsiders.

python -m benchmarks.builders.hard CORPUS OUT
"""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import soundfile
from numpy.random import Generator
from scipy.signal import butter, resample_poly, sosfilt

from benchmarks.builders.dialogue import Dialogue, write_rttm
from benchmarks.builders.rooms import takes_and_speech
from benchmarks.builders.sound import RATE, at_level
from msid_core.arrays import Floats

_GROUPS = 4
_MEMBERS = 3
_OUTSIDERS = 4
_LEVEL_DB = -26
_HISS_DB = -40
"""Relative to the speech, as are the next two."""
_BASS_NOISE_DB = -10
_ECHO_GAIN = 0.5
_ECHO_SECONDS = (0.12, 0.25)
_PAUSE_SECONDS = 0.4

type Tracks = Mapping[str, Floats]


def _filtered(samples: Floats, hertz: float | tuple[float, float], kind: str) -> Floats:
    return np.asarray(sosfilt(butter(4, hertz, kind, fs=RATE, output="sos"), samples))


def _hum(length: int, random: Generator) -> Floats:
    phase = 2 * np.pi * random.choice([50, 60]) * np.arange(length) / RATE
    harmonics = [np.sin((order + 1) * phase) * random.uniform(0, 0.4) ** order for order in range(3)]
    return at_level(np.sum(harmonics, axis=0), _BASS_NOISE_DB)


class _Writer:
    def __init__(self, speech: Tracks, random: Generator, *, telephone: bool) -> None:
        self._speech = speech
        self._random = random
        self._telephone = telephone

    def sound(self, path: Path, samples: Floats) -> None:
        samples = (samples + at_level(self._random.standard_normal(len(samples)), _HISS_DB)) * 10 ** (_LEVEL_DB / 20)
        path.parent.mkdir(parents=True, exist_ok=True)
        if self._telephone:
            line = resample_poly(_filtered(samples, (300, 3400), "bandpass"), 1, 2)
            soundfile.write(path, line.clip(-1, 1), RATE // 2, "ULAW")
        else:
            soundfile.write(path, samples.clip(-1, 1), RATE, "PCM_16")

    def in_turn(self, turns: Sequence[tuple[str, float]]) -> Tracks:
        dialogue = Dialogue(self._speech)
        return dialogue.tracks(dialogue.in_turn(turns, RATE // 2, round(_PAUSE_SECONDS * RATE)))

    def talk(self, path: Path, tracks: Tracks, other_sound: Floats | float = 0) -> None:
        self.sound(path.with_suffix(".wav"), np.sum(list(tracks.values()), axis=0) + other_sound)
        write_rttm(path.with_suffix(".rttm"), tracks)


def _write_wide_band(out: Path, writer: _Writer, members: list[str], outsiders: list[str], random: Generator) -> None:
    first, second, third = members
    tracks = writer.in_turn([(first, 5), (second, 4), (third, 3)] * 5)
    length = len(tracks[first])
    rumble = at_level(_filtered(random.standard_normal(length), 100, "lowpass"), _BASS_NOISE_DB)
    hum = _hum(length, random)
    echo = np.roll(_filtered(tracks[second], 300, "highpass"), round(random.uniform(*_ECHO_SECONDS) * RATE))
    writer.talk(out / "clean", tracks)
    writer.talk(out / "hum", tracks, hum)
    writer.talk(out / "rumble", tracks, rumble)
    writer.talk(out / "echo", tracks, _ECHO_GAIN * echo)
    lecture = [turn for part in (25, 15) for asker in (second, third) for turn in ((first, part), (asker, 3))]
    writer.talk(out / "lecture", writer.in_turn(lecture))
    writer.talk(out / "outsiders", writer.in_turn([(talker, 4) for talker in outsiders] * 3))


def build(corpus: Path, out: Path) -> None:
    random = np.random.default_rng(2008)
    takes, speech = takes_and_speech(corpus)
    wide, phone = _Writer(speech, random, telephone=False), _Writer(speech, random, telephone=True)
    for number in range(_GROUPS):
        people = random.permutation(list(takes)).tolist()
        members, outsiders = people[:_MEMBERS], people[_MEMBERS : _MEMBERS + _OUTSIDERS]
        for talker in members:
            wide.sound(out / f"wide-{number}" / "enrol" / talker / "take.wav", takes[talker])
        _write_wide_band(out / f"wide-{number}" / "talks", wide, members, outsiders, random)
        for talker in members[:2]:
            phone.sound(out / f"phone-{number}" / "enrol" / talker / "take.wav", takes[talker])
        for kind, callers in (("call", members[:2]), ("outside-call", outsiders[:2])):
            turns = [(talker, random.uniform(1, 4)) for talker in callers * 10]
            phone.talk(out / f"phone-{number}" / "talks" / kind, phone.in_turn(turns))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    build(*map(Path, sys.argv[1:]))
