"""The settings of the method, and how people type them."""

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from msid_core import limits
from msid_core.errors import ParameterError
from msid_core.names import one_spelling

type MethodName = str
"""A name in the table of methods."""

VERDICT_BIASES = ("second_talker_bias", "unknown_bias")
"""These move the verdict more than the best guess."""
TUNABLE_FIELDS = ("lambda_", "gamma", "gains", *VERDICT_BIASES)
"""Each method declares which of these it takes. The other fields describe the question, and reach every method."""

MIN_LAMBDA = 0.5
MAX_BIAS = 10.0

_OPTIONAL = ("only", "strangers", "overlap", "second_talker_bias", "unknown_bias")
"""Saved only where they differ from their defaults."""


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """The settings of an answer or a timeline. The defaults of λ, γ and the gains are the paper's.

    Attributes:
        lambda_: λ, the cap on each channel's z². `math.inf` gives the ordinary GMM.
        gamma: γ. A frame is credible for a speaker whose posterior exceeds it.
        gains: The gain set in dB, kept in falling order. `(0,)` turns gain compensation off.
        method: "refined" or "paper". A method ignores the parameters that it doesn't take.
        only: The names of those who are present. Empty means anyone in the bank.
        strangers: Whether people outside the bank, or outside `only`, may be speaking.
        overlap: Whether a timeline's turns may overlap.
        second_talker_bias: Log odds added for two talkers against one, under the refined method.
        unknown_bias: Log odds added for a stranger against a member, under the refined method.

    Raises:
        ParameterError: A value is out of range.
    """

    lambda_: float = 7.5
    gamma: float = 0.9
    gains: tuple[float, ...] = (6.0, 3.0, 0.0, -3.0, -6.0, -9.0)
    method: MethodName = "refined"
    only: tuple[str, ...] = ()
    strangers: bool = True
    overlap: bool = True
    second_talker_bias: float = 0.0
    unknown_bias: float = 0.0

    def __post_init__(self) -> None:
        gains = tuple(sorted({float(gain) + 0.0 for gain in self.gains}, reverse=True))
        object.__setattr__(self, "gains", gains)
        if not self.lambda_ >= MIN_LAMBDA:
            raise ParameterError(f"λ must be at least {MIN_LAMBDA:g} (or inf), not {self.lambda_:g}")
        if not 0 <= self.gamma < 1:
            raise ParameterError(f"γ must be at least 0 and below 1, not {self.gamma:g}")
        if not 1 <= len(gains) <= limits.MAX_GAINS:
            raise ParameterError(f"The gain set must hold 1 to {limits.MAX_GAINS} gains, not {len(gains)}")
        if not all(abs(gain) <= limits.MAX_GAIN_DB for gain in gains):
            raise ParameterError(f"Gains must lie within ±{limits.MAX_GAIN_DB:g} dB")
        if self.method != Parameters.method:
            # The methods are built on this module, so their table can be imported only now.
            from msid_core.methods.table import method_named

            method_named(self.method)
        only = [self.only] if isinstance(self.only, str) else list(self.only)
        if not all(isinstance(name, str) and name.strip() for name in only):
            raise ParameterError("Those who are present must be given by name")
        object.__setattr__(self, "only", tuple(sorted(set(map(one_spelling, only)))))
        if not {self.strangers, self.overlap} <= {True, False}:
            raise ParameterError("“strangers” and “overlap” must be true or false")
        if not (abs(self.second_talker_bias) <= MAX_BIAS and abs(self.unknown_bias) <= MAX_BIAS):
            raise ParameterError(f"A bias must lie within ±{MAX_BIAS:g}")

    def to_json(self) -> dict[str, Any]:
        cap = "inf" if math.isinf(self.lambda_) else self.lambda_
        saved = {"method": self.method, "lambda": cap, "gamma": self.gamma, "gains": list(self.gains)}
        changed = {key: getattr(self, key) for key in _OPTIONAL if getattr(self, key) != getattr(Parameters, key)}
        return saved | changed | ({"only": list(self.only)} if self.only else {})

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Parameters:
        given = {key: saved[key] for key in _OPTIONAL if key in saved}
        return cls(
            lambda_=float(saved["lambda"]), gamma=saved["gamma"], gains=saved["gains"], method=saved["method"], **given
        )

    def __str__(self) -> str:
        return self.describe()

    def describe(self, method: str | None = None) -> str:
        """The settings in a line. `method` names the one that answered, if that wasn't the one asked for."""
        optional = {
            f"only {' and '.join(self.only)}": self.only,
            "no strangers": not self.strangers,
            "no overlap": not self.overlap,
            f"second talker bias {format_number(self.second_talker_bias)}": self.second_talker_bias,
            f"unknown bias {format_number(self.unknown_bias)}": self.unknown_bias,
        }
        always = f"{method or self.method} method, λ {format_number(self.lambda_)}, γ {self.gamma:g}"
        return ", ".join([always, f"gains {format_gains(self.gains)}", *filter(optional.get, optional)])


def parse_number(text: str) -> float:
    """A number as people type it: with a decimal comma, any dash for minus, a dB unit, or as ∞."""
    plain = (
        re.sub(r"\s|db$", "", unicodedata.normalize("NFKC", text).strip().lower()).replace(",", ".").replace("∞", "inf")
    )
    try:
        number = float(re.sub("[−–—‐‑]", "-", plain))  # noqa: RUF001
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise ParameterError(f"“{text}” is not a number")
    return number


def parse_gains(text: str) -> tuple[float, ...]:
    """`off`, or a list. Commas are decimal marks only when semicolons or spaces separate the numbers."""
    plain = re.sub(r"\s*db", "", text.strip().strip("{}[]()").lower()).strip()
    if plain == "off":
        return (0.0,)
    if re.fullmatch(r"\D?\d+,[257]?5", plain):
        raise ParameterError(f"“{text}” could be one gain or two; write a decimal point, or a space after the comma")
    separated = re.search(r"[;\s]", plain)
    items = re.split(r"[;\s]+|,(?!\d)" if separated else ",", plain)
    return tuple(parse_number(item) for item in items if item)


def gain_range(low: float, high: float, step: float) -> tuple[float, ...]:
    """Gains from `high` down to `low`, in dB."""
    if not step > 0 or not 0 <= (high - low) / step < limits.MAX_GAINS:
        raise ParameterError(f"A gain range needs low ≤ high and a step that gives at most {limits.MAX_GAINS} gains")
    return tuple(round(high - step * index, 6) for index in range(math.floor((high - low) / step + 1e-9) + 1))


def format_number(number: float) -> str:
    return "∞" if math.isinf(number) else f"{number:g}".replace("-", "−")


def format_gains(gains: tuple[float, ...]) -> str:
    return "off" if gains == (0.0,) else ", ".join(map(format_number, gains))
