"""Awkward files and long names in the window, and its Help."""

import os
import sys
from importlib.metadata import version

import pytest
from PySide6.QtCore import QPoint, QUrl
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QMessageBox, QTextBrowser

from msid_core.conversations.labels import read_labels
from msid_core.workspace import open_workspace
from msid_gui.places import DEMO_BANK
from msid_gui.views.parts import scaled_font
from tests.core.test_decoding import AWKWARD, encoded, wav
from tests.gui.people import choose_file
from tests.sounds import sentence


def test_awkward_files_give_the_clean_files_names(launch, small_bank, tmp_path):
    (tmp_path / "clean.wav").write_bytes(wav())
    app = launch(tmp_path / "clean.wav", small_bank.path).finish_jobs()
    clean = app.timeline.value
    solo = {
        (start + stop) / 2: name for name in clean.talk_seconds for start, stop in clean.solo(name) if stop > start + 1
    }
    assert len(set(solo.values())) > 1
    for name in (
        "no-length.mp3",
        "piped.flac",
        "really-webm.wav",
        "joined.mp3",
        "second-is-default.mkv",
        "no extension",
    ):
        (tmp_path / name).write_bytes(AWKWARD[name]())
        with app.meet(choose_file(tmp_path / name)):
            app.command("Open a recording…")
        found = app.finish_jobs().timeline.value
        assert (app.source.title, app.notices, found.seconds) == (name, "", pytest.approx(12, abs=0.2))
        assert all(speaker in {turn.speaker for turn in found.at(seconds)} for seconds, speaker in solo.items())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
def test_a_name_that_is_not_utf8_opens_exports_and_is_saved(launch, small_bank, tmp_path):
    (path := tmp_path / os.fsdecode(b"caf\xe9.wav")).write_bytes(wav())
    app = launch(path, small_bank.path).finish_jobs()
    with app.meet(choose_file(folder=tmp_path, kind="RTTM")):
        app.press("Export…")
    (labels,) = tmp_path.glob("*.rttm")
    assert read_labels(labels).talk_seconds.keys() == app.timeline.value.talk_seconds.keys()
    assert app.window.close() and launch().press("Continue").settle().source.recording.path == path


def test_damage_is_reported_and_other_tracks_are_offered(launch, tmp_path):
    (tmp_path / "cut.wav").write_bytes(wav()[:100_000])
    app = launch(tmp_path / "cut.wav", DEMO_BANK)
    assert "cut.wav: It is cut short" in app.models.notices.by_topic["file"].text
    tracks = [[(0, sentence(f"{name}/1").samples())] for name in ("Alder", "Hazel")]
    (tmp_path / "two.mkv").write_bytes(encoded("matroska", "flac", tracks, sentence("Alder/1").rate, default=0))
    app.window.flows.files.open(tmp_path / "two.mkv")
    assert app.settle().headline == "Alder alone" and "track" in app.models.notices.by_topic["file"].text
    assert app.pick("Channel", "Sound track 2").headline == "Hazel alone"
    with app.meet(choose_file(tmp_path / "w")):
        app.command("Save the workspace…")
    assert open_workspace(tmp_path / "w.msid").track == 1 and launch(tmp_path / "w.msid").headline == "Hazel alone"


def test_figures_and_tracks_of_a_conversation_are_shown_and_saved(launch, talk, small_bank, tmp_path):
    app = launch(talk.path, small_bank.path).finish_jobs()
    table, totals = app.pages.conversation.table.list, app.timeline.value.talk_seconds
    app.command("Talk time").until(table.topLevelItemCount)
    name, seconds = next(iter(totals.items()))
    assert (table.topLevelItem(0).text(0), table.topLevelItem(0).text(1)) == (name, f"0:{seconds:02.0f}")
    with app.meet(choose_file(folder=tmp_path, kind="interruptions"), choose_file(tmp_path)):
        app.press("Export…").settle().command("Save a track for each person…")
    assert "interruptions" in (tmp_path / "talk.talkers.csv").read_text("utf-8-sig")
    assert {path.stem for path in tmp_path.glob("*.wav")} >= set(totals)


@pytest.mark.parametrize(("first", "is_whole"), [("Elizabeth Johnson", True), ("Elizabeth " * 11 + "J", False)])
def test_long_names_fit_a_small_window(launch, bank_path, mixture_file, first, is_whole):
    app = launch(mixture_file, bank_path)
    app.window.resize(1024, 640)
    app.models.banks.rename("Larch", first)
    app.models.banks.rename("Hazel", "David Williams")
    headline = app.settle().pages.answer.headline
    scale, pieces = headline.lay_out()
    text = "".join(text for text, _ in pieces)
    assert (first in text, "David Williams" in text) == (is_whole, True)
    assert QFontMetrics(scaled_font(scale, bold=True)).horizontalAdvance(text) < headline.width()
    assert (app.window.width(), app.window.height()) == (1024, 640)


def test_help_has_the_guide_and_the_version(app):
    guide = app.command("User guide").window.findChild(QTextBrowser)
    guide.setSource(QUrl("formats.md#exports"))
    app.until(lambda: guide.cursorForPosition(QPoint(20, 10)).block().text() == "Exports", 5)
    assert version("msid-gui") in app.command("About msid").window.findChild(QMessageBox).text()
