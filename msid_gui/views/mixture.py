"""The waveform, who spoke when, the cochleogram with its credible frames, and confidence against γ."""

import math

import pyqtgraph as pg
from PySide6.QtCore import Qt

from msid_core.explain import pictures
from msid_core.explain.palette import DISPLAY_RANGE_DB
from msid_core.sound.channels import CHANNELS, FRAMES_PER_SECOND, Band
from msid_core.sound.cochleogram import outline as outline_of
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.timeline import TimelineModel
from msid_gui.theme import Theme, faded
from msid_gui.views import pixels
from msid_gui.views.parts import Redraw, described
from msid_gui.views.plots import Picture, set_ticks
from msid_gui.views.time_plots import STREAM_SECONDS, TimeAxis, TimePlots
from msid_gui.views.turn_strip import TurnStrip

_COLUMNS = 1500
_RIBBON_CHANNELS = 8
_QUIETEST_STREAM_DB = -65.0
_HIGHEST_GAMMA = 0.99


class MixtureView(TimePlots):
    def __init__(self, axis: TimeAxis, scoring: ScoringModel, timeline: TimelineModel, theme: Theme) -> None:
        super().__init__(axis, theme)
        self._scoring, self._timeline = scoring, timeline
        described(self, "Mixture plots")
        self.setToolTip("")
        self.waveform = self.add_row("Wave", 14, (-1, 1), []).add(self.shaded())
        self.turn_strip = self.add_row("Who", 0, (0, 1), []).add(TurnStrip())
        self._frequency, self.cochleogram = self.add_frequency_row(60, "Frequency (Hz)")
        self.tint, self.ribbon = self._frequency.add(Picture()), self._frequency.add(Picture())
        confidence = self.add_row("Posterior", 20, (0, 1.04), [(0, "0"), (0.5, "0.5"), (1, "1")], is_last=True)
        self.confidence = confidence.add(Picture())
        self.gamma_line = pg.InfiniteLine(angle=0, movable=True, bounds=(0, _HIGHEST_GAMMA), label="γ")
        self.gamma_line.label.setPosition(0.02)
        self.gamma_line.setCursor(Qt.CursorShape.SizeVerCursor)
        self.gamma_line.setZValue(10)
        self.gamma_line.sigDragged.connect(lambda line: scoring.change(gamma=round(line.value(), 2)))
        confidence.plot.addItem(self.gamma_line)

        self._scale = self.add_plot(2, 1)
        self._scale.showAxes((False, False, True, False), showValues=(False, False, True, False))
        self._scale.setRange(xRange=(0, 1), yRange=DISPLAY_RANGE_DB, padding=0)
        self._scale.addItem(ramp := self.shaded())
        ramp.put(pixels.RAMP, y=DISPLAY_RANGE_DB)
        set_ticks(self._scale, "right", [(-30, "−30"), (-20, "−20"), (-10, "−10"), (0, "0"), (10, "10")])
        self._scale.getAxis("right").setStyle(tickLength=3)

        self._frequency.plot.heightChanged.connect(
            lambda: self._scale.setFixedHeight(self._frequency.plot.maximumHeight())
        )
        self._level: float | None = None
        axis.source.changed.connect(self._forget_level)
        sound = axis.source.changed, axis.source.grew, axis.focus.visible_changed
        Redraw(self, self._draw_sound, *sound)
        Redraw(self, self._draw_frames, scoring.stage_one_changed, axis.focus.choice_changed)
        Redraw(self, self._draw_turns, timeline.changed, scoring.stage_one_changed)
        # With frames on show, the line moves when they do, which saves a repaint.
        Redraw(self, self._draw_gamma, scoring.stage_one_changed)
        Redraw(self, lambda: None if scoring.stage_one else self._draw_gamma(), scoring.parameters_changed)

    def restyle(self) -> None:
        super().restyle()
        colours, line = self.theme.colours, self.fontMetrics().height()

        self._scale.setFixedWidth(4 * line)
        self._scale.getAxis("right").setWidth(3.2 * line)
        self.style_axis(self._scale.getAxis("right"), "dB re speech")
        self.gamma_line.setPen(colours.text, style=Qt.PenStyle.DashLine)
        self.gamma_line.setHoverPen(colours.accent, width=3)
        self.gamma_line.label.setColor(colours.text)
        self.gamma_line.label.setFont(self.font())
        self.gamma_line.label.anchors = [(0.5, 0), (0.5, 0)]
        self.gamma_line.label.fill = pg.mkBrush(faded(colours.panel, 220))

    def _forget_level(self) -> None:
        self._level = None

    def _draw_turns(self) -> None:
        """A conversation and live sound have a timeline of their own, above the plots."""
        is_clip = not (self._timeline.is_conversation or self._source.stream)
        if is_clip != self.rows[1].plot.isVisible():
            self.show_row(self.rows[1], is_clip)
        self.turn_strip.show_turns(self._timeline.value.turns if is_clip else (), self._scoring.palette)

    def _draw_gamma(self) -> None:
        self.gamma_line.setValue(self._scoring.parameters.gamma)

    def _draw_sound(self) -> None:
        recording, stream = self._source.recording, self._source.stream
        self.set_hint("" if recording or stream else "Drop a recording here, or press R to record one.")
        if stream:
            image = stream.cochleogram[-STREAM_SECONDS * FRAMES_PER_SECOND :]
            first, step, rate, outline = (
                stream.frames_so_far - len(image),
                1,
                stream.rate,
                stream.outline[-len(image) :],
            )
            heard = max(pictures.display_level(image, Band.of_rate(rate)), _QUIETEST_STREAM_DB)
            level = self._level = heard if self._level is None else self._level + 0.1 * (heard - self._level)
        elif recording:
            start, stop = (seconds * FRAMES_PER_SECOND for seconds in self._focus.plotted)
            frames = math.floor(start) - 1, math.ceil(stop)
            image, outline, first, step = pictures.thinned(recording.cochleogram, recording.outline, *frames, _COLUMNS)
            rate = recording.rate
            if len(image) * step < _COLUMNS:
                outline = outline_of(
                    recording.samples(*pictures.time_span(first, len(image))), self.width() * bool(len(image))
                )
            level = (
                pictures.display_level(recording.cochleogram, Band.of_rate(rate))
                if self._level is None
                else self._level
            )
        else:
            return
        span = pictures.time_span(first, len(image) * step)
        self.cochleogram.put(pixels.brightness(image, level), span, (0, CHANNELS))
        self.waveform.put(pixels.waveform(outline), span, (-1, 1))
        if not self._scoring.stage_one:
            self.show_band(Band.of_rate(rate), self._frequency)

    def _draw_frames(self) -> None:
        first, palette, lit = self._scoring.stage_one, self._scoring.palette, self._focus.speaker
        if first is None:
            for picture in (self.tint, self.ribbon, self.confidence):
                picture.put(None)
            return
        frames, band = first.frames, first.frames.band
        span = pictures.time_span(frames.start, len(frames.active))
        self.show_band(band, self._frequency)
        # Everyone's colours at once would hide the cochleogram, so they keep to the ribbon.
        tint = pictures.credible_colours(first, palette, lit, tint=True)[:, None] if lit else None
        self.tint.put(tint, span, (0, CHANNELS))
        self.ribbon.put(
            pictures.credible_colours(first, palette, lit)[:, None], span, (band.high - _RIBBON_CHANNELS, band.high)
        )
        self.confidence.put(pixels.confidence_bars(first, palette, lit), span)
        if not self._source.stream and len(first.evidence) and frames.level != self._level:
            self._level = frames.level
            self._draw_sound()
