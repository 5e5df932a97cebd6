"""Saved work: the recording, bank, parameters, corrections and view, and the folder under evaluation."""

import os
import re
import shutil
import uuid
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msid_core.bank.bank import Bank
from msid_core.bank.store import copy_bank
from msid_core.errors import FileError, MsidError
from msid_core.files import read_document, write_document
from msid_core.parameters import Parameters
from msid_core.sound.recording import Recording
from msid_core.timelines.spans import Span
from msid_core.timelines.timeline import Timeline

FORMAT_VERSION = 2
SUFFIX = ".msid"

_NEW_IN_FORMAT_2 = ("track", "edits", "reference", "corpus", "evaluation", "tuning")


@dataclass(frozen=True, kw_only=True)
class Workspace:
    recording: Path | None = None
    bank: Path | None = None
    """None for the demo bank, which is somewhere else on every machine."""
    parameters: Parameters = Parameters()  # noqa: RUF009
    channel: int | None = None
    track: int | None = None
    selection: Span | None = None
    visible: Span | None = None
    """Seconds."""
    tab: str = ""
    edits: Timeline | None = None
    """The timeline as it was corrected by hand."""
    reference: Timeline | None = None
    corpus: Path | None = None
    """A folder of mixtures or a manifest. It is referred to, and never copied."""
    evaluation: dict[str, Any] | None = None
    tuning: dict[str, Any] | None = None
    """The window's record of the folder's scores, and of its sweep."""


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
) -> None:
    """Sound with no lasting file is saved beside the workspace; with `gather`, so are files from elsewhere.

    The copies made by the save that this one replaces are deleted, unless a workspace in the folder still uses them.
    """
    earlier_copies = _own_copies(path)
    # A new folder each time, so that an earlier save stays whole until the document is replaced.
    beside = path.parent / f"{path.stem} files {uuid.uuid4().hex[:6]}"
    sound, voices = recording.path if recording else None, None if bank.synthetic else bank.path
    try:
        if recording and (sound is None or is_file_temporary):
            sound, workspace = beside / "recording.wav", replace(workspace, channel=None, track=None)
            recording.save(sound)
        elif sound and gather and not _inside(sound, path):
            beside.mkdir(parents=True, exist_ok=True)
            sound = Path(shutil.copyfile(sound, beside / sound.name))
        if voices and gather and not _inside(voices, path):
            voices = beside / voices.name
            copy_bank(bank.path, voices)
        places = {"recording": sound, "bank": voices, "corpus": workspace.corpus}
        timelines = {"edits": workspace.edits, "reference": workspace.reference}
        content = {
            **vars(workspace),
            **{key: place and _reference(place, path) for key, place in places.items()},
            **{key: timeline.to_json() for key, timeline in timelines.items() if timeline is not None},
            "parameters": workspace.parameters.to_json(),
        }
        write_document(path, "workspace", FORMAT_VERSION, content)
    except (OSError, MsidError) as error:
        shutil.rmtree(beside, ignore_errors=True)
        raise FileError(f"{path} could not be saved: {error}") from error
    if earlier_copies:
        _delete(earlier_copies - {place for other in path.parent.glob(f"*{SUFFIX}") for place in _places(other)})


def _reference(place: Path, workspace: Path) -> str:
    """Relative inside the workspace's folder, so that the folder can move; absolute outside it."""
    return Path(
        os.path.relpath(place.resolve(), workspace.parent.resolve()) if _inside(place, workspace) else place.absolute()
    ).as_posix()


def _places(path: Path) -> set[Path]:
    """The recording and bank that a workspace refers to. One that can't be read refers to nothing."""
    with suppress(FileError), read_document(path, "workspace", FORMAT_VERSION) as saved:
        return {path.parent / saved[key] for key in ("recording", "bank") if saved[key]}
    return set()


def _own_copies(path: Path) -> set[Path]:
    """What saving this workspace copied. A bank that has gained speech since then is no longer a mere copy."""
    folder_name = re.compile(re.escape(path.stem) + " files [0-9a-f]{6}")
    return {
        place
        for place in _places(path)
        if place.parent.parent == path.parent
        and folder_name.fullmatch(place.parent.name)
        and not (place.name == ".." or place.parent.is_symlink())
        and all(clip.stat().st_mtime <= path.stat().st_mtime for clip in place.glob("audio-*"))
    }


def _delete(copies: set[Path]) -> None:
    for copy in copies:
        with suppress(OSError):
            if copy.is_dir():
                shutil.rmtree(copy)
            else:
                copy.unlink()
            copy.parent.rmdir()


def open_workspace(path: Path) -> Workspace:
    def place(reference: str | None) -> Path | None:
        if reference is None:
            return None
        found = path.absolute().parent / reference
        # Merely looking at a network share would send it the user's Windows credentials.
        if found.drive.startswith("\\\\") and found.drive != path.absolute().drive:
            raise FileError(f"{path} refers to the network share {found.drive}; open those files yourself")
        return found

    def needed(reference: str | None) -> Path | None:
        if (found := place(reference)) and not found.exists():
            raise FileError(f"{path} needs {found}, which isn't there")
        return found

    def span(saved: Any) -> Span | None:
        if saved is not None and not -1e6 < float(saved[0]) < float(saved[1]) < 1e6:
            raise ValueError(f"{saved} is not a stretch of time")
        return saved and (float(saved[0]), float(saved[1]))

    with read_document(path, "workspace", FORMAT_VERSION) as document:
        saved = dict.fromkeys(_NEW_IN_FORMAT_2) | document
        return Workspace(
            recording=needed(saved["recording"]),
            bank=needed(saved["bank"]),
            parameters=Parameters.from_json(document["parameters"]),
            channel=None if saved["channel"] is None else int(saved["channel"]),
            track=None if saved["track"] is None else int(saved["track"]),
            selection=span(saved["selection"]),
            visible=span(saved["visible"]),
            tab=str(saved["tab"]),
            edits=None if saved["edits"] is None else Timeline.from_json(saved["edits"]),
            reference=None if saved["reference"] is None else Timeline.from_json(saved["reference"]),
            corpus=place(saved["corpus"]),
            evaluation=saved["evaluation"] and dict(saved["evaluation"]),
            tuning=saved["tuning"] and dict(saved["tuning"]),
        )
