"""Starting the window's process."""

import ctypes
import gc
import logging
import os
import signal
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from msid_core.errors import MsidError
from msid_gui.model.notices import LOG_FILE
from msid_gui.places import user_file
from msid_gui.window import Window

_COLLECT_MS = 500
_TRIM_MS = 500
_YOUNG_OBJECTS = 2000
_FULL_COLLECTION_EVERY = 40
# Options from glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_M_ARENA_MAX = -8


def run(path: Path | None, bank: Path | None) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise MsidError("the window needs a display; “msid --help” lists the commands that don't")
    application = QApplication(["msid"])
    window = launch(path, bank)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    return application.exec()


def launch(path: Path | None = None, bank: Path | None = None) -> Window:
    """Show the window, with the process set up so that its thread stays responsive."""
    log = RotatingFileHandler(user_file(LOG_FILE), maxBytes=1 << 20, backupCount=1, encoding="utf-8", delay=True)
    log.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logging.getLogger("msid").addHandler(log)
    # Each call from Qt into Python waits this long for a busy worker to hand over the GIL.
    sys.setswitchinterval(0.0002)

    window = Window()
    sys.excepthook = lambda kind, error, trace: window.models.notices.report(error)
    _collect_garbage_on_this_thread(window)
    _return_freed_memory_during_jobs(window)
    window.show()
    # Painted first, since loading the kernels would hold the GIL against it.
    QApplication.processEvents()
    QTimer.singleShot(0, window, lambda: window.start(path, bank))
    return window


def _return_freed_memory_during_jobs(window: Window) -> None:
    """glibc keeps what each thread has freed, which adds over 100 MB to the peak for an hour's recording."""
    if sys.platform == "linux" and hasattr(glibc := ctypes.CDLL(None), "malloc_trim"):
        # With one arena, a thread can use what another has freed.
        glibc.mallopt(_M_ARENA_MAX, 1)
        # Large arrays go straight back to the system, and small ones don't.
        glibc.mallopt(_M_MMAP_THRESHOLD, 4 << 20)
        glibc.mallopt(_M_TRIM_THRESHOLD, 32 << 20)
        timer = QTimer(window, interval=_TRIM_MS)
        timer.timeout.connect(lambda: glibc.malloc_trim(0) if window.models.jobs.tasks else None)
        timer.start()


def _collect_garbage_on_this_thread(window: Window) -> None:
    """Qt crashes when a worker's collection destroys a widget, and a walk over numba's objects stalls the window."""
    gc.disable()
    scoring = window.models.scoring

    def freeze_once() -> None:
        """By the first answer the libraries and kernels have loaded, and their objects are there to stay."""
        if scoring.result:
            scoring.result_changed.disconnect(freeze_once)
            gc.freeze()

    def collect() -> None:
        young, middle, _ = gc.get_count()
        if young > _YOUNG_OBJECTS:
            gc.collect(2 if middle > _FULL_COLLECTION_EVERY else 0)

    scoring.result_changed.connect(freeze_once)
    timer = QTimer(window, interval=_COLLECT_MS)
    timer.timeout.connect(collect)
    timer.start()
