"""Learning from corrections, and getting them back from a workspace, after a crash or when their recording moves."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from msid_core.bank.store import is_bank
from msid_core.workspace import Workspace
from msid_gui.flows.dialogs import AUDIO, Destructive, Dialogs
from msid_gui.model.annotations import Annotations
from msid_gui.model.app_models import AppModels
from msid_gui.model.banks import bank_title
from msid_gui.model.notices import Notice


class CorrectionFlows:
    def __init__(self, models: AppModels, dialogs: Dialogs) -> None:
        self._models = models
        self._source = models.source
        self._timeline = models.timeline
        self._notices = models.notices
        self._dialogs = dialogs
        models.timeline.left.connect(self._follow_departure)

    def learn(self) -> None:
        """Corrections made with another bank may use a name that this one has for someone else."""
        names = self._models.learning.namesakes
        question = (
            f"{bank_title(self._models.banks.destination)} already has {', '.join(names)}, but these corrections "
            "weren’t made with them. If this is someone else, cancel and rename them in the bank."
        )
        if not names or self._dialogs.ask("The name is taken", question, "Add to the same person"):
            self._models.learning.start()

    @property
    def set_aside(self) -> list[Annotations]:
        """Unsaved corrections other than those on show."""
        self._timeline.store.recover()
        return [each for each in self._timeline.store.unsaved if each is not self._timeline.annotations]

    def _follow_departure(self, left: Annotations) -> None:
        for topic in ("locate", "other corrections", "set aside"):
            self._notices.dismiss(topic)
        if left.sound and left.is_unsaved:
            self._offer(left, f"Your corrections to {left.title} aren’t saved yet.")

    def offer_recovered(self) -> None:
        if recovered := self.set_aside:
            self._offer(recovered[0], f"Your unsaved corrections to {recovered[0].title} were kept.")

    def _offer(self, annotations: Annotations, text: str) -> None:
        offers = {"Show them": partial(self.show, annotations)}
        self._notices.post("set aside", Notice(f"{text} See File ▸ Unsaved corrections.", offers=offers))

    def show(self, annotations: Annotations) -> None:
        """With their recording, and the bank that they were made with if it is still there."""
        self._notices.dismiss("set aside")
        self._models.capture.stop()
        bank, place = self._models.scoring.bank, annotations.place
        if place.bank and is_bank(place.bank) and not (bank and bank.path == place.bank):
            self._models.banks.open(place.bank)
        if annotations.sound:
            self._source.show(annotations.sound, annotations.title)
            self._timeline.use(annotations)
        else:
            self.open_recording(place, "Your unsaved work", partial(self._timeline.use, annotations))

    def discard_set_aside(self) -> None:
        unsaved = self.set_aside
        question = f"Delete your unsaved corrections to {', '.join(each.title for each in unsaved)} for good?"
        if self._dialogs.ask("Discard corrections", question, Destructive("Delete")):
            for each in unsaved:
                self._timeline.store.discard(each)
            self._notices.dismiss("set aside")

    def open_recording(self, saved: Workspace, name: str, then: Callable[[], object]) -> None:
        """Open the recording that `saved` refers to, and go on only if it is the same one. `name` says who asks."""
        path = saved.recording
        assert path
        self._notices.dismiss("locate")

        def locate() -> None:
            if found := self._dialogs.file(f"Locate {path.name}", AUDIO):
                self.open_recording(replace(saved, recording=found), name, then)

        def accept() -> None:
            self._notices.dismiss("locate")
            then()

        def check() -> None:
            if self._source.recording and saved.is_of(self._source.recording):
                accept()
                return
            text = f"{name} belongs to another recording than {path}, so its corrections and labels aren’t shown."
            offers = {"Locate the recording…": locate, "It is the same one": accept}
            self._notices.post("locate", Notice(text, is_error=True, offers=offers, stays=True))

        if path.exists():
            self._source.open_file(path, channel=saved.channel, track=saved.track, then=check)
        else:
            text = f"{name} needs {path}, which isn’t there."
            self._notices.post(
                "locate", Notice(text, is_error=True, offers={"Locate the recording…": locate}, stays=True)
            )

    def take_from(self, saved: Workspace, name: str) -> None:
        """Show a workspace's corrections, unless the recording has others: then the user chooses."""
        self._notices.dismiss("other corrections")
        if self._timeline.restore(saved):
            return

        def choose(action: Callable[[], object]) -> None:
            self._notices.dismiss("other corrections")
            action()

        offers: dict[str, Callable[[], object]] = {
            "Use the saved ones": partial(choose, partial(self._timeline.replace_edits_with, saved.edits))
        }
        if saved.edits:
            offers["Combine them"] = partial(choose, partial(self._timeline.combine_with, saved.edits))
        text = f"{name} has other corrections than those that you made. Yours are still shown."
        self._notices.post("other corrections", Notice(text, offers=offers, stays=True))
