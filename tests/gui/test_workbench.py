import csv
import shutil
import threading
from collections import Counter
from itertools import product
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from msid_core import Method, PaperScorer, Parameters, identify, register
from msid_core.corpus import evaluation
from msid_core.corpus.sweep_values import USUAL_VALUES
from msid_core.methods.table import METHODS
from msid_gui.places import DEMO_BANK
from tests.gui import people
from tests.sounds import demo_mix, write

LAMBDAS, GAMMAS = (2.5, 7.5, 15.0), (0.5, 0.7, 0.9, 0.99)


@pytest.fixture(autouse=True)
def short_sweeps(monkeypatch):
    """Every curve and the plane, with a fifth of the usual settings."""
    few = {"lambda_": LAMBDAS, "gamma": GAMMAS}
    for name, values in list(USUAL_VALUES.items()):
        monkeypatch.setitem(USUAL_VALUES, name, few.get(name, values[:2]))


@pytest.fixture
def app(launch, corpus_folder, small_bank, tmp_path):
    folder = shutil.copytree(corpus_folder, tmp_path / "set")
    speech = demo_mix().recording.samples()
    for name in ("-9dB/tAlder_wrong_mBirch_b.wav", "0dB/tNobody_a_mHazel_b.wav", "plain.wav"):
        write(folder / name, speech)
    (folder / "0dB" / "tAlder_bad_mBirch_b.wav").write_text("no")
    return launch(folder, small_bank.path).finish_jobs()


@pytest.fixture
def scored(monkeypatch):
    """The names of the files sent for evaluation from now on, and a switch to hold it up."""
    seen, evaluate = SimpleNamespace(files=[], may_run=threading.Event()), evaluation.evaluate
    seen.may_run.set()

    def watched(mixtures, *rest):
        seen.files += [mixture.path.name for mixture in mixtures]
        seen.may_run.wait(60)
        return evaluate(mixtures, *rest)

    monkeypatch.setattr(evaluation, "evaluate", watched)
    return seen


def evaluated(app):
    return app.until(lambda: app.models.corpus.is_complete).finish_jobs()


def click(app, view, plot, x, y):
    app.qtbot.wait(10)
    app.qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=app.point_in(view, plot, x, y))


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
    browser.view.header().setSortIndicator(6, Qt.SortOrder.DescendingOrder)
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
    assert (app.models.corpus.latest, app.window.focusWidget()) == ({}, app.panels.browser.view)
    assert app.command("Evaluate the folder").finish_jobs().models.corpus.is_complete


def test_the_table_scores_the_folder_and_a_cell_lists_its_files(app):
    view = app.command("Evaluation").pages.page("evaluation")
    pick(view.score, "Paper score")
    right = sum(row.state in ("Right", "Best guess only") for row in app.panels.browser.table.rows)
    total = view.table.item(2, view.table.columnCount() - 1)
    assert (f"{right} of 9 right; 95% interval" in total.toolTip(), "–" in total.text()) == (True, False)
    assert "Nobody" in view.problems.text()
    cell = view.table.visualItemRect(view.table.item(1, 2)).center()
    app.qtbot.mouseClick(view.table.viewport(), Qt.MouseButton.LeftButton, pos=cell)
    assert sorted(listed(app)) == ["tAlder_wrong_mBirch_b.wav", "tLarch_u1_mHazel_u3.wav"]
    opened = [app.settle().source.recording.path.name, app.key(Qt.Key.Key_Down).source.recording.path.name]
    assert opened == listed(app)
    pick(view.published, "SSC Table 2, Kristjansson")
    assert "[SSC 96%]" in view.table.item(1, 2).text()
    confused = Counter()
    for row in (row for row in app.panels.browser.table.rows if row.state == "Wrong"):
        named, truth = set(identify(row.mixture.path, app.scoring.bank).speakers), set(row.mixture.talkers)
        confused.update(product(truth - named, named - truth or named))
    view.parts.setCurrentIndex(2)
    app.qtbot.wait(10)
    plot, numbers = view.confusions.map.plot, view.confusions.map.numbers
    missed, named = (dict(plot.getAxis(side)._tickLevels[0]) for side in ("left", "bottom"))
    printed = {(missed[n.pos().y()], named[n.pos().x()]): int(n.toPlainText()) for n in numbers if n.isVisible()}
    assert ("Alder", "Larch") in confused == printed
    click(app, view.confusions, plot, numbers[0].pos().x(), numbers[0].pos().y())
    assert len(listed(app)) == int(numbers[0].toPlainText())


