"""What a person does in the real modal dialogs. Each function returns one step for `Driver.meet`."""

from PySide6.QtCore import Qt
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
