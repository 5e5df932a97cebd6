"""λ, γ and the gain set."""

import math
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QWidget

from msid_core.errors import ParameterError
from msid_core.explain import words
from msid_core.parameters import Parameters, format_gains, format_number, gain_range, parse_gains, parse_number
from msid_gui.model.derived import Explanations
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.theme import Theme, faded
from msid_gui.views.parts import Redraw, button, by_keyboard, column, described, label, row
from msid_gui.views.sliders import TextBox, ValueSlider

_LAMBDAS = (
    *(step / 4 for step in range(2, 40)),
    *(step / 2 for step in range(20, 30)),
    *range(15, 30),
    35,
    40,
    50,
    70,
    100,
    math.inf,
)
_GAMMAS = tuple(step / 100 for step in range(100))
_OFF = (0.0,)
_STRIP = " The strip below breaks where the answer changes; it is green where the answer is right."


class Controls(QWidget):
    def __init__(
        self, source: SourceModel, scoring: ScoringModel, explanations: Explanations, theme: Theme, presets: QMenu
    ) -> None:
        super().__init__()
        self._source, self._scoring, self._explanations = source, scoring, explanations
        self._theme = theme
        cap = "λ caps each channel’s squared distance from a model, so that channels of the other talker can’t veto it."
        credible = (
            "A frame is credible when one speaker’s posterior exceeds γ. Only credible frames rank the candidates."
        )
        gains = "Each model is tried at every gain in the set, since a talker may be the louder or the quieter."
        self.lambda_ = ValueSlider("λ", "Lambda", cap + _STRIP, _LAMBDAS)
        self.gamma = ValueSlider("γ", "Gamma", credible + _STRIP, _GAMMAS)
        self.lowest = ValueSlider("from", "Lowest gain", gains + _STRIP, range(-24, 1))
        self.highest = ValueSlider("to", "Highest gain", gains + _STRIP, range(19))
        self.use_gains = by_keyboard(described(QCheckBox("Gains"), "Gain compensation", gains))
        self.step = described(
            TextBox(3, lambda text: self._set_range(step=parse_number(text))), "Gain step", "dB between gains"
        )
        self.gain_list = described(
            TextBox(16, lambda text: scoring.change(gains=parse_gains(text))),
            "Gain list",
            "Type any gains in dB, or off.",
        )
        self.reset = button("Reset", self.reset_values, "Back to the paper’s λ, γ and gains")
        preset_button = by_keyboard(described(QPushButton("Presets"), "Presets", "Named settings"))
        preset_button.setObjectName("presets")
        preset_button.setMenu(presets)
        self._range = {"low": -9.0, "high": 6.0, "step": 3.0}
        self._last_gains = Parameters().gains

        first = row(self.lambda_, self.gamma, preset_button, self.reset)
        first.insertSpacing(1, 12)
        second = row(
            self.use_gains, self.lowest, self.highest, label("step"), self.step, label("="), self.gain_list, label("dB")
        )
        self.setLayout(column(first, second))
        self.lambda_.moved.connect(lambda value: scoring.change(lambda_=value))
        self.gamma.moved.connect(lambda value: scoring.change(gamma=value))
        self.lowest.moved.connect(lambda value: self._set_range(low=value))
        self.highest.moved.connect(lambda value: self._set_range(high=value))
        self.use_gains.clicked.connect(lambda on: scoring.change(gains=self._last_gains if on else _OFF))
        self._with_strips = {"lambda_": self.lambda_, "gamma": self.gamma, "low": self.lowest, "high": self.highest}
        explanations.strip_points = self._strip_points
        scoring.parameters_changed.connect(self._draw)
        self._draw()
        Redraw(self, self._draw_strips, explanations.strips.changed, theme.changed)

    def reset_values(self) -> None:
        self._scoring.set_parameters(Parameters(method=self._scoring.parameters.method))

    def _set_range(self, **changes: float) -> None:
        gains = gain_range(**self._range | changes)
        parameters = replace(self._scoring.parameters, gains=gains)
        self._range |= changes
        self._scoring.set_parameters(parameters)
        self._draw()

    def _draw(self) -> None:
        parameters, gains = self._scoring.parameters, self._scoring.parameters.gains
        if gains != _OFF:
            self._last_gains = gains
            if gains != gain_range(**self._range):
                step = (gains[0] - gains[-1]) / (len(gains) - 1) if len(gains) > 1 else self._range["step"]
                self._range = {"low": gains[-1], "high": gains[0], "step": step}
        self.lambda_.show_value(parameters.lambda_)
        self.gamma.show_value(parameters.gamma)
        self.lowest.show_value(self._range["low"])
        self.highest.show_value(self._range["high"])
        self.step.show_value(format_number(round(self._range["step"], 2)))
        self.gain_list.show_value(format_gains(gains))
        self.use_gains.setChecked(gains != _OFF)

    def _strip_points(self) -> dict[str, list[Parameters]]:
        now = self._scoring.parameters
        points = {
            "lambda_": [replace(now, lambda_=value) for value in self.lambda_.strip_values],
            "gamma": [replace(now, gamma=value) for value in self.gamma.strip_values],
        }
        for end in ("low", "high"):
            with suppress(ParameterError):
                points[end] = [
                    replace(now, gains=gain_range(**self._range | {end: value}))
                    for value in self._with_strips[end].strip_values
                ]
        return points

    def _draw_strips(self) -> None:
        strips = self._explanations.strips.get() or {}
        for name, slider in self._with_strips.items():
            answers = strips.get(name, [])
            changes = accumulate(
                answer != before for before, answer in zip(answers[:1] + answers, answers, strict=False)
            )
            slider.strip.show_cells([self._cell(answer, count) for answer, count in zip(answers, changes, strict=True)])

    def _cell(self, answer: tuple[str, ...], changes: int) -> tuple[str, QColor]:
        colours = self._theme.colours
        if (
            self._source.mixture
            and self._scoring.bank
            and self._source.mixture.is_right(answer, self._scoring.bank.names)
        ):
            return f"{words.pair_label(answer)} (right)", faded(colours.good, 200)
        return words.pair_label(answer), faded(colours.muted, 130 if changes % 2 else 60)
