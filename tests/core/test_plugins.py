"""Users' own methods, registered from a script or installed as plug-ins."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

import msid_core
from msid_core import Method, MethodError, PaperScorer, Parameters, SpeakerRecipe, identify, register
from msid_core.methods.table import METHODS
from msid_core.methods.training import needs_training
from msid_core.presets import change_preset, preset_notice, read_presets
from msid_core.workspace import Workspace, open_workspace, write_workspace
from tests.sounds import TALKERS, demo_mix

PAGE = (Path(__file__).parents[2] / "docs" / "experiments.md").read_text("utf-8")
(EXAMPLE,) = [code for code in re.findall(r"(?s)```python\n(.*?)```", PAGE) if "register(" in code]
PROJECT = tomllib.loads(re.search(r"(?s)```toml\n(.*?)```", PAGE)[1])["project"]


@pytest.fixture(autouse=True)
def private_table(monkeypatch):
    monkeypatch.setattr(METHODS, "data", METHODS.data.copy())
    monkeypatch.setattr(METHODS, "_problems", None)
    yield
    for name in [name for name in sys.modules if name == "any_pair" or name.startswith("plugin_")]:
        del sys.modules[name]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Returns a function that lays out the docs' plug-in, and any other modules given, as an installer would."""

    def install(**others):
        ((group, entries),) = PROJECT["entry-points"].items()
        entries = entries | {name: f"{name}:METHOD" for name in others}
        site = tmp_path / "site"
        (record := site / "msid_any_pair-1.0.dist-info").mkdir(parents=True)
        (record / "METADATA").write_text(f"Name: {PROJECT['name']}\nVersion: 1.0\n")
        (record / "entry_points.txt").write_text("\n".join([f"[{group}]", *map(" = ".join, entries.items())]))
        for name, code in {"any_pair": EXAMPLE, **others}.items():
            (site / f"{name}.py").write_text(code)
        monkeypatch.syspath_prepend(site)
        return site

    return install


def test_the_docs_plugin_varies_the_papers_method(install, small_bank, corpus_folder):
    install()
    assert len(EXAMPLE.splitlines()) < 40
    paper, varied = (identify(demo_mix().recording, small_bank, method=name) for name in ("paper", "any_pair"))
    assert (len(paper.pairs), len(varied.pairs), varied.method, set(varied.heard)) == (4, 10, "any_pair", TALKERS)
    assert msid_core.evaluate(corpus_folder, small_bank, method="any_pair").system == "any_pair"
    rows = msid_core.sweep(corpus_folder, small_bank, method=["paper", "any_pair"]).rows()
    assert [(row["method"], row["total"]) for row in rows] == [("paper", 6), ("any_pair", 6)]


def test_plugins_are_imported_only_when_needed(install, small_bank, mixture_file):
    script = f"""
import sys, contextlib
from msid_gui.cli import main
with contextlib.suppress(SystemExit):
    main(["sweep", "--help"])
assert "numpy" not in sys.modules
arguments = ["identify", {str(mixture_file)!r}, "--bank", {str(small_bank.path)!r}, "--json", "--method"]
assert main([*arguments, "paper"]) == 0 and "any_pair" not in sys.modules
import any_pair
assert main([*arguments, "any_pair"]) == main(["methods"]) == 0
"""
    environment = os.environ | {"PYTHONPATH": str(install())}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert '"method": "any_pair"' in done.stdout


def test_broken_plugins_are_named_and_the_rest_still_load(install, caplog):
    install(
        plugin_missing="import no_such_library",
        plugin_syntax="def (",
        plugin_exits="raise SystemExit(3)",
        plugin_text="METHOD = 'mine'",
        plugin_twin="from msid_core import *\nMETHOD = register(Method(name='any_pair', load=print))",
    )
    assert msid_core.method_names() == ["refined", "paper", "any_pair"]
    assert METHODS["any_pair"].title == "Any pair"
    causes = "exits.*SystemExit", "missing.*no_such_library", "syntax.*SyntaxError", "text.*Method", "twin.*already"
    for cause, message in zip(causes, METHODS.load_plugins(), strict=True):
        assert re.search(cause, message) and message in caplog.messages


