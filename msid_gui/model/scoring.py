"""The bank and parameters in use, and the answer that they give for the selected stretch."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

from PySide6.QtCore import QObject, Signal

from msid_core import limits
from msid_core.answers.judgement import Pair, PairScore
from msid_core.answers.results import Identification, StageOne
from msid_core.bank.bank import Bank
from msid_core.bank.identity import still_present
from msid_core.conversations.live import LiveAnswer
from msid_core.errors import AudioError
from msid_core.explain.palette import Palette
from msid_core.methods.analysis import Analysis
from msid_core.methods.stages import listed_pairs
from msid_core.methods.table import BASELINE, effective_parameters
from msid_core.parallel import interruptible
from msid_core.parameters import Parameters
from msid_core.sound.recording import Recording
from msid_core.timelines.timeline import Timeline
from msid_gui.model.notices import Notices
from msid_gui.model.source import SourceModel
from msid_gui.model.tasks import Jobs, JobSlot, Task, Worker


class ScoringModel(QObject):
    bank_changed = Signal()
    parameters_changed = Signal()
    stage_one_changed = Signal()
    result_changed = Signal()
    preview_changed = Signal()

    def __init__(self, source: SourceModel, jobs: Jobs, notices: Notices) -> None:
        super().__init__()
        self._source = source
        self._composing = JobSlot(jobs)
        self.worker = Worker(notices)
        self.bank: Bank | None = None
        self.parameters = Parameters()
        self.palette = Palette()
        self.stage_one: StageOne | None = None
        self.result: Identification | None = None
        """The one answer on show. For part of a conversation, it explains the conversation's turns."""
        self.pairs: list[PairScore] = []
        """The answer's pair first. Then the leader with each candidate, the true pair and the one that is kept."""
        self.is_preview = False
        """From a quick estimate of stage one until the exact answer has replaced the last one."""
        self._kept_pair: Pair | None = None
        self._coloured: Sequence[str] = ()
        self._chosen: Sequence[str] = ()
        self._conversation: Timeline | None = None
        self._analysis: Callable[[], Analysis] | None = None
        self._whole: Callable[[], Analysis] | None = None
        source.changed.connect(self._start_over)
        source.grew.connect(lambda: None if source.stream else self._prepare())
        source.selection_changed.connect(self._select)

    @property
    def names(self) -> tuple[str, ...]:
        return self.bank.names if self.bank else ()

    @property
    def effective_parameters(self) -> Parameters:
        """With the method that can answer for this bank, and only the parameters that it takes."""
        bank = self.bank
        return effective_parameters(bank, self.parameters) if bank and bank.speakers else self.parameters

    @property
    def settled_turns(self) -> Timeline | None:
        """The turns that the answer must explain: those in the selection, or all once some are edited."""
        turns = self._conversation
        selection = self._source.selection
        if turns is None or not (selection or turns.edited_spans):
            return None
        start, stop = selection or (0, turns.seconds)
        is_reached = turns.complete or any(turn.stop >= stop for turn in turns)
        return turns.crop(start, stop) if is_reached else None

    @property
    def truth(self) -> tuple[str, ...]:
        mixture = self._source.mixture
        return mixture.truth(self.bank.names) if mixture and self.bank and not self._source.stream else ()

    @property
    def is_busy(self) -> bool:
        return bool(self.worker.tasks)

    @property
    def awaits_answer(self) -> bool:
        return self.result is None and bool(self._analysis or self._source.stream)

    @property
    def inputs(self) -> tuple[Recording, Bank] | None:
        """None unless there is a recording to score and someone to find in it."""
        if self._source.recording and self.bank and self.bank.speakers and not self._source.stream:
            return self._source.recording, self.bank
        return None

    def fork(self, *, whole: bool = False) -> Callable[[], Analysis] | None:
        """Gives another thread its own copy of the analysis on show, or of the whole recording's."""
        prepared = self._whole if whole else self._analysis
        return (lambda: prepared().fork()) if prepared else None

    def set_bank(self, bank: Bank) -> None:
        """Someone newly enrolled counts as present. In another bank, everyone does."""
        before, self.bank = self.bank, bank
        only = self.parameters.only
        if only and before:
            only = still_present(only, before, bank) if before.path == bank.path else ()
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
        """These speakers are on show, whatever the answer."""
        self._coloured = names
        self._recolour()

    def colour_choice(self, names: Sequence[str]) -> None:
        """The candidate or pair that the user chose."""
        self._chosen = names
        self._recolour()

    def _recolour(self) -> None:
        if self._assign_colours():
            self.stage_one_changed.emit()

    def _assign_colours(self) -> bool:
        """Only those who matter get one, so that the rest don't turn the frames into confetti."""
        heard = self.result.heard if self.result else ()
        true = (name for name in self.truth if name in self.names)
        return self.palette.show([*heard, *self._chosen, *self._coloured, *true])

    def follow_conversation(self, turns: Timeline | None) -> None:
        """Take the turns on show in the lanes, or None when the sound isn't a conversation."""
        before = self.settled_turns
        self._conversation = turns
        after = self.settled_turns
        if (None if before is None else before.turns) != (None if after is None else after.turns):
            self._rescore()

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
        self.stage_one = self.result = self._kept_pair = None
        self.pairs = []
        self._mark_preview(False)
        self.palette = Palette(self.names)
        self._coloured = self._chosen = ()
        self._assign_colours()
        self._prepare()
        announce()
        self.stage_one_changed.emit()
        self.result_changed.emit()

    def _prepare(self) -> None:
        self._whole = self._analysis_of(None)
        self._select()

    def _select(self) -> None:
        selection = self._source.selection
        self._analysis = self._analysis_of(selection) if selection else self._whole
        if self.inputs and not self._analysis and (self.stage_one or self.worker.tasks):
            self.worker.abandon_all()
            self._show_stage_one(None)
            self._show_result((None, []))
        self._rescore()

    def _analysis_of(self, selection: tuple[float, float] | None) -> Callable[[], Analysis] | None:
        """None if there is nothing to score, or too much for one answer."""
        if not (inputs := self.inputs):
            return None
        start, stop = selection or (0, max(inputs[0].seconds, inputs[0].expected_seconds))
        return cache(partial(Analysis.of, *inputs, start, stop)) if stop - start <= limits.LONG_SECONDS else None

    def _rescore(self) -> None:
        self._composing.abandon()
        if not (prepared := self._analysis):
            return
        parameters = self.parameters
        exactly = self._exact_work()

        def score(task: Task) -> None:
            if preview := prepared().preview(parameters):
                task.deliver(self._show_preview, preview)
                # While a slider is dragged, its next preview matters more.
                with interruptible(task.stop_if_cancelled):
                    exactly(task)
            else:
                exactly(task)

        self.worker.request(score)

    def _exact_work(self) -> Callable[[Task], None]:
        prepared = self._analysis
        parameters = self.parameters
        conversation = self.settled_turns
        assert prepared
        true = [self.names.index(name) for name in self.truth if name in self.names]
        wanted = [(true[0], true[-1])] if true and len(true) == len(self.truth) else []
        wanted += [self._kept_pair] if self._kept_pair else []

        def score(task: Task) -> None:
            analysis = prepared()
            first = analysis.stage_one(parameters)
            task.deliver(self._show_stage_one, first)
            if not task.is_abandoned:
                result = analysis.identify(parameters, conversation=conversation)
                task.deliver(self._show_result, (result, listed_pairs(analysis.bank, result, wanted)))

        return score

    def compose_fully(self) -> None:
        """Stage two over every pair of components, for the paper's method."""
        self.change(method=BASELINE.name)
        if not (prepared := self._analysis):
            raise AudioError(f"The full composition needs a recording or selection of at most {limits.LONG_SECONDS} s.")
        parameters = self.parameters
        conversation = self.settled_turns

        def compose(task: Task) -> tuple[Identification, list[PairScore]]:
            analysis = Analysis(prepared().bank, prepared().stretch)
            result = analysis.identify_fully(parameters, task.progress, conversation=conversation)
            return result, result.scored_pairs

        self._composing.start("Full composition", compose, self._show_result)

    def show_live(self, live: LiveAnswer) -> None:
        self.stage_one = self.result = live.result
        self.pairs = live.result.scored_pairs
        self._coloured = list(dict.fromkeys([*live.timeline.talk_seconds, *self._coloured]))
        self._assign_colours()
        self.stage_one_changed.emit()
        self.result_changed.emit()

    def _show_preview(self, first: StageOne) -> None:
        self._mark_preview(True)
        self._show_stage_one(first)

    def _mark_preview(self, is_preview: bool) -> None:
        if is_preview != self.is_preview:
            self.is_preview = is_preview
            self.preview_changed.emit()

    def _show_stage_one(self, first: StageOne | None) -> None:
        self.stage_one = first
        self.stage_one_changed.emit()

    def _show_result(self, scored: tuple[Identification | None, list[PairScore]]) -> None:
        self.result, self.pairs = scored
        self._recolour()
        self._mark_preview(False)
        self.result_changed.emit()
