"""Corrections are work, and speech is deleted only by a command that says so: through the real window."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt

import msid_core
from msid_core import Recording, Turn, open_bank
from msid_core.timelines.spans import gaps, intersection, total
from msid_core.workspace import open_workspace
from msid_gui.devices import takes
from msid_gui.model import playback
from msid_gui.places import DEMO_BANK, DEMO_SENTENCES, user_file
from tests.gui.driver import SilentPlayer
from tests.gui.people import choose_file, click
from tests.sounds import FOUR, RATE, conversation, sentence, write

CTRL = Qt.KeyboardModifier.ControlModifier
ELM = DEMO_SENTENCES / "Elm" / "1.ogg"
ROOT = Path(__file__).parent.parent.parent
LEARN = "Learn from my corrections"


@pytest.fixture(autouse=True)
def silence(monkeypatch):
    monkeypatch.setattr(playback, "Player", SilentPlayer)


@pytest.fixture
def sound(talk, tmp_path):
    """A copy that a test may move. Alder speaks from 0.8 s and Hazel from about 4.5 s, for over 2 s each."""
    return Path(shutil.copy(talk.path, tmp_path))


@pytest.fixture
def other_sound(talk, tmp_path):
    """As long as the talk, and as large."""
    return write(tmp_path / "other.wav", Recording.load(talk.path).samples()[::-1])


@pytest.fixture
def app(launch, sound, bank_path):
    return launch(sound, bank_path).finish_jobs()


def give(app, true_turn, speaker):
    """Make that stretch wholly this speaker's."""
    start, stop = true_turn.start, true_turn.stop
    editor = app.models.editor
    while turns := [turn for turn in app.timeline.value if turn.start < stop and start < turn.stop]:
        editor.choose(turns[0])
        editor.delete()
    editor.select((start, stop))
    editor.give_to(speaker)
    return app.settle()


def corrected(app):
    return [turn.speaker for turn in app.timeline.value.corrections]


def open_file(app, path):
    app.window.flows.files.open(path)
    return app.settle()


def save_as(app, path):
    with app.meet(choose_file(path)):
        app.command("Save the workspace…")
    return app


def clip_counts(path):
    return {speaker.name: len(speaker.audio_files) for speaker in open_bank(path).speakers}


def test_a_copied_bank_that_gained_someone_outlives_later_saves(launch, bank_path, tmp_path):
    path = Path(shutil.copytree(ROOT / "tests" / "fixtures" / "workspace-v2", tmp_path / "old")) / "talk.msid"
    app = launch(path).finish_jobs()
    copy = app.scoring.bank.path
    assert (corrected(app), app.scoring.parameters.only) == (["Dr. Who", "Hazel"], ("Alder", "Hazel"))
    assert (len(app.timeline.annotations.reference), app.source.selection) == (4, (1, 3))
    app.models.banks.add_speech("Elm", [ELM])
    open_file(app.settle().command("Save"), bank_path).command("Save")
    assert open_bank(copy).names == ("Alder", "Hazel", "Birch", "Elm") and "which is kept" in app.notices
    assert [turn.speaker for turn in open_workspace(path).edits.named] == ["Dr. Who", "Hazel"]


def test_undo_names_its_step_and_asks_before_taking_speech_after_moving_on(app, bank_path, other_sound, talk):
    app.models.banks.add_speech("Elm", [ELM])
    open_file(app.settle(), other_sound).finish_jobs().models.editor.select((1, 2))
    app.models.editor.give_to("Birch")
    assert app.key(Qt.Key.Key_Z, CTRL).notices == "Undone: Add a turn."
    with app.meet(lambda dialog: app.qtbot.keyClick(dialog, Qt.Key.Key_Return)):
        app.key(Qt.Key.Key_Z, CTRL)
    assert open_bank(bank_path).names == (*FOUR, "Elm")
    with app.meet(click("Undo it", about="deletes speech of Elm from bank")):
        app.key(Qt.Key.Key_Z, CTRL)
    assert (open_bank(bank_path).names, app.notices) == (FOUR, "Undone: Enrol Elm, in bank.")


def test_a_step_that_cannot_be_undone_is_passed_over_and_kept(app, bank_path):
    app.models.editor.select((1, 2))
    app.models.editor.give_to("Birch")
    app.models.banks.remove("Larch")
    app.settle()
    msid_core.rename_speaker(bank_path, "Hazel", "Larch")
    assert "already has a speaker “Larch”" in app.key(Qt.Key.Key_Z, CTRL).notices
    assert corrected(app.command("Undo: Add a turn")) == []
    msid_core.rename_speaker(bank_path, "Larch", "Hazel")
    assert app.command("Undo: Remove Larch").scoring.bank.names == FOUR


