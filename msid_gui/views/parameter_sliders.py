"""A slider for each of the method's parameters."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from msid_core.parameters import format_gains, parse_gains
from msid_gui.model.sliders import Sliders
from msid_gui.theme import Theme
from msid_gui.views.parts import Redraw, column, described, label, row
from msid_gui.views.sliders import TextBox, ValueSlider
from msid_gui.views.track import RangeTrack, Track

_MOVING_KEYS = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down)
_TRACK = " The track shows each method’s answer along the slider: ✓ right, ≈ right only as a best guess, ✗ wrong."
_GAINS = (
    "Each model is tried at every gain between the handles, since a talker may be the louder or the quieter. "
    "← and → move the lowest gain, and with Shift the highest."
)
_WORDS = {
    "lambda_": (
        "Lambda",
        "λ: cap on a channel’s cost",
        "λ caps each channel’s squared distance from a model, so that channels of the other talker can’t veto it.",
    ),
    "gamma": (
        "Gamma",
        "γ: posterior needed",
        "A frame is credible when one speaker’s posterior exceeds γ. Only credible frames rank the candidates. "
        "The scale is in log odds.",
    ),
    "second_talker_bias": (
        "Second talker bias",
        "Readiness for a second talker",
        "Log odds added for two talkers against one. Higher finds more quiet talkers, and invents more.",
    ),
    "unknown_bias": (
        "Unknown voice bias",
        "Readiness for a stranger",
        "Log odds added for a voice that isn’t enrolled. Higher misnames fewer strangers, and misses more members.",
    ),
}


class GainsSlider(QWidget):
    """The range and the list are both drawn from the gain set alone."""

    def __init__(self, sliders: Sliders, theme: Theme) -> None:
        super().__init__()
        self._sliders = sliders
        self.slider = described(RangeTrack(theme), "Gains", _GAINS + _TRACK)
        self.slider.range_moved.connect(sliders.set_gain_ends)
        self.box = TextBox(None, lambda text: sliders.set("gains", parse_gains(text)), takes_spaces=True)
        described(self.box, "Gain list", "Type any gains in dB, or off.").after = self.slider
        self.setLayout(column(row(label("Gains (dB)"), self.box, grow=self.box), self.slider, spacing=2))
        Redraw(self, self._draw, sliders.moved)
        _Link(self.slider, sliders, "gains")

    def _draw(self) -> None:
        self.slider.show_range(len(self._sliders.values("gains")), *self._sliders.gain_ends)
        self.box.show_value(format_gains(self._sliders.parameters.gains))


def value_slider(sliders: Sliders, theme: Theme, field: str) -> ValueSlider:
    name, meaning, explanation = _WORDS[field]
    made = ValueSlider(theme, name, meaning, explanation + _TRACK, sliders.values(field))
    made.moved.connect(partial(sliders.set, field))
    Redraw(made, lambda: made.show_value(getattr(sliders.parameters, field)), sliders.moved)
    _Link(made.slider, sliders, field)
    return made


class _Link(QObject):
    """Gives a track its lanes while it is in view, and ties its drags and the Undo key to the parameters' history."""

    def __init__(self, track: Track, sliders: Sliders, field: str) -> None:
        super().__init__(track)
        self._sliders = sliders
        self._field = field
        track.installEventFilter(self)
        track.sliderPressed.connect(sliders.history.begin_drag)
        track.sliderReleased.connect(sliders.history.end_drag)
        Redraw(track, lambda: track.show_lanes(sliders.lanes(field)), sliders.tracks_changed, sliders.moved)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide):
            self._sliders.watch(self, self._field if event.type() == QEvent.Type.Show else None)
        elif event.type() == QEvent.Type.FocusOut:
            self._sliders.history.end_drag()
        return isinstance(event, QKeyEvent) and self._take_key(event)

    def _take_key(self, event: QKeyEvent) -> bool:
        """A key held down is one step. Undo and Redo are kept from the window, where they would change the bank."""
        history = self._sliders.history
        if event.key() in _MOVING_KEYS and not event.isAutoRepeat():
            (history.end_drag if event.type() == QEvent.Type.KeyRelease else history.begin_drag)()
        steps = {"Ctrl+Z": history.undo, "Ctrl+Shift+Z": history.redo}
        step = steps.get(QKeySequence(event.keyCombination()).toString())
        if step is None:
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            step()
        return True
