"""An hour's timeline from the command line."""

from benchmarks.report import Report
from benchmarks.sets import Sets, run_msid


def measure(sets: Sets, report: Report) -> None:
    report.table("`msid identify`, at 48 kHz", "Seconds", "Peak MB")
    for label, sound, size in (
        ("An hour of room talks, 4 speakers", sets.conversation(60, 48_000), 4),
        ("Ten minutes of unbroken overlap, 34 speakers", sets.joined(600, 48_000), 34),
    ):
        seconds, megabytes = run_msid("identify", sound, "--bank", sets.bank(size).path)
        report.row(label, seconds, round(megabytes))
