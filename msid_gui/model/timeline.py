"""Who spoke when in the sound in use."""

from PySide6.QtCore import QObject, Signal

from msid_core.export.findings import Findings
from msid_core.timelines.timeline import Timeline
from msid_core.timelines.turns import Turn, merged, talk_seconds, turns_in
from msid_core.timelines.windows import turns_by_window
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.tasks import Jobs, JobSlot, Task, debounce

_DELAY_MS = 500


class TimelineModel(QObject):
    changed = Signal()

    def __init__(self, source: SourceModel, scoring: ScoringModel, jobs: Jobs) -> None:
        super().__init__()
        self._source, self._scoring, self._job = source, scoring, JobSlot(jobs)
        self.turns: list[Turn] = []
        self._timer = debounce(self, _DELAY_MS, self._start)
        for signal in (source.changed, scoring.bank_changed):
            signal.connect(self._start_over)
        source.grew.connect(lambda: self._plan(0))
        scoring.parameters_changed.connect(lambda: self._plan(_DELAY_MS))
        scoring.result_changed.connect(self._follow_result)

    @property
    def is_about_to_start(self) -> bool:
        return self._timer.isActive()

    @property
    def findings(self) -> Findings | None:
        scoring, result = self._scoring, self._scoring.result
        if not (scoring.inputs and (result or self.turns)):
            return None
        parameters = result.parameters if result else scoring.parameters
        return Findings(
            *scoring.inputs, parameters, result, Timeline(self.turns, scoring.inputs[0].seconds), scoring.palette
        )

    def show(self, turns: list[Turn]) -> None:
        self.turns = turns
        if not self._scoring.stage_one:
            self._scoring.palette.show(list(talk_seconds(turns)))
        self.changed.emit()

    def _start_over(self) -> None:
        self.show([])
        self._plan(0)

    def _follow_result(self) -> None:
        inputs, result = self._scoring.inputs, self._scoring.result
        if result and inputs and not inputs[0].is_long and (turns := turns_in(result)) != self.turns:
            self.show(turns)

    def _plan(self, delay_ms: int) -> None:
        self._job.abandon()
        self._timer.stop()
        if (inputs := self._scoring.inputs) and inputs[0].is_long and not self._source.is_partly_loaded:
            self._timer.start(delay_ms)

    def _start(self) -> None:
        inputs, parameters = self._scoring.inputs, self._scoring.parameters
        assert inputs

        def follow(task: Task) -> list[Turn]:
            turns: list[Turn] = []
            for more in turns_by_window(*inputs, parameters, task.progress):
                turns += more
                if task.update_is_due():
                    task.deliver(self.show, list(turns := merged(turns)))
            return merged(turns)

        self._job.start("Who spoke when", follow, self.show)
