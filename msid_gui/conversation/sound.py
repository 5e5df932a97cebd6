"""The waveform, the credible frames and the cochleogram, on the lanes' time axis."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QLinearGradient, QPainter, QPaintEvent, QPen

from msid_core.explain import pictures
from msid_core.explain.palette import NEUTRAL
from msid_core.parameters import format_number
from msid_core.sound.channels import CENTRES_HZ, FRAMES_PER_SECOND, Band
from msid_core.sound.recording import Recording
from msid_core.sound.stream import Recent
from msid_core.timelines.spans import Span
from msid_gui.conversation import sound_images
from msid_gui.conversation.gestures import Hit, Surface
from msid_gui.conversation.painting import PAD, RIGHT, Scale, write
from msid_gui.conversation.scene import TimelineScene
from msid_gui.model.credible_trail import CredibleTrail
from msid_gui.theme import faded
from msid_gui.views import pixels
from msid_gui.views.parts import Redraw, described
from msid_gui.views.time_plots import clock_to

_WAVE_SHARE = 0.3
_RIBBON_LINES = 1.3
_LOWEST_LINES = 6
_COLOUR_SCALE_LINES = 5.8
"""Its width."""
_QUIETEST_STREAM_DB = -65.0
_LEVEL_INERTIA = 0.95
"""The share of a stream's display level that each repaint keeps."""
_HANDLE_PIXELS = 7


class SoundRows(NamedTuple):
    wave: QRectF
    ribbon: QRectF
    cochleogram: QRectF


class _Images(NamedTuple):
    wave: QImage
    cochleogram: QImage
    span: Span


