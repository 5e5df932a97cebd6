"""Whole processes of the command line: wall time and peak memory."""

import tempfile
from pathlib import Path

from benchmarks.report import Report
from benchmarks.sets import Sets, run_msid
from msid_core.sound.folders import find_audio


def measure(sets: Sets, report: Report) -> None:
    bank, short, group = ("--bank", sets.bank().path), sets.joined(2), sets.voices(4).parent
    studio = sets.mixtures / "studio"
    one_tmr = studio / "0dB"
    few = f"{len(find_audio(one_tmr))} files"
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
            "`plot`, evidence as PDF": ("plot", short, *bank, "-o", Path(out, "a.pdf"), "--view=evidence"),
            "`enroll`, 4 speakers, paper's method, 32 components": (
                "enroll",
                sets.voices(4),
                "--bank",
                Path(out, "k32.bank"),
                "--method=paper",
                "--components=32",
            ),
            "`mix` of `classroom-enrol`": ("mix", sets.voices(12), "-o", Path(out, "set")),
            "`evaluate`, 900 files, paper's method": ("evaluate", studio, *bank, "--method=paper"),
            f"`sweep`, {few}, 3 values of λ": ("sweep", one_tmr, *bank, "--method=paper", "--lambda=3.5,7.5,inf"),
            f"`compare`, {few}, both methods": ("compare", one_tmr, *bank, "--versus", "--method=paper"),
        }
        for name, arguments in (quick | slow).items():
            runs = sorted(run_msid(*arguments) for _ in range(3 if name in quick else 1))
            seconds, megabytes = runs[len(runs) // 2]
            report.row(name, seconds, round(megabytes), digits=2)
