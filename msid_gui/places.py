"""Where the shipped assets and the user's own files are."""

import os
from importlib.resources import files
from pathlib import Path

from platformdirs import user_data_path

ASSETS = Path(str(files("msid_assets")))
DEMO_BANK = ASSETS / "demo" / "bank"
DEMO_SENTENCES = ASSETS / "demo" / "sentences"
# A wheel has the manual among its assets, and a checkout has it beside them.
DOCS = ASSETS / "docs" if (ASSETS / "docs").is_dir() else ASSETS.resolve().parent / "docs"
LESSONS = ASSETS / "lessons"


def user_file(name: str) -> Path:
    """A path in the user's private data folder, which MSID_HOME can move."""
    folder = Path(os.environ.get("MSID_HOME") or user_data_path("msid", appauthor=False))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder / name
