"""Two-talker mixtures from clean speech."""

import math
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np

from msid_core import limits
from msid_core.arrays import Floats
from msid_core.bank.enrolment import Source, find_voices
from msid_core.checks import as_count, as_number, as_path, check_callable
from msid_core.corpus.published import TMRS_DB
from msid_core.corpus.truth import MANIFEST, TALKERS, Mixture, condition_of, find_sexes, list_mixtures, talker_key
from msid_core.errors import AudioError, FileError, ParameterError
from msid_core.parallel import Progress, no_progress
from msid_core.sound.audio import write_audio
from msid_core.sound.channels import FRAMES_PER_SECOND, Band
from msid_core.sound.cochleogram import cochleogram
from msid_core.sound.recording import Recording, as_recording
from msid_core.tables import write_table

_PEAK = 0.7
_MAX_FILES_PER_CELL = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class Mix:
    """Two talkers added together. Get one from `mix`.

    Attributes:
        target: (samples,) at its level in the mixture.
        masker: Likewise.
        rate: Samples a second.
    """

    target: Floats
    masker: Floats
    rate: int

    def __repr__(self) -> str:
        return f"<Mix of {len(self.target) / self.rate:.2f} s at {self.rate} Hz>"

    @cached_property
    def recording(self) -> Recording:
        """The sum, to `identify` or to `save`."""
        return Recording.from_samples(self.target + self.masker, self.rate)

    @cached_property
    def source_cochleograms(self) -> Floats:
        """(2, frames, 128) dB: the target's and the masker's."""
        return np.array([cochleogram(source, self.rate) for source in (self.target, self.masker)])

    @cached_property
    def maximum(self) -> Floats:
        """(frames, 128) dB: the louder source in each cell."""
        louder: Floats = self.source_cochleograms.max(axis=0)
        return louder

    @cached_property
    def percent_near_maximum(self) -> float:
        """The cells of the mixture that lie within 3 dB of the louder source."""
        error = (self.recording.cochleogram - self.maximum)[:, Band.of_rate(self.rate).channels]
        return 100 * float((np.abs(error) <= 3).mean())


def mix(target: Source, masker: Source, tmr_db: float = 0, seconds: float = limits.LONG_SECONDS) -> Mix:
    """Add the loudest stretches of two recordings, as long as the shorter one and at the lower of their rates.

    Args:
        target: A file, or a `Recording`.
        masker: Likewise.
        tmr_db: The target's power over the masker's, within ±40 dB.
        seconds: The longest that it may be.

    Example:
        >>> identify(mix("ann.wav", "bob.wav", tmr_db=-6).recording, bank).heard
        ('Bob', 'Ann')
    """
    tmr_db = as_number("tmr_db", tmr_db)
    if not as_number("seconds", seconds) >= limits.MIN_SECONDS:
        raise ParameterError(f"A mixture must last at least {limits.MIN_SECONDS} s, not {seconds:g}")
    if not abs(tmr_db) <= limits.MAX_GAIN_DB:
        raise ParameterError(f"The TMR must lie within ±{limits.MAX_GAIN_DB:g} dB, not {tmr_db:g}")
    target = as_recording(target)
    masker = as_recording(masker)
    rate, seconds = min(target.rate, masker.rate), min(seconds, target.seconds, masker.seconds)
    first, second = (_excerpt(recording, seconds, rate) for recording in (target, masker))
    size = min(len(first), len(second))
    first, second = first[:size] * np.float32(10 ** (tmr_db / 20)), second[:size]
    scale = _PEAK / max(np.abs(first + second).max(), np.abs(first).max(), np.abs(second).max())
    return Mix(first * scale, second * scale, rate)


def _excerpt(recording: Recording, seconds: float, rate: int) -> Floats:
    """The liveliest stretch, with unit power."""
    loudness = np.cumsum(np.sqrt(np.ptp(recording.outline, axis=1)), dtype=float)
    frames = min(math.floor(seconds * FRAMES_PER_SECOND) + 1, len(loudness) - 1)
    start = min(int((loudness[frames:] - loudness[:-frames]).argmax()) / FRAMES_PER_SECOND, recording.seconds - seconds)
    samples = recording.samples(start, start + seconds)
    if recording.rate != rate:
        from scipy.signal import resample_poly  # Slow to import.

        samples = resample_poly(samples, rate, recording.rate)
    if not samples.std() > 0:
        raise AudioError(f"{recording.path or recording.name}: it is silent")
    centred: Floats = (samples - samples.mean()) / samples.std()
    return centred


