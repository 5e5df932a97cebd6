"""Playing the recording, or another sound, with a cursor to follow."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, QTimer, Signal

from msid_core.sound.recording import Recording
from msid_core.timelines.spans import Span
from msid_gui.devices.montage import Montage
from msid_gui.devices.player import Player
from msid_gui.model.notices import Notices
from msid_gui.model.source import SourceModel
from msid_gui.model.tasks import Jobs, JobSlot

_TICK_MS = 30


class Playback(QObject):
    state_changed = Signal()
    moved = Signal()

    def __init__(self, source: SourceModel, jobs: Jobs, notices: Notices) -> None:
        super().__init__()
        self._source, self._notices = source, notices
        self.preparing = JobSlot(jobs, is_urgent=True)
        """Loads or separates a sound that is about to be played."""
        self.loop = False
        self.start = 0.0
        """Where playing begins when nothing is selected, in seconds."""
        self.solo: object = None
        """Whose stretches `play_spans` is playing."""
        self._player: Player | None = None
        self._offset: float | None = None
        self._follows_source = False
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._tick)
        source.changed.connect(self._rewind)
        source.grew.connect(self._follow_remix)

    @property
    def is_playing(self) -> bool:
        return self._player is not None

    @property
    def position(self) -> float | None:
        """The cursor, in seconds of the open recording."""
        if self._player and isinstance(self._player.recording, Montage):
            return self._player.recording.original_time(self._player.position)
        if self._player:
            return None if self._offset is None else self._offset + self._player.position
        return self.start or None

    def toggle(self) -> None:
        recording = self._source.recording
        if self._player:
            self.stop()
        elif recording and not self._source.stream:
            start = self.start if self.start < recording.seconds else 0.0
            self.play(recording, *(self._source.selection or (start, recording.seconds)), offset=0)

    def play(self, recording: Recording | Montage, start: float, stop: float, *, offset: float | None = None) -> None:
        """`offset` is where this sound begins on the open recording's time axis, if it belongs there."""
        self.stop()
        self._offset, self._follows_source = offset, recording is self._source.recording
        self._player = Player(recording, start, stop, self.loop and offset is not None)
        self._timer.start()
        self.state_changed.emit()

    def play_spans(self, spans: Sequence[Span], owner: object) -> None:
        """Those stretches of the open recording, without the sound between them."""
        if recording := self._source.recording:
            montage = Montage(recording, spans)
            self.play(montage, 0, montage.seconds, offset=0)
            self.solo = owner
            self.state_changed.emit()

    def stop(self) -> None:
        if player := self._player:
            self._player = self.solo = None
            self._timer.stop()
            player.stop()
            if player.error:
                self._notices.report(player.error)
            self.state_changed.emit()
            self.moved.emit()

    def toggle_loop(self) -> None:
        self.loop = not self.loop
        if self._player and self._offset is not None:
            self._player.loop = self.loop
        self.state_changed.emit()

    def start_at(self, seconds: float) -> None:
        self.start = max(seconds, 0.0)
        self.moved.emit()

    def _rewind(self) -> None:
        self.stop()
        self.start_at(0)

    def _follow_remix(self) -> None:
        if self._player and self._follows_source and self._source.recording:
            self._player.recording = self._source.recording

    def _tick(self) -> None:
        if self._player and self._player.is_playing:
            self.moved.emit()
        else:
            self.stop()
