"""Who spoke when in the sound in use: the computed turns, with the user's corrections laid over them."""

from collections.abc import Callable, Collection, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from msid_core.conversations.recorded import growing_timeline, timeline, timeline_of
from msid_core.export.findings import CONVERSATION_SECONDS, Findings
from msid_core.sound.recording import Recording
from msid_core.timelines.timeline import Timeline
from msid_gui.model.history import History, Step
from msid_gui.model.notices import Notices
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.tasks import Jobs, JobSlot, Task, Worker, debounce

_DELAY_MS = 500
_NO_EDITS = Timeline()


@dataclass(eq=False)
class Annotations:
    """What the user has added to one recording."""

    edits: Timeline = _NO_EDITS
    """The timeline as it was last corrected. Only its edited stretches count."""
    saved_edits: Timeline = _NO_EDITS
    reference: Timeline | None = None

    @property
    def is_unsaved(self) -> bool:
        return self.edits is not self.saved_edits


Renaming = dict[int, tuple[Timeline, Timeline]]
"""The renamed corrections and labels, each with what it was before, by its `id`."""


class TimelineModel(QObject):
    changed = Signal()

    def __init__(
        self, source: SourceModel, scoring: ScoringModel, history: History, jobs: Jobs, notices: Notices
    ) -> None:
        super().__init__()
        self._source, self._scoring, self._history, self._job = source, scoring, history, JobSlot(jobs)
        self.worker = Worker(notices)
        """Makes a clip's turns from its answer."""
        self.value = self._computed = Timeline()
        self.is_current = True
        """False until the whole recording has been analysed with the present bank and parameters."""
        self.speaking_now: Collection[str | None] = ()
        self.annotations = Annotations()
        self.set_aside: dict[Path, Annotations] = {}
        """Those of recordings that were open earlier. They come back with the recording."""
        self._recording: Recording | None = None
        self._bank_path: Path | None = None
        self._timer = debounce(self, _DELAY_MS, self._start)
        source.changed.connect(self._follow_source)
        source.grew.connect(lambda: None if source.stream else self.update())
        scoring.bank_changed.connect(self._follow_bank)
        scoring.parameters_changed.connect(lambda: self.update(_DELAY_MS))
        scoring.result_changed.connect(self._follow_result)
        source.selection_changed.connect(lambda: None if self.is_current or self.is_conversation else self.update())

    @property
    def is_conversation(self) -> bool:
        recording = self._source.recording
        seconds = max(recording.seconds, recording.expected_seconds) if recording else 0
        return seconds > CONVERSATION_SECONDS and not self._source.stream

    @property
    def is_about_to_start(self) -> bool:
        return self._timer.isActive()

    @property
    def is_stopped(self) -> bool:
        """Whether the analysis was cancelled, or failed, before the end."""
        is_under_way = self.is_about_to_start or self._job.is_running or self._source.opening.is_running
        return self.is_conversation and not (self.is_current or is_under_way)

    @property
    def findings(self) -> Findings | None:
        scoring, result = self._scoring, self._scoring.result
        if not (scoring.inputs and (result or self.is_conversation)) or self._source.is_partly_loaded:
            return None
        parameters = result.parameters if result else scoring.parameters
        value = self.value if self.is_current else replace(self.value, complete=False)
        return Findings(*scoring.inputs, parameters, result, value, deepcopy(scoring.palette))

    def completion(self) -> Callable[[Task], Timeline]:
        """Work for another thread that gives the whole timeline, however far the one on screen has come."""
        inputs, parameters, edits = self._scoring.inputs, self._scoring.parameters, self.annotations.edits
        if self.is_current or not inputs:
            value = self.value
            return lambda task: value
        return lambda task: timeline(*inputs, parameters, task.progress).with_edits_of(edits)

    def correct(self, title: str, corrected: Timeline) -> None:
        self._history.record(self._step_back(title))
        self.value = self.annotations.edits = corrected
        self._announce()

    def restore(self, edits: Timeline | None, reference: Timeline | None) -> None:
        """From a workspace. Corrections that this replaces can be had back with Undo."""
        if self.annotations.is_unsaved:
            self._history.record(self._step_back("Open a workspace"))
        self.annotations.edits = self.annotations.saved_edits = _NO_EDITS if edits is None else edits
        self.annotations.reference = reference
        self._show(self._computed)

    def set_reference(self, reference: Timeline | None) -> None:
        self.annotations.reference = reference
        self._announce()

    def rename(self, names: Mapping[str, str], undoing: Renaming | None = None) -> Renaming:
        """Follow speakers who were renamed or merged. Names alone can't undo a merge, so `undoing` is its record."""
        renamed = dict[str | None, str | None](names.items())
        record: Renaming = {}

        def follow(before: Timeline) -> Timeline:
            after = before.rename(renamed) if renamed.keys() & before.by_speaker else before
            after = undoing[id(before)][1] if undoing and id(before) in undoing else after
            record[id(after)] = after, before
            return after

        for each in (self.annotations, *self.set_aside.values()):
            each.edits, each.reference = follow(each.edits), each.reference and follow(each.reference)
        self._show(self._computed.rename(renamed))
        return record

    def show_live(self, live: Timeline, speaking_now: Collection[str | None]) -> None:
        self.value, self.speaking_now = live, speaking_now
        self.changed.emit()

    def update(self, delay_ms: int = 0) -> None:
        """Analyse the recording again. The turns on screen stay until the new ones are whole."""
        self._job.abandon()
        self.worker.abandon_all()
        self._timer.stop()
        was_current, self.is_current = self.is_current, self._scoring.inputs is None
        # A clip's turns come with its answer, unless that is for a selection.
        needs_job = self.is_conversation or self._source.selection
        if needs_job and not (self.is_current or self._source.is_partly_loaded):
            self._timer.start(delay_ms)
        if self.is_conversation and was_current != self.is_current:
            self.changed.emit()

    def _step_back(self, title: str) -> Step:
        earlier = self.annotations.edits

        def revert(report: Callable[[Step], None]) -> None:
            inverse = self._step_back(title)
            self.annotations.edits = earlier
            self._show(self._computed)
            report(inverse)

        return Step(title, revert, owner=self.annotations)

    def _follow_source(self) -> None:
        before, now = self._recording, self._source.recording
        if now is not before and not (before and now and before.path and before.path == now.path):
            self._history.forget(self.annotations)
            if before and before.path and (self.annotations.edits.edited_spans or self.annotations.reference):
                self.set_aside[before.path] = self.annotations
            self.annotations = self.set_aside.pop(now.path, Annotations()) if now and now.path else Annotations()
        self._recording, self.speaking_now = now, ()
        self._start_over()

    def _follow_bank(self) -> None:
        bank, before = self._scoring.bank, self._bank_path
        self._bank_path = bank.path if bank else None
        if self.is_conversation and self._scoring.inputs and self._bank_path == before:
            self.update()
            self._announce()
        else:
            self._start_over()

    def _start_over(self) -> None:
        self.update()
        self._show(Timeline(complete=self.is_current))

    def _follow_result(self) -> None:
        inputs, result = self._scoring.inputs, self._scoring.result
        if result and inputs and not (self.is_conversation or self._source.selection):
            self._job.abandon()
            self._timer.stop()
            self.worker.abandon_all()
            recording, bank = inputs
            self.worker.request(lambda task: task.deliver(self._finish, timeline_of(bank, result, recording.seconds)))

    def _start(self) -> None:
        inputs, parameters = self._scoring.inputs, self._scoring.parameters
        assert inputs
        shows_growth = not self._computed.complete

        def follow(task: Task) -> Timeline:
            for so_far in growing_timeline(*inputs, parameters, task.progress):
                if shows_growth and not so_far.complete and task.update_is_due():
                    task.deliver(self._show, so_far)
            return so_far

        self._job.start("Who spoke when", follow, self._finish)

    def _finish(self, computed: Timeline) -> None:
        self.is_current = True
        self._show(computed)

    def _show(self, computed: Timeline) -> None:
        if not computed.seconds and self._source.recording:
            computed = replace(computed, seconds=self._source.recording.seconds)
        self._computed = computed
        self.value = Timeline() if self._source.stream else computed.with_edits_of(self.annotations.edits)
        self._announce()

    def _announce(self) -> None:
        names = [*self.value.talk_seconds, *(self.annotations.reference or Timeline()).talk_seconds]
        self._scoring.keep_colours(names if self.is_conversation else [])
        self.changed.emit()
