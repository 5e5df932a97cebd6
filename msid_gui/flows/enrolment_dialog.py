"""Enrolling someone by microphone."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QPlainTextEdit, QProgressBar, QWidget

from msid_core.errors import BankError
from msid_core.names import clean_name
from msid_gui.devices import takes
from msid_gui.model.app_models import AppModels
from msid_gui.model.reading import ENOUGH_SECONDS, READING_SECONDS, SHORTEST_SECONDS
from msid_gui.places import ASSETS
from msid_gui.theme import Theme
from msid_gui.views.meter import Meter
from msid_gui.views.parts import STRETCH, Redraw, button, column, described, label, row, scaled_font

_FREE_SPEECH = (
    "Then stop reading and talk freely, as lively as you would with a friend. What was the best meal that you had "
    "lately? What annoyed you this week?"
)


class EnrolmentDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        models: AppModels,
        theme: Theme,
        name: str | None,
        may_add_to: Callable[[Sequence[str]], bool],
    ) -> None:
        super().__init__(parent)
        self._models = models
        self.setWindowTitle("Add a speaker by microphone")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._capture = models.capture
        self._known_name, self._may_add_to = name, may_add_to
        self._capture.stop()
        self._capture.last_take = None
        self.name = described(QLineEdit(name or "", placeholderText="Who is reading?"), "Name")
        passage = described(
            QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Text to read", "Any other text or language works too."
        )
        paragraphs = (ASSETS / "passage.txt").read_text("utf-8").split("\n\n")
        passage.setPlainText("\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs))
        passage.setFont(scaled_font(1.35))
        self.prompt = label(_FREE_SPEECH, wrap=True)
        self.prompt.setFont(scaled_font(1.35, bold=True))
        self._passage = passage
        self.speech = described(QProgressBar(maximum=10 * ENOUGH_SECONDS), "Speech so far")
        self.advice = label(
            "Type a name and press Start. Read aloud, then talk freely: about 40 seconds in all.", wrap=True
        )
        self.start = button("Start", self._start, "Start reading, from the beginning")
        self.another = button("Save, and add another", partial(self._save, close=False))
        self.save = button("Save", partial(self._save, close=True))
        buttons = row(self.start, STRETCH, button("Close", self.reject), self.another, self.save)
        gauges = row(Meter(models.capture, theme), self.speech, grow=self.speech)
        self.setLayout(
            column(row(label("Name"), self.name), passage, self.prompt, gauges, self.advice, buttons, margin=12)
        )
        self.resize(700, 540)
        self.name.returnPressed.connect(
            lambda: None if self._capture.mode or self._capture.last_take else self._start()
        )
        # A reading that wasn't saved stays among the unsaved takes.
        self.finished.connect(self._capture.stop)
        Redraw(self, self._draw, models.capture.ticked, models.capture.mode_changed, models.notices.changed)

    def _start(self) -> None:
        self._discard()
        self._capture.start("reading")

    def _discard(self) -> None:
        self._capture.stop()
        if self._capture.last_take:
            takes.discard(self._capture.last_take)
            self._capture.last_take = None

    def _save(self, *, close: bool) -> None:
        self._capture.stop()
        try:
            name = clean_name(self.name.text())
        except BankError as error:
            self.advice.setText(f"{error}. The reading is kept: type a name and save again.")
            self.name.setFocus()
            return
        if name != self._known_name and not self._may_add_to([name]):
            self.name.setFocus()
            self.name.selectAll()
            return
        if take := self._capture.last_take:
            self._capture.last_take = None
            self._models.banks.add_speech(name, [take], then=partial(takes.discard, take))
        if close:
            self.accept()
        else:
            self.name.clear()
            self.name.setFocus()
            self._draw()
            self.advice.setText(f"{name} is being enrolled. Next person: type a name and press Start.")

    def _draw(self) -> None:
        capture, notices = self._capture, self._models.notices.by_topic
        has_sound = capture.mode == "reading" or capture.last_take is not None
        seconds = capture.reading.speech_seconds if has_sound else 0.0
        self.speech.setValue(min(round(10 * seconds), self.speech.maximum()))
        self.speech.setFormat(f"{seconds:.0f} s of speech, of {ENOUGH_SECONDS} wanted")
        self.prompt.setEnabled(seconds >= READING_SECONDS)
        self._passage.setEnabled(seconds < READING_SECONDS)
        self.start.setText("Start again" if has_sound else "Start")
        for each in (self.another, self.save):
            each.setEnabled(seconds >= SHORTEST_SECONDS)
        if fault := notices.get("microphone") or notices.get("error"):
            self.advice.setText(fault.text)
        elif capture.mode == "reading":
            self.advice.setText(capture.reading.advice)
