"""Finding the audio files in a folder."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

AUDIO_SUFFIXES = frozenset(
    {".wav", ".wave", ".rf64", ".w64", ".bwf", ".flac", ".ogg", ".oga", ".opus", ".mp3"}
    | {".aif", ".aiff", ".aifc", ".au", ".snd", ".caf", ".sph", ".nist"}
    | {".m4a", ".mp4", ".webm", ".aac", ".mov", ".mkv", ".3gp", ".amr", ".wma"}
)
"""Files with these are listed unopened, so that a broken one is reported with its cause when it is read."""

_BANK_FILE = re.compile(r"bank\.json|model-[0-9a-f]{32}\.npz")
_MOST_NAMED = 10


def find_audio(
    folder: Path, skipped: Callable[[str], None] | None = None, *, expected: Callable[[Path], bool] = lambda _: False
) -> list[Path]:
    """The files that hold audio, at any depth and through links, sorted. Hidden ones such as `._a.wav` are ignored.

    `skipped` is told of banks, unreadable folders and other files, except for those that the caller `expected`.
    """
    tell = skipped or (lambda message: None)
    found: list[Path] = []
    others: dict[str, list[Path]] = defaultdict(list)
    visited = set()
    for place, folders, names in os.walk(
        folder, onerror=lambda error: tell(f"{error.filename}: {error.strerror}"), followlinks=True
    ):
        real, below = os.path.realpath(place), sorted(name for name in folders if not is_hidden(name))
        folders.clear()
        if real in visited:
            continue
        visited.add(real)
        if _has_bank_files(names):
            tell(f"{place}: it is a bank, not a folder of speech")
            continue
        folders += below
        for path in (Path(place, name) for name in sorted(names) if not is_hidden(name)):
            if _is_audio(path):
                found.append(path)
            elif not expected(path):
                others[path.suffix.lower()].append(path)
    for suffix, paths in others.items():
        for path in paths[:_MOST_NAMED]:
            tell(f"{path}: it holds no audio")
        if len(paths) > _MOST_NAMED:
            tell(f"{len(paths) - _MOST_NAMED} more {suffix or 'such'} files in {folder}: they hold no audio")
    return sorted(found, key=str)


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def holds_bank_files(folder: Path) -> bool:
    """Whether a folder is a bank, even one that has lost its index."""
    return _has_bank_files(next(os.walk(folder), ("", [], []))[2])


def _has_bank_files(names: Iterable[str]) -> bool:
    return any(map(_BANK_FILE.fullmatch, names))


def _is_audio(path: Path) -> bool:
    # Opening a named pipe would wait for ever.
    if not os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises when access is denied)
        return False
    if path.suffix.lower() in AUDIO_SUFFIXES:
        return True
    from msid_core.sound.decoding import holds_audio  # PyAV is slow to import.

    return holds_audio(path)
