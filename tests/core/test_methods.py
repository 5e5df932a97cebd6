"""The interface of methods, tried with a small one in the refined method's place."""

import multiprocessing
import os
import pickle
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy import signal

import msid_core
from msid_core import ParameterError, Parameters, Recording, identify, open_bank
from msid_core.corpus.evaluation import evaluate
from msid_core.corpus.scores import Scores
from msid_core.corpus.truth import list_mixtures
from msid_core.corpus.tuning import Grid
from msid_core.methods import fitting, training
from msid_core.methods.analysis import Analysis
from msid_core.methods.interface import BankRecipe, Method, SpeakerRecipe
from msid_core.methods.paper.method import PaperScorer
from msid_core.methods.stages import listed_pairs
from msid_core.methods.table import METHODS, register
from tests.sounds import RATE, TALKERS, demo_mix, sentence


class SampleReader(PaperScorer):
    def prepare(self, stretch):
        hop = stretch.rate / 100
        return stretch.samples[np.rint(stretch.frames.rows * hop).astype(int), None]


@pytest.fixture
def install(monkeypatch):
    """Returns a function that puts the method in the table, and returns the count of what it fits from then on."""

    def install(speaker_version=1, bank_version=1):
        fitted = Counter()

        def fit_speaker(clips):
            fitted["speaker"] += 1
            return {"seconds": np.array([sum(clip.seconds for clip in clips)])}

        def fit_bank(bank, progress, seed):
            fitted["bank"] += 1
            progress(0.5, "Fitting")
            return {"seconds": np.concatenate([own.read(speaker)["seconds"] for speaker in bank.speakers])}

        def load(bank):
            if (arrays := shared.read(bank)) and len(arrays.get("seconds", ())) != len(bank.speakers):
                raise ValueError("wrong shape")
            return SampleReader(bank.models) if all(map(own.read, bank.speakers)) else None

        own = SpeakerRecipe("refined", "profile", speaker_version, fit_speaker)
        shared = BankRecipe("refined", "whole", bank_version, fit_bank)
        method = replace(METHODS["refined"], load=load, speaker_recipes=(own,), bank_recipes=(shared,))
        monkeypatch.setitem(METHODS, "refined", method)
        return fitted

    return install


@pytest.fixture
def keep_methods(monkeypatch):
    monkeypatch.setattr(METHODS, "data", METHODS.data.copy())


def answer(path, **options):
    return identify(demo_mix().recording, open_bank(path), **options)


def test_a_registered_method_is_trained_asked_and_scored_with_only_its_own_parameters(
    bank_path, corpus_folder, keep_methods
):
    seen = []

    class Watcher(PaperScorer):
        def answer(self, first):
            seen.append((first.parameters, first.evidence.cap))
            return super().answer(first)

    recipe = SpeakerRecipe("mine", "length", 1, lambda clips: {"seconds": np.array([clips[0].seconds])})
    method = Method(
        name="mine",
        title="My method",
        summary="The paper's, with γ alone.",
        parameters=("gamma",),
        load=lambda bank: Watcher(bank.models) if all(map(recipe.read, bank.speakers)) else None,
        speaker_recipes=(recipe,),
    )
    with pytest.raises(ParameterError, match="refined or paper"):
        Parameters(method="mine")
    register(method)
    del METHODS["refined"]
    bank = open_bank(msid_core.train(bank_path).path)
    asked = Parameters(method="mine", gamma=0.5, lambda_=2, unknown_bias=4)
    result = identify(demo_mix().recording, bank, asked)
    assert (result.method, result.parameters, set(result.heard)) == ("mine", asked, TALKERS)
    assert seen == [(Parameters(method="mine", gamma=0.5), Parameters.lambda_)]
    outcomes = list(evaluate(list_mixtures(corpus_folder)[:2], bank, asked))
    assert list(Scores.of(outcomes, bank.names).tables) == ["conventional", "stage one", "two stages", "mine"]
    assert list(Grid.around(asked).lines) == ["gamma"]


@pytest.mark.parametrize("change", [{"name": "paper"}, {"name": "../up"}, {"name": "mine", "parameters": ("depth",)}])
def test_a_method_that_could_not_work_is_refused(change, keep_methods):
    with pytest.raises(ParameterError):
        register(replace(METHODS["refined"], **change))


def test_analyse_prepares_an_outdated_bank_and_score_pairs_uses_the_same_files(install, bank_path):
    install()
    msid_core.train(bank_path)
    fitted = install(2, 2)
    bank = open_bank(bank_path)
    result = msid_core.analyse(demo_mix().recording, bank).identify(Parameters())
    assert result.method == "refined"
    assert msid_core.score_pairs(bank, result, [result.pairs[0].members]) == result.pairs[:1]
    assert fitted == {"speaker": 4, "bank": 1}


