import csv
import json
import math
import os
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from praatio import textgrid
from pyannote.database.util import load_rttm

from benchmarks.separation import si_sdr
from msid_core import FileError, Parameters, Recording, identify, open_bank, separate
from msid_core.explain.inspection import duel_of, fit_pair
from msid_core.explain.palette import NEUTRAL, Palette
from msid_core.export.findings import Findings
from msid_core.export.formats import FORMATS, export
from msid_core.gmm.model import VARIANCE_FLOOR_DB2
from msid_core.presets import change_preset, read_presets
from msid_core.workspace import Workspace, open_workspace, save_workspace
from tests.sounds import RATE, demo_mix

FIXTURES = Path(__file__).parent.parent / "fixtures"
FORMULA = '=1+1 "x"'
MARKUP = "<b>$a^$ 李"


@pytest.fixture(scope="module")
def findings(small_bank):
    names = {"Larch": FORMULA, "Hazel": MARKUP}
    bank = replace(small_bank, speakers=tuple(replace(s, name=names.get(s.name, s.name)) for s in small_bank.speakers))
    found = Findings.of(demo_mix().recording, bank, Parameters(lambda_=math.inf, method="paper"))
    assert {turn.speaker for turn in found.timeline} == {FORMULA, MARKUP}
    return found


def exported(findings, path):
    export(findings, path)
    return path


def test_separation_brings_each_talker_closer_to_their_source(demo_bank):
    mixed = demo_mix()
    talkers, both = separate(mixed.recording, identify(mixed.recording, demo_bank)), mixed.recording.samples()
    np.testing.assert_allclose(sum(talkers.values()), both, atol=1e-5)
    for name, source in (("Larch", mixed.target), ("Hazel", mixed.masker)):
        assert si_sdr(talkers[name], source) > si_sdr(both, source) + 5


def test_the_inspected_terms_are_the_ones_that_were_scored(demo_bank):
    result = identify(demo_mix().recording, demo_bank, method="paper", lambda_=3)
    best, second = result.pairs[:2]
    fit = fit_pair(result, second.members)
    duel = duel_of(result, result.pairs, chosen=second.members)
    assert duel.rival is best
    assert duel.lead.sum() == pytest.approx(second.log_likelihood - best.log_likelihood, abs=0.5)
    error = np.abs(fit.reconstruction - result.evidence.features)
    assert np.median(error[:, result.frames.band.channels]) < error[fit.capped].min()
    assert error[fit.capped].min() > math.sqrt(3 * VARIANCE_FLOOR_DB2)


def test_who_spoke_when_reads_back_with_the_fields_libraries(findings, tmp_path):
    expected = sorted((turn.label, round(turn.start, 3), round(turn.stop, 3)) for turn in findings.timeline)
    grid = textgrid.openTextgrid(exported(findings, tmp_path / "a.TextGrid"), includeEmptyIntervals=False)
    *spoken, settings = (entry for tier in grid.tiers for entry in tier.entries)
    assert sorted((each.label, round(each.start, 3), round(each.end, 3)) for each in spoken) == expected
    assert "λ ∞" in settings.label
    (annotation,) = load_rttm(exported(findings, tmp_path / "a.rttm")).values()
    tracks = annotation.itertracks(yield_label=True)
    assert sorted((round(span.start, 3), round(span.end, 3)) for span, _, _ in tracks) == sorted(
        e[1:] for e in expected
    )
    assert len(annotation.labels()) == 2
    labels = [line.split("\t") for line in exported(findings, tmp_path / "a.txt").read_text("utf-8").splitlines()]
    assert sorted((name, float(start), float(stop)) for start, stop, name in labels) == expected


