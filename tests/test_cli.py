import csv
import io
import json
import math
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from importlib.metadata import version

import pytest

from msid_core import Parameters, Recording, identify, open_bank
from msid_core.conversations.labelled import score_timeline
from msid_core.corpus.measures import MEASURES
from msid_core.export.page import WIDTHS
from msid_core.export.view import VIEWS
from msid_core.methods.training import needs_training
from msid_gui.cli import arguments as grammar
from msid_gui.cli import commands, main
from msid_gui.places import DEMO_BANK
from tests.core.test_labels import save_textgrid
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


def test_enroll_warns_of_one_person_under_two_names(msid, voices, demo_bank, tmp_path):
    folder = shutil.copytree(voices / "Hazel", tmp_path / "voices" / "Hazel").parent
    (folder / "Hazle").mkdir()
    shutil.copy(demo_bank.audio_paths(demo_bank.speaker("Hazel"))[1], folder / "Hazle")
    status, _, errors = msid("enroll", folder, "--bank", tmp_path / "bank")
    assert (status, bool(re.search("Warning: .*(Hazle.*Hazel|Hazel.*Hazle)", errors))) == (0, True)


def test_identify_names_what_may_have_hidden_a_voice(msid, small_bank, tmp_path):
    clipped = write(tmp_path / "a.wav", (60 * sentence("Iris/1").samples()).clip(-1, 1))
    assert "clip" in msid("identify", clipped, "--bank", small_bank.path, "--method", "paper")[1].splitlines()[1]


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


def test_identify_marks_the_doubtful_turns(msid, tmp_path, monkeypatch):
    command = "identify", write(tmp_path / "a.wav", conversation(1)[0]), "--bank", DEMO_BANK
    confidences = [turn["confidence"] for turn in json.loads(msid(*command, "--json")[1])["timeline"]]
    monkeypatch.setattr(commands, "is_doubtful", lambda turn: turn.confidence == min(confidences))
    marked = [line.endswith("(doubtful)") for line in msid(*command)[1].splitlines() if " s  " in line]
    assert marked == [each == min(confidences) for each in confidences]
    assert not all(marked)


def test_evaluate_scores_the_answers_that_identify_gives(msid, corpus_folder, demo_bank):
    options = "--bank", DEMO_BANK, "--gains=off", "--lambda", "2.5", "--unknown-bias", "3"
    parameters = Parameters(gains=(0,), lambda_=2.5, unknown_bias=3)
    found = json.loads(msid("evaluate", corpus_folder, *options, "--json")[1])
    status, out, _ = msid("evaluate", corpus_folder, *options)
    for system, method in (("two stages", "paper"), ("refined", "refined")):
        expected = Counter()
        for path in corpus_folder.rglob("*.wav"):
            truth, result = (
                set(re.findall("[A-Z][a-z]+", path.stem)),
                identify(path, demo_bank, parameters, method=method),
            )
            right, two = truth <= set(result.speakers), len(truth) == 2
            expected.update(paper=right, strict=right and two, shown=right and two and result.verdict == "two")
        scores = found["systems"][system]
        assert {name: scores[f"{name}_score"]["right"] for name in expected} == expected
        assert [scores[f"{name}_score"]["total"] for name in expected] == [8, 6, 6]
        assert (
            f"As shown {100 * expected['shown'] / 6:.1f}% ({expected['shown']}/6" in out.split(system.capitalize())[1]
        )
    assert (status, found["method"], found["shown_score"]) == (0, "refined", scores["shown_score"])
    assert found["systems"]["stage one"]["strict_score"]["right"] < 6


def test_evaluate_falls_back_to_the_papers_method_and_samples_the_full_composition(msid, corpus_folder, small_bank):
    _, out, errors = msid("evaluate", corpus_folder, "--bank", small_bank.path, "--gains=off", "--full", 1, "--json")
    found = json.loads(out)
    assert (found["method"], "isn't trained" in errors, "refined" in found["systems"]) == ("paper", True, False)
    assert found["systems"]["full composition"]["paper_score"]["total"] == 1


