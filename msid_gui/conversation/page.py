"""The Conversation layout."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from msid_gui.conversation.footers import ChoiceBar, ReferenceBar
from msid_gui.conversation.heading import Heading
from msid_gui.conversation.scene import TimelineScene
from msid_gui.conversation.stack import TimelineView
from msid_gui.conversation.talk_table import TalkTable
from msid_gui.model.app_models import AppModels
from msid_gui.model.lanes import Lane
from msid_gui.theme import Theme
from msid_gui.views.parts import Redraw, column, row

TALK_TIME = "talk time"
"""The table's name among the layout's folds."""

_ON_THE_RECORDING = ("Find voices…", "Learn", "Export…")
_ON_THE_CHOICE = ("Give to", "Confirm", "Split", "Merge", "Delete", "Add")
_TO_GO_ON = ("Next turn", "Next overlap", "Next doubtful")
_TO_LOOK = ("Inspect", "Talk time")


class ConversationPage(QWidget):
    def __init__(
        self,
        models: AppModels,
        theme: Theme,
        tools: Sequence[QAction],
        name_voice: Callable[[Lane], object],
        hear_talker: Callable[[int], object],
    ) -> None:
        super().__init__()
        self._layouts = models.layouts
        self._tools = {action.iconText(): action for action in tools}
        scene = TimelineScene.of(models, theme, self)
        self.heading = Heading(scene)
        self.timeline = TimelineView(scene, models.reference, name_voice)
        self.choice = ChoiceBar(scene, models.explanations, hear_talker)
        self.reference = ReferenceBar(models.reference)
        self.table = TalkTable(models.scoring, models.timeline)
        for surface in (self.timeline.lanes, self.timeline.sound):
            surface.addActions([self._tools[label] for label in (*_ON_THE_CHOICE, "Inspect")])
        main_tools = self._toolbar(_ON_THE_RECORDING, is_flat=False)
        main_tools.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        top = row(self.heading, main_tools, grow=self.heading)
        tools_bar = self._toolbar(_ON_THE_CHOICE, _TO_GO_ON, _TO_LOOK)
        # The tools lie above, since notices cover the bottom of the window.
        parts = top, tools_bar, self.timeline, self.reference, self.choice, self.table
        self.setLayout(column(*parts, grow=self.timeline, spacing=2))
        self.setFocusProxy(self.timeline.lanes)
        Redraw(self, self._fold, models.layouts.changed)

    def _toolbar(self, *groups: Sequence[str], is_flat: bool = True) -> QToolBar:
        bar = QToolBar(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextOnly)
        for labels in groups:
            if bar.actions():
                bar.addSeparator()
            for action in (self._tools[label] for label in labels):
                bar.addAction(action)
                if isinstance(tool := bar.widgetForAction(action), QToolButton):
                    tool.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
                    tool.setAutoRaise(is_flat)
        return bar

    def _fold(self) -> None:
        self.table.setVisible(self._layouts.is_open(TALK_TIME))
