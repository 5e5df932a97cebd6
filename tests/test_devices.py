"""Faults of Windows and macOS sound devices, with a stand-in for sounddevice."""

import builtins
import sys
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from msid_core import Recording
from msid_gui.devices import microphone, player, portaudio


class PortAudioError(Exception):
    pass


class Windows:
    """Two headsets of one model, each under four host APIs."""

    PortAudioError = PortAudioError
    default = SimpleNamespace(device=(0, 0))
    WasapiSettings = dict

    def __init__(self):
        self.now = 0.0

    def query_hostapis(self):
        names = "MME", "Windows DirectSound", "Windows WASAPI", "Windows WDM-KS"
        return [{"name": name, "default_input_device": 2 * api + 1} for api, name in enumerate(names)]

    def query_devices(self):
        usual = {"name": "Headset", "default_samplerate": 48000.0, "max_input_channels": 4}
        return [{"index": index, "hostapi": index // 2, **usual} for index in range(8)]

    def InputStream(self, device, callback, extra_settings, **_):
        if extra_settings != {"auto_convert": True}:
            raise PortAudioError("Invalid number of channels")
        self.opened = device
        self.send = lambda: callback(np.ones((480, 2), np.float32), 480, None, SimpleNamespace(input_overflow=False))
        self.now += 60  # The user reads a permission prompt.
        return SimpleNamespace(start=lambda: None, close=lambda: None, active=True)


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", fake := Windows())
    monkeypatch.setattr(microphone, "time", SimpleNamespace(monotonic=lambda: fake.now))
    return fake


def test_each_microphone_is_listed_once_and_twins_can_both_be_chosen(windows):
    names = [device.name for device in portaudio.input_devices()]
    assert names == ["Headset (Windows WASAPI)", "Headset (Windows WASAPI) #2"]
    assert [portaudio.choose_input(name).index for name in (*names, None)] == [4, 5, 5]


def test_a_slow_start_is_not_taken_for_an_unplugged_microphone(windows):
    opened = microphone.Microphone(portaudio.choose_input(None))
    windows.now += 8
    assert not opened.has_vanished
    windows.send()
    windows.now += 2
    assert not opened.has_vanished
    windows.now += 2
    assert opened.has_vanished


def test_a_microphone_that_never_sends_is_given_up_on(windows):
    opened = microphone.Microphone(portaudio.choose_input(None))
    windows.now += 31
    assert opened.has_vanished


def test_a_sound_system_that_fails_on_import_gets_a_message(monkeypatch):
    def importing(name, *rest, real=builtins.__import__, **options):
        if name == "sounddevice":
            raise PortAudioError("Error initializing PortAudio: Unanticipated host error")
        return real(name, *rest, **options)

    monkeypatch.setattr(builtins, "__import__", importing)
    with pytest.raises(portaudio.DeviceError, match=r"host error.*Rescan"):
        portaudio.input_devices()


class VanishingOutput:
    """As on macOS: once the device has gone, nothing more fits, and waiting for it never ends."""

    latency, write_available, is_aborted = 0.1, 5000, False

    def write(self, samples):
        if len(samples) > self.write_available:
            threading.Event().wait()
        self.write_available -= len(samples)

    def abort(self):
        self.is_aborted = True

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if not self.is_aborted:
            threading.Event().wait()


def test_playback_ends_with_a_message_when_the_output_device_goes(monkeypatch):
    stream = VanishingOutput()
    fake = SimpleNamespace(
        PortAudioError=PortAudioError,
        query_devices=lambda kind: {"default_samplerate": 48000.0},
        OutputStream=lambda *_, **__: stream,
    )
    monkeypatch.setitem(sys.modules, "sounddevice", fake)
    monkeypatch.setattr(player, "_VANISHED_AFTER_SECONDS", 0.05)
    playing = player.Player(Recording.from_samples(np.ones(16_000), 16_000), 0, 1, loop=True)
    playing._thread.join(30)
    assert (playing.is_playing, stream.write_available, "stopped taking sound" in str(playing.error)) == (
        False,
        0,
        True,
    )
