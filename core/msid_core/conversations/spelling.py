"""What a label stands for: a person, a stranger or a pause."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from msid_core.errors import ParameterError
from msid_core.names import distinct, one_spelling
from msid_core.timelines.timeline import Timeline, Turn

PAUSE = re.compile(r"#|-|_|[<\[({]?(sil|sp|silen(t|ce)|pause|no speech|non-?speech|noise)[>\])}]?", re.IGNORECASE)
UNKNOWN_LABEL = re.compile(r"unknown[ _]voice(_\d+)?", re.IGNORECASE)
"""How exports write an unknown voice. A number keeps it apart from a person who has that name."""

_STRANGER = re.compile(rf"|<na>|\?|unknown|{UNKNOWN_LABEL.pattern}", re.IGNORECASE)


class WrittenLabels(NamedTuple):
    """A file's content, before its labels are given a meaning."""

    turns: list[Turn]
    """Each has its label, as written, for a speaker."""
    declared: Collection[str] = ()
    """The labels that the file itself says are people's names."""


def loose_key(name: str) -> str:
    """One key for a name in any letter case, and with `_` for a space or a quotation mark."""
    return one_spelling(re.sub('[_"]', " ", name)).casefold() or name


def names_like(label: str, names: Iterable[str]) -> list[str]:
    """The name that is spelled just so, or else those with the same `loose_key`."""
    key = loose_key(label)
    alike = [name for name in names if loose_key(name) == key]
    return [label] if label in alike else alike


def is_reserved(label: str) -> bool:
    """Whether a label stands for a pause or a stranger, unless it is known to be a name."""
    return bool(PAUSE.fullmatch(label) or _STRANGER.fullmatch(label))


def rttm_field(text: str) -> str:
    return re.sub(r'[\s"]', "_", text)


def rttm_fields(names: Iterable[str], taken: Sequence[str] = ()) -> dict[str, str]:
    """Each name as RTTM can hold it. One that would then be the same as another, or is `taken`, is numbered."""
    # Whoever can be written as they are keeps their name.
    ordered = sorted(names, key=lambda name: (rttm_field(name) != name, name))
    return dict(zip(ordered, distinct([*taken, *map(rttm_field, ordered)])[len(taken) :], strict=True))


def in_bank_spelling(labels: Timeline, names: Collection[str]) -> Timeline:
    """With each label spelled as the bank spells it, where just one of its names can be meant."""
    alike = {label: names_like(label, names) for label in labels.talk_seconds}
    return labels.rename({label: found[0] for label, found in alike.items() if len(found) == 1})


def interpret(written: WrittenLabels, names: Collection[str], *, has_pauses: bool) -> list[Turn]:
    """The turns under one spelling of each name, with None for strangers, and without the pauses."""
    labels = list(dict.fromkeys(turn.speaker or "" for turn in written.turns))
    people: dict[str, str] = {}
    for label in labels:
        alike = names_like(label, names)
        is_declared = label in written.declared
        # Beside a talker written "SP", "sp" is still a pause.
        is_apart = (is_declared or is_reserved(label)) and any(name in labels for name in alike)
        if len(alike) == 1 and (alike == [label] or not is_apart):
            people[label] = alike[0]
        elif is_declared:
            people[label] = label
        elif _STRANGER.fullmatch(label) or (has_pauses and PAUSE.fullmatch(label)):
            continue
        elif alike:
            raise ParameterError(f"“{label}” could be “{alike[0]}” or “{alike[1]}”; spell it as the bank does")
        else:
            people[label] = _best_spelling(label, labels, written.declared)
    turns = []
    for turn in written.turns:
        label = turn.speaker or ""
        if label in people:
            turns.append(replace(turn, speaker=people[label]))
        elif _STRANGER.fullmatch(label):
            turns.append(replace(turn, speaker=None))
    return turns


def _best_spelling(label: str, labels: Iterable[str], declared: Collection[str]) -> str:
    """Of "ann_lee", "ANN LEE" and "Ann Lee", the last."""
    key = loose_key(label)
    alike = (other for other in labels if loose_key(other) == key)
    return min(alike, key=lambda other: (other not in declared, other.islower(), other.isupper(), "_" in other))


def checked_turn(label: str, start: float, stop: float, place: str) -> Turn:
    """A turn with its label as written. `place` says where in the file it is."""
    if not 0 <= start <= stop < float("inf"):
        raise ParameterError(f"{place}: {start:g} to {stop:g} s is not a stretch of time")
    return Turn(one_spelling(label), start, round(stop, 9))