def test_an_untrained_bank_stays_untrained(install, bank_path):
    fitted = install()
    assert (answer(bank_path).method, fitted) == ("paper", {})
    assert training.needs_training(open_bank(bank_path))


def test_each_speakers_file_outlasts_changes_to_the_others(install, bank_path):
    fitted = install()
    msid_core.train(bank_path, quick=True)
    assert (answer(bank_path).method, fitted) == ("refined", {"speaker": 4})
    assert not training.needs_training(msid_core.train(bank_path))
    assert not training.needs_training(msid_core.rename_speaker(bank_path, "Alder", "A"))
    assert fitted == {"speaker": 4, "bank": 1}
    msid_core.remove_speaker(bank_path, "A")
    msid_core.add_speech(bank_path, {"Elm": [sentence("Elm/1")]})
    assert (answer(bank_path).method, fitted) == ("refined", {"speaker": 5, "bank": 1})
    assert len(list(bank_path.glob("refined-*"))) == 4
    assert training.needs_training(open_bank(bank_path))


@pytest.mark.parametrize(
    ("fault", "remade"),
    [("missing", {"bank": 1}), ("cut", {"bank": 1}), ("old", {"bank": 1}), ("misshapen", {"speaker": 4, "bank": 1})],
)
def test_a_bad_file_is_made_again_once_on_first_need(install, bank_path, fault, remade):
    install()
    file = bank_path / msid_core.train(bank_path).derived[0].file
    damage = {"missing": file.unlink, "cut": lambda: file.write_bytes(b"PK"), "misshapen": lambda: np.savez(file, x=1)}
    damage.get(fault, lambda: None)()
    fitted, steps = install(bank_version=1 + (fault == "old")), []
    assert (answer(bank_path, method="paper").method, fitted) == ("paper", {})
    stored = {path: path.read_bytes() for path in bank_path.iterdir()}
    Analysis.of(demo_mix().recording, open_bank(bank_path)).identify(Parameters())
    assert fitted == {}, "only an entry point may train"
    assert {path: path.read_bytes() for path in bank_path.iterdir()} == stored
    assert answer(bank_path, progress=lambda fraction, step: steps.append(step)).method == "refined"
    assert (answer(bank_path).method, fitted, steps[-1]) == ("refined", remade, "Fitting")
    assert {path.name for path in bank_path.glob("*-*")} == open_bank(bank_path).files


def test_a_read_only_banks_files_go_to_the_cache(install, bank_path, monkeypatch):
    install()
    msid_core.train(bank_path)
    before, fitted = {path: path.read_bytes() for path in bank_path.iterdir()}, install(2, 2)
    monkeypatch.setattr(fitting, "is_writable", lambda bank: False)
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(partial(identify, bank=open_bank(bank_path)), [demo_mix().recording] * 3))
    assert {result.method for result in (*results, answer(bank_path))} == {"refined"}
    assert fitted == {"speaker": 4, "bank": 1}
    assert {path: path.read_bytes() for path in bank_path.iterdir()} == before


def test_without_its_clips_an_outdated_bank_answers_by_the_paper(install, bank_path):
    install()
    next(bank_path.glob(msid_core.train(bank_path).speakers[0].audio_files[0])).unlink()
    install(2, 2)
    result = answer(bank_path)
    assert (result.method, set(result.speakers), bool(result.note)) == ("paper", TALKERS, True)


def test_a_missing_gmm_is_trained_again(bank_path, small_bank):
    (file := bank_path / small_bank.speakers[0].model_file).unlink()
    np.testing.assert_allclose(open_bank(bank_path).speakers[0].gmm.means, small_bank.speakers[0].gmm.means, atol=0.01)
    assert file.exists()


def test_a_method_reads_the_samples_under_its_frames(install, bank_path):
    install()
    recording = demo_mix().recording
    result = msid_core.analyse(recording, msid_core.train(bank_path), 0.6, 1.8).identify(Parameters())
    starts = np.rint(result.frames.rows * RATE / 100).astype(int) + round(0.6 * RATE)
    np.testing.assert_array_equal(result.evidence.outputs["refined"][:, 0], recording.samples()[starts])


def test_only_those_present_are_named(demo_bank):
    present = ("Alder", "Birch", "Hazel")
    result = identify(demo_mix().recording, demo_bank, method="paper", only=present)
    assert {candidate.speaker for candidate in result.candidates} == set(result.conventional) == set(present)
    assert {name for pair in result.pairs for name in result.names_of(pair)} == set(present)
    np.testing.assert_allclose(result.posteriors[:, list(map(demo_bank.index, present))].sum(axis=1), 1, rtol=1e-4)
    with pytest.raises(ParameterError, match="Nobody"):
        identify(demo_mix().recording, demo_bank, only="Nobody")


