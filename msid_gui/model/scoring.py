"""The bank and parameters in use, and the answer that they give for the selected stretch."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

from PySide6.QtCore import QObject, Signal

from msid_core import limits
from msid_core.answers.judgement import Pair, PairScore, best_first
from msid_core.answers.results import Identification, StageOne
from msid_core.bank.bank import Bank
from msid_core.conversations.live import LiveAnswer
from msid_core.errors import AudioError
from msid_core.explain.palette import Palette
from msid_core.methods.analysis import Analysis, analyse, leader_pairs, score_pairs, stage_two
from msid_core.methods.table import answering_method
from msid_core.parameters import Parameters
from msid_core.sound.recording import Recording
from msid_gui.model.notices import Notices
from msid_gui.model.source import SourceModel
from msid_gui.model.tasks import Jobs, JobSlot, Task, Worker, debounce

_PREVIEW_MS = 120


class ScoringModel(QObject):
    bank_changed = Signal()
    parameters_changed = Signal()
    stage_one_changed = Signal()
    result_changed = Signal()
    preview_changed = Signal()

    def __init__(self, source: SourceModel, jobs: Jobs, notices: Notices) -> None:
        super().__init__()
        self._source, self._composing, self.worker = source, JobSlot(jobs), Worker(notices)
        self.after_preview = Worker(notices)
        """The exact answer has a worker of its own then, so that the next preview needn't wait for it."""
        self._pause = debounce(self, _PREVIEW_MS, lambda: self.after_preview.request(self._exact_work()))
        self.bank: Bank | None = None
        self.parameters = Parameters()
        self.palette = Palette()
        self.stage_one: StageOne | None = None
        self.result: Identification | None = None
        self.answer: Identification | None = None
        """The result to put into words: on live sound, one that doesn't flicker."""
        self.pairs: list[PairScore] = []
        """The answer's pair first. Then the leader with each candidate, the true pair and the one that is kept."""
        self.is_preview = False
        """From a quick estimate of stage one until the exact answer has replaced the last one."""
        self._kept_pair: Pair | None = None
        self._coloured: Sequence[str] = ()
        self._analysis: Callable[[], Analysis] | None = None
        source.changed.connect(self._start_over)
        source.grew.connect(lambda: None if source.stream else self._prepare())
        source.selection_changed.connect(self._prepare)

    @property
    def names(self) -> tuple[str, ...]:
        return self.bank.names if self.bank else ()

    @property
    def effective_parameters(self) -> Parameters:
        """With the method that can answer for this bank."""
        bank, asked = self.bank, self.parameters
        return replace(asked, method=answering_method(bank, asked.method)) if bank and bank.speakers else asked

    @property
    def truth(self) -> tuple[str, ...]:
        mixture = self._source.mixture
        return mixture.truth(self.bank.names) if mixture and self.bank and not self._source.stream else ()

    @property
    def is_busy(self) -> bool:
        return bool(self.worker.tasks or self.after_preview.tasks) or self._pause.isActive()

    @property
    def awaits_answer(self) -> bool:
        return self.result is None and bool(self._analysis or self._source.stream)

    @property
    def inputs(self) -> tuple[Recording, Bank] | None:
        """None unless there is a recording to score and someone to find in it."""
        if self._source.recording and self.bank and self.bank.speakers and not self._source.stream:
            return self._source.recording, self.bank
        return None

    def fork(self) -> Callable[[], Analysis] | None:
        """Gives another thread its own copy of the analysis on show, to try other settings on."""
        prepared = self._analysis
        return (lambda: prepared().fork()) if prepared else None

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

    def keep_pair(self, pair: Pair | None) -> None:
        """Score this pair too, whoever the candidates are."""
        self._kept_pair = pair
        if pair and not any(set(each.members) == set(pair) for each in self.pairs):
            self._rescore()

    def _start_over(self, announce: Callable[[], object] = lambda: None) -> None:
        self.worker.abandon_all()
        self.stage_one = self.result = self.answer = self._kept_pair = None
        self.pairs = []
        self._mark_preview(False)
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
                self._show_result((None, []))
        self._rescore()

    def _rescore(self) -> None:
        self._composing.abandon()
        self._pause.stop()
        self.after_preview.abandon_all()
        if not (prepared := self._analysis):
            return
        parameters, exactly = self.parameters, self._exact_work()

        def score(task: Task) -> None:
            if preview := prepared().preview(parameters):
                task.deliver(self._show_preview, preview)
            else:
                exactly(task)

        self.worker.request(score)

    def _exact_work(self) -> Callable[[Task], None]:
        prepared, parameters = self._analysis, self.parameters
        assert prepared
        true = [self.names.index(name) for name in self.truth if name in self.names]
        wanted = [(true[0], true[-1])] if true and len(true) == len(self.truth) else []
        wanted += [self._kept_pair] if self._kept_pair else []

        def score(task: Task) -> None:
            analysis = prepared()
            first = analysis.stage_one(parameters)
            task.deliver(self._show_stage_one, first)
            if not task.is_abandoned:
                task.deliver(self._show_result, _with_pairs(analysis.bank, stage_two(analysis.bank, first), wanted))

        return score

    def compose_fully(self) -> None:
        """Stage two over every pair of components, for the paper's method."""
        self.change(method="paper")
        if not (prepared := self._analysis):
            raise AudioError(f"The full composition needs a recording or selection of at most {limits.LONG_SECONDS} s.")
        parameters = self.parameters

        def compose(task: Task) -> Identification:
            return Analysis(prepared().bank, prepared().stretch).identify_fully(parameters, task.progress)

        self._composing.start("Full composition", compose, lambda result: self._show_result((result, result.pairs)))

    def show_live(self, live: LiveAnswer) -> None:
        candidates = (candidate.speaker for candidate in live.result.candidates)
        self.palette.show([*live.steady.heard, *live.timeline.talk_seconds, *candidates])
        self.stage_one = self.result = live.result
        self.answer, self.pairs = live.steady, live.result.pairs
        self.stage_one_changed.emit()
        self.result_changed.emit()

    def _show_preview(self, first: StageOne) -> None:
        self._mark_preview(True)
        self._show_stage_one(first)
        if first.parameters == self.parameters:
            self._pause.start()

    def _mark_preview(self, is_preview: bool) -> None:
        if is_preview != self.is_preview:
            self.is_preview = is_preview
            self.preview_changed.emit()

    def _show_stage_one(self, first: StageOne | None) -> None:
        self.stage_one = first
        self.palette.show([*self._coloured, *(candidate.speaker for candidate in (first.candidates if first else ()))])
        self.stage_one_changed.emit()

    def _show_result(self, scored: tuple[Identification | None, list[PairScore]]) -> None:
        self.result, self.pairs = scored
        self.answer = self.result
        self._mark_preview(False)
        self.result_changed.emit()


def _with_pairs(bank: Bank, result: Identification, wanted: Sequence[Pair]) -> tuple[Identification, list[PairScore]]:
    if not result.pairs:
        return result, []
    pairs = leader_pairs(bank, result)
    known = {frozenset(pair.members) for pair in pairs}
    extra = {frozenset(pair): pair for pair in wanted if frozenset(pair) not in known}
    pairs += score_pairs(bank, result, list(extra.values()))
    return result, [result.pairs[0], *best_first(pair for pair in pairs if pair is not result.pairs[0])]
