"""What each stage found, by name."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from msid_core.answers.answer import Answer
from msid_core.answers.credible import Ranking, rank_conventionally
from msid_core.answers.evidence import Evidence
from msid_core.answers.judgement import PairScore
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Floats
from msid_core.parameters import MethodName, Parameters
from msid_core.sound.frames import Frames
from msid_core.timelines.summary import Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Candidate:
    """One of stage one's best speakers.

    Attributes:
        speaker: Their name.
        score: Their posterior, summed over their credible frames.
        credible_frames: How many of those there are.
    """

    speaker: str
    score: float
    credible_frames: int


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StageOne:
    """The credible frames and candidates of a stretch, before any pair is scored. A `Scorer` is given one.

    Attributes:
        names: The bank's speakers, in the order of every speaker axis.
        parameters: The settings that were asked for.
        method: The method that answered.
        stretch: The sound: its `samples` at their `rate`, and its `frames`.
        evidence: As in an `Identification`.
        ranking: `ranking.candidates` lists the candidates as indices into `names`, best first.
    """

    names: tuple[str, ...]
    parameters: Parameters
    method: MethodName
    stretch: Stretch
    evidence: Evidence
    ranking: Ranking

    def __repr__(self) -> str:
        return f"<StageOne first_two={self.first_two} method={self.method!r}>"

    @property
    def frames(self) -> Frames:
        """Which frames were scored (`active`, `times`), on which `band` and at what `level`."""
        return self.stretch.frames

    @property
    def candidates(self) -> list[Candidate]:
        """The speakers who go on to stage two, best first, by their posteriors summed over their credible frames."""
        ranking = self.ranking
        return [
            Candidate(self.names[index], float(ranking.scores[index]), int(ranking.credible_counts[index]))
            for index in ranking.candidates
        ]

    @property
    def first_two(self) -> tuple[str, ...]:
        """Stage one's answer."""
        return tuple(self.names[index] for index in self.ranking.candidates[:2])

    @property
    def conventional(self) -> tuple[str, ...]:
        """Everyone present, best first, by total log likelihood."""
        order = rank_conventionally(self.log_likelihoods)
        return tuple(self.names[index] for index in order if self.ranking.present[index]) if len(self.evidence) else ()

    @property
    def cochleogram(self) -> Floats:
        """(frames, 128) dB."""
        return self.frames.cochleogram

    @property
    def log_likelihoods(self) -> Floats:
        """(active, speakers): each frame under each speaker's GMM."""
        return self.evidence.scores.log_likelihood

    @property
    def posteriors(self) -> Floats:
        """(active, speakers): who is likely in each frame. Rows sum to 1."""
        return self.ranking.posteriors

    def names_of(self, pair: PairScore) -> tuple[str, ...]:
        """The names of a pair's members."""
        return tuple(self.names[index] for index in pair.members)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Identification(StageOne, Answer):
    """The answer for a stretch, with all that it rests on. Get one from `identify`.

    Attributes:
        names: The bank's speakers, in the order of every speaker axis.
        parameters: The settings that were asked for.
        method: The method that answered. It is "paper" for a bank that isn't trained.
        summary: Who is there, and whether they speak together or in turn.
        pairs: Stage two's `PairScore`s, best first. The first is the answer's own.
        better_fits: Where turns decided who is there, any pairs that score more than the answer's own.
        second_opinion: For part of a conversation, the `Summary` of that part by itself, if it has other talkers.
        level_difference_db: How much louder the first of two talkers is than the second.
        ranking: `ranking.credible_for` is (active,): the speaker for whom each frame is credible, or −1.
        evidence: `evidence.features` is (active, 128) dB relative to `frames.level`, and
            `evidence.pair_likelihoods([(0, 1)])` is (pairs, active) composite log likelihoods.
        full: Whether the pairs come from the full composition.
        note: Says so when the method that was asked for couldn't answer, or lacked the segmentation model.
    """

    pairs: list[PairScore]
    better_fits: list[PairScore] = field(default_factory=list)
    second_opinion: Summary | None = None
    level_difference_db: float | None = None
    full: bool = False
    composite_only: bool = False
    """Whether the pairs are scored by their composite likelihood alone, whatever the method."""

    __repr__ = Answer.__repr__

    @property
    def speakers(self) -> tuple[str, ...]:
        """The best guess: two names, the same one twice for one talker, none for no speech."""
        return self.names_of(self.pairs[0]) if self.pairs else ()

    @property
    def scored_pairs(self) -> list[PairScore]:
        """The answer's own pair, and then every other that was scored, best first."""
        return [*self.pairs[:1], *self.better_fits, *self.pairs[1:]]

    @property
    def margin(self) -> float:
        """The best pair's lead over the next, per active frame."""
        return (self.pairs[0].score - self.pairs[1].score) / len(self.evidence) if len(self.pairs) > 1 else 0.0

    @property
    def overruled(self) -> bool:
        """Whether stage two chose someone outside stage one's first two."""
        return not set(self.speakers) <= set(self.first_two)

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each of `scored_pairs`: its `rank`, `first` and `second` names, and its scores."""
        rows = []
        for rank, pair in enumerate(self.scored_pairs, start=1):
            scores = self._pair_json(pair)
            first, second = scores.pop("speakers")
            rows.append({"rank": rank, "first": first, "second": second, **scores})
        return rows

    def plot(self, ax: Axes | None = None, panel: str = "cochleogram", truth: Sequence[str] = ()) -> Axes:
        """Draw "cochleogram", "posteriors", "candidates", "pairs", "speakers" or "lead" into `ax`, or into a new
        pyplot figure. The names in `truth` are marked.
        """
        from msid_core.export.figure import plot_answer  # Figures are built on this module, and import matplotlib.

        return plot_answer(self, ax, panel, [truth] if isinstance(truth, str) else truth)

    def _repr_png_(self) -> bytes:
        from msid_core.export.figure import answer_png

        return answer_png(self)

    def to_json(self) -> dict[str, Any]:
        """What `msid identify --json` prints."""
        return {
            **super().to_json(),
            "level_difference_db": self.level_difference_db,
            "overruled": self.overruled,
            "band_hz": [round(edge) for edge in self.frames.band.hertz],
            "candidates": [vars(candidate) for candidate in self.candidates],
            "pairs": [self._pair_json(pair) for pair in self.pairs],
            **({"better_fits": [self._pair_json(pair) for pair in self.better_fits]} if self.better_fits else {}),
        }

    def _pair_json(self, pair: PairScore) -> dict[str, Any]:
        return {
            "speakers": list(self.names_of(pair)),
            "log_likelihood": pair.log_likelihood,
            "score": pair.score,
            "composite_part": pair.composite_part,
            "classifier_part": pair.classifier_part,
        }
