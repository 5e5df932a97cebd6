"""The values that a sweep tries: the usual ones, and those that people type."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from msid_core.errors import ParameterError
from msid_core.methods.table import method_named
from msid_core.parameters import (
    VERDICT_BIASES,
    MethodName,
    Parameters,
    format_number,
    gain_range,
    parse_gains,
    parse_numbers,
)

type Values = Mapping[str, Sequence[Any]]
"""By the field of `Parameters` that they are for."""

MAX_SETTINGS = 2000
"""Each is tried on every file."""

_GAIN_RANGES_DB = ((-3, 3, 3), (-9, 3, 6), (-9, 6, 3), (-15, 9, 3), (-9, 6, 1.5))
"""Lowest, highest and step."""
_BIASES = (-4.0, -2.0, -1.0, 0.0, 1.0, 2.0, 4.0)

USUAL_VALUES: Values = {
    "lambda_": (2.5, 3.5, 5.5, 7.5, 10.5, 15.0, 25.0, math.inf),
    "gamma": (0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99),
    "gains": ((0.0,), *(gain_range(*limits) for limits in _GAIN_RANGES_DB)),
    "second_talker_bias": _BIASES,
    "unknown_bias": _BIASES,
}

_TITLES = {"lambda_": "λ", "gamma": "γ", "gains": "Gains (dB)", "unknown_bias": "Unknown voice bias"}


def sweepable(method: MethodName, stages: int = 2) -> list[str]:
    """The parameters that a method declares, and the number of candidates, which reaches every method."""
    names = [*method_named(method).parameters, "candidates"]
    return [name for name in names if stages == 2 or name not in (*VERDICT_BIASES, "candidates")]


def check_count(settings: int) -> None:
    if settings > MAX_SETTINGS:
        raise ParameterError(f"A sweep can try at most {MAX_SETTINGS:,} settings, not {settings:,}")


def axis_title(parameter: str) -> str:
    return _TITLES.get(parameter, parameter.replace("_", " ").strip().capitalize())


def value_label(value: Any) -> str:
    """Short enough for an axis. An evenly spaced gain set is given by its ends and its count."""
    if not isinstance(value, tuple):
        return value if isinstance(value, str) else _exact(value)
    if len(value) > 2 and value == gain_range(value[-1], value[0], value[0] - value[1]):
        return f"{format_number(value[-1])}…{format_number(value[0])} ×{len(value)}"
    return _gain_set(value)


def named_value(parameter: str, value: Any) -> str:
    """As in a sentence: "λ 7.5", or "paper method"."""
    if parameter == "method":
        return f"{value} method"
    if parameter == "only":
        return f"only {' and '.join(value)}" if value else "anyone"
    if isinstance(value, bool):
        return parameter if value else f"no {parameter}"
    return f"{axis_title(parameter).lower().removesuffix(' (db)')} {value_label(value)}"


def _exact(number: float) -> str:
    """Values of γ can differ beyond the six digits of `format_number`."""
    return format_number(number) if math.isinf(number) else f"{number:.12g}".replace("-", "−")


def _gain_set(gains: tuple[float, ...]) -> str:
    return "off" if gains == (0.0,) else " ".join(map(format_number, gains))


def format_values(parameter: str, values: Sequence[Any]) -> str:
    """As `parse_values` reads them."""
    return " / ".join(map(_gain_set, values)) if parameter == "gains" else ", ".join(map(value_label, values))


def parse_values(parameter: str, text: str) -> list[Any]:
    """A list such as `3.5,7.5,inf`, checked, and without repeats. Slashes separate gain sets."""
    values: list[Any]
    if parameter == "gains":
        values = [parse_gains(item) for item in text.split("/") if item.strip()]
    elif parameter == "method":
        values = re.findall(r"[^,;\s]+", text)
    elif parameter == "candidates":
        # A count has no decimal mark, so "2,5" is two of them.
        counts = parse_numbers(text.replace(",", " "))
        values = [int(count) if count.is_integer() else count for count in counts]
    else:
        values = list(parse_numbers(text))
    check_count(len(values))
    return list(dict.fromkeys(getattr(replace(Parameters(), **{parameter: value}), parameter) for value in values))
