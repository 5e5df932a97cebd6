"""The label formats that have a turn on each line: Audacity's, and NIST's RTTM and UEM."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import PureWindowsPath
from typing import NamedTuple

from msid_core.conversations.spelling import WrittenLabels, checked_turn, names_like, rttm_fields
from msid_core.errors import ParameterError
from msid_core.names import one_spelling
from msid_core.parameters import parse_number
from msid_core.sound.folders import AUDIO_SUFFIXES
from msid_core.timelines.spans import Span
from msid_core.timelines.timeline import Turn

AUDACITY_DECLARATION = "msid talker: "
"""Begins a point label that says that the rest of it is someone's name, where it could be taken for something else."""

# Blank lines, comments, and the frequency ranges of Audacity's labels.
_SKIPPED_LINE = re.compile(r"\s*($|;;|#[# ]|\\)")
# A spreadsheet may put a no-break space between a cell's thousands.
_TIME = r"\d+[\xa0\u202f]\d{3}(?:[.,]\d+)?(?=\t)|\S+"
_AUDACITY_LINE = re.compile(rf"\s*(?P<start>{_TIME})(?P<gap>\s+)(?P<stop>{_TIME}) *(?:(?P=gap)|\t)?(?P<label>[^\t]*)")
_RTTM_LINE = re.compile(r"\s*(SPEAKER|SPKR-INFO|SEGMENT|LEXEME|NON-SPEECH|NOSCORE)\s", re.IGNORECASE)
_RTTM_TYPE = re.compile(r"[A-Z_/-]+")
_RTTM_NULL = re.compile(r"(?i:<NA>|N/A)|NA|na|nan|NaN|None")
_RTTM_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?[*%]?")
_ORTHOGRAPHY_FIELD = 5  # Counting from 0. The start and the duration precede it, and the name is two fields on.
_FIELDS_AFTER_NAME = 2  # The confidence and the signal lookahead time.


class LabelLine(NamedTuple):
    number: int
    text: str


class RttmRecording(NamedTuple):
    """What an RTTM says of one recording."""

    turns: list[Turn]
    declared: set[str]
    unscored: list[Span]


def content_lines(text: str) -> list[LabelLine]:
    # Files that were joined end to end keep their byte order marks.
    lines = (line.removeprefix("\ufeff") for line in text.split("\n"))
    return [LabelLine(number, line) for number, line in enumerate(lines, 1) if not _SKIPPED_LINE.match(line)]


def is_rttm(lines: Iterable[LabelLine]) -> bool:
    return any(_RTTM_LINE.match(line.text) for line in lines)


def read_audacity(lines: Iterable[LabelLine], names: Collection[str]) -> WrittenLabels:
    rows = []
    for line in lines:
        if not (row := _AUDACITY_LINE.match(line.text)):
            raise ParameterError(f"line {line.number} is not RTTM, TextGrid or an Audacity label (start, end and name)")
        start, stop = (_seconds(_unquoted(row[edge]), line) for edge in ("start", "stop"))
        rows.append((line, start, stop, one_spelling(row["label"])))
    points = (_unquoted(label) for _, start, stop, label in rows if start == stop)
    declared = {label.removeprefix(AUDACITY_DECLARATION) for label in points if label.startswith(AUDACITY_DECLARATION)}
    literal = {*names, *declared}
    turns = [
        checked_turn(label if label in literal else _unquoted(label), start, stop, f"line {line.number}")
        for line, start, stop, label in rows
    ]
    return WrittenLabels(turns, declared)


def _unquoted(cell: str) -> str:
    """Spreadsheets and R put quotes around cells."""
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell)
    return quoted[1].replace('""', '"') if quoted else cell


