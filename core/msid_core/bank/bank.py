"""A bank in memory. It never changes: an edit returns a new one."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msid_core import limits
from msid_core.answers.judgement import Scorer
from msid_core.errors import BankError
from msid_core.gmm.model import Gmm
from msid_core.gmm.models import Models
from msid_core.methods.paper.method import PaperScorer
from msid_core.methods.refined.refinement import Refinement
from msid_core.names import one_spelling
from msid_core.parameters import Method


@dataclass(frozen=True, eq=False)
class Speaker:
    name: str
    gmm: Gmm
    seconds: float
    """Active speech in the enrolment recordings."""
    model_file: str
    audio_files: tuple[str, ...]
    """Names inside the bank's folder."""


@dataclass(frozen=True, eq=False)
class Bank:
    path: Path
    speakers: tuple[Speaker, ...] = ()
    refinement: Refinement | None = None
    refinement_file: str | None = None
    synthetic: bool = False
    """True for the shipped demo voices, which can't be edited."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(speaker.name for speaker in self.speakers)

    @property
    def files(self) -> set[str]:
        """The names of all that the index refers to."""
        own = {name for speaker in self.speakers for name in (speaker.model_file, *speaker.audio_files)}
        return own | {self.refinement_file} if self.refinement_file else own

    @cached_property
    def models(self) -> Models:
        return Models([speaker.gmm for speaker in self.speakers])

    def speaker(self, name: str) -> Speaker:
        if name not in self.names:
            raise BankError(f"{self.path} has no speaker “{name}”")
        return self.speakers[self.names.index(name)]

    def audio_paths(self, speaker: Speaker) -> list[Path]:
        return [self.path / name for name in speaker.audio_files]

    def answering_method(self, asked: Method) -> Method:
        return asked if self.refinement else "paper"

    def scorer(self, method: Method) -> Scorer:
        return self.refinement if self.refinement and method == "refined" else PaperScorer()


def clean_name(name: str) -> str:
    """The name as a bank stores it. One that it can't store raises `BankError`."""
    cleaned = one_spelling(name)
    if not 1 <= len(cleaned) <= limits.MAX_NAME_LENGTH:
        raise BankError(f"A speaker's name needs 1 to {limits.MAX_NAME_LENGTH} characters")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in cleaned):
        raise BankError(f"The name {cleaned!a} holds a character that isn't text")
    return cleaned


def natural_order(text: str) -> list[int | str]:
    """A sort key that puts s2 before s10."""
    return [int(part) if index % 2 else part.casefold() for index, part in enumerate(re.split(r"(\d+)", text))]
