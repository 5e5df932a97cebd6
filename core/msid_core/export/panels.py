"""The plots of one answer, as the window shows them. Each draws into the axes that it is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from msid_core.answers.judgement import PairScore
from msid_core.answers.results import Identification
from msid_core.arrays import Floats
from msid_core.explain import pictures, words
from msid_core.explain.inspection import Duel, PairFit, leading_speakers, posterior_map
from msid_core.explain.palette import DISPLAY_RANGE_DB, NEUTRAL, Palette
from msid_core.export.drawing import colour_bar, heading, name_rows, shortened
from msid_core.parameters import format_number
from msid_core.sound.channels import CHANNELS, Band
from msid_core.timelines.spans import Span
from msid_core.timelines.timeline import Timeline

FRAME_SPEAKERS = 4

_TRUE = "✓ "
_GAIN_COLOUR = "#0072B2"
_LOSS_COLOUR = "#D55E00"
_RIBBON_CHANNELS = 8
_PAIR_NAME_WIDTH = 9
"""In Latin letters, for each of two names."""


@dataclass(frozen=True, eq=False)
class Image:
    """A cochleogram to draw."""

    levels: Floats
    """(columns, 128) dB relative to the speech level."""
    span: Span
    band: Band
    range_db: tuple[float, float] = DISPLAY_RANGE_DB


def frames_span(result: Identification) -> Span:
    return pictures.time_span(result.frames.start, len(result.frames.active))


def _marked(name: str, truth: Sequence[str]) -> str:
    return _TRUE * (name in truth) + shortened(name)


def _frequency_axis(axes: Axes, band: Band, every: int = 1) -> None:
    ticks = [tick for tick in pictures.FREQUENCY_TICKS[::every] if band.low <= tick[0] <= band.high]
    axes.set_yticks([place for place, _ in ticks], [label for _, label in ticks])
    axes.set(ylabel="Frequency (Hz)", ylim=(band.low, band.high))


def waveform(axes: Axes, outline: Floats, span: Span) -> None:
    """`outline` is (columns, 2): the lowest and highest samples."""
    axes.fill_between(np.linspace(*span, len(outline)), *outline.T, color="0.3", linewidth=0, rasterized=True)
    axes.set(ylabel="Wave", yticks=[])


def cochleogram(axes: Axes, image: Image, title: str = "") -> None:
    low, high = image.range_db
    levels, extent = image.levels[:, image.band.channels], (*image.span, image.band.low, image.band.high)
    shown = axes.imshow(levels.T, "Greys", aspect="auto", origin="lower", extent=extent, vmin=low, vmax=high)
    _frequency_axis(axes, image.band, 2 if title else 1)
    colour_bar(axes, shown, "dB re speech")
    heading(axes, title)


def credible_ribbon(axes: Axes, result: Identification, palette: Palette, lit: str | None) -> None:
    """Above a cochleogram. The neutral mark is half as high, and the frames of the speaker who is `lit` are tinted."""
    span, band = frames_span(result), result.frames.band
    top = band.high + _RIBBON_CHANNELS
    colours = pictures.credible_colours(result, palette)
    is_neutral = (colours == pictures.rgba(NEUTRAL)).all(axis=1, keepdims=True)
    layers = [(np.stack([colours * ~is_neutral, colours]), band.high + 1, top)]
    layers += [(pictures.credible_tint(result, palette, lit)[None], band.low, band.high)] if lit else []
    for pixels, bottom, ceiling in layers:
        axes.imshow(pixels, aspect="auto", extent=(*span, bottom, ceiling), interpolation="nearest")
    axes.set_ylim(band.low, top)
    heading(axes, "Credible frames, and cochleogram")


def top_posterior(axes: Axes, result: Identification, palette: Palette) -> None:
    """On a log-odds scale."""
    heights = pictures.log_odds_height(pictures.frame_confidence(result))
    edges = np.linspace(*frames_span(result), len(heights) + 1)
    axes.stairs(heights, edges, fill=True, color=NEUTRAL, alpha=0.25)
    credible = pictures.over_all_frames(result.frames, result.ranking.credible_for, -1)
    for speaker in np.unique(credible[credible >= 0]).astype(int):
        axes.stairs(heights * (credible == speaker), edges, fill=True, color=palette[result.names[speaker]])
    gamma = float(pictures.log_odds_height(result.parameters.gamma))
    axes.axhline(gamma, color="black", linestyle="--", linewidth=0.8)
    axes.text(1.01, gamma, "γ", transform=axes.get_yaxis_transform(), va="center")
    axes.set_yticks(*zip(*pictures.POSTERIOR_TICKS, strict=True))
    axes.set(ylabel="Top posterior", ylim=(0, 1))


def lanes(
    axes: Axes, timeline: Timeline, palette: Palette, truth: Sequence[str] = (), reference: Timeline | None = None
) -> None:
    """A lane for each talker. A reference's turns are black lines beneath the lanes."""
    found, true = timeline.by_speaker, reference.by_speaker if reference else {}
    labels = {speaker: turns[0].label for speaker, turns in (*found.items(), *true.items())}
    for row, speaker in enumerate(labels):
        for turns, place, colour in ((found, (row - 0.4, 0.7), palette[speaker]), (true, (row + 0.33, 0.1), "black")):
            spans = [(turn.start, turn.seconds) for turn in turns.get(speaker, ())]
            axes.broken_barh(spans, place, color=colour, linewidth=0)
    name_rows(axes, [_marked(label, truth) for label in labels.values()])
    if reference:
        heading(axes, "Black lines are the reference labels")


