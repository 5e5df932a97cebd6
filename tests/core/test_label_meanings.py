"""Who a label stands for, which tiers are talkers, and what is scored."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from praatio import textgrid
from pyannote.database.util import load_rttm, load_uem

from msid_core import FileError, Timeline, Turn, compare_timelines, read_labels
from msid_core.conversations.textgrid import UnclearTiers
from msid_core.corpus.truth import read_manifest, read_sexes
from msid_core.export.labels import audacity_bytes, rttm_bytes, textgrid_bytes
from msid_core.names import clean_name
from tests.core.test_labels import SAID, TURNS, rttm, save_textgrid, tier

EXPORTS = {
    "rttm": lambda timeline, members: rttm_bytes(timeline, "talk.wav", members),
    "TextGrid": textgrid_bytes,
    "txt": audacity_bytes,
}
AWKWARD = [
    *("SP", "sp", "Sil", "Word", "me@home", "noise", "#", "-", "_", "?", "Unknown", "NA", "<NA>", "0.5", "Voice 1"),
    *("Ann", "ann", "Ann Lee", "Ann_Lee", "Ann_Lee_2", "Ann-words", "Speaker", "style", '"Bo"', "Bo", "T1", "S1"),
    *("msid parameters", "msid talker: x", "ooTextFile", "It is I.", "unknown voice", "Unknown_Voice_2", "李明"),
]
names = st.sampled_from(AWKWARD) | st.text(
    st.characters(exclude_categories=["Cc", "Cs"]), min_size=1, max_size=8
).filter(str.split).map(clean_name)


def speakers(path, **options):
    return [turn.speaker for turn in read_labels(path, **options)]


def write_lines(path, labels):
    if path.suffix == ".TextGrid":
        return save_textgrid(path, {"speaker": [(at, at + 0.5, label) for at, label in enumerate(labels)]})
    line = "SPEAKER a 1 {0} 0.5 <NA> <NA> {1} <NA> <NA>\n" if path.suffix == ".rttm" else "{0}\t{0}.5\t{1}\n"
    path.write_text("".join(line.format(*each) for each in enumerate(labels)), "utf-8")
    return path


@pytest.mark.parametrize("suffix", EXPORTS)
@given(st.lists(names, min_size=1, max_size=6, unique=True), st.integers(1, 6), st.booleans())
@example(AWKWARD, len(AWKWARD), True)
@example(["Ann Lee", "Ann_Lee", "Unknown Voice"], 1, True)
@settings(max_examples=80)
def test_a_banks_names_are_read_back_from_an_export(tmp_path_factory, suffix, members, present, has_stranger):
    turns = [Turn(name, at, at + 1.25) for at, name in enumerate(members[:present] + [None] * has_stranger)]
    path = tmp_path_factory.getbasetemp() / f"export.{suffix}"
    path.write_bytes(EXPORTS[suffix](Timeline(turns, len(turns) + 1), members))
    assert list(read_labels(path, names=members)) == turns


@pytest.mark.parametrize("suffix", EXPORTS)
@pytest.mark.parametrize("company", [[], ["Bob"], ["Ann", "ann"]])
def test_an_export_keeps_its_names_without_the_bank(tmp_path, suffix, company):
    for name in ("SP", "Sil", "Word", "me@home", "noise", "Unknown", "?", "NA", "Bob-words", "Speaker", "style", "-"):
        turns = [Turn(each, at, at + 1) for at, each in enumerate([name, *company, None])]
        (path := tmp_path / f"a.{suffix}").write_bytes(EXPORTS[suffix](Timeline(turns, 5), ()))
        assert list(read_labels(path)) == turns


@pytest.mark.parametrize("suffix", EXPORTS)
def test_an_export_counts_unknown_voices_as_one(suffix):
    content = EXPORTS[suffix](Timeline([Turn(None, 0, 2, voice=1), Turn(None, 1, 3, voice=2)], 3), ())
    assert content == EXPORTS[suffix](Timeline([Turn(None, 0, 3)], 3), ())


def test_other_tools_read_the_exports_to_the_millisecond(tmp_path):
    found = Timeline([Turn("Unknown", 0.1 + 0.2, 1.23456), Turn("SP", 1.23456, 2), Turn("SP", 2.5, 2.5002)], 3.00001)
    for suffix, export in EXPORTS.items():
        (tmp_path / f"a.{suffix}").write_bytes(export(found, ()))
        assert list(read_labels(tmp_path / f"a.{suffix}")) == [Turn("Unknown", 0.3, 1.235), Turn("SP", 1.235, 2)]
    grid = textgrid.openTextgrid(tmp_path / "a.TextGrid", includeEmptyIntervals=False)
    assert (tuple(grid.getTier("Unknown").entries[0]), grid.maxTimestamp) == ((0.3, 1.235, "Unknown"), 3)
    assert dict(load_rttm(tmp_path / "a.rttm")["talk"].chart()) == pytest.approx({"Unknown": 0.935, "SP": 0.765})


@pytest.mark.parametrize("suffix", EXPORTS)
def test_what_labels_stand_for(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    assert speakers(write_lines(path, ["S1", "1", "t1"]), names=["T1"]) == ["S1", "1", "T1"]
    assert speakers(write_lines(path, ["ann", "ANN", "Ann"])) == ["Ann"] * 3
    assert speakers(path, names=["aNN"]) == ["aNN"] * 3
    with pytest.raises(FileError, match="“ANN” could be “Ann” or “ann”"):
        read_labels(path, names=["Ann", "ann"])
    labels = ["SP", "Sil", "Word", "me@home", "?"]
    assert speakers(write_lines(path, labels)) == [*labels[0 if suffix == "rttm" else 2 : 4], None]
    assert speakers(path, names=labels) == labels


def test_a_pause_stays_a_pause_beside_a_member_of_that_name(tmp_path):
    assert speakers(write_lines(tmp_path / "a.txt", ["SP", "sp", "Bob"]), names=["SP"]) == ["SP", "Bob"]
    tiers = {"Word": [(0, 1, SAID)], "word": [(0, 3, "x")], "me@home": [(2, 3, SAID), (3, 4, "sp")]}
    path = save_textgrid(tmp_path / "a.TextGrid", tiers)
    assert (speakers(path, names=["Word", "me@home", "SP"]), speakers(path)) == (["Word", "me@home"], ["home"])


def test_an_empty_name_before_a_fourth_column_is_a_stranger(tmp_path):
    (tmp_path / "a.txt").write_text("0\t1\t\thello\n1\t2\tAnn\thello")
    assert speakers(tmp_path / "a.txt") == [None, "Ann"]


ZOE = tier("Zoë Lee", SAID)
BOB = tier("Bob", "Tell me more.")
WORDS = [(number / 10, (number + 1) / 10, first + second) for number, (first, second) in enumerate(
    (first, second) for first in "bdfgh" for second in "aeiou"
)]  # fmt: skip


@pytest.mark.parametrize(
    ("tiers", "expected"),
    [
        ({"Speaker": ZOE}, ["Speaker"] * 2),
        ({"Speaker": [(0, 1, "Yes."), (1, 2, "I do."), (2, 3, "Really?")]}, ["Speaker"] * 3),
        ({"Speaker": [(0, 1, "今天天气很好。")]}, ["Speaker"]),
        ({"SP": ZOE, "Bob": BOB, "pause": [(5, 6, "long")]}, ["SP", "Bob", "SP"]),
        ({"Speaker": WORDS}, ["Speaker"] * 25),
        ({"Speaker": ZOE, "Interviewer": BOB}, ["Speaker", "Interviewer", "Speaker"]),
        ({"Speaker": [(0, 1, "Maria de la Cruz"), (1, 2, "Bob Jr.")]}, ["Maria de la Cruz", "Bob Jr."]),
        ({"X": ZOE, "X-words": [(0.5, 1, "she"), (1, 2, "said")]}, ["X"] * 2),
        ({"X": ZOE, "X_phones": ZOE, "words-X": ZOE, "Y (words)": BOB}, ["X", "Y", "X"]),
        ({"A": ZOE, "B": BOB, "style": [(0, 6, "casual")]}, ["A", "B", "A"]),
        ({"A": [(0, 4, SAID)], "B": [(1, 2, "mm")]}, ["A", "B"]),
        ({"Speaker": ZOE, "Speaker 2": BOB}, ["Speaker", "Speaker 2", "Speaker"]),
    ],
)
def test_a_tiers_content_decides_who_speaks(tmp_path, tiers, expected):
    assert speakers(save_textgrid(tmp_path / "a.TextGrid", tiers)) == expected


@pytest.mark.parametrize(
    ("tiers", "cause", "choice", "expected"),
    [
        ({"A": ZOE, "B": BOB, "Stil": [(0, 6, "locker")]}, "“Stil” spans", ["A", "b"], ["A", "B", "A"]),
        ({"A": ZOE, "Stil": [(0, 6, "locker")]}, "“Stil” spans", "A", ["A", "A"]),
        ({"A": ZOE, "A-gaze": [(3, 4, "left")]}, "“A-gaze” may describe", "A", ["A", "A"]),
        ({"A": ZOE, "creak": [(1, 1.5, "x")]}, "“creak” may describe", "A", ["A", "A"]),
        ({"Sprecher": tier(), "Text": tier(text=SAID)}, "same times", "Sprecher", [turn.speaker for turn in TURNS]),
        ({"Speaker": tier("Zoë Lee", "yes"), "Host": BOB}, "nobody where", ["Speaker", "Host"],
         ["Speaker", "Host", "Speaker"]),
        ({"Speaker": [(0, 1, "hello there"), (1, 2, "thank you")]}, "could be names", "Speaker", ["Speaker"] * 2),
        ({"Speaker": [(0, 1, "old man"), (1, 2, "young man")]}, "could be", "Speaker=names", ["old man", "young man"]),
        ({"transcript": ZOE}, "may describe", "transcript", ["transcript"] * 2),
        ({"Word": tier("Bob", "hi")}, "no tier is named", "Word=speech", ["Word"]),
    ],
)  # fmt: skip
def test_unclear_tiers_are_a_question_that_tier_answers(tmp_path, tiers, cause, choice, expected):
    path = save_textgrid(tmp_path / "a.TextGrid", tiers)
    with pytest.raises(UnclearTiers, match=f"{cause}.*--tier") as raised:
        read_labels(path)
    assert (list(raised.value.tiers), speakers(path, tier=choice)) == (list(tiers), expected)
    with pytest.raises(UnclearTiers, match="no tier “nowhere”"):
        read_labels(path, tier="nowhere")


NOSCORE = "NOSCORE talk 1 {} {} <NA> <NA> <NA> <NA> <NA>\n"


@pytest.mark.parametrize(
    "files",
    [
        {"talk.uem": "talk 1 0 2\ntalk 1 4 5\n"},
        {"talk.UEM": ";; regions\nsomething_else 1 0.0 2.0\r\nsomething_else 1 4.0 5.0"},
        {"all.uem": "other 1 0 9\ntalk.wav 1 0 2\ntalk.wav 1 4 5\n", "unrelated.uem": "third 1 0 1"},
        {"talk.rttm": rttm() + NOSCORE.format(2, 2) + NOSCORE.format(5, 95)},
        {"talk.rttm": NOSCORE.format(2, 2) + rttm(), "talk.uem": "talk 1 0 5"},
    ],
)
def test_only_the_regions_of_a_uem_and_outside_noscore_are_scored(tmp_path, files):
    for name, text in ({"talk.rttm": rttm()} | files).items():
        (tmp_path / name).write_text(text, "utf-8")
    reference = read_labels(tmp_path / "talk.rttm", names=["Zoë Lee"])
    found = Timeline([Turn("Zoë Lee", 0.75, 4), Turn("Cat", 2, 4), Turn("Zoë Lee", 4.5, 20)])
    for labels in (reference, Timeline.from_json(json.loads(json.dumps(reference.to_json(), allow_nan=False)))):
        score = compare_timelines(found, labels)
        assert (score.missed, score.error, score.found_overlap_seconds) == (12.5, 12.5, 0)


def test_a_uem_is_read_as_pyannote_reads_it_or_refused_with_the_cause(tmp_path):
    (labels := tmp_path / "set.rttm").write_text(rttm() + rttm("other"), "utf-8")
    (uem := tmp_path / "set.uem").write_text("talk 1 0.25 2\nother 1 0 9\ntalk 1 3 4.5\n")
    assert read_labels(labels, recording="talk").scored_spans == tuple(map(tuple, load_uem(uem)["talk"]))
    for text, cause in (("other 1 0 9", "doesn't list “talk”"), ("talk 1 0", r"set\.uem: line 1")):
        uem.write_text(text)
        with pytest.raises(FileError, match=cause):
            read_labels(labels, recording="talk")
    uem.unlink()
    (tmp_path / "a.uem").write_text("talk 1 0 1")
    (tmp_path / "b.uem").write_text("talk 1 0 2")
    with pytest.raises(FileError, match="disagree"):
        read_labels(labels, recording="talk")


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ('<?xml version="1.0"?>\n<ANNOTATION_DOCUMENT AUTHOR="">', "ELAN.*EAF.*Export As.*TextGrid"),
        ("WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ann>Hello", "WebVTT.*export.*RTTM"),
        ("1\r\n00:00:01,000 --> 00:00:02,000\r\nSPEAKER 1: Hello", "SRT.*export.*RTTM"),
        ('<?xml version="1.0"?>\n<Trans scribe="">', "Transcriber"),
        ('{"segments": []}', "JSON.*export"),
        ("speaker,start,stop\nAnn,0,1", "CSV.*export"),
        ("talk 1 0.0 25.0\n", "UEM.*beside"),
    ],
)
def test_other_formats_are_named_with_what_to_export(tmp_path, text, advice):
    (tmp_path / "labels.txt").write_text(text, "utf-8-sig")
    with pytest.raises(FileError, match=advice):
        read_labels(tmp_path / "labels.txt")


@pytest.mark.parametrize("foot", [",Total", "Total,,,-3", ",TOTAL:,2 files,=SUM(D2:D3)", "Grand Total,2,2", ",Mean,,0"])
def test_a_total_row_is_no_file(tmp_path, foot):
    (tmp_path / "a.csv").write_text(f"id,file,target,tmr\n1,total.wav,11,0\n2,b.wav,Total,-3\n{foot}\n\n")
    assert [mixture.path.name for mixture in read_manifest(tmp_path / "a.csv", {})] == ["total.wav", "b.wav"]


def test_a_masker_without_a_target_is_not_taken_for_one(tmp_path):
    (tmp_path / "a.csv").write_text("file,target,masker\na.wav,,Birch\n")
    with pytest.raises(FileError, match="line 2: there is a masker but no target"):
        read_manifest(tmp_path / "a.csv", {})


def test_a_talker_may_be_called_total(tmp_path):
    (tmp_path / "a.csv").write_text("talker,sex\nTotal,M\nTotal,1\n")
    assert read_sexes(tmp_path / "a.csv") == {"total": "M"}
