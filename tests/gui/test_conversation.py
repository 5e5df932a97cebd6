"""The Conversation layout: the sound above the lanes, unknown voices, and work on several turns."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QAbstractButton, QApplication

from msid_core import open_bank, read_labels, remove_speaker
from msid_core.bank.changes import create_bank
from msid_core.timelines.timeline import Turn
from msid_gui.flows.discovery_dialog import DiscoveryDialog
from msid_gui.flows.naming import NameDialog
from tests.gui.lanes import LEFT, click_turn, drag, point
from tests.gui.people import choose_file, click
from tests.sounds import FOUR, RATE, write

Key = Qt.Key
CTRL = Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier
pytestmark = pytest.mark.usefixtures("players")


@pytest.fixture
def app(launch, talk, bank_path):
    return with_turns(launch(talk.path, bank_path), talk.truth)


def with_turns(app, turns):
    """As if these had been found, so that a test of the window doesn't depend on the models."""
    app.finish_jobs().timeline._finish(replace(app.timeline.value, turns=turns))
    return app.settle()


def as_unknown(turns, name, closest):
    return [replace(turn, speaker=None, voice=1, closest=closest) if turn.speaker == name else turn for turn in turns]


def inked_columns(app, row):
    """Those of the time axis that aren't blank, a quarter of the way down a row of the sound."""
    sound, scale = app.pages.conversation.timeline.sound, app.pages.conversation.timeline.lanes.scale
    image, y = sound.grab().toImage(), round(row.top() + row.height() / 4)
    columns = range(round(scale.left), round(scale.left + scale.width))
    return [x for x in columns if image.pixelColor(x, y).name().upper() != app.window.theme.colours.panel]


@pytest.mark.parametrize("view", [(0, 130), (60, 80), (69.5, 72.5)])
def test_the_sound_lies_on_the_lanes_axis_at_every_zoom_with_nobody_enrolled(launch, tmp_path, view):
    samples = np.zeros(130 * RATE)
    samples[70 * RATE : 72 * RATE] = np.random.default_rng(0).choice([-0.3, 0.3], 2 * RATE)
    samples += np.random.default_rng(1).normal(0, 1e-4, len(samples))
    app = launch(write(tmp_path / "burst.wav", samples), create_bank(tmp_path / "empty").path)
    app.models.focus.look_at(*view)
    timeline = app.settle().pages.conversation.timeline
    burst = [timeline.lanes.scale.x(seconds) for seconds in (70, 72)]
    wave = inked_columns(app, timeline.sound.rows.wave)
    slack = 2 + 0.02 * timeline.lanes.scale.pixels_per_second
    assert [wave[0], wave[-1]] == pytest.approx(burst, abs=slack)
    image, y = timeline.sound.grab().toImage(), round(timeline.sound.rows.cochleogram.center().y())
    places = burst[0] - 2 * slack, sum(burst) / 2, burst[1] + 3 * slack
    before, within, after = (image.pixelColor(round(x), y).lightness() for x in places)
    assert within < min(before, after)
    assert timeline.sound.mapTo(app.window, QPoint()).x() == timeline.lanes.mapTo(app.window, QPoint()).x()


def test_dragging_a_chosen_turns_end_in_the_waveform_moves_that_edge(app, talk):
    turn, sound = talk.truth[3], app.pages.conversation.timeline.sound
    scale, y = sound.scene.scale, round(sound.rows.wave.center().y())
    visible = click_turn(app, turn).models.focus.visible
    drag(app, QPoint(round(scale.x(turn.stop)), y), QPoint(round(scale.x(turn.stop + 0.5)), y), sound)
    (moved,) = app.timeline.value.corrections
    assert (moved.start, moved.stop) == pytest.approx((turn.start, turn.stop + 0.5), abs=1 / scale.pixels_per_second)
    assert (app.models.editor.chosen, app.models.focus.visible) == (moved, visible)


def test_nothing_moves_when_turns_are_chosen_or_a_lane_is_emptied(app, talk):
    page = app.pages.conversation

    def places():
        widgets = page.timeline.sound, page.timeline.overview, *page.timeline.lanes.titles[:2]
        boxes = [(each.mapTo(app.window, QPoint()), each.size()) for each in widgets]
        return boxes, page.timeline.lanes.scale, [(t.number, t.lane.label) for t in page.timeline.lanes.titles[:2]]

    before = places()
    assert before[2] == [(1, "Alder"), (2, "Hazel")]
    click_turn(app, talk.truth[0])
    assert places() == before
    app.key(Key.Key_A, CTRL).pick("Give the turn to", "Hazel").pick("Give the turn to", "Birch")
    assert set(app.timeline.value.by_speaker) == {"Hazel", "Birch"}
    assert places() == before
    assert not app.pages.answer.others.isVisible()


