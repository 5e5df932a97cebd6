"""The answers of the simpler systems, beside the headline."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QSizePolicy, QWidget

from msid_core.explain.words import headline
from msid_core.methods.table import BASELINE
from msid_gui.model.derived import Explanations
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.strips import MARK_SIGNS, Said
from msid_gui.theme import Theme
from msid_gui.views.parts import Line, Redraw, column, described, scaled_font, tooltip

_WIDTH_IN_LINES = 12


class OtherAnswers(QWidget):
    """The baseline stands beside any other method, and conventional scoring beside every one."""

    def __init__(self, source: SourceModel, scoring: ScoringModel, explanations: Explanations, theme: Theme) -> None:
        super().__init__()
        self._source, self._scoring, self._explanations, self._theme = source, scoring, explanations, theme
        self._is_allowed = True
        self._caption, self.simpler, self.conventional = Line(muted=True), Line(), Line(muted=True)
        described(self.simpler, "The simpler system’s answer")
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setLayout(column(self._caption, self.simpler, self.conventional, spacing=0))
        Redraw(self, self._restyle, theme.changed)
        for signal in (scoring.result_changed, explanations.paper.changed, theme.changed):
            signal.connect(self._draw)

    def sizeHint(self) -> QSize:
        return QSize(_WIDTH_IN_LINES * self.fontMetrics().height(), super().sizeHint().height())

    def allow(self, is_allowed: bool) -> None:
        self._is_allowed = is_allowed
        self._draw()

    def _restyle(self) -> None:
        self.simpler.setFont(scaled_font(1.2, bold=True))
        for line in (self._caption, self.simpler, self.conventional):
            line.setFixedHeight(round(0.92 * line.fontMetrics().height()))

    def _draw(self) -> None:
        result, paper, colours = self._scoring.result, self._explanations.paper_result, self._theme.colours
        is_clip = not self._source.stream and (self._scoring.awaits_answer or bool(result and result.pairs))
        self.setVisible(is_clip and self._is_allowed)
        mixture, two = self._source.mixture, result.conventional[:2] if result else ()
        conventional = " + ".join(two)
        if self._scoring.effective_parameters.method == BASELINE.name:
            is_right = mixture.is_right(two, result.names) if mixture and result else None
            caption, below = "Conventional scoring says", ""
            said = Said(conventional, None if is_right is None else "right" if is_right else "wrong")
        else:
            caption, below = f"{BASELINE.title} says", conventional and f"Conventional: {conventional}"
            said = Said.of(paper, mixture) if paper else Said("", None)
            if result and said.text == Said.of(result, None).text:
                said = said._replace(text=headline(result))
        self._caption.setText(caption)
        self.simpler.setText(MARK_SIGNS[said.mark] + said.text)
        self.conventional.setText(below)
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.WindowText, QColor(colours.of_mark(said.mark)))
        self.simpler.setPalette(palette)
        self.setToolTip(tooltip(f"{caption} {said.text}\n{below}".strip()))
