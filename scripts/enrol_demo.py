"""Enrol the demo bank again from its own audio. Run this after a change to training or to the bank's format."""

import json
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from msid_core.bank.enrolment import add_speech
from msid_core.bank.store import INDEX, editing
from msid_core.methods.training import train

DEMO = Path(__file__).parent.parent / "assets" / "demo"


def enrol_demo(voices: Mapping[str, Sequence[Path]]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        bank = train(add_speech(Path(folder), voices).path)
        with editing(bank.path) as edit:
            edit.commit(lambda saved: replace(saved, synthetic=True))
        shutil.rmtree(DEMO / "bank", ignore_errors=True)
        shutil.copytree(bank.path, DEMO / "bank", ignore=shutil.ignore_patterns(".*"))
        (DEMO / "bank").chmod(0o755)


if __name__ == "__main__":
    speakers = json.loads((DEMO / "bank" / INDEX).read_bytes())["speakers"]
    enrol_demo({speaker["name"]: [DEMO / "bank" / name for name in speaker["audio"]] for speaker in speakers})
