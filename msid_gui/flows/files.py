"""Opening, saving and exporting."""

import copy
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from msid_core import workspace as workspaces
from msid_core.bank.store import INDEX, is_bank
from msid_core.errors import FileError
from msid_core.explain.separation import apply_shares
from msid_core.export.formats import FORMATS, export
from msid_core.sound.channels import FRAMES_PER_SECOND
from msid_core.sound.recording import Recording
from msid_core.workspace import Workspace
from msid_gui.devices import takes
from msid_gui.flows.dialogs import AUDIO, SOUND_FILES, Dialogs
from msid_gui.model.app_models import AppModels
from msid_gui.model.notices import Notice
from msid_gui.places import DEMO_BANK

_COPY, _REFER = "Copy them", "Only refer to them"


class FileFlows:
    def __init__(self, models: AppModels, dialogs: Dialogs) -> None:
        self._models, self._source, self._scoring = models, models.source, models.scoring
        self._dialogs = dialogs

    def open(self, path: Path) -> None:
        """A recording, workspace, bank, folder of mixtures or manifest."""
        if is_bank(path) or path.name == INDEX:
            self._models.banks.open(path)
            return
        self._models.capture.stop()
        if path.is_dir() or path.suffix.lower() in (".csv", ".tsv"):
            self._models.corpus.open(path)
        elif path.suffix.lower() == workspaces.SUFFIX:
            self._restore(workspaces.open_workspace(path))
        else:
            self._source.open_file(path)
        if not takes.is_take(path):
            self._models.preferences.remember("files", path)

    def show_demo(self) -> None:
        self._models.capture.stop()
        self._models.banks.open(DEMO_BANK)
        self._models.mixer.show_demo()

    def choose_recording(self) -> None:
        if path := self._dialogs.file("Open a recording", AUDIO):
            self.open(path)

    def choose_workspace(self) -> None:
        if path := self._dialogs.file("Open a workspace", f"Workspaces (*{workspaces.SUFFIX})"):
            self.open(path)

    def choose_channel(self, channel: int | None) -> None:
        if self._source.recording and (path := self._source.recording.path):
            self._source.open_file(path, channel=channel, mixture=self._source.mixture)

    def save_sound(self) -> None:
        recording = self._source.recording
        if recording and (
            path := self._dialogs.destination("Save the recording", Path(recording.name).stem, SOUND_FILES)
        ):

            def saved() -> None:
                self._models.preferences.remember("files", path)
                if recording.path and takes.is_take(recording.path):
                    takes.discard(recording.path)
                    recording.path = path
                    self._models.notices.dismiss("takes")

            self._write(path, lambda: recording.save(path, overwrite=True), saved)

    def offer_takes(self) -> None:
        if unsaved := takes.unsaved_takes():

            def reopen() -> None:
                self._models.notices.dismiss("takes")
                self.open(unsaved[0])

            text = f"{len(unsaved)} recorded take(s) were never saved. They stay under File ▸ Unsaved takes."
            self._models.notices.post(
                "takes", Notice(text, offers={"Open the latest": reopen, "Discard…": self.discard_takes})
            )

    def discard_takes(self) -> None:
        unsaved = takes.unsaved_takes()
        if self._dialogs.ask("Discard takes", f"Delete {len(unsaved)} unsaved take(s) for good?", "Delete"):
            for path in unsaved:
                takes.discard(path)
            if (recording := self._source.recording) and recording.path in unsaved:
                recording.path = None
            self._models.notices.dismiss("takes")

    def export(self) -> None:
        if self._models.timeline.findings is None:
            return
        kinds = {suffix: text for suffix, (text, _) in FORMATS.items()}
        path = self._dialogs.destination("Export", Path(self._models.timeline.findings.recording.name).stem, kinds)
        if path and (findings := self._models.timeline.findings):
            findings = replace(findings, palette=copy.deepcopy(findings.palette))
            self._write(path, lambda: export(findings, path, overwrite=True))

    def hear_talker(self, side: int) -> None:
        if alone := self._talker(side):
            make, _, offset = alone

            def play(talker: Recording) -> None:
                self._models.playback.play(talker, 0, talker.seconds, offset=offset)

            self._models.playback.preparing.start("Separating", lambda task: make(), play)

    def save_talker(self, side: int) -> None:
        alone = self._talker(side)
        if alone and (path := self._dialogs.destination("Save this talker", alone[1].replace("/", "_"), SOUND_FILES)):
            self._write(path, lambda: alone[0]().save(path, overwrite=True))

    def _talker(self, side: int) -> tuple[Callable[[], Recording], str, float] | None:
        """How to make one talker's sound under the mask on screen, their name, and where it starts in seconds."""
        recording, shares = self._source.recording, self._models.explanations.shares.get()
        if not (recording and shares):
            return None
        start = shares.result.frames.start

        def make() -> Recording:
            return Recording.from_samples(apply_shares(recording, start, shares.value)[side], recording.rate)

        return make, shares.names[side], start / FRAMES_PER_SECOND

    def save_workspace(self) -> None:
        focus, recording, bank = self._models.focus, self._source.recording, self._scoring.bank
        if not (recording and bank):
            raise FileError("A workspace needs a recording and a bank.")
        if not (path := self._dialogs.destination("Save the workspace", "workspace", {workspaces.SUFFIX: "Workspace"})):
            return
        answer: str | None = _COPY if takes.is_take(recording.path) and bank.synthetic else _REFER
        if answer == _REFER and workspaces.lies_outside(path, recording, bank):
            question = (
                "The recording or the bank lies outside this folder. With copies beside the workspace, the folder "
                "opens on another machine too. A bank holds its speakers’ voices."
            )
            answer = self._dialogs.ask("Save the workspace", question, _COPY, _REFER)
        if answer:
            view = Workspace(
                parameters=self._scoring.parameters,
                channel=self._source.channel,
                selection=self._source.selection,
                visible=focus.visible,
                tab=focus.tab,
            )
            self._write(
                path,
                lambda: workspaces.save_workspace(path, view, recording, bank, gather=answer == _COPY),
                lambda: self._models.preferences.remember("files", path),
            )

    def _restore(self, saved: Workspace) -> None:

        def restore_view() -> None:
            self._source.select(saved.selection)
            if saved.visible:
                self._models.focus.look_at(*saved.visible)
            self._models.focus.show_tab(saved.tab)

        assert saved.recording
        self._models.banks.open(saved.bank or DEMO_BANK)
        self._scoring.set_parameters(saved.parameters)
        self._source.open_file(saved.recording, channel=saved.channel, then=restore_view)

    def _write(self, path: Path, write: Callable[[], object], then: Callable[[], object] = lambda: None) -> None:
        def written(_: object) -> None:
            then()
            self._models.notices.tell(f"Saved {path}")

        self._models.saves.start(f"Saving {path.name}", lambda task: write(), written)
