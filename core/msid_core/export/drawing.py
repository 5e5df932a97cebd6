"""Small pieces that the printed panels share."""

import unicodedata
from itertools import accumulate
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NAME_WIDTH = 18
"""In Latin letters."""


def shortened(text: str, width: int = _NAME_WIDTH) -> str:
    widths = list(accumulate(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text))
    return text if not text or widths[-1] <= width else f"{text[: sum(each < width for each in widths)].rstrip()}…"


def heading(axes: Axes, text: str) -> None:
    """A title that the layout wraps to the axes' width."""
    axes.set_title(text, loc="left", gid="heading", parse_math=False)


def name_rows(axes: Axes, labels: list[str]) -> None:
    """A label for each of the rows at 0, 1, 2 and so on, from the top down."""
    axes.set_yticks(range(len(labels)), labels, parse_math=False)
    axes.set_ylim(max(len(labels), 1) - 0.5, -0.5)
    axes.tick_params("y", length=0)


def colour_bar(axes: Axes, image: Any, label: str, ticks: Any = None) -> None:
    """It lies outside the axes and takes no room from them, so stacked panels keep one width."""
    bar = axes.figure.colorbar(image, cax=axes.inset_axes((1.015, 0, 0.025, 1)), label=label, ticks=ticks)
    bar.outline.set_visible(False)
