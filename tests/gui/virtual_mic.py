"""A private PulseAudio server whose microphone hears its speaker, reached through real PortAudio."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np

from msid_gui.devices import portaudio


class VirtualMicrophone:
    @staticmethod
    def unavailable():
        return None if shutil.which("pulseaudio") else "needs pulseaudio and libasound2-plugins"

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory()
        home, self._voices = self._folder.name, []
        self._environment = mock.patch.dict(os.environ, PULSE_SERVER=f"unix:{home}/native")
        self._environment.start()
        Path(home, "server.pa").write_text(
            f"load-module module-native-protocol-unix auth-anonymous=1 socket={home}/native\n"
            "load-module module-null-sink sink_name=air channels=2 rate=48000 norewinds=1\n"
            "set-default-source air.monitor\n"
        )
        self._server = subprocess.Popen(
            ["pulseaudio", "-nF", f"{home}/server.pa", "--exit-idle-time=-1", "--use-pid-file=no"],
            env=os.environ | {"HOME": home, "XDG_RUNTIME_DIR": home},
            stderr=subprocess.DEVNULL,
        )
        while subprocess.run(["pactl", "info"], capture_output=True, check=False).returncode:
            assert self._server.poll() is None, "pulseaudio did not start"
            time.sleep(0.05)
        portaudio.rescan()
        return self

    def say(self, samples, rate):
        """Start speaking into the microphone, and return a function that tells whether that has ended."""
        path = Path(self._folder.name, f"{len(self._voices)}.raw")
        np.asarray(samples, "<f4").tofile(path)
        options = "--raw", "--format=float32le", "--channels=1", f"--rate={rate}", "--latency-msec=200"
        self._voices.append(voice := subprocess.Popen(["paplay", *options, path], stderr=subprocess.DEVNULL))
        return lambda: voice.poll() is not None

    def unplug(self):
        for process in (*self._voices, self._server):
            process.kill()
            process.wait()

    def __exit__(self, *_):
        self.unplug()
        self._environment.stop()
        self._folder.cleanup()


class FakePortAudio:
    """One device, which opens only at 44.1 kHz in stereo."""

    PortAudioError = type("PortAudioError", (Exception,), {})
    default = SimpleNamespace(device=(0, 0))

    def __init__(self, channels=2, busy=False):
        self.channels, self.busy = channels, busy

    def query_hostapis(self):
        return [{"name": "Fake"}]

    def query_devices(self):
        return [
            {
                "index": 0,
                "name": "Mic",
                "hostapi": 0,
                "default_samplerate": 44100.0,
                "max_input_channels": self.channels,
            }
        ]

    def InputStream(self, samplerate, channels, callback, **_):
        if self.busy or (samplerate, channels) != (44100, 2):
            raise self.PortAudioError("Device unavailable")
        self.send = lambda block, overflow: callback(block, len(block), None, SimpleNamespace(input_overflow=overflow))
        return SimpleNamespace(start=lambda: None, close=lambda: None, active=True)
