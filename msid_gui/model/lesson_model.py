"""The lesson in progress."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from msid_gui.model.banks import Banks
from msid_gui.model.lessons import Lesson, Setup, holds, read_lessons
from msid_gui.model.mixer import MixerModel
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.places import DEMO_BANK, DEMO_SENTENCES, LESSONS


class LessonModel(QObject):
    lesson_changed = Signal()

    def __init__(self, source: SourceModel, scoring: ScoringModel, banks: Banks, mixer: MixerModel) -> None:
        super().__init__()
        self._source, self._scoring = source, scoring
        self._banks, self._mixer = banks, mixer
        self.lessons: list[Lesson] = []
        self.index = 0

    @property
    def lesson(self) -> Lesson | None:
        return self.lessons[self.index] if self.lessons else None

    def open(self, folder: Path = LESSONS) -> None:
        self.lessons = read_lessons(folder, DEMO_SENTENCES)
        self.go_to(0)

    def go_to(self, index: int) -> None:
        self.index = min(max(index, 0), len(self.lessons) - 1)
        self._apply(self.lessons[self.index].start)
        bank = self._scoring.bank
        if self._mixer.uses_demo_voices and not (bank and bank.synthetic):
            self._banks.open(DEMO_BANK)
        self.lesson_changed.emit()

    def make_change(self) -> None:
        self._apply(self.lessons[self.index].end)

    def _apply(self, setup: Setup) -> None:
        self._scoring.set_parameters(setup.parameters)
        self._mixer.set(self.lessons[self.index].sources, setup.tmr_db)

    def observed(self, claims: tuple[str, ...]) -> list[bool]:
        """Which claims are true of what is on screen."""
        result, mix, lesson = self._scoring.result, self._source.mix, self.lesson
        if not (result and mix and lesson and self._mixer.sources == lesson.sources):
            return [False] * len(claims)
        return [holds(claim, result, mix, lesson.truth) for claim in claims]
