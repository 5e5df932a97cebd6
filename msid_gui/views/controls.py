"""The sliders for λ, γ and the gains, with the rest folded away under them."""

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QMenu, QSizePolicy, QSpinBox, QWidget

from msid_core import limits
from msid_core.parameters import MIN_CANDIDATES, VERDICT_BIASES
from msid_gui.model.layouts import Layouts
from msid_gui.model.sliders import Sliders
from msid_gui.theme import Theme
from msid_gui.views.parameter_sliders import GainsSlider, value_slider
from msid_gui.views.parts import STRETCH, Line, Redraw, column, described, holder, label, row, tooltip
from msid_gui.views.pills import Pill, menu_pill

_MORE = "more sliders"
_GAP = 18


class EffectLine(Line):
    """What the last move of a slider changed."""

    def __init__(self, sliders: Sliders) -> None:
        super().__init__()
        self._sliders = sliders
        Redraw(self, self._draw, sliders.effects.changed, sliders.tracks_changed)

    def _draw(self) -> None:
        effect = self._sliders.effects.text
        if (text := effect or self._sliders.remark) != self.text():
            self.setForegroundRole(QPalette.ColorRole.Link if effect else QPalette.ColorRole.PlaceholderText)
            self.setText(text)
            self.setToolTip(tooltip(text) if text else "")


class Controls(QWidget):
    def __init__(self, sliders: Sliders, layouts: Layouts, theme: Theme, presets: QMenu) -> None:
        super().__init__()
        self._sliders = sliders
        self._layouts = layouts
        self.lambda_ = value_slider(sliders, theme, "lambda_")
        self.gamma = value_slider(sliders, theme, "gamma")
        self.gains = GainsSlider(sliders, theme)
        self.second_talker = value_slider(sliders, theme, "second_talker_bias")
        self.stranger = value_slider(sliders, theme, "unknown_bias")
        self.candidates = QSpinBox(minimum=MIN_CANDIDATES, maximum=limits.MAX_SPEAKERS)
        self.candidates.setKeyboardTracking(False)
        described(self.candidates, "Candidates", "How many of stage one’s best speakers go on to stage two.")
        self.candidates.valueChanged.connect(lambda count: sliders.set("candidates", count))
        candidates = holder(column(row(label("Candidates"), STRETCH, self.candidates), STRETCH))
        self._folded = _in_thirds(self.second_talker, self.stranger, candidates)

        self.more = Pill("▸ More", lambda: layouts.toggle(_MORE), "The readiness sliders and the number of candidates")
        self.effect = EffectLine(sliders)
        self.undo = Pill("Undo setting", sliders.history.undo, "Take back the last change of a parameter (Ctrl+Alt+Z)")
        reset = Pill("Reset", sliders.reset, "Put every slider back to its default (Ctrl+0)")
        self.presets = menu_pill("Presets ▾", presets, "Named settings")
        self.preset_menu = presets
        buttons = row(self.more, self.effect, self.undo, reset, self.presets, grow=self.effect)
        # The window's bottom edge stays put, so a fold that opens above the buttons leaves them under the pointer.
        layout = column(_in_thirds(self.lambda_, self.gamma, self.gains), self._folded, buttons, spacing=4)
        layout.setContentsMargins(8, 0, 8, 0)
        self.setLayout(layout)
        Redraw(self, self._draw_fold, layouts.changed)
        Redraw(self, self._draw, sliders.moved, sliders.history.changed)

    def _draw_fold(self) -> None:
        is_open = self._layouts.is_open(_MORE)
        self._folded.setVisible(is_open)
        self.more.setText("▴ Less" if is_open else "▸ More")

    def _draw(self) -> None:
        sliders = self._sliders
        self.undo.setEnabled(bool(sliders.history.done))
        for field, slider in zip(VERDICT_BIASES, (self.second_talker, self.stranger), strict=True):
            slider.setEnabled(bool(sliders.methods_of(field)))
        self.candidates.blockSignals(True)
        self.candidates.setValue(sliders.parameters.candidates)
        self.candidates.blockSignals(False)


def _in_thirds(*parts: QWidget) -> QWidget:
    layout = row(*parts, spacing=_GAP)
    for part in parts:
        part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        layout.setStretchFactor(part, 1)
    return holder(layout)
