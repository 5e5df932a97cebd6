"""Long recordings: time, peak memory, and moving about in an hour of sound."""

import time

import numpy as np
import psutil

from benchmarks.commands import run
from benchmarks.screen import Screen
from benchmarks.sets import Sets, row


def measure(sets: Sets) -> None:
    bank, hour = sets.bank().path, sets.joined(3600, 48_000)
    row("msid identify", "Seconds", "MB")
    for minutes, rate in ((10, 16_000), (10, 48_000), (60, 48_000)):
        seconds, megabytes = run("identify", sets.joined(60 * minutes, rate), "--bank", bank)
        row(f"{minutes} min at {rate} Hz", seconds, round(megabytes))

    screen, process, peak = Screen(sets.joined(2), bank), psutil.Process(), 0
    source, focus, started = screen.source, screen.models.focus, time.perf_counter()
    source.open_file(hour)
    screen.wait(lambda: source.recording and source.recording.is_long)
    row("Window: an hour starts to show (s)", f"{time.perf_counter() - started:.2f}")
    while not screen.models.is_settled or screen.models.jobs.tasks:
        screen.pause(0.2)
        peak = max(peak, process.memory_info().rss)
    row("Window: timeline complete (s), peak MB", time.perf_counter() - started, round(peak / 1e6))

    frames: list[float] = []
    screen.on_frame = lambda painted: frames.append(time.perf_counter()) if "plots" in painted else None
    delays = []
    for step in range(60):
        frames.clear()
        started = time.perf_counter()
        focus.zoom(1.3) if step % 2 == 0 else focus.pan(0.1)
        screen.wait(lambda: frames)
        delays.append(1000 * (frames[0] - started))
    row(
        "Window: zoom or pan to repaint (ms), median and 95th percentile", *map(float, np.quantile(delays, [0.5, 0.95]))
    )
    screen.window.close()
