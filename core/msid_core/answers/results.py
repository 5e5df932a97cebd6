"""What each stage found, by name."""

from dataclasses import dataclass, fields
from typing import Any

from msid_core.answers.credible import Ranking, rank_conventionally
from msid_core.answers.evidence import Evidence
from msid_core.answers.judgement import Judgement, PairScore
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Floats
from msid_core.parameters import MethodName, Parameters
from msid_core.sound.frames import Frames
from msid_core.timelines.summary import Summary, Verdict
from msid_core.timelines.timeline import Timeline

UNTRAINED_NOTE = "The refined method isn't trained for this bank yet, so the paper's method answered."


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


@dataclass(frozen=True, eq=False)
class StageOne:
    """The credible frames and candidates of a stretch, before any pair is scored."""

    names: tuple[str, ...]
    """The bank's speakers, in the order of every speaker axis."""
    parameters: Parameters
    """As asked for; `method` says which method answered."""
    method: MethodName
    stretch: Stretch
    evidence: Evidence
    ranking: Ranking
    timeline: Timeline | None
    """Who spoke when, for a stretch of more than a few seconds."""

    @property
    def frames(self) -> Frames:
        """Which frames were scored (`active`, `times`), on which `band` and at what `level`."""
        return self.stretch.frames

    @property
    def candidates(self) -> list[Candidate]:
        """Up to ten speakers, best first, by their posteriors summed over their credible frames."""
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

    @property
    def note(self) -> str | None:
        """Says so when the method that was asked for couldn't answer, or lacked the segmentation model."""
        if self.method != self.parameters.method:
            return UNTRAINED_NOTE
        return None if self.timeline is None else self.timeline.note

    def names_of(self, pair: PairScore) -> tuple[str, ...]:
        """The names of a pair's members."""
        return tuple(self.names[index] for index in pair.members)


@dataclass(frozen=True, eq=False)
class Identification(StageOne):
    """The answer for a stretch, with all that it rests on. Get one from `identify`.

    Attributes:
        names: The bank's speakers, in the order of every speaker axis.
        parameters: The settings that were asked for.
        method: The method that answered. It is "paper" for a bank that isn't trained.
        pairs: Stage two's `PairScore`s, best first.
        ranking: `ranking.credible_for` is (active,): the speaker for whom each frame is credible, or −1.
        evidence: `evidence.features` is (active, 128) dB relative to `frames.level`, and
            `evidence.pair_likelihoods([(0, 1)])` is (pairs, active) composite log likelihoods.
        full: Whether the pairs come from the full composition.
    """

    pairs: list[PairScore]
    judgement: Judgement
    full: bool = False

    @classmethod
    def of(cls, first: StageOne, pairs: list[PairScore], judgement: Judgement, full: bool = False) -> Identification:
        shared = {each.name: getattr(first, each.name) for each in fields(StageOne)}
        return cls(**shared, pairs=[] if judgement.verdict == "no speech" else pairs, judgement=judgement, full=full)

    @property
    def speakers(self) -> tuple[str, ...]:
        """The best guess: two names, the same one twice for one talker, none for no speech."""
        return self.names_of(self.pairs[0]) if self.pairs else ()

    @property
    def summary(self) -> Summary:
        """Who is there, and whether they speak together or in turn."""
        heard = self.speakers[: {"two": 2, "one": 1, "partial": 1}.get(self.verdict, 0)]
        stranger = self.verdict in ("partial", "unknown")
        return self.judgement.summary or Summary(heard, stranger, self.confidence, self.judgement.together)

    @property
    def heard(self) -> tuple[str, ...]:
        """The speakers that the verdict stands behind."""
        return self.summary.heard

    @property
    def verdict(self) -> Verdict:
        """One of "two", "one", "several", "partial" (a member and a stranger), "unknown" and "no speech"."""
        return self.judgement.verdict

    @property
    def confidence(self) -> float:
        """The estimated chance, from 0 to 1, that the verdict and its names are right."""
        return self.judgement.confidence

    @property
    def level_difference_db(self) -> float | None:
        """How much louder the first of two talkers is than the second."""
        return self.judgement.level_difference_db

    @property
    def margin(self) -> float:
        """The best pair's lead over the next, per active frame."""
        return (self.pairs[0].score - self.pairs[1].score) / len(self.evidence) if len(self.pairs) > 1 else 0.0

    @property
    def overruled(self) -> bool:
        """Whether stage two chose someone outside stage one's first two."""
        return not set(self.speakers) <= set(self.first_two)

    def to_json(self) -> dict[str, Any]:
        """What `msid identify --json` prints."""
        pairs = [
            {
                "speakers": list(self.names_of(pair)),
                "log_likelihood": pair.log_likelihood,
                "score": pair.score,
                "composite_part": pair.composite_part,
                "classifier_part": pair.classifier_part,
            }
            for pair in self.pairs
        ]
        return {
            "method": self.method,
            "speakers": list(self.speakers),
            "verdict": self.verdict,
            "confidence": self.confidence,
            "heard": list(self.heard),
            "together": self.summary.together,
            "level_difference_db": self.level_difference_db,
            "overruled": self.overruled,
            "band_hz": [round(edge) for edge in self.frames.band.hertz],
            "candidates": [vars(candidate) for candidate in self.candidates],
            "pairs": pairs,
            "parameters": self.parameters.to_json(),
            **({"note": self.note} if self.note else {}),
        }
