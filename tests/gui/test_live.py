"""The Live layout. A fake device hands over the sound at once, so that these tests needn't wait for it."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt

from msid_core import Recording, open_bank, read_labels, remove_speaker, train
from msid_core.sound.resampling import resampled
from msid_core.sound.stream import KEPT_SECONDS, Stream
from msid_core.timelines.timeline import Timeline, Turn
from msid_gui.devices import takes
from msid_gui.devices.microphone import Microphone
from msid_gui.flows.naming import NameDialog
from msid_gui.model.lanes import MOST_LIVE_MEMBERS, live_lanes
from msid_gui.model.live_voice import latest_unknown_voice
from tests.gui.lanes import LEFT, click_turn, longest
from tests.gui.people import choose_file
from tests.gui.virtual_mic import FakePortAudio
from tests.sounds import RATE, sentence

DEVICE_RATE = 44_100


@pytest.fixture
def say(monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", fake := FakePortAudio())
    monkeypatch.setattr(Microphone, "has_vanished", False)

    def send(app, samples):
        for block in np.array_split(resampled(samples, RATE, DEVICE_RATE), 1 + len(samples) // (2 * RATE)):
            until = app.source.stream.seconds_so_far + len(block) / DEVICE_RATE - 0.03
            fake.send(np.stack([block, block], 1), False)
            app.until(lambda until=until: app.timeline.value.seconds >= until - 0.1)
        return app

    return send


def speech_of(name):
    """Three sentences, which end in the middle of the last."""
    return np.concatenate([sentence(f"{name}/{number}").samples() for number in (1, 2, 3)])[: -RATE // 2]


def lit(app):
    return {tile.label for tile in app.pages.live.tiles.tiles if tile.is_lit}


def click_tile(app, label):
    tiles = app.pages.live.tiles
    box = tiles.boxes[[tile.label for tile in tiles.tiles].index(label)]
    app.qtbot.mouseClick(tiles, LEFT, pos=box.center().toPoint())
    return app.window.findChild(NameDialog)


def stored(*folders):
    files = (path for folder in (*folders, Path(os.environ["MSID_HOME"])) for path in folder.rglob("*"))
    return {path: path.stat().st_size for path in files if path.is_file() and "settings.ini" not in path.name}


def test_the_unknown_tile_lights_and_only_speech_that_is_confirmed_is_kept(say, launch, bank_path):
    remove_speaker(bank_path, "Hazel")
    app = launch(bank=train(bank_path, quick=True).path)
    before = stored(bank_path)
    app.command("Identify live").until(lambda: app.pages.live.tiles.tiles)
    assert click_tile(app, "unknown voice") is None and "Let the unknown voice talk" in app.notices
    say(app, speech_of("Alder")).until(lambda: lit(app) == {"Alder"})
    say(app, hazel := speech_of("Hazel")).until(lambda: lit(app) == {"unknown voice"})

    dialog = click_tile(app, "unknown voice")
    assert dialog.outcome.text() == "bank will keep this speech on disk."
    app.press("Cancel", dialog).until(lambda: not app.window.findChild(NameDialog))
    assert stored(bank_path) == before

    dialog = click_tile(app, "unknown voice")
    dialog.name.setText("Hazel")
    app.press("Name and learn", dialog).until(lambda: "Hazel" in app.scoring.names)
    assert 3 < open_bank(bank_path).speaker("Hazel").seconds < len(hazel) / RATE + 1
    assert (app.models.capture.mode, takes.unsaved_takes()) == ("live", [])
    say(app, hazel).until(lambda: lit(app) == {"Hazel"})


def test_live_shows_tiles_lanes_and_credible_frames_and_freezes_half_a_minute(say, launch, bank_path, talk):
    app = launch(bank=bank_path)
    before, page = stored(bank_path), app.pages.live
    app.command("Identify live").until(lambda: page.tiles.tiles)
    places = [tile.label for tile in page.tiles.tiles], page.tiles.boxes, page.sound.geometry()
    say(app, np.concatenate([Recording.load(talk.path).samples(), speech_of("Larch"), speech_of("Birch")]))
    assert app.source.stream.seconds_so_far > KEPT_SECONDS
    assert ([tile.label for tile in page.tiles.tiles], page.tiles.boxes, page.sound.geometry()) == places
    image, y = page.sound.grab().toImage(), round(page.sound.rows.ribbon.center().y())
    ribbon = {image.pixelColor(x, y).name().upper() for x in range(image.width())}
    assert {app.scoring.palette["Larch"], app.scoring.palette["Birch"]} <= ribbon

    assert not (app.rankings.isVisible() or app.controls.isVisible())
    app.models.layouts.toggle("rankings")
    app.until(lambda: app.rankings.isVisible() and app.rankings.candidates.bars)
    app.command("Freeze the live sound").finish_jobs()
    assert (app.source.recording.seconds, app.source.recording.path) == (KEPT_SECONDS, None)
    assert app.models.layouts.current == "conversation" and {"Larch", "Birch"} <= set(app.timeline.value.by_speaker)
    assert stored(bank_path) == before


def test_a_take_shows_live_and_then_opens_to_be_corrected_and_exported(say, launch, bank_path, talk, players, tmp_path):
    app = launch(bank=bank_path).command("Record or stop")
    say(app, Recording.load(talk.path).samples()[: -RATE // 2]).until(lambda: lit(app) == {"Hazel"})
    assert app.pages.live.isVisible()
    app.command("Record or stop").finish_jobs()
    assert app.pages.conversation.isVisible() and takes.is_take(app.source.recording.path)
    turn = longest(app, "Hazel")
    click_turn(app, turn).key(Qt.Key.Key_Delete)
    with app.meet(choose_file(tmp_path / "take.rttm")):
        app.press("Export…")
    exported = read_labels(tmp_path / "take.rttm")
    assert players[-1].span == (turn.start, turn.stop)
    assert "Alder" in exported.by_speaker and not exported.at((turn.start + turn.stop) / 2)


def test_only_the_last_unknown_voices_speech_alone_is_taken():
    recent = Stream(RATE).push(np.random.default_rng(0).normal(0, 0.1, 40 * RATE).astype(np.float32))
    turns = [Turn(None, 8, 14, voice=2), Turn(None, 15, 20, voice=1), Turn(None, 30, 36, voice=2), Turn("Ann", 34, 38)]
    voice = latest_unknown_voice(recent, Timeline(turns, 40))
    assert np.array(voice.spans) == pytest.approx(np.array([(0, 4), (20, 24)]), abs=0.03)


def test_in_a_large_bank_a_newcomer_takes_the_place_of_whoever_was_silent_longest():
    names = [f"S{index}" for index in range(20)]
    turns = [Turn(name, index, index + 1) for index, name in enumerate(names[:MOST_LIVE_MEMBERS])]
    before = live_lanes([], Timeline(turns), names, strangers=True)
    after = live_lanes(before, Timeline([*turns, Turn("S0", 20, 21), Turn("S19", 22, 23)]), names, strangers=True)
    assert [lane.speaker for lane in before] == [None, *names[:MOST_LIVE_MEMBERS]]
    assert [lane.speaker for lane in after] == [None, "S0", "S19", *names[2:MOST_LIVE_MEMBERS]]
