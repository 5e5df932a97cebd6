"""The window's views of a recording as figures for print. They need no display."""

import math
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes

from msid_core.answers.judgement import Pair, PairScore
from msid_core.answers.results import Identification
from msid_core.corpus.evaluation import mark_of
from msid_core.corpus.faults import explain_fault
from msid_core.corpus.truth import Mixture
from msid_core.errors import FileError
from msid_core.explain import pictures, words
from msid_core.explain.inspection import duel_of, fit_pair, leading_speakers, true_pair
from msid_core.explain.palette import Palette
from msid_core.explain.separation import ownership
from msid_core.export import panels
from msid_core.export.findings import Findings
from msid_core.export.page import Chart, Panel
from msid_core.export.panels import Image
from msid_core.export.view import View
from msid_core.methods.stages import listed_pairs
from msid_core.sound.channels import FRAMES_PER_SECOND, Band
from msid_core.sound.frames import FLOOR_DB
from msid_core.sound.recording import Recording
from msid_core.timelines.spans import Span
from msid_core.timelines.timeline import Timeline

_COLUMNS = 3000
_MAPPED_SPEAKERS = 8
_ROW_LINES = 1.0
"""The height of a named row."""
_LANE_LINES = 1.5


def _timed(name: str, title: str, lines: float, span: Span, *layers: Callable[[Axes], object]) -> Panel:
    def draw(axes: Axes) -> None:
        for layer in layers:
            layer(axes)
        axes.set(xlim=span, xlabel="Time (s)")

    return Panel(name, title, draw, lines, is_timed=True)


def _optional(*chosen: Panel) -> list[Panel]:
    return [replace(panel, is_default=False) for panel in chosen]


def _frames_in(span: Span) -> tuple[int, int]:
    return math.floor(span[0] * FRAMES_PER_SECOND) - 1, math.ceil(span[1] * FRAMES_PER_SECOND)


def _sound_panels(recording: Recording, span: Span, level: float | None, band: Band, view: View) -> tuple[Panel, Image]:
    """The waveform's panel, and the cochleogram in view."""
    levels, outline, first, step = pictures.thinned(
        recording.frame_store, recording.outline, *_frames_in(span), _COLUMNS
    )
    extent = pictures.time_span(first, len(levels) * step)
    level = pictures.display_level(recording.frame_store, band) if level is None else level
    wave = _timed("waveform", "Waveform", 2.5, span, partial(panels.waveform, outline=outline, span=extent))
    return wave, Image(levels - level, extent, band, view.range_db)


