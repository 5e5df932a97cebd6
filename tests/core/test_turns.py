"""The timeline algorithm, from its parts up to whole recordings."""

from itertools import product

import numpy as np
import pytest

from msid_core import (
    ParameterError,
    Parameters,
    Recording,
    Timeline,
    Turn,
    compare_timelines,
    discover_voices,
    identify,
    summarise,
    timeline,
)
from msid_core.conversations import recorded
from msid_core.explain.words import headline
from msid_core.export.findings import Findings
from msid_core.networks.encoder import EMBEDDING, unit
from msid_core.sound.channels import Band
from msid_core.timelines.chain import forward_backward
from msid_core.timelines.clustering import cluster, sort_into_voices
from msid_core.timelines.decoding import decode
from msid_core.timelines.pieces import Clusters
from msid_core.timelines.settings import Settings
from msid_core.timelines.spans import intersection, total
from tests.sounds import FOUR, RATE, TALKERS, demo_mix, in_turn


def clatter(seconds):
    """Bursts of noise that die away, like things being dropped."""
    times = np.arange(round(seconds * RATE)) / RATE
    return (0.5 * np.random.default_rng(0).normal(size=len(times)) * np.exp(-14 * (times % 0.45))).astype(np.float32)


def counts(*stretches):
    return np.log(np.concatenate([np.tile(0.02 + 0.94 * np.eye(3)[count], (steps, 1)) for count, steps in stretches]))


def test_forward_backward_sums_over_every_path():
    random = np.random.default_rng(0)
    likelihoods, weights, expected = random.random((5, 3)), random.random((3, 3)), np.zeros((5, 3))
    weights += weights.T
    for path in product(range(3), repeat=5):
        expected[range(5), path] += likelihoods[range(5), path].prod() * weights[path[:-1], path[1:]].prod()
    np.testing.assert_allclose(forward_backward(likelihoods, weights), expected / expected.sum(axis=1, keepdims=True))


def test_decoding_follows_the_count_and_rides_over_a_flicker():
    ratios = np.zeros((100, 2, 3), np.float32)
    ratios[20:50, :, 0] = ratios[50:70, 0, 0] = ratios[50:70, 1, 1] = ratios[70:, :, 1] = 4
    ratios[:20, :, 2] = ratios[30:32, :, 2] = 6
    talking = decode(counts((0, 20), (1, 30), (2, 20), (1, 30)), ratios, Settings())
    assert [np.flatnonzero(lane).tolist() for lane in talking.T] == [list(range(20, 70)), list(range(50, 100)), []]


def scattered_voices(*pieces):
    """Clusters of a second each: that many around each of some unrelated directions."""
    random = np.random.default_rng(0)
    centres = unit(random.normal(size=(len(pieces), EMBEDDING))).repeat(pieces, axis=0)
    profiles = unit(centres + 0.6 * unit(random.normal(size=centres.shape)))
    return Clusters.of_profiles(profiles, np.ones(len(profiles)), Band())


def test_clusters_join_by_voice_and_come_longest_first():
    assert [sorted(rows) for rows in cluster(scattered_voices(3, 5))] == [[3, 4, 5, 6, 7], [0, 1, 2]]


@pytest.mark.parametrize("count", [None, 3])
def test_a_lecturer_is_one_voice_beside_brief_questioners(count):
    assert [len(rows) for rows in sort_into_voices(scattered_voices(80, 5, 4), count)] == [80, 5, 4]


def test_merged_clusters_have_the_features_of_their_pieces_together():
    merged, together = scattered_voices(2, 2), scattered_voices(2, 2).grouped([[0, 1], [2], [3]])
    merged.absorb(0, 1)
    for name, values in merged.features(np.array([0]), np.array([2])).items():
        np.testing.assert_allclose(values, together.features(np.array([0]), np.array([1]))[name], rtol=1e-5)


@pytest.mark.parametrize(
    ("turns", "verdict", "words"),
    [
        ([], "no speech", "No speech"),
        ([(None, 0, 1)], "unknown", "No enrolled voice"),
        ([("Ann", 0, 1)], "one", "Ann alone"),
        ([("Ann", 0, 1), ("Bob", 1, 3)], "two", "Bob and Ann, in turn"),
        ([("Ann", 0, 3), ("Bob", 1, 3)], "two", "Ann + Bob"),
        ([("Ann", 0, 3), (None, 1, 3)], "partial", "Ann + an unknown voice"),
        ([("Ann", 0, 3), ("Bob", 3, 4), (None, 5, 6)], "several", "Ann, Bob and an unknown voice"),
    ],
)
def test_a_timeline_in_short(turns, verdict, words):
    summary = summarise(Timeline([Turn(*turn) for turn in turns]))
    assert (summary.verdict, headline(summary)) == (verdict, words)


