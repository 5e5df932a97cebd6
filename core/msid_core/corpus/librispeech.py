"""Real voices for people without a corpus: LibriSpeech dev-clean as a bank and a test set."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from msid_core.bank.enrolment import add_speech, find_voices
from msid_core.corpus.mixing import write_test_set
from msid_core.errors import FileError
from msid_core.files import refuse_existing, write_file
from msid_core.parallel import Progress, no_progress, part_of
from msid_core.tables import read_text

URL = "https://www.openslr.org/resources/12/dev-clean.tar.gz"
SHA256 = "76f87d090650617fca0cac8f88b9416e0ebf80350acb97b343a85fa903728ab3"
CREDIT = "LibriSpeech © 2014 Vassil Panayotov, licensed under CC BY 4.0 (openslr.org/12)."
OFFER = f"This downloads LibriSpeech dev-clean (about 340 MB), enrols its talkers and makes test mixtures.\n\n{CREDIT}"

# The folders that a download makes.
BANK = "bank"
MIXTURES = "mixtures"
HELD_OUT = "held-out"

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
) -> None:
    """Make `folder`/bank, and `folder`/mixtures from the sentences in `folder`/held-out, which aren't enrolled."""
    import pooch  # Slow to import.

    refuse_existing(folder / MIXTURES)
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=_DownloadBar(part_of(progress, 0, 0.6)), chunk_size=1 << 16)
    write_file(folder / "CREDIT.txt", CREDIT.encode(), overwrite=True)
    try:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            unpack = pooch.Untar(extract_dir=str(Path(scratch, "unpacked").absolute()))
            pooch.retrieve(url, f"sha256:{sha256}", "dev-clean.tar.gz", folder, unpack, downloader)
            corpus = Path(scratch, "unpacked", "LibriSpeech")
            _hold_out(corpus / "dev-clean", folder / HELD_OUT)
            add_speech(folder / BANK, find_voices(corpus / "dev-clean"), progress=part_of(progress, 0.6, 0.9))
            voices, made = find_voices(folder / HELD_OUT), Path(scratch, MIXTURES)
            write_test_set(voices, talker_sexes(corpus), made, per_cell=per_cell, progress=part_of(progress, 0.9, 1))
            made.rename(folder / MIXTURES)
    except (OSError, ValueError) as error:
        raise FileError(f"LibriSpeech could not be fetched from {url}: {error}") from error


def _hold_out(speakers: Path, held_out: Path) -> None:
    for name, files in find_voices(speakers).items():
        (held_out / name).mkdir(parents=True, exist_ok=True)
        for file in files[::_HELD_OUT_EVERY]:
            file.replace(held_out / name / file.name)


def talker_sexes(corpus: Path) -> dict[str, str]:
    lines = (line.split("|") for line in read_text(corpus / "SPEAKERS.TXT").splitlines() if not line.startswith(";"))
    return {cells[0].strip(): cells[1].strip() for cells in lines if len(cells) > 1}
