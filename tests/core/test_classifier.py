"""The classifier's arithmetic, each kernel against a plain NumPy twin."""

import numpy as np
import pytest

from msid_core.methods.refined import augmentation, classifier, rendering
from msid_core.methods.refined.classifier import INPUTS, Classifier, band_masks, network_inputs
from msid_core.methods.refined.learning import Plan, first_shares
from msid_core.methods.refined.optimiser import Optimiser, adam_step
from msid_core.methods.refined.packed_speech import DB_OF_CODE, POWER_OF_CODE, PackedSpeech, make_impostors, pack_speech
from msid_core.sound.bandwidth import TELEPHONE
from msid_core.sound.channels import Band
from msid_core.sound.frames import Frames


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_the_work_grows_with_the_speech_up_to_a_limit():
    assert Plan.for_speech(120, 4).steps < Plan.for_speech(360, 12).steps < Plan.for_speech(10_000, 34).steps
    assert Plan.for_speech(1e6, 340).steps == Plan.for_speech(1e7, 340).steps


def plain_logits(layers, inputs):
    def delayed(values, steps):
        return np.pad(values, [(3, 3)] + [(0, 0)] * (values.ndim - 1))[3 - steps :][: len(values)]

    def rectified(values, layer):
        return np.maximum(values @ layer[:-1] + layer[-1], 0)

    def residual(state, layer, delays):
        quarters = zip(np.split(state, 4, axis=-1), (*delays, 0, 0), strict=True)
        return state + rectified(np.concatenate([delayed(*quarter) for quarter in quarters], axis=-1), layer)

    patches = np.stack([inputs[:, 13 * index : 13 * index + 24] for index in range(8)], axis=1)
    filtered = rectified(np.concatenate([delayed(patches, steps) for steps in (1, 0, -1)], axis=-1), layers[0])
    state = rectified(np.hstack([residual(filtered, layers[1], (1, -1)).reshape(len(inputs), -1), inputs]), layers[2])
    for layer, delays in zip(layers[3:-1], ((1, -1), (2, -2), (1, 2)), strict=True):
        state = residual(state, layer, delays)
    return state @ layers[-1][:-1] + layers[-1][-1]


@pytest.mark.parametrize("steps", [1, 11])
def test_the_network_and_its_gradients_match_plain_numpy(random, steps):
    network = Classifier.untrained(64, 3, random)
    for layer in network.layers:
        layer[-1] = random.normal(0, 0.1, layer.shape[1])
    inputs = random.standard_normal((steps, INPUTS), np.float32)
    logits, trace = network.forward(inputs)
    exact = [layer.astype(float) for layer in network.layers]
    np.testing.assert_allclose(logits, plain_logits(exact, inputs), atol=1e-4)

    errors = random.standard_normal(logits.shape, np.float32)
    for index, gradient in enumerate(network.gradients(trace, errors)):
        nudge = 1e-7 * random.normal(size=gradient.shape)
        nudged = [layer + nudge if at == index else layer for at, layer in enumerate(exact)]
        change = ((plain_logits(nudged, inputs) - plain_logits(exact, inputs)) * errors).sum()
        assert (gradient * nudge).sum() == pytest.approx(change, rel=1e-2)


def test_the_adam_kernel_matches_plain_numpy(random):
    gradient, mean, squares = random.random((3, 100), np.float32)
    wanted_mean, wanted_squares = 0.9 * mean + 0.1 * gradient, 0.98 * squares + 0.02 * gradient**2
    adam_step(gradient, mean, squares, np.float32(0.5))
    wanted = wanted_mean, wanted_squares, 0.5 * wanted_mean / np.sqrt(wanted_squares)
    np.testing.assert_allclose((mean, squares, gradient), wanted, rtol=1e-4)


def test_the_optimiser_solves_a_problem_with_correlated_inputs(random):
    inputs = (random.normal(size=(500, 1)) + 0.1 * random.normal(size=(500, 20))).astype(np.float32)
    wanted, layer = random.normal(0, 0.2, (20, 64)).astype(np.float32), np.zeros((20, 64), np.float32)
    optimiser = Optimiser(layer)
    for step in range(200):
        optimiser.step(inputs.T @ (inputs @ (layer - wanted)) / 500, 0.03 * (1 - step / 200))
    assert np.abs(layer - wanted).mean() < 0.01


