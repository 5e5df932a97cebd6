"""The parts of the refined method, against plain references."""

import numpy as np
import pytest

from msid_core.methods.refined.acoustics import RATE, Room
from msid_core.methods.refined.classifier import Classifier
from msid_core.methods.refined.learning import Examples, adam_step, gradients
from msid_core.methods.refined.plan import Plan
from msid_core.methods.refined.simulation import Conditions, Simulator, Source, Speech, speaking_frames
from msid_core.networks import encoder
from msid_core.networks.encoder import CONTEXT_STEPS, FEATURES, HEADS, encode
from msid_core.sound.bandwidth import TELEPHONE
from msid_core.sound.channels import Band
from tests.sounds import demo_mix, sentence

PLAIN = Conditions(0, 0, 0, (60, 60), 1e-9, 0)


def tone(hertz):
    return Speech.of([np.sin(2 * np.pi * hertz * np.arange(3 * RATE) / RATE).astype(np.float32)])


def test_the_gradients_are_those_of_the_cross_entropy():
    random, steps = np.random.default_rng(0), 6
    shapes = (FEATURES, 5), (5,), (5, HEADS * 3), (HEADS * 3,)
    network = Classifier._make(random.normal(0, 0.1, shape) for shape in shapes)
    labels, (shares, weights) = random.integers(3, size=(steps, 2)), random.random((2, steps, HEADS))
    examples = Examples(random.normal(size=(steps, FEATURES)), labels, shares, weights)

    def loss(network):
        logs = np.log(network.shares(network.activations(examples.features)))
        first, second = (logs[np.arange(steps), :, voices] for voices in labels.T)
        return -((shares * first + (1 - shares) * second) * weights).mean()

    for name, gradient in gradients(network, examples)._asdict().items():
        nudge = 1e-7 * random.normal(size=gradient.shape)
        moved = network._replace(**{name: getattr(network, name) + nudge})
        assert loss(moved) - loss(network) == pytest.approx((gradient * nudge).sum(), rel=1e-3)


def test_the_optimiser_takes_adams_step():
    weights, gradient, mean, squares = np.random.default_rng(0).random((4, 50), np.float32)
    new_mean, new_squares = 0.9 * mean + 0.1 * gradient, 0.99 * squares + 0.01 * gradient**2
    expected = 0.98 * weights - 0.1 * new_mean / np.sqrt(new_squares)
    adam_step(weights, gradient, mean, squares, np.float32(0.1), np.float32(0.02))
    np.testing.assert_allclose([weights, mean, squares], [expected, new_mean, new_squares], atol=1e-5)


def test_the_work_grows_with_the_speech_up_to_a_limit():
    assert Plan.for_speech(120, 4).clips < Plan.for_speech(360, 12).clips < Plan.for_speech(10_000, 34).clips
    assert Plan.for_speech(1e6, 340).clips == Plan.for_speech(1e7, 1000).clips


def test_a_simulated_clip_says_whose_each_band_is_and_how_many_talk():
    random = np.random.default_rng(0)
    sources = [Source(tone(300)), Source(tone(3000), span=(0.5, 1))]
    clip = Simulator(PLAIN, 2, random).clip(sources, random)
    assert clip.talkers.tolist() == [1] * 25 + [2] * 25
    assert clip.shares[30:, 0].min() > 0.95
    assert clip.shares[30:, 2].max() < 0.05
    assert clip.weights[30:, 2].min() > 0.9 > 0.1 > clip.weights[5:20, 2].max()


def test_speed_moves_the_pitch_and_a_narrow_voice_narrows_the_clip():
    random = np.random.default_rng(0)
    simulator = Simulator(PLAIN, 2, random)
    fast, high = (simulator.clip([source], random) for source in (Source(tone(1000), 1.2), Source(tone(1200))))
    assert fast.cochleogram.mean(axis=0).argmax() == high.cochleogram.mean(axis=0).argmax()
    assert simulator.clip([Source(tone(1000))], random, within=TELEPHONE).band == TELEPHONE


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