def test_a_slider_keeps_the_list_rescores_what_is_in_view_first_and_remembers(app, scored):
    browser, view = app.panels.browser, app.command("Evaluation").pages.page("evaluation")
    pick(browser.state, "Wrong")
    app.qtbot.keyClick(browser.view, Qt.Key.Key_Down)
    wrong, figure = listed(app), view.overall.text()
    scored.may_run.clear()
    app.scoring.change(gains=(40,))
    app.until(lambda: scored.files and "Out of date" in view.status.text(), 10)
    assert (listed(app), view.overall.text(), view.overall.isEnabled()) == (wrong, figure, False)
    assert f"{len(wrong)} out of date" in browser.summary.text()
    assert scored.files[: len(wrong)] == wrong and len(scored.files) == 12
    scored.may_run.set()
    evaluated(app)
    assert len(listed(app)) > len(wrong) and "out of date" not in browser.summary.text()

    app.press("Reset")
    assert (listed(app), view.overall.text(), app.models.corpus.is_evaluating) == (wrong, figure, False)
    app.command("Evaluate the folder").finish_jobs()
    assert len(scored.files) == 24


def exported(app, path, *choices, **options):
    with app.meet(people.export(*choices, **options), people.choose_file(str(path))):
        app.key(Qt.Key.Key_E, Qt.KeyboardModifier.ControlModifier)
    return path.read_text("utf-8-sig")


def drawn_text(svg):
    """On one line, since a heading is wrapped to fit its panel."""
    return " ".join(each.text or "" for each in ElementTree.fromstring(svg).iterfind(".//{*}text"))


def test_errors_are_counted_listed_and_explained(app, tmp_path):
    browser, view = app.panels.browser, app.command("Evaluation").pages.inspect.view("evaluation")
    counts = {fault: int(each.text().split()[-1]) for fault, each in view.faults.items()}
    right, total = map(int, view.status.text().split()[0:3:2])
    assert (total, sum(counts.values())) == (10, total - right) and counts["wrong leader"] > 0
    for fault, count in counts.items():
        pick(browser.fault, fault.capitalize())
        assert len(listed(app)) == count
    pick(view.score, "Strict score")
    assert view.overlooked.isVisible() and "tNobody_a_mHazel_b.wav" in listed(app.press(view.overlooked.text()))

    assert "tAlder_wrong_mBirch_b.wav" in listed(app.press(view.faults["wrong leader"].text()))
    browser.search.setText("wrong_m")
    browser.view.setCurrentIndex(browser.table.index(0, 0))
    evidence = app.settle().command("Evidence").pages.inspect.view("evidence")
    result, duel = app.scoring.result, evidence.duel
    assert (set(result.names_of(duel.pair)), duel.rival.members) == ({"Alder", "Birch"}, result.pairs[0].members)
    assert evidence.gains.yData.sum() + evidence.losses.yData.sum() == pytest.approx(
        duel.pair.score - duel.rival.score, 1e-3
    )
    assert "Wrong leader" in evidence.fault_caption.toPlainText() and evidence.cochleogram.image is not None

    figure = exported(app, tmp_path / "evidence.svg", width="Slide")
    assert duel.summary in drawn_text(figure) and "✗ Truth: Alder + Birch" in drawn_text(figure)
    assert all(f">{bar.values[0]}<" in figure for bar in app.rankings.pairs.bars[1:])
    bare = exported(app, tmp_path / "bare.svg", width="One column", panels=["Pairs"], title=False)
    assert 'width="241.2pt"' in bare
    assert [word for word in ("✓", "Truth", "Frequency") if word in drawn_text(bare)] == ["✓"]


def test_changing_tabs_leaves_the_list_its_width(app):
    app.window.resize(1008, 720)
    app.qtbot.wait(20)
    widths = set()
    for tab in ("Mixture", "Evaluation", "Evidence", "Compare", "Mixture", "Tuning", "Evidence"):
        app.command(tab).qtbot.wait(20)
        widths.add(app.panels.browser.width())
    assert len(widths) == 1


