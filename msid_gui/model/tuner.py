"""Sweeps of the parameters over the open folder."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from msid_core.corpus.tuning import Best, Grid, Setting, Sweep, find_best, sweep
from msid_core.methods.table import answering_method
from msid_core.parameters import MethodName, Parameters
from msid_gui.model.corpus import Corpus
from msid_gui.model.notices import Notices
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.tasks import Jobs, JobSlot, Task


class Tuner(QObject):
    changed = Signal()

    def __init__(self, scoring: ScoringModel, corpus: Corpus, jobs: Jobs, notices: Notices) -> None:
        super().__init__()
        self._scoring, self._notices = scoring, notices
        self._corpus = corpus
        self._sweeping, self._comparing = JobSlot(jobs), JobSlot(jobs)
        self.grid = Grid(Setting(Parameters(method="paper")))
        self.swept: Sweep | None = None
        self.best: Best | None = None
        self.pinned: Parameters | None = None
        self.compared: Sweep | None = None
        """The pinned setting, then the one that it was compared with."""
        corpus.listed.connect(self._forget)
        scoring.bank_changed.connect(self._follow_bank)
        self._voices: object = None

    def _follow_bank(self) -> None:
        """Finished training changes the bank but not its voices, and a sweep of the paper's method still holds."""
        bank = self._scoring.bank
        voices = bank and [(speaker.name, speaker.model_file) for speaker in bank.speakers]
        if voices != self._voices:
            self._voices = voices
            self._forget()

    def _forget(self) -> None:
        self._sweeping.abandon()
        self._comparing.abandon()
        self.swept = self.best = self.compared = None
        self.changed.emit()

    def sweep(self, method: MethodName, stages: int, then: Callable[[], object] = lambda: None) -> None:
        """Around the sliders' values."""
        self.grid = Grid(Setting(self._answerable(replace(self._scoring.parameters, method=method)), stages))
        self.swept = self.best = None
        self._start(self._sweeping, "Tuning", self.grid.settings, self._show_sweep, then)

    def find_best(self) -> None:
        assert self.swept
        self.best = find_best(self.swept, self.grid.start)
        self.changed.emit()

    def pin(self) -> None:
        self._comparing.abandon()
        self.pinned, self.compared = self._answerable(self._scoring.parameters), None
        self.changed.emit()

    def compare(self) -> None:
        assert self.pinned
        self.compared = None
        settings = [Setting(self.pinned), Setting(self._answerable(self._scoring.parameters))]
        self._start(self._comparing, "Comparing", settings, self._show_comparison)

    def _show_sweep(self, so_far: Sweep) -> None:
        self.swept, self.best = so_far, self.best and find_best(so_far, self.grid.start)
        self.changed.emit()

    def _show_comparison(self, so_far: Sweep) -> None:
        self.compared = so_far
        self.changed.emit()

    def _answerable(self, parameters: Parameters) -> Parameters:
        bank = self._scoring.bank
        return replace(parameters, method=answering_method(bank, parameters.method)) if bank else parameters

    def _start(
        self,
        job: JobSlot,
        title: str,
        settings: Sequence[Setting],
        show: Callable[[Sweep], object],
        then: Callable[[], object] = lambda: None,
    ) -> None:
        mixtures, bank = self._corpus.mixtures, self._scoring.bank
        assert bank

        def work(task: Task) -> Sweep:
            for so_far in sweep(mixtures, bank, settings, task.progress):
                if task.update_is_due():
                    task.deliver(show, so_far)
            return so_far

        def finish(whole: Sweep) -> None:
            show(whole)
            self._notices.list_skipped(whole.errors)
            then()

        job.start(title, work, finish)
        self.changed.emit()
