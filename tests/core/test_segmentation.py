"""Getting the segmentation model, doing without it, and using it."""

import os
import threading

import huggingface_hub
import numpy as np
import pytest

from msid_core import FileError, Parameters, Recording, download_model, identify, install_model, timeline
from msid_core.conversations.live import Tracker
from msid_core.networks import download
from msid_core.networks.segmentation import count_talkers
from msid_core.sound.stream import Stream
from tests.sounds import RATE, conversation


@pytest.fixture(autouse=True)
def model_is_wanted(monkeypatch):
    monkeypatch.delenv(download.SETTING)


@pytest.fixture
def attempts(monkeypatch):
    """A network that is down. Each attempt to use it is listed."""
    made = []

    def refuse(*arguments, **options):
        made.append(arguments)
        raise OSError("Network is unreachable")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    return made


@pytest.fixture
def model():
    try:
        return download_model()
    except FileError:
        pytest.skip("needs the segmentation model from huggingface.co")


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


def test_a_network_that_hangs_is_not_waited_for(monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: released.wait())
    monkeypatch.setattr(download, "_UNASKED_PATIENCE_SECONDS", 0.2)
    assert download.model_on_first_need() is None
    released.set()


def test_short_clips_and_the_papers_method_need_no_model(demo_bank, talk, attempts):
    assert identify(Recording.from_samples(talk.samples(0, 2), RATE), demo_bank).note is None
    assert timeline(talk, demo_bank, Parameters(method="paper")).note is None
    assert not attempts


def test_another_file_is_not_taken_for_the_model(tmp_path, monkeypatch):
    (tmp_path / "model.onnx").write_bytes(b"something else")
    with pytest.raises(FileError, match="is not the segmentation model"):
        install_model(tmp_path / "model.onnx")
    monkeypatch.setenv(download.SETTING, str(tmp_path / "missing.onnx"))
    with pytest.raises(FileError, match=r"missing\.onnx"):
        download.installed_model()


def test_a_local_copy_is_used_without_the_network(model, attempts, demo_bank, talk, tmp_path, monkeypatch):
    monkeypatch.setenv(download.SETTING, str(model.rename(tmp_path / "copy.onnx")))
    found = timeline(talk, demo_bank)
    assert (set(found.by_speaker), found.note, attempts) == ({"Alder", "Hazel"}, None, [])
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_the_models_counts_are_on_the_recordings_clock(model):
    samples, turns = conversation(2)
    talking = count_talkers(model, samples, RATE, len(samples) * 25 // RATE).argmax(axis=1) > 0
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
