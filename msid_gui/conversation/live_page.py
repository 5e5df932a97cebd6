"""The Live layout, which Record shows too."""

from PySide6.QtWidgets import QWidget

from msid_gui.conversation.timeline import TimelineView
from msid_gui.views.meter import CaptureBar
from msid_gui.views.mixture import MixtureView
from msid_gui.views.parts import column


class LivePage(QWidget):
    def __init__(self, capture_bar: CaptureBar, timeline: TimelineView, plots: MixtureView) -> None:
        super().__init__()
        self.capture_bar = capture_bar
        self.timeline = timeline
        self.plots = plots
        layout = column(capture_bar, timeline, plots, grow=plots)
        layout.setStretchFactor(timeline, 1)
        self.setLayout(layout)
