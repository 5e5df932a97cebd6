"""Seeded random use of the window. MSID_RANDOM_ACTIONS=2000 runs the long version."""

import os
import random
import shutil

import pytest
from PySide6.QtWidgets import QDialog

from msid_core import analyse, limits
from msid_core.explain.words import headline
from msid_gui.places import DEMO_BANK, DEMO_SENTENCES
from tests.sounds import conversation, write

ACTIONS = int(os.environ.get("MSID_RANDOM_ACTIONS", "200"))
_PER_WINDOW = 100
_LEFT_OUT = ("Quit", "Download real voices…")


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
    assert app.headline == headline(expected)
    if app.rankings.isVisible():
        assert [bar.label for bar in app.rankings.candidates.bars] == [each.speaker for each in expected.candidates]


@pytest.mark.parametrize("seed", range(max(1, ACTIONS // _PER_WINDOW)))
def test_random_use_ends_with_no_crash_hang_or_stale_result(
    microphone, launch, seed, bank_path, corpus_folder, voices, tmp_path
):
    dice, app = random.Random(seed), launch(train=True)
    models, window, controls = app.models, app.window, app.controls
    (tmp_path / "bad.wav").write_text("no")
    sounds = [*corpus_folder.rglob("*.wav"), write(tmp_path / "long.wav", conversation(4)[0]), tmp_path / "bad.wav"]
    folders = [corpus_folder, shutil.copytree(voices, tmp_path / "voices"), bank_path, DEMO_BANK]
    window.dialogs.file = lambda *_: dice.choice(sounds)
    window.dialogs.files = lambda *_: [dice.choice(sorted(DEMO_SENTENCES.rglob("*.ogg")))]
    window.dialogs.folder = lambda *_: dice.choice(folders)
    window.dialogs.text = lambda *_: dice.choice(["Alder", "新", "", None])
    window.dialogs.ask = lambda title, question, *answers: dice.choice([*answers, None])
    window.dialogs.destination = lambda title, name, kinds=("",): (
        tmp_path / f"{dice.random()}"[2:] / f"a{dice.choice(list(kinds))}"
    )
    commands = [action for action in window.actions() if action.text() not in _LEFT_OUT]

    def drag():
        slider = dice.choice(
            [controls.lambda_, controls.gamma, controls.lowest, controls.highest, app.panels.mixer.tmr]
        ).slider
        for _ in range(4):
            slider.setValue(dice.randint(0, slider.maximum()))

    actions = [
        *[lambda: dice.choice(commands).trigger()] * 6,
        *[drag, lambda: window.files.open(dice.choice(sounds))] * 2,
        lambda: window.files.open(dice.choice(folders)),
        lambda: app.source.select((dice.uniform(0, 3), dice.uniform(0, 3))),
        lambda: models.jobs.tasks and dice.choice(models.jobs.tasks).cancel(),
        lambda: app.rankings.pairs.bars and app.rankings.pairs.chosen.emit(0),
        lambda: models.focus.point_at(dice.uniform(0, 3)),
        lambda: app.scoring.bank.names and models.banks.remove(dice.choice(app.scoring.bank.names)),
        lambda: models.corpus.mixtures and app.scoring.bank.names and models.tuner.sweep("paper", 1),
        lambda: [dialog.close() for dialog in window.findChildren(QDialog)],
    ]
    for step in range(1, _PER_WINDOW + 1):
        dice.choice(actions)()
        app.qtbot.wait(dice.choice([0, 1, 5, 30]))
        if step % 20 == 10:
            models.capture.stop()
            assert_fresh(app.settle())
    # The fixture now closes the window in the middle of whatever is running.
