"""Checks on what callers pass to the public functions, so that a slip is named where it was made."""

import numbers
import os
import reprlib
from collections.abc import Callable, Iterable
from pathlib import Path

from msid_core.errors import WrongTypeError


def wrong_type(name: str, wanted: str, value: object) -> WrongTypeError:
    is_plain = value is None or isinstance(value, str | numbers.Number | list | tuple)
    given = reprlib.repr(value) if is_plain else f"of type {type(value).__name__}"
    return WrongTypeError(f"{name} must be {wanted}, not {given}")


def as_kind[Value](name: str, value: object, kind: type[Value]) -> Value:
    if not isinstance(value, kind):
        raise wrong_type(name, f"of type {kind.__name__}", value)
    return value


def as_path(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise wrong_type(name, "a path", value)
    return Path(value)


def as_number(name: str, value: object) -> float:
    """A Python or NumPy number as a plain float."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise wrong_type(name, "a number", value)
    return float(value)


def as_count(name: str, value: object) -> int:
    """A whole number as a plain int. A DataFrame turns 5 into 5.0, so that counts too."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not float(value).is_integer():
        raise wrong_type(name, "a whole number", value)
    return int(float(value))


def as_list(name: str, value: object, wanted: str) -> list[object]:
    """Any iterable but text, which would be taken letter by letter."""
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        raise wrong_type(name, wanted, value)
    return list(value)


def check_callable(name: str, value: Callable[..., object] | None) -> None:
    if value is not None and not callable(value):
        raise wrong_type(name, "a function", value)
