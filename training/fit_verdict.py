"""Fit the refined method's verdict on trials with talkers whom the encoder never heard.

    python -m training.fit_verdict BACKGROUND WORK [--groups N]

WORK keeps the banks and their trials, so an interrupted run resumes. Empty it after a change to the method.
"""

import argparse
import json
import pickle
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from msid_core import Parameters, Recording, analyse
from msid_core.answers.results import StageOne
from msid_core.arrays import Floats
from msid_core.methods.refined.scorer import RefinedScorer
from msid_core.methods.refined.support import SHARE_FLOOR
from msid_core.methods.refined.verdict import FILE, VARIANTS, Outcome, verdict_model
from msid_core.methods.stages import gather_evidence, stage_one
from msid_core.methods.table import scorer_for
from msid_core.parallel import map_in_background
from training.trials import AMPLE, Group, Trial, held_out_talkers

# Banks take these in turn. The lengths of the three have no common factor, so the combinations vary.
_SIZES = 4, 2, 8, 1, 3, 12, 2, 6, 4, 8, 3
_ENROLMENT_SECONDS = 30, 15, 30, 90, 30, 8, 30
_SETTINGS = "room", "close", "room", "other day", "room", "close, then room", "room", "other day", "room", "close"
_CORPORA = (30, AMPLE), (13, AMPLE), (8, AMPLE), (24, "other day"), (4, AMPLE), (8, "other day")
"""The first groups, with as much speech as the talkers have. They are slow to train, so each gets more trials."""
_CASTS = {"mm": 0.46, "m": 0.15, "twice": 0.04, "ms": 0.18, "s": 0.085, "ss": 0.085}
"""How often each is tried. An m is a member, and an s a stranger."""
_CORPUS_CASTS = {"mm": 0.68, "m": 0.09, "twice": 0.1, "ms": 0.04, "s": 0.04, "ss": 0.05}
_SPEAKERS_AT_EVEN_ODDS, _ODDS_EXPONENT, _MOST_STRANGER_ODDS = 6, 1.5, 2
"""The verdict's prior: the more people are enrolled, the less likely a clip is to hold anyone else."""
_LEAST_ODDS_OF_NO_MEMBER = 0.2
"""However large the bank, a recording may be of other people altogether."""
_SECONDS = 0.5, 1, 1.5, 2, 2, 2, 2, 2, 3, 4
_CHANNELS = {"": 0.85, "telephone": 0.11, "clipped": 0.04}
_IN_TURN_CHANCE = 0.12
_TRIALS, _TRIALS_FOR_WEIGHTS, _RIVAL_PAIRS = 400, 130, 3
_UNITS, _NETWORKS, _RIDGE = 12, 3, 5e-4

Observe = Callable[[RefinedScorer, StageOne, Trial], dict[str, Any]]


def group_number(talkers: list[list[Floats]], number: int) -> Group:
    size, seconds, setting = (each[number % len(each)] for each in (_SIZES, _ENROLMENT_SECONDS, _SETTINGS))
    if number < len(_CORPORA):
        (size, setting), seconds = _CORPORA[number], 150
    return Group(talkers, size, seconds, setting, np.random.default_rng(number))  # type: ignore[arg-type]


def run_trials(talkers: list[list[Floats]], work: Path, observe: Observe, count: int, number: int) -> Any:
    """What `observe` gives for each trial of one group: a list for the bank without its classifier, and one with it."""
    saved = work / f"{observe.__name__}-{number}.pickle"
    if not saved.exists():
        group, random, observed = group_number(talkers, number), np.random.default_rng(number), cast(Any, ([], []))
        bank = group.bank(work / f"bank-{number}")
        banks = replace(bank, derived=()), bank
        casts = _CORPUS_CASTS if number < len(_CORPORA) else _CASTS
        for _ in range(count * (3 if number < len(_CORPORA) else 1)):
            who = str(random.choice(list(casts), p=list(casts.values())))
            who = who if who.count("m") <= len(bank.speakers) else "m"
            channel = str(random.choice(list(_CHANNELS), p=list(_CHANNELS.values())))
            in_turn = who != "twice" and random.random() < _IN_TURN_CHANCE
            trial = group.trial(who, random.choice(_SECONDS), in_turn=in_turn, channel=channel)
            stretch, evidence = analyse(Recording.from_samples(trial.samples, trial.rate), bank).stretch, None
            for variant, rows in zip(banks, observed, strict=True) if stretch.frames.active.any() else ():
                evidence = gather_evidence(variant, stretch, Parameters(), evidence and replace(evidence, outputs={}))
                scorer = cast(RefinedScorer, scorer_for(variant, "refined")[1])
                rows.append(
                    {"group": number, "cast": who, "speakers": len(bank.speakers)}
                    | observe(scorer, stage_one(variant, stretch, evidence, Parameters()), trial)
                )
        saved.write_bytes(pickle.dumps(observed))
    return pickle.loads(saved.read_bytes())


