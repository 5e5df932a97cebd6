"""Who owns each cell, above the composite model's reconstruction."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from msid_core.explain import pictures
from msid_core.sound.channels import CHANNELS
from msid_core.sound.frames import FLOOR_DB
from msid_gui.model.derived import Explanations
from msid_gui.model.scoring import ScoringModel
from msid_gui.theme import Theme
from msid_gui.views import pixels
from msid_gui.views.evidence import NEEDS_SPEECH
from msid_gui.views.parts import STRETCH, Redraw, button, column, described, menu_text, row, swatch
from msid_gui.views.plots import Picture, short
from msid_gui.views.time_plots import TimeAxis, TimePlots


class OwnershipView(QWidget):
    def __init__(
        self,
        axis: TimeAxis,
        scoring: ScoringModel,
        explanations: Explanations,
        theme: Theme,
        hear: Callable[[int], object],
        save: Callable[[int], object],
    ) -> None:
        super().__init__()
        self._source, self._scoring, self._explanations = axis.source, scoring, explanations
        self._theme, self._focus = theme, axis.focus
        self.plots = plots = described(
            TimePlots(axis, theme), "Who owns what", "Choose a pair to see how it shares the cells."
        )
        self._real, self._plain = plots.add_frequency_row(1)
        self.owners = self._real.add(Picture())
        self._model, self.reconstruction = plots.add_frequency_row(1, is_last=True)
        self._captions = plots.caption(self._real.plot), plots.caption(self._model.plot)
        self.hear_buttons = [button("Hear", partial(hear, side), "Play this talker alone") for side in (0, 1)]
        self.save_buttons = [button("Save…", partial(save, side), "Save this talker alone") for side in (0, 1)]
        buttons = (each for pair in zip(self.hear_buttons, self.save_buttons, strict=True) for each in pair)
        self.setLayout(column(plots, row(*buttons, STRETCH), grow=plots))
        Redraw(self, self._draw_owners, explanations.shares.changed, axis.focus.contrast_changed, theme.changed)
        Redraw(self, self._draw_reconstruction, explanations.fit.changed, theme.changed)

    def _draw_owners(self) -> None:
        explained = None if self._source.stream else self._explanations.shares.get()
        two_talkers = explained is not None and explained.pair[0] != explained.pair[1]
        for each in (*self.hear_buttons, *self.save_buttons):
            each.setEnabled(two_talkers)
        if explained is None or not two_talkers:
            self.owners.put(None)
            waiting = "Freeze the sound to share it out" if self._source.stream else "Sharing out the cells…"
            self.plots.write(
                self._captions[0], "One talker: choose a pair of two on the right" if explained else waiting
            )
            return
        frames, colours = explained.result.frames, self._scoring.palette.telling_apart(explained.names)
        light = pixels.brightness(frames.cochleogram, frames.level, self._focus.range_db)
        tinted = pixels.ownership_colours(explained.value, light, colours, self._theme.colours.panel)
        self.owners.put(tinted, pictures.time_span(frames.start, len(light)), (0, CHANNELS))
        self.plots.write(self._captions[0], "The mixture, tinted by owner: {} or {}".format(*explained.talkers))
        for hear, name, colour in zip(self.hear_buttons, explained.talkers, colours, strict=True):
            hear.setText(menu_text(f"Hear {short(name, 14)}"))
            hear.setIcon(swatch(colour))

    def _draw_reconstruction(self) -> None:
        explained = self._explanations.fit.get()
        self.plots.set_hint("" if explained else NEEDS_SPEECH)
        if explained:
            frames = explained.result.frames
            span = pictures.time_span(frames.start, len(frames.active))
            model = pictures.over_all_frames(frames, explained.value.reconstruction, FLOOR_DB)
            self._plain.show_levels(frames.cochleogram - frames.level, span)
            self.reconstruction.show_levels(model, span)
            self.plots.show_band(frames.band, self._real, self._model)
            self.plots.write(self._captions[1], "The model: the larger of the two winning components")
