"""Lessons: text files that set up a mixture, ask for one change, and say what will happen."""

import re
import textwrap
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path

from msid_core.corpus.truth import Mixture, mixture_from_name
from msid_core.errors import FileError, ParameterError
from msid_core.methods.table import BASELINE
from msid_core.names import natural_order
from msid_core.parameters import Parameters, parse_gains, parse_number
from msid_core.tables import read_text
from msid_gui.model.claims import CLAIM, needs
from msid_gui.model.mixer import MixRecipe
from msid_gui.places import DEMO_BANK

_VIEW_NEEDS: dict[str, set[str]] = {
    "mixture": {"sound"},
    "evidence": {"sound"},
    "ownership": {"sound"},
    "inspector": {"sound"},
    "candidates": {"sound"},
    "pairs": {"sound"},
    "sources": {"sources"},
    "cap": {"truth", "frame"},
    "results": set(),
}
_FIELDS_FOR = {
    "sound": "“Target:” and “Masker:”, or “Mixture:”",
    "truth": "“Target:” and “Masker:”, or “Talkers:”",
    "sources": "“Target:” and “Masker:”",
    "frame": "“Frame:”",
}
PANELS = ("answer", "other answers", "candidates", "pairs", "waveform", "turns", "credible frames", "posteriors")
_USUAL_PANELS = ("answer", "other answers", "candidates", "turns", "credible frames", "posteriors")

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
_FIELDS = (
    *("title", "text", "try", "change", "watch", "before", "after"),
    *("target", "masker", "mixture", "talkers", "bank", "frame"),
    *("show", "panels", "sliders", *_SETTINGS),
)


@dataclass(frozen=True)
class Setup:
    recipe: MixRecipe | None = None
    parameters: Parameters = Parameters(method=BASELINE.name)  # noqa: RUF009

    def field_of(self, name: str) -> str:
        """Of the recipe or the parameters, for a setting's name in a lesson."""
        if name not in _SETTINGS:
            raise ParameterError(f"“{name}” isn't one of {', '.join(_SETTINGS)}")
        field = _SETTINGS[name][0]
        if not (self.recipe or hasattr(self.parameters, field)):
            raise ParameterError(f"“{name}” needs {_FIELDS_FOR['sources']}")
        return field

    def with_setting(self, name: str, value: str) -> Setup:
        field = self.field_of(name)
        part = "parameters" if hasattr(self.parameters, field) else "recipe"
        return replace(self, **{part: replace(getattr(self, part), **{field: _SETTINGS[name][1](value)})})


@dataclass(frozen=True, kw_only=True)
class Lesson:
    title: str
    text: str
    action: str
    watch: str
    """These three are Markdown."""
    view: str
    """The main picture. A lesson of words alone has none."""
    panels: tuple[str, ...]
    sliders: tuple[str, ...]
    """Fields of the recipe or the parameters."""
    start: Setup
    end: Setup
    mixture: Mixture | None
    """An existing one, in place of a recipe."""
    bank: Path | None
    """None stands for the user's own."""
    frame_seconds: float | None
    before: tuple[str, ...]
    after: tuple[str, ...]
    """Claims that `holds` can check."""

    @property
    def has_change(self) -> bool:
        return self.start != self.end

    @property
    def has_sound(self) -> bool:
        return bool(self.start.recipe or self.mixture)


def read_lessons(folder: Path, sentences: Path) -> list[Lesson]:
    """A folder's .txt files, in order of their names."""
    files = [path for path in folder.glob("[!.]*") if path.suffix.lower() == ".txt"]
    if not files:
        raise FileError(f"{folder} holds no lessons (.txt files)")
    return [read_lesson(path, sentences) for path in sorted(files, key=lambda path: natural_order(path.name))]


def read_lesson(path: Path, sentences: Path) -> Lesson:
    """Recordings are looked for beside the lesson, then in `sentences`."""
    try:
        return _lesson(_fields(path), path.parent.absolute(), sentences)
    except ParameterError as error:
        raise FileError(f"{path}: {error}") from error


