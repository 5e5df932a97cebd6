import gc
import logging
import sys
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from msid_core import Recording
from msid_core.timelines.timeline import Turn
from msid_gui.model import playback
from msid_gui.places import DEMO_SENTENCES
from msid_gui.window import Window
from tests.gui.driver import Driver, SilentPlayer
from tests.gui.virtual_mic import VirtualMicrophone
from tests.sounds import RATE, write


@pytest.fixture
def launch(qtbot, monkeypatch, caplog):
    """Opens real windows. An unexpected error or a leaked thread fails the test."""
    drivers = []

    def open_window(path=None, bank=None, *, train=False):
        """With `train="quick"`, new speakers get their own files, but the bank's long training is left out."""
        window = Window()
        if train is not True:
            window.models.banks.train = lambda: None
        if not train:
            window.models.banks._fit_quickly = lambda bank, progress: bank
        monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: window.models.notices.report(error))
        window.resize(1280, 720)
        window.panels.draw()
        window.show()
        window.activateWindow()
        window.start(path, bank)
        drivers.append(Driver(window, qtbot))
        return drivers[-1].settle()

    # As in the app, widgets are never collected on a worker's thread.
    gc.disable()
    yield open_window
    for driver in drivers:
        driver.window.shut_down()
        driver.window.deleteLater()
    qtbot.wait(1)
    gc.collect()
    if not gc.get_freeze_count():
        gc.freeze()  # Later collections then skip the libraries' objects, which take a third of a second to walk.
    gc.enable()
    assert [each.exc_text or each.message for each in caplog.get_records("call") if each.levelno >= logging.ERROR] == []
    assert [
        each.name for each in threading.enumerate() if each.name.startswith("msid") and "kernel" not in each.name
    ] == []


@pytest.fixture
def app(launch):
    return launch()


@pytest.fixture(scope="session")
def talk(tmp_path_factory):
    """Alder and Hazel take three turns each."""
    pieces, truth = [], []
    for number in (1, 2, 3):
        for name in ("Alder", "Hazel"):
            sentence = Recording.load(DEMO_SENTENCES / name / f"{number}.ogg")
            start = sum(map(len, pieces)) / RATE + 0.8
            pieces += [np.zeros(round(0.8 * RATE), np.float32), sentence.samples()]
            truth.append(Turn(name, start, start + sentence.seconds))
    return SimpleNamespace(
        path=write(tmp_path_factory.mktemp("talk") / "talk.wav", np.concatenate(pieces)), truth=truth
    )


@pytest.fixture
def players(monkeypatch):
    """Stands in for the speakers, and lists what was played."""
    made = []
    monkeypatch.setattr(playback, "Player", lambda *given: made.append(SilentPlayer(*given)) or made[-1])
    return made


@pytest.fixture
def microphone():
    if reason := VirtualMicrophone.unavailable():
        pytest.skip(reason)
    with VirtualMicrophone() as virtual:
        yield virtual
