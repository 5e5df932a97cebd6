"""The headline, the lanes and the pairs give one answer."""

import json

from msid_core.explain.words import pair_label
from msid_core.timelines.timeline import Turn
from msid_gui.model.lanes import ANY_UNKNOWN, Lane


def test_a_chosen_turn_is_explained_as_the_lanes_have_it(launch, talk, bank_path, tmp_path):
    app = launch(talk.path, bank_path).finish_jobs()
    editor = app.models.editor
    turn = max(app.timeline.value, key=lambda turn: turn.seconds)
    editor.choose(turn)
    app.settle()
    app.key("i")
    assert app.headline == app.rankings.pairs.bars[0].label == f"{turn.speaker} alone"
    assert "Second opinion" not in app.pages.answer.details.toolTip()

    other = next(name for name in app.scoring.names if name not in app.timeline.value.by_speaker)
    editor.give_to(other)
    app.settle().until(lambda: app.headline == f"{other} alone")
    assert app.rankings.pairs.bars[0].label == pair_label([other])
    assert f"from this part alone: {turn.speaker} alone" in app.pages.answer.details.toolTip()

    app.key("i").source.select(None)
    app.settle()
    assert set(app.scoring.result.heard) == {lane.speaker for lane in editor.lanes if lane.turns}
    app.reply(destination=tmp_path / "talk.json").command("Export a figure, scores or labels…")
    saved = json.loads((tmp_path / "talk.json").read_text())
    assert set(saved["heard"]) == {each["speaker"] for each in saved["timeline"]} >= {other}


def test_the_unknown_lane_holds_voices_that_overlap():
    long = Turn(None, 0, 9, voice=1)
    lane = Lane(ANY_UNKNOWN, [long, Turn(None, 1, 2, voice=2), Turn(None, 3, 4, voice=2)])
    assert lane.seconds == 9
    assert long in lane.between(6, 7)
