import itertools
import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import resample_poly

import msid_core
from msid_core import ParameterError, Parameters, Recording, identify
from msid_core.corpus.evaluation import evaluate
from msid_core.corpus.mixing import mix
from msid_core.corpus.scores import Scores
from msid_core.corpus.truth import list_mixtures
from msid_core.methods.table import METHODS
from msid_core.parameters import gain_range, parse_gains, parse_number
from tests.sounds import RATE, TALKERS, demo_mix, write


@pytest.mark.parametrize("method", METHODS)
def test_a_mixture_is_identified_with_every_array_in_shape(demo_bank, mixture_file, method):
    result = identify(mixture_file, demo_bank, method=method)
    assert (set(result.speakers), result.verdict, result.method) == (TALKERS, "two", method)
    assert len(result.candidates) == 10
    assert result.posteriors.shape == result.log_likelihoods.shape == (result.frames.active.sum(), 12)
    np.testing.assert_allclose(result.posteriors.sum(axis=1), 1, rtol=1e-4)
    assert [pair.score for pair in result.pairs] == sorted((pair.score for pair in result.pairs), reverse=True)


def test_the_papers_pairs_join_the_leader_with_each_candidate(small_bank, mixture_file):
    result = identify(mixture_file, small_bank)
    assert {result.names_of(pair) for pair in result.pairs} == {
        (result.first_two[0], name) for name in small_bank.names
    }
    assert result.method == "paper"
    assert "isn't trained" in result.to_json()["note"]


def test_the_full_composition_finds_at_least_the_fast_ones_likelihood(small_bank):
    short = Recording.from_samples(demo_mix().recording.samples(0.3, 0.9), RATE)
    fast, full = (identify(short, small_bank, method="paper", gains=(0, -4), full=flag) for flag in (False, True))
    gains = [a.log_likelihood - b.log_likelihood for a in full.pairs for b in fast.pairs if a.members == b.members]
    assert len(gains) == 4
    assert min(gains) > -0.1
    assert max(gains) > 1


@settings(max_examples=12)
@given(st.floats(-80, 90), st.sampled_from(list(METHODS)))
def test_level_does_not_matter(demo_bank, gain_db, method):
    plain = identify(demo_mix().recording, demo_bank, method=method)
    scaled = identify(
        Recording.from_samples(demo_mix().recording.samples() * 10 ** (gain_db / 20), RATE), demo_bank, method=method
    )
    assert scaled.speakers == plain.speakers
    np.testing.assert_allclose(scaled.log_likelihoods, plain.log_likelihoods, rtol=2e-3)


@settings(max_examples=8)
@given(st.permutations(range(4)))
def test_the_order_of_speakers_does_not_matter(small_bank, order):
    reordered = replace(small_bank, speakers=tuple(small_bank.speakers[index] for index in order))
    plain, other = (identify(demo_mix().recording, bank) for bank in (small_bank, reordered))
    assert other.speakers == plain.speakers
    assert [pair.score for pair in other.pairs] == pytest.approx([pair.score for pair in plain.pairs])


