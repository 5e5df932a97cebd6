"""The evaluation sets, the banks and long files made from them, and timing."""

import statistics
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import soundfile

from msid_core.bank.bank import Bank
from msid_core.bank.enrolment import add_speech, find_voices
from msid_core.bank.store import is_bank
from msid_core.methods.training import train
from msid_core.sound.folders import find_audio

Item = TypeVar("Item")

RATE = 16_000


class Sets:
    def __init__(self, folder: str) -> None:
        self.folder = Path(folder).absolute()
        self.made = self.folder / "made"
        self.made.mkdir(exist_ok=True)

    def files(self, name: str, every: int = 1) -> list[Path]:
        return find_audio(self.folder / name)[::every]

    def bank(self, size: int = 34) -> Bank:
        """Of 34: `enrol`. Of 12: `classroom-enrol`. Of 4: its first four. Of 340: `enrol` dealt out ten ways."""
        path = self.made / f"{size}.bank"
        started = time.perf_counter()
        if is_new := not is_bank(path):
            voices = find_voices(self.folder / ("enrol" if size >= 34 else "classroom-enrol"))
            if size > len(voices):
                voices = {f"{name}.{part}": files[part::10] for name, files in voices.items() for part in range(10)}
            add_speech(path, dict(list(voices.items())[:size]))
        bank = train(path)
        if is_new:
            print(f"(Enrolling and training {size} speakers took {time.perf_counter() - started:.0f} s.)", flush=True)
        return bank

    def joined(self, seconds: int, rate: int = RATE) -> Path:
        """A WAV file of `other-day` mixtures end to end."""
        path, files = self.made / f"{seconds}s-{rate}.wav", self.files("other-day")
        if not path.exists():
            from scipy.signal import resample_poly  # Not at the top, where it would count as the window's memory.

            with soundfile.SoundFile(path, "w", rate, 1) as sound:
                for index in np.random.default_rng(seconds).integers(len(files), size=seconds // 2):
                    sound.write(resample_poly(soundfile.read(files[index])[0], rate, RATE))
        return path


def seconds_for(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_ms(work: Callable[[Item], object], items: Iterable[Item]) -> float:
    """Over the items, after one call to load kernels and a pause for other libraries' threads to stop spinning."""
    listed = list(items)
    work(listed[0])
    time.sleep(0.3)
    return 1000 * statistics.median(seconds_for(partial(work, item)) for item in listed)


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)