def talk_times(axes: Axes, timeline: Timeline) -> None:
    """Beside the `lanes`."""
    for row, turns in enumerate(timeline.by_speaker.values()):
        text = words.clock(sum(turn.seconds for turn in turns))
        axes.text(1.015, row, text, transform=axes.get_yaxis_transform(), va="center", size="small")


def speaker_posteriors(axes: Axes, result: Identification, palette: Palette, truth: Sequence[str], most: int) -> None:
    speakers = leading_speakers(result, truth, most)
    pixels = posterior_map(result, palette, speakers).swapaxes(0, 1)
    axes.imshow(
        pixels, aspect="auto", extent=(*frames_span(result), len(speakers) - 0.5, -0.5), interpolation="nearest"
    )
    name_rows(axes, [_marked(result.names[speaker], truth) for speaker in speakers])
    heading(axes, "Posterior, from 0 (clear) to 1 (solid)")


def lead(axes: Axes, result: Identification, duel: Duel) -> None:
    edges = np.linspace(*frames_span(result), len(duel.lead) + 1)
    axes.stairs(duel.lead.clip(min=0), edges, fill=True, color=_GAIN_COLOUR)
    axes.stairs(duel.lead.clip(max=0), edges, fill=True, color=_LOSS_COLOUR)
    axes.axhline(0, color="black", linewidth=0.5)
    axes.set_ylabel("Score difference")
    heading(axes, duel.summary)


def owners(axes: Axes, image: Image, shares: Floats, names: Sequence[str], palette: Palette) -> None:
    """`shares` is (frames, 128): the first talker's."""
    low, high = image.range_db
    blend = LinearSegmentedColormap.from_list("owners", palette.telling_apart(names)[::-1])
    pixels = blend(shares.T.astype(float))
    pixels[:, :, 3] = np.clip((image.levels.T - low) / (high - low), 0, 1)
    shown = axes.imshow(pixels, blend, aspect="auto", origin="lower", extent=(*image.span, 0, CHANNELS), vmin=0, vmax=1)
    _frequency_axis(axes, image.band, 2)
    colour_bar(axes, shown, "", [0, 1])
    axes.child_axes[-1].set_yticks([0, 1], [shortened(name, _PAIR_NAME_WIDTH) for name in reversed(names)])
    heading(axes, "The mixture, tinted by owner")


def _values_beside(axes: Axes, values: Sequence[str]) -> None:
    for row, value in enumerate(values):
        axes.text(1.03, row, value, transform=axes.get_yaxis_transform(), va="center", size="small")


def listed_candidates(result: Identification, truth: Sequence[str]) -> list[int]:
    """The candidates, then any true talker who isn't among them."""
    candidates = result.ranking.candidates
    missed = [each for each in result.ranking.order.tolist() if result.names[each] in truth and each not in candidates]
    return [*candidates, *missed] if candidates else []


