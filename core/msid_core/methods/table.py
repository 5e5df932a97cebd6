"""The table of methods. It is the only place that knows them, and says which can answer for a bank."""

import logging
import re
import threading
from collections import UserDict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from msid_core.bank.bank import Bank
from msid_core.checks import as_kind, check_callable
from msid_core.errors import MethodError, ParameterError
from msid_core.methods import plugins
from msid_core.methods.fitting import usable_part
from msid_core.methods.interface import Method, Scorer
from msid_core.methods.paper.method import PAPER
from msid_core.methods.refined.method import REFINED
from msid_core.parameters import TUNABLE_FIELDS, MethodName, Parameters

BASELINE = PAPER
"""It needs only the GMMs, which every bank has, so it answers whenever another method can't."""

_BUILT_IN = {method.name: method for method in (REFINED, PAPER)}
_TAKEN_NAMES = {*_BUILT_IN, *BASELINE.simpler_systems, "audio", "model"}
"""A method's name heads its scores, and begins the names of its files in a bank."""


class MethodTable(UserDict[MethodName, Method]):
    """The methods by name. Plug-ins load when all are listed or a name is missing, so other runs never import them."""

    def __init__(self) -> None:
        super().__init__()
        self.data.update(_BUILT_IN)
        self._problems: list[str] | None = None
        self._lock = threading.RLock()

    def __missing__(self, name: MethodName) -> Method:
        self.load_plugins()
        return self.data[name]

    def __contains__(self, name: object) -> bool:
        if name not in self.data:
            self.load_plugins()
        return name in self.data

    def __iter__(self) -> Iterator[MethodName]:
        self.load_plugins()
        return iter(list(self.data))

    def __len__(self) -> int:
        self.load_plugins()
        return len(self.data)

    def load_plugins(self) -> list[str]:
        """Register the installed methods, once. Returns a message for each that couldn't be."""
        with self._lock:
            if self._problems is None:
                self._problems = []
                for label, load in plugins.installed_plugins().items():
                    self._load_plugin(label, load, self._problems)
            return self._problems

    def _load_plugin(self, label: str, load: Callable[[], object], problems: list[str]) -> None:
        before = self.data.copy()
        try:
            method = as_kind("What it names", load(), Method)
            if before.get(method.name, method) is not method:
                raise ParameterError(f"There is already a method called “{method.name}”")
            register(method)
        except (Exception, SystemExit) as error:
            # Importing it may have registered something.
            self.data = before
            problems.append(f"The plug-in {label} could not be loaded. {plugins.describe_failure(error)}")
            logging.getLogger("msid").warning(problems[-1])


METHODS = MethodTable()


def register(method: Method) -> Method:
    """Add a method of your own. Every `method=`, and a window that is opened later, then takes its name.

    Registering a name again replaces your earlier method, so a notebook's cell can be run twice.

    Returns:
        The method.

    Raises:
        ParameterError: Its name is one of msid's or can't be used, or it declares a parameter that doesn't exist.

    Example:
        >>> register(Method(name="mine", load=lambda bank: MyScorer(bank.models)))
    """
    name = as_kind("method", method, Method).name
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise ParameterError(f"A method's name takes small letters, digits and _, unlike “{name}”")
    if name in _TAKEN_NAMES:
        raise ParameterError(f"msid uses the name “{name}” itself; choose another for your method")
    if unknown := [each for each in method.parameters if each not in TUNABLE_FIELDS]:
        raise ParameterError(f"A method can take {', '.join(TUNABLE_FIELDS)}, but not “{unknown[0]}”")
    if any(recipe.method != name for recipe in (*method.speaker_recipes, *method.bank_recipes)):
        raise ParameterError(f"The recipes of the method “{name}” must bear its name")
    check_callable("load", method.load)
    METHODS[name] = method
    return method


def method_names() -> list[MethodName]:
    """The names of msid's methods, of those that were registered, and of those that are installed as plug-ins."""
    return list(METHODS)


def method_named(name: MethodName) -> Method:
    if as_kind("method", name, str) not in METHODS:
        raise ParameterError(f"The method must be {' or '.join(METHODS)}, not “{name}”")
    return METHODS[name]


def is_users_own(method: Method) -> bool:
    return method.name not in _BUILT_IN


def running(method: Method) -> AbstractContextManager[None]:
    """For calls into a method's code. A fault in a user's own is raised as a `MethodError`."""
    return plugins.blaming(method.name) if is_users_own(method) else nullcontext()


def scorer_for(bank: Bank, asked: MethodName) -> tuple[MethodName, Scorer]:
    """The method that was asked for, or the baseline if the bank lacks its files. Nothing is trained or written."""
    method = method_named(asked)

    def load() -> Scorer | None:
        with running(method):
            scorer = method.load(usable_part(bank, method))
            return plugins.GuardedScorer(asked, scorer) if scorer and is_users_own(method) else scorer

    scorer = bank.remember(("scorer", method), load)
    return (asked, scorer) if scorer else scorer_for(bank, BASELINE.name)


def answering_method(bank: Bank, asked: MethodName) -> MethodName:
    """The name of the method that `scorer_for` gives. One that fails to load says so when it is asked for an answer."""
    try:
        return scorer_for(bank, asked)[0]
    except MethodError:
        return asked


def untrained_note(asked: MethodName) -> str:
    """What to tell the user when the baseline answers in this method's place."""
    return f"The {asked} method isn't trained for this bank yet, so the paper's method answered."


def effective_parameters(bank: Bank, asked: Parameters) -> Parameters:
    """With the method that answers for this bank, and the default for each parameter that it doesn't take."""
    method = METHODS[answering_method(bank, asked.method)]
    ignored = {name: getattr(Parameters, name) for name in TUNABLE_FIELDS if name not in method.parameters}
    return replace(asked, method=method.name, **ignored)
