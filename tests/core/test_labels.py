"""Reference labels: reading them as tools save them, scoring against them and enrolling from them."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from praatio import textgrid
from pyannote.core import Annotation, Segment
from pyannote.core import Timeline as Segments
from pyannote.metrics.detection import DetectionPrecisionRecallFMeasure
from pyannote.metrics.diarization import DiarizationErrorRate
from pyannote.metrics.identification import IdentificationErrorRate

from msid_core import FileError, Parameters, Recording, identify
from msid_core.conversations.comparison import TimelineScore, compare_timelines, differences, match_voices
from msid_core.conversations.labelled import enrol_from_labels, score_timeline, solo_speech
from msid_core.conversations.labels import read_labels
from msid_core.conversations.pairing import pair_with_labels
from msid_core.export.findings import Findings
from msid_core.export.formats import export
from msid_core.timelines.timeline import Timeline, Turn
from tests.sounds import RATE, conversation, sentence, write

TURNS = (Turn("Zoë Lee", 0.5, 2.0), Turn("Bob", 2.25, 4.0), Turn("Zoë Lee", 4.5, 5.0))


def rttm(file="talk", name="Zoë_Lee", end=" <NA> <NA>"):
    return "".join(
        f"SPEAKER {file} 1 {turn.start} {turn.seconds} <NA> <NA> {turn.speaker.replace('Zoë Lee', name)}{end}\n"
        for turn in TURNS
    )


AUDACITY = "0.500000\t2.000000\tZoë Lee\n2.250000\t4.000000\tBob\n4.500000\t5.000000\tZoë Lee\n"


@pytest.mark.parametrize(
    "text",
    [
        rttm(),
        rttm(name="zoë_lee", end=" <NA>"),
        rttm(end=""),
        rttm(end=" 0.93 <NA>"),
        rttm(end=" 87.5 0.25"),
        rttm(end=" -3.2e-1"),
        rttm(end=" 1 <NA>"),
        rttm(end=" <NA> <NA> <NA>"),
        rttm(end=" NA NA"),
        rttm(end=" 0.9 <NA> what was said"),
        rttm(name="Zoë Lee", end=" <NA> 0.5 more"),
        rttm().replace("<NA>", "NA"),
        rttm().replace("<NA> <NA> ", "NA NA "),
        rttm().replace("<NA> <NA> ", "hello adult_female "),
        rttm("talk 2", "Zoë Lee", " 0.9 NA").replace("<NA>", "NA"),
        rttm("other") + rttm("C:\\sound\\talk.WAV"),
        AUDACITY.replace("\n", "\tand what was said\t3\n"),
        rttm("my talk", "Zoë Lee"),
        rttm().replace(" ", "\t").replace("\n", "\r\n\r\n").replace(".", ","),
        ";; made by a tool\nSPKR-INFO talk 1 <NA> <NA> <NA> unknown Bob <NA>\n" + rttm(),
        rttm("other", "Cat") + rttm(),
        AUDACITY,
        "# start, end, name\n" + re.sub("[^\t\n]+", r'"\g<0>"', AUDACITY),
        AUDACITY.replace(".", ",").replace("\n", "\r"),
        AUDACITY.replace("\n", "\n\\\t100.0\t4000.0\n") + "3.0\t3.0\ta point label\n5\t6\t<sil>",
        AUDACITY.replace("\t", " ").replace("Bob", " Bob "),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_rttm_and_audacity_labels_as_tools_save_them(tmp_path, text, encoding):
    (tmp_path / "labels").write_bytes(text.encode(encoding))
    assert read_labels(tmp_path / "labels", names=["Zoë Lee"], recording="talk").turns == TURNS


def test_a_space_between_thousands_does_not_split_a_time(tmp_path):
    (path := tmp_path / "a.txt").write_text("1\xa0206,5\t1\u202f210\tAnn\n", "utf-8")
    assert list(read_labels(path)) == [Turn("Ann", 1206.5, 1210)]


def test_files_joined_end_to_end_lose_no_line(tmp_path):
    (tmp_path / "all.rttm").write_bytes(rttm("other").encode("utf-8-sig") + rttm().encode("utf-8-sig"))
    assert read_labels(tmp_path / "all.rttm", names=["Zoë Lee"], recording="talk").turns == TURNS


def save_textgrid(path, tiers, form="long_textgrid"):
    grid = textgrid.Textgrid(0, 6)
    grid.addTier(textgrid.PointTier("bell", [(1, "ding")], 0, 6))
    for name, entries in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, entries, 0, 6))
    grid.save(str(path), form, includeBlankSpaces=True)
    return path


def tier(speaker=None, text=None):
    return [(t.start, t.stop, text or t.speaker) for t in TURNS if speaker in (None, t.speaker)]


SAID = 'she said "wait!"\nat 3 o\'clock = 15'


@pytest.mark.parametrize(
    "tiers",
    [
        {"Mary": [*tier(), (5, 6, "sil")]},
        {"transcript": tier(text=SAID), "Speaker": tier()},
        {"Zoë Lee": tier("Zoë Lee", SAID), "Bob": tier("Bob", "yes"), "comments": [(0, 6, "noisy")]},
        {f"{name} - {kind}": tier(name, "x") for name in ("Zoë Lee", "Bob") for kind in ("words", "phones")},
        {f"{kind}@{name}": tier(name, "x") for name in ("Zoë Lee", "Bob") for kind in ("tx", "ft")},
    ],
    ids=["one tier", "beside a transcript", "a tier each", "forced aligner", "ELAN"],
)
@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_textgrids_as_tools_save_them(tmp_path, tiers, form):
    path = save_textgrid(tmp_path / "a.TextGrid", tiers, form)
    assert read_labels(path).turns == TURNS
    path.write_text(path.read_text("utf-8"), "utf-16", newline="\r\n")
    assert read_labels(path).turns == TURNS


def test_a_textgrid_that_is_unclear_about_its_speakers_is_refused_unless_the_bank_settles_it(tmp_path):
    path = save_textgrid(tmp_path / "a.TextGrid", {"Sprecher": tier(), "Text": tier(text=SAID)})
    with pytest.raises(FileError, match="“Sprecher” and “Text” mark the same times"):
        read_labels(path)
    assert read_labels(path, names=["Bob", "Zoë Lee"]).turns == TURNS
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(FileError, match="cut short"):
        read_labels(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no turns"),
        (AUDACITY + "#N/A\t6\tBob", "line 4: “#N/A” is not a number"),
        ("Dear Ann,", "line 1: “Dear” is not a number"),
        (AUDACITY + "7\t6\tBob", "line 4: 7 to 6 s"),
        ("SPEAKER talk 1 0.5 1.5", "line 1: an RTTM line needs"),
        (rttm("one") + rttm("two"), "2 recording.*“talk”"),
        (rttm() + "\x1b[32m" + rttm(), "line 4: .* is not an RTTM type"),
        ("ooBinaryFile\x08TextGrid", "binary"),
    ],
)
def test_bad_labels_name_the_cause(tmp_path, text, cause):
    (tmp_path / "labels").write_text(text, "utf-8")
    with pytest.raises(FileError, match=cause):
        read_labels(tmp_path / "labels", recording="talk")


@pytest.mark.parametrize("suffix", [".rttm", ".TextGrid", ".txt"])
def test_exported_labels_read_back(tmp_path, small_bank, suffix):
    turns = Timeline([Turn("Ann Lee", 0.25, 1.5), Turn('"Bo" 1', 0.25, 1.5), Turn(None, 1, 1.75)], 2)
    export(Findings(sentence("Alder/1"), small_bank, Parameters(), None, turns), tmp_path / f"a{suffix}")
    assert set(read_labels(tmp_path / f"a{suffix}", names=["Ann Lee", '"Bo" 1'])) == set(turns)


timelines = st.lists(
    st.builds(
        lambda name, start, length: Turn(name, start / 100, (start + length) / 100),
        st.sampled_from(["a", "b", "c", None]),
        st.integers(0, 800),
        st.integers(1, 400),
    ),
    min_size=1,
    max_size=8,
).map(Timeline)


def annotation(timeline):
    result = Annotation()
    for track, turn in enumerate(timeline):
        result[Segment(turn.start, turn.stop), track] = turn.label
    return result


@given(timelines, timelines)
@settings(max_examples=60)
def test_the_scores_are_those_of_pyannote(found, reference):
    ours, everything = compare_timelines(found, reference), Segments([Segment(0, 20)])
    theirs = IdentificationErrorRate()(annotation(reference), annotation(found), detailed=True, uem=everything)
    assert (ours.error / 100, ours.missed_seconds, ours.false_seconds, ours.misnamed_seconds) == pytest.approx(
        [theirs[key] for key in ("identification error rate", "missed detection", "false alarm", "confusion")], abs=1e-6
    )
    true, claimed = (annotation(each).get_overlap().to_annotation() for each in (reference, found))
    if true and claimed:
        f1 = DetectionPrecisionRecallFMeasure()(true, claimed, uem=everything)
        assert ours.overlap_f1 == pytest.approx(100 * f1, abs=1e-6)


unknown_voices = st.lists(
    st.builds(
        lambda voice, start, length: Turn(None, start / 100, (start + length) / 100, voice=voice),
        st.integers(1, 3),
        st.integers(0, 800),
        st.integers(1, 400),
    ),
    max_size=4,
)
regions = st.none() | st.lists(st.integers(0, 12), min_size=4, max_size=4, unique=True).map(sorted).map(
    lambda edges: (tuple(edges[:2]), tuple(edges[2:]))
)


@given(timelines, unknown_voices, timelines, regions)
@settings(max_examples=80)
def test_matched_scores_are_pyannotes_diarisation_error_within_the_scored_regions(found, unknown, reference, scored):
    found = Timeline([*found, *unknown])
    reference = replace(reference.rename({"a": "x", "b": "y", "c": "z"}), scored_spans=scored)
    voices = Timeline([Turn(f"{turn.speaker}{turn.voice}", turn.start, turn.stop) for turn in found])
    uem = Segments([Segment(*span) for span in scored or [(0, 20)]])
    ours = compare_timelines(found, reference, ["a", "b", "c"], match=True)
    theirs = DiarizationErrorRate()(annotation(reference), annotation(voices), detailed=True, uem=uem)
    assert (ours.reference_seconds, ours.missed_seconds, ours.false_seconds, ours.misnamed_seconds) == pytest.approx(
        [theirs[key] for key in ("total", "missed detection", "false alarm", "confusion")], abs=1e-6
    )


def test_matching_keeps_members_and_tells_unknown_voices_apart():
    reference = Timeline([Turn("ann", 0, 4), Turn("Xi", 4, 6), Turn("Yo", 6, 9), Turn("Zu", 9, 10)])
    found = Timeline([Turn("Bob", 0, 3), Turn("Ann", 3, 5), Turn(None, 5, 6, voice=1), Turn(None, 6, 10, voice=2)])
    names = ["Ann", "Bob"]
    assert match_voices(found, reference, names) == {"Xi": "unknown voice 1", "Yo": "unknown voice 2"}
    matched = compare_timelines(found, reference, names, match=True)
    assert (compare_timelines(found, reference, names).error, matched.error) == (40, 50)
    assert str(TimelineScore.pooled([matched, matched])).startswith("Diarisation error 50.0%")
    assert differences(found, reference, names, match=True) == [
        ("misnamed", *span) for span in [(0, 3), (4, 5), (9, 10)]
    ]


def test_two_unknown_voices_at_once_are_an_overlap_once_they_are_matched():
    reference = Timeline([Turn("Xi", 0, 4), Turn("Yo", 3, 6)])
    found = Timeline([Turn(None, 0, 4, voice=1), Turn(None, 3, 6, voice=2)])
    assert compare_timelines(found, reference, ["Ann"], match=True).overlap_f1 == 100


def test_strangers_are_one_voice_and_the_differences_say_where():
    reference = Timeline([Turn("ann", 0, 4), Turn("Xi", 4, 6), Turn("Yo", 5, 8)])
    found = Timeline([Turn("Ann", 1, 3), Turn("Bob", 3, 4), Turn(None, 4, 9)])
    score = compare_timelines(found, reference, ["Ann", "Bob"])
    assert (score.missed, score.misnamed, score.false, score.error) == (12.5, 12.5, 12.5, 37.5)
    assert differences(found, reference, ["Ann", "Bob"]) == [("missed", 0, 1), ("misnamed", 3, 4), ("false", 8, 9)]
    assert TimelineScore.pooled([score, TimelineScore(16)]).error == 12.5


def test_only_speech_without_overlap_is_enrolled():
    recording, skipped = Recording.from_samples(conversation(1)[0], RATE), []
    labels = Timeline([Turn("Ann", 0, 6), Turn("Bob", 2, 3), Turn(None, 5, 9)])
    voices = solo_speech(recording, labels, skipped.append)
    assert (list(voices), voices["Ann"][0].seconds, "“Bob”" in skipped[0]) == (["Ann"], 4, True)
    np.testing.assert_array_equal(voices["Ann"][0].samples(2.1, 3), recording.samples(3.1, 4))


def test_a_labelled_recording_is_enrolled_and_scored(tmp_path):
    samples, spans = conversation(1)
    sound, labels = write(tmp_path / "talks" / "a.wav", samples), tmp_path / "talks" / "a.txt"
    labels.write_text("".join(f"{start}\t{stop}\t{name}\n" for name, (start, stop) in spans.items()))
    bank = enrol_from_labels(sound, labels, tmp_path / "bank", method="paper")
    assert [identify(sentence(f"{name}/2"), bank).speakers[0] for name in spans] == list(spans)
    right = score_timeline(str(sound), str(labels), bank)
    assert right.misnamed < 5 < 70 < 100 - right.missed
    write(tmp_path / "talks" / "b.wav", samples)
    (tmp_path / "talks" / "b.lab").write_text(labels.read_text().replace("Alder", "x").replace("Hazel", "Alder"))
    assert 35 < score_timeline(tmp_path / "talks", tmp_path / "talks", bank).misnamed < 55
    labels.write_text("0\t5000\tAlder")
    with pytest.raises(FileError, match=r"runs to 5000\.0 s"):
        score_timeline(sound, labels, bank)


def test_a_label_joins_a_member_only_by_name(tmp_path):
    samples, spans = conversation(1)
    recording = Recording.from_samples(samples, RATE)
    for name, speaker in (("T1", "Alder"), ("S1", "Hazel"), ("t1", "Alder")):
        labels = Timeline([Turn(name, *spans[speaker])])
        bank = enrol_from_labels(recording, labels, tmp_path / "bank", method="paper")
    assert sorted(bank.names) == ["S1", "T1"]


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg to make a file with two sound tracks")
def test_only_a_file_that_is_cut_short_may_be_outlasted_by_its_labels(tmp_path):
    sound, labels = write(tmp_path / "a.wav", conversation(1)[0]), tmp_path / "a.txt"
    labels.write_text("0\t113\tAnn")
    two_tracks = ["-map", "0", "-map", "0", "-c", "copy", tmp_path / "a.mkv"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", sound, *two_tracks], check=True)
    assert Recording.load(tmp_path / "a.mkv").other_tracks
    for given_as in (labels, read_labels(labels)):
        with pytest.raises(FileError, match=r"runs to 113\.0 s"):
            enrol_from_labels(tmp_path / "a.mkv", given_as, tmp_path / "bank", method="paper")
    sound.write_bytes(sound.read_bytes()[:-9000])
    assert enrol_from_labels(sound, labels, tmp_path / "bank", method="paper").names == ("Ann",)


@pytest.mark.parametrize(
    ("audio", "reference"), [(".", "."), (".", "a/t.txt"), ("a", "."), ("a/t.wav", "."), ("b", "."), ("b/t.wav", ".")]
)
def test_a_namesake_in_another_folder_does_not_borrow_labels(tmp_path, audio, reference):
    for name in ("a/t.wav", "a/t.txt", "a/t.uem", "b/t.wav"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    skipped = []
    if audio.startswith("b"):
        with pytest.raises(FileError, match="no label file"):
            pair_with_labels(tmp_path / audio, tmp_path / reference)
    else:
        pairs = pair_with_labels(tmp_path / audio, tmp_path / reference, skipped.append)
        assert (pairs, len(skipped)) == ({tmp_path / "a/t.wav": tmp_path / "a/t.txt"}, int(audio == "."))


def test_a_folder_of_labels_in_another_format_names_it(tmp_path):
    for name in ("a.wav", "a.eaf"):
        (tmp_path / name).touch()
    with pytest.raises(FileError, match=r"ELAN.*TextGrid"):
        pair_with_labels(tmp_path, tmp_path)


def test_sound_and_labels_are_paired_by_stem_and_then_by_folder(tmp_path):
    for name in ("s/1/a.wav", "s/2/a.wav", "s/b.wav", "s/c.wav", "l/1/a.rttm", "l/2/a.txt", "l/b.txt", "l/b.RTTM"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    skipped = []
    pairs = pair_with_labels(tmp_path / "s", tmp_path / "l", skipped.append)
    assert [path.relative_to(tmp_path).as_posix() for path in pairs.values()] == ["l/1/a.rttm", "l/2/a.txt", "l/b.RTTM"]
    assert ["c.wav" in message for message in skipped] == [True]
