import shutil
from itertools import product

import numpy as np
import pytest
from PySide6.QtCore import Qt

from msid_core import Parameters, identify
from msid_core.corpus.tuning import GAMMAS, LAMBDAS
from tests.sounds import demo_mix, write


@pytest.fixture
def app(launch, corpus_folder, small_bank, tmp_path):
    folder = shutil.copytree(corpus_folder, tmp_path / "set")
    speech = demo_mix().recording.samples()
    for name in ("-9dB/tAlder_wrong_mBirch_b.wav", "0dB/tNobody_a_mHazel_b.wav", "plain.wav"):
        write(folder / name, speech)
    (folder / "0dB" / "tAlder_bad_mBirch_b.wav").write_text("no")
    return launch(folder, small_bank.path).finish_jobs()


def pick(box, text):
    box.setCurrentText(text)
    box.activated.emit(box.currentIndex())


def listed(app):
    return [row.mixture.path.name for row in app.panels.browser.table.rows]


def test_the_browser_lists_filters_sorts_and_steps(app, small_bank):
    browser = app.panels.browser
    assert len(listed(app)) == 12
    for state, name in (
        ("Unreadable", "tAlder_bad_mBirch_b.wav"),
        ("No truth", "plain.wav"),
        ("Talker not in bank", "tNobody_a_mHazel_b.wav"),
    ):
        pick(browser.state, state)
        assert listed(app) == [name]
    app.qtbot.keyClick(browser.view, Qt.Key.Key_Down)
    assert "Not in this bank: Nobody" in app.settle().marks

    pick(browser.state, "Wrong")
    pick(browser.tmr, "−9 dB")
    assert "tAlder_wrong_mBirch_b.wav" in listed(app)
    pick(browser.state, "Right")
    browser.view.header().setSortIndicator(5, Qt.SortOrder.DescendingOrder)
    margins = [identify(row.mixture.path, small_bank).margin for row in browser.table.rows]
    assert len(margins) > 1 and margins == sorted(margins, reverse=True)
    for row in browser.table.rows[:2]:
        app.qtbot.keyClick(browser.view, Qt.Key.Key_Down)
        assert app.settle().source.recording.path == row.mixture.path
        assert {bar.label for bar in app.rankings.candidates.bars if bar.is_true} == set(row.mixture.talkers)
        assert sum(bar.is_true for bar in app.rankings.pairs.bars) == 1


def test_a_folder_of_other_talkers_is_evaluated_only_on_request(launch, small_bank, tmp_path):
    write(tmp_path / "others" / "t1_a_m2_b.wav", demo_mix().recording.samples())
    app = launch(tmp_path / "others", small_bank.path).finish_jobs()
    assert (app.models.corpus.outcomes, app.window.focusWidget()) == ([], app.panels.browser.view)
    assert app.command("Evaluate the folder").finish_jobs().models.corpus.is_complete


def test_the_table_scores_the_folder_and_a_cell_lists_its_files(app):
    view = app.command("Evaluation").pages.page("evaluation")
    right = sum(row.state == "Right" for row in app.panels.browser.table.rows)
    assert f"({right}/9," in view.table.item(2, view.table.columnCount() - 1).text()
    assert "Nobody" in view.problems.text()
    cell = view.table.visualItemRect(view.table.item(1, 2)).center()
    app.qtbot.mouseClick(view.table.viewport(), Qt.MouseButton.LeftButton, pos=cell)
    assert sorted(listed(app)) == ["tAlder_wrong_mBirch_b.wav", "tLarch_u1_mHazel_u3.wav"]
    pick(view.published, "Published SSC Table 2, Kristjansson")
    assert "[SSC 96%]" in view.table.item(1, 2).text()
    confused = set()
    for row in (row for row in app.panels.browser.table.rows if row.state == "Wrong"):
        named, truth = set(identify(row.mixture.path, app.scoring.bank).speakers), set(row.mixture.talkers)
        confused |= set(product(truth - named, named - truth or named))
    names = [name for _, name in view.plots.plots[1].getAxis("left")._tickLevels[0]]
    lit = {(names[missed], names[instead]) for missed, instead in np.argwhere(view.confusions.image)}
    assert ("Alder", "Larch") in confused == lit


def test_tuning_sets_the_sliders_and_compares_with_a_pinned_setting(app):
    view = app.command("Tuning").pages.page("tuning")
    app.press("Find best").finish_jobs()
    assert "On the other 3" in view.best_text.text()
    assert view.heat.image.shape == (len(GAMMAS), len(LAMBDAS))
    app.qtbot.wait(10)
    app.qtbot.mouseClick(
        view.plots.viewport(), Qt.MouseButton.LeftButton, pos=app.point_in(view.plots, view.plots.plots[3], 2, 1)
    )
    assert app.scoring.parameters == Parameters(lambda_=LAMBDAS[2], gamma=GAMMAS[1], method="paper")

    app.press("Pin as A").scoring.change(gains=(40,))
    app.press("Compare with A").finish_jobs()
    broken = int(view.broken.text().split()[0])
    assert broken > 0
    assert len(listed(app.press(view.broken.text()))) == broken


def test_the_mixers_slider_moves_the_answer(launch):
    app = launch().command("Mixer panel")
    for key, leader in ((Qt.Key.Key_End, "Larch"), (Qt.Key.Key_Home, "Hazel")):
        app.qtbot.keyClick(app.panels.mixer.tmr.slider, key)
        assert app.settle().rankings.candidates.bars[0].label == leader
