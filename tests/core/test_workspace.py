"""What each release saved opens whole, and saving a workspace deletes no speech."""

import os
import shutil
from pathlib import Path

import pytest

import msid_core
from msid_core import FileError, Parameters, Recording, Timeline, open_bank
from msid_core.conversations.corrections import KeyedTimeline
from msid_core.presets import read_presets
from msid_core.workspace import Workspace, open_workspace, save_workspace
from tests.sounds import FOUR, demo_mix, sentence, write

FIXTURES = Path(__file__).parent.parent / "fixtures"


def outline(timeline):
    return [(turn.speaker, turn.start, turn.stop) for turn in timeline]


@pytest.mark.parametrize("folder", ["bank-v1", "bank-v2"])
def test_a_released_bank_opens_whole_and_its_speakers_keep_their_ids(folder, tmp_path):
    path = Path(shutil.copytree(FIXTURES / folder, tmp_path / "bank"))
    clips = {file.name: file.read_bytes() for file in path.glob("audio-*")}
    before = open_bank(path)
    assert [len(files) for files in before.clip_files] == [2, 2]
    for speaker in before.speakers:
        heard = msid_core.identify(before.audio_paths(speaker)[0], before, Parameters(method="paper"))
        assert heard.candidates[0].speaker == speaker.name
    msid_core.rename_speaker(path, before.names[0], "Other")
    after = open_bank(path)
    assert (after.names, after.clip_files) == (("Other", before.names[1]), before.clip_files)
    assert [speaker.ids for speaker in after.speakers] == [speaker.ids for speaker in before.speakers]
    assert {file.name: file.read_bytes() for file in path.glob("audio-*")} == clips


def test_the_bank_and_presets_of_the_second_release_hold_what_was_saved():
    assert open_bank(FIXTURES / "bank-v2").names == ("Alder", "Zoë")
    parameters = Parameters(gamma=0.7, strangers=False, overlap=False, second_talker_bias=1.5, unknown_bias=-2)
    assert read_presets(FIXTURES / "presets-0.2.0.json") == {"Zoë’s": parameters}


def test_a_format_2_workspace_opens_whole_and_follows_a_later_rename(tmp_path):
    saved = open_workspace(Path(shutil.copytree(FIXTURES / "workspace-v2", tmp_path / "old")) / "talk.msid")
    assert saved.parameters == Parameters(method="paper", gamma=0.8, only=("Alder", "Hazel"), strangers=False)
    assert (saved.selection, saved.visible, saved.tab) == ((1, 3), (0, 8), "evidence")
    assert outline(saved.edits.named) == [("Dr. Who", 7.04, 9.44), ("Hazel", 10.48, 12.8)]
    assert [turn.speaker for turn in saved.reference.named] == ["Alder", "Hazel"] * 2
    assert saved.is_of(Recording.load(saved.recording)) and not saved.is_of(sentence("Alder/1"))

    msid_core.rename_speaker(saved.bank, "Hazel", "Hannah")
    bank = msid_core.rename_speaker(saved.bank, "Birch", "Hazel")
    assert [turn.speaker for turn in saved.edits.identified_in(bank).named] == ["Dr. Who", "Hannah"]
    assert saved.parameters_for(bank).only == ("Alder", "Hannah")


@pytest.fixture
def path(bank_path, mixture_file, tmp_path):
    """A workspace with copies of its recording and bank."""
    path = tmp_path / "work" / "w.msid"
    save_workspace(path, Workspace(), Recording.load(mixture_file), open_bank(bank_path), gather=True)
    return path


def enrol_long_ago(bank):
    msid_core.add_speech(bank, {"Elm": [sentence("Elm/1")]})
    for file in bank.iterdir():
        os.utime(file, (0, 0))


CHANGES_TO_A_COPY = {
    "enrolment": enrol_long_ago,
    "rename": lambda bank: msid_core.rename_speaker(bank, "Alder", "A"),
    "removal": lambda bank: msid_core.remove_speaker(bank, "Alder"),
    "the user's own file": lambda bank: (bank / "consent.txt").write_text("signed"),
}


@pytest.mark.parametrize("kind", CHANGES_TO_A_COPY)
def test_a_copied_bank_that_has_changed_is_never_deleted(path, bank_path, mixture_file, kind):
    copy = open_workspace(path).bank
    CHANGES_TO_A_COPY[kind](copy)
    files = sorted(copy.iterdir())
    report = save_workspace(path, Workspace(), Recording.load(mixture_file), open_bank(bank_path), gather=True)
    assert (report.kept_copies, sorted(copy.iterdir())) == ([copy], files)


def test_a_copy_is_replaced_by_a_new_copy_of_its_original(path, bank_path, mixture_file):
    bank = msid_core.remove_speaker(bank_path, "Alder")
    assert save_workspace(path, Workspace(), Recording.load(mixture_file), bank, gather=True).kept_copies == []
    assert [open_bank(index).names for index in path.parent.rglob("bank.json")] == [FOUR[1:]]
    assert len(list(path.parent.rglob("*.wav"))) == 1


def test_copies_that_may_be_the_last_ones_outlive_a_save_of_something_else(path, bank_path, demo_bank):
    earlier = open_workspace(path)
    shutil.rmtree(bank_path)
    report = save_workspace(path, Workspace(), sentence("Elm/1"), demo_bank)
    assert report.kept_copies == [earlier.recording, earlier.bank]
    assert open_bank(earlier.bank).names == FOUR and earlier.recording.exists()


def test_a_file_that_was_replaced_while_it_was_open_is_not_taken_for_the_recording(demo_bank, tmp_path):
    recording = Recording.load(write(tmp_path / "a.wav", demo_mix().recording.samples()))
    write(tmp_path / "a.wav", sentence("Elm/1").samples())
    save_workspace(tmp_path / "w.msid", Workspace(), recording, demo_bank)
    saved = open_workspace(tmp_path / "w.msid")
    assert Recording.load(saved.recording).seconds == recording.seconds
    assert saved.is_of(Recording.load(saved.recording)) and not saved.is_of(Recording.load(tmp_path / "a.wav"))


def test_a_save_refuses_to_replace_corrections_that_it_was_not_told_of(demo_bank, tmp_path):
    path, sound = tmp_path / "w.msid", sentence("Elm/1")
    first, second = (KeyedTimeline().corrected(Timeline(seconds=2).add(name, 0, 1), demo_bank) for name in FOUR[:2])
    save_workspace(path, Workspace(edits=first), sound, demo_bank)
    with pytest.raises(FileError, match="other corrections"):
        save_workspace(path, Workspace(edits=second), sound, demo_bank)
    save_workspace(path, Workspace(edits=second), sound, demo_bank, replaceable=[first])
    assert outline(open_workspace(path).edits.named) == [("Birch", 0, 1)]
