"""Users' own methods: finding those that are installed, and naming the method when its code fails."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import cast

import numpy as np

from msid_core.answers.evidence import Evidence
from msid_core.answers.judgement import Judgement, Pair, PairScore, StageTwo
from msid_core.answers.results import StageOne
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Floats
from msid_core.errors import Cancelled, MethodError, MsidError
from msid_core.methods.interface import Scorer
from msid_core.parameters import MethodName, Parameters

ENTRY_POINT_GROUP = "msid.methods"


def installed_plugins() -> dict[str, Callable[[], object]]:
    """The function that imports each entry point, by how a message refers to it."""
    from importlib.metadata import entry_points  # Slow to import.

    found = sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name)
    return {f"“{entry.name}” ({entry.value})": entry.load for entry in found}


def describe_failure(error: BaseException) -> str:
    return str(error) if isinstance(error, MsidError) else f"{type(error).__name__}: {error}"


@contextmanager
def blaming(name: MethodName) -> Iterator[None]:
    """Report a fault in this method's code as a `MethodError`, with the place where it was raised."""
    try:
        yield
    except MsidError, Cancelled:
        raise
    except Exception as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(last.filename).name}, line {last.lineno}"
        raise MethodError(f"The method “{name}” failed ({place}): {describe_failure(error)}") from error


class GuardedScorer:
    """A user's scorer, whose faults and misshapen results are reported as its own before they reach other code."""

    def __init__(self, name: MethodName, scorer: Scorer) -> None:
        self._name = name
        self._scorer = scorer
        self.follows_timeline = scorer.follows_timeline

    def log_ratios(self, stretch: Stretch, parameters: Parameters) -> Floats:
        with blaming(self._name):
            return self._scorer.log_ratios(stretch, parameters)

    def prepare(self, stretch: Stretch) -> Floats | None:
        with blaming(self._name):
            return self._scorer.prepare(stretch)

    def logits(self, evidence: Evidence) -> Floats:
        with blaming(self._name):
            logits = np.asarray(self._scorer.logits(evidence))
            shape = len(evidence), len(evidence.models)
            if logits.shape != shape or not np.isfinite(logits.max(axis=1)).all():
                raise self._returned("logits", f"numbers without NaN, of shape (active, speakers), here {shape}")
        return logits

    def answer(self, first: StageOne) -> StageTwo:
        with blaming(self._name):
            found: object = self._scorer.answer(first)
        match found:
            case [*pairs], Judgement() as judgement if all(isinstance(pair, PairScore) for pair in pairs):
                return cast("list[PairScore]", pairs), judgement
        raise self._returned("answer", "a list of PairScores and a Judgement")

    def score_pairs(self, first: StageOne, pairs: Sequence[Pair]) -> list[PairScore]:
        with blaming(self._name):
            return self._scorer.score_pairs(first, pairs)

    def _returned(self, function: str, wanted: str) -> MethodError:
        return MethodError(f"The method “{self._name}” failed: its {function}() must return {wanted}")
