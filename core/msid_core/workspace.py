"""Saved work: the recording, bank, parameters, selection and view."""

import os
import shutil
import uuid
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msid_core.bank.bank import Bank
from msid_core.bank.store import INDEX
from msid_core.errors import FileError
from msid_core.files import read_document, write_document
from msid_core.parameters import Parameters
from msid_core.sound.recording import Recording

FORMAT_VERSION = 1
SUFFIX = ".msid"

Span = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Workspace:
    recording: Path | None = None
    bank: Path | None = None
    """None for the demo bank, which is somewhere else on every machine."""
    parameters: Parameters = Parameters()  # noqa: RUF009
    channel: int | None = None
    selection: Span | None = None
    visible: Span | None = None
    """Seconds."""
    tab: str = ""


def lies_outside(path: Path, recording: Recording, bank: Bank) -> bool:
    """Whether moving the workspace's folder would leave the recording or the bank behind."""
    needed = [recording.path, None if bank.synthetic else bank.path]
    return any(place and not _inside(place, path) for place in needed)


def _inside(place: Path, workspace: Path) -> bool:
    return place.resolve().is_relative_to(workspace.parent.resolve())


def save_workspace(path: Path, workspace: Workspace, recording: Recording, bank: Bank, *, gather: bool = False) -> None:
    """Sound with no file is saved beside the workspace; with `gather`, so are a recording and bank from elsewhere."""
    # A new folder each time, so that an earlier save stays whole until the document is replaced.
    beside = path.parent / f"{path.stem} files {uuid.uuid4().hex[:6]}"
    sound, voices = recording.path, None if bank.synthetic else bank.path
    try:
        if sound is None:
            sound, workspace = beside / "recording.wav", replace(workspace, channel=None)
            recording.save(sound)
        elif gather and not _inside(sound, path):
            beside.mkdir(parents=True, exist_ok=True)
            sound = Path(shutil.copyfile(sound, beside / sound.name))
        if voices and gather and not _inside(voices, path):
            voices = beside / voices.name
            voices.mkdir(parents=True)
            for name in (*bank.files, INDEX):
                shutil.copyfile(bank.path / name, voices / name)
        content = {
            **vars(workspace),
            "recording": _reference(sound, path),
            "bank": voices and _reference(voices, path),
            "parameters": workspace.parameters.to_json(),
        }
        write_document(path, "workspace", FORMAT_VERSION, content)
    except (OSError, FileError) as error:
        shutil.rmtree(beside, ignore_errors=True)
        raise FileError(f"{path} could not be saved: {error}") from error


def _reference(place: Path, workspace: Path) -> str:
    """Relative inside the workspace's folder, so that the folder can move; absolute outside it."""
    return Path(
        os.path.relpath(place.resolve(), workspace.parent.resolve()) if _inside(place, workspace) else place.absolute()
    ).as_posix()


def open_workspace(path: Path) -> Workspace:
    def place(reference: str) -> Path:
        found = path.absolute().parent / reference
        # Merely looking at a network share would send it the user's Windows credentials.
        if found.drive.startswith("\\\\") and found.drive != path.absolute().drive:
            raise FileError(f"{path} refers to the network share {found.drive}; open those files yourself")
        if not found.exists():
            raise FileError(f"{path} needs {found}, which isn't there")
        return found

    def span(saved: Any) -> Span | None:
        if saved is not None and not -1e6 < float(saved[0]) < float(saved[1]) < 1e6:
            raise ValueError(f"{saved} is not a stretch of time")
        return saved and (float(saved[0]), float(saved[1]))

    with read_document(path, "workspace", FORMAT_VERSION) as saved:
        return Workspace(
            recording=place(saved["recording"]),
            bank=None if saved["bank"] is None else place(saved["bank"]),
            parameters=Parameters.from_json(saved["parameters"]),
            channel=None if saved["channel"] is None else int(saved["channel"]),
            selection=span(saved["selection"]),
            visible=span(saved["visible"]),
            tab=str(saved["tab"]),
        )
