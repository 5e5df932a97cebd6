"""Who spoke when, read from RTTM, Praat TextGrid or Audacity label files."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from msid_core import limits
from msid_core.conversations.label_lines import content_lines, ids_of, is_rttm, read_audacity, read_rttm, read_uem
from msid_core.conversations.spelling import WrittenLabels, interpret
from msid_core.conversations.textgrid import UnclearTiers, is_textgrid, read_textgrid, tier_examples
from msid_core.errors import FileError, ParameterError
from msid_core.sound.folders import is_hidden
from msid_core.tables import read_text
from msid_core.timelines.spans import Span, gaps, intersection, union
from msid_core.timelines.timeline import Timeline

type TierChoice = str | Sequence[str] | None


class _OtherFormat(NamedTuple):
    suffix: str
    start: str
    """A pattern for how such a file begins."""
    advice: str


_SUBTITLES = "subtitles, which msid doesn't read; export the speakers' turns as RTTM, a TextGrid or Audacity labels"
_INSTEAD = "which msid doesn't read; export RTTM, a TextGrid or Audacity labels instead"
_OTHER_FORMATS = [
    _OtherFormat(
        ".eaf",
        r"<(?s:.*)ANNOTATION_DOCUMENT",
        "an ELAN file (EAF), which msid doesn't read; in ELAN, choose File ▸ Export As ▸ Praat TextGrid",
    ),
    _OtherFormat(".vtt", r"WEBVTT", f"WebVTT (VTT) {_SUBTITLES}"),
    _OtherFormat(".srt", r"(\d+\s*\n)?\s*\d+:\d\d:\d\d[,.]\d+ *-->", f"SubRip (SRT) {_SUBTITLES}"),
    _OtherFormat(".trs", r"<(?s:.*)<Trans\b", f"a Transcriber file (TRS), {_INSTEAD}"),
    _OtherFormat(".cha", r"@(UTF8|Begin)\b", "a CHAT transcript; convert it to a TextGrid with CLAN's CHAT2PRAAT"),
    _OtherFormat("", r"<[?!\w]", f"XML, {_INSTEAD}"),
    _OtherFormat("", r'[\[{]\s*["{\[]', f"JSON, {_INSTEAD}"),
    _OtherFormat("", r"[^\s,;]+[,;][^\s,;]+[,;]", f"CSV, {_INSTEAD}, or save start, end and name with tabs between"),
    _OtherFormat("", r'"Praat chronological', "a chronological TextGrid; in Praat, choose Save ▸ Save as text file"),
    _OtherFormat(
        ".uem",
        r"\S*[^\W\d_eE]\S* +\w +[\d.]+ +[\d.]+ *(\n|$)",
        "a UEM file, which only says what to score; give the labels, and keep it beside them",
    ),
]
_HEAD_CHARACTERS = 2000

READABLE_SUFFIXES = (".rttm", ".textgrid", ".txt", ".lab")
"""In lower case, and in the order of preference when a recording has several."""
ADVICE_BY_SUFFIX = {each.suffix: each.advice for each in _OTHER_FORMATS if each.suffix}
"""What a file of labels that can't be read is, and what to do."""
LABEL_SUFFIXES = (*READABLE_SUFFIXES, *ADVICE_BY_SUFFIX)


