"""Members' room mixtures when the enrolment was made close to the microphone, or the sound is clipped."""

from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.answers import Answer, answer_all, called, guessed, right
from benchmarks.builders.rooms import ENROL_SECONDS
from benchmarks.builders.sound import RATE, at_level, longest_session, read, write
from benchmarks.report import Report
from benchmarks.sets import Sets
from msid_core import Recording
from msid_core.corpus.truth import list_mixtures

_CLIPPED_SHARES = (0.05, 0.3)


def _write_dry_takes(sets: Sets, group: Path, out: Path) -> None:
    """The speech of the group's own enrolment, before it went through the room."""
    for talker in (group / "enrol").iterdir():
        session = longest_session(sorted((sets.corpus / "enrol" / talker.name).iterdir()))
        write(out / talker.name / "take.wav", at_level(session[: ENROL_SECONDS * RATE], -26))


def _clipped(share: float, path: Path) -> Recording:
    samples = read(path)
    return Recording.from_samples((samples / np.quantile(np.abs(samples), 1 - share)).clip(-1, 1), RATE)


def measure(sets: Sets, report: Report) -> None:
    found: dict[str, list[Answer]] = {}
    for group in (group for group in sets.rooms if group.name.endswith("-4")):
        clips = [each for each in list_mixtures(group / "clips") if each.path.name.startswith("mm-")]
        bank = sets.bank_of(group / "enrol")
        close = sets.bank_of(sets.made(f"close/{group.name}", partial(_write_dry_takes, sets, group)))
        cases = {
            "Enrolled in the room": answer_all(clips, bank),
            "Enrolled close to a microphone": answer_all(clips, close),
        }
        for share in _CLIPPED_SHARES:
            cases[f"{share:.0%} of the samples clipped"] = answer_all(clips, bank, load=partial(_clipped, share))
        for label, answers in cases.items():
            found.setdefault(label, []).extend(answers)
    report.table("Two members of a group of four", "Clips", "Right as shown", "Best guess right", "Called unknown")
    for label, answers in found.items():
        report.row(label, len(answers), right(answers), guessed(answers), called("unknown", answers))
