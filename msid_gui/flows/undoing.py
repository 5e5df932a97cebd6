"""Undo and Redo, which ask before they delete speech that the user has moved on from."""

from msid_gui.flows.dialogs import Destructive, Dialogs
from msid_gui.model.history import History, Step


class UndoFlows:
    def __init__(self, history: History, dialogs: Dialogs) -> None:
        self._history = history
        self._dialogs = dialogs

    def undo(self) -> None:
        self._revert(self._history.done[-1], "Undo")

    def redo(self) -> None:
        self._revert(self._history.undone[-1], "Redo")

    def _revert(self, step: Step, verb: str) -> None:
        question = f"{verb} “{step.title}”? {step.loss}"
        if not self._history.needs_consent(step) or self._dialogs.ask(verb, question, Destructive(f"{verb} it")):
            self._history.revert(step)
