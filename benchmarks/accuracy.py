"""Strict and paper scores of every system on the three sets."""

from benchmarks.sets import Sets, row
from msid_core.corpus.evaluation import evaluate
from msid_core.corpus.scores import Scores
from msid_core.corpus.truth import list_mixtures
from msid_core.parameters import Parameters


def measure(sets: Sets) -> None:
    row("Set", "System", "Strict score", "Paper score")
    for name, size in (("studio", 34), ("other-day", 34), ("classroom", 12)):
        bank = sets.bank(size)
        outcomes = list(evaluate(list_mixtures(sets.folder / name), bank, Parameters()))
        for system, table in Scores.of(outcomes, bank.names).tables.items():
            row(name, system, table.strict, table.paper)
