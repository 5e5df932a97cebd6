"""The side panels, and presentation mode, which hides them."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QSizePolicy, QTabWidget, QToolBar, QWidget

from msid_gui.flows.corpora import CorpusFlows
from msid_gui.flows.voices import VoiceFlows
from msid_gui.model.app_models import AppModels
from msid_gui.theme import Theme
from msid_gui.views.lessons import LessonsPanel
from msid_gui.views.mixer import MixerPanel
from msid_gui.views.speakers import SpeakersPanel
from msid_gui.workbench.browser import Browser

_WIDTHS_IN_LINES = {"Speakers": 14, "Mixtures": 26, "Mixer": 18, "Lessons": 19}


class Panels:
    def __init__(
        self, window: QMainWindow, models: AppModels, theme: Theme, voices: VoiceFlows, corpora: CorpusFlows
    ) -> None:
        self._window, self._lesson_model, self.theme = window, models.lessons, theme
        self.speakers = SpeakersPanel(models.scoring, models.timeline, models.banks, voices)
        self.browser = Browser(models.source, models.corpus, theme)
        self.mixer = MixerPanel(models.mixer, theme, corpora.add_mixer_files, corpora.add_mixer_folder)
        self.lessons = LessonsPanel(models.scoring, models.mixer, models.lessons, theme)
        self.docks: dict[str, QDockWidget] = {}
        self._hidden_for_presentation: list[QWidget] = []
        window.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.South)
        for name, panel in zip(_WIDTHS_IN_LINES, (self.speakers, self.browser, self.mixer, self.lessons), strict=True):
            self.docks[name] = dock = QDockWidget(name, window)
            dock.setObjectName(name)
            dock.setFeatures(dock.features() & ~QDockWidget.DockWidgetFeature.DockWidgetFloatable)
            dock.setWidget(panel)
            window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
            if panel is not self.speakers:
                window.tabifyDockWidget(self.docks["Speakers"], dock)
                dock.hide()
        self._resize("Speakers")
        for signal in (models.corpus.listed, models.corpus.subset_changed):
            signal.connect(lambda: self.show("Mixtures"))
        models.corpus.listed.connect(self.browser.view.setFocus)
        self._before_lessons, self._keeps_sliders = "Speakers", False
        lessons = self.docks["Lessons"]
        lessons.visibilityChanged.connect(lambda: models.lessons.close() if lessons.isHidden() else None)
        models.lessons.about_to_open.connect(self._note_front)
        models.lessons.closed.connect(self._leave_lessons)

    @property
    def shows_sliders(self) -> bool:
        return not self._sliders.isHidden()

    def toggle_sliders(self) -> None:
        self._sliders.setHidden(self.shows_sliders)
        self._keeps_sliders = self.shows_sliders

    def make_room(self, is_long: bool) -> None:
        """The sliders give way to a long recording's timeline, unless the user has asked for them."""
        self._sliders.setHidden(is_long and not self._keeps_sliders)

    def add_below(self, controls: QWidget) -> None:
        """Under the side panels too, which leaves room to say what each slider does."""
        self._sliders = dock = QDockWidget("Sliders", self._window)
        dock.setObjectName("Sliders")
        dock.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        dock.setTitleBarWidget(QWidget())
        dock.setWidget(controls)
        controls.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._window.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, dock)

    def _is_in_front(self, name: str) -> bool:
        return self.docks[name].isVisible() and not self.docks[name].visibleRegion().isEmpty()

    def _note_front(self) -> None:
        self._before_lessons = next(filter(self._is_in_front, self.docks), "Speakers")

    def _leave_lessons(self) -> None:
        self.docks["Lessons"].hide()
        self.docks[self._before_lessons].raise_()

    def _resize(self, name: str) -> None:
        width = min(_WIDTHS_IN_LINES[name] * self._window.fontMetrics().height(), self._window.width() * 3 // 10)
        self._window.resizeDocks([self.docks[name]], [max(width, 200)], Qt.Orientation.Horizontal)

    def show(self, name: str) -> None:
        if self.docks[name].isHidden():
            self.docks[name].show()
            self._resize(name)
        self.docks[name].raise_()

    def toggle(self, name: str) -> None:
        if self._is_in_front(name):
            self.docks[name].hide()
        elif name == "Lessons" and not self._lesson_model.lessons:
            self._lesson_model.open()
        else:
            self.show(name)

    def present(self, on: bool) -> None:
        if on == self.theme.is_large:
            return
        window = self._window
        if on:
            docks = [dock for name, dock in self.docks.items() if name != "Lessons" and dock.isVisible()]
            self._hidden_for_presentation = [
                window.menuBar(),
                *window.findChildren(QToolBar, options=Qt.FindChildOption.FindDirectChildrenOnly),
                *docks,
            ]
        for widget in self._hidden_for_presentation:
            widget.setVisible(not on)
        self.theme.set_large(on, window.screen().size())
        window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)
        if on:
            self._resize("Lessons")
