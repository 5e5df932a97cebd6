"""Using the segmentation model, and doing without it."""

import os

import numpy as np
import pytest

from msid_core import FileError, Parameters, Recording, download_model, identify, install_model, timeline
from msid_core.conversations.live import Tracker
from msid_core.networks import download
from msid_core.networks.segmentation import segment
from msid_core.sound.stream import Stream
from tests.sounds import RATE, conversation


@pytest.fixture(autouse=True)
def model_is_wanted(monkeypatch):
    monkeypatch.delenv(download.SETTING)


@pytest.fixture
def attempts(hub):
    """The requests to a server that refuses them all."""
    return hub.requests


@pytest.fixture(scope="module")
def downloaded(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MSID_HOME", str(tmp_path_factory.mktemp("model")))
        try:
            return download_model()
        except FileError:
            pytest.skip("needs the segmentation model from huggingface.co")


@pytest.fixture
def model(downloaded):
    return install_model(downloaded)


@pytest.fixture(scope="module")
def talk():
    return Recording.from_samples(conversation(1)[0], RATE)


def test_with_no_network_it_answers_says_so_and_can_be_asked_again(demo_bank, talk, attempts):
    for _ in range(2):
        found = timeline(talk, demo_bank)
        assert (set(found.by_speaker), found.note) == ({"Alder", "Hazel"}, download.MISSING_NOTE)
    assert len(attempts) == 1
    with pytest.raises(FileError, match="could not be downloaded"):
        download_model()
    assert len(attempts) == 2


def test_short_clips_and_the_papers_method_need_no_model(demo_bank, talk, attempts):
    assert identify(Recording.from_samples(talk.samples(0, 2), RATE), demo_bank).note is None
    assert timeline(talk, demo_bank, Parameters(method="paper")).note is None
    assert not attempts


def test_a_truncated_model_is_done_without_and_then_fetched_again(model, hub, demo_bank, talk):
    whole = model.read_bytes()
    model.write_bytes(whole[: len(whole) // 2])
    assert timeline(talk, demo_bank).note == download.MISSING_NOTE
    hub.content = whole
    assert download_model().read_bytes() == whole
    assert timeline(talk, demo_bank).note is None


def test_a_local_copy_is_used_without_the_network(model, attempts, demo_bank, talk, tmp_path, monkeypatch):
    monkeypatch.setenv(download.SETTING, str(model.rename(tmp_path / "copy.onnx")))
    found = timeline(talk, demo_bank)
    assert (set(found.by_speaker), found.note, attempts) == ({"Alder", "Hazel"}, None, [])
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_the_models_counts_are_on_the_recordings_clock(model):
    samples, turns = conversation(2)
    talking = segment(model, samples, RATE, len(samples) * 25 // RATE).counts.argmax(axis=1) > 0
    for seconds, expected in (
        (turns["Alder"][1] - 0.6, True),
        (turns["Alder"][1] + 0.4, False),
        (turns["Hazel"][0] - 0.2, False),
        (turns["Hazel"][0] + 0.5, True),
    ):
        assert talking[round(25 * seconds)] == talking[round(25 * (seconds + len(samples) / RATE / 2))] == expected


def test_a_stream_uses_the_model_too(model, demo_bank, talk):
    stream, tracker = Stream(RATE), Tracker()
    answers = [
        tracker.update(stream.push(block), demo_bank, Parameters(), 2) for block in np.array_split(talk.samples(), 40)
    ]
    live, whole = answers[-1].timeline, timeline(talk, demo_bank)
    assert live.note is None
    assert live.talk_seconds == pytest.approx(whole.talk_seconds, abs=0.6)