def test_registering_again_replaces_the_method_for_a_bank_that_used_it(small_bank):
    class LeaderAlone(PaperScorer):
        def pairs_to_try(self, first):
            return first.ranking.leader_with_each[:1]

    for scorer, count in ((PaperScorer, 4), (LeaderAlone, 1)):
        register(Method(name="mine", load=lambda bank, scorer=scorer: scorer(bank.models)))
        assert len(identify(demo_mix().recording, small_bank, method="mine").pairs) == count


def test_a_method_that_learns_is_trained_when_it_is_first_asked_for(bank_path):
    recipe = SpeakerRecipe("mine", "length", 1, lambda clips: {"seconds": np.array([clips[0].seconds])})

    def load(bank):
        return PaperScorer(bank.models) if all(map(recipe.read, bank.speakers)) else None

    register(Method(name="mine", load=load, speaker_recipes=(recipe,)))
    assert identify(demo_mix().recording, bank_path, method="mine").method == "mine"
    assert (len(list(bank_path.glob("mine-*"))), list(bank_path.glob("refined-*"))) == (4, [])


@pytest.mark.parametrize(
    ("step", "code", "cause"),
    [
        ("pairs_to_try", lambda self, first: 1 / 0, r"test_plugins.py, line \d+\): ZeroDivisionError"),
        ("pairs_to_try", lambda self, first: [(0, 99)], "IndexError"),
        ("logits", lambda self, evidence: evidence.scores.log_likelihood.T, "logits.*shape"),
        ("logits", lambda self, evidence: evidence.scores.log_likelihood * np.nan, "logits.*NaN"),
        ("answer", lambda self, first: [], "answer.*Judgement"),
        ("__init__", lambda self, models: {}["key"], "KeyError"),
    ],
)
def test_a_fault_in_a_method_is_reported_as_its_own(small_bank, step, code, cause):
    scorer = type("Faulty", (PaperScorer,), {step: code})
    register(Method(name="faulty", load=lambda bank: scorer(bank.models)))
    with pytest.raises(MethodError, match=f"“faulty” failed.*{cause}"):
        identify(demo_mix().recording, small_bank, method="faulty")


def test_a_method_that_fails_to_train_stops_only_itself(bank_path, caplog):
    del METHODS["refined"]
    for name, fit in (("bad", lambda clips: 1 / 0), ("good", lambda clips: {"one": np.ones(1)})):
        register(Method(name=name, load=lambda bank: None, speaker_recipes=(SpeakerRecipe(name, "own", 1, fit),)))
    bank = msid_core.train(bank_path)
    assert ({each.method for each in bank.all_derived}, needs_training(bank)) == ({"good"}, True)
    assert "“bad” failed" in caplog.text
    with pytest.raises(MethodError, match="ZeroDivisionError"):
        msid_core.train(bank_path, method="bad")


def test_presets_and_workspaces_open_without_their_method(tmp_path):
    presets, workspace = tmp_path / "presets.json", tmp_path / "work.msid"
    register(Method(name="mine", load=print))
    mine = Parameters(method="mine", gamma=0.5)
    change_preset(presets, "Mine", mine)
    write_workspace(workspace, Workspace(parameters=mine))
    del METHODS["mine"]

    change_preset(presets, "Other", Parameters())
    opened = open_workspace(workspace)
    assert read_presets(presets)["Mine"] == opened.parameters == Parameters(method="paper", gamma=0.5)
    assert "“mine” isn't installed" in opened.notice
    assert (preset_notice(presets, "Mine"), preset_notice(presets, "Other")) == (opened.notice, None)
    assert json.loads(presets.read_text())["presets"]["Mine"]["method"] == "mine"
