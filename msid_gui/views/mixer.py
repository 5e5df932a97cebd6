"""Two recordings and a TMR."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QWidget

from msid_gui.model.mixer import MixerModel, source_label
from msid_gui.theme import Theme
from msid_gui.views.parts import STRETCH, Redraw, button, choice, column, label, row
from msid_gui.views.sliders import ValueSlider

_SLIDERS = {
    "tmr_db": (
        "TMR",
        "TMR: target over masker (dB)",
        "Target-to-masker ratio: how much louder the target is than the masker.",
        [step / 2 for step in range(-48, 49)],
    ),
    "delay": (
        "Delay",
        "Delay of the masker (s)",
        "How long after the target the masker starts. A long delay makes two turns of the overlap.",
        [step / 10 for step in range(31)],
    ),
}


def mixer_slider(mixer: MixerModel, theme: Theme, field: str) -> ValueSlider:
    """For one field of the recipe."""
    slider = ValueSlider(theme, *_SLIDERS[field])
    slider.moved.connect(lambda value: mixer.change(**{field: value}))
    Redraw(slider, lambda: slider.show_value(getattr(mixer.recipe, field)), mixer.changed)
    return slider


class MixerPanel(QWidget):
    def __init__(
        self, mixer: MixerModel, theme: Theme, add_files: Callable[[], object], add_folder: Callable[[], object]
    ) -> None:
        super().__init__()
        self._mixer = mixer
        self.target, self.masker = choice("Target", []), choice("Masker", [])
        for box in (self.target, self.masker):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.activated.connect(self._choose)
        self.tmr, self.delay = (mixer_slider(mixer, theme, field) for field in _SLIDERS)
        adding = row(button("Add files…", add_files), button("Add folder…", add_folder))
        hint = (
            "Use sentences that weren’t enrolled. A file’s folder names its talker. Turn on Loop to listen as you drag."
        )
        items = (
            row(label("Target"), self.target, grow=self.target),
            row(label("Masker"), self.masker, grow=self.masker),
            *(self.tmr, self.delay, button("Mix", self._choose)),
        )
        self.setLayout(column(*items, adding, label(hint, muted=True, wrap=True), STRETCH, margin=6))
        Redraw(self, self._draw_choices, mixer.choices_changed)
        Redraw(self, self._draw_sources, mixer.changed)

    def _choose(self) -> None:
        choices = self._mixer.choices
        self._mixer.change(sources=(choices[self.target.currentIndex()], choices[self.masker.currentIndex()]))

    def _draw_choices(self) -> None:
        for box in (self.target, self.masker):
            box.clear()
            box.addItems([source_label(path) for path in self._mixer.choices])
        self._draw_sources()

    def _draw_sources(self) -> None:
        for box, path in zip((self.target, self.masker), self._mixer.recipe.sources, strict=True):
            box.setCurrentIndex(self._mixer.choices.index(path))
