"""Simulated telephone calls: two people in turn, never at once, at 8 kHz in µ-law.

python -m benchmarks.builders.calls CORPUS OUT
"""

import sys
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile
from numpy.random import Generator
from scipy.signal import resample_poly

from benchmarks.builders.dialogue import Dialogue, write_rttm
from benchmarks.builders.sound import (
    RATE,
    add_room_noise,
    at_any_level,
    files_by_talker,
    longest_session,
    telephone_band,
)
from msid_core.arrays import Floats

_ENROL_SECONDS = (5, 5, 10, 10, 20, 20)
_CALL_SECONDS = 60


def _write(path: Path, samples: Floats, random: Generator) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    line = at_any_level(telephone_band(add_room_noise(samples, random)), random)
    soundfile.write(path, resample_poly(line, 1, 2).clip(-1, 1), RATE // 2, "ULAW")


def build(corpus: Path, out: Path) -> None:
    random, files = np.random.default_rng(2010), files_by_talker(corpus / "enrol")
    queue = random.permutation(list(files)).tolist()
    for number, seconds in enumerate(_ENROL_SECONDS):
        group, speech = out / f"{number + 1}-{seconds}s", {}
        for talker in (queue.pop(), queue.pop()):
            take, speech[talker] = np.split(longest_session(files[talker]), [seconds * RATE])
            _write(group / "enrol" / talker / "take.wav", take, random)
        dialogue, now = Dialogue(speech), RATE
        for talker in cycle(speech):
            if now > _CALL_SECONDS * RATE:
                break
            is_brief = random.random() < 0.25
            now = dialogue.say(talker, now, random.uniform(0.5, 1) if is_brief else random.uniform(1.5, 6))
            now += round(RATE * random.uniform(0.1, 0.8))
        tracks = dialogue.tracks(now)
        heard = np.sum([track * 10 ** (random.uniform(-3, 3) / 20) for track in tracks.values()], axis=0)
        _write(group / "talks" / "call.wav", heard, random)
        write_rttm(group / "talks" / "call.rttm", tracks)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    build(*map(Path, sys.argv[1:]))
