"""A benchmark's figures, printed as they come and saved as JSON."""

import json
import math
import platform
import re
import statistics
import time
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks.sets import Sets
from msid_core import download_model
from msid_core.parallel import CORES


class Report:
    def __init__(self) -> None:
        self.tables: list[dict[str, Any]] = []
        self.data: dict[str, Any] = {}
        """Figures for plots."""

    def table(self, *header: str) -> None:
        self.tables.append({"header": header, "rows": []})
        print("\n", *header, sep=" | ", flush=True)

    def row(self, *cells: object, digits: int = 1) -> None:
        """Add a row to the latest table."""
        row = [(None if math.isnan(c) else round(c, digits)) if isinstance(c, float) else c for c in cells]
        self.tables[-1]["rows"].append(row)
        print("", *row, sep=" | ", flush=True)


def run_part(part: str, speech: str, work: str, results: str) -> None:
    report, path = Report(), Path(results, f"{part}.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    download_model()  # A benchmark must fail, not fall back, if the model can't be had.
    import_module(f"benchmarks.{part}").measure(Sets(Path(speech), Path(work)), report)
    path.write_text(json.dumps({"machine": _machine(), **vars(report)}, ensure_ascii=False) + "\n", "utf-8")


def _machine() -> str:
    listed = Path("/proc/cpuinfo").read_text() if platform.system() == "Linux" else ""
    processor = found[1] if (found := re.search(r"model name\s*: (.*)", listed)) else platform.processor()
    vectors = " with AVX-512" if "avx512f" in listed else ""
    return f"{CORES} cores ({processor}{vectors}) on {platform.system()} with Python {platform.python_version()}"


def percent(flags: Iterable[object]) -> float:
    values = list(map(bool, flags))
    return 100 * sum(values) / len(values) if values else math.nan


def seconds_for(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_ms[Item](work: Callable[[Item], object], items: Iterable[Item]) -> float:
    """Over the items, after one call to load kernels and a pause for other libraries' threads to stop spinning."""
    listed = list(items)
    work(listed[0])
    time.sleep(0.3)
    return 1000 * statistics.median(seconds_for(partial(work, item)) for item in listed)
