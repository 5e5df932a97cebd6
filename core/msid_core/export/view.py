"""What is on screen beside the answer itself, so that a figure can show the same."""

from collections.abc import Sequence
from dataclasses import dataclass

from msid_core.answers.judgement import Pair, PairScore
from msid_core.corpus.mixing import Mix
from msid_core.corpus.truth import Mixture
from msid_core.errors import ParameterError
from msid_core.explain.palette import DISPLAY_RANGE_DB
from msid_core.timelines.spans import Span
from msid_core.timelines.timeline import Timeline

VIEWS = ("mixture", "evidence", "ownership", "sources", "frame", "timeline")


@dataclass(frozen=True, eq=False, kw_only=True)
class View:
    name: str = "mixture"
    mixture: Mixture | None = None
    """The truth, which is marked."""
    reference: Timeline | None = None
    """The true turns."""
    span: Span | None = None
    """The seconds in view; by default, all that the answer is about."""
    range_db: tuple[float, float] = DISPLAY_RANGE_DB
    """The cochleogram's colour scale."""
    pairs: Sequence[PairScore] = ()
    """As listed; by default, the answer's rivals, the leader with each candidate, and the true pair."""
    chosen_pair: Pair | None = None
    chosen_speaker: str | None = None
    pointer: float | None = None
    """The time of the frame to inspect; by default, that where λ caps most channels."""
    mix: Mix | None = None
    """The sources, if the sound was mixed here."""

    def __post_init__(self) -> None:
        if self.name not in VIEWS:
            raise ParameterError(f"The view must be one of {', '.join(VIEWS)}, not “{self.name}”")
