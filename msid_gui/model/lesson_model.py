"""The lesson in progress, and what to go back to afterwards."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from msid_gui.model.banks import Banks
from msid_gui.model.corpus import Corpus
from msid_gui.model.focus import Focus
from msid_gui.model.lessons import Lesson, Setup, holds, read_lessons
from msid_gui.model.mixer import MixerModel
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.places import DEMO_BANK, DEMO_SENTENCES, LESSONS


class LessonModel(QObject):
    about_to_open = Signal()
    lesson_changed = Signal()
    closed = Signal()

    def __init__(
        self, source: SourceModel, scoring: ScoringModel, focus: Focus, banks: Banks, mixer: MixerModel, corpus: Corpus
    ) -> None:
        super().__init__()
        self._source, self._scoring, self._focus = source, scoring, focus
        self._banks, self._mixer, self._corpus = banks, mixer, corpus
        self.lessons: list[Lesson] = []
        self.index = 0
        self._folder = LESSONS
        self._own_bank: Path | None = None
        self._go_back: Callable[[], None] | None = None

    @property
    def lesson(self) -> Lesson | None:
        return self.lessons[self.index] if self.lessons else None

    def open(self, folder: Path | None = None) -> None:
        """Without a folder, continue with the lesson that was last open."""
        lessons = read_lessons(folder or self._folder, DEMO_SENTENCES)
        if not self.lessons:
            self.about_to_open.emit()
            self._own_bank = self._scoring.bank.path if self._scoring.bank else None
            self._go_back = self._way_back()
            self._corpus.pause(True)
        self.lessons, self._folder = lessons, folder or self._folder
        self.go_to(0 if folder else self.index)

    def close(self) -> None:
        """Bring back the user's bank, parameters, sound and view."""
        if go_back := self._go_back:
            self.lessons, self._go_back = [], None
            self.closed.emit()
            self._use_bank(self._own_bank, go_back)

    def _way_back(self) -> Callable[[], None]:
        source, focus, parameters = self._source, self._focus, self._scoring.parameters
        recording, selection, visible, tab = source.recording, source.selection, focus.visible, focus.tab

        def restore_view() -> None:
            source.select(selection)
            focus.look_at(*visible)

        sound: Callable[[], object] = source.close
        if source.mix:
            sound = partial(self._mixer.set, self._mixer.recipe)
        elif recording and recording.path:
            chosen = {"channel": source.channel, "track": source.track}
            sound = partial(source.open_file, recording.path, mixture=source.mixture, then=restore_view, **chosen)
        elif recording:
            sound = partial(source.show, recording, source.title, source.mixture)

        def go_back() -> None:
            self._scoring.set_parameters(parameters)
            self._corpus.pause(False)
            # A recording that was opened or made during the lessons stays.
            if source.mix or self._mixer.worker.tasks or not (source.recording or source.stream):
                self._mixer.worker.abandon_all()
                sound()
                focus.show_tab(tab)

        return go_back

    def _use_bank(self, path: Path | None, then: Callable[[], object] = lambda: None) -> None:
        """A bank of the user's that they opened during the lessons replaces the one from before."""
        bank, is_changing = self._scoring.bank, bool(self._banks.queue.tasks)
        if bank and not (bank.synthetic or is_changing):
            self._own_bank, path = bank.path, path if self.lessons and path == DEMO_BANK else bank.path
        if path and (is_changing or not bank or bank.path != path):
            self._banks.open(path, then)
        else:
            then()

    def go_to(self, index: int) -> None:
        self.index = min(max(index, 0), len(self.lessons) - 1)
        self._apply(self.lessons[self.index].start)
        self._use_bank(DEMO_BANK if self._mixer.uses_demo_voices else self._own_bank)
        self.lesson_changed.emit()

    def make_change(self) -> None:
        self._apply(self.lessons[self.index].end)

    def _apply(self, setup: Setup) -> None:
        self._scoring.set_parameters(setup.parameters)
        self._mixer.set(setup.recipe)
        self._source.select(None)
        self._focus.clear_choice()
        self._focus.point_at(None)

    def observed(self, claims: tuple[str, ...]) -> list[bool]:
        """Which claims are true of what is on screen."""
        result, mix, lesson = self._scoring.result, self._source.mix, self.lesson
        if not (result and mix and lesson and self._mixer.recipe.sources == lesson.start.recipe.sources):
            return [False] * len(claims)
        return [holds(claim, result, mix, lesson.start.recipe.talkers) for claim in claims]
