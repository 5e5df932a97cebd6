"""A bank on disk: a folder of files that never change, and an index that is replaced last."""

import io
import re
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from msid_core import limits
from msid_core.arrays import Floats
from msid_core.bank.bank import Bank, Speaker, clean_name
from msid_core.errors import BankError
from msid_core.files import read_document, write_document, write_file
from msid_core.gmm.model import VARIANCE_FLOOR_DB2, Gmm
from msid_core.methods.refined.refinement import Refinement
from msid_core.simd import LANES
from msid_core.sound.bandwidth import CORE_BAND
from msid_core.sound.channels import CHANNELS, Band

FORMAT_VERSION = 1
INDEX = "bank.json"

_LOCK = ".lock"
_STAGING_PREFIX = ".incoming-"
# An index can name, and a save can delete, only files of this form.
_OWN_FILE = re.compile(r"(model|audio|refined)-[0-9a-f]{32}\.[a-z0-9]{3,4}")
_LOCK_WAIT_SECONDS = 30
_MAX_ARRAY_FILE_BYTES = 256 << 20
_MAX_MEAN_DB = 1000


def is_bank(path: Path) -> bool:
    return (path / INDEX).is_file()


def open_bank(path: str | Path) -> Bank:
    """Read a bank's index and models. Nothing is written, and the audio isn't touched."""
    path = Path(path).absolute()
    path = path.parent if path.name == INDEX else path
    if not is_bank(path):
        raise BankError(f"{path} is not a bank: " + (f"it has no {INDEX}" if path.exists() else "it doesn't exist"))
    with read_document(path / INDEX, "bank", FORMAT_VERSION, BankError) as index:
        check_size(len(index["speakers"]))
        speakers = tuple(_read_speaker(path, entry) for entry in index["speakers"])
        if len({speaker.name for speaker in speakers}) < len(speakers):
            raise ValueError("two speakers have one name")
        refined = index["refined"]
        refinement = None if refined is None else Refinement.from_arrays(_read_arrays(path, refined), len(speakers))
        return Bank(path, speakers, refinement, refined, bool(index["synthetic"]))


def open_or_empty(path: Path) -> Bank:
    """The bank at `path`, or an empty one if a bank may be made there."""
    if is_bank(path) or (path.name == INDEX and path.is_file()):
        return open_bank(path)
    if path.exists() and not (path.is_dir() and all(entry.name.startswith(".") for entry in _foreign_files(path))):
        raise BankError(f"{path} exists and is not a bank; choose a new or empty folder")
    return Bank(path.absolute())


def check_size(speakers: int) -> None:
    if speakers > limits.MAX_SPEAKERS:
        raise BankError(f"A bank holds at most {limits.MAX_SPEAKERS} speakers, not {speakers}")


def _foreign_files(path: Path) -> list[Path]:
    return [entry for entry in path.iterdir() if not _OWN_FILE.fullmatch(entry.name)]


def _own(name: str) -> str:
    if not _OWN_FILE.fullmatch(name):
        raise ValueError(f"{name!r} is not the name of a bank's file")
    return name


def _read_speaker(path: Path, entry: dict[str, Any]) -> Speaker:
    arrays = _read_arrays(path, entry["model"])
    low, high = map(int, entry["band"])
    gmm = Gmm(arrays["weights"], arrays["means"], arrays["variances"], arrays["spectrum"], Band(low, high))
    count = len(gmm.weights)
    shapes = gmm.weights.shape, gmm.means.shape, gmm.variances.shape, gmm.spectrum.shape
    # The kernels trust these shapes.
    if shapes != ((count,), (count, CHANNELS), (count, CHANNELS), (CHANNELS,)) or count == 0 or count % LANES:
        raise ValueError(f"{entry['model']} has arrays of the wrong shape")
    extreme = max(np.abs(gmm.means).max(), np.abs(gmm.spectrum).max(), np.sqrt(np.abs(gmm.variances).max()))
    in_range = gmm.weights.min() > 0 and gmm.variances.min() >= VARIANCE_FLOOR_DB2 and extreme < _MAX_MEAN_DB
    if not (in_range and 0 <= low <= CORE_BAND.low and CORE_BAND.high <= high <= CHANNELS):
        raise ValueError(f"{entry['model']} has values out of range")
    audio = tuple(map(_own, entry["audio"]))
    return Speaker(clean_name(entry["name"]), gmm, float(entry["seconds"]), entry["model"], audio)


