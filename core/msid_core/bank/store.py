"""Saving a bank: a folder of files that never change, and an index that is replaced last."""

import shutil
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from msid_core.bank.bank import Bank, Derived, Speaker
from msid_core.bank.cache import purge_cache
from msid_core.bank.clips import read_speech
from msid_core.bank.index import INDEX, OWN_FILE, BankOrPath, check_size, is_bank, open_bank, write_index
from msid_core.bank.model_files import gmm_bytes
from msid_core.checks import as_path
from msid_core.errors import BankError
from msid_core.files import can_write_in, write_file
from msid_core.gmm.model import train_gmm
from msid_core.parameters import GmmSettings

__all__ = [
    "INDEX",
    "LOCK",
    "Change",
    "Edit",
    "OnChange",
    "copy_bank",
    "editing",
    "is_bank",
    "new_file_name",
    "open_bank",
    "open_or_empty",
]

LOCK = ".lock"
_STAGING_PREFIX = ".incoming-"
_JOURNAL = ".journal"
"""Lists the audio that a save is adding or dropping. No other audio is ever deleted, whatever the index says."""
_LOCK_WAIT_SECONDS = 30


@dataclass(frozen=True, eq=False)
class Change:
    """What one save did to a bank, with all that `revert` needs to undo it. Deleted audio is held only in memory.

    Attributes:
        path: The bank's folder.
        title: What was done, such as "Remove Ann".
        renamed: `{old: new}` for a speaker who was renamed, or merged into another.
    """

    path: Path
    title: str
    renamed: Mapping[str, str]
    removed: Mapping[int, Speaker] = field(repr=False)
    """The speakers that were removed or replaced, by their places."""
    added: tuple[Speaker, ...] = field(repr=False)
    clip_files: tuple[tuple[str, ...], ...] = field(repr=False)
    derived: tuple[Derived, ...] = field(repr=False)
    """The bank's own before the change, as are the `clip_files`."""
    deleted: Mapping[str, bytes] = field(repr=False)
    gmm_settings: GmmSettings | None = field(repr=False)
    """The bank's before the change, if it changed them."""

    @property
    def gained_clips(self) -> list[str]:
        """The names of those who got a clip that the bank didn't have, which `revert` would delete."""
        earlier = {file for speaker in self.removed.values() for file in speaker.audio_files}
        return [speaker.name for speaker in self.added if set(speaker.audio_files) - earlier]


type OnChange = Callable[[Change], object] | None


def open_or_empty(path: Path) -> Bank:
    """The bank at `path`, or an empty one if a bank may be made there."""
    # Listed before looking for the index, which another program may be about to write.
    names = {entry.name for entry in path.iterdir()} - _journal(path) if path.is_dir() else set()
    if is_bank(path) or (path.name == INDEX and path.is_file()):
        return open_bank(path)
    if any(map(_is_audio, names)):
        raise BankError(
            f"{path} holds a bank's audio, but its {INDEX} is missing. Restore that file from a backup, or sort the "
            "audio-* files into a folder for each speaker and enrol them into a new bank"
        )
    if path.is_file() or not all(name.startswith(".") or OWN_FILE.fullmatch(name) for name in names):
        raise BankError(f"{path} exists and is not a bank; choose a new or empty folder")
    return Bank(path.absolute())


def new_file_name(kind: str, suffix: str) -> str:
    return f"{kind}-{uuid.uuid4().hex}{suffix}"


class Edit:
    """New files wait in a private folder, so that slow work holds no lock and other edits leave them alone."""

    def __init__(self, bank: Bank, staging: Path) -> None:
        self.bank = bank
        """As it was when the edit began."""
        self.origins = {file: origin for speaker in bank.speakers for file, origin in speaker.origins.items()}
        """Of the bank's clips and of those that this edit adds."""
        self.gmm_settings = bank.gmm_settings
        """For the GMMs that this edit trains."""
        self._path = bank.path
        self._staging = staging

    def path_of(self, name: str) -> Path:
        """Where to read one of the bank's files, or one that this edit added."""
        return self._staging / name if (self._staging / name).exists() else self._path / name

    def add_file(self, name: str, content: bytes) -> str:
        write_file(self._staging / name, content)
        return name

    def retrained(self, speaker: Speaker, settings: GmmSettings) -> Speaker:
        """The speaker with a GMM of these settings, which is trained on their clips unless they have one."""
        if speaker.gmm.settings == settings:
            return speaker
        gmm = train_gmm(read_speech(map(self.path_of, speaker.audio_files)), settings)
        return replace(speaker, gmm=gmm, model_file=self.add_file(new_file_name("model", ".npz"), gmm_bytes(gmm)))

    def commit(
        self,
        change: Callable[[Bank], Bank],
        title: str = "",
        on_change: OnChange = None,
        renamed: Mapping[str, str] | None = None,
    ) -> Bank:
        """Apply `change` to the bank as it is on disk now, which another program may have edited meanwhile."""
        with _locked(self._path, _LOCK_WAIT_SECONDS):
            before = open_or_empty(self._path)
            bank = change(before)
            if bank is before and is_bank(self._path):
                return bank
            check_size(len(bank.speakers))
            # An undo, or another program's save, can bring in a speaker who was trained with other settings.
            bank = replace(bank, speakers=tuple(self.retrained(each, bank.gmm_settings) for each in bank.speakers))
            if bank.clip_files != before.clip_files:
                bank = replace(bank, derived=tuple(each for each in bank.derived if each not in before.derived))
            done = _difference(before, bank, title, renamed or {}) if on_change else None
            self._save(bank, before.files - bank.files)
        if on_change and done:
            on_change(done)
        return bank

    def _save(self, bank: Bank, dropped: set[str]) -> None:
        staged = {path.name for path in self._staging.glob("*-*")}
        write_index(self._staging / INDEX, bank)
        journal = _journal(self._path) | set(filter(_is_audio, staged | dropped))
        if journal:
            write_file(self._staging / _JOURNAL, "\n".join(journal).encode())
            (self._staging / _JOURNAL).replace(self._path / _JOURNAL)
        for name in staged:
            # A file that is being restored may still be there, because it was in use and couldn't be deleted.
            if not (self._path / name).exists():
                (self._staging / name).replace(self._path / name)
        (self._staging / INDEX).replace(self._path / INDEX)
        _delete_unused(bank, journal)
        purge_cache(set(filter(_is_audio, dropped)))


