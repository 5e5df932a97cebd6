"""The speech of an unknown voice in a stream, to enrol it from."""

from dataclasses import dataclass

from msid_core.bank.excerpts import FADE_SECONDS, Excerpt
from msid_core.sound.recording import Recording
from msid_core.sound.stream import Recent
from msid_core.timelines.spans import Span, total
from msid_core.timelines.timeline import Timeline
from msid_gui.model.lanes import Lane


@dataclass(frozen=True, eq=False)
class LiveVoice:
    sound: Recent
    spans: list[Span]
    """Where it talks alone, in seconds from the start of the samples that `sound` still has."""
    closest: str | None

    @property
    def seconds(self) -> float:
        return total(self.spans)

    def speech(self) -> Excerpt:
        return Excerpt.of(Recording.from_samples(self.sound.samples, self.sound.rate), self.spans)


def latest_unknown_voice(sound: Recent, timeline: Timeline) -> LiveVoice | None:
    """Without any speech of other voices, known or not."""
    if not (unknown := timeline.by_speaker.get(None)):
        return None
    talker = max(unknown, key=lambda turn: turn.stop).talker
    first = max(sound.seconds_so_far - len(sound.samples) / sound.rate, 0)
    alone = timeline.crop(first, sound.seconds_so_far).with_voices_named().solo(talker.label)
    spans = [(start - first, stop - first) for start, stop in alone if stop - start > 4 * FADE_SECONDS]
    return LiveVoice(sound, spans, Lane(talker, timeline.by_talker[talker]).closest)
