import math
import shutil
import threading

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QLabel, QLineEdit, QSlider, QWidget

from msid_core import Parameters, Recording, analyse, identify, open_bank
from msid_core.bank import enrolment
from msid_core.explain.pictures import log_odds_height
from msid_core.explain.words import pair_label
from msid_core.methods.stages import listed_pairs
from msid_core.methods.training import needs_training
from msid_gui.model.mixer import DEMO
from msid_gui.places import DEMO_BANK, DEMO_SENTENCES
from msid_gui.tabs import TABS
from tests.gui import people
from tests.sounds import FOUR, RATE, TALKERS, conversation, demo_mix, write


def assert_on_screen(app, expected):
    def number(text):
        return float(text.split()[0].replace("−", "-").replace(",", ""))

    candidates, pairs = app.rankings.candidates.bars, app.rankings.pairs.bars
    assert [bar.label for bar in candidates] == [each.speaker for each in expected.candidates]
    assert [number(bar.values[0]) for bar in candidates] == pytest.approx(
        [c.score for c in expected.candidates], abs=0.06
    )
    scores = listed_pairs(app.scoring.bank, expected)
    assert pairs[0].label == pair_label(expected.speakers) and pairs[0].values in {("best",), ("closest",)}
    behind = {pair_label(expected.names_of(p)): p.score - expected.pairs[0].score for p in scores}
    shown = {pairs[0].label: 0} | {bar.label: number(bar.values[0]) for bar in pairs[1:]}
    assert shown == pytest.approx(behind, abs=0.06)
    lit = app.pages.page("mixture").ribbon.image[0, :, 3] > 0
    np.testing.assert_array_equal(np.flatnonzero(lit), expected.frames.rows[expected.ranking.credible_for >= 0])


def test_the_first_run_shows_the_demo_analysed_and_labelled(app):
    assert app.names == set(DEMO.talkers)
    assert {"✓ Matches the truth", "Synthetic voices"} <= set(app.marks)
    assert app.notices == ""


@pytest.mark.parametrize("method", ["paper", "refined"])
def test_each_slider_puts_the_cores_numbers_on_screen(launch, mixture_file, demo_bank, method):
    app, settings = launch(mixture_file, DEMO_BANK), {"method": method}
    if method == "paper":
        app.qtbot.keyClick(app.window.toolbar.method, Qt.Key.Key_Down)
    controls, key = app.controls, Qt.Key
    for widget, press, change in (
        (controls.lambda_.slider, key.Key_Left, {"lambda_": 7.25}),
        (controls.lambda_.slider, key.Key_End, {"lambda_": math.inf}),
        (controls.gamma.slider, key.Key_End, {"gamma": 0.999999}),
        (controls.gains.slider, key.Key_Right, {"gains": (6, 3, 0, -3, -6)}),
        (controls.gains.slider, key.Key_End, {"gains": (6,)}),
    ):
        app.qtbot.keyClick(widget, press)
        settings |= change
        assert_on_screen(app.settle(), identify(mixture_file, demo_bank, **settings))
    app.press("Reset")
    assert_on_screen(app.settle(), identify(mixture_file, demo_bank, method=method))


def test_the_demo_sound_goes_when_other_voices_are_enrolled(app):
    app.reply(files=[DEMO_SENTENCES / "Elm" / "1.ogg"], text="Mine").command("Add a speaker from files…")
    assert (app.headline, app.window.windowTitle()) == ("Ready to listen", "msid")


def test_typed_values_apply_and_bad_ones_are_explained(app):
    app.type(app.controls.lambda_.box, "3,3").type(app.controls.gains.box, "2; −1,5").type(app.controls.gamma.box, "7")
    assert app.scoring.parameters == Parameters(lambda_=3.3, gains=(2, -1.5))
    assert (app.controls.gamma.box.text(), "γ must be" in app.notices) == ("0.9", True)


def test_results_arrive_during_a_drag_and_the_last_one_wins(app, demo_bank):
    seen, slider = set(), app.controls.lambda_.slider
    app.scoring.result_changed.connect(lambda: seen.add(app.scoring.result.parameters.lambda_))
    slider.setSliderDown(True)
    for position in range(5, 40):
        slider.setSliderPosition(position)
        if position == 20:
            app.until(lambda: seen)
    assert_on_screen(app.settle(), identify(app.source.recording, demo_bank, app.scoring.parameters))
    assert len(seen) > 1


