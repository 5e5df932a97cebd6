"""Experiments from Python: their results, and what people pass by mistake."""

import json
import math
import pickle
import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import msid_core
from msid_core import BankError, Mixture, ParameterError, Parameters, WrongTypeError, evaluate, identify, sweep
from msid_core.parameters import parse_numbers
from msid_core.presets import change_preset, read_presets
from tests.sounds import TALKERS, conversation, demo_mix, sentence, write


@pytest.fixture(scope="module")
def results(small_bank, corpus_folder, mixture_file):
    path = str(small_bank.path)
    return {
        "identify": identify(mixture_file, path, method="paper", candidates=3),
        "timeline": msid_core.timeline(mixture_file, path, method="paper"),
        "evaluate": evaluate(str(corpus_folder), path, method="paper", lambda_=0.5, score="strict"),
        "sweep": sweep(corpus_folder, path, method="paper", lambda_=np.array([0.5, 7.5])),
        "compare": msid_core.compare(
            corpus_folder, path, method="paper", lambda_=0.5, versus={"lambda_": 7.5}, score="strict"
        ),
    }


def test_every_way_of_scoring_agrees_with_single_answers(results, small_bank, corpus_folder):
    pairs = [each for each in msid_core.read_truth(corpus_folder) if len(set(each.talkers)) == 2]
    expected = [
        sum(
            set(identify(each.path, small_bank, method="paper", lambda_=cap).speakers) == set(each.talkers)
            for each in pairs
        )
        for cap in (0.5, 7.5)
    ]
    assert len(pairs) == 6 and expected[0] != expected[1]
    assert results["evaluate"].strict_score.percent == 100 * expected[0] / 6
    assert "Strict score" in results["evaluate"].plot(Figure().subplots()).get_ylabel()
    assert [(row["lambda_"], row["right"]) for row in results["sweep"].rows()] == [
        (0.5, expected[0]),
        (7.5, expected[1]),
    ]
    assert [results["compare"].a.right, results["compare"].b.right] == expected


@pytest.mark.parametrize(
    ("name", "count"), [("identify", 3), ("timeline", None), ("evaluate", 8), ("sweep", 2), ("compare", 6)]
)
def test_a_result_is_brief_tabular_and_draws_itself(results, name, count):
    result = results[name]
    assert len(repr(result)) < 200
    rows = result.rows()
    assert len(rows) == (count or len(result)) and all(row.keys() == rows[0].keys() for row in rows)
    assert all(isinstance(cell, str | int | float | None) for row in rows for cell in row.values())
    axes = Figure().subplots()
    assert result.plot(ax=axes) is axes and axes.has_data()
    assert result._repr_png_().startswith(b"\x89PNG")
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_a_sweep_holds_single_values_and_crosses_lists(small_bank, corpus_folder):
    files = sorted(corpus_folder.glob("0dB/*Hazel*"))
    swept = sweep(files, small_bank, method="paper", gains=[3, 0], gamma=(0.5, 0.9), candidates=range(2, 4))
    tried = [(each.parameters.gains, each.parameters.gamma, each.parameters.candidates) for each in swept.settings]
    assert tried == [((3, 0), gamma, count) for gamma in (0.5, 0.9) for count in (2, 3)]
    assert [row["gains"] for row in sweep(files, small_bank, method="paper", gains=[[0], (0, 3)]).rows()] == [
        (0,),
        (3, 0),
    ]


def test_the_papers_scores_are_never_passed_off_as_an_untrained_methods(small_bank, corpus_folder, caplog):
    files = [Mixture(path, ("Larch", "Hazel"), 0, "DG") for path in corpus_folder.glob("0dB/tLarch*")]
    swept = sweep(files, small_bank, gamma=[0.5, 0.9])
    assert {setting.parameters.method for setting in swept.settings} == {"paper"} and "isn't trained" in caplog.text
    with pytest.raises(BankError, match="isn't trained for the refined"):
        sweep(files, small_bank, method=["paper", "refined"])
    with pytest.raises(BankError, match="isn't trained for the refined"):
        msid_core.compare(files, small_bank, versus={"method": "paper"})


def test_a_banks_path_does_for_the_bank(results, small_bank, mixture_file, tmp_path):
    path, result, turns = str(small_bank.path), results["identify"], results["timeline"]
    assert msid_core.score_pairs(path, result, [result.pairs[0].members]) == result.pairs[:1]
    assert set(msid_core.analyse(mixture_file, path).identify(Parameters(method="paper")).heard) == TALKERS
    assert msid_core.likely_cause(path, result) == msid_core.likely_cause(small_bank, result)
    assert msid_core.list_clips(path, "Hazel") == msid_core.list_clips(small_bank, "Hazel")
    assert msid_core.check_enrolment(path, "Hazel") == []
    assert msid_core.score_timeline(mixture_file, turns, path, method="paper").error == 0
    assert len(msid_core.save_tracks(str(mixture_file), path, turns, str(tmp_path))) == 2
    assert set(msid_core.separate(str(mixture_file), result)) == TALKERS


