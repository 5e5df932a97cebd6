"""Speakers' names."""

import unicodedata


def one_spelling(name: str) -> str:
    """The name without spare spaces, however the keyboard or the file system composed its accents."""
    return unicodedata.normalize("NFC", " ".join(name.split()))
