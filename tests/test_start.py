"""The set-up script, with a stand-in for pip."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from scripts import start


@pytest.fixture
def system(tmp_path, monkeypatch):
    """`calls` lists what was run. Installs of the kinds in `failing` find no wheels."""
    state = SimpleNamespace(calls=[], failing=set(), interpreter="3.11", made_by=None)
    monkeypatch.setattr(start, "ENVIRONMENT", tmp_path / ".venv")
    monkeypatch.setattr(start, "PYTHON", tmp_path / ".venv" / "bin" / "python")
    monkeypatch.setattr(start, "identity", lambda: state.interpreter)
    monkeypatch.setattr(subprocess, "check_output", lambda *_, **__: state.made_by or "")

    def run(command, **_):
        kind = "venv" if "--clear" in command else "pinned" if start.PINS in command else "unpinned"
        state.calls.append(kind)
        if kind == "venv":
            start.PYTHON.parent.mkdir(parents=True, exist_ok=True)
            for stamp in start.ENVIRONMENT.glob("installed-*"):
                stamp.unlink()
            for name in ("python", "pip"):
                start.PYTHON.with_name(name).touch()
            state.made_by = state.interpreter
        return SimpleNamespace(returncode=kind in state.failing)

    monkeypatch.setattr(subprocess, "run", run)
    monkeypatch.setattr(start.platform, "platform", lambda: "macOS-13.6-arm64")
    return state


def test_the_environment_is_rebuilt_only_for_another_interpreter(system):
    for system.interpreter, extras in (("3.11", ""), ("3.11", ""), ("3.11", "[test]"), ("3.13", ""), ("3.11", "")):
        start.install_project(extras)
    assert system.calls == ["venv", "pinned", "pinned", "venv", "pinned", "venv", "pinned"]


def test_other_versions_are_tried_where_the_pins_have_no_wheels(system):
    system.failing = {"pinned", "unpinned"}
    with pytest.raises(SystemExit, match=r"(?s)macOS-13\.6-arm64.*supports Python 3\.11"):
        start.install_project("")
    system.failing = {"pinned"}
    start.install_project("")
    start.install_project("")
    assert system.calls == ["venv", "pinned", "unpinned", "pinned", "unpinned"]


def test_an_environment_is_recognised_by_asking_its_interpreter(monkeypatch, tmp_path):
    for python, fits in ((Path(sys.executable), True), (tmp_path / "gone", False)):
        monkeypatch.setattr(start, "PYTHON", python)
        assert start.environment_fits() is fits
