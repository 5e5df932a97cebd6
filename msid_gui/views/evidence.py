"""Evidence over time: every speaker's posterior, and where a pair gains or loses."""

import numpy as np
import pyqtgraph as pg

from msid_core.explain import pictures, words
from msid_gui.model.derived import Explanations
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.wording import signed
from msid_gui.theme import Theme
from msid_gui.views import pixels
from msid_gui.views.parts import Redraw, described
from msid_gui.views.plots import Picture, set_ticks, short
from msid_gui.views.time_plots import TimeAxis, TimePlots

_MAX_SPEAKERS = 16
NEEDS_SPEECH = "Open a mixture, or select a stretch with speech in it."


class EvidenceView(TimePlots):
    def __init__(self, axis: TimeAxis, scoring: ScoringModel, explanations: Explanations, theme: Theme) -> None:
        super().__init__(axis, theme)
        self._scoring, self._explanations = scoring, explanations
        described(
            self,
            "Evidence over time",
            "Each speaker’s posterior in each frame. Choose a pair to compare it with the best.",
        )
        self._speakers = self.add_row("", 60, (0, 1), [])
        self.posteriors = self._speakers.add(Picture())
        self._map_caption = self.caption(self._speakers.plot)
        self._lead = self.add_row("Score", 40, (-1, 1), [], is_last=True)
        self._lead.plot.getAxis("left").setTicks(None)
        self.gains, self.losses = (self._lead.add(pg.PlotCurveItem(fillLevel=0, pen=None)) for _ in range(2))
        self.lead_caption = self.caption(self._lead.plot)
        Redraw(self, self._draw_map, scoring.stage_one_changed, theme.changed)
        Redraw(self, self._draw_lead, explanations.fit.changed, theme.changed)

    def _draw_map(self) -> None:
        first = self._scoring.stage_one
        self.set_hint("" if first and len(first.evidence) else NEEDS_SPEECH)
        if first is None or self.hint:
            return
        fit = max(2, int(0.5 * self.height() / self.fontMetrics().height()) - 1)
        speakers = first.ranking.order[: min(_MAX_SPEAKERS, fit)][::-1].tolist()
        span = pictures.time_span(first.frames.start, len(first.frames.active))
        self.posteriors.put(pixels.posterior_map(first, self._scoring.palette, speakers), span, (0, len(speakers)))
        self._speakers.plot.setYRange(0, len(speakers) + 1.3, padding=0)
        set_ticks(
            self._speakers.plot, "left", [(row + 0.5, short(first.names[each], 8)) for row, each in enumerate(speakers)]
        )
        self.write(self._map_caption, "Posterior of the leading speakers, from 0 (clear) to 1 (solid)")

    def _draw_lead(self) -> None:
        explained = self._explanations.fit.get()
        if explained is None:
            self.gains.clear()
            self.losses.clear()
            self.write(self.lead_caption, "")
            return
        fit, frames, colours = explained.value, explained.result.frames, self.theme.colours
        own, rival = explained.score_of(explained.pair), explained.score_of(fit.rival)
        weight = own.composite_part / own.log_likelihood if own.log_likelihood else 1
        lead = pictures.over_all_frames(frames, weight * fit.lead, 0)
        edges = np.linspace(*pictures.time_span(frames.start, len(lead)), len(lead) + 1)
        self.gains.setData(edges, lead.clip(min=0), stepMode="center", brush=colours.good)
        self.losses.setData(edges, lead.clip(max=0), stepMode="center", brush=colours.bad)
        reach = max(weight, float(abs(lead).max()))
        self._lead.plot.setYRange(
            min(float(lead.min()), -0.2 * reach), max(float(lead.max()), 0.2 * reach) + 0.45 * reach, padding=0.02
        )
        names = words.pair_label(explained.names), words.pair_label(explained.result.names_of(rival))
        difference = own.score - rival.score
        text = f"{names[0]} scores {abs(difference):,.1f} {'less' if difference < 0 else 'more'} than {names[1]}"
        if classifier := own.classifier_part - rival.classifier_part:
            text += f": composite {signed(difference - classifier)} (drawn), classifier {signed(classifier)}"
        self.write(self.lead_caption, text if own is not rival else f"{names[0]} is the only pair")
