"""Each kernel against the paper's equations in plain NumPy, and the filterbank against SciPy's."""

import itertools
import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from msid_core import Recording, cochleogram, identify
from msid_core.answers.credible import rank_speakers
from msid_core.answers.evidence import Evidence
from msid_core.errors import Cancelled
from msid_core.gmm.composite import compose_beside, compose_fast, compose_full
from msid_core.gmm.likelihood import score_frames
from msid_core.gmm.model import Gmm, train_gmm
from msid_core.gmm.models import Models
from msid_core.gmm.terms import Terms
from msid_core.methods.paper import equations
from msid_core.methods.paper.equations import composite_likelihoods, term_likelihoods, with_gains
from msid_core.parallel import interruptible
from msid_core.parameters import Parameters
from msid_core.sound.channels import CENTRES_HZ, ERB_HZ, Band
from msid_core.sound.cochleogram import Filterbank
from msid_core.sound.frames import Frames
from tests.sounds import RATE, demo_mix

SETTINGS = [(7.5, (6, 3, 0, -3, -6, -9), Band()), (math.inf, (0,), Band(20, 91)), (1.0, (4, 1.5, -2, -7), Band(0, 116))]


@pytest.fixture(scope="module")
def models():
    random = np.random.default_rng(1)

    def gmm(count):
        arrays = (
            random.dirichlet(np.ones(count)),
            random.normal(-10, 8, (count, 128)),
            random.uniform(9, 60, (count, 128)),
        )
        return Gmm(*(array.astype(np.float32) for array in (*arrays, random.normal(0, 3, 128))), Band())

    return Models([gmm(16), gmm(48), gmm(32)])


@pytest.fixture(scope="module")
def features(models):
    random = np.random.default_rng(2)
    near = models.gmms[1].means[random.integers(48, size=40)]
    return (near + random.normal(0, 6, near.shape)).astype(np.float32)


@pytest.mark.parametrize(("cap", "gains", "band"), SETTINGS)
def test_frame_likelihoods_follow_the_equation(models, features, cap, gains, band):
    scores = score_frames(features, models, band, cap, gains)
    for speaker, gmm in enumerate(models.gmms):
        table = term_likelihoods(features[:, None, band.channels], with_gains(gmm, band, gains), cap)
        np.testing.assert_allclose(scores.log_likelihood[:, speaker], table.max(axis=1), rtol=1e-5)
        chosen = scores.component[:, speaker] * len(gains) + [gains.index(gain) for gain in scores.gain[:, speaker]]
        np.testing.assert_allclose(table[np.arange(len(table)), chosen], table.max(axis=1), rtol=1e-5)


def test_a_tie_goes_to_the_highest_gain_whatever_their_order(models, features):
    # Frames far from every component are capped in every channel, so all the gains tie.
    for gains in itertools.permutations((3, 0, -9)):
        assert (score_frames(features + 100, models, Band(), 7.5, gains).gain == 3).all()


@pytest.mark.parametrize(("cap", "gains", "band"), SETTINGS)
@pytest.mark.parametrize("pair", [(0, 1), (1, 2), (2, 0)])
def test_compositions_follow_the_equation(models, features, cap, gains, band, pair):
    features = features[:12]
    scores = score_frames(features, models, band, cap, gains)
    fast = compose_fast(features, scores, np.arange(12), np.tile(pair, (12, 1)), models, band, cap, gains)
    both = [with_gains(models.gmms[speaker], band, gains) for speaker in pair]
    for frame, x in enumerate(features[:, band.channels]):
        expected = equations.fast_composition(x, *both, cap)
        assert fast.log_likelihood[frame] == pytest.approx(expected, rel=1e-5)
        chosen = fast.components[frame] * len(gains) + [gains.index(gain) for gain in fast.gains[frame]]
        assert composite_likelihoods(x, *both, cap)[tuple(chosen)] == pytest.approx(expected, rel=1e-5)
        full = compose_full(features[frame], pair, models, band, cap, gains)
        assert full.log_likelihood[0] == pytest.approx(equations.full_composition(x, *both, cap), rel=1e-5)


@pytest.mark.parametrize("cap", [0.5, 7.5, math.inf])
@pytest.mark.parametrize("spread_db", [0.002, 3, 40])
def test_the_screen_keeps_the_best_term_among_near_ties_and_beyond_its_range(cap, spread_db):
    random, gains, band = np.random.default_rng(3), (0, 40, -40, 0.001), Band()
    centre = random.normal(-20, 10, 128)

    def gmm():
        arrays = np.full(64, 1 / 64), random.normal(centre, spread_db, (64, 128)), random.uniform(4, 4.5, (64, 128))
        return Gmm(*(array.astype(np.float32) for array in (*arrays, np.zeros(128))), band)

    models = Models([gmm(), gmm()])
    features = random.normal(centre, 2 + spread_db, (30, 128)).astype(np.float32)
    scores = score_frames(features, models, band, cap, gains)
    fast = compose_fast(features, scores, np.arange(30), np.tile((0, 1), (30, 1)), models, band, cap, gains)
    both = [with_gains(each, band, gains) for each in models.gmms]
    for frame, x in enumerate(features):
        alone = np.array([term_likelihoods(x, model, cap) for model in both])
        np.testing.assert_allclose(scores.log_likelihood[frame], alone.max(axis=1), rtol=2e-6)
        winner = scores.log_likelihood[frame].argmax()
        term = scores.component[frame, winner] * 4 + np.abs(np.subtract(gains, scores.gain[frame, winner])).argmin()
        searched = composite_likelihoods(x, both[winner].term(term), both[1 - winner], cap)
        # Float32 may order two means that are a millionth of a dB apart either way.
        assert fast.log_likelihood[frame] == pytest.approx(searched.max(), rel=2e-6, abs=0.1 * (spread_db < 1))


