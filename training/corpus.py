"""The talkers and noises to train on, and those that are kept back for fitting every decision."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from msid_core.arrays import Floats
from training.acoustics import RATE

_LONG_SECONDS = 45
_LEAST_COMMON_VOICE_SECONDS = 14
"""Those with less have too little speech between their silences to learn a voice from."""
STUDIOS = ("crema", "an4")
"""Corpora with one microphone and room for everyone, so that no channel gives a talker away."""


class Talker(NamedTuple):
    corpus: str
    name: str
    sessions: list[list[Path]]
    """The files of each occasion on which they were recorded."""

    @property
    def seconds(self) -> float:
        return float(sum(soundfile.info(path).duration for session in self.sessions for path in session))


def read(path: Path) -> Floats:
    samples, rate = soundfile.read(path, dtype="float32")
    if rate != RATE or samples.ndim != 1:
        raise SystemExit(f"{path} is not mono at {RATE} Hz")
    return np.asarray(samples)


def split_talkers(background: Path, more: Path) -> tuple[list[Talker], list[Talker]]:
    """The talkers for the encoder, and those held out. Nobody is in both.

    `background` holds TALKER/SESSION.ogg, and `more` holds CORPUS/TALKER/SESSION/*.flac.
    """
    heard, held_out = _split_background(background)
    heard += [each for each in _corpus(more, "common-voice") if each.seconds > _LEAST_COMMON_VOICE_SECONDS]
    for studio in STUDIOS:
        talkers = _corpus(more, studio)
        heard += talkers[::2]
        held_out += talkers[1::2]
    # Some readers are in both folders. `more` has the longer recordings of them.
    known = {each.name for each in heard}
    readers = [*_corpus(more, "libri-test-clean"), *_corpus(more, "libri-test-other")]
    readers = [each._replace(name=f"libri-{each.name}") for each in readers if f"libri-{each.name}" not in known]
    replaced = {each.name for each in readers}
    return heard, [*readers, *(each for each in held_out if each.name not in replaced)]


def split_sounds(folder: Path) -> tuple[list[Floats], list[Floats]]:
    """Noises of unit power for the encoder, and those held out. Excerpts of one recording stay together."""
    paths = sorted(folder.glob("*.ogg"))
    held_out = sorted({path.stem[:-2] for path in paths})[::5]
    sounds = {path: (samples := read(path)) / samples.std() for path in paths}
    return (
        [samples for path, samples in sounds.items() if path.stem[:-2] not in held_out],
        [samples for path, samples in sounds.items() if path.stem[:-2] in held_out],
    )


def _split_background(folder: Path) -> tuple[list[Talker], list[Talker]]:
    """Most long LibriSpeech talkers are held out, with a few of the others."""
    talkers = [
        Talker("background", path.name, [[session] for session in sorted(path.iterdir())])
        for path in sorted(folder.iterdir())
        if path.is_dir()
    ]
    readers = [each for each in talkers if each.name.startswith("libri")]
    long = [each for each in readers if each.seconds > _LONG_SECONDS]
    held_out = [each for index, each in enumerate(long) if index % 4]
    held_out += [each for each in readers if each not in long][::20]
    held_out += [each for each in talkers if each not in readers][::12]
    return [each for each in talkers if each not in held_out], held_out


def _corpus(more: Path, name: str) -> list[Talker]:
    return [
        Talker(name, talker.name, [sorted(session.iterdir()) for session in sorted(talker.iterdir())])
        for talker in sorted((more / name).glob("*"))
    ]
