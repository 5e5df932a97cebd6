"""No work is lost: takes, exports, workspaces and quitting, through the real dialogs."""

import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt

from msid_core import Recording, open_bank
from msid_core.bank import enrolment
from msid_core.workspace import open_workspace
from msid_gui.devices import takes
from msid_gui.flows import files
from msid_gui.places import DEMO_BANK, DEMO_SENTENCES
from tests.gui.people import choose_file, click, enter
from tests.sounds import FOUR, RATE, TALKERS, demo_mix

CTRL = Qt.KeyboardModifier.ControlModifier
ELM = DEMO_SENTENCES / "Elm" / "1.ogg"


@pytest.fixture
def take():
    made = takes.Take(RATE)
    made.write(demo_mix().recording.samples())
    made.close()
    return made.path


@pytest.fixture
def slow_enrolment(monkeypatch):
    """Enrolment waits until this event is set."""
    release, train = threading.Event(), enrolment.train_gmm
    monkeypatch.setattr(enrolment, "train_gmm", lambda *speech: release.wait(60) and train(*speech))
    yield release
    release.set()


@pytest.mark.parametrize(
    ("typed", "kind", "ending"), [(None, None, ".wav"), (None, "FLAC", ".flac"), ("Ann 4.1.27", None, "Ann 4.1.27.wav")]
)
def test_a_take_is_saved_with_ctrl_s_and_enter(launch, take, tmp_path, typed, kind, ending):
    app = launch(take, DEMO_BANK)
    with app.meet(choose_file(typed and tmp_path / typed, folder=tmp_path, kind=kind)):
        app.key(Qt.Key.Key_S, CTRL)
    (saved,) = tmp_path.iterdir()
    assert saved.name.endswith(ending) and (typed or saved.stem == take.stem)
    assert (Recording.load(saved).seconds, takes.unsaved_takes()) == (demo_mix().recording.seconds, [])


def test_an_opened_file_is_never_overwritten(launch, mixture_file, tmp_path):
    original = Path(shutil.copy(mixture_file, tmp_path))
    app, offered = launch(original, DEMO_BANK), []
    with app.meet(choose_file(folder=tmp_path)):
        app.key(Qt.Key.Key_S, CTRL)
    assert open_workspace(tmp_path / "mixture.msid").recording == original
    with app.meet(choose_file(original, seen=offered), click("Yes")):
        app.command("Save the recording…")
    assert offered == ["mixture (mono copy).wav"] and "is the original" in app.notices
    assert original.stat().st_mtime_ns < (tmp_path / "mixture.msid").stat().st_mtime_ns


def test_a_save_passes_an_enrolment_and_a_cancelled_removal_never_runs(
    launch, bank_path, mixture_file, slow_enrolment, tmp_path
):
    app = launch(mixture_file, bank_path)
    app.models.banks.add_speech("Elm", [ELM])
    app.models.banks.remove("Alder")
    with app.meet(lambda preview: preview.other.click(), choose_file(tmp_path / "a.json"), settle=False):
        app.key(Qt.Key.Key_E, CTRL)
    app.until((tmp_path / "a.json").exists).until(app.window.status.slots[1].isVisible)
    assert "Removing Alder" in app.window.status.slots[1].text.text()
    app.window.status.slots[1].cancel.click()
    slow_enrolment.set()
    assert app.settle().scoring.bank.names == open_bank(bank_path).names == (*FOUR, "Elm")


def test_quitting_finishes_what_is_queued(launch, bank_path, mixture_file, slow_enrolment):
    app = launch(mixture_file, bank_path)
    app.models.banks.add_speech("Elm", [ELM])
    app.models.banks.remove("Alder")
    with app.meet(click("Cancel", about="Removing Alder"), settle=False):
        assert not app.window.close()
    with app.meet(lambda dialog: slow_enrolment.set(), settle=False):
        assert app.window.close()
    assert open_bank(bank_path).names == (*FOUR[1:], "Elm")


