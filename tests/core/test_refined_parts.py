"""The refined method's arithmetic, each kernel against a plain NumPy twin."""

import numpy as np
import pytest

from msid_core.methods.refined import mixing, rendering
from msid_core.methods.refined.calibration import fit_weights
from msid_core.methods.refined.inputs import INPUTS, band_masks, network_inputs
from msid_core.methods.refined.loss import first_shares
from msid_core.methods.refined.network import HEADS, Network
from msid_core.methods.refined.optimiser import Optimiser, adam_step
from msid_core.methods.refined.products import product, tiled_product
from msid_core.methods.refined.shares import DOUBT, Support
from msid_core.methods.refined.speech import DB_OF_CODE, POWER_OF_CODE, Voice, invent_strangers, pack_voice
from msid_core.methods.refined.verdicts import CUES, Outcome
from msid_core.sound.bandwidth import TELEPHONE
from msid_core.sound.channels import Band
from msid_core.sound.frames import Frames


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("rows", "depth", "columns"), [(1, 1, 64), (5, 73, 64), (6, 256, 128), (47, 649, 192)])
@pytest.mark.parametrize("orders", ["CC", "CF", "FC", "FF"])
def test_the_tiled_product_is_a_matrix_product(random, rows, depth, columns, orders):
    left = np.array(random.normal(size=(rows, depth)), np.float32, order=orders[0])
    right = np.array(random.normal(size=(depth, columns)), np.float32, order=orders[1])
    np.testing.assert_allclose(tiled_product(left, right), left.astype(float) @ right, atol=1e-3)


def test_products_of_other_shapes_avoid_the_kernel(random):
    left, right = random.normal(size=(3, 5)), random.normal(size=(5, 7))
    np.testing.assert_allclose(product(left, right), left @ right, atol=1e-5)
    with pytest.raises(ValueError, match="can't multiply"):
        tiled_product(left, right)


def plain_logits(layers, inputs, voices):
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
    return (state @ layers[-1][:-1] + layers[-1][-1])[:, : HEADS * voices + 1]


@pytest.mark.parametrize("steps", [1, 11])
def test_the_network_and_its_gradients_match_plain_numpy(random, steps):
    network = Network.untrained(64, 3, random)
    for layer in network.layers:
        layer[-1] = random.normal(0, 0.1, layer.shape[1])
    inputs = random.standard_normal((steps, INPUTS), np.float32)
    logits, trace = network.forward(inputs)
    exact = [layer.astype(float) for layer in network.layers]
    np.testing.assert_allclose(logits, plain_logits(exact, inputs, 3), atol=1e-4)

    errors = random.standard_normal(logits.shape, np.float32)
    for index, gradient in enumerate(network.gradients(trace, errors)):
        nudge = 1e-7 * random.normal(size=gradient.shape)
        nudged = [layer + nudge if at == index else layer for at, layer in enumerate(exact)]
        change = ((plain_logits(nudged, inputs, 3) - plain_logits(exact, inputs, 3)) * errors).sum()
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
    return Voice(codes, np.tile(np.array([0, 128], np.uint8), (len(codes), 1)), POWER_OF_CODE[codes].mean(axis=0))


def test_held_out_speech_stays_out_of_the_rest(random):
    codes = np.full((1000, 128), 175, np.uint8)
    codes[round(1000 * mixing.HELD_OUT.start) :, 60:70] = 255
    voice = steady_voice(codes)
    mixer = mixing.Mixer(Band(), 3 * len(codes))
    for _ in range(3):
        mixer.add(voice)

    def marked(part):
        relative = mixer.mix(np.zeros((200, 2), int), np.zeros(200), 8, part, random).relative
        return relative[..., 62:68].mean(axis=2) - relative[..., 72:78].mean(axis=2) > 18

    assert marked(mixing.HELD_OUT).mean() > 0.95
    assert not marked(mixing.MOST).any()


def test_a_handover_leaves_one_voice_at_a_time(random):
    mixer = mixing.Mixer(Band(), 3000)
    for _ in range(3):
        mixer.add(steady_voice(np.full((1000, 128), 175, np.uint8)))
    share = mixer.mix(np.zeros((2, 2), int), np.zeros(2), 60, mixing.ALL, random, np.array([0, 20])).share.mean(axis=2)
    assert 0.2 < share[0].min() <= share[0].max() < 0.8
    assert (share[1, :20].min() > 0.99, share[1, 45:].max() < 0.01) == (True, True)


