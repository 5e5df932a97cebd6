"""Stage one's candidates and stage two's pairs."""

from collections.abc import Collection

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QSizePolicy, QWidget

from msid_core.answers.judgement import Pair, PairScore
from msid_core.answers.results import Identification, StageOne
from msid_core.explain import pictures, words
from msid_core.explain.words import signed
from msid_gui.model.focus import Focus
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.wording import counted
from msid_gui.theme import Theme
from msid_gui.views import pixels
from msid_gui.views.bars import Bar, Bars
from msid_gui.views.parts import STRETCH, Redraw, choice, column, described, label, row
from msid_gui.views.pills import Pill

_LEAST_WIDTH_IN_LINES = 15


class PairDialog(QDialog):
    def __init__(self, parent: QWidget, names: tuple[str, ...], pair: Pair) -> None:
        super().__init__(parent)
        self.setWindowTitle("Score a pair")
        self.members = [choice(name, names) for name in ("First talker", "Second talker")]
        for box, member in zip(self.members, pair, strict=True):
            box.setCurrentIndex(member)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        hint = label("The same name twice stands for one talker.", muted=True)
        self.setLayout(column(row(self.members[0], label("+"), self.members[1], STRETCH), hint, buttons, margin=10))


class Rankings(QWidget):
    def __init__(
        self, source: SourceModel, scoring: ScoringModel, focus: Focus, theme: Theme, *, offers_any_pair: bool = True
    ) -> None:
        super().__init__()
        self._offers_any_pair = offers_any_pair
        self._source, self._scoring, self._focus = source, scoring, focus
        self.candidates = described(
            Bars(theme, "Stage one: candidates", ("Speaker", "Score", "Frames")),
            "Candidates",
            "The score sums a speaker’s posteriors over their credible frames. Choose one to light those frames.",
        )
        self.pairs = described(
            Bars(theme, "Stage two: pairs", ("Pair", "Vs best")),
            "Pairs",
            "Each pair’s score less that of the answer’s, which comes first. A bar’s solid part is the composite’s, "
            "and its pale part the classifier’s. Choose a pair to explain it.",
        )
        self.any_pair = Pill("Any pair…", self.ask_for_pair, "Score any two of the bank’s speakers")
        self.pairs.setLayout(column(row(STRETCH, self.any_pair), STRETCH, margin=1))
        layout = column(self.candidates, self.pairs, spacing=4)
        self.setLayout(layout)
        for bars in (self.candidates, self.pairs):
            bars.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            layout.setStretchFactor(bars, 1)
        self.candidates.chosen.connect(self._choose_candidate)
        self.pairs.chosen.connect(self._choose_pair)
        follows = focus.choice_changed, theme.changed
        Redraw(self, self._draw_candidates, scoring.stage_one_changed, *follows)
        Redraw(self, self._draw_pairs, scoring.result_changed, *follows)
        Redraw(self, self._mark_preview, scoring.preview_changed)

    def minimumSizeHint(self) -> QSize:
        return QSize(_LEAST_WIDTH_IN_LINES * self.fontMetrics().height(), super().minimumSizeHint().height())

    def show_lists(self, names: Collection[str]) -> None:
        """Any of "candidates" and "pairs"."""
        self.candidates.setVisible("candidates" in names)
        self.pairs.setVisible("pairs" in names)

    def ask_for_pair(self) -> None:
        bank, pair = self._scoring.bank, self._focus.pair
        if bank and pair:
            dialog = PairDialog(self, bank.names, pair)
            if dialog.exec() and self._scoring.names == bank.names:
                self._focus.choose_pair((dialog.members[0].currentIndex(), dialog.members[1].currentIndex()))
            dialog.deleteLater()

    def _choose_candidate(self, index: int) -> None:
        self._focus.choose_speaker(self.candidates.bars[index].label if index >= 0 else None)

    def _choose_pair(self, index: int) -> None:
        self._focus.choose_pair(self._scoring.pairs[index].members if index >= 0 else None)

    def _empty_text(self, what: str) -> str:
        if self._scoring.awaits_answer:
            return f"The {what} will appear here."
        if self._scoring.stage_one:
            return "There is no speech to score here."
        if self._source.recording and self._source.recording.is_long:
            return f"Drag over a stretch to see its {what}."
        return f"Open or record a mixture to see its {what}."

    def _candidate_bars(self, first: StageOne) -> list[Bar]:
        """The candidates, then any true talker who isn't among them."""
        ranking, truth, bars = first.ranking, self._scoring.truth, []
        count, longest = len(ranking.candidates), max(1e-9, float(ranking.scores.max()))
        for place, speaker in enumerate(ranking.order.tolist() if count else []):
            name = first.names[speaker]
            if place < count or name in truth:
                score, frames = float(ranking.scores[speaker]), int(ranking.credible_counts[speaker])
                about = f"{name} is ranked {place + 1} of {len(first.names)}. Their posteriors sum to {score:.2f}"
                bars.append(
                    Bar(
                        name,
                        (f"{score:.1f}", str(frames)),
                        self._scoring.palette[name],
                        score / longest,
                        rank=place + 1,
                        is_true=name in truth,
                        is_strong=place < 2,
                        explanation=f"{about} over {counted(frames, 'credible frame')}.",
                    )
                )
        return bars

    def _draw_candidates(self) -> None:
        bars = self._candidate_bars(first) if (first := self._scoring.stage_one) else []
        self.candidates.empty_text = self._empty_text("candidates")
        self.candidates.show_bars(bars, next((i for i, bar in enumerate(bars) if bar.label == self._focus.speaker), -1))

    def _pair_bar(self, result: Identification, pair: PairScore, solid: float, pale: float) -> Bar:
        names, best = result.names_of(pair), result.pairs[0]
        lines = [words.pair_label(names), f"Composite log likelihood {signed(pair.log_likelihood)}"]
        if pair.classifier_part:
            parts = f"composite {signed(pair.composite_part)}, classifier {signed(pair.classifier_part)}"
            lines.append(f"Score {signed(pair.score)}: {parts}")
        return Bar(
            lines[0],
            (words.standing(result, self._scoring.pairs) if pair is best else signed(pair.score - best.score),),
            self._scoring.palette[pictures.distinguishing_name(result, pair)],
            solid,
            pale,
            is_true=set(names) == set(self._scoring.truth),
            is_strong=pair is best,
            explanation="\n".join(lines),
        )

    def _draw_pairs(self) -> None:
        result, pairs, chosen = self._scoring.result, self._scoring.pairs, set(self._focus.chosen_pair or ())
        lengths = pixels.pair_bars(pairs) if pairs else ()
        bars = [self._pair_bar(result, pair, *parts) for pair, parts in zip(pairs, lengths, strict=True) if result]
        self.any_pair.setVisible(
            bool(self._offers_any_pair and result and bars and not (result.full or self._source.stream))
        )
        self.pairs.empty_text = self._empty_text("pairs")
        self.pairs.show_bars(bars, next((i for i, pair in enumerate(pairs) if set(pair.members) == chosen), -1))

    def _mark_preview(self) -> None:
        for bars, remark in ((self.candidates, "preview"), (self.pairs, "updating")):
            bars.remark = remark if self._scoring.is_preview else ""
            bars.update()