def candidates(axes: Axes, result: Identification, palette: Palette, truth: Sequence[str]) -> None:
    ranking, speakers = result.ranking, listed_candidates(result, truth)
    names, order = [result.names[speaker] for speaker in speakers], ranking.order.tolist()
    axes.barh(range(len(names)), ranking.scores[speakers], 0.7, color=[palette[name] for name in names])
    ranks = ["" if speaker in ranking.candidates else f" (rank {order.index(speaker) + 1})" for speaker in speakers]
    name_rows(axes, [_marked(name, truth) + rank for name, rank in zip(names, ranks, strict=True)])
    _values_beside(
        axes, [f"{ranking.scores[speaker]:.1f} ({ranking.credible_counts[speaker]})" for speaker in speakers]
    )
    axes.set_xlabel("Score (frames)")
    axes.locator_params("x", nbins=3)
    heading(axes, "Stage one: candidates")


def pairs(
    axes: Axes, result: Identification, listed: Sequence[PairScore], palette: Palette, truth: Sequence[str]
) -> None:
    """Each pair's score less the answer's, which is the number beside it in the window."""
    labels, differences = [], [pair.score - listed[0].score for pair in listed]
    for pair in listed:
        names = result.names_of(pair)
        label = words.pair_label(names if len(set(names)) == 1 else [shortened(n, _PAIR_NAME_WIDTH) for n in names])
        labels.append(_TRUE * (set(names) == set(truth)) + shortened(label, 2 * _PAIR_NAME_WIDTH + 3))
    colours = [palette[pictures.distinguishing_name(result, pair)] for pair in listed]
    axes.hlines(range(len(listed)), differences, 0, colours)
    axes.scatter(differences, range(len(listed)), color=colours, clip_on=False, zorder=3)
    name_rows(axes, labels)
    _values_beside(axes, [words.standing(result, listed), *map(words.signed, differences[1:])] if listed else [])
    axes.set_xlabel("Score difference")
    axes.locator_params("x", nbins=2)
    axes.margins(x=0.08)
    heading(axes, "Stage two: pairs")


def frame_spectrum(axes: Axes, result: Identification, fit: PairFit, index: int, palette: Palette) -> None:
    band, places = result.frames.band, np.arange(CHANNELS) + 0.5
    inside, features, capped = band.channels, result.evidence.features[index], fit.capped[index]
    wide: dict[str, Any] = {"color": NEUTRAL, "alpha": 0.35, "linewidth": 5}
    axes.plot(places[inside], fit.reconstruction[index, inside], label="maximum", **wide)
    names = [result.names[speaker] for speaker in fit.pair]
    colours = palette.telling_apart(names)
    for name, colour, means, gain in zip(names, colours, fit.means[index], fit.gains[index], strict=True):
        axes.plot(places[inside], means[inside], color=colour, label=f"{shortened(name)} {format_number(gain)} dB")
    axes.plot(places[inside], features[inside], color="black", label=f"frame at {result.frames.times[index]:.2f} s")
    axes.plot(places[capped], features[capped], "x", color=_LOSS_COLOUR, label=f"{capped.sum()} capped by λ")
    axes.set_xticks(*zip(*pictures.FREQUENCY_TICKS, strict=True))
    axes.set(xlabel="Frequency (Hz)", ylabel="dB re speech", xlim=(band.low, band.high))


def frame_posteriors(axes: Axes, result: Identification, index: int, palette: Palette, truth: Sequence[str]) -> None:
    posteriors = result.posteriors[index]
    leaders = np.argsort(-posteriors)[:FRAME_SPEAKERS]
    names = [result.names[speaker] for speaker in leaders]
    axes.barh(range(len(names)), posteriors[leaders], 0.6, color=[palette[name] for name in names])
    name_rows(axes, [_marked(name, truth) for name in names])
    _values_beside(axes, [f"{posterior:.3f}" for posterior in posteriors[leaders]])
    axes.axvline(result.parameters.gamma, color="black", linestyle="--", linewidth=0.8)
    axes.text(result.parameters.gamma, 1.01, "γ", transform=axes.get_xaxis_transform(), ha="center", va="bottom")
    axes.set(xlabel="Posterior", xlim=(0, 1))
