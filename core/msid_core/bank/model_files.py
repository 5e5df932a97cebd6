"""The arrays of a bank's models and derived files, and the user's cache of those that a bank couldn't take."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from msid_core.bank.bank import Arrays
from msid_core.files import cache_folder
from msid_core.gmm.model import GMM_VERSION, Gmm
from msid_core.parameters import GmmSettings
from msid_core.sound.channels import CHANNELS, Band

_MAX_FILE_BYTES = 256 << 20
_MAX_MEAN_DB = 1000


def read_arrays(path: Path) -> Arrays | None:
    """A file's arrays as float32, or None if it is missing, damaged or larger than any model."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            if archive.zip and sum(member.file_size for member in archive.zip.infolist()) > _MAX_FILE_BYTES:
                return None
            arrays = as_stored(archive)
    except OSError, ValueError, TypeError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, MemoryError:
        return None
    return arrays if all(np.isfinite(array).all() for array in arrays.values()) else None


def as_stored(arrays: Mapping[str, Any]) -> Arrays:
    return {key: np.asarray(array).astype(np.float32) for key, array in arrays.items()}


def arrays_bytes(arrays: Mapping[str, Any]) -> bytes:
    content = io.BytesIO()
    np.savez(content, **arrays)
    return content.getvalue()


def gmm_bytes(gmm: Gmm) -> bytes:
    arrays = {key: value for key, value in vars(gmm).items() if isinstance(value, np.ndarray)}
    return arrays_bytes({**arrays, "version": GMM_VERSION})


def read_gmm(path: Path, band: Band, settings: GmmSettings) -> Gmm | None:
    """None if the file is missing, damaged or of another version."""
    arrays = read_arrays(path) or {}
    count = np.size(arrays.get("weights", ()))
    shapes = {"weights": (count,), "means": (count, CHANNELS), "variances": (count, CHANNELS), "spectrum": (CHANNELS,)}
    # The kernels trust these shapes.
    if count == 0 or any(key not in arrays or arrays[key].shape != shapes[key] for key in shapes):
        return None
    gmm = Gmm(**{key: arrays[key] for key in shapes}, band=band, settings=settings)
    extreme = max(np.abs(gmm.means).max(), np.abs(gmm.spectrum).max(), np.sqrt(np.abs(gmm.variances).max()))
    floor = np.float32(settings.variance_floor)
    in_range = gmm.weights.min() > 0 and gmm.variances.min() >= floor and extreme < _MAX_MEAN_DB
    return gmm if in_range and np.array_equal(arrays.get("version", 1), GMM_VERSION) else None


def cache_path(name: str) -> Path:
    """Where a file made for a read-only bank is kept."""
    return cache_folder() / "derived" / name
