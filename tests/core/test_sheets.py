"""Evaluation and tuning results as tables and charts."""

import csv
from pathlib import Path

import numpy as np
import pytest

from msid_core import FileError, Parameters
from msid_core.corpus.evaluation import Outcome
from msid_core.corpus.scores import Scores
from msid_core.corpus.truth import Mixture
from msid_core.corpus.tuning import Grid, Sweep
from msid_core.export.charts import accuracy_chart, confusion_chart, save_chart, sweep_chart
from msid_core.export.sheets import per_file_sheet, save_sheet, summary_sheet, sweep_sheet

NAMES = ("=A|n*n", "B_o & 5%", "Cat")


def outcome(tmr, answer, verdict):
    mixture = Mixture(Path(f"{tmr}.wav"), NAMES[:2], tmr, "DG")
    return Outcome(mixture, {"refined": answer}, answer, verdict=verdict, verdicts={"refined": verdict})


OUTCOMES = [
    outcome(0.0, NAMES[:2], "two"),
    outcome(0.0, NAMES[:2], "unknown"),
    outcome(-9.0, NAMES[1:], "two"),
    Outcome(Mixture(Path("bad.wav")), error="it is empty"),
]
SCORES = Scores.of(OUTCOMES, NAMES)
GRID = Grid.around(Parameters())
SWEPT = Sweep(
    tuple(GRID.settings),
    tuple(each.mixture for each in OUTCOMES),
    np.array([[setting.parameters.unknown_bias < bias for setting in GRID.settings] for bias in (-1, 1, 3, 5)]),
)


def saved(sheet, path):
    save_sheet(sheet, path)
    text = path.read_text("utf-8-sig")
    return list(csv.DictReader(text.splitlines())) if path.suffix == ".csv" else text


def test_the_summary_as_numbers_for_a_spreadsheet_and_as_text_for_a_paper(tmp_path):
    rows = {row["Score or TMR"]: row for row in saved(summary_sheet(SCORES), tmp_path / "a.csv")}
    assert [rows[name]["All %"] for name in ("As shown", "Strict score", "0 dB")] == ["33.33", "66.67", "100.0"]
    assert (rows["−9 dB"]["DG right"], rows["−9 dB"]["DG files"], rows["As shown"]["DG %"]) == ("0", "1", "")
    assert "| refined | As shown |  | 33.3% (1/3, 6–79) |" in saved(summary_sheet(SCORES), tmp_path / "a.md")
    latex = saved(summary_sheet(SCORES), tmp_path / "a.tex")
    assert (r"refined & $-$9 dB & 0.0\% (0/1, 0--79)" in latex, latex.isascii()) == (True, True)
    with pytest.raises(FileError, match="already exists"):
        save_sheet(summary_sheet(SCORES), tmp_path / "a.md")


def test_each_file_has_a_row_in_which_names_stay_text(tmp_path):
    sheet = per_file_sheet(OUTCOMES, NAMES)
    rows = saved(sheet, tmp_path / "a.csv")
    assert [row["result"] for row in rows] == ["right", "best guess only", "wrong", ""]
    assert (rows[2]["target"], rows[2]["tmr_db"], rows[3]["problem"]) == ("'=A|n*n", "-9.0", "it is empty")
    assert r"| =A\|n\*n | B_o \& 5% |" in saved(sheet, tmp_path / "a.md")
    assert r"=A$|$n{*}n & B\_o \& 5\% &" in saved(sheet, tmp_path / "a.tex")


def test_a_sweep_has_a_row_for_each_setting_and_a_curve_for_each_parameter(tmp_path):
    rows = saved(sweep_sheet(SWEPT), tmp_path / "a.csv")
    assert (len(rows), {row["Right as shown %"] for row in rows if row["Unknown voice bias"] == "4.0"}) == (
        len(GRID.settings),
        {"25.0"},
    )
    (curve,) = (curve for curve in SWEPT.curves(GRID) if not curve.is_flat)
    assert (curve.parameter, curve.percents.tolist()) == ("unknown_bias", [100, 100, 75, 75, 50, 50, 25])
    assert curve.intervals[-1] == pytest.approx((4.56, 69.94), abs=0.01)


@pytest.mark.parametrize(
    ("chart", "text"),
    [
        (lambda: accuracy_chart(SCORES), "refined, as shown 33.3%"),
        (lambda: confusion_chart(SCORES.confusions["refined"], NAMES), "=A|n*n"),
        (lambda: sweep_chart(SWEPT, GRID), "Unknown voice bias"),
    ],
)
def test_charts_keep_their_text(tmp_path, chart, text):
    save_chart(chart(), tmp_path / "a.svg")
    assert text in (tmp_path / "a.svg").read_text("utf-8")
