"""What the window remembers between launches."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

from msid_gui.places import user_file

_RECENT_COUNT = 8


class Preferences:
    def __init__(self) -> None:
        self._settings = QSettings(str(user_file("settings.ini")), QSettings.Format.IniFormat)

    def __getitem__(self, key: str) -> Any:
        return self._settings.value(key)

    def __setitem__(self, key: str, value: object) -> None:
        self._settings.setValue(key, value)

    def recent(self, kind: str) -> list[Path]:
        """Those that still exist, newest first."""
        return [path for line in str(self[f"recent/{kind}"] or "").splitlines() if (path := Path(line)).exists()]

    def remember(self, kind: str, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent(kind)])
        self[f"recent/{kind}"] = "\n".join(map(str, list(paths)[:_RECENT_COUNT]))

    def save(self) -> None:
        self._settings.sync()
