from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect, QSize, Qt

from msid_core import Recording
from msid_gui.model.notices import Notice
from msid_gui.places import DEMO_BANK
from msid_gui.window import Window
from tests.sounds import RATE, demo_mix, write


def place(app, widget):
    return widget.mapTo(app.window, QPoint()), widget.size()


def test_the_window_opens_within_a_small_screen(launch, monkeypatch):
    screen = QSize(1024, 768)
    monkeypatch.setattr(Window, "screen", lambda self: SimpleNamespace(availableSize=lambda: screen))
    window = Window()
    size = window.size().expandedTo(window.minimumSizeHint())
    window.shut_down()
    window.deleteLater()
    assert size.width() < screen.width() and size.height() < screen.height() - 30


def test_inspect_has_all_that_it_needs_in_view(app):
    app.window.resize(1024, 720)
    app.window.panels.draw()
    app.qtbot.wait(10)
    controls, plots = app.controls, app.pages.page("mixture")
    for part in (plots, app.rankings.candidates, app.rankings.pairs, controls.lambda_, controls.gamma, controls.gains):
        assert part.isVisible() and app.window.rect().contains(QRect(*place(app, part)))
    assert plots.frequency.plot.vb.height() > 200
    assert not controls.second_talker.isVisible() and app.press("▸ More").controls.second_talker.isVisible()


@pytest.mark.parametrize("has_file", [True, False])
def test_each_sound_opens_in_its_layout(launch, talk, tmp_path, has_file):
    app = launch(None, DEMO_BANK)
    conversation, mixture = Recording.load(talk.path).samples(), demo_mix().recording.samples()
    for name, samples, layout in (
        ("conversation", conversation, "conversation"),
        ("short", conversation[: 9 * RATE], "inspect"),
        ("two at once", np.tile(mixture, 7), "inspect"),
    ):
        if has_file:
            app.window.flows.files.open(write(tmp_path / f"{name}.wav", samples))
        else:
            app.source.show(Recording.from_samples(samples, RATE), name)
        assert app.finish_jobs().models.layouts.current == layout, name


def test_one_key_inspects_a_stretch_and_goes_back_to_the_same_view(launch, talk):
    app = launch(talk.path, DEMO_BANK).finish_jobs()
    focus, turn = app.models.focus, talk.truth[1]
    focus.look_at(1, 12)
    app.source.select((turn.start, turn.stop))
    assert app.key(Qt.Key.Key_I).pages.inspect.isVisible() and app.headline == "Hazel alone"
    assert focus.plotted == pytest.approx((turn.start, turn.stop), abs=0.5)
    assert app.key(Qt.Key.Key_I).pages.conversation.isVisible() and focus.plotted == (1, 12)


def test_inspecting_a_turn_leaves_a_tab_that_is_about_the_folder(launch, talk, corpus_folder, small_bank):
    app = launch(corpus_folder, small_bank.path).finish_jobs().command("Tuning")
    app.source.open_file(talk.path)
    assert app.finish_jobs().models.focus.tab == "tuning"
    assert app.key(Qt.Key.Key_I).pages.page("mixture").isVisible()


def test_each_layout_remembers_its_own_folds(launch, talk):
    app = launch(talk.path, DEMO_BANK).finish_jobs()
    assert not app.controls.isVisible() and app.key(Qt.Key.Key_P).controls.isVisible()
    assert not app.key(Qt.Key.Key_I).key(Qt.Key.Key_W).rankings.isVisible()
    app.window.shut_down()
    again = launch(talk.path, DEMO_BANK).finish_jobs()
    assert again.controls.isVisible() and not again.key(Qt.Key.Key_I).rankings.isVisible()


def test_folding_a_panel_leaves_the_keyboard_out_of_the_text_boxes(launch, corpus_folder, small_bank):
    app = launch(corpus_folder, small_bank.path).finish_jobs()
    app.panels.browser.view.setFocus()
    assert app.command("Mixtures panel").pages.inspect.isAncestorOf(app.window.focusWidget())


def test_the_toolbar_follows_a_change_of_theme(app):
    for name in ("Dark", "Light"):
        theme = app.pick("Theme", name).window.theme
        assert app.window.toolbar.bank.palette().buttonText().color().name().upper() == theme.colours.text


def test_no_notice_moves_the_plots(launch, bank_path, mixture_file):
    app = launch(mixture_file, bank_path).explained()
    parts = app.pages.page("mixture"), app.rankings.pairs, app.controls
    app.models.banks.rename("Alder", "Ann")
    before = [place(app.explained(), part) for part in parts]
    assert "Undone" in app.key(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier).explained().notices
    assert [place(app, part) for part in parts] == before
    app.models.notices.post("long", Notice("Many words. " * 40, is_error=True))
    assert "Many words" in app.notices and [place(app, part) for part in parts] == before


def test_only_synthetic_sound_is_called_synthetic(app, mixture_file):
    assert "Synthetic voices" in app.marks
    app.window.flows.files.open(mixture_file)
    assert app.settle().scoring.bank.synthetic and "Synthetic voices" not in app.marks


def test_the_headline_says_that_the_demo_is_on_its_way(app):
    app.source.close()
    assert app.settle().headline == "Ready to listen"
    app.models.mixer.show_demo()
    assert app.headline == "Mixing two voices…"