def test_the_window_stays_when_its_last_save_fails(launch, mixture_file, tmp_path, monkeypatch):
    app, release, export = launch(mixture_file, DEMO_BANK), threading.Event(), files.export
    monkeypatch.setattr(files, "export", lambda *given, **options: release.wait(60) and export(*given, **options))
    with app.meet(lambda preview: preview.other.click(), choose_file(tmp_path / "a.json"), settle=False):
        app.key(Qt.Key.Key_E, CTRL)
    (tmp_path / "a.json").mkdir()
    with app.meet(lambda dialog: release.set()):
        assert not app.window.close()
    assert "could not be saved" in app.notices


def test_a_workspace_of_a_take_outlives_the_take(launch, take, bank_path, tmp_path):
    app = launch(take, bank_path)
    (tmp_path / "work").mkdir()
    with app.meet(choose_file(tmp_path / "work" / "w"), click("Only refer to them"), choose_file(tmp_path / "t.wav")):
        app.command("Save the workspace…").command("Save")
    assert not take.exists()
    assert launch(tmp_path / "work" / "w.msid").names == TALKERS


def test_saving_again_replaces_the_copy_even_if_the_bank_changes_meanwhile(launch, mixture_file, bank_path, tmp_path):
    app, path = launch(mixture_file, bank_path), tmp_path / "work" / "w.msid"
    path.parent.mkdir()

    def change_the_bank_then_copy(dialog):
        enrolment.add_speech(bank_path, {"Alder": [DEMO_SENTENCES / "Alder" / "2.ogg"]})
        click("Copy them")(dialog)

    with app.meet(choose_file(path), click("Copy them"), choose_file(path), click("Yes"), change_the_bank_then_copy):
        app.command("Save the workspace…").command("Save the workspace…")
    app.command("Save")
    assert len(list(path.parent.iterdir())) == 2 and len(list(path.parent.rglob("bank.json"))) == 1
    other = launch(path)
    assert (other.names, len(other.scoring.bank.speaker("Alder").audio_files)) == (TALKERS, 2)

    # A copy that another workspace uses is kept.
    with other.meet(choose_file(path.with_name("second"))):
        other.command("Save the workspace…")
    app.command("Save")
    assert open_bank(open_workspace(path.with_name("second.msid")).bank).names == FOUR


def test_a_workspace_of_the_first_release_opens_whole(launch, tmp_path):
    fixtures = shutil.copytree(Path(__file__).parent.parent / "fixtures", tmp_path / "old")
    app = launch(fixtures / "workspace-v1.msid")
    parameters, focus = app.scoring.parameters, app.models.focus
    assert (parameters.method, parameters.lambda_, parameters.gamma, parameters.gains) == (
        "paper",
        np.inf,
        0.5,
        (3, -3),
    )
    assert (app.source.selection, app.source.channel, focus.visible, focus.tab) == (
        (0.5, 1.5),
        0,
        (0.25, 2),
        "evidence",
    )
    assert app.scoring.bank.path == fixtures / "bank-v1" and app.scoring.result.frames.start == 50


def test_the_next_launch_offers_to_continue(launch, mixture_file, bank_path):
    app = launch(mixture_file, bank_path)
    app.scoring.change(gamma=0.4)
    app.source.select((0.5, 1.5))
    assert app.settle().window.close()
    app = launch()
    assert "mixture.wav" in app.notices
    app.press("Continue").settle()
    assert (app.source.selection, app.scoring.parameters.gamma, app.scoring.bank.path) == ((0.5, 1.5), 0.4, bank_path)
    assert app.notices == ""


def test_a_taken_name_is_merged_only_after_asking(launch, bank_path):
    app = launch(None, bank_path)
    with app.meet(choose_file(ELM), enter(" Alder "), click("Cancel", about="already has Alder"), enter("Elm")):
        app.command("Add a speaker from files…")
    assert [len(each.audio_files) for each in app.scoring.bank.speakers] == [1] * 5
    with app.meet(choose_file(ELM.with_stem("2")), enter("Elm"), click("Add to the same person")):
        app.command("Add a speaker from files…")
    assert len(app.scoring.bank.speaker("Elm").audio_files) == 2


def test_no_shortcut_is_one_that_macos_keeps(app):
    keys = {action.shortcut().toString() for action in app.window.actions()}
    assert "Ctrl+S" in keys and not keys & {"Ctrl+M", "Ctrl+H", "Ctrl+W", "Ctrl+Space"}