def test_scores_and_arrays_read_back(findings, tmp_path):
    with exported(findings, tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {row["speaker"] for row in rows} == {f"'{FORMULA}", MARKUP, "Alder", "Birch"}
    assert [float(row["log_likelihood"]) for row in rows[4:]] == [pair.log_likelihood for pair in findings.result.pairs]
    saved = json.loads(exported(findings, tmp_path / "a.json").read_text(), parse_constant=pytest.fail)
    assert Parameters.from_json(saved["parameters"]) == findings.parameters
    with np.load(exported(findings, tmp_path / "a.npz")) as arrays:
        np.testing.assert_array_equal(arrays["posteriors"], findings.result.posteriors)
        assert tuple(arrays["speakers"]) == findings.bank.names


def test_figures_keep_names_as_text(findings, tmp_path):
    texts = {node.text for node in ElementTree.parse(exported(findings, tmp_path / "a.svg")).iter()}
    assert {FORMULA, MARKUP} <= texts
    assert exported(findings, tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert exported(replace(findings, result=None), tmp_path / "timeline.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("suffix", FORMATS)
def test_silence_exports_and_nothing_is_replaced_unasked(small_bank, tmp_path, suffix):
    silent = Findings.of(Recording.from_samples(np.zeros(RATE), RATE), small_bank, Parameters())
    (path := tmp_path / f"a{suffix}").write_text("mine")
    with pytest.raises(FileError, match="already exists"):
        export(silent, path)
    assert path.read_text() == "mine"
    export(silent, path, overwrite=True)
    starts = {
        ".png": b"\x89PNG",
        ".svg": b"<?xml",
        ".pdf": b"%PDF",
        ".json": b"{",
        ".npz": b"PK",
        ".TextGrid": b'File type = "ooTextFile"',
    }
    if suffix.endswith(".csv"):
        (header,) = csv.reader(path.read_text("utf-8-sig").splitlines())
        assert "speaker" in header
    elif suffix in starts:
        assert path.read_bytes().startswith(starts[suffix])
    else:
        assert path.read_bytes() == b""
    if suffix == ".json":
        assert json.loads(path.read_text())["verdict"] == "no speech"


def test_speakers_on_show_keep_distinct_colours():
    names = [str(number) for number in range(30)]
    palette = Palette(names)
    palette.show(names[:10])
    before = palette["7"]
    palette.show(names[5:15])
    assert palette["7"] == before
    assert len({palette[name] for name in names[5:15]} - {NEUTRAL}) == 10


def test_a_speaker_keeps_their_colour_from_file_to_file_unless_it_would_clash():
    names = [str(number) for number in range(30)]

    def colours(*shown):
        palette = Palette(names)
        palette.show(shown)
        return [palette[name] for name in shown]

    assert colours("3", "1")[0] == colours("2", "3")[1] == colours("3", "13")[0] != colours("3", "13")[1]
    assert colours("3", "13") == colours("13", "3")[::-1]
    assert set(colours("0", "6")) != {"#E69F00", "#DDCC33"}


def test_a_workspace_opens_after_its_folder_has_moved(bank_path, mixture_file, tmp_path):
    view = Workspace(parameters=Parameters(lambda_=math.inf), selection=(0.5, 1.5), visible=(0.2, 2.0), tab="evidence")
    save_workspace(tmp_path / "here" / "w.msid", view, Recording.load(mixture_file), open_bank(bank_path), gather=True)
    shutil.rmtree(bank_path)
    opened = open_workspace(Path(shutil.move(tmp_path / "here", tmp_path / "there")) / "w.msid")
    assert replace(opened, recording=None, bank=None) == view
    assert opened.recording.is_relative_to(tmp_path / "there")
    assert set(identify(opened.recording, open_bank(opened.bank)).speakers) == {"Larch", "Hazel"}


def test_a_failed_save_leaves_the_earlier_workspace_whole(demo_bank, tmp_path, monkeypatch):
    save_workspace(tmp_path / "w.msid", Workspace(), demo_mix().recording, demo_bank)
    before, syncs = sorted(tmp_path.rglob("*")), iter([lambda: None, lambda: os.close(-1)])
    monkeypatch.setattr(os, "fsync", lambda descriptor: next(syncs)())
    with pytest.raises(FileError):
        save_workspace(tmp_path / "w.msid", Workspace(tab="other"), demo_mix(tmr=-9).recording, demo_bank)
    assert (sorted(tmp_path.rglob("*")), open_workspace(tmp_path / "w.msid").tab) == (before, "")


def test_format_1_workspaces_and_presets_open_whole(tmp_path):
    parameters = Parameters(lambda_=math.inf, gamma=0.5, gains=(3, -3), method="paper")
    opened = open_workspace(FIXTURES / "workspace-v1.msid")
    assert (opened.parameters, opened.selection, opened.visible, opened.tab) == (
        parameters,
        (0.5, 1.5),
        (0.25, 2),
        "evidence",
    )
    assert (opened.bank.name, opened.channel, opened.recording.suffix) == ("bank-v1", 0, ".ogg")
    path = Path(shutil.copy(FIXTURES / "presets-v1.json", tmp_path))
    change_preset(path, "Other", Parameters())
    assert read_presets(path) == {"Mine": parameters, "Other": Parameters()}
