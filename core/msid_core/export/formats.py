"""Results as files for other programs. The file's extension chooses the format."""

import io
import json
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from msid_core.errors import FileError
from msid_core.export.findings import Findings
from msid_core.files import write_file
from msid_core.parameters import format_gains
from msid_core.sound.channels import CENTRES_HZ
from msid_core.tables import table_bytes


def _json(findings: Findings) -> bytes:
    return json.dumps({"file": findings.recording.name, **findings.to_json()}, indent=1).encode()


def _csv(findings: Findings) -> bytes:
    result = findings.one_answer()
    used = result.parameters
    context = (findings.recording.name, result.method, used.lambda_, used.gamma, f"{{{format_gains(used.gains)}}}")
    candidates = [
        ("candidate", rank, each.speaker, "", each.score, each.credible_frames, "", *context)
        for rank, each in enumerate(result.candidates, start=1)
    ]
    pairs = [
        ("pair", rank, *result.names_of(pair), pair.score, "", pair.log_likelihood, *context)
        for rank, pair in enumerate(result.pairs, start=1)
    ]
    header = "kind rank speaker partner score credible_frames log_likelihood file method lambda gamma gains_db"
    return table_bytes(header.split(), candidates + pairs)


def _npz(findings: Findings) -> bytes:
    result = findings.one_answer()
    pairs = [pair.members for pair in result.pairs]
    content = io.BytesIO()
    np.savez_compressed(
        content,
        speakers=np.array(result.names),
        parameters=np.array(json.dumps(findings.parameters_used.to_json())),
        centres_hz=CENTRES_HZ,
        cochleogram_db=result.cochleogram,
        level_db=result.frames.level,
        band=[result.frames.band.low, result.frames.band.high],
        active=result.frames.active,
        times=result.frames.times,
        log_likelihoods=result.log_likelihoods,
        posteriors=result.posteriors,
        credible_for=result.ranking.credible_for,
        pairs=np.array(pairs, int).reshape(-1, 2),
        pair_log_likelihoods=result.evidence.pair_likelihoods(pairs),
    )
    return content.getvalue()


def _textgrid(findings: Findings) -> bytes:
    """Praat's long text format: a tier for each talker, since turns overlap, and one for the parameters."""
    seconds = findings.recording.seconds
    tiers: dict[str, list[tuple[float, float, str]]] = {}
    for turn in findings.turns:
        tiers.setdefault(turn.label, []).append((turn.start, min(turn.stop, seconds), turn.label))
    tiers["msid parameters"] = [(0, seconds, str(findings.parameters_used))]

    def quoted(text: str) -> str:
        return '"' + text.replace('"', '""') + '"'

    span = ["xmin = 0", f"xmax = {seconds}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *span, "tiers? <exists>"]
    lines += [f"size = {len(tiers)}", "item []:"]
    for number, (name, spoken) in enumerate(tiers.items(), start=1):
        ends = [0, *(stop for _, stop, _ in spoken)]
        starts = [*(start for start, _, _ in spoken), seconds]
        intervals = sorted(
            [*spoken, *((end, start, "") for end, start in zip(ends, starts, strict=True) if start > end)]
        )
        lines += [f"    item [{number}]:"]
        fields = ['class = "IntervalTier"', f"name = {quoted(name)}", *span, f"intervals: size = {len(intervals)}"]
        for index, (start, stop, text) in enumerate(intervals, start=1):
            fields += [
                f"intervals [{index}]:",
                f"    xmin = {start}",
                f"    xmax = {stop}",
                f"    text = {quoted(text)}",
            ]
        lines += [f"        {field}" for field in fields]
    return "\n".join([*lines, ""]).encode()


def _audacity(findings: Findings) -> bytes:
    return "".join(f"{turn.start:.3f}\t{turn.stop:.3f}\t{turn.label}\n" for turn in findings.turns).encode()


def _rttm(findings: Findings) -> bytes:
    def field(text: str) -> str:
        return re.sub(r'[\s"]', "_", text)

    file = field(Path(findings.recording.name).stem)
    return "".join(
        f"SPEAKER {file} 1 {turn.start:.3f} {turn.stop - turn.start:.3f} <NA> <NA> {field(turn.label)} <NA> <NA>\n"
        for turn in findings.turns
    ).encode(errors="replace")


def _figure(kind: str) -> Callable[[Findings], bytes]:
    def draw(findings: Findings) -> bytes:
        from msid_core.export.figure import figure_bytes  # matplotlib is slow to import.

        return figure_bytes(findings, kind)

    return draw


FORMATS: dict[str, tuple[str, Callable[[Findings], bytes]]] = {
    ".png": ("Figure, PNG", _figure("png")),
    ".svg": ("Figure, SVG", _figure("svg")),
    ".pdf": ("Figure, PDF", _figure("pdf")),
    ".csv": ("Scores, CSV", _csv),
    ".json": ("Scores, JSON", _json),
    ".npz": ("Arrays, NumPy", _npz),
    ".TextGrid": ("Who spoke when, Praat", _textgrid),
    ".txt": ("Who spoke when, Audacity labels", _audacity),
    ".rttm": ("Who spoke when, RTTM", _rttm),
}


def export(findings: Findings, path: Path, *, overwrite: bool = False) -> None:
    writers = {suffix.lower(): writer for suffix, (_, writer) in FORMATS.items()}
    if path.suffix.lower() not in writers:
        raise FileError(f"{path}: the name must end in one of {', '.join(FORMATS)}")
    write_file(path, writers[path.suffix.lower()](findings), overwrite=overwrite)
