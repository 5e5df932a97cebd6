"""The user's cache of derived files that a bank couldn't take. They last no longer than the clips behind them."""

from collections.abc import Collection, Set
from contextlib import suppress
from pathlib import Path

from msid_core.bank.model_files import cache_path
from msid_core.errors import FileError
from msid_core.files import write_file

_CLIP_LIST = ".clips"
"""Beside each file, one with this suffix names the clips that it was made from."""


def keep_in_cache(name: str, content: bytes, clips: Collection[Path]) -> None:
    """A cache that can't be written only costs time, so that is no error."""
    path = cache_path(name)
    with suppress(FileError):
        write_file(path.with_suffix(_CLIP_LIST), "\n".join(clip.name for clip in clips).encode(), overwrite=True)
        write_file(path, content, overwrite=True)
    # Someone may have been removed while the file was being made.
    purge_cache({clip.name for clip in clips if not clip.exists()})


def purge_cache(clips: Set[str]) -> None:
    """Delete what was made from any of these clips, and any file that doesn't say what it was made from."""
    for path in cache_path("").glob("*.npz") if clips else ():
        listing = path.with_suffix(_CLIP_LIST)
        with suppress(OSError):
            if not listing.exists() or clips & set(listing.read_text(errors="replace").split()):
                path.unlink()
                listing.unlink()
