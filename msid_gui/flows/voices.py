"""Choosing banks, and adding, renaming and hearing speakers."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from msid_core import limits
from msid_core.bank.excerpts import Excerpt
from msid_core.conversations.discovery import FoundVoice, labels_of
from msid_core.conversations.labelled import solo_speech
from msid_core.errors import AudioError
from msid_core.names import clean_name, one_spelling
from msid_core.sound.recording import Recording
from msid_gui.flows.dialogs import AUDIO, Dialogs
from msid_gui.flows.discovery_dialog import DiscoveryDialog
from msid_gui.flows.enrolment_dialog import EnrolmentDialog
from msid_gui.flows.name_fields import BankChoice, agrees_to_add
from msid_gui.model.app_models import AppModels
from msid_gui.model.banks import bank_title
from msid_gui.model.discovery import VoiceSearch
from msid_gui.model.notices import Notice
from msid_gui.model.tasks import Task
from msid_gui.places import DEMO_SENTENCES
from msid_gui.theme import Theme

_SAMPLE_SECONDS = 5
_INTO_OPEN = "Add to this bank"
_INTO_NEW = "Make a new bank…"


class VoiceFlows:
    def __init__(self, window: QWidget, models: AppModels, theme: Theme, dialogs: Dialogs) -> None:
        self._models, self._source, self._scoring = models, models.source, models.scoring
        self._window, self._theme, self._dialogs = window, theme, dialogs
        self._banks = models.banks
        for signal in (models.source.changed, models.source.loaded, models.scoring.bank_changed):
            signal.connect(self._offer_enrolment)

    def _offer_enrolment(self) -> None:
        is_demo_sound = self._models.mixer.uses_demo_voices if self._source.mix else self._source.recording is None
        if self._source.recording and self._source.recording.path and self._scoring.bank:
            has_demo_truth = bool(self._scoring.truth) and set(self._scoring.truth) <= set(self._scoring.bank.names)
            is_demo_sound = has_demo_truth or self._source.recording.path.is_relative_to(DEMO_SENTENCES)
        bank, notices, offers = self._scoring.bank, self._models.notices, dict[str, Callable[[], object]]()
        if self._models.timeline.is_conversation and self.can_find_voices:
            offers["Find the voices…"] = self.find_voices
        if bank and bank.synthetic and (self._source.stream or not is_demo_sound):
            text = "The demo bank knows only synthetic voices. To name these talkers, enrol them first."
            for path in self._models.preferences.recent("banks")[:1]:
                offers[f"Use {bank_title(path)}"] = partial(self._banks.open, path)
            offers |= {"Enrol by microphone…": self.add_by_microphone, "Enrol a folder…": self.enrol_folder}
        elif bank and not bank.speakers and offers:
            text = "Nobody is enrolled yet. msid can find the voices of this recording for you to name."
        else:
            notices.dismiss("demo")
            return
        if "demo" not in notices.by_topic or notices.by_topic["demo"].offers.keys() != offers.keys():
            notices.post("demo", Notice(text, offers=offers))

    @property
    def can_find_voices(self) -> bool:
        return self._source.recording is not None and not (self._source.stream or self._source.is_partly_loaded)

    def find_voices(self) -> None:
        """Everyone's while nobody is enrolled, and otherwise those of the timeline's unknown turns."""
        models, recording = self._models, self._source.recording
        assert recording
        search = VoiceSearch(recording, self._scoring, models.timeline, models.jobs)

        def enrol(names: dict[FoundVoice, str], bank: Path) -> None:
            speech = partial(solo_speech, recording, labels_of(names, recording.seconds))
            self._banks.enrol("Enrolling the voices", speech, bank)

        choice = BankChoice(self._banks, self._dialogs)
        dialog = DiscoveryDialog(self._window, search, choice, models.playback, self._theme, enrol)
        search.setParent(dialog)
        dialog.open()

    def may_add_to(self, names: Sequence[str]) -> bool:
        taken = [name for name in map(one_spelling, names) if name in self._banks.names_in_use]
        return agrees_to_add(self._dialogs, self._banks.destination, taken)

    def _ask_name(self, suggestion: str = "") -> str | None:
        while name := self._dialogs.text("Add a speaker", "Name", suggestion):
            if self.may_add_to([suggestion := name]):
                return name
        return None

    def open_bank(self) -> None:
        if folder := self._dialogs.folder("Open a bank’s folder"):
            self._banks.open(folder)

    def new_bank(self) -> None:
        if path := self._dialogs.destination("Name the new bank", "voices.bank"):
            self._banks.create(path)

    def enrol_folder(self) -> None:
        if not (folder := self._dialogs.folder("Choose a folder with a subfolder for each speaker")):
            return
        bank, answer = self._scoring.bank, _INTO_NEW
        if bank and not bank.synthetic:
            question = f"Add the speakers of {folder.name} to {bank_title(bank.path)}, or make a new bank?"
            answer = self._dialogs.ask("Enrol a folder", question, _INTO_OPEN, _INTO_NEW) or ""
        if answer == _INTO_OPEN:
            if self.may_add_to([each.name for each in sorted(folder.iterdir()) if each.is_dir()]):
                self._banks.enrol_folder(folder, self._banks.destination)
        elif answer and (path := self._dialogs.destination("Name the new bank", f"{folder.name}.bank")):
            self._banks.enrol_folder(folder, path)

    def add_by_microphone(self, name: str | None = None) -> None:
        self._models.playback.stop()
        EnrolmentDialog(self._window, self._models, self._theme, name, self.may_add_to).open()

    def add_from_files(self, name: str | None = None) -> None:
        files = self._dialogs.files("Choose recordings of one person", AUDIO)
        if files and (name := name or self._ask_name(files[0].parent.name)):
            self._banks.add_speech(name, files)

    def add_from_selection(self, name: str | None = None) -> None:
        recording, selection = self._source.recording, self._source.selection
        if not (recording and selection) or selection[1] - selection[0] > 10 * limits.LONG_SECONDS:
            raise AudioError("First drag over a stretch, of up to ten minutes, where only this person speaks.")
        if name := name or self._ask_name():
            self._banks.enrol(f"Enrolling {name}", lambda skipped: {name: [Excerpt.of(recording, [selection])]})

    def rename(self, name: str) -> None:
        if not (typed := self._dialogs.text("Rename", "New name", name)) or (new_name := clean_name(typed)) == name:
            return
        if new_name not in self._banks.names_in_use:
            self._banks.rename(name, new_name)
        elif self._dialogs.ask("The name is taken", f"Are {name} and {new_name} one person?", "Merge them"):
            self._banks.merge(name, new_name)

    def hear(self, name: str, clip: str | None = None) -> None:
        """One clip whole, or else a sample of the first."""
        if not (bank := self._scoring.bank):
            return
        path = bank.path / (clip or bank.speaker(name).audio_files[0])

        def load(task: Task) -> tuple[Recording, float, float]:
            recording = Recording.load(path)
            if clip:
                return recording, 0, recording.seconds
            start = max(0.0, float(recording.frames().times[0]) - 0.1)
            return recording, start, min(start + _SAMPLE_SECONDS, recording.seconds)

        self._models.playback.preparing.start(
            f"Loading {name}’s voice", load, lambda sample: self._models.playback.play(*sample)
        )
