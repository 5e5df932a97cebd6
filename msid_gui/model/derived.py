"""Values that follow from the result and are computed only while a view asks for them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal, SignalInstance

from msid_core.answers.judgement import Pair, PairScore
from msid_core.answers.results import Identification
from msid_core.arrays import Floats
from msid_core.explain.causes import likely_cause
from msid_core.explain.inspection import PairFit, fit_pair
from msid_core.explain.separation import ownership
from msid_core.methods.table import BASELINE
from msid_core.timelines.timeline import UNKNOWN_VOICE
from msid_gui.model.focus import Focus
from msid_gui.model.notices import Notices
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.tasks import Task, Worker, debounce

_BACKGROUND_DELAY_MS = 1
"""Any delay puts the work at low priority."""


class OnDemand[Value](QObject):
    changed = Signal()

    def __init__(
        self,
        notices: Notices,
        resets: Sequence[SignalInstance],
        plan: Callable[[], Callable[[Task], Value] | None],
        triggers: Sequence[SignalInstance],
        delay_ms: int = 0,
    ) -> None:
        """`plan` runs on the window's thread and returns the work, or None when there is nothing to compute.

        `resets` drop the value, and `triggers` only outdate it.
        Work with a delay waits for the user to pause, and runs at low priority.
        """
        super().__init__()
        self.worker = Worker(notices, background=delay_ms > 0)
        self._plan = plan
        self._value: Value | None = None
        self._is_stale = True
        self._timer = debounce(self, delay_ms, self._compute)
        for signal in resets:
            signal.connect(self._forget)
        for signal in triggers:
            signal.connect(self._outdate)

    @property
    def is_busy(self) -> bool:
        return self._timer.isActive() or bool(self.worker.tasks)

    def get(self) -> Value | None:
        """The latest value. If it is out of date, a newer one is started."""
        if self._is_stale:
            self._is_stale = False
            self._timer.start()
        return self._value

    def close(self) -> None:
        self._timer.timeout.disconnect()
        self.worker.close()

    def give_way(self) -> None:
        """Stop the work under way, when a trigger is sure to follow."""
        self._timer.stop()
        self.worker.abandon_all()

    def _forget(self) -> None:
        self.worker.abandon_all()
        self._value = None
        self._outdate()

    def _outdate(self) -> None:
        for task in self.worker.tasks:
            task.cancel()
        self._is_stale = True
        self.changed.emit()

    def _compute(self) -> None:
        if work := self._plan():
            self.worker.request(lambda task: task.deliver(self._receive, work(task)))
        elif self._value is not None:
            self.worker.abandon_all()
            self._receive(None)

    def _receive(self, value: Value | None) -> None:
        self._value = value
        self.changed.emit()


@dataclass(frozen=True, eq=False)
class Explained[Value]:
    result: Identification
    """With all the pairs on show."""
    pair: Pair
    value: Value

    def score_of(self, pair: Pair) -> PairScore:
        return next(each for each in self.result.pairs if set(each.members) == set(pair))

    @property
    def names(self) -> list[str]:
        return [self.result.names[speaker] for speaker in self.pair]

    @property
    def talkers(self) -> list[str]:
        """As `names`, but a member who only stands in for an unknown voice in the answer isn't given its sound."""
        if not self.result.summary.stranger:
            return self.names
        return [name if name in self.result.heard else f"{UNKNOWN_VOICE} like {name}" for name in self.names]


class Explanations:
    def __init__(self, source: SourceModel, scoring: ScoringModel, focus: Focus, notices: Notices) -> None:
        self._source, self._scoring, self._focus = source, scoring, focus
        common = notices, (source.changed, scoring.bank_changed)
        follows = scoring.result_changed, focus.choice_changed
        self.fit: OnDemand[Explained[PairFit]] = OnDemand(
            *common, lambda: self._explain(lambda result, pair, task: fit_pair(result, pair)), follows
        )
        self.shares: OnDemand[Explained[Floats]] = OnDemand(
            *common, lambda: self._explain(lambda result, pair, task: ownership(result, pair, task.progress)), follows
        )
        answered = [scoring.result_changed]
        self.paper: OnDemand[Identification] = OnDemand(*common, self._plan_paper, answered, _BACKGROUND_DELAY_MS)
        self.cause: OnDemand[str | None] = OnDemand(*common, self._plan_cause, answered, _BACKGROUND_DELAY_MS)
        self.conventional: OnDemand[tuple[str, ...]] = OnDemand(
            *common, self._plan_conventional, answered, _BACKGROUND_DELAY_MS
        )
        self.all = self.fit, self.shares, self.paper, self.cause, self.conventional
        scoring.preview_changed.connect(self._follow_preview)

    def _follow_preview(self) -> None:
        """A slow answer is on its way, which needs the cores and will outdate these."""
        if self._scoring.is_preview:
            for each in self.all:
                each.give_way()

    @property
    def paper_result(self) -> Identification | None:
        """The paper's method's, beside a refined result. While a slider moves, it may be a step behind."""
        paper, result = self.paper.get(), self._scoring.result
        return paper if result and result.method != BASELINE.name else None

    def _plan_paper(self) -> Callable[[Task], Identification] | None:
        result, fork = self._scoring.result, self._scoring.fork()
        if result and fork and result.method != BASELINE.name:
            return lambda task: fork().identify(replace(result.parameters, method=BASELINE.name))
        return None

    def _plan_conventional(self) -> Callable[[Task], tuple[str, ...]] | None:
        """It scores every speaker's GMM, which a method may have had no need to do."""
        result = self._scoring.result
        return (lambda task: result.conventional) if result else None

    def _plan_cause(self) -> Callable[[Task], str | None] | None:
        answer, bank = self._scoring.result, self._scoring.bank
        if answer and bank and not bank.synthetic and (answer.summary.stranger or answer.heard):
            return lambda task: likely_cause(bank, answer)
        return None

    def _explain[Value](
        self, compute: Callable[[Identification, Pair, Task], Value]
    ) -> Callable[[Task], Explained[Value]] | None:
        result, pair = self._scoring.result, self._focus.pair
        if not (result and pair and any(set(each.members) == set(pair) for each in self._scoring.pairs)):
            return None
        listed = replace(result, pairs=self._scoring.pairs, better_fits=[])
        return lambda task: Explained(listed, pair, compute(listed, pair, task))
