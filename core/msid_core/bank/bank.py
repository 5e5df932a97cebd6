"""A bank in memory. It never changes: an edit returns a new one."""

import reprlib
import threading
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from msid_core.arrays import Floats
from msid_core.bank.origin import Origin
from msid_core.checks import wrong_type
from msid_core.errors import BankError
from msid_core.gmm.model import Gmm
from msid_core.gmm.models import Models
from msid_core.names import one_spelling
from msid_core.parameters import GmmSettings

type Arrays = Mapping[str, Floats]


@dataclass(frozen=True, eq=False)
class Derived:
    """A file that a method made from the bank's clips, and can make again."""

    method: str
    kind: str
    """Which of the method's files it is."""
    version: int
    file: str
    arrays: Arrays | None = field(repr=False)
    """None when the file is missing or damaged."""


@dataclass(frozen=True, eq=False)
class Speaker:
    """One enrolled person. Files are named as they are inside the bank's folder."""

    name: str
    gmm: Gmm = field(repr=False)
    seconds: float
    """Active speech in the clips."""
    model_file: str
    audio_files: tuple[str, ...]
    derived: tuple[Derived, ...] = ()
    """Made from this speaker's clips alone, so they outlast renames and changes to other speakers."""
    ids: tuple[str, ...] = field(kw_only=True)
    """Who this is, whatever they are called: their own id, then those of anyone found to be the same person."""
    origins: Mapping[str, Origin] = field(default_factory=dict, kw_only=True, repr=False)
    """By audio file. Clips that were enrolled before format 3 have none."""

    @property
    def id(self) -> str:
        return self.ids[0]


@dataclass(frozen=True, eq=False)
class Bank:
    """Enrolled speakers: their names, their clips, and files derived from the clips. Get one from `open_bank`.

    A function that takes a bank also takes its path, and the other way round.

    Attributes:
        path: The bank's folder.
        speakers: In the order of every speaker axis.
        derived: Files made from all the clips together. Any change to the clips drops them.
        synthetic: True for the shipped demo voices, which can't be edited.
        gmm_settings: How every speaker's GMM is trained.
    """

    path: Path
    speakers: tuple[Speaker, ...] = ()
    derived: tuple[Derived, ...] = ()
    synthetic: bool = False
    gmm_settings: GmmSettings = field(default_factory=GmmSettings)
    _locks: dict[Hashable, threading.Lock] = field(default_factory=dict, init=False, repr=False)
    _remembered: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Bank, tuple(getattr(self, each.name) for each in fields(self) if each.init)

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        names = reprlib.repr(list(self.names))
        return f"<Bank {self.path.name}: {len(self.speakers)} speakers {names}, {self.gmm_settings}>"

    @property
    def components(self) -> int:
        """The number of Gaussians that it gives a speaker."""
        return self.gmm_settings.components

    @property
    def variance_floor(self) -> float:
        """The least variance of its Gaussians, in dB²."""
        return self.gmm_settings.variance_floor

    def rows(self) -> list[dict[str, object]]:
        """A dict for each speaker: `speaker`, `clips`, `seconds` of speech and `components`."""
        return [
            {"speaker": s.name, "clips": len(s.audio_files), "seconds": s.seconds, "components": len(s.gmm.weights)}
            for s in self.speakers
        ]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The speakers' names."""
        return tuple(speaker.name for speaker in self.speakers)

    @cached_property
    def by_id(self) -> Mapping[str, Speaker]:
        return {each: speaker for speaker in self.speakers for each in speaker.ids}

    @property
    def clip_files(self) -> tuple[tuple[str, ...], ...]:
        """Each speaker's audio files. Files never change, so banks that agree on this hold the same speech."""
        return tuple(speaker.audio_files for speaker in self.speakers)

    @property
    def all_derived(self) -> list[Derived]:
        return [*self.derived, *(each for speaker in self.speakers for each in speaker.derived)]

    @property
    def files(self) -> set[str]:
        """The names of the files that the bank consists of, apart from its index."""
        own = {name for speaker in self.speakers for name in (speaker.model_file, *speaker.audio_files)}
        return own | {each.file for each in self.all_derived}

    @cached_property
    def models(self) -> Models:
        return Models([speaker.gmm for speaker in self.speakers])

    def index(self, name: str) -> int:
        """A speaker's place in `speakers`. An unknown name raises `BankError`."""
        if not isinstance(name, str):
            raise wrong_type("A speaker's name", "text", name)
        if one_spelling(name) not in self.names:
            raise BankError(f"{self.path} has no speaker “{name}”")
        return self.names.index(one_spelling(name))

    def speaker(self, name: str) -> Speaker:
        """The speaker of that name. An unknown name raises `BankError`."""
        return self.speakers[self.index(name)]

    def audio_paths(self, speaker: Speaker) -> list[Path]:
        return [self.path / name for name in speaker.audio_files]

    def remember[Value](self, key: Hashable, make: Callable[[], Value]) -> Value:
        """`make()`, computed once in this bank's life however many threads ask."""
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._remembered:
                self._remembered[key] = make()
        value: Value = self._remembered[key]
        return value