@dataclass(frozen=True, eq=False)
class _Scene:
    """One answer as it is being looked at. Each view is a method that gives its panels."""

    result: Identification
    view: View
    palette: Palette
    pairs: Sequence[PairScore]
    recording: Recording | None = None
    timeline: Timeline | None = None

    @cached_property
    def truth(self) -> tuple[str, ...]:
        return self.view.mixture.truth(self.result.names) if self.view.mixture else ()

    @property
    def span(self) -> Span:
        return self.view.span or panels.frames_span(self.result)

    @property
    def pair(self) -> Pair:
        if not self.result.pairs:
            raise FileError("There is no speech here, so this view has nothing to draw")
        return self.view.chosen_pair or self.result.pairs[0].members

    @cached_property
    def image(self) -> Image:
        """Of the frames that the answer is about."""
        frames = self.result.frames
        return Image(
            frames.cochleogram - frames.level, panels.frames_span(self.result), frames.band, self.view.range_db
        )

    def _sound(self) -> tuple[list[Panel], Panel]:
        """The waveform, if there is one, and the cochleogram with its credible frames."""
        frames, waves, image = self.result.frames, [], self.image
        if self.recording:
            level = frames.level if frames.active.any() else None
            wave, image = _sound_panels(self.recording, self.span, level, frames.band, self.view)
            waves.append(wave)
        ribbon = partial(panels.credible_ribbon, result=self.result, palette=self.palette, lit=self.view.chosen_speaker)
        return waves, _timed(
            "cochleogram", "Cochleogram", 11, self.span, partial(panels.cochleogram, image=image), ribbon
        )

    def _rankings(self) -> list[Panel]:
        common: dict[str, Any] = {"result": self.result, "palette": self.palette, "truth": self.truth}
        rows = len(panels.listed_candidates(self.result, self.truth)), len(self.pairs)
        heights = [_ROW_LINES * max(count, 3) for count in rows]
        return [
            Panel("candidates", "Candidates", partial(panels.candidates, **common), heights[0]),
            Panel("pairs", "Pairs", partial(panels.pairs, listed=self.pairs, **common), heights[1]),
        ]

    def mixture(self) -> list[Panel]:
        waves, picture = self._sound()
        top = partial(panels.top_posterior, result=self.result, palette=self.palette)
        turns = []
        if self.timeline:
            lanes = partial(panels.lanes, timeline=self.timeline, palette=self.palette, truth=self.truth)
            turns = [_timed("turns", "Who speaks when", _LANE_LINES * len(self.timeline.by_speaker), self.span, lanes)]
        return [*waves, *turns, picture, _timed("posteriors", "Top posterior", 5, self.span, top), *self._rankings()]

    def evidence(self) -> list[Panel]:
        result, truth = self.result, self.truth
        duel = duel_of(result, self.pairs, truth, self.view.chosen_pair)
        if duel is None:
            raise FileError("There is no speech here, so this view has nothing to draw")
        waves, picture = self._sound()
        rows = len(leading_speakers(result, truth, _MAPPED_SPEAKERS))
        speakers = partial(
            panels.speaker_posteriors, result=result, palette=self.palette, truth=truth, most=_MAPPED_SPEAKERS
        )
        return [
            *_optional(*waves),
            replace(picture, lines=9),
            _timed("speakers", "Each speaker’s posterior", _ROW_LINES * rows + 1, self.span, speakers),
            _timed("lead", "One pair against another", 8, self.span, partial(panels.lead, result=result, duel=duel)),
            *self._rankings(),
        ]

    def ownership(self) -> list[Panel]:
        result, pair = self.result, self.pair
        # Both are slow, and a preview draws them again at every change of width.
        shares, fit = cache(partial(ownership, result, pair)), cache(partial(fit_pair, result, pair))

        def draw_owners(axes: Axes) -> None:
            if pair[0] == pair[1]:
                panels.cochleogram(axes, self.image, f"{result.names[pair[0]]} alone")
            else:
                panels.owners(axes, self.image, shares(), [result.names[each] for each in pair], self.palette)

        def draw_model(axes: Axes) -> None:
            levels = pictures.over_all_frames(result.frames, fit().reconstruction, FLOOR_DB)
            panels.cochleogram(axes, replace(self.image, levels=levels), "The model: the larger of the two components")

        return [
            _timed("owners", "Who owns each cell", 10, self.span, draw_owners),
            _timed("model", "The model", 10, self.span, draw_model),
            *self._rankings(),
        ]

    def sources(self) -> list[Panel]:
        mix, mixture = self.view.mix, self.view.mixture
        if mix is None or mixture is None:
            raise FileError("Only a mixture from the Mixer has known sources")
        mixed, band = mix.recording.cochleogram, Band.of_rate(mix.rate)
        level, extent = pictures.display_level(mixed, band), pictures.time_span(0, len(mixed))
        shown = {
            "target": (f"{mixture.talkers[0]} alone", mix.source_cochleograms[0]),
            "masker": (f"{mixture.talkers[1]} alone", mix.source_cochleograms[1]),
            "maximum": ("The larger of the two in each cell", mix.maximum),
            "mixture": (f"The mixture: {mix.percent_near_maximum:.0f}% of cells within 3 dB of that", mixed),
        }
        found = []
        for name, (title, levels) in shown.items():
            image = Image(levels - level, extent, band, self.view.range_db)
            found.append(
                _timed(name, name.capitalize(), 8, self.span, partial(panels.cochleogram, image=image, title=title))
            )
        return [*found, *_optional(*self._rankings())]

    def frame(self) -> list[Panel]:
        fit = fit_pair(self.result, self.pair)
        if (index := fit.frame_at(self.result, self.view.pointer)) is None:
            raise FileError("This frame isn’t scored: it is silent, or outside the selection")
        common: dict[str, Any] = {"result": self.result, "index": index, "palette": self.palette}
        return [
            Panel("spectrum", "Spectrum", partial(panels.frame_spectrum, fit=fit, **common)),
            Panel("posteriors", "Posteriors", partial(panels.frame_posteriors, truth=self.truth, **common), 6),
        ]

    def chart(self, caption: str) -> Chart:
        result, mixture = self.result, self.view.mixture
        title, details = words.headline(result), ", ".join(words.details(result))
        fault = None
        if mixture and self.truth:
            mark = mark_of(mixture, result.speakers, result.verdict, result.names)
            sign = {"right": "✓ ", "best guess only": "≈ ", "wrong": "✗ ", None: ""}[mark]
            title += "   ✓ Matches the truth" if mark == "right" else f"   {sign}Truth: {words.pair_label(self.truth)}"
            details += "; ✓ marks the truth"
            fault = explain_fault(mixture, result)
        caption = " · ".join(filter(None, (details, fault, caption, result.note)))
        chosen = getattr(self, self.view.name)()
        return Chart(title, caption, chosen, "".join(result.names), has_key=self.view.name == "frame")


