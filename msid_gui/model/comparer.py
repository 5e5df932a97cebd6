"""The open folder under a kept bank and setting, A, and under those in use, B."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from msid_core.bank.index import open_bank
from msid_core.corpus.paired import Comparison, Side, compare
from msid_core.methods.training import prepare
from msid_core.parameters import Parameters
from msid_gui.model import stored_scores
from msid_gui.model.corpus import Corpus
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.tasks import Jobs, JobSlot, Task


class Comparer(QObject):
    changed = Signal()

    def __init__(self, scoring: ScoringModel, corpus: Corpus, jobs: Jobs) -> None:
        super().__init__()
        self._scoring, self._corpus = scoring, corpus
        self._job = JobSlot(jobs)
        self.a: Side | None = None
        self.result: Comparison | None = None
        self.is_whole = False
        """Whether the result covers the folder."""
        corpus.listed.connect(self._forget)
        corpus.measure_changed.connect(self._follow_measure)
        for signal in (scoring.bank_changed, scoring.parameters_changed):
            signal.connect(self.changed)

    @property
    def b(self) -> Side | None:
        bank = self._scoring.bank
        return Side(bank, self._scoring.effective_parameters) if bank and bank.speakers else None

    @property
    def can_compare(self) -> bool:
        return bool(self._corpus.mixtures and self.a and self.b and not _are_alike(self.a, self.b))

    @property
    def is_stale(self) -> bool:
        """Whether the result's B is no longer what the window uses."""
        return self.result is not None and not (self.b and _are_alike(self.result.sides[1], self.b))

    def choose(self, parameters: Parameters | None = None) -> None:
        """Make A the open bank under these settings, or under the sliders'."""
        if b := self.b:
            self._keep(replace(b, parameters=parameters or b.parameters))

    def choose_bank(self, path: Path) -> None:
        """Make A another bank, under the sliders' settings."""
        parameters = self._scoring.effective_parameters

        def read(task: Task) -> Side:
            return Side(prepare(open_bank(path), parameters.method, task.progress), parameters)

        self._job.start(f"Opening {path.name}", read, self._keep)

    def compare(self) -> None:
        mixtures, measure, a, b = self._corpus.mixtures, self._corpus.measure, self.a, self.b
        assert a and b

        def work(task: Task) -> Comparison:
            for so_far in compare(mixtures, a, b, measure, task.progress):
                if task.update_is_due():
                    task.deliver(partial(self._show, is_whole=False), so_far)
            return so_far

        self._forget()
        self._job.start("Comparing", work, partial(self._show, is_whole=True))

    def _keep(self, side: Side) -> None:
        self.a = side
        (self.compare if self.can_compare else self._forget)()

    def _forget(self) -> None:
        self._job.abandon()
        self.result, self.is_whole = None, False
        self.changed.emit()

    def _show(self, result: Comparison, is_whole: bool) -> None:
        self.result, self.is_whole = result, is_whole
        self._follow_measure()

    def _follow_measure(self) -> None:
        if self.result and self.result.measure is not self._corpus.measure:
            self.result = replace(self.result, measure=self._corpus.measure)
        self.changed.emit()


def _are_alike(*sides: Side) -> bool:
    return len({stored_scores.answers_key(side.bank, side.answering) for side in sides}) == 1
