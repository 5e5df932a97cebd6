"""Figures published for the SSC corpus, in percent. They come from the 2008 paper, not from this program."""

import math
from dataclasses import dataclass

from msid_core.corpus.scores import ALL, Tally, tmr_label

COLUMNS = ("ST", "SG", "DG", ALL)
TMRS_DB = (6, 3, 0, -3, -6, -9)

Published = dict[str, tuple[float, float, float, float]]


def _by_tmr(*rows: tuple[float, float, float, float]) -> Published:
    return dict(zip([*map(tmr_label, TMRS_DB), ALL], rows, strict=True))


# fmt: off
TWO_STAGES = _by_tmr(
    (100, 98.3, 98.0, 98.8), (100, 100, 99.0, 99.7), (100, 99.4, 99.5, 99.7), (100, 99.4, 99.0, 99.5),
    (100, 98.9, 97.5, 98.8), (100, 94.4, 97.0, 97.3), (100, 98.4, 98.3, 99.0),
)
KRISTJANSSON = _by_tmr(
    (100, 97, 99, 98.7), (100, 98, 99, 99.0), (100, 98, 98, 98.7), (100, 97, 98, 98.3),
    (100, 97, 97, 98.0), (99, 96, 96, 97.0), (100, 97.0, 98.0, 98.3),
)
STAGE_ONE = _by_tmr(
    (100, 93.9, 88.0, 94.2), (100, 96.6, 94.5, 97.2), (100, 97.8, 99.0, 99.0), (100, 96.6, 94.5, 97.2),
    (100, 91.6, 89.5, 94.0), (100, 79.9, 76.0, 86.0), (100, 92.7, 90.3, 94.6),
)
NO_GAINS = _by_tmr(
    (100, 75.9, 75.0, 83.6), (100, 95.9, 94.0, 96.6), (100, 93.9, 95.0, 96.3), (99.0, 72.0, 81.0, 84.0),
    (86.0, 50.0, 40.0, 58.6), (75.0, 25.0, 19.0, 39.6), (93.3, 68.8, 67.3, 76.5),
)
BY_GAMMA = {
    0.1: (100, 92.5, 83.7, 92.1), 0.3: (100, 93.2, 84.2, 92.4), 0.5: (100, 93.0, 84.0, 92.4),
    0.7: (100, 93.2, 84.3, 92.5), 0.9: (100, 92.7, 85.8, 92.8),
}
BY_LAMBDA = {
    2.5: (83.1, 39.3, 41.0, 54.5), 3.5: (92.5, 61.0, 60.7, 71.4), 4.5: (94.2, 66.6, 66.7, 75.8),
    5.5: (94.2, 69.0, 66.8, 76.6), 6.5: (94.0, 68.6, 66.7, 76.4), 7.5: (93.3, 68.8, 67.3, 76.5),
    8.5: (92.3, 67.6, 64.5, 74.8), 9.5: (91.8, 67.5, 61.7, 73.6), 10.5: (91.5, 66.8, 60.3, 72.9),
    math.inf: (87.3, 57.6, 42.3, 62.4),
}
# fmt: on

TABLES = {
    "Table 1, two stages": TWO_STAGES,
    "Table 2, Kristjansson": KRISTJANSSON,
    "Table 3, stage one": STAGE_ONE,
}


def figure(table: Published, row: str, column: str) -> float | None:
    return table[row][COLUMNS.index(column)] if row in table and column in COLUMNS else None


@dataclass(frozen=True)
class MeasuredTable:
    """One of the paper's tables as measured on another corpus, beside the published one."""

    title: str
    axis: str
    """What changes from row to row."""
    rows: dict[str, dict[str, Tally]]
    published: Published

    @property
    def columns(self) -> list[str]:
        return list(next(iter(self.rows.values())))

    def published_at(self, row: str, column: str) -> float | None:
        return figure(self.published, row, column)
