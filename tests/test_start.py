"""The set-up script, with stand-ins for the programs that it runs, and the versions that it installs."""

import ast
import shutil
import subprocess
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from scripts import start

PROJECT = tomllib.loads((start.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PINS = {
    canonicalize_name(name): version
    for name, _, version in (line.partition("==") for line in start.PINS.read_text().splitlines())
    if version
}


@pytest.fixture
def system(tmp_path, monkeypatch):
    """`steps` lists what was run, and those in `failing` fail. A program's file holds what its --version prints."""
    state = SimpleNamespace(steps=[], failing=set(), commands={})
    (tmp_path / "scripts").mkdir()
    for name in ("pyproject.toml", "scripts/constraints.txt"):
        shutil.copyfile(start.ROOT / name, tmp_path / name)
    for name in ("PINS", "ENVIRONMENT", "PYTHON", "UV_ENVIRONMENT", "UV", "ROOT"):
        monkeypatch.setattr(start, name, tmp_path / getattr(start, name).relative_to(start.ROOT))

    def run(command, **_):
        if command[0] == start.UV:
            step = "environment" if command[1] == "venv" else "packages"
        else:
            step = "uv" if command[-1] == "uv" else "uv's folder"
        state.steps.append(step)
        state.commands[step] = command
        if step == "uv" and step not in state.failing:
            make_program(start.UV, f"uv {PINS['uv']} (a platform)")
        if step == "environment" and step not in state.failing:
            make_program(start.PYTHON, f"Python {start.PYTHON_VERSION}.1")
        return SimpleNamespace(returncode=step in state.failing)

    monkeypatch.setattr(start.platform, "platform", lambda: "macOS-13.6-x86_64")
    monkeypatch.setattr(subprocess, "run", run)
    monkeypatch.setattr(subprocess, "check_output", lambda command, **_: command[0].read_text())
    return state


def make_program(path, version):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(version)


def steps_of(system, extras=""):
    system.steps.clear()
    assert start.install_project(extras) == bool(system.steps)
    return system.steps


def test_each_step_runs_only_when_it_is_needed(system):
    assert steps_of(system) == ["uv's folder", "uv", "environment", "packages"]
    assert steps_of(system) == []
    assert steps_of(system, "[test]") == ["packages"]
    assert steps_of(system, "[test]") == steps_of(system) == []
    start.PINS.write_text(start.PINS.read_text() + "another==1\n")
    assert steps_of(system) == ["packages"]
    assert steps_of(system, "[test]") == ["packages"]
    start.PYTHON.unlink()
    assert steps_of(system) == ["environment", "packages"]


def test_an_older_releases_environment_and_uv_are_replaced(system):
    make_program(start.PYTHON, "Python 3.11.7")
    make_program(start.UV, "uv 0.1.0")
    assert steps_of(system) == ["uv's folder", "uv", "environment", "packages"]
    command = system.commands["environment"]
    assert command[command.index("--python") + 1] == start.PYTHON_VERSION


@pytest.mark.parametrize(
    ("step", "remedy"),
    [
        ("uv", "from PyPI"),
        ("environment", rf"Python {start.PYTHON_VERSION}.*Install it from https://www\.python\.org"),
        ("packages", "macOS-13.6-x86_64.*msid supports Windows"),
    ],
)
def test_a_failed_step_says_what_to_do_and_is_tried_again(system, step, remedy):
    system.failing = {step}
    with pytest.raises(SystemExit, match=remedy):
        start.install_project("")
    system.failing = set()
    assert step in steps_of(system)


def test_python_3_11_can_read_the_script():
    ast.parse(Path(start.__file__).read_text(encoding="utf-8"), feature_version=(3, 11))


def test_the_project_and_the_readme_ask_for_the_python_that_is_set_up():
    assert PROJECT["requires-python"] == f">={start.PYTHON_VERSION}"
    assert f"uv tool install --python {start.PYTHON_VERSION} ." in (start.ROOT / "README.md").read_text("utf-8")


def test_each_floor_is_the_tested_version():
    extras = PROJECT["optional-dependencies"]
    for requirement in map(Requirement, [*PROJECT["dependencies"], *extras["test"], *extras["lint"]]):
        assert str(requirement.specifier) == f">={PINS[canonicalize_name(requirement.name)]}", requirement.name
