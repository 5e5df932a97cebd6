"""The window's main view as a figure for print. It needs no display."""

import io
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from msid_core.answers.results import Identification
from msid_core.explain import pictures, words
from msid_core.explain.palette import DISPLAY_RANGE_DB, NEUTRAL, Palette
from msid_core.export.findings import Findings
from msid_core.sound.channels import CHANNELS, Band
from msid_core.timelines.turns import talk_seconds

_COLUMNS = 3000
_LABEL_CHARACTERS = 36
# Names may be in any script, and matplotlib's own font has only a few.
_WIDE_FONTS = ("Noto Sans", "Segoe UI", "Nirmala UI", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode", "PingFang")


def figure_bytes(findings: Findings, kind: str) -> bytes:
    fonts = sorted(
        {font.name for font in fontManager.ttflist if font.name.startswith(_WIDE_FONTS) and font.weight == 400}
    )
    names = findings.recording.name + "".join(findings.bank.names)
    style: Any = {
        "font.family": ["DejaVu Sans", *([] if names.isascii() else fonts)],
        "font.size": 9,
        "text.parse_math": False,
        "svg.fonttype": "none",
        "pdf.fonttype": 42,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "axes.titlesize": 10,
    }
    content = io.BytesIO()
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        _draw(findings).savefig(content, format=kind, dpi=300, metadata={"Title": _caption(findings)})
    return content.getvalue()


def _caption(findings: Findings) -> str:
    voices = " · synthetic voices" if findings.bank.synthetic else ""
    return f"{findings.recording.name} · {findings.parameters_used}{voices}"


def _draw(findings: Findings) -> Figure:
    result, palette = findings.result, findings.palette or Palette(findings.bank.names)
    figure = Figure((11, 5.8), layout="constrained")
    if result:
        palette.show([*result.speakers, *(candidate.speaker for candidate in result.candidates)])
        title = f"{words.headline(result)}   ({', '.join(words.details(result))})"
        left, right = figure.subfigures(1, 2, width_ratios=(2.1, 1), squeeze=False)[0]
        upper, lower = right.subplots(2)
        _draw_rankings(upper, lower, result, palette)
    else:
        palette.show(list(talk_seconds(findings.turns)))
        title, left = words.timeline_summary(findings.turns), figure.subfigures(1, 1, squeeze=False)[0, 0]
    waveform, picture, lower = left.subplots(3, sharex=True, height_ratios=(1, 4, 1.5))
    _draw_sound(waveform, picture, findings)
    if result:
        _draw_credible(picture, lower, result, palette)
    else:
        labels = list(dict.fromkeys(turn.label for turn in findings.turns))
        for row, label in enumerate(labels):
            spans = [(turn.start, turn.stop - turn.start) for turn in findings.turns if turn.label == label]
            lower.broken_barh(spans, (row - 0.4, 0.8), color=palette[label])
        lower.set_yticks(range(len(labels)), labels)
    lower.set_xlabel("Time (s)")
    figure.suptitle(title, x=0.01, ha="left", size=13, weight="bold")
    figure.supxlabel(_caption(findings), x=0.01, ha="left", size=8, color="0.35")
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
        short = [text if len(text) <= _LABEL_CHARACTERS else f"{text[: _LABEL_CHARACTERS - 1]}…" for text in labels]
        axes.set_yticks(range(len(labels)), short)
        axes.invert_yaxis()
        axes.margins(x=0.2)

    names = [candidate.speaker for candidate in result.candidates]
    bars(upper, names, [candidate.score for candidate in result.candidates], [palette[name] for name in names])
    upper.set(title="Stage one: candidates", xlabel="Posterior summed over credible frames")
    pairs = [result.names_of(pair) for pair in result.pairs]
    colours = [palette[pictures.distinguishing_name(result, pair)] for pair in result.pairs]
    leads = [pair.score - result.pairs[-1].score for pair in result.pairs]
    bars(lower, [words.pair_label(pair) for pair in pairs], leads, colours)
    unit = "Log likelihood" if result.method == "paper" else "Score"
    lower.set(title="Stage two: pairs", xlabel=f"{unit} above the last pair")
