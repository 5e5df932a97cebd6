"""Reference labels in the window: the question about tiers, the check of their length, and matching."""

from PySide6.QtWidgets import QLabel

from tests.core.test_labels import save_textgrid
from tests.gui.people import choose_file


def test_unclear_tiers_are_asked_about_and_bad_labels_refused(launch, talk, tmp_path):
    tiers = {"Ann": [(0, 2, "x")], "Bob": [(3, 5, "x")], "Stil": [(0, 6, "locker")]}
    labels, app = save_textgrid(tmp_path / "a.TextGrid", tiers), launch(talk.path).finish_jobs()

    def choose_talkers(dialog):
        assert any("“Stil” spans" in label.text() for label in dialog.findChildren(QLabel))
        assert not dialog.confirm.isEnabled()
        for name in ("Ann", "Bob"):
            dialog.uses[name].setCurrentText("One talker")
        dialog.confirm.click()

    with app.meet(choose_file(labels), choose_talkers):
        app.command("Open reference labels…").until(lambda: app.models.reference.lanes)
    assert [lane.speaker for lane in app.models.reference.lanes] == ["Ann", "Bob"]

    def choose_one(dialog):
        dialog.uses["Bob"].setCurrentText("One talker")
        dialog.confirm.click()

    del tiers["Stil"]
    app.window.flows.conversations.open_reference(save_textgrid(labels, tiers))
    app.until(lambda: "Talkers in a.TextGrid: Ann, Bob" in app.notices)
    with app.meet(choose_one):
        app.press("Choose the tiers…").until(lambda: len(app.models.reference.lanes) == 1)

    for text, cause in (("0\t113\tAnn", "runs to 113.0 s"), ("WEBVTT\n", "WebVTT")):
        labels.write_text(text)
        app.window.flows.conversations.open_reference(labels)
        app.until(lambda cause=cause: cause in app.notices)


def test_labels_are_matched_to_the_voices_found_within_a_uem(launch, talk, tmp_path):
    labels = tmp_path / "truth.txt"
    labels.write_text("".join(f"{turn.start}\t{turn.stop}\tspk{turn.speaker[0]}\n" for turn in talk.truth))
    (tmp_path / "truth.uem").write_text("talk 1 0 12")
    app = launch(talk.path).finish_jobs()
    reference = app.models.reference
    app.window.flows.conversations.open_reference(labels)
    app.until(lambda: reference.strangers)
    assert reference.summary.startswith("Diarisation error") and "12.0 of" in reference.summary
    assert reference.matches == {"spkA": "Alder", "spkH": "Hazel"}
    assert reference.describe(talk.truth[0].start + 1) == "Reference: spkA"
    lanes, turn = app.pages.conversation.timeline.lanes, talk.truth[0]
    row = lanes.rows.reference
    drawn = lanes.grab().toImage().pixelColor(round(lanes.scale.x(turn.start + 1)), round(row.top() + row.height() / 3))
    assert drawn.name().upper() == app.scoring.palette["Alder"]

    app.press("Match labels to voices").until(lambda: reference.summary.startswith("Identification error"))
    assert "wrong name" in reference.describe(turn.start + 1)