def test_the_next_recording_has_no_lanes_left_from_the_last(app, tmp_path):
    hiss = np.random.default_rng(0).normal(0, 1e-4, 11 * RATE)
    app.window.flows.files.open(write(tmp_path / "hiss.wav", hiss))
    with_turns(app, [Turn(None, 1, 5, voice=1)])
    assert not {"Alder", "Hazel"} & {lane.label for lane in app.models.editor.lanes}


@pytest.mark.parametrize("count", [4, 200])
def test_doubtful_turns_are_marked_however_narrow(app, count):
    each = 16 / count
    turns = [Turn("Hazel", 1 + index * each, 1 + (index + 0.8) * each, 0.6) for index in range(count)]
    turns[1] = replace(turns[1], confidence=0.59)
    lanes = with_turns(app, turns).pages.conversation.timeline.lanes
    row = lanes.rows.lanes[[lane.speaker for lane in app.models.editor.lanes].index("Hazel")]
    image, ink = lanes.grab().toImage(), app.window.theme.colours.text

    def is_underlined(turn):
        x = int(lanes.scale.x((turn.start + turn.stop) / 2))
        lower_part = range(round(row.bottom() - row.height() / 5), round(row.bottom()))
        return any(image.pixelColor(x, y).name().upper() == ink for y in lower_part)

    assert [is_underlined(turn) for turn in turns[:4]] == [False, True, False, False]
    app.until(lambda: "1 doubtful" in app.pages.conversation.heading.details.text())
    assert "doubtful: 59%" in app.key(Key.Key_D).pages.conversation.choice.text.text()


def test_several_turns_are_chosen_reassigned_and_merged_in_single_steps(app, talk):
    first, other, second, _, third, _ = talk.truth
    editor = app.models.editor
    click_turn(click_turn(app, first), third, SHIFT)
    assert set(editor.chosen_turns) == {first, second, third}
    click_turn(click_turn(app, third, CTRL), other, CTRL)
    assert set(editor.chosen_turns) == {first, second, other}
    assert len(app.key(Key.Key_2).timeline.value.by_speaker["Alder"]) == 1
    assert list(app.command("Undo: Reassign 3 turns").timeline.value) == talk.truth

    click_turn(click_turn(app, first), other, CTRL)
    click_turn(app, second, CTRL).key(Key.Key_J)
    assert [(turn.start, turn.stop) for turn in app.timeline.value.by_speaker["Alder"]] == [
        (first.start, second.stop),
        (third.start, third.stop),
    ]
    assert "Only turns in one lane" in click_turn(app, third).key(Key.Key_J).notices


def test_a_lane_is_heard_alone(app, talk, players):
    hear = app.pages.conversation.timeline.lanes.titles[1].hear
    app.qtbot.mouseClick(hear, LEFT)
    montage, own = players[-1].recording, talk.truth[1::2]
    heard = montage.samples(0, montage.seconds)
    spoken = np.concatenate([app.source.recording.samples(turn.start, turn.stop) for turn in own])
    assert np.array_equal(heard[heard != 0], spoken[spoken != 0])
    blocks = [montage.samples(start, start + 0.04) for start in np.arange(0, montage.seconds - 0.04, 0.04)]
    joined = np.concatenate(blocks)
    assert np.array_equal(joined, heard[: len(joined)])
    players[-1].position = own[0].seconds + 1
    assert own[1].start < app.models.playback.position < own[1].stop
    app.qtbot.mouseClick(hear, LEFT)
    assert not app.models.playback.is_playing


@pytest.mark.parametrize("second", ["Hazel", None])
def test_each_talker_of_an_overlap_can_be_heard_once_it_is_found(app, players, second):
    with_turns(app, [Turn("Alder", 1, 6), Turn(second, 2, 2.2)])
    buttons = app.key(Key.Key_O).pages.conversation.choice.hear_buttons
    app.until(lambda: all(each.isVisible() and each.isEnabled() for each in buttons))
    played = len(players)
    app.press(f"Hear {second or 'unknown voice'}").until(lambda: len(players) > played)
    assert players[-1].recording is not app.source.recording

    view = app.command("Who owns what").pages.page("ownership")
    in_inspect = [each for each in view.findChildren(QAbstractButton) if each.text().startswith("Hear")]
    app.until(lambda: [each.isEnabled() for each in in_inspect] == [True, True])


