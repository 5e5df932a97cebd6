import threading
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

import msid_core
from msid_core import Recording, identify
from msid_core.api import score_pairs
from msid_core.corpus.truth import Mixture
from msid_core.methods.analysis import Analysis
from msid_gui.model import playback
from msid_gui.model.mixer import DEMO
from msid_gui.model.strips import Said, along
from msid_gui.places import DEMO_BANK
from tests.gui.driver import SilentPlayer
from tests.sounds import demo_mix, write


def test_bisection_finds_every_boundary_with_few_answers():
    truth, asked = ["a"] * 7 + ["b"] * 30 + ["c"] * 2 + ["d"] * 61, []
    assert along(100, lambda at: asked.append(at) or truth[at]) == truth
    assert len(asked) < 25
    assert along(100, lambda at: at == 3, [3]) == [at == 3 for at in range(100)]


def test_on_the_demo_lambda_and_the_gains_flip_the_papers_answer_and_say_so(app):
    paper, controls = app.pages.answer.others.simpler, app.controls
    for slider in (controls.lambda_, controls.gains):
        assert app.press("Reset").explained() and paper.text().startswith("✓")
        app.qtbot.keyClick(slider.slider, Qt.Key.Key_End)
        app.explained()
        wrong = identify(app.source.recording, app.scoring.bank, replace(app.scoring.parameters, method="paper"))
        said = Said.of(wrong, None).text
        assert set(wrong.speakers) != set(DEMO.talkers) and paper.text() == f"✗ {said}"
        assert controls.effect.text().startswith(f"Paper: now {said}")

    before = int((app.press("Reset").explained().scoring.result.ranking.credible_for >= 0).sum())
    app.type(controls.gamma.box, "0.85").explained()
    after = int((app.scoring.result.ranking.credible_for >= 0).sum())
    assert before < after and f"{before} → {after} credible frames" in controls.effect.text()


def test_the_tracks_show_both_methods_and_a_click_goes_there(app, demo_bank):
    slider = app.controls.lambda_
    lanes = app.explained().until(lambda: slider.slider.lanes.get("paper")).controls.lambda_.slider.lanes
    assert list(lanes) == ["paper", "refined"]
    edges = [at for at, (left, right) in enumerate(pairwise(lanes["paper"])) if left != right]
    assert {"right", "wrong"} <= {said.mark for said in lanes["paper"]}
    for method, lane in lanes.items():
        for position in {at + side for at in edges for side in (0, 1)}:
            result = identify(app.source.recording, demo_bank, method=method, lambda_=slider.values[position])
            assert lane[position] == Said.of(result, app.source.mixture)
    place = QPoint(round(slider.slider.x_of(edges[-1] + 1)), 5)
    app.qtbot.mouseClick(slider.slider, Qt.MouseButton.LeftButton, pos=place)
    assert app.scoring.parameters.lambda_ == slider.values[edges[-1] + 1]


@pytest.mark.parametrize("method", ["paper", "refined"])
def test_the_truth_is_listed_however_low_it_ranks_and_any_pair_can_be_scored(launch, demo_bank, tmp_path, method):
    app, path = launch(None, DEMO_BANK), write(tmp_path / "a.wav", demo_mix().recording.samples())
    app.window.resize(1024, 560)
    app.scoring.change(method=method)
    expected = identify(path, demo_bank, method=method)
    last = expected.ranking.order[-2:].tolist()
    app.source.open_file(path, mixture=Mixture(path, tuple(demo_bank.names[each] for each in last)))
    candidates, pairs = app.settle().rankings.candidates, app.rankings.pairs
    assert [candidates.bars[at].rank for at in candidates.rows() if candidates.bars[at].is_true] == [11, 12]
    listed = {frozenset(bar.label.removesuffix(" alone").split(" + ")) for bar in pairs.bars}
    assert {frozenset((expected.first_two[0], each.speaker)) for each in expected.candidates} <= listed

    def behind(pair):
        return f"{expected.pairs[0].score - score_pairs(demo_bank, expected, [pair])[0].score:,.1f}"

    assert [pairs.bars[at].values for at in pairs.rows() if pairs.bars[at].is_true] == [(f"−{behind(tuple(last))}",)]
    other = tuple(expected.ranking.order[[5, 11]].tolist())

    def choose(dialog):
        for box, member in zip(dialog.members, other, strict=True):
            box.setCurrentIndex(member)
        dialog.accept()

    with app.meet(choose):
        app.press("Any pair…")
    assert pairs.current in pairs.rows() and pairs.bars[pairs.current].values == (f"−{behind(other)}",)
    caption = app.command("Evidence").pages.page("evidence").lead_caption
    app.until(lambda: f"scores {behind(other)} less" in caption.toPlainText())


