"""Speakers' names."""

import re
import unicodedata

from msid_core import limits
from msid_core.errors import BankError


def one_spelling(name: str) -> str:
    """The name without spare spaces, however the keyboard or the file system composed its accents."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


def clean_name(name: str) -> str:
    """The name as a bank stores it. One that it can't store raises `BankError`."""
    cleaned = one_spelling(name)
    if not 1 <= len(cleaned) <= limits.MAX_NAME_LENGTH:
        raise BankError(f"A speaker's name needs 1 to {limits.MAX_NAME_LENGTH} characters")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in cleaned):
        raise BankError(f"The name {cleaned!a} holds a character that isn't text")
    return cleaned


def natural_order(text: str) -> list[int | str]:
    """A sort key that puts s2 before s10."""
    return [int(part) if index % 2 else part.casefold() for index, part in enumerate(re.split(r"(\d+)", text))]
