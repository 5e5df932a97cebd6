"""Whole processes of the command line: wall time and peak memory."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.sets import Sets, row


def run(*arguments: object) -> tuple[float, float]:
    """Seconds, and the highest resident megabytes seen."""
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "msid_gui", *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    if process.returncode:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - started, peak / 1e6


def measure(sets: Sets) -> None:
    bank, short = sets.bank().path, sets.joined(2)
    row("Command", "Seconds", "MB")
    with tempfile.TemporaryDirectory() as out:
        commands: dict[str, tuple[object, ...]] = {
            "--help": ("--help",),
            **{
                f"identify, 2 s, {size} speakers": ("identify", short, "--bank", sets.bank(size).path)
                for size in (4, 34, 340)
            },
            "identify, 2 s, paper method": ("identify", short, "--bank", bank, "--method=paper"),
            "identify, 20 s at 48 kHz": ("identify", sets.joined(20, 48_000), "--bank", bank),
            "plot": ("plot", short, "--bank", bank, "-o", Path(out, "a.png"), "--overwrite"),
            "separate": (
                "separate",
                short,
                "--bank",
                bank,
                "-o",
                out,
                "--overwrite",
                "--speakers",
                *sets.bank().names[:2],
            ),
        }
        for name, arguments in commands.items():
            seconds, megabytes = sorted(run(*arguments) for _ in range(5))[2]
            row(name, f"{seconds:.2f}", round(megabytes))
        seconds, megabytes = run("mix", sets.folder / "classroom-enrol", "-o", Path(out, "set"))
        row("mix", f"{seconds:.2f}", round(megabytes))
