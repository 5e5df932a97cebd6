"""Seeded random use of the window. MSID_RANDOM_ACTIONS=2000 runs the long version."""

import os
import random
import shutil

import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog

from msid_core import analyse, limits, open_bank, timeline
from msid_core.explain.words import headline
from msid_core.timelines.spans import union
from msid_gui.model import playback
from msid_gui.places import DEMO_BANK, DEMO_SENTENCES
from tests.gui.driver import SilentPlayer
from tests.sounds import FOUR, conversation, write

ACTIONS = int(os.environ.get("MSID_RANDOM_ACTIONS", "100"))
_PER_WINDOW = 100
CTRL = Qt.KeyboardModifier.ControlModifier
_LEFT_OUT = ("Quit", "Download real voices…", "Score any pair…")


def assert_fresh(app):
    """What is on screen is what the core gives for the current sound, bank, selection and parameters."""
    source, scoring = app.source, app.scoring
    start, stop = source.selection or (0, source.recording.seconds if source.recording else 0)
    if not (scoring.inputs and stop - start <= limits.LONG_SECONDS):
        assert scoring.result is None
        return
    analysis = analyse(*scoring.inputs, start, stop)
    expected = (analysis.identify_fully if scoring.result.full else analysis.identify)(scoring.parameters)
    assert scoring.result.to_json() == expected.to_json()
    assert app.timeline.is_conversation or app.headline == headline(expected)
    if app.rankings.isVisible():
        assert [bar.label for bar in app.rankings.candidates.bars] == [each.speaker for each in expected.candidates]


def correct_at_random(app, dice):
    """A click or a drag in the lanes, then one of the timeline's keys."""
    lanes = app.pages.conversation.timeline.lanes
    if lanes.isVisible():
        start = QPoint(dice.randrange(lanes.width()), dice.randrange(lanes.height()))
        stop = start + QPoint(dice.randint(-60, 60), dice.randint(-40, 40)) * dice.randint(0, 1)
        app.qtbot.mousePress(lanes, Qt.MouseButton.LeftButton, pos=start)
        app.qtbot.mouseMove(lanes, stop)
        app.qtbot.mouseRelease(lanes, Qt.MouseButton.LeftButton, pos=stop)
        app.qtbot.keyClick(lanes, dice.choice([*"asc12nod", Qt.Key.Key_Delete]))


def speech_by_name(turns):
    return {speaker: union((t.start, t.stop) for t in own) for speaker, own in turns.by_speaker.items()}


def test_random_corrections_are_kept_and_can_all_be_undone(launch, talk, bank_path, monkeypatch):
    monkeypatch.setattr(playback, "Player", SilentPlayer)
    dice, app = random.Random(0), launch(talk.path, bank_path).finish_jobs()
    history, banks = app.models.history, app.models.banks

    def rename():
        banks.rename(dice.choice(app.scoring.bank.names), f"Name {dice.random()}")
        app.settle()

    def undo_or_redo():
        app.key(Qt.Key.Key_Z, dice.choice([CTRL, CTRL | Qt.KeyboardModifier.ShiftModifier]))

    actions = [
        *[lambda: correct_at_random(app, dice)] * 12,
        *[undo_or_redo] * 2,
        lambda: app.controls.gamma.slider.setValue(dice.randrange(10, 40)),
        lambda: app.models.focus.zoom(dice.choice([0.5, 2])),
        rename,
    ]
    for _ in range(ACTIONS):
        dice.choice(actions)()
        app.qtbot.wait(dice.choice([0, 5]))
    corrected = speech_by_name(app.finish_jobs().timeline.value)
    edits, computed = app.timeline.annotations.edits.named, timeline(*app.scoring.inputs, app.scoring.parameters)
    assert speech_by_name(computed) != corrected == speech_by_name(computed.with_edits_of(edits))
    steps = len(history.done)
    assert steps > 10
    for _ in range(steps):
        app.key(Qt.Key.Key_Z, CTRL)
    assert open_bank(bank_path).names == FOUR and not app.finish_jobs().timeline.value.edited_spans
    assert speech_by_name(app.timeline.value) == speech_by_name(timeline(*app.scoring.inputs, app.scoring.parameters))
    for _ in range(steps):
        app.key(Qt.Key.Key_Z, CTRL | Qt.KeyboardModifier.ShiftModifier)
    assert speech_by_name(app.finish_jobs().timeline.value) == corrected


@pytest.mark.parametrize("seed", range(max(1, ACTIONS // _PER_WINDOW)))
def test_random_use_ends_with_no_crash_hang_or_stale_result(
    microphone, launch, seed, bank_path, corpus_folder, voices, talk, tmp_path
):
    dice, app = random.Random(seed), launch(train=True)
    models, window, controls = app.models, app.window, app.controls
    (tmp_path / "bad.wav").write_text("no")
    sounds = [
        *corpus_folder.rglob("*.wav"),
        *[talk.path] * 3,
        write(tmp_path / "long.wav", conversation(4)[0]),
        tmp_path / "bad.wav",
    ]
    folders = [corpus_folder, shutil.copytree(voices, tmp_path / "voices"), bank_path, DEMO_BANK]
    window.flows.dialogs.file = lambda *_: dice.choice(sounds)
    window.flows.dialogs.files = lambda *_: [dice.choice(sorted(DEMO_SENTENCES.rglob("*.ogg")))]
    window.flows.dialogs.folder = lambda *_: dice.choice(folders)
    window.flows.dialogs.text = lambda *_: dice.choice(["Alder", "新", "", None])
    window.flows.dialogs.ask = lambda title, question, *answers: dice.choice([*answers, None])
    window.flows.dialogs.destination = lambda title, name, kinds=("",): (
        tmp_path / f"{dice.random()}"[2:] / f"a{dice.choice(list(kinds))}"
    )
    commands = [action for action in window.actions() if action.text() not in _LEFT_OUT]

    # A modal dialog, such as the export's preview, holds up this loop until it is closed.
    closer = QTimer(window, interval=200)
    closer.timeout.connect(lambda: (modal := QApplication.activeModalWidget()) and modal.close())
    closer.start()

    def drag():
        slider = dice.choice([controls.lambda_, controls.gamma, controls.gains, app.panels.mixer.tmr]).slider
        for _ in range(4):
            slider.setValue(dice.randint(0, slider.maximum()))

    actions = [
        *[lambda: dice.choice(commands).trigger()] * 6,
        *[drag, lambda: window.flows.files.open(dice.choice(sounds))] * 2,
        lambda: window.flows.files.open(dice.choice(folders)),
        lambda: correct_at_random(app, dice),
        lambda: app.source.select((dice.uniform(0, 3), dice.uniform(0, 3))),
        lambda: models.jobs.tasks and dice.choice(models.jobs.tasks).cancel(),
        lambda: app.rankings.isVisible() and app.rankings.pairs.bars and app.rankings.pairs.chosen.emit(0),
        lambda: models.focus.point_at(dice.uniform(0, 3)),
        lambda: app.scoring.bank.names and models.banks.remove(dice.choice(app.scoring.bank.names)),
        lambda: models.corpus.mixtures and app.scoring.bank.names and models.tuner.sweep(),
        lambda: [dialog.close() for dialog in window.findChildren(QDialog)],
    ]
    for step in range(1, _PER_WINDOW + 1):
        dice.choice(actions)()
        app.qtbot.wait(dice.choice([0, 1, 5, 30]))
        if step % 20 == 10:
            models.capture.stop()
            assert_fresh(app.settle())
    # The fixture now closes the window in the middle of whatever is running.
