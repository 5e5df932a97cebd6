"""Cut LibriSpeech dev-clean into the corpus that the other builders read.

    python -m benchmarks.builders.librispeech SOURCE OUT

OUT gets enrol/, same-chapter/, other-chapter/ and strangers/, each <talker>/<file>, and talkers.csv. No recording gives
audio to two of them.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.builders.sound import RATE
from msid_core.arrays import Floats
from msid_core.corpus.librispeech import talker_sexes

_MEMBERS = 34
_CLIP_SECONDS = 2
_CLIPS_PER_TALKER = 20
_HOP = RATE // 50


def _powers(samples: Floats) -> Floats:
    powers: Floats = (samples[: len(samples) // _HOP * _HOP].reshape(-1, _HOP) ** 2).mean(1)
    return powers


def _trimmed(path: Path) -> Floats:
    samples: Floats = soundfile.read(path, dtype="float32")[0]
    loud = np.flatnonzero(_powers(samples) > _powers(samples).max() * 1e-4)
    return samples[max(loud[0] - 5, 0) * _HOP : (loud[-1] + 6) * _HOP]


def _clips(paths: list[Path]) -> list[tuple[str, Floats]]:
    """Clips that are mostly speech, from as many recordings as can be."""
    found, size = [], _CLIP_SECONDS * RATE
    for number, samples in enumerate(map(_trimmed, paths)):
        for index, start in enumerate(range(0, max(len(samples) - size, 0) + 1, size)):
            clip = samples[start : start + size]
            if len(clip) > 0.7 * size and (_powers(clip) > 0.01 * (samples**2).mean()).mean() > 0.7:
                found.append((index, f"u{number}c{index}", clip))
    return [clip[1:] for clip in sorted(found, key=lambda clip: clip[0])[:_CLIPS_PER_TALKER]]


def _write(path: Path, samples: Floats) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with soundfile.SoundFile(path, "w", RATE, 1, compression_level=0.3) as out:
        for start in range(0, len(samples), RATE):
            out.write(samples[start : start + RATE])


def build(source: Path, out: Path) -> None:
    chapters: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path in sorted(source.rglob("*.flac")):
        talker, chapter, _ = path.stem.split("-")
        chapters[talker][chapter].append(path)
    talkers = sorted(chapters, key=int)
    for position, talker in enumerate(talkers):
        by_length = sorted(chapters[talker].values(), key=lambda paths: sum(soundfile.info(p).duration for p in paths))
        if position >= _MEMBERS:
            parts = {"strangers": by_length[-1]}
        else:
            other = by_length.pop(0) if len(by_length) > 1 else []
            rest = [path for paths in by_length for path in paths]
            parts = {"same-chapter": rest[::5], "other-chapter": other}
            for path in (path for index, path in enumerate(rest) if index % 5):
                _write(out / "enrol" / talker / f"{path.stem}.ogg", _trimmed(path))
        for part, paths in parts.items():
            for name, clip in _clips(paths):
                _write(out / part / talker / f"{name}.ogg", clip)
    sexes = talker_sexes(next(source.rglob("SPEAKERS.TXT")).parent)
    (out / "talkers.csv").write_text("talker,sex\n" + "".join(f"{talker},{sexes[talker]}\n" for talker in talkers))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    build(*map(Path, sys.argv[1:]))
