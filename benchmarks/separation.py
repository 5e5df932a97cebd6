"""SI-SDR gained by separating two talkers at 0 dB: in `studio-sources`, and in the measured rooms."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.answers import of_two_talkers
from benchmarks.builders.rooms import Speech, draw_clip, in_room, takes_and_speech
from benchmarks.builders.sound import read
from benchmarks.report import Report, percent
from benchmarks.sets import RATE, Sets
from msid_core import Bank, Recording, identify, separate
from msid_core.arrays import Floats
from msid_core.parallel import map_in_background

_MIXTURES_PER_ROOM_GROUP = 20
_WORTHWHILE_DB = 1


def si_sdr(estimate: Floats, source: Floats) -> float:
    target = estimate @ source / (source @ source) * source
    return float(20 * np.log10(np.linalg.norm(target) / np.linalg.norm(estimate - target)))


def _gain_db(bank: Bank, sources: Floats) -> float:
    """For (2, samples) sources. Nothing is gained unless the answer holds two talkers to separate."""
    recording = Recording.from_samples(sources.sum(axis=0), RATE)
    result = identify(recording, bank)
    if result.verdict not in ("two", "partial"):
        return 0.0
    halves = list(separate(recording, result).values())
    matched = max(np.mean(list(map(si_sdr, order, sources, strict=True))) for order in (halves, halves[::-1]))
    return float(matched - np.mean([si_sdr(sources.sum(axis=0), source) for source in sources]))


def _room_sources(room: Path, members: Sequence[str], speech: Speech) -> Iterator[Floats]:
    """Two members at two positions, each as the microphone hears them."""
    random, responses = np.random.default_rng(0), [read(path) for path in sorted(room.iterdir())]
    for _ in range(_MIXTURES_PER_ROOM_GROUP):
        cast = zip(random.choice(members, 2, False), random.choice(len(responses), 2, False), strict=True)
        yield np.array([in_room(draw_clip(speech[talker], random), responses[place]) for talker, place in cast]) / 30


def measure(sets: Sets, report: Report) -> None:
    gains: dict[str, list[float]] = {}
    mixtures = of_two_talkers(sets.mixtures / "studio-sources")
    for label, condition in (("`studio`, same gender", "SG"), ("`studio`, different gender", "DG")):
        sources = [soundfile.read(each.path)[0].T for each in mixtures if each.condition == condition]
        gains[label] = list(map_in_background(partial(_gain_db, sets.bank()), sources))
    speech = takes_and_speech(sets.corpus)[1]
    for group in sets.rooms:
        bank, room = sets.bank_of(group / "enrol"), group.name.rpartition("-")[0]
        sources = list(_room_sources(sets.surroundings / "rooms" / room, bank.names, speech))
        gains.setdefault(f"The {room} room", []).extend(map_in_background(partial(_gain_db, bank), sources))
    report.table("Talkers", "Mixtures", "Mean SI-SDR gained (dB)", f"Gained less than {_WORTHWHILE_DB} dB")
    for label, found in gains.items():
        report.row(label, len(found), float(np.mean(found)), percent(gain < _WORTHWHILE_DB for gain in found))
