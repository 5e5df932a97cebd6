"""Clips and conversations of a group's members and strangers. A member's name is their number."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.builders.dialogue import Dialogue, reference_of
from msid_core import Recording, Timeline
from msid_core.arrays import Floats
from training.acoustics import RATE, coloured, with_echo
from training.groups import Channel, Group
from training.simulation import speaking_frames

_OTHER_DAY_COLOUR_DB = 1.0
"""On top of whatever changed between the talker's own sessions."""
_TURN_SECONDS = (0.6, 9)
_LECTURE_SECONDS = (8, 25)


class Trial(NamedTuple):
    recording: Recording
    members: tuple[int, ...]
    """One for each member's voice that sounds, so a talker over themselves is there twice."""
    strangers: int


class Talk(NamedTuple):
    recording: Recording
    reference: Timeline


class Script(NamedTuple):
    members: int
    strangers: int
    seconds: float
    overlaps: bool = False
    is_lecture: bool = False
    """One talker then has most of the time."""
    has_echo: bool = False
    other_day: bool = False
    channel: Channel = "plain"


def trial(
    group: Group, cast: str, seconds: float, *, in_turn: bool, other_day: bool, channel: Channel = "plain"
) -> Trial:
    """`cast` has an m for each member and an s for each stranger, or is `twice` for a member over themselves."""
    random, count = group.random, round(seconds * RATE)
    members = random.choice(len(group.members), cast.count("m"), replace=False).tolist()
    if cast == "twice":
        members = [int(random.integers(len(group.members)))] * 2
    strangers = random.choice(len(group.strangers), cast.count("s"), replace=False).tolist()
    voices = [group.members[index].other_day if other_day else group.members[index].same_day for index in members]
    voices += [group.strangers[index] for index in strangers]
    tracks = []
    for voice, position in zip(voices, random.permutation(len(group.positions)).tolist(), strict=False):
        track = group.placed(_excerpt(voice, count, random), position=position)
        track = coloured(track, _OTHER_DAY_COLOUR_DB, random) if other_day else track
        tracks.append(track / track.std())
    if len(tracks) == 2:
        tracks[random.integers(2)] *= 10 ** (-abs(random.uniform(-7, 10)) / 20)
        if in_turn:
            first, handover = random.integers(2), round(count * random.uniform(0.3, 0.7))
            tracks[first][handover:] = tracks[1 - first][:handover] = 0
    return Trial(group.recording(group.noisy(np.sum(tracks, axis=0)), channel), tuple(members), len(strangers))


def talk(group: Group, script: Script, sounds: Sequence[Floats]) -> Talk:
    """Turns, and perhaps interruptions and interjections, with a noise in some pauses. Everyone keeps one place."""
    random, count = group.random, round(script.seconds * RATE)
    dialogue, talkers = Dialogue(speech := _cast(group, script)), random.permutation(list(speech)).tolist()

    def other_than(name: str) -> str:
        return str(random.choice([each for each in talkers if each != name] or [name]))

    heard = np.zeros(count, np.float32)
    now, talker = RATE // 2, ""
    while now < count:
        talker = talkers[0] if script.is_lecture and talker != talkers[0] else other_than(talker)
        lengths = _LECTURE_SECONDS if script.is_lecture and talker == talkers[0] else _TURN_SECONDS
        end = dialogue.say(talker, now, np.exp(random.uniform(*np.log(lengths))))
        if script.overlaps and end - now > 2 * RATE and random.random() < 0.25:
            dialogue.say(other_than(talker), (now + end) // 2, random.uniform(0.4, 1))
        pause = random.exponential(0.6)
        if script.overlaps and random.random() < 0.35:
            pause = -random.uniform(0.2, 0.75) * min(2, (end - now) / RATE)
        if pause > 1 and end < count:
            sound = sounds[int(random.integers(len(sounds)))][: min(round(pause * RATE), count - end)]
            heard[end : end + len(sound)] += sound * 10 ** (random.uniform(-20, 0) / 20)
        now = end + round(pause * RATE)

    tracks = dialogue.tracks(count)
    for position, (name, track) in enumerate(tracks.items()):
        placed = group.placed(track, position=position) * 10 ** (random.uniform(-5, 5) / 20)
        placed = coloured(placed, _OTHER_DAY_COLOUR_DB, random) if script.other_day else placed
        heard += with_echo(placed, random) if script.has_echo and name == talkers[0] else placed
    return Talk(group.recording(group.noisy(heard), script.channel), reference_of(tracks))


def _cast(group: Group, script: Script) -> dict[str, Floats]:
    random, speech = group.random, {}
    for index in random.choice(len(group.members), script.members, replace=False):
        speech[str(index)] = group.members[index].other_day if script.other_day else group.members[index].same_day
    for index in random.choice(len(group.strangers), script.strangers, replace=False):
        speech[f"stranger {index}"] = group.strangers[index]
    return {name: np.roll(each, random.integers(len(each))).astype(np.float32) for name, each in speech.items()}


def _excerpt(speech: Floats, count: int, random: np.random.Generator) -> Floats:
    """Mostly speech, if a few tries find that."""
    for _ in range(5):
        excerpt = np.resize(speech[random.integers(max(1, len(speech) - count)) :][:count], count).astype(np.float32)
        if speaking_frames(excerpt).mean() > 0.7:
            break
    return excerpt
