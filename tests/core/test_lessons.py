import math
from dataclasses import replace

import numpy as np
import pytest

from msid_core import FileError, identify
from msid_core.corpus import published
from msid_core.explain.capping import capped_frame
from msid_core.methods.paper import equations
from msid_gui.model.claims import OnScreen, holds
from msid_gui.model.lessons import read_lesson, read_lessons
from msid_gui.places import DEMO_BANK, DEMO_SENTENCES, LESSONS
from tests.sounds import demo_mix

ALL = read_lessons(LESSONS, DEMO_SENTENCES)


@pytest.mark.parametrize("lesson", [each for each in ALL if each.has_sound], ids=lambda lesson: lesson.title)
def test_what_each_lesson_promises_happens_with_a_decibel_to_spare(lesson, demo_bank):
    def observed(setup, claims, nudge_db):
        mixed = replace(setup.recipe, tmr_db=setup.recipe.tmr_db + nudge_db).make()
        result = identify(mixed.recording, demo_bank, setup.parameters)
        shown = OnScreen(result, setup.recipe.talkers, mixed, lesson.frame_seconds)
        return tuple(claim for claim in claims if holds(claim, shown))

    assert lesson.before
    for nudge_db in (-1, 0, 1):
        assert observed(lesson.start, lesson.before, nudge_db) == lesson.before
        assert observed(lesson.end, lesson.after, nudge_db) == lesson.after
    if lesson.has_change and lesson.before != lesson.after:
        assert observed(lesson.start, lesson.after, 0) != lesson.after


@pytest.mark.parametrize(("title", "absent"), [("Credible frames", "Alder"), ("The refined method", "Alder")])
def test_the_absent_speaker_whom_a_lesson_names_is_the_one_who_intrudes(title, absent, demo_bank):
    lesson = next(each for each in ALL if each.title == title)
    result = identify(lesson.start.recipe.make().recording, demo_bank, lesson.start.parameters)
    assert absent in lesson.text and absent in (result.speakers if lesson.view == "pairs" else result.first_two)


def test_the_last_lesson_gives_the_papers_figures():
    tables = published.TWO_STAGES, published.STAGE_ONE, published.NO_GAINS
    rows = [*(list(table.values())[-1] for table in tables), published.BY_GAMMA[0.9], published.BY_LAMBDA[math.inf]]
    assert ALL[-1].view == "results" and ALL[-1].text.count("%") == len(rows)
    assert all(f"{row[-1]:.1f}%" in ALL[-1].text for row in rows)


def test_a_frames_crosses_are_the_channels_that_the_equations_cap(demo_bank):
    result = identify(demo_mix().recording, demo_bank, method="paper", lambda_=3)
    band, frame = result.frames.band, capped_frame(result, 2, 60)
    model = equations.with_gains(result.evidence.models.gmms[2], band, result.parameters.gains)
    best = equations.term_likelihoods(frame.levels, model, 3).argmax()
    assert frame.capped.any()
    np.testing.assert_array_equal(frame.capped, (frame.levels - model.means[best]) ** 2 / model.variances[best] > 3)


def test_a_lesson_survives_another_editor_and_names_its_faults(tmp_path):
    original, copy = LESSONS / "5-gains.txt", tmp_path / "mine.txt"
    text = original.read_text("utf-8")
    copy.write_bytes(text.replace("\n", " \r\n").replace("TMR: -9", "tmr : −9,0").encode("utf-16"))
    assert read_lesson(copy, DEMO_SENTENCES) == read_lesson(original, DEMO_SENTENCES)
    for old, new, cause in (
        ("Try:", "Do:", "Try:"),
        ("Target: ", "Target: Nobody", "Nobody"),
        ("two is wrong", "two is odd", "odd"),
        ("Panels: answer", "Panels: everything", "everything"),
        ("Gains: off", "Show: cap", "Frame:"),
        ("Gains: off", "Show:", "Show:"),
        ("Gains: off", "Mixture: a.wav", "not both"),
        ("Gains: off", "Sliders: volume", "volume"),
    ):
        copy.write_text(text.replace(old, new), "utf-8")
        with pytest.raises(FileError, match=cause):
            read_lesson(copy, DEMO_SENTENCES)


def test_a_lesson_that_names_no_panels_has_the_usual_ones(tmp_path):
    (tmp_path / "a.txt").write_text(
        "# A comment\nTitle: Old\nText: One\n    two.\n    # Unseen\n\n    ## Three\nTarget: Elm/1.ogg\n"
        "Masker: Iris/1.ogg\nShow: inspector\nTry: It\nChange: Lambda = 3\nWatch: It"
    )
    lesson = read_lesson(tmp_path / "a.txt", DEMO_SENTENCES)
    assert (lesson.text, lesson.sliders, lesson.bank) == ("One\ntwo.\n\n## Three", ("lambda_",), DEMO_BANK)
    assert {"answer", "candidates"} <= set(lesson.panels)
