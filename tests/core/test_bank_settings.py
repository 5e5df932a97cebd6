"""A bank's number of components and variance floor."""

import json

import numpy as np
import pytest

import msid_core
from msid_core import ParameterError, Parameters, add_speech, identify, open_bank
from msid_core.methods.paper import equations
from tests.sounds import TALKERS, demo_mix, sentence


def sizes(bank):
    return [row["components"] for row in open_bank(bank).rows()]


def test_later_speakers_and_remade_models_get_the_banks_settings(tmp_path):
    add_speech(tmp_path, {"Alder": [sentence("Alder/1"), sentence("Alder/2")]}, components=24, variance_floor=30)
    bank = add_speech(tmp_path, {"Elm": [sentence("Elm/1")]})
    (tmp_path / bank.speakers[1].model_file).unlink()
    bank = msid_core.remove_clip(bank, "Alder", bank.speakers[0].audio_files[0])
    assert (bank.components, bank.variance_floor, sizes(bank)) == (24, 30, [24, 24])
    assert [speaker.gmm.variances.min() for speaker in open_bank(bank).speakers] == [30, 30]


def test_a_speaker_with_little_speech_gets_fewer_components(tmp_path):
    bank = add_speech(tmp_path, {"Elm": [sentence("Elm/1")]}, components=1000)
    frames = round(100 * bank.speakers[0].seconds)
    assert bank.components == 1000
    assert frames / 8 < sizes(bank)[0] <= frames / 4


def test_new_settings_retrain_everyone_and_can_be_undone(bank_path, small_bank):
    history = []
    msid_core.remove_speaker(bank_path, "Alder", on_change=history.append)
    add_speech(bank_path, {}, components=8, on_change=history.append)
    assert sizes(bank_path) == [8, 8, 8]
    assert open_bank(bank_path).speaker("Hazel").ids == small_bank.speaker("Hazel").ids
    msid_core.revert(history.pop(), on_change=history.append)
    assert (open_bank(bank_path).components, sizes(bank_path)) == (256, sizes(small_bank)[1:])
    msid_core.revert(history.pop())
    restored = msid_core.revert(history.pop())
    assert sizes(restored) == [8, 8, 8, 8], "a speaker who comes back is trained like the others"
    assert {path.name for path in bank_path.glob("*-*")} == restored.files


@pytest.mark.parametrize(("components", "floor"), [(1, 4), (20, 0.25), (50, 100)])
def test_the_search_follows_the_equations_for_any_settings(tmp_path, components, floor):
    voices = {name: [sentence(f"{name}/{number}") for number in (1, 3)] for name in ("Alder", *sorted(TALKERS))}
    bank = add_speech(tmp_path, voices, components=components, variance_floor=floor)
    parameters = Parameters(method="paper", candidates=2, gains=(3, 0, -6))
    result = msid_core.analyse(demo_mix().recording, bank, 0.5, 1.1).identify(parameters)
    expected = equations.identify(result.evidence.features, bank.models.gmms, result.frames.band, parameters)
    assert [pair.members for pair in result.pairs] == list(expected)
    np.testing.assert_allclose([pair.log_likelihood for pair in result.pairs], list(expected.values()), rtol=1e-4)
    assert len(identify(demo_mix().recording, bank, parameters).candidates) == len(expected) == 2


@pytest.mark.parametrize("setting", [{"components": 0}, {"components": 2.5}, {"variance_floor": float("nan")}])
def test_bad_settings_leave_no_bank_behind(voices, tmp_path, setting):
    with pytest.raises(ParameterError):
        msid_core.enrol(voices, tmp_path / "bank", **setting)
    assert not (tmp_path / "bank").exists()


def test_a_bank_that_records_no_settings_has_the_defaults(bank_path):
    index = json.loads((bank_path / "bank.json").read_text())
    del index["gmm"]
    (bank_path / "bank.json").write_text(json.dumps(index))
    assert (open_bank(bank_path).components, open_bank(bank_path).variance_floor) == (256, 4)
