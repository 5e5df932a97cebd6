"""Playback on a thread of its own."""

import threading
import time
from collections.abc import Callable
from typing import Any

from msid_core.arrays import Floats
from msid_core.sound.recording import Recording
from msid_gui.devices import portaudio
from msid_gui.devices.montage import Montage
from msid_gui.devices.portaudio import DeviceError

_BLOCK_SECONDS = 0.04
_BUFFER_SECONDS = 0.12
_POLL_SECONDS = 0.005
_VANISHED_AFTER_SECONDS = 3.0


class Player:
    """Plays a stretch in seconds. `recording` and `loop` may be changed while it plays."""

    def __init__(self, recording: Recording | Montage, start: float, stop: float, loop: bool) -> None:
        self.recording, self.loop = recording, loop
        self.error: DeviceError | None = None
        self._start, self._stop = start, stop
        self._heard = 0.0
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="msid-player", daemon=True)
        self._thread.start()

    @property
    def position(self) -> float:
        """Seconds into the recording."""
        return self._start + self._heard % (self._stop - self._start)

    @property
    def is_playing(self) -> bool:
        return self._thread.is_alive()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(timeout=2)

    def _run(self) -> None:
        try:
            sounddevice = portaudio.load()
        except DeviceError as error:
            self.error = error
            return
        try:
            rate = round(sounddevice.query_devices(kind="output")["default_samplerate"])
            with sounddevice.OutputStream(rate, channels=1, dtype="float32", latency=_BUFFER_SECONDS) as stream:
                try:
                    self._feed(lambda samples: self._write(stream, samples), rate, stream.latency)
                finally:
                    # Otherwise leaving the block waits for the buffer to be played.
                    if self._stopping.is_set():
                        stream.abort()
        except (sounddevice.PortAudioError, TimeoutError) as error:
            self.error = DeviceError(
                f"Sound can't be played ({error}). Connect speakers, then choose Microphone ▸ Rescan."
            )

    def _write(self, stream: Any, samples: Floats) -> None:
        """Only as much as fits at a time: on macOS, a write that has to wait never returns if the device goes."""
        last_taken_at = time.monotonic()
        while len(samples) and not self._stopping.is_set():
            if room := stream.write_available:
                stream.write(samples[:room])
                samples, last_taken_at = samples[room:], time.monotonic()
            elif time.monotonic() - last_taken_at > _VANISHED_AFTER_SECONDS:
                self._stopping.set()
                raise TimeoutError("the device stopped taking sound")
            else:
                self._stopping.wait(_POLL_SECONDS)

    def _feed(self, write: Callable[..., object], rate: int, latency: float) -> None:
        import av  # Slow to import.

        resampler = av.AudioResampler("flt", "mono", rate)
        at, written, source_rate = self._start, 0.0, self.recording.rate
        loudest = self.recording.full_scale
        started = time.monotonic()
        while not self._stopping.is_set() and self.recording.rate == source_rate:
            if at >= self._stop and not self.loop:
                break
            at = self._start if at >= self._stop else at
            until = min(at + _BLOCK_SECONDS, self._stop)
            if len(samples := self.recording.samples(at, until) / loudest):
                frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
                frame.sample_rate = source_rate
                for resampled in resampler.resample(frame):
                    write(resampled.to_ndarray()[0])
            written, at = written + until - at, until
            self._heard = max(0.0, min(written - latency, time.monotonic() - started))
