"""The timeline's lanes, the turns that are chosen, and corrections to them."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal

from msid_core import limits
from msid_core.answers.judgement import Pair
from msid_core.timelines.confidence import is_doubtful
from msid_core.timelines.spans import Span, intersection, overlaps
from msid_core.timelines.timeline import Talker, Timeline, Turn
from msid_gui.model.focus import Focus
from msid_gui.model.lanes import MOST_LIVE_MEMBERS, Lane, live_lanes, recorded_lanes, span_array
from msid_gui.model.notices import Notices
from msid_gui.model.playback import Playback
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.timeline import TimelineModel

_SLACK_SECONDS = 0.01
_AROUND_OVERLAP_SECONDS = 0.5
"""Selected on both sides of an overlap, so that each voice is heard alone too."""


class TurnEditor(QObject):
    changed = Signal()
    previewed = Signal()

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
        self._source = source
        self._scoring = scoring
        self._timeline = timeline
        self._focus = focus
        self._playback = playback
        self._notices = notices
        self.lanes: list[Lane] = []
        self.live_places = 0
        """How many lanes Live may come to have with this bank."""
        self.overlap = span_array([])
        """Between any two lanes."""
        self.chosen_turns: list[Turn] = []
        """In the order in which they were chosen."""
        self.preview: Turn | None = None
        """Where a drag would leave a turn."""
        self.overlap_talkers: list[Talker] = []
        """The two who talk in the overlap that was stepped to."""
        self.overlap_pair: Pair | None = None
        """The members whose models stand for them."""
        self._marked: Talker | None = None
        self._laid_out_for: object = None
        source.selection_changed.connect(self._forget_choice)
        timeline.changed.connect(self._lay_out)

    @property
    def chosen(self) -> Turn | None:
        """The turn that was chosen last, which the selection follows."""
        return self.chosen_turns[-1] if self.chosen_turns else None

    @property
    def marked_lane(self) -> Lane | None:
        """The lane in which the selection was dragged, where a new turn would go."""
        return self.lane_of(self._marked)

    @property
    def current_lane(self) -> Lane | None:
        return self.lane_of(self.chosen.talker if self.chosen else self._marked)

    @property
    def lane_to_name(self) -> Lane | None:
        """The current lane if it is an unknown voice's, or else the first that is."""
        lanes = [self.current_lane, *self.lanes]
        return next((lane for lane in lanes if lane and lane.turns and not lane.speaker), None)

    @property
    def new_unknown_voice(self) -> Talker:
        return Talker(None, 1 + max((lane.talker.voice or 0 for lane in self.lanes), default=0))

    def lane_of(self, talker: Talker | None) -> Lane | None:
        return next((lane for lane in self.lanes if lane.talker == talker), None)

    def _lay_out(self) -> None:
        value, members, parameters = self._timeline.value, self._scoring.names, self._scoring.parameters
        if self._laid_out_for != (sound := (self._source.recording, self._source.stream is None)):
            self._laid_out_for, self.lanes = sound, []
        if self._source.stream:
            present = parameters.only or members
            self.lanes = live_lanes(self.lanes, value, present, parameters.strangers and bool(members))
            self.live_places = min(len(present), MOST_LIVE_MEMBERS) + parameters.strangers
        else:
            self.lanes = recorded_lanes(self.lanes, value, members)
        self._scoring.keep_colours(self._names_on_show)
        self.overlap = span_array(overlaps(span for lane in self.lanes for span in lane.speech))
        self.chosen_turns = self._turns_now([(turn.talker, turn) for turn in self.chosen_turns])
        self.changed.emit()

    @property
    def _names_on_show(self) -> list[str]:
        """Most important first, since there may be more of them than colours."""
        in_lanes = [lane.speaker for lane in self.lanes if lane.speaker]
        if self._source.stream:
            return in_lanes
        if not self._timeline.is_conversation:
            return []
        reference = self._timeline.annotations.reference or Timeline()
        return [*self._timeline.value.talk_seconds, *in_lanes, *reference.talk_seconds]

    def _turns_now(self, earlier: Sequence[tuple[Talker, Turn]]) -> list[Turn]:
        """Each talker's turn that now lies in the middle of the earlier one."""
        found: list[Turn] = []
        for talker, turn in earlier:
            middle = (turn.start + turn.stop) / 2
            found += lane.between(middle, middle)[-1:] if (lane := self.lane_of(talker)) else ()
        return list(dict.fromkeys(found))

    def _forget_choice(self) -> None:
        self.chosen_turns, self._marked = [], None
        if self.overlap_pair and self._focus.chosen_pair == self.overlap_pair:
            self._focus.choose_pair(None)
        self.overlap_pair = None
        self.changed.emit()

    def show_preview(self, turn: Turn | None) -> None:
        self.preview = turn
        self.previewed.emit()

    def select(self, span: Span, lane: Lane | None = None, turns: Sequence[Turn] = ()) -> None:
        self._source.select(span)
        self._marked = lane.talker if lane else None
        self.chosen_turns = list(turns)
        self.changed.emit()

    def choose(self, *turns: Turn) -> None:
        """The last is selected, or as much of it as can be scored, so that its frames, candidates and pairs show."""
        if turns:
            self.select(self._scorable(turns[-1].start, turns[-1].stop), turns=turns)
        else:
            self._source.select(None)

    def _scorable(self, start: float, stop: float) -> Span:
        seconds = min(max(stop - start, limits.MIN_SECONDS + _SLACK_SECONDS), limits.LONG_SECONDS - _SLACK_SECONDS)
        start = min(max(start, 0), self._timeline.value.seconds - seconds)
        return start, start + seconds

    def toggle(self, turn: Turn) -> None:
        """Add a turn to those chosen, or take it out."""
        others = [each for each in self.chosen_turns if each != turn]
        self.choose(*others, *[turn] * (turn not in self.chosen_turns))

    def extend_to(self, turn: Turn) -> None:
        """Add the turns from the last one chosen to this one: in their lane if they share it, or else in all."""
        last = self.chosen or turn
        first_start, last_start = sorted((last.start, turn.start))
        among = self._timeline.value.by_talker[turn.talker] if last.talker == turn.talker else self._timeline.value
        between = (each for each in among if first_start <= each.start <= last_start)
        self.choose(*(each for each in dict.fromkeys([*self.chosen_turns, *between]) if each != turn), turn)

    def choose_lane(self, lane: Lane | None = None) -> None:
        """All its turns. By default, those of the current lane."""
        if lane := lane or self.current_lane:
            self.choose(*sorted(lane.turns, key=lambda turn: (turn == self.chosen, -turn.start)))

    def play(self, turn: Turn, cursor: float | None = None) -> None:
        self.choose(turn)
        self._play(turn.start, turn.stop, cursor)

    def _play(self, start: float, stop: float, cursor: float | None = None) -> None:
        self._playback.stop()
        self._playback.start_at(start if cursor is None else cursor)
        if recording := self._source.recording:
            self._playback.play(recording, start, stop, offset=0)

    def hear_lane(self, lane: Lane | None = None) -> None:
        """Its turns one after another, from the cursor if any lie beyond it. Asking again stops that."""
        lane = lane or self.current_lane
        was_playing = self._playback.solo
        self._playback.stop()
        if lane and lane.turns and lane.talker != was_playing:
            ahead = [span for span in lane.speech if span[1] > self._playback.start]
            self._playback.play_spans(ahead or lane.speech, lane.talker)

    def step_turn(self, direction: int) -> None:
        if turn := self._step(self._timeline.value, direction, "turn"):
            self.play(turn)

    def step_doubtful(self, direction: int) -> None:
        if turn := self._step([*filter(is_doubtful, self._timeline.value)], direction, "doubtful turn"):
            self.play(turn)

    def step_overlap(self, direction: int) -> None:
        """The overlap is selected. The turn that is chosen is the one that began last, and so made it."""
        stops: dict[float, float] = dict(self.overlap.tolist())
        makers = {turn.start: turn for turn in self._timeline.value if turn.start in stops}
        if not (turn := self._step(list(makers.values()), direction, "overlap")):
            return
        start, stop = turn.start, stops[turn.start]
        span = self._scorable(start - _AROUND_OVERLAP_SECONDS, stop + _AROUND_OVERLAP_SECONDS)
        self.select(span, turns=[turn])
        lanes = [lane for lane in self.lanes if intersection([(start, stop)], lane.speech)][:2]
        self.overlap_talkers = [lane.talker for lane in lanes]
        self.overlap_pair = self._members_for(lanes)
        self._focus.choose_pair(self.overlap_pair)
        self.changed.emit()
        self._play(*span)

    def _members_for(self, lanes: Sequence[Lane]) -> Pair | None:
        """Someone who isn't enrolled is stood in for by their closest member, or else by any who is free."""
        names = self._scoring.names
        if len(names) < 2:
            return None
        own = [lane.speaker for lane in lanes]
        members: list[str] = []
        for lane in lanes:
            free = (name for name in (lane.closest, *names) if name in names and name not in (*own, *members))
            members.append(lane.speaker if lane.speaker in names else str(next(free)))
        return names.index(members[0]), names.index(members[1])

    def _step(self, turns: Sequence[Turn], direction: int, kind: str) -> Turn | None:
        def position(turn: Turn) -> tuple[float, str]:
            return turn.start, turn.talker.label

        here = position(self.chosen) if self.chosen else (self._playback.position or 0.0, "")
        ahead = [turn for turn in turns if position(turn) != here and (position(turn) > here) == (direction > 0)]
        if not ahead:
            self._notices.tell(f"There is no {'later' if direction > 0 else 'earlier'} {kind}.")
            return None
        turn = (min if direction > 0 else max)(ahead, key=position)
        self._focus.reveal(turn.start, turn.stop)
        return turn

    def give_to(self, who: Talker | str) -> None:
        """Reassign the chosen turns, or make the selection a turn of this talker's."""
        talker = Talker(who) if isinstance(who, str) else who
        value, turns = self._timeline.value, self.chosen_turns
        if any(turn.talker != talker for turn in turns):
            self._correct(_title("Reassign", turns), value.reassign(turns, talker), turns, talker)
        elif not turns and (span := self._source.selection):
            self._correct("Add a turn", value.add(talker, *span), [Turn(None, *span)], talker)

    def name_voice(self, lane: Lane, name: str) -> None:
        self._timeline.correct(f"Name {lane.label}", self._timeline.value.reassign(lane.turns, name))

    def add(self) -> None:
        if self._marked:
            self.give_to(self._marked)

    def confirm(self) -> None:
        """Mark the chosen turns as checked, so that they stay and can be learnt from."""
        if turns := self.chosen_turns:
            self._correct(_title("Confirm", turns), self._timeline.value.confirm(turns), turns)

    def delete(self) -> None:
        if turns := self.chosen_turns:
            self._timeline.correct(_title("Delete", turns), self._timeline.value.delete(turns))
            self._playback.stop()
            self._playback.start_at(turns[-1].start)

    def merge(self) -> None:
        """The chosen turns of each lane, or a single one with the next in its lane."""
        turns = self.chosen_turns
        if len(turns) == 1:
            own = self._timeline.value.by_talker[turns[0].talker]
            turns = list(own[own.index(turns[0]) :][:2])
        if len({turn.talker for turn in turns}) < len(turns):
            self._correct("Merge turns", self._timeline.value.merge(turns), turns)
        else:
            self._notices.tell("Only turns in one lane can be merged. Ctrl+click adds a turn to those chosen.")

    def split(self) -> None:
        """At the cursor. The later part is chosen."""
        if not (turn := self.chosen):
            return
        cursor = self._playback.position or 0.0
        if turn.start < cursor < turn.stop:
            later = Turn(None, cursor, turn.stop)
            self._correct("Split a turn", self._timeline.value.split(turn, cursor), [later], turn.talker)
        else:
            self._notices.tell("Click the turn where it should be split, or split it as it plays.")

    def move_edges(self, turn: Turn, moved: Turn) -> None:
        corrected = self._timeline.value.move_edge(turn, start=moved.start, stop=moved.stop)
        inside = Turn(None, max(moved.start, 0), min(moved.stop, corrected.seconds))
        self._correct("Move a turn’s edge", corrected, [inside], turn.talker)

    def _correct(self, title: str, corrected: Timeline, turns: Sequence[Turn], talker: Talker | None = None) -> None:
        """Afterwards, whatever lies where those turns did is chosen: in this talker's lane, or else in their own."""
        self._timeline.correct(title, corrected)
        if found := self._turns_now([(talker or turn.talker, turn) for turn in turns]):
            self.choose(*found)


def _title(verb: str, turns: Sequence[Turn]) -> str:
    return f"{verb} a turn" if len(turns) == 1 else f"{verb} {len(turns)} turns"