@pytest.mark.parametrize(("cap", "variances"), [(7.5, (0.25, 400)), (20, (0.25, 1)), (math.inf, (4, 40))])
def test_the_screen_keeps_the_best_term_of_many_tiles_gains_and_frames(cap, variances):
    random, gains, band = np.random.default_rng(4), tuple(range(24, -25, -2)), Band(21, 54)
    centre = random.normal(-20, 10, 128)

    def gmm(count):
        spreads = np.exp(random.uniform(*np.log(variances), (count, 128)))
        arrays = random.dirichlet(np.ones(count)), random.normal(centre, 1, (count, 128)), spreads, np.zeros(128)
        return Gmm(*(array.astype(np.float32) for array in arrays), Band())

    models, frames = Models([gmm(150), gmm(3)]), np.arange(140)
    features = (random.normal(centre, 1.5, (140, 128)) + random.uniform(-20, 20, (140, 1))).astype(np.float32)
    scores = score_frames(features, models, band, cap, gains)
    fixed = Terms(np.ones_like(frames), frames % 3, scores.gain[:, 1])
    beside = compose_beside(features, frames, 0 * frames, fixed, models.on(band), cap, gains)
    searched, other = (with_gains(each, band, gains) for each in models.gmms)
    for frame, x in enumerate(features[:, band.channels]):
        assert scores.log_likelihood[frame, 0] == pytest.approx(term_likelihoods(x, searched, cap).max(), rel=1e-5)
        term = other.term(frame % 3 * len(gains) + gains.index(fixed.gain[frame]))
        expected = composite_likelihoods(x, term, searched, cap).max()
        assert beside.log_likelihood[frame] == pytest.approx(expected, rel=1e-5)


def test_the_screen_keeps_the_nearer_of_two_means_wherever_the_level_lies_in_a_row_of_its_table():
    # Flat spectra make every channel's rounding err in the same direction.
    means = np.outer(np.arange(-30, -10, 1.3), np.ones(128))
    arrays = np.full(len(means), 1 / len(means)), means, np.full_like(means, 1), np.zeros(128)
    gmm = Gmm(*(array.astype(np.float32) for array in arrays), Band())
    levels = np.arange(-30, -11, 0.0371)
    scores = score_frames(np.outer(levels, np.ones(128)), Models([gmm]), Band(), 7.5, (0,))
    assert scores.component[:, 0].tolist() == np.abs(levels[:, None] - means[:, 0]).argmin(axis=1).tolist()


def test_an_interrupted_search_leaves_the_evidence_fit_for_use(models, features):
    features, checks = np.tile(features, (40, 1)), itertools.count()
    evidence = Evidence.gather(features, models, Band(), Parameters())

    def stop_after_one_batch():
        if next(checks):
            raise Cancelled

    with interruptible(stop_after_one_batch), pytest.raises(Cancelled):
        evidence.pair_likelihoods([(0, 1), (1, 2)])
    expected = Evidence.gather(features, models, Band(), Parameters()).pair_likelihoods([(0, 1), (1, 2)])
    np.testing.assert_array_equal(evidence.pair_likelihoods([(0, 1), (1, 2)]), expected)


def test_a_mean_that_is_larger_by_less_than_the_screen_resolves_takes_the_channel():
    def gmm(means, variances):
        arrays = np.full(16, 1 / 16), np.outer(means, np.ones(128)), np.outer(variances, np.ones(128)), np.zeros(128)
        return Gmm(*(array.astype(np.float32) for array in arrays), Band())

    models = Models([gmm([-18] * 16, [100] * 16), gmm([-17] * 15 + [-17.9997], [90] * 15 + [4])])
    features = np.full((1, 128), -18, np.float32)
    zeros = np.zeros(16, int)
    found = compose_beside(features, zeros, zeros + 1, Terms(zeros, np.arange(16), zeros), models.on(Band()), 7.5, (0,))
    assert found.components[:, 1].tolist() == [15] * 16


def test_credible_frames_rank_the_speakers_and_plain_sums_break_ties():
    posteriors = np.array([[0.95, 0.01, 0.04, 0], [0.0, 0.3, 0.7, 0], [0.02, 0.0, 0.06, 0.92], [0.99, 0, 0.01, 0]])
    ranking = rank_speakers(posteriors, 0.9)
    assert ranking.order.tolist() == [0, 3, 2, 1]
    assert ranking.scores.tolist() == pytest.approx([1.94, 0, 0, 0.92])
    assert ranking.credible_for.tolist() == [0, -1, 3, 0]


