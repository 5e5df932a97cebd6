"""Opening and changing banks, and training them in the background."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QObject, Signal

from msid_core.bank import changes, enrolment
from msid_core.bank.bank import Bank
from msid_core.bank.clips import Clip, list_clips
from msid_core.bank.enrolment import Source
from msid_core.bank.store import Change, is_bank, open_bank, open_or_empty
from msid_core.errors import Cancelled, MsidError
from msid_core.methods import fitting, training
from msid_core.names import clean_name
from msid_core.parallel import Progress
from msid_core.workspace import workspace_that_copied
from msid_gui.model.history import History, Step
from msid_gui.model.notices import Notice, Notices
from msid_gui.model.preferences import Preferences
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.tasks import JobQueue, Jobs, JobSlot, Task
from msid_gui.places import DEMO_BANK, user_file

_OWN_BANK = "My voices"
_MOST_NAMES_LISTED = 6

type Voices = Callable[[Callable[[str], None]], Mapping[str, Sequence[Source]]]
"""Gathers each person's speech on another thread, and tells its argument what it leaves out."""


type _Work = Callable[[Task, Callable[[Change], None]], Bank]
"""Changes a bank on another thread, and passes each change to its second argument."""


class _Edit(Protocol):
    def __call__(self, *, on_change: Callable[[Change], None]) -> Bank: ...


