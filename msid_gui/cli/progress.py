"""Progress on standard error."""

import logging
import sys
import time
from typing import Any

_QUIET_SECONDS = 0.7
_LOG_INTERVAL_SECONDS = 5


class ProgressBar(logging.Handler):
    """A `Progress` that stays silent, and imports nothing, for a job that ends quickly. It prints the log too."""

    def __init__(self) -> None:
        super().__init__()
        self._started = time.monotonic()
        self._bar: Any = None

    def __call__(self, fraction: float, step: str) -> None:
        if self._bar is None and time.monotonic() - self._started > _QUIET_SECONDS:
            from tqdm import tqdm

            interval = 0.1 if sys.stderr.isatty() else _LOG_INTERVAL_SECONDS
            layout = "{l_bar}{bar}| {remaining} left"
            self._bar = tqdm(
                total=1.0, initial=fraction, desc=step, bar_format=layout, leave=False, mininterval=interval, miniters=0
            )
        if self._bar is not None:
            self._bar.set_description_str(f"{step}: ", refresh=False)
            self._bar.update(min(fraction, 1.0) - self._bar.n)

    def clear(self) -> None:
        if self._bar is not None:
            self._bar.clear()

    def say(self, message: str) -> None:
        self.clear()
        print(message, file=sys.stderr)

    def skipped(self, message: str) -> None:
        self.say(f"Skipped {message}")

    def emit(self, record: logging.LogRecord) -> None:
        self.say(record.getMessage())

    def __enter__(self) -> ProgressBar:
        logging.getLogger("msid").addHandler(self)
        return self

    def __exit__(self, *_: object) -> None:
        logging.getLogger("msid").removeHandler(self)
        if self._bar is not None:
            self._bar.close()
