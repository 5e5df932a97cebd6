"""Evaluating, sweeping and listing a folder."""

import os
import tempfile
from pathlib import Path

from benchmarks.commands import run
from benchmarks.sets import Sets, row, seconds_for
from msid_core.corpus.evaluation import evaluate
from msid_core.corpus.truth import list_mixtures
from msid_core.corpus.tuning import Grid, Setting, sweep
from msid_core.parameters import Parameters
from msid_gui.workbench.listing import Listing


def measure(sets: Sets) -> None:
    bank, studio, paper = sets.bank(), sets.folder / "studio", Parameters(method="paper")
    mixtures = list_mixtures(studio)
    row(
        f"msid evaluate --method paper, {len(mixtures)} files (s)",
        run("evaluate", studio, "--bank", bank.path, "--method=paper")[0],
    )
    list(evaluate(mixtures[:2], bank, paper))
    once = seconds_for(lambda: list(evaluate(mixtures, bank, paper)))
    swept = seconds_for(lambda: list(sweep(mixtures, bank, Grid(Setting(paper, stages=1)).by_gamma)))
    row("9-value γ sweep of stage one, in evaluations", f"{swept / once:.2f}")
    with tempfile.TemporaryDirectory(dir=sets.made) as folder:
        for copy in range(4):
            for mixture in mixtures:
                link = Path(folder, str(copy), *mixture.path.parts[-2:])
                link.parent.mkdir(parents=True, exist_ok=True)
                os.link(mixture.path, link)
        seconds = seconds_for(lambda: Listing().update(list_mixtures(Path(folder)), [], bank.names))
    row(f"Listing {4 * len(mixtures)} files (s)", f"{seconds:.2f}")
