"""Reading the enrolment recordings that a bank keeps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from pathlib import Path
from typing import overload

from msid_core.bank.bank import Bank
from msid_core.sound.activity import mean_level
from msid_core.sound.channels import Band
from msid_core.sound.frames import Frames
from msid_core.sound.recording import Recording


@dataclass(frozen=True)
class Clip:
    """One enrolment recording.

    Attributes:
        file: Its name inside the bank, by which `remove_clip` and `move_clip` know it.
        path: Where to read it.
        seconds: Its length.
    """

    file: str
    path: Path
    seconds: float


class LazyRecordings(Sequence[Recording]):
    """Files that are decoded only when they are read, and then kept."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._load = cache(Recording.load)

    def __len__(self) -> int:
        return len(self._paths)

    @overload
    def __getitem__(self, index: int) -> Recording: ...
    @overload
    def __getitem__(self, index: slice) -> list[Recording]: ...
    def __getitem__(self, index: int | slice) -> Recording | list[Recording]:
        if isinstance(index, slice):
            return [self._load(path) for path in self._paths[index]]
        return self._load(self._paths[index])


def list_clips(bank: Bank | str | Path, name: str) -> list[Clip]:
    """List a speaker's enrolment recordings, oldest first. Each is decoded to measure it.

    Raises:
        BankError: The bank has no such speaker.
        AudioError: A clip can't be read.
    """
    from msid_core.bank.index import as_bank  # Opening a bank may read its clips, so that module imports this one.

    opened = as_bank(bank)

    def clip(path: Path) -> Clip:
        return Clip(path.name, path, opened.remember(path, lambda: Recording.load(path).seconds))

    return [clip(path) for path in opened.audio_paths(opened.speaker(name))]


def read_speech(paths: Iterable[Path]) -> list[Frames]:
    """One speaker's clips, ready for training."""
    return on_one_level([Recording.load(path).frames() for path in paths])


def on_one_level(speech: list[Frames]) -> list[Frames]:
    """Levels measured on different bands differ, so measure them all on the band that they share."""
    shared = reduce(Band.__and__, (frames.band for frames in speech), Band())
    return [
        frames
        if frames.band == shared
        else replace(frames, level=mean_level(frames.cochleogram[frames.active], shared))
        for frames in speech
    ]