def test_mixing_takes_files_and_a_test_set_knows_its_truth(voices, tmp_path):
    mixed = msid_core.mix(str(sentence("Larch/1").path), sentence("Hazel/3").path, tmr_db=-6)
    assert 20 * np.log10(mixed.target.std() / mixed.masker.std()) == pytest.approx(-6, abs=0.01)
    made = msid_core.make_mixtures(str(voices), str(tmp_path / "set"), per_cell=1, seconds=0.5)
    assert sorted(each.tmr_db for each in made) == [-9, -6, -3, 0, 3, 6]
    assert msid_core.read_truth(str(made[0].path)) == made[:1]


def test_numpys_numbers_make_the_same_parameters_as_pythons():
    given = Parameters(lambda_=np.float32(3.5), gains=np.arange(2), candidates=np.int64(5), strangers=np.False_)
    plain = Parameters(lambda_=3.5, gains=(1, 0), candidates=5, strangers=False)
    assert Parameters.from_json(json.loads(json.dumps(given.to_json()))) == plain


def test_a_slip_is_named(small_bank, corpus_folder, tmp_path):
    answer = partial(identify, demo_mix().recording, small_bank)
    slips = {
        "audio must be": lambda: identify(np.zeros(16_000), small_bank),
        "bank must be": lambda: identify(demo_mix().recording, None),
        "parameters must be": lambda: answer("paper"),
        "gamma must be a number, not '0.5'": lambda: answer(gamma="0.5"),
        "lambda_ must be a number": lambda: answer(lambda_=[3.5, 7.5]),
        "gains must be a list": lambda: answer(gains="60"),
        "candidates must be a whole number": lambda: answer(candidates=2.5),
        "did you mean lambda_": lambda: answer(lambd=3),
        "give it to enrol": lambda: sweep(corpus_folder, small_bank, components=[16, 32]),
        "progress must be a function": lambda: answer(progress=True),
        "mixtures must be": lambda: evaluate(3, small_bank),
        "versus must be": lambda: msid_core.compare(corpus_folder, small_bank, versus="paper"),
        "folder must be a path": lambda: msid_core.enrol(["a.wav"], tmp_path),
        "voices must be a dict": lambda: msid_core.add_speech(tmp_path, ["a.wav"]),
        "method must be": lambda: msid_core.register(msid_core.PaperScorer),
    }
    for message, slip in slips.items():
        with pytest.raises(WrongTypeError, match=message):
            slip()


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("3.5, 7.5,inf", (3.5, 7.5, math.inf)),
        ("3.5, 7,10", (3.5, 7, 10)),
        ("[−2 0 2]", (-2, 0, 2)),
        ("3,5; 7,5", (3.5, 7.5)),
        ("0,5 0,9", (0.5, 0.9)),
        ("3,5", None),
        ("3, 5,7", None),
    ],
)
def test_lists_as_people_type_them(text, numbers):
    if numbers:
        assert parse_numbers(text) == numbers
    else:
        with pytest.raises(ParameterError, match="could be"):
            parse_numbers(text)


@pytest.mark.parametrize(
    "text",
    [
        "```csv\nfile,target,masker\na.wav,Ann,Bob\n```\n",
        "| file | target | masker |\n|:---|---|---:|\n| a.wav | Ann | Bob |\n",
    ],
)
def test_a_manifest_pasted_as_markdown_lists_only_its_files(tmp_path, text):
    (tmp_path / "m.csv").write_text(text)
    assert msid_core.read_truth(tmp_path / "m.csv") == [Mixture(tmp_path / "a.wav", ("Ann", "Bob"), None, "SG/DG")]


def test_enrolment_from_labels_keeps_to_the_regions_of_a_uem(tmp_path):
    samples, spans = conversation(1)
    sound, end = write(tmp_path / "talk.wav", samples), spans["Alder"][1]
    (tmp_path / "talk.txt").write_text("".join(f"{start}\t{stop}\t{name}\n" for name, (start, stop) in spans.items()))
    (tmp_path / "talk.uem").write_text(f"talk 1 0 {end / 2}\n")
    told = []
    options = {"method": "paper", "components": 4, "skipped": told.append}
    bank = msid_core.enrol_from_labels(sound, tmp_path / "talk.txt", tmp_path / "bank", **options)
    assert (bank.names, bank.components) == (("Alder",), 4)
    assert 1 < msid_core.list_clips(bank, "Alder")[0].seconds <= end / 2 + 0.05
    assert re.search("Hazel.*UEM", told[0])


def test_a_talker_typed_in_full_width_letters_is_the_banks():
    assert Mixture(Path("a.wav"), ("\uff21nn", "\uff11\uff11")).truth(("Ann", "11")) == ("Ann", "11")


@pytest.mark.parametrize(
    ("written", "slip", "cause"),
    [
        ("7.5", "null", "must be a number"),
        ("7.5", '"n/a"', "“n/a” is not a number"),
        ('"version": 1', '"version": "1"', "version is not a number"),
    ],
)
def test_a_slip_in_a_preset_file_is_named(tmp_path, written, slip, cause):
    change_preset(path := tmp_path / "presets.json", "Mine", Parameters())
    path.write_text(path.read_text().replace(written, slip))
    with pytest.raises(msid_core.FileError, match=cause):
        read_presets(path)
