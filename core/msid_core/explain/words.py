"""An answer in words."""

from collections.abc import Sequence

from msid_core.answers.answer import Answer
from msid_core.answers.judgement import PairScore
from msid_core.answers.results import Identification
from msid_core.timelines.summary import Summary
from msid_core.timelines.timeline import Timeline

_SAME_LEVEL_DB = 1.5


def headline(answer: Answer | Summary) -> str:
    summary = answer if isinstance(answer, Summary) else answer.summary
    talkers = [*summary.heard, *["an unknown voice"] * summary.stranger]
    if not summary.heard:
        return "No enrolled voice" if summary.stranger else "No speech"
    if len(talkers) == 1:
        return f"{talkers[0]} alone"
    if len(talkers) == 2 and summary.together is not False:
        return " + ".join(talkers)
    listed = f"{', '.join(talkers[:-1])} and {talkers[-1]}"
    return f"{listed}, in turn" if len(talkers) == 2 else listed


def pair_label(names: Sequence[str]) -> str:
    return f"{names[0]} alone" if len(set(names)) == 1 else " + ".join(names)


def details(answer: Answer | Summary) -> list[str]:
    summary = answer if isinstance(answer, Summary) else answer.summary
    sure = f"{min(summary.confidence, 0.99):.0%}"
    if summary.verdict == "no speech":
        return ["only silence or other sounds"]
    said = ["talking at once"] * bool(summary.together)
    if summary.verdict == "unknown":
        said = [f"{sure} sure that nobody here is enrolled"]
    elif summary.verdict == "partial":
        said.append(f"{sure} sure of {summary.heard[0]} and an unknown voice")
    else:
        if isinstance(answer, Identification) and (difference := answer.level_difference_db) is not None:
            quieter = f"{answer.speakers[difference > 0]} is {abs(difference):.0f} dB quieter"
            said.append(quieter if abs(difference) >= _SAME_LEVEL_DB else "about equally loud")
        return [*said, f"{sure} confidence"]
    if isinstance(answer, Identification) and set(answer.speakers) - set(summary.heard):
        said.append(f"closest enrolled: {pair_label(answer.speakers)}")
    return said


def second_opinion(result: Identification) -> str | None:
    """What the part of a conversation suggests by itself, if that is something else."""
    if result.second_opinion is None:
        return None
    return f"Second opinion, from this part alone: {headline(result.second_opinion)}"


def timeline_summary(timeline: Timeline, most: int = 6) -> str:
    totals = list(timeline.talk_seconds.items())
    more = [f"{len(totals) - most} more"] if len(totals) > most else []
    return ", ".join([*(f"{name} {clock(seconds)}" for name, seconds in totals[:most]), *more]) or "No enrolled voice"


def signed(number: float) -> str:
    return f"{number:+,.1f}".replace("-", "−")


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def standing(result: Identification, listed: Sequence[PairScore]) -> str:
    """What the first of the pairs that are listed is to the answer."""
    if result.verdict in ("partial", "unknown") or not set(result.speakers) <= set(result.heard):
        return "closest"
    return "answer" if any(pair.score > result.pairs[0].score for pair in listed) else "best"
