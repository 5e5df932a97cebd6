"""Launch time, slider latency and memory in the real window. It needs a display, such as Xvfb's."""

import multiprocessing
import statistics
import subprocess
import sys
import time

import numpy as np
import psutil
from PySide6.QtWidgets import QSlider

from benchmarks.screen import Screen
from benchmarks.sets import Sets, row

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


def slider_latency(screen: Screen, slider: QSlider, positions: range, moves: int = 60) -> tuple[float, float]:
    """95th percentiles in ms: from a move to stage one repainted, and from there to stage two repainted."""
    scoring, firsts, seconds = screen.scoring, [], []
    done: dict[str, float] = {}

    def note(painted: set[str]) -> None:
        for part in painted:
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
            screen.wait(lambda: len(done) == 3, seconds=10)
            firsts.append(max(done["plots"], done["candidates"]) - started)
            seconds.append(max(0.0, done["pairs"] - started - firsts[-1]))
            screen.pause(0.016)
    screen.window.pages.controls.reset_values()
    screen.wait(lambda: screen.models.is_settled)
    return 1000 * float(np.quantile(firsts, 0.95)), 1000 * float(np.quantile(seconds, 0.95))


def all_sliders(screen: Screen, moves: int = 60) -> list[str]:
    controls = screen.window.pages.controls
    sliders = (controls.gamma, range(40, 100)), (controls.lowest, range(21, 8, -3)), (controls.lambda_, range(8, 68))
    return [
        "{:.0f}, then {:.0f}".format(*slider_latency(screen, each.slider, positions, moves))
        for each, positions in sliders
    ]


def make_inputs(sets: Sets) -> None:
    for size in (4, 34, 340):
        sets.bank(size)
    sets.joined(2)


def measure(sets: Sets) -> None:
    # In this process, making them would count as the window's memory.
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(make_inputs, (sets,))
    launches = []
    for _ in range(6):
        started = time.time()
        stamps = subprocess.run([sys.executable, "-c", _LAUNCH], check=True, capture_output=True, text=True).stdout
        launches.append([float(stamp) - started for stamp in stamps.split()])
    row(
        "Window shown; demo analysed (s)",
        *(f"{statistics.median(column):.2f}" for column in zip(*launches[1:], strict=True)),
    )

    screen = Screen(sets.joined(2), sets.made / "34.bank")
    row("Sliders (ms, 95th percentile)", "γ", "Gain set", "λ")
    for method in ("paper", "refined"):
        screen.scoring.change(method=method)
        row(f"2 s, 34 speakers, {method}", *all_sliders(screen))
    row("Memory with 34 speakers (MB)", round(psutil.Process().memory_info().rss / 1e6))
    screen.models.corpus.open(sets.folder / "other-day")
    screen.wait(lambda: screen.models.corpus.outcomes)
    screen.models.tuner.sweep("paper", 2)
    row("The same during a sweep of 900 files", *all_sliders(screen))
    screen.models.jobs.abandon_all()
    screen.models.corpus.mixtures = []
    for seconds, speakers, rate in ((2, 4, 16_000), (2, 340, 16_000), (20, 34, 48_000)):
        screen.models.banks.open(sets.made / f"{speakers}.bank")
        screen.source.open_file(sets.joined(seconds, rate))
        screen.wait(lambda: screen.models.is_settled)
        row(f"{seconds} s at {rate} Hz, {speakers} speakers", *all_sliders(screen, 15))
    screen.window.close()
