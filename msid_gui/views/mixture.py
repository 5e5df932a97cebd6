"""The waveform, who spoke when, the cochleogram with its credible frames, and confidence against γ."""

import math
from collections.abc import Collection

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from msid_core.explain import pictures
from msid_core.sound.channels import CHANNELS, FRAMES_PER_SECOND, Band
from msid_core.sound.cochleogram import outline as outline_of
from msid_gui.model.parameter_history import ParameterHistory
from msid_gui.model.scales import GAMMAS
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.timeline import TimelineModel
from msid_gui.theme import Theme, faded
from msid_gui.views import pixels
from msid_gui.views.level_scale import LevelScale
from msid_gui.views.parts import Redraw, described, scaled_font
from msid_gui.views.plots import Picture
from msid_gui.views.time_plots import STREAM_SECONDS, TimeAxis, TimePlots, TimeRow
from msid_gui.views.turn_strip import TurnStrip

_COLUMNS = 1500
_QUIETEST_STREAM_DB = -65.0
_FIRST_TO_GO = ("waveform", "turns", "posteriors")
_GAMMA_HEIGHTS = pictures.log_odds_height(GAMMAS)


class MixtureView(TimePlots):
    def __init__(
        self, axis: TimeAxis, scoring: ScoringModel, timeline: TimelineModel, history: ParameterHistory, theme: Theme
    ) -> None:
        super().__init__(axis, theme)
        self._scoring, self._timeline, self._history = scoring, timeline, history
        described(self, "Mixture plots")
        self.setToolTip("")
        self.parts = {
            "waveform": self._add_strip("Wave", 2.2, (-1, 1)),
            "turns": self._add_strip("Who", 2, (0, 1)),
            "credible frames": self._add_strip("Credible", 1, (0, 1)),
        }
        """The rows around the cochleogram, by the names that lessons use."""
        self.waveform = self.parts["waveform"].add(self.shaded())
        self.turn_strip = self.parts["turns"].add(TurnStrip())
        self.ribbon = self.parts["credible frames"].add(Picture())
        self.frequency, self.cochleogram = self.add_frequency_row(76, "Frequency (Hz)")
        self.tint = self.frequency.add(Picture())
        self.parts["posteriors"] = posteriors = self.add_row("Posterior", 24, (0, 1), pictures.POSTERIOR_TICKS)
        self.confidence = posteriors.add(Picture())
        self.gamma_line = pg.InfiniteLine(angle=0, movable=True, bounds=(0, _GAMMA_HEIGHTS[-1]), label="γ")
        self.gamma_line.label.setPosition(0.985)
        self.gamma_line.setCursor(Qt.CursorShape.SizeVerCursor)
        self.gamma_line.setZValue(10)
        self.gamma_line.sigDragged.connect(self._drag_gamma)
        self.gamma_line.sigPositionChangeFinished.connect(self._drop_gamma)
        posteriors.plot.addItem(self.gamma_line)

        self.optional_rows = [self.parts[name] for name in _FIRST_TO_GO]
        self._scale = LevelScale(self, self.frequency, axis.focus)

        self._level: float | None = None
        axis.source.changed.connect(self._forget_level)
        sound = axis.source.changed, axis.source.grew, axis.focus.visible_changed
        Redraw(self, self._draw_sound, *sound)
        Redraw(self, self._draw_frames, scoring.stage_one_changed, axis.focus.choice_changed)
        Redraw(self, self._draw_turns, timeline.changed, scoring.stage_one_changed, scoring.result_changed)
        # With frames on show, the line moves when they do, which saves a repaint.
        Redraw(self, self._draw_gamma, scoring.stage_one_changed)
        Redraw(self, lambda: None if scoring.stage_one else self._draw_gamma(), scoring.parameters_changed)

    def _add_strip(self, name: str, lines: float, y_range: tuple[float, float]) -> TimeRow:
        strip = self.add_row("", 0, y_range, [(sum(y_range) / 2, name)])
        strip.lines = lines
        strip.plot.getAxis("left").setStyle(tickLength=0, hideOverlappingLabels=False)
        return strip

    def show_parts(self, names: Collection[str]) -> None:
        for name, row in self.parts.items():
            row.is_wanted = name in names
        self.share_height()

    def restyle(self) -> None:
        super().restyle()
        colours = self.theme.colours
        self._scale.restyle()
        self.gamma_line.setPen(colours.text, style=Qt.PenStyle.DashLine)
        self.gamma_line.setHoverPen(colours.accent, width=3)
        self.gamma_line.label.setColor(colours.text)
        self.gamma_line.label.setFont(scaled_font(1))
        self.gamma_line.label.textItem.document().setDocumentMargin(1)
        self.gamma_line.label.fill = pg.mkBrush(faded(colours.panel, 220))

    def _forget_level(self) -> None:
        self._level = None

    def _draw_turns(self) -> None:
        """Of a conversation, only the turns that the answer is about."""
        turns, result = self._timeline.value, self._scoring.result
        if self._timeline.is_conversation and (selection := self._source.selection):
            turns = turns.crop(*selection)
        is_explained = not self._source.stream and (result or not self._timeline.is_conversation)
        self.turn_strip.show_turns(turns.turns if is_explained else (), self._scoring.palette)

    def _drag_gamma(self) -> None:
        self._history.begin_drag()
        self._scoring.change(gamma=GAMMAS[int(np.abs(_GAMMA_HEIGHTS - self.gamma_line.value()).argmin())])

    def _drop_gamma(self) -> None:
        self._history.end_drag()
        self._draw_gamma()

    def _draw_gamma(self) -> None:
        height = float(pictures.log_odds_height(self._scoring.parameters.gamma))
        self.gamma_line.label.anchors = [(1, height < 0.5)] * 2
        self.gamma_line.setValue(height)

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
            image, outline, first, step = pictures.thinned(recording.frame_store, recording.outline, *frames, _COLUMNS)
            rate = recording.rate
            if len(image) * step < _COLUMNS:
                outline = outline_of(
                    recording.samples(*pictures.time_span(first, len(image))), self.width() * bool(len(image))
                )
            level = (
                pictures.display_level(recording.frame_store, Band.of_rate(rate))
                if self._level is None
                else self._level
            )
        else:
            return
        span = pictures.time_span(first, len(image) * step)
        self.cochleogram.show_levels(image - np.float32(level), span)
        self.waveform.put(pixels.waveform_shades(outline), span, (-1, 1))
        if not self._scoring.stage_one:
            self.show_band(Band.of_rate(rate), self.frequency)

    def _draw_frames(self) -> None:
        first, palette, lit = self._scoring.stage_one, self._scoring.palette, self._focus.speaker
        if first is None:
            for picture in (self.tint, self.ribbon, self.confidence):
                picture.put(None)
            return
        frames, band = first.frames, first.frames.band
        span = pictures.time_span(frames.start, len(frames.active))
        self.show_band(band, self.frequency)
        tint = pictures.credible_tint(first, palette, lit)[:, None] if lit else None
        self.tint.put(tint, span, (0, CHANNELS))
        self.ribbon.put(pixels.credible_strip(first, palette), span)
        self.confidence.put(pixels.confidence_bars(first, palette), span)
        if not self._source.stream and len(first.evidence) and frames.level != self._level:
            self._level = frames.level
            self._draw_sound()
