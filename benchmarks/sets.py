"""The evaluation sets, and the banks and long files made from them. Each is made when it is first needed."""

import hashlib
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
import psutil
import soundfile

import msid_core
from msid_core import Bank, open_bank
from msid_core.sound.folders import find_audio
from msid_gui.places import ASSETS

RATE = 16_000

_NO_PART_IN_TRAINING = {"answers", "conversations", "corpus", "explain", "export", "timelines"}


def run_msid(*arguments: object) -> tuple[float, float]:
    """A whole process's seconds, and the highest resident megabytes seen."""
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "msid_gui", *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    if process.returncode:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - started, peak / 1e6


class Sets:
    def __init__(self, speech: Path, work: Path) -> None:
        self.speech, self.work = speech.absolute(), work.absolute()
        self.corpus, self.surroundings = self.speech / "librispeech", self.speech / "surroundings"

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        """A file or folder in the work folder, which gets its name only once it is whole."""
        if not (path := self.work / name).exists():
            shutil.rmtree(draft := path.with_name(f"unfinished-{path.name}"), ignore_errors=True)
            path.parent.mkdir(parents=True, exist_ok=True)
            make(draft)
            draft.rename(path)
        return path

    def _built(self, builder: str, *corpora: Path) -> Path:
        # In a process of its own, where it doesn't count as the window's memory.
        command = [sys.executable, "-m", f"benchmarks.builders.{builder}", *map(str, corpora)]
        return self.made(builder, lambda out: subprocess.run([*command, out], check=True))

    @cached_property
    def mixtures(self) -> Path:
        return self._built("mixtures", self.corpus)

    @cached_property
    def rooms(self) -> list[Path]:
        """Groups of people. Each has enrol/ and talks/, as do the next three, and these have clips/ too."""
        return sorted(self._built("rooms", self.corpus, self.surroundings).iterdir())

    @cached_property
    def calls(self) -> list[Path]:
        return sorted(self._built("calls", self.corpus).iterdir())

    @cached_property
    def hard(self) -> list[Path]:
        return sorted(self._built("hard", self.corpus).iterdir())

    @cached_property
    def meetings(self) -> list[Path]:
        return sorted(talks.parent for talks in self.speech.glob("ami/*/talks"))

    def files(self, name: str, every: int = 1) -> list[Path]:
        return find_audio(self.mixtures / name)[::every]

    @cached_property
    def _banks(self) -> str:
        """A folder named after the code and the models that train a bank, so that no older bank is ever reused."""
        core, digest = Path(msid_core.__file__).parent, hashlib.sha256()
        code = (path for path in core.rglob("*.py") if path.relative_to(core).parts[0] not in _NO_PART_IN_TRAINING)
        for path in sorted([*code, *ASSETS.glob("models/*.onnx"), *ASSETS.glob("models/*.npz")]):
            digest.update(path.read_bytes())
        return f"banks-{digest.hexdigest()[:12]}"

    def bank_of(self, voices: Path) -> Bank:
        """Enrolled by the command line from a folder with a subfolder for each speaker."""

        def enrol(bank: Path) -> None:
            seconds, _ = run_msid("enroll", voices, "--bank", bank)
            (bank / "seconds.txt").write_text(str(seconds))

        return open_bank(self.made(f"{self._banks}/{voices.parent.name}-{voices.name}", enrol))

    def enrolment_seconds(self, voices: Path) -> float:
        return float((self.bank_of(voices).path / "seconds.txt").read_text())

    def bank(self, size: int = 34) -> Bank:
        """Of 34: `enrol`. Of 12: `classroom-enrol`. Of 4: a room's. Of 340: `enrol` dealt out ten ways."""
        return self.bank_of(self.voices(size))

    def voices(self, size: int) -> Path:
        def deal_out(out: Path) -> None:
            for talker in (self.mixtures / "enrol").iterdir():
                for index, file in enumerate(sorted(talker.iterdir())):
                    (folder := out / f"{talker.name}.{index % 10}").mkdir(parents=True, exist_ok=True)
                    shutil.copy(file, folder)

        if size == 4:
            return next(group for group in self.rooms if group.name.endswith("-4")) / "enrol"
        return (
            self.made("voices/340", deal_out)
            if size == 340
            else self.mixtures / {34: "enrol", 12: "classroom-enrol"}[size]
        )

    def joined(self, seconds: int, rate: int = RATE) -> Path:
        """A WAV file of `other-day` mixtures end to end, so that two people talk throughout."""
        files = self.files("other-day")
        chosen = [files[index] for index in np.random.default_rng(seconds).integers(len(files), size=seconds // 2)]
        return self._end_to_end(f"{seconds}s-{rate}.wav", chosen, rate)

    def conversation(self, minutes: int, rate: int = RATE) -> Path:
        """A WAV file of the talks of `bank(4)`'s room, over and over."""
        talks = sorted(self.voices(4).parent.glob("talks/*.wav"))
        return self._end_to_end(f"talk-{minutes}min-{rate}.wav", (talks * minutes)[: round(minutes / 1.5)], rate)

    def _end_to_end(self, name: str, files: list[Path], rate: int) -> Path:
        def join(path: Path) -> None:
            from scipy.signal import resample_poly  # Not at the top, where it would count as the window's memory.

            with soundfile.SoundFile(path, "w", rate, 1) as sound:
                for file in files:
                    sound.write(resample_poly(soundfile.read(file)[0], rate, RATE).clip(-1, 1))

        return self.made(f"joined/{name}", join)
