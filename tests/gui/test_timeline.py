"""Checking and correcting a conversation with the mouse and keys."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt

from msid_core import Recording, open_bank
from msid_core.conversations.comparison import compare_timelines
from msid_core.conversations.labels import read_labels
from msid_core.timelines.timeline import Timeline, Turn
from msid_gui.model import timeline as timeline_model
from msid_gui.places import DEMO_SENTENCES
from tests.gui.lanes import LEFT, click_turn, drag, longest, point
from tests.gui.people import choose_file, click, enter
from tests.sounds import FOUR

Key = Qt.Key
CTRL = Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier

pytestmark = pytest.mark.usefixtures("players")


@pytest.fixture
def app(launch, talk, bank_path):
    return launch(talk.path, bank_path).finish_jobs()


def speakers_at(timeline, seconds):
    return {turn.speaker for turn in timeline.at(seconds)}


def test_each_person_has_a_lane_and_a_click_plays_and_explains_a_turn(app, players):
    lanes, turn = app.pages.conversation.timeline.lanes, longest(app, "Hazel")
    assert {"Alder", "Hazel"} <= {lane.speaker for lane in app.models.editor.lanes}
    assert (
        lanes.grab().toImage().pixelColor(point(app, "Hazel", turn.stop - 0.3)).name().upper()
        == (app.scoring.palette["Hazel"])
    )
    visible, width = app.models.focus.visible, lanes.width()
    click_turn(app, turn)
    assert players[-1].span == (turn.start, turn.stop) and app.pages.conversation.choice.text.text().startswith("Hazel")
    assert (app.models.focus.visible, lanes.width()) == (visible, width)
    app.key(Qt.Key.Key_I)
    assert app.headline == "Hazel alone"
    assert app.rankings.isVisible() and app.rankings.candidates.bars[0].label == "Hazel"
    first, last = app.pages.page("mixture").rows[0].plot.viewRange()[0]
    assert first < turn.start < turn.stop < last < first + 1.5 * turn.seconds


def test_keys_step_and_the_view_follows(app, players):
    turns = [Turn("Alder", 1, 3), Turn("Hazel", 4, 6, 0.4), Turn("Alder", 9, 12), Turn("Hazel", 11, 14)]
    app.timeline._finish(replace(app.timeline.value, turns=turns))
    focus, editor = app.models.focus, app.models.editor
    focus.look_at(0, 5)
    for key, shift, index in ((Key.Key_N, 0, 0), (Key.Key_O, 0, 3), (Key.Key_N, 1, 2), (Key.Key_D, 1, 1)):
        app.key(key, *[SHIFT] * shift)
        heard = (10.5, 12.5) if key == Key.Key_O else (turns[index].start, turns[index].stop)
        assert editor.chosen == turns[index] and players[-1].span == heard
        assert focus.visible[0] <= turns[index].start < focus.visible[1]
    assert "no later doubtful turn" in app.key(Key.Key_D).notices

    players[-1].position = 13.5
    app.until(lambda: focus.visible[0] <= 13.5 <= focus.visible[1])
    assert app.pages.conversation.timeline.ruler.readout.startswith("0:13.5 of ")
    overview = app.pages.conversation.timeline.overview
    app.qtbot.mouseClick(overview, LEFT, pos=QPoint(round(overview.scale.x(1)), 10))
    app.qtbot.wait(100)
    assert focus.visible == pytest.approx((0, 5))


def test_every_correction_is_undone_and_redone(app):
    states, turn = [app.timeline.value.turns], longest(app, "Hazel")
    middle, pixel = (turn.start + turn.stop) / 2, 1.5 / app.pages.conversation.timeline.lanes.scale.pixels_per_second

    def corrected():
        assert app.timeline.value.turns != states[-1]
        states.append(app.timeline.value.turns)
        return app.models.editor.chosen

    click_turn(app, turn).key(Key.Key_Space).key(Key.Key_S)
    later = corrected()
    assert (later.start, later.stop) == pytest.approx((middle, turn.stop), abs=pixel)
    drag(app, point(app, "Hazel", later.stop), point(app, "Hazel", later.stop - 0.4))
    assert corrected().stop == pytest.approx(turn.stop - 0.4, abs=pixel)
    drag(app, point(app, "Hazel", middle + 0.3), point(app, "Alder", middle + 0.3))
    assert corrected().speaker == "Alder" and speakers_at(app.timeline.value, middle + 0.3) == {"Alder"}
    app.key(Key.Key_Delete)
    assert corrected() is None and not app.timeline.value.at(middle + 0.3)
    drag(app, point(app, "Alder", middle + 0.15), point(app, "Alder", middle + 0.7)).key(Key.Key_A)
    assert corrected().start == pytest.approx(middle + 0.15, abs=pixel)
    app.key(Key(Key.Key_1 + [lane.speaker for lane in app.models.editor.lanes].index("Hazel")))
    assert corrected().speaker == "Hazel"

    def outline(turns):
        return sorted((turn.label, turn.start, turn.stop, turn.edited) for turn in turns)

    for expected in states[-2::-1]:
        assert outline(app.key(Key.Key_Z, CTRL).timeline.value) == outline(expected)
    assert not app.timeline.annotations.is_unsaved
    for expected in states[1:]:
        assert outline(app.key(Key.Key_Z, CTRL | SHIFT).timeline.value) == outline(expected)


def test_corrections_survive_and_go_into_exports_and_workspaces(app, launch, mixture_file, talk, tmp_path):
    turn = longest(app, "Hazel")
    inside = turn.start + 0.5
    click_turn(app, turn)
    with app.meet(enter("Dr. Who")):
        app.pick("Give the turn to", "Someone new…")
    app.scoring.change(gamma=0.5, method="paper")
    app.finish_jobs().models.banks.add_speech("Elm", [DEMO_SENTENCES / "Elm" / "1.ogg"])
    assert app.finish_jobs().timeline.value.parameters.gamma == 0.5
    assert speakers_at(app.timeline.value, inside) == {"Dr. Who"}

    app.window.flows.files.open(mixture_file)
    with app.settle().meet(click("Show them", about=talk.path.name)):
        assert not app.window.close()
    assert speakers_at(app.finish_jobs().timeline.value, inside) == {"Dr. Who"}
    with app.meet(click("Cancel", about="aren’t saved")):
        assert not app.window.close()
    steps = click("Save a workspace…"), choose_file(tmp_path / "w"), click("Only refer to them")
    with app.meet(*steps, settle=False):
        assert app.window.close()

    other = launch(tmp_path / "w.msid").finish_jobs()
    with other.meet(choose_file(folder=tmp_path)):
        other.press("Export…")
    assert speakers_at(read_labels(tmp_path / f"{talk.path.stem}.TextGrid"), inside) == {"Dr. Who"}
    assert other.window.close()


def test_one_history_holds_corrections_and_changes_to_the_bank(app, bank_path):
    turn = longest(app, "Hazel")
    click_turn(app, turn).key(Key.Key_C).command("Learn from my corrections").finish_jobs()
    assert len(open_bank(bank_path).speaker("Hazel").audio_files) == 2
    assert "learnt already" in app.command("Learn from my corrections").notices
    with app.meet(enter("Alder"), click("Merge them")):
        app.window.flows.voices.rename("Hazel")
    assert [each.speaker for each in app.finish_jobs().timeline.value.corrections] == ["Alder"]

    app.command("Undo: Merge Hazel into Alder").finish_jobs()
    assert app.timeline.value.corrections == [replace(turn, confidence=1, edited=True)]
    app.key(Key.Key_Z, CTRL).command("Undo: Confirm a turn").finish_jobs()
    assert [(each.name, len(each.audio_files)) for each in open_bank(bank_path).speakers] == [(n, 1) for n in FOUR]
    assert app.timeline.value.corrections == []


def test_a_speakers_clips_can_be_heard_and_removed(app, bank_path, players):
    clip = DEMO_SENTENCES / "Alder" / "1.ogg"
    app.models.banks.add_speech("Alder", [clip])
    listing = app.finish_jobs().panels.speakers.list
    listing.topLevelItem(0).setExpanded(True)
    app.until(lambda: listing.topLevelItem(0).childCount() == 2)
    listing.setCurrentItem(listing.topLevelItem(0).child(1))
    app.press("Hear").until(lambda: players)
    assert players[-1].span == pytest.approx((0, Recording.load(clip).seconds), abs=0.05)
    turns = len(click_turn(app, longest(app, "Hazel")).timeline.value.edited_spans)
    listing.setFocus()
    app.qtbot.keyClick(listing, Key.Key_Delete)
    assert len(app.settle().scoring.bank.speaker("Alder").audio_files) == 1
    assert len(app.timeline.value.edited_spans) == turns
    assert len(app.press("Undo").settle().scoring.bank.speaker("Alder").audio_files) == 2


def test_reference_labels_are_scored_and_enrolled_from(launch, talk, tmp_path):
    labels = tmp_path / "truth.txt"
    labels.write_text("".join(f"{turn.start}\t{turn.stop}\t{turn.speaker} Jr\n" for turn in talk.truth))
    app = launch(talk.path).finish_jobs()
    with app.meet(choose_file(labels)):
        app.command("Open reference labels…")
    app.until(lambda: app.models.reference.is_matching).press("Match labels to voices")
    app.until(lambda: "counted as an unknown voice" in app.pages.conversation.reference.score.text())
    app.command("Enrol from the reference labels").finish_jobs()
    assert app.scoring.bank.names == ("Alder Jr", "Hazel Jr")
    score = compare_timelines(app.timeline.value, read_labels(labels))
    app.until(lambda: app.pages.conversation.reference.score.text() == str(score))
    assert score.misnamed < 10

    app.models.banks.rename("Alder Jr", "Alder")
    assert [lane.speaker for lane in app.finish_jobs().models.reference.lanes] == ["Alder", "Hazel Jr"]
    turn = longest(app, "Hazel Jr")
    click_turn(app, turn).key(Key.Key_1).until(lambda: "wrong name" in app.models.reference.describe(turn.start + 1))
    lanes = app.pages.conversation.timeline.lanes
    marked = QPoint(round(lanes.scale.x(turn.start + 1)), round(lanes.rows.differences.center().y()))
    assert lanes.grab().toImage().pixelColor(marked).name().upper() == app.window.theme.colours.bad


def test_a_cancelled_timeline_says_so_and_is_finished_for_an_export(launch, talk, bank_path, tmp_path, monkeypatch):
    def stalls(recording, bank, parameters, progress, analysis):
        yield Timeline([Turn("Alder", 1, 2)], recording.seconds, complete=False)
        while True:
            progress(0.1, "")

    monkeypatch.setattr(timeline_model, "growing_timeline", stalls)
    app = launch(talk.path, bank_path)
    assert app.until(app.window.status.slots[0].isVisible).notices == ""
    app.press("Cancel").finish_jobs().until(lambda: app.notices)
    assert "unfinished" in app.notices and len(app.timeline.value) == 1
    with app.meet(choose_file(tmp_path / "all.rttm")):
        app.press("Export…")
    assert read_labels(tmp_path / "all.rttm")[-1].stop > talk.truth[-1].start
    assert "isn't trained" in app.notices
    monkeypatch.undo()
    assert (
        app.press("Next (1 more)").press("Finish it").finish_jobs().timeline.is_current
        and "unfinished" not in app.notices
    )


def test_the_user_says_who_is_present(app):
    listing = app.panels.speakers.list
    listing.topLevelItem(FOUR.index("Hazel")).setCheckState(0, Qt.CheckState.Unchecked)
    app.command("Strangers may be present").command("Turns may overlap").finish_jobs()
    assert not {"Hazel", None} & set(app.timeline.value.by_speaker) and not app.timeline.value.overlap()
    app.models.banks.add_speech("Elm", [DEMO_SENTENCES / "Elm" / "1.ogg"])
    app.settle().models.banks.remove("Birch")
    assert set(app.settle().scoring.parameters.only) == {"Alder", "Larch", "Elm"}
