"""The timeline's lanes, the turn that is chosen, and corrections to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QObject, Signal

from msid_core import limits
from msid_core.arrays import Floats
from msid_core.timelines.spans import Span, total, union
from msid_core.timelines.timeline import UNKNOWN_VOICE, Timeline, Turn
from msid_gui.model.focus import Focus
from msid_gui.model.notices import Notices
from msid_gui.model.playback import Playback
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.timeline import TimelineModel

DOUBTFUL_BELOW = 0.6

_MAX_IDLE_LANES = 8
_SLACK_SECONDS = 0.01


def span_array(spans: Sequence[Span]) -> Floats:
    """(spans, 2) starts and stops in seconds."""
    return np.array(spans, np.float32).reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Lane:
    speaker: str | None
    turns: Sequence[Turn]

    @property
    def label(self) -> str:
        return self.speaker or UNKNOWN_VOICE

    @cached_property
    def spans(self) -> Floats:
        return span_array([(turn.start, turn.stop) for turn in self.turns])

    @cached_property
    def seconds(self) -> float:
        return total(union((turn.start, turn.stop) for turn in self.turns))

    def between(self, start: float, stop: float) -> Sequence[Turn]:
        starts, stops = self.spans.T
        # Two unknown voices share a lane, so one turn can lie inside another.
        reached = np.maximum.accumulate(stops)
        return self.turns[int(reached.searchsorted(start)) : int(starts.searchsorted(stop, "right"))]


class TurnEditor(QObject):
    changed = Signal()

    def __init__(
        self,
        source: SourceModel,
        scoring: ScoringModel,
        timeline: TimelineModel,
        focus: Focus,
        playback: Playback,
        notices: Notices,
    ) -> None:
        super().__init__()
        self._source, self._scoring, self._timeline = source, scoring, timeline
        self._focus, self._playback, self._notices = focus, playback, notices
        self.lanes: list[Lane] = []
        self.overlap = span_array([])
        self.chosen: Turn | None = None
        self.marked_lane: Lane | None = None
        """The lane in which the selection was dragged, where a new turn would go."""
        self._heard_live: list[str] = []
        source.changed.connect(self._heard_live.clear)
        source.selection_changed.connect(self._forget_choice)
        timeline.changed.connect(self._lay_out)

    def _lay_out(self) -> None:
        value, members = self._timeline.value, self._scoring.bank.names if self._scoring.bank else ()
        speakers: list[str | None]
        if self._source.stream:
            parameters = self._scoring.parameters
            present = [name for name in members if name in (parameters.only or members)]
            self._heard_live.extend(name for name in value.talk_seconds if name not in self._heard_live)
            unknown = [None] * parameters.strangers
            # Lanes of a large bank are added as people are heard, at the end, so that none moves.
            speakers = [*present, *unknown] if len(present) <= _MAX_IDLE_LANES else [*unknown, *self._heard_live]
            self._scoring.keep_colours(self._heard_live)
        else:
            order = dict.fromkeys([*members, *sorted(value.talk_seconds), None])
            speakers = [speaker for speaker in order if speaker in value.by_speaker]
        self.lanes = [Lane(speaker, value.by_speaker.get(speaker, ())) for speaker in speakers]
        self.overlap = span_array(value.overlap())
        if self.chosen:
            self.chosen = self._turn_at(self.chosen.speaker, (self.chosen.start + self.chosen.stop) / 2)
        self.changed.emit()

    def _turn_at(self, speaker: str | None, seconds: float) -> Turn | None:
        turns = self._timeline.value.by_speaker.get(speaker, ())
        return next((turn for turn in turns if turn.start <= seconds < turn.stop), None)

    def _forget_choice(self) -> None:
        self.chosen = self.marked_lane = None
        self.changed.emit()

    def select(self, span: Span, lane: Lane | None = None, turn: Turn | None = None) -> None:
        self._source.select(span)
        self.marked_lane, self.chosen = lane, turn
        self._focus.magnify(self._source.selection)
        self.changed.emit()

    def choose(self, turn: Turn) -> None:
        """Select a turn, or as much of it as can be scored, so that its frames, candidates and pairs show."""
        seconds = min(max(turn.seconds, limits.MIN_SECONDS + _SLACK_SECONDS), limits.LONG_SECONDS - _SLACK_SECONDS)
        start = min(turn.start, self._timeline.value.seconds - seconds)
        self.select((start, start + seconds), turn=turn)

    def play(self, turn: Turn, cursor: float | None = None) -> None:
        self._playback.stop()
        self.choose(turn)
        self._playback.start_at(turn.start if cursor is None else cursor)
        if recording := self._source.recording:
            self._playback.play(recording, turn.start, turn.stop, offset=0)

    def step_turn(self, direction: int) -> None:
        self._step(self._timeline.value, direction, "turn")

    def step_doubtful(self, direction: int) -> None:
        self._step([t for t in self._timeline.value if t.confidence < DOUBTFUL_BELOW], direction, "doubtful turn")

    def step_overlap(self, direction: int) -> None:
        """The turn that is chosen is the one that began last, and so made the overlap."""
        value = self._timeline.value
        starts = {start for start, _ in value.overlap()}
        self._step(list({t.start: t for t in value if t.start in starts}.values()), direction, "overlap")

    def _step(self, turns: Sequence[Turn], direction: int, kind: str) -> None:
        def position(turn: Turn) -> tuple[float, str]:
            return turn.start, turn.label

        here = position(self.chosen) if self.chosen else (self._playback.position or 0.0, "")
        ahead = [turn for turn in turns if position(turn) != here and (position(turn) > here) == (direction > 0)]
        if not ahead:
            self._notices.tell(f"There is no {'later' if direction > 0 else 'earlier'} {kind}.")
            return
        turn = (min if direction > 0 else max)(ahead, key=position)
        self._focus.reveal(turn.start, turn.stop)
        self.play(turn)

    def give_to(self, speaker: str | None) -> None:
        """Reassign the chosen turn, or make the selection a turn of this speaker's."""
        value = self._timeline.value
        if (turn := self.chosen) and turn.speaker != speaker:
            self._correct("Reassign a turn", value.reassign(turn, speaker), speaker, turn.start)
        elif not turn and (span := self._source.selection):
            self._correct("Add a turn", value.add(speaker, *span), speaker, span[0])

    def add(self) -> None:
        if self.marked_lane:
            self.give_to(self.marked_lane.speaker)

    def confirm(self) -> None:
        """Mark the chosen turn as checked, so that it stays and can be learnt from."""
        if turn := self.chosen:
            self._correct("Confirm a turn", self._timeline.value.reassign(turn, turn.speaker), turn.speaker, turn.start)

    def delete(self) -> None:
        if turn := self.chosen:
            self._timeline.correct("Delete a turn", self._timeline.value.delete(turn))
            self._playback.stop()
            self._playback.start_at(turn.start)

    def split(self) -> None:
        """At the cursor. The later part is chosen."""
        if not (turn := self.chosen):
            return
        cursor = self._playback.position or 0.0
        if turn.start < cursor < turn.stop:
            self._correct("Split a turn", self._timeline.value.split(turn, cursor), turn.speaker, cursor)
        else:
            self._notices.tell("Click the turn where it should be split, or split it as it plays.")

    def move_edges(self, turn: Turn, start: float, stop: float) -> None:
        moved = self._timeline.value.move_edge(turn, start=start, stop=stop)
        self._correct("Move a turn’s edge", moved, turn.speaker, max(start, 0))

    def _correct(self, title: str, corrected: Timeline, speaker: str | None, seconds: float) -> None:
        self._timeline.correct(title, corrected)
        if turn := self._turn_at(speaker, seconds):
            self.choose(turn)
