"""Messages for the user. They never block the window."""

import logging
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QObject, Signal

from msid_core.errors import MsidError
from msid_gui.places import user_file

LOG_FILE = "msid.log"
_MAX_SHOWN = 2
_MAX_LISTED = 2

_log = logging.getLogger("msid")


@dataclass(frozen=True)
class Notice:
    text: str
    is_error: bool = False
    offers: Mapping[str, Callable[[], object]] = field(default_factory=dict)
    """Buttons, by their labels."""


class Notices(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.by_topic: dict[str, Notice] = {}
        self._reported: set[str] = set()

    def post(self, topic: str, notice: Notice) -> None:
        """A notice replaces the last one on its topic."""
        if self.by_topic.get(topic) != notice:
            self.by_topic.pop(topic, None)
            self.by_topic[topic] = notice
            self.changed.emit()

    @property
    def shown(self) -> list[tuple[str, Notice]]:
        return list(self.by_topic.items())[-_MAX_SHOWN:]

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
            lines = [f"{len(reasons)} file(s) were left out.", *reasons[:_MAX_LISTED], *rest]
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
