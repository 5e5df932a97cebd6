"""Evaluation and tuning results as tables and charts."""

import csv
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

from msid_core import FileError, Parameters
from msid_core.corpus.evaluation import Outcome
from msid_core.corpus.measures import HEADLINE, PAPER, SHOWN
from msid_core.corpus.scores import Scores
from msid_core.corpus.truth import Mixture
from msid_core.corpus.tuning import Grid, Sweep
from msid_core.export.charts import accuracy_chart, confusion_chart, sweep_chart
from msid_core.export.page import save_chart
from msid_core.export.sheets import conditions_sheet, per_file_sheet, save_sheet, summary_sheet, sweep_sheet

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
    tuple(Mixture(Path(f"{number}.wav"), NAMES[:2], 0, "DG") for number in range(4)),
    np.array([[(True, setting.parameters.unknown_bias < bias) for setting in GRID.settings] for bias in (-1, 1, 3, 5)]),
    preferred=HEADLINE,
)


def saved(sheet, path):
    save_sheet(sheet, path)
    text = path.read_text("utf-8-sig")
    return list(csv.DictReader(text.splitlines())) if path.suffix == ".csv" else text


def test_the_summary_as_numbers_for_a_spreadsheet_and_as_text_for_a_paper(tmp_path):
    rows = {row["Score or TMR"]: row for row in saved(summary_sheet(SCORES), tmp_path / "a.csv")}
    assert [rows[name]["All %"] for name in ("As shown", "Strict score", "0 dB")] == ["33.33", "66.67", "100.0"]
    assert (rows["−9 dB"]["DG right"], rows["−9 dB"]["DG files"], rows["As shown"]["DG %"]) == ("0", "1", "")
    table = saved(summary_sheet(SCORES), tmp_path / "a.md").splitlines()
    assert table[2::2] == ["| System | −9 dB | 0 dB | All |", "| Refined | 0.0 | 100.0 | 66.7 |"]
    latex = saved(summary_sheet(SCORES, measure=SHOWN), tmp_path / "a.tex")
    assert (r"Refined & 0.0 & 50.0 & 33.3 \\" in latex, "$-$9 dB" in latex, latex.isascii()) == (True, True, True)
    assert "| 0 dB | 100.0 | 100.0 |" in saved(conditions_sheet(SCORES, "refined", PAPER), tmp_path / "b.md")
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
    assert (len(rows), {row["As shown, all files %"] for row in rows if row["Unknown voice bias"] == "4.0"}) == (
        len(GRID.settings),
        {"25.0"},
    )
    (curve,) = (curve for curve in SWEPT.curves(GRID) if not curve.is_flat)
    assert (curve.parameter, curve.percents.tolist()) == ("unknown_bias", [100, 100, 75, 75, 50, 50, 25])
    assert curve.intervals[-1] == pytest.approx((4.56, 69.94), abs=0.01)


def test_the_accuracy_chart_rises_in_tmr_and_names_only_the_score_that_it_draws():
    axes = accuracy_chart(SCORES).plot(Figure().add_subplot())
    (line,) = axes.get_lines()
    assert (line.get_xydata().tolist(), axes.xaxis_inverted()) == ([[-9, 0], [0, 100]], False)
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["refined"]
    (line,) = accuracy_chart(SCORES, measure=SHOWN).plot(Figure().add_subplot()).get_lines()
    assert line.get_ydata().tolist() == [0, 50]


@pytest.mark.parametrize(
    ("chart", "text"),
    [
        (lambda: accuracy_chart(SCORES), "Paper score (%)"),
        (lambda: confusion_chart(SCORES.confusions("refined"), NAMES), "=A|n*n"),
        (lambda: sweep_chart(SWEPT, GRID), "Unknown voice bias"),
    ],
)
def test_charts_keep_their_text(tmp_path, chart, text):
    save_chart(chart(), tmp_path / "a.svg")
    assert text in (tmp_path / "a.svg").read_text("utf-8")
