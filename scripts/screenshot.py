"""Take the README's and the tutorial's pictures of the real window. It needs a display: python -m scripts.screenshot"""

import os
import tempfile
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from benchmarks.screen import Screen
from msid_core import Recording
from msid_core.sound.audio import write_audio
from msid_gui.places import DEMO_SENTENCES, user_file

DOCS = Path(__file__).parent.parent / "docs"


def save(screen: Screen, name: str, *parts: QWidget) -> None:
    """The rectangle around these parts, once everything in the window has been computed."""
    models, box = screen.models, QRect()
    for _ in range(2):
        screen.pause(0.5)
        screen.wait(lambda: models.is_settled and not models.jobs.tasks)
        screen.wait(lambda: not any(each.is_busy for each in (*models.explanations.all, models.sliders)))
    for part in parts:
        box |= QRect(part.mapTo(screen.window, QPoint()), part.size())
    (DOCS / name).parent.mkdir(exist_ok=True)
    screen.window.grab(box.adjusted(-4, -2, 4, 2) & screen.window.rect()).toImage().convertToFormat(
        QImage.Format.Format_RGB888
    ).save(str(DOCS / name))


def write_conversation() -> Path:
    """Three demo voices take turns."""
    names = "Alder", "Hazel", "Maple"
    sentences = [Recording.load(DEMO_SENTENCES / name / f"{number}.ogg") for number in (1, 2, 3) for name in names]
    rate, path = sentences[0].rate, user_file("conversation.wav")
    write_audio(path, [np.pad(each.samples(), (0, rate // 2)) for each in sentences], rate)
    return path


def take_pictures(screen: Screen) -> None:
    window, pages = screen.window, screen.window.pages
    window.theme.choose("Dark")
    window.resize(1280, 800)
    window.panels.show("")
    save(screen, "window.png", window)

    window.theme.choose("Light")
    window.resize(1024, 700)
    screen.pause(0.5)
    window.panels.draw()
    save(screen, "tutorial/answer.png", pages.answer)
    save(screen, "tutorial/why.png", pages.splitter)
    screen.scoring.change(lambda_=25)
    save(screen, "tutorial/sliders.png", pages.controls)
    screen.models.sliders.reset()
    window.flows.corpora.open_demo_set()
    screen.wait(lambda: screen.models.corpus.is_complete, seconds=600)
    screen.models.focus.show_tab("evaluation")
    save(screen, "tutorial/evaluation.png", window.panels.browser, pages)

    window.flows.files.open(write_conversation())
    screen.wait(lambda: screen.models.layouts.current == "conversation")
    screen.wait(lambda: screen.models.is_settled and not screen.models.jobs.tasks)
    screen.models.notices.dismiss("demo")
    save(screen, "tutorial/conversation.png", pages)
    lessons = screen.models.lessons
    lessons.open()
    lessons.go_to([lesson.view for lesson in lessons.lessons].index("cap"))
    lessons.make_change()
    save(screen, "tutorial/lesson.png", pages)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["MSID_HOME"] = home
        screen = Screen()
        take_pictures(screen)
        screen.window.shut_down()
