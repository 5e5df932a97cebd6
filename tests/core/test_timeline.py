import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from msid_core import ParameterError, Parameters, Timeline, Turn, summarise, talker_statistics
from msid_core.timelines.timeline import Talker

TALK = Timeline([Turn("Bob", 4, 8, 0.6), Turn("Ann", 0, 5, 0.9), Turn("Bob", 1, 2, 0.5), Turn(None, 9, 10)], 12)
ANN, INTERJECTION, BOB, STRANGER = TALK

turns = st.builds(
    lambda speaker, start, length: Turn(speaker, start, start + length),
    st.sampled_from(["Ann", "Bob", None]),
    st.integers(0, 24),
    st.integers(1, 6),
)
timelines = st.lists(turns, max_size=10).map(lambda found: Timeline(found, 30))


def plain(timeline):
    return [(turn.speaker, turn.start, turn.stop) for turn in timeline]


def cells(spans):
    return {second for start, stop in spans for second in range(int(start), int(stop))}


def talking(timeline):
    return [{turn.speaker for turn in timeline.at(second + 0.5)} for second in range(30)]


def test_it_is_a_sequence_in_order_of_time():
    assert plain(TALK) == [("Ann", 0, 5), ("Bob", 1, 2), ("Bob", 4, 8), (None, 9, 10)]
    assert (len(TALK), TALK[-1].label, TALK.talk_seconds) == (4, "unknown voice", {"Ann": 5, "Bob": 5})


def test_verbs():
    assert plain(TALK.crop(1.5, 4.5)) == [("Ann", 1.5, 4.5), ("Bob", 1.5, 2), ("Bob", 4, 4.5)]
    assert plain(TALK.support(2)) == [("Ann", 0, 5), ("Bob", 1, 8), (None, 9, 10)]
    assert TALK.support(2)[1].confidence == pytest.approx((0.5 + 4 * 0.6) / 5)
    assert plain(TALK.rename({"Bob": "Ann", None: "Cat"})) == [("Ann", 0, 8), ("Cat", 9, 10)]
    assert plain(TALK.without_overlap()) == [("Ann", 0, 5), ("Bob", 5, 8), (None, 9, 10)]


@given(timelines)
def test_spans_agree_with_counting_each_second(timeline):
    who = talking(timeline)
    counts = np.array([len(names) for names in who])
    assert cells(timeline.speech()) == set(np.flatnonzero(counts))
    assert cells(timeline.overlap()) == set(np.flatnonzero(counts > 1))
    assert cells(timeline.solo("Ann")) == {second for second, names in enumerate(who) if names == {"Ann"}}
    assert (timeline.without_overlap().overlap(), timeline.without_overlap().speech()) == ([], timeline.speech())


def test_edits():
    assert plain(TALK.delete(INTERJECTION)) == plain([ANN, BOB, STRANGER])
    assert TALK.reassign(STRANGER, "Cat").corrections == [Turn("Cat", 9, 10, 1, edited=True)]
    assert plain(TALK.split(BOB, 6).corrections) == [("Bob", 4, 6), ("Bob", 6, 8)]
    assert plain(TALK.add("Ann", 11, 99).corrections) == [("Ann", 11, 12)]
    assert plain(TALK.move_edge(BOB, start=1.5).corrections) == [("Bob", 1, 8)]
    for impossible in (
        lambda: TALK.split(BOB, 9),
        lambda: TALK.add("Ann", 13, 14),
        lambda: TALK.delete(BOB).delete(BOB),
    ):
        with pytest.raises(ParameterError):
            impossible()


def test_a_correction_survives_a_timeline_that_makes_another_mistake():
    edited = TALK.delete(STRANGER).reassign(INTERJECTION, "Cat")
    newer = Timeline([Turn("Ann", 0, 6), Turn("Dan", 1, 2), Turn("Bob", 9, 10)], 12, method="paper")
    kept = newer.with_edits_of(edited)
    assert (plain(kept), kept.method) == ([("Ann", 0, 6), ("Cat", 1, 2)], "paper")
    assert plain(Timeline([], 12).with_edits_of(TALK.split(BOB, 6)).corrections) == [("Bob", 4, 6), ("Bob", 6, 8)]


