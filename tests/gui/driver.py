"""Works the window as a person would, and reads what it shows."""

from contextlib import contextmanager

from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QMenu


class SilentPlayer:
    """Stays wherever the test puts it."""

    error, is_playing = None, True

    def __init__(self, recording, start, stop, loop):
        self.recording, self.position, self.span = recording, start, (start, stop)

    def stop(self):
        self.is_playing = False


class Driver:
    def __init__(self, window, qtbot):
        self.window, self.qtbot = window, qtbot
        self.models, self.pages, self.panels = window.models, window.pages, window.panels
        self.source, self.scoring, self.timeline = window.models.source, window.models.scoring, window.models.timeline
        self._settles = True
        self.controls, self.rankings = window.pages.controls, window.pages.rankings

    def until(self, condition, seconds=90):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=seconds * 1000)
        return self

    def settle(self):
        self.qtbot.wait(1)
        return self.until(lambda: self.models.is_settled)

    def finish_jobs(self):
        return self.settle().until(lambda: not self.models.jobs.tasks).settle()

    def explained(self):
        """Waits for what the views ask for once they have the answer."""
        self.settle().qtbot.wait(5)
        return self.until(
            lambda: not any(each.is_busy for each in (*self.models.explanations.all, self.models.lessons.ticks))
        )

    def command(self, text):
        self.window.commands.refresh()
        (action,) = (each for each in self.window.actions() if each.text() == text)
        assert action.isEnabled()
        action.trigger()
        return self.settle()

    def key(self, key, *modifiers):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)
        self.window.commands.refresh()
        self.qtbot.keyClick(self.window.focusWidget() or self.window, key, *modifiers)
        return self.settle() if self._settles else self

    def pick(self, submenu, text):
        (menu,) = (each for each in self.window.findChildren(QMenu) if each.title() == submenu)
        menu.aboutToShow.emit()
        next(each for each in menu.actions() if each.text().split("\t")[0] == text).trigger()
        return self.settle()

    @contextmanager
    def meet(self, *steps, settle=True):
        """Work each real modal dialog that opens in this block with the next of `steps`; see people.py.

        Without `settle`, further dialogs are left to close by themselves.
        """
        waiting, met, failures = list(steps), [], []
        already_open = QApplication.activeModalWidget()

        def take_step(dialog):
            try:
                waiting.pop(0)(dialog)
            except Exception as error:
                failures.append(error)
                dialog.reject()

        def look():
            dialog = QApplication.activeModalWidget()
            # One that was already open becomes the active one again as soon as the last step's dialog hides.
            is_unexpected = settle and dialog is not already_open
            if dialog and dialog not in met and (waiting or is_unexpected):
                met.append(dialog)
                # A step can open another dialog, which this timer must be free to notice.
                QTimer.singleShot(0, lambda: take_step(dialog))

        timer, self._settles = QTimer(interval=2), settle
        timer.timeout.connect(look)
        timer.start()
        try:
            yield
        finally:
            timer.stop()
            self._settles = True
        assert (failures, waiting) == ([], [])
        if settle:
            self.settle()

    def reply(self, **answers):
        """What the user will choose in each kind of dialog."""
        for kind, answer in answers.items():
            setattr(self.window.flows.dialogs, kind, lambda *_, answer=answer: answer)
        return self

    def press(self, text, within=None):
        self.qtbot.wait(1)
        (found,) = (
            b for b in (within or self.window).findChildren(QAbstractButton) if b.text() == text and b.isVisible()
        )
        self.qtbot.mouseClick(found, Qt.MouseButton.LeftButton)
        return self

    def type(self, box, text):
        box.setText(text)
        self.qtbot.keyClick(box, Qt.Key.Key_Return)
        return self.settle()

    def point_in(self, view, plot, x, y):
        return view.mapFromScene(plot.vb.mapViewToScene(QPointF(x, y)))

    def drag(self, view, start, stop):
        self.qtbot.mouseMove(view.viewport(), start)
        self.qtbot.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=start)
        for step in (0.5, 1):
            self.qtbot.wait(25)
            self.qtbot.mouseMove(view.viewport(), start + (stop - start) * step)
        self.qtbot.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton, pos=stop)
        return self.settle()

    @property
    def headline(self):
        return self.pages.answer.headline.text

    @property
    def names(self):
        return set(self.headline.split(" + "))

    @property
    def marks(self):
        return [text for text, _ in self.pages.answer.headline.marks]

    @property
    def notices(self):
        self.qtbot.wait(1)
        return "\n".join(each.text() for each in self.pages.notices.findChildren(QLabel) if each.isVisible())
