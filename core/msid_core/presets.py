"""Named sets of parameters."""

import math
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from msid_core.errors import FileError
from msid_core.files import read_document, write_document
from msid_core.parameters import Parameters

FORMAT_VERSION = 1

BUILT_IN = {
    "The paper": Parameters(method="paper"),
    "Refined": Parameters(),
    # All that the paper says of that system: credible frames and gains, without the cap.
    "Kristjansson (an approximation)": Parameters(method="paper", lambda_=math.inf),
}


def read_presets(path: Path) -> dict[str, Parameters]:
    """The user's own presets."""
    if not path.exists():
        return {}
    with read_document(path, "presets", FORMAT_VERSION) as saved:
        return {name: Parameters.from_json(values) for name, values in saved["presets"].items()}


def change_preset(path: Path, name: str, parameters: Parameters | None) -> None:
    """Save a preset, or delete it with `None`. Who is present is left out, since a preset serves any bank."""
    if not name.strip() or name in BUILT_IN:
        raise FileError("A preset needs a name of its own")
    with FileLock(path.with_suffix(".lock")):
        presets = {**read_presets(path), name: parameters}
        kept = {key: replace(value, only=()).to_json() for key, value in presets.items() if value}
        write_document(path, "presets", FORMAT_VERSION, {"presets": kept})