@pytest.mark.parametrize("parameters", [Parameters(), Parameters(lambda_=math.inf, gamma=0.5, gains=(0,))])
def test_the_equations_give_the_same_answer_as_the_kernels(small_bank, parameters):
    brief = Recording.from_samples(demo_mix().recording.samples(0.6, 1.0), RATE)
    result = identify(brief, small_bank, parameters, method="paper")
    totals = equations.identify(result.evidence.features, small_bank.models.gmms, result.frames.band, parameters)
    assert list(totals) == [pair.members for pair in result.pairs]
    np.testing.assert_allclose(list(totals.values()), [pair.log_likelihood for pair in result.pairs], rtol=1e-5)
    posteriors = equations.posteriors(result.log_likelihoods.astype(float))
    np.testing.assert_allclose(result.posteriors, posteriors, atol=1e-4)
    scores = equations.credible_scores(posteriors, parameters.gamma)
    np.testing.assert_allclose(result.ranking.scores, scores, atol=1e-3)
    assert result.ranking.candidates == equations.candidates(posteriors, parameters.gamma).tolist()


def framed_db(power, rate):
    hops = power[: len(power) // (rate // 100) * (rate // 100)].reshape(-1, rate // 100).mean(axis=1)
    return 10 * np.log10((hops[:-1] + hops[1:]) / 2)


def test_the_filterbank_follows_its_equation():
    samples = np.random.default_rng(0).normal(size=16_000)
    samples[0] = 0
    step = 2 * np.pi * 10 / 16_000
    centred, found = signal.lfilter([1, -1], [1, step - 1], samples), cochleogram(samples, 16_000)
    for channel in range(0, 119, 7):
        radius = np.exp(-2 * np.pi * 1.019 * ERB_HZ[channel] / 16_000)
        output = centred
        for _ in range(4):
            output = signal.lfilter(
                [1 - radius], [1, -radius * np.exp(2j * np.pi * CENTRES_HZ[channel] / 16_000)], output
            )
        np.testing.assert_allclose(found[:, channel], framed_db(2 * np.abs(output) ** 2, 16_000), atol=0.02)


def test_the_cochleogram_agrees_with_scipys_gammatone():
    samples = signal.resample_poly(demo_mix().recording.samples(), 25_000, RATE)
    found = cochleogram(samples, 25_000)
    for channel in range(8, 124, 5):
        taps, _ = signal.gammatone(CENTRES_HZ[channel], "fir", numtaps=2500, fs=25_000)
        expected = framed_db(signal.fftconvolve(samples, taps)[: len(samples)] ** 2, 25_000)
        audible = expected > expected.max() - 40
        assert np.quantile(np.abs(found[:, channel] - expected)[audible], 0.95) < 0.5


@pytest.mark.parametrize("rate", [16_000, 25_000, 44_100, 96_000])
def test_the_sample_rate_does_not_change_the_shared_channels(rate):
    samples = demo_mix().recording.samples()
    plain, other = cochleogram(samples, RATE), cochleogram(signal.resample_poly(samples, rate, RATE), rate)
    audible = plain[:200, :110] > plain.max() - 45
    assert np.quantile(np.abs(plain[:200, :110] - other[:200, :110])[audible], 0.99) < 0.5


@settings(max_examples=25)
@given(st.lists(st.integers(0, 20_000), max_size=30))
def test_chunk_size_does_not_change_the_cochleogram(cuts):
    samples, filterbank = demo_mix().recording.samples(), Filterbank(RATE)
    streamed = np.concatenate([filterbank.push(chunk) for chunk in np.split(samples, sorted(cuts))])
    np.testing.assert_array_equal(streamed, cochleogram(samples, RATE))


def test_training_treats_channels_outside_a_recordings_band_as_missing():
    random = np.random.default_rng(0)
    wide, narrow = (random.normal(-10, 4, (600, 128)).astype(np.float32) for _ in range(2))
    narrow[:, 90:] = -70
    gmm = train_gmm([Frames(x, band, np.ones(600, bool), 0.0) for x, band in ((wide, Band()), (narrow, Band(0, 90)))])
    assert gmm.band == Band()
    assert gmm.weights @ gmm.means[:, 90:].mean(axis=1) == pytest.approx(-10, abs=0.5)


def test_a_cached_kernel_follows_a_constant_that_another_module_changes(tmp_path):
    (tmp_path / "user.py").write_text(
        "from msid_core.simd.compiler import kernel\nfrom constants import STEP\n"
        "@kernel\ndef step():\n    return STEP\n"
        "print(step(), sum(step.stats.cache_hits.values()))"
    )
    printed = []
    for step in (1, 1, 25):
        (tmp_path / "constants.py").write_text(f"STEP = {step}")
        printed.append(subprocess.check_output([sys.executable, tmp_path / "user.py"], text=True).split())
    assert printed == [["1", "0"], ["1", "1"], ["25", "0"]]
