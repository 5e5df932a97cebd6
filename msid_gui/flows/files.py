"""Opening, saving and exporting."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from msid_core.bank.store import INDEX, is_bank
from msid_core.errors import FileError
from msid_core.explain.separation import apply_shares
from msid_core.export.formats import FORMATS, export
from msid_core.sound.channels import FRAMES_PER_SECOND
from msid_core.sound.fingerprint import file_fingerprint
from msid_core.sound.recording import Recording
from msid_core.workspace import SUFFIX
from msid_gui.devices import takes
from msid_gui.flows.dialogs import AUDIO, SOUND_FILES, Destructive, Dialogs
from msid_gui.flows.workspaces import WorkspaceFlows
from msid_gui.model.app_models import AppModels
from msid_gui.model.notices import Notice
from msid_gui.model.tasks import Task
from msid_gui.model.wording import counted

_LABEL_SUFFIXES = (".TextGrid", ".rttm", ".txt", ".turns.csv")
_TIMELINE_SUFFIXES = (*_LABEL_SUFFIXES, ".talkers.csv", ".json", ".png", ".svg", ".pdf")
_ANSWER_SUFFIXES = (".png", ".svg", ".pdf", ".npz")


class FileFlows:
    def __init__(self, models: AppModels, dialogs: Dialogs, workspaces: WorkspaceFlows) -> None:
        self._models, self._source, self._scoring = models, models.source, models.scoring
        self._dialogs, self._workspaces = dialogs, workspaces

    def open(self, path: Path) -> None:
        """A recording, workspace, bank, folder of mixtures or manifest."""
        if is_bank(path) or path.name == INDEX:
            self._models.banks.open(path)
            return
        self._models.capture.stop()
        if path.is_dir() or path.suffix.lower() in (".csv", ".tsv"):
            self._models.corpus.open(path)
        elif path.suffix.lower() == SUFFIX:
            self._workspaces.open(path)
        else:
            self._source.open_file(path)
        if not takes.is_take(path):
            self._models.preferences.remember("files", path)

    def show_demo(self) -> None:
        self._models.capture.stop()
        self._models.banks.open_demo()
        self._models.mixer.show_demo()

    def choose_recording(self) -> None:
        if path := self._dialogs.file("Open a recording", AUDIO):
            self.open(path)

    def reopen(self, channel: int | None, track: int | None) -> None:
        if self._source.recording and (path := self._source.recording.path):
            self._source.open_file(path, channel=channel, track=track, mixture=self._source.mixture)

    def save(self) -> None:
        """Sound that has no file of its own comes first. Otherwise the work to save is the workspace."""
        recording = self._source.recording
        if recording and (recording.path is None or takes.is_take(recording.path)):
            self.save_sound()
        else:
            self._workspaces.save()

    def save_sound(self) -> None:
        if not (recording := self._source.recording):
            return
        original = None if takes.is_take(recording.path) else recording.path
        name = Path(recording.name).stem + (" (mono copy)" if original else "")
        if not (path := self._dialogs.destination("Save the recording", name, SOUND_FILES)):
            return
        if original and path.exists() and original.exists() and path.samefile(original):
            raise FileError(f"{path.name} is the original, and msid saves 16-bit mono. Choose another name.")

        timeline, annotations = self._models.timeline, self._models.timeline.annotations

        def adopt(fingerprint: str) -> None:
            """The sound has a lasting file from now on, and its corrections go with that."""
            take = recording.path if takes.is_take(recording.path) else None
            recording.path, recording.fingerprint = path, fingerprint
            annotations.move_to(recording)
            timeline.store.protect(annotations)
            if take:
                takes.discard(take)
                self._models.notices.dismiss("takes")

        def write(task: Task) -> None:
            recording.save(path, overwrite=True)
            if not original:
                task.deliver(adopt, file_fingerprint(path, track=0))

        self._models.saves.write(path, write, lambda: self._models.preferences.remember("files", path))

    def offer_takes(self) -> None:
        if unsaved := takes.unsaved_takes():

            def reopen() -> None:
                self._models.notices.dismiss("takes")
                self.open(unsaved[0])

            text = f"You recorded {counted(len(unsaved), 'take')} that you never saved. See File ▸ Unsaved takes."
            self._models.notices.post(
                "takes", Notice(text, offers={"Open the latest": reopen, "Discard…": self.discard_takes})
            )

    def discard_takes(self) -> None:
        unsaved, timeline = takes.unsaved_takes(), self._models.timeline
        timeline.store.recover()
        corrected = [each for each in timeline.store.unsaved if each.place.recording in unsaved]
        lost = [each for each in corrected if each is not timeline.annotations]
        what = counted(len(unsaved), "unsaved take") + (
            f", and your corrections to {len(lost)} of them," if lost else ""
        )
        if not self._dialogs.ask("Discard takes", f"Delete {what} for good?", Destructive("Delete")):
            return
        for path in unsaved:
            takes.discard(path)
        for annotations in lost:
            timeline.store.discard(annotations)
        if (recording := self._source.recording) and recording.path in unsaved:
            recording.path = None
            timeline.protect()
        self._models.notices.dismiss("takes")

    def export(self) -> None:
        """Conversation exports its whole timeline, whatever is selected, and finishes that first if need be."""
        timeline = self._models.timeline
        is_of_timeline = self._models.layouts.current == "conversation"
        kinds = {suffix: FORMATS[suffix][0] for suffix in (_TIMELINE_SUFFIXES if is_of_timeline else FORMATS)}
        if is_of_timeline:
            kinds[".json"] = "Who spoke when, JSON"
        name = Path(self._source.recording.name).stem if self._source.recording else ""
        path = self._dialogs.destination("Export", name, kinds)
        if not (path and (findings := timeline.findings)):
            return
        if is_of_timeline and (self._source.selection or path.suffix.lower() != ".json"):
            findings = replace(findings, result=None)
        complete, annotations, edits = timeline.completion(), timeline.annotations, timeline.annotations.edits

        def write(task: Task) -> str | None:
            is_one_answer = findings.result and path.suffix.lower() in _ANSWER_SUFFIXES
            return export(
                findings if is_one_answer else replace(findings, timeline=complete(task)), path, overwrite=True
            )

        def written() -> None:
            if path.name.lower().endswith(tuple(map(str.lower, _LABEL_SUFFIXES))):
                annotations.exported_edits = edits

        self._models.saves.write(path, write, written)

    def hear_talker(self, side: int) -> None:
        if alone := self._talker(side):
            make, _, offset = alone

            def play(talker: Recording) -> None:
                self._models.playback.play(talker, 0, talker.seconds, offset=offset)

            self._models.playback.preparing.start("Separating", lambda task: make(), play)

    def save_talker(self, side: int) -> None:
        alone = self._talker(side)
        if alone and (path := self._dialogs.destination("Save this talker", alone[1].replace("/", "_"), SOUND_FILES)):
            self._models.saves.write(path, lambda task: alone[0]().save(path, overwrite=True))

    def _talker(self, side: int) -> tuple[Callable[[], Recording], str, float] | None:
        """How to make one talker's sound under the mask on screen, their name, and where it starts in seconds."""
        recording, shares = self._source.recording, self._models.explanations.shares.get()
        if not (recording and shares):
            return None
        start = shares.result.frames.start

        def make() -> Recording:
            return Recording.from_samples(apply_shares(recording, start, shares.value)[side], recording.rate)

        return make, shares.talkers[side], start / FRAMES_PER_SECOND
