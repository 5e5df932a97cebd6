"""Unsaved corrections on disk: a small workspace for each recording, locked while its window runs."""

import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from msid_core.sound.recording import Recording
from msid_core.workspace import SUFFIX, Workspace, open_workspace, write_workspace
from msid_gui.places import user_file

_FOLDER = "corrections"


class RecoveryFile:
    def __init__(self, path: Path) -> None:
        """Raises TimeoutError if a running window has it."""
        self._path = path
        self._sound_path = path.with_suffix(".wav")
        self._lock = FileLock(path.with_suffix(".lock"), timeout=0)
        self._lock.acquire()

    @classmethod
    def new(cls) -> RecoveryFile:
        user_file(_FOLDER).mkdir(exist_ok=True)
        return cls(user_file(_FOLDER) / f"{uuid.uuid4().hex}{SUFFIX}")

    def write(self, workspace: Workspace, sound: Recording | None) -> None:
        """`sound` is stored too, for a recording that has no file."""
        if sound and not self._sound_path.exists():
            sound.save(self._sound_path)
        write_workspace(self._path, workspace)

    def read(self) -> tuple[Workspace, Recording | None]:
        workspace = open_workspace(self._path)
        if workspace.recording:
            return workspace, None
        stored = Recording.load(self._sound_path)
        sound = Recording.from_samples(stored.samples(), stored.rate)
        return replace(workspace, fingerprints=(sound.fingerprint, *workspace.fingerprints)), sound

    def release(self) -> None:
        self._lock.release()

    def delete(self) -> None:
        self._path.unlink(missing_ok=True)
        self._sound_path.unlink(missing_ok=True)
        self.release()
        # On Windows this fails while another window is trying the lock.
        with suppress(OSError):
            self._path.with_suffix(".lock").unlink()


def abandoned_files() -> Iterator[RecoveryFile]:
    """Those that no running window has, newest first. Each is this window's until it is released."""
    written = {}
    for path in user_file(_FOLDER).glob(f"*{SUFFIX}"):
        with suppress(FileNotFoundError):  # Its window has just saved.
            written[path] = path.stat().st_mtime_ns
    for path in sorted(written, key=written.__getitem__, reverse=True):
        try:
            file = RecoveryFile(path)
        except TimeoutError:
            continue
        yield file