def test_an_unknown_voice_is_named_as_a_new_person_from_its_lane(launch, talk, bank_path):
    remove_speaker(bank_path, "Hazel")
    app = with_turns(launch(talk.path, bank_path), as_unknown(talk.truth, "Hazel", "Birch"))
    (title,) = (each for each in app.pages.conversation.timeline.lanes.titles if each.name.isVisible())
    assert (title.lane.label, title.facts[0]) == ("unknown voice 1", "closest: Birch")
    dialog = app.press("Name…").window.findChild(NameDialog)
    assert (dialog.name.text(), dialog.save.isEnabled()) == ("", False)
    app.type(dialog.name, "Hazel").until(lambda: "Learnt" in app.notices).finish_jobs()
    learnt = open_bank(bank_path).speaker("Hazel").seconds
    assert learnt == pytest.approx(sum(turn.seconds for turn in talk.truth[1::2]), rel=0.35)
    assert title.lane.label == "Hazel"
    app.key(Key.Key_Z, CTRL).key(Key.Key_Z, CTRL).finish_jobs()
    assert "Hazel" not in open_bank(bank_path).names and not app.timeline.value.corrections


def test_an_unknown_voice_is_named_as_a_member_and_only_they_learn(app, talk, bank_path):
    with_turns(app, as_unknown(talk.truth, "Hazel", "Hazel"))
    dialog = click_turn(app, talk.truth[0]).key(Key.Key_C).key(Key.Key_F2).window.findChild(NameDialog)
    with app.meet(lambda dialog: app.type(dialog.name, "Birch"), click("Cancel", about="already has Birch")):
        app.until(lambda: dialog.name.text() and QApplication.activeModalWidget() is dialog)
    closest = dialog.name.menu.actions()[0]
    assert closest.text() == "Hazel\tclosest"
    closest.trigger()
    assert "added to Hazel’s" in dialog.outcome.text()
    app.press("Name and learn", dialog).finish_jobs()
    clips = {each.name: len(each.audio_files) for each in open_bank(bank_path).speakers}
    assert clips == dict.fromkeys(FOUR, 1) | {"Hazel": 2}


def test_a_voice_can_be_named_into_a_new_bank(app, talk, bank_path, tmp_path):
    dialog = with_turns(app, as_unknown(talk.truth, "Hazel", "Birch")).press("Name…").window.findChild(NameDialog)
    with app.meet(choose_file(tmp_path / "callers.bank")):
        dialog.bank.activated.emit(dialog.bank.count() - 1)
    assert dialog.outcome.text().startswith("callers.bank will keep")
    app.type(dialog.name, "Caller").finish_jobs()
    assert (app.scoring.bank.path.name, app.scoring.names) == ("callers.bank", ("Caller",))
    assert open_bank(bank_path).names == FOUR


def test_the_lane_and_the_table_count_turns_alike(app, talk):
    click_turn(app, talk.truth[0]).key(Key.Key_Space).key(Key.Key_S)
    app.qtbot.mouseClick(app.pages.conversation.timeline.lanes, LEFT, pos=point(app, "Alder", 0.2))
    table = app.command("Talk time").pages.conversation.table.list
    app.until(lambda: table.topLevelItemCount() == 2)
    assert len(app.timeline.value.by_speaker["Alder"]) == 4
    assert table.findItems("Alder", Qt.MatchFlag.MatchExactly)[0].text(3) == "3"
    assert app.pages.conversation.timeline.lanes.titles[0].facts[0].endswith("in 3 turns")


def test_export_offers_a_timelines_formats_and_writes_it_whole_to_the_millisecond(app, talk, tmp_path):
    turns = [replace(turn, stop=turn.stop + 0.0001234) for turn in talk.truth]
    click_turn(with_turns(app, turns), turns[0])
    offered = []
    with app.meet(lambda dialog: (offered.extend(dialog.nameFilters()), choose_file(tmp_path / "a.rttm")(dialog))):
        app.press("Export…")
    assert "TextGrid" in offered[0] and not any("npz" in kind or "Scores" in kind for kind in offered)
    with app.meet(choose_file(tmp_path / "a.json")):
        app.press("Export…")
    stops = [round(turn.stop, 3) for turn in turns]
    assert [each["stop"] for each in json.loads((tmp_path / "a.json").read_text())["timeline"]] == stops
    assert [turn.stop for turn in read_labels(tmp_path / "a.rttm")] == pytest.approx(stops, abs=1e-6)


def test_a_workspaces_copy_of_a_bank_is_called_a_copy(app, launch, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    with app.meet(choose_file(tmp_path / "elsewhere" / "case"), click("Copy them")):
        app.command("Save the workspace…")
    other = launch(tmp_path / "elsewhere" / "case.msid").finish_jobs()
    assert other.window.toolbar.bank.text().startswith("Copy of bank")
    dialog = other.command("Find the voices…").window.findChild(DiscoveryDialog)
    assert dialog.bank.currentText() == "Copy of bank (workspace case) (4 speakers)"
