"""A folder of mixtures, evaluated in the background under the current bank and parameters."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from msid_core.bank.bank import Bank
from msid_core.corpus import evaluation
from msid_core.corpus.evaluation import Outcome
from msid_core.corpus.scores import Scores
from msid_core.corpus.truth import Mixture, list_mixtures
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.tasks import Jobs, JobSlot, Task, debounce

_SETTLE_MS, _STAGGER_MS = 700, 80
_DRAWING_SECONDS = 0.15

Scored = tuple[list[Outcome], Scores]


def _scored(outcomes: list[Outcome], bank: Bank) -> Scored:
    return list(outcomes), Scores.of(outcomes, bank.names)


class Corpus(QObject):
    listed = Signal()
    outcomes_changed = Signal()
    scores_changed = Signal()
    subset_changed = Signal()

    def __init__(self, source: SourceModel, scoring: ScoringModel, jobs: Jobs) -> None:
        super().__init__()
        self._source, self._scoring = source, scoring
        self._listing, self._evaluating, self._composing = JobSlot(jobs), JobSlot(jobs), JobSlot(jobs)
        self.source: Path | None = None
        self.mixtures: list[Mixture] = []
        self.outcomes: list[Outcome] = []
        """For the first mixtures, as far as the evaluation has come."""
        self.scores = Scores()
        self.subset: tuple[str, frozenset[Path]] | None = None
        """Files that another view asked to have listed, and why."""
        self._timer = debounce(self, _SETTLE_MS, self._evaluate_unasked)
        self._stagger = debounce(self, _STAGGER_MS, self.scores_changed.emit)
        scoring.parameters_changed.connect(self._outdate)
        scoring.bank_changed.connect(self._evaluate_unasked)

    @property
    def names(self) -> tuple[str, ...]:
        return self._scoring.bank.names if self._scoring.bank else ()

    @property
    def is_complete(self) -> bool:
        return 0 < len(self.mixtures) == len(self.outcomes)

    @property
    def is_for_another_bank(self) -> bool:
        return bool(self.mixtures) and all(mixture.missing(self.names) for mixture in self.mixtures)

    def open(self, source: Path, talkers: Path | None = None) -> None:
        def show(mixtures: list[Mixture]) -> None:
            self._clear()
            self.source, self.mixtures, self.subset = source, mixtures, None
            self.listed.emit()
            self._evaluate_unasked()
            self.inspect(mixtures[0])

        self._listing.start(f"Listing {source.name}", lambda task: list_mixtures(source, talkers), show)

    def inspect(self, mixture: Mixture) -> None:
        self._source.open_file(mixture.path, mixture=mixture)

    def list_only(self, why: str | None, mixtures: Iterable[Mixture] = ()) -> None:
        self.subset = None if why is None else (why, frozenset(mixture.path for mixture in mixtures))
        self.subset_changed.emit()

    def _outdate(self) -> None:
        if self.mixtures:
            self._clear()
            self._timer.start()

    def _clear(self) -> None:
        self._evaluating.abandon()
        self._composing.abandon()
        if self.outcomes:
            self._show(([], Scores()))

    def _evaluate_unasked(self) -> None:
        """A folder that can't be scored would only take the cores from a lesson or the microphone."""
        if self.is_for_another_bank:
            self._clear()
        else:
            self.evaluate()

    def evaluate(self) -> None:
        self._timer.stop()
        self._clear()
        mixtures, bank, parameters = self.mixtures, self._scoring.bank, self._scoring.parameters
        if not (mixtures and bank and bank.speakers):
            return

        def work(task: Task) -> Scored:
            # The new list and the first file are drawn before every core is taken.
            time.sleep(_DRAWING_SECONDS)
            outcomes = []
            for outcome in evaluation.evaluate(mixtures, bank, parameters, task.progress):
                outcomes.append(outcome)
                if task.update_is_due():
                    task.deliver(self._show, _scored(outcomes, bank))
            return _scored(outcomes, bank)

        self._evaluating.start("Evaluating", work, self._show)

    def plan_full(self, count: int, ask: Callable[[float, Callable[[], None]], object]) -> None:
        """Estimate the seconds that the full composition of `count` files takes, and pass `ask` the way to start it."""
        bank = self._scoring.bank
        assert bank
        sample = self.outcomes, count, bank, self._scoring.parameters

        def start() -> None:
            if self.outcomes is sample[0]:
                self._composing.start(
                    "Full composition",
                    lambda task: _scored(evaluation.evaluate_fully(*sample, task.progress), bank),
                    self._show,
                )

        self._composing.start(
            "Estimating",
            lambda task: evaluation.full_seconds_estimate(*sample),
            lambda seconds: ask(seconds, start),
        )

    def _show(self, scored: Scored) -> None:
        self.outcomes, self.scores = scored
        self.outcomes_changed.emit()
        if self.outcomes and not self.is_complete:
            # Redrawn together, the list and the plots would stall the window several times a second.
            self._stagger.start()
        else:
            self.scores_changed.emit()