def test_evaluate_saves_tables_charts_and_rows_and_survives_any_file(msid, corpus_folder, small_bank, tmp_path):
    folder = shutil.copytree(corpus_folder, tmp_path / "set")
    (folder / "notes.pdf").write_text("no")
    (folder / (os.fsdecode(b"caf\xe9.wav") if sys.platform == "linux" else "cafe.wav")).write_text("no")
    evaluate = "evaluate", folder, "--bank", small_bank.path, "--method", "paper"
    status, _, errors = msid(*evaluate, "--per-file", "-o", tmp_path / "rows.csv")
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert (status, "Skipped" in errors and "notes.pdf" in errors) == (1, True)
    assert [bool(row["first"]) for row in rows] == [True] * 8 + [False]
    for name, content in (("a.tex", b"Two stages & "), ("a.PDF", b"%PDF")):
        msid(*evaluate, "-o", tmp_path / name)
        assert content in (tmp_path / name).read_bytes()
    assert "already exists" in msid(*evaluate, "-o", tmp_path / "a.tex")[2]
    assert "must end in" in msid(*evaluate, "--per-file", "-o", tmp_path / "a.png")[2]


def test_wildcards_are_expanded_and_output_is_utf8_under_a_windows_code_page(mixture_file, tmp_path, monkeypatch):
    for name in ("[1] Иван.wav", "[1] b.wav", "other.wav"):
        shutil.copy(mixture_file, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdout", out := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main(["identify", "[1]*.wav", "--bank", str(DEMO_BANK), "--method", "paper"]) == 0
    assert [line.split(":")[0] for line in out.buffer.getvalue().decode().splitlines()] == ["[1] b.wav", "[1] Иван.wav"]


def test_a_file_that_is_cut_short_is_answered_with_a_warning(msid, mixture_file, tmp_path):
    (tmp_path / "a.wav").write_bytes(mixture_file.read_bytes()[:-9000])
    status, out, errors = msid("identify", tmp_path / "a.wav", "--bank", DEMO_BANK, "--json")
    assert (status, "cut short" in errors, "cut short" in json.loads(out)["warnings"][0]) == (0, True, True)


def test_a_labelled_conversation_is_enrolled_scored_and_separated(msid, tmp_path):
    samples, spans = conversation(1)
    talk, labels, bank = write(tmp_path / "talks" / "a.wav", samples), tmp_path / "talks" / "a.txt", tmp_path / "bank"
    labels.write_text("".join(f"{start}\t{stop}\t{name}\n" for name, (start, stop) in spans.items()))
    options = "--bank", bank, "--method", "paper"
    assert (msid("enroll", talk, "--labels", labels, *options)[0], open_bank(bank).names) == (0, ("Alder", "Hazel"))

    write(tmp_path / "talks" / "unlabelled.wav", samples)
    status, out, errors = msid("score", talk.parent, "--reference", talk.parent, *options, "--json")
    expected = score_timeline(talk, labels, open_bank(bank), Parameters(method="paper"))
    assert (status, "unlabelled.wav" in errors) == (0, True)
    assert json.loads(out).items() >= {key: getattr(expected, key) for key in ("error", "missed", "false")}.items()
    assert f"error {expected.error:.1f}%" in msid("score", talk, "--reference", labels, *options)[1]

    assert msid("separate", write(talk, conversation(4)[0]), *options, "--no-strangers", "-o", tmp_path / "out")[0] == 0
    alder = Recording.load(tmp_path / "out" / "a-1-Alder.wav")
    assert alder.seconds == pytest.approx(Recording.load(talk).seconds)
    assert alder.samples(*spans["Alder"]).std() > 5 * alder.samples(*spans["Hazel"]).std()


def test_an_unclear_textgrid_is_settled_with_tier(msid, tmp_path):
    talk = write(tmp_path / "a.wav", conversation(1)[0])
    tiers = {"style": [(0, 6, "casual")], "Ann": [(0, 2.5, "x")], "Bob": [(3.5, 6, "x")], "other": [(0, 6, "y")]}
    labels, options = save_textgrid(tmp_path / "a.TextGrid", tiers), ("--bank", tmp_path / "bank", "--method", "paper")
    for command in (("enroll", talk, "--labels", labels), ("score", talk, "--reference", labels)):
        status, _, errors = msid(*command, *options)
        assert (status, "“other”" in errors, "--tier" in errors) == (1, True, True)
        assert msid(*command, *options, "--tier", "Ann", "--tier", "Bob")[0] == 0
    assert open_bank(tmp_path / "bank").names == ("Ann", "Bob")


def test_score_matches_labels_to_voices_and_follows_a_uem(msid, tmp_path):
    samples, spans = conversation(1)
    talk, labels = write(tmp_path / "a.wav", samples), tmp_path / "a.rttm"
    lines = [f"SPEAKER a 1 {start} {stop - start} NA NA spk{name[0]} NA NA\n" for name, (start, stop) in spans.items()]
    labels.write_text("".join(lines))
    score = "score", talk, "--reference", labels, "--bank", DEMO_BANK, "--json"
    _, out, errors = msid(*score)
    matched = json.loads(msid(*score, "--match")[1])
    assert (json.loads(out)["misnamed"] > 70, "--match" in errors, matched["misnamed"] < 5) == (True, True, True)
    assert matched["files"][0]["matches"] == {"spkA": "Alder", "spkH": "Hazel"}

    labels.write_text(lines[0])
    assert json.loads(msid(*score, "--match")[1])["false"] > 50
    (tmp_path / "a.uem").write_text(f"a 1 0 {spans['Alder'][1]}")
    _, out, errors = msid(*score, "--match")
    assert (json.loads(out)["false"] < 5, "UEM" in errors) == (True, True)


def test_the_version_is_printed_without_loading_anything_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "msid_gui", "--version"]
    run = subprocess.run(command, check=True, capture_output=True, text=True)
    assert (run.stdout, "numpy" in run.stderr, "PySide6" in run.stderr) == (
        f"msid {version('msid-gui')}\n",
        False,
        False,
    )


