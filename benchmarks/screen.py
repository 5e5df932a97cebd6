"""The real window, with a record of when it paints and how long its thread is held up."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QGraphicsView, QWidget

from msid_gui.app import launch


class Screen(QObject):
    def __init__(self, path: Path | None = None, bank: Path | None = None) -> None:
        self.application = QApplication([])
        super().__init__()
        self.window = launch(path, bank)
        sys.excepthook = sys.__excepthook__  # The window's own would hide a benchmark's failure in a notice.
        self.models = models = self.window.models
        self.source, self.scoring, self.timeline = models.source, models.scoring, models.timeline
        self.longest_stall = 0.0
        self.on_frame: Callable[[set[str]], object] = lambda painted: None
        """Called when a repaint has finished, with the names of the parts in it."""
        pages = self.window.pages
        plots = pages.page("mixture")
        assert isinstance(plots, QGraphicsView)
        self._parts = {
            plots.viewport(): "plots",
            pages.rankings.candidates: "candidates",
            pages.rankings.pairs: "pairs",
            pages.conversation.timeline.lanes: "lanes",
            pages.live.sound: "live",
        }
        self._painted: set[str] = set()
        for widget in (self.window, *self._parts):
            widget.installEventFilter(self)
        self.wait(lambda: (self.scoring.result or self.timeline.value) and self.models.is_settled)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and isinstance(watched, QWidget) and watched in self._parts:
            self._painted.add(self._parts[watched])
        elif event.type() == QEvent.Type.UpdateRequest and watched is self.window:
            self.window.event(event)
            painted, self._painted = self._painted, set()
            self.on_frame(painted)
            return True
        return False

    def wait(self, condition: Callable[[], object], poll_ms: int = 4, seconds: float = 120) -> None:
        loop, timer = QEventLoop(), QTimer(interval=poll_ms, timerType=Qt.TimerType.PreciseTimer)
        started = last = time.perf_counter()

        def poll() -> None:
            nonlocal last
            self.longest_stall, last = max(self.longest_stall, time.perf_counter() - last), time.perf_counter()
            if condition() or last - started > seconds:
                loop.quit()

        timer.timeout.connect(poll)
        timer.start()
        loop.exec()
        timer.stop()
        if problem := self.models.notices.by_topic.get("error"):
            raise RuntimeError(problem.text)

    def ms_to_repaint(self, part: str, act: Callable[[], object]) -> float:
        frames: list[float] = []
        self.on_frame = lambda painted: frames.append(time.perf_counter()) if part in painted else None
        started = time.perf_counter()
        act()
        self.wait(lambda: frames, seconds=10)
        return 1000 * (frames[0] - started)

    def pause(self, seconds: float) -> None:
        self.wait(lambda: False, seconds=seconds)
