"""The few questions that the window asks."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt, SignalInstance
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from msid_core.sound.folders import AUDIO_SUFFIXES
from msid_gui.model.preferences import Preferences

AUDIO = "Audio and video (" + " ".join(f"*{suffix} *{suffix.upper()}" for suffix in sorted(AUDIO_SUFFIXES)) + ")"
TABLES = "Tables (*.csv *.CSV *.tsv *.txt)"
SOUND_FILES = {".wav": "WAV", ".flac": "FLAC"}


class Destructive(str):
    """An answer that deletes something. If it is the first, Enter cancels, so that haste costs nothing."""


class Dialogs:
    def __init__(self, parent: QWidget, preferences: Preferences) -> None:
        self._parent, self._preferences = parent, preferences

    def _file_dialog(self, title: str, mode: QFileDialog.FileMode, filters: str = "") -> QFileDialog:
        dialog = QFileDialog(self._parent, title, str(self._preferences["folder"] or Path.home()), filters)
        dialog.setFileMode(mode)
        return dialog

    def _choose(self, title: str, mode: QFileDialog.FileMode, filters: str = "") -> list[Path]:
        return self._run(self._file_dialog(title, mode, filters))

    def _run(self, dialog: QFileDialog) -> list[Path]:
        paths = [Path(file) for file in dialog.selectedFiles()] if dialog.exec() else []
        dialog.deleteLater()
        if paths:
            self._preferences["folder"] = str(paths[0].parent)
        return paths

    def files(self, title: str, kinds: str) -> list[Path]:
        return self._choose(title, QFileDialog.FileMode.ExistingFiles, f"{kinds};;All files (*)")

    def file(self, title: str, kinds: str) -> Path | None:
        return next(iter(self._choose(title, QFileDialog.FileMode.ExistingFile, f"{kinds};;All files (*)")), None)

    def folder(self, title: str) -> Path | None:
        return next(iter(self._choose(title, QFileDialog.FileMode.Directory)), None)

    def destination(self, title: str, name: str, kinds: Mapping[str, str] | None = None) -> Path | None:
        """A path to write. If it exists, the user has agreed to replace it."""
        filters = [f"{text} (*{suffix})" for suffix, text in (kinds or {}).items()]
        suffixes = list(kinds or ())
        dialog = self._file_dialog(title, QFileDialog.FileMode.AnyFile, ";;".join(filters))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.selectFile(name + "".join(suffixes[:1]))
        if suffixes:
            dialog.setDefaultSuffix(suffixes[0])
            dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[filters.index(chosen)]))
        path = next(iter(self._run(dialog)), None)
        if not (path and suffixes):
            return path
        # To Qt, an extension is whatever follows the name's last dot. It adds none to such a name, and never two parts.
        name, ending = path.name.lower(), suffixes[filters.index(dialog.selectedNameFilter())]
        if path.suffix and ending.endswith(path.suffix.lower()) and not name.endswith(ending):
            path = path.with_suffix(ending)
        elif name.endswith(tuple(map(str.lower, suffixes))):
            return path
        else:
            path = path.with_name(path.name + ending)
        return path if not path.exists() or self.ask(title, f"{path.name} already exists.", "Replace") else None

    def text(self, title: str, question: str, answer: str = "") -> str | None:
        typed, accepted = QInputDialog.getText(self._parent, title, question, text=answer)
        return typed.strip() if accepted else None

    def wait(self, title: str, text: str, changed: SignalInstance, is_done: Callable[[], bool], skip: str) -> bool:
        """Stays up until `is_done`, or until the user presses `skip`. False for Cancel."""
        box = QMessageBox(QMessageBox.Icon.Information, title, text, QMessageBox.StandardButton.Cancel, self._parent)
        box.setTextFormat(Qt.TextFormat.PlainText)
        skipping = box.addButton(skip, QMessageBox.ButtonRole.DestructiveRole)
        box.setDefaultButton(QMessageBox.StandardButton.Cancel)

        def check() -> None:
            if is_done():
                skipping.click()

        changed.connect(check)
        box.exec()
        changed.disconnect(check)
        box.deleteLater()
        return box.clickedButton() is skipping

    def ask(self, title: str, question: str, *answers: str) -> str | None:
        """The answer chosen, or None for Cancel."""
        box = QMessageBox(QMessageBox.Icon.Question, title, question, QMessageBox.StandardButton.Cancel, self._parent)
        box.setTextFormat(Qt.TextFormat.PlainText)
        buttons = [box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
        if isinstance(answers[0], Destructive):
            box.setDefaultButton(QMessageBox.StandardButton.Cancel)
        box.exec()
        box.deleteLater()
        return next(
            (answer for answer, each in zip(answers, buttons, strict=True) if each is box.clickedButton()), None
        )
