"""The main window: it lays out the views and joins them to the flows."""

from pathlib import Path

from PySide6.QtCore import QByteArray
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QMenu

from msid_core.conversations.labels import LABEL_SUFFIXES
from msid_core.workspace import SUFFIX
from msid_gui.actions import Actions
from msid_gui.commands import main_commands
from msid_gui.flows.conversations import ConversationFlows
from msid_gui.flows.corpora import CorpusFlows
from msid_gui.flows.corrections import CorrectionFlows
from msid_gui.flows.dialogs import Dialogs
from msid_gui.flows.files import FileFlows
from msid_gui.flows.menus import Menus
from msid_gui.flows.quitting import may_quit
from msid_gui.flows.remedies import Remedies
from msid_gui.flows.undoing import UndoFlows
from msid_gui.flows.voices import VoiceFlows
from msid_gui.flows.workspaces import WorkspaceFlows
from msid_gui.model.app_models import AppModels
from msid_gui.model.tasks import debounce
from msid_gui.pages import Pages
from msid_gui.panels import Panels
from msid_gui.places import ASSETS, DEMO_BANK
from msid_gui.theme import Theme
from msid_gui.timeline_commands import timeline_commands
from msid_gui.toolbar import Toolbar
from msid_gui.tuning_commands import tuning_commands
from msid_gui.views.help import show_shortcuts
from msid_gui.views.parts import filled_on_show
from msid_gui.views.status import StatusBar

_REFRESH_MS = 60


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self._is_closed = self._was_inspecting = False
        self.setAcceptDrops(True)
        self.setWindowTitle("msid")
        self.setWindowIcon(QIcon(str(ASSETS / "icon.svg")))
        self.models = models = AppModels()
        self.theme = theme = Theme(models.preferences)
        self.dialogs = Dialogs(self, models.preferences)
        self.corrections = CorrectionFlows(models, self.dialogs)
        self.workspaces = WorkspaceFlows(models, self.dialogs, self.corrections)
        self.files = FileFlows(models, self.dialogs, self.workspaces)
        self.voices = VoiceFlows(self, models, theme, self.dialogs)
        self.conversations = ConversationFlows(self, models, self.dialogs, self.voices)
        self.remedies = Remedies(models, self.dialogs)
        self.corpora = CorpusFlows(models, self.dialogs, self.files.open)
        self.menus = Menus(models, theme, self.dialogs, self.files, self.corrections)

        self.pages = Pages(models, theme, self.files, self.corpora, filled_on_show(QMenu(self), self.menus.presets))
        self.setCentralWidget(self.pages)
        self.status = StatusBar(models.scoring, models.jobs, theme)
        self.setStatusBar(self.status)
        self.panels = Panels(self, models, theme, self.voices, self.corpora)
        self.panels.add_below(self.pages.controls)
        self.commands = Actions(
            self,
            tuning_commands(models, self.corpora, self.menus, self.pages),
            main_commands(
                models,
                self.files,
                self.workspaces,
                self.voices,
                self.remedies,
                self.menus,
                self.pages,
                self.panels,
                self.close,
                self._show_shortcuts,
            ),
            timeline_commands(
                models,
                self.conversations,
                self.corrections,
                self.files,
                UndoFlows(models.history, self.dialogs),
                self.pages,
            ),
        )
        self.pages.timeline.add_tools(self.commands.timeline_tools)
        self.toolbar = Toolbar(models.source, models.scoring, theme, self.commands, self.menus)
        self.addToolBar(self.toolbar)
        self._follow_models()
        self.resize(1280, 720)
        self.restoreGeometry(models.preferences["geometry"] or QByteArray())
        self.pages.splitter.restoreState(models.preferences["splitter"] or QByteArray())
        self.restoreState(models.preferences["layout"] or QByteArray())
        for name in ("Mixtures", "Lessons"):
            self.panels.docks[name].hide()
        self._make_room()
        self.pages.page("mixture").setFocus()

    def _follow_models(self) -> None:
        models, source, scoring = self.models, self.models.source, self.models.scoring
        for signal in (
            *(source.changed, source.selection_changed, scoring.bank_changed),
            *(models.capture.mode_changed, models.playback.state_changed, models.corpus.listed),
            *(models.history.changed, models.editor.changed, models.reference.changed, models.jobs.changed),
            *(models.focus.tab_changed, models.corpus.scores_changed),
            *(models.lessons.lesson_changed, models.lessons.closed),
        ):
            signal.connect(self.commands.refresh)
        # These come with every step of a slider, whose repaint goes first.
        pause = debounce(self, _REFRESH_MS, self.commands.refresh)
        for signal in (scoring.result_changed, scoring.parameters_changed, models.tuner.changed):
            signal.connect(lambda: None if pause.isActive() else pause.start())
        for signal in (source.changed, source.grew):
            signal.connect(self._show_title)
        for signal in (source.changed, models.focus.tab_changed):
            signal.connect(self._make_room)
        models.lessons.about_to_open.connect(self._prepare_lessons)
        models.lessons.lesson_changed.connect(self._stage_lesson)
        models.lessons.closed.connect(lambda: self.pages.inspect(self._was_inspecting))
        self.commands.refresh()

    def _make_room(self) -> None:
        source = self.models.source
        is_long = bool(source.recording and source.recording.is_long and not source.stream)
        self.panels.make_room(is_long and not self.pages.timeline.isHidden())
        self.commands.refresh()

    def _show_title(self) -> None:
        title = "Microphone" if self.models.source.stream else self.models.source.title
        self.setWindowTitle(f"{title} – msid" if title else "msid")

    def start(self, path: Path | None = None, bank: Path | None = None) -> None:
        """With no arguments, the bank last used, or else the demo. A file alone opens against the user's last bank."""
        if path is None and bank is None:
            self.models.banks.open_last(otherwise=self.files.show_demo)
            self.workspaces.offer_to_continue()
        elif bank or (path and path.suffix.lower() != SUFFIX):
            self.models.banks.open(bank or next(iter(self.models.preferences.recent("banks")), DEMO_BANK))
        self.files.offer_takes()
        self.corrections.offer_recovered()
        if path:
            self.files.open(path)

    def _prepare_lessons(self) -> None:
        self.models.capture.stop()
        self.workspaces.keep_for_next_launch()
        self._was_inspecting = self.pages.is_inspecting

    def _stage_lesson(self) -> None:
        if lesson := self.models.lessons.lesson:
            self.models.capture.stop()
            self.panels.show("Lessons")
            self.pages.inspect(lesson.view == "inspector")
            self.models.focus.show_tab("mixture" if lesson.view == "inspector" else lesson.view)

    def _show_shortcuts(self) -> None:
        show_shortcuts(self, self.commands.shortcuts)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        if path.suffix.lower() in LABEL_SUFFIXES:
            self.conversations.open_reference(path)
        else:
            self.files.open(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._is_closed and may_quit(self.models, self.workspaces, self.corrections, self.dialogs):
            self.shut_down()
        event.setAccepted(self._is_closed)

    def shut_down(self) -> None:
        """End at once, without asking."""
        if self._is_closed:
            return
        self._is_closed = True
        if not self.models.lessons.lesson:
            self.workspaces.keep_for_next_launch()
        self.panels.present(False)
        preferences = self.models.preferences
        preferences["geometry"], preferences["layout"] = self.saveGeometry(), self.saveState()
        preferences["splitter"] = self.pages.splitter.saveState()
        self.hide()
        self.models.close()
