"""What the paper's method and the refined one each provide."""

from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias

from msid_core.answers.credible import Ranking
from msid_core.answers.evidence import Evidence
from msid_core.arrays import Floats, Ints
from msid_core.sound.frames import Frames

Verdict: TypeAlias = Literal["two", "one", "partial", "unknown", "no speech"]


@dataclass(frozen=True)
class PairScore:
    members: tuple[int, int]
    """Indices into the bank; the same one twice stands for one talker."""
    log_likelihood: float
    """The composite log likelihood, summed over the active frames."""
    composite_part: float
    classifier_part: float = 0.0

    @property
    def score(self) -> float:
        return self.composite_part + self.classifier_part


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    confidence: float
    """The chance that the answer is right."""
    level_difference_db: float | None = None
    """How much louder the best pair's first member is than its second, when they are two people."""


class Scorer(Protocol):
    """All but `classify` see only the evidence, of at least `MIN_ACTIVE_FRAMES` frames, so streams can use them too."""

    lookahead: int
    """Frames after a row that `classify` reads."""

    def classify(self, frames: Frames, rows: Ints) -> Floats | None:
        """(rows, outputs) for some of the cochleogram's rows. It doesn't depend on λ, γ or the gains."""

    def posteriors(self, evidence: Evidence) -> Floats:
        """(active, speakers)."""

    def pairs(self, evidence: Evidence, ranking: Ranking) -> list[PairScore]:
        """Best first. For a `partial` verdict, the known voice is the first member of the best pair."""

    def judge(self, evidence: Evidence, ranking: Ranking, pairs: list[PairScore]) -> Judgement: ...
