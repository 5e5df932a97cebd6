"""One colour for each speaker, in the window and in figures."""

from collections.abc import Sequence

# Okabe and Ito's colour-blind-safe set, then three from Paul Tol's.
COLOURS = ("#E69F00", "#56B4E9", "#009E73", "#CC79A7", "#D55E00", "#0072B2", "#C9BC1F", "#9988DD", "#44BB99", "#AA4499")
NEUTRAL = "#8A919B"

DISPLAY_RANGE_DB = (-36.0, 12.0)
"""The cochleogram's colour scale, relative to the speech level."""


class Palette:
    """Assigns ten colours among any number of speakers. A speaker keeps theirs while they are displayed."""

    def __init__(self, names: Sequence[str] = ()) -> None:
        self._colours = dict(zip(names, COLOURS, strict=False)) if len(names) <= len(COLOURS) else {}

    def show(self, names: Sequence[str]) -> None:
        """Give colours to these speakers, most important first."""
        shown = list(dict.fromkeys(names))[: len(COLOURS)]
        for name in shown:
            if name not in self._colours:
                free = [colour for colour in COLOURS if colour not in self._colours.values()]
                self._colours[name] = (
                    free[0]
                    if free
                    else self._colours.pop(next(old for old in reversed(self._colours) if old not in shown))
                )

    def __getitem__(self, name: str | None) -> str:
        return self._colours.get(name or "", NEUTRAL)
