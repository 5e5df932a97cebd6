"""Who spoke when, read from RTTM, Praat TextGrid or Audacity label files."""

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msid_core.errors import FileError, ParameterError
from msid_core.names import one_spelling
from msid_core.parameters import parse_number
from msid_core.tables import read_text
from msid_core.timelines.spans import intersection, total, union
from msid_core.timelines.timeline import UNKNOWN_VOICE, Timeline, Turn

LABEL_SUFFIXES = (".rttm", ".textgrid", ".txt", ".lab")
"""In lower case, and in the order of preference when a recording has several."""

_UNKNOWN = {"", "<na>", "?", "unknown", UNKNOWN_VOICE, UNKNOWN_VOICE.replace(" ", "_")}
_PAUSE = re.compile(r"|#|-|_|[<\[({]?(sil|sp|silen(t|ce)|pause|no speech|non-?speech|noise)[>\])}]?", re.IGNORECASE)
_RTTM_LINE = re.compile(r"\s*(SPEAKER|SPKR-INFO|SEGMENT|LEXEME|NON-SPEECH|NOSCORE)\s", re.IGNORECASE)
_RTTM_NO_VALUE = re.compile(r"<NA>|[01](?:[.,]\d+)?", re.IGNORECASE)
# Praat reads only strings and free-standing numbers, which is what makes its long and short formats one.
_PRAAT_TOKEN = re.compile(r'"((?:[^"]|"")*)"|(?<![^\s=])(-?\d[\d.]*(?:[eE][-+]?\d+)?)(?!\S)|![^\n]*')
_TIER_OF_NAMES = re.compile(r"(speaker|talker|spk)s?([ _-]?(id|name|label|turn)s?)?|who|turns?|diari[sz]ation", re.I)
_TIER_OF_NOBODY = re.compile(
    r"msid .*|(.* - )?phones?|words?|syllables?|silences|comments?|notes?|events?|noises?|overlaps?|default", re.I
)
_TIER_KIND = re.compile(r"^\w+@| - words?$", re.IGNORECASE)
_MOST_WORDS_IN_A_NAME = 3
_SAME_TIME_SHARE = 0.9


def read_labels(
    path: str | Path, *, names: Sequence[str] = (), recording: str | None = None, must_name_it: bool = False
) -> Timeline:
    """Read who spoke when from an RTTM, TextGrid or Audacity label file, whatever its extension.

    Args:
        path: The label file.
        names: A bank's names. A label that differs from one only in letter case, or in `_` for a space, becomes it.
        recording: The sound file's stem. It is needed only for an RTTM that covers several recordings.
        must_name_it: Refuse labels that don't name `recording`, even if they cover only one.

    Returns:
        The turns. Its `seconds` is the end of the last one.

    Raises:
        FileError: The file can't be read, has no turns, or doesn't make clear who is speaking.
    """
    text = read_text(Path(path)).replace("\r\n", "\n").replace("\r", "\n")
    try:
        lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if not re.match(r"\s*($|;;|#[# ]|\\)", line)]
        is_textgrid = re.search(r'oo(Text|Binary)File|"TextGrid"', text[:200])
        if not is_textgrid and any(_RTTM_LINE.match(line) for _, line in lines):
            turns = _rttm_turns(lines, recording, must_name_it)
        elif must_name_it:
            raise ParameterError("only an RTTM can cover several recordings; give a folder of label files")
        else:
            turns = _textgrid_turns(text, names) if is_textgrid else [_audacity_turn(*line) for line in lines]
    except ParameterError as error:
        raise FileError(f"{path}: {error}") from error
    turns = [turn for turn in turns if turn.seconds > 0 and not _PAUSE.fullmatch(turn.label)]
    if not turns:
        raise FileError(f"{path} holds no turns; a turn needs a start, a later end and a speaker")
    return in_bank_spelling(Timeline(turns, max(turn.stop for turn in turns)), names)


def in_bank_spelling(labels: Timeline, names: Sequence[str]) -> Timeline:
    """With each label spelled as the bank spells it, where just one of its names can be meant."""
    matches = {label: _matches(label, names) for label in labels.by_speaker if label and label not in names}
    return labels.rename({label: found[0] for label, found in matches.items() if len(found) == 1})


def _matches(label: str, names: Sequence[str]) -> list[str]:
    def key(name: str) -> str:
        return one_spelling(re.sub('[_"]', " ", name)).casefold()

    return [name for name in names if key(name) == key(label)]


def _turn(label: str, start: float, stop: float, place: str) -> Turn:
    if not 0 <= start <= stop < math.inf:
        raise ParameterError(f"{place}: {start:g} to {stop:g} s is not a stretch of time")
    name = one_spelling(label)
    return Turn(None if name.lower() in _UNKNOWN else name, start, round(stop, 9))


def _seconds(texts: Sequence[str], line: int) -> list[float]:
    try:
        return [parse_number(text) for text in texts]
    except ParameterError as error:
        raise ParameterError(f"line {line}: {error}; times are given in seconds") from error


