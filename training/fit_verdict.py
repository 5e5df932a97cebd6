"""Fit the refined method's weights and verdict on clips of talkers whom the encoder never heard.

    python -m training.fit_verdict BACKGROUND MORE WORK [--groups N]

WORK keeps the banks and their trials, so an interrupted run resumes. Empty it after a change to the method.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any, cast

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

from msid_core import Parameters
from msid_core.answers.results import StageOne
from msid_core.arrays import Floats
from msid_core.methods.refined import verdict
from msid_core.methods.refined.scorer import RefinedScorer
from msid_core.methods.refined.support import SHARE_FLOOR
from msid_core.methods.refined.verdict import Hypothesis
from msid_core.methods.table import scorer_for
from msid_core.networks.fitted import fitted_file
from training.clips import Clip, clips_of, first_stages
from training.fitting import Example, command_line, fit_network, kept, save_network
from training.groups import Pools, held_out_pools

_SPEAKERS_AT_EVEN_ODDS = 6
"""The verdict's prior: the more people are enrolled, the less likely a clip is to hold anyone else."""
_ODDS_EXPONENT = 1.5
_MOST_STRANGER_ODDS = 1
_LEAST_ODDS_OF_NO_MEMBER = 0.2
"""However large the bank, a recording may be of other people altogether."""
_TWICE_WEIGHT = 0.25
"""Only a corpus has a talker over themselves. At full weight, a faint second talker would more often be missed."""
_TRIALS_FOR_WEIGHTS = 80
_TRIALS = 300
_RIVAL_PAIRS = 5
_SUPPORT_RIDGE = 2e-4
_VERDICT_RIDGE = 8e-4
"""The best in cross-validation by group."""

type Row = dict[str, Any]
type Observe = Callable[[RefinedScorer, StageOne, Clip], Row]


def run_trials(pools: Pools, work: Path, observe: Observe, count: int, number: int) -> list[list[Row]]:
    """What `observe` gives for each clip of one group: a list for the bank without its classifier, and one with it."""

    def run() -> list[list[Row]]:
        bank, clips = clips_of(pools, work, number, count)
        banks = [replace(bank, derived=()), bank]
        scorers = [cast(RefinedScorer, scorer_for(each, "refined")[1]) for each in banks]
        observed: list[list[Row]] = [[], []]
        for clip in clips:
            row = {"group": number, "cast": clip.cast, "conditions": clip.conditions, "speakers": len(bank.speakers)}
            for scorer, first, rows in zip(
                scorers, first_stages(banks, clip.stretch, Parameters()), observed, strict=True
            ):
                rows.append(row | observe(scorer, first, clip))
        return observed

    return kept(work / f"{observe.__name__}-{number}.pickle", run)


def for_weights(scorer: RefinedScorer, first: StageOne, clip: Clip) -> Row:
    """The supports of the true pair and its closest rivals; or the scores of a lone talker's likeliest member."""
    true, speakers = tuple(sorted(set(clip.trial.members))), len(first.names)
    if len(true) == 2 and speakers > 3:
        support = scorer.support(first)
        cast_of_pairs = sorted({*true, *first.ranking.order[:10].tolist()})
        rivals = [pair for pair in combinations(cast_of_pairs, 2) if pair != true]
        closest = np.argsort(-support.score(rivals, scorer.pair_weights))[:_RIVAL_PAIRS]
        pairs = [(true[0], true[1]), *(rivals[index] for index in closest)]
        composite = first.evidence.pair_likelihoods(pairs).mean(axis=1) / len(first.evidence.band)
        supports = support.of(pairs) | {verdict.COMPOSITE: composite - composite[0]}
        return {"supports": supports, "long_share": verdict.long_share(scorer.usual_seconds)}
    if len(clip.trial.members) + clip.trial.strangers == 1:
        speech = first.stretch.encoding().speech + 1e-6
        ratios, shares, _ = scorer.outputs(first.stretch)
        member = true[0] if true else first.ranking.candidates[0]
        scores = ratios.mean(axis=1), np.log(shares.mean(axis=1) + SHARE_FLOOR)
        means = [speech @ each[:, member] / speech.sum() for each in scores]
        return {"lone": [*means, np.log(speakers)], "is_member": bool(true)}
    return {}


