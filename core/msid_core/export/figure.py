"""The window's main view as a figure for print. It needs no display."""

import textwrap
import unicodedata
from itertools import accumulate

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from msid_core.answers.results import Identification
from msid_core.explain import pictures, words
from msid_core.explain.palette import DISPLAY_RANGE_DB, NEUTRAL, Palette
from msid_core.export.findings import Findings
from msid_core.export.style import render
from msid_core.sound.channels import CHANNELS, Band

_COLUMNS = 3000
# Widths are in Latin letters.
_NAME_WIDTH = 22
_TITLE_WIDTH = 84
_CAPTION_WIDTH = 170


def figure_bytes(findings: Findings, kind: str) -> bytes:
    names = findings.bank.names if findings.result else findings.timeline.talk_seconds
    return render(lambda: _draw(findings), kind, _caption(findings), "".join(names))


def _caption(findings: Findings) -> str:
    voices = " · synthetic voices" if findings.bank.synthetic else ""
    result = findings.result
    made_by = result.parameters.describe(result.method) if result else findings.whole_timeline().provenance
    return f"{findings.recording.name} · {made_by}{voices}" + (f" · {result.note}" if result and result.note else "")


def _widths(text: str) -> list[int]:
    """The width up to each character, in Latin letters."""
    return list(accumulate(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text))


def _shortened(text: str, width: int = _NAME_WIDTH) -> str:
    widths = _widths(text)
    return text if widths[-1] <= width else f"{text[: sum(each < width for each in widths)].rstrip()}…"


