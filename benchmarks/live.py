"""Live mode through real PortAudio, while a room talk plays into a virtual microphone."""

import math
import statistics
import time
from dataclasses import replace

import numpy as np
import soundfile
from scipy.signal import correlate

from benchmarks.report import Report, percent
from benchmarks.screen import Screen
from benchmarks.sets import RATE, Sets
from msid_core import Recording, Timeline, Turn, compare_timelines, read_labels, score_timeline
from msid_core.sound.channels import FRAMES_PER_SECOND
from msid_core.sound.stream import Recent
from tests.gui.virtual_mic import VirtualMicrophone

_WARM_UP_SECONDS = 2
_SETTLED_SECONDS = 5
"""The strip is read this far behind the present, where it no longer changes."""
_SHORTEST_FLOOR_SECONDS = 1.5

Headlines = list[tuple[float, set[str | None]]]


def _talk_began_at(stream: Recent, talk: Recording) -> float:
    """In seconds of the stream, from lining up the two waveforms' outlines."""
    heard, played = (np.ptp(outline, axis=1) for outline in (stream.outline, talk.outline))
    lag = int(correlate(played - played.mean(), heard - heard.mean()).argmax()) - len(heard) + 1
    return (stream.frames_so_far - len(heard) - lag) / FRAMES_PER_SECOND


def _hand_over_delays(reference: Timeline, headlines: Headlines) -> list[float]:
    """From a new talker's having the floor alone to their being the only one named; infinite if they never are."""
    bridged = reference.support(0.5)
    floors = sorted((*span, name) for name in bridged.by_speaker for span in bridged.solo(name))
    delays, last = [], None
    for start, stop, name in floors:
        if name != last and stop - start >= _SHORTEST_FLOOR_SECONDS:
            delays.append(
                next((at - start for at, named in headlines if start <= at <= stop and named == {name}), math.inf)
            )
        last = name
    return delays


def measure(sets: Sets, report: Report) -> None:
    bank, path = sets.bank(4), sets.voices(4).parent / "talks" / "members.wav"
    talk, reference = Recording.load(path), read_labels(path.with_suffix(".rttm"))
    screen = Screen(sets.joined(2), bank.path)
    capture, source, timeline = screen.models.capture, screen.source, screen.timeline
    unpainted: list[float] = []
    to_picture: list[float] = []
    headlines: Headlines = []
    strip: list[Turn] = []
    read_until = 0.0

    def painted(parts: set[str]) -> None:
        if parts & {"plots", "lanes"} and unpainted:
            to_picture.append(time.monotonic() - unpainted[0])
            unpainted.clear()

    def answered() -> None:
        nonlocal read_until
        if source.stream:
            now = source.stream.seconds_so_far
            headlines.append((now, set(timeline.speaking_now)))
            if now - _SETTLED_SECONDS > read_until:
                strip.extend(timeline.value.crop(read_until, now - _SETTLED_SECONDS))
                read_until = now - _SETTLED_SECONDS

    with VirtualMicrophone() as virtual:
        capture.start("live")
        screen.pause(_WARM_UP_SECONDS)
        microphone = capture.microphone
        assert microphone
        source.grew.connect(lambda: unpainted.append(microphone.waiting_since))
        timeline.changed.connect(answered)
        screen.on_frame = painted
        has_ended = virtual.say(soundfile.read(path, dtype="float32")[0], RATE)
        started, used_before = time.monotonic(), time.process_time()
        screen.wait(has_ended, poll_ms=100, seconds=talk.seconds + 10)
        elapsed, used = time.monotonic() - started, time.process_time() - used_before
        stream, overflows = source.stream, microphone.overflows
        strip.extend(timeline.value.crop(read_until, math.inf))
        screen.window.shut_down()

    assert stream
    began = _talk_began_at(stream, talk)
    found = Timeline([replace(turn, start=turn.start - began, stop=turn.stop - began) for turn in strip])
    delays = _hand_over_delays(reference, [(at - began, named) for at, named in headlines])
    report.table(f"A talk of {talk.seconds:.0f} s among four members", "Measured")
    report.row(
        "Identification error of the live strip",
        compare_timelines(found.crop(0, talk.seconds), reference, bank.names).error,
    )
    report.row("The same for the file", score_timeline(talk, reference, bank).error)
    median = statistics.median(delays)
    report.row(
        f"From a change of talker to the right names (s, median of {len(delays)})",
        median if median < math.inf else "never",
        digits=2,
    )
    report.row("Changes followed before the next", percent(map(math.isfinite, delays)))
    report.row("Answers a second", len(headlines) / elapsed)
    report.row("Frames drawn a second", len(to_picture) / elapsed)
    report.row(
        "From a block's arrival to its picture (ms, 95th percentile)", round(1000 * np.quantile(to_picture, 0.95))
    )
    report.row("Share of one core", 100 * used / elapsed)
    report.row("Overflows", overflows)
