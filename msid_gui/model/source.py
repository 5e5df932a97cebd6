"""The sound in use: a recording or the microphone's stream, and the stretch of it that is selected."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from msid_core import limits
from msid_core.corpus.mixing import Mix
from msid_core.corpus.truth import Mixture, mixture_from_name
from msid_core.sound.recording import Recording
from msid_core.sound.stream import Recent
from msid_core.timelines.spans import Span
from msid_gui.model.notices import Notice, Notices
from msid_gui.model.tasks import Jobs, JobSlot, Task


class SourceModel(QObject):
    changed = Signal()
    """Another recording, or a stream began or ended."""
    grew = Signal()
    """More of the same file or stream, or the same mixture at other levels."""
    loaded = Signal()
    """A file has been read to its end."""
    selection_changed = Signal()

    def __init__(self, jobs: Jobs, notices: Notices) -> None:
        super().__init__()
        self._notices, self.opening = notices, JobSlot(jobs, is_urgent=True)
        self.recording: Recording | None = None
        self.is_partly_loaded = False
        self.title = ""
        self.channel: int | None = None
        self.track: int | None = None
        """As the user chose them. None stands for all channels, and for the default track."""
        self.mixture: Mixture | None = None
        """The truth, which is shown and never scored with."""
        self.mix: Mix | None = None
        self.stream: Recent | None = None
        """The microphone's latest sound, which hides the recording while it runs."""
        self.selection: Span | None = None

    def open_file(
        self,
        path: Path,
        *,
        channel: int | None = None,
        track: int | None = None,
        mixture: Mixture | None = None,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """A long file shows as it loads. One that can't be read leaves the current sound in place."""
        known = mixture or mixture_from_name(path)
        self._notices.dismiss("error")

        def show(recording: Recording, is_partial: bool) -> None:
            if recording is self.recording:
                self.is_partly_loaded = is_partial
                self.grew.emit()
            else:
                self._replace(recording, recording.name, known, channel=channel, track=track, is_partial=is_partial)

        def load(task: Task) -> Recording:
            shown = None
            try:
                for recording in Recording.load_gradually(path.absolute(), channel, track):
                    task.progress(recording.seconds / max(recording.expected_seconds, recording.seconds), "")
                    if recording.is_long and task.update_is_due():
                        task.deliver(partial(show, is_partial=True), shown := recording)
            except Exception:
                if shown:
                    task.deliver(lambda _: self.close(), None)
                raise
            task.deliver(partial(show, is_partial=False), recording)
            return recording

        def finish(recording: Recording) -> None:
            if recording.notes:
                self._notices.post("file", Notice(f"{path.name}: {' '.join(recording.notes)}"))
            then()
            self.loaded.emit()

        if self.is_partly_loaded:
            self.close()
        self.opening.start(f"Opening {path.name}", load, finish)

    def show(self, recording: Recording, title: str, mixture: Mixture | None = None, mix: Mix | None = None) -> None:
        """Sound that has no file."""
        self.opening.abandon()
        self._replace(recording, title, mixture, mix=mix)

    def close(self) -> None:
        self._replace(None, "", None)

    def set_truth(self, mixture: Mixture) -> None:
        if mixture is not self.mixture:
            self.mixture = mixture
            self.grew.emit()

    def remix(self, mix: Mix, title: str, mixture: Mixture) -> None:
        """The same sources at other levels. The last result stays up until the next, so that a drag doesn't flicker."""
        self.recording, self.mix, self.title, self.mixture = mix.recording, mix, title, mixture
        self.grew.emit()

    def _replace(
        self,
        recording: Recording | None,
        title: str,
        mixture: Mixture | None,
        *,
        mix: Mix | None = None,
        channel: int | None = None,
        track: int | None = None,
        is_partial: bool = False,
    ) -> None:
        self.recording, self.title, self.mixture, self.mix, self.channel = recording, title, mixture, mix, channel
        self.track, self.is_partly_loaded = track, is_partial
        self._notices.dismiss("file")
        self._announce_change()

    def set_stream(self, stream: Recent | None) -> None:
        was_streaming, self.stream = self.stream is not None, stream
        if was_streaming == (stream is not None):
            self.grew.emit()
        else:
            self._announce_change()

    def _announce_change(self) -> None:
        had_selection, self.selection = self.selection is not None, None
        self.changed.emit()
        if had_selection:
            self.selection_changed.emit()

    def select(self, span: Span | None) -> None:
        """A stretch too short to judge selects nothing."""
        if span and self.recording and not self.stream:
            span = max(min(span), 0.0), min(max(span), self.recording.seconds)
            span = span if span[1] - span[0] >= limits.MIN_SECONDS else None
        else:
            span = None
        if span != self.selection:
            self.selection = span
            self.selection_changed.emit()
