"""Messages for the user. They never block the window."""

import logging
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QObject, QTimer, Signal

from msid_core.errors import MsidError
from msid_gui.model.wording import counted
from msid_gui.places import user_file

LOG_FILE = "msid.log"
_MAX_LISTED = 2
_READING_SECONDS = 4.0
"""To see that a notice has come, before reading it."""
_SECONDS_PER_CHARACTER = 0.05
"""About 200 words a minute."""

_log = logging.getLogger("msid")


@dataclass(frozen=True)
class Notice:
    text: str
    is_error: bool = False
    offers: Mapping[str, Callable[[], object]] = field(default_factory=dict)
    """Buttons, by their labels."""
    stays: bool = False
    """It stays up while its cause lasts, and whoever posted it dismisses it then."""

    @property
    def reading_seconds(self) -> float:
        return _READING_SECONDS + _SECONDS_PER_CHARACTER * len(self.text)


class Notices(QObject):
    """One shows at a time. News leaves once there was time to read it; the rest wait until the user moves on."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.by_topic: dict[str, Notice] = {}
        self._reported: set[str] = set()
        self._shown: Notice | None = None
        self._shown_since = 0.0
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(lambda: self.dismiss("news"))
        self.changed.connect(self._follow_shown)

    def post(self, topic: str, notice: Notice) -> None:
        """A notice replaces the last one on its topic."""
        if self.by_topic.get(topic) != notice:
            self.by_topic.pop(topic, None)
            self.by_topic[topic] = notice
            self.changed.emit()

    @property
    def shown(self) -> tuple[str, Notice] | None:
        """The newest, except that an offer or a remark waits behind news, errors and notices that stay."""
        newest = list(reversed(self.by_topic.items()))
        pressing = (each for each in newest if each[0] == "news" or each[1].is_error or each[1].stays)
        return next(pressing, newest[0]) if newest else None

    def _follow_shown(self) -> None:
        topic, notice = self.shown or ("", None)
        if notice is not self._shown:
            self._shown, self._shown_since = notice, time.monotonic()
            self.timer.stop()
            if notice and topic == "news" and not notice.offers:
                self.timer.start(round(1000 * notice.reading_seconds))

    def move_on(self) -> None:
        """The user did something else. An error must not leave while nobody is there to read it."""
        topic, notice = self.shown or ("", None)
        if notice and not notice.stays and time.monotonic() - self._shown_since > notice.reading_seconds:
            self.dismiss(topic)

    def dismiss(self, topic: str) -> None:
        if self.by_topic.pop(topic, None):
            self.changed.emit()

    def tell(self, text: str) -> None:
        self.post("news", Notice(text))

    def list_skipped(self, reasons: Sequence[str]) -> None:
        """The first few files that a job left out are shown, and all of them are logged."""
        if reasons := list(dict.fromkeys(reasons)):
            _log.warning("Left out:\n%s", "\n".join(reasons))
            rest = [f"The rest are listed in {user_file(LOG_FILE)}."] if len(reasons) > _MAX_LISTED else []
            lines = [f"Left out: {counted(len(reasons), 'file')}.", *reasons[:_MAX_LISTED], *rest]
            self.post("skipped", Notice("\n".join(lines), is_error=True))

    def report(self, error: BaseException) -> None:
        """Bad input gets its own message. Anything else is a fault of ours: it is logged, and shown once."""
        if isinstance(error, MsidError | OSError):
            self.post("error", Notice(str(error), is_error=True))
            return
        _log.error("Unexpected error", exc_info=error)
        origin = f"{type(error)}{traceback.format_tb(error.__traceback__)[-1:]}"
        if origin not in self._reported:
            self._reported.add(origin)
            text = f"Something went wrong inside msid ({error!r}). The details are in {user_file(LOG_FILE)}."
            self.post("error", Notice(text, is_error=True))
