"""Simulated clips of a group, each taken through stage one."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from msid_core import Bank, Parameters
from msid_core.answers.evidence import Evidence
from msid_core.answers.results import StageOne
from msid_core.answers.stretch import Stretch
from msid_core.methods.stages import gather_evidence, stage_one
from training.groups import Channel, Group, Pools, is_large
from training.scenes import Trial, trial

CASTS = {"mm": 0.44, "m": 0.16, "twice": 0.04, "ms": 0.19, "s": 0.085, "ss": 0.085}
"""How often each is tried. An m is a member, and an s a stranger."""
_LARGE_CASTS = {"mm": 0.64, "m": 0.1, "twice": 0.1, "ms": 0.06, "s": 0.045, "ss": 0.055}
_LARGE_TRIALS = 4
"""The large banks are few, so each gets this many times the trials."""
_SECONDS = (0.5, 1, 1.5, 2, 2, 2, 2, 2, 2, 3, 4)
_CHANNELS: dict[Channel, float] = {"plain": 0.8, "telephone": 0.13, "clipped": 0.03, "hum": 0.04}
_IN_TURN_CHANCE = 0.1
_OTHER_DAY_CHANCE = 0.35


class Clip(NamedTuple):
    cast: str
    trial: Trial
    conditions: str
    """The setting, day and channel, to report by."""
    stretch: Stretch


def pick[Key](chances: Mapping[Key, float], random: np.random.Generator) -> Key:
    return list(chances)[random.choice(len(chances), p=list(chances.values()))]


def clips_of(pools: Pools, work: Path, number: int, count: int) -> tuple[Bank, Iterator[Clip]]:
    """A group's bank, and about `count` clips that have active frames."""
    group = Group.numbered(pools, number)
    bank, random = group.bank(work / f"bank-{number}"), group.random

    def clips() -> Iterator[Clip]:
        for _ in range(count * _LARGE_TRIALS if is_large(number) else count):
            cast = pick(_LARGE_CASTS if is_large(number) else CASTS, random)
            cast = cast if cast.count("m") <= len(bank.speakers) else "m"
            channel = pick(_CHANNELS, random)
            other_day = group.design.setting == "close" and random.random() < _OTHER_DAY_CHANCE
            in_turn = cast != "twice" and random.random() < _IN_TURN_CHANCE
            made = trial(group, cast, random.choice(_SECONDS), in_turn=in_turn, other_day=other_day, channel=channel)
            stretch = Stretch.of(made.recording, bank.models.band)
            if stretch.frames.active.any():
                yield Clip(cast, made, f"{'other day' if other_day else group.design.setting}, {channel}", stretch)

    return bank, clips()


def first_stages(banks: list[Bank], stretch: Stretch, parameters: Parameters) -> Iterator[StageOne]:
    """For banks that share their GMMs, which then score the frames only once."""
    evidence: Evidence | None = None
    for bank in banks:
        evidence = gather_evidence(bank, stretch, parameters, evidence and replace(evidence, outputs={}))
        yield stage_one(bank, stretch, evidence, parameters)
