"""The few questions that the window asks."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from msid_core.sound.audio import AUDIO_SUFFIXES
from msid_gui.model.preferences import Preferences

AUDIO = "Audio and video (" + " ".join(f"*{suffix} *{suffix.upper()}" for suffix in sorted(AUDIO_SUFFIXES)) + ")"
TABLES = "Tables (*.csv *.CSV *.tsv *.txt)"
SOUND_FILES = {".wav": "WAV", ".flac": "FLAC"}


class Dialogs:
    def __init__(self, parent: QWidget, preferences: Preferences) -> None:
        self._parent, self._preferences = parent, preferences

    def _choose(self, title: str, mode: QFileDialog.FileMode, filters: str = "", name: str | None = None) -> list[Path]:
        dialog = QFileDialog(self._parent, title, str(self._preferences["folder"] or Path.home()), filters)
        dialog.setFileMode(mode)
        if name is not None:
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            dialog.selectFile(name)

            # Added by the dialog, so that its question about replacing a file is about the right name.
            def follow(chosen: str) -> None:
                dialog.setDefaultSuffix(chosen.rpartition("*.")[2].rstrip(")") if "*." in chosen else "")

            dialog.filterSelected.connect(follow)
            follow(dialog.selectedNameFilter())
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
        filters = ";;".join(f"{text} (*{suffix})" for suffix, text in (kinds or {}).items())
        return next(iter(self._choose(title, QFileDialog.FileMode.AnyFile, filters, name)), None)

    def text(self, title: str, question: str, answer: str = "") -> str | None:
        typed, accepted = QInputDialog.getText(self._parent, title, question, text=answer)
        return typed.strip() if accepted else None

    def ask(self, title: str, question: str, *answers: str) -> str | None:
        """The answer chosen, or None for Cancel."""
        box = QMessageBox(QMessageBox.Icon.Question, title, question, QMessageBox.StandardButton.Cancel, self._parent)
        box.setTextFormat(Qt.TextFormat.PlainText)
        buttons = [box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
        box.exec()
        box.deleteLater()
        return next(
            (answer for answer, each in zip(answers, buttons, strict=True) if each is box.clickedButton()), None
        )
