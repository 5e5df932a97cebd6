import csv
import json
import shutil
import subprocess
import sys

import pytest

from msid_core import Recording, identify, open_bank
from msid_core.methods.training import needs_training
from msid_gui.cli import main
from msid_gui.places import DEMO_BANK
from tests.sounds import FOUR, TALKERS, conversation, sentence, write


@pytest.fixture
def msid(capsys):
    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_enroll_keeps_those_in_the_bank_and_trains_the_refined_method(msid, tmp_path):
    write(tmp_path / "first" / "Alder" / "a.wav", sentence("Alder/1").samples())
    write(tmp_path / "second" / "Elm" / "a.wav", sentence("Elm/1").samples())
    (tmp_path / "second" / "Elm" / "broken.wav").write_text("no")
    assert msid("enroll", tmp_path / "first", "--bank", tmp_path / "bank", "--method", "paper")[0] == 0
    assert needs_training(open_bank(tmp_path / "bank"))
    status, _, errors = msid("enroll", tmp_path / "second", "--bank", tmp_path / "bank")
    assert (status, "broken.wav" in errors) == (0, True)
    assert open_bank(tmp_path / "bank").names == ("Alder", "Elm")
    assert not needs_training(open_bank(tmp_path / "bank"))


def test_identify_prints_a_line_for_each_file_in_order(msid, mixture_file, demo_bank):
    options = "--method", "paper", "--lambda", "5,5", "--gamma", "0.8", "--gains=3,0,−3"
    status, out, _ = msid("identify", "gone.wav", mixture_file, "--bank", DEMO_BANK, *options, "--json")
    failed, answered = map(json.loads, out.splitlines())
    assert (status, set(failed), failed["file"], "No such file" in failed["error"]) == (
        1,
        {"file", "error"},
        "gone.wav",
        True,
    )
    expected = identify(mixture_file, demo_bank, method="paper", lambda_=5.5, gamma=0.8, gains=(3, 0, -3))
    assert (answered["file"], answered["method"], set(answered["speakers"])) == (str(mixture_file), "paper", TALKERS)
    assert [(each["speaker"], each["score"]) for each in answered["candidates"]] == [
        (c.speaker, c.score) for c in expected.candidates
    ]
    assert [each["log_likelihood"] for each in answered["pairs"]] == [pair.log_likelihood for pair in expected.pairs]
    assert {"verdict", "confidence", "level_difference_db"} <= set(answered)


def test_identify_gives_a_long_file_a_timeline(msid, tmp_path):
    status, out, _ = msid("identify", write(tmp_path / "a.wav", conversation(4)[0]), "--bank", DEMO_BANK, "--json")
    found = json.loads(out)
    assert (status, set(found["speakers"][:2]), found["timeline"][0]["speaker"]) == (0, {"Alder", "Hazel"}, "Alder")


def test_evaluate_prints_the_table_and_both_scores(msid, corpus_folder, small_bank):
    status, out, _ = msid("evaluate", corpus_folder, "--bank", small_bank.path, "--method", "paper")
    assert status == 0
    assert all(word in out for word in ("−9 dB", "ST", "SG", "DG", "Paper score", "Strict score", "Conventional"))
    found = json.loads(
        msid("evaluate", corpus_folder, "--bank", small_bank.path, "--gains=off", "--full", 1, "--json")[1]
    )
    assert (found["method"], found["paper_score"]["total"], found["strict_score"]["total"]) == ("paper", 8, 6)
    assert found["systems"]["full composition"]["paper_score"]["total"] == 1


def test_separate_and_plot_replace_nothing_unasked(msid, mixture_file, tmp_path):
    for command, output in (("separate", tmp_path), ("plot", tmp_path / "figure.png")):
        arguments = command, mixture_file, "--bank", DEMO_BANK, "-o", output
        assert [msid(*arguments)[0], msid(*arguments)[0], msid(*arguments, "--overwrite")[0]] == [0, 1, 0]
    for name in TALKERS:
        (path,) = tmp_path.glob(f"*-{name}.wav")
        assert identify(Recording.load(path), open_bank(DEMO_BANK)).first_two[0] == name


def test_identify_imports_nothing_slow_once_its_kernels_are_cached(msid, mixture_file):
    arguments = ["identify", str(mixture_file), "--bank", str(DEMO_BANK)]
    _, expected, _ = msid(*arguments)
    command = [sys.executable, "-X", "importtime", "-m", "msid_gui", *arguments]
    run = subprocess.run(command, check=True, capture_output=True, encoding="utf-8")
    assert (run.stdout, " numba" in run.stderr) == (expected, True)
    assert [slow for slow in ("scipy.signal", "PySide6", "matplotlib") if slow in run.stderr] == []


def test_the_window_is_imported_without_numba():
    code = "import sys, msid_gui.app; print({'numba', 'llvmlite', 'scipy', 'matplotlib', 'pyqtgraph'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "{'pyqtgraph'}"


def test_reproduce_writes_the_papers_tables(msid, voices, corpus_folder, tmp_path):
    folder = shutil.copytree(corpus_folder, tmp_path / "set")
    (folder / "0dB" / f"t{FOUR[0]}_a_m{FOUR[1]}_b.wav").write_text("no")
    assert msid("reproduce", voices, folder, "-o", tmp_path / "out")[0] == 0
    report = (tmp_path / "out" / "report.md").read_text("utf-8")
    assert all(f"## Table {number}" in report for number in (1, 3, 4, 5, 6))
    assert "_a_mBirch_b.wav" in report
    with (tmp_path / "out" / "report.csv").open(encoding="utf-8-sig") as file:
        overall = next(row for row in csv.DictReader(file) if row["row"] == row["condition"] == "All")
    assert (overall["total"], overall["published_ssc"]) == ("8", "99.0")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (("identify", "a.wav", "--bank", "nowhere"), 1, "doesn't exist"),
        (("identify", "a.wav", "--bank", DEMO_BANK, "--gamma", "2"), 2, "below 1"),
        (("identify", "a.wav", "--bank", DEMO_BANK, "--lambda", "x"), 2, "not a number"),
        (("enroll", "nowhere", "--bank", "bank"), 1, "not a folder"),
        (("evaluate", "nowhere", "--bank", DEMO_BANK), 1, "doesn't exist"),
    ],
)
def test_bad_input_gets_a_message(msid, arguments, status, cause):
    found, _, errors = msid(*arguments)
    assert (found, cause in errors) == (status, True)