def make_mixtures(
    speakers: str | Path,
    folder: str | Path,
    *,
    per_cell: int = 10,
    seconds: float = 2.0,
    seed: int = 0,
    talkers: str | Path | None = None,
    progress: Progress = no_progress,
    skipped: Callable[[str], None] | None = None,
) -> list[Mixture]:
    """Write a test set like the SSC's: mixtures at each TMR from 6 to −9 dB, with a manifest.

    Args:
        speakers: Holds a subfolder of clean speech for each speaker. Use speech that wasn't enrolled.
        folder: A new or empty folder for the mixtures.
        per_cell: The most mixtures for each TMR and condition.
        seconds: The longest that each may be.
        seed: The same seed and speech give the same set.
        talkers: A table of the talkers' sexes; by default a `talkers.csv` in `speakers` or its parent.
        progress: Called with the fraction done and the current step.
        skipped: Called with the message for each unusable file.

    Returns:
        The files with their truth, as from `read_truth`.
    """
    speakers = as_path("speakers", speakers)
    folder = as_path("folder", folder)
    check_callable("progress", progress)
    check_callable("skipped", skipped)
    skipped = skipped or _ignore
    sexes = find_sexes(speakers, None if talkers is None else as_path("talkers", talkers))
    write_test_set(
        find_voices(speakers, skipped=skipped),
        sexes,
        folder,
        per_cell=as_count("per_cell", per_cell),
        seconds=as_number("seconds", seconds),
        seed=as_count("seed", seed),
        progress=progress,
        skipped=skipped,
    )
    return list_mixtures(folder)


def _ignore(message: str) -> None:
    """For a caller who doesn't ask which files were skipped."""


def write_test_set(
    voices: Mapping[str, Sequence[Path]],
    sexes: Mapping[str, str],
    out: Path,
    *,
    per_cell: int = 10,
    seconds: float = 2.0,
    seed: int = 0,
    progress: Progress = no_progress,
    skipped: Callable[[str], None] = _ignore,
) -> int:
    """Write up to `per_cell` different mixtures for each TMR and condition, with a manifest. Returns how many."""
    if not (
        1 <= per_cell <= _MAX_FILES_PER_CELL and limits.MIN_SECONDS <= seconds <= limits.LONG_SECONDS and seed >= 0
    ):
        raise ParameterError(
            f"A test set takes 1 to {_MAX_FILES_PER_CELL} files a cell, of {limits.MIN_SECONDS} to "
            f"{limits.LONG_SECONDS} s each, and a seed of 0 or more"
        )
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise FileError(f"{out} already exists and isn't an empty folder")
    plan = _plan(voices, sexes, per_cell, np.random.default_rng(seed))
    out.absolute().parent.mkdir(parents=True, exist_ok=True)
    # Hidden until it is whole, so that an interrupted run leaves nothing that would block the next.
    with tempfile.TemporaryDirectory(prefix=".mixing-", dir=out.resolve().parent) as scratch:
        draft = Path(scratch)
        count = _write_mixtures(plan, voices, seconds, draft, progress, skipped)
        write_table(draft / TALKERS, ("talker", "sex"), [(name, sexes.get(talker_key(name), "")) for name in voices])
        out.mkdir(exist_ok=True)
        for entry in draft.iterdir():
            shutil.move(entry, out)
    return count


def _write_mixtures(
    plan: list[tuple[int, str, int, str, int]],
    voices: Mapping[str, Sequence[Path]],
    seconds: float,
    out: Path,
    progress: Progress,
    skipped: Callable[[str], None],
) -> int:
    rows = []
    for done, (tmr, target, target_index, masker, masker_index) in enumerate(plan):
        progress(done / len(plan), "Mixing")
        name = f"{tmr}dB/t{target}_u{target_index}_m{masker}_u{masker_index}.wav"
        try:
            sources = Recording.load(voices[target][target_index]), Recording.load(voices[masker][masker_index])
            mixed = mix(*sources, tmr, seconds)
        except AudioError as error:
            skipped(str(error))
            continue
        write_audio(out / name, [mixed.target + mixed.masker], mixed.rate)
        rows.append((name, target, masker, tmr))
    if not rows:
        raise FileError("Mixing needs at least two readable recordings")
    write_table(out / MANIFEST, ("file", "target", "masker", "tmr"), rows)
    return len(rows)


def _plan(
    voices: Mapping[str, Sequence[Path]], sexes: Mapping[str, str], per_cell: int, random: np.random.Generator
) -> list[tuple[int, str, int, str, int]]:
    talker_pairs: dict[str | None, list[tuple[str, str]]] = {}
    for target, masker in product(voices, repeat=2):
        talker_pairs.setdefault(condition_of((target, masker), sexes), []).append((target, masker))
    plan = []
    for tmr, pairs in product(TMRS_DB, talker_pairs.values()):
        cell: set[tuple[int, str, int, str, int]] = set()
        # A small corpus may not have enough different pairs, so the draws are bounded.
        for index in random.integers(len(pairs), size=20 * per_cell):
            target, masker = pairs[index]
            first, second = (int(random.integers(len(voices[name]))) for name in (target, masker))
            if len(cell) < per_cell and (target, first) != (masker, second):
                cell.add((tmr, target, first, masker, second))
        plan += sorted(cell)
    return plan
