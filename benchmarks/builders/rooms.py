"""Groups of people in measured rooms: their enrolment, two-second clips and conversations.

python -m benchmarks.builders.rooms CORPUS SURROUNDINGS OUT
"""

import csv
import sys
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.signal import fftconvolve

from benchmarks.builders.dialogue import Dialogue, write_rttm
from benchmarks.builders.sound import (
    RATE,
    add_room_noise,
    at_any_level,
    at_level,
    files_by_talker,
    frame_db,
    longest_session,
    read,
    write,
)
from msid_core.arrays import Floats

ENROL_SECONDS = 30
CASTS = {"mm": 100, "m": 40, "ms": 40, "s": 20, "ss": 20}
"""How many clips hold each cast of members and strangers."""

_GROUP_SIZES = (2, 4, 8, 4, 8, 2)
_CLIP_SECONDS = 2
_TALK_SECONDS = 90
_MOST_TMR_DB = 6
_LEAST_SESSION_SECONDS = 110

type Speech = dict[str, Floats]


def in_room(samples: Floats, response: Floats) -> Floats:
    return at_level(fftconvolve(samples, response)[: len(samples)], 0)


def _finish(path: Path, samples: Floats, random: Generator) -> None:
    write(path, at_any_level(add_room_noise(samples, random), random))


def draw_clip(speech: Floats, random: Generator) -> Floats:
    while True:
        clip = speech[random.integers(len(speech) - _CLIP_SECONDS * RATE) :][: _CLIP_SECONDS * RATE]
        if (frame_db(clip) > -20).mean() > 0.7:
            return clip


def _write_clips(out: Path, members: list[str], speech: Speech, responses: list[Floats], random: Generator) -> None:
    rows, strangers = [], [talker for talker in speech if talker not in members]
    for cast, count in CASTS.items():
        for number in range(count):
            talkers = [
                *random.choice(members, cast.count("m"), False),
                *random.choice(strangers, cast.count("s"), False),
            ]
            places = random.choice(len(responses), 2, False)
            voices = [
                in_room(draw_clip(speech[t], random), responses[p]) for t, p in zip(talkers, places, strict=False)
            ]
            name, tmr = f"{cast}-{number}.wav", round(random.uniform(-_MOST_TMR_DB, _MOST_TMR_DB))
            _finish(out / name, np.sum(list(map(at_level, voices, (tmr, 0), strict=False)), axis=0), random)
            rows.append([name, *talkers, tmr] if len(talkers) == 2 else [name, *talkers, "", ""])
    with (out / "manifest.csv").open("w", newline="") as table:
        csv.writer(table).writerows([["file", "target", "masker", "tmr"], *rows])


def _write_talk(path: Path, speech: Speech, responses: list[Floats], sounds: list[Path], random: Generator) -> None:
    """Turns, interruptions, short interjections and pauses with a noise in them. Everyone keeps one place."""
    talkers, size = list(speech), _TALK_SECONDS * RATE
    dialogue, noises = Dialogue(speech), np.zeros(size + 15 * RATE)

    def other_than(talker: str | None) -> str:
        return str(random.choice([each for each in talkers if each != talker]))

    now, floor = RATE, None
    while now < size:
        floor = other_than(floor)
        end = dialogue.say(floor, now, random.uniform(1.5, 6))
        if random.random() < 0.25:
            dialogue.say(other_than(floor), (now + end) // 2, random.uniform(0.5, 1))
        kind = random.random()
        pause = -random.uniform(0.5, 1.2) if kind < 0.4 else random.uniform(0.1, 0.8) if kind < 0.88 else 3
        now = end + round(RATE * pause)
        if kind >= 0.88:
            sound = at_level(read(sounds[random.integers(len(sounds))]), -12)[: 2 * RATE]
            noises[end + RATE // 2 :][: len(sound)] = sound

    heard, spoken = noises[:size], dialogue.tracks(size)
    places = dict(zip(talkers, np.resize(random.permutation(len(responses)), len(talkers)), strict=True))
    for talker, track in spoken.items():
        heard += in_room(track, responses[places[talker]]) * track.std() * 10 ** (random.uniform(-3, 3) / 20)
    _finish(path, heard, random)
    write_rttm(path.with_suffix(".rttm"), spoken)


def takes_and_speech(corpus: Path) -> tuple[Speech, Speech]:
    """The enrolment of each talker who has a long chapter, and the rest of that chapter."""
    sessions = {talker: longest_session(paths) for talker, paths in files_by_talker(corpus / "enrol").items()}
    takes = {t: x[: ENROL_SECONDS * RATE] for t, x in sessions.items() if len(x) > _LEAST_SESSION_SECONDS * RATE}
    speech = {talker: sessions[talker][len(take) :] for talker, take in takes.items()}
    return takes, speech


def build(corpus: Path, surroundings: Path, out: Path) -> None:
    random = np.random.default_rng(2008)
    takes, speech = takes_and_speech(corpus)
    rooms, sounds = sorted((surroundings / "rooms").iterdir()), sorted((surroundings / "sounds").iterdir())
    if len(rooms) != 3:
        raise ValueError("It takes three rooms to give each group a name of its own")
    queue = np.resize(random.permutation(list(takes)), sum(_GROUP_SIZES)).tolist()
    for number, size in enumerate(_GROUP_SIZES):
        room = rooms[number % len(rooms)]
        responses = [read(path) for path in sorted(room.iterdir())]
        members, queue = queue[:size], queue[size:]
        guest = str(random.choice([talker for talker in takes if talker not in members]))
        group = out / f"{room.name}-{size}"
        for talker in members:
            take = in_room(takes[talker], responses[random.integers(len(responses))])
            _finish(group / "enrol" / talker / "take.wav", take, random)
        _write_clips(group / "clips", members, speech, responses, random)
        for name, talkers in (("members", members[:4]), ("guest", [*members[-3:], guest])):
            _write_talk(group / "talks" / f"{name}.wav", {t: speech[t] for t in talkers}, responses, sounds, random)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    build(*map(Path, sys.argv[1:]))
