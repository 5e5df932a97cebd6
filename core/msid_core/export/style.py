"""The look that all printed figures share."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from msid_core.export.fonts import families_for


def render(draw: Callable[[], Figure], kind: str, title: str, names: str = "") -> bytes:
    """A figure as "png", "svg" or "pdf". `names` is the users' text in it, for which fonts are found."""
    style: Any = {
        "font.family": families_for(title + names),
        "font.size": 9,
        "text.parse_math": False,
        "svg.fonttype": "none",
        "pdf.fonttype": 42,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "axes.titlesize": 10,
    }
    content = io.BytesIO()
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        draw().savefig(content, format=kind, dpi=300, metadata={"Title": title})
    return content.getvalue()