def test_training_meets_the_very_band_that_telephone_speech_is_scored_on(random):
    mixer = mixing.Mixer(Band(), 3000)
    for _ in range(3):
        mixer.add(steady_voice(np.full((1000, 128), 175, np.uint8)))
    masks = mixer.mix(np.zeros((1000, 2), int), np.zeros(1000), 1, mixing.ALL, random, telephone_chance=0.4).masks
    telephone = band_masks(np.array([[TELEPHONE.low, TELEPHONE.high]]))
    assert (masks == telephone).all(axis=1).mean() == pytest.approx(0.4, abs=0.05)
    assert masks.all(axis=1).mean() > 0.5


def test_each_head_is_taught_its_own_quarter_of_the_band():
    share = np.broadcast_to(np.arange(128) < 40, (1, 1, 128)).astype(np.float32)
    mixtures = mixing.Mixtures(share, band_masks(np.array([[20, 100]])), share, np.ones_like(share))
    np.testing.assert_allclose(first_shares(mixtures), [[[1, 0, 0, 0]]], atol=1e-6)


def test_channels_outside_the_band_never_reach_the_network(random):
    relative = random.normal(-20, 10, (1, 5, 128)).astype(np.float32)
    changed = relative.copy()
    changed[..., :20], changed[..., 90:] = 30, -70
    masks = band_masks(np.array([[20, 90]]))
    np.testing.assert_array_equal(network_inputs(relative, masks), network_inputs(changed, masks))


def test_packing_keeps_the_speech_and_drops_long_pauses(random):
    cochleogram = random.uniform(-60, 0, (1000, 128)).astype(np.float32)
    voice = pack_voice([Frames(cochleogram, Band(), np.arange(1000) < 300, -10.0)], speakers=1)
    assert 300 <= len(voice.codes) < 350
    assert np.abs(DB_OF_CODE[voice.codes[:300]] - (cochleogram[:300] + 10)).max() < 0.21


def test_a_large_bank_keeps_less_of_each_voice():
    frames = Frames(np.zeros((60_000, 128), np.float32), Band(), np.ones(60_000, bool), 0.0)
    assert 1000 <= len(pack_voice([frames], speakers=1000).codes) <= 1600


def test_a_stranger_has_other_formants(random):
    formant = 100 + 80 * np.exp(-(((np.arange(128) - 70) / 10) ** 2))
    voice = steady_voice(np.tile(formant.astype(np.uint8), (300, 1)))
    codes = invent_strangers([voice], Band(), random, lambda: None).codes
    moved = (codes == codes.max(axis=1, keepdims=True)) @ np.arange(128) / (codes == codes.max(1, keepdims=True)).sum(1)
    assert moved.min() < 67 < 73 < moved.max()


def test_support_is_the_mean_log_share_of_a_pair(random):
    shares = random.dirichlet(np.full(6, 0.3), (40, HEADS)).astype(np.float32)
    held = shares[..., :5] / shares[..., :5].sum(axis=2, keepdims=True)
    wanted = {(a, b): np.log(held[..., a] + held[..., b] + DOUBT).mean() for a, b in ((0, 2), (0, 4), (2, 4))}
    support = Support(shares, [4, 0, 2])
    best, second, _ = ranked = sorted(wanted, key=wanted.get, reverse=True)
    assert support.best_pairs(3) == ranked
    assert support.of(best[::-1]) == pytest.approx(wanted[best], rel=1e-4)
    assert support.lead(best) == pytest.approx(wanted[best] - wanted[second], abs=1e-4)


def test_the_calibration_recovers_known_chances(random):
    cues = np.zeros((4000, CUES))
    cues[:, 0], cues[:, 1] = 1, random.normal(size=4000)
    is_one = random.random(4000) < 1 / (1 + np.exp(-(2 * cues[:, 1] - 1)))
    trials = [(row, Outcome.ALONE if one else Outcome.TOGETHER) for row, one in zip(cues, is_one, strict=True)]
    weights = fit_weights(trials, lambda: None)
    np.testing.assert_allclose(weights[:2, Outcome.ALONE] - weights[:2, Outcome.TOGETHER], (-1, 2), atol=0.2)