def _lesson(fields: dict[str, str], folder: Path, sentences: Path) -> Lesson:
    _check_required(fields)

    def find(name: str) -> Path:
        for place in (folder, sentences):
            if (found := place / fields[name].replace("\\", "/")).exists():
                return found
        raise ParameterError(f"the {name} “{fields[name]}” is neither beside the lesson nor among the demo sentences")

    recipe = MixRecipe((find("target"), find("masker"))) if "target" in fields else None
    mixture = mixture_from_name(find("mixture")) if "mixture" in fields else None
    if mixture and "talkers" in fields:
        mixture = replace(mixture, talkers=tuple(_items(fields["talkers"])))
    sounds = recipe.sources if recipe else [mixture.path] if mixture else []
    is_demo = fields.get("bank", "").lower() == "demo" or (
        "bank" not in fields and sounds and all(sound.is_relative_to(sentences) for sound in sounds)
    )

    start = Setup(recipe)
    for name in _SETTINGS:
        start = start.with_setting(name, fields[name]) if name in fields else start
    changed, _, value = (part.strip() for part in fields.get("change", "").lower().partition("="))
    sliders = [changed] * bool(changed) + _items(fields.get("sliders", "").lower())
    usual_panels = ", ".join(_USUAL_PANELS) if sounds else ""
    lesson = Lesson(
        title=" ".join(fields["title"].split()),
        text=fields["text"],
        action=fields.get("try", ""),
        watch=fields.get("watch", ""),
        view="".join(_among(_VIEW_NEEDS, "Show", [fields.get("show", "mixture" if sounds else "none")])),
        panels=_among(PANELS, "Panels", _items(fields.get("panels", usual_panels))),
        sliders=tuple(dict.fromkeys(map(start.field_of, sliders))),
        start=start,
        end=start.with_setting(changed, value) if "change" in fields else start,
        mixture=mixture,
        bank=DEMO_BANK if is_demo else find("bank") if "bank" in fields else None,
        frame_seconds=parse_number(fields["frame"]) if "frame" in fields else None,
        before=_claims(fields.get("before", "")),
        after=_claims(fields.get("after", "")),
    )
    _check_needs(lesson)
    return lesson


def _check_required(fields: dict[str, str]) -> None:
    required = ["title", "text"]
    for together in (("target", "masker"), ("try", "change", "watch")):
        required += together if fields.keys() & together else ()
    if missing := [name for name in required if not fields.get(name)]:
        raise ParameterError(f"it needs a line that starts with “{missing[0].capitalize()}:”")
    if "target" in fields and "mixture" in fields:
        raise ParameterError(f"it takes {_FIELDS_FOR['sound']}, but not both")


def _check_needs(lesson: Lesson) -> None:
    known = {
        "sound": lesson.has_sound,
        "sources": lesson.start.recipe,
        "truth": lesson.start.recipe or (lesson.mixture and lesson.mixture.talkers),
        "frame": lesson.frame_seconds is not None,
    }
    wanted = {claim: {"sound", *needs(claim)} for claim in (*lesson.before, *lesson.after)}
    wanted |= {panel: {"sound"} for panel in lesson.panels}
    wanted[lesson.view] = _VIEW_NEEDS.get(lesson.view, set())
    for what, each in wanted.items():
        if missing := [need for need in known if need in each and not known[need]]:
            raise ParameterError(f"“{what}” needs {_FIELDS_FOR[missing[0]]}")
    if not 0 <= (lesson.frame_seconds or 0) < float("inf"):
        raise ParameterError("“Frame:” must be a time in seconds")


def _items(text: str, separators: str = ",;") -> list[str]:
    return [" ".join(item.split()) for item in re.split(f"[{separators}]", text) if item.strip()]


def _among(known: Collection[str], field: str, items: list[str]) -> tuple[str, ...]:
    chosen = tuple(item.lower() for item in items if item.lower() != "none")
    if unknown := [item for item in chosen if item not in known]:
        raise ParameterError(f"“{field}:” takes {', '.join(known)} or none, not “{unknown[0]}”")
    return chosen


def _claims(text: str) -> tuple[str, ...]:
    listed = tuple(_items(text.lower().replace("’", "'"), ";"))
    if unknown := [claim for claim in listed if not CLAIM.fullmatch(claim)]:
        raise ParameterError(f"“{unknown[0]}” isn't a claim that can be checked, such as “stage one is right”")
    return listed


def _fields(path: Path) -> dict[str, str]:
    """`Name: value` lines. Any other line continues the value above it. One # starts a comment, and more a heading."""
    fields: dict[str, list[str]] = {}
    lines: list[str] = []
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        name, colon, value = (part.strip() for part in line.partition(":"))
        if colon and (field := " ".join(name.lower().split())) in _FIELDS:
            if field in fields:
                raise FileError(f"{path}, line {number}: “{name}:” appears twice")
            lines = fields[field] = [value]
        elif not re.match(r"\s*#(?!#+ )", line):
            lines.append(line.rstrip())
    return {name: f"{first}\n{textwrap.dedent('\n'.join(rest))}".strip() for name, (first, *rest) in fields.items()}
