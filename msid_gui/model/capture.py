"""The microphone: recording a take, reading for enrolment, and live answers."""

import time
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from msid_core import limits
from msid_core.conversations.live import LiveAnswer, Tracker
from msid_core.sound.recording import Recording
from msid_core.sound.stream import Stream
from msid_gui.devices import portaudio, takes
from msid_gui.devices.microphone import Microphone
from msid_gui.model.notices import Notice, Notices
from msid_gui.model.preferences import Preferences
from msid_gui.model.reading import CLIPPING_LEVEL, Reading
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.timeline import TimelineModel

type Mode = Literal["record", "live", "reading"]

_TICK_MS = 28
_TICKS_PER_ANSWER = 3
_ZEROS_SECONDS = 2.0
_CLIP_HOLD_SECONDS = 1.5
_PEAK_DECAY = 0.85


class Capture(QObject):
    mode_changed = Signal()
    ticked = Signal()

    def __init__(
        self,
        source: SourceModel,
        scoring: ScoringModel,
        timeline: TimelineModel,
        notices: Notices,
        preferences: Preferences,
    ) -> None:
        super().__init__()
        self._source, self._scoring, self._timeline, self._notices = source, scoring, timeline, notices
        self._preferences = preferences
        self.mode: Mode | None = None
        self.window_seconds = 2.5
        self.microphone: Microphone | None = None
        self.reading = Reading()
        self.peak = 0.0
        self.last_take: Path | None = None
        self._take: takes.Take | None = None
        # Made by `start`: a stream loads the kernels, which must not hold up the launch.
        self._stream: Stream
        self._tracker: Tracker
        self._clipped_until = 0.0
        self._has_heard = False
        self._ticks = 0
        self._timer = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    @property
    def device_name(self) -> str | None:
        return str(self._preferences["microphone"] or "") or None

    def choose_device(self, name: str) -> None:
        self._preferences["microphone"] = name

    @property
    def is_clipping(self) -> bool:
        return time.monotonic() < self._clipped_until

    def toggle(self, mode: Mode) -> None:
        if self.mode == mode:
            self.stop()
        else:
            self.start(mode)

    def start(self, mode: Mode) -> None:
        self.stop()
        try:
            device = portaudio.choose_input(self.device_name)
            self.microphone = Microphone(device)
            self._take = None if mode == "live" else takes.Take(device.rate)
        except (portaudio.DeviceError, OSError) as error:
            self._close_microphone()
            self._notices.report(error)
            self.mode_changed.emit()
            return
        self._notices.dismiss("error")
        self._notices.dismiss("microphone")
        if self.device_name not in (None, device.name):
            self._notices.tell(f"{self.device_name} isn't connected, so {device.name} is in use.")
        self.mode, self.reading, self.last_take, self._has_heard = mode, Reading(), None, False
        self._stream, self._tracker = Stream(device.rate), Tracker()
        self._source.set_stream(self._stream.recent)
        self._timer.start()
        self.mode_changed.emit()

    def stop(self) -> None:
        """A recorded take is analysed. A reading is left in `last_take`."""
        if not (microphone := self.microphone):
            return
        self._timer.stop()
        self._close_microphone()
        mode, take, self.mode, self._take, self.peak = self.mode, self._take, None, None, 0.0
        if take:
            try:
                take.write(rest := microphone.drain())
                self._stream.push(rest)
            except OSError as error:
                self._warn(f"The take could not be written to its end: {error.strerror}.")
            take.close()
            if self._stream.recent.seconds_so_far < limits.MIN_SECONDS:
                takes.discard(take.path)
            else:
                self.last_take = take.path
        self._source.set_stream(None)
        if mode == "record" and self.last_take:
            self._source.open_file(self.last_take)
        self.mode_changed.emit()

    def _close_microphone(self) -> None:
        if self.microphone:
            self.microphone.close()
        self.microphone = None

    def freeze(self) -> None:
        """End live mode, with the last half minute as the recording. It stays in memory."""
        recent = self._stream.recent
        self.stop()
        if recent.seconds_so_far > limits.MIN_SECONDS:
            recording = Recording.from_samples(recent.samples, recent.rate)
            self._source.show(recording, "Frozen live sound")

    def _tick(self) -> None:
        assert self.microphone
        name, vanished = self.microphone.device.name, self.microphone.has_vanished
        if len(samples := self.microphone.drain()):
            recent = self._stream.push(samples)
            try:
                if self._take:
                    self._take.write(samples)
            except OSError as error:
                self.stop()
                self._warn(f"Recording stopped: {error.strerror}. What was recorded until then is kept.")
                return
            self._meter(self.microphone)
            self._source.set_stream(recent)
            if self.mode == "reading":
                self.reading.follow(recent)
        self._ticks += 1
        if self.mode in ("live", "record") and self._ticks % _TICKS_PER_ANSWER == 0:
            self._answer()
        self.ticked.emit()
        if vanished:
            kept = " What was recorded is kept." if self._take else ""
            self.stop()
            self._warn(f"{name} stopped sending sound.{kept} Plug it in again, then choose Microphone ▸ Rescan.")
        elif self._take and self._stream.recent.seconds_so_far > limits.MAX_SECONDS - 60:
            self.stop()
            self._warn(f"Recording stopped at the limit of {limits.MAX_SECONDS // 3600} hours.")

    def _meter(self, microphone: Microphone) -> None:
        self.peak = max(microphone.peak, self.peak * _PEAK_DECAY)
        if microphone.peak >= CLIPPING_LEVEL:
            self._clipped_until = time.monotonic() + _CLIP_HOLD_SECONDS
        if microphone.peak > 0 and not self._has_heard:
            self._has_heard = True
            self._notices.dismiss("microphone")
        elif not self._has_heard and self._stream.recent.seconds_so_far > _ZEROS_SECONDS:
            self._warn(
                f"{microphone.device.name} sends exact silence. Check that it isn't muted, and that your system lets "
                "msid use it (on macOS: System Settings ▸ Privacy & Security ▸ Microphone)."
            )

    def _warn(self, text: str) -> None:
        self._notices.post("microphone", Notice(text, is_error=True, stays=True))

    def _answer(self) -> None:
        tracker = self._tracker
        if self._scoring.bank and self._scoring.bank.speakers:
            now = self._stream.recent, self._scoring.bank, self._scoring.parameters, self.window_seconds
            self._scoring.worker.request(lambda task: task.deliver(self._show_live, tracker.update(*now)))

    def _show_live(self, live: LiveAnswer) -> None:
        self._scoring.show_live(live)
        self._timeline.show_live(live.timeline, live.result.timeline)
