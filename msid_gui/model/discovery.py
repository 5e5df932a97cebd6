"""The search for the voices of the open recording that aren't enrolled."""

from collections.abc import Collection

from PySide6.QtCore import QObject, Signal

from msid_core.conversations.discovery import FoundVoice, discover_voices
from msid_core.networks.download import installed_model
from msid_core.sound.recording import Recording
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.tasks import Jobs, JobSlot, Task, debounce
from msid_gui.model.timeline import TimelineModel


class VoiceSearch(QObject):
    changed = Signal()

    def __init__(
        self, recording: Recording, taken: Collection[str], scoring: ScoringModel, timeline: TimelineModel, jobs: Jobs
    ) -> None:
        """`taken` are the names that a new voice must not get."""
        super().__init__()
        self.recording, self.taken = recording, taken
        self.voices: list[FoundVoice] = []
        self.lacked_model = False
        """Whether the last search had to do without the segmentation model."""
        self._job = JobSlot(jobs)
        bank = scoring.bank
        self._known = timeline.completion() if bank and bank.speakers and not bank.synthetic else None
        # Deferred, since a job is announced before whoever starts it holds it.
        self._announce = debounce(self, 0, self.changed.emit)
        jobs.changed.connect(self._announce.start)

    @property
    def is_running(self) -> bool:
        return self._job.is_running

    def start(self, count: int | None = None) -> None:
        def find(task: Task) -> tuple[list[FoundVoice], bool]:
            within = self._known(task).solo(None) if self._known else None
            voices = discover_voices(self.recording, count, within=within, taken=self.taken, progress=task.progress)
            return voices, installed_model() is None

        def show(found: tuple[list[FoundVoice], bool]) -> None:
            self.voices, self.lacked_model = found

        self.voices = []
        self._job.start("Finding the voices", find, show)

    def stop(self) -> None:
        self._job.abandon()
