import pytest

from msid_core import Parameters
from msid_gui.model import notices
from msid_gui.model.notices import Notice


def test_every_lesson_can_be_followed_without_widening_the_window(app):
    app.window.resize(1024, 640)
    app.command("Lessons")
    for index in range(count := len(app.models.lessons.lessons)):
        assert "○" in app.settle().panels.lessons.claims.text()
        assert "○" not in app.press("Show me").settle().panels.lessons.claims.text()
        assert (app.models.lessons.index, app.window.width(), app.window.height()) == (index, 1024, 640)
        app.press("Next" if index + 1 < count else "Finish")
    assert (app.settle().scoring.parameters, app.panels.lessons.isVisible()) == (Parameters(), False)


def test_the_first_lesson_shows_a_plain_cochleogram_and_the_fourth_its_crosses(app):
    assert app.command("Lessons").pages.page("mixture").tint.image is None
    app.models.lessons.go_to(3)
    app.models.focus.point_at(0.05)
    app.settle().press("Show me").settle()
    app.until(lambda: len(app.pages.page("inspector").capped.data) > 5, 10)


@pytest.mark.parametrize("way_out", ["toolbar", "at once"])
def test_closing_the_lessons_brings_the_users_work_back(launch, small_bank, corpus_folder, way_out):
    app = launch(corpus_folder, small_bank.path).finish_jobs()
    app.scoring.change(gamma=0.5, only=("Alder", "Hazel", "Larch"))
    app.source.select((0.2, 1.5))
    app.command("Evaluation").until(lambda: app.models.corpus.is_complete)

    def work():
        scoring, source, models = app.scoring, app.source, app.models
        view = models.focus.tab, app.pages.inspect.shows_inspector, app.panels.browser.visibleRegion().isEmpty()
        return scoring.bank.path, scoring.parameters, source.recording.path, source.selection, models.corpus.run, view

    before = work()
    if way_out == "at once":
        app.models.lessons.open()
        app.models.lessons.close()
    else:
        app.command("Lessons").models.lessons.go_to(3)
        assert app.settle().scoring.bank.synthetic and app.pages.inspect.shows_inspector
        app.command("Lessons")
    app.finish_jobs()
    assert work() == before


def test_one_notice_shows_at_a_time_and_each_leaves(app, monkeypatch):
    monkeypatch.setattr(notices, "_READING_SECONDS", 0.05)
    monkeypatch.setattr(notices, "_SECONDS_PER_CHARACTER", 0)
    board = app.models.notices
    board.post("microphone", Notice("Silent", stays=True))
    board.report(OSError("The disk is full"))
    board.tell("Saved")
    assert board.shown[1].text == "Saved"
    app.until(lambda: app.notices == "The disk is full", 5).qtbot.wait(150)
    assert app.notices == "The disk is full"
    for gamma in (0.5, 0.6):
        app.scoring.change(gamma=gamma)
        app.qtbot.wait(100)
        assert app.notices == "Silent"
    assert app.press("Dismiss").notices == ""
