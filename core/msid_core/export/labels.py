"""A timeline as labels for Praat, Audacity and diarisation tools, and as tables."""

import re
from collections.abc import Callable
from dataclasses import astuple, fields
from pathlib import Path

from msid_core.names import distinct
from msid_core.tables import table_bytes
from msid_core.timelines.spans import gaps, intersection
from msid_core.timelines.statistics import TalkerStatistics, talker_statistics
from msid_core.timelines.timeline import UNKNOWN_VOICE, Timeline

_SETTINGS_TIER = "msid parameters"


def labels_of(timeline: Timeline, spell: Callable[[str], str] = str) -> dict[str | None, str]:
    """A label for each talker as `spell` writes it. Where two would be the same, one is numbered."""
    # Whoever can be written as they are keeps their name.
    speakers = sorted(timeline.by_speaker, key=lambda name: (name is None, spell(name or "") != name, name or ""))
    return dict(zip(speakers, distinct(spell(name or UNKNOWN_VOICE) for name in speakers), strict=True))


def textgrid_bytes(timeline: Timeline) -> bytes:
    """Praat's long text format: a tier for each talker, since turns overlap, and one for how they were found."""
    seconds, labels = timeline.seconds, labels_of(timeline)
    tiers = [
        (labels[speaker], [(turn.start, turn.stop, labels[speaker]) for turn in turns])
        for speaker, turns in timeline.crop(0, seconds).by_speaker.items()
    ]
    tiers.append((distinct([*labels.values(), _SETTINGS_TIER])[-1], [(0, seconds, timeline.provenance)]))

    def quoted(text: str) -> str:
        return '"' + text.replace('"', '""') + '"'

    span = ["xmin = 0", f"xmax = {seconds}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *span, "tiers? <exists>"]
    lines += [f"size = {len(tiers)}", "item []:"]
    for number, (name, spoken) in enumerate(tiers, start=1):
        pauses = intersection(gaps([interval[:2] for interval in spoken]), [(0, seconds)])
        intervals = sorted([*spoken, *((start, stop, "") for start, stop in pauses if stop > start)])
        lines += [f"    item [{number}]:"]
        entries = ['class = "IntervalTier"', f"name = {quoted(name)}", *span, f"intervals: size = {len(intervals)}"]
        for index, (start, stop, text) in enumerate(intervals, start=1):
            entries += [
                f"intervals [{index}]:",
                f"    xmin = {start}",
                f"    xmax = {stop}",
                f"    text = {quoted(text)}",
            ]
        lines += [f"        {entry}" for entry in entries]
    return "\n".join([*lines, ""]).encode()


def audacity_bytes(timeline: Timeline) -> bytes:
    labels = labels_of(timeline)
    return "".join(f"{turn.start:.3f}\t{turn.stop:.3f}\t{labels[turn.speaker]}\n" for turn in timeline).encode()


def rttm_bytes(timeline: Timeline, file_name: str) -> bytes:
    def field(text: str) -> str:
        return re.sub(r'[\s"]', "_", text)

    file, labels = field(Path(file_name).stem), labels_of(timeline, field)
    return "".join(
        f"SPEAKER {file} 1 {turn.start:.3f} {turn.seconds:.3f} <NA> <NA> {labels[turn.speaker]} <NA> <NA>\n"
        for turn in timeline
    ).encode(errors="replace")


def turns_csv_bytes(timeline: Timeline, file_name: str) -> bytes:
    header = ("speaker", "start", "stop", "seconds", "overlap_seconds", "confidence", "edited", "file", "made_by")
    labels, overlap, rows = labels_of(timeline), timeline.overlap(), []
    for turn in timeline:
        overlapped = sum(stop - start for start, stop in intersection([(turn.start, turn.stop)], overlap))
        numbers = (round(number, 3) for number in (turn.start, turn.stop, turn.seconds, overlapped, turn.confidence))
        rows.append((labels[turn.speaker], *numbers, int(turn.edited), file_name, timeline.provenance))
    return table_bytes(header, rows)


def talkers_csv_bytes(timeline: Timeline, file_name: str) -> bytes:
    labels = labels_of(timeline)
    rows = (
        (labels[each.speaker], *(round(number, 3) for number in astuple(each)[1:]), file_name, timeline.provenance)
        for each in talker_statistics(timeline)
    )
    return table_bytes([*(field.name for field in fields(TalkerStatistics)), "file", "made_by"], rows)
