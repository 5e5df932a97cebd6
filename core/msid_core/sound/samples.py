"""Storage for a recording's samples."""

import io
import os
import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from msid_core.arrays import Floats
from msid_core.files import writing_temporary_files

_SAMPLE_BYTES = 4
_IN_MEMORY_BYTES = 32 << 20
_READ_BYTES = 1 << 30


class SampleStore:
    """Mono float32 that one thread appends to while others read. Past 32 MB it moves to a temporary file."""

    def __init__(self, samples: Floats | None = None) -> None:
        self._file: IO[bytes] = io.BytesIO()
        self._lock = threading.Lock()
        self._count = 0
        if samples is not None:
            self.append(samples)

    def __len__(self) -> int:
        return self._count

    def __reduce__(self) -> tuple[Callable[[Floats], SampleStore], tuple[Floats]]:
        return SampleStore, (self.read(0, len(self)),)

    def append(self, samples: Floats) -> None:
        with self._lock, writing_temporary_files():
            if isinstance(self._file, io.BytesIO) and (self._count + len(samples)) * _SAMPLE_BYTES > _IN_MEMORY_BYTES:
                file = TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, _discard, file)
                file.write(self._file.getvalue())
                file.flush()
                self._file = file
            self._file.seek(self._count * _SAMPLE_BYTES)
            self._file.write(np.ascontiguousarray(samples, np.float32).data)
            self._file.flush()
            self._count += len(samples)

    def read(self, first: int, last: int) -> Floats:
        """(last − first,), which must not be written to."""
        start, stop = first * _SAMPLE_BYTES, last * _SAMPLE_BYTES
        parts = (self._bytes(at, min(stop - at, _READ_BYTES)) for at in range(start, stop, _READ_BYTES))
        return np.frombuffer(b"".join(parts), np.float32)

    def _bytes(self, offset: int, size: int) -> bytes:
        if sys.platform != "win32" and not isinstance(self._file, io.BytesIO):
            # Forked processes share a file's position, so this read must not depend on it.
            return os.pread(self._file.fileno(), size, offset)
        with self._lock:
            self._file.seek(offset)
            return self._file.read(size)


def _discard(file: IO[bytes]) -> None:
    # On a full disk, closing fails again on the block that `append` has already reported.
    with suppress(OSError):
        file.close()
