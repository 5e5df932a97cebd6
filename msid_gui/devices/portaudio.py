"""PortAudio, loaded only when it is needed, with its faults put into words."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from msid_core.errors import MsidError

_FILES_STILL_WORK = "Files can still be opened and analysed."
_WASAPI = "Windows WASAPI"


class DeviceError(MsidError):
    """A sound device can't be used."""


@dataclass(frozen=True)
class InputDevice:
    index: int
    name: str
    """Unique among the devices listed."""
    rate: int
    channels: int
    is_default: bool
    is_wasapi: bool = False


def load() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise DeviceError(
            f"Recording and playback need the PortAudio library ({error}). On Debian or Ubuntu, run "
            f"“sudo apt install libportaudio2” and start msid again. {_FILES_STILL_WORK}"
        ) from error
    except Exception as error:  # PortAudioError, which can't be named when the import that defines it fails.
        raise _could_not_start(error) from error
    return sounddevice


def _could_not_start(error: Exception) -> DeviceError:
    return DeviceError(
        f"The sound system could not be started ({error}). Check that it is running, then choose Microphone ▸ Rescan. "
        f"{_FILES_STILL_WORK}"
    )


def rescan() -> None:
    """Close streams first. PortAudio lists devices only as it starts, and sounddevice has no public restart."""
    sounddevice = load()
    with suppress(sounddevice.PortAudioError):  # It isn't running if the last rescan failed.
        sounddevice._terminate()
    try:
        sounddevice._initialize()
    except sounddevice.PortAudioError as error:
        raise _could_not_start(error) from error


def input_devices() -> list[InputDevice]:
    sounddevice = load()
    try:
        apis, default = sounddevice.query_hostapis(), sounddevice.default.device[0]
        inputs = [found for found in sounddevice.query_devices() if found["max_input_channels"] > 0]
    except sounddevice.PortAudioError as error:
        raise _could_not_start(error) from error
    if not inputs:
        raise DeviceError(f"No microphone was found. Plug one in, then choose Microphone ▸ Rescan. {_FILES_STILL_WORK}")
    # Windows offers each microphone through up to four interfaces. WASAPI gives its whole name and its own rate.
    if wasapi := [found for found in inputs if apis[found["hostapi"]]["name"] == _WASAPI]:
        inputs, default = wasapi, apis[wasapi[0]["hostapi"]]["default_input_device"]
    devices, seen = [], Counter[str]()
    for found in inputs:
        name = f"{found['name']} ({apis[found['hostapi']]['name']})"
        seen[name] += 1
        name += f" #{seen[name]}" if seen[name] > 1 else ""
        rate, channels = round(found["default_samplerate"]), found["max_input_channels"]
        devices.append(InputDevice(found["index"], name, rate, channels, found["index"] == default, bool(wasapi)))
    return devices


def choose_input(name: str | None) -> InputDevice:
    """The device of that name if it is plugged in, or else the system's default."""
    return max(input_devices(), key=lambda device: (device.name == name, device.is_default))