class Banks(QObject):
    enrolled = Signal(list)
    """The names of those who have just gained speech."""

    def __init__(
        self,
        scoring: ScoringModel,
        history: History,
        jobs: Jobs,
        notices: Notices,
        preferences: Preferences,
    ) -> None:
        super().__init__()
        self._scoring = scoring
        self._history = history
        self._jobs = jobs
        self._notices = notices
        self._preferences = preferences
        self.queue = JobQueue(jobs)
        self._training = JobSlot(jobs)
        self._changes: list[Task] = []
        self._was_trained = False
        """Such a bank can be trained again even if it is read-only."""
        self._enrolling: dict[str, Task] = {}
        history.changed.connect(lambda: notices.dismiss("undo"))

    @property
    def destination(self) -> Path:
        """Where new voices go: the open bank, or the user's own while the demo is open."""
        bank = self._scoring.bank
        return bank.path if bank and not bank.synthetic else user_file(_OWN_BANK)

    @property
    def destination_bank(self) -> Bank:
        bank = self._scoring.bank
        return bank if bank and not bank.synthetic else open_or_empty(self.destination)

    @property
    def unsaved_changes(self) -> list[Task]:
        return [task for task in self._changes if task in self.queue.tasks]

    @property
    def names_in_use(self) -> set[str]:
        return self.names_in(self.destination)

    def names_in(self, path: Path) -> set[str]:
        """In that bank, which may be new, or on their way to the destination."""
        if path != self.destination:
            return set(open_or_empty(path).names)
        on_their_way = (name for name, task in self._enrolling.items() if task in self.queue.tasks)
        return {*self.destination_bank.names, *on_their_way}

    @property
    def last(self) -> Path | None:
        """The bank of the user's own that was open when they last left, unless they had gone back to the demo."""
        path = self._preferences["bank"]
        if path is None:
            return next(iter(self._preferences.recent("banks")), None)
        return Path(path) if path else None

    def open_last(self, otherwise: Callable[[], object]) -> None:
        """If it has gone or can't be read, say so and do `otherwise`."""
        if not (path := self.last):
            otherwise()
        elif is_bank(path):
            self.open(path, failed=otherwise)
        else:
            otherwise()
            self._notices.post("last bank", Notice(f"Your last bank, {path}, isn’t there.", is_error=True))

    def open_demo(self) -> None:
        """As the user's choice, which the next launch keeps to."""
        self._preferences["bank"] = ""
        self.open(DEMO_BANK)

    def open(
        self, path: Path, then: Callable[[], object] = lambda: None, failed: Callable[[], object] = lambda: None
    ) -> None:
        def load(task: Task) -> tuple[Bank, bool]:
            try:
                bank = open_bank(path)
            except MsidError:
                task.deliver(lambda _: failed(), None)
                raise
            return _ready(bank), bool(bank.all_derived)

        def use(loaded: tuple[Bank, bool]) -> None:
            bank, self._was_trained = loaded
            if not self._is_open(bank):
                self._history.move_on()
            self._use(bank)
            then()

        self.queue.start(f"Opening {path.name}", load, use)

    def create(self, path: Path) -> None:
        self.change(f"Making {path.name}", lambda on_change: changes.create_bank(path))

    def enrol_folder(self, folder: Path, path: Path) -> None:
        self.enrol(f"Enrolling {folder.name}", partial(enrolment.find_voices, folder, path), path)

    def add_speech(
        self, name: str, sources: Sequence[Source], then: Callable[[], object] = lambda: None, path: Path | None = None
    ) -> None:
        self._enrolling[clean_name(name)] = self.enrol(f"Enrolling {name}", lambda skipped: {name: sources}, path, then)

    def enrol(
        self, title: str, voices: Voices, path: Path | None = None, then: Callable[[], object] = lambda: None
    ) -> Task:
        path, names = path or self.destination, list[str]()

        def add(task: Task, on_change: Callable[[Change], None]) -> Bank:
            skipped: list[str] = []
            try:
                found = voices(skipped.append)
                names.extend(map(clean_name, found))
                return enrolment.add_speech(
                    path, found, progress=task.progress, skipped=skipped.append, on_change=on_change
                )
            finally:
                task.deliver(self._notices.list_skipped, skipped)

        def done() -> None:
            then()
            self.enrolled.emit(names)

        return self.start_edit(title, add, done)

    def rename(self, name: str, new_name: str) -> None:
        self.change(f"Renaming {name}", partial(changes.rename_speaker, self.destination, name, new_name))

    def merge(self, name: str, into: str) -> None:
        self.change(f"Merging {name} into {into}", partial(changes.merge_speakers, self.destination, name, into))

    def remove(self, name: str) -> None:
        edit = partial(changes.remove_speaker, self.destination, name)
        self.change(f"Removing {name}", edit, partial(self._offer_undo, f"{name} and their audio were removed."))

    def remove_clip(self, name: str, clip: str) -> None:
        edit = partial(changes.remove_clip, self.destination, name, clip)
        self.change(f"Removing a clip of {name}", edit, partial(self._offer_undo, f"A clip of {name} was removed."))

    def list_clips(self, name: str, show: Callable[[Sequence[Clip]], object]) -> None:
        if bank := self._scoring.bank:
            self._jobs.start(f"Listing {name}’s clips", lambda task: list_clips(bank, name), show)

    def _offer_undo(self, text: str) -> None:
        offers = {"Undo": lambda: None if self.unsaved_changes else self._history.undo()}
        self._notices.post("undo", Notice(f"{text} This can be undone until msid closes.", offers=offers))

    def change(self, title: str, edit: _Edit, then: Callable[[], object] = lambda: None) -> None:
        self.start_edit(title, lambda task, on_change: edit(on_change=on_change), then)

    def start_edit(self, title: str, edit: _Work, then: Callable[[], object] = lambda: None) -> Task:
        """Queue a change that can be undone. The bank that it gives becomes the open one."""

        def done(bank: Bank) -> None:
            self._use(bank)
            then()

        return self._start(title, edit, self._history.record, done)

    def _start(self, title: str, edit: _Work, report: Callable[[Step], None], use: Callable[[Bank], object]) -> Task:
        """The bank in use goes on answering until the changed one can."""
        made: list[Change] = []
        context = self._history.context

        def work(task: Task) -> Bank:
            task.deliver(lambda _: self._training.abandon(), None)
            try:
                bank = edit(task, made.append)
            except Exception:
                task.deliver(lambda _: self.train(), None)
                raise
            # The change is saved, so from here on nothing may stop it from being shown and recorded.
            with suppress(MsidError):
                bank = self._fit_quickly(bank, lambda fraction, step: None)
            return _ready(bank)

        def done(bank: Bank) -> None:
            for change in made:
                report(self._step_back(change, context))
            use(bank)

        self._changes = [*self.unsaved_changes, self.queue.start(title, work, done)]
        return self._changes[-1]

    def _fit_quickly(self, bank: Bank, progress: Progress) -> Bank:
        return training.train(bank.path, progress=progress, quick=True)

    def _step_back(self, change: Change, context: int) -> Step:
        def take_back(task: Task, on_change: Callable[[Change], None]) -> Bank:
            try:
                return changes.revert(change, on_change=on_change)
            except MsidError as error:
                task.deliver(self._pass_over, (change, error))
                raise Cancelled from error

        def use(bank: Bank) -> None:
            if self._is_open(bank):
                self._use(bank)
            else:
                self.train()

        def revert(report: Callable[[Step], None]) -> None:
            self._start(f"Taking back: {change.title}", take_back, report, use)

        where, losers = bank_title(change.path), change.gained_clips
        loss = f"That deletes speech of {_listed(losers)} from {where}." if losers else ""
        return Step(change.title, revert, owner=change, where=where, loss=loss, context=context)

    def _pass_over(self, failure: tuple[Change, MsidError]) -> None:
        change, error = failure
        for step in [step for step in (*self._history.done, *self._history.undone) if step.owner is change]:
            self._history.pass_over(step)
            offers = {"Try again": partial(self._try_again, step)}
            text = f"{str(error).rstrip('.')}. That step is passed over, so that you can go on to the others."
            self._notices.post("error", Notice(text, is_error=True, offers=offers))

    def _try_again(self, step: Step) -> None:
        if not self.unsaved_changes:
            self._notices.dismiss("error")
            self._history.revert(step)

    def _is_open(self, bank: Bank) -> bool:
        return self._scoring.bank is not None and self._scoring.bank.path == bank.path

    def _use(self, bank: Bank) -> None:
        self._training.abandon()
        if not bank.synthetic:
            self._preferences.remember("banks", bank.path)
            self._preferences["bank"] = str(bank.path)
            self._preferences.save()
        self._scoring.set_bank(bank)
        self.train()

    @property
    def can_train(self) -> bool:
        bank = self._scoring.bank
        if not bank or self._training.is_running or not training.needs_training(bank):
            return False
        return fitting.is_writable(bank) or self._was_trained

    def train(self) -> None:
        """Each speaker's own files come first, so that the refined method answers early."""
        if not (self.can_train and (bank := self._scoring.bank)):
            return

        def work(task: Task) -> Bank:
            if (fitted := self._fit_quickly(bank, task.progress)).files != bank.files:
                task.deliver(self._scoring.set_bank, _ready(fitted))
            return _ready(training.train(bank.path, progress=task.progress))

        self._training.start("Training the refined method", work, self._scoring.set_bank)


def bank_title(path: Path) -> str:
    """A workspace's copy has the same name as its original, and changes to one don't reach the other."""
    workspace = workspace_that_copied(path)
    return f"Copy of {path.name} (workspace {workspace})" if workspace else path.name


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= _MOST_NAMES_LISTED else f"{len(names)} speakers"


def _ready(bank: Bank) -> Bank:
    """With nothing left to do that would hold up its first answer."""
    if bank.speakers:
        bank.models.on(bank.models.band)
    return bank
