"""Test sounds, from the synthetic demo voices."""

from functools import cache

import numpy as np
import soundfile

from msid_core import Recording, Timeline, Turn
from msid_core.corpus.mixing import mix
from msid_gui.places import DEMO_SENTENCES

RATE = 22_050
FOUR = ("Alder", "Birch", "Hazel", "Larch")
TALKERS = {"Larch", "Hazel"}


@cache
def sentence(name):
    return Recording.load(DEMO_SENTENCES / f"{name}.ogg")


@cache
def demo_mix(target="Larch/1", masker="Hazel/3", tmr=0):
    return mix(sentence(target), sentence(masker), tmr)


def conversation(rounds):
    """Alder for three sentences, a pause, Hazel for three, a pause; and each one's (start, stop) in the first round."""
    alder, hazel = (
        np.concatenate([sentence(f"{name}/{n}").samples() for n in (1, 2, 3)]) for name in ("Alder", "Hazel")
    )
    pause = np.zeros(2 * RATE, np.float32)
    edges = np.cumsum([0, len(alder), len(pause), len(hazel)]) / RATE
    return np.tile(np.concatenate([alder, pause, hazel, pause]), rounds), {"Alder": edges[:2], "Hazel": edges[2:]}


def in_turn(names, rounds=1, pause=0.4):
    """Everyone says three sentences in each round. Returns the recording and its true turns."""
    pieces, turns, now = [], [], 0
    for name in list(names) * rounds:
        speech = np.concatenate([sentence(f"{name}/{number}").samples() for number in (1, 2, 3)])
        pieces += [speech / speech.std() / 20, np.zeros(round(pause * RATE), np.float32)]
        turns.append(Turn(name, now, now + len(speech) / RATE))
        now = turns[-1].stop + pause
    return Recording.from_samples(np.concatenate(pieces), RATE), Timeline(turns, now)


def write(path, samples, rate=RATE, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, **options)
    return path
