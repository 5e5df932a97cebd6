"""An answer in words."""

from collections.abc import Sequence

from msid_core.answers.results import Identification
from msid_core.timelines.timeline import Timeline

_SAME_LEVEL_DB = 1.5


def headline(result: Identification) -> str:
    return {
        "two": " + ".join(result.heard),
        "one": f"{''.join(result.heard)} alone",
        "partial": f"{''.join(result.heard)} + an unknown voice",
        "unknown": "No enrolled voice",
        "no speech": "No speech",
    }[result.verdict]


def pair_label(names: Sequence[str]) -> str:
    return f"{names[0]} alone" if len(set(names)) == 1 else " + ".join(names)


def details(result: Identification) -> list[str]:
    if result.verdict == "no speech":
        return ["only silence or steady noise"]
    said = []
    if result.verdict in ("unknown", "partial"):
        said.append(f"closest: {pair_label(result.speakers)}")
    elif result.verdict == "two" and (difference := result.level_difference_db) is not None:
        quieter = f"{result.speakers[difference > 0]} is {abs(difference):.0f} dB quieter"
        said.append(quieter if abs(difference) >= _SAME_LEVEL_DB else "about equally loud")
    said.append(f"{min(result.confidence, 0.99):.0%} confidence")
    return said


def timeline_summary(timeline: Timeline, most: int = 6) -> str:
    totals = list(timeline.talk_seconds.items())
    more = [f"{len(totals) - most} more"] if len(totals) > most else []
    return ", ".join([*(f"{name} {clock(seconds)}" for name, seconds in totals[:most]), *more]) or "No enrolled voice"


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
