"""Saving and opening workspaces, and continuing where the last launch ended."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from msid_core.bank.store import is_bank
from msid_core.errors import FileError, MsidError
from msid_core.workspace import (
    SUFFIX,
    Workspace,
    lies_outside,
    open_workspace,
    save_workspace,
    with_other_corrections,
    workspace_of,
    write_workspace,
)
from msid_gui.devices import takes
from msid_gui.flows.corrections import CorrectionFlows
from msid_gui.flows.dialogs import Destructive, Dialogs
from msid_gui.model.app_models import AppModels
from msid_gui.model.notices import Notice
from msid_gui.model.tasks import Task
from msid_gui.places import DEMO_BANK, user_file

_COPY = "Copy them"
_REFER = "Only refer to them"
_COMBINE = "Combine them"
_REPLACE = "Replace them"
_LAST = f"last{SUFFIX}"


class WorkspaceFlows:
    def __init__(self, models: AppModels, dialogs: Dialogs, corrections: CorrectionFlows) -> None:
        self._models = models
        self._source = models.source
        self._scoring = models.scoring
        self._timeline = models.timeline
        self._dialogs = dialogs
        self._corrections = corrections

    @property
    def can_save(self) -> bool:
        has_content = self._source.recording or self._models.corpus.source
        return bool(has_content and self._scoring.bank and not self._source.stream)

    def save(self) -> None:
        """To the workspace that this recording already has, if it has one."""
        if home := self._timeline.annotations.home:
            self._write(*home)
        else:
            self.save_as()

    def save_as(self) -> None:
        recording, bank = self._source.recording, self._scoring.bank
        if not bank:
            raise FileError("A workspace needs a bank.")
        sound = recording.path if recording and not takes.is_take(recording.path) else None
        name = sound.stem if sound else "workspace"
        if not (path := self._dialogs.destination("Save the workspace", name, {SUFFIX: "Workspace"})):
            return
        answer: str | None = _REFER
        if lies_outside(path, sound, None if bank.synthetic else bank.path):
            question = (
                "The recording or the bank lies outside this folder. With copies beside the workspace, the folder "
                "opens on another machine too. A bank holds its speakers’ voices."
            )
            answer = self._dialogs.ask("Save the workspace", question, _COPY, _REFER)
        if answer:
            self._write(path, answer == _COPY)

    def _write(self, path: Path, gather: bool) -> None:
        if not self._may_replace_corrections(path):
            return
        recording, bank, annotations = self._source.recording, self._scoring.bank, self._timeline.annotations
        assert bank
        workspace, edits = self._describe(), annotations.edits
        is_take = bool(recording and takes.is_take(recording.path))
        annotations.replaceable.append(edits)
        replaceable = list(annotations.replaceable)

        def write(task: Task) -> str:
            report = save_workspace(
                path, workspace, recording, bank, gather=gather, is_file_temporary=is_take, replaceable=replaceable
            )
            task.deliver(annotations.follow_save, report)
            return "\n".join(f"It no longer uses {copy}, which is kept." for copy in report.kept_copies)

        def saved() -> None:
            annotations.saved_edits = edits
            annotations.home = path, gather
            self._timeline.store.protect(annotations)
            self._models.preferences.remember("files", path)

        self._models.saves.write(path, write, saved)

    def _may_replace_corrections(self, path: Path) -> bool:
        """Ask if the file holds corrections that those on show didn't grow from, such as another window's."""
        recording, annotations = self._source.recording, self._timeline.annotations
        other = with_other_corrections(path, [*annotations.replaceable, annotations.edits])
        if not (other and other.edits):
            return True
        question = f"{path.name} holds other corrections, which another window may have saved."
        if recording and other.is_of(recording):
            question += " If you combine them, yours stay wherever both corrected the same stretch."
            answer = self._dialogs.ask("Save the workspace", question, _COMBINE, _REPLACE)
        else:
            answer = self._dialogs.ask(
                "Save the workspace", f"{question} They are to another recording.", Destructive(_REPLACE)
            )
        if answer == _COMBINE:
            self._timeline.combine_with(other.edits)
        elif answer:
            annotations.replaceable.append(other.edits)
        return answer is not None

    def _describe(self) -> Workspace:
        models, source, annotations = self._models, self._source, self._timeline.annotations
        return Workspace(
            fingerprints=annotations.place.fingerprints,
            parameters=self._scoring.parameters,
            channel=source.channel,
            track=source.track,
            selection=source.selection,
            visible=models.focus.visible,
            tab=models.focus.tab,
            edits=annotations.edits if annotations.edits.has_edits else None,
            reference=annotations.labels,
            corpus=models.corpus.source,
            evaluation=models.corpus.saved_state(),
            tuning=models.tuner.saved_state(),
        )

    def choose(self) -> None:
        if path := self._dialogs.file("Open a workspace", f"Workspaces (*{SUFFIX})"):
            self.open(path)

    def open(self, path: Path) -> None:
        self._restore(open_workspace(path), path)
        self._models.preferences.remember("files", path)

    def _restore(self, saved: Workspace, path: Path | None = None) -> None:
        """`path` is the workspace's file, unless it is only where the last launch ended."""
        models = self._models
        name = path.name if path else "Your last work"

        def restore_view() -> None:
            self._corrections.take_from(saved, name)
            if path:
                self._timeline.annotations.home = path, False
            self._source.select(saved.selection)
            if saved.visible:
                models.focus.look_at(*saved.visible)
            models.focus.show_tab(saved.tab)

        def open_the_rest() -> None:
            assert self._scoring.bank
            self._scoring.set_parameters(saved.parameters_for(self._scoring.bank))
            if saved.recording:
                self._corrections.open_recording(saved, name, restore_view)
            else:
                models.focus.show_tab(saved.tab)
            if saved.corpus:
                restore_sweeps = partial(models.tuner.restore, saved.tuning)
                models.corpus.open(saved.corpus, saved=saved.evaluation, inspect=False, then=restore_sweeps)

        models.capture.stop()
        models.notices.dismiss("missing bank")
        if saved.notice:
            models.notices.post("missing method", Notice(saved.notice, is_error=True))
        if saved.bank and not is_bank(saved.bank):
            self._offer_to_locate_bank(saved.bank, name, lambda found: self._restore(replace(saved, bank=found), path))
            models.banks.open(self._scoring.bank.path if self._scoring.bank else DEMO_BANK, then=open_the_rest)
        else:
            models.banks.open(saved.bank or DEMO_BANK, then=open_the_rest)

    def _offer_to_locate_bank(self, missing: Path, name: str, use: Callable[[Path], object]) -> None:
        def locate() -> None:
            if folder := self._dialogs.folder(f"Locate {missing.name}"):
                use(folder)

        text = f"{name} needs the bank {missing}, which isn’t there. Another is in use meanwhile."
        self._models.notices.post("missing bank", Notice(text, is_error=True, offers={"Locate the bank…": locate}))

    def keep_for_next_launch(self) -> None:
        """Only files are referred to: no sound is copied, and unsaved corrections stay in their recovery file."""
        recording, bank, annotations = self._source.recording, self._scoring.bank, self._timeline.annotations
        if not (recording and recording.path) or takes.is_take(recording.path):
            recording = None
        if bank and (recording or self._models.corpus.source):
            edits = annotations.saved_edits if annotations.is_unsaved else annotations.edits
            workspace = replace(self._describe(), edits=edits if edits.has_edits else None)
            try:
                write_workspace(user_file(_LAST), workspace_of(workspace, recording, bank))
            except FileError as error:
                logging.getLogger("msid").warning("%s", error)

    def offer_to_continue(self) -> None:
        try:
            saved = open_workspace(user_file(_LAST))
        except MsidError:
            return
        notices = self._models.notices

        def resume() -> None:
            notices.dismiss("continue")
            self._restore(saved)

        if place := saved.corpus or saved.recording:
            notices.post("continue", Notice(f"Last time you worked on {place.name}.", offers={"Continue": resume}))
            self._source.loaded.connect(lambda: notices.dismiss("continue"))
