"""PortAudio, loaded only when it is needed, with its faults put into words."""

from dataclasses import dataclass
from typing import Any

from msid_core.errors import MsidError

_FILES_STILL_WORK = "Files can still be opened and analysed."


class DeviceError(MsidError):
    """A sound device can't be used."""


@dataclass(frozen=True)
class InputDevice:
    index: int
    name: str
    rate: int
    channels: int
    is_default: bool


def load() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise DeviceError(
            f"Recording and playback need the PortAudio library ({error}). On Debian or Ubuntu, run "
            f"“sudo apt install libportaudio2” and start msid again. {_FILES_STILL_WORK}"
        ) from error
    return sounddevice


def rescan() -> None:
    """Close streams first. PortAudio lists devices only as it starts, and sounddevice has no public restart."""
    sounddevice = load()
    sounddevice._terminate()
    sounddevice._initialize()


def input_devices() -> list[InputDevice]:
    sounddevice = load()
    apis, default = sounddevice.query_hostapis(), sounddevice.default.device[0]
    devices = [
        InputDevice(
            found["index"],
            f"{found['name']} ({apis[found['hostapi']]['name']})",
            round(found["default_samplerate"]),
            found["max_input_channels"],
            found["index"] == default,
        )
        for found in sounddevice.query_devices()
        if found["max_input_channels"] > 0
    ]
    if not devices:
        raise DeviceError(f"No microphone was found. Plug one in, then choose Microphone ▸ Rescan. {_FILES_STILL_WORK}")
    return devices


def choose_input(name: str | None) -> InputDevice:
    """The device of that name if it is plugged in, or else the system's default."""
    return max(input_devices(), key=lambda device: (device.name == name, device.is_default))
