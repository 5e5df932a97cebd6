"""Writing that leaves the earlier file whole if it fails, the cache folder, and versioned JSON documents."""

import json
import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msid_core.errors import FileError, MsidError


@contextmanager
def replacing(path: Path, *, overwrite: bool = False) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` once it is safely on disk."""
    if not overwrite:
        refuse_existing(path)
    draft = _draft_in(path.parent)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"{path} could not be saved: {error.strerror}") from error


def write_file(path: Path, content: bytes, *, overwrite: bool = False) -> None:
    with replacing(path, overwrite=overwrite) as draft:
        draft.write_bytes(content)


def can_write_in(folder: Path) -> bool:
    """Whether a file can be made there. Only trying tells: on Windows, `os.access` calls every folder writable."""
    probe = _draft_in(folder)
    try:
        probe.touch(exist_ok=False)
        probe.unlink(missing_ok=True)
    except OSError:
        return False
    return True


def _draft_in(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex}.tmp"


def cache_folder() -> Path:
    """The user's folder for files that can be made or fetched again. MSID_HOME moves it."""
    from platformdirs import user_cache_path  # Few runs need it.

    home = os.environ.get("MSID_HOME")
    return Path(home, "cache") if home else user_cache_path("msid", appauthor=False)


@contextmanager
def writing_temporary_files() -> Iterator[None]:
    """Report a failed write as a fault of the system's temporary folder."""
    try:
        yield
    except OSError as error:
        folder = f"the temporary folder {tempfile.tempdir}" if tempfile.tempdir else "a temporary folder"
        raise FileError(
            f"Long sound is kept in {folder}, which can't take it: {error.strerror}. "
            "Free some space there, or name another folder in TMPDIR."
        ) from error


def refuse_existing(*paths: Path) -> None:
    for path in paths:
        if path.exists():
            raise FileError(f"{path} already exists; choose another name, or ask to overwrite it")


def write_document(path: Path, kind: str, version: int, content: dict[str, Any], *, overwrite: bool = True) -> None:
    document = {"format": f"msid {kind}", "version": version, **content}
    write_file(path, json.dumps(document, indent=1, allow_nan=False).encode(), overwrite=overwrite)


@contextmanager
def read_document(path: Path, kind: str, version: int, error: type[MsidError] = FileError) -> Iterator[dict[str, Any]]:
    """Yield a document's content. A missing or ill-typed value met inside the block is reported as damage."""
    try:
        document = json.loads(path.read_bytes())
        if document["format"] != f"msid {kind}":
            raise error(f"{path} is not a msid {kind} file")
        if not isinstance(document["version"], int | float):
            raise ValueError("its version is not a number")
        if document["version"] > version:
            raise error(f"{path} was saved by a newer msid ({kind} format {document['version']}); update msid")
        yield document
    except OSError as cause:
        raise error(f"{cause.filename or path}: {cause.strerror}") from cause
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError) as cause:
        detail = f"it has no {cause}" if isinstance(cause, KeyError) else cause
        raise error(f"{path}: this {kind} file is damaged ({detail})") from cause