def _read_arrays(path: Path, name: str) -> dict[str, Floats]:
    try:
        with (path / _own(name)).open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            if archive.zip and sum(member.file_size for member in archive.zip.infolist()) > _MAX_ARRAY_FILE_BYTES:
                raise ValueError(f"{name} is larger than any model")
            arrays = {key: archive[key].astype(np.float32) for key in archive.files}
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, MemoryError) as error:
        raise ValueError(f"{name}: {error}") from error
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError(f"{name} holds values that aren't numbers")
    return arrays


class Edit:
    """New files wait in a private folder, so that slow work holds no lock and other edits leave them alone."""

    def __init__(self, path: Path, staging: Path) -> None:
        self._path = path
        self._staging = staging

    def add_file(self, kind: str, suffix: str, content: bytes) -> str:
        name = f"{kind}-{uuid.uuid4().hex}{suffix}"
        self.restore_file(name, content)
        return name

    def restore_file(self, name: str, content: bytes) -> None:
        write_file(self._staging / _own(name), content)

    def add_arrays(self, kind: str, arrays: Mapping[str, Any]) -> str:
        content = io.BytesIO()
        np.savez(content, **arrays)
        return self.add_file(kind, ".npz", content.getvalue())

    def add_gmm(self, gmm: Gmm) -> str:
        return self.add_arrays("model", {key: value for key, value in vars(gmm).items() if key != "band"})

    def commit(self, change: Callable[[Bank], Bank]) -> Bank:
        """Apply `change` to the bank as it is on disk now, which another program may have edited meanwhile."""
        with _locked(self._path, _LOCK_WAIT_SECONDS):
            bank = change(open_or_empty(self._path))
            check_size(len(bank.speakers))
            write_document(self._staging / INDEX, "bank", FORMAT_VERSION, _index(bank))
            for staged in (*self._staging.glob("*-*"), self._staging / INDEX):
                staged.replace(self._path / staged.name)
            _delete_unused(bank)
        return bank


@contextmanager
def editing(path: Path) -> Iterator[Edit]:
    bank = open_or_empty(path)
    if bank.synthetic:
        raise BankError("The demo bank can't be changed; enrol into a bank of your own")
    staging = bank.path / f"{_STAGING_PREFIX}{uuid.uuid4().hex}"
    try:
        bank.path.mkdir(parents=True, exist_ok=True)
        with _locked(bank.path, _LOCK_WAIT_SECONDS):
            staging.mkdir()
            in_use = _locked(staging, 0).acquire()
        with in_use:
            yield Edit(bank.path, staging)
    except TimeoutError as error:
        raise BankError(f"{bank.path} is being saved by another program; try again") from error
    except OSError as error:
        raise BankError(f"{bank.path} could not be saved: {error.strerror}") from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _locked(folder: Path, wait_seconds: float) -> Any:
    from filelock import FileLock  # Slow to import, and reading a bank needs no lock.

    return FileLock(folder / _LOCK, timeout=wait_seconds)


def _index(bank: Bank) -> dict[str, Any]:
    speakers = [
        {
            "name": speaker.name,
            "seconds": speaker.seconds,
            "band": [speaker.gmm.band.low, speaker.gmm.band.high],
            "model": speaker.model_file,
            "audio": speaker.audio_files,
        }
        for speaker in bank.speakers
    ]
    return {"synthetic": bank.synthetic, "refined": bank.refinement_file, "speakers": speakers}


def _delete_unused(bank: Bank) -> None:
    """Removed voices, outdated models, and whatever a killed program left behind."""
    used = bank.files
    for entry in bank.path.iterdir():
        if _OWN_FILE.fullmatch(entry.name) and entry.name not in used:
            entry.unlink()
        elif entry.name.startswith(_STAGING_PREFIX) and entry.is_dir() and not entry.is_symlink():
            with suppress(TimeoutError):
                _locked(entry, 0).acquire().lock.release()
                shutil.rmtree(entry, ignore_errors=True)
