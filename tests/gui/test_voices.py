"""Finding and naming the voices of a recording, and the offers that follow an enrolment."""

import pytest
from PySide6.QtCore import Qt

from msid_core import Timeline, compare_timelines, open_bank, read_labels, remove_speaker, train
from msid_core.bank.changes import create_bank
from msid_core.errors import FileError
from msid_core.networks import download
from msid_gui.flows.discovery_dialog import DiscoveryDialog
from tests.gui.people import choose_file
from tests.sounds import FOUR, sentence, write

pytestmark = pytest.mark.usefixtures("players")


def found_voices(app):
    dialog = app.window.findChild(DiscoveryDialog)
    app.until(lambda: dialog.rows)
    return dialog


def type_name(app, dialog, name):
    app.qtbot.keyClicks(dialog.focusWidget(), name)
    app.qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)


def test_an_unseen_recording_becomes_a_named_textgrid_in_six_actions(launch, talk, tmp_path):
    app = launch(train="quick")
    app.window.flows.files.open(talk.path)
    dialog = found_voices(app.settle().press("Find the voices…"))
    type_name(app, dialog, "Ann")
    type_name(app, dialog, "Bob")
    with app.settle().meet(choose_file(folder=tmp_path)):
        app.key(Qt.Key.Key_E, Qt.KeyboardModifier.ControlModifier)
    truth = Timeline(talk.truth).rename({"Alder": "Ann", "Hazel": "Bob"})
    score = compare_timelines(read_labels(tmp_path / "talk.TextGrid"), truth)
    assert score.misnamed < 2 and score.error < 25


def test_found_voices_can_be_heard_counted_merged_and_discarded(launch, talk, tmp_path, players):
    app = launch(talk.path, create_bank(tmp_path / "empty").path)
    assert "Nobody is enrolled yet" in app.notices
    dialog = found_voices(app.press("Find the voices…"))
    assert download.WITHOUT_MODEL in dialog.advice.text()
    dialog.count.setValue(3)
    app.until(lambda: len(dialog.rows) == 3)
    first, second, third = dialog.rows
    first.name.setText("Both")
    second.name.setText("Both")
    third.keep.click()
    app.press("Enrol", dialog).finish_jobs()
    (speaker,) = open_bank(tmp_path / "empty").speakers
    assert (
        speaker.name == "Both" and first.voice.seconds < speaker.seconds <= first.voice.seconds + second.voice.seconds
    )


def test_an_unknown_voice_is_named_beside_the_enrolled(launch, talk, bank_path, players):
    remove_speaker(bank_path, "Hazel")
    app = launch(talk.path, train(bank_path, quick=True).path, train="quick").finish_jobs()
    assert set(app.timeline.value.by_speaker) == {"Alder", None}
    dialog = found_voices(app.command("Find the voices…"))
    app.press("Hear", dialog)
    start, stop = map(players[-1].recording.original_time, players[-1].span)
    assert {action.data() for action in dialog.rows[0].name.menu.actions()} == {"Alder", "Birch", "Larch"}
    assert {turn.speaker for turn in Timeline(talk.truth).crop(start, stop)} == {"Hazel"}
    type_name(app, dialog, "Hazel")
    assert set(app.finish_jobs().timeline.value.by_speaker) == {"Alder", "Hazel"}


def test_one_person_under_two_names_is_merged_with_a_click_and_undone(launch, bank_path, demo_bank, players):
    app, other_reading = launch(bank=bank_path), demo_bank.audio_paths(demo_bank.speaker("Hazel"))[1]
    app.models.banks.add_speech("Hazle", [other_reading])
    assert "“Hazle” and “Hazel” sound like one person" in app.finish_jobs().notices
    app.press("Hear it").until(lambda: players)
    app.press("Merge into Hazel").finish_jobs()
    assert (open_bank(bank_path).names, app.notices) == (FOUR, "")
    app.key(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier).finish_jobs()
    assert (open_bank(bank_path).names, app.notices) == ((*FOUR, "Hazle"), "Undone: Merge Hazle into Hazel, in bank.")


def test_clipping_is_named_as_the_likely_cause(launch, bank_path, tmp_path):
    app = launch(write(tmp_path / "a.wav", (60 * sentence("Iris/1").samples()).clip(-1, 1)), bank_path)
    app.until(lambda: "heavily clipped" in app.pages.answer.details.text())
    app.window.flows.files.open(write(tmp_path / "b.wav", sentence("Hazel/1").samples()))
    assert "clipped" not in app.settle().pages.answer.details.text()


def test_without_a_network_it_answers_says_so_and_offers_the_download_again(launch, talk, bank_path, monkeypatch):
    attempts = []

    def fail(progress, patience_seconds):
        attempts.append(patience_seconds)
        raise FileError("The network is down")

    monkeypatch.delenv(download.SETTING)
    monkeypatch.setattr(download, "_download", fail)
    app = launch(talk.path, train(bank_path, quick=True).path).finish_jobs()
    assert set(app.timeline.value.talk_seconds) == {"Alder", "Hazel"} and len(attempts) == 1
    assert app.notices == download.WITHOUT_MODEL
    assert app.press("Download it").finish_jobs().notices == "The network is down" and len(attempts) == 2


def test_found_voices_show_where_they_speak_and_can_join_a_new_bank(launch, talk, bank_path, tmp_path, players):
    app = launch(talk.path, bank_path).finish_jobs().command("Find the voices…")
    dialog = app.window.findChild(DiscoveryDialog)
    assert dialog.bank.currentText() == "bank (4 speakers)"
    with app.meet(choose_file(tmp_path / "callers.bank")):
        dialog.bank.activated.emit(dialog.bank.count() - 1)
    app.until(lambda: len(dialog.rows) == 2 and dialog.rows[1].strip.isVisible())
    strip = dialog.rows[1].strip
    image, ink = strip.grab().toImage(), app.window.theme.colours.accent
    middles = (round(strip.scale.x((turn.start + turn.stop) / 2)) for turn in talk.truth)
    shown = [image.pixelColor(x, strip.height() // 2).name().upper() == ink for x in middles]
    assert not any(shown[::2]) and any(shown[1::2])
    app.press("Enrol", dialog).finish_jobs()
    assert (app.scoring.bank.path.name, len(app.scoring.names), open_bank(bank_path).names) == ("callers.bank", 2, FOUR)
