from types import SimpleNamespace

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QLabel, QWidget

from msid_gui.places import DEMO_BANK
from msid_gui.tabs import TABS
from msid_gui.views.parts import Line
from tests.gui.legibility import faults, texts_of
from tests.sounds import RATE, conversation

SCREENS = {"small": (1024, 640, False), "projector": (1024, 768, True), "large": (1920, 1080, True)}


def on_each_screen(app, monkeypatch):
    """Offscreen there is one small screen, so full screen is acted out with the window's size."""
    window = app.window
    monkeypatch.setattr(window, "setWindowState", lambda state: None)
    for name, (width, height, is_full_screen) in SCREENS.items():
        size = QSize(width, height)
        monkeypatch.setattr(window, "screen", lambda size=size: SimpleNamespace(size=lambda: size))
        app.models.layouts.set_full_screen(False)
        app.qtbot.wait(5)
        window.resize(size)
        app.models.layouts.set_full_screen(is_full_screen)
        yield name
        assert window.size() == size, name


def seen(app, where):
    app.explained().qtbot.wait(20)
    assert len(list(texts_of(app.window))) > 5
    return [f"{where}: {fault}" for fault in faults(app.window)]


def test_the_check_finds_clipped_elided_and_overprinted_text(qtbot):
    window = QWidget()
    qtbot.addWidget(window)
    window.resize(400, 300)
    line = Line()
    line.setText("Far too long for its room")
    line.setParent(window)
    line.setGeometry(0, 100, 70, 30)
    for text, box in (("Whole", (200, 0, 150, 30)), ("Clipped", (0, 0, 20, 30))):
        QLabel(text, window).setGeometry(*box)
    for text in ("Under", "Over"):
        QLabel(text, window).setGeometry(0, 50, 150, 30)
    window.show()
    elided, *others = faults(window)
    assert "…" in elided and others == ["“Clipped” is cut in QLabel", "“Under” overprints “Over”"]


def test_inspect_is_legible(app, monkeypatch):
    found = []
    for screen in on_each_screen(app, monkeypatch):
        for tab in (each.title for each in reversed(TABS.values()) if not each.is_about_folder):
            found += seen(app.command(tab), f"{screen}, {tab}")
        app.models.layouts.toggle("more sliders")
        found += seen(app.command("Frame inspector"), f"{screen}, unfolded")
        app.command("Frame inspector").models.layouts.toggle("more sliders")
    assert not found, "\n".join(found)


def test_a_folder_is_legible(launch, corpus_folder, small_bank, monkeypatch):
    app, found = launch(corpus_folder, small_bank.path).finish_jobs(), []
    app.command("Evaluation").until(lambda: app.models.corpus.is_complete)
    for screen in on_each_screen(app, monkeypatch):
        for tab in (each.title for name, each in TABS.items() if each.is_about_folder or name == "mixture"):
            found += seen(app.command(tab), f"{screen}, {tab}")
    assert not found, "\n".join(found)


def test_a_conversation_is_legible(launch, talk, monkeypatch):
    app, found = launch(talk.path, DEMO_BANK).finish_jobs(), []
    for screen in on_each_screen(app, monkeypatch):
        assert app.models.layouts.current == "conversation"
        found += seen(app, screen)
    assert not found, "\n".join(found)


def test_live_is_legible(microphone, launch, monkeypatch):
    app, found = launch(), []
    app.command("Live layout")
    microphone.say(conversation(2)[0], RATE)
    app.until(lambda: app.scoring.result and app.scoring.result.heard)
    for screen in on_each_screen(app, monkeypatch):
        assert app.models.layouts.current == "live"
        found += seen(app, screen)
    assert not found, "\n".join(found)


def test_every_lesson_is_legible(app, monkeypatch):
    lessons, found = app.command("Lessons").models.lessons, []
    for screen in on_each_screen(app, monkeypatch):
        for index, lesson in enumerate(lessons.lessons):
            lessons.go_to(index)
            lessons.make_change()
            found += seen(app, f"{screen}, {lesson.title}")
    assert not found, "\n".join(found)
