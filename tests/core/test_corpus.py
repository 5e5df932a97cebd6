import csv
import functools
import hashlib
import http.server
import shutil
import tarfile
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from msid_core import FileError, Parameters, identify, open_bank
from msid_core.bank.enrolment import find_voices
from msid_core.corpus.evaluation import Outcome, evaluate
from msid_core.corpus.librispeech import fetch_librispeech
from msid_core.corpus.measures import HEADLINE
from msid_core.corpus.mixing import write_test_set
from msid_core.corpus.scores import Marked, Scores, ScoreTable, Tally
from msid_core.corpus.truth import Mixture, find_sexes, list_mixtures, mixture_from_name, read_manifest
from msid_core.corpus.tuning import Grid, Setting, Sweep, find_best, sweep
from msid_core.tables import read_text
from msid_gui.places import DEMO_SENTENCES
from tests.sounds import FOUR, demo_mix, sentence, write


@pytest.mark.parametrize(
    ("path", "talkers", "tmr", "condition"),
    [
        ("-9dB/t11_lwby6p_m30_lrwp2a.wav", ("11", "30"), -9, "DG"),
        ("M9DB/x/t11_lwby6p_m4_lrwp2a.WAV", ("11", "4"), -9, "SG"),
        ("test_-9_db/T11_lwby6p_M11_lrwp2a.wav", ("11", "11"), -9, "ST"),
        ("set/t11_lwby6p_m30_lrwp2a_m6dB.wav", ("11", "30"), -6, "DG"),
        ("6dB_t1_a_m2_b.wav", ("1", "2"), 6, "SG/DG"),
        ("room3dB/t1_a_m2_b.wav", ("1", "2"), 3, "SG/DG"),
        ("clean/t11_lwby6p.wav", ("11",), None, "solo"),
        ("talk_with_mum_today.wav", (), None, None),
        ("team_meeting_monday_1.wav", (), None, None),
    ],
)
def test_truth_from_ssc_names(path, talkers, tmr, condition):
    found = mixture_from_name(Path(path))
    assert (found.talkers, found.tmr_db, found.condition) == (talkers, tmr, condition)


def test_a_talker_matches_the_banks_spelling_or_is_missing():
    mixture = Mixture(Path("a"), ("11", "30"))
    assert mixture.truth(("s30", "s11")) == ("s11", "s30")
    assert mixture.is_right(("s30", "s11"), ("s30", "s11")) is True
    assert (mixture.missing(("11", "3")), mixture.is_right(("11", "3"), ("11", "3"))) == (["30"], None)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("file,target,masker,tmr\nsub/a.wav,Zoë,7,-1.5\n", "utf-8"),
        ("File;Target;Masker;TMR (dB)\r\nsub\\a.wav;Zoë;7;−1,5\r\n;;;\r\n", "utf-8-sig"),
        ("sep=;\nfile;target;masker;tmr\nsub/a.wav;Zoë;7;-1,5", "cp1252"),
        ("My mixtures\t\t\n\nTMR\tnotes\tFile name\tTalker 1\tTalker 2\n-1.5 dB\tx\tsub/a.wav\t Zoë \t7\n", "utf-16"),
        ('"file","target","masker","tmr"\r"sub/a.wav","Zoë","7","-1,5"\r', "utf-8"),
    ],
)
def test_manifests_as_spreadsheets_save_them(tmp_path, text, encoding):
    (tmp_path / "m.csv").write_bytes(text.encode(encoding))
    assert list_mixtures(tmp_path / "m.csv") == [Mixture(tmp_path / "sub" / "a.wav", ("Zoë", "7"), -1.5, "SG/DG")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.wav,1,2\n", "header row"),
        ("file,target,tmr\na.wav,1,loud\n", "line 2: the TMR"),
        ("file,target,masker,tmr\na.wav,1,2,-1,5\n", "line 2: more cells"),
        ("file,target\na.wav,1\na.wav,2\n", "listed twice"),
    ],
)
def test_an_unclear_manifest_names_the_cause(tmp_path, text, cause):
    (tmp_path / "m.csv").write_text(text)
    with pytest.raises(FileError, match=cause):
        list_mixtures(tmp_path / "m.csv")


