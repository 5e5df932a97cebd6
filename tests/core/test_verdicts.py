"""Answers that know their limits, under either method."""

import numpy as np
import pytest
from scipy.signal import chirp, lfilter

from msid_core import Recording, add_speech, identify, train
from msid_core.methods.paper.voicing import Limits, voicing
from msid_core.methods.table import METHODS
from tests.sounds import RATE, demo_mix, sentence

TIMES = np.arange(2 * RATE) / RATE


def sounds_that_are_not_speech():
    random = np.random.default_rng(5)
    hiss = random.normal(size=len(TIMES))
    rumble = lfilter([1], [1, -0.9], hiss)
    on_and_off = np.sin(2 * np.pi * 3 * TIMES) > 0
    notes = 220 * 2 ** (np.array([0, 4, 7, 12, 9, 5, 2, 7])[(4 * TIMES).astype(int)] / 12)
    sounds = {
        "bursts": hiss * on_and_off,
        "door slam": rumble * (TIMES > 0.5) * np.exp(-np.abs(TIMES - 0.5) / 0.15),
        "claps": hiss * np.exp(-(TIMES % 0.3) / 0.03),
        "modulated noise": rumble * (1 + 0.9 * np.sin(2 * np.pi * 4 * TIMES)),
        "beeps": np.sin(2 * np.pi * 880 * TIMES) * on_and_off,
        "sweep": chirp(TIMES, 100, 2, 6000, "logarithmic"),
        "buzzer": (140 * TIMES % 1 - 0.5) * on_and_off,
        "melody": sum(np.sin(2 * np.pi * k * notes * TIMES) / k for k in range(1, 9)) * np.exp(-(TIMES % 0.25) / 0.1),
        "hum": np.sin(2 * np.pi * 50 * TIMES) + 0.3 * np.sin(2 * np.pi * 150 * TIMES),
    }
    return {name: sound + 1e-3 * random.normal(size=len(TIMES)) for name, sound in sounds.items()}


NOT_SPEECH = sounds_that_are_not_speech()


@pytest.fixture(scope="module")
def bank_of_two(voices, tmp_path_factory):
    path = tmp_path_factory.mktemp("verdicts") / "bank"
    add_speech(path, {name: list((voices / name).iterdir()) for name in ("Hazel", "Larch")})
    return train(path)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", NOT_SPEECH)
def test_other_sounds_are_nobody(bank_of_two, method, name):
    result = identify(Recording.from_samples(NOT_SPEECH[name], RATE), bank_of_two, method=method)
    assert result.verdict in ("unknown", "no speech")
    assert result.heard == ()


def test_real_speech_sounds_like_a_voice(shared):
    recordings = [Recording.load(path).frames() for path in sorted((shared / "speech" / "grid").glob("*/*"))]
    assert np.mean([voicing(frames.features, frames.band).is_voice(Limits()) for frames in recordings]) > 0.98


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("tmr", [-6, 0, 3])
def test_the_level_difference_follows_the_mixture(bank_of_two, method, tmr):
    result = identify(demo_mix(tmr=tmr).recording, bank_of_two, method=method)
    assert result.verdict == "two"
    assert result.level_difference_db == pytest.approx(tmr if result.speakers[0] == "Larch" else -tmr, abs=3)


@pytest.mark.parametrize("method", METHODS)
def test_a_bank_of_two_does_not_name_two_others(bank_of_two, method):
    result = identify(demo_mix("Alder/1", "Birch/3").recording, bank_of_two, method=method)
    assert (result.verdict, len(result.speakers), result.level_difference_db) == ("unknown", 2, None)


@pytest.mark.parametrize("method", METHODS)
def test_a_bank_of_one_knows_its_speaker_from_another(voices, tmp_path, method):
    bank = add_speech(tmp_path / "bank", {"Hazel": list((voices / "Hazel").iterdir())})
    bank = train(bank.path) if method == "refined" else bank
    own, other = (identify(sentence(f"{name}/1"), bank, method=method) for name in ("Hazel", "Alder"))
    assert (own.verdict, own.speakers, other.verdict) == ("one", ("Hazel", "Hazel"), "unknown")


@pytest.mark.parametrize("method", METHODS)
def test_a_buried_talker_lowers_the_confidence(bank_of_two, method):
    clear, buried = (identify(demo_mix(tmr=tmr).recording, bank_of_two, method=method) for tmr in (0, 18))
    assert 0 < buried.confidence < clear.confidence < 1
