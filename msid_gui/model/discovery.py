"""The search for the voices of the open recording that aren't enrolled."""

from collections.abc import Collection
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from msid_core.conversations.discovery import FoundVoice, discover_voices
from msid_core.networks.download import installed_model
from msid_core.sound.recording import Recording
from msid_core.timelines.spans import intersection
from msid_core.timelines.timeline import Timeline
from msid_gui.model.lanes import ANY_UNKNOWN, Lane
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.tasks import Jobs, JobSlot, Task, debounce
from msid_gui.model.timeline import TimelineModel


class VoiceSearch(QObject):
    changed = Signal()

    def __init__(self, recording: Recording, scoring: ScoringModel, timeline: TimelineModel, jobs: Jobs) -> None:
        super().__init__()
        self.recording = recording
        self.voices: list[FoundVoice] = []
        self.closest: dict[FoundVoice, str | None] = {}
        """The member whom each resembles most, if the bank has any."""
        self.lacked_model = False
        """Whether the last search had to do without the segmentation model."""
        self._job = JobSlot(jobs)
        self._open_bank = scoring.bank.path if scoring.bank and scoring.bank.speakers else None
        self._timeline = timeline.completion()
        # Deferred, since a job is announced before whoever starts it holds it.
        self._announce = debounce(self, 0, self.changed.emit)
        jobs.changed.connect(self._announce.start)

    @property
    def is_running(self) -> bool:
        return self._job.is_running

    def start(self, bank: Path, taken: Collection[str], count: int | None = None) -> None:
        """For the open bank, only among its unknown turns. `taken` are the names that a new voice must not get."""

        def find(task: Task) -> tuple[dict[FoundVoice, str | None], bool]:
            known = self._timeline(task) if bank == self._open_bank else None
            within = None if known is None else known.solo(None)
            voices = discover_voices(self.recording, count, within=within, taken=taken, progress=task.progress)
            return {voice: _closest(known or Timeline(), voice) for voice in voices}, installed_model() is None

        def show(found: tuple[dict[FoundVoice, str | None], bool]) -> None:
            self.closest, self.lacked_model = found
            self.voices = list(self.closest)

        self.voices = []
        self._job.start("Finding the voices", find, show)

    def stop(self) -> None:
        self._job.abandon()


def _closest(timeline: Timeline, voice: FoundVoice) -> str | None:
    turns = timeline.by_speaker.get(None, ())
    return Lane(ANY_UNKNOWN, [turn for turn in turns if intersection([(turn.start, turn.stop)], voice.spans)]).closest
