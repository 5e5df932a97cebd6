"""Take the README's and the tutorial's pictures of the real window. It needs a display: python -m scripts.screenshot"""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from benchmarks.screen import Screen

DOCS = Path(__file__).parent.parent / "docs"


def save(screen: Screen, name: str, *parts: QWidget) -> None:
    """The rectangle around these parts, once everything in the window has been computed."""
    models, box = screen.models, QRect()
    for _ in range(2):
        screen.pause(0.5)
        screen.wait(lambda: models.is_settled and not models.jobs.tasks)
        screen.wait(lambda: not any(each.is_busy for each in models.explanations.all))
    for part in parts:
        box |= QRect(part.mapTo(screen.window, QPoint()), part.size())
    (DOCS / name).parent.mkdir(exist_ok=True)
    screen.window.grab(box.adjusted(-4, -2, 4, 2) & screen.window.rect()).toImage().convertToFormat(
        QImage.Format.Format_RGB888
    ).save(str(DOCS / name))


def take_pictures(screen: Screen) -> None:
    window, pages = screen.window, screen.window.pages
    window.theme.choose("Dark")
    save(screen, "window.png", window)

    window.theme.choose("Light")
    window.resize(1024, 640)
    save(screen, "tutorial/answer.png", pages.answer)
    save(screen, "tutorial/why.png", pages.splitter)
    screen.scoring.change(lambda_=25)
    save(screen, "tutorial/sliders.png", pages.controls)
    screen.models.sliders.reset()
    window.flows.corpora.open_demo_set()
    screen.wait(lambda: screen.models.corpus.is_complete, seconds=600)
    screen.models.focus.show_tab("evaluation")
    save(screen, "tutorial/evaluation.png", window.panels.browser, pages)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["MSID_HOME"] = home
        screen = Screen()
        take_pictures(screen)
        screen.window.shut_down()
