"""The sound, bank and parameters in use, and what they give."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from msid_core import limits
from msid_core.answers.results import Identification, StageOne
from msid_core.bank.bank import Bank
from msid_core.corpus.mixing import Mix
from msid_core.corpus.truth import Mixture, mixture_from_name
from msid_core.errors import AudioError
from msid_core.explain.palette import Palette
from msid_core.export.findings import Findings
from msid_core.methods.analysis import Analysis, analyse, stage_two
from msid_core.parameters import Parameters
from msid_core.sound.recording import Recording
from msid_core.sound.stream import Recent
from msid_core.timelines.live import LiveAnswer
from msid_core.timelines.turns import Turn, merged, talk_seconds, turns_in
from msid_core.timelines.windows import turns_by_window
from msid_core.workspace import Span
from msid_gui.model.notices import Notices
from msid_gui.model.tasks import Jobs, Task, Worker, debounce

_TIMELINE_DELAY_MS = 500


class Session(QObject):
    sound_changed = Signal()
    """Another recording, or a stream began or ended."""
    sound_grew = Signal()
    bank_changed = Signal()
    parameters_changed = Signal()
    selection_changed = Signal()
    stage_one_changed = Signal()
    result_changed = Signal()
    turns_changed = Signal()

    def __init__(self, notices: Notices, jobs: Jobs) -> None:
        super().__init__()
        self.notices, self.jobs, self.worker = notices, jobs, Worker(notices)
        self.bank: Bank | None = None
        self.parameters = Parameters()
        self.recording: Recording | None = None
        self.title = ""
        self.channel: int | None = None
        self.mixture: Mixture | None = None
        """The truth, which is shown and never scored with."""
        self.mix: Mix | None = None
        self.recent: Recent | None = None
        """The microphone's stream, which hides the recording while it runs."""
        self.selection: Span | None = None
        self.palette = Palette()
        self.stage_one: StageOne | None = None
        self.result: Identification | None = None
        self.answer: Identification | None = None
        """The result to put into words: on live sound, one that doesn't flicker."""
        self.turns: list[Turn] = []
        self._is_loading = False
        self._analysis: Callable[[], Analysis] | None = None
        self._timeline_timer = debounce(self, _TIMELINE_DELAY_MS, self._start_timeline)

    @property
    def truth(self) -> tuple[str, ...]:
        return self.mixture.truth(self.bank.names) if self.mixture and self.bank and not self.recent else ()

    @property
    def is_busy(self) -> bool:
        return bool(self.worker.tasks or self.jobs.running("open") or self._timeline_timer.isActive())

    @property
    def awaits_answer(self) -> bool:
        return self.result is None and bool(self._analysis or self.recent)

    @property
    def findings(self) -> Findings | None:
        if self.recent or not (self.recording and self.bank and (self.result or self.turns)):
            return None
        parameters = self.result.parameters if self.result else self.parameters
        return Findings(self.recording, self.bank, parameters, self.result, self.turns, self.palette)

    def open_file(
        self,
        path: Path,
        *,
        channel: int | None = None,
        mixture: Mixture | None = None,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """A long file shows as it loads. One that can't be read leaves the current sound in place."""
        known = mixture or mixture_from_name(path)
        self.notices.dismiss("error")

        def show(recording: Recording, is_loading: bool) -> None:
            if recording is self.recording:
                self._is_loading = is_loading
                self.sound_grew.emit()
                self._analyse_anew()
            else:
                self._show(recording, recording.name, known, channel=channel, is_loading=is_loading)

        def load(task: Task) -> None:
            shown = None
            try:
                for recording in Recording.load_gradually(path.absolute(), channel):
                    task.progress(recording.seconds / max(recording.expected_seconds, recording.seconds), "")
                    if recording.is_long and task.update_is_due():
                        task.deliver(partial(show, is_loading=True), shown := recording)
            except Exception:
                if shown:
                    task.deliver(lambda _: self.close_sound(), None)
                raise
            task.deliver(partial(show, is_loading=False), recording)

        if self._is_loading:
            self.close_sound()
        self.jobs.start(f"Opening {path.name}", load, lambda _: then(), topic="open")

    def show(self, recording: Recording, title: str, mixture: Mixture | None = None, mix: Mix | None = None) -> None:
        """Sound that has no file."""
        self.jobs.abandon("open")
        self._show(recording, title, mixture, mix=mix)

    def close_sound(self) -> None:
        self._show(None, "", None)

    def remix(self, mix: Mix, title: str, mixture: Mixture) -> None:
        """The same sources at other levels. The last result stays up until the next, so that a drag doesn't flicker."""
        self.recording, self.mix, self.title, self.mixture = mix.recording, mix, title, mixture
        self.sound_grew.emit()
        self._analyse_anew()

    def _show(
        self,
        recording: Recording | None,
        title: str,
        mixture: Mixture | None,
        *,
        mix: Mix | None = None,
        channel: int | None = None,
        is_loading: bool = False,
    ) -> None:
        self.recording, self.title, self.mixture, self.mix, self.channel = recording, title, mixture, mix, channel
        self._is_loading, self.selection = is_loading, None
        self._start_over(self.sound_changed.emit, self.selection_changed.emit)

    def set_stream(self, recent: Recent | None) -> None:
        was_streaming, self.recent = self.recent is not None, recent
        if was_streaming == (recent is not None):
            self.sound_grew.emit()
        else:
            self.selection = None
            self._start_over(self.sound_changed.emit, self.selection_changed.emit)

    def set_bank(self, bank: Bank) -> None:
        self.bank = bank
        self._start_over(self.bank_changed.emit)

    def set_parameters(self, parameters: Parameters) -> None:
        if parameters != self.parameters:
            self.parameters = parameters
            self._rescore()
            self._plan_timeline(_TIMELINE_DELAY_MS)
            self.parameters_changed.emit()

    def change(self, **changes: object) -> None:
        self.set_parameters(replace(self.parameters, **changes))  # type: ignore[arg-type]

    def select(self, span: Span | None) -> None:
        """Analyse just this stretch. One too short to judge selects nothing."""
        if span and self.recording and not self.recent:
            span = max(min(span), 0.0), min(max(span), self.recording.seconds)
            span = span if span[1] - span[0] >= limits.MIN_SECONDS else None
        else:
            span = None
        if span != self.selection:
            self.selection = span
            self._prepare()
            self.selection_changed.emit()

    def _start_over(self, *announcements: Callable[[], object]) -> None:
        self.worker.abandon_all()
        self.stage_one = self.result = self.answer = None
        self.turns, self.palette = [], Palette(self.bank.names if self.bank else ())
        self._analyse_anew()
        for announce in (
            *announcements,
            self.stage_one_changed.emit,
            self.result_changed.emit,
            self.turns_changed.emit,
        ):
            announce()

    def _analyse_anew(self) -> None:
        self._prepare()
        self._plan_timeline(0)

    def _subject(self) -> tuple[Recording, Bank] | None:
        if self.recording and self.bank and self.bank.speakers and not self.recent:
            return self.recording, self.bank
        return None

    def _prepare(self) -> None:
        self._analysis = None
        if subject := self._subject():
            start, stop = self.selection or (0, max(subject[0].seconds, subject[0].expected_seconds))
            if stop - start <= limits.LONG_SECONDS:
                self._analysis = cache(partial(analyse, *subject, start, stop))
            elif self.stage_one or self.worker.tasks:
                self.worker.abandon_all()
                self._show_stage_one(None)
                self._show_result(None)
        self._rescore()

    def _rescore(self) -> None:
        self.jobs.abandon("full")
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
            return Analysis(prepared().bank, prepared().frames).identify_fully(parameters, task.progress)

        self.jobs.start("Full composition", compose, self._show_result, topic="full")

    def show_live(self, live: LiveAnswer) -> None:
        candidates = (candidate.speaker for candidate in live.result.candidates)
        self.palette.show([*live.steady.heard, *talk_seconds(live.turns), *candidates])
        self.stage_one = self.result = live.result
        self.answer, self.turns = live.steady, live.turns
        for signal in (self.stage_one_changed, self.result_changed, self.turns_changed):
            signal.emit()

    def _show_stage_one(self, first: StageOne | None) -> None:
        self.stage_one = first
        self.palette.show([candidate.speaker for candidate in first.candidates] if first else [])
        self.stage_one_changed.emit()

    def _show_result(self, result: Identification | None) -> None:
        self.result = self.answer = result
        if result and self.recording and not self.recording.is_long and (turns := turns_in(result)) != self.turns:
            self.turns = turns
            self.turns_changed.emit()
        self.result_changed.emit()

    def _plan_timeline(self, delay_ms: int) -> None:
        self.jobs.abandon("timeline")
        self._timeline_timer.stop()
        if (subject := self._subject()) and subject[0].is_long and not self._is_loading:
            self._timeline_timer.start(delay_ms)

    def _start_timeline(self) -> None:
        subject, parameters = self._subject(), self.parameters
        assert subject

        def follow(task: Task) -> list[Turn]:
            turns: list[Turn] = []
            for more in turns_by_window(*subject, parameters, task.progress):
                turns += more
                if task.update_is_due():
                    task.deliver(self._show_timeline, list(turns := merged(turns)))
            return merged(turns)

        self.jobs.start("Who spoke when", follow, self._show_timeline, topic="timeline")

    def _show_timeline(self, turns: list[Turn]) -> None:
        self.turns = turns
        if not self.stage_one:
            self.palette.show(list(talk_seconds(turns)))
        self.turns_changed.emit()
