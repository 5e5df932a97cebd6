"""What a person does in the real modal dialogs. Each function returns one step for `Driver.meet`."""

from PySide6.QtCore import QDeadlineTimer, QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QFileDialog, QInputDialog, QLineEdit, QMessageBox


def choose_file(typed=None, *, folder=None, kind=None, seen=None):
    """Type a name, or keep the one offered, and press Enter."""

    def step(dialog):
        assert isinstance(dialog, QFileDialog)
        box, kinds = dialog.findChild(QLineEdit, "fileNameEdit"), dialog.findChild(QComboBox, "fileTypeCombo")
        if kind:
            kinds.setCurrentIndex(kinds.findText(kind, Qt.MatchFlag.MatchContains))
            kinds.activated.emit(kinds.currentIndex())
        if seen is not None:
            seen.append(box.text())
        box.setText(str(typed or folder / box.text()))
        QTest.keyClick(box, Qt.Key.Key_Return)

    return step


def click(text, about=""):
    def step(dialog):
        assert isinstance(dialog, QMessageBox) and about in dialog.text()
        (found,) = (button for button in dialog.buttons() if button.text().replace("&", "") == text)
        found.click()

    return step


def enter(text):
    def step(dialog):
        assert isinstance(dialog, QInputDialog)
        dialog.setTextValue(text)
        dialog.accept()

    return step


def export(what=None, *, width=None, panels=None, title=None):
    """Make these choices in the preview, and press Save once it shows them."""

    def wait_for_preview(dialog):
        deadline = QDeadlineTimer(90_000)
        while not dialog.is_previewed:
            assert not deadline.hasExpired(), dialog.message.text()
            # Unlike QTest.qWait, this lets the thread that draws have the interpreter.
            loop = QEventLoop()
            QTimer.singleShot(20, loop.quit)
            loop.exec()

    def step(dialog):
        if what:
            dialog.what.setCurrentIndex([dialog.what.itemText(at) for at in range(dialog.what.count())].index(what))
        wait_for_preview(dialog)
        if width:
            dialog.page_width.setCurrentIndex(dialog.page_width.findText(width, Qt.MatchFlag.MatchStartsWith))
        if title is not None:
            dialog.titled.setChecked(title)
        for item in map(dialog.panels.item, range(dialog.panels.count() if panels else 0)):
            item.setCheckState(Qt.CheckState.Checked if item.text() in panels else Qt.CheckState.Unchecked)
        wait_for_preview(dialog)
        dialog.save.click()

    return step
