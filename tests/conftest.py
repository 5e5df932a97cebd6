import os
import shutil
import threading
from pathlib import Path

import pytest
from hypothesis import settings

from msid_core import enrol, open_bank
from msid_core.methods import fitting
from msid_core.methods.refined import learning
from msid_gui.places import DEMO_BANK
from tests.hub import Hub
from tests.sounds import FOUR, demo_mix, write

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["MSID_SEGMENTATION_MODEL"] = "off"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "microphone" in item.fixturenames:
            item.add_marker("realtime")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("MSID_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(autouse=True)
def read_only_fixtures(monkeypatch):
    """Outdated files are made again inside a bank, which must never happen to the stored ones of earlier formats."""
    is_writable = fitting.is_writable
    fixtures = Path(__file__).resolve().parent / "fixtures"
    monkeypatch.setattr(
        fitting, "is_writable", lambda bank: not bank.path.resolve().is_relative_to(fixtures) and is_writable(bank)
    )


@pytest.fixture(scope="session", autouse=True)
def brief_training():
    """The synthetic voices are learned in a fraction of the steps. Yields the product's own amount of work."""
    with pytest.MonkeyPatch.context() as patch:
        whole = learning._WORK_FOR_SIX_MINUTES
        patch.setattr(learning, "_WORK_FOR_SIX_MINUTES", 0.4 * whole)
        yield whole


@pytest.fixture
def whole_training(brief_training, monkeypatch):
    monkeypatch.setattr(learning, "_WORK_FOR_SIX_MINUTES", brief_training)


@pytest.fixture
def hub(tmp_path_factory, monkeypatch):
    """A local server in place of huggingface.co, and an empty cache for its client."""
    with Hub() as server:
        server.client_cache = tmp_path_factory.mktemp("hub")
        settings = {
            "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(server.client_cache),
            "HF_HUB_OFFLINE": False,
        }
        for name, value in settings.items():
            monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
        yield server
        for thread in threading.enumerate():
            if thread.name == "msid-download":
                server.closing.set()
                thread.join()


@pytest.fixture
def searched(monkeypatch):
    """The speaker of each frame that a GMM has scored by itself."""
    from msid_core.gmm import search

    speakers, real = [], search.search

    def counting(features, frames, owners, fixed, *rest):
        speakers.extend([] if fixed else owners)
        return real(features, frames, owners, fixed, *rest)

    monkeypatch.setattr(search, "search", counting)
    return speakers


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parent.parent.parent / "shared"
    if not (folder / "speech").is_dir():
        pytest.skip("needs the real speech in ../shared")
    return folder


@pytest.fixture(scope="session")
def demo_bank():
    return open_bank(DEMO_BANK)


@pytest.fixture(scope="session")
def voices(demo_bank, tmp_path_factory):
    """A folder of four synthetic speakers, with one paragraph each."""
    folder = tmp_path_factory.mktemp("voices")
    for name in FOUR:
        (folder / name).mkdir()
        shutil.copyfile(demo_bank.audio_paths(demo_bank.speaker(name))[0], folder / name / "reading.ogg")
    return folder


@pytest.fixture(scope="session")
def small_bank(voices, tmp_path_factory):
    """Shared, so not to be edited: see `bank_path`."""
    return enrol(voices, tmp_path_factory.mktemp("banks") / "four", method="paper")


@pytest.fixture
def bank_path(small_bank, tmp_path):
    return Path(shutil.copytree(small_bank.path, tmp_path / "bank"))


@pytest.fixture(scope="session")
def mixture_file(tmp_path_factory):
    """Larch and Hazel, equally loud."""
    return write(tmp_path_factory.mktemp("sound") / "mixture.wav", demo_mix().recording.samples())


@pytest.fixture(scope="session")
def corpus_folder(tmp_path_factory):
    """Eight SSC-named mixtures of the four speakers."""
    folder = tmp_path_factory.mktemp("corpus")
    for tmr in (0, -9):
        for target, masker in (("Larch", "Hazel"), ("Alder", "Larch"), ("Birch", "Hazel"), ("Alder", "Alder")):
            mixed = demo_mix(f"{target}/1", f"{masker}/3", tmr)
            write(folder / f"{tmr}dB" / f"t{target}_u1_m{masker}_u3.wav", mixed.recording.samples())
    (folder / "talkers.csv").write_text("talker,sex\nAlder,M\nLarch,M\nBirch,F\nHazel,F\n")
    return folder