def test_without_strangers_a_voice_gets_a_name_and_a_noise_does_not(small_bank):
    stranger = demo_mix("Iris/1", "Maple/3").recording
    noise = np.random.default_rng(0).normal(size=2 * RATE) * np.abs(np.sin(np.arange(2 * RATE) / RATE * 9)) ** 3
    for sound, verdicts in ((stranger, {"one", "two"}), (Recording.from_samples(noise, RATE), {"no speech"})):
        assert identify(sound, small_bank, method="paper").heard == ()
        assert identify(sound, small_bank, method="paper", strangers=False).verdict in verdicts


@pytest.mark.parametrize("method", METHODS)
def test_any_pair_is_scored_on_the_results_own_scale(demo_bank, method):
    result = identify(demo_mix().recording, demo_bank, method=method)
    outsiders = tuple(result.ranking.order[-2:].tolist())
    best, worst = msid_core.score_pairs(demo_bank, result, [result.pairs[0].members, outsiders])
    assert (best, worst.members) == (result.pairs[0], outsiders)
    assert worst.log_likelihood == pytest.approx(result.evidence.compose_pair(outsiders).log_likelihood.sum(), rel=1e-5)
    shown = listed_pairs(demo_bank, result)
    assert shown[0] == best and worst.score < best.score
    assert {frozenset(pair.members) for pair in shown} >= set(map(frozenset, result.ranking.leader_with_each))


def test_one_telephone_speaker_leaves_the_others_scores_alone_and_is_still_found(bank_path, small_bank):
    speech = Recording.load(small_bank.audio_paths(small_bank.speaker("Hazel"))[0])
    filtered = signal.sosfilt(signal.butter(6, (300, 3400), "band", fs=speech.rate, output="sos"), speech.samples())
    telephone = Recording.from_samples(signal.resample_poly(filtered, 8000, speech.rate), 8000)
    msid_core.remove_speaker(bank_path, "Hazel")
    bank = msid_core.add_speech(bank_path, {"Hazel": [telephone]})
    assert bank.speaker("Hazel").gmm.band.hertz[1] < 4000 < 6000 < bank.models.band.hertz[1]
    result, before = (identify(demo_mix().recording, each, method="paper") for each in (bank, small_bank))
    np.testing.assert_array_equal(result.log_likelihoods[:, :2], before.log_likelihoods[:, :2])
    assert set(result.heard) == TALKERS


def test_a_preview_resembles_the_exact_result_and_does_not_change_it(demo_bank):
    long = Recording.from_samples(np.tile(demo_mix().recording.samples(), 10), RATE)
    short, analysis, fresh = (msid_core.analyse(sound, demo_bank) for sound in (demo_mix().recording, long, long))
    before, after = Parameters(method="paper"), Parameters(method="paper", lambda_=3, gains=(4, 1, -2, -5, -8, -11))
    short.stage_one(before), analysis.stage_one(before)
    assert short.preview(after) is analysis.preview(replace(before, gamma=0.5)) is None
    preview, exact = analysis.preview(after), analysis.stage_one(after)
    np.testing.assert_array_equal(exact.log_likelihoods, fresh.stage_one(after).log_likelihoods)
    assert 0.05 < (preview.log_likelihoods == exact.log_likelihoods).all(axis=1).mean() < 0.5
    assert preview.first_two == exact.first_two
    assert np.abs(preview.ranking.scores - exact.ranking.scores).sum() < 0.2 * exact.ranking.scores.sum()


def test_banks_and_results_can_be_pickled(demo_bank):
    result = identify(demo_mix().recording, demo_bank)
    bank, copy = pickle.loads(pickle.dumps((demo_bank, result)))
    assert copy.to_json() == identify(demo_mix().recording, bank).to_json() == result.to_json()
    np.testing.assert_array_equal(*(each.evidence.pair_likelihoods([(0, 1)]) for each in (copy, result)))


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_process_pool_gives_the_same_answers(small_bank, mixture_file):
    work = partial(identify, bank=small_bank, method="paper")
    expected = work(mixture_file).to_json()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert [result.to_json() for result in pool.map_async(work, [mixture_file] * 2).get(60)] == [expected] * 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives each thread a priority")
def test_the_callers_priority_is_left_alone(tmp_path):
    seen = []
    (tmp_path / "bad.wav").write_text("not audio")
    voices = {"Elm": [tmp_path / "bad.wav", sentence("Elm/1")]}
    msid_core.add_speech(tmp_path / "bank", voices, skipped=lambda message: seen.append(os.nice(0)))
    assert seen == [os.nice(0)]
