"""Working with a recorded conversation: naming its voices, saving its tracks, and reference labels."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from msid_core.conversations.labelled import solo_speech
from msid_core.export.tracks import save_tracks, track_paths
from msid_core.names import clean_name
from msid_core.timelines.timeline import Talker
from msid_gui.flows.dialogs import Dialogs
from msid_gui.flows.reference_labels import LABEL_FILES, open_reference
from msid_gui.flows.voices import VoiceFlows
from msid_gui.model.app_models import AppModels
from msid_gui.model.lanes import NUMBERED_LANES
from msid_gui.model.notices import Notice
from msid_gui.model.tasks import Task, debounce
from msid_gui.views.parts import menu_text, swatch


class ConversationFlows:
    def __init__(self, window: QWidget, models: AppModels, dialogs: Dialogs, voices: VoiceFlows) -> None:
        self._window, self._models, self._dialogs, self._voices = window, models, dialogs, voices
        self._source, self._scoring, self._timeline = models.source, models.scoring, models.timeline
        self._was_stopped = False
        # Deferred, since a job is announced before whoever starts it holds it.
        check = debounce(window, 0, self._offer_to_finish)
        for signal in (models.jobs.changed, models.timeline.changed):
            signal.connect(check.start)

    def _offer_to_finish(self) -> None:
        was_stopped, self._was_stopped = self._was_stopped, self._timeline.is_stopped
        if self._was_stopped and not was_stopped:
            text = "The timeline is unfinished, or was made with earlier settings."
            self._models.notices.post(
                "unfinished", Notice(text, offers={"Finish it": self._timeline.update}, stays=True)
            )
        elif not self._was_stopped:
            self._models.notices.dismiss("unfinished")

    def fill_speakers(self, menu: QMenu) -> None:
        editor = self._models.editor
        numbers = {lane.talker: str(number) for number, lane in enumerate(editor.lanes[:NUMBERED_LANES], start=1)}
        for talker in dict.fromkeys([*(lane.talker for lane in editor.lanes), *map(Talker, self._scoring.names)]):
            text = f"{menu_text(talker.label)}\t{numbers.get(talker, '')}"
            menu.addAction(swatch(self._scoring.palette[talker.speaker]), text, partial(editor.give_to, talker))
        menu.addSeparator()
        menu.addAction("A new unknown voice", lambda: editor.give_to(editor.new_unknown_voice))
        menu.addAction("Someone new…", self._give_to_someone_new)

    def _give_to_someone_new(self) -> None:
        if name := self._dialogs.text("Someone new", "Name"):
            self._models.editor.give_to(clean_name(name))

    def save_tracks(self) -> None:
        if not (
            (folder := self._dialogs.folder("Choose a folder for the tracks")) and (inputs := self._scoring.inputs)
        ):
            return
        taken = [path.name for path in track_paths(folder, list(self._timeline.value.by_speaker)) if path.exists()]
        if taken and not self._dialogs.ask(
            "Save the tracks", f"{folder.name} already has {', '.join(taken)}.", "Replace"
        ):
            return
        complete = self._timeline.completion()

        def write(task: Task) -> str:
            paths = save_tracks(*inputs, complete(task), folder, overwrite=bool(taken), progress=task.progress)
            return ", ".join(path.name for path in paths)

        self._models.saves.write(folder, write)

    def choose_reference(self) -> None:
        if path := self._dialogs.file("Open reference labels", LABEL_FILES):
            self.open_reference(path)

    def open_reference(self, path: Path) -> None:
        open_reference(self._window, self._models, path)

    def enrol_from_reference(self) -> None:
        recording, labels = self._source.recording, self._timeline.annotations.reference
        if recording and labels and self._voices.may_add_to(list(labels.talk_seconds)):
            self._models.banks.enrol("Enrolling from the labels", partial(solo_speech, recording, labels))