@pytest.mark.parametrize("method", ["refined", "paper"])
def test_four_people_in_a_short_file_are_several(demo_bank, method):
    recording, truth = in_turn(FOUR)
    findings = Findings.of(recording, demo_bank, Parameters(method=method))
    answer = findings.to_json()
    assert (answer["verdict"], set(answer["heard"]), len(answer["speakers"])) == ("several", set(FOUR), 2)
    assert {turn["speaker"] for turn in answer["timeline"]} == set(FOUR)
    assert compare_timelines(findings.timeline, truth, FOUR).misnamed < 3
    assert timeline(recording, demo_bank, Parameters(method=method)) == findings.timeline


def test_a_hand_over_is_not_overlap(demo_bank):
    result = identify(in_turn(sorted(TALKERS), pause=0)[0], demo_bank)
    assert (result.verdict, set(result.speakers), result.summary.together) == ("two", TALKERS, False)
    assert total(result.timeline.overlap()) < 0.3
    assert identify(demo_mix().recording, demo_bank).summary.together


def test_blocks_join_up_and_a_long_file_has_a_verdict(demo_bank, monkeypatch):
    monkeypatch.setattr(recorded, "_BLOCK_SECONDS", 20)
    recording, truth = in_turn(FOUR, rounds=3)
    *growing, whole = recorded.growing_timeline(recording, demo_bank, Parameters())
    assert growing
    assert whole.complete
    assert not any(each.complete for each in growing)
    score = compare_timelines(whole, truth, FOUR)
    assert score.misnamed < 2
    assert score.error < 20
    answer = Findings(recording, demo_bank, Parameters(), None, whole).to_json()
    assert (answer["verdict"], set(answer["speakers"])) == ("several", set(FOUR))


@pytest.mark.parametrize("seconds", [2, 8])
def test_a_noise_is_no_speech_and_makes_no_turn(demo_bank, seconds):
    noise = Recording.from_samples(clatter(seconds), RATE)
    assert identify(noise, demo_bank).verdict == "no speech"
    assert not timeline(noise, demo_bank)


def test_a_noise_leaves_the_speech_beside_it_alone(demo_bank):
    recording = Recording.from_samples(np.concatenate([clatter(6), demo_mix().recording.samples()]), RATE)
    result = identify(recording, demo_bank)
    assert (result.verdict, set(result.heard)) == ("two", TALKERS)
    assert result.frames.times[0] > 5.7
    assert set(timeline(recording, demo_bank).crop(5.7, 99).by_speaker) == TALKERS
    assert not timeline(recording, demo_bank).crop(0, 5.7)


def test_saying_who_is_present(demo_bank):
    recording = in_turn(FOUR[:3])[0]
    with_stranger = timeline(recording, demo_bank, Parameters(only=FOUR[:2]))
    assert set(with_stranger.by_speaker) == {*FOUR[:2], None}
    assert set(timeline(recording, demo_bank, Parameters(only=FOUR[:2], strangers=False)).by_speaker) == set(FOUR[:2])


def test_labels_without_overlap(demo_bank):
    assert timeline(demo_mix().recording, demo_bank).overlap()
    assert not timeline(demo_mix().recording, demo_bank, Parameters(overlap=False)).overlap()


@pytest.mark.parametrize("count", [None, 3])
def test_the_voices_of_a_recording_are_found(count):
    recording, truth = in_turn(FOUR[:3], rounds=2)
    voices = discover_voices(recording, count)
    assert [voice.name for voice in voices] == ["Voice 1", "Voice 2", "Voice 3"]
    for voice, name in zip(voices, FOUR, strict=False):
        assert total(intersection(voice.spans, truth.solo(name))) > max(6, 0.95 * voice.seconds)
        assert total(intersection([voice.sample], voice.spans)) == pytest.approx(np.ptp(voice.sample))


def test_discovery_keeps_to_the_spans_given_and_finds_nobody_in_noise():
    recording, truth = in_turn(FOUR[:3])
    (voice,) = discover_voices(recording, within=truth.solo(FOUR[1]))
    assert total(intersection(voice.spans, truth.solo(FOUR[1]))) > 0.95 * voice.seconds
    assert discover_voices(Recording.from_samples(clatter(8), RATE)) == []
    with pytest.raises(ParameterError, match="from 1 to"):
        discover_voices(recording, 0)
