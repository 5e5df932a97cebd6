"""Opening and editing banks, and training the refined method in the background."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from msid_core.bank import changes, enrolment
from msid_core.bank.bank import Bank
from msid_core.bank.enrolment import Source
from msid_core.bank.store import Change, open_bank
from msid_core.methods import training
from msid_gui.model.notices import Notice, Notices
from msid_gui.model.preferences import Preferences
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.tasks import JobQueue, Jobs, JobSlot, Task
from msid_gui.places import user_file

_OWN_BANK = "My voices"


class Banks(QObject):
    undo_changed = Signal()

    def __init__(self, scoring: ScoringModel, jobs: Jobs, notices: Notices, preferences: Preferences) -> None:
        super().__init__()
        self._scoring, self._notices = scoring, notices
        self._preferences = preferences
        self.removed: list[Change] = []
        self.queue, self._training = JobQueue(jobs), JobSlot(jobs)

    @property
    def destination(self) -> Path:
        """Where new voices go: the open bank, or the user's own while the demo is open."""
        bank = self._scoring.bank
        return bank.path if bank and not bank.synthetic else user_file(_OWN_BANK)

    def open(self, path: Path) -> None:
        self._change(f"Opening {path.name}", lambda task: open_bank(path))

    def create(self, path: Path) -> None:
        self._change(f"Making {path.name}", lambda task: changes.create_bank(path))

    def enrol_folder(self, folder: Path, path: Path) -> None:
        self._enrol(f"Enrolling {folder.name}", path, lambda: enrolment.find_voices(folder, path))

    def add_speech(self, name: str, sources: Sequence[Source], then: Callable[[], object] = lambda: None) -> None:
        self._enrol(f"Enrolling {name}", self.destination, lambda: {name: sources}, then)

    def _enrol(
        self,
        title: str,
        path: Path,
        voices: Callable[[], Mapping[str, Sequence[Source]]],
        then: Callable[[], object] = lambda: None,
    ) -> None:
        skipped: list[str] = []

        def enrol(task: Task) -> Bank:
            try:
                return enrolment.add_speech(path, voices(), progress=task.progress, skipped=skipped.append)
            finally:
                task.deliver(self._notices.list_skipped, skipped)

        self._change(title, enrol, then, retrains=True)

    def rename(self, name: str, new_name: str) -> None:
        path = self.destination
        self._change(f"Renaming {name}", lambda task: changes.rename_speaker(path, name, new_name))

    def remove(self, name: str) -> None:
        path = self.destination

        def remove(task: Task) -> Bank:
            return changes.remove_speaker(path, name, on_change=lambda change: task.deliver(self._offer_undo, change))

        self._change(f"Removing {name}", remove, retrains=True)

    def _offer_undo(self, removed: Change) -> None:
        self.removed.append(removed)
        self.undo_changed.emit()
        text = "The speaker and their audio were removed. This can be undone until msid closes."
        self._notices.post("undo", Notice(text, offers={"Undo": self.undo_removal}))

    def undo_removal(self) -> None:
        removed = self.removed[-1]

        def forget() -> None:
            self.removed = [other for other in self.removed if other is not removed]
            self._notices.dismiss("undo")
            self.undo_changed.emit()

        self._change("Restoring the speaker", lambda task: changes.revert(removed), forget, retrains=True)

    def _change(
        self,
        title: str,
        work: Callable[[Task], Bank],
        then: Callable[[], object] = lambda: None,
        *,
        retrains: bool = False,
    ) -> None:
        if retrains:
            self._training.abandon()

        def prepared(task: Task) -> Bank:
            bank = work(task)
            if bank.speakers:
                bank.models.on(bank.models.band)
            return bank

        def use(bank: Bank) -> None:
            self._use(bank)
            then()

        self.queue.start(title, prepared, use)

    def _use(self, bank: Bank) -> None:
        self._training.abandon()
        if not bank.synthetic:
            self._preferences.remember("banks", bank.path)
        self._scoring.set_bank(bank)
        self.train()

    @property
    def can_train(self) -> bool:
        bank = self._scoring.bank
        if bank is None or not training.needs_training(bank) or self._training.is_running:
            return False
        return bool(bank.speakers) and os.access(bank.path, os.W_OK)

    def train(self) -> None:
        if not (self.can_train and (bank := self._scoring.bank)):
            return

        def trained(newer: Bank) -> None:
            if self._scoring.bank is bank:
                self._scoring.set_bank(newer)

        self._training.start(
            "Training the refined method", lambda task: training.train(bank.path, progress=task.progress), trained
        )
