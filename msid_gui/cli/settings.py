"""The options that make up `Parameters`, with one value each or, for a sweep, several."""

import os
import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from msid_core.errors import ParameterError
from msid_core.parameters import Parameters, parse_gains, parse_number


class _Option(NamedTuple):
    field: str
    metavar: str
    read: Callable[[str], Any]
    help: str


def _method(name: str) -> str:
    """Checked here, since listing the methods as choices would make --help load them all."""
    return Parameters(method=name).method


_SWEEPABLE = {
    "--method": _Option("method", "NAME", _method, f"refined, paper or a plug-in's (default: {Parameters.method})"),
    "--lambda": _Option(
        "lambda_", "CAP", parse_number, f"the cap on each channel's squared z, or inf (default: {Parameters.lambda_})"
    ),
    "--gamma": _Option(
        "gamma", "GAMMA", parse_number, f"the posterior above which a frame is credible (default: {Parameters.gamma})"
    ),
    "--gains": _Option("gains", "GAINS", parse_gains, "gains in dB, or off (default: 6,3,0,-3,-6,-9)"),
    "--candidates": _Option(
        "candidates", "N", parse_number, f"how many speakers go on to stage two (default: {Parameters.candidates})"
    ),
    "--second-talker-bias": _Option(
        "second_talker_bias", "LOG_ODDS", parse_number, "above 0, the refined method hears a second talker more readily"
    ),
    "--unknown-bias": _Option(
        "unknown_bias", "LOG_ODDS", parse_number, "above 0, the refined method hears a stranger more readily"
    ),
}
SWEEPABLE_FIELDS = tuple(option.field for option in _SWEEPABLE.values())
_PART_OF_A_LIST = re.compile(r"(?!--)([-−–+\d.,;/∞ ]|inf|off|db)+", re.IGNORECASE)


def typed[Value](read: Callable[[str], Value]) -> Callable[[str], Value]:
    """argparse hides the message of any error but its own."""

    def convert(text: str) -> Value:
        try:
            return read(text)
        except ParameterError as error:
            raise ArgumentTypeError(str(error)) from error

    return convert


def add_method(parser: ArgumentParser) -> None:
    option = _SWEEPABLE["--method"]
    parser.add_argument("--method", type=typed(_method), default=Parameters.method, metavar="NAME", help=option.help)


def add_parameters(parser: ArgumentParser, *, as_lists: bool = False) -> None:
    """An option that isn't given is left out of the namespace."""
    about = "Give several values to sweep them, as in --lambda 3.5,7.5,inf or --gains off/3,0,-3" if as_lists else None
    add = parser.add_argument_group("parameters", about, argument_default=SUPPRESS).add_argument
    for flag, option in _SWEEPABLE.items():
        read = partial(_values, option.field) if as_lists else option.read
        action = "extend" if as_lists else "store"
        add(flag, dest=option.field, action=action, type=typed(read), metavar=option.metavar, help=option.help)
    add("--only", nargs="+", action="extend", metavar="NAME", help="those of the bank who are present")
    add("--no-strangers", dest="strangers", action="store_false", help="nobody else can be speaking")
    add("--no-overlap", dest="overlap", action="store_false", help="turns of one talker at a time")


def _values(field: str, text: str) -> list[Any]:
    from msid_core.corpus.sweep_values import parse_values  # It imports NumPy.

    if not (values := parse_values(field, text)):
        raise ParameterError("it needs at least one value")
    return values


def given_settings(arguments: Namespace) -> dict[str, Any]:
    """By the fields of `Parameters`."""
    return {name: getattr(arguments, name) for name in vars(Parameters()) if name in arguments}


def with_lists_joined(argv: Sequence[str]) -> list[str]:
    """Each parameter joined to its value. The shell splits `3.5, 7.5` in two, and argparse takes -inf for an option."""
    joined: list[str] = []
    for word in argv:
        flag, equals, value = joined[-1].partition("=") if joined else ("", "", "")
        if flag in _SWEEPABLE and not equals and (_PART_OF_A_LIST.fullmatch(word) or not word.startswith("-")):
            joined[-1] = f"{flag}={word}"
        elif flag in _SWEEPABLE and equals and _continues(flag, value, word):
            joined[-1] += f" {word}"
        else:
            joined.append(word)
    return joined


def _continues(flag: str, value: str, word: str) -> bool:
    if flag == "--method":
        return value.endswith(",") and not word.startswith("-")
    # A folder may be called 6dB.
    return bool(_PART_OF_A_LIST.fullmatch(word)) and (word == "/" or not os.path.lexists(word))
