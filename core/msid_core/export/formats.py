"""Results as files for other programs. The file's extension chooses the format."""

import io
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from msid_core.errors import FileError
from msid_core.export import labels
from msid_core.export.findings import Findings
from msid_core.export.page import CHART_FORMATS, FigureOptions
from msid_core.export.view import View
from msid_core.files import write_file
from msid_core.parameters import format_gains
from msid_core.sound.channels import CENTRES_HZ
from msid_core.tables import table_bytes


def _json(findings: Findings) -> bytes:
    return json.dumps({"file": findings.recording.name, **findings.to_json()}, indent=1).encode()


def _csv(findings: Findings) -> bytes:
    if (result := findings.result) is None:
        return _turns_csv(findings)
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
        parameters=np.array(json.dumps(result.parameters.to_json() | {"method": result.method})),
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


def _turns_csv(findings: Findings) -> bytes:
    return labels.turns_csv_bytes(findings.whole_timeline(), findings.recording.name)


def _talkers_csv(findings: Findings) -> bytes:
    return labels.talkers_csv_bytes(findings.whole_timeline(), findings.recording.name)


def _textgrid(findings: Findings) -> bytes:
    return labels.textgrid_bytes(findings.whole_timeline(), findings.bank.names)


def _audacity(findings: Findings) -> bytes:
    return labels.audacity_bytes(findings.whole_timeline(), findings.bank.names)


def _rttm(findings: Findings) -> bytes:
    return labels.rttm_bytes(findings.whole_timeline(), findings.recording.name, findings.bank.names)


def _figure(kind: str, findings: Findings, view: View | None = None, options: FigureOptions | None = None) -> bytes:
    from msid_core.export.figure import view_chart  # matplotlib is slow to import.

    return view_chart(findings, view).to_bytes(kind, options)


FORMATS: dict[str, tuple[str, Callable[[Findings], bytes]]] = {
    ".png": ("Figure, PNG", partial(_figure, "png")),
    ".svg": ("Figure, SVG", partial(_figure, "svg")),
    ".pdf": ("Figure, PDF", partial(_figure, "pdf")),
    ".csv": ("Scores, CSV", _csv),
    ".json": ("Scores, JSON", _json),
    ".npz": ("Arrays, NumPy", _npz),
    ".TextGrid": ("Who spoke when, Praat", _textgrid),
    ".txt": ("Who spoke when, Audacity labels", _audacity),
    ".rttm": ("Who spoke when, RTTM", _rttm),
    ".turns.csv": ("Who spoke when, CSV", _turns_csv),
    ".talkers.csv": ("Talk time and interruptions, CSV", _talkers_csv),
}


def export(
    findings: Findings,
    path: str | Path,
    *,
    overwrite: bool = False,
    view: View | None = None,
    options: FigureOptions | None = None,
) -> str | None:
    """Write the format that the name's ending asks for. Returns a note to show, since not every format can hold one."""
    path = Path(path)
    if not (endings := [ending for ending in FORMATS if path.name.lower().endswith(ending.lower())]):
        raise FileError(f"{path}: the name must end in one of {', '.join(FORMATS)}")
    ending = max(endings, key=len)
    content = _figure(ending[1:], findings, view, options) if ending in CHART_FORMATS else FORMATS[ending][1](findings)
    write_file(path, content, overwrite=overwrite)
    return findings.note
