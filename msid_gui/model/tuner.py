"""Sweeps of the parameters over the open folder. Each method keeps its own."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from msid_core.corpus.sweep_values import sweepable
from msid_core.corpus.tuning import Best, Grid, Setting, Sweep, find_best, sweep
from msid_core.parameters import MethodName
from msid_gui.model import stored_scores
from msid_gui.model.corpus import Corpus
from msid_gui.model.notices import Notices
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.stored_scores import Json
from msid_gui.model.tasks import Jobs, JobSlot, Task

_Key = tuple[str, MethodName, int]
"""The bank's digest, the method and the number of stages."""


class Tuner(QObject):
    changed = Signal()

    def __init__(self, scoring: ScoringModel, corpus: Corpus, jobs: Jobs, notices: Notices) -> None:
        super().__init__()
        self._scoring, self._notices, self._corpus = scoring, notices, corpus
        self._sweeping = JobSlot(jobs)
        self.stages = 2
        self.best: Best | None = None
        self.values: dict[str, Sequence[Any]] = {}
        """Those that the user chose in place of the usual ones."""
        self._sweeps: dict[_Key, tuple[Grid, Sweep]] = {}
        self._best_is_wanted = False
        corpus.listed.connect(self._forget)
        corpus.measure_changed.connect(self._follow_measure)
        for signal in (scoring.bank_changed, scoring.parameters_changed):
            signal.connect(self._drop_best)

    @property
    def current(self) -> tuple[Grid, Sweep] | None:
        """The sweep of this bank by the method in use."""
        return self._sweeps.get(self._key())

    def _key(self) -> _Key:
        bank, method = self._scoring.bank, self._scoring.effective_parameters.method
        return stored_scores.bank_digest(bank, method) if bank else "", method, self.stages

    def _forget(self) -> None:
        self._sweeping.abandon()
        self._sweeps = {}
        self._drop_best()

    def _follow_measure(self) -> None:
        for key, (grid, swept) in list(self._sweeps.items()):
            self._keep(key, grid, swept)
        self._drop_best()

    def _keep(self, key: _Key, grid: Grid, swept: Sweep) -> None:
        self._sweeps[key] = grid, replace(swept, preferred=self._corpus.measure)

    def _drop_best(self) -> None:
        """It was measured against the sliders' values."""
        self.best, self._best_is_wanted = None, False
        self.changed.emit()

    def set_stages(self, stages: int) -> None:
        self.stages = stages
        self._drop_best()

    def use(self, setting: Setting) -> None:
        self._scoring.set_parameters(replace(setting.parameters, method=self._scoring.parameters.method))

    def sweep(self) -> None:
        """Around the sliders' values."""
        key, grid = self._key(), Grid.around(self._scoring.effective_parameters, self.stages, self.values)
        mixtures, bank = self._corpus.mixtures, self._scoring.bank
        assert bank

        def work(task: Task) -> Sweep:
            for so_far in sweep(mixtures, bank, grid.settings, task.progress):
                if task.update_is_due():
                    task.deliver(partial(self._show_sweep, key, grid, is_whole=False), so_far)
            return so_far

        def finish(whole: Sweep) -> None:
            self._notices.list_skipped(whole.errors)
            self._show_sweep(key, grid, whole, is_whole=True)

        self._sweeps.pop(key, None)
        self._sweeping.start("Tuning", work, finish)
        self._drop_best()

    def find_best(self) -> None:
        """Against the sliders' values, with a new sweep if the last didn't try them."""
        current = self.current
        if current and self._sliders_in(current[0]) in current[1].settings:
            self._update_best(*current)
        else:
            self.sweep()
        self._best_is_wanted = True
        self.changed.emit()

    def _sliders_in(self, grid: Grid) -> Setting:
        return replace(grid.start, parameters=self._scoring.effective_parameters)

    def _update_best(self, grid: Grid, swept: Sweep) -> None:
        self.best = find_best(swept, self._sliders_in(grid))

    def saved_state(self) -> Json | None:
        """This bank's sweeps."""
        bank, mixtures = self._scoring.bank, self._corpus.mixtures
        sweeps = [
            {"bank": digest, **stored_scores.sweep_to_json(mixtures, *swept)}
            for (digest, method, _), swept in self._sweeps.items()
            if bank and digest == stored_scores.bank_digest(bank, method)
        ]
        return {"folder": self._corpus.digest, "stages": self.stages, "sweeps": sweeps} if sweeps else None

    def restore(self, saved: Json | None) -> None:
        """Once the folder is listed. Sweeps of files that have changed since are left out."""
        if saved and saved.get("folder") == self._corpus.digest:
            with stored_scores.reporting_damage():
                for each in saved["sweeps"]:
                    grid, swept = stored_scores.sweep_from_json(self._corpus.mixtures, each)
                    self._keep((each["bank"], grid.start.parameters.method, grid.start.stages), grid, swept)
                    taken = sweepable(grid.start.parameters.method, grid.start.stages)
                    self.values |= {name: grid.values.get(name, ()) for name in taken}
                self.set_stages(1 if saved["stages"] == 1 else 2)

    def _show_sweep(self, key: _Key, grid: Grid, so_far: Sweep, is_whole: bool) -> None:
        if not so_far.mixtures:
            return
        self._keep(key, grid, so_far)
        self.changed.emit()
        if self._best_is_wanted and key == self._key() and (is_whole or self.best):
            self._update_best(*self._sweeps[key])
            self.changed.emit()
