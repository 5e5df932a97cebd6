"""File to answer through the API, on small and large inputs, and each other feature on a 2 s file."""

import itertools
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.sets import Sets, median_ms, row
from msid_core.api import identify
from msid_core.bank.store import open_bank
from msid_core.explain.separation import separate
from msid_core.export.findings import Findings
from msid_core.export.formats import FORMATS, export
from msid_core.parameters import METHOD_NAMES, Parameters, gain_range
from msid_core.sound.recording import Recording

GAIN_SETS = ((0.0,), Parameters().gains, gain_range(-12, 6, 1.5))
SHAPES = (
    *((2, speakers, 16_000) for speakers in (4, 34, 340)),
    (2, 34, 48_000),
    *((20, speakers, 16_000) for speakers in (34, 340)),
    (20, 34, 48_000),
)
"""Seconds, speakers and sample rate."""


def measure(sets: Sets) -> None:
    row(
        "Seconds, speakers, Hz",
        *(f"{method}, {len(gains)} gains (ms)" for method in METHOD_NAMES for gains in GAIN_SETS),
    )
    for seconds, speakers, rate in SHAPES:
        bank, paths = sets.bank(speakers), [sets.joined(seconds, rate)] * (9 if seconds * speakers < 700 else 1)
        settings = (
            Parameters(method=method, gains=gains) for method, gains in itertools.product(METHOD_NAMES, GAIN_SETS)
        )
        row(
            (seconds, speakers, rate),
            *(median_ms(partial(identify, bank=bank, parameters=each), paths) for each in settings),
        )

    bank, recording = sets.bank(), Recording.load(sets.files("studio-sources")[-2])
    findings = Findings.of(recording, bank, Parameters())
    row("Open a bank of 34 (ms)", median_ms(open_bank, [bank.path] * 5))
    row("Separate (ms)", median_ms(lambda each: separate(each, findings.one_answer(), (0, 1)), [recording] * 3))
    with tempfile.TemporaryDirectory() as folder:
        for suffix in FORMATS:
            row(
                f"Export {suffix} (ms)",
                median_ms(partial(export, findings, overwrite=True), [Path(folder, f"a{suffix}")]),
            )
