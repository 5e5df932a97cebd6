"""A folder of mixtures, evaluated in the background under the current bank and parameters."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from msid_core.corpus import evaluation
from msid_core.corpus.evaluation import Outcome
from msid_core.corpus.measures import HEADLINE, Measure
from msid_core.corpus.scores import Scores
from msid_core.corpus.truth import Mixture, list_mixtures
from msid_core.parameters import Parameters
from msid_gui.model import stored_scores
from msid_gui.model.notices import Notices
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.stored_scores import Json
from msid_gui.model.tasks import Jobs, JobSlot, Task, debounce

_SETTLE_MS = 300
"""The folder is scored again once the settings have rested this long."""
_STAGGER_MS = 80
"""The plots are redrawn this long after the list."""
_DRAWING_SECONDS = 0.15
_REMEMBERED_OUTCOMES = 60_000

Outcomes = dict[Mixture, Outcome]


@dataclass(eq=False)
class Run:
    """What one bank and setting have made of the folder so far."""

    bank_digest: str = ""
    parameters: Parameters = field(default_factory=Parameters)
    outcomes: Outcomes = field(default_factory=dict)
    scores: Scores = field(default_factory=Scores)


class Corpus(QObject):
    listed = Signal()
    outcomes_changed = Signal()
    scores_changed = Signal()
    subset_changed = Signal()
    measure_changed = Signal()

    def __init__(self, source: SourceModel, scoring: ScoringModel, jobs: Jobs, notices: Notices) -> None:
        super().__init__()
        self._source, self._scoring, self._notices = source, scoring, notices
        self._listing, self._evaluating, self._composing = JobSlot(jobs), JobSlot(jobs), JobSlot(jobs)
        self.source: Path | None = None
        self.mixtures: list[Mixture] = []
        self.digest = ""
        self.run = Run()
        """For the current bank and parameters."""
        self.reported = self.run
        """The run whose scores are on show: the last complete one stays until the current one is complete."""
        self.latest: Outcomes = {}
        """Each file's newest outcome. It is stale unless `run` has it too."""
        self.subset: tuple[str, frozenset[Path]] | None = None
        """Files that another view asked to have listed, and why."""
        self.urgent: Callable[[], Sequence[Mixture]] = tuple
        """The files to score first. The list sets this."""
        self.measure = HEADLINE
        """The one score that the folder's tabs show."""
        self.names: tuple[str, ...] = ()
        self._talkers: Path | None = None
        self._is_paused = False
        self._runs: dict[tuple[str, Parameters], Run] = {}
        self._timer = debounce(self, _SETTLE_MS, self._evaluate_unasked)
        self._stagger = debounce(self, _STAGGER_MS, self.scores_changed.emit)
        for signal in (scoring.parameters_changed, scoring.bank_changed):
            signal.connect(self._follow)
        for signal in (source.loaded, self.listed):
            signal.connect(self._give_truth)
        jobs.changed.connect(lambda: self._stagger.start() if self.mixtures and not self.is_complete else None)

    def covers_folder(self, run: Run) -> bool:
        return 0 < len(self.mixtures) == len(run.outcomes)

    def outcomes_of(self, run: Run) -> list[Outcome]:
        """In the folder's order."""
        return [run.outcomes[mixture] for mixture in self.mixtures if mixture in run.outcomes]

    @property
    def is_complete(self) -> bool:
        return self.covers_folder(self.run)

    @property
    def is_about_to_start(self) -> bool:
        return self._timer.isActive()

    @property
    def is_evaluating(self) -> bool:
        return self.is_about_to_start or self._evaluating.is_running

    @property
    def is_for_another_bank(self) -> bool:
        return bool(self.mixtures) and all(mixture.missing(self.names) for mixture in self.mixtures)

    def open(
        self,
        source: Path,
        talkers: Path | None = None,
        *,
        saved: Json | None = None,
        inspect: bool = True,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Scores from `saved_state` are used if the files are unchanged, and for as long as the bank is the same."""
        skipped: list[str] = []
        if saved and saved.get("talkers") and (table := Path(str(saved["talkers"]))).is_file():
            talkers = table

        def work(task: Task) -> tuple[list[Mixture], str]:
            mixtures = list_mixtures(source, talkers, skipped.append)
            return mixtures, stored_scores.folder_digest(mixtures)

        def show(listed: tuple[list[Mixture], str]) -> None:
            self.source, self._talkers, self.subset, (self.mixtures, self.digest) = source, talkers, None, listed
            self._runs, self.latest, self.reported = {}, {}, Run()
            try:
                if saved and saved.get("folder") == self.digest:
                    self._restore(saved)
            finally:
                self._follow()
                self.listed.emit()
                self._evaluate_unasked()
                self._notices.list_skipped(skipped)
                if inspect:
                    self.inspect(self.mixtures[0])
                then()

        self._listing.start(f"Listing {source.name}", work, show)

    def saved_state(self) -> Json | None:
        if not self.mixtures:
            return None
        return {
            "folder": self.digest,
            "talkers": self._talkers and str(self._talkers.absolute()),
            "bank": self.run.bank_digest,
            "parameters": self.run.parameters.to_json(),
            "outcomes": stored_scores.outcomes_to_json(self.mixtures, self.run.outcomes),
        }

    def _restore(self, saved: Json) -> None:
        with stored_scores.reporting_damage():
            outcomes = stored_scores.outcomes_from_json(self.mixtures, saved["outcomes"])
            key = saved["bank"], Parameters.from_json(saved["parameters"])
            if key[0] == self._key()[0]:
                self._runs[key] = Run(*key, *_scored(outcomes, self._scoring.names))

    def inspect(self, mixture: Mixture) -> None:
        self._source.open_file(mixture.path, mixture=mixture)

    def _give_truth(self) -> None:
        """A listed file has its manifest's truth however it was opened."""
        path = self._source.recording.path if self._source.recording else None
        if listed := next((mixture for mixture in self.mixtures if mixture.path == path), None):
            self._source.set_truth(listed)

    def list_only(self, why: str | None, mixtures: Iterable[Mixture] = ()) -> None:
        self.subset = None if why is None else (why, frozenset(mixture.path for mixture in mixtures))
        self.subset_changed.emit()

    def choose_measure(self, measure: Measure) -> None:
        self.measure = measure
        self.measure_changed.emit()

    def pause(self, is_paused: bool) -> None:
        """While paused, only `evaluate` scores anything."""
        self._is_paused = is_paused
        self._follow()

    def close(self) -> None:
        for timer in (self._timer, self._stagger):
            timer.timeout.disconnect()

    def _key(self) -> tuple[str, Parameters]:
        return stored_scores.answers_key(self._scoring.bank, self._scoring.effective_parameters)

    def _follow(self) -> None:
        if not self.mixtures:
            return
        key = self._key()
        run = self._runs.pop(key, None) or Run(*key)
        kept = [(each, old) for each, old in self._runs.items() if old.outcomes]
        self._runs = dict([*kept[-1 - _REMEMBERED_OUTCOMES // len(self.mixtures) :], (key, run)])
        if run is not self.run:
            self._evaluating.abandon()
            self._composing.abandon()
        if self._scoring.names != self.names:
            self.names, self.latest, self.reported = self._scoring.names, {}, run
        self.run = run
        if self._is_paused or self.is_complete or self._evaluating.is_running:
            self._timer.stop()
        else:
            self._timer.start()
        self._show((run.outcomes, run.scores))

    def _evaluate_unasked(self) -> None:
        """A folder that can't be scored would only take the cores from a lesson or the microphone."""
        self._timer.stop()
        if self._is_paused or self.is_for_another_bank:
            self.scores_changed.emit()
        elif not self.is_complete:
            self.evaluate()

    def evaluate(self) -> None:
        """Score the files that are left, or all of them afresh if none is."""
        self._timer.stop()
        bank, names = self._scoring.bank, self.names
        if not (self.mixtures and bank and bank.speakers):
            return
        if self.is_complete:
            self._runs = {}
            self._follow()
            self._timer.stop()
        parameters, outcomes = self.run.parameters, dict(self.run.outcomes)
        waiting = [each for each in dict.fromkeys([*self.urgent(), *self.mixtures]) if each not in outcomes]

        def work(task: Task) -> tuple[Outcomes, Scores]:
            # The list and the open file are drawn before every core is taken.
            time.sleep(_DRAWING_SECONDS)
            for outcome in evaluation.evaluate(waiting, bank, parameters, task.progress):
                outcomes[outcome.mixture] = outcome
                if task.update_is_due():
                    task.deliver(self._show, _scored(outcomes, names))
            return _scored(outcomes, names)

        self._evaluating.start("Evaluating", work, self._show)

    def plan_full(self, count: int, ask: Callable[[float, Callable[[], None]], object]) -> None:
        """Estimate the seconds that the full composition of `count` files takes, and pass `ask` the way to start it."""
        bank, run = self._scoring.bank, self.run
        assert bank
        sample = self.outcomes_of(run), count, bank, run.parameters

        def compose(task: Task) -> tuple[Outcomes, Scores]:
            outcomes = evaluation.evaluate_fully(*sample, task.progress)
            return _scored({outcome.mixture: outcome for outcome in outcomes}, bank.names)

        def start() -> None:
            if self.run is run:
                self._composing.start("Full composition", compose, self._show)

        self._composing.start(
            "Estimating", lambda task: evaluation.full_seconds_estimate(*sample), lambda seconds: ask(seconds, start)
        )

    def _show(self, scored: tuple[Outcomes, Scores]) -> None:
        self.run.outcomes, self.run.scores = scored
        self.latest.update(self.run.outcomes)
        if self.is_complete or not self.covers_folder(self.reported):
            self.reported = self.run
        self.outcomes_changed.emit()
        if self.is_complete:
            self.scores_changed.emit()
        else:
            # Redrawn together, the list and the plots would stall the window several times a second.
            self._stagger.start()


def _scored(outcomes: Outcomes, names: tuple[str, ...]) -> tuple[Outcomes, Scores]:
    return dict(outcomes), Scores.of(list(outcomes.values()), names)
