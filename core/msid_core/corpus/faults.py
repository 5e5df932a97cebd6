"""Where a wrong answer went wrong: in stage one, in stage two, or in the verdict."""

from typing import Literal

from msid_core.answers.judgement import best_first
from msid_core.answers.results import Identification
from msid_core.corpus.truth import Mixture
from msid_core.explain.words import headline, pair_label
from msid_core.methods.table import METHODS

type Fault = Literal["wrong leader", "not a candidate", "wrong partner", "verdict overruled"]

FAULTS: dict[Fault, str] = {
    "wrong leader": "Stage one’s leader isn’t a true talker.",
    "not a candidate": "The leader is right, but a true talker missed stage one’s candidates: the top ten, by default.",
    "wrong partner": "Every true talker is a candidate, but stage two chose another partner.",
    "verdict overruled": "The verdict overruled a right pair.",
}
"""In the order in which the stages run."""


def fault_of(mixture: Mixture, result: Identification) -> Fault | None:
    """The first stage to blame. None if the answer is right as shown, or if the truth isn't known."""
    if mixture.is_right_as_shown(result.heard, result.verdict, result.names) is not False:
        return None
    truth = set(mixture.truth(result.names))
    members = truth & set(result.names)
    if not (members and result.pairs) or _had_the_pair(result, members, len(truth)):
        return "verdict overruled"
    candidates = [candidate.speaker for candidate in result.candidates]
    # Where a stranger is the louder talker, whoever resembles them may rightly lead.
    if members == truth and candidates[0] not in truth:
        return "wrong leader"
    return "wrong partner" if members <= set(candidates) else "not a candidate"


def _had_the_pair(result: Identification, members: set[str], talkers: int) -> bool:
    """Whether stage two's choice was right before the verdict had its say."""
    pairs = [set(result.names_of(pair)) for pair in best_first(result.scored_pairs)]
    if "second_talker_bias" in METHODS[result.method].parameters:
        # Such a method's verdict chooses between its best single talker and its best two.
        pairs = [pair for pair in pairs if len(pair) == talkers] or pairs
    return members <= pairs[0] and len(pairs[0]) <= talkers


def explain_fault(mixture: Mixture, result: Identification) -> str | None:
    """`fault_of` as a sentence with the names in it."""
    if (fault := fault_of(mixture, result)) is None:
        return None
    ranked = [result.names[speaker] for speaker in result.ranking.order]
    truth = [name for name in dict.fromkeys(mixture.truth(result.names)) if name in ranked]
    if fault == "wrong leader":
        ranks = " and ".join(f"{name} at no. {ranked.index(name) + 1}" for name in truth)
        detail = f"stage one put {ranked[0]} first, with {ranks}"
    elif fault == "not a candidate":
        last = max(truth, key=ranked.index)
        detail = f"stage one put {last} at no. {ranked.index(last) + 1}, outside its top {len(result.candidates)}"
    elif fault == "wrong partner":
        detail = f"stage two chose {pair_label(result.speakers)}"
    else:
        detail = f"it says “{headline(result)}”"
    return f"{fault.capitalize()}: {detail}"
