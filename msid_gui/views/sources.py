"""A made mixture beside its sources and their maximum."""

from msid_core.explain import pictures
from msid_core.sound.channels import Band
from msid_gui.theme import Theme
from msid_gui.views.parts import Redraw, described
from msid_gui.views.time_plots import TimeAxis, TimePlots


class SourcesView(TimePlots):
    def __init__(self, axis: TimeAxis, theme: Theme) -> None:
        super().__init__(axis, theme)
        described(self, "Sources", "The Mixer’s two recordings, their cell-by-cell maximum, and their mixture.")
        self.pictures = [self.add_frequency_row(1, is_last=index == 3)[1] for index in range(4)]
        self.captions = [self.caption(row.plot) for row in self.rows]
        Redraw(self, self._draw, axis.source.changed, axis.source.grew, theme.changed)

    def _draw(self) -> None:
        mix, mixture = self._source.mix, self._source.mixture
        if mix is None or mixture is None or self._source.stream:
            self.set_hint("Only a mixture from the Mixer has known sources.")
            return
        self.set_hint("")
        mixed, band = mix.recording.cochleogram, Band.of_rate(mix.rate)
        level, span = pictures.display_level(mixed, band), pictures.time_span(0, len(mixed))
        texts = (
            *(f"{name} alone" for name in mixture.talkers),
            "The larger of the two in each cell",
            f"The mixture: {mix.percent_near_maximum:.0f}% of cells within 3 dB of that",
        )
        images = *mix.source_cochleograms, mix.maximum, mixed
        for picture, caption, image, text in zip(self.pictures, self.captions, images, texts, strict=True):
            picture.show_levels(image - level, span)
            self.write(caption, text)
        self.show_band(band, *self.rows)
