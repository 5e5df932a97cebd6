"""Every change to a bank can be undone and redone, and no accident costs audio."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import msid_core
from msid_core import BankError, open_bank
from msid_core.bank.store import copy_bank
from tests.sounds import FOUR, sentence, write

FIXTURES = Path(__file__).parent.parent / "fixtures"


def state(path):
    files = {file.name: file.read_bytes() for file in path.iterdir() if file.name[0] != "." and file.suffix != ".json"}
    return json.loads((path / "bank.json").read_text()), files


def audio(path):
    return {file.name for file in path.glob("audio-*")}


@pytest.fixture(scope="module")
def two_clips_each(tmp_path_factory):
    voices = {name: [sentence(f"{name}/1"), sentence(f"{name}/2")] for name in ("Alder", "Birch", "Elm")}
    return msid_core.add_speech(tmp_path_factory.mktemp("clips"), voices)


@pytest.fixture
def path(two_clips_each, tmp_path):
    copy_bank(two_clips_each.path, tmp_path / "copy")
    return tmp_path / "copy"


CHANGES = {
    "add": (lambda p, clip, **k: msid_core.add_speech(p, {"Birch": [sentence("Birch/3")]}, **k), [2, 3, 2]),
    "new": (lambda p, clip, **k: msid_core.add_speech(p, {"Hazel": [sentence("Hazel/3")]}, **k), [2, 2, 2, 1]),
    "remove clip": (lambda p, clip, **k: msid_core.remove_clip(p, "Birch", clip, **k), [2, 1, 2]),
    "move clip": (lambda p, clip, **k: msid_core.move_clip(p, "Birch", clip, "Alder", **k), [3, 1, 2]),
    "move to new": (lambda p, clip, **k: msid_core.move_clip(p, "Birch", clip, "Oak", **k), [2, 1, 2, 1]),
    "cut": (lambda p, clip, **k: msid_core.cut_clips(p, "Birch", {clip: [(0.5, 1)]}, **k), [2, 2, 2]),
    "cut all": (lambda p, clip, **k: msid_core.cut_clips(p, "Birch", {clip: [(0, 99)]}, **k), [2, 1, 2]),
    "merge": (lambda p, clip, **k: msid_core.merge_speakers(p, "Alder", "Elm", **k), [2, 4]),
    "rename": (lambda p, clip, **k: msid_core.rename_speaker(p, "Birch", "Oak", **k), [2, 2, 2]),
    "remove": (lambda p, clip, **k: msid_core.remove_speaker(p, "Birch", **k), [2, 2]),
}


@pytest.mark.parametrize("kind", CHANGES)
def test_each_change_is_undone_and_redone_exactly(path, kind):
    (change, clips), history, before = CHANGES[kind], [], state(path)
    bank = change(str(path), open_bank(path).speaker("Birch").audio_files[0], on_change=history.append)
    after = state(path)
    assert [len(files) for files in bank.clip_files] == clips
    assert after != before and set(after[1]) == bank.files
    msid_core.revert(history.pop(), on_change=history.append)
    assert state(path) == before
    msid_core.revert(history.pop())
    assert state(path) == after


def test_a_history_is_undone_in_order_and_not_out_of_it(path):
    history, before = [], state(path)
    msid_core.add_speech(path, {"Elm": [sentence("Elm/3")]}, on_change=history.append)
    msid_core.rename_speaker(path, "Elm", "Oak", on_change=history.append)
    msid_core.merge_speakers(path, "Oak", "Alder", on_change=history.append)
    assert [change.title for change in history] == ["Enrol Elm", "Rename Elm", "Merge Oak into Alder"]
    with pytest.raises(BankError, match="can't be undone"):
        msid_core.revert(history[0])
    for change in reversed(history):
        msid_core.revert(change)
    assert state(path) == before


def test_a_speaker_is_trained_on_just_the_clips_that_are_left(path, tmp_path):
    first, second = msid_core.list_clips(open_bank(path), "Birch")
    assert (first.seconds, second.seconds) == (sentence("Birch/1").seconds, sentence("Birch/2").seconds)
    alone = msid_core.add_speech(tmp_path / "alone", {"Birch": [second.path]}).speakers[0]
    left = msid_core.remove_clip(path, "Birch", first.file).speaker("Birch")
    np.testing.assert_allclose(left.gmm.means, alone.gmm.means, atol=0.01)
    assert msid_core.remove_clip(path, "Birch", second.file).names == ("Alder", "Elm")


def test_a_lost_or_older_index_costs_no_audio(path):
    older = (path / "bank.json").read_bytes()
    msid_core.add_speech(path, {"Alder": [sentence("Alder/3")]})
    recordings = audio(path)
    (path / "bank.json").unlink()
    with pytest.raises(BankError, match=r"bank\.json is missing"):
        msid_core.add_speech(path, {"Hazel": [sentence("Hazel/1")]})
    (path / "bank.json").write_bytes(older)
    assert msid_core.rename_speaker(path, "Alder", "A").names == ("A", "Birch", "Elm")
    assert audio(path) == recordings


def test_a_file_in_use_fails_neither_a_removal_nor_its_undo_and_goes_later(path, monkeypatch):
    history, recordings, unlink = [], audio(path), Path.unlink

    def as_on_windows(file, **options):
        if file.name in recordings:
            raise PermissionError(13, "The file is being used by another process")
        unlink(file, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", as_on_windows)
        assert msid_core.remove_speaker(path, "Birch", on_change=history.append).names == ("Alder", "Elm")
        assert msid_core.revert(history.pop()).names == ("Alder", "Birch", "Elm")
        msid_core.remove_speaker(path, "Elm")
        assert audio(path) == recordings
    bank = msid_core.rename_speaker(path, "Alder", "A")
    assert audio(path) == {file for files in bank.clip_files for file in files} < recordings


def test_paths_may_be_text_and_names_that_differ_by_outer_spaces_are_one(bank_path, tmp_path):
    one, two = (str(write(tmp_path / f"{n}.wav", sentence(f"Elm/{n}").samples())) for n in (1, 2))
    bank = msid_core.add_speech(str(bank_path), {"Elm": [one], " Elm ": [two]})
    assert (bank.names, len(bank.speaker("Elm ").audio_files)) == ((*FOUR, "Elm"), 2)


def test_a_format_1_bank_is_whole_after_its_first_save(tmp_path, mixture_file):
    path = Path(shutil.copytree(FIXTURES / "bank-v1", tmp_path / "bank"))
    before = open_bank(path)
    msid_core.rename_speaker(path, before.names[0], "Other")
    assert state(path)[0]["version"] == 3
    assert set(state(path)[1]) == open_bank(path).files == before.files
