"""Values that follow from the result and are computed only while a view asks for them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal, SignalInstance

from msid_core.answers.results import Identification
from msid_core.arrays import Floats
from msid_core.corpus.tuning import Setting
from msid_core.explain.inspection import PairFit, fit_pair
from msid_core.explain.separation import ownership
from msid_core.methods.analysis import Analysis, by_the_paper
from msid_core.parameters import Parameters
from msid_gui.model.focus import Focus
from msid_gui.model.notices import Notices
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.tasks import Task, Worker, debounce

Value = TypeVar("Value")

_PAPER_DELAY_MS, _STRIP_DELAY_MS = 150, 350
_STRIP_MAX_FRAMES = 2000


class Derived(QObject, Generic[Value]):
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
class Explained(Generic[Value]):
    result: Identification
    pair: tuple[int, int]
    value: Value

    @property
    def names(self) -> list[str]:
        return [self.result.names[speaker] for speaker in self.pair]


Strips = dict[str, list[tuple[str, ...]]]
"""For each slider, the answer at evenly spaced points along it."""


class Explanations:
    def __init__(self, source: SourceModel, scoring: ScoringModel, focus: Focus, notices: Notices) -> None:
        self._source, self._scoring, self._focus = source, scoring, focus
        self.strip_points: Callable[[], dict[str, list[Parameters]]] = dict
        """Set by the sliders, which know their own scales."""
        common = notices, (source.changed, scoring.bank_changed)
        follows = scoring.result_changed, focus.choice_changed
        self.fit: Derived[Explained[PairFit]] = Derived(
            *common, lambda: self._explain(lambda result, pair, task: fit_pair(result, pair)), follows
        )
        self.shares: Derived[Explained[Floats]] = Derived(
            *common, lambda: self._explain(lambda result, pair, task: ownership(result, pair, task.progress)), follows
        )
        self.strips: Derived[Strips] = Derived(*common, self._plan_strips, [scoring.stage_one_changed], _STRIP_DELAY_MS)
        self.paper: Derived[Identification] = Derived(
            *common, self._plan_paper, [scoring.result_changed], _PAPER_DELAY_MS
        )
        self.all = self.fit, self.shares, self.strips, self.paper

    @property
    def paper_result(self) -> Identification | None:
        """The paper's method's, beside a refined result."""
        paper, result = self.paper.get(), self._scoring.result
        is_current = (
            paper and result and paper.evidence is result.evidence and paper.parameters.gamma == result.parameters.gamma
        )
        return paper if is_current else None

    def _plan_paper(self) -> Callable[[Task], Identification] | None:
        result, bank = self._scoring.result, self._scoring.bank
        if result and bank and result.method != "paper" and not self._source.stream:
            return lambda task: by_the_paper(bank, result)
        return None

    def _explain(
        self, compute: Callable[[Identification, tuple[int, int], Task], Value]
    ) -> Callable[[Task], Explained[Value]] | None:
        result, pair = self._scoring.result, self._focus.pair
        if result is None or pair is None:
            return None
        return lambda task: Explained(result, pair, compute(result, pair, task))

    def _plan_strips(self) -> Callable[[Task], Strips] | None:
        first, bank, points = self._scoring.stage_one, self._scoring.bank, self.strip_points()
        if not (first and bank and 0 < len(first.evidence) <= _STRIP_MAX_FRAMES) or self._source.stream:
            return None
        analysis = Analysis(bank, first.stretch)

        def answer(task: Task, parameters: Parameters) -> tuple[str, ...]:
            task.progress(0, "")
            return tuple(sorted(Setting(parameters).answer(analysis)))

        return lambda task: {name: [answer(task, point) for point in along] for name, along in points.items()}
