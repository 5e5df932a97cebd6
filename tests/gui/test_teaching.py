import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument

from msid_core import Parameters
from msid_gui.model import notices
from msid_gui.model.notices import Notice
from msid_gui.present.lesson_text import typeset
from msid_gui.views.track import Track
from tests.sounds import TALKERS

ON, BACK = Qt.Key.Key_PageDown, Qt.Key.Key_PageUp


def open_lesson(app, title):
    lessons = app.models.lessons
    lessons.open()
    lessons.go_to(next(index for index, each in enumerate(lessons.lessons) if title in each.title))
    return app.explained().pages.present


def test_a_clicker_steps_through_every_lesson_and_each_picture_is_large(app):
    app.window.resize(1008, 720)
    usual_type = app.window.font().pointSizeF()
    lessons, page = app.command("Lessons").models.lessons, app.pages.present
    for index, lesson in enumerate(lessons.lessons):
        assert lessons.index == index and app.explained().window.size().toTuple() == (1008, 720)
        assert page.picture.width() * page.picture.height() >= 0.4 * 1024 * 768, lesson.title
        assert page.text.document().defaultFont().pointSizeF() >= 1.5 * usual_type, lesson.title
        sliders = [track for track in app.window.findChildren(Track) if track.isVisible()]
        assert len(sliders) == len(set(lesson.sliders) - {"method"}) <= 1
        if lesson.has_change:
            assert ("○" in page.claims.text()) == (lesson.before != lesson.after), lesson.title
            assert page.claims.text() and "○" not in app.key(ON).explained().pages.present.claims.text(), lesson.title
        app.key(ON)
    assert lessons.index == index and app.key(BACK).key(ON).models.lessons.is_changed
    assert (app.key(BACK).models.lessons.index, lessons.is_changed) == (index - 1, False)
    assert (app.press("Close").settle().scoring.parameters, page.isVisible()) == (Parameters(), False)
    assert (app.window.font().pointSizeF(), app.window.size().toTuple()) == (usual_type, (1008, 720))


def test_the_first_two_lessons_show_no_estimate_of_the_level_beside_their_tmr(app):
    for title in ("cochleogram", "maximum"):
        assert not open_lesson(app, title).answer.isVisible() and not app.pages.answer.isVisible()


def test_the_cap_lesson_crosses_the_masked_channels_beside_the_true_talker(app):
    view = open_lesson(app, "cap").views["cap"]
    assert view.leaders[0] not in app.scoring.truth and not len(view.crosses.data)
    app.press("Show me").explained()
    assert view.leaders[0] == app.scoring.truth[0] and len(view.crosses.data) > 10
    # The highest crosses lie in the masker's band, which is shaded down to the axis.
    cross = app.point_in(view, view.plots[0], view.crosses.data["x"][-3], view.plots[0].vb.viewRange()[1][0] + 1)
    assert view.grab().toImage().pixelColor(cross).lightness() < 245


def test_in_full_screen_the_badge_and_the_choice_of_method_stay(app):
    app.command("Presentation mode")
    headline = open_lesson(app, "Stage two").answer.headline
    app.key(ON)
    assert "Stage two overruled stage one" in dict(headline.marks) and headline.marks_left_out() == []
    open_lesson(app, "refined")
    assert "○" not in app.press("Refined method").explained().pages.present.claims.text()


def test_a_lesson_takes_markdown_and_an_existing_mixture_with_its_bank(app, mixture_file, bank_path, tmp_path):
    folder = tmp_path / "course"
    shutil.copytree(bank_path, folder / "class")
    shutil.copy(mixture_file, folder / "both.wav")
    (folder / "1.txt").write_text(
        f"Title: Ours\nText: **Bold** <b>plain</b>\n\n  $$x^2$$\n\n  $$\\nonsense$$\nMixture: both.wav\nBank: class\n"
        f"Talkers: {', '.join(TALKERS)}\nTry: Move it.\nChange: gamma = 0.5\nWatch: This.\nAfter: stage two is right"
    )
    (folder / "2.txt").write_text("Title: Words\nText: Only these.")
    title, bank = app.source.title, app.scoring.bank.path
    page = app.reply(folder=folder).command("Open lessons from a folder…").finish_jobs().explained().pages.present
    assert (app.source.recording.path.name, app.scoring.bank.path.name) == ("both.wav", "class")
    document = page.text.document()
    assert document.find("Bold", 0, QTextDocument.FindFlag.FindCaseSensitively).charFormat().font().bold()
    assert document.toPlainText().startswith("Bold <b>plain</b>") and "\\nonsense" in document.toPlainText()
    assert document.toHtml().count("<img") == 1 and page.claims.text() == "✓ Stage two is right"
    assert not app.press("Next").settle().pages.present.picture.isVisible()
    assert (app.press("Close").finish_jobs().source.title, app.scoring.bank.path) == (title, bank)


def test_every_equation_of_the_lessons_is_typeset(app):
    texts = [lesson.text for lesson in app.command("Lessons").models.lessons.lessons]
    equations = [equation for text in texts for equation in text.split("$$")[1::2]]
    assert len(equations) >= 6 and all(typeset(equation).any() for equation in equations)


def test_a_sound_opened_during_the_lessons_gets_its_own_layout(app, mixture_file):
    app.command("Lessons").window.flows.files.open(mixture_file)
    assert (app.finish_jobs().models.layouts.current, app.source.recording.path) == ("inspect", mixture_file)
    assert app.scoring.parameters == Parameters() and not app.models.parameter_history.done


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
        assert app.settle().scoring.bank.synthetic and app.pages.present.isVisible()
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
