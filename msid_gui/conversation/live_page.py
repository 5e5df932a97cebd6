"""The Live layout, which Record shows too."""

from collections.abc import Callable

from PySide6.QtWidgets import QSizePolicy, QWidget

from msid_gui.conversation.lanes import Lanes
from msid_gui.conversation.navigation import Ruler
from msid_gui.conversation.scene import TimelineScene
from msid_gui.conversation.sound import SoundView
from msid_gui.conversation.tiles import NameTiles
from msid_gui.model.app_models import AppModels
from msid_gui.theme import Theme
from msid_gui.views.meter import CaptureBar
from msid_gui.views.parts import column

# Shares of the height that the lanes leave.
_TILES_STRETCH = 2
_SOUND_STRETCH = 3


class LivePage(QWidget):
    def __init__(
        self, models: AppModels, theme: Theme, name_voice: Callable[[], object], enrol: Callable[[], object]
    ) -> None:
        super().__init__()
        scene = TimelineScene.of(models, theme, self)
        self.tiles = NameTiles(scene, name_voice, enrol)
        self.ruler = Ruler(scene)
        self.lanes = Lanes(scene, models.reference, lambda lane: name_voice())
        self.lanes.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.sound = SoundView(scene, has_waveform=False)
        self.capture_bar = CaptureBar(models.source, models.capture, theme)
        layout = column(self.tiles, self.ruler, self.lanes, self.sound, self.capture_bar, spacing=0)
        layout.setStretchFactor(self.tiles, _TILES_STRETCH)
        layout.setStretchFactor(self.sound, _SOUND_STRETCH)
        for before in (self.ruler, self.capture_bar):
            layout.insertSpacing(layout.indexOf(before), 6)
        self.setLayout(layout)
        self.setFocusProxy(self.lanes)
