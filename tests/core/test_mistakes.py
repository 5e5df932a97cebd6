"""Slips in enrolment, and what in a sound hides an enrolled voice."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import signal

import msid_core
from msid_core import Recording, check_enrolment, identify, likely_cause
from msid_core.timelines.summary import Summary
from tests.sounds import FOUR, RATE, sentence


def reading(bank, name, number=1):
    return Recording.load(bank.audio_paths(bank.speaker(name))[number])


def test_a_sound_bank_has_no_mistakes(demo_bank):
    assert check_enrolment(demo_bank) == []


def test_one_person_under_two_names_is_merged(bank_path, demo_bank):
    bank = msid_core.add_speech(bank_path, {"Hazle": [reading(demo_bank, "Hazel")]})
    (mistake,) = check_enrolment(bank)
    assert (mistake.kind, mistake.speaker, mistake.remedy) == ("same person", "Hazle", "Merge into Hazel")
    assert check_enrolment(bank, ["Alder"]) == []
    assert mistake.fix().names == FOUR


def test_a_clip_of_another_member_is_moved(bank_path, demo_bank):
    clips = [reading(demo_bank, "Birch"), reading(demo_bank, "Hazel")]
    bank, history = msid_core.add_speech(bank_path, {"Birch": clips}), []
    (mistake,) = check_enrolment(bank, ["Birch"])
    assert mistake.message == "Clip 3 of “Birch” sounds like “Hazel”."
    fixed = mistake.fix(on_change=history.append)
    assert mistake.sample[0].name in fixed.speaker("Hazel").audio_files
    assert check_enrolment(fixed) == []
    assert msid_core.revert(history.pop()).clip_files == bank.clip_files


def test_a_second_voice_is_cut_out(bank_path, demo_bank):
    own, other = reading(demo_bank, "Elm"), reading(demo_bank, "Iris")
    both = np.concatenate([own.samples(0, 6), other.samples(0, 7), own.samples(6)])
    bank = msid_core.add_speech(bank_path, {"Elm": [Recording.from_samples(both, own.rate)]})
    (mistake,) = check_enrolment(bank)
    assert (mistake.kind, mistake.speaker) == ("two voices", "Elm")
    assert 5 < mistake.sample[1] < mistake.sample[2] < 14
    fixed = mistake.fix()
    assert msid_core.list_clips(fixed, "Elm")[0].seconds == pytest.approx(own.seconds, abs=1.5)
    assert check_enrolment(fixed) == []


def in_a_hall(samples):
    times = np.arange(RATE) / RATE
    return signal.fftconvolve(samples, np.random.default_rng(0).normal(size=RATE) * 10 ** (-3 * times))


@pytest.mark.parametrize(
    ("change", "rate", "cause"),
    [
        (lambda samples: samples.clip(-samples.std(), samples.std()), RATE, "clipped"),
        (in_a_hall, RATE, "more reverberant"),
        (lambda samples: signal.resample_poly(samples, 8000, RATE), 8000, "holds only"),
    ],
)
def test_the_cause_of_an_unknown_verdict_is_named(small_bank, change, rate, cause):
    def cause_of(samples, rate, verdict):
        result = identify(Recording.from_samples(samples, rate), small_bank, method="paper")
        summary = Summary((), True, 0.9) if verdict == "unknown" else Summary(("Larch",), False, 0.9)
        return likely_cause(small_bank, replace(result, summary=summary))

    clean = sentence("Larch/1").samples()
    assert cause in cause_of(change(clean), rate, "unknown")
    assert cause_of(change(clean), rate, "one") is cause_of(clean, RATE, "unknown") is None
