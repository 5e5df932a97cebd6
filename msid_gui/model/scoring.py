"""The bank and parameters in use, and the answer that they give for the selected stretch."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

from PySide6.QtCore import QObject, Signal

from msid_core import limits
from msid_core.answers.results import Identification, StageOne
from msid_core.bank.bank import Bank
from msid_core.errors import AudioError
from msid_core.explain.palette import Palette
from msid_core.methods.analysis import Analysis, analyse, stage_two
from msid_core.parameters import Parameters
from msid_core.sound.recording import Recording
from msid_core.timelines.live import LiveAnswer
from msid_core.timelines.turns import talk_seconds
from msid_gui.model.notices import Notices
from msid_gui.model.source import SourceModel
from msid_gui.model.tasks import Jobs, JobSlot, Task, Worker


class ScoringModel(QObject):
    bank_changed = Signal()
    parameters_changed = Signal()
    stage_one_changed = Signal()
    result_changed = Signal()

    def __init__(self, source: SourceModel, jobs: Jobs, notices: Notices) -> None:
        super().__init__()
        self._source, self._composing, self.worker = source, JobSlot(jobs), Worker(notices)
        self.bank: Bank | None = None
        self.parameters = Parameters()
        self.palette = Palette()
        self.stage_one: StageOne | None = None
        self.result: Identification | None = None
        self.answer: Identification | None = None
        """The result to put into words: on live sound, one that doesn't flicker."""
        self._coloured: Sequence[str] = ()
        self._analysis: Callable[[], Analysis] | None = None
        source.changed.connect(self._start_over)
        source.grew.connect(lambda: None if source.stream else self._prepare())
        source.selection_changed.connect(self._prepare)

    @property
    def truth(self) -> tuple[str, ...]:
        mixture = self._source.mixture
        return mixture.truth(self.bank.names) if mixture and self.bank and not self._source.stream else ()

    @property
    def awaits_answer(self) -> bool:
        return self.result is None and bool(self._analysis or self._source.stream)

    @property
    def inputs(self) -> tuple[Recording, Bank] | None:
        """None unless there is a recording to score and someone to find in it."""
        if self._source.recording and self.bank and self.bank.speakers and not self._source.stream:
            return self._source.recording, self.bank
        return None

    def set_bank(self, bank: Bank) -> None:
        """Someone newly enrolled counts as present. In another bank, everyone does."""
        before, self.bank, only = self.bank, bank, self.parameters.only
        if only and before:
            absent = set(before.names) - set(only)
            only = tuple(name for name in bank.names if name not in absent) if before.path == bank.path else ()
        earlier, self.parameters = self.parameters, self._for_bank(replace(self.parameters, only=only))
        self._start_over(self.bank_changed.emit)
        if self.parameters != earlier:
            self.parameters_changed.emit()

    def _for_bank(self, parameters: Parameters) -> Parameters:
        if not (parameters.only and self.bank):
            return parameters
        present = tuple(name for name in self.bank.names if name in parameters.only)
        return replace(parameters, only=() if present == self.bank.names else present)

    def keep_colours(self, names: Sequence[str]) -> None:
        """These speakers keep their colours, whoever else becomes a candidate."""
        self._coloured = names
        self.palette.show(names)

    def set_parameters(self, parameters: Parameters) -> None:
        parameters = self._for_bank(parameters)
        if parameters != self.parameters:
            self.parameters = parameters
            self._rescore()
            self.parameters_changed.emit()

    def change(self, **changes: object) -> None:
        self.set_parameters(replace(self.parameters, **changes))  # type: ignore[arg-type]

    def _start_over(self, announce: Callable[[], object] = lambda: None) -> None:
        self.worker.abandon_all()
        self.stage_one = self.result = self.answer = None
        self.palette = Palette(self.bank.names if self.bank else ())
        self._prepare()
        announce()
        self.stage_one_changed.emit()
        self.result_changed.emit()

    def _prepare(self) -> None:
        self._analysis = None
        if inputs := self.inputs:
            start, stop = self._source.selection or (0, max(inputs[0].seconds, inputs[0].expected_seconds))
            if stop - start <= limits.LONG_SECONDS:
                self._analysis = cache(partial(analyse, *inputs, start, stop))
            elif self.stage_one or self.worker.tasks:
                self.worker.abandon_all()
                self._show_stage_one(None)
                self._show_result(None)
        self._rescore()

    def _rescore(self) -> None:
        self._composing.abandon()
        prepared, parameters = self._analysis, self.parameters
        if prepared is None:
            return

        def score(task: Task) -> None:
            analysis = prepared()
            first = analysis.stage_one(parameters)
            task.deliver(self._show_stage_one, first)
            task.deliver(self._show_result, stage_two(analysis.bank, first))

        self.worker.request(score)

    def compose_fully(self) -> None:
        """Stage two over every pair of components, for the paper's method."""
        self.change(method="paper")
        if not (prepared := self._analysis):
            raise AudioError(f"The full composition needs a recording or selection of at most {limits.LONG_SECONDS} s.")
        parameters = self.parameters

        def compose(task: Task) -> Identification:
            return Analysis(prepared().bank, prepared().stretch).identify_fully(parameters, task.progress)

        self._composing.start("Full composition", compose, self._show_result)

    def show_live(self, live: LiveAnswer) -> None:
        candidates = (candidate.speaker for candidate in live.result.candidates)
        self.palette.show([*live.steady.heard, *talk_seconds(live.turns), *candidates])
        self.stage_one = self.result = live.result
        self.answer = live.steady
        self.stage_one_changed.emit()
        self.result_changed.emit()

    def _show_stage_one(self, first: StageOne | None) -> None:
        self.stage_one = first
        self.palette.show([*self._coloured, *(candidate.speaker for candidate in (first.candidates if first else ()))])
        self.stage_one_changed.emit()

    def _show_result(self, result: Identification | None) -> None:
        self.result = self.answer = result
        self.result_changed.emit()
