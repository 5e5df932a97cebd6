"""Changes to a bank that need no training."""

from dataclasses import dataclass, replace
from pathlib import Path

from msid_core.bank.bank import Bank, Speaker, clean_name
from msid_core.bank.store import editing
from msid_core.errors import BankError


@dataclass(frozen=True)
class Removed:
    """A removed speaker's files, held only in memory so that the removal can be undone until the program ends."""

    path: Path
    position: int
    speaker: Speaker
    files: dict[str, bytes]


def create_bank(path: str | Path) -> Bank:
    """An empty bank, or the bank that is already there."""
    with editing(Path(path)) as edit:
        return edit.commit(lambda bank: bank)


def rename_speaker(path: str | Path, name: str, new_name: str) -> Bank:
    new_name = clean_name(new_name)

    def renamed(bank: Bank) -> Bank:
        old = bank.speaker(name)
        if new_name != name:
            _refuse_taken(bank, new_name)
        return replace(bank, speakers=tuple(replace(s, name=new_name) if s is old else s for s in bank.speakers))

    with editing(Path(path)) as edit:
        return edit.commit(renamed)


def remove_speaker(path: str | Path, name: str) -> tuple[Bank, Removed]:
    """Delete a speaker's audio and model, and the refined method, which was trained on them too."""
    removed = []

    def without(bank: Bank) -> Bank:
        speaker = bank.speaker(name)
        paths = [bank.path / speaker.model_file, *bank.audio_paths(speaker)]
        files = {file.name: file.read_bytes() for file in paths if file.is_file()}
        removed.append(Removed(bank.path, bank.names.index(name), speaker, files))
        return Bank(bank.path, tuple(other for other in bank.speakers if other is not speaker))

    with editing(Path(path)) as edit:
        return edit.commit(without), removed[0]


def restore_speaker(removed: Removed) -> Bank:
    def restored(bank: Bank) -> Bank:
        _refuse_taken(bank, removed.speaker.name)
        return Bank(
            bank.path, (*bank.speakers[: removed.position], removed.speaker, *bank.speakers[removed.position :])
        )

    with editing(removed.path) as edit:
        for name, content in removed.files.items():
            edit.restore_file(name, content)
        return edit.commit(restored)


def _refuse_taken(bank: Bank, name: str) -> None:
    if name in bank.names:
        raise BankError(f"{bank.path} already has a speaker “{name}”")
