"""The trained refined method."""

from collections.abc import Mapping, Sequence

from msid_core.arrays import Floats
from msid_core.bank.gmm import Gmm
from msid_core.parallel import Progress
from msid_core.scoring.paper import PaperScorer
from msid_core.sound.frames import Frames
from collections.abc import Iterable


class Refinement(PaperScorer):
    def to_arrays(self) -> dict[str, Floats]:
        return {}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats], speakers: int) -> "Refinement":
        return cls()


def train_refinement(
    voices: Iterable[Sequence[Frames]], gmms: Sequence[Gmm], progress: Progress, *, seed: int = 0
) -> Refinement:
    return Refinement()
