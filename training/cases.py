"""Simulated talks of a group, scored and kept ready for the timeline algorithm."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from msid_core import Parameters, Timeline, Turn, download_model
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Bools, Floats, Ints
from msid_core.methods.turns import step_scores
from msid_core.networks.encoder import STEPS_PER_SECOND
from msid_core.timelines.decoded import Decoded
from msid_core.timelines.diarization import cluster_steps, decoding_passes
from msid_core.timelines.settings import Settings
from msid_core.timelines.steps import StepScores
from training.clips import pick
from training.fitting import kept
from training.groups import Channel, Group, Pools
from training.scenes import Script, Talk, talk, trial

_SECONDS = (80, 60, 50, 40, 28, 28, 28, 20, 14, 8)
"""Each group has a talk of each length. Live mode hears 28 s."""
_CHANNELS: dict[Channel, float] = {"plain": 0.76, "telephone": 0.1, "hum": 0.11, "clipped": 0.03}
_NO_MEMBER_CHANCE = 0.2
_NO_MEMBER_CHANCE_IN_THEIR_ROOM = 0.05
_GUEST_CHANCE = 0.4
_MIXTURE_SECONDS = 8


@dataclass(eq=False)
class Case:
    scores: StepScores
    reference: Timeline

    @cached_property
    def truth(self) -> Floats:
        """(steps, talkers): 1 where each talks."""
        truth = np.zeros((len(self.scores.talkers), len(self.reference.by_speaker)), np.float32)
        for lane, turns in zip(truth.T, self.reference.by_speaker.values(), strict=True):
            for turn in turns:
                lane[round(turn.start * STEPS_PER_SECOND) : round(turn.stop * STEPS_PER_SECOND)] = 1
        return truth

    @cached_property
    def member_of(self) -> Ints:
        """(talkers,): each one's index among the members, or −1."""
        names = self.scores.members.names
        return np.array([names.index(name) if name in names else -1 for name in self.reference.by_speaker])

    @cached_property
    def clusters(self) -> Bools:
        return cluster_steps(self.scores)

    def decoding_passes(self, settings: Settings) -> list[Decoded]:
        return decoding_passes(self.scores, self.clusters, Parameters(), settings)


def talks_of(group: Group, sounds: Sequence[Floats]) -> Iterator[Talk]:
    random = group.random
    no_member_chance = _NO_MEMBER_CHANCE_IN_THEIR_ROOM if group.design.setting == "room" else _NO_MEMBER_CHANCE
    for seconds in _SECONDS:
        talkers = int(random.choice([1, 2, 2, 2, 3, 3, 4, 4, 5]))
        kind = random.random()
        guests = talkers if kind < no_member_chance else 0
        if kind > 1 - _GUEST_CHANCE:
            guests = min(talkers - 1, int(random.choice([1, 1, 2])))
        script = Script(
            members=min(talkers - guests, len(group.members)),
            strangers=guests,
            seconds=seconds,
            overlaps=talkers > 1 and random.random() < 0.55,
            is_lecture=seconds > 40 and random.random() < 0.25,
            has_echo=random.random() < 0.12,
            other_day=random.random() < 0.25,
            channel=pick(_CHANNELS, random),
        )
        yield talk(group, script, sounds)
    # Two people who talk at once throughout.
    cast = str(random.choice(["mm", "mm", "ms", "ss"])) if len(group.members) > 1 else "ms"
    mixture = trial(group, cast, _MIXTURE_SECONDS, in_turn=False, other_day=False)
    names = [*map(str, mixture.members), *(f"stranger {index}" for index in range(mixture.strangers))]
    yield Talk(mixture.recording, Timeline([Turn(name, 0, _MIXTURE_SECONDS) for name in names], _MIXTURE_SECONDS))


def cases_of(pools: Pools, sounds: Sequence[Floats], work: Path, number: int) -> dict[str, list[Case]]:
    """One group's talks, by the evidence that names their voices: "classifier", "profiles" or "ratios"."""

    def make() -> dict[str, list[Case]]:
        group = Group.numbered(pools, number)
        bank = group.bank(work / f"bank-{number}")
        untrained = replace(bank, derived=())
        cases: dict[str, list[Case]] = {"classifier": [], "profiles": [], "ratios": []}
        for recording, reference in talks_of(group, sounds):
            stretch, model = Stretch.of(recording, bank.models.band), download_model()
            cases["classifier"].append(Case(step_scores(bank, stretch, Parameters(), model), reference))
            cases["profiles"].append(Case(step_scores(untrained, stretch, Parameters(), model), reference))
            cases["ratios"].append(Case(step_scores(bank, stretch, Parameters(method="paper"), None), reference))
        return cases

    return kept(work / f"talks-{number}.pickle", make)