def test_a_lone_file_is_given_its_truth_which_is_remembered(launch, small_bank, mixture_file):
    def choose(dialog):
        for box, name in zip(dialog.boxes, ("Larch", "Birch"), strict=True):
            box.setCurrentText(name)
        dialog.accept()

    app = launch(mixture_file, small_bank.path)
    with app.meet(choose):
        app.command("Give this recording’s truth…")
    assert "✗ Truth: Larch + Birch" in app.marks
    assert "(true) scores" in app.command("Evidence").pages.inspect.view("evidence").duel.summary
    app.models.preferences.save()
    assert launch(mixture_file, small_bank.path).scoring.truth == ("Larch", "Birch")


def test_export_and_copy_take_what_the_tab_shows(app, tmp_path):
    view = app.command("Evaluation").pages.inspect.view("evaluation")
    pick(view.score, "Paper score")
    assert f"{view.overall.text().removesuffix('%')} |" in exported(app, tmp_path / "scores.md").splitlines()[-1]
    files = list(csv.DictReader(exported(app, tmp_path / "files.csv", "Each file").splitlines()))
    outcomes = [each for each in app.models.corpus.outcomes_of(app.models.corpus.run) if not each.error]
    assert [(row["headline"], row["error_stage"]) for row in files if row["verdict"]] == [
        (each.headline, each.fault or "") for each in outcomes
    ]
    view.parts.setCurrentIndex(2)
    assert "Named instead" in exported(
        app, tmp_path / "confusions.svg", None if view.parts.isVisible() else "Confusions"
    )

    view.parts.setCurrentIndex(0)
    view.table.setFocus()
    view.table.selectRow(2)
    app.key(Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text() == "\t".join(view.table.item(2, x).text() for x in range(4)) + "\n"


def test_a_sweep_tries_the_values_that_are_typed(app, tmp_path):
    def type_values(dialog):
        for box in dialog.boxes.values():
            box.clear()
        dialog.boxes["lambda_"].setText("0.1, 3")
        dialog.accept()
        assert dialog.isVisible() and "at least 0.5" in dialog.problem.text()
        dialog.boxes["lambda_"].setText("1, 7.5, inf")
        dialog.accept()

    view = app.command("Tuning").pages.inspect.view("tuning")
    with app.meet(type_values):
        app.press("Values…")
    app.finish_jobs()
    assert [curve.labels for curve in view.plots.shown] == [("1", "7.5", "∞")]
    header, *rows = csv.reader(exported(app, tmp_path / "sweep.csv", "Sweep table").splitlines())
    assert (header[:2], len(header), sorted(row[0] for row in rows)) == (
        ["λ", "As shown, all files %"],
        6,
        ["1.0", "7.5", "inf"],
    )


def test_copied_names_stay_text(launch, small_bank, tmp_path):
    write(tmp_path / "set" / "=1+1.wav", demo_mix().recording.samples())
    app = launch(tmp_path / "set", small_bank.path).finish_jobs()
    app.panels.browser.view.selectAll()
    app.key(Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text().endswith("\t'=1+1.wav\n")


def test_tuning_sets_the_sliders(app):
    view = app.command("Tuning").pages.page("tuning")
    pick(view.score, "Strict score")
    app.press("Find best").finish_jobs()
    assert "he other 3" in view.best_text.text()
    assert view.use_best.isVisible() == (
        app.models.tuner.best.held_out_percent > app.models.tuner.best.held_out_start_percent
    )
    assert view.plots.plane.cells.image.shape == (len(GAMMAS), len(LAMBDAS))
    _, line, _ = view.plots.lines["lambda_"]
    np.testing.assert_allclose(line.line.yData + line.bars.opts["top"], view.plots.shown[0].intervals[:, 1])
    click(app, view.plots, view.plots.plane.plot, 2, 1)
    assert app.scoring.parameters == Parameters(lambda_=LAMBDAS[2], gamma=GAMMAS[1])
    assert not view.best_text.isVisible()


def test_a_comparison_shows_both_sides_and_goes_stale_when_a_slider_moves(app, tmp_path):
    view = app.command("Compare").pages.inspect.view("compare")
    before = app.models.corpus.run.scores.table("two stages", app.models.corpus.measure).overall
    app.press("Pin as A").scoring.change(gains=(40,))
    evaluated(app.press("Compare"))
    after = app.models.corpus.run.scores.table("two stages", app.models.corpus.measure).overall
    assert [each.text() for each in view.figures] == [f"A  {before.figure}", f"B  {after.figure}"]
    broken = set(after.wrong) - set(before.wrong)
    assert broken and sorted(listed(app.press(f"{len(broken)} broken"))) == sorted(each.path.name for each in broken)
    assert "Exact McNemar test" in view.status.text() and "gains 40" in view.sides[1].text()
    assert "McNemar p" in exported(app, tmp_path / "ab.tex")
    app.command("Reset the sliders")
    assert view.status.text().startswith("Stale") and not view.results.isEnabled()

    app.reply(folder=DEMO_BANK).window.flows.corpora.choose_bank_to_compare()
    app.until(lambda: app.models.comparer.is_whole and not app.models.comparer.is_stale)
    assert [each.text().split(",")[0] for each in view.sides] == [DEMO_BANK.name, "four"]


def test_tuning_shows_only_the_curves_of_the_toolbars_method(launch, corpus_folder):
    app = launch(corpus_folder / "-9dB", DEMO_BANK).finish_jobs()
    view = app.command("Tuning").press("Sweep").finish_jobs().pages.page("tuning")
    assert {"second_talker_bias", "unknown_bias"} < {curve.parameter for curve in view.plots.shown}
    app.command("Switch between refined and paper")
    assert "Press Sweep" in view.plots.hint and not view.export.isEnabled()
    app.press("Sweep").finish_jobs()
    assert {setting.parameters.method for curve in view.plots.shown for setting in curve.settings} == {"paper"}
    assert (len(view.plots.ci.items), view.plots.hint) == (4, "")
    app.command("Switch between refined and paper")
    assert "around the refined method" in view.progress.text() and len(view.plots.ci.items) == 6


def test_a_users_own_method_is_evaluated_and_swept(launch, corpus_folder, small_bank, monkeypatch):
    class LeaderAlone(PaperScorer):
        def pairs_to_try(self, first):
            return first.ranking.leader_with_each[:1]

    monkeypatch.setattr(METHODS, "data", METHODS.data.copy())
    register(Method(name="lone", title="Leader alone", load=lambda bank: LeaderAlone(bank.models)))
    app = launch(corpus_folder / "0dB", small_bank.path)
    pick(app.window.toolbar.method, "Leader alone")
    view = evaluated(app).command("Evaluation").pages.page("evaluation")
    assert (app.scoring.result.method, view.faults["wrong partner"].text()) == ("lone", "Wrong partner: 3")
    plots = app.command("Tuning").press("Sweep").finish_jobs().pages.page("tuning").plots
    assert {setting.parameters.method for curve in plots.shown for setting in curve.settings} == {"lone"}


def test_a_workspace_keeps_the_scores_and_the_sweep_until_a_file_changes(app, launch, scored, tmp_path):
    app.key(Qt.Key.Key_Down).command("Tuning").press("Sweep").finish_jobs()
    app.reply(destination=tmp_path / "w.msid", ask="Copy them").command("Save the workspace…")
    other = evaluated(launch(tmp_path / "w.msid"))
    assert scored.files == ["tAlder_bad_mBirch_b.wav"]
    assert [row.texts for row in other.panels.browser.table.rows] == [
        row.texts for row in app.panels.browser.table.rows
    ]
    assert other.source.mixture == app.source.mixture == app.models.corpus.mixtures[1]
    np.testing.assert_array_equal(other.models.tuner.current[1].right, app.models.tuner.current[1].right)
    assert (other.models.focus.tab, other.pages.page("tuning").plots.hint) == ("tuning", "")

    write(tmp_path / "set" / "plain.wav", demo_mix().target[:30_000])
    changed = evaluated(launch(tmp_path / "w.msid"))
    assert (len(scored.files), changed.models.tuner.current) == (13, None)


def test_the_mixers_slider_moves_the_answer(launch):
    app = launch().command("Mixer panel")
    for key, leader in zip((Qt.Key.Key_End, Qt.Key.Key_Home), app.models.mixer.recipe.talkers, strict=True):
        app.qtbot.keyClick(app.panels.mixer.tmr.slider, key)
        assert app.settle().rankings.candidates.bars[0].label == leader
