"""Which layout the window is in, and which of its parts are unfolded."""

from typing import Literal

from PySide6.QtCore import QObject, Signal

from msid_core import limits
from msid_core.answers.answer import is_one_mixture
from msid_gui.model.capture import Capture
from msid_gui.model.corpus import Corpus
from msid_gui.model.focus import Focus
from msid_gui.model.lesson_model import LessonModel
from msid_gui.model.preferences import Preferences
from msid_gui.model.source import SourceModel
from msid_gui.model.timeline import TimelineModel

type Layout = Literal["inspect", "conversation", "live", "present"]

_OPEN_AT_FIRST: dict[Layout, set[str]] = {"inspect": {"rankings", "sliders"}}


class Layouts(QObject):
    """The layout follows the sound that is opened, until the user chooses another."""

    changed = Signal()
    """Another layout, or a part of it folded or unfolded."""

    def __init__(
        self,
        source: SourceModel,
        timeline: TimelineModel,
        capture: Capture,
        corpus: Corpus,
        lessons: LessonModel,
        focus: Focus,
        preferences: Preferences,
    ) -> None:
        super().__init__()
        self._source = source
        self._timeline = timeline
        self._capture = capture
        self._corpus = corpus
        self._lessons = lessons
        self._focus = focus
        self._preferences = preferences
        self.is_full_screen = False
        self._job: Layout = "inspect"
        """The layout, whenever no lesson is open."""
        self._awaits_turns = False
        """Only its turns tell whether a longer sound is a conversation or one mixture."""
        source.changed.connect(self._follow_sound)
        timeline.changed.connect(self._follow_turns)
        corpus.listed.connect(lambda: self.show("inspect") if corpus.mixtures else None)
        for signal in (lessons.lesson_changed, lessons.closed):
            signal.connect(self.changed)

    @property
    def current(self) -> Layout:
        return "present" if self._lessons.lesson else self._job

    @property
    def home(self) -> Layout:
        """The layout that shows the whole of the sound in use."""
        if self._capture.mode in ("live", "record"):
            return "live"
        return "conversation" if self._timeline.is_conversation else "inspect"

    def show(self, layout: Layout) -> None:
        """The user's choice. Inspect opens on the selection, or on what is in view of a long recording."""
        self._awaits_turns = False
        self._lessons.close()
        source, focus = self._source, self._focus
        if layout == "inspect" and self._job == "conversation":
            if source.recording and source.recording.is_long and not source.selection:
                start, stop = focus.visible
                source.select((start, min(stop, start + limits.LONG_SECONDS - 0.01)))
            focus.magnify(source.selection)
        elif layout != "inspect":
            focus.magnify(None)
        self._switch_to(layout)

    def toggle_inspect(self) -> None:
        self.show(self.home if self.current == "inspect" else "inspect")

    def set_full_screen(self, on: bool) -> None:
        if on != self.is_full_screen:
            self.is_full_screen = on
            self.changed.emit()

    def recall(self, part: str) -> str | None:
        """What the user last chose for a part of this layout, if anything."""
        saved = self._preferences[self._key(part)]
        return None if saved is None else str(saved)

    def remember(self, part: str, value: str) -> None:
        if value != self.recall(part):
            self._preferences[self._key(part)] = value
            self.changed.emit()

    def is_open(self, part: str) -> bool:
        saved = self.recall(part)
        return part in _OPEN_AT_FIRST.get(self.current, ()) if saved is None else saved == "open"

    def set_open(self, part: str, is_open: bool) -> None:
        self.remember(part, "open" if is_open else "folded")

    def toggle(self, part: str) -> None:
        self.set_open(part, not self.is_open(part))

    def _key(self, part: str) -> str:
        return f"layouts/{self.current}{'-full-screen' if self.is_full_screen else ''}/{part}"

    def _switch_to(self, layout: Layout) -> None:
        if layout != self._job:
            self._job = layout
            self.changed.emit()

    def _follow_sound(self) -> None:
        source = self._source
        if self._capture.mode == "reading":
            return
        is_known_mixture = source.mix is not None or any(each is source.mixture for each in self._corpus.mixtures)
        layout = "inspect" if is_known_mixture and not source.stream else self.home
        self._awaits_turns = layout == "conversation"
        self._switch_to(layout)

    def _follow_turns(self) -> None:
        timeline = self._timeline
        if self._awaits_turns and timeline.is_current and timeline.value.turns:
            self._awaits_turns = False
            is_at_work = self._source.selection or timeline.value.edited_spans
            if is_one_mixture(timeline.value) and not (is_at_work or self._lessons.lesson):
                self.show("inspect")
