"""The settings of the method, and how people type them."""

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

from msid_core import limits
from msid_core.errors import ParameterError

Method: TypeAlias = Literal["refined", "paper"]
METHODS: tuple[Method, ...] = get_args(Method)

MIN_LAMBDA = 0.5


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """The defaults of λ, γ and the gains are the paper's."""

    lambda_: float = 7.5
    """λ, the cap on each channel's z². `math.inf` gives the ordinary GMM."""
    gamma: float = 0.9
    """γ: a frame is credible for a speaker whose posterior exceeds it."""
    gains: tuple[float, ...] = (6.0, 3.0, 0.0, -3.0, -6.0, -9.0)
    """The gain set in dB, kept in falling order. `(0,)` turns gain compensation off."""
    method: Method = "refined"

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
        if self.method not in METHODS:
            raise ParameterError(f"The method must be {' or '.join(METHODS)}, not “{self.method}”")

    def to_json(self) -> dict[str, Any]:
        cap = "inf" if math.isinf(self.lambda_) else self.lambda_
        return {"method": self.method, "lambda": cap, "gamma": self.gamma, "gains": list(self.gains)}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Parameters":
        return cls(
            lambda_=float(saved["lambda"]), gamma=saved["gamma"], gains=tuple(saved["gains"]), method=saved["method"]
        )

    def __str__(self) -> str:
        return (
            f"{self.method} method, λ {format_number(self.lambda_)}, γ {self.gamma:g}, gains {format_gains(self.gains)}"
        )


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
    """`off`, or a list. Commas are decimal marks only when semicolons or spaces already part the numbers."""
    plain = re.sub(r"\s*db", "", text.strip().strip("{}[]()").lower()).strip()
    if plain == "off":
        return (0.0,)
    if re.fullmatch(r"\D?\d+,[257]?5", plain):
        raise ParameterError(f"“{text}” could be one gain or two; write a decimal point, or a space after the comma")
    parted = re.search(r"[;\s]", plain)
    items = re.split(r"[;\s]+|,(?!\d)" if parted else ",", plain)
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
