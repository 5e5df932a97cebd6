"""Who really speaks in a mixture, from its SSC name or a manifest. Only scoring an answer uses this."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from msid_core.errors import FileError, ParameterError
from msid_core.parameters import parse_number
from msid_core.sound.folders import find_audio
from msid_core.tables import read_table
from msid_core.timelines.summary import Verdict

MANIFEST = "manifest.csv"
TALKERS = "talkers.csv"
CONDITION_TITLES = {
    "ST": "Same talker (ST)",
    "SG": "Same gender (SG)",
    "DG": "Different gender (DG)",
    "SG/DG": "Two talkers (SG/DG)",
    "solo": "No masker (solo)",
}
CONDITIONS = tuple(CONDITION_TITLES)

# A talker is a number or a capitalised name, so that "talk_with_mum_today" has no truth.
_TALKER = r"([sS]?\d+|[^\Wa-z_][^_]*)"
_SSC_NAME = re.compile(rf"(?:^|_)[tT]{_TALKER}_([^_]+)_[mM]{_TALKER}_[^_]+|^[tT]([sS]?\d+)_([^_]+)$")
_TMR = re.compile(r"(?:(?<![a-z])(m|minus)|([-−]))?(?<![\d.])(\d+(?:\.\d+)?)[_ ]?db(?![a-z])", re.IGNORECASE)
_NOT_AVAILABLE = re.compile(r"#?n/?a|nan", re.IGNORECASE)
"""How R, pandas and spreadsheets write an empty cell."""
_GRID_SENTENCE = re.compile(r"[blps][bgrw][abiw][a-z][0-9z][anps]", re.IGNORECASE)
_GRID_WOMEN = {4, 7, 11, 15, 16, 18, 20, 21, 22, 23, 24, 25, 29, 31, 33, 34}
_GRID_SEXES = {str(talker): "F" if talker in _GRID_WOMEN else "M" for talker in range(1, 35)}
_SEX_WORDS = {"f": "F", "female": "F", "w": "F", "woman": "F", "m": "M", "male": "M", "man": "M"}
_MANIFEST_COLUMNS = {
    "file": "file(name|path)?|path|mixture|audio|wav",
    "target": "target(talker|speaker)?|(talker|speaker)[1a]",
    "masker": "masker(talker|speaker)?|(talker|speaker)[2b]",
    "tmr": "(tmr|snr)(in)?(db)?",
}
_TALKER_COLUMNS = {"talker": "(talker|speaker)(id|name)?|id|name", "sex": "sex|gender"}


@dataclass(frozen=True)
class Mixture:
    """A file, and who really speaks in it.

    Attributes:
        path: The file.
        talkers: Target, then masker, as the corpus spells them; empty when the truth isn't known.
        tmr_db: The target-to-masker ratio, if it is known.
        condition: "ST" (same talker), "SG" (same gender), "DG" (different gender), "SG/DG" (unstated) or "solo".
    """

    path: Path
    talkers: tuple[str, ...] = ()
    tmr_db: float | None = None
    condition: str | None = None

    def truth(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """The talkers as a bank spells them, where it has them."""
        return tuple(_bank_spellings(names).get(talker_key(t), t) if t not in names else t for t in self.talkers)

    def missing(self, names: tuple[str, ...]) -> list[str]:
        return [talker for talker in dict.fromkeys(self.truth(names)) if talker not in names]

    def is_right(self, answer: Sequence[str], names: tuple[str, ...]) -> bool | None:
        """Whether every true talker is in the answer, or None when that can't be scored."""
        return set(self.truth(names)) <= set(answer) if self.talkers and not self.missing(names) else None

    def is_right_as_shown(self, heard: Sequence[str], verdict: Verdict, names: tuple[str, ...]) -> bool | None:
        """Whether the verdict and the names that it stands behind are right. Talkers outside the bank are strangers."""
        truth = set(self.truth(names))
        members = truth & set(names)
        expected = "unknown" if not members else "partial" if members != truth else "two" if len(truth) == 2 else "one"
        return (set(heard), verdict) == (members, expected) if truth else None


def talker_key(label: str) -> str:
    """One key for `11`, `s11`, `t11`, `011` and a spreadsheet's `11.0`, and for names in any letter case."""
    text = unicodedata.normalize("NFKC", " ".join(label.split())).casefold()
    numbered = re.fullmatch(r"[st]?0*(\d+)(?:[.,]0+)?", text)
    return numbered[1] if numbered else text


@lru_cache(8)
def _bank_spellings(names: tuple[str, ...]) -> dict[str, str]:
    keys = [talker_key(name) for name in names]
    return {key: name for key, name in zip(keys, names, strict=True) if keys.count(key) == 1}


