"""Real voices for people without a corpus: LibriSpeech dev-clean as a bank and a test set."""

import shutil
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

from msid_core.bank.enrolment import add_speech, find_voices
from msid_core.corpus.mixing import write_test_set
from msid_core.corpus.tables import read_text
from msid_core.errors import FileError
from msid_core.files import refuse_existing, write_file
from msid_core.parallel import Progress, no_progress, part_of

URL = "https://www.openslr.org/resources/12/dev-clean.tar.gz"
SHA256 = "76f87d090650617fca0cac8f88b9416e0ebf80350acb97b343a85fa903728ab3"
CREDIT = "LibriSpeech © 2014 Vassil Panayotov, licensed under CC BY 4.0 (openslr.org/12)."
OFFER = f"This downloads LibriSpeech dev-clean (about 340 MB), enrols its talkers and makes test mixtures.\n\n{CREDIT}"

_HELD_OUT_EVERY = 5


@dataclass
class _DownloadBar:
    """The part of tqdm's interface that pooch calls."""

    progress: Progress
    total: int = 0
    received: int = 0

    def update(self, count: int) -> None:
        self.received += count
        self.progress(min(self.received / max(self.total, 1), 1), "Downloading LibriSpeech")

    def reset(self) -> None:
        self.received = 0

    def close(self) -> None:
        """Nothing was opened."""


def fetch_librispeech(
    folder: Path, progress: Progress = no_progress, *, url: str = URL, sha256: str = SHA256, per_cell: int = 25
) -> tuple[Path, Path]:
    """Make `folder`/bank and `folder`/mixtures, from different sentences, and return both paths."""
    import pooch  # Slow to import.

    bank, mixtures = folder / "bank", folder / "mixtures"
    refuse_existing(mixtures)
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=_DownloadBar(part_of(progress, 0, 0.6)), chunk_size=1 << 16)
    try:
        archive = pooch.retrieve(url, f"sha256:{sha256}", "dev-clean.tar.gz", folder, downloader=downloader)
        with tempfile.TemporaryDirectory(dir=folder) as scratch, tarfile.open(archive) as packed:
            for member in packed:
                progress(0.6, "Unpacking")
                packed.extract(member, scratch, filter="data")
            _enrol_and_mix(Path(scratch, "LibriSpeech"), bank, Path(scratch, "mixtures"), per_cell, progress)
            shutil.move(Path(scratch, "mixtures"), mixtures)
    except (OSError, ValueError, tarfile.TarError) as error:
        raise FileError(f"LibriSpeech could not be fetched from {url}: {error}") from error
    write_file(folder / "CREDIT.txt", CREDIT.encode(), overwrite=True)
    return bank, mixtures


def _enrol_and_mix(corpus: Path, bank: Path, mixtures: Path, per_cell: int, progress: Progress) -> None:
    voices = find_voices(corpus / "dev-clean")
    held_out = {name: files[::_HELD_OUT_EVERY] for name, files in voices.items()}
    enrolled = {name: [file for file in files if file not in held_out[name]] for name, files in voices.items()}
    add_speech(bank, enrolled, progress=part_of(progress, 0.6, 0.9))
    lines = (line.split("|") for line in read_text(corpus / "SPEAKERS.TXT").splitlines() if not line.startswith(";"))
    sexes = {cells[0].strip(): cells[1].strip() for cells in lines if len(cells) > 1}
    write_test_set(held_out, sexes, mixtures, per_cell=per_cell, progress=part_of(progress, 0.9, 1))
