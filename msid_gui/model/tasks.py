"""Work off the window's thread: a worker for the newest request, and long jobs with progress."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from msid_core.errors import Cancelled
from msid_core.parallel import yield_to_interaction
from msid_gui.model.notices import Notices

Value = TypeVar("Value")

_UPDATE_SECONDS = 0.3
_MOST_JOBS = 16


class Task:
    """The handle that running work uses to report to the window's thread."""

    def __init__(self, post: Callable[[Callable[[], object]], None], title: str = "") -> None:
        self.title = title
        self.fraction, self.step = 0.0, ""
        self.started = time.monotonic()
        self.is_cancelled = False
        self.is_abandoned = False
        self.is_paused = False
        self._post = post
        self._last_update = 0.0

    def progress(self, fraction: float, step: str) -> None:
        while self.is_paused and not self.is_cancelled:
            time.sleep(0.05)
            self.started += 0.05
        if self.is_cancelled:
            raise Cancelled
        self.fraction, self.step = fraction, step

    def deliver(self, receive: Callable[[Value], object], value: Value) -> None:
        self._post(lambda: None if self.is_abandoned else receive(value))

    def update_is_due(self) -> bool:
        """True a few times a second, for work that shows partial results."""
        if time.monotonic() - self._last_update < _UPDATE_SECONDS:
            return False
        self._last_update = time.monotonic()
        return True

    def cancel(self) -> None:
        """Stop at the next report of progress. Work that finishes anyway still delivers."""
        self.is_cancelled = True

    def abandon(self) -> None:
        """Cancel, and drop whatever is still to be delivered."""
        self.is_cancelled = self.is_abandoned = True

    @property
    def seconds_left(self) -> float | None:
        elapsed = time.monotonic() - self.started
        return elapsed * (1 - self.fraction) / self.fraction if self.fraction > 0 and elapsed > 1 else None


class _Runner(QObject):
    changed = Signal()
    _posted = Signal(object)

    def __init__(self, notices: Notices) -> None:
        super().__init__()
        self.tasks: list[Task] = []
        """Those whose end the window's thread hasn't seen yet."""
        self._notices = notices
        self._is_closed = False
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def _call(self, function: Callable[[], object]) -> None:
        function()

    def _submit(self, pool: ThreadPoolExecutor, title: str, work: Callable[[Task], object]) -> tuple[Task, Future[Any]]:
        task = Task(self._posted.emit, title)
        if self._is_closed:
            return task, Future()
        self.tasks.append(task)
        future = pool.submit(self._run, task, work)
        future.add_done_callback(lambda _: self._posted.emit(partial(self._end, task)))
        self.changed.emit()
        return task, future

    def _run(self, task: Task, work: Callable[[Task], object]) -> None:
        try:
            work(task)
        except Cancelled:
            pass
        except Exception as error:
            task.deliver(self._notices.report, error)

    def _end(self, task: Task) -> None:
        self.tasks.remove(task)
        self.changed.emit()

    def abandon_all(self) -> None:
        for task in self.tasks:
            task.abandon()

    def _close(self, *pools: ThreadPoolExecutor) -> None:
        self._is_closed = True
        self.abandon_all()
        for pool in pools:
            pool.shutdown(cancel_futures=True)


class Worker(_Runner):
    """One request at a time. The newest replaces any that waits, and cancels one that reports progress."""

    def __init__(self, notices: Notices, *, background: bool = False) -> None:
        super().__init__(notices)
        self._pool = ThreadPoolExecutor(1, "msid-worker", yield_to_interaction if background else None)
        self._newest: Future[Any] = Future()

    def request(self, work: Callable[[Task], object]) -> None:
        self._newest.cancel()
        for task in self.tasks:
            task.cancel()
        _, self._newest = self._submit(self._pool, "", work)

    def close(self) -> None:
        self._close(self._pool)


class Jobs(_Runner):
    """Long work that the user can see and cancel."""

    def __init__(self, notices: Notices) -> None:
        super().__init__(notices)
        self._pool = ThreadPoolExecutor(_MOST_JOBS, "msid-job")
        self._queue = ThreadPoolExecutor(1, "msid-queue")
        self._by_topic: dict[str, Task] = {}
        self._last_in_turn: Task | None = None

    @property
    def has_queue(self) -> bool:
        return self._last_in_turn in self.tasks

    def start(
        self,
        title: str,
        work: Callable[[Task], Value],
        done: Callable[[Value], object] = lambda value: None,
        *,
        topic: str | None = None,
        in_turn: bool = False,
    ) -> Task:
        """A job abandons the last one on its `topic`. Those `in_turn` run one after another."""
        task, _ = self._submit(self._queue if in_turn else self._pool, title, lambda t: t.deliver(done, work(t)))
        if in_turn:
            self._last_in_turn = task
        if topic:
            self.abandon(topic)
            self._by_topic[topic] = task
        return task

    def running(self, topic: str) -> Task | None:
        task = self._by_topic.get(topic)
        return task if task in self.tasks else None

    def abandon(self, *topics: str) -> None:
        for topic in topics:
            if task := self._by_topic.pop(topic, None):
                task.abandon()

    def close(self) -> None:
        self._close(self._pool, self._queue)


def debounce(parent: QObject, milliseconds: int, action: Callable[[], object]) -> QTimer:
    """A timer that acts once its `start` has not been called for a while."""
    timer = QTimer(parent, singleShot=True, interval=milliseconds)
    timer.timeout.connect(action)
    return timer
