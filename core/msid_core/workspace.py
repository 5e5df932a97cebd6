"""Saved work: the recording, bank, parameters, corrections and view, and the folder under evaluation."""

import filecmp
import os
import re
import shutil
import uuid
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from msid_core.bank.bank import Bank
from msid_core.bank.copies import content_digest
from msid_core.bank.enrolment import digest
from msid_core.bank.identity import once_called
from msid_core.bank.store import copy_bank
from msid_core.conversations.corrections import KeyedTimeline
from msid_core.errors import FileError, MsidError
from msid_core.files import read_document, write_document
from msid_core.parameters import Parameters
from msid_core.sound.fingerprint import file_fingerprint
from msid_core.sound.recording import Recording
from msid_core.timelines.spans import Span

FORMAT_VERSION = 3
SUFFIX = ".msid"

_NEW_IN_FORMAT_2 = ("track", "edits", "reference", "corpus", "evaluation", "tuning")
_NEW_IN_FORMAT_3 = ("fingerprints", "speaker_ids", "copied_bank")
_FOLDER_OF_COPIES = re.compile("(.*) files [0-9a-f]{6}", re.DOTALL)
_LENGTH_TOLERANCE_SECONDS = 0.1
"""Decoders differ a little in the padding that they keep."""


@dataclass(frozen=True, kw_only=True)
class Workspace:
    recording: Path | None = None
    """Where it was. It may have moved since, or another may have taken its name: see `is_of`."""
    fingerprints: tuple[str, ...] = field(default=(), compare=False)
    """The recording's, and then any that it had before it was saved as that file."""
    bank: Path | None = None
    """None for the demo bank, which is somewhere else on every machine."""
    parameters: Parameters = Parameters()  # noqa: RUF009
    speaker_ids: Mapping[str, str] = field(default_factory=dict)
    """For the names in `parameters.only`."""
    channel: int | None = None
    track: int | None = None
    selection: Span | None = None
    visible: Span | None = None
    """Seconds."""
    tab: str = ""
    edits: KeyedTimeline | None = None
    """The stretches of the timeline that were corrected by hand."""
    reference: KeyedTimeline | None = None
    corpus: Path | None = None
    """A folder of mixtures or a manifest. It is referred to, and never copied."""
    evaluation: dict[str, Any] | None = None
    tuning: dict[str, Any] | None = None
    """The window's record of the folder's scores, and of its sweep."""
    copied_bank: tuple[str, ...] = field(default=(), compare=False)
    """If `bank` was copied by this save, digests of the original's path and of what was copied."""
    notice: str | None = field(default=None, compare=False)
    """What to tell whoever opens it, if its method isn't installed."""

    def is_of(self, recording: Recording) -> bool:
        """Whether it was saved with this recording. Before format 3, only the length can tell."""
        if self.fingerprints:
            return recording.fingerprint in self.fingerprints
        return not self.edits or abs(self.edits.by_id.seconds - recording.seconds) <= _LENGTH_TOLERANCE_SECONDS

    def parameters_for(self, bank: Bank) -> Parameters:
        """With those who are present called what the bank calls them now."""
        present = (
            bank.by_id.get(self.speaker_ids[name]) if name in self.speaker_ids else once_called(bank, name)
            for name in self.parameters.only
        )
        return replace(self.parameters, only=tuple(speaker.name for speaker in present if speaker))


@dataclass(frozen=True)
class SaveReport:
    recording: Path | None
    fingerprints: tuple[str, ...]
    """Both as the workspace has them."""
    kept_copies: list[Path]
    """Copies from an earlier save that are no longer used, but may be the only ones of what they hold."""


def lies_outside(path: Path, *places: Path | None) -> bool:
    """Whether moving the workspace's folder would leave any of these behind."""
    return any(place and not _inside(place, path) for place in places)


def _inside(place: Path, workspace: Path) -> bool:
    return place.resolve().is_relative_to(workspace.parent.resolve())


