"""The table of methods, and which of them can answer for a bank."""

from msid_core.bank.bank import Bank
from msid_core.methods.fitting import repaired
from msid_core.methods.interface import Method, Scorer
from msid_core.methods.paper.method import PAPER
from msid_core.methods.refined.method import REFINED
from msid_core.parallel import Progress, no_progress
from msid_core.parameters import MethodName

METHODS: dict[MethodName, Method] = {method.name: method for method in (REFINED, PAPER)}
FALLBACK = PAPER.name
"""It needs only the GMMs, which every bank has."""


def scorer_for(bank: Bank, asked: MethodName, progress: Progress = no_progress) -> tuple[MethodName, Scorer]:
    """The method that was asked for, or the fallback if the bank isn't trained for it. Outdated files are remade."""
    method = METHODS[asked]
    scorer = bank.remember(("scorer", asked), lambda: method.load(repaired(bank, method, progress)))
    return (asked, scorer) if scorer else scorer_for(bank, FALLBACK)


def answering_method(bank: Bank, asked: MethodName, progress: Progress = no_progress) -> MethodName:
    """The name of the method that `scorer_for` gives."""
    return scorer_for(bank, asked, progress)[0]