class SoundView(Surface):
    def __init__(self, scene: TimelineScene, *, has_waveform: bool) -> None:
        super().__init__(scene)
        described(self, "Waveform and cochleogram" if has_waveform else "Cochleogram")
        self._has_waveform = has_waveform
        self._trail = CredibleTrail()
        self._ribbon = QImage()
        self._images: _Images | None = None
        self._drawn_for: object = None
        self._gauged_for: object = None
        self._level = _QUIETEST_STREAM_DB
        self._tallest = 0.0
        self.setMinimumHeight(_LOWEST_LINES * self.fontMetrics().height())
        changes = scene.scoring.stage_one_changed, scene.timeline.changed, scene.theme.changed
        Redraw(self, self._follow_frames, *changes)
        Redraw(self, self.update, scene.focus.contrast_changed)

    @property
    def _sound(self) -> Recording | Recent | None:
        return self.scene.source.stream or self.scene.source.recording

    @property
    def rows(self) -> SoundRows:
        wave = QRectF(0, 0, self.width(), round(_WAVE_SHARE * self.height()) * self._has_waveform)
        ribbon = QRectF(0, wave.bottom(), self.width(), round(_RIBBON_LINES * self.fontMetrics().height()))
        return SoundRows(wave, ribbon, QRectF(0, ribbon.bottom(), self.width(), self.height() - ribbon.bottom()))

    def hit(self, point: QPointF) -> Hit:
        """Only the chosen turn shows here, and only its edges can be taken hold of."""
        hit = self.nearest(point, self._editor.chosen_turns[-1:])
        return Hit(point) if hit.edge is None else hit

    def click(self, hit: Hit, seconds: float) -> None:
        """Inside the chosen turn it stays chosen, so that it can be split where the waveform shows a gap."""
        if (turn := self._editor.chosen) and turn.start <= seconds <= turn.stop:
            self.scene.playback.stop()
            self.scene.playback.start_at(seconds)
        else:
            super().click(Hit(hit.point), seconds)

    def describe(self, point: QPointF) -> str:
        sound, rows, scale = self._sound, self.rows, self.scene.scale
        if rows.ribbon.contains(point):
            return "In colour: credible for someone who has a turn then. Grey: credible for someone else."
        if not isinstance(sound, Recording) or point.x() < scale.left:
            return ""
        seconds, band = scale.seconds(point.x()), Band.of_rate(sound.rate)
        frame = round(seconds * FRAMES_PER_SECOND) - 1
        if not (rows.cochleogram.contains(point) and 0 <= frame < len(sound.outline)):
            return clock_to(seconds, 3)
        channel = min(int(len(band) * (self.height() - point.y()) / rows.cochleogram.height()), len(band) - 1)
        level = format_number(round(float(sound.frame_store[frame : frame + 1][0, channel]) - self._level))
        return f"{clock_to(seconds, 3)}  ·  {CENTRES_HZ[channel]:.0f} Hz  ·  {level} dB"

    def _follow_frames(self) -> None:
        scene, stage = self.scene, self.scene.scoring.stage_one
        if not (stage and scene.source.stream):
            self._trail = CredibleTrail()
        if stage:
            self._trail.add(stage)
        colours = self._trail.colours(scene.timeline.value, scene.scoring.palette, NEUTRAL)
        self._ribbon = sound_images.ribbon_image(colours)
        self.update()

    def _gauge(self, sound: Recording | Recent) -> None:
        """One scale for a whole recording, so that a pause doesn't look like speech when it fills the view."""
        if self._gauged_for == (state := (sound, len(sound.outline))):
            return
        self._gauged_for = state
        level = pictures.display_level(sound_images.frames_of(sound), Band.of_rate(sound.rate))
        if isinstance(sound, Recent):
            level = _LEVEL_INERTIA * self._level + (1 - _LEVEL_INERTIA) * max(level, _QUIETEST_STREAM_DB)
        self._level = level
        self._tallest = sound_images.tallest_sample(sound.outline) if self._has_waveform else 0

    def _images_of(self, sound: Recording | Recent, scale: Scale, rows: SoundRows) -> _Images | None:
        """Kept while only the cursor, the selection or the turns change."""
        colours, range_db = self.scene.theme.colours, self.scene.focus.range_db
        if self._drawn_for != (state := (sound, len(sound.outline), scale, rows, colours, range_db)):
            self._drawn_for, self._images = state, None
            self._gauge(sound)
            cochleogram, outline, span = sound_images.columns_in(sound, scale)
            if len(cochleogram):
                height = max(round(rows.wave.height()) - 2 * PAD, 1)
                brightness = pixels.brightness(cochleogram, self._level, range_db)
                self._images = _Images(
                    sound_images.waveform_stencil(outline, self._tallest, height, colours.panel),
                    sound_images.shaded(brightness, colours.panel, colours.text),
                    span,
                )
        return self._images

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, scale, rows, sound = self.scene.theme.colours, self.scene.scale, self.rows, self._sound
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.panel))
            if not sound:
                return
            self._draw_titles(painter, scale, rows, Band.of_rate(sound.rate))
            painter.setClipRect(QRectF(scale.left, 0, scale.width, self.height()))
            self._draw_ribbon(painter, scale, rows.ribbon)
            if images := self._images_of(sound, scale, rows):
                if self._has_waveform:
                    self._draw_wave(painter, scale, images, rows.wave.adjusted(0, PAD, 0, -PAD))
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, isinstance(sound, Recording))
                painter.drawImage(scale.whole_box(*images.span, rows.cochleogram), images.cochleogram)
            self.scene.draw_selection(painter, scale, self.height())
            self._draw_edges(painter, scale, rows.wave)
            self.scene.draw_cursor(painter, scale, self.height())

    def _draw_wave(self, painter: QPainter, scale: Scale, images: _Images, row: QRectF) -> None:
        """In the colour of whoever talks, so that speech without a turn stands out. An overlap has two halves."""
        box, lanes = scale.whole_box(*images.span, row).toRect(), self._editor.lanes
        painter.save()
        painter.setClipRect(box, Qt.ClipOperation.IntersectClip)
        painter.fillRect(box, QColor(self.scene.theme.colours.text))
        for part, order in ((row, lanes), (row.adjusted(0, 0, 0, -row.height() / 2), reversed(lanes))):
            for lane in order:
                scale.fill(painter, lane.spans, part, QColor(self.scene.scoring.palette[lane.speaker]))
        painter.drawImage(box, images.wave)
        painter.restore()

    def _draw_ribbon(self, painter: QPainter, scale: Scale, row: QRectF) -> None:
        if not self._ribbon.isNull():
            span = pictures.time_span(self._trail.start, self._ribbon.width())
            painter.drawImage(scale.whole_box(*span, row.adjusted(0, 4, 0, -5)), self._ribbon)
        elif self._editor.lanes and not (self.scene.source.stream or self.scene.source.selection):
            box = QRectF(scale.left + PAD, row.top(), scale.width - 2 * PAD, row.height())
            write(painter, box, "Shown for the turn or stretch that you choose", self.scene.theme.colours.muted)

    def _draw_edges(self, painter: QPainter, scale: Scale, wave: QRectF) -> None:
        if not (turn := self._editor.preview or self._editor.chosen):
            return
        colours, length = self.scene.theme.colours, min(1.4 * self.fontMetrics().height(), wave.height())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colours.panel), 1))
        painter.setBrush(QColor(colours.accent))
        for x in (round(scale.x(edge)) for edge in (turn.start, turn.stop) if scale.start <= edge <= scale.stop):
            painter.fillRect(QRectF(x - 1, 0, 2, self.height()), faded(colours.accent, 220))
            painter.drawRoundedRect(QRectF(x - _HANDLE_PIXELS / 2, 0, _HANDLE_PIXELS, length), 3, 3)

    def _draw_titles(self, painter: QPainter, scale: Scale, rows: SoundRows, band: Band) -> None:
        colours, line = self.scene.theme.colours, self.fontMetrics().height()
        painter.fillRect(QRectF(scale.left - 1, 0, 1, self.height()), QColor(colours.line))
        for title, row in zip(("Waveform", "Credible frames", "Cochleogram"), rows, strict=True):
            if row.height():
                painter.fillRect(QRectF(0, row.bottom() - 1, self.width(), 1), QColor(colours.line))
                box = QRectF(PAD, row.top(), scale.left - 2 * PAD, min(row.height(), rows.ribbon.height() + 2))
                write(painter, box, title, colours.muted)
        row = rows.cochleogram
        free_above = row.bottom()
        for channel, hertz in pictures.FREQUENCY_TICKS:
            y = round(row.bottom() - row.height() * channel / len(band))
            if row.top() + 1.7 * line <= y <= free_above - line / 2:
                painter.fillRect(QRectF(scale.left - 4, y, 3, 1), QColor(colours.muted))
                write(painter, QRectF(0, y - line / 2, scale.left - 7, line), f"{hertz} Hz", colours.muted, RIGHT)
                free_above = y - line / 2
        if row.height() > 4 * line:
            self._draw_colour_scale(painter, QRectF(PAD, row.top() + 1.6 * line, _COLOUR_SCALE_LINES * line, line / 2))

    def _draw_colour_scale(self, painter: QPainter, bar: QRectF) -> None:
        colours, (low, high) = self.scene.theme.colours, self.scene.focus.range_db
        ramp = QLinearGradient(bar.topLeft(), bar.topRight())
        ramp.setStops([(0, QColor(colours.panel)), (1, QColor(colours.text))])
        painter.fillRect(bar, ramp)
        painter.setPen(QColor(colours.line))
        painter.drawRect(bar)
        below = QRectF(bar.left(), bar.bottom() + 1, bar.width(), self.fontMetrics().height())
        write(painter, below, format_number(low), colours.muted)
        write(painter, below, f"{high:g} dB", colours.muted, RIGHT)
