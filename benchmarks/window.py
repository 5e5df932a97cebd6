"""Launch time, sliders, memory and an hour of conversation in the real window. It needs a display, such as Xvfb's."""

import statistics
import subprocess
import sys
import time

import numpy as np
import psutil
from PySide6.QtWidgets import QSlider

from benchmarks.report import Report
from benchmarks.screen import Screen
from benchmarks.sets import Sets

SLIDERS = ("γ (ms)", "Gains (ms)", "λ (ms)")

_LAUNCH = """
import os, time
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QMainWindow, QWidget
import msid_gui.cli

class Watch(QObject):
    shown = None
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.shown = self.shown or time.time()
            if watched.bars:
                print(self.shown, time.time(), flush=True)
                os._exit(0)
        return False

QMainWindow.show = lambda window: (window.pages.rankings.pairs.installEventFilter(Watch(window)), QWidget.show(window))
msid_gui.cli.main([])
"""


def _slider_ms(screen: Screen, slider: QSlider, positions: range, moves: int) -> str:
    """95th percentiles from a move: to stage one repainted, and to the exact answer repainted."""
    scoring, delays = screen.scoring, []
    done: dict[str, float] = {}

    def note(painted: set[str]) -> None:
        for part in painted & {"candidates", "pairs"}:
            shown = scoring.result if part == "pairs" else scoring.stage_one
            if shown and shown.parameters == scoring.parameters:
                done.setdefault(part, time.perf_counter())

    screen.on_frame = note
    for move in range(moves):
        position = positions[move % len(positions)]
        if position != slider.value():
            done.clear()
            started = time.perf_counter()
            slider.setValue(position)
            screen.wait(lambda: len(done) == 2, seconds=10)
            delays.append((done["candidates"] - started, done["pairs"] - started))
            screen.pause(0.016)
    screen.models.sliders.reset()
    screen.wait(lambda: screen.models.is_settled)
    return "{:.0f}, {:.0f}".format(*1000 * np.quantile(delays, 0.95, axis=0))


def time_sliders(screen: Screen, report: Report, label: str, moves: int = 40) -> None:
    controls = screen.window.pages.controls
    sliders = (controls.gamma, range(8, 60)), (controls.gains, range(7, 2, -1)), (controls.lambda_, range(8, 68))
    report.row(label, *(_slider_ms(screen, each.slider, positions, moves) for each, positions in sliders))


def _megabytes() -> int:
    return round(float(psutil.Process().memory_info().rss) / 1e6)


def _time_an_hour(sets: Sets, screen: Screen, report: Report) -> None:
    models, hour = screen.models, sets.conversation(60, 48_000)
    models.banks.open(sets.bank(4).path)
    screen.wait(lambda: models.is_settled)
    started, peak = time.perf_counter(), 0
    screen.source.open_file(hour)
    while not models.is_settled or models.jobs.tasks:
        screen.pause(0.2)
        peak = max(peak, _megabytes())
    report.row("An hour of room talks: timeline complete (s)", time.perf_counter() - started)
    report.row("Its peak memory (MB)", peak)
    moves, edits = [], []
    for turn in screen.timeline.value[:20]:
        models.editor.choose(turn)
        screen.wait(lambda: models.is_settled)
        screen.pause(0.05)
        edits += [screen.ms_to_repaint("lanes", act) for act in (models.editor.delete, models.history.undo)]
    models.focus.fit()
    screen.pause(0.05)
    # From the whole hour down to a third of a second.
    for _ in range(20):
        moves += [
            screen.ms_to_repaint("lanes", act)
            for act in (lambda: models.focus.zoom(1.6), lambda: models.focus.pan(0.1))
        ]
    report.row("An edit, or its undoing, to the repaint (ms)", round(np.quantile(edits, 0.95)))
    report.row("A zoom or pan to the repaint (ms)", round(np.quantile(moves, 0.95)))


def measure(sets: Sets, report: Report) -> None:
    launches = []
    for _ in range(4):
        started = time.time()
        stamps = subprocess.run([sys.executable, "-c", _LAUNCH], check=True, capture_output=True, text=True).stdout
        launches.append([float(stamp) - started for stamp in stamps.split()])
    shown, analysed = map(statistics.median, zip(*launches[1:], strict=True))

    screen = Screen(sets.joined(2), sets.bank().path)
    report.table("34 speakers", *SLIDERS)
    for method in ("paper", "refined"):
        screen.scoring.change(method=method)
        time_sliders(screen, report, f"2 s, {method}")
    memory = _megabytes()
    screen.source.open_file(sets.joined(20, 48_000))
    screen.wait(lambda: screen.models.is_settled and not screen.models.jobs.tasks)
    screen.models.layouts.show("inspect")
    screen.wait(lambda: screen.models.is_settled)
    time_sliders(screen, report, "20 s at 48 kHz, refined", 15)

    report.table("In the window", "Measured")
    report.row("Second launch, to the window (s)", shown, digits=2)
    report.row("To the demo's answer (s)", analysed, digits=2)
    report.row("Memory with 34 speakers (MB)", memory)
    _time_an_hour(sets, screen, report)
    screen.window.shut_down()