@given(st.one_of(st.binary(), st.text(',;"\n\r\t\0 a1-.').map(lambda rows: f"file,target,tmr\n{rows}".encode())))
def test_any_manifest_is_read_or_refused_in_words(tmp_path_factory, content):
    (path := tmp_path_factory.getbasetemp() / "fuzz.csv").write_bytes(content)
    try:
        assert all(mixture.path.is_absolute() for mixture in read_manifest(path, {}))
    except FileError as error:
        assert "fuzz.csv" in str(error)


@pytest.mark.parametrize(("right", "total"), [(0, 5), (45, 50), (50, 50)])
def test_intervals_are_wilsons(right, total):
    expected = binomtest(right, total).proportion_ci(method="wilson")
    assert Tally(right, [None] * total).interval == pytest.approx((100 * expected.low, 100 * expected.high), abs=1e-3)


def test_the_two_scores_and_the_confusions():
    def outcome(talkers, condition, answer):
        return Outcome(Mixture(Path("x"), talkers, 0, condition), {"two stages": answer})

    outcomes = [
        outcome("aa", "ST", "ab"),
        outcome("ab", "SG", "ba"),
        outcome("ab", "DG", "ac"),
        outcome("az", "DG", "ab"),
    ]
    scores = Scores.of(outcomes, ("a", "b", "c"))
    table = scores.tables["two stages"]
    assert ((table.paper.right, table.paper.total), (table.strict.right, table.strict.total)) == ((2, 3), (1, 2))
    assert list(scores.confusions("two stages")) == [(1, 2)]
    assert "(z)" in scores.problems[0]


def test_the_score_as_shown_needs_the_verdict_too():
    def outcome(talkers, condition, answer, verdict):
        systems = {"stage one": answer, "refined": answer}
        mixture = Mixture(Path("x"), talkers, 0, condition)
        return Outcome(mixture, systems, tuple(answer), verdict=verdict, verdicts={"refined": verdict})

    outcomes = [
        *(outcome("ab", "DG", "ba", verdict) for verdict in ("two", "unknown", "partial")),
        outcome("ab", "DG", "ac", "two"),
        outcome("aa", "ST", "aa", "one"),
        outcome("aa", "ST", "ab", "two"),
        outcome("az", "DG", "ab", "partial"),
    ]
    tables = Scores.of(outcomes, ("a", "b", "c")).tables
    assert (tables["refined"].shown.percent, tables["refined"].strict.percent) == (25, 75)
    assert ("As shown 25.0%" in tables["refined"].summary, "As shown" in tables["stage one"].summary) == (True, False)
    guess = "best guess only"
    assert [each.mark(("a", "b", "c")) for each in outcomes] == ["right", guess, guess, "wrong", "right", guess, None]


def test_files_without_a_tmr_stay_out_of_the_papers_average():
    with_tmr, clean = Mixture(Path("x"), ("a", "b"), 0, "DG"), Mixture(Path("y"), ("a",), None, "solo")
    table = ScoreTable(marks := [Marked(with_tmr, False, False), *[Marked(clean, True, True)] * 2])
    assert (table.rows, table.overall.total, table.cell("no TMR", "solo").right) == (["0 dB", "All", "no TMR"], 1, 2)
    assert ScoreTable(marks[1:]).overall.percent == 100
    assert (ScoreTable(marks, HEADLINE).rows, ScoreTable(marks, HEADLINE).overall.total) == (
        ["0 dB", "no TMR", "All"],
        3,
    )


