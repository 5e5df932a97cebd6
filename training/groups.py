"""Groups of held-out talkers who enrol in one simulated setting, and the strangers around them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from scipy.signal import butter, oaconvolve, sosfilt

from msid_core import Bank, Recording, add_speech, train
from msid_core.arrays import Floats
from training.acoustics import RATE, Room, bass_noise, coloured, steady_noise
from training.corpus import STUDIOS, read, split_talkers
from training.fitting import kept
from training.simulation import Speech

type Setting = Literal["room", "close", "close, then room", "telephone"]
type Channel = Literal["plain", "telephone", "clipped", "hum"]
type Sessions = list[Floats]
"""One talker's speech on each occasion, at unit power and without long pauses."""
type Pools = Mapping[str, list[Sessions]]
"""Talkers by where they were recorded: `READERS`, or one of the studios."""

READERS = "readers"
"""Each of these used a microphone of their own."""

_MOST_SESSION_SECONDS = 260
_TESTED_SHARE = 0.3
_MOST_TESTED_SECONDS = 50
_BLOCK_SECONDS = 12
"""A long enrolment and its test speech are dealt from blocks of this length, as a corpus's sentences are."""
_TELEPHONE = butter(4, (300, 3400), "bandpass", fs=RATE, output="sos")


class Design(NamedTuple):
    pool: str
    size: int
    seconds: float
    """Of enrolment for each member, if they have that much."""
    setting: Setting


_LARGE = (
    Design(READERS, 32, 200, "close"),
    Design(READERS, 18, 120, "close"),
    Design("crema", 16, 80, "close"),
    Design(READERS, 7, 180, "close"),
    Design(READERS, 3, 180, "close"),
    Design(READERS, 20, 30, "room"),
)
"""The first groups. They are slow to train, so there are few."""
# The others take these in turn. The lengths have no common factor, so the combinations vary.
_POOLS = (READERS, "crema", READERS, READERS, "an4", READERS, READERS, "crema", READERS)
_SIZES = (4, 2, 8, 1, 3, 12, 2, 6, 4, 3, 2)
_SECONDS = (30, 15, 30, 60, 30, 7, 30)
_SETTINGS: tuple[Setting, ...] = ("room", "close", "room", "telephone", "close, then room", "room", "close", "room")


def design_of(number: int) -> Design:
    if is_large(number):
        return _LARGE[number]
    return Design(
        _POOLS[number % len(_POOLS)],
        _SIZES[number % len(_SIZES)],
        _SECONDS[number % len(_SECONDS)],
        _SETTINGS[number % len(_SETTINGS)],
    )


def is_large(number: int) -> bool:
    return number < len(_LARGE)


def held_out_pools(background: Path, more: Path, work: Path) -> Pools:
    """The talkers whom the encoder never heard. Reading them is slow, so `work` keeps them."""

    def read_all() -> Pools:
        pools: dict[str, list[Sessions]] = {}
        for talker in split_talkers(background, more)[1]:
            sessions = [Speech.of([read(path) for path in files]).samples for files in talker.sessions]
            sessions = [session[: _MOST_SESSION_SECONDS * RATE].astype(np.float16) for session in sessions]
            pools.setdefault(talker.corpus if talker.corpus in STUDIOS else READERS, []).append(sessions)
        return pools

    return kept(work / "talkers.pickle", read_all)


class Member(NamedTuple):
    enrolment: Floats
    same_day: Floats
    """Speech of the enrolment's session that wasn't enrolled."""
    other_day: Floats
    """Speech of other sessions, or the same day's again if there are none."""


class Group:
    """Members and strangers who share a room with a few positions, a microphone and a noise."""

    def __init__(self, pools: Pools, design: Design, random: np.random.Generator) -> None:
        self.design = design
        self.random = random
        room = Room.draw(random)
        self.positions = [room.response(random) for _ in range(random.integers(3, 7))]
        self._noise = steady_noise(20 * RATE, random) * np.float32(10 ** (-random.uniform(18, 35) / 20))
        talkers = [pools[design.pool][index] for index in random.permutation(len(pools[design.pool]))]
        # Those with enough speech come first.
        talkers.sort(key=lambda sessions: max(map(len, sessions)) < 1.2 * design.seconds * RATE)
        self.members = [self._member(sessions) for sessions in talkers[: design.size]]
        self.strangers = [sessions[random.integers(len(sessions))] for sessions in talkers[design.size :]]

    @classmethod
    def numbered(cls, pools: Pools, number: int) -> Group:
        return cls(pools, design_of(number), np.random.default_rng(number))

    def _member(self, sessions: Sessions) -> Member:
        first, *others = sorted(sessions, key=len, reverse=True)
        wanted = round(self.design.seconds * RATE)
        tested = max(len(first) - wanted, min(round(_TESTED_SHARE * len(first)), _MOST_TESTED_SECONDS * RATE))
        if self.design.seconds > 60:
            blocks = np.array_split(first, max(1, len(first) // (_BLOCK_SECONDS * RATE)))
            first = np.concatenate([blocks[index] for index in self.random.permutation(len(blocks))])
        same_day, enrolled = np.split(np.roll(first, self.random.integers(len(first))), [tested])
        enrolment = self.noisy(self.placed(enrolled, enrolling=True), enrolling=True)
        return Member(enrolment, same_day, np.concatenate(others) if others else same_day)

    def _in_room(self, enrolling: bool) -> bool:
        return self.design.setting == "room" or (self.design.setting == "close, then room" and not enrolling)

    def placed(self, dry: Floats, *, enrolling: bool = False, position: int | None = None) -> Floats:
        """At the same power, from one of the positions."""
        heard = dry = dry.astype(np.float32)
        if self._in_room(enrolling):
            chosen = self.random.integers(len(self.positions)) if position is None else position
            heard = oaconvolve(dry, self.positions[chosen % len(self.positions)])[: len(dry)]
        if self.design.setting != "close":
            heard = coloured(heard, 0.7, self.random)
        return np.asarray(heard * (dry.std() / heard.std()), np.float32)

    def noisy(self, samples: Floats, *, enrolling: bool = False) -> Floats:
        if self._in_room(enrolling) or self.design.setting == "telephone":
            noise = np.roll(self._noise, self.random.integers(len(self._noise)))
            samples = samples + samples.std() * np.resize(noise, len(samples))
        return np.asarray(samples * 0.05 / samples.std(), np.float32)

    def recording(self, samples: Floats, channel: Channel = "plain") -> Recording:
        if channel == "telephone" or self.design.setting == "telephone":
            return Recording.from_samples(sosfilt(_TELEPHONE, samples)[::2], RATE // 2)
        if channel == "clipped":
            ceiling = samples.std() * self.random.uniform(0.3, 1.5)
            samples = samples.clip(-ceiling, ceiling)
        elif channel == "hum":
            level = samples.std() * 10 ** (self.random.uniform(-20, -5) / 20)
            samples = samples + level * np.resize(bass_noise(4 * RATE, self.random), len(samples))
        return Recording.from_samples(samples, RATE)

    def bank(self, path: Path) -> Bank:
        """Enrolled and trained under the members' numbers, unless it is already there."""
        if not path.exists():
            takes = {str(index): [self.recording(each.enrolment)] for index, each in enumerate(self.members)}
            add_speech(path, takes)
        return train(path)