def for_verdict(scorer: RefinedScorer, first: StageOne, clip: Clip) -> Row:
    contest, members = scorer.contest(first, scorer.support(first)), set(clip.trial.members)
    leader, partner = contest.pairs[0].members
    hypotheses = {
        (frozenset({leader, partner}), False): Hypothesis.TWO,
        (frozenset({partner}), True): Hypothesis.SECOND_AND_STRANGER,
        (frozenset({leader}), False): Hypothesis.FIRST_ALONE,
        (frozenset({leader}), True): Hypothesis.FIRST_AND_STRANGER,
        (frozenset(), True): Hypothesis.STRANGERS,
    }
    otherwise = Hypothesis.FIRST_AND_OTHER_MEMBER if leader in members else Hypothesis.OTHER
    truth = hypotheses.get((frozenset(members), clip.trial.strangers > 0), otherwise)
    return {"features": contest.features, "truth": int(truth)}


def fit_supports(rows: Sequence[Row], names: Sequence[str]) -> list[dict[str, float]]:
    """The weights for brief and for long enrolments under which the true pair, which comes first, is likeliest."""
    rows = [row for row in rows if "supports" in row]
    table = np.array([np.column_stack([row["supports"][name] for name in names]) for row in rows])
    spreads = table.std(axis=1).mean(axis=0) + 1e-9
    long_shares = np.array([row["long_share"] for row in rows])[:, None]

    def cost(flat: Floats) -> float:
        brief, growth = flat.reshape(2, -1)
        scores = table / spreads @ brief + long_shares * (table / spreads @ growth)
        return float(-log_softmax(scores, axis=1)[:, 0].mean() + _SUPPORT_RIDGE * flat @ flat)

    weights = minimize(cost, np.zeros(2 * len(names))).x.reshape(2, -1).cumsum(axis=0) / spreads
    return [dict(zip(names, each, strict=True)) for each in weights.round(4).tolist()]


def fit_weights(rows: Sequence[Row], has_classifier: bool) -> verdict.Weights:
    """The ratio is scaled so that its two scores' weights sum to 1, as for one step."""
    names = next(row["supports"] for row in rows if "supports" in row)
    brief, long = fit_supports(rows, [name for name in names if has_classifier or not name.startswith("classifier")])
    lone = [row for row in rows if "lone" in row]
    scores = np.array([row["lone"] for row in lone]) * (1, has_classifier, 1)
    model = LogisticRegression(class_weight="balanced").fit(scores, [row["is_member"] for row in lone])
    ratio = np.round(np.append(model.coef_[0], model.intercept_) / model.coef_[0, :2].sum(), 4).tolist()
    return verdict.Weights(ratio[0], ratio[1], ratio[2], ratio[3], brief, long)


def verdict_example(rows: Sequence[Row]) -> Example:
    """One group's trials, weighted to the prior's odds of a stranger beside a member, and of no member."""
    half = min((_SPEAKERS_AT_EVEN_ODDS / rows[0]["speakers"]) ** _ODDS_EXPONENT, _MOST_STRANGER_ODDS) / 2
    odds = np.array([1, half, max(half, _LEAST_ODDS_OF_NO_MEMBER)])
    kinds = np.array([{"ms": 1, "s": 2, "ss": 2}.get(row["cast"], 0) for row in rows])
    weights = odds[kinds] / odds.sum() * len(rows) / np.bincount(kinds)[kinds]
    weights[[row["cast"] == "twice" for row in rows]] *= _TWICE_WEIGHT
    features = {name: np.array([row["features"][name] for row in rows]) for name in rows[0]["features"]}
    return Example(features, np.eye(len(Hypothesis))[[row["truth"] for row in rows]], weights)


def fit(pools: Pools, work: Path, groups: Sequence[int], trials_for_weights: int, trials: int) -> None:
    def gather(observe: Observe, count: int) -> list[tuple[list[Row], ...]]:
        return list(zip(*map(partial(run_trials, pools, work, observe, count), groups), strict=True))

    # The weights choose the best pair, which the verdict's features are about.
    weights = {}
    for has_classifier, by_group in zip((False, True), gather(for_weights, trials_for_weights), strict=True):
        fitted_now = fit_weights([row for rows in by_group for row in rows], has_classifier)
        weights[verdict.evidence_name(has_classifier)] = fitted_now._asdict()
    fitted_file(verdict.WEIGHTS).write_text(json.dumps(weights, indent=1) + "\n")
    verdict.fitted_weights.cache_clear()
    for has_classifier, by_group in zip((False, True), gather(for_verdict, trials), strict=True):
        network = fit_network([verdict_example(rows) for rows in by_group], units=12, ridge=_VERDICT_RIDGE)
        save_network(verdict.verdict_network(has_classifier), network)


def main() -> None:
    arguments = command_line(__doc__)
    pools = held_out_pools(arguments.background, arguments.more, arguments.work)
    fit(pools, arguments.work, range(arguments.groups), _TRIALS_FOR_WEIGHTS, _TRIALS)


if __name__ == "__main__":
    main()
