"""The answers of the simpler systems, beside the headline."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from msid_core.explain.words import headline
from msid_core.methods.table import BASELINE
from msid_gui.model.derived import Explanations
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.strips import MARK_SIGNS, Said
from msid_gui.theme import Theme
from msid_gui.views.parts import Line, described, label, tooltip

_WIDTH_IN_LINES = 17


class OtherAnswers(QWidget):
    """The baseline stands beside any other method, and conventional scoring beside every one."""

    def __init__(self, source: SourceModel, scoring: ScoringModel, explanations: Explanations, theme: Theme) -> None:
        super().__init__()
        self._source, self._scoring, self._explanations, self._theme = source, scoring, explanations, theme
        self._is_allowed = True
        self.simpler = described(Line(), f"The answer of {BASELINE.phrase}")
        self.conventional = described(Line(), "Conventional scoring’s answer")
        self._captions = (
            label(BASELINE.title.removeprefix("The ").capitalize(), muted=True),
            label("Conventional", muted=True),
        )
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(1, 1)
        for index, (caption, line) in enumerate(zip(self._captions, (self.simpler, self.conventional), strict=True)):
            grid.addWidget(caption, index, 0)
            grid.addWidget(line, index, 1)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        for signal in (
            scoring.result_changed,
            explanations.paper.changed,
            explanations.conventional.changed,
            theme.changed,
        ):
            signal.connect(self._draw)

    def sizeHint(self) -> QSize:
        return QSize(_WIDTH_IN_LINES * self.fontMetrics().height(), super().sizeHint().height())

    def allow(self, is_allowed: bool) -> None:
        self._is_allowed = is_allowed
        self._draw()

    def _draw(self) -> None:
        result, mixture = self._scoring.result, self._source.mixture
        is_clip = not self._source.stream and (self._scoring.awaits_answer or bool(result and result.pairs))
        self.setVisible(is_clip and self._is_allowed)
        if self.isHidden():
            return
        for part in (self._captions[0], self.simpler):
            part.setVisible(self._scoring.effective_parameters.method != BASELINE.name)
        paper = self._explanations.paper_result
        said = Said.of(paper, mixture) if paper else Said("", None)
        if result and said.text == Said.of(result, None).text:
            said = said._replace(text=headline(result))
        self._say(self.simpler, said)
        ranked = self._explanations.conventional.get()
        self._say(self.conventional, Said.of_guess(ranked, result, mixture) if result and ranked else Said("", None))

    def _say(self, line: Line, said: Said) -> None:
        line.setText(MARK_SIGNS[said.mark] + said.text)
        line.setToolTip(tooltip(said.text))
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.WindowText, QColor(self._theme.colours.of_mark(said.mark)))
        line.setPalette(palette)
