"""Live mode through real PortAudio, while a room talk plays into a virtual microphone."""

import time

import numpy as np
import soundfile
from scipy.signal import correlate

from benchmarks.following import Follower, report_following
from benchmarks.report import Report
from benchmarks.screen import Screen
from benchmarks.sets import RATE, Sets
from msid_core import Recording, read_labels, score_timeline
from msid_core.sound.channels import FRAMES_PER_SECOND
from msid_core.sound.stream import Recent
from tests.gui.virtual_mic import VirtualMicrophone

_WARM_UP_SECONDS = 2


def _talk_began_at(stream: Recent, talk: Recording) -> float:
    """In seconds of the stream, from lining up the two waveforms' outlines."""
    heard, played = (np.ptp(outline, axis=1) for outline in (stream.outline, talk.outline))
    lag = int(correlate(played - played.mean(), heard - heard.mean()).argmax()) - len(heard) + 1
    return (stream.frames_so_far - len(heard) - lag) / FRAMES_PER_SECOND


def measure(sets: Sets, report: Report) -> None:
    bank, path = sets.bank(4), sets.voices(4).parent / "talks" / "members.wav"
    talk, reference = Recording.load(path), read_labels(path.with_suffix(".rttm"))
    screen = Screen(sets.joined(2), bank.path)
    capture, source, timeline = screen.models.capture, screen.source, screen.timeline
    unpainted: list[float] = []
    to_picture: list[float] = []
    follower = Follower()

    def painted(parts: set[str]) -> None:
        if "live" in parts and unpainted:
            to_picture.append(time.monotonic() - unpainted[0])
            unpainted.clear()

    def answered() -> None:
        if source.stream:
            follower.note(source.stream.seconds_so_far, timeline.value, timeline.speaking_now)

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
        screen.window.shut_down()

    assert stream
    live, delays = follower.judge(reference, bank, _talk_began_at(stream, talk))
    report.table(f"A talk of {talk.seconds:.0f} s among four members", "Measured")
    report_following(report, live, score_timeline(talk, reference, bank), delays)
    report.row("Answers a second", len(follower.headlines) / elapsed)
    report.row("Frames drawn a second", len(to_picture) / elapsed)
    report.row(
        "From a block's arrival to its picture (ms, 95th percentile)", round(1000 * np.quantile(to_picture, 0.95))
    )
    report.row("Share of one core", 100 * used / elapsed)
    report.row("Overflows", overflows)
