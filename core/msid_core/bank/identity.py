"""Who a speaker is, however their name is spelt."""

import hashlib
import uuid
from collections.abc import Collection

from msid_core.bank.bank import Bank, Speaker


def new_id() -> str:
    return uuid.uuid4().hex


def implied_id(name: str, first_clip: str) -> str:
    """For a speaker of a bank before format 3, which stored no ids. Every reader and every copy gets the same one."""
    return hashlib.sha256(f"{name}/{first_clip}".encode()).hexdigest()[:32]


def once_called(bank: Bank, name: str) -> Speaker | None:
    """Whom a document without ids means by this name: who had it when the bank had none either, or else has it now."""
    implied = (implied_id(name, clip) for clips in bank.clip_files for clip in clips)
    found = next((bank.by_id[each] for each in implied if each in bank.by_id), None)
    return found or (bank.speaker(name) if name in bank.names else None)


def still_present(only: Collection[str], before: Bank, after: Bank) -> tuple[str, ...]:
    """The names of those who are present, after a change to a bank in which `only` named them.

    Newcomers are present, and a merged speaker is if either part was.
    """

    def is_present(speaker: Speaker) -> bool:
        earlier = [before.by_id[each].name for each in speaker.ids if each in before.by_id]
        return not earlier or any(name in only for name in earlier)

    return tuple(speaker.name for speaker in after.speakers if is_present(speaker))
