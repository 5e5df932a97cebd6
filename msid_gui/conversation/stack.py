"""A recording's sound above its lanes, on one time axis."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QSplitter, QWidget

from msid_gui.conversation.lanes import Lanes
from msid_gui.conversation.navigation import Overview, Ruler
from msid_gui.conversation.scene import TimelineScene
from msid_gui.conversation.sound import SoundView
from msid_gui.model.lanes import Lane
from msid_gui.model.reference import ReferenceModel
from msid_gui.views.parts import Redraw, column

# The lanes' room is set before their number is known, so that nothing resizes as they come.
_SPARE_LANES = 2
_FEWEST_LANES = 5
_MOST_LANES = 9
_MOST_LANES_SHARE = 0.55


def _expected_lanes(members: int) -> int:
    """A small bank is probably the people who talk. The size of a large one says nothing about their number."""
    if members > _MOST_LANES:
        return _FEWEST_LANES
    return min(max(members + _SPARE_LANES, _FEWEST_LANES), _MOST_LANES)


class TimelineView(QWidget):
    def __init__(self, scene: TimelineScene, reference: ReferenceModel, name: Callable[[Lane], object]) -> None:
        super().__init__()
        self._scene = scene
        self._reference = reference
        self.ruler = Ruler(scene)
        self.sound = SoundView(scene, has_waveform=True)
        self.lanes = Lanes(scene, reference, name)
        self.overview = Overview(scene)
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroller.setWidget(self.lanes)
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=4)
        self._splitter.addWidget(self.sound)
        self._splitter.addWidget(self._scroller)
        self._splitter.splitterMoved.connect(self._keep_users_share)
        self.setLayout(column(self.ruler, self._splitter, self.overview, grow=self._splitter, spacing=0))
        self._is_shared_by_user = False
        self._shared_for: object = None
        self._room_in_lanes = _FEWEST_LANES
        self._scrolled_to: object = None
        Redraw(self, self._follow_recording, scene.source.changed, reference.changed)
        Redraw(self, self._scroll_to_choice, scene.editor.changed)

    def _keep_users_share(self) -> None:
        self._is_shared_by_user = True

    def _follow_recording(self) -> None:
        if self._shared_for != (state := (self._scene.source.recording, bool(self._reference.lanes))):
            self._shared_for = state
            scoring = self._scene.scoring
            self._room_in_lanes = _expected_lanes(len(scoring.parameters.only or scoring.names))
            self._share_height()

    def _share_height(self) -> None:
        if not self._is_shared_by_user:
            height = self._splitter.height() - self._splitter.handleWidth()
            wanted = self.lanes.rows_for(self._room_in_lanes).differences.bottom()
            lanes = round(min(wanted, _MOST_LANES_SHARE * height))
            self._splitter.setSizes([height - lanes, lanes])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_height()

    def _scroll_to_choice(self) -> None:
        """Only to a lane that is wholly out of view, since one that was clicked must stay under the pointer."""
        editor = self._scene.editor
        is_new, self._scrolled_to = editor.chosen != self._scrolled_to, editor.chosen
        if is_new and editor.chosen and (lane := editor.current_lane):
            row = self.lanes.rows.lanes[editor.lanes.index(lane)].toRect()
            if not self.lanes.visibleRegion().intersects(row):
                self._scroller.ensureVisible(0, row.center().y(), 0, row.height() // 2)
