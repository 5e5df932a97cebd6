"""Named sets of parameters."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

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


class _Preset(NamedTuple):
    parameters: Parameters
    notice: str | None
    saved: dict[str, Any]
    """It is written back as it was, so that it keeps the name of a method that isn't installed."""


def _read(path: Path) -> dict[str, _Preset]:
    if not path.exists():
        return {}
    with read_document(path, "presets", FORMAT_VERSION) as document:
        presets = document["presets"].items()
        return {name: _Preset(*Parameters.from_json_or_stand_in(saved), saved) for name, saved in presets}


def read_presets(path: Path) -> dict[str, Parameters]:
    """The user's own presets. The paper's method stands in for one that isn't installed."""
    return {name: preset.parameters for name, preset in _read(path).items()}


def preset_notice(path: Path, name: str) -> str | None:
    """What to tell someone who chooses this preset, if its method isn't installed."""
    preset = _read(path).get(name)
    return preset.notice if preset else None


def change_preset(path: Path, name: str, parameters: Parameters | None) -> None:
    """Save a preset, or delete it with `None`. Who is present is left out, since a preset serves any bank."""
    if not name.strip() or name in BUILT_IN:
        raise FileError("A preset needs a name of its own")
    with FileLock(path.with_suffix(".lock")):
        kept = {key: preset.saved for key, preset in _read(path).items()}
        if parameters:
            kept[name] = replace(parameters, only=()).to_json()
        else:
            kept.pop(name, None)
        write_document(path, "presets", FORMAT_VERSION, {"presets": kept})
