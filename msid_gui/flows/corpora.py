"""Opening and making folders of mixtures, sources for the Mixer, and lessons."""

import shutil
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from msid_core.bank.enrolment import find_voices
from msid_core.corpus import librispeech
from msid_core.corpus.mixing import write_test_set
from msid_core.corpus.truth import MANIFEST, find_sexes
from msid_core.explain.words import clock
from msid_core.export.report import reproduce_paper
from msid_core.sound.folders import find_audio
from msid_gui.flows.dialogs import AUDIO, TABLES, Dialogs
from msid_gui.flows.score_exports import ScoreExports
from msid_gui.flows.truths import Truths
from msid_gui.model.app_models import AppModels
from msid_gui.model.notices import Notice
from msid_gui.model.tasks import JobQueue, JobSlot, Task
from msid_gui.places import DEMO_BANK, DEMO_SENTENCES, user_file

_FULL_SAMPLE = 6


class CorpusFlows:
    def __init__(
        self, window: QWidget, models: AppModels, dialogs: Dialogs, open_path: Callable[[Path], object]
    ) -> None:
        self._models = models
        self._dialogs, self._open = dialogs, open_path
        self._making, self._download = JobQueue(models.jobs), JobSlot(models.jobs)
        self.exports = ScoreExports(window, models, dialogs)
        self.truths = Truths(window, models)

    def choose_folder(self) -> None:
        if folder := self._dialogs.folder("Open a folder of mixtures"):
            self._open(folder)

    def choose_manifest(self) -> None:
        if path := self._dialogs.file("Open a manifest", TABLES):
            self._models.corpus.open(path)

    def choose_talkers(self) -> None:
        if (source := self._models.corpus.source) and (
            path := self._dialogs.file("Open a table of talker and sex", TABLES)
        ):
            self._models.corpus.open(source, path)

    def choose_bank_to_compare(self) -> None:
        if folder := self._dialogs.folder("Choose the bank to compare with"):
            self._models.comparer.choose_bank(folder)

    def make_test_set(self) -> None:
        voices = self._dialogs.folder("Choose clean speech that wasn’t enrolled, with a subfolder for each speaker")
        if voices and (out := self._dialogs.destination("Name the new folder of mixtures", "mixtures")):
            self._mix(voices, out)

    def open_demo_set(self) -> None:
        self._models.banks.open(DEMO_BANK)
        if ((out := user_file("Demo mixtures")) / MANIFEST).exists():
            self._open(out)
        else:
            shutil.rmtree(out, ignore_errors=True)
            self._mix(DEMO_SENTENCES, out)

    def _mix(self, voices: Path, out: Path) -> None:
        def write(task: Task) -> list[str]:
            skipped: list[str] = []
            write_test_set(
                find_voices(voices), find_sexes(voices, None), out, progress=task.progress, skipped=skipped.append
            )
            return skipped

        def show(skipped: list[str]) -> None:
            self._open(out)
            self._models.notices.list_skipped(skipped)

        self._making.start("Making mixtures", write, show)

    def download_real_voices(self) -> None:
        folder = user_file("LibriSpeech")

        def use(_: None = None) -> None:
            self._models.banks.open(folder / librispeech.BANK)
            self._open(folder / librispeech.MIXTURES)
            self._models.mixer.offer(find_audio(folder / librispeech.HELD_OUT))
            self._models.notices.tell(librispeech.CREDIT)

        if (folder / librispeech.MIXTURES).exists():
            use()
        elif self._dialogs.ask("Download real voices", f"{librispeech.OFFER}\n\nIt goes into {folder}.", "Download"):
            self._download.start(
                "Fetching LibriSpeech",
                lambda task: librispeech.fetch_librispeech(folder, task.progress),
                use,
            )

    def reproduce_paper(self) -> None:
        training = self._dialogs.folder("Choose the training speech, with a subfolder for each speaker")
        mixtures = training and self._dialogs.folder("Choose the folder of mixtures")
        if not (training and mixtures and (out := self._dialogs.destination("Name the report’s folder", "report"))):
            return

        def write(task: Task) -> Path:
            return reproduce_paper(training, mixtures, out, progress=task.progress, skipped=skipped.append)

        def announce(report: Path) -> None:
            show = {"Show the folder": lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(out))}
            self._models.notices.post("news", Notice(f"The report is in {report}", offers=show))
            self._models.notices.list_skipped(skipped)

        skipped: list[str] = []
        self._models.jobs.start("Measuring the paper’s tables", write, announce)

    def compose_fully(self) -> None:
        def ask(seconds: float, start: Callable[[], None]) -> None:
            question = f"The full composition of up to {_FULL_SAMPLE} files will take about {clock(seconds)}."
            if self._dialogs.ask("Full composition", question, "Run"):
                start()

        self._models.corpus.plan_full(_FULL_SAMPLE, ask)

    def add_mixer_files(self) -> None:
        self._models.mixer.offer(self._dialogs.files("Choose recordings to mix", AUDIO))

    def add_mixer_folder(self) -> None:
        if folder := self._dialogs.folder("Choose a folder of recordings to mix"):
            self._models.jobs.start(f"Listing {folder.name}", lambda task: find_audio(folder), self._models.mixer.offer)

    def choose_lessons(self) -> None:
        if folder := self._dialogs.folder("Choose a folder of lessons"):
            self._models.lessons.open(folder)
