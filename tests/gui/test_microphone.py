"""Through real PortAudio. Fakes stand in only for the faults that a virtual microphone can't produce."""

import builtins
import signal
import subprocess
import sys

import numpy as np
import pytest

from msid_core import Recording, identify, open_bank
from msid_gui.devices import portaudio, takes
from msid_gui.flows.enrolment_dialog import EnrolmentDialog
from msid_gui.model.mixer import DEMO
from msid_gui.places import DEMO_BANK
from tests.gui.virtual_mic import FakePortAudio
from tests.sounds import FOUR, RATE, TALKERS, demo_mix

TOGETHER = np.concatenate([demo_mix(f"Larch/{n}", f"Hazel/{n}").recording.samples() for n in (1, 2, 3)])


def test_four_people_enrol_by_voice_then_two_are_named(microphone, launch, voices, tmp_path):
    app = launch().command("Add a speaker by microphone…")
    dialog = app.window.findChild(EnrolmentDialog)
    for name in FOUR:
        dialog.name.setText(name)
        app.press("Start", dialog).until(microphone.say(Recording.load(voices / name / "reading.ogg").samples(), RATE))
        assert "Still short" in dialog.advice.text()
        app.press("Save" if name == FOUR[-1] else "Save, and add another", dialog)
    bank = open_bank(app.settle().scoring.bank.path)
    assert (bank.names, bank.synthetic, takes.unsaved_takes()) == (FOUR, False, [])

    app.command("Record or stop").until(microphone.say(TOGETHER, RATE))
    assert app.pages.live.sound.isVisible() and app.timeline.value
    assert app.command("Record or stop").names == TALKERS
    app.reply(destination=tmp_path / "take.flac").command("Save the recording…")
    assert (set(identify(tmp_path / "take.flac", bank).speakers), takes.unsaved_takes()) == (TALKERS, [])

    app.command("Identify live").until(lambda: app.scoring.result and not app.scoring.result.heard)
    microphone.say(np.tile(TOGETHER, 3), RATE)
    app.until(lambda: app.source.stream.seconds_so_far > app.models.capture.window_seconds)
    app.until(lambda: {tile.label for tile in app.pages.live.tiles.tiles if tile.is_lit} == TALKERS)
    app.scoring.change(gamma=0.5)
    app.until(lambda: app.scoring.result.parameters.gamma == 0.5)
    heard_seconds = app.source.stream.seconds_so_far
    app.command("Freeze the live sound").finish_jobs()
    assert (set(app.scoring.result.heard), app.models.capture.mode) == (TALKERS, None)
    assert app.source.recording.seconds >= min(heard_seconds, 30) - 0.01


def test_playback_is_heard_loops_and_moves_the_cursor(microphone, launch):
    player, listener = launch(), launch()
    listener.command("Record or stop")
    player.source.select((0.5, 1.7))
    player.command("Loop").command("Play or stop")
    cursor = player.pages.page("mixture").rows[0].cursor
    player.until(lambda: cursor.value() > 1.3).until(lambda: 0.5 <= cursor.value() < 1).until(
        lambda: cursor.value() > 1.3
    )
    player.command("Play or stop")
    assert listener.command("Record or stop").names == set(DEMO.talkers)


def test_a_take_survives_an_unplugged_device(microphone, launch):
    app = launch().command("Record or stop").until(microphone.say(TOGETHER[: 3 * RATE], RATE))
    microphone.unplug()
    app.until(lambda: app.models.capture.mode is None).settle()
    assert "stopped sending sound" in app.notices
    assert (app.source.recording.seconds > 2.5, app.names) == (True, TALKERS)


@pytest.mark.parametrize("ending", ["window.close()", "os.kill(os.getpid(), 9)"])
def test_a_take_is_offered_back_after_a_close_or_a_crash(microphone, launch, ending):
    code = f"""
import os
from PySide6.QtWidgets import QApplication
from msid_gui.window import Window
application, window = QApplication([]), Window()
window.show()
window.models.capture.start("record")
window.models.capture.ticked.connect(lambda: window.models.source.stream.seconds_so_far > 2.5 and {ending})
application.exec()
"""
    microphone.say(np.tile(TOGETHER, 9), RATE)
    assert subprocess.run([sys.executable, "-c", code], check=False, timeout=90).returncode in (0, -signal.SIGKILL)
    app = launch()
    assert "never saved" in app.notices
    assert app.press("Open the latest").settle().source.recording.seconds > 2.5
    assert takes.is_take(app.source.recording.path) and app.scoring.result.speakers


def test_exact_zeros_clipping_and_the_remembered_device(microphone, launch):
    device = next(each for each in portaudio.input_devices() if each.name.startswith("pulse"))
    launch().models.capture.choose_device(device.name)
    app = launch()
    app.window.flows.menus.rescan()
    app.command("Identify live").until(lambda: "exact silence" in app.notices)
    assert app.models.capture.microphone.device.name == device.name
    microphone.say((50 * TOGETHER).clip(-1, 1), RATE)
    app.until(lambda: app.models.capture.is_clipping)
    assert "exact silence" not in app.notices


@pytest.mark.parametrize(
    ("fake", "advice"),
    [(None, "libportaudio2"), (FakePortAudio(0), "Plug one in"), (FakePortAudio(busy=True), "close that one")],
)
def test_device_faults_say_what_to_do_and_files_still_work(launch, mixture_file, monkeypatch, fake, advice):
    def importing(name, *rest, real=builtins.__import__, **options):
        if name != "sounddevice":
            return real(name, *rest, **options)
        if fake is None:
            raise OSError("PortAudio library not found")
        return fake

    monkeypatch.setattr(builtins, "__import__", importing)
    app = launch().command("Record or stop")
    assert (advice in app.notices, app.models.capture.mode) == (True, None)
    assert app.reply(file=mixture_file).command("Open a recording…").names == TALKERS


def test_a_stereo_only_device_with_overflows_while_training(launch, bank_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", fake := FakePortAudio())
    app = launch(None, bank_path, train=True).command("Record or stop")
    right = np.repeat(TOGETHER, 2)
    for index, block in enumerate(np.array_split(np.stack([0 * right, right], 1), 20)):
        fake.send(block, index in (3, 7))
    app.until(lambda: "2 overflow(s)" in app.pages.live.capture_bar.facts.text())
    app.command("Record or stop").models.banks.open(DEMO_BANK)
    assert (app.settle().names, app.source.recording.seconds) == (TALKERS, len(right) / 44100)
