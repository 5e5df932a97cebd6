"""One frame against the target's model alone, with the channels that λ caps."""

import numpy as np
import pyqtgraph as pg

from msid_core.explain import pictures
from msid_core.explain.capping import capped_frame, masked_channels
from msid_core.parameters import format_number
from msid_gui.model.claims import OnScreen
from msid_gui.model.lesson_model import LessonModel
from msid_gui.model.scoring import ScoringModel
from msid_gui.theme import Theme
from msid_gui.views.parts import Redraw, described, line_height
from msid_gui.views.plots import Picture, Plots, set_ticks, short

_RIVALS = 3
_MARGIN_DB = 4
_MASKED_ALPHA = 70
"""Out of 255."""


class CapView(Plots):
    def __init__(self, scoring: ScoringModel, lessons: LessonModel, theme: Theme) -> None:
        super().__init__(theme)
        self._scoring, self._lessons = scoring, lessons
        described(self, "One frame under the target’s model").setToolTip("")
        self._spectrum = self.add_plot(0, left="dB re speech", bottom="Frequency (Hz)")
        set_ticks(self._spectrum, "bottom", pictures.FREQUENCY_TICKS)
        set_ticks(self._spectrum, "left", [(level, format_number(level)) for level in range(-60, 31, 10)])
        self._masked = Picture()
        self._spectrum.addItem(self._masked)
        self._model, self._frame = self._spectrum.plot(), self._spectrum.plot()
        self.crosses = pg.ScatterPlotItem(symbol="x", pen=None)
        self._spectrum.addItem(self.crosses)
        self.key = self.caption(self._spectrum)

        self._posterior = self.add_plot(1, bottom="Posterior in this frame")
        self._posterior.setRange(xRange=(0, 1.03), yRange=(-0.5, _RIVALS - 0.5), padding=0)
        self._posterior.invertY()
        set_ticks(self._posterior, "bottom", [(0, "0"), (0.5, "0.5"), (1, "1")])
        self._bars = pg.BarGraphItem(x0=0, y=[0], width=[0], height=0.7)
        self._posterior.addItem(self._bars)
        self.leaders: list[str] = []
        Redraw(
            self,
            self._draw,
            scoring.result_changed,
            lessons.lesson_changed,
            theme.changed,
            self._spectrum.vb.sigResized,
        )

    def restyle(self) -> None:
        super().restyle()
        line = line_height()
        self._posterior.setFixedHeight((_RIVALS + 2.3) * line)
        for plot in self.plots:
            plot.getAxis("left").setWidth(4 * line)

    def _draw(self) -> None:
        shown = self._lessons.on_screen
        if shown is None:
            self.set_hint("Analysing…")
        elif shown.frame is None or shown.target is None:
            self.set_hint("The lesson’s frame is silent, or its target isn’t in the bank.")
        else:
            self.set_hint("")
            self._draw_spectrum(shown, shown.target, shown.frame)
            self._draw_posteriors(shown, shown.frame)

    def _draw_spectrum(self, shown: OnScreen, target: int, index: int) -> None:
        colours, band, line = self.theme.colours, shown.result.frames.band, line_height()
        frame, x = capped_frame(shown.result, target, index), np.arange(band.low, band.high) + 0.5
        own, other = self._scoring.palette.telling_apart([shown.truth[0], shown.truth[-1]])
        self._model.setData(x, frame.means, pen=pg.mkPen(own, width=line / 5), antialias=True)
        self._frame.setData(x, frame.levels, pen=pg.mkPen(colours.text, width=line / 11), antialias=True)
        self.crosses.setData(x[frame.capped], frame.levels[frame.capped], brush=colours.bad, size=0.65 * line)
        key = [
            ("━ the frame", colours.text),
            (f"━ {short(shown.truth[0])}’s model", own),
            *[(f"█ {short(shown.truth[-1])} is louder", other)] * bool(shown.mix),
            (f"✕ {frame.capped.sum()} capped", colours.bad),
        ]
        self.write_key(self.key, key)
        # From the frame alone, so that the axis stays put while λ moves.
        low, high = float(frame.levels.min()) - 3 * _MARGIN_DB, float(frame.levels.max()) + _MARGIN_DB
        top = low + (high - low) / (1 - self.share_of_height(self.key))
        self._spectrum.setRange(xRange=(band.low, band.high), yRange=(low, top), padding=0)
        masked = np.zeros(len(band), bool)
        if shown.mix:
            masked = masked_channels(shown.result, shown.mix.source_cochleograms, index)
        shade = np.zeros((len(band), 1, 4), np.uint8)
        shade[masked] = pictures.rgba(other, _MASKED_ALPHA)
        self._masked.put(shade, (band.low, band.high), (low, high))

    def _draw_posteriors(self, shown: OnScreen, index: int) -> None:
        result = shown.result
        leaders = np.argsort(-result.posteriors[index], kind="stable")[:_RIVALS]
        self.leaders = [result.names[speaker] for speaker in leaders]
        self._bars.setOpts(
            y=np.arange(len(leaders)),
            width=result.posteriors[index, leaders],
            brushes=[self._scoring.palette[name] for name in self.leaders],
            pen=pg.mkPen(None),
        )
        labels = [("✓ " if name in shown.truth else "") + short(name, 8) for name in self.leaders]
        set_ticks(self._posterior, "left", list(enumerate(labels)))
