from itertools import groupby

import numpy as np
import pytest

from msid_core import Parameters
from msid_core.conversations.live import Tracker
from msid_core.sound.stream import KEPT_SECONDS, Stream
from msid_gui.model.reading import Reading
from tests.sounds import RATE, TALKERS, conversation, demo_mix


def follow(samples, bank, parameters, hiss=3e-4):
    stream, tracker = Stream(RATE), Tracker()
    noisy = samples + hiss * np.random.default_rng(0).normal(size=len(samples))
    blocks = np.array_split(noisy.astype(np.float32), len(samples) * 10 // RATE)
    return [tracker.update(stream.push(block), bank, parameters, 2.0) for block in blocks]


@pytest.mark.parametrize("method", ["paper", "refined"])
def test_silence_then_two_talkers_then_silence(demo_bank, method):
    speech = np.concatenate([demo_mix(f"Larch/{n}", f"Hazel/{n}").recording.samples() for n in (1, 2, 3)])
    answers = follow(np.pad(speech, 3 * RATE), demo_bank, Parameters(method=method))
    assert {answer.result.verdict for answer in answers[:29] + answers[-3:]} == {"no speech"}
    during = [set(answer.result.heard) for answer in answers[52:90]]
    assert during.count(TALKERS) > 0.85 * len(during)
    assert len(list(groupby(during))) <= 3
    assert {turn.speaker for turn in answers[-1].timeline} >= TALKERS


def test_a_hand_over_shows_one_talker_and_then_the_other_within_a_second(demo_bank):
    samples, turns = conversation(1)
    alder, hazel = (samples[round(start * RATE) : round(stop * RATE)] for start, stop in turns.values())
    heard = [answer.result.heard for answer in follow(np.concatenate([alder, hazel]), demo_bank, Parameters())]
    change = len(alder) * 10 // RATE
    assert set(heard[10:change]) == {("Alder",)}
    assert set(heard[change + 10 :]) == {("Hazel",)}


def test_each_frame_is_scored_once_for_each_speaker(demo_bank, searched):
    follow(np.tile(demo_mix().recording.samples(), 4), demo_bank, Parameters())
    assert 700 < np.bincount(searched).max() <= 4 * 100 * demo_mix().recording.seconds


def test_a_stream_keeps_only_its_end_and_leaves_snapshots_alone():
    stream, samples = Stream(RATE), conversation(rounds=5)[0]
    first = stream.push(samples[:RATE])
    for block in np.array_split(samples[RATE:], 100):
        recent = stream.push(block)
    np.testing.assert_array_equal(recent.samples, samples[-KEPT_SECONDS * RATE :])
    np.testing.assert_array_equal(first.samples, samples[:RATE])
    assert len(recent.cochleogram) == len(recent.outline) == 100 * KEPT_SECONDS


@pytest.mark.parametrize(("gain", "advice"), [(1, "Still short"), (0.003, "Too quiet"), (20, "clipping")])
def test_a_reading_is_timed_and_advised(gain, advice):
    stream, reading = Stream(RATE), Reading()
    for block in np.array_split(np.pad(conversation(1)[0][: 6 * RATE], (2 * RATE, 0)), 80):
        reading.follow(stream.push((gain * block).clip(-1, 1)))
    assert advice in reading.advice
    assert 4.5 < reading.speech_seconds <= 6.1