def test_thirty_corrections_survive_a_kill(launch, sound, bank_path):
    script = """
import os, sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from msid_gui.window import Window
application = QApplication([])
window = Window()
window.models.source.open_file(Path(sys.argv[1]))
while not window.models.is_settled:
    application.processEvents()
timeline = window.models.timeline
for number in range(30):
    timeline.correct("Add a turn", timeline.value.add(f"Voice {number % 3}", number / 2, number / 2 + 0.4))
os._exit(9)
"""
    assert subprocess.run([sys.executable, "-c", script, sound], cwd=ROOT, check=False).returncode == 9
    app = launch(bank=bank_path)
    assert "corrections to talk.wav were kept" in app.notices
    assert corrected(app.press("Show them").finish_jobs()) == ["Voice 0", "Voice 1", "Voice 2"] * 10
    with app.meet(click("Keep for next time"), settle=False):
        assert app.window.close()

    app = launch(sound.rename(sound.with_name("moved.wav")), bank_path)
    assert len(corrected(app)) == 30
    with app.meet(click("Discard"), settle=False):
        assert app.window.close()
    assert list(user_file("corrections").iterdir()) == []


def test_a_running_windows_corrections_are_not_taken_for_abandoned(app, launch, sound, bank_path, talk):
    give(app, talk.truth[0], "Birch")
    assert corrected(launch(sound, bank_path)) == []


def test_live_sound_keeps_its_corrections_in_memory_until_it_is_saved(app, launch, talk, other_sound, tmp_path):
    app.source.show(Recording.from_samples(app.source.recording.samples(), RATE), "Frozen live sound")
    open_file(give(app.finish_jobs(), talk.truth[0], "Birch"), other_sound)
    assert not any(user_file("corrections").glob("*")) and corrected(app) == []
    assert "Frozen live sound aren’t saved" in app.notices
    with app.meet(click("Show them", about="Frozen live sound")):
        assert not app.window.close()
    assert (corrected(app), app.source.title) == (["Birch"], "Frozen live sound")

    give(save_as(app, tmp_path / "w.msid"), talk.truth[1], "Larch").window.shut_down()
    assert not any(user_file("corrections").glob("*.wav"))
    assert corrected(launch(tmp_path / "w.msid")) == ["Birch", "Larch"]


def test_corrections_to_a_mixed_sound_come_back_with_it_after_a_crash(launch, talk):
    app = launch()
    app.models.mixer.change(delay=9.0)
    app.finish_jobs().models.editor.select((0.5, 1.5))
    app.models.editor.give_to("Elm")
    seconds = app.source.recording.seconds
    app.window.shut_down()
    app = launch().pick("Unsaved corrections", "a sound from the Mixer")
    assert (corrected(app), app.source.recording.seconds) == (["Elm"], seconds)


def test_corrections_go_with_a_take_into_its_file(launch, bank_path, talk, tmp_path):
    take = takes.Take(RATE)
    take.write(Recording.load(talk.path).samples())
    take.close()
    app = give(launch(take.path, bank_path).finish_jobs(), talk.truth[0], "Birch").command(LEARN)
    with app.meet(choose_file(tmp_path / "kept.wav")):
        app.command("Save")
    app.window.shut_down()
    app = launch(tmp_path / "kept.wav", bank_path)
    assert corrected(app) == ["Birch"] and "learnt already" in app.command(LEARN).notices


def test_an_older_workspace_replaces_corrections_only_when_asked(app, talk, tmp_path):
    save_as(give(app, talk.truth[0], "Birch"), tmp_path / "old.msid")
    save_as(give(app, talk.truth[1], "Larch"), tmp_path / "new.msid")
    assert corrected(open_file(give(app, talk.truth[2], "Larch"), tmp_path / "old.msid")) == ["Birch", "Larch", "Larch"]
    app.models.notices.dismiss("news")
    app.until(lambda: "Yours are still shown" in app.notices, 5)
    assert corrected(app.press("Use the saved ones")) == ["Birch"]
    assert corrected(app.key(Qt.Key.Key_Z, CTRL)) == ["Birch", "Larch", "Larch"]


def test_a_second_windows_save_asks_before_it_replaces_corrections(app, launch, talk, tmp_path):
    path = tmp_path / "w.msid"
    second = launch(save_as(app, path) and path).finish_jobs()
    give(app, talk.truth[0], "Birch").command("Save")
    give(second, talk.truth[1], "Larch")
    with second.meet(click("Cancel", about="other corrections")):
        second.command("Save")
    assert [turn.speaker for turn in open_workspace(path).edits.named.corrections] == ["Birch"]
    with second.meet(click("Combine them")):
        second.command("Save")
    assert [turn.speaker for turn in open_workspace(path).edits.named.corrections] == ["Birch", "Larch"]
    assert list(user_file("corrections").iterdir()) == []


