"""The lesson in progress, and what to go back to afterwards."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from msid_core.corpus.truth import Mixture
from msid_gui.model.banks import Banks
from msid_gui.model.claims import OnScreen, holds
from msid_gui.model.corpus import Corpus
from msid_gui.model.derived import OnDemand
from msid_gui.model.focus import Focus
from msid_gui.model.lessons import Lesson, Setup, read_lessons
from msid_gui.model.mixer import MixerModel
from msid_gui.model.notices import Notices
from msid_gui.model.parameter_history import ParameterHistory
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.tasks import Task
from msid_gui.places import DEMO_SENTENCES, LESSONS


class LessonModel(QObject):
    about_to_open = Signal()
    lesson_changed = Signal()
    closed = Signal()

    def __init__(
        self,
        source: SourceModel,
        scoring: ScoringModel,
        focus: Focus,
        banks: Banks,
        mixer: MixerModel,
        corpus: Corpus,
        history: ParameterHistory,
        notices: Notices,
    ) -> None:
        super().__init__()
        self._source, self._scoring, self._focus = source, scoring, focus
        self._banks, self._mixer, self._corpus = banks, mixer, corpus
        self._history = history
        self.lessons: list[Lesson] = []
        self.index = 0
        self.folder = LESSONS
        self.ticks: OnDemand[list[bool]] = OnDemand(
            notices, [self.lesson_changed], self._plan_ticks, [scoring.result_changed]
        )
        """Which of the lesson's promises are true of what is on screen."""
        self._own_bank: Path | None = None
        self._lent_banks: set[Path] = set()
        """Those that lessons opened."""
        self._lent_mixtures: list[Mixture] = []
        self._go_back: Callable[[], None] | None = None
        source.changed.connect(self._give_way)

    @property
    def lesson(self) -> Lesson | None:
        return self.lessons[self.index] if self.lessons else None

    @property
    def on_screen(self) -> OnScreen | None:
        """None until the lesson's own sound has an answer."""
        result, lesson, mixture = self._scoring.result, self.lesson, self._source.mixture
        if not (result and lesson and mixture):
            return None
        recipe = lesson.start.recipe
        is_on_show = mixture.talkers == recipe.talkers if recipe else mixture is lesson.mixture
        return OnScreen(result, self._scoring.truth, self._source.mix, lesson.frame_seconds) if is_on_show else None

    @property
    def is_changed(self) -> bool:
        """Whether anything has been moved since the lesson began."""
        lesson = self.lesson
        return lesson is not None and self._in_force(lesson) != lesson.start

    def open(self, folder: Path | None = None) -> None:
        """Without a folder, continue with the lesson that was last open."""
        lessons = read_lessons(folder or self.folder, DEMO_SENTENCES)
        if not self.lessons:
            self.about_to_open.emit()
            self._own_bank = self._scoring.bank.path if self._scoring.bank else None
            self._lent_banks = set()
            self._go_back = self._way_back()
            self._corpus.pause(True)
            self._history.start_afresh()
        self._lent_mixtures += [lesson.mixture for lesson in lessons if lesson.mixture]
        self.lessons, self.folder = lessons, folder or self.folder
        self.go_to(0 if folder else self.index)

    def close(self) -> None:
        """Bring back the user's bank, parameters, sound and view."""
        if go_back := self._go_back:
            self.lessons, self._go_back = [], None
            self.closed.emit()
            self._use_bank(None, go_back)

    @property
    def _has_users_sound(self) -> bool:
        source = self._source
        is_lent = source.mix is not None or any(each is source.mixture for each in self._lent_mixtures)
        return source.stream is not None or (source.recording is not None and not is_lent)

    def _give_way(self) -> None:
        """A sound that the user opens or records needs a layout of its own."""
        if self._has_users_sound:
            self.close()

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
            self._history.resume()
            self._corpus.pause(False)
            # A recording that was opened or made during the lessons stays.
            if self._mixer.worker.tasks or not self._has_users_sound:
                self._mixer.worker.abandon_all()
                source.opening.abandon()
                sound()
                focus.show_tab(tab)

        return go_back

    def _use_bank(self, lent: Path | None, then: Callable[[], object] = lambda: None) -> None:
        """None is the user's own. One that they opened during the lessons replaces the one from before."""
        bank, is_changing = self._scoring.bank, bool(self._banks.queue.tasks)
        if bank and not (bank.synthetic or is_changing or bank.path in self._lent_banks):
            self._own_bank = bank.path
        self._lent_banks |= {lent} if lent else set()
        path = lent or self._own_bank
        if path and (is_changing or not bank or bank.path != path):
            self._banks.open(path, then)
        else:
            then()

    def go_to(self, index: int) -> None:
        self.index = min(max(index, 0), len(self.lessons) - 1)
        lesson = self.lessons[self.index]
        self._apply(lesson.start)
        if lesson.mixture:
            self._mixer.worker.abandon_all()
            self._source.open_file(lesson.mixture.path, mixture=lesson.mixture)
        if lesson.has_sound:
            self._use_bank(lesson.bank)
        self._history.start_afresh()
        self.lesson_changed.emit()

    def make_change(self) -> None:
        self._apply(self.lessons[self.index].end)

    def step_on(self) -> None:
        """As with a slide that builds: first the lesson's change, if nothing was moved yet, and then the next one."""
        if self.lessons[self.index].has_change and not self.is_changed:
            self.make_change()
        elif self.index + 1 < len(self.lessons):
            self.go_to(self.index + 1)

    def step_back(self) -> None:
        if self.is_changed:
            self._apply(self.lessons[self.index].start)
        elif self.index:
            self.go_to(self.index - 1)

    def _in_force(self, lesson: Lesson) -> Setup:
        return Setup(self._mixer.recipe if lesson.start.recipe else None, self._scoring.parameters)

    def _apply(self, setup: Setup) -> None:
        self._scoring.set_parameters(setup.parameters)
        if setup.recipe:
            self._mixer.set(setup.recipe)
        self._source.select(None)
        self._focus.clear_choice()
        self._focus.point_at(None)

    def _plan_ticks(self) -> Callable[[Task], list[bool]] | None:
        shown, lesson = self.on_screen, self.lesson
        if shown and lesson:
            return lambda task: [holds(claim, shown) for claim in lesson.after]
        return None
