"""An answer's views agree with each other, whatever the sound and the settings."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import msid_core
from msid_core import AudioError, Parameters, Recording, Timeline, Turn, identify, summarise, talker_statistics
from msid_core.conversations.live import Tracker
from msid_core.explain import words
from msid_core.export.findings import Findings
from msid_core.export.talkers import save_talkers
from msid_core.methods.stages import listed_pairs
from msid_core.sound.stream import Stream
from tests.sounds import FOUR, RATE, demo_mix, sentence

STRANGERS = ("Iris", "Maple")
PRESENT = Parameters(only=FOUR)


@cache
def speech(name):
    samples = np.concatenate([sentence(f"{name}/{number}").samples() for number in (1, 2, 3)])
    return samples / samples.std() / 20


def scene(*parts):
    """Each part is a talker, a start, a length in seconds and a gain in dB."""
    samples = np.zeros(RATE * max(start + seconds for _, start, seconds, _ in parts), np.float32)
    for name, start, seconds, gain in parts:
        samples[start * RATE : (start + seconds) * RATE] += np.resize(speech(name), seconds * RATE) * 10 ** (gain / 20)
    return Recording.from_samples(samples, RATE)


def talkers(result):
    return {*result.heard, *([None] if result.summary.stranger else [])}


def assert_views_agree(result):
    assert set(result.timeline.by_speaker) == talkers(result)
    assert summarise(result.timeline).verdict == result.verdict
    assert {name for name in result.names if name in words.headline(result)} == set(result.heard)
    for turn in result.timeline:
        assert (turn.voice is None) == (turn.closest is None) == (turn.speaker is not None)
    if result.verdict == "no speech":
        assert (result.pairs, result.speakers) == ([], ())
        return
    if result.verdict in ("one", "two"):
        assert set(result.speakers) == set(result.heard)
    elif result.verdict == "several":
        assert set(result.speakers) <= set(result.heard)
    elif result.verdict == "partial":
        assert result.speakers[:1] == result.heard
    scores = [pair.score for pair in result.pairs]
    assert scores == sorted(scores, reverse=True)
    assert all(pair.score > scores[0] for pair in result.better_fits)


PARTS = st.tuples(st.sampled_from(FOUR + STRANGERS), st.integers(0, 6), st.integers(1, 6), st.sampled_from([0, -6]))
SETTINGS = st.builds(
    Parameters,
    method=st.sampled_from(["refined", "paper"]),
    only=st.just(FOUR),
    strangers=st.booleans(),
    unknown_bias=st.sampled_from([0, 0, 6]),
    second_talker_bias=st.sampled_from([0, 0, -6, 6]),
)


@settings(max_examples=20)
@given(st.lists(PARTS, min_size=1, max_size=4), SETTINGS)
@example([("Larch", 0, 6, 0), ("Hazel", 0, 6, -6)], PRESENT)
@example([("Alder", 0, 5, 0), ("Iris", 5, 4, 0), ("Birch", 9, 3, 0)], PRESENT)
def test_an_answers_views_agree(demo_bank, parts, parameters):
    recording = scene(*parts)
    findings = Findings.of(recording, demo_bank, parameters)
    result = findings.result
    assert_views_agree(result)
    assert findings.timeline == result.timeline == msid_core.timeline(recording, demo_bank, parameters)
    assert {each.speaker for each in talker_statistics(result.timeline)} == talkers(result)
    saved = findings.to_json()
    assert (saved["verdict"], saved["heard"]) == (result.verdict, list(result.heard))
    assert "timeline" not in saved or {turn["speaker"] for turn in saved["timeline"]} == talkers(result)

    members = [pair.members for pair in result.scored_pairs]
    assert msid_core.score_pairs(demo_bank, result, members) == result.scored_pairs
    assert listed_pairs(demo_bank, result)[:1] == result.pairs[:1]
    for pair in result.scored_pairs:
        assert pair.log_likelihood == pytest.approx(result.evidence.pair_likelihoods([pair.members]).sum(), rel=1e-4)


def test_talkers_in_turn_have_only_real_scores(demo_bank):
    result = identify(scene(("Larch", 0, 5, 0), ("Hazel", 5, 4, 0)), demo_bank)
    assert (result.heard, result.summary.together) == (("Larch", "Hazel"), False)
    assert len(result.pairs) > 1
    assert all((pair.score, pair.classifier_part) == (pair.log_likelihood, 0) for pair in result.scored_pairs)


def test_a_part_explains_its_conversation_and_keeps_its_own_view_as_a_second_opinion(demo_bank):
    analysis = msid_core.analyse(scene(("Larch", 0, 5, 0), ("Hazel", 5, 4, 0)), demo_bank, 1, 4)
    alone = analysis.identify(Parameters())
    agreed = analysis.identify(Parameters(), conversation=Timeline([Turn("Larch", 1, 4, 0.7)]))
    assert (agreed.heard, agreed.confidence, agreed.second_opinion) == (("Larch",), 0.7, None)
    assert agreed.pairs == alone.pairs
    for turns in ([Turn("Elm", 1, 4)], [Turn(None, 1, 4, voice=2, closest="Elm")], []):
        overruled = analysis.identify(Parameters(), conversation=Timeline(turns))
        assert_views_agree(overruled)
        assert list(overruled.timeline) == turns
        assert words.second_opinion(overruled).endswith("Larch alone")


@pytest.mark.parametrize("method", ["refined", "paper"])
def test_a_live_answer_agrees_with_its_pairs_and_its_lanes(demo_bank, method):
    samples = scene(("Larch", 1, 4, 0), ("Hazel", 3, 4, 0), ("Iris", 7, 2, 0)).samples()
    stream = Stream(RATE)
    tracker = Tracker()
    verdicts = set()
    for block in np.array_split(samples, 36):
        live = tracker.update(stream.push(block), demo_bank, replace(PRESENT, method=method), 2.5)
        assert_views_agree(live.result)
        verdicts.add(live.result.verdict)
        if live.result.timeline:
            end = max(turn.stop for turn in live.timeline)
            assert set(live.timeline.crop(end - 0.099, end).by_speaker) == talkers(live.result)
    assert verdicts >= {"no speech", "one", "two"}


def test_an_unknown_voice_never_gets_a_track_under_a_members_name(demo_bank, tmp_path):
    strangers = demo_mix("Iris/1", "Maple/3").recording
    suspicious = replace(PRESENT, unknown_bias=3)
    result = identify(strangers, demo_bank, suspicious)
    assert result.verdict == "unknown"
    with pytest.raises(AudioError, match="no enrolled voice"):
        msid_core.separate(strangers, result)
    with pytest.raises(AudioError, match="no enrolled voice"):
        save_talkers(strangers, demo_bank, suspicious, tmp_path)
    assert list(msid_core.separate(strangers, result, (0, 1))) == list(demo_bank.names[:2])

    with_member = demo_mix("Larch/1", "Iris/3").recording
    assert identify(with_member, demo_bank, PRESENT).verdict == "partial"
    paths = save_talkers(with_member, demo_bank, PRESENT, tmp_path)
    assert [path.name for path in paths] == ["Recording-1-Larch.wav", "Recording-2-unknown voice.wav"]


def test_the_biases_leave_the_papers_method_alone(demo_bank):
    recording = scene(*((name, 3 * place, 3, 0) for place, name in enumerate(FOUR)))
    analysis = msid_core.analyse(recording, demo_bank)
    plain = analysis.identify(Parameters(method="paper"))
    biased = identify(recording, demo_bank, method="paper", unknown_bias=10, second_talker_bias=10)
    assert set(biased.heard) == set(FOUR)
    assert (biased.summary, biased.timeline.turns) == (plain.summary, plain.timeline.turns)
    assert biased.parameters.unknown_bias == 10
