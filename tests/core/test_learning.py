"""Corrections follow their speakers, and a bank follows the corrections."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import msid_core
from msid_core import Recording, Timeline, Turn, open_bank
from msid_core.bank.cache import keep_in_cache
from msid_core.bank.model_files import cache_path
from msid_core.bank.origin import Origin
from msid_core.conversations.corrections import KeyedTimeline
from msid_core.conversations.learning import learn, namesakes
from msid_core.methods import fitting
from tests.sounds import FOUR, RATE, conversation, sentence

TALK = Recording.from_samples(conversation(1)[0], RATE)
"""Alder speaks for the first 7 s."""


def corrections(bank, *turns):
    timeline = Timeline(seconds=TALK.seconds)
    for turn in turns:
        timeline = timeline.add(*turn)
    return KeyedTimeline().corrected(timeline, bank)


def held(path, name):
    """The stretches of the talk in a speaker's clips."""
    origins = open_bank(path).speaker(name).origins.values()
    return sorted(span for origin in origins if origin.recording == TALK.fingerprint for span in origin.spans)


def test_only_speech_that_is_new_and_not_overlapped_is_learnt(bank_path, small_bank):
    first = corrections(small_bank, ("Alder", 0, 4), (None, 3, 4))
    assert learn(bank_path, TALK, first, overlap=[(1, 1.5)])[1].added == {"Alder": pytest.approx(2.5, abs=0.01)}
    assert held(bank_path, "Alder") == [(0, 1), (1.5, 3)]
    history = []
    assert learn(bank_path, TALK, first, overlap=[(1, 1.5)], on_change=history.append)[1].added == {}
    assert history == []
    learn(bank_path, TALK, corrections(small_bank, ("Alder", 2, 6)))
    assert held(bank_path, "Alder") == [(0, 1), (1.5, 3), (3, 6)]


def test_learnt_speech_that_was_given_away_is_taken_back_in_one_step(bank_path, small_bank):
    before, history = learn(bank_path, TALK, corrections(small_bank, ("Birch", 0, 6)))[0], []
    later = corrections(small_bank, ("Birch", 0, 2), ("Alder", 2, 4.5), ("Birch", 4.5, 6))
    bank, learnt = learn(bank_path, TALK, later, on_change=history.append)
    assert learnt.taken_back == {"Birch": 2.5}
    assert (held(bank_path, "Birch"), held(bank_path, "Alder")) == ([(0, 2), (4.5, 6)], [(2, 4.5)])
    left = Recording.load(bank.audio_paths(bank.speaker("Birch"))[1]).samples()
    expected = np.concatenate([TALK.samples(0, 2), TALK.samples(4.5, 6)])
    assert np.corrcoef(left, expected)[0, 1] > 0.99
    (change,) = history
    assert msid_core.revert(change).clip_files == before.clip_files and held(bank_path, "Birch") == [(0, 6)]


def test_speech_that_was_enrolled_otherwise_is_neither_added_again_nor_taken(bank_path, small_bank):
    bank = msid_core.enrol_from_labels(TALK, Timeline([Turn("Ann", 0, 6)], TALK.seconds), bank_path, method="paper")
    learnt = learn(bank_path, TALK, corrections(bank, ("Ann", 0, 3), ("Alder", 3, 6)))[1]
    assert (list(learnt.added), learnt.taken_back, held(bank_path, "Ann")) == (["Alder"], {}, [(0, 6)])


def test_someone_who_had_only_learnt_speech_goes_with_it(bank_path, small_bank):
    learn(bank_path, TALK, corrections(small_bank, ("Ann", 0, 4)))
    bank, learnt = learn(bank_path, TALK, corrections(small_bank, ("Alder", 0, 3.5)))
    assert (bank.names, learnt.removed) == (FOUR, ["Ann"])


def test_a_rename_after_learning_someone_new_leaves_no_duplicate(bank_path, small_bank):
    made = corrections(small_bank, ("Dr. Who", 0, 4))
    learn(bank_path, TALK, made)
    msid_core.rename_speaker(bank_path, "Dr. Who", "Ann")
    bank, learnt = learn(bank_path, TALK, made)
    assert (bank.names, learnt.added, learnt.taken_back) == ((*FOUR, "Ann"), {}, {})


def test_a_turn_keeps_its_speaker_beside_a_namesake_of_another_bank(bank_path, small_bank, tmp_path):
    other = msid_core.add_speech(tmp_path / "other", {"Alder": [sentence("Elm/1")]})
    made = corrections(small_bank, ("Alder", 0, 2))
    made = made.corrected(made.named.add("Alder", 4, 6), other)
    assert namesakes(other, made) == ["Alder"]
    made = made.following(msid_core.rename_speaker(other.path, "Alder", "Eve"))
    assert [turn.speaker for turn in made.named] == ["Alder", "Eve"]
    made = KeyedTimeline.from_json(made.to_json()).following(msid_core.merge_speakers(bank_path, "Alder", "Birch"))
    assert [turn.speaker for turn in made.named] == ["Birch", "Eve"]


@given(st.sets(st.integers(0, 20)), st.sets(st.integers(0, 20)))
def test_an_origin_knows_what_is_left_after_a_cut(seconds, unwanted):
    origin = Origin("", tuple((second, second + 1) for second in sorted(seconds)))
    cuts = origin.in_clip((second, second + 1) for second in unwanted)
    assert sorted(start for start, _ in cuts) == [at for at, second in enumerate(sorted(seconds)) if second in unwanted]
    assert [start for start, _ in origin.without(cuts).spans] == sorted(seconds - unwanted)


def test_removing_a_person_removes_what_the_cache_made_from_them(bank_path, monkeypatch):
    msid_core.train(bank_path, quick=True)
    for file in bank_path.glob("refined-*"):
        file.unlink()
    with monkeypatch.context() as patch:
        patch.setattr(fitting, "is_writable", lambda bank: False)
        bank = msid_core.train(bank_path, quick=True)
    cached = set(cache_path("").glob("*.npz"))
    everyones_clips = [path for speaker in bank.speakers for path in bank.audio_paths(speaker)]
    keep_in_cache("of-everyone.npz", b"", everyones_clips)
    cache_path("from-an-earlier-release.npz").touch()

    msid_core.remove_speaker(bank_path, "Alder")
    keep_in_cache("finished-too-late.npz", b"", everyones_clips)
    left = set(cache_path("").glob("*.npz"))
    assert left < cached and len(left) * 4 == len(cached) * 3
    assert not any(bank.speaker("Alder").audio_files[0] in path.read_text() for path in cache_path("").glob("*.clips"))
