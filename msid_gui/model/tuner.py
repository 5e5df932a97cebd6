"""Sweeps of the parameters over the open folder."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from msid_core.corpus.tuning import Best, Grid, Setting, Sweep, find_best, sweep
from msid_core.parameters import Method, Parameters
from msid_gui.model.corpus import Corpus
from msid_gui.model.session import Session
from msid_gui.model.tasks import Task


class Tuner(QObject):
    changed = Signal()

    def __init__(self, session: Session, corpus: Corpus) -> None:
        super().__init__()
        self._session, self._corpus = session, corpus
        self.grid = Grid(Setting(Parameters(method="paper")))
        self.swept: Sweep | None = None
        self.best: Best | None = None
        self.pinned: Parameters | None = None
        self.compared: Sweep | None = None
        """The pinned setting, then the one that it was compared with."""
        corpus.listed.connect(self._forget)
        session.bank_changed.connect(self._follow_bank)
        self._voices: object = None

    def _follow_bank(self) -> None:
        """Finished training changes the bank but not its voices, and a sweep of the paper's method still holds."""
        bank = self._session.bank
        voices = bank and [(speaker.name, speaker.model_file) for speaker in bank.speakers]
        if voices != self._voices:
            self._voices = voices
            self._forget()

    def _forget(self) -> None:
        self._session.jobs.abandon("sweep", "compare")
        self.swept = self.best = self.compared = None
        self.changed.emit()

    def sweep(self, method: Method, stages: int, then: Callable[[], object] = lambda: None) -> None:
        """Around the sliders' values."""
        self.grid = Grid(Setting(self._answerable(replace(self._session.parameters, method=method)), stages))
        self.swept = self.best = None
        self._start("sweep", self.grid.settings, "swept", then)

    def find_best(self) -> None:
        assert self.swept
        self.best = find_best(self.swept, self.grid.start)
        self.changed.emit()

    def pin(self) -> None:
        self._session.jobs.abandon("compare")
        self.pinned, self.compared = self._answerable(self._session.parameters), None
        self.changed.emit()

    def compare(self) -> None:
        assert self.pinned
        self.compared = None
        self._start("compare", [Setting(self.pinned), Setting(self._answerable(self._session.parameters))], "compared")

    def _answerable(self, parameters: Parameters) -> Parameters:
        bank = self._session.bank
        return replace(parameters, method=bank.answering_method(parameters.method)) if bank else parameters

    def _start(
        self, topic: str, settings: Sequence[Setting], field: str, then: Callable[[], object] = lambda: None
    ) -> None:
        mixtures, bank = self._corpus.mixtures, self._session.bank
        assert bank

        def show(so_far: Sweep) -> None:
            setattr(self, field, so_far)
            if self.best and so_far is self.swept:
                self.best = find_best(so_far, self.grid.start)
            self.changed.emit()

        def work(task: Task) -> Sweep:
            for so_far in sweep(mixtures, bank, settings, task.progress):
                if task.update_is_due():
                    task.deliver(show, so_far)
            return so_far

        def finish(whole: Sweep) -> None:
            show(whole)
            self._session.notices.list_skipped(whole.errors)
            then()

        self._session.jobs.start("Tuning" if topic == "sweep" else "Comparing", work, finish, topic=topic)
        self.changed.emit()
