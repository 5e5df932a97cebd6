"""A timeline as labels for Praat, Audacity and diarisation tools, and as tables."""

from collections.abc import Collection
from dataclasses import astuple, fields
from pathlib import Path

from msid_core.conversations.label_lines import AUDACITY_DECLARATION
from msid_core.conversations.spelling import PAUSE, is_reserved, loose_key, rttm_field, rttm_fields
from msid_core.conversations.textgrid import SETTINGS_TIER
from msid_core.names import distinct
from msid_core.tables import table_bytes
from msid_core.timelines.spans import gaps, intersection
from msid_core.timelines.statistics import TalkerStatistics, talker_statistics
from msid_core.timelines.timeline import UNKNOWN_VOICE, Timeline, Turn

_DECIMALS = 3  # Times are written to the millisecond.


class _Labels:
    """What to call each talker of a timeline, so that nobody can be taken for another, or for one of `members`."""

    def __init__(self, timeline: Timeline, members: Collection[str] = (), *, for_rttm: bool = False) -> None:
        talkers = list(timeline.talk_seconds)
        self._of_name = {name: name for name in (*members, *talkers)}
        if for_rttm:
            # The members' fields depend on the bank alone, so that they can be read back with it.
            fixed = rttm_fields(members)
            self._of_name = fixed | rttm_fields(set(talkers) - fixed.keys(), list(fixed.values()))
        self._people = [self._of_name[name] for name in talkers]
        unknown = rttm_field(UNKNOWN_VOICE) if for_rttm else UNKNOWN_VOICE
        self._unknown = distinct([*self._of_name.values(), unknown], loose_key)[-1]

    def of(self, speaker: str | None) -> str:
        return self._of_name[speaker] if speaker else self._unknown

    def ambiguous(self) -> list[str]:
        """The names that, read without the bank, would be taken for a pause, a stranger, quoted text or each other."""
        return [name for name in self._people if is_reserved(name) or name[0] == '"' or self.has_namesake(name)]

    def has_namesake(self, label: str) -> bool:
        return any(other != label and loose_key(other) == loose_key(label) for other in self._people)


def _turns_to_write(timeline: Timeline) -> list[Turn]:
    """To the millisecond, and with all unknown voices as one."""
    turns = (turn.to_millisecond() for turn in timeline.with_one_unknown_voice())
    return [turn for turn in turns if turn.seconds > 0]


def textgrid_bytes(timeline: Timeline, members: Collection[str] = ()) -> bytes:
    """Praat's long text format: a tier for each talker, since turns overlap, and one for how they were found."""
    seconds, labels = round(timeline.seconds, _DECIMALS), _Labels(timeline, members)
    tiers: dict[str, list[tuple[float, float, str]]] = {}
    for turn in _turns_to_write(timeline.crop(0, seconds)):
        label = labels.of(turn.speaker)
        tiers.setdefault(label, []).append((turn.start, turn.stop, label))
    tiers[distinct([*tiers, SETTINGS_TIER])[-1]] = [(0, seconds, timeline.provenance)]

    def quoted(text: str) -> str:
        return '"' + text.replace('"', '""') + '"'

    span = ["xmin = 0", f"xmax = {seconds}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *span, "tiers? <exists>"]
    lines += [f"size = {len(tiers)}", "item []:"]
    for number, (name, spoken) in enumerate(tiers.items(), start=1):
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


def audacity_bytes(timeline: Timeline, members: Collection[str] = ()) -> bytes:
    labels = _Labels(timeline, members)
    rows = [(turn.start, turn.stop, labels.of(turn.speaker)) for turn in _turns_to_write(timeline)]
    rows += [(0, 0, AUDACITY_DECLARATION + name) for name in labels.ambiguous()]
    return "".join(f"{start:.3f}\t{stop:.3f}\t{text}\n" for start, stop, text in rows).encode()


def rttm_bytes(timeline: Timeline, file_name: str, members: Collection[str] = ()) -> bytes:
    file, labels = rttm_field(Path(file_name).stem), _Labels(timeline, members, for_rttm=True)
    # RTTM has no pauses, so "SP" needs no declaration.
    declared = [name for name in labels.ambiguous() if not PAUSE.fullmatch(name) or labels.has_namesake(name)]
    lines = [f"SPKR-INFO {file} 1 <NA> <NA> <NA> unknown {name} <NA> <NA>\n" for name in declared]
    for turn in _turns_to_write(timeline):
        name = labels.of(turn.speaker)
        lines.append(f"SPEAKER {file} 1 {turn.start:.3f} {turn.seconds:.3f} <NA> <NA> {name} <NA> <NA>\n")
    return "".join(lines).encode(errors="replace")


def turns_csv_bytes(timeline: Timeline, file_name: str) -> bytes:
    header = ("speaker", "start", "stop", "seconds", "overlap_seconds", "confidence", "edited", "file", "made_by")
    labels, overlap, rows = _Labels(timeline), timeline.overlap(), []
    for turn in _turns_to_write(timeline):
        overlapped = sum(stop - start for start, stop in intersection([(turn.start, turn.stop)], overlap))
        numbers = (round(n, _DECIMALS) for n in (turn.start, turn.stop, turn.seconds, overlapped, turn.confidence))
        rows.append((labels.of(turn.speaker), *numbers, int(turn.edited), file_name, timeline.provenance))
    return table_bytes(header, rows)


def talkers_csv_bytes(timeline: Timeline, file_name: str) -> bytes:
    labels = _Labels(timeline)
    rows = (
        (labels.of(each.speaker), *(round(number, 3) for number in astuple(each)[1:]), file_name, timeline.provenance)
        for each in talker_statistics(timeline)
    )
    return table_bytes([*(field.name for field in fields(TalkerStatistics)), "file", "made_by"], rows)
