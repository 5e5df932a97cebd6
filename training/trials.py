"""Groups of held-out talkers who enrol, and clips of them and of strangers, in simulated settings."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.signal import butter, fftconvolve, sosfilt

from msid_core import Bank, Recording, add_speech, train
from msid_core.arrays import Floats, runs
from msid_core.timelines.timeline import Timeline, Turn
from training.acoustics import RATE, Room, colour, steady_noise
from training.corpus import read, split_talkers
from training.simulation import Speech, speaking_frames

SETTINGS = ("room", "close", "other day", "close, then room")
AMPLE = "ample"
"""Another setting: close speech, with three quarters of every session enrolled, as in a corpus."""
_TESTED_SECONDS = 14
_TELEPHONE = butter(4, (300, 3400), "bandpass", fs=RATE, output="sos")


class Trial(NamedTuple):
    samples: Floats
    rate: int
    members: tuple[int, ...]
    """One for each member's voice that sounds, so a talker over themselves is there twice."""
    strangers: int


class Talk(NamedTuple):
    samples: Floats
    reference: Timeline
    """A member's name is their number."""


def by_telephone(samples: Floats) -> Floats:
    """At 8 kHz."""
    return np.asarray(sosfilt(_TELEPHONE, samples)[::2], np.float32)


def held_out_talkers(background: Path) -> list[list[Floats]]:
    """Each talker's sessions, without their long pauses."""
    return [
        [Speech.of([read(path)]).samples for path in sorted(talker.iterdir())]
        for talker in split_talkers(background)[1]
    ]


