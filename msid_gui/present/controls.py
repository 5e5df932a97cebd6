"""The sliders that a lesson talks about, beside Play and Show me."""

from functools import partial

from PySide6.QtWidgets import QWidget

from msid_core.methods.table import METHODS
from msid_gui.model.lesson_model import LessonModel
from msid_gui.model.mixer import MixerModel
from msid_gui.model.playback import Playback
from msid_gui.model.sliders import Sliders
from msid_gui.theme import Theme
from msid_gui.views.mixer import mixer_slider
from msid_gui.views.parameter_sliders import GainsSlider, value_slider
from msid_gui.views.parts import STRETCH, Redraw, button, holder, row
from msid_gui.views.pills import Pill, Segments
from msid_gui.views.track import Track


class LessonControls(QWidget):
    def __init__(
        self, lessons: LessonModel, sliders: Sliders, mixer: MixerModel, playback: Playback, theme: Theme
    ) -> None:
        super().__init__()
        self._lessons, self._sliders, self._mixer, self._theme = lessons, sliders, mixer, theme
        self.by_field: dict[str, QWidget] = {}
        self._slots = row(spacing=16)
        self._play = Pill("Play", playback.toggle, "Play or stop (Space)")
        self._show_me = button("Show me", lessons.make_change, "Make the change that the lesson asks for (Page Down)")
        slots = holder(self._slots)
        self.setLayout(row(slots, self._play, self._show_me, grow=slots, spacing=12))
        Redraw(self, self._draw, lessons.lesson_changed)
        Redraw(self, lambda: self._play.setChecked(playback.is_playing), playback.state_changed)

    def _draw(self) -> None:
        if lesson := self._lessons.lesson:
            for field in lesson.sliders:
                if field not in self.by_field:
                    self.by_field[field] = self._make(field)
                    self._slots.addWidget(self.by_field[field], 1)
            for field, slider in self.by_field.items():
                slider.setVisible(field in lesson.sliders)
            for track in self.findChildren(Track):
                track.set_plain("answer" not in lesson.panels)
            self._play.setVisible(lesson.has_sound)
            self._show_me.setVisible(lesson.has_change)

    def _make(self, field: str) -> QWidget:
        if field == "method":
            return holder(row(Segments([self._method_pill(name) for name in METHODS]), STRETCH))
        if field == "gains":
            return GainsSlider(self._sliders, self._theme)
        if hasattr(self._sliders.parameters, field):
            return value_slider(self._sliders, self._theme, field)
        return mixer_slider(self._mixer, self._theme, field)

    def _method_pill(self, name: str) -> Pill:
        sliders, method = self._sliders, METHODS[name]
        pill = Pill(method.title, partial(sliders.set, "method", name), method.summary, is_bold=True)
        Redraw(pill, lambda: pill.setChecked(sliders.parameters.method == name), sliders.moved)
        return pill
