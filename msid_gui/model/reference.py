"""Reference labels, and how far the timeline is from them."""

from dataclasses import dataclass, field

from PySide6.QtCore import QObject, Signal

from msid_core.conversations.comparison import (
    Difference,
    compare_timelines,
    describe_matches,
    differences,
    match_voices,
)
from msid_core.conversations.labelled import scoring_note
from msid_core.timelines.spans import union
from msid_core.timelines.timeline import Talker, Timeline
from msid_gui.model.lanes import Lane, span_array
from msid_gui.model.notices import Notices
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.tasks import Worker, debounce
from msid_gui.model.timeline import TimelineModel

_DELAY_MS = 60
_KINDS = {"missed": "missed speech", "false": "false speech", "misnamed": "wrong name"}


@dataclass(frozen=True)
class _Comparison:
    summary: str = ""
    differences: list[Difference] = field(default_factory=list)
    strangers: list[str] = field(default_factory=list)
    matches: dict[str, str] = field(default_factory=dict)
    is_matched: bool = False


def _compared(found: Timeline, reference: Timeline, names: list[str], match: bool | None) -> _Comparison:
    strangers = [name for name in reference.talk_seconds if name not in names]
    if match is None:
        # If no label is in the bank, a score by names would call every named turn wrong.
        match = bool(strangers) and len(strangers) == len(reference.talk_seconds)
    matches = match_voices(found, reference, names) if match else {}
    parts = [str(compare_timelines(found, reference, names, match=match)), scoring_note(found.seconds, reference)]
    if match:
        parts.append(describe_matches(matches, strangers))
    elif strangers:
        parts.append(f"counted as an unknown voice: {', '.join(strangers)}")
    summary = "  ·  ".join(filter(None, parts))
    return _Comparison(summary, differences(found, reference, names, match=match), strangers, matches, match)


class ReferenceModel(QObject):
    changed = Signal()

    def __init__(self, source: SourceModel, scoring: ScoringModel, timeline: TimelineModel, notices: Notices) -> None:
        super().__init__()
        self._source, self._scoring, self._timeline, self.worker = source, scoring, timeline, Worker(notices)
        self.lanes: list[Lane] = []
        self.differences = span_array([])
        self.summary = ""
        self.is_matching = False
        """Whether labels that aren't in the bank are matched to the voices found, which gives the diarisation error."""
        self.strangers: list[str] = []
        """The labels that aren't in the bank. While there are any, matching is worth offering."""
        self.matches: dict[str, str] = {}
        """The voice that each of them was matched to."""
        self._asked_to_match: bool | None = None
        self._found: list[Difference] = []
        self._shown: object = None
        self._order: tuple[str, ...] = ()
        # An edit is repainted before the comparison competes for the interpreter.
        self._timer = debounce(self, _DELAY_MS, self._compare)
        timeline.changed.connect(self._follow)

    def toggle_matching(self) -> None:
        self._asked_to_match = not self.is_matching
        self._compare()

    def counterpart(self, lane: Lane) -> str | None:
        """The name that a label's turns have in the timeline, whose colour they take."""
        return self.matches.get(lane.label, lane.speaker)

    def describe(self, seconds: float) -> str:
        names = [lane.label for lane in self.lanes if lane.between(seconds, seconds)]
        errors = [_KINDS[each.kind] for each in self._found if each.start <= seconds < each.stop]
        return ", ".join([f"Reference: {' + '.join(names) or 'nobody'}", *errors])

    def _follow(self) -> None:
        reference = None if self._source.stream else self._timeline.annotations.reference
        if reference is None:
            self._asked_to_match = None
        if reference is not self._shown or self._order != self._scoring.names:
            self.worker.abandon_all()
            self._shown, self._order = reference, self._scoring.names
            self.lanes = [Lane(Talker(name), turns) for name, turns in (reference or Timeline()).by_speaker.items()]
            order = {name: index for index, name in enumerate(self._order)}
            self.lanes.sort(key=lambda lane: order.get(lane.label, len(order)))
            self._show(_Comparison())
        if reference:
            self._timer.start()

    def _compare(self) -> None:
        found, reference, bank = self._timeline.value, self._timeline.annotations.reference, self._scoring.bank
        if not (reference and self._timeline.is_current and self._scoring.inputs and bank):
            self.worker.abandon_all()
            self._show(_Comparison("The score will show when the timeline is finished."))
            return
        names = list({*(self._scoring.parameters.only or bank.names), *found.talk_seconds})
        match = self._asked_to_match
        self.worker.request(lambda task: task.deliver(self._show, _compared(found, reference, names, match)))

    def _show(self, compared: _Comparison) -> None:
        self.summary, self._found = compared.summary, compared.differences
        self.strangers, self.matches, self.is_matching = compared.strangers, compared.matches, compared.is_matched
        self.differences = span_array(union((each.start, each.stop) for each in self._found))
        self.changed.emit()
