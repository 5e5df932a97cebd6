"""The settings of the method, and how people type them."""

import math
import re
import unicodedata
from dataclasses import dataclass, fields, replace
from typing import Any

from msid_core import limits
from msid_core.checks import as_count, as_kind, as_list, as_number, wrong_type
from msid_core.errors import ParameterError, WrongTypeError
from msid_core.names import one_spelling

type MethodName = str
"""A name in the table of methods."""

VERDICT_BIASES = ("second_talker_bias", "unknown_bias")
"""These move the verdict more than the best guess."""
TUNABLE_FIELDS = ("lambda_", "gamma", "gains", *VERDICT_BIASES)
"""Each method declares which of these it takes. The other fields describe the question, and reach every method."""

MIN_LAMBDA = 0.5
MAX_BIAS = 10.0
MIN_CANDIDATES = 2
"""Stage one's own answer is its first two."""
MAX_COMPONENTS = 2048
MIN_VARIANCE_FLOOR_DB2 = 0.25
"""The search needs log 2πσ² to be positive."""
MAX_VARIANCE_FLOOR_DB2 = 400.0

_STAND_IN = "paper"
"""Every bank can answer by this method, so it stands in for a saved one that isn't installed."""
_OPTIONAL = ("candidates", "only", "strangers", "overlap", "second_talker_bias", "unknown_bias")
"""Saved only where they differ from their defaults."""


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """The settings of an answer or a timeline. The defaults of λ, γ and the gains are the paper's.

    Attributes:
        lambda_: λ, the cap on each channel's z². `math.inf` gives the ordinary GMM.
        gamma: γ. A frame is credible for a speaker whose posterior exceeds it.
        gains: The gain set in dB, kept in falling order. `(0,)` turns gain compensation off.
        method: "refined", "paper", or the name of your own. A method ignores the parameters that it doesn't take.
        candidates: How many of stage one's best speakers go on to stage two.
        only: The names of those who are present. Empty means anyone in the bank.
        strangers: Whether people outside the bank, or outside `only`, may be speaking.
        overlap: Whether a timeline's turns may overlap.
        second_talker_bias: Log odds added for two talkers against one, under the refined method.
        unknown_bias: Log odds added for a stranger against a member, under the refined method.

    Raises:
        ParameterError: A value is out of range, or of the wrong type.
    """

    lambda_: float = 7.5
    gamma: float = 0.9
    gains: tuple[float, ...] = (6.0, 3.0, 0.0, -3.0, -6.0, -9.0)
    method: MethodName = "refined"
    candidates: int = 10
    only: tuple[str, ...] = ()
    strangers: bool = True
    overlap: bool = True
    second_talker_bias: float = 0.0
    unknown_bias: float = 0.0

    def __post_init__(self) -> None:
        self._make_plain()
        if not self.lambda_ >= MIN_LAMBDA:
            raise ParameterError(f"λ must be at least {MIN_LAMBDA:g} (or inf), not {self.lambda_:g}")
        if not 0 <= self.gamma < 1:
            raise ParameterError(f"γ must be at least 0 and below 1, not {self.gamma:g}")
        if not 1 <= len(self.gains) <= limits.MAX_GAINS:
            raise ParameterError(f"The gain set must hold 1 to {limits.MAX_GAINS} gains, not {len(self.gains)}")
        if not all(abs(gain) <= limits.MAX_GAIN_DB for gain in self.gains):
            raise ParameterError(f"Gains must lie within ±{limits.MAX_GAIN_DB:g} dB")
        if self.method != Parameters.method:
            # The methods are built on this module, so their table can be imported only now.
            from msid_core.methods.table import method_named

            method_named(self.method)
        if not MIN_CANDIDATES <= self.candidates <= limits.MAX_SPEAKERS:
            raise ParameterError(
                f"There must be {MIN_CANDIDATES} to {limits.MAX_SPEAKERS} candidates, not {self.candidates}"
            )
        if not (abs(self.second_talker_bias) <= MAX_BIAS and abs(self.unknown_bias) <= MAX_BIAS):
            raise ParameterError(f"A bias must lie within ±{MAX_BIAS:g}")

    def _make_plain(self) -> None:
        """Check each field's type and give it one form, so that equal settings are equal and can be saved."""
        plain: dict[str, object] = {"candidates": as_count("candidates", self.candidates)}
        for name in ("lambda_", "gamma", *VERDICT_BIASES):
            plain[name] = as_number(name, getattr(self, name))
        gains = as_list("gains", self.gains, "a list of numbers in dB, such as (6, 0, -6)")
        plain["gains"] = tuple(sorted({as_number("Each gain", gain) + 0.0 for gain in gains}, reverse=True))
        if not isinstance(self.method, str):
            raise wrong_type("method", 'a name such as "paper"', self.method)
        only = [self.only] if isinstance(self.only, str) else as_list("only", self.only, "a list of names")
        names = [name for name in only if isinstance(name, str) and name.strip()]
        if len(names) < len(only):
            raise ParameterError("Those who are present must be given by name")
        plain["only"] = tuple(sorted(set(map(one_spelling, names))))
        for name in ("strangers", "overlap"):
            if getattr(self, name) not in (True, False):
                raise wrong_type(name, "true or false", getattr(self, name))
            plain[name] = bool(getattr(self, name))
        for name, value in plain.items():
            object.__setattr__(self, name, value)

    def to_json(self) -> dict[str, Any]:
        cap = "inf" if math.isinf(self.lambda_) else self.lambda_
        saved = {"method": self.method, "lambda": cap, "gamma": self.gamma, "gains": list(self.gains)}
        changed = {key: getattr(self, key) for key in _OPTIONAL if getattr(self, key) != getattr(Parameters, key)}
        return saved | changed | ({"only": list(self.only)} if self.only else {})

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Parameters:
        given = {key: saved[key] for key in _OPTIONAL if key in saved}
        cap = saved["lambda"]
        return cls(
            lambda_=parse_number(cap) if isinstance(cap, str) else cap,
            gamma=saved["gamma"],
            gains=saved["gains"],
            method=saved["method"],
            **given,
        )

    @classmethod
    def from_json_or_stand_in(cls, saved: dict[str, Any]) -> tuple[Parameters, str | None]:
        # For documents that must open without the plug-in that they were saved with. The text is a notice of that.
        from msid_core.methods.table import METHODS

        method = unicodedata.normalize("NFKC", as_kind("method", saved["method"], str)).strip().lower()
        if method in METHODS:
            return cls.from_json(saved | {"method": method}), None
        notice = f"The method “{method}” isn't installed here, so the paper's method takes its place."
        return cls.from_json(saved | {"method": _STAND_IN}), notice

    def __str__(self) -> str:
        return self.describe()

    def describe(self, method: str | None = None) -> str:
        """The settings in a line. `method` names the one that answered, if that wasn't the one asked for."""
        optional = {
            f"{self.candidates} candidates": self.candidates != Parameters.candidates,
            f"only {' and '.join(self.only)}": self.only,
            "no strangers": not self.strangers,
            "no overlap": not self.overlap,
            f"second talker bias {format_number(self.second_talker_bias)}": self.second_talker_bias,
            f"unknown bias {format_number(self.unknown_bias)}": self.unknown_bias,
        }
        always = f"{method or self.method} method, λ {format_number(self.lambda_)}, γ {self.gamma:g}"
        return ", ".join([always, f"gains {format_gains(self.gains)}", *filter(optional.get, optional)])


