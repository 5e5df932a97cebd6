"""The refined method, trained and asked."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

from msid_core import Recording, add_speech, identify, open_bank, rename_speaker, train
from msid_core.answers.stretch import Stretch
from msid_core.errors import Cancelled
from msid_core.methods.analysis import Analysis
from msid_core.methods.refined.classifier import Classifier
from msid_core.methods.refined.learning import Plan, train_classifier
from msid_core.methods.table import scorer_for
from msid_core.parallel import no_progress
from msid_core.parameters import Parameters
from msid_core.sound.channels import Band
from msid_core.sound.resampling import resampled
from tests.sounds import FOUR, RATE, TALKERS, demo_mix, sentence


@pytest.fixture(scope="module")
def bank(small_bank, tmp_path_factory):
    return open_bank(train(shutil.copytree(small_bank.path, tmp_path_factory.mktemp("refined") / "bank")).path)


@pytest.fixture(scope="module")
def lone_bank(tmp_path_factory):
    return add_speech(tmp_path_factory.mktemp("lone") / "bank", {"Alder": [sentence("Alder/1")]})


def test_it_names_two_talkers_the_louder_first(bank):
    for tmr, order in ((6, ("Larch", "Hazel")), (-6, ("Hazel", "Larch"))):
        result = identify(demo_mix(tmr=tmr).recording, bank)
        assert (result.method, result.verdict, result.speakers) == ("refined", "two", order)
        assert result.level_difference_db == pytest.approx(6, abs=3)
        assert [pair.score for pair in result.pairs] == sorted((pair.score for pair in result.pairs), reverse=True)


@pytest.mark.parametrize("name", FOUR)
def test_one_talker_is_the_same_name_twice(bank, name):
    result = identify(sentence(f"{name}/2"), bank)
    assert (result.verdict, result.speakers, result.level_difference_db) == ("one", (name, name), None)


def test_talkers_who_take_turns_are_two(bank):
    turns = np.concatenate([sentence(f"{name}/{n}").samples() for n in (1, 2, 3) for name in TALKERS])
    result = identify(Recording.from_samples(turns, RATE), bank)
    assert (result.verdict, set(result.speakers)) == ("two", TALKERS)


def test_most_lone_strangers_are_flagged(bank, demo_bank):
    strangers = [name for name in demo_bank.names if name not in FOUR]
    verdicts = [identify(sentence(f"{name}/1"), bank).verdict for name in strangers]
    assert verdicts.count("unknown") + verdicts.count("partial") >= len(strangers) * 0.6
    assert verdicts.count("unknown") >= verdicts.count("partial")


def test_a_partial_answer_puts_the_known_voice_first(bank, demo_bank):
    strangers = [name for name in demo_bank.names if name not in FOUR]
    results = [identify(demo_mix(f"{name}/1", "Hazel/3", 2).recording, bank) for name in strangers]
    assert {result.heard for result in results if result.verdict == "partial"} == {("Hazel",)}


def test_the_sliders_keep_their_meaning(bank):
    usual = identify(demo_mix().recording, bank)
    np.testing.assert_allclose(usual.posteriors.sum(axis=1), 1, atol=1e-4)
    for change in ({"lambda_": 2.5}, {"gains": (0,)}):
        changed = identify(demo_mix().recording, bank, **change)
        assert np.abs(changed.posteriors - usual.posteriors).max() > 0.01
        assert changed.pairs[0].composite_part != usual.pairs[0].composite_part
    lenient = identify(demo_mix().recording, bank, gamma=0.5)
    assert lenient.ranking.credible_counts.sum() > usual.ranking.credible_counts.sum()


def test_the_biases_move_the_verdict(bank):
    mixture, alone = demo_mix().recording, sentence("Hazel/2")
    assert (
        identify(mixture, bank, second_talker_bias=-10, unknown_bias=-10).confidence
        < identify(mixture, bank).confidence
    )
    assert identify(alone, bank, second_talker_bias=10).verdict in ("two", "partial")
    assert identify(alone, bank, unknown_bias=10).verdict in ("unknown", "partial")
    assert identify(sentence("Gorse/1"), bank, unknown_bias=10, strangers=False).verdict in ("one", "two")


def test_profiles_answer_before_the_classifier_is_trained_and_outlast_changes(bank_path):
    quick = train(bank_path, quick=True)
    result = identify(demo_mix().recording, quick)
    assert (result.method, result.verdict, set(result.heard), quick.derived) == ("refined", "two", TALKERS, ())
    rename_speaker(bank_path, "Hazel", "Hester")
    add_speech(bank_path, {"Gorse": [sentence(f"Gorse/{number}") for number in (1, 2, 3)]})
    assert identify(sentence("Hazel/2"), open_bank(bank_path)).heard == ("Hester",)


def test_a_speaker_enrolled_by_telephone_is_found_in_wide_band_sound(bank_path, demo_bank, whole_training):
    reading = Recording.load(demo_bank.audio_paths(demo_bank.speaker("Gorse"))[0])
    add_speech(bank_path, {"Gorse": [Recording.from_samples(resampled(reading.samples(), reading.rate, 8000), 8000)]})
    mixed = train(bank_path)
    answers = [identify(sentence(f"Gorse/{number}"), mixed) for number in (1, 2, 3)]
    assert [answer.speakers for answer in answers] == [("Gorse", "Gorse")] * 3
    assert ("Gorse",) in [answer.heard for answer in answers]
    assert set(identify(demo_mix().recording, mixed).heard) == TALKERS


def test_it_works_on_the_telephone_band(bank):
    assert (
        set(Analysis(bank, Stretch.of(demo_mix().recording, Band(20, 90))).identify(Parameters()).speakers) == TALKERS
    )


def test_a_seed_gives_one_result_and_progress_only_rises(lone_bank):
    fractions = []
    first = train_classifier(lone_bank, lambda fraction, step: fractions.append(fraction), 0)
    again, other = (train_classifier(lone_bank, no_progress, seed) for seed in (0, 1))
    assert all(map(np.array_equal, first.layers, again.layers, strict=False))
    assert not np.array_equal(first.layers[0], other.layers[0])
    assert fractions == sorted(fractions)


def test_a_large_bank_learns_its_voices_from_the_pretrained_layers(small_bank, monkeypatch):
    large = Plan.for_speech(10_000, 4)
    monkeypatch.setattr(Plan, "for_speech", lambda seconds, speakers: large._replace(steps=30))
    trained = train_classifier(small_bank, no_progress, 0)
    start = Classifier.pretrained(5, np.random.default_rng(0))
    for before, after in zip(start.layers[:-1], trained.layers[:-1], strict=True):
        assert 0.8 < np.corrcoef(before.ravel(), after.ravel())[0, 1] < 1
    for index, name in enumerate(small_bank.names):
        frames = sentence(f"{name}/1").frames()
        assert trained.classify(frames.relative[frames.rows], frames.band).shares.mean(axis=(0, 1)).argmax() == index


def test_training_can_be_cancelled(lone_bank):
    def cancel(fraction, step):
        if fraction > 0.1:
            raise Cancelled

    with pytest.raises(Cancelled):
        train_classifier(lone_bank, cancel, 0)


def test_arrays_of_the_wrong_shape_are_refused(bank):
    arrays = scorer_for(bank, "refined")[1].classifier.to_arrays()
    damaged = [{}, arrays | {"layer0": arrays["layer0"][1:]}, arrays | {"layer6": np.float32(1)}]
    for wrong, speakers in [(arrays, 40), *((wrong, 4) for wrong in damaged)]:
        with pytest.raises(ValueError, match="wrong shapes"):
            Classifier.from_arrays(wrong, speakers)


def test_answering_loads_no_training_code():
    code = "import sys, msid_core.api; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numba", "msid_core.methods.refined.learning", "huggingface_hub"} & set(loaded)
