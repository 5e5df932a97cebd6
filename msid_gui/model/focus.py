"""What the user is looking at: the tab, the visible time, the frame pointed at, and the candidate or pair chosen."""

from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from msid_core.explain.palette import DISPLAY_RANGE_DB
from msid_core.sound.channels import FRAMES_PER_SECOND
from msid_core.timelines.spans import Span
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel

_SHORTEST_VISIBLE_SECONDS = 0.1
_LONGEST_FITTED_SECONDS = 120
"""A recording up to this length opens with all of it in view."""
_FIRST_VIEW_SECONDS = 60
"""A longer one opens on this much."""
_MARGIN = 0.1


class Cell(NamedTuple):
    """A place in a plot. Only a cochleogram has a frequency and a level."""

    seconds: float
    hertz: float | None = None
    level_db: float | None = None


class Focus(QObject):
    cell_changed = Signal()
    contrast_changed = Signal()
    visible_changed = Signal()
    pointer_moved = Signal()
    choice_changed = Signal()
    tab_changed = Signal()

    def __init__(self, source: SourceModel, scoring: ScoringModel) -> None:
        super().__init__()
        self._source, self._scoring = source, scoring
        self.visible: Span = (0.0, 1.0)
        self.magnified: Span | None = None
        """The stretch of a conversation that Inspect shows, while the conversation's own view stays as it was."""
        self.pointer: float | None = None
        """Seconds."""
        self.cell: Cell | None = None
        """Under the pointer."""
        self.range_db = DISPLAY_RANGE_DB
        """The colour scale of every cochleogram, relative to the speech level."""
        self.speaker: str | None = None
        self.chosen_pair: tuple[int, int] | None = None
        self._fitted = True
        self._cursor: float | None = None
        self.tab = "mixture"
        source.changed.connect(self._reset)
        source.grew.connect(self._follow_growth)
        source.selection_changed.connect(lambda: None if source.selection else self.magnify(None))
        scoring.bank_changed.connect(self.clear_choice)

    @property
    def seconds(self) -> float:
        recording = self._source.recording
        return max(recording.seconds, recording.expected_seconds) if recording else 1.0

    @property
    def pair(self) -> tuple[int, int] | None:
        """The pair to explain: the chosen one, or else the best."""
        result = self._scoring.result
        return (self.chosen_pair or result.pairs[0].members) if result and result.pairs else None

    def _reset(self) -> None:
        self.point_at(None)
        self.read_out(None)
        self.clear_choice()
        self.magnified = None
        self.look_at(0, self.seconds if self.seconds <= _LONGEST_FITTED_SECONDS else _FIRST_VIEW_SECONDS)

    def _follow_growth(self) -> None:
        if self._fitted and self.visible != (0.0, self.seconds):
            self.fit()

    def look_at(self, start: float, stop: float) -> None:
        self.visible = self._within_recording(start, stop)
        self._fitted = self.visible == (0.0, self.seconds)
        self.visible_changed.emit()

    def _within_recording(self, start: float, stop: float) -> Span:
        width = min(max(stop - start, _SHORTEST_VISIBLE_SECONDS), self.seconds)
        start = min(max(start, 0.0), self.seconds - width)
        return start, start + width

    @property
    def plotted(self) -> Span:
        return self.magnified or self.visible

    def magnify(self, span: Span | None) -> None:
        if span:
            margin = _MARGIN * (span[1] - span[0])
            span = max(span[0] - margin, 0), min(span[1] + margin, self.seconds)
        if span != self.magnified:
            self.magnified = span
            self.visible_changed.emit()

    def reveal(self, start: float, stop: float) -> None:
        """Bring a stretch into view, or its start if it doesn't fit, without zooming."""
        first, last = self.visible
        if start < first or stop > last:
            start -= _MARGIN * (last - first)
            self.look_at(start, start + last - first)

    def follow(self, cursor: float | None) -> None:
        """Turn the page when playback leaves the view, unless it was the user who scrolled away."""
        before, self._cursor = self._cursor, cursor
        if cursor is not None and (before is None or self.visible[0] <= before <= self.visible[1]):
            self.reveal(cursor, cursor)

    def fit(self) -> None:
        self.magnified = None
        self.look_at(0, self.seconds)

    def zoom(self, factor: float, around: float | None = None) -> None:
        start, stop = self.plotted
        centre = sum(self._source.selection or self.plotted) / 2 if around is None else around
        self._move_to(centre - (centre - start) / factor, centre + (stop - centre) / factor)

    def pan(self, widths: float) -> None:
        start, stop = self.plotted
        self._move_to(start + widths * (stop - start), stop + widths * (stop - start))

    def _move_to(self, start: float, stop: float) -> None:
        """A magnified view moves by itself, and leaves the conversation's as it was."""
        if self.magnified:
            self.magnified = self._within_recording(start, stop)
            self.visible_changed.emit()
        else:
            self.look_at(start, stop)

    def point_at(self, seconds: float | None) -> None:
        self.pointer = None if seconds is None else min(max(seconds, 0.0), self.seconds)
        self.pointer_moved.emit()

    def read_out(self, cell: Cell | None) -> None:
        if cell != self.cell:
            self.cell = cell
            self.cell_changed.emit()

    def set_floor(self, floor_db: float) -> None:
        """The level that draws as silence. A higher one gives more contrast."""
        self.range_db = floor_db, self.range_db[1]
        self.contrast_changed.emit()

    def step_pointer(self, frames: int, select: bool) -> None:
        """Move by whole frames, or by more where a frame is under a pixel wide; `select` drags the selection along."""
        start, stop = self.plotted
        before = (start + stop) / 2 if self.pointer is None else self.pointer
        after = before + frames * max(1 / FRAMES_PER_SECOND, (stop - start) / 500)
        if select:
            first, last = self._source.selection or (before, before)
            after = before + frames * max(0.31 if first == last else 0.05, (stop - start) / 50)
            self._source.select((first if abs(last - before) <= abs(first - before) else last, after))
        self.point_at(after)
        if not start <= after <= stop:
            self.pan(0.5 * frames)

    def show_tab(self, tab: str) -> None:
        self.tab = tab
        self.tab_changed.emit()

    def choose_speaker(self, name: str | None) -> None:
        self.speaker = name
        self._announce_choice()

    def choose_pair(self, pair: tuple[int, int] | None) -> None:
        self.chosen_pair = pair
        self._scoring.keep_pair(pair)
        self._announce_choice()

    def _announce_choice(self) -> None:
        pair = [self._scoring.names[member] for member in self.chosen_pair or ()]
        self._scoring.colour_choice([self.speaker, *pair] if self.speaker else pair)
        self.choice_changed.emit()

    def clear_choice(self) -> None:
        self.speaker = None
        self.choose_pair(None)
