"""From a file to the answer through the API, and each other feature on a 2 s file."""

import tempfile
from functools import partial
from itertools import product
from pathlib import Path

from benchmarks.report import Report, median_ms
from benchmarks.sets import Sets
from msid_core import Parameters, Recording, identify, open_bank, separate
from msid_core.export.findings import Findings
from msid_core.export.formats import export
from msid_core.methods.table import METHODS
from msid_core.parameters import gain_range

_GAIN_SETS = (Parameters().gains, gain_range(-12, 6, 1.5))


def time_answers(sets: Sets, report: Report, *shapes: tuple[int, int, int]) -> None:
    """Each shape is seconds, speakers and sample rate."""
    settings = [Parameters(method=method, gains=gains) for method, gains in product(METHODS, _GAIN_SETS)]
    report.table("Seconds", "Speakers", "kHz", *(f"{each.method}, {len(each.gains)} gains (ms)" for each in settings))
    for seconds, speakers, rate in shapes:
        bank, paths = sets.bank(speakers), [sets.joined(seconds, rate)] * (9 if seconds * speakers < 100 else 3)
        times = (round(median_ms(partial(identify, bank=bank, parameters=each), paths)) for each in settings)
        report.row(seconds, speakers, rate // 1000, *times)


def measure(sets: Sets, report: Report) -> None:
    time_answers(sets, report, (2, 4, 16_000), (2, 34, 16_000), (2, 34, 48_000), (20, 34, 48_000))
    bank, recording = sets.bank(), Recording.load(sets.files("studio-sources")[-2])
    findings = Findings.of(recording, bank, Parameters())
    report.table("With 34 speakers and a 2 s file", "ms")
    report.row("Open the bank", median_ms(open_bank, [bank.path] * 5))
    report.row("Separate", median_ms(lambda each: separate(each, findings.one_answer(), (0, 1)), [recording] * 3))
    with tempfile.TemporaryDirectory() as folder:
        for suffix in (".png", ".json", ".TextGrid"):
            report.row(
                f"Export {suffix}", median_ms(partial(export, findings, overwrite=True), [Path(folder, f"a{suffix}")])
            )
