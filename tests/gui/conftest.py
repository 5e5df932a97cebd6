import gc
import logging
import sys
import threading

import pytest

from msid_gui.window import Window
from tests.gui.driver import Driver
from tests.gui.virtual_mic import VirtualMicrophone


@pytest.fixture
def launch(qtbot, monkeypatch, caplog):
    """Opens real windows. An unexpected error or a leaked thread fails the test."""
    drivers = []

    def open_window(path=None, bank=None, *, train=False):
        window = Window()
        if not train:
            window.models.banks.train = lambda: None
        monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: window.models.notices.report(error))
        window.show()
        window.activateWindow()
        window.start(path, bank)
        drivers.append(Driver(window, qtbot))
        return drivers[-1].settle()

    # As in the app, widgets are never collected on a worker's thread.
    gc.disable()
    yield open_window
    for driver in drivers:
        driver.window.close()
        driver.window.deleteLater()
    qtbot.wait(1)
    gc.collect()
    gc.enable()
    assert [each.exc_text or each.message for each in caplog.get_records("call") if each.levelno >= logging.ERROR] == []
    assert [
        each.name for each in threading.enumerate() if each.name.startswith("msid") and "kernel" not in each.name
    ] == []


@pytest.fixture
def app(launch):
    return launch()


@pytest.fixture
def microphone():
    if reason := VirtualMicrophone.unavailable():
        pytest.skip(reason)
    with VirtualMicrophone() as virtual:
        yield virtual