def for_weights(scorer: RefinedScorer, first: StageOne, trial: Trial) -> dict[str, Any]:
    """The inputs of the true pair and its closest rivals; or of a lone talker's likeliest member."""
    support, true, speakers = scorer.support(first), tuple(sorted(set(trial.members))), len(first.names)
    if len(true) == 2 and speakers > 3:
        rivals = [pair for pair in combinations(range(speakers), 2) if pair != true]
        closest = np.argsort(-support.of(rivals) @ scorer.model.pair_weights[:-1])[:_RIVAL_PAIRS]
        pairs = [true, *(rivals[index] for index in closest)]
        composite = first.evidence.pair_likelihoods(pairs).mean(axis=1) / len(first.evidence.band)
        return {"pairs": np.column_stack([support.of(pairs), composite - composite[0]])}
    if len(trial.members) + trial.strangers == 1:
        speech = first.stretch.encoding().speech + 1e-6
        ratios, shares, _ = scorer.outputs(first.stretch)
        shares = shares.mean(axis=1, keepdims=True)
        means = [speech @ each.mean(axis=1) / speech.sum() for each in (ratios, np.log(shares + SHARE_FLOOR))]
        member = true[0] if true else first.ranking.candidates[0]
        return {"lone": [means[0][member], means[1][member], np.log(speakers), 1], "is_member": bool(true)}
    return {}


def for_verdict(scorer: RefinedScorer, first: StageOne, trial: Trial) -> dict[str, Any]:
    contest, members = scorer.contest(first, scorer.support(first)), set(trial.members)
    one, other = contest.pairs[0].members
    outcomes = {
        (frozenset({one, other}), False): Outcome.TWO,
        (frozenset({other}), True): Outcome.SECOND_AND_STRANGER,
        (frozenset({one}), False): Outcome.FIRST_ALONE,
        (frozenset({one}), True): Outcome.FIRST_AND_STRANGER,
        (frozenset(), True): Outcome.STRANGERS,
    }
    outcome = outcomes.get((frozenset(members), trial.strangers > 0), Outcome.OTHER)
    return {"features": contest.features, "outcome": int(outcome)}


def minimise(cost: Callable[[], Tensor], *weights: Tensor) -> None:
    optimiser = torch.optim.LBFGS(
        [each.requires_grad_() for each in weights], max_iter=400, line_search_fn="strong_wolfe"
    )

    def with_gradients() -> Tensor:
        optimiser.zero_grad()
        (value := cost()).backward()
        return value

    optimiser.step(with_gradients)


def column(rows: list[dict[str, Any]], name: str) -> Tensor:
    return torch.tensor(np.array([row[name] for row in rows if name in row], np.float32))


def fit_weights(rows: list[dict[str, Any]], has_classifier: bool) -> dict[str, Any]:
    """Two logistic regressions. The ratio's is scaled so that its two scores' weights sum to 1, as for one step."""
    # Beside the classifier, the GMMs add nothing that their composite doesn't.
    pairs, pair_weights = (
        column(rows, "pairs") * torch.tensor([1, has_classifier, not has_classifier, 1]),
        torch.zeros(4),
    )
    minimise(lambda: -(pairs @ pair_weights).log_softmax(1)[:, 0].mean(), pair_weights)
    lone, is_member, weights = column(rows, "lone"), column(rows, "is_member"), torch.zeros(4)
    lone[:, 1] *= has_classifier
    balance = (1 - is_member).sum() / is_member.sum()
    minimise(
        lambda: functional.binary_cross_entropy_with_logits(lone @ weights, is_member, pos_weight=balance), weights
    )
    return {"ratio_weights": (weights / weights[:2].sum()).tolist(), "pair_weights": pair_weights.tolist()}


