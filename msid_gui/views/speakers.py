"""The bank's speakers, who among them is present, and each one's clips."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QPushButton, QTreeWidgetItem, QWidget

from msid_core.bank.clips import Clip
from msid_core.explain.words import clock
from msid_gui.model.banks import Banks
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.timeline import TimelineModel
from msid_gui.model.wording import counted
from msid_gui.views.parts import Redraw, button, by_keyboard, column, described, flat_list, label, row, swatch, tooltip

_CLIP_FILE = Qt.ItemDataRole.UserRole


class SpeakerCommands(Protocol):
    def add_by_microphone(self, name: str | None) -> None: ...
    def add_from_files(self, name: str | None) -> None: ...
    def add_from_selection(self, name: str | None) -> None: ...
    def enrol_folder(self) -> None: ...
    def rename(self, name: str) -> None: ...
    def hear(self, name: str, clip: str | None) -> None: ...


class SpeakersPanel(QWidget):
    def __init__(self, scoring: ScoringModel, timeline: TimelineModel, banks: Banks, flows: SpeakerCommands) -> None:
        super().__init__()
        self._scoring, self._banks = scoring, banks
        self.summary = label(muted=True, wrap=True)
        self.list = described(
            flat_list("Present", "Speech"),
            "Speakers",
            "Untick those who aren’t there. Open one to list their clips. Enter plays, F2 renames, Delete removes.",
        )
        self.list.setRootIsDecorated(True)
        self.list.setExpandsOnDoubleClick(False)
        self.list.setIndentation(12)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self._items: dict[str, QTreeWidgetItem] = {}
        self._colours: dict[str, str] = {}

        add, more = QMenu(self), QMenu(self)
        for text, action in (
            ("By microphone…", flows.add_by_microphone),
            ("From files…", flows.add_from_files),
            ("From the selection…", flows.add_from_selection),
        ):
            add.addAction(text, partial(action, None))
            more.addAction(f"More speech {text[0].lower()}{text[1:]}", partial(self._edit, action))
        add.addAction("A folder of speakers…", flows.enrol_folder)
        more.addSeparator()
        self._keys: dict[int, QAction] = {
            Qt.Key.Key_F2: more.addAction("Rename…", partial(self._edit, flows.rename)),
            Qt.Key.Key_Delete: more.addAction("Remove", partial(self._edit, self._remove)),
        }

        self.add, self.edit = (by_keyboard(described(QPushButton(text), text)) for text in ("Add a speaker", "Edit"))
        self.add.setMenu(add)
        self.edit.setMenu(more)
        self.hear = button("Hear", lambda: flows.hear(self.current, self._clip), "Play this clip, or a sample")
        self.remove = button("Remove", partial(self._edit, self._remove), "Remove this clip or speaker")
        self.setLayout(column(self.summary, self.list, row(self.hear, self.remove), row(self.add, self.edit), margin=6))
        self.list.installEventFilter(self)
        self.list.itemActivated.connect(lambda: self.hear.click())
        self.list.currentItemChanged.connect(self._draw_buttons)
        self.list.itemExpanded.connect(self._list_clips)
        self.list.itemChanged.connect(self._set_presence)
        Redraw(self, self._draw_list, scoring.bank_changed)
        Redraw(self, self._draw_presence, scoring.parameters_changed)
        Redraw(self, self._draw_colours, scoring.stage_one_changed, timeline.changed)

    @property
    def current(self) -> str:
        item = self.list.currentItem()
        return (item.parent() or item).text(0) if item else ""

    @property
    def _clip(self) -> str | None:
        item = self.list.currentItem()
        return item.data(0, _CLIP_FILE) if item else None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The list's keys come before the window's, where Delete removes a turn."""
        if not (isinstance(event, QKeyEvent) and event.key() in self._keys):
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            self._keys[event.key()].trigger()
        return True

    def _edit(self, change: Callable[[str], object]) -> None:
        if self.edit.isEnabled():
            change(self.current)

    def _remove(self, name: str) -> None:
        if self._clip:
            self._banks.remove_clip(name, self._clip)
        else:
            self._banks.remove(name)

    def _set_presence(self) -> None:
        """Unticking the last one ticks everyone again."""
        ticked = (name for name, item in self._items.items() if item.checkState(0) == Qt.CheckState.Checked)
        self._scoring.change(only=tuple(ticked))
        self._draw_presence()

    def _list_clips(self, item: QTreeWidgetItem) -> None:
        def show(clips: Sequence[Clip]) -> None:
            if self._items.get(name) is item and not item.childCount():
                self.list.blockSignals(True)
                for number, clip in enumerate(clips, start=1):
                    QTreeWidgetItem(item, [f"Clip {number}", clock(clip.seconds)]).setData(0, _CLIP_FILE, clip.file)
                self.list.blockSignals(False)

        self._banks.list_clips(name := item.text(0), show)

    def _draw_list(self) -> None:
        bank, chosen = self._scoring.bank, self.current
        expanded = {name for name, item in self._items.items() if item.isExpanded()}
        self._items, self._colours = {}, {}
        self.list.clear()
        for speaker in bank.speakers if bank else ():
            self._items[speaker.name] = item = QTreeWidgetItem([speaker.name, clock(speaker.seconds)])
            item.setToolTip(
                0, tooltip(f"{speaker.name}\n{counted(len(speaker.audio_files), 'clip')}, {speaker.gmm.band}")
            )
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
            self.list.addTopLevelItem(item)
            item.setExpanded(speaker.name in expanded)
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
        self._draw_presence()
        self._draw_colours()

    def _draw_presence(self) -> None:
        only = self._scoring.parameters.only
        self.list.blockSignals(True)
        for name, item in self._items.items():
            item.setCheckState(0, Qt.CheckState.Checked if not only or name in only else Qt.CheckState.Unchecked)
        self.list.blockSignals(False)

    def _draw_colours(self) -> None:
        self.list.blockSignals(True)
        for name, item in self._items.items():
            if (colour := self._scoring.palette[name]) != self._colours.get(name):
                self._colours[name] = colour
                item.setIcon(0, swatch(colour))
        self.list.blockSignals(False)

    def _draw_buttons(self) -> None:
        bank = self._scoring.bank
        self.hear.setEnabled(bool(self.current))
        for each in (self.edit, self.remove):
            each.setEnabled(bool(self.current and bank and not bank.synthetic))
