"""Sound that isn't speech, alone and beside a mixture."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.answers import answer_all, of_two_talkers, right
from benchmarks.builders.sound import RATE, at_level, read
from benchmarks.report import Report, percent
from benchmarks.sets import Sets
from msid_core import Recording, identify
from msid_core.arrays import Floats
from msid_core.parallel import map_in_background

_MIXTURES = 20
_CRACKLE_SECONDS = 30
_CRACKLE_DB = -20


def _after_barking(mixture: Floats, barking: Floats) -> Floats:
    return np.concatenate([at_level(barking, 0), mixture])


def _inside_crackle(mixture: Floats, crackle: Floats) -> Floats:
    sound = at_level(np.resize(crackle, _CRACKLE_SECONDS * RATE), _CRACKLE_DB)
    sound[len(sound) // 2 :][: len(mixture)] += mixture
    return sound


def _with_noise(add: Callable[[Floats, Floats], Floats], noises: dict[Path, Path], path: Path) -> Recording:
    return Recording.from_samples(add(at_level(read(path), 0), read(noises[path])) / 30, RATE)


def measure(sets: Sets, report: Report) -> None:
    banks, verdicts = [sets.bank_of(group / "enrol") for group in sets.rooms], {}
    for kind in ("sounds", "music"):
        cases = [(path, bank) for path in sorted((sets.surroundings / kind).iterdir()) for bank in banks]
        verdicts[f"`{kind}`"] = list(map_in_background(lambda case: identify(*case).verdict, cases))
    verdicts["Both"] = [verdict for each in verdicts.values() for verdict in each]
    report.table("Against the room banks", "Answers", "Given a name", "Called no speech")
    for label, found in verdicts.items():
        named = percent(verdict not in ("unknown", "no speech") for verdict in found)
        report.row(label, len(found), named, percent(verdict == "no speech" for verdict in found))

    bank, mixtures = sets.bank(), of_two_talkers(sets.mixtures / "studio")
    mixtures = mixtures[:: len(mixtures) // _MIXTURES]
    report.table(f"{len(mixtures)} `studio` mixtures", "Right as shown")
    report.row("Alone", right(answer_all(mixtures, bank)))
    for label, add, pattern in (
        ("After 5 s of barking, equally loud", _after_barking, "dog-*"),
        (f"Inside {_CRACKLE_SECONDS} s of crackle, {-_CRACKLE_DB} dB quieter", _inside_crackle, "*crackl*"),
    ):
        files = sorted((sets.surroundings / "sounds").glob(pattern))
        noises = {mixture.path: files[index % len(files)] for index, mixture in enumerate(mixtures)}
        report.row(label, right(answer_all(mixtures, bank, load=partial(_with_noise, add, noises))))
