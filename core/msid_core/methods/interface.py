"""What a method provides: files that it derives from a bank's clips, and a scorer made of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from msid_core.answers.evidence import Evidence
from msid_core.answers.judgement import Pair, PairScore, StageTwo
from msid_core.answers.results import StageOne
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Floats
from msid_core.bank.bank import Arrays, Bank, Speaker
from msid_core.checks import as_kind, as_list
from msid_core.parallel import Progress
from msid_core.parameters import VERDICT_BIASES, MethodName, Parameters
from msid_core.sound.recording import Recording


class Scorer(Protocol):
    """A method that is ready for one bank. Any thread may call it. Only `log_ratios` is ever given silence.

    In the `Parameters` that it is given, those that its method doesn't declare have their defaults. `PaperScorer`
    is one to start from.

    Attributes:
        follows_timeline: Whether a stretch of more than a few seconds is scored on its speech alone, and answered from
            its timeline. If so, `log_ratios` must not depend on λ or the gains.
    """

    follows_timeline: bool

    def log_ratios(self, stretch: Stretch, parameters: Parameters) -> Floats:
        """(steps, heads, speakers): log likelihood ratios to a stranger every 40 ms, from which timelines are made."""

    def prepare(self, stretch: Stretch) -> Floats | None:
        """(active, outputs): whatever doesn't depend on the parameters. It is kept in `Evidence.outputs`."""

    def logits(self, evidence: Evidence) -> Floats:
        """(active, speakers): log posteriors, up to a constant in each frame."""

    def answer(self, first: StageOne) -> StageTwo:
        """The pairs, best first, and the verdict. Under `partial`, the known voice is the best pair's first member."""

    def score_pairs(self, first: StageOne, pairs: Sequence[Pair]) -> list[PairScore]:
        """Any pairs of the bank's speakers, in the order given and on the scale of `answer`."""


@runtime_checkable
class KnowsVoices(Protocol):
    """What a scorer may also have. Timelines then name their voices by these too, and not by `log_ratios` alone."""

    profiles: Floats
    """(speakers, EMBEDDING), from the encoder."""

    def shares(self, stretch: Stretch) -> Floats | None:
        """(steps, speakers): each one's share of the sound, or None until a classifier is trained."""


@dataclass(frozen=True)
class Recipe:
    """How a method makes one kind of derived file. Raise `version` whenever stored files would be misread."""

    method: MethodName
    kind: str
    version: int

    def read(self, owner: Bank | Speaker) -> Arrays | None:
        """The file's float32 arrays, or None if the owner has none of this version."""
        wanted = self.method, self.kind, self.version
        return next((each.arrays for each in owner.derived if (each.method, each.kind, each.version) == wanted), None)


@dataclass(frozen=True)
class SpeakerRecipe(Recipe):
    """A file for each speaker, from their clips alone. It should be quick: answers wait for it.

    Args:
        method: Your method's name.
        kind: Which of the method's files this is.
        version: Raise it whenever `fit` changes. Stored files are then made again.
        fit: Takes the speaker's clips as `Recording`s, and returns arrays by name. They are stored as float32.
    """

    fit: Callable[[Sequence[Recording]], Arrays]


@dataclass(frozen=True)
class BankRecipe(Recipe):
    """One file for the whole bank, which any change to its clips drops.

    Args:
        method: Your method's name.
        kind: Which of the method's files this is.
        version: Raise it whenever `fit` changes. Stored files are then made again.
        fit: Takes a bank that has the method's earlier files, a progress callback and a seed, and returns arrays by
            name. They are stored as float32.
    """

    fit: Callable[[Bank, Progress, int], Arrays]


@dataclass(frozen=True, eq=False, kw_only=True)
class Method:
    """A way of answering, for `register`.

    Args:
        name: Small letters, digits and _.
        load: Takes a bank and returns its `Scorer`, or None while the bank lacks the files that it needs. Files that
            it can't use raise ValueError, and are made again.
        title: As in a menu, such as "Refined method". By default it is made from the name.
        summary: A sentence on how it works.
        parameters: Which of `lambda_`, `gamma`, `gains`, `second_talker_bias` and `unknown_bias` it takes. It is given
            the defaults of the others.
        speaker_recipes: What it learns from each speaker's clips.
        bank_recipes: What it learns from the whole bank.
        tuning_note: Why a sweep may find that a parameter makes no difference.
    """

    name: MethodName
    load: Callable[[Bank], Scorer | None] = field(repr=False)
    title: str = ""
    summary: str = "A method of your own."
    parameters: tuple[str, ...] = ("lambda_", "gamma", "gains")
    speaker_recipes: tuple[SpeakerRecipe, ...] = ()
    bank_recipes: tuple[BankRecipe, ...] = ()
    tuning_note: str = ""

    def __post_init__(self) -> None:
        name = as_kind("A method's name", self.name, str)
        object.__setattr__(self, "title", self.title or f"{name.replace('_', ' ').capitalize()} method")
        object.__setattr__(self, "parameters", tuple(as_list("parameters", self.parameters, "a list of names")))

    @property
    def system(self) -> str:
        # Its name in tables of scores.
        return self.name

    @property
    def phrase(self) -> str:
        # Its title inside a sentence: "the refined method".
        title = self.title.removeprefix("The ")
        return f"the {title[:1].lower()}{title[1:]}"

    @property
    def has_training(self) -> bool:
        return bool(self.speaker_recipes or self.bank_recipes)

    @property
    def has_biases(self) -> bool:
        return any(name in VERDICT_BIASES for name in self.parameters)


@dataclass(frozen=True, eq=False, kw_only=True)
class Baseline(Method):
    """The method that every bank can answer by, and that the others are compared with."""

    simpler_systems: Mapping[str, Callable[[StageOne], tuple[str, ...]]]
    """The best guesses that can be read from its stage one, by their names in tables of scores."""
    answer_fully: Callable[[StageOne, Progress], StageTwo]
    """Stage two with no short cuts."""

    @property
    def system(self) -> str:
        return "two stages"
