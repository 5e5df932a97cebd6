"""The bank's speakers."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QHeaderView, QMenu, QPushButton, QTreeWidgetItem, QWidget

from msid_core.explain.words import clock
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.timeline import TimelineModel
from msid_gui.views.parts import Redraw, button, by_keyboard, column, described, flat_list, label, row, swatch, tooltip


class SpeakerCommands(Protocol):
    def add_by_microphone(self, name: str | None) -> None: ...
    def add_from_files(self, name: str | None) -> None: ...
    def add_from_selection(self, name: str | None) -> None: ...
    def enrol_folder(self) -> None: ...
    def rename(self, name: str) -> None: ...
    def remove(self, name: str) -> None: ...
    def hear(self, name: str) -> None: ...


class SpeakersPanel(QWidget):
    def __init__(self, scoring: ScoringModel, timeline: TimelineModel, flows: SpeakerCommands) -> None:
        super().__init__()
        self._scoring = scoring
        self.summary = label(muted=True, wrap=True)
        self.list = described(
            flat_list("Name", "Speech"),
            "Speakers",
            "Enter plays a sample, F2 renames, Delete removes.",
        )

        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self._colours: list[str] = []

        add, self._more = QMenu(self), QMenu(self)
        for text, action in (
            ("By microphone…", flows.add_by_microphone),
            ("From files…", flows.add_from_files),
            ("From the selection…", flows.add_from_selection),
        ):
            add.addAction(text, partial(action, None))
            self._more.addAction(f"More speech {text[0].lower()}{text[1:]}", partial(self._edit, action))
        add.addAction("A folder of speakers…", flows.enrol_folder)
        self._more.addSeparator()
        for text, key, change in (("Rename…", "F2", flows.rename), ("Remove", "Del", flows.remove)):
            entry = self._more.addAction(text, partial(self._edit, change))
            QShortcut(QKeySequence(key), self.list, entry.trigger, context=Qt.ShortcutContext.WidgetShortcut)

        self.add, self.edit = (by_keyboard(described(QPushButton(text), text)) for text in ("Add a speaker", "Edit"))
        self.add.setMenu(add)
        self.edit.setMenu(self._more)
        self.hear = button("Hear", lambda: flows.hear(self.current), "Play a sample of this speaker")
        self.setLayout(column(self.summary, self.list, self.add, row(self.hear, self.edit), margin=6))
        self.list.itemActivated.connect(lambda: self.hear.click())
        self.list.currentItemChanged.connect(self._draw_buttons)
        Redraw(self, self._draw_list, scoring.bank_changed)
        Redraw(
            self,
            self._draw_colours,
            scoring.bank_changed,
            scoring.stage_one_changed,
            timeline.changed,
        )

    @property
    def current(self) -> str:
        item = self.list.currentItem()
        return item.text(0) if item else ""

    def _edit(self, change: Callable[[str], object]) -> None:
        if self.edit.isEnabled():
            change(self.current)

    def _draw_list(self) -> None:
        bank, chosen = self._scoring.bank, self.current
        self.list.clear()
        self._colours = []
        for speaker in bank.speakers if bank else ():
            item = QTreeWidgetItem(self.list, [speaker.name, clock(speaker.seconds)])
            item.setToolTip(0, tooltip(f"{speaker.name}\n{len(speaker.audio_files)} recording(s), {speaker.gmm.band}"))
            self._colours.append("")
            if speaker.name == chosen:
                self.list.setCurrentItem(item)
        if bank is None or not bank.speakers:
            self.summary.setText("No one is enrolled yet. Add a speaker to begin.")
        elif bank.synthetic:
            self.summary.setText(
                f"{len(bank.speakers)} synthetic demo voices. People you add go into a bank of your own."
            )
        else:
            self.summary.setText(f"{len(bank.speakers)} enrolled, from {bank.models.band}")
        self._draw_buttons()
        self._draw_colours()

    def _draw_colours(self) -> None:
        for index, shown in enumerate(self._colours):
            item = self.list.topLevelItem(index)
            if item and (colour := self._scoring.palette[item.text(0)]) != shown:
                self._colours[index] = colour
                item.setIcon(0, swatch(colour))

    def _draw_buttons(self) -> None:
        bank = self._scoring.bank
        self.hear.setEnabled(bool(self.current))
        self.edit.setEnabled(bool(self.current and bank and not bank.synthetic))
