"""Lessons: text files that set up a mixture, ask for one change, and say what will happen."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from msid_core.answers.results import Identification
from msid_core.corpus.mixing import Mix
from msid_core.errors import FileError, ParameterError
from msid_core.explain.inspection import fit_pair
from msid_core.names import natural_order
from msid_core.parameters import Parameters, parse_gains, parse_number
from msid_core.tables import read_text
from msid_gui.model.mixer import MixRecipe

VIEWS = ("mixture", "evidence", "ownership", "sources", "inspector")

_SETTINGS: dict[str, tuple[str, Callable[[str], object]]] = {
    "tmr": ("tmr_db", parse_number),
    "delay": ("delay", parse_number),
    "method": ("method", lambda text: text.strip().lower()),
    "lambda": ("lambda_", parse_number),
    "gamma": ("gamma", parse_number),
    "gains": ("gains", parse_gains),
    "second talker bias": ("second_talker_bias", parse_number),
    "unknown bias": ("unknown_bias", parse_number),
}
"""Each one's field in the mixer's recipe or in the parameters, and how its value is read."""
_REQUIRED = ("title", "text", "target", "masker", "try", "change", "watch")
_FIELDS = (*_REQUIRED, *_SETTINGS, "show", "before", "after")

_ANSWERS: dict[str, Callable[[Identification], tuple[str, ...]]] = {
    "conventional scoring": lambda result: result.conventional[:2],
    "stage one": lambda result: result.first_two,
    "stage two": lambda result: result.speakers,
    "the answer": lambda result: result.heard,
}
_PERCENTAGES: dict[str, Callable[[Identification, Mix, tuple[str, str]], float]] = {
    "credible frames": lambda result, mixed, truth: 100 * float((result.ranking.credible_for >= 0).mean()),
    "target's frames": lambda result, mixed, truth: _credible_percent(result, truth[0]),
    "masker's frames": lambda result, mixed, truth: _credible_percent(result, truth[1]),
    "cells near the maximum": lambda result, mixed, truth: mixed.percent_near_maximum,
    "capped channels": lambda result, mixed, truth: _most_capped_percent(result),
}
_TOGETHER = {"they talk at once": True, "they take turns": False}
_CLAIM = re.compile(
    rf"({'|'.join(_ANSWERS)}) is (right|wrong)|({'|'.join(_PERCENTAGES)}) (above|below) (\d+(?:[.,]\d+)?) ?%"
    rf"|{'|'.join(_TOGETHER)}"
)


@dataclass(frozen=True)
class Setup:
    recipe: MixRecipe
    parameters: Parameters = Parameters(method="paper")  # noqa: RUF009

    def with_setting(self, name: str, value: str) -> Setup:
        if name not in _SETTINGS:
            raise ParameterError(f"“{name}” isn't one of {', '.join(_SETTINGS)}")
        field, read = _SETTINGS[name]
        part = "recipe" if hasattr(self.recipe, field) else "parameters"
        return replace(self, **{part: replace(getattr(self, part), **{field: read(value)})})


@dataclass(frozen=True)
class Lesson:
    title: str
    text: str
    view: str
    action: str
    watch: str
    start: Setup
    end: Setup
    before: tuple[str, ...]
    after: tuple[str, ...]
    """Claims that `holds` can check."""


def holds(claim: str, result: Identification, mixed: Mix, truth: tuple[str, str]) -> bool:
    found = _CLAIM.fullmatch(claim)
    if not found or not result.pairs:
        return False
    if claim in _TOGETHER:
        return result.summary.together == _TOGETHER[claim]
    if found[1]:
        return (set(truth) <= set(_ANSWERS[found[1]](result))) == (found[2] == "right")
    return (_PERCENTAGES[found[3]](result, mixed, truth) > parse_number(found[5])) == (found[4] == "above")


def _credible_percent(result: Identification, name: str) -> float:
    counts = dict(zip(result.names, result.ranking.credible_counts.tolist(), strict=True))
    return 100 * float(counts.get(name, 0)) / len(result.evidence)


def _most_capped_percent(result: Identification) -> float:
    """In the frame that the inspector opens on."""
    return 100 * int(fit_pair(result, result.pairs[0].members).capped.sum(axis=1).max()) / len(result.frames.band)


def read_lessons(folder: Path, sentences: Path) -> list[Lesson]:
    """A folder's .txt files, in order of their names."""
    files = [path for path in folder.glob("[!.]*") if path.suffix.lower() == ".txt"]
    if not files:
        raise FileError(f"{folder} holds no lessons (.txt files)")
    return [read_lesson(path, sentences) for path in sorted(files, key=lambda path: natural_order(path.name))]


def read_lesson(path: Path, sentences: Path) -> Lesson:
    """Recordings are looked for beside the lesson, then in `sentences`."""
    fields = _fields(path)
    if missing := [name for name in _REQUIRED if not fields.get(name)]:
        raise FileError(f"{path} needs a line that starts with “{missing[0].capitalize()}:”")

    def source(name: str) -> Path:
        for folder in (path.parent, sentences):
            if (found := folder / fields[name].replace("\\", "/")).is_file():
                return found
        raise FileError(f"{path}: the {name} “{fields[name]}” is neither beside the lesson nor a demo sentence")

    def claims(name: str) -> tuple[str, ...]:
        text = fields.get(name, "").lower().replace("’", "'")
        listed = tuple(" ".join(claim.split()) for claim in text.split(";") if claim.strip())
        if unknown := [claim for claim in listed if not _CLAIM.fullmatch(claim)]:
            raise FileError(f"{path}: “{unknown[0]}” isn't a claim that can be checked, such as “stage one is right”")
        return listed

    if (view := fields.get("show", VIEWS[0]).lower()) not in VIEWS:
        raise FileError(f"{path}: “Show:” must be one of {', '.join(VIEWS)}")
    try:
        start = Setup(MixRecipe((source("target"), source("masker"))))
        for name in _SETTINGS:
            start = start.with_setting(name, fields[name]) if name in fields else start
        name, _, value = fields["change"].partition("=")
        end = start.with_setting(name.strip().lower(), value)
    except ParameterError as error:
        raise FileError(f"{path}: {error}") from error
    texts = fields["title"], fields["text"], view, fields["try"], fields["watch"]
    return Lesson(*texts, start, end, claims("before"), claims("after"))


def _fields(path: Path) -> dict[str, str]:
    """`Name: value` lines. Any other line continues the value above it, and an empty one starts a paragraph."""
    fields: dict[str, str] = {}
    current = None
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        words = " ".join(line.split())
        name, colon, value = (part.strip() for part in words.partition(":"))
        if colon and name.lower() in _FIELDS:
            if (current := name.lower()) in fields:
                raise FileError(f"{path}, line {number}: “{name}:” appears twice")
            fields[current] = value
        elif current and not words.startswith("#"):
            fields[current] += f" {words}" if words else "\n"
    return {name: re.sub(r"\n\s*", "\n\n", value.strip()) for name, value in fields.items()}
