import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt

from msid_core import Parameters
from msid_core.explain.palette import NEUTRAL
from msid_core.explain.pictures import rgba
from msid_core.parameters import parse_gains
from msid_core.sound.channels import CENTRES_HZ
from msid_gui.model.mixer import DEMO
from msid_gui.places import DEMO_BANK
from tests.sounds import RATE, demo_mix, write

CTRL = Qt.KeyboardModifier.ControlModifier


def drag(app, track, *positions):
    points = [QPoint(round(track.x_of(position)), 5) for position in positions]
    app.qtbot.mousePress(track, Qt.MouseButton.LeftButton, pos=points[0])
    for point in points[1:]:
        app.qtbot.mouseMove(track, point)
    app.qtbot.mouseRelease(track, Qt.MouseButton.LeftButton, pos=points[-1])
    return app.settle()


def test_the_gain_range_and_the_list_never_disagree(app):
    gains = app.controls.gains

    def shown():
        stops, (low, high) = app.models.sliders.values("gains"), gains.slider.handles
        assert sorted(parse_gains(gains.box.text())) == stops[low : high + 1] == sorted(app.scoring.parameters.gains)
        return app.scoring.parameters.gains

    low, high = gains.slider.handles
    drag(app, gains.slider, high, high + 1, high + 2)
    assert shown() == (12, 9, 6, 3, 0, -3, -6, -9)
    for typed in ("off", "40, −40", "5, 0, −1"):
        app.type(gains.box, typed)
        assert shown() == parse_gains(typed)
    low, high = gains.slider.handles
    drag(app, gains.slider, low, high, low)
    assert shown() == (5, 0, -1)
    app.type(gains.box, "loud")
    assert shown() == (5, 0, -1) and app.notices == "“loud” is not a number"


def test_gamma_reaches_far_beyond_099_in_even_steps_of_log_odds(app):
    values = np.array(app.controls.gamma.values[1:])
    steps = np.diff(np.log(values / (1 - values)))
    assert values[-1] > 0.99999 and steps.min() > 0.1 and steps.max() < 1


def test_only_those_who_matter_have_a_colour(app):
    def colours():
        ribbon = app.pages.page("mixture").ribbon.image[0]
        return {tuple(pixel) for pixel in ribbon.tolist() if pixel[3]}

    app.scoring.change(method="paper")
    palette = app.settle().scoring.palette
    assert colours() == {rgba(NEUTRAL), *(rgba(palette[name]) for name in DEMO.talkers)}
    other = next(each.speaker for each in app.scoring.result.candidates if each.speaker not in DEMO.talkers)
    app.models.focus.choose_speaker(other)
    expected = {rgba(palette[name]) for name in (other, *DEMO.talkers, None)}
    assert colours() == expected and len(expected) == 4
    assert [text for text, _ in app.pages.inspect.bar.key.entries][-3:] == [other, "someone else", "not credible"]


def test_the_rows_around_the_cochleogram_give_way_in_a_short_view(app):
    view = app.pages.page("mixture")
    app.window.resize(1024, 640)
    app.command("Frame inspector").qtbot.wait(10)
    assert not view.parts["waveform"].plot.isVisible() and view.frequency.plot.vb.height() > 90
    app.command("Frame inspector").qtbot.wait(10)
    assert all(row.plot.isVisible() for row in view.rows)


def test_the_pointer_reads_the_cochleogram_and_silence_is_blank(launch, tmp_path):
    samples = np.concatenate([np.zeros(RATE, np.float32), demo_mix().recording.samples()])
    app = launch(write(tmp_path / "padded.wav", samples), DEMO_BANK)
    view, bar, frames = app.pages.page("mixture"), app.pages.inspect.bar, app.scoring.result.frames

    def read(seconds, channel):
        point = view.frequency.plot.vb.mapViewToScene(QPointF(seconds, channel + 0.5))
        view.scene().sigMouseMoved.emit(point)
        assert bar.readout.text().startswith(f"{seconds:.2f} s")
        return bar.readout.text()

    cell = read(1.75, 40) and app.models.focus.cell
    assert cell.hertz == pytest.approx(CENTRES_HZ[40], rel=0.05)
    assert cell.level_db == pytest.approx(frames.relative[round(cell.seconds * 100) - 1, 40], abs=2)
    assert bar.readout.text().endswith(" dB") and f"{cell.hertz:.0f} Hz" in bar.readout.text()
    assert read(0.45, 40).endswith("silent")
    inked = []
    for floor in (bar.contrast.minimum(), bar.contrast.maximum()):
        bar.contrast.setValue(floor)
        assert not view.cochleogram.image[:, :80].any()
        inked.append((view.cochleogram.image > 0).mean())
    assert inked[0] > 1.2 * inked[1]
    app.window.flows.files.open(write(tmp_path / "silence.wav", np.zeros(RATE, np.float32)))
    assert app.settle().headline == "No speech" and not view.cochleogram.image.any()


def test_a_drag_is_one_step_in_a_history_that_leaves_the_bank_alone(launch, bank_path, mixture_file):
    app = launch(mixture_file, bank_path)
    app.models.banks.rename("Alder", "Ann")
    track = app.settle().controls.lambda_.slider
    dragged = drag(app, track, 30, 35, 40).scoring.parameters
    drag(app, app.controls.gamma.slider, 20, 30)
    assert app.press("Undo setting").scoring.parameters == dragged != Parameters()
    track.setFocus()
    for _ in range(2):
        assert app.key(Qt.Key.Key_Z, CTRL).scoring.parameters == Parameters()
    assert "Ann" in app.scoring.names
    assert app.command("Redo a change of parameters").scoring.parameters == dragged
    app.pages.inspect.setFocus()
    assert "Ann" not in app.key(Qt.Key.Key_Z, CTRL).scoring.names and app.scoring.parameters == dragged


def test_the_tracks_fill_during_a_job_and_for_part_of_a_conversation(launch, talk):
    app, release = launch(talk.path, DEMO_BANK).finish_jobs(), threading.Event()
    app.models.jobs.start("Long", lambda task: release.wait(120))
    try:
        app.source.select((talk.truth[0].start, talk.truth[0].start + 1))
        track = app.key(Qt.Key.Key_I).controls.lambda_.slider
        app.until(lambda: track.lanes and all(track.lanes.values()))
        app.scoring.change(gamma=0.5)
        assert all(app.settle().controls.lambda_.slider.lanes.values()) and app.models.jobs.tasks
    finally:
        release.set()