def test_the_mixing_kernel_matches_plain_numpy(random):
    clips, frames, run_up = 3, 7, rendering.RUN_UP
    codes = random.integers(100, 200, (50, 128), np.uint8)
    flicker, interference = rendering.textures()
    scene = rendering.Scene(
        random.integers(50, size=(clips, 2, run_up + frames)),
        random.random((clips, 2, 128), np.float32),
        random.random((clips, 2), np.float32),
        np.array([[0, 0.5], [0.1, 0.2], [0, 0]], np.float32),
        random.random((clips, 128), np.float32) / 100,
        random.integers(len(flicker), size=(clips, 4)),
    )
    found = np.empty((3, clips, frames, 128), np.float32)
    rendering.render(codes, POWER_OF_CODE, scene, flicker, interference, *found)

    at = (scene.texture_rows[..., None] + np.arange(frames)) % len(flicker)
    direct = POWER_OF_CODE[codes[scene.rows]].astype(float)
    age = np.arange(run_up, run_up + frames)[:, None] - np.arange(run_up + frames)
    decay, tail = scene.decay[..., None, None], scene.tail[..., None, None]
    echo = ((age > 0) * decay ** np.maximum(age - 1, 0) * (1 - decay) * tail) @ direct * flicker[at[:, :2]]
    direct = direct[:, :, run_up:]
    sources = (direct + echo + interference[at[:, :2]] * np.sqrt(direct * echo)) / (1 + tail) * scene.colour[:, :, None]
    a, b = sources[:, 0], sources[:, 1]
    heard = a + b + interference[at[:, 2]] * np.sqrt(a * b) + scene.noise[:, None] * flicker[at[:, 3]]
    np.testing.assert_allclose(found, (heard, a / (a + b), a + b), rtol=2e-3)


def steady_voice(codes):
    return PackedSpeech(
        codes, np.tile(np.array([0, 128], np.uint8), (len(codes), 1)), POWER_OF_CODE[codes].mean(axis=0)
    )


def test_training_meets_the_very_band_that_telephone_speech_is_scored_on(random):
    augmenter = augmentation.Augmenter(Band(), 3000)
    for _ in range(3):
        augmenter.add(steady_voice(np.full((1000, 128), 175, np.uint8)))
    masks = augmenter.mix(np.zeros((1000, 2), int), np.zeros(1000), 1, 0.4, random).masks
    telephone = band_masks(np.array([[TELEPHONE.low, TELEPHONE.high]]))
    assert (masks == telephone).all(axis=1).mean() == pytest.approx(0.4, abs=0.05)
    assert masks.all(axis=1).mean() > 0.5


def test_each_head_is_taught_its_own_quarter_of_the_band():
    share = np.broadcast_to(np.arange(128) < 40, (1, 1, 128)).astype(np.float32)
    batch = augmentation.Batch(share, band_masks(np.array([[20, 100]])), share, np.ones_like(share))
    np.testing.assert_allclose(first_shares(batch), [[[1, 0, 0, 0]]], atol=1e-6)


def test_channels_outside_the_band_never_reach_the_network(random):
    relative = random.normal(-20, 10, (1, 5, 128)).astype(np.float32)
    changed = relative.copy()
    changed[..., :20], changed[..., 90:] = 30, -70
    masks = band_masks(np.array([[20, 90]]))
    np.testing.assert_array_equal(network_inputs(relative, masks), network_inputs(changed, masks))


def test_packing_keeps_the_speech_and_drops_long_pauses(random):
    cochleogram = random.uniform(-60, 0, (1000, 128)).astype(np.float32)
    voice = pack_speech([Frames(cochleogram, Band(), np.arange(1000) < 300, -10.0)], speakers=1)
    assert 300 <= len(voice.codes) < 350
    assert np.abs(DB_OF_CODE[voice.codes[:300]] - (cochleogram[:300] + 10)).max() < 0.21


def test_a_large_bank_keeps_less_of_each_voice():
    frames = Frames(np.zeros((60_000, 128), np.float32), Band(), np.ones(60_000, bool), 0.0)
    assert 1000 <= len(pack_speech([frames], speakers=1000).codes) <= 1600


def test_a_stranger_has_other_formants(random):
    formant = 100 + 80 * np.exp(-(((np.arange(128) - 70) / 10) ** 2))
    voice = steady_voice(np.tile(formant.astype(np.uint8), (300, 1)))
    codes = make_impostors([voice], Band(), random).codes
    moved = (codes == codes.max(axis=1, keepdims=True)) @ np.arange(128) / (codes == codes.max(1, keepdims=True)).sum(1)
    assert moved.min() < 67 < 73 < moved.max()


def test_chunks_and_their_context_change_nothing(random, monkeypatch):
    network, relative = Classifier.untrained(64, 3, random), random.normal(-20, 10, (201, 128)).astype(np.float32)
    whole = network.classify(relative, Band())
    monkeypatch.setattr(classifier, "_CHUNK_ROWS", 17)
    np.testing.assert_allclose(network.classify(relative, Band()).shares, whole.shares, atol=1e-5)
