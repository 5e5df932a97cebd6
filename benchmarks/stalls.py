"""The longest that the window's thread is held up during each kind of job."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.report import Report
from benchmarks.screen import Screen
from benchmarks.sets import Sets
from msid_core.export.formats import export

_WATCHED_SECONDS = 6


_FIRST_LAUNCH = """
from benchmarks.screen import Screen
screen = Screen()
print(round(1000 * screen.longest_stall))
screen.window.shut_down()
"""


def measure(sets: Sets, report: Report) -> None:
    report.table("Job", "Longest stall of the window (ms)")
    with tempfile.TemporaryDirectory() as empty:
        started, settings = time.perf_counter(), os.environ | {"NUMBA_CACHE_DIR": empty}
        stall = subprocess.check_output([sys.executable, "-c", _FIRST_LAUNCH], env=settings, text=True).strip()
    report.row(f"First launch, compiling for {time.perf_counter() - started:.0f} s", int(stall))
    bank = sets.bank().path
    screen = Screen(sets.joined(2), bank)
    models, long = screen.models, sets.conversation(9, 48_000)

    def on_tab(name: str, start: Callable[[], object]) -> Callable[[], object]:
        def show_then_start() -> None:
            models.focus.show_tab(name)
            screen.pause(0.3)
            screen.longest_stall = 0
            start()

        return show_then_start

    def export_figure() -> None:
        findings = screen.timeline.findings
        assert findings
        models.jobs.start("Export", lambda task: export(findings, Path(folder, "a.png")))

    with tempfile.TemporaryDirectory() as folder:
        jobs: dict[str, Callable[[], object]] = {
            "Export a figure": export_figure,
            "Full composition": screen.scoring.compose_fully,
            "Enrol and train": lambda: models.banks.enrol_folder(sets.voices(4), Path(folder, "b")),
            "Open a bank": lambda: models.banks.open(bank),
            "List and evaluate": on_tab("evaluation", lambda: models.corpus.open(sets.mixtures / "studio")),
            "Sweep": on_tab("tuning", models.tuner.sweep),
            "Open nine minutes": on_tab("mixture", lambda: screen.source.open_file(long)),
        }
        for name, start in jobs.items():
            screen.longest_stall = 0
            start()
            screen.wait(lambda: models.is_settled and not models.jobs.tasks, seconds=_WATCHED_SECONDS)
            report.row(name, round(1000 * screen.longest_stall))
            models.jobs.abandon_all()
            screen.wait(lambda: not models.jobs.tasks)
        screen.window.shut_down()
