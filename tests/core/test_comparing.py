"""Where errors arise, paired comparisons, and sweeps over chosen values."""

import math
from dataclasses import replace
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from scipy.stats import binomtest

import msid_core
from msid_core import FileError, ParameterError, Parameters, identify
from msid_core.corpus.evaluation import evaluate
from msid_core.corpus.faults import explain_fault, fault_of
from msid_core.corpus.paired import Side, mcnemar_p
from msid_core.corpus.sweep_values import USUAL_VALUES, format_values, parse_values
from msid_core.corpus.truth import Mixture, list_mixtures
from msid_core.export.results import ComparisonResult, Evaluation, SweepResult
from tests.sounds import demo_mix

PAPER = Parameters(method="paper")
DEAF = replace(PAPER, gains=(40,))


def truth(*talkers):
    return Mixture(Path("x.wav"), talkers)


def evaluated(mixtures, bank, parameters):
    return Evaluation.of(list(evaluate(mixtures, bank, parameters, baselines=False)), bank.names)


@pytest.mark.parametrize(
    ("fixed", "broken"), [(1, 0), (0, 6), (3, 3), (4, 3), (2, 11), (60, 41), (700, 800), (0, 1200)]
)
def test_mcnemar_is_the_exact_binomial_test(fixed, broken):
    assert mcnemar_p(fixed, broken) == pytest.approx(binomtest(fixed, fixed + broken).pvalue, rel=1e-9, abs=1e-300)


def test_without_changes_there_is_no_evidence():
    assert mcnemar_p(0, 0) == 1


def test_an_error_is_laid_at_the_first_stage_that_lost_the_truth(demo_bank):
    result = identify(demo_mix().recording, demo_bank, method="paper")
    ranked = [result.names[speaker] for speaker in result.ranking.order]
    leader, other = ranked[0], next(name for name in ranked[:4] if name not in result.speakers)
    assert fault_of(truth("Larch", "Hazel"), result) is fault_of(truth(), result) is None
    assert fault_of(truth(other, ranked[-1]), result) == "wrong leader"
    assert fault_of(truth(leader, ranked[10]), result) == "not a candidate"
    assert f"{ranked[10]} at no. 11, outside its top 10" in explain_fault(truth(leader, ranked[10]), result)
    assert fault_of(truth(leader, other), result) == fault_of(truth(leader, leader), result) == "wrong partner"


@pytest.mark.parametrize("bias", [{"unknown_bias": 10}, {"second_talker_bias": -10}])
def test_a_verdict_that_overrules_the_right_pair_is_to_blame(demo_bank, bias):
    results = (identify(demo_mix(tmr=tmr).recording, demo_bank, **bias) for tmr in (9, 12, 15, 18, 21))
    result = next(each for each in results if each.verdict != "two")
    assert {"Larch", "Hazel"} in [set(result.names_of(pair)) for pair in result.pairs[:2]]
    assert fault_of(truth("Larch", "Hazel"), result) == "verdict overruled"


def test_a_sweep_and_a_comparison_agree_with_evaluations(corpus_folder, small_bank):
    mixtures = list_mixtures(corpus_folder)
    usual, deaf = (evaluated(mixtures, small_bank, each) for each in (PAPER, DEAF))
    assert usual.strict_score.percent > deaf.strict_score.percent
    assert sum(map(len, deaf.errors.values())) == len(deaf.headline_score.wrong) > 0

    swept = SweepResult.run(mixtures, small_bank, PAPER, {"gains": [PAPER.gains, DEAF.gains], "gamma": [0.9]})
    for row, scores in zip(swept.rows(), (usual, deaf), strict=True):
        assert (row["percent"], "gamma" in row) == (scores.strict_score.percent, False)
        assert all(row[key] == getattr(scores, key).percent for key in row if key.endswith("_score"))

    compared = ComparisonResult.run(mixtures, Side(small_bank, PAPER), Side(small_bank, DEAF), "paper")
    broken = set(deaf.paper_score.wrong) - set(usual.paper_score.wrong)
    assert (compared.a.right, compared.b.right) == (usual.paper_score.right, deaf.paper_score.right)
    assert {row["file"] for row in compared.rows() if row["change"] == "broken"} == {str(each.path) for each in broken}
    assert compared.p_value == pytest.approx(binomtest(len(broken), len(broken) + len(compared.fixed)).pvalue)
    assert compared.labels == ["gains −9…6 ×6", "gains 40"]
    for result in (usual, swept, compared):
        axes = Figure().add_subplot()
        assert result.plot(axes) is axes and axes.get_lines() and len(repr(result)) < 160


def test_the_refined_method_scores_other_speakers_gmms_only_for_the_baselines(corpus_folder, demo_bank, searched):
    files = sorted(corpus_folder.glob("0dB/tLarch*"))
    msid_core.evaluate(files, demo_bank, baselines=False).rows()
    msid_core.sweep(files, demo_bank, lambda_=[3.5, 7.5], gamma=[0.5, 0.9]).rows()
    msid_core.compare(files, demo_bank, versus={"unknown_bias": 1}).rows()
    assert 3 <= len(set(searched)) <= 10
    msid_core.evaluate(files, demo_bank)
    assert len(set(searched)) == len(demo_bank.speakers) > 10


def test_two_banks_are_compared_only_on_files_whose_truth_is_the_same_for_both(corpus_folder, small_bank, demo_bank):
    first, second = list_mixtures(corpus_folder)[:2]
    only_in_demo = next(name for name in demo_bank.names if name not in small_bank.names)
    mixtures, sides = (
        [first, replace(second, talkers=("Alder", only_in_demo))],
        [Side(each, PAPER) for each in (small_bank, demo_bank)],
    )
    compared = ComparisonResult.run(mixtures, *sides)
    assert (compared.a.mixtures, compared.b.mixtures, len(compared.problems)) == ([first], [first], 1)
    with pytest.raises(FileError, match="only one of the banks"):
        ComparisonResult.run(mixtures[1:], *sides)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"unknown_bias": [0, 1]}, "can vary lambda_, gamma, gains, candidates"),
        ({"gamma": []}, "at least one value"),
        ({"gamma": [0.5] * 50, "lambda_": [3] * 50}, "at most 2,000"),
    ],
)
def test_a_sweep_that_cannot_be_made_is_refused_before_any_file_is_read(small_bank, values, cause):
    with pytest.raises(ParameterError, match=cause):
        SweepResult.run([], small_bank, PAPER, values)


def test_values_are_read_as_they_are_typed_and_written():
    assert parse_values("lambda_", "3.5,7.5,inf, 3.5") == [3.5, 7.5, math.inf]
    assert parse_values("candidates", "2,5") == [2, 5]
    assert parse_values("gains", "off / -3, 3") == [(0,), (3, -3)]
    for name, values in {
        **USUAL_VALUES,
        "gamma": (0.5, 0.9999999),
        "lambda_": (3, 5),
        "gains": [(1.5,), (3, 2.5)],
    }.items():
        assert parse_values(name, format_values(name, values)) == list(values)
