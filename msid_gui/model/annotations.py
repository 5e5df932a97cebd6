"""What the user has added to each recording, kept by the recording's content and safe from a crash."""

import logging
from dataclasses import dataclass, field, replace
from pathlib import Path

from msid_core.bank.bank import Bank
from msid_core.conversations.corrections import KeyedTimeline
from msid_core.errors import MsidError
from msid_core.sound.recording import Recording
from msid_core.timelines.timeline import Timeline
from msid_core.workspace import SaveReport, Workspace, workspace_of
from msid_gui.model.notices import Notice, Notices
from msid_gui.model.recovery import RecoveryFile, abandoned_files
from msid_gui.model.source import SourceModel

NO_EDITS = KeyedTimeline()


@dataclass(eq=False)
class Annotations:
    """One recording's corrections and reference labels."""

    title: str = ""
    place: Workspace = field(default_factory=Workspace)
    """The recording's file, fingerprints, channel and track, and the bank that it was last corrected with."""
    sound: Recording | None = None
    """Held only if it has no file to come back from."""
    may_store_sound: bool = False
    """Live sound never goes to disk unasked."""
    sound_copy: Path | None = None
    """Where a workspace has saved the `sound`."""
    edits: KeyedTimeline = NO_EDITS
    saved_edits: KeyedTimeline = NO_EDITS
    """As a workspace has them."""
    exported_edits: KeyedTimeline | None = None
    replaceable: list[KeyedTimeline] = field(default_factory=list)
    """Saved corrections that `edits` grew from, or that the user agreed to replace."""
    labels: KeyedTimeline | None = None
    """The reference labels."""
    home: tuple[Path, bool] | None = None
    """The workspace that Save writes to, and whether it takes copies."""
    recovery_file: RecoveryFile | None = None

    @property
    def reference(self) -> Timeline | None:
        """The reference labels as they are shown."""
        return self.labels.named if self.labels else None

    @property
    def is_in_workspace(self) -> bool:
        return self.edits.says_the_same_as(self.saved_edits)

    @property
    def is_unsaved(self) -> bool:
        """Whether the corrections were neither saved nor exported."""
        return not (self.is_in_workspace or (self.exported_edits and self.edits.says_the_same_as(self.exported_edits)))

    def move_to(self, recording: Recording) -> None:
        """The sound has been saved as a file."""
        self.title = recording.name
        self.sound = None
        self.place = replace(self.place, recording=recording.path, channel=None, track=None)
        self.also_known_as(recording.fingerprint)

    def follow_save(self, report: SaveReport) -> None:
        self.sound_copy = report.recording if self.sound else None
        self.also_known_as(*report.fingerprints)

    def also_known_as(self, *fingerprints: str) -> None:
        """The recording is the same as those with these fingerprints."""
        self.place = replace(self.place, fingerprints=tuple(dict.fromkeys([*self.place.fingerprints, *fingerprints])))


class AnnotationStore:
    """The annotations of every recording that this window has had open, and those that a crash left behind."""

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self.all: list[Annotations] = []
        """The one that was last in use comes first."""

    @property
    def unsaved(self) -> list[Annotations]:
        return [each for each in self.all if each.is_unsaved]

    def of(self, recording: Recording | None) -> Annotations:
        matching = (each for each in self.all if recording and recording.fingerprint in each.place.fingerprints)
        return next(matching, None) or Annotations()

    def bring_forward(self, annotations: Annotations, source: SourceModel, bank: Bank | None) -> None:
        """These now belong to the sound in use, wherever it was found. Others that hold nothing are let go."""
        recording = source.recording
        place = replace(annotations.place, channel=source.channel, track=source.track)
        annotations.place = workspace_of(place, recording, bank)
        annotations.title = recording.name if recording and recording.path else source.title
        annotations.sound = None if recording and recording.path else recording
        annotations.may_store_sound |= source.mix is not None
        others = [each for each in self.all if each is not annotations]
        self.all = [annotations, *(each for each in others if each.edits.has_edits or each.labels or each.is_unsaved)]

    def follow(self, bank: Bank | None) -> None:
        """Call the bank's speakers what it calls them."""
        for each in self.all:
            each.labels = each.labels and each.labels.following(bank)
            if (edits := each.edits.following(bank)) is not each.edits:
                each.edits = edits
                self.protect(each)

    def protect(self, annotations: Annotations) -> None:
        """Bring the recovery file up to date. There is one for as long as no workspace holds the corrections."""
        file = annotations.place.recording or annotations.sound_copy
        try:
            if annotations.is_in_workspace or not (file or annotations.may_store_sound):
                self._delete_file(annotations)
            else:
                annotations.recovery_file = annotations.recovery_file or RecoveryFile.new()
                workspace = replace(
                    annotations.place, recording=file, edits=annotations.edits, reference=annotations.labels
                )
                annotations.recovery_file.write(workspace, None if file else annotations.sound)
        except (MsidError, OSError) as error:
            text = f"Your corrections would not survive a crash, so save a workspace. {error}"
            self._notices.post("recovery", Notice(text, is_error=True))

    def recover(self) -> None:
        """Take over the corrections of windows that ended without saving them."""
        for file in abandoned_files():
            try:
                saved, sound = file.read()
            except MsidError as error:
                logging.getLogger("msid").warning("%s", error)
                file.release()
                continue
            recovered = Annotations(
                title=saved.recording.name if saved.recording else "a sound from the Mixer",
                place=replace(saved, edits=None, reference=None),
                sound=sound,
                may_store_sound=sound is not None,
                edits=saved.edits or NO_EDITS,
                labels=saved.reference,
                recovery_file=file,
            )
            if recovered.is_unsaved:
                self.all.append(recovered)
            else:
                file.delete()

    def discard(self, annotations: Annotations) -> None:
        """Go back to the corrections that were last saved."""
        annotations.edits = annotations.saved_edits
        self._delete_file(annotations)

    def close(self) -> None:
        """Corrections that were exported need no recovery. The rest wait for the next window."""
        for each in self.all:
            if not each.is_unsaved:
                self._delete_file(each)
            elif each.recovery_file:
                each.recovery_file.release()

    def _delete_file(self, annotations: Annotations) -> None:
        if annotations.recovery_file:
            annotations.recovery_file.delete()
            annotations.recovery_file = None