@given(timelines, timelines, st.lists(turns, min_size=1, max_size=3))
def test_corrected_stretches_come_from_the_edits_and_the_rest_from_the_new_timeline(edited, newer, added):
    edited = edited.delete(edited[0]) if edited else edited
    for turn in added:
        edited = edited.add(turn.speaker, turn.start, turn.stop)
    corrected, kept = cells(edited.edited_spans), newer.with_edits_of(edited)
    assert talking(kept) == [talking(edited if second in corrected else newer)[second] for second in range(30)]
    assert kept.corrections == edited.corrections


def test_json_and_pickle_keep_everything():
    parameters = Parameters(only=("Bob", " Ann"), strangers=False, overlap=False, unknown_bias=-1)
    timeline = Timeline(TALK, 12, parameters=parameters, method="paper", complete=False, note="x").split(BOB, 6)
    assert Timeline.from_json(json.loads(json.dumps(timeline.to_json()))) == timeline
    assert pickle.loads(pickle.dumps(timeline)) == timeline
    assert parameters.only == ("Ann", "Bob")
    assert set(Parameters().to_json()) == {"method", "lambda", "gamma", "gains"}


@pytest.mark.parametrize("bad", [{"only": ("",)}, {"strangers": "no"}, {"unknown_bias": float("nan")}])
def test_bad_parameters_are_refused(bad):
    with pytest.raises(ParameterError):
        Parameters(**bad)


def test_unknown_voices_are_told_apart_but_counted_as_one():
    first = Turn(None, 0, 3, voice=1, closest="Ann")
    second = Turn(None, 2, 5, voice=2, closest="Bob")
    timeline = Timeline([first, second, Turn(None, 2.5, 4, voice=1, closest="Ann")], 9)
    assert list(timeline) == [replace(first, stop=4), second]
    assert Timeline.from_json(timeline.to_json()) == timeline
    assert timeline.overlap() == []
    assert summarise(timeline).verdict == "unknown"
    assert [(each.speaker, each.talk_seconds, each.turns) for each in talker_statistics(timeline)] == [(None, 5, 1)]


def test_an_unknown_turn_keeps_its_voice_until_it_is_named():
    turn = Turn(None, 0, 3, voice=2, closest="Ann")
    timeline = Timeline([turn], 9)
    assert [(each.voice, each.closest) for each in timeline.split(turn, 1)] == [(2, "Ann")] * 2
    assert timeline.rename({"Ann": "Anne"})[0] == replace(turn, closest="Anne")
    assert timeline.rename({None: "Cat"})[0] == Turn("Cat", 0, 3)
    assert timeline.reassign(turn, "Cat")[0] == Turn("Cat", 0, 3, edited=True)


def test_several_turns_are_merged_reassigned_and_deleted_in_one_edit():
    first, other, second, third = Turn("Ann", 0, 1, 0.5), Turn("Bob", 1, 2), Turn("Ann", 2, 3), Turn("Ann", 5, 6)
    talk = Timeline([first, other, second, third], 10)
    assert list(talk.merge([first, second])) == [Turn("Ann", 0, 3, edited=True), other, third]
    moved = talk.reassign([first, third], Talker(None, 2))
    assert [turn.talker.label for turn in moved] == ["unknown voice 2", "Bob", "Ann", "unknown voice 2"]
    assert (list(talk.delete([first, second])), moved.edited_spans) == ([other, third], ((0, 1), (5, 6)))
    assert talk.move_edge(third, stop=6.12345)[-1].stop == 6.123


def test_unknown_voices_keep_their_numbers_and_can_be_counted_apart():
    earlier = Timeline([Turn(None, 0, 2, voice=1), Turn(None, 3, 5, voice=2)], 10)
    again = Timeline([Turn("Ann", 0, 2), Turn(None, 3, 5, voice=1), Turn(None, 4, 7, voice=2)], 10)
    assert [turn.voice for turn in again.numbered_as_in(earlier)] == [None, 2, 3]
    assert (again.overlap(), again.with_voices_named().overlap()) == ([], [(4, 5)])