def test_a_slow_answer_is_previewed_marked_and_then_exact(launch, demo_bank, tmp_path, monkeypatch):
    path = write(tmp_path / "long.wav", np.tile(demo_mix().recording.samples(), 20))
    app, may_finish, exact = launch(path, DEMO_BANK), threading.Event(), Analysis.stage_one
    app.scoring.change(method="paper")
    app.finish_jobs()
    monkeypatch.setattr(Analysis, "stage_one", lambda *arguments: may_finish.wait(60) and exact(*arguments))
    app.scoring.change(lambda_=20)
    app.until(lambda: app.scoring.stage_one.parameters.lambda_ == 20)
    assert app.rankings.candidates.remark == "preview"
    may_finish.set()
    assert app.settle().scoring.stage_one.candidates == identify(path, demo_bank, app.scoring.parameters).candidates
    assert app.rankings.candidates.remark == ""


def test_a_long_timeline_is_found_again_only_for_settings_that_can_move_a_turn(launch, talk, tmp_path):
    app = launch(write(tmp_path / "long.wav", np.tile(Recording.load(talk.path).samples(), 4)), DEMO_BANK)
    timeline = app.models.timeline
    assert app.scoring.inputs[0].is_long
    app.scoring.change(gamma=0.5)
    app.until(lambda: timeline.is_current)
    assert timeline.value.parameters.gamma == 0.5
    app.scoring.change(lambda_=3, gains=(0, -6))
    assert timeline.is_current
    fresh = msid_core.timeline(*app.scoring.inputs, app.scoring.parameters)
    assert (timeline.value.turns, timeline.value.parameters) == (fresh.turns, fresh.parameters)
    app.scoring.change(unknown_bias=2)
    assert not timeline.is_current


def test_space_plays_after_a_value_was_typed(app, monkeypatch):
    monkeypatch.setattr(playback, "Player", SilentPlayer)
    box = app.controls.lambda_.box
    for ending, value in ((Qt.Key.Key_Return, 3), (Qt.Key.Key_Escape, 3), (None, 5)):
        box.setFocus()
        box.setText("3" if ending == Qt.Key.Key_Return else "5")
        if ending:
            app.key(ending)
        app.key(Qt.Key.Key_Space).until(lambda: app.models.playback.is_playing, 5)
        assert (app.scoring.parameters.lambda_, box.text(), box.hasFocus()) == (value, str(value), False)
        app.models.playback.stop()


def test_a_small_window_shows_ten_of_each_ranking_and_no_column_overprints(app):
    app.window.resize(1024, 640)
    app.qtbot.wait(10)
    assert [len(bars.rows()) for bars in (app.rankings.candidates, app.rankings.pairs)] == [10, 10]
    app.command("Presentation mode").pages.splitter.setSizes([1000, 1])
    app.qtbot.wait(10)
    for bars in (app.rankings.candidates, app.rankings.pairs):
        columns = bars.columns()
        assert min(width for _, width in columns) >= 0 and sum(columns[-1]) <= bars.width()