@contextmanager
def editing(path: BankOrPath) -> Iterator[Edit]:
    """Begin an edit of a bank, or of a new one. Nothing changes until it is committed."""
    path = as_path("bank", path)
    try:
        bank = open_or_empty(path)
        if bank.synthetic:
            raise BankError("The demo bank can't be changed; enrol into a bank of your own")
        staging = bank.path / f"{_STAGING_PREFIX}{uuid.uuid4().hex}"
        bank.path.mkdir(parents=True, exist_ok=True)
        with _locked(bank.path, _LOCK_WAIT_SECONDS):
            staging.mkdir()
            in_use = _locked(staging, 0).acquire()
        try:
            with in_use:
                yield Edit(bank, staging)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    except TimeoutError as error:
        raise BankError(f"{path} is being saved by another program; try again") from error
    except OSError as error:
        raise BankError(f"{path} could not be saved: {error.strerror}") from error


def copy_bank(path: str | Path, destination: str | Path) -> None:
    """Copy a bank into a new folder, as it was at one moment, though another thread or program may be saving it."""
    path, destination = Path(path), Path(destination)
    try:
        with _locked(path, _LOCK_WAIT_SECONDS) if can_write_in(path) else nullcontext():
            names = [name for name in open_bank(path).files if (path / name).exists()]
            destination.mkdir(parents=True)
            for name in (*names, INDEX):
                shutil.copyfile(path / name, destination / name)
    except OSError as error:
        raise BankError(f"{path} could not be copied to {destination}: {error.strerror or error}") from error


def _locked(folder: Path, wait_seconds: float) -> Any:
    from filelock import FileLock  # Slow to import, and reading a bank needs no lock.

    return FileLock(folder / LOCK, timeout=wait_seconds)


def _is_audio(name: str) -> bool:
    return name.startswith("audio-") and bool(OWN_FILE.fullmatch(name))


def _journal(path: Path) -> set[str]:
    with suppress(FileNotFoundError):
        return set((path / _JOURNAL).read_text(errors="replace").split())
    return set()


def _difference(before: Bank, after: Bank, title: str, renamed: Mapping[str, str]) -> Change:
    removed = {place: speaker for place, speaker in enumerate(before.speakers) if speaker not in after.speakers}
    added = tuple(speaker for speaker in after.speakers if speaker not in before.speakers)
    paths = [before.path / name for name in before.files - after.files]
    deleted = {path.name: path.read_bytes() for path in paths if path.is_file()}
    settings = None if before.gmm_settings == after.gmm_settings else before.gmm_settings
    return Change(before.path, title, renamed, removed, added, before.clip_files, before.derived, deleted, settings)


def _delete_unused(bank: Bank, journal: set[str]) -> None:
    """Removed voices, outdated models, and what a killed program left. A file in use waits for the next save."""
    used = bank.files
    for entry in bank.path.iterdir():
        name = entry.name
        with suppress(OSError):
            if name.startswith(_STAGING_PREFIX) and entry.is_dir() and not entry.is_symlink():
                _locked(entry, 0).acquire().lock.release()
                shutil.rmtree(entry, ignore_errors=True)
            elif OWN_FILE.fullmatch(name) and name not in used and (name in journal or not _is_audio(name)):
                entry.unlink()
    with suppress(OSError):
        if waiting := [name for name in journal - used if (bank.path / name).exists()]:
            (bank.path / _JOURNAL).write_text("\n".join(waiting))
        else:
            (bank.path / _JOURNAL).unlink()
