"""The choice of score, which every tab about the folder shares."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QComboBox

from msid_core.corpus.measures import MEASURES, Measure
from msid_gui.model.corpus import Corpus
from msid_gui.views.parts import described, tooltip

NEEDS_CORPUS = "Open a folder of mixtures, or make a test set, in the Corpus menu."


class ScoreChoice(QComboBox):
    def __init__(self, corpus: Corpus) -> None:
        super().__init__()
        described(self, "Score")
        self._measures = list(MEASURES.values())
        for index, measure in enumerate(self._measures):
            self.addItem(measure.title)
            self.setItemData(index, tooltip(measure.explanation), Qt.ItemDataRole.ToolTipRole)
        self.activated.connect(lambda index: corpus.choose_measure(self._measures[index]))

    def show_measure(self, shown: Measure, is_offered: Callable[[Measure], bool] = lambda measure: True) -> None:
        """The score on show may differ from the chosen one, where that doesn't apply."""
        model = self.model()
        assert isinstance(model, QStandardItemModel)
        for index, measure in enumerate(self._measures):
            model.item(index).setEnabled(is_offered(measure))
        self.setCurrentIndex(self._measures.index(shown))
        self.setToolTip(tooltip(shown.explanation))
