"""Who was named in place of whom, and how often."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPointF

from msid_core.corpus.scores import Confusions
from msid_gui.model.corpus import Corpus
from msid_gui.model.wording import counted
from msid_gui.theme import Theme
from msid_gui.views.parts import described, tooltip
from msid_gui.views.plots import Plots, short
from msid_gui.workbench.heat_map import HeatMap

_NAME_CHARACTERS = 7
_EXPLANATION = "How many files had one talker’s name in place of another’s. Click a cell to list them."


def most_confused(cases: Confusions, rows: int, columns: int) -> tuple[list[int], list[int]]:
    """The missed talkers and the named ones that fit a grid, taking the commonest confusions first."""
    missed: list[int] = []
    named: list[int] = []
    for cell in sorted(cases, key=lambda cell: (-len(cases[cell]), cell)):
        with_cell = list(dict.fromkeys([*missed, cell[0]])), list(dict.fromkeys([*named, cell[1]]))
        if len(with_cell[0]) <= rows and len(with_cell[1]) <= columns:
            missed, named = with_cell
    return missed, named


def _no_confusions(wrong: int) -> str:
    if not wrong:
        return "Every file is right."
    return f"{counted(wrong, 'file')} went wrong, but under this score no talker was taken for another."


class ConfusionPlot(Plots):
    def __init__(self, corpus: Corpus, theme: Theme) -> None:
        super().__init__(theme)
        described(self, "Confusions", _EXPLANATION)
        self._corpus = corpus
        self._cases: Confusions | None = None
        self._wrong = 0
        self._missed: list[int] = []
        self._named: list[int] = []
        self.map = HeatMap(self, left="Missed talker", bottom="Named instead")
        self.addItem(self.map.layout)
        self.map.plot.invertY()
        self.scene().sigMouseClicked.connect(self._list)
        self.scene().sigMouseMoved.connect(self._name)
        self.sigDeviceRangeChanged.connect(lambda: self.show_cases(self._cases, self._wrong))

    def show_cases(self, cases: Confusions | None, wrong: int) -> None:
        """None when nothing has been scored. `wrong` counts the files with a wrong headline, for whatever reason."""
        self._wrong = wrong
        self._cases, names, metrics = cases, self._corpus.names, self.fontMetrics()
        self.set_hint("" if cases else "Nothing has been scored yet." if cases is None else _no_confusions(wrong))
        cases = {cell: files for cell, files in (cases or {}).items() if max(cell) < len(names)}
        labels = {speaker: short(names[speaker], _NAME_CHARACTERS) for cell in cases for speaker in cell}
        line = metrics.height()
        widest = max([line, *map(metrics.horizontalAdvance, labels.values())]) + line // 2
        room = (self.height() - 3 * line) // line, (self.width() - widest - 7 * line) // widest
        self._missed, self._named = most_confused(cases, *(max(1, each) for each in room))
        counts = np.array([[len(cases.get((y, x), ())) for y in self._missed] for x in self._named], int, ndmin=2)
        xs, ys = ([labels[speaker] for speaker in side] for side in (self._named, self._missed))
        self.map.show(counts, xs, ys, (0, int(counts.max(initial=1))), "Files")
        self.map.write_counts(counts)
        total = sum(map(len, cases.values()))
        part = f" ({counts.sum()} of {total} confusions fit)" if counts.sum() < total else ""
        self.set_title(self.map.plot, "bottom", f"Named instead{part}")

    def _case_at(self, position: QPointF) -> tuple[str, list[Any]] | None:
        if not (self._cases and (place := self.map.cell_at(position))):
            return None
        cell = self._missed[place[1]], self._named[place[0]]
        return "{} taken for {}".format(*(self._corpus.names[each] for each in cell)), self._cases.get(cell, [])

    def _name(self, position: QPointF) -> None:
        case = self._case_at(position)
        self.setToolTip(tooltip(f"{case[0]}: {counted(len(case[1]), 'file')}" if case else _EXPLANATION))

    def _list(self, click: Any) -> None:
        if (case := self._case_at(click.scenePos())) and case[1]:
            self._corpus.list_only(*case)
