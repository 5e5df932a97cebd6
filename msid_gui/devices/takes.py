"""Takes go to disk as they are recorded, and stay there until the user saves or discards them."""

import struct
import time
import uuid
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from msid_core.arrays import Floats
from msid_gui.places import user_file

# Sun AU, because its header may leave the length unknown: the file is whole after every write.
_HEADER = struct.Struct(">4s5I")
_UNKNOWN_LENGTH = 0xFFFFFFFF
_FLOAT32 = 6  # The format's code for this encoding.


class Take:
    def __init__(self, rate: int) -> None:
        self.path = user_file("takes") / f"{time.strftime('Take %Y-%m-%d %H.%M.%S')} {uuid.uuid4().hex[:4]}.au"
        self.path.parent.mkdir(exist_ok=True)
        self._in_use = _lock(self.path)
        self._in_use.acquire()
        self._file = self.path.open("xb")
        self._file.write(_HEADER.pack(b".snd", _HEADER.size, _UNKNOWN_LENGTH, _FLOAT32, rate, 1))

    def write(self, samples: Floats) -> None:
        self._file.write(samples.astype(">f4").tobytes())
        self._file.flush()

    def close(self) -> None:
        # On a full disk, closing fails again on the block that `write` has already reported.
        with suppress(OSError):
            self._file.close()
        self._in_use.release()


def unsaved_takes() -> list[Path]:
    """Newest first, without any that a running copy is still recording."""
    finished = []
    for path in sorted(user_file("takes").glob("*.au"), reverse=True):
        with suppress(TimeoutError), _lock(path):
            finished.append(path)
    return finished


def is_take(path: Path | None) -> bool:
    return path is not None and path.parent == user_file("takes")


def discard(path: Path) -> None:
    path.unlink(missing_ok=True)
    path.with_suffix(".lock").unlink(missing_ok=True)


def _lock(path: Path) -> FileLock:
    return FileLock(path.with_suffix(".lock"), timeout=0)
