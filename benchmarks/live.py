"""Live mode through real PortAudio and a virtual microphone. MSID_LIVE_SECONDS changes its ten minutes."""

import os
import time

import numpy as np
import psutil
import soundfile

from benchmarks.screen import Screen
from benchmarks.sets import RATE, Sets, row
from msid_core.methods.table import scorer_for
from tests.gui.virtual_mic import VirtualMicrophone

_WARM_UP_SECONDS = 5
_MEMORY_READINGS = 10


def measure(sets: Sets) -> None:
    seconds = int(os.environ.get("MSID_LIVE_SECONDS", "600"))
    screen, process = Screen(sets.joined(2), sets.bank().path), psutil.Process()
    capture, source, scoring = screen.models.capture, screen.source, screen.scoring
    with VirtualMicrophone() as virtual:
        virtual.say(soundfile.read(sets.joined(seconds + 20), dtype="float32")[0], RATE)
        capture.start("live")
        screen.pause(_WARM_UP_SECONDS)
        microphone = capture.microphone
        assert microphone and source.stream
        oldest_unpainted: list[float] = []
        arrivals: dict[int, float] = {}
        to_picture, to_answer, answers, memory = [], [], [], []

        def heard() -> None:
            assert source.stream
            oldest_unpainted.append(microphone.waiting_since)
            arrivals[source.stream.frames_so_far] = microphone.waiting_since

        def painted(parts: set[str]) -> None:
            if "plots" in parts and oldest_unpainted:
                to_picture.append(time.monotonic() - oldest_unpainted[0])
                oldest_unpainted.clear()
            if "pairs" in parts and (result := scoring.result) and scoring.bank:
                used = (
                    result.frames.start
                    + len(result.frames.active)
                    + scorer_for(scoring.bank, result.method)[1].lookahead
                )
                if waited := [arrivals.pop(count) for count in list(arrivals) if count <= used]:
                    to_answer.append(time.monotonic() - min(waited))

        source.grew.connect(heard)
        scoring.result_changed.connect(lambda: answers.append(1))
        screen.on_frame = painted
        started, used_before, heard_before = time.monotonic(), time.process_time(), source.stream.seconds_so_far
        for _ in range(_MEMORY_READINGS):
            screen.wait(lambda: False, poll_ms=100, seconds=seconds / _MEMORY_READINGS)
            memory.append(round(process.memory_info().rss / 1e6))
        elapsed = time.monotonic() - started
        row("Answers a second", len(answers) / elapsed)
        row("Frames drawn a second", len(to_picture) / elapsed)
        for name, delays in (("cochleogram", to_picture), ("an answer that used it", to_answer)):
            row(
                f"Block arrival to {name} (ms): median, 95th, most",
                *(1000 * float(q) for q in np.quantile(delays, [0.5, 0.95, 1])),
            )
        row("Percent of one core", 100 * (time.process_time() - used_before) / elapsed)
        row(
            "Overflows; seconds captured; seconds elapsed",
            microphone.overflows,
            f"{source.stream.seconds_so_far - heard_before:.2f}",
            f"{elapsed:.2f}",
        )
        row("Memory over time (MB)", *memory)
        screen.window.close()
