"""The main window: it lays out the views and joins them to the flows."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QResizeEvent
from PySide6.QtWidgets import QMainWindow

from msid_core.conversations.labels import LABEL_SUFFIXES
from msid_core.methods.table import METHODS
from msid_core.workspace import SUFFIX
from msid_gui.actions import Actions
from msid_gui.commands import main_commands
from msid_gui.flows.app_flows import AppFlows
from msid_gui.flows.quitting import may_quit
from msid_gui.model.app_models import AppModels
from msid_gui.model.notices import Notice
from msid_gui.model.tasks import debounce
from msid_gui.pages import Pages
from msid_gui.panels import Panels
from msid_gui.places import ASSETS, DEMO_BANK
from msid_gui.theme import Theme
from msid_gui.timeline_commands import timeline_commands
from msid_gui.toolbar import Toolbar
from msid_gui.tuning_commands import tuning_commands
from msid_gui.views.help import show_shortcuts
from msid_gui.views.parts import holder, row
from msid_gui.views.status import StatusBar

_REFRESH_MS = 60
_RESIZE_MS = 150
_USUAL_SIZE = QSize(1440, 900)
_FRAME = QSize(16, 48)
"""Room for the title bar and borders, whose size is unknown until the window shows."""


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self._is_closed = self._fills_screen = False
        self.setAcceptDrops(True)
        self.setWindowTitle("msid")
        self.setWindowIcon(QIcon(str(ASSETS / "icon.svg")))
        self.models = models = AppModels()
        self.theme = theme = Theme(models.preferences)
        self.flows = flows = AppFlows(self, models, theme)
        self.commands = Actions(self)
        # Before the pages hear of it, so that none is laid out in type too large for it.
        models.layouts.changed.connect(self._follow_presenting)
        self._resizing = debounce(self, _RESIZE_MS, self._size_type)
        self.pages = Pages(models, theme, flows, self.commands)
        self.setCentralWidget(self.pages)
        self.status = StatusBar(models.scoring, models.jobs, models.layouts)
        self.setStatusBar(self.status)
        self.panels = Panels(self, models, theme, flows, self.pages.controls)
        self.commands.add(
            tuning_commands(models, flows, self.pages),
            main_commands(models, flows, self.pages, self.panels, self.close, self._show_shortcuts),
            timeline_commands(models, flows, self.pages),
        )
        self.toolbar = Toolbar(models.source, models.scoring, theme, self.commands, flows.menus)
        self.addToolBar(self.toolbar)
        self._folds = holder(row(*self.commands.pills(lambda command: command.fold), spacing=2))
        self.status.addPermanentWidget(self._folds)
        self._follow_models()
        self._fit_screen()
        self.restoreGeometry(models.preferences["geometry"] or QByteArray())
        self.pages.splitter.restoreState(models.preferences["splitter"] or QByteArray())
        if floor_db := models.preferences["contrast"]:
            models.focus.set_floor(float(floor_db))
        self.panels.draw()
        self.pages.inspect.setFocus()

    def _fit_screen(self) -> None:
        self.resize(_USUAL_SIZE.boundedTo(self.screen().availableSize() - _FRAME))

    def _follow_models(self) -> None:
        models, source, scoring = self.models, self.models.source, self.models.scoring
        for signal in (
            *(source.changed, source.selection_changed, scoring.bank_changed),
            *(models.capture.mode_changed, models.playback.state_changed, models.corpus.listed),
            *(models.history.changed, models.editor.changed, models.reference.changed, models.jobs.changed),
            *(models.focus.tab_changed, models.layouts.changed, models.corpus.scores_changed),
            *(models.lessons.lesson_changed, models.lessons.closed),
        ):
            signal.connect(self.commands.refresh)
        # These come with every step of a slider, whose repaint goes first.
        pause = debounce(self, _REFRESH_MS, self.commands.refresh)
        for signal in (
            scoring.result_changed,
            scoring.parameters_changed,
            models.tuner.changed,
            models.comparer.changed,
            models.parameter_history.changed,
        ):
            signal.connect(lambda: None if pause.isActive() else pause.start())
        for signal in (source.changed, source.grew):
            signal.connect(self._show_title)
        models.lessons.about_to_open.connect(self._prepare_lessons)
        self.commands.refresh()

    def _follow_presenting(self) -> None:
        is_full_screen, is_lesson = self.models.layouts.is_full_screen, self.models.layouts.current == "present"
        self._size_type()
        self.menuBar().setHidden(is_full_screen)
        self.toolbar.setHidden(is_full_screen or is_lesson)
        self.status.setHidden(is_lesson)
        # A full screen that the window manager gave is left alone.
        if is_full_screen != self._fills_screen:
            self._fills_screen = is_full_screen
            state, full = self.windowState(), Qt.WindowState.WindowFullScreen
            self.setWindowState(state | full if is_full_screen else state & ~full)

    def _size_type(self) -> None:
        if self.models.layouts.is_full_screen:
            self.theme.enlarge_for(self.screen().size())
        else:
            self.theme.enlarge_for(self.size() if self.models.layouts.current == "present" else None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._resizing.start()

    def _show_title(self) -> None:
        title = "Microphone" if self.models.source.stream else self.models.source.title
        self.setWindowTitle(f"{title} – msid" if title else "msid")

    def start(self, path: Path | None = None, bank: Path | None = None) -> None:
        """With no arguments, the bank last used, or else the demo. A file alone opens against the user's last bank."""
        if path is None and bank is None:
            self.models.banks.open_last(otherwise=self.flows.files.show_demo)
            self.flows.workspaces.offer_to_continue()
        elif bank or (path and path.suffix.lower() != SUFFIX):
            self.models.banks.open(bank or next(iter(self.models.preferences.recent("banks")), DEMO_BANK))
        for index, problem in enumerate(METHODS.load_plugins()):
            self.models.notices.post(f"plug-in {index}", Notice(problem, is_error=True))
        self.flows.files.offer_takes()
        self.flows.corrections.offer_recovered()
        if path:
            self.flows.files.open(path)

    def _prepare_lessons(self) -> None:
        self.models.capture.stop()
        self.flows.workspaces.keep_for_next_launch()

    def _show_shortcuts(self) -> None:
        show_shortcuts(self, self.commands.shortcuts)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        if path.suffix.lower() in LABEL_SUFFIXES:
            self.flows.conversations.open_reference(path)
        else:
            self.flows.files.open(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._is_closed and may_quit(
            self.models, self.flows.workspaces, self.flows.corrections, self.flows.dialogs
        ):
            self.shut_down()
        event.setAccepted(self._is_closed)

    def shut_down(self) -> None:
        """End at once, without asking."""
        if self._is_closed:
            return
        self._is_closed = True
        if not self.models.lessons.lesson:
            self.flows.workspaces.keep_for_next_launch()
        self.models.layouts.set_full_screen(False)
        self.theme.enlarge_for(None)
        preferences = self.models.preferences
        preferences["geometry"] = self.saveGeometry()
        preferences["contrast"] = self.models.focus.range_db[0]
        preferences["splitter"] = self.pages.splitter.saveState()
        self.hide()
        self._resizing.stop()
        self.models.close()
