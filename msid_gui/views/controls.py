"""The sliders: λ, γ and the gain set, and the two biases for a method that takes them."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout, QMenu, QPushButton, QWidget

from msid_core.errors import ParameterError
from msid_core.methods.table import BASELINE, METHODS
from msid_core.parameters import (
    MAX_BIAS,
    TUNABLE_FIELDS,
    MethodName,
    Parameters,
    format_gains,
    format_number,
    gain_range,
    parse_gains,
    parse_number,
)
from msid_gui.model.derived import Explanations, SliderPath
from msid_gui.model.effects import SliderEffects
from msid_gui.model.scoring import ScoringModel
from msid_gui.theme import Theme
from msid_gui.views.parts import Redraw, button, by_keyboard, column, described, label, row
from msid_gui.views.sliders import TextBox, ValueSlider

_LAMBDAS = (
    *(step / 4 for step in range(2, 40)),
    *(step / 2 for step in range(20, 30)),
    *range(15, 30),
    *(35, 40, 50, 70, 100, math.inf),
)
_GAMMAS = tuple(step / 100 for step in range(100))
_BIASES = tuple(step / 2 for step in range(-2 * int(MAX_BIAS), 2 * int(MAX_BIAS) + 1))
_OFF = (0.0,)
_GAINS = "Each model is tried at every gain in the set, since a talker may be the louder or the quieter."
_TRACK = " The track shows each method’s answer along the slider: ✓ right, ≈ right only as a best guess, ✗ wrong."
_SLIDERS = {
    "lambda_": (
        "Lambda",
        "λ: cap on what one channel costs",
        "λ caps each channel’s squared distance from a model, so that channels of the other talker can’t veto it.",
        _LAMBDAS,
    ),
    "gamma": (
        "Gamma",
        "γ: posterior that a frame needs",
        "A frame is credible when one speaker’s posterior exceeds γ. Only credible frames rank the candidates.",
        _GAMMAS,
    ),
    "low": ("Lowest gain", "Lowest gain tried (dB)", _GAINS, range(-24, 1)),
    "high": ("Highest gain", "Highest gain tried (dB)", _GAINS, range(19)),
    "second_talker_bias": (
        "Second talker bias",
        "Readiness to hear a second talker",
        "Log odds added for two talkers against one. Higher finds more quiet talkers, and invents more.",
        _BIASES,
    ),
    "unknown_bias": (
        "Unknown voice bias",
        "Readiness to hear a stranger",
        "Log odds added for a voice that isn’t enrolled. Higher misnames fewer strangers, and misses more members.",
        _BIASES,
    ),
}
_RANGE_ENDS = ("low", "high")


class Controls(QWidget):
    def __init__(
        self, scoring: ScoringModel, explanations: Explanations, effects: SliderEffects, theme: Theme, presets: QMenu
    ) -> None:
        super().__init__()
        self._scoring, self._explanations, self._effects = scoring, explanations, effects
        self.sliders = {
            key: ValueSlider(theme, name, meaning, explanation + _TRACK, values)
            for key, (name, meaning, explanation, values) in _SLIDERS.items()
        }
        self.lambda_, self.gamma, self.lowest, self.highest, self.second_talker, self.stranger = self.sliders.values()
        self.use_gains = by_keyboard(described(QCheckBox("Gains"), "Gain compensation", _GAINS))
        self.step = TextBox(2, lambda text: self._move("step", parse_number(text)))
        self.gain_list = TextBox(18, lambda text: scoring.change(gains=parse_gains(text)), takes_spaces=True)
        described(self.step, "Gain step", "dB between gains")
        described(self.gain_list, "Gain list", "Type any gains in dB, or off.")
        self.reset = button("Reset", self.reset_values, "Put every slider back to its default")
        preset_button = by_keyboard(described(QPushButton("Presets"), "Presets", "Named settings"))
        preset_button.setObjectName("presets")
        preset_button.setMenu(presets)
        for each in (preset_button, self.reset):
            each.setMinimumWidth(40)
        self._range = {"low": -9.0, "high": 6.0, "step": 3.0}
        self._last_gains = Parameters().gains
        self._last_end, self._method = "low", scoring.parameters.method

        self._grid = grid = QGridLayout(self)
        grid.setContentsMargins(8, 0, 8, 2)
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(4)
        places = (0, 1), (0, 2), (1, 1), (1, 2), (0, 0), (1, 0)
        for (key, slider), place in zip(self.sliders.items(), places, strict=True):
            grid.addWidget(slider, *place)
            grid.setColumnStretch(place[1], 1)
            slider.moved.connect(partial(self._move, key))
        gains = row(self.use_gains, None, label("step"), self.step)
        grid.addLayout(column(row(preset_button, self.reset), None, gains, self.gain_list, spacing=3), 0, 3, 2, 1)
        self.use_gains.clicked.connect(lambda on: scoring.change(gains=self._last_gains if on else _OFF))
        explanations.slider_paths = self._paths
        for signal in (scoring.parameters_changed, scoring.bank_changed):
            signal.connect(self._draw)
        self._draw()
        Redraw(self, self._draw_tracks, explanations.strips.changed, scoring.bank_changed)
        Redraw(self, self._draw_effect, effects.changed)

    def reset_values(self) -> None:
        self._scoring.change(**{name: getattr(Parameters, name) for name in TUNABLE_FIELDS})

    def _at(self, key: str, value: float) -> Parameters:
        """The parameters with one slider, or the gain step, moved."""
        now = self._scoring.parameters
        if key in self._range:
            return replace(now, gains=gain_range(**self._range | {key: value}))
        return replace(now, **{key: value})  # type: ignore[arg-type]

    def _move(self, key: str, value: float) -> None:
        parameters = self._at(key, value)
        if key in self._range:
            self._range[key], self._last_end = value, key if key in _RANGE_ENDS else self._last_end
        if parameters == self._scoring.parameters:
            self._draw()
        self._scoring.set_parameters(parameters)

    def _methods_of(self, key: str) -> list[MethodName]:
        """Those on show whose answer the slider can change."""
        field = "gains" if key in _RANGE_ENDS else key
        return [name for name in dict.fromkeys([BASELINE.name, self._method]) if field in METHODS[name].parameters]

    def _draw(self) -> None:
        parameters, gains = self._scoring.parameters, self._scoring.parameters.gains
        self._method = self._scoring.effective_parameters.method
        if gains != _OFF:
            self._last_gains = gains
            if gains != gain_range(**self._range):
                step = (gains[0] - gains[-1]) / (len(gains) - 1) if len(gains) > 1 else self._range["step"]
                self._range = {"low": gains[-1], "high": gains[0], "step": step}
        for key, slider in self.sliders.items():
            slider.show_value(self._range[key] if key in _RANGE_ENDS else getattr(parameters, key))
            slider.setVisible(bool(self._methods_of(key)))
        self._grid.setColumnStretch(0, int(not self.stranger.isHidden()))
        self.step.show_value(format_number(round(self._range["step"], 2)))
        self.gain_list.show_value(format_gains(gains))
        self.use_gains.setChecked(gains != _OFF)

    def _paths(self) -> dict[str, SliderPath]:
        paths = {}
        for key, slider in self.sliders.items():
            if methods := self._methods_of(key):
                with suppress(ParameterError):
                    settings = [self._at(key, value) for value in slider.values]
                    paths[key] = SliderPath(settings, slider.slider.value(), methods)
        return paths

    def _draw_tracks(self) -> None:
        strips = self._explanations.strips.get() or {}
        for key, slider in self.sliders.items():
            lanes = strips.get(key, {})
            slider.slider.show_lanes({method: lanes.get(method, []) for method in self._methods_of(key)})

    def _draw_effect(self) -> None:
        moved = self._last_end if self._effects.field == "gains" else self._effects.field
        for key, slider in self.sliders.items():
            slider.show_effect(self._effects.text if key == moved else "")