class Group:
    """Members and strangers who share a room with a few positions, a microphone and a noise."""

    def __init__(
        self, talkers: list[list[Floats]], size: int, seconds: float, setting: str, random: np.random.Generator
    ) -> None:
        self._random, self._setting, room = random, setting, Room.draw(random)
        self._positions = [room.response(random) for _ in range(random.integers(3, 7))]
        self._noise = steady_noise(20 * RATE, random) * 10 ** (-random.uniform(18, 35) / 20)
        taken = round(seconds * RATE)
        order = [talkers[index] for index in random.permutation(len(talkers))]
        # Those with enough speech come first, and for another day, those with another session.
        order.sort(
            key=lambda own: (max(map(len, own)) < taken + _TESTED_SECONDS * RATE, len(own) < 2 and self._other_day)
        )
        self.enrolments: list[Floats] = []
        self.members: list[Floats] = []
        if setting == AMPLE:
            order.sort(key=lambda own: -sum(map(len, own)) * random.uniform(0.7, 1.3))
        for sessions in order[:size]:
            if setting == AMPLE:
                blocks = np.array_split(
                    whole := np.concatenate(sessions), max(4, len(whole) // (_TESTED_SECONDS * RATE))
                )
                tested = range(random.integers(4), len(blocks), 4)
                self.enrolments.append(self.noisy(np.concatenate([b for i, b in enumerate(blocks) if i not in tested])))
                self.members.append(np.concatenate([blocks[index] for index in tested]))
                continue
            first, *others = sorted(sessions, key=lambda session: -min(len(session), taken + _TESTED_SECONDS * RATE))
            first = np.roll(first, random.integers(len(first)))
            enrolled = min(taken, len(first) * 3 // 4)
            self.enrolments.append(self.noisy(self.placed(first[:enrolled], enrolling=True), enrolling=True))
            self.members.append(np.concatenate(others) if others and self._other_day else first[enrolled:])
        self.strangers = [np.concatenate(sessions) for sessions in order[size:]]

    @property
    def _other_day(self) -> bool:
        return self._setting == "other day"

    def _in_room(self, enrolling: bool) -> bool:
        return self._setting == "room" or (self._setting == "close, then room" and not enrolling)

    def placed(self, dry: Floats, *, enrolling: bool = False, position: int | None = None) -> Floats:
        """At unit power, from one of the positions."""
        heard = dry
        if self._in_room(enrolling):
            chosen = self._random.integers(len(self._positions)) if position is None else position
            heard = fftconvolve(dry, self._positions[chosen % len(self._positions)])[: len(dry)]
        if self._setting not in ("close", AMPLE):
            gains = colour(np.fft.rfftfreq(len(dry), 1 / RATE), 1.5 if self._other_day else 0.7, self._random)
            heard = np.fft.irfft(np.fft.rfft(heard) * gains, len(dry))
        return np.asarray(heard / heard.std(), np.float32)

    def noisy(self, samples: Floats, *, enrolling: bool = False) -> Floats:
        if self._in_room(enrolling):
            noise = np.roll(self._noise, self._random.integers(len(self._noise)))
            samples = samples + samples.std() * np.resize(noise, len(samples))
        return np.asarray(samples * 0.05 / samples.std(), np.float32)

    def excerpt(self, speech: Floats, count: int) -> Floats:
        """Mostly speech, if a few tries find that."""
        for _ in range(5):
            excerpt = np.resize(speech[self._random.integers(max(1, len(speech) - count)) :][:count], count)
            if speaking_frames(excerpt).mean() > 0.8:
                break
        return excerpt

    def bank(self, path: Path, *, telephone: bool = False) -> Bank:
        """Enrolled and trained under the members' numbers, unless it is already there."""
        takes = [(by_telephone(take), RATE // 2) if telephone else (take, RATE) for take in self.enrolments]
        if not path.exists():
            add_speech(path, {str(index): [Recording.from_samples(*take)] for index, take in enumerate(takes)})
        return train(path)

    def talk(self, members: int, strangers: int, seconds: float, sounds: Sequence[Floats], overlaps: bool) -> Talk:
        """Turns, and perhaps interruptions and interjections, with a noise in some pauses. Everyone keeps one place."""
        random, count = self._random, round(seconds * RATE)
        voices = {str(index): self.members[index] for index in random.choice(len(self.members), members, False)}
        voices |= {
            f"stranger {index}": self.strangers[index] for index in random.choice(len(self.strangers), strangers, False)
        }
        tracks = {name: np.zeros(count + 20 * RATE, np.float32) for name in (*voices, "noise")}

        def say(name: str, start: int, length: float) -> int:
            speech = np.resize(voices[name], round(length * RATE))
            voices[name] = np.roll(voices[name], -len(speech))
            tracks[name][start : start + len(speech)] = speech
            return start + len(speech)

        def other_than(name: str) -> str:
            return str(random.choice([each for each in voices if each != name] or [name]))

        now, talker = RATE // 2, ""
        while now < count:
            talker = other_than(talker)
            end = say(talker, now, np.exp(random.uniform(np.log(0.8), np.log(9))))
            if overlaps and end - now > 2 * RATE and random.random() < 0.25:
                say(other_than(talker), (now + end) // 2, random.uniform(0.4, 1))
            gap = (
                -random.uniform(0.2, 0.75) * min(2, (end - now) / RATE)
                if overlaps and random.random() < 0.35
                else random.exponential(0.6)
            )
            if gap > 1:
                sound = sounds[int(random.integers(len(sounds)))][: round(gap * RATE)]
                tracks["noise"][end : end + len(sound)] += sound * 10 ** (random.uniform(-20, 0) / 20)
            now = end + round(gap * RATE)
        heard, turns = tracks.pop("noise")[:count], []
        for position, (name, whole) in enumerate(tracks.items()):
            if (track := whole[:count]).any():
                heard += self.placed(track, position=position) * track.std() * 10 ** (random.uniform(-5, 5) / 20)
                turns += [Turn(name, start, stop) for start, stop in (runs(speaking_frames(track, 1)) / 100).tolist()]
        return Talk(self.noisy(heard), Timeline(turns, seconds))

    def trial(self, cast: str, seconds: float, *, in_turn: bool = False, channel: str = "") -> Trial:
        """`cast` has an m for each member and an s for each stranger, or is `twice` for a member over themselves."""
        random, count = self._random, round(seconds * RATE)
        members = random.choice(len(self.members), cast.count("m"), replace=False).tolist()
        members = [int(random.integers(len(self.members)))] * 2 if cast == "twice" else members
        strangers = random.choice(len(self.strangers), cast.count("s"), replace=False).tolist()
        voices = [self.members[index] for index in members] + [self.strangers[index] for index in strangers]
        places = random.permutation(len(self._positions))
        tracks = [
            self.placed(self.excerpt(voice, count), position=at) for voice, at in zip(voices, places, strict=False)
        ]
        if len(tracks) == 2:
            tracks[random.integers(2)] *= 10 ** (-abs(random.uniform(-7, 10)) / 20)
            if in_turn:
                first, handover = random.integers(2), round(count * random.uniform(0.3, 0.7))
                tracks[first][handover:] = tracks[1 - first][:handover] = 0
        samples, rate = self.noisy(np.sum(tracks, axis=0)), RATE
        if channel == "telephone":
            samples, rate = by_telephone(samples), RATE // 2
        elif channel == "clipped":
            samples = samples.clip(*(np.array([-1, 1], np.float32) * samples.std() * random.uniform(0.3, 1.5)))
        return Trial(samples, rate, tuple(members), len(strangers))