@dataclass(frozen=True, kw_only=True)
class GmmSettings:
    """How a bank trains each speaker's GMM. The bank records them, and uses them for later speakers.

    Attributes:
        components: The number of Gaussians. A speaker with fewer than four frames of speech for each gets fewer.
        variance_floor: The least variance of any channel of a Gaussian, in dB².
    """

    components: int = 256
    variance_floor: float = 4.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "components", as_count("components", self.components))
        object.__setattr__(self, "variance_floor", as_number("variance_floor", self.variance_floor))
        if not 1 <= self.components <= MAX_COMPONENTS:
            raise ParameterError(f"A GMM must have 1 to {MAX_COMPONENTS} components, not {self.components}")
        if not MIN_VARIANCE_FLOOR_DB2 <= self.variance_floor <= MAX_VARIANCE_FLOOR_DB2:
            raise ParameterError(
                f"The variance floor must be from {MIN_VARIANCE_FLOOR_DB2:g} to {MAX_VARIANCE_FLOOR_DB2:g} dB², "
                f"not {self.variance_floor:g}"
            )

    def changed(self, components: int | None, variance_floor: float | None) -> GmmSettings:
        # None keeps a setting as it is.
        return GmmSettings(
            components=self.components if components is None else components,
            variance_floor=self.variance_floor if variance_floor is None else variance_floor,
        )

    def __str__(self) -> str:
        return f"{self.components} components, variance floor {self.variance_floor:g} dB²"


def as_parameters(parameters: Parameters | None, /, **changes: Any) -> Parameters:
    """A public function's `parameters`, by default `Parameters()`, with the fields that its caller gave by name."""
    names = [each.name for each in fields(Parameters)]
    for name in changes:
        if name in vars(GmmSettings()):
            raise WrongTypeError(f"{name} belongs to the bank; give it to enrol")
        if name not in names:
            from difflib import get_close_matches  # Only a slip needs it.

            close = get_close_matches(name, names, 1)
            hint = f"did you mean {close[0]}?" if close else f"there are {', '.join(names)}"
            raise WrongTypeError(f"There is no parameter “{name}”; {hint}")
    if parameters is not None and not isinstance(parameters, Parameters):
        raise wrong_type("parameters", 'a Parameters (or give settings by name, such as method="paper")', parameters)
    return replace(parameters or Parameters(), **changes)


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
    """`off`, or a list in dB."""
    return (0.0,) if text.strip().strip("{}[]()").strip().lower() == "off" else parse_numbers(text, "gain")


def parse_numbers(text: str, what: str = "number") -> tuple[float, ...]:
    """A list as people type it. Commas are decimal marks only when semicolons or spaces separate the numbers."""
    plain = re.sub(r"\s*db", "", text.strip().strip("{}[]()").lower()).strip()
    if re.fullmatch(r"\D?\d+,[257]?5", plain):
        raise ParameterError(f"“{text}” could be one {what} or two; write a decimal point, or a space after the comma")
    has_other_separators = ";" in plain or ("." not in plain and re.search(r"\s", plain))
    if has_other_separators and ";" not in plain and re.search(r"\d,\d", plain) and re.search(r",\D", plain):
        raise ParameterError(
            f"In “{text}” a comma could be a decimal mark; put a space after every comma, or separate with semicolons"
        )
    items = re.split(r"[;\s]+|,(?!\d)" if has_other_separators else r"[,\s]+", plain)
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
