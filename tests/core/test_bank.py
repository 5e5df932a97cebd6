import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import msid_core
from msid_core import BankError, MsidError, Recording, identify, limits, open_bank
from msid_core.bank.store import editing
from msid_core.errors import Cancelled
from tests.sounds import FOUR, RATE, TALKERS, sentence, write

FIXTURES = Path(__file__).parent.parent / "fixtures"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if not path.name.startswith(".")}


def test_layouts_at_any_depth_with_clutter(tmp_path):
    for path in ("s2/a.wav", "s10/audio/chapter/b.FLAC", "Zoë 李/c.wav"):
        write(tmp_path / "in" / path, sentence("Alder/1").samples())
    for clutter in ("s2/._a.wav", "s2/.DS_Store", "s10/trans.txt", "__MACOSX/s2/a.wav", "README.txt"):
        (tmp_path / "in" / clutter).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / clutter).write_text("not audio")
    assert msid_core.enrol(tmp_path / "in", tmp_path / "in" / "bank", method="paper").names == ("s2", "s10", "Zoë 李")


def test_speakers_can_be_added_to_and_retrained_without_the_original_files(bank_path, tmp_path, small_bank):
    original = write(tmp_path / "elm.wav", sentence("Elm/1").samples())
    first = msid_core.add_speech(bank_path, {"Elm": [original]}).speaker("Elm")
    original.unlink()
    bank = msid_core.add_speech(bank_path, {"Elm": [sentence("Elm/2")]})
    assert open_bank(bank_path).names == (*FOUR, "Elm")
    assert bank.speaker("Elm").seconds > first.seconds + 1
    np.testing.assert_array_equal(bank.speaker("Alder").gmm.means, small_bank.speaker("Alder").gmm.means)


def test_enrolling_the_same_folder_again_changes_nothing(bank_path, voices):
    before = contents(bank_path)
    msid_core.enrol(voices, bank_path, method="paper")
    assert contents(bank_path) == before


def test_a_bank_of_one_works(tmp_path, voices):
    bank = msid_core.add_speech(tmp_path / "bank", {"Alder": [voices / "Alder" / "reading.ogg"]})
    assert identify(sentence("Alder/1"), bank).speakers == ("Alder", "Alder")


def test_renaming_touches_only_the_index(bank_path):
    before = contents(bank_path)
    assert msid_core.rename_speaker(bank_path, "Alder", "../أحمد <b>").names[0] == "../أحمد <b>"
    assert {name for name, content in contents(bank_path).items() if before[name] != content} == {"bank.json"}
    with pytest.raises(BankError, match="already has"):
        msid_core.rename_speaker(bank_path, "Birch", "Hazel")


def test_removal_deletes_all_that_was_trained_on_a_voice_and_can_be_undone(tmp_path):
    path = Path(shutil.copytree(FIXTURES / "bank-v1", tmp_path / "bank"))
    before = open_bank(path)
    gone = {before.derived[0].file, before.speakers[0].model_file, *before.speakers[0].audio_files}
    history = []
    bank = msid_core.remove_speaker(path, before.names[0], on_change=history.append)
    assert set(contents(path)) == (before.files - gone) | {"bank.json"}
    assert (bank.names, bank.derived) == (before.names[1:], ())
    assert msid_core.revert(history.pop()).names == open_bank(path).names == before.names
    assert set(contents(path)) == before.files | {"bank.json"}


def test_a_format_1_bank_opens_whole_and_without_writing(mixture_file):
    before = sorted((FIXTURES / "bank-v1").iterdir())
    bank = open_bank(FIXTURES / "bank-v1")
    result = identify(mixture_file, bank)
    assert (set(result.speakers), result.method) == (TALKERS, "refined")
    assert all(Recording.load(path).seconds > 1 for speaker in bank.speakers for path in bank.audio_paths(speaker))
    assert sorted((FIXTURES / "bank-v1").iterdir()) == before


def test_unusable_speech_is_reported_and_saves_nothing(bank_path, tmp_path):
    before, skipped = contents(bank_path), []
    write(tmp_path / "in" / "Mute" / "a.wav", np.zeros(2 * RATE))
    write(tmp_path / "in" / "Elm" / "a.wav", sentence("Elm/1").samples())
    with pytest.raises(BankError, match=r"“Mute” has 0\.0 s of usable speech"):
        msid_core.enrol(tmp_path / "in", bank_path, method="paper", skipped=skipped.append)
    assert "a.wav: there is no speech" in skipped[0]
    assert contents(bank_path) == before


def test_cancelling_saves_nothing(bank_path):
    def cancel(fraction, step):
        if fraction > 0:
            raise Cancelled

    before = contents(bank_path)
    with pytest.raises(Cancelled):
        msid_core.add_speech(bank_path, {"Elm": [sentence("Elm/1")]}, progress=cancel)
    assert contents(bank_path) == before
    assert not list(bank_path.glob(".incoming*"))


