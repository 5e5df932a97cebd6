"""From a file to the answer through the API, each other feature on a 2 s file, and experiments on folders."""

import math
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

from benchmarks.report import Report, median_ms, seconds_for
from benchmarks.sets import Sets
from msid_core import (
    Evaluation,
    Mixture,
    Parameters,
    Recording,
    add_speech,
    compare,
    evaluate,
    identify,
    mix,
    open_bank,
    read_truth,
    separate,
    sweep,
)
from msid_core.bank.enrolment import find_voices
from msid_core.export.findings import Findings
from msid_core.export.formats import export
from msid_core.methods.table import METHODS
from msid_core.parameters import gain_range

_GAIN_SETS = (Parameters().gains, gain_range(-12, 6, 1.5))
_LAMBDAS = (3.5, 7.5, math.inf)
_FEW_FILES = 15
_MANY_FILES = 150


def time_answers(sets: Sets, report: Report, *shapes: tuple[int, int, int]) -> None:
    """Each shape is seconds, speakers and sample rate."""
    settings = [Parameters(method=method, gains=gains) for method, gains in product(METHODS, _GAIN_SETS)]
    report.table("Seconds", "Speakers", "kHz", *(f"{each.method}, {len(each.gains)} gains (ms)" for each in settings))
    for seconds, speakers, rate in shapes:
        bank, paths = sets.bank(speakers), [sets.joined(seconds, rate)] * (9 if seconds * speakers < 100 else 3)
        times = (round(median_ms(partial(identify, bank=bank, parameters=each), paths)) for each in settings)
        report.row(seconds, speakers, rate // 1000, *times)


def time_experiments(sets: Sets, report: Report) -> None:
    """On a few files and on many, since a fixed cost shows in the first and a growing one in the second."""
    bank, mixtures = sets.bank(), read_truth(sets.mixtures / "studio")
    few, many = (mixtures[:: len(mixtures) // count] for count in (_FEW_FILES, _MANY_FILES))
    calls: dict[str, Callable[[list[Mixture]], object]] = {
        "`evaluate`, refined alone": partial(evaluate, bank=bank, baselines=False),
        "`evaluate`, refined with the baselines": partial(evaluate, bank=bank),
        "`evaluate`, paper's method": partial(evaluate, bank=bank, method="paper"),
        "`sweep`, refined, 3 values of λ": partial(sweep, bank=bank, lambda_=_LAMBDAS),
        "`sweep`, paper's method, 3 values of λ": partial(sweep, bank=bank, method="paper", lambda_=_LAMBDAS),
        "`sweep`, paper's method, 3 of γ × 3 of the candidates": partial(
            sweep, bank=bank, method="paper", gamma=[0.5, 0.7, 0.9], candidates=[2, 5, 10]
        ),
        "`compare`, paper's method and refined": partial(compare, bank=bank, versus={"method": "paper"}),
    }
    report.table("With 34 speakers", f"{len(few)} files (ms a file)", f"{len(many)} files (ms a file)")
    for name, call in calls.items():
        report.row(name, median_ms(call, [few]) / len(few), 1000 * seconds_for(partial(call, many)) / len(many))

    scores = evaluate(many, bank)
    report.table(f"With the scores of {len(many)} files", "ms")
    report.row("`rows()`", median_ms(Evaluation.rows, [scores] * 3))
    with tempfile.TemporaryDirectory() as folder:
        for suffix in (".tex", ".pdf"):
            report.row(f"Save {suffix}", median_ms(partial(scores.save, overwrite=True), [Path(folder, f"a{suffix}")]))


def time_components(sets: Sets, report: Report) -> None:
    voices, clips = find_voices(sets.voices(4)), [sets.joined(2)] * 9
    report.table("Components, with 4 speakers", "Enrol the GMMs (s)", "`identify` (ms)", "Given the bank's path (ms)")
    for components in (32, 256, 1024):
        with tempfile.TemporaryDirectory() as folder:
            enrolling = seconds_for(partial(add_speech, folder, voices, components=components))
            banks = open_bank(folder), Path(folder)
            answering = (median_ms(partial(identify, bank=bank, method="paper"), clips) for bank in banks)
            report.row(components, enrolling, *answering)


def measure(sets: Sets, report: Report) -> None:
    time_answers(sets, report, (2, 4, 16_000), (2, 34, 16_000), (2, 34, 48_000), (20, 34, 48_000))
    bank, recording = sets.bank(), Recording.load(sets.files("studio-sources")[-2])
    findings = Findings.of(recording, bank, Parameters())
    report.table("With 34 speakers and a 2 s file", "ms")
    report.row("Open the bank", median_ms(open_bank, [bank.path] * 5))
    report.row("Separate", median_ms(lambda each: separate(each, findings.one_answer(), (0, 1)), [recording] * 3))
    report.row("Mix", median_ms(partial(mix, recording), [recording] * 3))
    report.row("Draw in a notebook", median_ms(lambda result: result._repr_png_(), [findings.one_answer()] * 3))
    with tempfile.TemporaryDirectory() as folder:
        for suffix in (".png", ".json", ".TextGrid"):
            report.row(
                f"Export {suffix}", median_ms(partial(export, findings, overwrite=True), [Path(folder, f"a{suffix}")])
            )
    time_components(sets, report)
    time_experiments(sets, report)
