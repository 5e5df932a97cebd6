"""The timeline of a recording or of live sound, with its tools."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QScrollArea, QToolBar, QToolButton, QWidget

from msid_gui.conversation.gestures import EditableLanes
from msid_gui.conversation.navigation import Overview, Ruler, time_scrollbar
from msid_gui.conversation.speaking_now import SpeakingNow
from msid_gui.model.reference import ReferenceModel
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.timeline import TimelineModel
from msid_gui.model.turn_editor import TurnEditor
from msid_gui.theme import Theme
from msid_gui.views.parts import Line, Redraw, column, described
from msid_gui.views.time_plots import TimeAxis


class TimelineView(QWidget):
    def __init__(
        self,
        axis: TimeAxis,
        scoring: ScoringModel,
        timeline: TimelineModel,
        editor: TurnEditor,
        reference: ReferenceModel,
        theme: Theme,
    ) -> None:
        super().__init__()
        self._source, self._reference = axis.source, reference
        self._tools = QToolBar(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextOnly)
        self.lanes = described(EditableLanes(axis, scoring, editor, reference, theme), "Timeline")
        self.lanes.setMouseTracking(True)
        self.lanes.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.lanes.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setMinimumHeight(30)
        scroller.setWidget(self.lanes)
        self.ruler, self.overview = Ruler(self.lanes, axis, theme), Overview(scoring, editor, axis.focus, theme)
        self.scrollbar, self.score = time_scrollbar(axis.focus), Line()
        self.now = SpeakingNow(scoring, timeline, editor, theme)
        layout = column(
            self.now, self._tools, scroller, self.ruler, self.overview, self.scrollbar, self.score, grow=scroller
        )
        layout.setSpacing(1)
        self.setLayout(layout)
        self._scroller, self._editor = scroller, editor
        Redraw(self, self._scroll_to_choice, editor.changed)
        Redraw(self, self._draw, axis.source.changed, reference.changed)

    def add_tools(self, actions: Sequence[QAction]) -> None:
        """As buttons, and as the menu of a right click."""
        self._tools.addActions(actions)
        self.lanes.addActions(actions)
        for action in actions:
            if isinstance(tool := self._tools.widgetForAction(action), QToolButton):
                tool.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

    def _scroll_to_choice(self) -> None:
        chosen = self._editor.chosen
        for lane, row in zip(self._editor.lanes, self.lanes.rows.lanes, strict=True):
            if chosen and lane.speaker == chosen.speaker:
                self._scroller.ensureVisible(0, round(row.center().y()), 0, round(row.height() / 2))

    def _draw(self) -> None:
        for widget in (self._tools, self.overview, self.scrollbar):
            widget.setVisible(not self._source.stream)
        self.now.setVisible(self._source.stream is not None)
        self.score.setText(self._reference.summary)
        self.score.setVisible(bool(self._reference.lanes))