def test_a_moved_recording_is_located_and_another_under_its_name_inherits_nothing(
    app, launch, sound, other_sound, bank_path, talk, tmp_path
):
    save_as(give(app, talk.truth[0], "Birch"), tmp_path / "w.msid")
    moved = sound.rename(tmp_path / "moved.wav")
    later = launch(tmp_path / "w.msid")
    assert "isn’t there" in later.notices
    other_sound.rename(sound)
    assert corrected(open_file(app, sound)) == [] and corrected(open_file(app, moved)) == ["Birch"]

    assert corrected(open_file(later, tmp_path / "w.msid")) == [] and "another recording" in later.notices
    with later.meet(choose_file(moved)):
        later.press("Locate the recording…")
    assert corrected(later.command("Save")) == ["Birch"] and open_workspace(tmp_path / "w.msid").recording == moved


def test_a_workspace_whose_bank_has_moved_still_shows_its_corrections(app, launch, bank_path, talk, tmp_path):
    save_as(give(app, talk.truth[0], "Birch"), tmp_path / "w.msid").window.shut_down()
    moved = bank_path.rename(tmp_path / "moved")
    app = launch(tmp_path / "w.msid")
    assert (corrected(app), app.scoring.bank.path) == (["Birch"], DEMO_BANK)
    app.reply(folder=moved).press("Locate the bank…").settle()
    assert (corrected(app), app.scoring.bank.path) == (["Birch"], moved)


def test_a_rename_in_another_bank_leaves_corrections_alone(app, bank_path, talk, tmp_path):
    other = msid_core.add_speech(tmp_path / "other", {"Birch": [sentence("Elm/1")]}).path
    assert corrected(open_file(give(app, talk.truth[0], "Birch"), other)) == ["Birch"]
    with app.meet(click("Cancel", about="already has Birch")):
        app.command(LEARN)
    app.models.banks.rename("Birch", "Eve")
    assert corrected(app.settle()) == ["Birch"] and clip_counts(other) == {"Eve": 1}
    open_file(app, bank_path).models.banks.rename("Birch", "Bea")
    assert corrected(open_file(app.settle(), other)) == ["Bea"]


def test_renames_keep_ticks_and_make_no_duplicate_even_while_closed(app, launch, bank_path, talk, tmp_path):
    app.panels.speakers.list.topLevelItem(FOUR.index("Larch")).setCheckState(0, Qt.CheckState.Unchecked)
    app.models.banks.rename("Larch", "Lars")
    assert app.settle().scoring.parameters.only == ("Alder", "Birch", "Hazel")
    save_as(give(app.finish_jobs(), talk.truth[1], "Hazel"), tmp_path / "w.msid").window.shut_down()
    msid_core.rename_speaker(bank_path, "Hazel", "Hannah")
    app = launch(tmp_path / "w.msid").command(LEARN)
    assert clip_counts(bank_path) == {"Alder": 1, "Birch": 1, "Hannah": 2, "Lars": 1}
    assert app.scoring.parameters.only == ("Alder", "Birch", "Hannah")


def test_learn_adds_nothing_twice_after_a_relaunch_and_says_what_it_takes_back(app, launch, bank_path, talk, tmp_path):
    save_as(give(app, talk.truth[0], "Birch"), tmp_path / "w.msid").command(LEARN).window.shut_down()
    app = launch(tmp_path / "w.msid").finish_jobs()
    assert "learnt already" in app.command(LEARN).notices and clip_counts(bank_path)["Birch"] == 2
    give(app, talk.truth[0], "Alder").command(LEARN)
    assert clip_counts(bank_path) == {"Alder": 2, "Birch": 1, "Hazel": 1, "Larch": 1}
    app.until(lambda: f"Took back {talk.truth[0].seconds:.1f} s from Birch" in app.notices, 5)


@pytest.mark.parametrize("turned_on_again", [False, True])
def test_learn_leaves_out_overlap_that_the_timeline_hides(launch, bank_path, tmp_path, turned_on_again):
    samples, interjection = conversation(1)[0].copy(), sentence("Hazel/3").samples()
    samples[3 * RATE : 3 * RATE + len(interjection)] += interjection
    app = launch(write(tmp_path / "overlap.wav", samples), bank_path).finish_jobs()
    overlap = app.timeline.value.crop(0, 7).overlap()
    assert total(overlap) > 0.5 and not app.command("Turns may overlap").finish_jobs().timeline.value.overlap()
    give(app, Turn("Alder", 0, 7), "Alder")
    if turned_on_again:
        app.command("Turns may overlap")
    *_, origin = app.command(LEARN).scoring.bank.speaker("Alder").origins.values()
    assert list(origin.spans) == intersection([(0, 7)], gaps(overlap))


def test_a_launch_reopens_the_last_bank(launch, tmp_path):
    app = launch()
    app.models.banks.add_speech("Elm", [ELM])
    own = app.settle().scoring.bank.path
    assert app.command("Lessons").window.close()
    app = launch()
    assert (app.scoring.bank.path, app.scoring.bank.names) == (own, ("Elm",))
    assert app.command("Open the demo").window.close()
    app = launch()
    assert app.scoring.bank.synthetic and open_file(app, own).window.close()
    (own / "bank.json").write_text("{")
    app = launch()
    assert app.scoring.bank.synthetic and "damaged" in app.notices
