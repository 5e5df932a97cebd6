"""Saving and opening workspaces, and continuing where the last launch ended."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from msid_core.errors import FileError, MsidError
from msid_core.workspace import SUFFIX, Workspace, lies_outside, open_workspace, save_workspace
from msid_gui.devices import takes
from msid_gui.flows.dialogs import Dialogs
from msid_gui.model.app_models import AppModels
from msid_gui.model.notices import Notice
from msid_gui.places import DEMO_BANK, user_file

_COPY, _REFER = "Copy them", "Only refer to them"
_LAST = f"last{SUFFIX}"


class WorkspaceFlows:
    def __init__(self, models: AppModels, dialogs: Dialogs) -> None:
        self._models, self._source, self._scoring, self._dialogs = models, models.source, models.scoring, dialogs
        self._home: tuple[object, Path, bool] | None = None
        """The annotations that were last saved or opened, their workspace, and whether it holds copies."""

    @property
    def can_save(self) -> bool:
        has_content = self._source.recording or self._models.corpus.source
        return bool(has_content and self._scoring.bank and not self._source.stream)

    def save(self) -> None:
        """To the workspace that this recording already has, if it has one."""
        if self._home and self._home[0] is self._models.timeline.annotations:
            self._write(*self._home[1:])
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
        recording, bank, annotations = self._source.recording, self._scoring.bank, self._models.timeline.annotations
        assert bank
        workspace, edits = self._describe(), annotations.edits
        is_take = bool(recording and takes.is_take(recording.path))

        def saved() -> None:
            annotations.saved_edits, self._home = edits, (annotations, path, gather)
            self._models.preferences.remember("files", path)

        self._models.saves.write(
            path,
            lambda task: save_workspace(path, workspace, recording, bank, gather=gather, is_file_temporary=is_take),
            saved,
        )

    def _describe(self) -> Workspace:
        models, source, annotations = self._models, self._source, self._models.timeline.annotations
        return Workspace(
            parameters=self._scoring.parameters,
            channel=source.channel,
            track=source.track,
            selection=source.selection,
            visible=models.focus.visible,
            tab=models.focus.tab,
            edits=annotations.edits if annotations.edits.edited_spans else None,
            reference=annotations.reference,
            corpus=models.corpus.source,
            evaluation=models.corpus.saved_state(),
            tuning=models.tuner.saved_state(),
        )

    def choose(self) -> None:
        if path := self._dialogs.file("Open a workspace", f"Workspaces (*{SUFFIX})"):
            self.open(path)

    def open(self, path: Path) -> None:
        def remember() -> None:
            self._home = self._models.timeline.annotations, path, False

        self._restore(open_workspace(path), remember)
        self._models.preferences.remember("files", path)

    def _restore(self, saved: Workspace, then: Callable[[], object] = lambda: None) -> None:
        models = self._models

        def restore_view() -> None:
            models.timeline.restore(saved.edits, saved.reference)
            self._source.select(saved.selection)
            if saved.visible:
                models.focus.look_at(*saved.visible)
            models.focus.show_tab(saved.tab)
            then()

        def open_sound() -> None:
            if saved.recording:
                self._source.open_file(saved.recording, channel=saved.channel, track=saved.track, then=restore_view)
            else:
                models.focus.show_tab(saved.tab)

        def open_the_rest() -> None:
            self._scoring.set_parameters(saved.parameters)
            open_sound()
            if saved.corpus:
                restore_sweeps = partial(models.tuner.restore, saved.tuning)
                models.corpus.open(saved.corpus, saved=saved.evaluation, inspect=False, then=restore_sweeps)

        models.capture.stop()
        models.banks.open(saved.bank or DEMO_BANK, then=open_the_rest)

    def keep_for_next_launch(self) -> None:
        """Only files are referred to: no sound is copied, and corrections that the user discarded are left out."""
        recording, bank, annotations = self._source.recording, self._scoring.bank, self._models.timeline.annotations
        if not (recording and recording.path) or takes.is_take(recording.path):
            recording = None
        if bank and (recording or self._models.corpus.source):
            edits = annotations.saved_edits if annotations.saved_edits.edited_spans else None
            try:
                save_workspace(user_file(_LAST), replace(self._describe(), edits=edits), recording, bank)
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
