"""One colour for each speaker, in the window and in figures."""

from collections.abc import Collection, Sequence
from copy import copy

# The first six are from Okabe and Ito's colour-blind-safe set.
COLOURS = ("#E69F00", "#56B4E9", "#009E73", "#CC79A7", "#D55E00", "#0072B2", "#DDCC33", "#8A5CE6", "#A3285F", "#7FDDBB")
NEUTRAL = "#8A919B"

DISPLAY_RANGE_DB = (-36.0, 12.0)
"""The cochleogram's usual colour scale, relative to the speech level."""

_ALIKE = ({"#E69F00", "#DDCC33"}, {"#0072B2", "#8A5CE6"})
"""Orange and yellow, and blue and violet, are close to some eyes."""


class Palette:
    """Those on show have a colour each, and everyone else is `NEUTRAL`.

    A speaker's own colour follows from their place in the bank. They get another only while someone else on show has
    it, or one like it.
    """

    def __init__(self, names: Sequence[str] = ()) -> None:
        self._own = {name: COLOURS[place % len(COLOURS)] for place, name in enumerate(names)}
        self._colours: dict[str, str] = {}

    def show(self, names: Sequence[str]) -> bool:
        """Colour exactly these, most important first. Nobody changes colour while on show. True if anything changed."""
        shown = list(dict.fromkeys(names))[: len(COLOURS)]
        before = self._colours
        colours = {name: before[name] for name in shown if name in before}
        # In the bank's order, so that the same two always settle a clash in the same way.
        for name, own in self._own.items():
            if name in shown and name not in colours and _stands_out(own, colours.values()):
                colours[name] = own
        for name in shown:
            if name not in colours:
                colours[name] = self._spare(colours.values())
        self._colours = colours
        return colours != before

    def telling_apart(self, names: Sequence[str]) -> list[str]:
        """Their colours, even if they aren't on show. The palette stays as it is."""
        widened = copy(self)
        widened.show([*names, *self._colours])
        return [widened[name] for name in names]

    def _spare(self, taken: Collection[str]) -> str:
        """If possible one that is unlike those taken, and then one that is nobody's own."""
        free = (colour for colour in COLOURS if colour not in taken)
        return min(free, key=lambda colour: (not _stands_out(colour, taken), colour in self._own.values()))

    def __getitem__(self, name: str | None) -> str:
        return self._colours.get(name or "", NEUTRAL)


def _stands_out(colour: str, others: Collection[str]) -> bool:
    return not any(other == colour or {other, colour} in _ALIKE for other in others)
