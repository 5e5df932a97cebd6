"""Every model of one window."""

from msid_gui.model.banks import Banks
from msid_gui.model.capture import Capture
from msid_gui.model.corpus import Corpus
from msid_gui.model.course import Course
from msid_gui.model.derived import Explanations
from msid_gui.model.focus import Focus
from msid_gui.model.mixer import Mixer
from msid_gui.model.notices import Notices
from msid_gui.model.playback import Playback
from msid_gui.model.preferences import Preferences
from msid_gui.model.session import Session
from msid_gui.model.tasks import Jobs
from msid_gui.model.tuner import Tuner


class Desk:
    def __init__(self) -> None:
        self.preferences = Preferences()
        self.notices = Notices()
        self.jobs = Jobs(self.notices)
        self.session = Session(self.notices, self.jobs)
        self.focus = Focus(self.session)
        self.explanations = Explanations(self.session, self.focus)
        self.banks = Banks(self.session, self.preferences)
        self.capture = Capture(self.session, self.preferences)
        self.playback = Playback(self.session)
        self.mixer = Mixer(self.session)
        self.corpus = Corpus(self.session)
        self.tuner = Tuner(self.session, self.corpus)
        self.course = Course(self.session, self.banks, self.mixer)

    @property
    def is_settled(self) -> bool:
        """Whether the result on screen is the last one asked for."""
        return not (self.session.is_busy or self.mixer.worker.tasks or self.jobs.has_queue)

    def close(self) -> None:
        """Devices first, so that a take is complete; then every thread."""
        self.playback.stop()
        self.capture.stop()
        self.jobs.abandon_all()
        for runner in (self.session.worker, self.mixer.worker, *(each.worker for each in self.explanations.all)):
            runner.close()
        self.jobs.close()
        self.preferences.save()
