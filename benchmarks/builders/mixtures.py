"""The sets of two-second mixtures: studio, other-day, classroom and strangers.

python -m benchmarks.builders.mixtures CORPUS OUT
"""

import csv
import shutil
import sys
from pathlib import Path

import numpy as np
from numpy.random import Generator

from benchmarks.builders.sound import (
    RATE,
    add_room_noise,
    at_any_level,
    at_level,
    files_by_talker,
    read,
    reverberate,
    write,
)
from msid_core.corpus.published import TMRS_DB

_PER_CELL = 50
_CLASS_SIZE = 12
_CLASS_ENROL_SECONDS = 30

Clips = dict[str, list[Path]]


def _draw_pair(clips: Clips, sexes: dict[str, str], condition: str, random: Generator) -> tuple[Path, Path]:
    """Two clips from different recordings: same talker (ST), same sex (SG) or different sex (DG)."""
    while True:
        a, b = random.choice(list(clips), 2)
        if condition == ("ST" if a == b else "SG" if sexes[a] == sexes[b] else "DG"):
            first, second = (clips[talker][random.integers(len(clips[talker]))] for talker in (a, b))
            if a != b or first.stem.split("c")[0] != second.stem.split("c")[0]:
                return first, second


def _write_mixture(
    out: Path, target: Path, masker: Path, tmr: int, random: Generator, room: bool = False, sources: Path | None = None
) -> None:
    x, y = read(target), read(masker)
    if room:
        x, y = reverberate(x, random), reverberate(y, random)
    size = min(len(x), len(y))
    pair = np.stack([at_level(x[:size], tmr), at_level(y[:size], 0)], axis=1)
    mixture = add_room_noise(pair.sum(1), random) if room else pair.sum(1)
    name = f"{tmr}dB/t{target.parent.name}_{target.stem}_m{masker.parent.name}_{masker.stem}.wav"
    write(out / name, at_any_level(mixture, random))
    if sources and tmr == 0:
        write(sources / name, at_level(pair, -30))


def _write_set(
    out: Path, clips: Clips, sexes: dict[str, str], random: Generator, room: bool = False, sources: Path | None = None
) -> None:
    for tmr in TMRS_DB:
        for condition in ("ST", "SG", "DG"):
            pairs: set[tuple[Path, Path]] = set()
            while len(pairs) < _PER_CELL:
                pairs.add(_draw_pair(clips, sexes, condition, random))
            for target, masker in sorted(pairs):
                _write_mixture(out, target, masker, tmr, random, room, sources)


def build(corpus: Path, out: Path) -> None:
    random = np.random.default_rng(2006)
    with (corpus / "talkers.csv").open() as table:
        sexes = {row["talker"]: row["sex"] for row in csv.DictReader(table)}
    shutil.copytree(corpus / "enrol", out / "enrol", copy_function=shutil.copyfile, dirs_exist_ok=True)
    shutil.copyfile(corpus / "talkers.csv", out / "talkers.csv")

    same = files_by_talker(corpus / "same-chapter")
    _write_set(out / "studio", same, sexes, random, sources=out / "studio-sources")
    _write_set(out / "other-day", files_by_talker(corpus / "other-chapter"), sexes, random)

    pupils = [talker for sex in "FM" for talker in [t for t in same if sexes[t] == sex][: _CLASS_SIZE // 2]]
    recordings = files_by_talker(corpus / "enrol")
    for talker in pupils:
        speech = np.concatenate([at_level(read(path), 0) for path in recordings[talker]])[: _CLASS_ENROL_SECONDS * RATE]
        heard = add_room_noise(reverberate(speech, random), random)
        write(out / "classroom-enrol" / talker / "take.wav", at_any_level(heard, random))
    _write_set(out / "classroom", {talker: same[talker] for talker in pupils}, sexes, random, room=True)

    strangers = list(files_by_talker(corpus / "strangers").values())
    for _ in range(2 * _PER_CELL):
        a, b = (strangers[index] for index in random.choice(len(strangers), 2, replace=False))
        _write_mixture(out / "strangers", a[random.integers(len(a))], b[random.integers(len(b))], 0, random)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    build(*map(Path, sys.argv[1:]))
