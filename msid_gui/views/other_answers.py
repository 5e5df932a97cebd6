"""The answers of the simpler systems, beside the headline."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QSizePolicy, QWidget

from msid_core.explain.words import headline
from msid_gui.model.derived import Explanations
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.strips import MARK_SIGNS, Said
from msid_gui.theme import Theme
from msid_gui.views.parts import Line, Redraw, column, described, scaled_font, tooltip

_WIDTH_IN_LINES = 16


class OtherAnswers(QWidget):
    def __init__(self, source: SourceModel, scoring: ScoringModel, explanations: Explanations, theme: Theme) -> None:
        super().__init__()
        self._source, self._scoring, self._explanations, self._theme = source, scoring, explanations, theme
        self._caption, self.paper, self.conventional = Line(muted=True), Line(), Line(muted=True)
        self._caption.setText("The paper’s method says")
        described(self.paper, "The paper’s answer")
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setLayout(column(self._caption, self.paper, self.conventional, spacing=0))
        for line in (self._caption, self.paper):
            policy = line.sizePolicy()
            policy.setRetainSizeWhenHidden(True)
            line.setSizePolicy(policy)
        Redraw(self, self._restyle, theme.changed)
        for signal in (scoring.result_changed, explanations.paper.changed, theme.changed):
            signal.connect(self._draw)

    def sizeHint(self) -> QSize:
        return QSize(_WIDTH_IN_LINES * self.fontMetrics().height(), super().sizeHint().height())

    def _restyle(self) -> None:
        self.paper.setFont(scaled_font(1.2, bold=True))
        for line in (self._caption, self.paper, self.conventional):
            line.setFixedHeight(round(0.92 * line.fontMetrics().height()))

    def _draw(self) -> None:
        result, paper, colours = self._scoring.result, self._explanations.paper_result, self._theme.colours
        is_clip = not self._source.stream and (self._scoring.awaits_answer or bool(result and result.pairs))
        self.setVisible(is_clip)
        said = Said.of(paper, self._source.mixture) if paper else Said("", None)
        if result and paper and said.text == Said.of(result, None).text:
            said = said._replace(text=headline(result))
        for line in (self._caption, self.paper):
            line.setVisible(self._scoring.effective_parameters.method != "paper")
        self.paper.setText(MARK_SIGNS[said.mark] + said.text)
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.WindowText, QColor(colours.of_mark(said.mark)))
        self.paper.setPalette(palette)
        self.conventional.setText(f"Conventional scoring: {' + '.join(result.conventional[:2])}" if result else "")
        self.setToolTip(tooltip(f"{said.text}\n{self.conventional.text()}".strip()))
