import threading

import pytest

from msid_core.errors import FileError
from msid_gui.model.notices import Notices
from msid_gui.model.tasks import JobQueue, Jobs, JobSlot, Worker


@pytest.fixture
def notices():
    return Notices()


@pytest.fixture
def gate():
    """Holds work back until it is set."""
    return threading.Event()


@pytest.fixture
def jobs(qtbot, notices, gate):
    made = Jobs(notices)
    yield made
    gate.set()
    made.close()


def test_a_queue_keeps_its_order_and_skips_a_cancelled_job(qtbot, jobs, gate):
    queue, ran, delivered = JobQueue(jobs), [], []
    for name in "abc":
        queue.start(name, lambda task: gate.wait(30) and (ran.append(task.title) or task.title), delivered.append)
    queue.tasks[1].cancel()
    gate.set()
    qtbot.waitUntil(lambda: not queue.tasks)
    assert ran == delivered == ["a", "c"]


def test_one_queue_never_waits_for_another(qtbot, jobs, gate):
    slow, quick, delivered = JobQueue(jobs), JobQueue(jobs), []
    slow.start("Enrolling", lambda task: gate.wait(30), delivered.append)
    quick.start("Saving", lambda task: "saved", delivered.append)
    qtbot.waitUntil(lambda: not quick.tasks)
    assert (delivered, len(slow.tasks)) == (["saved"], 1)


def test_a_slot_drops_the_value_and_the_error_of_the_job_it_replaced(qtbot, jobs, notices, gate):
    slot, delivered, running = JobSlot(jobs), [], threading.Semaphore(0)
    for value in (lambda: "stale", lambda: 1 / 0, lambda: "fresh"):
        slot.start("", lambda task, value=value: running.release() or (gate.wait(30) and value()), delivered.append)
        assert running.acquire(timeout=30) and slot.is_running
    gate.set()
    qtbot.waitUntil(lambda: not jobs.tasks)
    assert (delivered, notices.shown, slot.is_running) == (["fresh"], None, False)


def test_a_failure_is_reported_and_the_queue_goes_on(qtbot, jobs, notices):
    def fail(task):
        raise FileError("The disk is full")

    queue, delivered = JobQueue(jobs), []
    queue.start("", fail, delivered.append)
    queue.start("", lambda task: threading.current_thread(), delivered.append)
    qtbot.waitUntil(lambda: not queue.tasks)
    assert notices.by_topic["error"].text == "The disk is full"
    assert len(delivered) == 1 and delivered[0] is not threading.main_thread()


def test_a_worker_runs_only_the_newest_waiting_request(qtbot, notices, gate):
    worker, ran, running = Worker(notices), [], threading.Event()
    worker.request(lambda task: running.set() or gate.wait(30))
    assert running.wait(30)
    for number in range(5):
        worker.request(lambda task, number=number: ran.append(number))
    gate.set()
    qtbot.waitUntil(lambda: not worker.tasks)
    worker.close()
    assert ran == [4]
