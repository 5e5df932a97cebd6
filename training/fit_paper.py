"""Choose the constants of the paper's method that the paper doesn't give, on held-out talkers and noises.

    python -m training.fit_paper BACKGROUND MORE SOUNDS WORK [--groups N]

It prints them, for ratios.py, verdict.py, voicing.py and narrow.py in methods/paper. WORK is that of `fit_verdict`.
Fit the timeline again after a change to the ratios.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from msid_core import Parameters, Recording, add_speech
from msid_core.answers.judgement import best_first
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Floats
from msid_core.methods.paper import narrow, ratios, verdict, voicing
from msid_core.methods.stages import composite_scores, stage_two
from training.acoustics import RATE, synthetic_music
from training.clips import clips_of, first_stages
from training.corpus import split_sounds
from training.fitting import command_line, descend
from training.groups import READERS, Design, Group, Pools, held_out_pools
from training.scenes import trial

_PAPER = Parameters(method="paper")
_TRIALS = 40
_STRANGER_ODDS = 0.6
"""The prior odds that a clip holds strangers, and not members."""
_LOST_VOICE_COST = 10
"""Against taking a noise for a voice, which the verdict may still call unknown."""
_NARROW_GROUP = Design(READERS, 8, 30, "close")


class Observation(NamedTuple):
    voicing: voicing.Voicing
    fit: verdict.Fit
    step_fit: ratios.StepFit
    members: tuple[int, ...]
    strangers: int
    is_pair_right: bool


def observe(pools: Pools, work: Path, count: int, number: int) -> Iterator[Observation]:
    bank, clips = clips_of(pools, work, number, count)
    for clip in clips:
        (first,) = first_stages([bank], clip.stretch, _PAPER)
        pairs = stage_two(bank, first)[0]
        yield Observation(
            voicing.voicing(first.evidence.features, first.evidence.band),
            verdict.Fit.of(first, pairs),
            ratios.fit_steps(bank.models, clip.stretch, _PAPER),
            clip.trial.members,
            clip.trial.strangers,
            set(pairs[0].members) == set(clip.trial.members),
        )


def _loss(chance: float, is_true: bool) -> float:
    return -float(np.log(max(chance if is_true else 1 - chance, 1e-3)))


def fit_verdict(observed: Sequence[Observation]) -> verdict.FitWeights:
    """The line between members and strangers by its errors, and then the confidences by cross-entropy.

    The method can't say that a stranger talks beside a member, so those clips are left out.
    """
    members = [each for each in observed if not each.strangers]
    strangers = [each for each in observed if not each.members]

    def mean_cost(weights: verdict.FitWeights, cost: Callable[[float, bool], float]) -> float:
        of_members = sum(cost(each.fit.chance_of_strangers(weights), False) for each in members)
        of_strangers = sum(cost(each.fit.chance_of_strangers(weights), True) for each in strangers)
        return of_members / len(members) + _STRANGER_ODDS * of_strangers / max(1, len(strangers))

    def errors(weights: verdict.FitWeights) -> float:
        return mean_cost(weights, lambda chance, is_true: (chance > 0.5) != is_true)

    def loss(weights: verdict.FitWeights) -> float:
        of_pairs = np.mean([_loss(each.fit.chance_of_best_pair(weights), each.is_pair_right) for each in members])
        return mean_cost(weights, _loss) + float(of_pairs)

    line = {"unknown_residual_db": 0.1, "scattered_share": 0.05, "db_per_share": 1}
    slopes = {"log_odds_per_db": 0.5, "log_odds_of_a_tie": 0.25, "log_odds_per_root_margin": 2}
    return descend(loss, descend(errors, verdict.FitWeights(), line, least_gain=0.01), slopes, least_gain=2e-4)


def fit_ratios(observed: Sequence[Observation]) -> ratios.RatioWeights:
    """By the cross-entropy of each step of a lone talker, among the members and a stranger."""
    lone = [each for each in observed if len(each.members) + each.strangers == 1]

    def cost(weights: ratios.RatioWeights) -> float:
        losses = []
        for each in lone:
            logits = np.pad(each.step_fit.log_ratios(weights)[each.step_fit.steps, 0], ((0, 0), (0, 1)))
            losses.append(-log_softmax(logits, axis=1)[:, each.members[0] if each.members else -1].mean())
        return float(np.mean(losses))

    return descend(cost, ratios.RatioWeights(), ratios.RatioWeights(0.025, 0.2, 0.5)._asdict(), least_gain=1e-3)


def fit_voicing(observed: Sequence[Observation], sounds: Sequence[Floats]) -> voicing.Limits:
    frames = (Recording.from_samples(sound[: 2 * RATE] / 20, RATE).frames() for sound in sounds)
    noises = [voicing.voicing(each.features, each.band) for each in frames if each.active.any()]

    def cost(limits: voicing.Limits) -> float:
        lost = np.mean([not each.voicing.is_voice(limits) for each in observed])
        return float(_LOST_VOICE_COST * lost + np.mean([each.is_voice(limits) for each in noises]))

    return descend(cost, voicing.Limits(), voicing.Limits(0.02, 0.02, 2)._asdict(), least_gain=0.01)


def fit_margin(pools: Pools, work: Path, groups: int, count: int) -> narrow.Margin:
    """By the best guess for mixtures of members, of whom one enrolled by telephone."""
    cases = []
    for number in range(groups):
        group = Group(pools, _NARROW_GROUP, np.random.default_rng(number))
        takes = {
            str(index): [group.recording(member.enrolment, "plain" if index else "telephone")]
            for index, member in enumerate(group.members)
        }
        bank = add_speech(work / f"narrow-{number}", takes)
        for _ in range(count):
            mixture = trial(group, "mm", 2, in_turn=False, other_day=False)
            (first,) = first_stages([bank], Stretch.of(mixture.recording, bank.models.band), _PAPER)
            cases.append((first, best_first(composite_scores(first, first.ranking.leader_with_each)), mixture.members))

    def cost(margin: narrow.Margin) -> float:
        guesses = ((narrow.with_narrow_challengers(first, pairs, margin)[0], true) for first, pairs, true in cases)
        return float(np.mean([set(guess.members) != set(true) for guess, true in guesses]))

    return descend(cost, narrow.Margin(), {"per_cell": 0.01}, least_gain=0.004, rounds=1)


def fit(pools: Pools, sounds: Sequence[Floats], work: Path, groups: Sequence[int], count: int) -> list[object]:
    observed = [row for number in groups for row in observe(pools, work, count, number)]
    random = np.random.default_rng(0)
    noises = [*sounds, *(synthetic_music(random) for _ in range(len(sounds) // 4))]
    margin = fit_margin(pools, work, 1 + len(groups) // 8, 2 * count)
    return [fit_ratios(observed), fit_verdict(observed), fit_voicing(observed, noises), margin]


def main() -> None:
    arguments = command_line(__doc__, "sounds")
    pools = held_out_pools(arguments.background, arguments.more, arguments.work)
    sounds = [sound for part in split_sounds(arguments.sounds) for sound in part]
    print(*fit(pools, sounds, arguments.work, range(arguments.groups), _TRIALS), sep="\n")


if __name__ == "__main__":
    main()
