"""Who spoke when in the sound in use: the computed turns, with the user's corrections laid over them."""

from collections.abc import Callable, Collection, Mapping
from copy import deepcopy
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from msid_core.answers.answer import CONVERSATION_SECONDS
from msid_core.bank.bank import Bank
from msid_core.conversations.corrections import KeyedTimeline
from msid_core.conversations.recorded import gives_the_same_turns, growing_timeline, whole_timeline
from msid_core.export.findings import Findings
from msid_core.sound.recording import Recording
from msid_core.timelines.timeline import Timeline, Turn
from msid_core.workspace import Workspace
from msid_gui.model.annotations import NO_EDITS, Annotations, AnnotationStore
from msid_gui.model.history import History, Step
from msid_gui.model.notices import Notices
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.tasks import Jobs, JobSlot, Task, Worker, debounce

_DELAY_MS = 500


class TimelineModel(QObject):
    changed = Signal()
    left = Signal(Annotations)
    """The annotations of the sound that was in use until now."""

    def __init__(
        self, source: SourceModel, scoring: ScoringModel, history: History, jobs: Jobs, notices: Notices
    ) -> None:
        super().__init__()
        self._source = source
        self._scoring = scoring
        self._job = JobSlot(jobs)
        self.history = history
        self.worker = Worker(notices)
        """Makes a clip's turns from its answer."""
        self.value = self._computed = Timeline()
        self.is_current = True
        """False until the whole recording has been analysed with the present bank and parameters."""
        self.speaking_now: Mapping[str | None, Turn] = {}
        """In a stream, the latest turn of each one who is speaking. None stands for any unknown voice."""
        self.annotations = Annotations()
        self.store = AnnotationStore(notices)
        self._recording: Recording | None = None
        self._bank: Bank | None = None
        self._parameters = scoring.parameters
        self._timer = debounce(self, _DELAY_MS, self._start)
        source.changed.connect(self._follow_source)
        source.grew.connect(self._follow_growth)
        scoring.bank_changed.connect(self._follow_bank)
        scoring.parameters_changed.connect(self._follow_parameters)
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
        inputs, parameters, edits = self._scoring.inputs, self._scoring.parameters, self.annotations.edits.named
        if self.is_current or not inputs:
            value = self.value
            return lambda task: value
        return lambda task: whole_timeline(*inputs, parameters, task.progress).with_edits_of(edits)

    def correct(self, title: str, corrected: Timeline) -> None:
        """`corrected` is `value` after an edit."""
        hides_overlap = not (self.value.parameters or self._scoring.parameters).overlap
        self.history.move_on()
        self.history.record(self._step_back(title))
        self._keep(self.annotations.edits.corrected(corrected, self._scoring.bank, hides_overlap=hides_overlap))
        self.value = corrected
        self._announce()

    def use(self, annotations: Annotations) -> None:
        """Take these for the annotations of the sound in use."""
        self._switch_to(annotations)
        self._show(self._computed)

    def restore(self, saved: Workspace) -> bool:
        """Take a workspace's labels and corrections. False if the recording has other corrections, which then stay."""
        annotations, bank = self.annotations, self._scoring.bank
        annotations.also_known_as(*saved.fingerprints)
        if saved.reference:
            annotations.labels = saved.reference.identified_in(bank)
        theirs = (saved.edits or NO_EDITS).identified_in(bank)
        if is_taken := not annotations.edits.has_edits or annotations.edits.looks_like(theirs):
            annotations.replaceable.append(saved.edits or NO_EDITS)
            annotations.saved_edits = theirs
            self._keep(theirs)
        self._show(self._computed)
        return is_taken

    def replace_edits_with(self, saved: KeyedTimeline | None) -> None:
        """With a workspace's corrections, as a step that can be undone."""
        self.annotations.saved_edits = (saved or NO_EDITS).identified_in(self._scoring.bank)
        self._take_in("Use the saved corrections", saved or NO_EDITS, self.annotations.saved_edits)

    def combine_with(self, saved: KeyedTimeline) -> None:
        """Add a workspace's corrections wherever there are none yet, as a step that can be undone."""
        combined = self.annotations.edits.laid_over(saved.identified_in(self._scoring.bank))
        self._take_in("Combine the corrections", saved, combined)

    def _take_in(self, title: str, saved: KeyedTimeline, edits: KeyedTimeline) -> None:
        self.history.record(self._step_back(title))
        self.annotations.replaceable.append(saved)
        self._keep(edits)
        self._show(self._computed)

    def set_reference(self, reference: Timeline | None) -> None:
        self.annotations.labels = None if reference is None else KeyedTimeline().revised(reference, self._scoring.bank)
        self.protect()
        self._announce()

    def follow_enrolment(self, names: Collection[str]) -> None:
        """Someone who had turns here before they were enrolled is the speaker who now has their name."""
        annotations, bank = self.annotations, self._scoring.bank
        assert bank
        if annotations.labels:
            annotations.labels = annotations.labels.with_enrolled(bank, names)
        annotations.saved_edits = annotations.saved_edits.with_enrolled(bank, names)
        self._keep(annotations.edits.with_enrolled(bank, names))

    def protect(self) -> None:
        """Keep the corrections safe from a crash, with the sound's file and the bank as they are now."""
        self.store.bring_forward(self.annotations, self._source, self._scoring.bank)
        self.store.protect(self.annotations)

    def _keep(self, edits: KeyedTimeline) -> None:
        self.annotations.edits = edits.following(self._scoring.bank)
        self.protect()

    def show_live(self, live: Timeline, now: Timeline) -> None:
        self.value = live
        self.speaking_now = {speaker: turns[-1] for speaker, turns in now.by_speaker.items()}
        self.changed.emit()

    def update(self, delay_ms: int = 0) -> None:
        """Analyse the recording again. The turns on screen stay until the new ones are whole."""
        was_current = self.is_current
        self._restart(delay_ms)
        if self.is_conversation and was_current != self.is_current:
            self.changed.emit()

    def _restart(self, delay_ms: int = 0) -> None:
        """It announces nothing, since `value` may still be another recording's."""
        self._job.abandon()
        self.worker.abandon_all()
        self._timer.stop()
        self.is_current = self._scoring.inputs is None
        # A clip's turns come with its answer, unless that is for a selection.
        needs_job = self.is_conversation or self._source.selection
        if needs_job and not (self.is_current or self._source.is_partly_loaded):
            self._timer.start(delay_ms)

    def _step_back(self, title: str) -> Step:
        earlier = self.annotations.edits

        def revert(report: Callable[[Step], None]) -> None:
            inverse = self._step_back(title)
            self._keep(earlier)
            self._show(self._computed)
            report(inverse)

        return Step(title, revert, owner=self.annotations)

    def _follow_source(self) -> None:
        if self._source.stream:
            self.history.move_on()
        elif self._source.recording is not self._recording:
            self.store.recover()
        self._follow_recording()
        self.speaking_now = {}
        self._start_over()

    def _follow_growth(self) -> None:
        if self._source.stream:
            return
        before = self.annotations
        # The Mixer swaps one sound for another as its sliders move.
        self._follow_recording()
        self.update()
        if self.annotations is not before and (before.edits.has_edits or self.annotations.edits.has_edits):
            self._show(self._computed)

    def _follow_recording(self) -> None:
        if self._source.recording is not self._recording:
            self._recording = self._source.recording
            self._switch_to(self.store.of(self._recording))

    def _switch_to(self, annotations: Annotations) -> None:
        before, self.annotations = self.annotations, annotations
        self.store.bring_forward(annotations, self._source, self._scoring.bank)
        self.store.follow(self._scoring.bank)
        self.store.protect(annotations)
        if annotations is not before:
            self.history.forget(before)
            if self._source.recording:
                self.history.move_on()
            self.left.emit(before)

    def _follow_bank(self) -> None:
        before, bank = self._bank, self._scoring.bank
        self._bank = bank
        self.store.follow(bank)
        if self._source.stream and bank and before and bank.path == before.path:
            # The lanes stay until the next answer, so that naming a voice doesn't blank them.
            self.changed.emit()
        elif self.is_conversation and self._scoring.inputs and bank and before and bank.path == before.path:
            renamed = {each.name: bank.by_id[each.id].name for each in before.speakers if each.id in bank.by_id}
            self.update()
            self._show(self._computed.rename(dict(renamed.items())))
        else:
            self._start_over()

    def _follow_parameters(self) -> None:
        inputs, before, now = self._scoring.inputs, self._parameters, self._scoring.parameters
        self._parameters = now
        if not (inputs and gives_the_same_turns(*inputs, before, now)):
            self.update(_DELAY_MS)
        elif self.is_current:
            self._computed = replace(self._computed, parameters=now)
            self.value = replace(self.value, parameters=now)

    def _start_over(self) -> None:
        self._restart()
        self._show(Timeline(complete=self.is_current))

    def _follow_result(self) -> None:
        inputs, result = self._scoring.inputs, self._scoring.result
        if result and inputs and not (self.is_conversation or self._source.selection):
            self._job.abandon()
            self._timer.stop()
            self.worker.abandon_all()
            self.worker.request(lambda task: task.deliver(self._finish, result.timeline))

    def _start(self) -> None:
        inputs, parameters = self._scoring.inputs, self._scoring.parameters
        assert inputs
        shows_growth = not self._computed.complete
        fork = self._scoring.fork(whole=True)

        def follow(task: Task) -> Timeline:
            for so_far in growing_timeline(*inputs, parameters, task.progress, fork() if fork else None):
                if shows_growth and not so_far.complete and task.update_is_due():
                    task.deliver(self._show, so_far)
            return so_far

        self._job.start("Who spoke when", follow, self._finish_job)

    def _finish_job(self, computed: Timeline) -> None:
        """Any setting that changed since it started moves no turn, or it would have been started again."""
        self._finish(replace(computed, parameters=self._parameters))

    def _finish(self, computed: Timeline) -> None:
        self.is_current = True
        self._show(computed.numbered_as_in(self._earlier_voices) if self.is_conversation else computed)

    @property
    def _earlier_voices(self) -> Timeline:
        """The unknown voices keep their numbers, which their lanes show and the corrected stretches hold."""
        if self._computed.complete and self._computed:
            return self._computed
        return Timeline([turn for turn in self.annotations.edits.named if not turn.edited])

    def _show(self, computed: Timeline) -> None:
        if not computed.seconds and self._source.recording:
            computed = replace(computed, seconds=self._source.recording.seconds)
        self._computed = computed
        self.value = Timeline() if self._source.stream else computed.with_edits_of(self.annotations.edits.named)
        self._announce()

    def _announce(self) -> None:
        self._scoring.follow_conversation(self.value if self.is_conversation else None)
        self.changed.emit()
