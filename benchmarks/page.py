"""Write docs/results.md from benchmarks/page.md and the figures in benchmarks/results.

python -m benchmarks.page
"""

import json
import re
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
RESULTS = HERE / "results"
PAGE = HERE.parent / "docs" / "results.md"
_PLOT = "reliability.png"


def _results() -> dict[str, Any]:
    return {path.stem: json.loads(path.read_text("utf-8")) for path in sorted(RESULTS.glob("*.json"))}


def _table(table: dict[str, Any]) -> str:
    header, *rows = (
        f"| {' | '.join('–' if cell is None else str(cell) for cell in row)} |"
        for row in (table["header"], *table["rows"])
    )
    return "\n".join([header, "|---" * len(table["header"]) + "|", *rows])


def text() -> str:
    """The template, with each `{{part}}` replaced by that part's tables."""
    results = _results()

    def filled(found: re.Match[str]) -> str:
        if found[1] == "machine":
            return "; ".join(sorted({each["machine"] for each in results.values()})) or "no machine yet"
        if found[1] not in results:
            return f"The part `{found[1]}` has not been run on this version."
        plot = [f"![How often answers of each confidence are right]({_PLOT})"] if found[1] == "rooms" else []
        return "\n\n".join([*map(_table, results[found[1]]["tables"]), *plot])

    return re.sub(r"\{\{(\w+)\}\}", filled, (HERE / "page.md").read_text("utf-8"))


def _draw_reliability(bins: list[dict[str, Any]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((5, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.plot((0, 100), (0, 100), ":", color="grey", label="Perfectly reliable")
    confidences, rights = ([each[key] for each in bins] for key in ("confidence", "right"))
    errors = [[abs(each["interval"][side] - each["right"]) for each in bins] for side in (0, 1)]
    axes.errorbar(confidences, rights, errors, fmt="o-", label="Refined method, with 95% interval and clips")
    for each in bins:
        place = each["confidence"], each["interval"][0]
        axes.annotate(each["clips"], place, (0, -10), textcoords="offset points", ha="center", fontsize=8)
    axes.set(xlim=(0, 102), ylim=(0, 102), xlabel="Confidence (%)", ylabel="Right as shown (%)")
    axes.legend(loc="upper left", fontsize=8, frameon=False)
    figure.savefig(path, dpi=110)


def write() -> None:
    PAGE.write_text(text(), "utf-8")
    if rooms := _results().get("rooms"):
        _draw_reliability(rooms["data"]["reliability"], PAGE.with_name(_PLOT))


if __name__ == "__main__":
    write()