def test_dragging_selects_a_stretch_and_moves_gamma(app, demo_bank):
    view = app.pages.page("mixture")
    app.drag(view, *(app.point_in(view, view.frequency.plot, x, 60) for x in (0.5, 1.5)))
    assert app.source.selection == pytest.approx((0.5, 1.5), abs=0.02)
    assert_on_screen(app, analyse(app.source.recording, demo_bank, *app.source.selection).identify(Parameters()))
    app.drag(view, *(app.point_in(view, view.rows[-1].plot, 1.5, y) for y in log_odds_height([0.9, 0.9999])))
    assert 0.9998 < app.scoring.parameters.gamma < 0.99995 and len(app.models.parameter_history.done) == 1
    app.qtbot.keyClick(view, Qt.Key.Key_Escape)
    assert app.settle().source.selection is None


def test_a_dropped_file_against_the_demo_bank_offers_enrolment(app, mixture_file, voices, tmp_path):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(mixture_file)])
    buttons = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    app.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, *buttons))
    assert "enrol them first" in app.settle().notices
    app.reply(folder=voices, destination=tmp_path / "mine").press("Enrol a folder…").settle()
    assert (open_bank(tmp_path / "mine").names, app.names, app.notices) == (FOUR, TALKERS, "")
    assert "isn't trained" in app.pages.answer.details.text()


def test_enrolment_can_be_cancelled_from_the_status_bar(app, voices, tmp_path, monkeypatch):
    release, train = threading.Event(), enrolment.train_gmm
    monkeypatch.setattr(enrolment, "train_gmm", lambda *arguments: release.wait(60) and train(*arguments))
    app.models.banks.enrol_folder(voices, tmp_path / "mine")
    app.until(app.window.status.slots[0].isVisible).press("Cancel")
    release.set()
    assert app.settle().scoring.bank.synthetic
    assert not (tmp_path / "mine" / "bank.json").exists()


def test_speakers_are_added_renamed_removed_and_restored(launch, bank_path, mixture_file):
    app = launch(mixture_file, bank_path)
    app.reply(files=[DEMO_SENTENCES / "Elm" / "1.ogg"], text="<b>Ω & Co").command("Add a speaker from files…")
    app.source.select((0.2, 1.9))
    app.reply(text="Both").command("Add a speaker from the selection…").finish_jobs()
    panel = app.panels.speakers
    assert [panel.list.topLevelItem(index).text(0) for index in range(6)] == [*FOUR, "<b>Ω & Co", "Both"]
    panel.list.setCurrentItem(panel.list.topLevelItem(0))
    *_, rename, remove = panel.edit.menu().actions()
    app.reply(text="أحمد")
    rename.trigger()
    panel.list.setCurrentItem(app.settle().panels.speakers.list.topLevelItem(4))
    remove.trigger()
    assert open_bank(app.settle().scoring.bank.path).names == ("أحمد", *FOUR[1:], "Both")
    assert "<b>Ω & Co" in app.notices
    assert all(each.textFormat() == Qt.TextFormat.PlainText for each in app.window.findChildren(QLabel) if each.text())
    assert app.press("Undo").settle().scoring.bank.names[4] == "<b>Ω & Co"


def test_the_refined_method_trains_in_the_background(launch, tmp_path, mixture_file):
    enrolment.add_speech(tmp_path / "bank", {name: [DEMO_SENTENCES / name / "2.ogg"] for name in TALKERS})
    app = launch(mixture_file, tmp_path / "bank", train=True).finish_jobs()
    assert app.scoring.result.method == "refined"
    assert not needs_training(open_bank(tmp_path / "bank"))


def test_a_bad_file_or_bank_is_explained_and_changes_nothing(app, tmp_path):
    (tmp_path / "bad.wav").write_text("no")
    assert "bad.wav" in app.reply(file=tmp_path / "bad.wav").command("Open a recording…").notices
    assert "not a bank" in app.reply(folder=tmp_path).command("Open a bank…").notices
    assert app.names == set(DEMO.talkers)


def test_an_unexpected_error_is_logged_and_shown_once(app, caplog):
    for shown in (True, False):
        app.models.jobs.start("Faulty", lambda task: 1 / 0)
        assert ("ZeroDivisionError" in app.finish_jobs().notices) == shown
        app.models.notices.dismiss("error")
    assert len(caplog.records) == 2
    caplog.clear()


def test_the_full_composition_runs_as_a_job(launch, small_bank, mixture_file):
    app = launch(mixture_file, small_bank.path)
    app.source.select((0.4, 0.8))
    app.settle().command("Run the full composition").finish_jobs()
    assert "Full composition" in app.marks
    assert_on_screen(app, analyse(mixture_file, small_bank, 0.4, 0.8).identify_fully(Parameters()))


def test_a_channel_can_be_chosen(launch, tmp_path):
    app = launch(write(tmp_path / "stereo.wav", np.stack([demo_mix().target, demo_mix().masker], 1)), DEMO_BANK)
    assert app.names == TALKERS
    app.window.flows.files.reopen(1, None)
    assert app.settle().headline == "Hazel alone"


