"""Evidence over time: the cochleogram, the leading speakers' posteriors, and one pair against another."""

import numpy as np
import pyqtgraph as pg

from msid_core.corpus.faults import explain_fault
from msid_core.explain import pictures
from msid_core.explain.inspection import Duel, duel_of, leading_speakers, posterior_map
from msid_gui.model.scoring import ScoringModel
from msid_gui.theme import Theme
from msid_gui.views.level_scale import LevelScale
from msid_gui.views.parts import Redraw, described
from msid_gui.views.plots import Picture, set_ticks, short
from msid_gui.views.time_plots import TimeAxis, TimePlots

NEEDS_SPEECH = "Open a mixture, or select a stretch with speech in it."

_MAX_SPEAKERS = 12
_NAME_CHARACTERS = 8
_CAPTION_LINES = 2.5
_NO_TRUTH = "The truth isn’t known. Give it with Ctrl+G to see where an error arose."
_LEAST_REACH = 0.2
"""The axis goes at least this share of the largest difference to either side of 0."""


class EvidenceView(TimePlots):
    def __init__(self, axis: TimeAxis, scoring: ScoringModel, theme: Theme) -> None:
        super().__init__(axis, theme)
        self._scoring = scoring
        self.duel: Duel | None = None
        described(
            self,
            "Evidence over time",
            "On a wrong file, the true pair is set against the winner. Choose any pair to put it in the true one’s "
            "place. For a file without a truth, use Corpus ▸ Give this recording’s truth.",
        )
        verdict = self.add_row("", 0, (0, 1), [])
        verdict.lines = _CAPTION_LINES
        verdict.plot.getAxis("left").setStyle(showValues=False)
        self._frequency, self.cochleogram = self.add_frequency_row(32)
        self._scale = LevelScale(self, self._frequency, axis.focus)
        self.fault_caption = self.caption(verdict.plot)
        self._speakers = self.add_row("", 32, (0, 1), [])
        self.posteriors = self._speakers.add(Picture())
        self._map_caption = self.caption(self._speakers.plot)
        self._lead = self.add_row("Difference", 36, (-1, 1), [], is_last=True)
        self._lead.plot.getAxis("left").setTicks(None)
        self.gains, self.losses = (self._lead.add(pg.PlotCurveItem(fillLevel=0, pen=None)) for _ in range(2))
        self.lead_caption = self.caption(self._lead.plot)
        Redraw(self, self._draw_map, scoring.stage_one_changed, theme.changed, self._speakers.plot.vb.sigResized)
        Redraw(self, self._draw_duel, scoring.result_changed, axis.focus.choice_changed, theme.changed)
        self._lead.plot.vb.sigResized.connect(self._fit_lead)

    def restyle(self) -> None:
        super().restyle()
        self._scale.restyle()

    def _draw_map(self) -> None:
        first, truth = self._scoring.stage_one, self._scoring.truth
        self.set_hint("" if first and len(first.evidence) else NEEDS_SPEECH)
        if first is None or self.hint:
            return
        frames = first.frames
        span = pictures.time_span(frames.start, len(frames.active))
        self.cochleogram.show_levels(frames.cochleogram - np.float32(frames.level), span)
        self.show_band(frames.band, self._frequency)

        self.write(self._map_caption, "Posterior, from 0 (clear) to 1 (solid)")
        room = 1 - self.share_of_height(self._map_caption)
        rows = int(room * self._speakers.plot.vb.height() / self.fontMetrics().height())
        speakers = leading_speakers(first, truth, min(_MAX_SPEAKERS, rows))[::-1]
        self.posteriors.put(posterior_map(first, self._scoring.palette, speakers), span, (0, len(speakers)))
        self._speakers.plot.setYRange(0, len(speakers) / room, padding=0)
        names = [first.names[speaker] for speaker in speakers]
        labels = ["✓ " * (name in truth) + short(name, _NAME_CHARACTERS) for name in names]
        set_ticks(self._speakers.plot, "left", [(row + 0.5, text) for row, text in enumerate(labels)])

    def _draw_duel(self) -> None:
        scoring, mixture, colours = self._scoring, self._source.mixture, self.theme.colours
        result = scoring.result
        fault = explain_fault(mixture, result) if result and mixture and scoring.truth else None
        remark = _NO_TRUTH if not scoring.truth else "The answer is right."
        self.write_key(
            self.fault_caption, [(fault or remark, colours.bad if fault else colours.muted)] if result else []
        )
        self.duel = duel = duel_of(result, scoring.pairs, scoring.truth, self._focus.chosen_pair) if result else None
        if not (result and duel):
            self.gains.clear()
            self.losses.clear()
            self.write(self.lead_caption, "")
            return
        edges = np.linspace(*pictures.time_span(result.frames.start, len(duel.lead)), len(duel.lead) + 1)
        self.gains.setData(edges, duel.lead.clip(min=0), stepMode="center", brush=colours.good)
        self.losses.setData(edges, duel.lead.clip(max=0), stepMode="center", brush=colours.bad)
        self.write(self.lead_caption, duel.summary)
        self._fit_lead()

    def _fit_lead(self) -> None:
        """Beneath its caption."""
        if self.duel:
            lead = self.duel.lead
            least = _LEAST_REACH * (float(abs(lead).max()) or 1)
            low, high = min(float(lead.min()), -least), max(float(lead.max()), least)
            top = low + (high - low) / (1 - self.share_of_height(self.lead_caption))
            self._lead.plot.setYRange(low, top, padding=0.02)
