"""The main window: it lays out the views and joins them to the flows."""

from pathlib import Path

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QDialog, QDockWidget, QMainWindow, QMenu, QTabWidget, QTreeWidgetItem

from msid_core.workspace import SUFFIX
from msid_gui.actions import Actions
from msid_gui.flows.corpora import CorpusFlows
from msid_gui.flows.dialogs import Dialogs
from msid_gui.flows.files import FileFlows
from msid_gui.flows.menus import Menus, filled_on_show
from msid_gui.flows.voices import VoiceFlows
from msid_gui.model.desk import Desk
from msid_gui.pages import Pages
from msid_gui.places import ASSETS, DEMO_BANK
from msid_gui.theme import Theme
from msid_gui.toolbar import Toolbar
from msid_gui.views.lessons import LessonsPanel
from msid_gui.views.mixer import MixerPanel
from msid_gui.views.parts import column, described, flat_list
from msid_gui.views.speakers import SpeakersPanel
from msid_gui.views.status import StatusBar
from msid_gui.workbench.browser import Browser

_PANEL_WIDTHS_IN_LINES = {"Speakers": 14, "Mixtures": 26, "Mixer": 18, "Lessons": 19}


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowTitle("msid")
        self.setWindowIcon(QIcon(str(ASSETS / "icon.svg")))
        self.desk = desk = Desk()
        self.theme = theme = Theme(desk.preferences)
        self.dialogs = Dialogs(self, desk.preferences)
        self.files = FileFlows(desk, self.dialogs)
        self.voices = VoiceFlows(self, desk, theme, self.dialogs)
        self.corpora = CorpusFlows(desk, self.dialogs, self.files.open)
        self.menus = Menus(desk, theme, self.dialogs, self.files)

        self.pages = Pages(desk, theme, self.files, self.corpora, filled_on_show(QMenu(self), self.menus.presets))
        self.setCentralWidget(self.pages)
        self.status = StatusBar(desk, theme)
        self.setStatusBar(self.status)
        self.speakers, self.browser, self.lessons = (
            SpeakersPanel(desk, self.voices),
            Browser(desk, theme),
            LessonsPanel(desk),
        )
        self.mixer = MixerPanel(desk, self.corpora.add_mixer_files, self.corpora.add_mixer_folder)
        self.docks: dict[str, QDockWidget] = {}
        self._add_docks()
        self.commands = Actions(self)
        self.toolbar = Toolbar(desk, theme, self.commands, self.menus)
        self.addToolBar(self.toolbar)
        self._hidden_for_presentation: list[QDockWidget] = []
        self._follow_models()
        self.resize(1280, 720)
        self.restoreGeometry(desk.preferences["geometry"] or QByteArray())
        self.pages.splitter.restoreState(desk.preferences["splitter"] or QByteArray())
        self.restoreState(desk.preferences["layout"] or QByteArray())
        for name in ("Mixtures", "Lessons"):
            self.docks[name].hide()
        self.pages.page("mixture").setFocus()

    def _add_docks(self) -> None:
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.South)
        for name, panel in zip(
            _PANEL_WIDTHS_IN_LINES, (self.speakers, self.browser, self.mixer, self.lessons), strict=True
        ):
            self.docks[name] = dock = QDockWidget(name, self)
            dock.setObjectName(name)
            dock.setFeatures(
                QDockWidget.DockWidgetFeature.DockWidgetClosable | QDockWidget.DockWidgetFeature.DockWidgetMovable
            )
            dock.setWidget(panel)
            self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
            if panel is not self.speakers:
                self.tabifyDockWidget(self.docks["Speakers"], dock)
                dock.hide()
        self._size_panel("Speakers")

    def _follow_models(self) -> None:
        desk, session = self.desk, self.desk.session
        for signal in (
            *(session.sound_changed, session.selection_changed, session.result_changed, session.turns_changed),
            *(desk.capture.mode_changed, desk.playback.state_changed, desk.banks.undo_changed, desk.corpus.listed),
        ):
            signal.connect(self.commands.refresh)
        for signal in (session.sound_changed, session.sound_grew):
            signal.connect(self._show_title)
        for signal in (desk.corpus.listed, desk.corpus.subset_changed):
            signal.connect(lambda: self.show_panel("Mixtures"))
        desk.corpus.listed.connect(self.browser.view.setFocus)
        desk.course.lesson_changed.connect(self._stage_lesson)
        self.commands.refresh()

    def _show_title(self) -> None:
        title = "Microphone" if self.desk.session.recent else self.desk.session.title
        self.setWindowTitle(f"{title} – msid" if title else "msid")

    def start(self, path: Path | None = None, bank: Path | None = None) -> None:
        """With no arguments, the demo. A file alone opens against the bank last used."""
        if path is None and bank is None:
            self.show_demo()
        elif bank or (path and path.suffix.lower() != SUFFIX):
            self.desk.banks.open(bank or next(iter(self.desk.preferences.recent("banks")), DEMO_BANK))
        self.files.offer_takes()
        if path:
            self.files.open(path)

    def show_demo(self) -> None:
        self.desk.capture.stop()
        self.desk.banks.open(DEMO_BANK)
        self.desk.mixer.show_demo()

    def _size_panel(self, name: str) -> None:
        width = min(_PANEL_WIDTHS_IN_LINES[name] * self.fontMetrics().height(), self.width() * 3 // 10)
        self.resizeDocks([self.docks[name]], [max(width, 200)], Qt.Orientation.Horizontal)

    def show_panel(self, name: str) -> None:
        if self.docks[name].isHidden():
            self.docks[name].show()
            self._size_panel(name)
        self.docks[name].raise_()

    def toggle_panel(self, name: str) -> None:
        if self.docks[name].isVisible() and not self.docks[name].visibleRegion().isEmpty():
            self.docks[name].hide()
        elif name == "Lessons" and not self.desk.course.lessons:
            self.desk.course.open()
        else:
            self.show_panel(name)

    def _stage_lesson(self) -> None:
        if lesson := self.desk.course.lesson:
            self.desk.capture.stop()
            self.show_panel("Lessons")
            self.pages.inspect(lesson.view == "inspector")
            self.desk.focus.show_tab("mixture" if lesson.view == "inspector" else lesson.view)

    def present(self, on: bool) -> None:
        if on == self.theme.is_large:
            return
        if on:
            self._hidden_for_presentation = [d for name, d in self.docks.items() if name != "Lessons" and d.isVisible()]
        for widget in (self.menuBar(), self.toolbar, *self._hidden_for_presentation):
            widget.setVisible(not on)
        self.theme.set_large(on)
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
        if on:
            self._size_panel("Lessons")

    def show_shortcuts(self) -> None:
        dialog = QDialog(self)
        dialog.setWindowTitle("Shortcuts")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        listing = described(flat_list("Keys", "Action"), "Shortcuts")
        listing.addTopLevelItems([QTreeWidgetItem(list(entry)) for entry in self.commands.shortcuts])
        listing.resizeColumnToContents(0)
        dialog.setLayout(column(listing, margin=8))
        dialog.resize(520, 620)
        dialog.show()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.open(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.present(False)
        preferences = self.desk.preferences
        preferences["geometry"], preferences["layout"] = self.saveGeometry(), self.saveState()
        preferences["splitter"] = self.pages.splitter.saveState()
        self.hide()
        self.desk.close()
        event.accept()
