"""Naming the voices that were found in a recording."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QCompleter, QDialog, QLineEdit, QScrollArea, QSpinBox, QWidget

from msid_core.conversations.discovery import MOST_VOICES, FoundVoice
from msid_core.errors import BankError
from msid_core.explain.words import clock
from msid_core.names import clean_name
from msid_core.networks.download import WITHOUT_MODEL
from msid_gui.model.discovery import VoiceSearch
from msid_gui.model.playback import Playback
from msid_gui.views.parts import STRETCH, Redraw, button, column, described, holder, label, row

_HOW = (
    "Listen to each voice and type a name. Give two voices the same name to merge them, and untick one to discard it."
)
_NONE_FOUND = "No new voice speaks alone for long enough to be enrolled."


class VoiceRow(NamedTuple):
    voice: FoundVoice
    keep: QCheckBox
    name: QLineEdit


class DiscoveryDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        search: VoiceSearch,
        playback: Playback,
        may_add_to: Callable[[Sequence[str]], bool],
        enrol: Callable[[dict[FoundVoice, str]], object],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Find the voices")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._search, self._playback, self._may_add_to, self._enrol = search, playback, may_add_to, enrol
        self.rows: list[VoiceRow] = []
        self.count = described(
            QSpinBox(maximum=MOST_VOICES),
            "Number of voices",
            "Give it if you know it. Those who are already enrolled don't count.",
        )
        self.count.setSpecialValueText("Find out")
        self.count.setKeyboardTracking(False)
        self.count.valueChanged.connect(lambda count: search.start(count or None))
        self.advice, self._list = label(wrap=True), QScrollArea(widgetResizable=True)
        self.save = button("Enrol", self._save)
        top = row(label("Number of voices"), self.count, STRETCH)
        buttons = row(STRETCH, button("Cancel", self.reject), self.save)
        self.setLayout(column(self.advice, top, self._list, buttons, margin=12, grow=self._list))
        self.resize(560, 340)
        self.finished.connect(search.stop)
        self.finished.connect(playback.stop)
        Redraw(self, self._draw, search.changed)

    def _draw(self) -> None:
        voices = self._search.voices
        advice = _HOW if voices else "Listening…" if self._search.is_running else _NONE_FOUND
        self.advice.setText(f"{advice}\n{WITHOUT_MODEL}" if self._search.lacked_model else advice)
        self.save.setEnabled(bool(voices))
        if voices == [each.voice for each in self.rows]:
            return
        self.rows, lines = [], []
        for index, voice in enumerate(voices):
            keep = QCheckBox(f"{voice.name} ({clock(voice.seconds)})")
            keep.setChecked(True)
            name = described(QLineEdit(placeholderText=voice.name), f"Name of {voice.name}")
            name.setCompleter(QCompleter(sorted(self._search.taken), name))
            name.returnPressed.connect(partial(self._go_on, index))
            keep.toggled.connect(name.setEnabled)
            for widget in (keep, name):
                widget.setMinimumWidth(16 * self.fontMetrics().averageCharWidth())
            hear = partial(self._hear, index)
            self.rows.append(VoiceRow(voice, keep, name))
            lines.append(row(keep, button("Hear", hear, f"Hear a sample of {voice.name}"), name, grow=name))
        self._list.setWidget(holder(column(*lines, STRETCH, margin=6)))
        if self.rows:
            self.rows[0].name.setFocus()

    def _hear(self, index: int) -> None:
        self.rows[index].name.setFocus()
        self._playback.play(self._search.recording, *self.rows[index].voice.sample, offset=0)

    def _go_on(self, index: int) -> None:
        if later := [each for each in self.rows[index + 1 :] if each.keep.isChecked()]:
            later[0].name.setFocus()
            self._list.ensureWidgetVisible(later[0].name)
        else:
            self._save()

    def _save(self) -> None:
        kept = [each for each in self.rows if each.keep.isChecked()]
        try:
            names = {each.voice: clean_name(each.name.text().strip() or each.voice.name) for each in kept}
        except BankError as error:
            self.advice.setText(f"{error}.")
            return
        if not names:
            self.advice.setText("Tick at least one voice, or press Cancel.")
        elif self._may_add_to(list(dict.fromkeys(names.values()))):
            self._enrol(names)
            self.accept()
