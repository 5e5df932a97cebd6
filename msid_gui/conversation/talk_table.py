"""Talk time, turns, overlap and interruptions for each person."""

from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTreeWidgetItem, QWidget

from msid_core.explain.words import clock
from msid_core.timelines.statistics import talker_statistics
from msid_gui.conversation.painting import LEFT, RIGHT
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.tasks import debounce
from msid_gui.model.timeline import TimelineModel
from msid_gui.views.copying import offer_copy
from msid_gui.views.parts import Redraw, column, described, flat_list, swatch, tooltip

_DELAY_MS = 60
_HEIGHT_LINES = 9
_COLUMNS = {
    "Speaker": "An export counts all unknown voices as one.",
    "Talk time": "Minutes and seconds.",
    "Share": "Of everyone’s talk time.",
    "Turns": "Turns that touch count as one.",
    "Longest": "Their longest turn, in minutes and seconds.",
    "In overlap": "Their talk time while someone else talks too.",
    "Interrupts": "Turns that they began during someone else’s, and carried on after it ended.",
    "Interrupted": "Their turns that were interrupted in that way.",
    "Interjects": "Turns that began and ended within someone else’s, such as “mm-hm”.",
}


class TalkTable(QWidget):
    def __init__(self, scoring: ScoringModel, timeline: TimelineModel) -> None:
        super().__init__()
        self._scoring, self._timeline = scoring, timeline
        self.list = described(flat_list(*_COLUMNS), "Talk time")
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for index, explanation in enumerate(_COLUMNS.values()):
            self.list.headerItem().setToolTip(index, tooltip(explanation))
            self.list.headerItem().setTextAlignment(index, RIGHT if index else LEFT)
        self.list.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        offer_copy(self.list)
        self.setLayout(column(self.list))
        self.setFixedHeight(round(_HEIGHT_LINES * self.fontMetrics().height()))
        # An edit is repainted before a long timeline is counted again.
        Redraw(self, debounce(self, _DELAY_MS, self._draw).start, timeline.changed)

    def _draw(self) -> None:
        self.list.clear()
        for each in talker_statistics(self._timeline.value.with_voices_named()):
            times = clock(each.talk_seconds), f"{each.share:.0%}", each.turns, clock(each.longest_seconds)
            overlaps = clock(each.overlap_seconds), each.interruptions, each.interrupted, each.interjections
            item = QTreeWidgetItem(self.list, [each.label, *map(str, (*times, *overlaps))])
            item.setIcon(0, swatch(self._scoring.palette[each.speaker]))
            for index in range(1, len(_COLUMNS)):
                item.setTextAlignment(index, RIGHT)
