"""The scripts that fit decisions, on a few seconds of speech."""

from typing import NamedTuple

import numpy as np
import pytest

from msid_core import identify, open_bank
from msid_core.methods.refined import classifier
from msid_core.networks.fitted import fitted_network
from tests.sounds import sentence
from training import cases, fit_checks, fit_paper, fit_timeline, fit_verdict, groups, pretrain_classifier
from training.corpus import split_sounds, split_talkers
from training.fitting import Example, descend, fit_network, yes_or_no
from training.groups import READERS, Design


def test_a_network_learns_calibrated_odds_and_knows_its_features_by_name():
    random = np.random.default_rng(0)
    cause, noise = random.uniform(-2, 2, (2, 4000))
    yes = random.random(4000) < 1 / (1 + np.exp(-2 * cause))
    network = fit_network([yes_or_no({"cause": cause, "noise": noise}, 1.0 * yes, np.ones(4000))], units=2, ridge=1e-4)
    assert network.logits({"noise": 0, "cause": np.array([-1, 0, 1])})[:, 0] == pytest.approx([-2, 0, 2], abs=0.25)
    with pytest.raises(ValueError, match="noise, other"):
        network.logits({"cause": 0, "other": 0})


def test_a_network_chooses_among_outputs():
    values = np.linspace(-1, 1, 300)
    example = Example({"value": values}, np.eye(3)[np.digitize(values, [-0.3, 0.3])], np.ones(300))
    network = fit_network([example], units=3, ridge=1e-4)
    assert network.logits({"value": np.array([-0.8, 0, 0.8])}).argmax(axis=1).tolist() == [0, 1, 2]


def test_descent_finds_the_lowest_point():
    class Point(NamedTuple):
        x: float = 0
        y: float = 0

    assert descend(lambda at: (at.x - 2) ** 2 + (at.y + 1) ** 2, Point(), {"x": 1, "y": 0.5}, 0.01) == (2, -1)


def test_nobody_is_both_heard_and_held_out(corpora):
    heard, held_out = ({each.name for each in part} for part in split_talkers(*corpora[:2]))
    assert (len(heard), len(held_out), heard & held_out) == (3, 9, set())


def test_pretraining_writes_layers_that_a_bank_can_start_from(corpora, tmp_path, monkeypatch):
    monkeypatch.setattr(classifier, "MODELS", tmp_path)
    pretrain_classifier.pretrain(split_talkers(*corpora[:2])[0], 2, tmp_path / classifier.PRETRAINED_FILE)
    started = classifier.Classifier.pretrained(8, np.random.default_rng(0))
    assert [layer.shape for layer in started.layers] == classifier.layer_shapes(classifier.PRETRAINED_WIDTH, 8)


def test_the_scripts_run_and_msid_answers_with_what_they_write(corpora, models, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(groups, "design_of", lambda number: Design(READERS, 4, 4, "room"))
    monkeypatch.setattr(cases, "_SECONDS", (16, 12))
    monkeypatch.setattr(cases, "download_model", lambda: None)
    monkeypatch.setattr(fit_paper, "_NARROW_GROUP", Design(READERS, 3, 4, "close"))
    monkeypatch.setattr(fit_checks, "_MEMBERS", 2)
    work, number = tmp_path / "work", 10
    pools, sounds = groups.held_out_pools(*corpora[:2], work), split_sounds(corpora[2])[1]
    before = {path.name: path.read_bytes() for path in models.glob("*.json")}

    fit_verdict.fit(pools, work, [number], trials_for_weights=30, trials=20)
    settings = fit_timeline.fit(
        lambda evidence: cases.cases_of(pools, sounds, work, number)[evidence], {"name_weight": 9}
    )
    constants = fit_paper.fit(pools, sounds, work, [number], 8)
    fit_checks.report(pools, 1)

    assert [name for name, content in before.items() if (models / name).read_bytes() == content] == []
    assert np.isfinite(np.hstack([settings, *constants])).all()
    assert "same person: " in capsys.readouterr().out
    assert "cosine" in fitted_network("name-by-profiles").features
    assert 0 < identify(sentence("Hazel/1"), open_bank(work / f"bank-{number}")).confidence < 1
