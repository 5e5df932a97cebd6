"""Telling a recording by its content, whatever its file is called and wherever it lies."""

import hashlib
from pathlib import Path

from msid_core.arrays import Floats

_BLOCK_BYTES = 1 << 16
_MOST_BLOCKS = 256
"""A larger file is sampled evenly, so that opening a long video doesn't read it twice."""
_DIGITS = 32


def file_fingerprint(path: Path, track: int) -> str:
    """The same for every copy of the file, and for any choice among the track's channels."""
    size = path.stat().st_size
    digest = hashlib.sha256(f"{size} {track}".encode())
    with path.open("rb") as file:
        for offset in range(0, size, max(_BLOCK_BYTES, size // _MOST_BLOCKS)):
            file.seek(offset)
            digest.update(file.read(_BLOCK_BYTES))
    return digest.hexdigest()[:_DIGITS]


def samples_fingerprint(samples: Floats) -> str:
    """For mono (samples,) that came from no file."""
    return hashlib.sha256(samples.data).hexdigest()[:_DIGITS]
