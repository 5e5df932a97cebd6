"""The ways of scoring a folder: which files count, and what must be right in them."""

from dataclasses import dataclass

from msid_core.corpus.truth import Mixture
from msid_core.errors import ParameterError

TWO_TALKERS = ("SG", "DG", "SG/DG")


@dataclass(frozen=True, kw_only=True)
class Measure:
    """One score."""

    name: str
    title: str
    explanation: str
    axis: str
    """What its percentage is of, for a chart."""
    judges_verdict: bool = False
    """Whether the verdict must be right as well as the best guess."""
    two_talkers_only: bool = False
    counts_strangers: bool = False
    averages_over_tmrs: bool = False
    """Whether files without a TMR stay out of the overall figure, as long as any file has one."""

    def covers(self, mixture: Mixture, has_stranger: bool) -> bool:
        if not mixture.talkers or (has_stranger and not self.counts_strangers):
            return False
        return mixture.condition in TWO_TALKERS or not self.two_talkers_only


HEADLINE = Measure(
    name="headline",
    title="As shown, all files",
    explanation="Every file with a truth. Its headline must name exactly who is there, "
    "and call anyone outside the bank an unknown voice.",
    axis="Right as shown, all files (%)",
    judges_verdict=True,
    counts_strangers=True,
)
SHOWN = Measure(
    name="shown",
    title="As shown, two talkers",
    explanation="Files of two different enrolled talkers. The headline must name exactly those two.",
    axis="Right as shown, two talkers (%)",
    judges_verdict=True,
    two_talkers_only=True,
)
STRICT = Measure(
    name="strict",
    title="Strict score",
    explanation="Files of two different enrolled talkers. The best guess must be those two, whatever the headline.",
    axis="Strict score (%)",
    two_talkers_only=True,
)
PAPER = Measure(
    name="paper",
    title="Paper score",
    explanation="Files of enrolled talkers. The best guess must hold every true talker, as the paper counts.",
    axis="Paper score (%)",
    averages_over_tmrs=True,
)
MEASURES = {measure.name: measure for measure in (HEADLINE, SHOWN, STRICT, PAPER)}


def measure_named(name: str) -> Measure:
    if name not in list(MEASURES):
        raise ParameterError(f"The score must be one of {', '.join(MEASURES)}, not “{name}”")
    return MEASURES[name]
