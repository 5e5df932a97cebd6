"""The side panel and the sliders, which each layout folds or unfolds as the user last left them."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QSizePolicy, QWidget

from msid_gui.flows.app_flows import AppFlows
from msid_gui.model.app_models import AppModels
from msid_gui.theme import Theme
from msid_gui.views.mixer import MixerPanel
from msid_gui.views.speakers import SpeakersPanel
from msid_gui.workbench.browser import Browser

_WIDTHS_IN_LINES = {"Speakers": 13, "Mixtures": 26, "Mixer": 18}
_WIDE_WINDOW = 1280
"""Pixels. From here on there is room for the speakers, until the user folds them."""


class Panels:
    def __init__(
        self, window: QMainWindow, models: AppModels, theme: Theme, flows: AppFlows, controls: QWidget
    ) -> None:
        self._window, self._layouts, self._corpus = window, models.layouts, models.corpus
        self._scoring = models.scoring
        self.speakers = SpeakersPanel(models.scoring, models.timeline, models.banks, flows.voices)
        self.browser = Browser(models.source, models.corpus, theme)
        self.mixer = MixerPanel(models.mixer, theme, flows.corpora.add_mixer_files, flows.corpora.add_mixer_folder)
        panels = self.speakers, self.browser, self.mixer
        self.docks = {
            name: self._dock(name, panel, Qt.DockWidgetArea.LeftDockWidgetArea)
            for name, panel in zip(_WIDTHS_IN_LINES, panels, strict=True)
        }
        controls.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        # Under the side panel too, which leaves room to say what each slider does.
        self._sliders = self._dock("Sliders", controls, Qt.DockWidgetArea.BottomDockWidgetArea)
        for signal in (models.corpus.listed, models.corpus.subset_changed):
            signal.connect(lambda: self.show("Mixtures"))
        models.corpus.listed.connect(self.browser.view.setFocus)
        for signal in (models.layouts.changed, models.scoring.bank_changed):
            signal.connect(self.draw)

    def _dock(self, name: str, widget: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(name, self._window)
        dock.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        dock.setTitleBarWidget(QWidget())
        dock.setWidget(widget)
        self._window.addDockWidget(area, dock)
        dock.hide()
        return dock

    @property
    def side(self) -> str:
        """The name of the side panel on show, or none."""
        layouts = self._layouts
        if layouts.current == "present":
            return ""
        chosen = layouts.recall("side")
        if chosen is not None and (chosen != "Mixtures" or self._corpus.mixtures):
            return chosen
        has_room = self._window.width() >= _WIDE_WINDOW and not layouts.is_full_screen
        needs_speakers = layouts.current == "inspect" and self._scoring.bank is not None and not self._scoring.names
        return "Speakers" if needs_speakers or (has_room and layouts.current != "live") else ""

    def shows(self, name: str) -> bool:
        return name == self.side

    def offers(self, name: str) -> bool:
        return self._layouts.current != "present" and (name != "Mixtures" or bool(self._corpus.mixtures))

    def show(self, name: str) -> None:
        self._layouts.remember("side", name)
        self.draw()

    def toggle(self, name: str) -> None:
        self.show("" if name == self.side else name)

    def _hide(self, dock: QDockWidget) -> None:
        """Qt would pass the keyboard on to the next control, which may be a text box that swallows the shortcuts."""
        focused, pages = self._window.focusWidget(), self._window.centralWidget()
        if focused and pages and dock.isAncestorOf(focused):
            pages.setFocus()
        dock.hide()

    def draw(self) -> None:
        side = self.side
        if self._layouts.is_open("sliders"):
            self._sliders.show()
        else:
            self._hide(self._sliders)
        for name, dock in self.docks.items():
            if name != side:
                self._hide(dock)
        if side in self.docks and self.docks[side].isHidden():
            self.docks[side].show()
            width = min(_WIDTHS_IN_LINES[side] * self._window.fontMetrics().height(), self._window.width() // 3)
            self._window.resizeDocks([self.docks[side]], [max(width, 200)], Qt.Orientation.Horizontal)
