"""One frame: its spectrum against the winning components, and its posteriors against γ."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from msid_core.explain import pictures
from msid_core.parameters import format_number
from msid_core.sound.channels import CHANNELS
from msid_gui.model.derived import Explanations
from msid_gui.model.focus import Focus
from msid_gui.model.scoring import ScoringModel
from msid_gui.theme import Theme, faded
from msid_gui.views.evidence import NEEDS_SPEECH
from msid_gui.views.parts import Redraw, described
from msid_gui.views.plots import Plots, set_ticks, short

_SHOWN_SPEAKERS = 4
_RANGE_DB = (-50, 22)


class Inspector(Plots):
    def __init__(self, scoring: ScoringModel, focus: Focus, explanations: Explanations, theme: Theme) -> None:
        super().__init__(theme)
        self._scoring, self._focus, self._explanations = scoring, focus, explanations
        described(self, "Frame inspector", "Point at a frame above, or step with the arrow keys.")
        self._spectrum = self.add_plot(0, 0, left="dB re speech", bottom="Frequency (Hz)")
        set_ticks(self._spectrum, "bottom", pictures.FREQUENCY_TICKS)
        set_ticks(self._spectrum, "left", [(level, format_number(level)) for level in (-40, -20, 0, 20)])
        self.maximum, self.first, self.second, self.frame = (self._spectrum.plot() for _ in range(4))
        self.capped = pg.ScatterPlotItem(symbol="x", size=8, pen=None)
        self._spectrum.addItem(self.capped)
        self.key = self.caption(self._spectrum)

        self._posterior = self.add_plot(0, 1, bottom="Posterior")
        self._posterior.setRange(xRange=(0, 1.05), yRange=(-0.5, _SHOWN_SPEAKERS - 0.5), padding=0)
        self._posterior.invertY()
        set_ticks(self._posterior, "bottom", [(0, "0"), (0.5, "0.5"), (1, "1")])
        self.bars, self._gamma = pg.BarGraphItem(x0=0, y=[0], width=[0], height=0.6), pg.InfiniteLine(label="γ")
        self._gamma.label.setPosition(0.85)
        self._posterior.addItem(self.bars)
        self._posterior.addItem(self._gamma)
        for column, stretch in enumerate((3, 1)):
            self.ci.layout.setColumnStretchFactor(column, stretch)
        Redraw(
            self,
            self._draw,
            explanations.fit.changed,
            focus.pointer_moved,
            theme.changed,
            self._spectrum.vb.sigResized,
        )

    def _draw(self) -> None:
        explained, pointer = self._explanations.fit.get(), self._focus.pointer
        if explained is None:
            self.set_hint(NEEDS_SPEECH)
            return
        result, fit, colours, palette = explained.result, explained.value, self.theme.colours, self._scoring.palette
        index = fit.frame_at(result, pointer)
        self.set_hint("This frame isn’t scored: it is silent, or outside the selection." if index is None else "")
        if index is None:
            return
        band, x = result.frames.band, np.arange(CHANNELS) + 0.5
        inside, features, capped = band.channels, result.evidence.features[index], fit.capped[index]
        self.maximum.setData(
            x[inside], fit.reconstruction[index, inside], pen=pg.mkPen(faded(colours.muted, 90), width=7)
        )
        pair_colours = palette.telling_apart(explained.names)
        for curve, means, colour in zip((self.first, self.second), fit.means[index], pair_colours, strict=True):
            curve.setData(x[inside], means[inside], pen=pg.mkPen(colour, width=2), antialias=True)
        self.frame.setData(x[inside], features[inside], pen=pg.mkPen(colours.text, width=1.3), antialias=True)
        self.capped.setData(x[capped], features[capped], brush=colours.bad)

        gains = (
            f"{short(name)} {format_number(gain)} dB"
            for name, gain in zip(explained.names, fit.gains[index], strict=True)
        )
        key = [
            (f"━ frame {result.frames.times[index]:.2f} s", colours.text),
            *((f"━ {text}", colour) for text, colour in zip(gains, pair_colours, strict=True)),
            ("▬ maximum", colours.muted),
            (f"✕ {capped.sum()} capped by λ", colours.bad),
        ]
        self.write_key(self.key, key)
        low, high = _RANGE_DB
        top = low + (high - low) / (1 - self.share_of_height(self.key))
        self._spectrum.setRange(xRange=(band.low, band.high), yRange=(low, top), padding=0)

        posteriors = result.posteriors[index]
        leaders = np.argsort(-posteriors)[:_SHOWN_SPEAKERS]
        names = [result.names[speaker] for speaker in leaders]
        self.bars.setOpts(
            y=np.arange(len(names)),
            width=posteriors[leaders],
            brushes=[palette[name] for name in names],
            pen=pg.mkPen(None),
        )
        set_ticks(self._posterior, "left", [(row, short(name)) for row, name in enumerate(names)])
        self._gamma.label.anchors = [(result.parameters.gamma > 0.5, 0.5)] * 2
        self._gamma.setValue(result.parameters.gamma)
        self._gamma.label.setColor(colours.text)
        self._gamma.setPen(colours.text, style=Qt.PenStyle.DashLine)
