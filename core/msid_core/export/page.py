"""A figure as named panels, and the choices that put it on a page. matplotlib loads only when one is drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from msid_core.errors import FileError, ParameterError
from msid_core.files import write_file

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CHART_FORMATS = {".pdf": "Figure, PDF", ".svg": "Figure, SVG", ".png": "Figure, PNG"}

PRINT_DPI = 300
_NOTEBOOK_DPI = 110


@dataclass(frozen=True, kw_only=True)
class Width:
    title: str
    inches: float
    font_points: float
    tiles_in_a_row: int
    height_inches: float | None = None
    """Without one, the figure is as high as its panels need."""


WIDTHS = {
    "column": Width(title="One column (85 mm)", inches=3.35, font_points=8, tiles_in_a_row=1),
    "page": Width(title="Two columns (178 mm)", inches=7.0, font_points=8, tiles_in_a_row=3),
    "slide": Width(title="Slide (16:9)", inches=40 / 3, font_points=15, tiles_in_a_row=3, height_inches=7.5),
}


@dataclass(frozen=True, kw_only=True)
class FigureOptions:
    """How a figure is laid out.

    Attributes:
        width: "column" (85 mm), "page" (two columns, 178 mm) or "slide" (16:9).
        panels: The names of the panels to draw; by default, those that the window shows.
        title: Whether to print the title and the settings. They are in the file's metadata either way.
    """

    width: str = "page"
    panels: Sequence[str] | None = None
    title: bool = True

    def __post_init__(self) -> None:
        if self.width not in list(WIDTHS):
            raise ParameterError(f"The width must be one of {', '.join(WIDTHS)}, not “{self.width}”")
        if isinstance(self.panels, str):
            object.__setattr__(self, "panels", (self.panels,))


@dataclass(frozen=True)
class Panel:
    """One plot. It draws into the axes that it is given, and touches nothing else."""

    name: str
    title: str
    draw: Callable[[Axes], object]
    lines: float = 12
    """Its height, in lines of text."""
    is_timed: bool = False
    """Such panels are stacked on one time axis. The others are tiles."""
    is_default: bool = True


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    """What it was made from, and with which settings."""
    panels: Sequence[Panel]
    names: str = ""
    """The users' text in it, for which fonts are found."""
    has_key: bool = False
    """Whether the first panel's labelled lines need a key, which then serves all the panels."""

    def chosen(self, names: Sequence[str] | None) -> list[Panel]:
        """In the chart's own order."""
        if names is None:
            return [panel for panel in self.panels if panel.is_default]
        offered = [panel.name for panel in self.panels]
        if unknown := [name for name in names if name not in offered]:
            raise ParameterError(f"This figure has no panel “{unknown[0]}”; it has {', '.join(offered)}")
        if not names:
            raise ParameterError(f"A figure needs at least one panel of {', '.join(offered)}")
        return [panel for panel in self.panels if panel.name in names]

    def plot(self, axes: Axes | None = None, panel: str | None = None) -> Axes:
        """Draw one panel, by default the first, into the caller's axes or a new pyplot figure."""
        from matplotlib.axes import Axes

        chosen = self.chosen(None if panel is None else [panel])[0]
        if axes is None:
            from matplotlib import pyplot

            axes = pyplot.figure(layout="constrained").add_subplot()
        elif not isinstance(axes, Axes):
            raise ParameterError(f"ax must be one matplotlib Axes, not {type(axes).__name__}")
        chosen.draw(axes)
        if self.has_key:
            axes.legend(frameon=False)
        return axes

    def to_bytes(self, kind: str, options: FigureOptions | None = None, dpi: float = PRINT_DPI) -> bytes:
        """As "png", "svg" or "pdf"."""
        from msid_core.export.layout import figure_bytes

        return figure_bytes(self, options or FigureOptions(), kind, dpi)

    def notebook_png(self) -> bytes:
        return self.to_bytes("png", dpi=_NOTEBOOK_DPI)


def save_chart(chart: Chart, path: Path, *, overwrite: bool = False, options: FigureOptions | None = None) -> None:
    """The extension chooses the format."""
    if path.suffix.lower() not in CHART_FORMATS:
        raise FileError(f"{path}: a chart's name must end in one of {', '.join(CHART_FORMATS)}")
    write_file(path, chart.to_bytes(path.suffix.lower()[1:], options), overwrite=overwrite)