@settings(max_examples=40)
@given(
    st.builds(
        Parameters,
        lambda_=st.floats(0.5, math.inf),
        gamma=st.floats(0, 0.999),
        gains=st.lists(st.floats(-40, 40), min_size=1, max_size=8).map(tuple),
        method=st.sampled_from(list(METHODS)),
    ),
    st.lists(st.sampled_from([0, 1e-6, 1, 1e4]), min_size=1, max_size=6),
    st.sampled_from([8000, 11_025, 48_000]),
)
def test_scores_are_finite(demo_bank, parameters, envelope, rate):
    samples = demo_mix().recording.samples()[:24_000]
    result = identify(
        Recording.from_samples(samples * np.repeat(envelope, 24_000 // len(envelope)), rate), demo_bank, parameters
    )
    assert np.isfinite([*result.posteriors.flat, *(pair.score for pair in result.pairs)]).all()
    assert 0 <= result.confidence <= 1


@pytest.mark.parametrize("floor", [0, 1e-4, 3e-3])
def test_silence_around_the_speech_is_not_scored(demo_bank, floor):
    speech = demo_mix().recording.samples()
    padded = np.pad(speech, 20 * RATE) + floor * np.random.default_rng(0).normal(size=len(speech) + 40 * RATE)
    result = identify(Recording.from_samples(padded, RATE), demo_bank, method="paper")
    assert set(result.speakers) == TALKERS
    assert 19.9 < result.frames.times[0] < result.frames.times[-1] < 20.2 + len(speech) / RATE


@pytest.mark.parametrize("rate", [16_000, 25_000])
def test_real_grid_talkers_are_identified_in_ssc_named_mixtures(shared, tmp_path, rate):
    sentences = {
        number: sorted((shared / "speech" / "grid" / f"s{number}").iterdir()) for number in (1, 2, 4, 7, 12, 20)
    }
    right = 0
    for held_out in range(5):
        enrolled = {f"s{number}": files[:held_out] + files[held_out + 1 :] for number, files in sentences.items()}
        bank, folder = msid_core.add_speech(tmp_path / f"bank{held_out}", enrolled), tmp_path / f"set{held_out}"
        for target, masker in itertools.combinations(sentences, 2):
            first, second = sentences[target][held_out], sentences[masker][held_out]
            samples = mix(Recording.load(first), Recording.load(second), 0).recording.samples()
            name = f"t{target}_{first.stem}_m{masker}_{second.stem}.wav"
            write(folder / "0dB" / name, resample_poly(samples, rate, 16_000), rate)
        table = Scores.of(list(evaluate(list_mixtures(folder), bank, Parameters())), bank.names).tables["two stages"]
        assert (table.columns, table.strict.total) == (["SG", "DG", "All"], 15)
        right += table.strict.right
    assert right >= 0.85 * 75


def test_grid_talkers_at_their_own_25_khz(shared, tmp_path):
    wide = {name: sorted((shared / "speech" / "grid-25k" / name).iterdir()) for name in ("s1", "s11")}
    bank = msid_core.add_speech(tmp_path / "bank", {name: files[:7] for name, files in wide.items()})
    for first, second in zip(wide["s1"][7:], wide["s11"][7:], strict=True):
        result = identify(mix(Recording.load(first), Recording.load(second), 0).recording, bank)
        assert (set(result.speakers), len(result.frames.band)) == ({"s1", "s11"}, 128)


@pytest.mark.parametrize(
    ("text", "number"), [("7,5", 7.5), ("−9", -9), (" –3 dB", -3), ("∞", math.inf), ("INF", math.inf)]
)
def test_numbers_as_people_type_them(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize(
    ("text", "gains"),
    [
        ("6,3,0,-3", (6, 3, 0, -3)),
        ("6, −3", (6, -3)),
        ("1,5; −1,5", (1.5, -1.5)),
        ("{3 dB, 0 dB}", (3, 0)),
        ("Off", (0,)),
    ],
)
def test_gain_lists_as_people_type_them(text, gains):
    assert parse_gains(text) == gains


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: parse_gains("1,5"), "one gain or two"),
        (lambda: parse_number("nan"), "not a number"),
        (lambda: Parameters(gamma=1), "below 1"),
        (lambda: Parameters(lambda_=0), "at least"),
        (lambda: Parameters(gains=()), "1 to 49"),
        (lambda: Parameters(gains=(math.inf,)), "within"),
        (lambda: gain_range(-9, 6, 1e-9), "at most 49"),
    ],
)
def test_bad_parameters_name_the_cause(attempt, cause):
    with pytest.raises(ParameterError, match=cause):
        attempt()


def test_the_core_and_the_commands_import_no_qt_and_no_sound_devices():
    code = """
import importlib, pkgutil, sys, msid_core, msid_gui.cli.commands
for module in pkgutil.walk_packages(msid_core.__path__, "msid_core."):
    importlib.import_module(module.name)
assert "msid_core.export.figure" in sys.modules
sys.exit(", ".join({"PySide6", "pyqtgraph", "sounddevice"} & set(sys.modules)) or 0)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
