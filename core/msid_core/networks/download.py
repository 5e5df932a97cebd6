"""Getting the segmentation model, which is someone else's and so doesn't ship with msid."""

import hashlib
import os
import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

from msid_core.errors import FileError
from msid_core.files import cache_folder, write_file
from msid_core.parallel import Progress, no_progress

SETTING = "MSID_SEGMENTATION_MODEL"
"""The environment variable that names a local copy. `off` does without the model."""
WITHOUT_MODEL = (
    "The segmentation model isn't downloaded, so turns and overlap come from msid's own network and are less exact."
)
MISSING_NOTE = f"{WITHOUT_MODEL} Run “msid download” to try again."

_REPOSITORY, _FILE = "onnx-community/pyannote-segmentation-3.0", "onnx/model.onnx"
_REVISION = "733a93b6473d019a773298e08cefa686894b1854"
_SHA256, _BYTES = "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25", 5_986_908
_UNASKED_PATIENCE_SECONDS, _PATIENCE_SECONDS = 3, 30
_RETRY_SECONDS = 3600

_first_need = threading.Lock()


def is_turned_off() -> bool:
    return os.environ.get(SETTING) == "off"


def installed_model() -> Path | None:
    """The model's file, if it is on this computer."""
    if is_turned_off():
        return None
    if (named := os.environ.get(SETTING)) and not _own_copy().is_file():
        install_model(Path(named))
    return _own_copy() if _own_copy().is_file() else None


def model_on_first_need(progress: Progress = no_progress) -> Path | None:
    """The model's file, downloaded now if that begins promptly. After a failure, no answer waits for it for an hour."""
    with _first_need:
        if installed_model() is None and not is_turned_off():
            failed = _own_copy().with_suffix(".failed")
            if not failed.is_file() or abs(time.time() - failed.stat().st_mtime) > _RETRY_SECONDS:
                try:
                    _download(progress, _UNASKED_PATIENCE_SECONDS)
                except FileError:
                    with suppress(FileError):
                        write_file(failed, b"", overwrite=True)
        return installed_model()


def download_model(progress: Progress = no_progress) -> Path:
    """Get the segmentation model (6 MB) from huggingface.co, unless it is already here. Nothing else is sent.

    Returns:
        Its file.

    Raises:
        FileError: It couldn't be downloaded or saved.
    """
    return installed_model() or _download(progress, _PATIENCE_SECONDS)


def install_model(path: str | Path) -> Path:
    """Use a local copy of the segmentation model from now on, as on a computer with no network.

    Raises:
        FileError: The file can't be read, or is not that model.
    """
    try:
        with Path(path).open("rb") as file:
            content = file.read(_BYTES + 1)
    except OSError as error:
        raise FileError(f"{path}, named as the segmentation model: {error.strerror}") from error
    if hashlib.sha256(content).hexdigest() != _SHA256:
        raise FileError(f"{path} is not the segmentation model: {_FILE} of {_REPOSITORY} at revision {_REVISION[:8]}")
    write_file(_own_copy(), content, overwrite=True)
    return _own_copy()


def _own_copy() -> Path:
    return cache_folder() / f"segmentation-{_REVISION[:8]}.onnx"


def _download(progress: Progress, patience_seconds: float) -> Path:
    """On a thread that can be left behind, since the client retries a dead network for a long time."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    received, moved_at = 0, time.monotonic()
    fetched: Future[Any] = Future()

    class Counter(tqdm):
        def __init__(self, *_: object, **__: object) -> None:
            super().__init__(disable=True)

        def update(self, n: int = 1) -> None:
            nonlocal received, moved_at
            received, moved_at = received + n, time.monotonic()

    def fetch() -> None:
        try:
            fetched.set_result(hf_hub_download(_REPOSITORY, _FILE, revision=_REVISION, token=False, tqdm_class=Counter))
        except Exception as error:
            fetched.set_exception(error)

    threading.Thread(target=fetch, name="msid-download", daemon=True).start()
    while not wait([fetched], 0.1).done and time.monotonic() - moved_at < patience_seconds:
        progress(min(received / _BYTES, 1), "Downloading the segmentation model")
    if not fetched.done() or fetched.exception():
        raise FileError(
            "The segmentation model could not be downloaded from huggingface.co. Check the network, "
            f"or name a copy of it in {SETTING}."
        ) from (fetched.exception() if fetched.done() else None)
    return install_model(fetched.result())