def test_discover_enrols_each_voice_once_and_never_into_an_earlier_one(msid, tmp_path):
    samples, spans = conversation(2)
    talk, options = write(tmp_path / "a.wav", samples), ("--bank", tmp_path / "bank", "--method", "paper")
    status, out, _ = msid("discover", talk, *options, "--speakers", 2, "--json")
    found, bank = json.loads(out), open_bank(tmp_path / "bank")
    assert (status, found["speakers"], bank.names) == (0, ["Voice 1", "Voice 2"], ("Voice 1", "Voice 2"))
    assert [identify(sentence(f"{name}/2"), bank).speakers[0] for name in spans] == found["speakers"]
    assert all("segmentation model" in each["note"] for each in (found, *found["voices"]))
    _, out, errors = msid("discover", talk, *options)
    assert ("Added 0 voice(s)" in out, "segmentation model" in errors) == (True, True)
    assert "long enough" in msid("discover", write(talk, 0 * samples), "--bank", tmp_path / "other")[2]


def test_download_refuses_a_copy_that_is_not_the_model(msid, mixture_file):
    status, _, errors = msid("download", "--from", mixture_file)
    assert (status, "is not the segmentation model" in errors) == (1, True)


def test_who_is_present_can_be_given(msid, mixture_file):
    options = "--only", "Alder", "Hazel", "--no-strangers", "--no-overlap", "--second-talker-bias", "-1"
    found = json.loads(msid("identify", mixture_file, "--bank", DEMO_BANK, *options, "--json")[1])
    asked = Parameters(only=("Alder", "Hazel"), strangers=False, overlap=False, second_talker_bias=-1)
    assert Parameters.from_json(found["parameters"]) == asked
    assert {"Hazel"} <= set(found["speakers"]) <= {"Alder", "Hazel"}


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
        (("enroll", __file__, "--bank", "bank"), 1, "give --labels"),
        (("score", __file__, "--reference", "none.rttm", "--bank", DEMO_BANK), 1, "doesn't exist"),
        (("evaluate", "nowhere", "--bank", DEMO_BANK), 1, "doesn't exist"),
    ],
)
def test_bad_input_gets_a_message(msid, arguments, status, cause):
    found, _, errors = msid(*arguments)
    assert (found, cause in errors) == (status, True)


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        (["--lambda", "3.5,7.5,inf"], {"lambda_": [3.5, 7.5, math.inf]}),
        (["--lambda", "3.5, 7.5,inf"], {"lambda_": [3.5, 7.5, math.inf]}),
        (["--lambda", "3.5,", "7.5", "inf"], {"lambda_": [3.5, 7.5, math.inf]}),
        (["--lambda", "3.5", "--lambda=7.5", "--gamma", ".5"], {"lambda_": [3.5, 7.5]}),
        (["--unknown-bias", "-2,", "-1", "0"], {"unknown_bias": [-2, -1, 0]}),
        (["--gains", "-3,0,3", "/", "off", "--candidates", "3,5"], {"gains": [(3, 0, -3), (0,)], "candidates": [3, 5]}),
        (["--method", "paper,", "refined"], {"method": ["paper", "refined"]}),
    ],
)
def test_a_sweeps_values_as_people_type_them(typed, values):
    arguments = grammar.parse(["sweep", "--bank", "b", *typed, "mixtures"])
    assert (arguments.values, arguments.mixtures.name) == (values, "mixtures")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sweep m --bank b", "give the values to try"),
        ("sweep m --bank b --lambda 3,5", "one number or two"),
        ("sweep m --bank b --lambda -inf,3", "at least 0.5"),
        ("sweep m --bank b --candidates 2.5,4", "whole number"),
        ("compare m --bank b --versus", "say what B has"),
        ("compare m --bank b --versus --gamma 2", "below 1"),
        ("identify f --bank b --candidates -5", "2 to 1000 candidates"),
    ],
)
def test_a_mistyped_experiment_names_the_cause(msid, line, cause):
    status, _, errors = msid(*line.split())
    assert status == 2 and cause in errors