def list_mixtures(
    source: Path, talkers: Path | None = None, skipped: Callable[[str], None] | None = None
) -> list[Mixture]:
    """A folder's audio files, or a manifest's. A folder's manifest.csv overrides the names of the files it lists."""
    source = source.absolute()
    if not source.exists():
        raise FileError(f"{source} doesn't exist")
    folder = source if source.is_dir() else source.parent
    sexes = find_sexes(folder, talkers)
    if not source.is_dir():
        return read_manifest(source, sexes)
    listed = read_manifest(folder / MANIFEST, sexes) if (folder / MANIFEST).is_file() else []
    sounds = find_audio(folder, skipped, expected=lambda path: path.name in (MANIFEST, TALKERS))
    found = {path: mixture_from_name(path, sexes) for path in sounds} | {m.path: m for m in listed}
    if not found:
        raise FileError(f"{folder} holds no audio files")
    return list(found.values())


def mixture_from_name(path: Path, sexes: Mapping[str, str] | None = None) -> Mixture:
    named = _SSC_NAME.search(_TMR.sub("", path.stem).strip("_"))
    if not named:
        return Mixture(path, tmr_db=_tmr_in(path))
    talkers = (named[1], named[3]) if named[1] else (named[4],)
    sexes = sexes or (_GRID_SEXES if _GRID_SENTENCE.fullmatch(named[2] or named[5]) else {})
    return Mixture(path, talkers, _tmr_in(path), condition_of(talkers, sexes))


def _tmr_in(path: Path) -> float | None:
    for part in reversed(path.parts[-4:]):
        if found := _TMR.search(part):
            return (-1 if found[1] or found[2] else 1) * float(found[3]) + 0.0
    return None


def condition_of(talkers: Sequence[str], sexes: Mapping[str, str]) -> str | None:
    if len(talkers) < 2:
        return "solo" if talkers else None
    target, masker = map(talker_key, talkers)
    if target == masker:
        return "ST"
    if target not in sexes or masker not in sexes:
        return "SG/DG"
    return "SG" if sexes[target] == sexes[masker] else "DG"


def find_sexes(folder: Path, talkers: Path | None) -> dict[str, str]:
    """From the table given, or else from a talkers.csv in the folder or its parent."""
    nearby = (place / TALKERS for place in (folder, folder.absolute().parent))
    table = talkers or next(filter(Path.is_file, nearby), None)
    return read_sexes(table) if table else {}


def read_sexes(path: Path) -> dict[str, str]:
    """`F` or `M` by `talker_key`. An empty cell leaves a talker's sex unstated."""
    sexes: dict[str, str] = {}
    for line, row in read_table(path, _TALKER_COLUMNS, ("talker", "sex")):
        if not row["talker"]:
            raise FileError(f"{path}, line {line}: the talker is missing")
        if not row["sex"]:
            continue
        if (sex := _SEX_WORDS.get(row["sex"].lower())) is None:
            raise FileError(f"{path}, line {line}: the sex “{row['sex']}” should be F, M or empty")
        if sexes.setdefault(talker_key(row["talker"]), sex) != sex:
            raise FileError(f"{path}, line {line}: “{row['talker']}” is listed as both F and M")
    return sexes


def read_manifest(path: Path, sexes: Mapping[str, str]) -> list[Mixture]:
    """Columns: file (relative to the manifest), target, and optionally masker and tmr."""
    mixtures: dict[Path, Mixture] = {}
    for line, row in read_table(path, _MANIFEST_COLUMNS, ("file", "target")):
        if not row["file"]:
            raise FileError(f"{path}, line {line}: the file is missing")
        if _NOT_AVAILABLE.fullmatch(blank := row.get("tmr", "")):
            # A talker may be called Nan, so only a masker that is spelled like its row's empty TMR is empty.
            row |= {key: "" for key in ("tmr", "masker") if row.get(key) == blank}
        if row.get("masker") and not row["target"]:
            raise FileError(f"{path}, line {line}: there is a masker but no target")
        file = path.parent / row["file"].replace("\\", "/")
        talkers = tuple(name for name in (row["target"], row.get("masker")) if name)
        try:
            tmr = parse_number(row["tmr"]) + 0.0 if row.get("tmr") else _tmr_in(file)
            if tmr is not None and math.isinf(tmr):
                raise ParameterError("it is infinite; leave the masker empty for one talker")
        except ParameterError as error:
            raise FileError(f"{path}, line {line}: the TMR can't be read: {error}") from error
        mixture = Mixture(file, talkers, tmr, condition_of(talkers, sexes))
        if mixtures.setdefault(file, mixture) != mixture:
            raise FileError(f"{path}, line {line}: {row['file']} is listed twice, with different truths")
    if not mixtures:
        raise FileError(f"{path} lists no files")
    return list(mixtures.values())
