"""Offers to put things right: mistakes in an enrolment, and a missing segmentation model."""

from collections.abc import Callable, Sequence
from functools import partial

from msid_core.conversations.mistakes import Mistake, check_enrolment
from msid_core.errors import AudioError
from msid_core.networks.download import (
    MISSING_NOTE,
    WITHOUT_MODEL,
    download_model,
    install_model,
    installed_model,
    is_turned_off,
)
from msid_core.sound.recording import Recording
from msid_gui.flows.dialogs import Dialogs
from msid_gui.model.app_models import AppModels
from msid_gui.model.notices import Notice
from msid_gui.model.tasks import JobSlot, Task


class Remedies:
    def __init__(self, models: AppModels, dialogs: Dialogs) -> None:
        self._models, self._dialogs = models, dialogs
        self._scoring, self._notices = models.scoring, models.notices
        self._checking, self._fetching = JobSlot(models.jobs), JobSlot(models.jobs)
        self._suspects: set[str] = set()
        """Speakers whose new speech is unchecked, or whose mistake is on show."""
        self._clips: object = None
        self._has_offered_model = False
        models.banks.enrolled.connect(self._suspect)
        models.scoring.bank_changed.connect(self._follow_bank)
        models.timeline.changed.connect(self._offer_model)

    def _suspect(self, names: Sequence[str]) -> None:
        self._suspects |= set(names)
        self._check()

    def _follow_bank(self) -> None:
        """Any change of names or clips may have mended a mistake, or outdated its remedy. Training does neither."""
        bank = self._scoring.bank
        if (clips := bank and (bank.path, bank.names, bank.clip_files)) != self._clips:
            if "mistake" not in self._notices.by_topic and not self._checking.is_running:
                self._suspects.clear()
            self._clips = clips
            self._check()

    def _check(self) -> None:
        self._notices.dismiss("mistake")
        self._checking.abandon()
        bank = self._scoring.bank
        if not (bank and not bank.synthetic and (names := self._suspects & set(bank.names))):
            return

        def check(task: Task) -> list[Mistake]:
            try:
                return check_enrolment(bank, names, task.progress)
            except AudioError:  # A clip was removed meanwhile, which starts another check.
                return []

        self._checking.start("Checking the enrolment", check, self._offer_remedy)

    def _offer_remedy(self, mistakes: Sequence[Mistake]) -> None:
        self._suspects = {mistake.speaker for mistake in mistakes}
        if not mistakes:
            return
        mistake = mistakes[0]

        def keep() -> None:
            self._notices.dismiss("mistake")
            self._offer_remedy(mistakes[1:])

        offers: dict[str, Callable[[], object]] = {
            "Hear it": partial(self._hear, mistake),
            mistake.remedy: partial(self._models.banks.change, mistake.remedy, mistake.fix),
            "It is right": keep,
        }
        self._notices.post("mistake", Notice(mistake.message, offers=offers, stays=True))

    def _hear(self, mistake: Mistake) -> None:
        (path, start, stop), playback = mistake.sample, self._models.playback
        playback.preparing.start(
            "Loading the clip", lambda task: Recording.load(path), lambda clip: playback.play(clip, start, stop)
        )

    def _offer_model(self) -> None:
        timeline = self._models.timeline.value
        if "model" in self._notices.by_topic and timeline.note != MISSING_NOTE and installed_model():
            self._notices.dismiss("model")
        elif timeline.note == MISSING_NOTE and not (self._has_offered_model or is_turned_off()):
            self._has_offered_model = True
            offers: dict[str, Callable[[], object]] = {"Download it": self.download, "Use a copy…": self.use_copy}
            self._notices.post("model", Notice(WITHOUT_MODEL, offers=offers, stays=True))

    def download(self) -> None:
        self._fetching.start("Downloading the segmentation model", lambda t: download_model(t.progress), self._use)

    def use_copy(self) -> None:
        if path := self._dialogs.file("Choose a copy of the segmentation model", "ONNX models (*.onnx)"):
            self._fetching.start("Installing the segmentation model", lambda task: install_model(path), self._use)

    def _use(self, _: object) -> None:
        self._notices.dismiss("model")
        self._notices.tell("The segmentation model is installed.")
        if bank := self._scoring.bank:
            self._scoring.set_bank(bank)
