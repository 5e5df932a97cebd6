"""Reading a bank, and the index that names its files."""

import os
import re
from pathlib import Path
from typing import Any

from msid_core import limits
from msid_core.bank.bank import Bank, Derived, Speaker
from msid_core.bank.cache import keep_in_cache
from msid_core.bank.clips import read_speech
from msid_core.bank.identity import implied_id
from msid_core.bank.model_files import cache_path, gmm_bytes, read_arrays, read_gmm
from msid_core.bank.origin import Origin
from msid_core.checks import as_path, wrong_type
from msid_core.errors import AudioError, BankError, FileError
from msid_core.files import read_document, write_document, write_file
from msid_core.gmm.model import Gmm, train_gmm
from msid_core.names import clean_name
from msid_core.parameters import GmmSettings
from msid_core.sound.bandwidth import CORE_BAND
from msid_core.sound.channels import CHANNELS, Band

FORMAT_VERSION = 3
INDEX = "bank.json"

type BankOrPath = Bank | str | os.PathLike[str]

OWN_FILE = re.compile(r"(model|audio)-[0-9a-f]{32}\.[a-z0-9]{3,4}|[a-z][a-z0-9_]*-[0-9a-f]{32}\.npz")
"""An index can name, and a save can delete, only files of this form. A method's files begin with its name."""


def is_bank(path: Path) -> bool:
    return (path / INDEX).is_file()


def as_bank(bank: BankOrPath) -> Bank:
    """The `Bank` itself, or the one that a path names."""
    if isinstance(bank, Bank):
        return bank
    if not isinstance(bank, str | os.PathLike):
        raise wrong_type("bank", "a Bank or its folder's path", bank)
    return open_bank(bank)


def open_bank(path: BankOrPath) -> Bank:
    """Read a bank.

    Nothing is written and no audio is read, unless a speaker's GMM is missing or damaged: it is then trained again from
    their clips. Other derived files are made again when their method is first asked for.

    Args:
        path: The bank's folder, or its `bank.json`.

    Raises:
        BankError: It isn't a bank, its index is damaged, or a newer msid saved it.
    """
    path = as_path("bank", path).absolute()
    path = path.parent if path.name == INDEX else path
    if not is_bank(path):
        raise BankError(f"{path} is not a bank: " + (f"it has no {INDEX}" if path.exists() else "it doesn't exist"))
    with read_document(path / INDEX, "bank", FORMAT_VERSION, BankError) as index:
        check_size(len(index["speakers"]))
        settings = GmmSettings(**index.get("gmm", {}))
        speakers = tuple(_read_speaker(path, entry, settings) for entry in index["speakers"])
        if len({speaker.name for speaker in speakers}) < len(speakers):
            raise ValueError("two speakers have one name")
        derived = _derived_of_format_1(index) if index["version"] == 1 else index["derived"]
        return Bank(path, speakers, _read_derived(path, derived), bool(index["synthetic"]), settings)


def write_index(path: Path, bank: Bank) -> None:
    def entries(derived: tuple[Derived, ...]) -> list[dict[str, Any]]:
        return [{key: value for key, value in vars(each).items() if key != "arrays"} for each in derived]

    speakers = [
        {
            "name": speaker.name,
            "ids": speaker.ids,
            "seconds": speaker.seconds,
            "band": [speaker.gmm.band.low, speaker.gmm.band.high],
            "model": speaker.model_file,
            "audio": speaker.audio_files,
            "origins": {file: vars(origin) for file, origin in speaker.origins.items()},
            "derived": entries(speaker.derived),
        }
        for speaker in bank.speakers
    ]
    content = {
        "synthetic": bank.synthetic,
        "gmm": vars(bank.gmm_settings),
        "derived": entries(bank.derived),
        "speakers": speakers,
    }
    write_document(path, "bank", FORMAT_VERSION, content)


def check_size(speakers: int) -> None:
    if speakers > limits.MAX_SPEAKERS:
        raise BankError(f"A bank holds at most {limits.MAX_SPEAKERS} speakers, not {speakers}")


def _own(name: str) -> str:
    if not OWN_FILE.fullmatch(name):
        raise ValueError(f"{name!r} is not the name of a bank's file")
    return name


def _derived_of_format_1(index: dict[str, Any]) -> list[dict[str, Any]]:
    file = index["refined"]
    return [] if file is None else [{"method": "refined", "kind": "classifier", "version": 1, "file": file}]


def _read_derived(path: Path, entries: list[dict[str, Any]]) -> tuple[Derived, ...]:
    return tuple(
        Derived(str(e["method"]), str(e["kind"]), int(e["version"]), e["file"], read_arrays(path / _own(e["file"])))
        for e in entries
    )


def _read_speaker(path: Path, entry: dict[str, Any], settings: GmmSettings) -> Speaker:
    name, model, audio = clean_name(entry["name"]), _own(entry["model"]), tuple(map(_own, entry["audio"]))
    low, high = map(int, entry["band"])
    if not (audio and 0 <= low <= CORE_BAND.low and CORE_BAND.high <= high <= CHANNELS):
        raise ValueError(f"“{name}” has no clips, or a band that is out of range")
    band = Band(low, high)
    stored = read_gmm(path / model, band, settings) or read_gmm(cache_path(model), band, settings)
    gmm = stored or _train_again(path, model, audio, settings)
    ids = tuple(map(str, entry.get("ids") or [implied_id(name, audio[0])]))
    origins = {file: Origin.from_json(entry["origins"][file]) for file in audio if file in entry.get("origins", ())}
    derived = _read_derived(path, entry.get("derived", []))
    return Speaker(name, gmm, float(entry["seconds"]), model, audio, derived, ids=ids, origins=origins)


def _train_again(path: Path, model: str, audio: tuple[str, ...], settings: GmmSettings) -> Gmm:
    try:
        gmm = train_gmm(read_speech(path / name for name in audio), settings)
    except AudioError as error:
        raise BankError(f"{path / model} is missing or damaged, and can't be made again: {error}") from error
    try:
        write_file(path / model, gmm_bytes(gmm), overwrite=True)
    except FileError:
        keep_in_cache(model, gmm_bytes(gmm), [path / name for name in audio])
    return gmm
