"""The pretrained encoder, and the simulator that it is trained on."""

import numpy as np
import pytest

from msid_core.networks import encoder
from msid_core.networks.encoder import CONTEXT_STEPS, encode
from msid_core.sound.bandwidth import TELEPHONE
from msid_core.sound.channels import Band
from tests.sounds import demo_mix, sentence
from training.acoustics import RATE, Room
from training.simulation import Conditions, Simulator, Source, Speech, speaking_frames

PLAIN = Conditions(0, 0, 0, (60, 60), 1e-9, 0, 0, 0)


def tone(hertz):
    return Speech.of([np.sin(2 * np.pi * hertz * np.arange(3 * RATE) / RATE).astype(np.float32)])


def test_a_simulated_clip_says_whose_each_band_is_and_how_many_talk():
    random = np.random.default_rng(0)
    sources = [Source(tone(300)), Source(tone(3000), span=(0.5, 1))]
    clip = Simulator(PLAIN, 2, random).clip(sources, random)
    assert clip.talkers.tolist() == [1] * 25 + [2] * 25
    assert clip.shares[30:, 0].min() > 0.95
    assert clip.shares[30:, 2].max() < 0.05
    assert clip.weights[30:, 2].min() > 0.9 > 0.1 > clip.weights[5:20, 2].max()


def test_speed_moves_the_pitch():
    random = np.random.default_rng(0)
    simulator = Simulator(PLAIN, 2, random)
    fast, high = (simulator.clip([source], random) for source in (Source(tone(1000), 1.2), Source(tone(1200))))
    assert fast.cochleogram.mean(axis=0).argmax() == high.cochleogram.mean(axis=0).argmax()


def test_a_room_decays_at_its_reverberation_time():
    energy = Room(0.5, 0).response(np.random.default_rng(0)) ** 2
    assert 10 * np.log10(energy[800:1600].sum() / energy[4800:5600].sum()) == pytest.approx(30, abs=6)


def test_gaps_between_words_are_speech_and_pauses_are_not():
    samples = np.concatenate(
        [np.full(round(seconds * RATE), loud) for seconds, loud in [(1, 1), (0.2, 0), (1, 1), (1, 0)]]
    )
    assert speaking_frames(samples).tolist() == [True] * 220 + [False] * 100


def test_the_encoder_ignores_the_level_and_channels_outside_the_band():
    cochleogram = sentence("Alder/1").cochleogram
    changed = cochleogram - 40
    changed[:, TELEPHONE.high :] = 0
    usual, other = encode(cochleogram, TELEPHONE), encode(changed, TELEPHONE)
    np.testing.assert_allclose(other.embeddings, usual.embeddings, atol=0.02)


def test_chunks_and_their_context_change_nothing(monkeypatch):
    cochleogram = np.tile(demo_mix().recording.cochleogram, (4, 1))
    whole = encode(cochleogram, Band())
    monkeypatch.setattr(encoder, "_CHUNK_STEPS", CONTEXT_STEPS + 9)
    for chunked, rows in zip(encode(cochleogram, Band()), whole, strict=True):
        np.testing.assert_allclose(chunked, rows, atol=0.01)


def test_overlap_is_heard_whoever_is_talking(demo_bank):
    def overlap(recording):
        return np.exp(encode(recording.cochleogram, recording.frames().band).talkers[:, 2]).mean()

    alone = [overlap(sentence(f"{name}/1")) for name in demo_bank.names]
    assert max(alone) < min(overlap(demo_mix(f"{name}/1", "Hazel/2").recording) for name in demo_bank.names)