def _wrapped(text: str, width: int) -> str:
    """matplotlib's own wrapping reads dollar signs as mathematics."""
    return textwrap.fill(text, width * len(text) // _widths(text)[-1])


def _draw(findings: Findings) -> Figure:
    result, palette = findings.result, findings.palette or Palette(findings.bank.names)
    figure = Figure((11, 5.8), layout="constrained")
    if result:
        palette.show([*result.speakers, *(candidate.speaker for candidate in result.candidates)])
        title = f"{words.headline(result)}   ({', '.join(words.details(result))})"
        left, right = figure.subfigures(1, 2, width_ratios=(1.9, 1), squeeze=False)[0]
        upper, lower = right.subplots(2)
        _draw_rankings(upper, lower, result, palette)
    else:
        palette.show(list(findings.timeline.talk_seconds))
        title, left = words.timeline_summary(findings.timeline), figure.subfigures(1, 1, squeeze=False)[0, 0]
    lanes = {} if result else findings.timeline.by_speaker
    waveform, picture, lower = left.subplots(3, sharex=True, height_ratios=(1, 4, max(1.5, 0.4 * len(lanes))))
    _draw_sound(waveform, picture, findings)
    if result:
        _draw_credible(picture, lower, result, palette)
    else:
        for row, (speaker, turns) in enumerate(lanes.items()):
            lower.broken_barh([(turn.start, turn.seconds) for turn in turns], (row - 0.4, 0.8), color=palette[speaker])
        lower.set_yticks(range(len(lanes)), [_shortened(turns[0].label) for turns in lanes.values()])
        lower.invert_yaxis()
    lower.set_xlabel("Time (s)")
    # A fallback font may have no bold face.
    weight = "bold" if len(rcParams["font.family"]) == 1 else "normal"
    figure.suptitle(_wrapped(title, _TITLE_WIDTH), x=0.01, ha="left", size=13, weight=weight)
    figure.supxlabel(_wrapped(_caption(findings), _CAPTION_WIDTH), x=0.01, ha="left", size=8, color="0.35")
    return figure


def _draw_sound(waveform: Axes, picture: Axes, findings: Findings) -> None:
    recording, frames = findings.recording, findings.result.frames if findings.result else None
    first, count = (frames.start, len(frames.active)) if frames else (0, len(recording.cochleogram))
    image, outline, first, step = pictures.thinned(
        recording.cochleogram, recording.outline, first, first + count, _COLUMNS
    )
    span = pictures.time_span(first, len(image) * step)
    waveform.fill_between(np.linspace(*span, len(outline)), *outline.T, color="0.35", linewidth=0)
    waveform.set(ylabel="Amplitude", xlim=span)
    band = frames.band if frames else Band.of_rate(recording.rate)
    level = frames.level if frames and frames.active.any() else pictures.display_level(image, band)
    low, high = DISPLAY_RANGE_DB
    shown = picture.imshow(
        (image - level).T, "Greys", aspect="auto", origin="lower", extent=(*span, 0, CHANNELS), vmin=low, vmax=high
    )
    picture.set_yticks(*zip(*pictures.FREQUENCY_TICKS, strict=True))
    picture.set(ylabel="Frequency (Hz, ERB scale)", ylim=(band.low, band.high))
    picture.figure.colorbar(shown, ax=picture, label="dB re speech level", pad=0.01)


def _draw_credible(picture: Axes, confidence: Axes, result: Identification, palette: Palette) -> None:
    span, limits = pictures.time_span(result.frames.start, len(result.frames.active)), picture.get_ylim()
    tint = pictures.credible_colours(result, palette, tint=True)
    picture.imshow(tint[None], aspect="auto", extent=(*span, 0, CHANNELS), interpolation="nearest")
    picture.set_ylim(limits)
    heights, edges = pictures.frame_confidence(result), np.linspace(*span, len(tint) + 1)
    confidence.stairs(heights, edges, fill=True, color=NEUTRAL, alpha=0.4)
    credible = pictures.over_all_frames(result.frames, result.ranking.credible_for, -1)
    for speaker in np.unique(credible[credible >= 0]).astype(int):
        confidence.stairs(heights * (credible == speaker), edges, fill=True, color=palette[result.names[speaker]])
    confidence.axhline(result.parameters.gamma, color="black", linestyle="--", linewidth=0.8)
    confidence.text(1.005, result.parameters.gamma, "γ", transform=confidence.get_yaxis_transform(), va="center")
    confidence.set(ylabel="Top posterior", ylim=(0, 1.02))


def _draw_rankings(upper: Axes, lower: Axes, result: Identification, palette: Palette) -> None:
    def bars(axes: Axes, labels: list[str], values: list[float], colours: list[str]) -> None:
        axes.bar_label(axes.barh(range(len(labels)), values, color=colours), fmt="%.1f", padding=2, size=7)
        axes.set_yticks(range(len(labels)), labels, size=8)
        axes.invert_yaxis()
        axes.margins(x=0.2)

    names = [candidate.speaker for candidate in result.candidates]
    bars(
        upper,
        [_shortened(name) for name in names],
        [candidate.score for candidate in result.candidates],
        [palette[name] for name in names],
    )
    upper.set(title="Stage one: candidates", xlabel="Posterior summed\nover credible frames")
    pairs = [result.names_of(pair) for pair in result.pairs]
    # A member of every pair is named once, in the title, which leaves room for the partners' names.
    leader = next((name for name in result.speakers if all(name in pair for pair in pairs)), None)
    partners = [[name for name in pair if name != leader] for pair in pairs]
    labels = [
        "".join(f"+ {_shortened(name)}" for name in names) or "alone"
        if leader
        else words.pair_label([_shortened(name, _NAME_WIDTH * 2 // 3) for name in names])
        for names in partners
    ]
    colours = [palette[pictures.distinguishing_name(result, pair)] for pair in result.pairs]
    leads = [pair.score - result.pairs[-1].score for pair in result.pairs]
    bars(lower, labels, leads, colours)
    unit = "Score" if any(pair.classifier_part for pair in result.pairs) else "Log likelihood"
    lower.set(xlabel=f"{unit}\nabove the last pair")
    lower.set_title(f"Stage two: pairs with\n{_shortened(leader)}" if leader else "Stage two: pairs")
