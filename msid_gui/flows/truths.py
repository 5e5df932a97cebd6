"""The truth that the user gives for a file that has none, or a wrong one, in its name."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from msid_core.corpus.truth import Mixture, condition_of, mixture_from_name
from msid_core.timelines.timeline import UNKNOWN_VOICE
from msid_gui.model.app_models import AppModels
from msid_gui.views.parts import choice, column, label


class TruthDialog(QDialog):
    def __init__(self, parent: QWidget, names: Sequence[str], talkers: Sequence[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Who really speaks?")
        self._options = ["", *names, UNKNOWN_VOICE]
        self.boxes = []
        form = QFormLayout()
        for place, (title, nobody) in enumerate((("Talker", "Not known"), ("Second talker", "Nobody"))):
            box = choice(title, [nobody, *names, "Someone who isn’t enrolled"])
            if place < len(talkers):
                box.setCurrentIndex(self._options.index(talkers[place] if talkers[place] in names else UNKNOWN_VOICE))
            self.boxes.append(box)
            form.addRow(title, box)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        hint = label("The truth is marked beside the answer, and never changes it.", muted=True)
        self.setLayout(column(form, hint, buttons, margin=10))

    @property
    def talkers(self) -> tuple[str, ...]:
        return tuple(filter(None, (self._options[box.currentIndex()] for box in self.boxes)))


class Truths:
    """They are remembered by the sound's fingerprint, so they outlast a move or a new name."""

    def __init__(self, window: QWidget, models: AppModels) -> None:
        self._window, self._source, self._scoring = window, models.source, models.scoring
        self._corpus, self._preferences = models.corpus, models.preferences
        models.source.loaded.connect(self._recall)

    @property
    def can_give(self) -> bool:
        return bool(self._scoring.inputs) and not self._is_settled

    @property
    def _is_settled(self) -> bool:
        """The Mixer knows its own talkers, and a folder's scores must agree with its names and manifest."""
        mixture = self._source.mixture
        is_listed = bool(mixture and mixture.talkers) and any(mixture is each for each in self._corpus.mixtures)
        return is_listed or self._source.mix is not None

    @property
    def _key(self) -> str | None:
        recording = self._source.recording
        return f"truth/{recording.fingerprint}" if recording and recording.fingerprint else None

    def ask(self) -> None:
        recording, result = self._source.recording, self._scoring.result
        dialog = TruthDialog(self._window, self._scoring.names, self._scoring.truth or (result.heard if result else ()))
        if dialog.exec() and recording is self._source.recording:
            self._use(dialog.talkers)
            if self._key:
                self._preferences[self._key] = json.dumps(dialog.talkers)
        dialog.deleteLater()

    def _recall(self) -> None:
        if self._key and (saved := self._preferences[self._key]) and not self._is_settled:
            with suppress(ValueError, TypeError):
                self._use(tuple(map(str, json.loads(saved)))[:2])

    def _use(self, talkers: tuple[str, ...]) -> None:
        assert self._source.recording
        path = self._source.recording.path or Path()
        self._source.set_truth(Mixture(path, talkers, mixture_from_name(path).tmr_db, condition_of(talkers, {})))