def _audacity_turn(number: int, line: str) -> Turn:
    fields = line.split(None, 2)
    if len(fields) < 2:
        raise ParameterError(f"line {number} is not RTTM, TextGrid or an Audacity label (start, end and name)")
    # Spreadsheets and R put quotes around cells.
    start, stop, *label = (re.sub(r'^"([^"]*)"$', r"\1", field.strip()) for field in fields)
    seconds = _seconds((start, stop), number)
    return _turn("".join(label), seconds[0], seconds[1], f"line {number}")


def _rttm_turns(lines: list[tuple[int, str]], recording: str | None, must_name_it: bool) -> list[Turn]:
    by_file: dict[str, list[Turn]] = {}
    for number, line in lines:
        if (fields := line.split())[0].upper() != "SPEAKER":
            continue
        # Some tools leave spaces in the names of files and speakers, so the fields are found from the first <NA>.
        at = next((index for index in range(5, len(fields)) if fields[index].upper() == "<NA>"), 5)
        if len(fields) < at + 3:
            raise ParameterError(f"line {number}: an RTTM line needs at least 8 fields, and the speaker is the eighth")
        start, seconds = _seconds(fields[at - 2 : at], number)
        name = fields[at + 2 :]
        for _ in range(2):
            if len(name) > 1 and _RTTM_NO_VALUE.fullmatch(name[-1]):
                name.pop()
        turn = _turn(" ".join(name), start, start + seconds, f"line {number}")
        by_file.setdefault(" ".join(fields[1 : at - 3]), []).append(turn)
    if len(by_file) <= 1 and not must_name_it:
        return next(iter(by_file.values()), [])
    stems = {re.sub(r"\.(wav|flac|mp3)$", "", file): file for file in by_file}
    if len(meant := [recording] if recording in stems else _matches(recording or "", list(stems))) != 1:
        raise ParameterError(
            f"it covers {len(by_file)} recording(s), such as “{next(iter(by_file), '')}”, "
            f"and none is named like {f'“{recording}”' if recording else 'the sound file'}"
        )
    return by_file[stems[meant[0]]]


class _Tier(NamedTuple):
    name: str
    intervals: list[Turn]
    """Those that aren't pauses, each with its text as the speaker."""

    @property
    def texts(self) -> set[str]:
        return {interval.label for interval in self.intervals}


def _textgrid_turns(text: str, names: Sequence[str]) -> list[Turn]:
    """Either one tier has the names as its texts, or each speaker has a tier, which may hold a transcript."""
    if "ooBinaryFile" in text[:200]:
        raise ParameterError("it is a binary TextGrid; in Praat, choose Save ▸ Save as text file")
    try:
        tiers = [tier for tier in _tiers(text) if tier.intervals and not _TIER_OF_NOBODY.fullmatch(tier.name)]
    except (IndexError, ValueError) as error:
        raise ParameterError(f"the TextGrid is damaged or cut short ({error})") from error

    def holds_names(tier: _Tier) -> bool:
        if _matches(tier.name, names) or tier.texts == {tier.name}:
            return False
        is_alone_and_brief = len(tiers) == 1 and all(len(t.split()) <= _MOST_WORDS_IN_A_NAME for t in tier.texts)
        known = sum(bool(_matches(text, names)) for text in tier.texts)
        return bool(_TIER_OF_NAMES.fullmatch(tier.name)) or is_alone_and_brief or 2 * known > len(tier.texts)

    if of_names := list(filter(holds_names, tiers)):
        return [turn for tier in of_names for turn in tier.intervals]
    _refuse_layers([tier for tier in tiers if tier.texts != {tier.name} and not _matches(tier.name, names)])
    return [
        _turn(_TIER_KIND.sub("", tier.name), interval.start, interval.stop, tier.name)
        for tier in tiers
        for interval in tier.intervals
    ]


def _refuse_layers(tiers: list[_Tier]) -> None:
    """Two tiers that mark the same times describe the same speech, so their names aren't those of two speakers."""
    spans = {_TIER_KIND.sub("", tier.name): union((t.start, t.stop) for t in tier.intervals) for tier in tiers}
    for first, ones in spans.items():
        for second, others in spans.items():
            if first < second and total(intersection(ones, others)) > _SAME_TIME_SHARE * total(union(ones + others)):
                raise ParameterError(
                    f"the tiers “{first}” and “{second}” mark the same times, so it isn't clear who speaks; "
                    "call the tier that holds the names “speaker”, or give each speaker one tier"
                )


def _tiers(text: str) -> Iterator[_Tier]:
    found = (token for token in _PRAAT_TOKEN.finditer(text) if token.lastindex)
    tokens = [token[2] or token[1].replace('""', '"') for token in found]
    at = 5
    for _ in range(int(tokens[at - 1]) if len(tokens) >= at else 0):
        kind, name, count = tokens[at], one_spelling(tokens[at + 1]), int(tokens[at + 4])
        first, at = at + 5, at + 5 + count * (3 if kind == "IntervalTier" else 2)
        if kind == "IntervalTier":
            rows = [(tokens[row + 2], float(tokens[row]), float(tokens[row + 1])) for row in range(first, at, 3)]
            yield _Tier(name, [_turn(*row, f"tier “{name}”") for row in rows if not _PAUSE.fullmatch(row[0].strip())])
