"""The Conversation layout."""

from PySide6.QtWidgets import QWidget

from msid_gui.conversation.talk_table import TalkTable
from msid_gui.conversation.timeline import TimelineView
from msid_gui.views.parts import column


class ConversationPage(QWidget):
    def __init__(self, timeline: TimelineView, table: TalkTable) -> None:
        super().__init__()
        self.timeline = timeline
        self.table = table
        self.setLayout(column(timeline, table, grow=timeline))
        self.setFocusProxy(timeline.lanes)
