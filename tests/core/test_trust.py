"""Never sure and wrong: outsiders, hum, an echo, and what a turn's confidence includes."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.builders import hard
from benchmarks.hard import Talk, are_voices_right, confidence_scores
from msid_core import (
    Parameters,
    Recording,
    TimelineScore,
    compare_timelines,
    enrol,
    identify,
    read_labels,
    timeline,
)
from msid_core.answers.stretch import Stretch
from msid_core.conversations import recorded
from msid_core.methods.turns import diarize, talker_counts
from msid_core.sound.channels import Band
from msid_core.timelines import diarization
from msid_core.timelines.naming import VoiceSums, identities
from tests.sounds import FOUR, RATE, demo_mix, in_turn


def test_each_outsider_is_an_unknown_voice_with_a_closest_member(demo_bank):
    found = timeline(in_turn(FOUR[2:], rounds=2)[0], demo_bank, Parameters(only=FOUR[:2]))
    assert {(turn.speaker, turn.voice) for turn in found} == {(None, 1), (None, 2)}
    assert {turn.closest for turn in found} <= set(FOUR[:2])


def test_an_unknown_voice_keeps_its_number_through_a_long_recording(demo_bank, monkeypatch):
    monkeypatch.setattr(recorded, "_BLOCK_SECONDS", 20)
    recording, truth = in_turn(FOUR[1:], rounds=4)
    assert recording.is_long
    found = timeline(recording, demo_bank, Parameters(only=FOUR[:2]))
    longest = [max(found.crop(turn.start, turn.stop), key=lambda each: each.seconds) for turn in truth]
    assert [turn.speaker or turn.voice for turn in longest] == [FOUR[1], 1, 2] * 4


def test_a_turn_is_no_surer_than_its_name(demo_bank, monkeypatch):
    voices = diarize(demo_bank, Stretch.of(in_turn(FOUR[:2])[0], demo_bank.models.band), Parameters(), None)
    assert min(turn.confidence for turn in voices.named_turns(Parameters())) > 0.7
    real = diarization.identities
    monkeypatch.setattr(diarization, "identities", lambda *given: [i._replace(confidence=0.61) for i in real(*given)])
    assert max(turn.confidence for turn in voices.named_turns(Parameters())) < 0.61


def test_two_who_talk_at_once_throughout_are_both_named(demo_bank):
    samples = np.concatenate([demo_mix(f"Larch/{n}", f"Hazel/{n}").recording.samples() for n in (1, 2, 3)])
    assert set(identify(Recording.from_samples(samples, RATE), demo_bank).heard) == {"Larch", "Hazel"}


def test_only_the_networks_likeliest_speakers_are_scored_until_the_rest_are_read(demo_bank, searched):
    result = identify(demo_mix().recording, demo_bank)
    assert 3 <= len(set(searched)) <= 10 < len(demo_bank.speakers)
    moved = identify(demo_mix().recording, demo_bank, replace(result.parameters, lambda_=3))
    assert not np.allclose(moved.posteriors, result.posteriors, atol=1e-3)
    by_paper = identify(demo_mix().recording, demo_bank, method="paper")
    np.testing.assert_array_equal(result.log_likelihoods, by_paper.log_likelihoods)


def test_timelines_of_real_speech_are_right_and_not_sure_when_wrong(shared, tmp_path, monkeypatch):
    monkeypatch.setattr(hard, "_GROUPS", 1)
    hard.build(shared / "speech" / "librispeech", tmp_path)
    bank = enrol(tmp_path / "wide-0" / "enrol", tmp_path / "bank")
    talks = {
        path.stem: Talk(timeline(path, bank), read_labels(path.with_suffix(".rttm")), bank.names, path)
        for path in (tmp_path / "wide-0" / "talks").glob("*.wav")
    }
    scores = {kind: compare_timelines(talk.found, talk.reference, bank.names) for kind, talk in talks.items()}
    # Two of these four outsiders are much like a member. A name for them must not be sure, as is checked below.
    assert scores.pop("outsiders").misnamed < 50
    assert {kind: score.error for kind, score in scores.items() if score.error > 15} == {}
    assert TimelineScore.pooled(scores.values()).misnamed < 3
    assert are_voices_right(talks["lecture"])
    sure, right_when_sure, *_ = confidence_scores(list(talks.values()))
    assert sure > 60
    assert right_when_sure == pytest.approx(100, abs=2)


def test_a_talker_and_their_own_echo_are_one_but_two_talkers_are_two():
    def two_talkers(samples):
        stretch = Stretch.of(Recording.from_samples(samples, RATE), Band())
        return (talker_counts(stretch, None).argmax(axis=1) == 2).mean(), np.exp(
            stretch.encoding().talkers[:, 2]
        ).mean()

    speech = in_turn(["Hazel"])[0].samples()
    counted, heard = two_talkers(speech + 0.7 * np.roll(speech, RATE // 4))
    assert counted < 0.02 < 0.1 < heard
    assert two_talkers(demo_mix().recording.samples())[0] > 0.4


def test_two_different_voices_that_resemble_one_member_are_each_less_likely_to_be_them(demo_bank):
    voices = diarize(demo_bank, Stretch.of(in_turn(["Hazel"])[0], demo_bank.models.band), Parameters(), None)
    twins = VoiceSums.joined([voices.sums] * 2)
    alike, apart = (
        identities(twins, voices.members, True, Parameters(), np.array([[1, sharing], [sharing, 1]]))[0]
        for sharing in (1, 0.001)
    )
    assert demo_bank.names[alike.member] == "Hazel"
    assert apart.member is None or apart.confidence < alike.confidence
