"""Naming an unknown voice, in a conversation's lane or while Live runs."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from msid_core.errors import BankError
from msid_core.explain.words import clock
from msid_core.names import clean_name
from msid_gui.flows.dialogs import Dialogs
from msid_gui.flows.name_fields import BankChoice, NameField
from msid_gui.model.app_models import AppModels
from msid_gui.model.banks import bank_title
from msid_gui.model.lanes import Lane
from msid_gui.model.live_voice import latest_unknown_voice
from msid_gui.model.reading import SHORTEST_SECONDS
from msid_gui.model.wording import counted
from msid_gui.views.parts import STRETCH, button, column, label, row

_WIDTH_LINES = 30
_OUTCOME_LINES = 3


class NameDialog(QDialog):
    def __init__(
        self, parent: QWidget, bank: BankChoice, about: str, closest: str | None, keep: Callable[[str, Path], object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Name this voice")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._closest = closest
        self._keep = keep
        self.bank = bank
        self.name = NameField("Name", "A new name, or someone enrolled")
        self.outcome = label(muted=True, wrap=True)
        self.outcome.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.outcome.setMinimumHeight(_OUTCOME_LINES * self.fontMetrics().height())
        self.save = button("Name and learn", self._save)
        form = QFormLayout()
        form.addRow("Name", self.name)
        form.addRow("Bank", bank)
        buttons = row(STRETCH, button("Cancel", self.reject), self.save)
        self.setLayout(column(label(about, wrap=True), form, self.outcome, buttons, margin=14, spacing=10))
        self.setMinimumWidth(_WIDTH_LINES * self.fontMetrics().height())
        self.name.textChanged.connect(self._draw)
        self.name.returnPressed.connect(self.save.click)
        bank.chosen.connect(self._follow_bank)
        bank.refused.connect(self.outcome.setText)
        self._follow_bank()
        self.name.setFocus()

    def _follow_bank(self) -> None:
        self.name.offer(self.bank.names, self._closest)
        self._draw()

    def _draw(self) -> None:
        name, title = self.name.name, bank_title(self.bank.path)
        whose = "" if not name else f", added to {name}’s" if name in self.bank.names else ", as a new person’s"
        self.outcome.setText(f"{title} will keep this speech on disk{whose}.")
        self.save.setEnabled(bool(name))

    def _save(self) -> None:
        try:
            name = clean_name(self.name.name)
        except BankError as error:
            self.outcome.setText(f"{error}.")
            return
        if self.bank.may_add_to([self.name]):
            self.accept()
            self._keep(name, self.bank.path)


class NamingFlows:
    def __init__(self, window: QWidget, models: AppModels, dialogs: Dialogs) -> None:
        self._window = window
        self._models = models
        self._dialogs = dialogs

    def name_voice(self) -> None:
        if self._models.source.stream:
            self.name_live_voice()
        elif lane := self._models.editor.lane_to_name:
            self.name_lane(lane)

    def name_lane(self, lane: Lane) -> None:
        """Its turns get the name, and the bank learns from them."""
        editor = self._models.editor

        def keep(name: str, bank: Path) -> None:
            # The timeline may have grown while the dialog was open.
            if (now := editor.lane_of(lane.talker)) and now.turns:
                editor.name_voice(now, name)
                self._models.learning.start(name, bank)
            else:
                self._models.notices.tell(f"The timeline has changed, and no longer has {lane.label}.")

        about = f"{lane.label.capitalize()} talks for {clock(lane.seconds)} in {counted(len(lane.speech), 'turn')}."
        self._ask(about, lane.closest, keep)

    def name_live_voice(self) -> None:
        """The one that spoke last. Its speech is taken now, and stays in memory unless the user confirms."""
        models = self._models
        voice = models.source.stream and latest_unknown_voice(models.source.stream, models.timeline.value)
        if not voice or voice.seconds < SHORTEST_SECONDS:
            models.notices.tell(f"Let the unknown voice talk alone for {SHORTEST_SECONDS} s or more, then name it.")
            return

        def keep(name: str, bank: Path) -> None:
            done = f"{name} is in {bank_title(bank)}, with {voice.seconds:.0f} s of speech from just now."
            models.banks.add_speech(name, [voice.speech()], lambda: models.notices.tell(done), bank)

        about = f"The unknown voice that spoke last has talked alone for {voice.seconds:.0f} s in the last half minute."
        self._ask(about, voice.closest, keep)

    def _ask(self, about: str, closest: str | None, keep: Callable[[str, Path], object]) -> None:
        bank = BankChoice(self._models.banks, self._dialogs)
        if closest in bank.names:
            about += f" The closest member is {closest}."
        NameDialog(self._window, bank, about, closest, keep).open()
