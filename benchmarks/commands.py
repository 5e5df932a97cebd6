"""Whole processes of the command line: wall time and peak memory."""

import tempfile
from pathlib import Path

from benchmarks.report import Report
from benchmarks.sets import Sets, run_msid


def measure(sets: Sets, report: Report) -> None:
    bank, short, group = ("--bank", sets.bank().path), sets.joined(2), sets.voices(4).parent
    studio = sets.mixtures / "studio"
    report.table("Command", "Seconds", "Peak MB")
    with tempfile.TemporaryDirectory() as out:
        quick: dict[str, tuple[object, ...]] = {
            "`--help`": ("--help",),
            "`methods`": ("methods",),
            "`identify`": ("identify", short, *bank),
            "`identify`, paper's method": ("identify", short, *bank, "--method=paper"),
            "`identify`, 4 speakers": ("identify", short, "--bank", sets.bank(4).path),
            "`identify`, 20 s at 48 kHz": ("identify", sets.joined(20, 48_000), *bank),
            "`plot`": ("plot", short, *bank, "-o", Path(out, "a.png"), "--overwrite"),
            "`separate`": ("separate", short, *bank, "-o", out, "--overwrite", "--speakers", *sets.bank().names[:2]),
        }
        slow: dict[str, tuple[object, ...]] = {
            "`score`, two 90 s talks": (
                "score",
                group / "talks",
                "--reference",
                group / "talks",
                "--bank",
                sets.bank(4).path,
            ),
            "`mix` of `classroom-enrol`": ("mix", sets.voices(12), "-o", Path(out, "set")),
            "`evaluate`, 900 files, paper's method": ("evaluate", studio, *bank, "--method=paper"),
            "`sweep`, 900 files, 3 values of λ": ("sweep", studio, *bank, "--method=paper", "--lambda=3.5,7.5,inf"),
            "`compare`, 900 files, both methods": ("compare", studio, *bank, "--versus", "--method=paper"),
        }
        for name, arguments in (quick | slow).items():
            runs = sorted(run_msid(*arguments) for _ in range(3 if name in quick else 1))
            seconds, megabytes = runs[len(runs) // 2]
            report.row(name, seconds, round(megabytes), digits=2)
