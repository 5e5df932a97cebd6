"""Getting the segmentation model from a local server, and mending its cache. Random bytes stand in for the model."""

import hashlib
import random
import shutil

import pytest

from msid_core import FileError, download_model, install_model
from msid_core.errors import Cancelled
from msid_core.files import cache_folder
from msid_core.networks import download
from msid_core.networks.download import installed_model, model_on_first_need
from tests.hub import PIECE_BYTES

PIECES = 40
MODEL = random.Random(0).randbytes(PIECES * PIECE_BYTES - 100)
DAMAGED = {"truncated": MODEL[:1000], "empty": b"", "altered": MODEL[::-1], "too long": MODEL + b"\0"}


@pytest.fixture(autouse=True)
def stand_in(hub, monkeypatch):
    monkeypatch.delenv(download.SETTING)
    monkeypatch.setattr(download, "_SHA256", hashlib.sha256(MODEL).hexdigest())
    monkeypatch.setattr(download, "_BYTES", len(MODEL))
    hub.content = MODEL


@pytest.fixture
def copy(tmp_path):
    (path := tmp_path / "copy.onnx").write_bytes(MODEL)
    return path


def block_the_cache():
    """A file in the folder's place stops even root from writing there."""
    cache_folder().touch()


def test_the_model_is_fetched_once_at_its_revision_without_the_users_token(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "private")
    assert download_model().read_bytes() == MODEL
    assert download_model() == model_on_first_need() == installed_model()
    (request,) = hub.requests
    assert request.path == f"/{download._REPOSITORY}/resolve/{download._REVISION}/onnx/model.onnx"
    assert "private" not in str(request.headers)


@pytest.mark.parametrize("damage", DAMAGED)
@pytest.mark.parametrize("get", [download_model, model_on_first_need])
def test_a_damaged_cached_model_is_fetched_again(damage, get):
    download_model().write_bytes(DAMAGED[damage])
    assert installed_model() is None
    assert get().read_bytes() == MODEL


def test_a_damaged_cached_model_does_not_hide_a_named_copy(hub, copy, monkeypatch):
    (cached := install_model(copy)).write_bytes(MODEL[:1000])
    monkeypatch.setenv(download.SETTING, str(copy))
    assert installed_model() == cached
    assert cached.read_bytes() == MODEL
    assert not hub.requests


@pytest.mark.parametrize("damage", DAMAGED)
def test_a_corrupt_download_does_not_block_the_next(hub, damage):
    hub.content = DAMAGED[damage]
    with pytest.raises(FileError, match="arrived damaged"):
        download_model()
    assert installed_model() is None
    hub.content = MODEL
    assert download_model().read_bytes() == MODEL


@pytest.mark.parametrize(("content", "requests"), [(MODEL, 0), (DAMAGED["altered"], 1)], ids=["whole", "corrupt"])
def test_the_hubs_own_cache_is_used_only_if_it_is_whole(hub, content, requests):
    repository = hub.client_cache / f"models--{download._REPOSITORY.replace('/', '--')}"
    cached = repository / "snapshots" / download._REVISION / download._FILE
    cached.parent.mkdir(parents=True)
    cached.write_bytes(content)
    assert download_model().read_bytes() == MODEL
    assert len(hub.requests) == requests


def test_a_slow_download_may_outlast_the_stall_limit(hub, monkeypatch):
    monkeypatch.setattr(download, "_STALL_SECONDS", 1.5)
    hub.pause_seconds = 2 / PIECES
    fractions = []
    assert download_model(lambda fraction, step: fractions.append(fraction)).read_bytes() == MODEL
    assert fractions == sorted(fractions)
    assert len(set(fractions)) == PIECES


@pytest.mark.parametrize("pieces", [0, 3])
def test_a_stalled_download_is_given_up(hub, monkeypatch, pieces):
    monkeypatch.setattr(download, "_STALL_SECONDS", 0.3)
    monkeypatch.setattr(download, "_UNASKED_STALL_SECONDS", 0.3)
    hub.pieces_per_connection = pieces
    hub.hangs = True
    assert model_on_first_need() is None
    with pytest.raises(FileError, match="stalled"):
        download_model()


def test_a_dropped_connection_is_resumed(hub):
    hub.pieces_per_connection = PIECES // 4
    assert download_model().read_bytes() == MODEL
    assert len(hub.requests) == 4


def test_a_server_that_cannot_resume_is_read_again_while_that_gains_something(hub):
    hub.can_resume = False
    hub.pieces_per_connection = 5
    with pytest.raises(FileError, match="could not be downloaded"):
        download_model()
    assert len(hub.requests) == 2

    def recover(fraction, step):
        if fraction:
            hub.pieces_per_connection = None

    hub.pause_seconds = 0.02
    hub.pieces_per_connection = PIECES // 2
    assert download_model(recover).read_bytes() == MODEL
    assert len(hub.requests) == 4


def test_a_cancelled_download_is_not_counted_as_a_failure(hub):
    def cancel(fraction, step):
        raise Cancelled

    with pytest.raises(Cancelled):
        model_on_first_need(cancel)
    assert model_on_first_need().read_bytes() == MODEL


def test_a_success_ends_the_wait_after_a_failure(hub):
    hub.content = None
    assert model_on_first_need() is None
    hub.content = MODEL
    assert model_on_first_need() is None
    download_model().write_bytes(b"")
    assert model_on_first_need().read_bytes() == MODEL


def test_offline_mode_is_respected(hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(FileError, match="HF_HUB_OFFLINE"):
        download_model()
    assert not hub.requests


def test_a_cache_that_cannot_be_written_is_named_and_not_filled_for_every_answer(hub):
    block_the_cache()
    assert model_on_first_need() is model_on_first_need() is None
    assert len(hub.requests) == 1
    with pytest.raises(FileError, match=r"cache.segmentation.*could not be saved"):
        download_model()


def test_a_named_copy_works_without_a_cache(copy, monkeypatch):
    block_the_cache()
    monkeypatch.setenv(download.SETTING, str(copy))
    assert installed_model() == copy


def test_another_file_is_not_taken_for_the_model(copy, monkeypatch):
    other = shutil.copyfile(__file__, copy)
    with pytest.raises(FileError, match="is not the segmentation model"):
        install_model(other)
    monkeypatch.setenv(download.SETTING, str(copy.with_name("missing.onnx")))
    with pytest.raises(FileError, match=r"missing\.onnx"):
        installed_model()