def save_workspace(
    path: Path,
    workspace: Workspace,
    recording: Recording | None,
    bank: Bank,
    *,
    gather: bool = False,
    is_file_temporary: bool = False,
    replaceable: Collection[KeyedTimeline] = (),
) -> SaveReport:
    """Sound with no lasting file is saved beside the workspace; with `gather`, so are files from elsewhere.

    Corrections in the file are replaced only if they are among those `replaceable`. A copy made by the save that this
    one replaces is deleted only if this one has taken its place, and no workspace in the folder uses it.
    """
    earlier = _read_if_possible(path)
    # A new folder each time, so that an earlier save stays whole until the document is replaced.
    beside = path.parent / f"{path.stem} files {uuid.uuid4().hex[:6]}"
    try:
        workspace = workspace_of(workspace, recording, bank)
        if recording and (is_file_temporary or not has_its_file(recording)):
            sound = beside / "recording.wav"
            recording.save(sound)
            fingerprints = (file_fingerprint(sound, track=0), *workspace.fingerprints)
            workspace = replace(workspace, recording=sound, fingerprints=fingerprints, channel=None, track=None)
        elif (original := workspace.recording) and gather and not _inside(original, path):
            beside.mkdir(parents=True, exist_ok=True)
            workspace = replace(workspace, recording=Path(shutil.copyfile(original, beside / original.name)))
        if workspace.bank and gather and not _inside(workspace.bank, path):
            copy = beside / bank.path.name
            copy_bank(bank.path, copy)
            copied = digest(os.fsencode(bank.path.resolve())), content_digest(copy)
            workspace = replace(workspace, bank=copy, copied_bank=copied)
        if with_other_corrections(path, [*replaceable, workspace.edits or KeyedTimeline()]):
            raise FileError("it holds other corrections, which another window may have just saved; save again")
        write_workspace(path, workspace)
    except (OSError, MsidError) as error:
        shutil.rmtree(beside, ignore_errors=True)
        raise FileError(f"{path} could not be saved: {error}") from error
    return SaveReport(workspace.recording, workspace.fingerprints, _delete_replaced_copies(path, earlier, workspace))


def workspace_of(workspace: Workspace, recording: Recording | None, bank: Bank | None) -> Workspace:
    """The workspace, referring to this recording and this bank where they are."""
    present = [speaker for speaker in bank.speakers if speaker.name in workspace.parameters.only] if bank else []
    return replace(
        workspace,
        recording=recording.path if recording else None,
        fingerprints=tuple(dict.fromkeys([recording.fingerprint, *workspace.fingerprints])) if recording else (),
        bank=bank.path if bank and not bank.synthetic else None,
        speaker_ids={speaker.name: speaker.id for speaker in present},
    )


def has_its_file(recording: Recording) -> bool:
    """False too if the file has been moved or replaced since it was read."""
    with suppress(OSError):
        return recording.path is not None and file_fingerprint(recording.path, recording.track) == recording.fingerprint
    return False


def with_other_corrections(path: Path, known: Collection[KeyedTimeline]) -> Workspace | None:
    """The workspace in that file, if it holds corrections that are none of those known."""
    saved = _read_if_possible(path)
    return saved if saved.edits and not any(map(saved.edits.says_the_same_as, known)) else None


def write_workspace(path: Path, workspace: Workspace) -> None:
    """The document alone: nothing is copied or deleted."""
    places = {"recording": workspace.recording, "bank": workspace.bank, "corpus": workspace.corpus}
    timelines = {"edits": workspace.edits, "reference": workspace.reference}
    content = {
        **vars(workspace),
        **{key: place and _reference(place, path) for key, place in places.items()},
        **{key: timeline.to_json() for key, timeline in timelines.items() if timeline is not None},
        "parameters": workspace.parameters.to_json(),
    }
    write_document(path, "workspace", FORMAT_VERSION, content)


def _reference(place: Path, workspace: Path) -> str:
    """Relative inside the workspace's folder, so that the folder can move; absolute outside it."""
    return Path(
        os.path.relpath(place.resolve(), workspace.parent.resolve()) if _inside(place, workspace) else place.absolute()
    ).as_posix()