def prior_weights(rows: list[dict[str, Any]]) -> Tensor:
    """(rows,) summing to 1, under which each group has the prior's odds of a stranger, and of no member."""
    kinds = torch.tensor([{"ms": 1, "s": 2, "ss": 2}.get(row["cast"], 0) for row in rows])
    half = (_SPEAKERS_AT_EVEN_ODDS / column(rows, "speakers")).pow(_ODDS_EXPONENT).clamp(max=_MOST_STRANGER_ODDS) / 2
    odds = torch.stack([torch.ones_like(half), half, half.clamp(min=_LEAST_ODDS_OF_NO_MEMBER)])
    groups = column(rows, "group").long()
    tried = (cells := 3 * groups + kinds).bincount()[cells] / groups.bincount()[groups]
    weights = odds.gather(0, kinds[None])[0] / odds.sum(0) / tried
    return weights / weights.sum()


def fit_network(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """A few small networks beside a linear model, averaged."""
    features, outcomes = column(rows, "features"), column(rows, "outcome").long()
    weights = prior_weights(rows)
    lowest, highest = features.quantile(0.001, dim=0), features.quantile(0.999, dim=0) + 1e-3
    scaled = 2 * (features.clamp(lowest, highest) - lowest) / (highest - lowest) - 1
    inputs, layers = functional.pad(scaled, (0, 1), value=1), []
    for _ in range(_NETWORKS):
        hidden = 0.1 * torch.randn(inputs.shape[1], _UNITS)
        linear, output = torch.zeros(inputs.shape[1], len(Outcome)), 0.1 * torch.randn(_UNITS, len(Outcome))

        def cost(hidden: Tensor = hidden, linear: Tensor = linear, output: Tensor = output) -> Tensor:
            ridge = _RIDGE * (hidden.square().sum() + output.square().sum() + linear.square().sum() / 4)
            logits = inputs @ linear + (inputs @ hidden).tanh() @ output
            return functional.cross_entropy(logits, outcomes, reduction="none") @ weights + ridge

        minimise(cost, hidden, linear, output)
        layers.append((hidden, linear, output))
    hiddens, linears, outputs = zip(*layers, strict=True)
    stacked = torch.cat([torch.stack(linears).sum(0), *outputs]) / _NETWORKS
    fitted = {"lowest": lowest, "highest": highest, "hidden": torch.cat(hiddens, 1), "output": stacked}
    return {name: values.tolist() for name, values in fitted.items()}


def save(fitted: Iterator[dict[str, Any]]) -> None:
    saved = json.loads(FILE.read_bytes())
    for variant, values in zip(VARIANTS, fitted, strict=True):
        saved[variant] |= {name: np.round(array, 4).tolist() for name, array in values.items()}
    FILE.write_text(json.dumps(saved, separators=(",", ":")) + "\n")
    verdict_model.cache_clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("background", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--groups", type=int, default=50)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    talkers = held_out_talkers(arguments.background)
    torch.manual_seed(0)

    def gather(observe: Observe, count: int) -> list[list[dict[str, Any]]]:
        run = partial(run_trials, talkers, arguments.work, observe, count)
        groups = list(map_in_background(run, range(arguments.groups)))
        return [[row for group in groups for row in group[variant]] for variant in range(len(VARIANTS))]

    # The weights choose the best pair, which the verdict's features are about.
    save(map(fit_weights, gather(for_weights, _TRIALS_FOR_WEIGHTS), (False, True), strict=False))
    save(map(fit_network, gather(for_verdict, _TRIALS)))


if __name__ == "__main__":
    main()
