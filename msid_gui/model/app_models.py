"""Every model of one window."""

from msid_gui.model.banks import Banks
from msid_gui.model.capture import Capture
from msid_gui.model.comparer import Comparer
from msid_gui.model.corpus import Corpus
from msid_gui.model.derived import Explanations
from msid_gui.model.effects import SliderEffects
from msid_gui.model.focus import Focus
from msid_gui.model.history import History
from msid_gui.model.layouts import Layouts
from msid_gui.model.learning import Learning
from msid_gui.model.lesson_model import LessonModel
from msid_gui.model.mixer import MixerModel
from msid_gui.model.notices import Notices
from msid_gui.model.parameter_history import ParameterHistory
from msid_gui.model.playback import Playback
from msid_gui.model.preferences import Preferences
from msid_gui.model.reference import ReferenceModel
from msid_gui.model.saves import Saves
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.sliders import Sliders
from msid_gui.model.source import SourceModel
from msid_gui.model.tasks import Jobs
from msid_gui.model.timeline import TimelineModel
from msid_gui.model.tuner import Tuner
from msid_gui.model.turn_editor import TurnEditor


class AppModels:
    def __init__(self) -> None:
        self.preferences = Preferences()
        self.notices = notices = Notices()
        self.jobs = jobs = Jobs(notices)
        self.saves = Saves(jobs, notices)
        self.history = History(notices)
        self.source = source = SourceModel(jobs, notices)
        self.scoring = scoring = ScoringModel(source, jobs, notices)
        self.timeline = TimelineModel(source, scoring, self.history, jobs, notices)
        self.focus = Focus(source, scoring)
        self.explanations = Explanations(source, scoring, self.focus, notices)
        self.parameter_history = ParameterHistory(scoring)
        effects = SliderEffects(source, scoring, self.explanations)
        self.sliders = Sliders(source, scoring, effects, self.parameter_history, notices)
        self.banks = Banks(scoring, self.history, jobs, notices, self.preferences)
        self.banks.enrolled.connect(self.timeline.follow_enrolment)
        self.learning = Learning(source, scoring, self.timeline, self.banks, notices)
        self.capture = Capture(source, scoring, self.timeline, notices, self.preferences)
        self.playback = Playback(source, jobs, notices)
        self.playback.moved.connect(
            lambda: self.focus.follow(self.playback.position if self.playback.is_playing else None)
        )
        self.editor = TurnEditor(source, scoring, self.timeline, self.focus, self.playback, notices)
        self.reference = ReferenceModel(source, scoring, self.timeline, notices)
        self.mixer = MixerModel(source, scoring, notices)
        self.corpus = Corpus(source, scoring, jobs, notices)
        self.comparer = Comparer(scoring, self.corpus, jobs)
        self.tuner = Tuner(scoring, self.corpus, jobs, notices)
        self.lessons = LessonModel(
            source, scoring, self.focus, self.banks, self.mixer, self.corpus, self.parameter_history, notices
        )
        self.layouts = Layouts(
            source, self.timeline, self.capture, self.corpus, self.lessons, self.focus, self.preferences
        )
        for signal in (source.changed, source.selection_changed, scoring.parameters_changed, self.focus.tab_changed):
            signal.connect(notices.move_on)

    @property
    def is_settled(self) -> bool:
        """Whether the result on screen is the last one asked for."""
        runners = self.mixer.worker, self.timeline.worker, self.banks.queue, self.saves
        is_starting = self.source.opening.is_running or self.timeline.is_about_to_start or self.corpus.is_about_to_start
        return not (is_starting or self.scoring.is_busy or any(runner.tasks for runner in runners))

    def close(self) -> None:
        """Devices first, so that a take is complete; then every thread."""
        self.playback.stop()
        self.capture.stop()
        self.corpus.close()
        self.jobs.abandon_all()
        for model in (self.scoring, self.timeline, self.mixer, self.reference):
            model.worker.close()
        for derived in (*self.explanations.all, self.lessons.ticks):
            derived.close()
        self.sliders.close()
        self.jobs.close()
        self.timeline.store.close()
        self.preferences.save()
