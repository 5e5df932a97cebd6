"""Naming the voices that were found in a recording."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QGridLayout, QScrollArea, QSpinBox, QWidget

from msid_core.conversations.discovery import MOST_VOICES, FoundVoice
from msid_core.errors import BankError
from msid_core.explain.words import clock
from msid_core.names import clean_name
from msid_core.networks.download import WITHOUT_MODEL
from msid_core.timelines.spans import intersection, total
from msid_gui.conversation.painting import Scale
from msid_gui.flows.name_fields import BankChoice, NameField
from msid_gui.model.discovery import VoiceSearch
from msid_gui.model.lanes import span_array
from msid_gui.model.playback import Playback
from msid_gui.theme import Theme
from msid_gui.views.parts import STRETCH, Redraw, button, column, described, holder, label, row

_HOW = "Hear each voice and name it. Two voices with one name are merged, and an unticked one is left out."
_NONE_FOUND = "No new voice speaks alone for long enough to be enrolled."
_SAME_VOICE_SHARE = 0.8
_WIDTH_LINES = 48
_HEIGHT_LINES = 24
_NAME_CHARACTERS = 24


class VoiceStrip(QWidget):
    """Where a voice speaks, along the whole recording."""

    def __init__(self, voice: FoundVoice, seconds: float, playback: Playback, theme: Theme) -> None:
        super().__init__()
        described(self, f"Where {voice.name} speaks", "Where it speaks alone. Click to hear it from there.")
        self.voice = voice
        self._seconds = seconds
        self._playback = playback
        self._theme = theme
        self.setFixedHeight(round(1.3 * self.fontMetrics().height()))
        Redraw(self, self.update, playback.moved)

    @property
    def scale(self) -> Scale:
        return Scale(0, self._seconds, 0, self.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, position = self._theme.colours, self._playback.position
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.panel))
            blocks = QRectF(self.rect()).adjusted(0, 3, 0, -3)
            self.scale.fill(painter, span_array(self.voice.spans), blocks, QColor(colours.accent))
            if self._playback.solo is self.voice and position is not None:
                painter.fillRect(QRectF(self.scale.x(position) - 1, 0, 2, self.height()), QColor(colours.bad))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        ahead = intersection([(self.scale.seconds(event.position().x()), self._seconds)], self.voice.spans)
        self._playback.play_spans(ahead or self.voice.spans[-1:], self.voice)


class VoiceRow(NamedTuple):
    voice: FoundVoice
    keep: QCheckBox
    strip: VoiceStrip
    name: NameField


class DiscoveryDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        search: VoiceSearch,
        bank: BankChoice,
        playback: Playback,
        theme: Theme,
        enrol: Callable[[dict[FoundVoice, str], Path], object],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Find the voices")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._search = search
        self._playback = playback
        self._theme = theme
        self._enrol = enrol
        self._typed: dict[FoundVoice, str] = {}
        self.bank = bank
        self.rows: list[VoiceRow] = []
        self.count = described(
            QSpinBox(maximum=MOST_VOICES),
            "Number of voices",
            "Give it if you know it. Those who are already enrolled don't count.",
        )
        self.count.setKeyboardTracking(False)
        self.count.setSpecialValueText("Find out")
        self.advice = label(wrap=True)
        self._list = QScrollArea(widgetResizable=True)
        self.save = button("Enrol", self._save)
        top = row(label("They will join"), bank, label("Number of voices"), self.count, grow=bank)
        top.insertSpacing(2, 12)
        buttons = row(STRETCH, button("Cancel", self.reject), self.save)
        self.setLayout(column(top, self._list, self.advice, buttons, margin=14, grow=self._list, spacing=10))
        self.resize(_WIDTH_LINES * self.fontMetrics().height(), _HEIGHT_LINES * self.fontMetrics().height())
        self.count.valueChanged.connect(self._search_again)
        bank.chosen.connect(self._search_again)
        bank.refused.connect(self.advice.setText)
        self.finished.connect(search.stop)
        self.finished.connect(playback.stop)
        self._search_again()
        Redraw(self, self._draw, search.changed)

    def _search_again(self) -> None:
        if self.rows:
            self._typed = {each.voice: each.name.name for each in self.rows if each.name.name}
        self._search.start(self.bank.path, self.bank.names, self.count.value() or None)
        self._draw()

    def _draw(self) -> None:
        voices = self._search.voices
        advice = _HOW if voices else "Listening…" if self._search.is_running else _NONE_FOUND
        self.advice.setText(f"{advice}\n{WITHOUT_MODEL}" if self._search.lacked_model else advice)
        self.save.setEnabled(bool(voices))
        if voices == [each.voice for each in self.rows]:
            return
        self.rows = [self._row(index, voice) for index, voice in enumerate(voices)]
        grid = QGridLayout()
        grid.setHorizontalSpacing(10)
        grid.setColumnStretch(1, 1)
        where = f"Where it speaks, from 0:00 to {clock(self._search.recording.seconds)}"
        for place, heading in ((0, "Voice"), (1, where), (3, "Name")) if voices else ():
            grid.addWidget(label(heading, muted=True), 0, place)
        for index, each in enumerate(self.rows):
            hear = button("Hear", partial(self._hear, index), f"Hear a sample of {each.voice.name}")
            for place, widget in enumerate((each.keep, each.strip, hear, each.name)):
                grid.addWidget(widget, index + 1, place)
        self._list.setWidget(holder(column(grid, STRETCH, margin=8)))
        if self.rows:
            self.rows[0].name.setFocus()

    def _row(self, index: int, voice: FoundVoice) -> VoiceRow:
        keep = QCheckBox(f"{voice.name} ({clock(voice.seconds)})")
        keep.setChecked(True)
        name = NameField(f"Name of {voice.name}", voice.name)
        name.setFixedWidth(_NAME_CHARACTERS * self.fontMetrics().averageCharWidth())
        name.offer(self.bank.names, self._search.closest.get(voice))
        name.setText(self._typed_for(voice))
        name.returnPressed.connect(partial(self._go_on, index))
        keep.toggled.connect(name.setEnabled)
        strip = VoiceStrip(voice, self._search.recording.seconds, self._playback, self._theme)
        return VoiceRow(voice, keep, strip, name)

    def _typed_for(self, voice: FoundVoice) -> str:
        """A name stays with a voice that a new search finds nearly unchanged."""
        for earlier, name in self._typed.items():
            if total(intersection(voice.spans, earlier.spans)) > _SAME_VOICE_SHARE * voice.seconds:
                return name
        return ""

    def _hear(self, index: int) -> None:
        voice = self.rows[index].voice
        self.rows[index].name.setFocus()
        self._playback.play_spans([voice.sample], voice)

    def _go_on(self, index: int) -> None:
        if later := [each for each in self.rows[index + 1 :] if each.keep.isChecked()]:
            later[0].name.setFocus()
            self._list.ensureWidgetVisible(later[0].name)
        else:
            self._save()

    def _save(self) -> None:
        kept = [each for each in self.rows if each.keep.isChecked()]
        try:
            names = {each.voice: clean_name(each.name.name or each.voice.name) for each in kept}
        except BankError as error:
            self.advice.setText(f"{error}.")
            return
        if not names:
            self.advice.setText("Tick at least one voice, or press Cancel.")
        elif self.bank.may_add_to(each.name for each in kept):
            self._enrol(names, self.bank.path)
            self.accept()
