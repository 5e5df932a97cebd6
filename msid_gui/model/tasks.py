"""Work off the window's thread: a worker for the newest request, and long jobs with progress."""

import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from msid_core.errors import Cancelled
from msid_core.parallel import interruptible, use_one_core
from msid_gui.model.notices import Notices

_UPDATE_SECONDS = 0.3
_MAX_JOBS = 16


class Task:
    """The handle that running work uses to report to the window's thread."""

    def __init__(self, post: Callable[[Callable[[], object]], None], title: str = "") -> None:
        self.title = title
        self.fraction, self.step = 0.0, ""
        self.started = time.monotonic()
        self.is_cancelled = False
        self.is_abandoned = False
        self.has_failed = False
        self._post = post
        self._last_update = 0.0

    def progress(self, fraction: float, step: str) -> None:
        self.stop_if_cancelled()
        self.fraction, self.step = fraction, step

    def stop_if_cancelled(self) -> None:
        if self.is_cancelled:
            raise Cancelled

    def stop_if_abandoned(self) -> None:
        if self.is_abandoned:
            raise Cancelled

    def deliver[Value](self, receive: Callable[[Value], object], value: Value) -> None:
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
            task.stop_if_cancelled()  # A task cancelled while it waited never runs.
            with interruptible(task.stop_if_abandoned):
                work(task)
        except Cancelled:
            pass
        except Exception as error:
            task.has_failed = True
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


def yield_to_interaction() -> None:
    use_one_core()
    _lower_priority()


def _lower_priority() -> None:
    """Only on Linux is a priority the thread's own. It passes to the threads that this one starts."""
    if sys.platform == "linux":
        os.nice(10)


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
        self._pools = [ThreadPoolExecutor(_MAX_JOBS, "msid-job", _lower_priority)]

    def start[Value](
        self,
        title: str,
        work: Callable[[Task], Value],
        done: Callable[[Value], object] = lambda value: None,
        pool: ThreadPoolExecutor | None = None,
    ) -> Task:
        """`work` runs on another thread, and `done` receives its value on the window's."""
        return self._submit(pool or self._pools[0], title, lambda task: task.deliver(done, work(task)))[0]

    def add_pool(self, threads: int) -> ThreadPoolExecutor:
        self._pools.append(ThreadPoolExecutor(threads, "msid-job"))
        return self._pools[-1]

    def close(self) -> None:
        self._close(*self._pools)


class JobSlot:
    """At most one job: starting another abandons the last. An urgent one runs at the window's own priority."""

    def __init__(self, jobs: Jobs, *, is_urgent: bool = False) -> None:
        self._jobs = jobs
        self._pool = jobs.add_pool(_MAX_JOBS) if is_urgent else None
        self.task: Task | None = None

    @property
    def is_running(self) -> bool:
        return self.task in self._jobs.tasks

    def start[Value](self, title: str, work: Callable[[Task], Value], done: Callable[[Value], object]) -> None:
        self.abandon()
        self.task = self._jobs.start(title, work, done, self._pool)

    def abandon(self) -> None:
        if self.task:
            self.task.abandon()
        self.task = None


class JobQueue:
    """Jobs that run one after another, and never wait for those outside this queue."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs, self._pool = jobs, jobs.add_pool(1)
        self._started: list[Task] = []

    @property
    def tasks(self) -> list[Task]:
        return [task for task in self._started if task in self._jobs.tasks]

    def start[Value](self, title: str, work: Callable[[Task], Value], done: Callable[[Value], object]) -> Task:
        self._started = [*self.tasks, self._jobs.start(title, work, done, self._pool)]
        return self._started[-1]


def debounce(parent: QObject, milliseconds: int, action: Callable[[], object]) -> QTimer:
    """A timer that acts once its `start` has not been called for a while."""
    timer = QTimer(parent, singleShot=True, interval=milliseconds)
    timer.timeout.connect(action)
    return timer