def _coloured(palette: Palette | None, result: Identification, truth: Sequence[str]) -> Palette:
    if palette:
        return palette
    palette = Palette(result.names)
    palette.show([*result.heard, *(name for name in truth if name in result.names)])
    return palette


def view_chart(findings: Findings, view: View | None = None) -> Chart:
    """A recording without a single answer has only its timeline to show."""
    view, result, bank = view or View(), findings.result, findings.bank
    source = findings.recording.name + (" · synthetic voices" if bank.synthetic else "")
    if result is None or view.name == "timeline":
        return _timeline_chart(findings, view, source)
    truth = view.mixture.truth(result.names) if view.mixture else ()
    also = [pair for pair in (true_pair(result.names, truth), view.chosen_pair) if pair]
    pairs = view.pairs or (result.scored_pairs if result.full else listed_pairs(bank, result, also))
    palette = _coloured(findings.palette, result, truth)
    scene = _Scene(result, view, palette, pairs, findings.recording, findings.timeline)
    return scene.chart(f"{source} · {result.parameters.describe(result.method)}")


def _timeline_chart(findings: Findings, view: View, source: str) -> Chart:
    timeline, recording = findings.whole_timeline(), findings.recording
    palette = deepcopy(findings.palette) or Palette(findings.bank.names)
    palette.show(list(timeline.talk_seconds))
    span = view.span or (0, recording.seconds)
    wave, image = _sound_panels(recording, span, None, Band.of_rate(recording.rate), view)
    picture = _timed("cochleogram", "Cochleogram", 9, span, partial(panels.cochleogram, image=image))
    chosen = [wave, picture, _lanes_panel(timeline, palette, span, view.reference)]
    names = "".join(turn.label for turn in (*timeline, *(view.reference or ())))
    return Chart(words.timeline_summary(timeline), f"{source} · {timeline.provenance}", chosen, names)


def _lanes_panel(timeline: Timeline, palette: Palette, span: Span, reference: Timeline | None = None) -> Panel:
    lanes = partial(panels.lanes, timeline=timeline, palette=palette, reference=reference)
    count = len({*timeline.by_speaker, *(reference.by_speaker if reference else ())})
    times = partial(panels.talk_times, timeline=timeline)
    return _timed("turns", "Who speaks when", _LANE_LINES * count + 1, span, lanes, times)


def _answer_chart(result: Identification, view: str = "mixture", truth: Sequence[str] = ()) -> Chart:
    """From the answer alone: it has no waveform, and lists only the pairs that the method scored."""
    mixture = Mixture(Path(), tuple(truth)) if truth else None
    scene = _Scene(result, View(name=view, mixture=mixture), _coloured(None, result, truth), result.scored_pairs)
    return scene.chart(result.parameters.describe(result.method))


def plot_answer(
    result: Identification, ax: Axes | None = None, panel: str = "cochleogram", truth: Sequence[str] = ()
) -> Axes:
    """Draw "cochleogram", "posteriors", "candidates", "pairs", "speakers" or "lead"."""
    chart = _answer_chart(result, truth=truth)
    if result.pairs:
        evidence = _answer_chart(result, "evidence", truth).chosen(["speakers", "lead"])
        chart = replace(chart, panels=[*chart.panels, *evidence])
    return chart.plot(ax, panel)


def answer_png(result: Identification) -> bytes:
    return _answer_chart(result).notebook_png()


def _turns_chart(timeline: Timeline) -> Chart:
    palette = Palette()
    palette.show(list(timeline.talk_seconds))
    panel = _lanes_panel(timeline, palette, (0, timeline.seconds or 1))
    return Chart("", "", [panel], "".join(turn.label for turn in timeline))


def plot_timeline(timeline: Timeline, ax: Axes | None = None) -> Axes:
    return _turns_chart(timeline).plot(ax)


def timeline_png(timeline: Timeline) -> bytes:
    return _turns_chart(timeline).notebook_png()