def _read_if_possible(path: Path) -> Workspace:
    """A workspace that can't be read refers to nothing."""
    with suppress(MsidError):
        return open_workspace(path)
    return Workspace()


def _delete_replaced_copies(path: Path, earlier: Workspace, saved: Workspace) -> list[Path]:
    """Delete what the `earlier` save copied and the `saved` one has copied again. Returns the unused copies left."""
    copies = [place for place in (earlier.recording, earlier.bank) if place and _is_own_copy(place, path)]
    neighbours = [saved, *map(_read_if_possible, path.parent.glob(f"*{SUFFIX}"))] if copies else []
    in_use = {place.resolve() for each in neighbours for place in (each.recording, each.bank) if place}
    unused = [copy for copy in copies if copy.resolve() not in in_use]
    for copy in unused:
        with suppress(OSError, MsidError):
            if copy == earlier.bank and _is_bank_replaced(copy, earlier, saved):
                shutil.rmtree(copy)
            elif copy.is_file() and saved.recording and filecmp.cmp(copy, saved.recording, shallow=False):
                copy.unlink()
            copy.parent.rmdir()
    return [copy for copy in unused if copy.exists()]


def workspace_that_copied(place: Path) -> str | None:
    """If this bank or recording lies in the folder of a workspace's copies, that workspace's name."""
    found = _FOLDER_OF_COPIES.fullmatch(place.parent.name)
    return found[1] if found else None


def _is_own_copy(place: Path, workspace: Path) -> bool:
    return (
        place.parent.parent == workspace.absolute().parent
        and workspace_that_copied(place) == workspace.stem
        and not (place.name == ".." or place.parent.is_symlink())
    )


def _is_bank_replaced(copy: Path, earlier: Workspace, saved: Workspace) -> bool:
    """Whether the copy is just as it was made and its original has been copied again, or the new bank equals it."""
    content = content_digest(copy)
    if saved.copied_bank and earlier.copied_bank == (saved.copied_bank[0], content):
        return True
    return saved.bank is not None and content_digest(saved.bank) == content


def open_workspace(path: Path) -> Workspace:
    """Read the document. The files that it refers to may no longer be there."""

    def place(reference: str | None) -> Path | None:
        if reference is None:
            return None
        found = path.absolute().parent / reference
        # Merely looking at a network share would send it the user's Windows credentials.
        if found.drive.startswith("\\\\") and found.drive != path.absolute().drive:
            raise FileError(f"{path} refers to the network share {found.drive}; open those files yourself")
        return found

    def span(saved: Any) -> Span | None:
        if saved is not None and not -1e6 < float(saved[0]) < float(saved[1]) < 1e6:
            raise ValueError(f"{saved} is not a stretch of time")
        return saved and (float(saved[0]), float(saved[1]))

    with read_document(path, "workspace", FORMAT_VERSION) as document:
        saved = dict.fromkeys([*_NEW_IN_FORMAT_2, *_NEW_IN_FORMAT_3]) | document
        parameters, notice = Parameters.from_json_or_stand_in(document["parameters"])
        return Workspace(
            recording=place(saved["recording"]),
            fingerprints=tuple(map(str, saved["fingerprints"] or ())),
            bank=place(saved["bank"]),
            parameters=parameters,
            notice=notice,
            speaker_ids={name: str(each) for name, each in (saved["speaker_ids"] or {}).items()},
            channel=None if saved["channel"] is None else int(saved["channel"]),
            track=None if saved["track"] is None else int(saved["track"]),
            selection=span(saved["selection"]),
            visible=span(saved["visible"]),
            tab=str(saved["tab"]),
            edits=None if saved["edits"] is None else KeyedTimeline.from_json(saved["edits"]).trimmed(),
            reference=None if saved["reference"] is None else KeyedTimeline.from_json(saved["reference"]),
            corpus=place(saved["corpus"]),
            evaluation=saved["evaluation"] and dict(saved["evaluation"]),
            tuning=saved["tuning"] and dict(saved["tuning"]),
            copied_bank=tuple(map(str, saved["copied_bank"] or ())),
        )
