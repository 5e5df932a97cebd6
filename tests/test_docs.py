"""The docs' commands and code run as written, and their links lead somewhere."""

import importlib.util
import io
import re
import shlex
import shutil
from itertools import count
from pathlib import Path

import pytest
from PySide6.QtCore import QTimer

from benchmarks import PARTS
from benchmarks import page as results_page
from msid_core.corpus.truth import read_manifest, read_sexes
from msid_core.methods.paper import equations
from msid_core.methods.refined.learning import Plan
from msid_core.methods.table import METHODS
from msid_gui import app
from msid_gui.cli import main
from msid_gui.places import DEMO_SENTENCES
from tests.sounds import conversation, write

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture
def brief_training(monkeypatch):
    """Later samples rely on the first bank's answers. The other banks need only a few steps to exist."""
    for_speech, trained = Plan.for_speech, count()

    def plan(seconds, speakers):
        usual = for_speech(seconds, speakers)
        return usual._replace(steps=2) if next(trained) else usual

    monkeypatch.setattr(Plan, "for_speech", plan)


def test_every_msid_command_and_code_sample_runs(tmp_path, monkeypatch, mixture_file, qtbot, brief_training):
    for name, enrolled in (("Hazel", 1), ("Larch", 2)):
        shutil.copytree(DEMO_SENTENCES / name, tmp_path / "held-out" / name)
        (tmp_path / "speakers" / name).mkdir(parents=True)
        shutil.move(tmp_path / "held-out" / name / f"{enrolled}.ogg", tmp_path / "speakers" / name)
        shutil.copy(DEMO_SENTENCES / name / ("3.ogg" if name == "Hazel" else "1.ogg"), tmp_path / "speakers" / name)
    shutil.copy(mixture_file, tmp_path)
    shutil.copy(mixture_file, tmp_path / "mix.wav")
    monkeypatch.setattr(METHODS, "data", METHODS.data.copy())
    samples, spans = conversation(1)
    write(tmp_path / "talk.wav", samples)
    (tmp_path / "talk.txt").write_text("".join(f"{start}\t{stop}\t{name}\n" for name, (start, stop) in spans.items()))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO("no\n"))

    def show_until_answered(path, bank):
        window = app.Window()
        window.start(path, bank)
        qtbot.waitUntil(lambda: window.models.scoring.result is not None, timeout=90_000)
        window.shut_down()
        QTimer.singleShot(0, window.deleteLater)
        qtbot.wait(5)
        return 0

    monkeypatch.setattr(app, "run", show_until_answered)
    commands = [
        line
        for page in PAGES
        for block in blocks(page, "sh")
        for line in block.splitlines()
        if line.startswith("msid ")
    ]
    assert len(commands) > 10
    for command in commands:
        declined_download = command.startswith("msid librispeech")
        assert main(shlex.split(command, comments=True)[1:]) == declined_download, command
    for page in PAGES:
        exec("\n".join(blocks(page, "python")), {})


def test_the_sample_tables_are_read(tmp_path):
    for name, text in zip(("manifest", "talkers"), blocks(ROOT / "docs" / "formats.md", "csv"), strict=True):
        (tmp_path / name).write_text(text)
    sexes = read_sexes(tmp_path / "talkers")
    assert (sexes, read_manifest(tmp_path / "manifest", sexes)[0].talkers) == ({"alder": "M"}, ("Alder", "Birch"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_scripts_exist(page):
    text = page.read_text("utf-8")
    links = [page.parent / target for target in re.findall(r"\]\((?!http)([^)#]+)", text)]
    scripts = [ROOT / script for script in re.findall(r"python3? ((?:scripts|benchmarks)/\S+\.py)", text)]
    assert [path for path in links + scripts if not path.exists()] == []
    assert [name for name in re.findall(r"python -m ([\w.]+)", text) if not importlib.util.find_spec(name)] == []


def test_the_method_page_links_each_equation_to_a_function():
    linked = re.findall(r"\[`(\w+)`\]\(\S+/equations\.py\)", (ROOT / "docs" / "method.md").read_text("utf-8"))
    assert len(linked) > 5
    assert [name for name in linked if not hasattr(equations, name)] == []


def test_the_results_page_holds_the_saved_figures_of_every_benchmark():
    assert results_page.PAGE.read_text("utf-8") == results_page.text(), "run python -m benchmarks.page"
    template = (results_page.HERE / "page.md").read_text("utf-8")
    assert sorted(re.findall(r"\{\{(\w+)\}\}", template)) == sorted([*PARTS, "machine"])
