"""Telling whether a copy of a bank still is one."""

import hashlib
from pathlib import Path

from msid_core.bank.index import INDEX, OWN_FILE, open_bank
from msid_core.bank.store import LOCK


def content_digest(path: Path) -> str:
    """Of all in a bank's folder that can't be made again: who has which clips, the settings, and others' files.

    Training leaves it as it is, and so does copying.
    """
    bank = open_bank(path)
    speakers = [(speaker.name, speaker.audio_files) for speaker in bank.speakers]
    digest = hashlib.sha256(repr((speakers, bank.gmm_settings)).encode())
    for entry in sorted(path.iterdir()):
        is_derived = OWN_FILE.fullmatch(entry.name) and not entry.name.startswith("audio-")
        if is_derived or entry.name in (INDEX, LOCK):
            continue
        digest.update(ascii(entry.name).encode())
        if entry.is_file():
            with entry.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
