"""The refined method, trained and asked."""

import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from msid_core import Recording, identify, open_bank, train
from msid_core.answers.stretch import Stretch
from msid_core.errors import Cancelled
from msid_core.gmm.model import train_gmm
from msid_core.methods.analysis import Analysis
from msid_core.methods.refined.network import LOOKBEHIND, layer_shapes
from msid_core.methods.refined.refinement import Refinement
from msid_core.methods.refined.shares import Heard
from msid_core.methods.refined.training import Plan, train_refinement
from msid_core.methods.table import scorer_for
from msid_core.parallel import no_progress
from msid_core.parameters import Parameters
from msid_core.sound.channels import Band
from msid_gui.places import DEMO_BANK
from tests.sounds import FOUR, RATE, TALKERS, demo_mix, sentence


@pytest.fixture(scope="module")
def bank(small_bank, tmp_path_factory):
    return open_bank(train(shutil.copytree(small_bank.path, tmp_path_factory.mktemp("refined") / "bank")).path)


def train_on_a_sentence(progress=no_progress, seed=0):
    speech = [sentence("Alder/1").frames(stop=1.3)]
    return train_refinement([speech], [train_gmm(speech)], progress, seed=seed).to_arrays()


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


def test_a_stream_gets_the_same_shares_as_the_whole_recording(bank):
    frames, refinement = demo_mix().recording.frames(), scorer_for(bank, "refined")[1]
    rows = np.arange(80, 85)
    start, stop = rows[0] - LOOKBEHIND, rows[-1] + refinement.lookahead + 1
    recent = replace(frames, cochleogram=frames.cochleogram[start:stop], active=frames.active[start:stop])
    whole = refinement.classify(frames, np.arange(len(frames.active)))
    np.testing.assert_allclose(refinement.classify(recent, rows - start), whole[rows], atol=1e-4)


def test_it_works_on_the_telephone_band(bank):
    assert (
        set(Analysis(bank, Stretch.of(demo_mix().recording, Band(20, 90))).identify(Parameters()).speakers) == TALKERS
    )


def test_a_seed_gives_one_result_and_progress_only_rises():
    fractions = []
    first = train_on_a_sentence(lambda fraction, step: fractions.append(fraction))
    again, other = train_on_a_sentence(), train_on_a_sentence(seed=1)
    assert all(np.array_equal(first[name], again[name]) for name in first)
    assert not np.array_equal(first["layer0"], other["layer0"])
    assert fractions == sorted(fractions)
    assert 0.95 < fractions[-1] <= 1


def test_overlap_is_heard_whoever_is_talking():
    bank = open_bank(DEMO_BANK)

    def overlap(recording):
        return Heard.from_rows(identify(recording, bank).evidence.outputs["refined"]).overlap.mean()

    alone = [overlap(sentence(f"{name}/1")) for name in bank.names]
    assert max(alone) < min(overlap(demo_mix(f"{name}/1", "Hazel/2").recording) for name in bank.names)


def test_training_can_be_cancelled():
    def cancel(fraction, step):
        if fraction > 0.1:
            raise Cancelled

    with pytest.raises(Cancelled):
        train_on_a_sentence(cancel)


def test_the_work_grows_with_the_speech_up_to_a_limit():
    def work(seconds, speakers):
        plan = Plan.for_speech(seconds, speakers)
        return plan.steps * sum(inputs * units for inputs, units in layer_shapes(plan.width, speakers + 1))

    assert work(32, 4) < work(360, 12) / 4 < work(10_000, 34) / 16
    assert work(1e6, 340) < 1.05 * work(10_000, 34)


def test_arrays_of_the_wrong_shape_are_refused(bank):
    arrays = scorer_for(bank, "refined")[1].to_arrays()
    damaged = [{}, arrays | {"layer1": arrays["layer1"][1:]}, arrays | {"layer2": np.float32(1)}]
    for wrong, speakers in [(arrays, 40), *((wrong, 4) for wrong in damaged)]:
        with pytest.raises(ValueError, match="wrong shapes"):
            Refinement.from_arrays(wrong, speakers)


def test_answering_loads_no_training_code():
    code = "import sys, msid_core.methods.refined.refinement; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy.signal", "msid_core.methods.refined.training", "msid_core.methods.refined.mixing"} & set(loaded)
