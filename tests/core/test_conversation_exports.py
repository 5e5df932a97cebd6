"""Statistics, labels, figures and separated tracks of a timeline."""

import csv
import warnings
from dataclasses import astuple, replace

import numpy as np
import pytest
import soundfile
from matplotlib.font_manager import findfont
from matplotlib.ft2font import FT2Font
from praatio import textgrid
from pyannote.database.util import load_rttm

from msid_core import FileError, Parameters, Recording, Timeline, Tracks, Turn, save_tracks, talker_statistics, timeline
from msid_core.export.figure import view_chart
from msid_core.export.findings import Findings
from msid_core.export.fonts import families_for
from msid_core.export.formats import FORMATS, export
from msid_core.export.layout import laid_out
from msid_core.export.page import FigureOptions
from msid_core.export.tracks import track_paths
from tests.sounds import RATE, demo_mix, sentence

TALK = Timeline(
    [Turn("Ann Lee", 0, 5), Turn("=Bob", 1, 2), Turn("=Bob", 4, 8), Turn("Ann_Lee", 8, 9), Turn(None, 9.5, 10)], 12
)


def findings_of(found, bank):
    return Findings(Recording.from_samples(np.zeros(12 * 8000), 8000), bank, Parameters(), None, found)


def rows(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_statistics():
    figures = {each.label: astuple(each)[1:] for each in talker_statistics(TALK.split(TALK[0], 3))}
    assert figures == {
        "Ann Lee": (5, 5 / 11.5, 1, 5, 2, 0, 1, 0),
        "=Bob": (5, 5 / 11.5, 2, 4, 2, 1, 0, 1),
        "Ann_Lee": (1, 1 / 11.5, 1, 1, 0, 0, 0, 0),
        "unknown voice": (0.5, 0.5 / 11.5, 1, 0.5, 0, 0, 0, 0),
    }


def test_tables_keep_names_as_text(small_bank, tmp_path):
    for name in ("a.turns.csv", "a.talkers.csv", "a.csv"):
        export(findings_of(TALK, small_bank), str(tmp_path / name))
    turns, talkers = rows(tmp_path / "a.turns.csv"), rows(tmp_path / "a.talkers.csv")
    assert [(row["speaker"], float(row["overlap_seconds"])) for row in turns[:2]] == [("Ann Lee", 2), ("'=Bob", 1)]
    assert [(row["speaker"], row["interruptions"]) for row in talkers[:2]] == [("Ann Lee", "0"), ("'=Bob", "1")]
    assert rows(tmp_path / "a.csv") == turns


def test_no_two_talkers_share_a_label(small_bank, tmp_path):
    found = findings_of(TALK.add("unknown voice", 10, 11).add("msid parameters", 11, 12), small_bank)
    export(found, tmp_path / "a.rttm")
    export(found, tmp_path / "a.TextGrid")
    (annotation,) = load_rttm(tmp_path / "a.rttm").values()
    assert dict(annotation.chart()).items() >= {"Ann_Lee": 1, "Ann_Lee_2": 5}.items()
    assert len(annotation.labels()) == 6
    assert len(textgrid.openTextgrid(tmp_path / "a.TextGrid", includeEmptyIntervals=False).tiers) == 7
    names = [path.name for path in track_paths(tmp_path, ["ann", "Ann", "a/b", "a:b", "NUL", ".x", None])]
    assert names == ["ann.wav", "Ann_2.wav", "a_b.wav", "a_b_2.wav", "NUL_.wav", "_x.wav", "unknown voice.wav"]


@pytest.mark.parametrize("ending", FORMATS)
def test_an_unfinished_timeline_is_not_exported(small_bank, tmp_path, ending):
    with pytest.raises(FileError, match=r"isn't finished|no single set"):
        export(findings_of(replace(TALK, complete=False), small_bank), tmp_path / f"a{ending}")
    assert not list(tmp_path.iterdir())


def test_the_fallback_method_is_named(small_bank, tmp_path):
    found = timeline(demo_mix().recording, small_bank, Parameters(overlap=False))
    assert found and not found.overlap()
    for ending in (".TextGrid", ".json", ".turns.csv", ".talkers.csv", ".svg", ".rttm", ".txt"):
        assert "paper's method answered" in export(findings_of(found, small_bank), path := tmp_path / f"a{ending}")
        assert ending in (".rttm", ".txt") or "isn't trained" in path.read_text("utf-8")


@pytest.mark.parametrize("name", ["李明", "김민준", "สมชาย", "राहुल"])
def test_a_system_font_is_found_for_each_script(name):
    *_, family = families_for(name)
    if family == "DejaVu Sans":
        pytest.skip("no installed font has this script")
    assert all(FT2Font(findfont(family, fallback_to_default=False)).get_char_index(ord(letter)) for letter in name)


def test_long_names_leave_room_for_the_plots(small_bank):
    speakers = tuple(
        replace(s, name=f"{s.name} Elizabeth Johnson-Williams of Nether Wallop") for s in small_bank.speakers
    )
    findings = Findings.of(demo_mix().recording, replace(small_bank, speakers=speakers), Parameters())
    with laid_out(view_chart(findings), FigureOptions()) as drawn, warnings.catch_warnings(action="error"):
        drawn.draw_without_rendering()
        assert min(axes.bbox.width for axes in drawn.axes) > 0.08 * drawn.bbox.width
        extent = drawn.get_tightbbox()
    assert extent.x0 >= 0 and extent.x1 <= drawn.get_figwidth()


@pytest.mark.parametrize(("second", "gain_db"), [("Hazel", 3), (None, 1)])
def test_tracks_hold_each_talker_alone_and_separate_the_overlap(demo_bank, tmp_path, second, gain_db):
    mixed, alone, pause = demo_mix(), sentence("Larch/2").samples(), np.zeros(7 * RATE, np.float32)
    whole = np.concatenate([alone, pause, mixed.recording.samples(), pause])
    start, stop = (np.cumsum([len(alone) + len(pause), len(mixed.target)]) / RATE).tolist()
    recording = Recording.from_samples(whole, RATE)
    found = Timeline([Turn("Larch", 0, len(alone) / RATE), Turn("Larch", start, stop), Turn(second, start, stop)], 30)
    tracks = Tracks(recording, demo_bank, found)
    larch, other = (tracks.samples(name) for name in ("Larch", second))
    np.testing.assert_allclose(larch + other, whole, atol=1e-4)
    assert not other[: len(alone)].any()
    for name, source in (("Larch", mixed.target), (second, mixed.masker)):
        separated = np.square(tracks.samples(name, start, stop) - source).sum()
        assert 10 * np.log10(np.square(mixed.recording.samples() / 2 - source).sum() / separated) > gain_db
    saved = soundfile.read(save_tracks(recording, demo_bank, found, tmp_path)[0])[0]
    np.testing.assert_allclose(saved, (larch / recording.full_scale).clip(-1, 1), atol=1e-4)
    with pytest.raises(FileError, match="already exists"):
        save_tracks(recording, demo_bank, found, tmp_path)
