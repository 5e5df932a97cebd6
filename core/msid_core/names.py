"""Speakers' names."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import count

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


def distinct(labels: Iterable[str], key: Callable[[str], str] = str) -> list[str]:
    """The labels, with _2, _3 and so on after any whose `key` an earlier one has."""
    labels, result, used = list(labels), [], set[str]()
    wanted = set(map(key, labels))
    for label in labels:
        numbered = (f"{label}_{number}" for number in count(2))
        free = label if key(label) not in used else next(new for new in numbered if key(new) not in wanted | used)
        used.add(key(free))
        result.append(free)
    return result