def test_the_choices_in_the_help_are_the_cores():
    assert (set(grammar._SCORES), set(grammar._WIDTHS)) == (set(MEASURES), set(WIDTHS))
    assert set(grammar._VIEWS) == set(VIEWS) - {"sources"}


def test_a_small_bank_is_enrolled_swept_and_compared(msid, voices, corpus_folder, small_bank, tmp_path):
    bank, table = tmp_path / "k2.bank", tmp_path / "sweep.csv"
    assert "2 components" in msid("enroll", voices, "--bank", bank, "--method", "paper", "--components", "2")[1]
    common = corpus_folder, "--bank", bank, "--method", "paper", "--json"
    status, out, _ = msid("sweep", *common, "--lambda", "7.5,inf", "-o", table)
    printed = [json.loads(line) for line in out.splitlines()]
    header, *rows = csv.reader(io.StringIO(table.read_text("utf-8-sig")))
    assert (status, [row["lambda_"] for row in printed]) == (0, [7.5, "inf"])
    assert (header[0], "γ" in header) == ("λ", False)
    assert [int(row[header.index("Strict score right")]) for row in rows] == [row["right"] for row in printed]
    assert "already exists" in msid("sweep", *common, "--lambda", "7.5,inf", "-o", table)[2]

    found = json.loads(msid("compare", *common, "--versus", "--bank", small_bank.path, "--score", "strict")[1])
    assert (found["a"]["bank"], found["b"]["bank"]) == (str(bank), str(small_bank.path))
    assert (found["a"]["right"], found["b"]["parameters"]["method"]) == (printed[0]["right"], "paper")
    assert found["b"]["right"] - found["a"]["right"] == len(found["fixed"]) - len(found["broken"]) > 0


def test_plot_takes_a_view_its_panels_and_the_truth(msid, mixture_file, small_bank, tmp_path):
    common = "plot", mixture_file, "--bank", small_bank.path, "--method", "paper", "-o", tmp_path / "a.svg"
    assert "it has" in msid(*common, "--panels", "nothing")[2]
    options = "--view", "evidence", "--panels", "lead, pairs", "--width", "column", "--no-title"
    assert msid(*common, *options, "--truth", "Alder", "Birch")[0] == 0
    drawn = (tmp_path / "a.svg").read_text("utf-8")
    assert 'width="241.2pt"' in drawn and "✓" in drawn and "Frequency" not in drawn
