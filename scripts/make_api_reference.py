"""Write docs/api.md from the docstrings of the names that msid_core exports."""

import inspect
import re
from annotationlib import Format
from functools import cached_property
from pathlib import Path
from typing import Any

import msid_core

PAGE = Path(__file__).parent.parent / "docs" / "api.md"

_INTRODUCTION = """# API reference

Everything here is imported from `msid_core`; other names may change. [Commands](commands.md#python) and
[Experiments](experiments.md) have worked examples.
This page is written from the docstrings by `python -m scripts.make_api_reference`.

Times are in seconds and levels in dB. Shapes name their axes: *frames* are 10 ms apart, *active* frames are those that
were scored, and *speakers* follow the bank's order. Paths may be `str` or `Path`, and a bank's path does
for the bank. Banks, recordings, results and timelines can be pickled.
A `progress` callback may block to pause its job, or raise to cancel it.
"""
# Each name goes under the first of these modules that it comes from.
_SECTIONS = {
    "Identifying": ("api", "parameters", "methods.analysis", "answers", "explain.causes"),
    "Experiments": ("experiments", "export.results", "export.page", "corpus"),
    "Your own method": ("methods.table", "methods.interface", "methods.paper"),
    "Banks": ("methods.training", "bank", "conversations.mistakes"),
    "Timelines": ("conversations.recorded", "conversations.discovery", "timelines", "networks"),
    "Reference labels": ("conversations",),
    "Separation": ("explain.separation", "export"),
    "Sound": ("sound",),
    "Errors": ("errors",),
}


def reference() -> str:
    parts = [_INTRODUCTION]
    unplaced = {name: getattr(msid_core, name) for name in dir(msid_core)}
    for title, modules in _SECTIONS.items():
        parts.append(f"## {title}\n")
        for module in modules:
            prefix = f"msid_core.{module}."
            names = [name for name, value in unplaced.items() if f"{value.__module__}.".startswith(prefix)]
            parts += [_entry(name, unplaced.pop(name)) for name in sorted(names, key=lambda name: name[0].isupper())]
    if unplaced:
        raise ValueError(f"No section of the reference takes {', '.join(unplaced)}")
    return "\n".join(parts)


def _entry(name: str, value: Any) -> str:
    text = inspect.getdoc(value) or ""
    is_called = (
        not inspect.isclass(value) or "Args:" in text or name in ("Parameters", "Timeline", "Turn", "FigureOptions")
    )
    lines = [f"### {name}\n", *([f"`{name}{_arguments(value)}`\n"] if is_called else []), _markdown(text)]
    rows = []
    attributes = re.findall(r"(?m)^    (\w+): ", text)
    for key, member in _documented_members(value).items():
        if key in attributes:
            continue
        arguments = "" if isinstance(member, property | cached_property) else _arguments(getattr(value, key))
        first_paragraph = inspect.cleandoc(member.__doc__).split("\n\n")[0]
        rows.append(f"| `{key}{arguments}` | {' '.join(first_paragraph.split())} |")
    return "\n".join([*lines, *(["| Member | Meaning |", "|---|---|", *rows, ""] if rows else [])])


def _documented_members(value: Any) -> dict[str, Any]:
    """A class's own, and then those that it inherits from others of msid's."""
    members: dict[str, Any] = {}
    for base in getattr(value, "__mro__", ()):
        for key, member in vars(base).items() if base.__module__.startswith("msid_core") else ():
            if not key.startswith("_") and _is_member(member) and member.__doc__:
                members.setdefault(key, member)
    return {key: member for key, member in members.items() if key in vars(value) or not _takes_private_type(member)}


def _takes_private_type(member: Any) -> bool:
    """Whether an argument is of a class of msid's that a user can't import."""
    if not inspect.isfunction(member):
        return False
    parameters = inspect.signature(member, annotation_format=Format.STRING).parameters.values()
    kinds = (member.__globals__.get(each.annotation) for each in parameters)
    own = (kind for kind in kinds if inspect.isclass(kind) and kind.__module__.startswith("msid_core"))
    return any(kind.__name__ not in dir(msid_core) for kind in own)


def _is_member(value: Any) -> bool:
    return inspect.isfunction(value) or isinstance(value, property | cached_property | classmethod)


def _arguments(function: Any) -> str:
    """The signature without types or `self`."""
    signature = inspect.signature(function, annotation_format=Format.STRING)
    plain = [each.replace(annotation=each.empty) for each in signature.parameters.values() if each.name != "self"]
    text = str(signature.replace(parameters=plain, return_annotation=signature.empty))
    return re.sub(r"<function (\w+) at \w+>", r"\1", text)


def _markdown(docstring: str) -> str:
    """A docstring's sections as lists, and its example as a block."""
    prose, *sections = re.split(r"(?m)^(Args|Attributes|Returns|Raises|Example):\n", docstring)
    parts = [prose.strip()]
    for heading, body in zip(sections[::2], sections[1::2], strict=True):
        body = inspect.cleandoc("\n" + body)
        if heading == "Example":
            parts.append(f"```pycon\n{body}\n```")
        elif heading == "Returns":
            parts.append(f"**Returns:** {body}")
        else:
            label = "- Raises" if heading == "Raises" else "-"
            parts.append(re.sub(r"(?m)^(\S[^:]*):", rf"{label} `\1`:", body).replace("\n    ", "\n  "))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