@pytest.mark.parametrize("failing_write", range(3))
def test_a_full_disk_leaves_the_earlier_bank_whole(bank_path, monkeypatch, failing_write):
    writes = iter(range(99))

    def sync(descriptor):
        if next(writes) == failing_write:
            raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(bank_path)
    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(MsidError, match="No space left"):
        msid_core.add_speech(bank_path, {"Alder": [sentence("Alder/1")]})
    assert contents(bank_path) == before


@pytest.mark.parametrize("fatal_rename", [0, 4, 6, 7])
def test_a_killed_save_leaves_the_earlier_bank_whole_and_is_tidied_by_the_next(bank_path, mixture_file, fatal_rename):
    code = f"""
import os, pathlib, msid_core
renames, replace = iter(range(99)), os.replace
os.replace = lambda *paths: os._exit(9) if next(renames) == {fatal_rename} else replace(*paths)
msid_core.add_speech(pathlib.Path({str(bank_path)!r}), {{"Alder": [pathlib.Path({str(mixture_file)!r})]}})
"""
    before = contents(bank_path)
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 9
    assert before.items() <= contents(bank_path).items()
    bank = msid_core.rename_speaker(bank_path, "Alder", "A")
    assert {path.name for path in bank_path.iterdir()} - {".lock"} == bank.files | {"bank.json"}


def test_two_programs_keep_each_others_changes(bank_path):
    def meanwhile(change):
        return lambda fraction, step: change() if fraction == 1 else None

    rename = meanwhile(lambda: msid_core.rename_speaker(bank_path, "Birch", "B"))
    bank = msid_core.add_speech(bank_path, {"Elm": [sentence("Elm/1")]}, progress=rename)
    assert bank.names == open_bank(bank_path).names == ("Alder", "B", "Hazel", "Larch", "Elm")
    same_speaker = meanwhile(lambda: msid_core.add_speech(bank_path, {"Elm": [sentence("Elm/2")]}))
    with pytest.raises(BankError, match="Another program changed “Elm”"):
        msid_core.add_speech(bank_path, {"Elm": [sentence("Elm/3")]}, progress=same_speaker)
    assert len(open_bank(bank_path).speaker("Elm").audio_files) == 2


def test_other_folders_and_the_demo_are_never_written_to(tmp_path, voices, demo_bank):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(BankError, match="is not a bank"):
        msid_core.enrol(voices, tmp_path)
    with pytest.raises(BankError, match="demo bank"), editing(demo_bank.path):
        pass


def test_too_many_speakers_are_refused_before_any_is_read(tmp_path):
    with pytest.raises(BankError, match="at most"):
        msid_core.add_speech(tmp_path, {str(n): [tmp_path / "none.wav"] for n in range(limits.MAX_SPEAKERS + 1)})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda index: index.update(version=99), "newer msid"),
        (lambda index: index["speakers"][0].update(model="../../secret.npz"), "damaged"),
        (lambda index: index["speakers"][0].update(audio=["/etc/passwd"]), "damaged"),
        (lambda index: index["speakers"][0].update(band=[0, 4000]), "damaged"),
    ],
)
def test_a_bad_index_names_the_cause(bank_path, change, cause):
    index = json.loads((bank_path / "bank.json").read_text())
    change(index)
    (bank_path / "bank.json").write_text(json.dumps(index))
    with pytest.raises(BankError, match=cause):
        open_bank(bank_path)


def test_a_pickle_in_a_bank_is_not_run(bank_path, small_bank, tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    np.savez(bank_path / small_bank.speakers[0].model_file, weights=np.array([Payload()]))
    assert open_bank(bank_path).names == FOUR
    assert not (tmp_path / "ran").exists()


@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.booleans(), st.integers(-400, 1200), st.binary(max_size=6), st.booleans())
def test_damage_never_changes_the_scores(bank_path, small_bank, monkeypatch, in_index, place, noise, cut):
    """A damaged model is trained again. A damaged index is refused, unless it still makes sense."""
    monkeypatch.setattr("msid_core.bank.index._train_again", lambda *_: small_bank.speakers[0].gmm)
    name = "bank.json" if in_index else small_bank.speakers[0].model_file
    whole = (small_bank.path / name).read_bytes()
    (bank_path / name).write_bytes(whole[:place] + noise + (b"" if cut else whole[place + len(noise) :]))
    try:
        for read, saved in zip(open_bank(bank_path).speakers, small_bank.speakers, strict=True):
            for array in ("weights", "means", "variances", "spectrum"):
                np.testing.assert_array_equal(getattr(read.gmm, array), getattr(saved.gmm, array))
    except BankError as error:
        assert in_index and ("bank.json" in str(error) or "name" in str(error))
    finally:
        (bank_path / name).write_bytes(whole)
