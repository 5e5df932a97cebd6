"""Reference labels, and how far the timeline is from them."""

from PySide6.QtCore import QObject, Signal

from msid_core.conversations.comparison import Difference, compare_timelines, differences
from msid_core.timelines.spans import union
from msid_gui.model.notices import Notices
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.tasks import Task, Worker, debounce
from msid_gui.model.timeline import TimelineModel
from msid_gui.model.turn_editor import Lane, span_array

_DELAY_MS = 60
_KINDS = {"missed": "missed speech", "false": "false speech", "misnamed": "wrong name"}


class ReferenceModel(QObject):
    changed = Signal()

    def __init__(self, source: SourceModel, scoring: ScoringModel, timeline: TimelineModel, notices: Notices) -> None:
        super().__init__()
        self._source, self._scoring, self._timeline, self.worker = source, scoring, timeline, Worker(notices)
        self.lanes: list[Lane] = []
        self.differences = span_array([])
        self.summary = ""
        self._found: list[Difference] = []
        self._shown: object = None
        self._order: tuple[str, ...] = ()
        # An edit is repainted before the comparison competes for the interpreter.
        self._timer = debounce(self, _DELAY_MS, self._compare)
        timeline.changed.connect(self._follow)

    def describe(self, seconds: float) -> str:
        names = [lane.label for lane in self.lanes if lane.between(seconds, seconds)]
        errors = [_KINDS[each.kind] for each in self._found if each.start <= seconds < each.stop]
        return ", ".join([f"Reference: {' + '.join(names) or 'nobody'}", *errors])

    def _follow(self) -> None:
        reference = None if self._source.stream else self._timeline.annotations.reference
        if reference is not self._shown or self._order != self._scoring.names:
            self.worker.abandon_all()
            self._shown, self._order = reference, self._scoring.names
            self.lanes = [Lane(*lane) for lane in reference.by_speaker.items()] if reference else []
            order = {name: index for index, name in enumerate(self._order)}
            self.lanes.sort(key=lambda lane: order.get(lane.label, len(order)))
            self._show(([], ""))
        if reference:
            self._timer.start()

    def _compare(self) -> None:
        found, reference, bank = self._timeline.value, self._timeline.annotations.reference, self._scoring.bank
        if not (reference and self._timeline.is_current and self._scoring.inputs and bank):
            self.worker.abandon_all()
            self._show(([], "The score will show when the timeline is finished."))
            return
        names = list({*(self._scoring.parameters.only or bank.names), *found.talk_seconds})

        def compare(task: Task) -> None:
            strangers = [name for name in reference.talk_seconds if name not in names]
            remark = f"  ·  counted as an unknown voice: {', '.join(strangers)}" if strangers else ""
            score = compare_timelines(found, reference, names)
            task.deliver(self._show, (differences(found, reference, names), f"{score}{remark}"))

        self.worker.request(compare)

    def _show(self, compared: tuple[list[Difference], str]) -> None:
        self._found, self.summary = compared
        self.differences = span_array(union((each.start, each.stop) for each in self._found))
        self.changed.emit()