def test_a_long_recording_gets_a_timeline_and_a_selection_an_answer(launch, tmp_path):
    samples, spans = conversation(4)
    app = launch(write(tmp_path / "long.wav", samples), DEMO_BANK).finish_jobs()
    assert app.pages.conversation.isVisible()
    assert {"Alder", "Hazel"} <= {turn.speaker for turn in app.models.editor.lanes}
    app.source.select(tuple(spans["Hazel"]))
    assert app.key(Qt.Key.Key_I).headline == "Hazel alone"
    app.key(Qt.Key.Key_I).command("Zoom in")
    assert np.diff(app.models.focus.visible) == pytest.approx(len(samples) / RATE / 2)


def test_the_explanations_follow_the_choice_and_the_sliders(app, tmp_path):
    app.scoring.change(method="paper")
    app.command("Evidence").command("Frame inspector")
    for _ in range(2):
        app.qtbot.keyClick(app.rankings.pairs, Qt.Key.Key_Down)
    best, second = app.scoring.result.pairs[:2]
    caption = app.pages.page("evidence").lead_caption
    app.until(lambda: f"scores {best.log_likelihood - second.log_likelihood:,.1f} less" in caption.toPlainText())

    inspector = app.explained().pages.page("inspector")
    app.models.focus.point_at(app.scoring.result.frames.times[50])
    np.testing.assert_array_equal(
        inspector.frame.yData, app.scoring.result.evidence.features[50, app.scoring.result.frames.band.channels]
    )
    app.scoring.change(lambda_=0.5)
    app.until(lambda: len(inspector.capped.data) > 20)

    app.command("Clear the selection").command("Mixture").qtbot.keyClick(app.rankings.candidates, Qt.Key.Key_Down)
    assert (app.pages.page("mixture").tint.image[0, :, 3] > 0).sum() == app.scoring.result.candidates[0].credible_frames

    app.press("Reset").command("Who owns what")
    owners = app.pages.page("ownership")
    app.until(lambda: not app.models.explanations.shares.is_busy and owners.save_buttons[1].isEnabled())
    app.reply(destination=tmp_path / "alone.flac")
    owners.save_buttons[1].click()
    alone = identify(Recording.load(app.finish_jobs() and tmp_path / "alone.flac"), app.scoring.bank)
    assert owners.hear_buttons[1].text() == f"Hear {alone.first_two[0]}"


def test_a_workspace_and_an_export_round_trip(launch, bank_path, mixture_file, tmp_path):
    app = launch(mixture_file, bank_path)
    app.scoring.change(gamma=0.5)
    app.source.select((0.5, 1.9))
    app.command("Zoom in").command("Evidence").reply(destination=tmp_path / "a" / "w.msid", ask="Copy them")
    app.command("Save the workspace…").reply(destination=tmp_path / "f.svg")
    with app.meet(people.export()):
        app.command("Export a figure, scores or labels…")
    assert "Stage two: pairs" in (tmp_path / "f.svg").read_text("utf-8")
    other = launch(shutil.move(tmp_path / "a", tmp_path / "b") / "w.msid")
    assert (other.models.focus.tab, other.models.focus.visible) == ("evidence", app.models.focus.visible)
    assert other.scoring.bank.path.is_relative_to(tmp_path / "b")
    assert other.rankings.pairs.bars == app.rankings.pairs.bars


def test_presets_are_saved_and_applied(app):
    app.scoring.change(gamma=0.33)
    app.reply(text="Mine & yours").window.flows.menus.save_preset()
    menu = app.press("Reset").controls.preset_menu
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == "Mine && yours").trigger()
    assert app.controls.gamma.box.text() == "0.33"


def test_controls_are_named_and_everything_fits_a_projector(app, corpus_folder):
    app.window.flows.files.open(corpus_folder)
    app.finish_jobs().command("Frame inspector").command("Lessons").command("Presentation mode")
    for tab in TABS.values():
        smallest = app.command(tab.title).window.minimumSizeHint()
        assert (smallest.width() <= 1280, smallest.height() <= 720) == (True, True)
    controls = [
        each
        for each in app.window.findChildren(QWidget)
        if isinstance(each, QSlider | QLineEdit | QComboBox | QAbstractItemView)
        and each.focusPolicy() & Qt.FocusPolicy.TabFocus
        and each.window() is app.window
        and not each.objectName().startswith("qt_")
    ]
    assert len(controls) > 20
    assert [each for each in controls if not (each.accessibleName() and each.toolTip())] == []
    keys = [keys for keys, _ in app.window.commands.shortcuts]
    assert len(keys) == len(set(keys)) and {"Space", "R", "L", "Esc", "Ctrl+F", "F11"} <= set(keys)
