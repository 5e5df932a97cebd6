"""Capture at the device's own rate. The callback only queues blocks, and `drain` collects them."""

import time
from collections import deque
from typing import Any

import numpy as np

from msid_core.arrays import Floats
from msid_core.errors import AudioError
from msid_core.sound.audio import Downmix, check_format
from msid_gui.devices import portaudio
from msid_gui.devices.portaudio import DeviceError, InputDevice

_BLOCKS_PER_SECOND = 100
# Sound arrives in bursts of about half the buffer, which bounds how often the picture can move.
_BUFFER_SECONDS = 0.04
_VANISHED_AFTER_SECONDS = 3.0
# A permission prompt, or a Bluetooth headset changing its mode, can hold up the first block.
_FIRST_BLOCK_SECONDS = 30.0


class Microphone:
    def __init__(self, device: InputDevice) -> None:
        self.device = device
        self.overflows = 0
        self.peak = 0.0
        """The largest magnitude in any channel of the last drain."""
        self._last_block_at: float | None = None
        self.waiting_since = time.monotonic()
        """When the oldest block of the last drain arrived."""
        self._blocks: deque[tuple[float, Floats]] = deque()
        # Two where there are two: some devices offer only stereo, and an interface's microphone may be on the second.
        channels = min(2, device.channels)
        self._downmix = Downmix(channels)
        sounddevice = portaudio.load()
        try:
            check_format(device.rate, channels, 0)
            self._stream = sounddevice.InputStream(
                device=device.index,
                samplerate=device.rate,
                channels=channels,
                dtype="float32",
                blocksize=device.rate // _BLOCKS_PER_SECOND,
                latency=_BUFFER_SECONDS,
                callback=self._queue,
                # WASAPI otherwise refuses any number of channels but the device's own.
                extra_settings=sounddevice.WasapiSettings(auto_convert=True) if device.is_wasapi else None,
            )
            try:
                self._stream.start()
            except sounddevice.PortAudioError:
                self.close()
                raise
        except (sounddevice.PortAudioError, AudioError) as error:
            raise DeviceError(
                f"{device.name} could not be opened ({error}). If another program is using it, close that one; "
                "or choose another device under Microphone."
            ) from error
        self._started_at = time.monotonic()

    def _queue(self, block: Floats, count: int, clock: Any, status: Any) -> None:
        self.overflows += bool(status.input_overflow)
        self._last_block_at = time.monotonic()
        self._blocks.append((self._last_block_at, block.copy()))

    def drain(self) -> Floats:
        """Mono (samples,) since the last call."""
        waiting = [self._blocks.popleft() for _ in range(len(self._blocks))]
        if not waiting:
            return np.zeros(0, np.float32)
        block = np.concatenate([block for _, block in waiting])
        self.waiting_since, self.peak = waiting[0][0], float(np.abs(block).max())
        return self._downmix(block)

    @property
    def has_vanished(self) -> bool:
        try:
            if not self._stream.active:
                return True
        except portaudio.load().PortAudioError:
            return True
        if self._last_block_at is None:
            return time.monotonic() - self._started_at > _FIRST_BLOCK_SECONDS
        return time.monotonic() - max(self._last_block_at, self._started_at) > _VANISHED_AFTER_SECONDS

    def close(self) -> None:
        self._stream.close()
