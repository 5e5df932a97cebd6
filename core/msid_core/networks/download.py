"""Getting the segmentation model, which is someone else's and so doesn't ship with msid."""

import hashlib
import os
import threading
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msid_core.errors import FileError
from msid_core.files import cache_folder, write_file
from msid_core.parallel import Progress, no_progress

SETTING = "MSID_SEGMENTATION_MODEL"
"""The environment variable that names a local copy. `off` does without the model."""
WITHOUT_MODEL = (
    "The segmentation model isn't downloaded, so turns and overlap come from msid's own network and are less exact."
)
MISSING_NOTE = f"{WITHOUT_MODEL} Run “msid download” to try again."

_REPOSITORY = "onnx-community/pyannote-segmentation-3.0"
_FILE = "onnx/model.onnx"
_REVISION = "733a93b6473d019a773298e08cefa686894b1854"
_SHA256 = "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25"
_BYTES = 5_986_908

_STALL_SECONDS = 30
"""A download is given up when nothing has arrived for this long. It has no limit on its total time."""
_UNASKED_STALL_SECONDS = 3
"""The same, for a download that an answer is waiting for."""
_RETRY_SECONDS = 3600

_first_need = threading.Lock()
_failed_at: dict[Path, float] = {}
"""The times of failure markers that couldn't be written, as in a full or read-only cache."""


def is_turned_off() -> bool:
    return os.environ.get(SETTING) == "off"


def installed_model() -> Path | None:
    """The model's file, if an undamaged one is on this computer."""
    if is_turned_off():
        return None
    if _is_intact(_own_copy()):
        return _own_copy()
    if not (named := os.environ.get(SETTING)):
        return None
    try:
        return install_model(named)
    except FileError:
        if _is_intact(Path(named)):  # Only the cache is at fault, so use the file where it is.
            return Path(named)
        raise


def model_on_first_need(progress: Progress = no_progress) -> Path | None:
    """The model's file, downloaded now unless that stalls. After a failure, no answer waits for it for an hour."""
    with _first_need:
        if installed_model() is None and not is_turned_off() and not _failed_recently():
            try:
                _download(progress, _UNASKED_STALL_SECONDS)
            except FileError:
                _note_failure()
        return installed_model()


def download_model(progress: Progress = no_progress) -> Path:
    """Get the segmentation model (6 MB) from huggingface.co, unless an undamaged copy is here. Nothing else is sent.

    Returns:
        Its file.

    Raises:
        FileError: It couldn't be downloaded or saved.
    """
    if _is_intact(_own_copy()):
        return _own_copy()
    return installed_model() or _download(progress, _STALL_SECONDS)


def install_model(path: str | Path) -> Path:
    """Use a local copy of the segmentation model from now on, as on a computer with no network.

    Raises:
        FileError: The file can't be read, or is not that model.
    """
    try:
        content = _read(Path(path))
    except OSError as error:
        raise FileError(f"{path}, named as the segmentation model: {error.strerror}") from error
    if not _is_model(content):
        raise FileError(f"{path} is not the segmentation model: {_FILE} of {_REPOSITORY} at revision {_REVISION[:8]}")
    return _keep(content)


def _own_copy() -> Path:
    return cache_folder() / f"segmentation-{_REVISION[:8]}.onnx"


def _read(path: Path) -> bytes:
    """Enough of a file to tell whether it is the model."""
    with path.open("rb") as file:
        return file.read(_BYTES + 1)


def _is_model(content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == _SHA256


def _is_intact(path: Path) -> bool:
    try:
        status = path.stat()
        return status.st_size == _BYTES and _holds_model(path, status.st_mtime_ns, status.st_ctime_ns)
    except OSError:
        return False


@lru_cache(maxsize=4)
def _holds_model(path: Path, *file_times: int) -> bool:
    """Live mode asks many times a second, so a file is read again only when its times change."""
    return _is_model(_read(path))


def _keep(content: bytes) -> Path:
    write_file(_own_copy(), content, overwrite=True)
    _failed_at.pop(_failure_marker(), None)
    with suppress(OSError):
        _failure_marker().unlink()
    return _own_copy()


def _failure_marker() -> Path:
    return _own_copy().with_suffix(".failed")


def _note_failure() -> None:
    try:
        write_file(_failure_marker(), b"", overwrite=True)
    except FileError:
        _failed_at[_failure_marker()] = time.time()


def _failed_recently() -> bool:
    marker = _failure_marker()
    failed_at = _failed_at.get(marker, 0.0)
    with suppress(OSError):
        failed_at = max(failed_at, marker.stat().st_mtime)
    return abs(time.time() - failed_at) < _RETRY_SECONDS


def _download(progress: Progress, stall_seconds: float) -> Path:
    """Only bytes that pass the checksum are stored, so a bad transfer can't affect the next."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_url, try_to_load_from_cache  # Slow to import.

    from msid_core.networks.transfer import receive

    with suppress(OSError):
        shared = try_to_load_from_cache(_REPOSITORY, _FILE, revision=_REVISION)
        if isinstance(shared, str) and _is_intact(Path(shared)):
            return install_model(shared)
    try:
        url = hf_hub_url(_REPOSITORY, _FILE, revision=_REVISION)
        content = receive(url, _BYTES, stall_seconds, lambda done: progress(done, "Downloading the segmentation model"))
        if not _is_model(content):
            raise ConnectionError("it arrived damaged")
    except ConnectionError as error:
        raise FileError(
            f"The segmentation model could not be downloaded from huggingface.co ({error}). "
            f"Check the network and try again, or name a copy of it in {SETTING}."
        ) from error
    return _keep(content)
