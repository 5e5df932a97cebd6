"""The table of methods. It is the only place that knows them, and says which can answer for a bank."""

import re
from dataclasses import replace

from msid_core.bank.bank import Bank
from msid_core.errors import ParameterError
from msid_core.methods.fitting import usable_part
from msid_core.methods.interface import Method, Scorer
from msid_core.methods.paper.method import PAPER
from msid_core.methods.refined.method import REFINED
from msid_core.parameters import TUNABLE_FIELDS, MethodName, Parameters

METHODS: dict[MethodName, Method] = {method.name: method for method in (REFINED, PAPER)}
BASELINE = PAPER
"""It needs only the GMMs, which every bank has, so it answers whenever another method can't."""


def register(method: Method) -> None:
    """Add a method. Parameters, training, evaluation, the command line and windows opened later then offer it."""
    # The name begins the names of its files in a bank.
    if not re.fullmatch(r"[a-z][a-z0-9_]*", method.name):
        raise ParameterError(f"A method's name takes small letters, digits and _, unlike “{method.name}”")
    if any({method.name, method.system} & {other.name, other.system} for other in METHODS.values()):
        raise ParameterError(f"There is already a method called “{method.name}”")
    if unknown := [name for name in method.parameters if name not in TUNABLE_FIELDS]:
        raise ParameterError(f"A method can take {', '.join(TUNABLE_FIELDS)}, but not “{unknown[0]}”")
    METHODS[method.name] = method


def method_named(name: MethodName) -> Method:
    if name not in list(METHODS):
        raise ParameterError(f"The method must be {' or '.join(METHODS)}, not “{name}”")
    return METHODS[name]


def scorer_for(bank: Bank, asked: MethodName) -> tuple[MethodName, Scorer]:
    """The method that was asked for, or the baseline if the bank lacks its files. Nothing is trained or written."""
    method = method_named(asked)
    scorer = bank.remember(("scorer", asked), lambda: method.load(usable_part(bank, method)))
    return (asked, scorer) if scorer else scorer_for(bank, BASELINE.name)


def answering_method(bank: Bank, asked: MethodName) -> MethodName:
    """The name of the method that `scorer_for` gives."""
    return scorer_for(bank, asked)[0]


def untrained_note(asked: MethodName) -> str:
    """What to tell the user when the baseline answers in this method's place."""
    return f"The {asked} method isn't trained for this bank yet, so the paper's method answered."


def effective_parameters(bank: Bank, asked: Parameters) -> Parameters:
    """With the method that answers for this bank, and the default for each parameter that it doesn't take."""
    method = METHODS[answering_method(bank, asked.method)]
    ignored = {name: getattr(Parameters, name) for name in TUNABLE_FIELDS if name not in method.parameters}
    return replace(asked, method=method.name, **ignored)