def read_labels(
    path: str | Path,
    *,
    names: Sequence[str] = (),
    recording: str | None = None,
    must_name_it: bool = False,
    tier: TierChoice = None,
) -> Timeline:
    """Read who spoke when from an RTTM, TextGrid or Audacity label file, whatever its extension.

    Args:
        path: The label file.
        names: A bank's names. A label that differs from one only in letter case, or in `_` for a space, becomes it.
        recording: The sound file's stem. It is needed only for an RTTM that covers several recordings.
        must_name_it: Refuse labels that don't name `recording`, even if they cover only one.
        tier: The only tier or tiers of a TextGrid to use. `"NAME=names"` says that a tier's texts are the talkers'
            names, and `"NAME=speech"` that the tier is one talker.

    Returns:
        The turns. Its `seconds` is the end of the last one, and its `scored_spans` follow an RTTM's NOSCORE lines and
        a UEM file beside the labels.

    Raises:
        FileError: The file can't be read, or has no turns.
        UnclearTiers: A TextGrid doesn't make clear who is speaking. It is a `FileError`.
    """
    path, chosen = Path(path), [tier] if isinstance(tier, str) else list(tier or ())
    text = _text_of(path)
    lines = content_lines(text)
    unscored: list[Span] = []
    ids = [recording or path.stem]
    try:
        _refuse_other_formats(text)
        has_pauses = is_textgrid(text) or not is_rttm(lines)
        if not has_pauses:
            recordings = read_rttm(lines, names)
            written = WrittenLabels([])
            if recordings:
                ids.insert(0, _id_in(recordings, recording, must_name_it))
                turns, declared, unscored = recordings[ids[0]]
                written = WrittenLabels(turns, declared)
        elif must_name_it:
            raise ParameterError("only an RTTM can cover several recordings; give a folder of label files")
        else:
            written = read_textgrid(text, names, chosen) if is_textgrid(text) else read_audacity(lines, names)
        lasting = written._replace(turns=[turn for turn in written.turns if turn.seconds > 0])
        turns = interpret(lasting, names, has_pauses=has_pauses)
    except UnclearTiers as error:
        raise UnclearTiers(f"{path}: {error.cause}", error.tiers) from None
    except ParameterError as error:
        raise FileError(f"{path}: {error}") from error
    if not turns:
        raise FileError(f"{path} holds no turns; a turn needs a start, a later end and a speaker")
    return Timeline(turns, max(turn.stop for turn in turns), scored_spans=_scored_spans(path, ids, unscored))


def tiers_in(path: Path) -> dict[str, list[str]]:
    """For labels that have been read: the first few texts of each tier. Only a TextGrid has any."""
    text = _text_of(path)
    return tier_examples(text) if is_textgrid(text) else {}


def _text_of(path: Path) -> str:
    return read_text(path).replace("\r\n", "\n").replace("\r", "\n")


def _refuse_other_formats(text: str) -> None:
    head = text[:_HEAD_CHARACTERS].lstrip()
    for other in _OTHER_FORMATS:
        if re.match(other.start, head):
            raise ParameterError(f"it is {other.advice}")


def _id_in(ids: Collection[str], recording: str | None, must_name_it: bool) -> str:
    """Which of an RTTM's recordings is meant."""
    meant = list(ids) if len(ids) == 1 and not must_name_it else ids_of(recording or "", ids)
    if len(meant) != 1:
        raise ParameterError(
            f"it covers {len(ids)} recording(s), such as “{next(iter(ids))}”, and "
            f"{'several are' if meant else 'none is'} named like {f'“{recording}”' if recording else 'the sound file'}"
        )
    return meant[0]


def _scored_spans(labels: Path, ids: Sequence[str], unscored: list[Span]) -> tuple[Span, ...] | None:
    regions = _uem_regions(labels, ids)
    if regions is None and not unscored:
        return None
    whole = [(0.0, float(limits.MAX_SECONDS))]
    scored = intersection(whole if regions is None else regions, gaps(union(unscored)))
    return tuple((start, stop) for start, stop in scored if stop > start)


def _uem_regions(labels: Path, ids: Sequence[str]) -> list[Span] | None:
    """From the UEM file with the labels' stem, or else from those beside them that list the recording by any id."""
    beside = [path for path in sorted(labels.parent.glob("*.[uU][eE][mM]")) if not is_hidden(path.name)]
    own = [path for path in beside if path.stem == labels.stem]
    found: dict[Path, list[Span]] = {}
    for path in own or beside:
        try:
            by_id = read_uem(content_lines(_text_of(path)))
        except ParameterError as error:
            raise FileError(f"{path}: {error}") from error
        listed = next(filter(None, ([name] if name in by_id else ids_of(name, by_id) for name in ids)), [])
        if own and not listed:
            if len(by_id) != 1 or labels.stem not in ids:
                raise FileError(f"{path} doesn't list “{ids[0]}”; add the stretches to score, or move the file away")
            listed = list(by_id)
        if listed:
            found[path] = union(span for name in listed for span in by_id[name])
    if len(set(map(tuple, found.values()))) > 1:
        files = " and ".join(path.name for path in found)
        raise FileError(f"{files}, beside {labels}, disagree on what to score; name one {labels.stem}.uem")
    return next(iter(found.values()), None)