def test_a_manifest_from_r_may_say_na_and_a_talker_may_be_called_nan(tmp_path):
    (tmp_path / "m.csv").write_text("file,target,masker,tmr\na.wav,Birch,NA,NA\nb.wav,Birch,Nan,NaN\n")
    found = [(mixture.talkers, mixture.tmr_db) for mixture in list_mixtures(tmp_path / "m.csv")]
    assert found == [(("Birch",), None), (("Birch", "Nan"), None)]


@pytest.mark.parametrize("cell", ["−3", "Иван", "é", "李", "Ω≈ç√", "😀"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_short_unicode_table_is_not_taken_for_windows_1252(tmp_path, cell, encoding):
    (tmp_path / "t.csv").write_text(text := f"file,target,masker,tmr\na.wav,1,2,{cell}", encoding)
    assert read_text(tmp_path / "t.csv") == text


def test_an_interrupted_mix_can_be_run_again(tmp_path):
    def interrupt(fraction, step):
        if fraction > 0.2:
            raise KeyboardInterrupt

    voices = dict(list(find_voices(DEMO_SENTENCES).items())[:2])
    with pytest.raises(KeyboardInterrupt):
        write_test_set(voices, {}, tmp_path / "set", per_cell=1, progress=interrupt)
    assert list(tmp_path.iterdir()) == []
    assert write_test_set(voices, {}, tmp_path / "set", per_cell=1) == len(list_mixtures(tmp_path / "set")) == 12


def test_evaluation_matches_single_answers_and_survives_a_bad_file(corpus_folder, demo_bank, tmp_path):
    mixtures = [*list_mixtures(corpus_folder), Mixture(tmp_path / "gone.wav", ("Alder", "Birch"), 0, "DG")]
    *outcomes, failed = evaluate(mixtures, demo_bank, Parameters())
    assert "gone.wav" in failed.error
    for outcome in outcomes:
        paper, refined = (identify(outcome.mixture.path, demo_bank, method=name) for name in ("paper", "refined"))
        assert list(outcome.answers.values()) == [
            paper.conventional[:2],
            paper.first_two,
            paper.speakers,
            refined.speakers,
        ]


def test_a_sweep_matches_single_answers(corpus_folder, small_bank):
    grid = Grid.around(Parameters(method="paper"), stages=1)
    settings = [grid.start.at(lambda_=0.5), *grid.lines["gamma"][::4], grid.start.at(gains=(30,))]
    *_, swept = sweep(list_mixtures(corpus_folder), small_bank, settings)
    right = swept.right[:, :, 0]
    assert right.any() and not right.all()
    for mixture, marks in zip(swept.mixtures, right, strict=True):
        answers = [identify(mixture.path, small_bank, each.parameters).first_two for each in settings]
        assert marks.tolist() == [mixture.is_right(answer, small_bank.names) for answer in answers]


@pytest.mark.parametrize(("held_out", "is_offered"), [([1, 0], False), ([1, 1], False), ([0, 1], True)])
def test_find_best_offers_only_what_also_wins_on_files_that_it_did_not_tune_on(held_out, is_offered):
    start, other = Setting(Parameters()), Setting(Parameters(gamma=0.5))
    mixtures = tuple(Mixture(Path(str(n)), ("a", "b"), 0, "DG") for n in range(4))
    swept = Sweep(
        (start, other), mixtures, np.array([[0, 1], held_out, [1, 1], [1, 1]], bool)[:, :, None].repeat(2, axis=2)
    )
    best = find_best(swept, start)
    assert (best.setting, best.is_start) == (other if is_offered else start, not is_offered)
    assert (best.held_out_percent, best.held_out_start_percent) == (100, 50 if is_offered else 100)


def test_the_refined_method_is_swept_over_its_biases_as_shown_and_with_strangers(corpus_folder, demo_bank):
    grid = Grid.around(Parameters())
    assert set(grid.lines) - set(Grid.around(Parameters(method="paper")).lines) == {
        "second_talker_bias",
        "unknown_bias",
    }
    known = list_mixtures(corpus_folder)[:3]
    mixtures = [*known, Mixture(known[0].path, ("Nobody", "Else"), 0, "DG")]
    *_, swept = sweep(mixtures, demo_bank, [grid.start, grid.start.at(unknown_bias=10)])
    assert swept.counted.sum() == sum(mixture.condition != "ST" for mixture in known)
    swept = replace(swept, preferred=HEADLINE)
    for mixture, marks in zip(swept.mixtures, swept.right[:, :, 1], strict=True):
        results = [identify(mixture.path, demo_bank, each.parameters) for each in swept.settings]
        assert marks.tolist() == [mixture.is_right_as_shown(r.heard, r.verdict, demo_bank.names) for r in results]
    right = int(swept.marks(grid.start).sum())
    assert (swept.counted.sum(), right > 0) == (4, True)
    assert tuple(swept.curve("gamma", [grid.start]).intervals[0]) == Tally(right, mixtures).interval


def test_a_mix_has_the_tmr_asked_for():
    mixed = demo_mix(tmr=-9)
    assert 20 * np.log10(mixed.target.std() / mixed.masker.std()) == pytest.approx(-9, abs=0.01)


def test_a_written_test_set_reads_back_whatever_the_names(tmp_path):
    voices = dict(zip(["=a_m_b", "Zoë", "Cedar"], find_voices(DEMO_SENTENCES).values(), strict=False))
    count = write_test_set(voices, {"=a_m_b": "M", "zoë": "F", "cedar": "M"}, tmp_path / "set", per_cell=1)
    mixtures = list_mixtures(tmp_path / "set")
    assert count == len({(mixture.tmr_db, mixture.condition) for mixture in mixtures}) == 18
    assert {talker for mixture in mixtures for talker in mixture.talkers} == set(voices)
    assert find_sexes(tmp_path / "set", None)["zoë"] == "F"
    with (tmp_path / "set" / "manifest.csv").open(encoding="utf-8-sig") as file:
        assert not any(cell.startswith(("=", "-")) for row in csv.reader(file) for cell in row[:3])
    with pytest.raises(FileError, match="already exists"):
        write_test_set(voices, {}, tmp_path / "set")


@pytest.fixture
def archive_url(tmp_path):
    corpus = tmp_path / "LibriSpeech"
    for talker, name in enumerate(FOUR, start=100):
        for number in (1, 2, 3):
            write(corpus / f"dev-clean/{talker}/7/{talker}-7-000{number}.flac", sentence(f"{name}/{number}").samples())
    rows = (f"{talker} | {sex} | dev-clean | 8.0 | A |B| reader" for talker, sex in enumerate("MFFM", start=100))
    (corpus / "SPEAKERS.TXT").write_text("\n".join([";ID |SEX| SUBSET |MINUTES| NAME", *rows]))
    with tarfile.open(tmp_path / "dev-clean.tar.gz", "w:gz") as archive:
        archive.add(corpus, "LibriSpeech")
    shutil.rmtree(corpus)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/dev-clean.tar.gz"
        server.shutdown()


def test_librispeech_is_fetched_enrolled_and_mixed_from_held_out_speech(archive_url, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with pytest.raises(FileError, match="SHA256"):
        fetch_librispeech(tmp_path / "out", url=archive_url)
    digest, steps = hashlib.sha256((tmp_path / "dev-clean.tar.gz").read_bytes()).hexdigest(), []
    bank, mixtures = tmp_path / "out" / "bank", tmp_path / "out" / "mixtures"
    fetch_librispeech(tmp_path / "out", lambda _, step: steps.append(step), url=archive_url, sha256=digest, per_cell=1)
    assert [len(speaker.audio_files) for speaker in open_bank(bank).speakers] == [2] * 4
    assert {mixture.condition for mixture in list_mixtures(mixtures)} == {"SG", "DG"}
    assert "Downloading LibriSpeech" in steps
    assert "CC BY 4.0" in (tmp_path / "out" / "CREDIT.txt").read_text("utf-8")