def read_rttm(lines: Iterable[LabelLine], names: Collection[str]) -> dict[str, RttmRecording]:
    """By the recording's id."""
    recordings: dict[str, RttmRecording] = {}
    name_of_field = {field: name for name, field in rttm_fields(names).items()}
    for line in lines:
        fields = line.text.split()
        if (kind := fields[0].upper()) not in ("SPEAKER", "SPKR-INFO", "NOSCORE"):
            if not _RTTM_TYPE.fullmatch(kind) and "SPEAKER" in kind:
                raise ParameterError(f"line {line.number}: {fields[0]!a} is not an RTTM type")
            continue
        at = _orthography_index(fields)
        if len(fields) < (at if kind == "NOSCORE" else at + 3):
            raise ParameterError(
                f"line {line.number}: an RTTM line needs at least 8 fields, and the speaker is the eighth"
            )
        recording = recordings.setdefault(" ".join(fields[1 : at - 3]), RttmRecording([], set(), []))
        label = _rttm_name(fields[at:], names)
        label = name_of_field.get(label, label)
        if kind == "SPKR-INFO":
            recording.declared.add(label)
            continue
        # The format marks a time that is only approximate with an asterisk.
        start, seconds = (_seconds(field.removesuffix("*"), line) for field in fields[at - 2 : at])
        turn = checked_turn(label, start, start + seconds, f"line {line.number}")
        if kind == "SPEAKER":
            recording.turns.append(turn)
        else:
            recording.unscored.append((turn.start, turn.stop))
    return {file: recording for file, recording in recordings.items() if recording.turns}


def _orthography_index(fields: Sequence[str]) -> int:
    """Later than usual when a tool has left spaces in the recording's id."""
    for index in range(_ORTHOGRAPHY_FIELD, len(fields) - 2):
        if _RTTM_NULL.fullmatch(fields[index]) and all(map(_RTTM_NUMBER.fullmatch, fields[index - 2 : index])):
            return index
    return _ORTHOGRAPHY_FIELD


def _rttm_name(fields: Sequence[str], names: Collection[str]) -> str:
    """From the fields that start with the orthography. Some tools leave spaces in a name, which then takes several."""
    words = list(fields[2:])
    if "<NA>" in words[1:]:
        # No name goes on past an empty field, and only the other of the last two fields can follow that.
        end = words.index("<NA>", 1) + 1
        words[end:] = [word for word in words[end : end + 1] if word == "<NA>" or _RTTM_NUMBER.fullmatch(word)]
    for _ in range(_FIELDS_AFTER_NAME):
        if len(words) > 1 and (
            _RTTM_NULL.fullmatch(words[-1])
            or (_RTTM_NUMBER.fullmatch(words[-1]) and not (words[-1].isdigit() and names_like(" ".join(words), names)))
        ):
            words.pop()
    # "NA" may be someone's initials, unless it is how this line writes an empty field.
    is_empty = len(words) == 1 and words[0] == fields[0] and _RTTM_NULL.fullmatch(words[0])
    return "<NA>" if is_empty else one_spelling(" ".join(words))


def read_uem(lines: Iterable[LabelLine]) -> dict[str, list[Span]]:
    """The stretches to score, by the recording's id."""
    regions: dict[str, list[Span]] = {}
    for line in lines:
        if len(fields := line.text.strip().rsplit(None, 3)) < 4:
            raise ParameterError(f"line {line.number}: a UEM line needs the recording, a channel, a start and an end")
        file, _channel, start, stop = fields
        region = checked_turn("", _seconds(start, line), _seconds(stop, line), f"line {line.number}")
        regions.setdefault(one_spelling(file), []).append((region.start, region.stop))
    return regions


def ids_of(recording: str, ids: Collection[str]) -> list[str]:
    """The ids that stand for the sound file with this stem. Some tools give the file's whole name or path."""
    stems = {}
    for file in ids:
        path = PureWindowsPath(file)  # It knows both kinds of slash.
        stems[file] = path.stem if path.suffix.lower() in AUDIO_SUFFIXES else path.name
    meant = names_like(recording, set(stems.values()))
    return [file for file, stem in stems.items() if stem in meant]


def _seconds(text: str, line: LabelLine) -> float:
    try:
        return parse_number(text)
    except ParameterError as error:
        raise ParameterError(f"line {line.number}: {error}; times are given in seconds") from error
