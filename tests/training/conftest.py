"""Tiny corpora of the demo's synthetic voices, and a copy of the models for the scripts to overwrite."""

import shutil

import numpy as np
import pytest
import soundfile

from msid_core import Recording
from msid_core.methods.refined.verdict import fitted_weights
from msid_core.networks import fitted
from msid_core.sound.resampling import resampled
from training.acoustics import RATE, steady_noise


def write(path, samples):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, RATE)


@pytest.fixture(scope="session")
def corpora(demo_bank, tmp_path_factory):
    """BACKGROUND, MORE and SOUNDS."""
    folder = tmp_path_factory.mktemp("corpora")
    for number, speaker in enumerate(demo_bank.speakers):
        clip = Recording.load(demo_bank.audio_paths(speaker)[0])
        place = f"background/ocean-{number}/1.wav" if number < 4 else f"more/libri-test-clean/{number}/1/1.wav"
        write(folder / place, resampled(clip.samples(), clip.rate, RATE))
    for number in range(3):
        write(folder / "sounds" / f"noise{number}-a.ogg", 0.1 * steady_noise(3 * RATE, np.random.default_rng(number)))
    return folder / "background", folder / "more", folder / "sounds"


@pytest.fixture
def models(tmp_path, monkeypatch):
    copy = shutil.copytree(fitted.MODELS, tmp_path / "models")
    monkeypatch.setattr(fitted, "MODELS", copy)
    yield copy
    fitted.fitted_network.cache_clear()
    fitted_weights.cache_clear()
