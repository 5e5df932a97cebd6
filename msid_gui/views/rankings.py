"""Stage one's candidates and stage two's pairs."""

from PySide6.QtWidgets import QWidget

from msid_core.explain import pictures, words
from msid_gui.model.focus import Focus
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.theme import Theme
from msid_gui.views import pixels
from msid_gui.views.bars import Bar, Bars
from msid_gui.views.parts import Redraw, column, described


def _signed(number: float) -> str:
    return f"{number:,.1f}".replace("-", "−")


class Rankings(QWidget):
    def __init__(self, source: SourceModel, scoring: ScoringModel, focus: Focus, theme: Theme) -> None:
        super().__init__()
        self._source, self._scoring = source, scoring
        self._focus = focus
        self.candidates = described(
            Bars(theme, "Stage one: candidates"),
            "Candidates",
            "Choose a candidate to light their credible frames.",
        )
        self.pairs = described(Bars(theme, "Stage two: pairs"), "Pairs", "Choose a pair to explain it frame by frame.")
        self.setLayout(column(self.candidates, self.pairs))
        self.candidates.chosen.connect(self._choose_candidate)
        self.pairs.chosen.connect(self._choose_pair)
        follows = focus.choice_changed, theme.changed
        Redraw(self, self._draw_candidates, scoring.stage_one_changed, *follows)
        Redraw(self, self._draw_pairs, scoring.result_changed, *follows)

    def _choose_candidate(self, index: int) -> None:
        self._focus.choose_speaker(self.candidates.bars[index].label if index >= 0 else None)

    def _choose_pair(self, index: int) -> None:
        result = self._scoring.result
        self._focus.choose_pair(result.pairs[index].members if result and index >= 0 else None)

    def _empty_text(self, what: str) -> str:
        if self._scoring.awaits_answer:
            return f"The {what} will appear here."
        if self._scoring.stage_one:
            return "There is no speech to score here."
        if self._source.recording and self._source.recording.is_long:
            return f"Drag over a stretch to see its {what}."
        return f"Open or record a mixture to see its {what}."

    def _draw_candidates(self) -> None:
        candidates = self._scoring.stage_one.candidates if self._scoring.stage_one else []
        longest = max([1e-9, *(each.score for each in candidates)])
        bars = [
            Bar(
                each.speaker,
                f"{each.score:.1f} · {each.credible_frames} fr",
                self._scoring.palette[each.speaker],
                each.score / longest,
                is_true=each.speaker in self._scoring.truth,
                is_strong=rank < 2,
                explanation=f"Posteriors sum to {each.score:.2f} over {each.credible_frames} credible frames",
            )
            for rank, each in enumerate(candidates)
        ]
        self.candidates.empty_text = self._empty_text("candidates")
        conventional = " + ".join(self._scoring.stage_one.conventional[:2]) if self._scoring.stage_one else ""
        self.candidates.caption = conventional and f"Conventional scoring says {conventional}"
        self.candidates.show_bars(bars, next((i for i, bar in enumerate(bars) if bar.label == self._focus.speaker), -1))

    def _draw_pairs(self) -> None:
        result = self._scoring.result
        self.pairs.empty_text = self._empty_text("pairs")
        if not (result and result.pairs):
            self.pairs.caption = ""
            self.pairs.show_bars([], -1)
            return
        refined, bars = result.method == "refined", []
        for pair, (solid, pale) in zip(result.pairs, pixels.pair_bars(result.pairs), strict=True):
            names, is_best = result.names_of(pair), pair is result.pairs[0]
            label = words.pair_label(names)
            parts = f"\nScore = composite {_signed(pair.composite_part)} + classifier {_signed(pair.classifier_part)}"
            bars.append(
                Bar(
                    label,
                    _signed(pair.score) if is_best else f"{result.pairs[0].score - pair.score:,.1f} less",
                    self._scoring.palette[pictures.distinguishing_name(result, pair)],
                    solid,
                    pale,
                    is_true=set(names) == set(self._scoring.truth),
                    is_strong=is_best,
                    explanation=f"{label}\nLog likelihood {_signed(pair.log_likelihood)}{parts * refined}",
                )
            )
        self.pairs.caption = "Composite (solid) + classifier (pale)" if refined else "Composite log likelihood"
        chosen = set(self._focus.chosen_pair or ())
        self.pairs.show_bars(bars, next((i for i, pair in enumerate(result.pairs) if set(pair.members) == chosen), -1))
