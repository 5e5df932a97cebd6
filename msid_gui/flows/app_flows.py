"""Every flow of one window."""

from PySide6.QtWidgets import QMainWindow

from msid_gui.flows.conversations import ConversationFlows
from msid_gui.flows.corpora import CorpusFlows
from msid_gui.flows.corrections import CorrectionFlows
from msid_gui.flows.dialogs import Dialogs
from msid_gui.flows.files import FileFlows
from msid_gui.flows.menus import Menus
from msid_gui.flows.naming import NamingFlows
from msid_gui.flows.remedies import Remedies
from msid_gui.flows.undoing import UndoFlows
from msid_gui.flows.voices import VoiceFlows
from msid_gui.flows.workspaces import WorkspaceFlows
from msid_gui.model.app_models import AppModels
from msid_gui.theme import Theme


class AppFlows:
    def __init__(self, window: QMainWindow, models: AppModels, theme: Theme) -> None:
        self.dialogs = dialogs = Dialogs(window, models.preferences)
        self.undoing = UndoFlows(models.history, dialogs)
        self.corrections = CorrectionFlows(models, dialogs)
        self.workspaces = WorkspaceFlows(models, dialogs, self.corrections)
        self.files = FileFlows(models, dialogs, self.workspaces)
        self.voices = VoiceFlows(window, models, theme, dialogs)
        self.conversations = ConversationFlows(window, models, dialogs, self.voices)
        self.naming = NamingFlows(window, models, dialogs)
        self.remedies = Remedies(models, dialogs)
        self.corpora = CorpusFlows(window, models, dialogs, self.files.open)
        self.menus = Menus(models, theme, dialogs, self.files, self.corrections)
