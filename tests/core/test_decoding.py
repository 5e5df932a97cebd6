"""Awkward files give all of their sound, on their own clock, and say what is wrong with them."""

import io
import multiprocessing
import os
import pickle
import struct
import subprocess
import sys
from functools import cache

import av
import numpy as np
import pytest
import soundfile
from scipy.signal import correlate, resample_poly

from msid_core import AudioError, Recording
from msid_core.sound import audio, samples
from msid_core.sound.folders import find_audio
from msid_gui.places import DEMO_BANK
from tests.sounds import RATE, conversation, write


@cache
def speech(rate=16_000):
    return resample_poly(conversation(1)[0][: 12 * RATE], rate, RATE).astype(np.float32)


class Pipe(io.BytesIO):
    def seekable(self):
        return False


def encoded(kind, codec, parts=None, rate=16_000, *, file=None, options=None, default=None, title=None, video=False):
    """`parts` lists each track's (start in seconds, samples)."""
    file = file or io.BytesIO()
    with av.open(file, "w", kind, container_options=options) as container:
        if title:
            container.metadata["title"] = title
        picture = container.add_stream("mpeg4", 1, width=32, height=32) if video else None
        parts = parts or [[(0, speech(rate))]]
        tracks = [container.add_stream(codec, rate, layout="mono") for _ in parts]
        if default is not None:
            tracks[default].disposition = av.stream.Disposition.default
        if picture:
            container.mux([*picture.encode(av.VideoFrame(32, 32, "yuv420p")), *picture.encode(None)])
        for track, pieces in zip(tracks, parts, strict=True):
            for start, sound in pieces:
                for at in range(0, len(sound), 1600):
                    frame = av.AudioFrame.from_ndarray(sound[None, at : at + 1600], "flt", "mono")
                    frame.sample_rate, frame.pts = rate, round(start * rate) + at
                    container.mux(track.encode(frame))
            container.mux(track.encode(None))
    return file.getvalue()


def joined(kind, codec, first=44_100, second=48_000):
    halves = (speech(first)[: 6 * first], first), (speech(second)[6 * second :], second)
    return b"".join(encoded(kind, codec, [[(0, half)]], rate, file=Pipe()) for half, rate in halves)


def wav(stated_bytes=None):
    file = io.BytesIO()
    soundfile.write(file, speech(), 16_000, format="WAV")
    content = bytearray(file.getvalue())
    if stated_bytes is not None:
        struct.pack_into("<I", content, 4, min(36 + stated_bytes, 0xFFFFFFFF))
        struct.pack_into("<I", content, 40, stated_bytes)
    return bytes(content)


def load(path, content, **options):
    path.write_bytes(content)
    return Recording.load(path, **options)


def delay(recording, at):
    """How much later than in the clean sound the two seconds from `at` come."""
    whole = resample_poly(recording.samples(), 16_000, recording.rate)
    return correlate(whole, speech()[at * 16_000 : (at + 2) * 16_000], "valid").argmax() / 16_000 - at


AWKWARD = {
    "no-length.mp3": lambda: encoded("mp3", "mp3", rate=44_100, options={"write_xing": "0"}),
    "piped.flac": lambda: encoded("flac", "flac", file=Pipe()),
    "really-webm.wav": lambda: encoded("webm", "libopus", rate=48_000, file=Pipe()),
    "really-m4a.mp3": lambda: encoded("ipod", "aac"),
    "latin1-tag.m4a": lambda: encoded("ipod", "aac", title="caf@").replace(b"caf@", b"caf\xe9", 1),
    "joined.mp3": lambda: joined("mp3", "mp3"),
    "rate-rises.aac": lambda: joined("adts", "aac", 16_000, 48_000),
    "rate-falls.aac": lambda: joined("adts", "aac", 48_000, 32_000),
    "joined.ts": lambda: joined("mpegts", "mp2", 48_000),
    "chained.opus": lambda: joined("ogg", "libopus", 48_000),
    "second-is-default.mkv": lambda: encoded("matroska", "aac", [[(0, 0 * speech())], [(0, speech())]], default=1),
    "piped.wav": lambda: wav(0xFFFFFFFF),
    "crashed-at-once.wav": lambda: wav(0),
    "crashed-later.wav": lambda: wav(32_000),
    "no extension": wav,
}


@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_file_is_read_whole_and_on_time(tmp_path, name):
    recording = load(tmp_path / name, AWKWARD[name]())
    assert recording.seconds == pytest.approx(12, abs=0.2)
    assert [delay(recording, at) for at in (1, 9)] == pytest.approx([0, 0], abs=0.15)
    assert recording.notes == ()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
def test_a_name_that_is_not_utf8(tmp_path):
    assert load(tmp_path / os.fsdecode(b"caf\xe9.wav"), wav()).seconds == 12


@pytest.mark.parametrize("video", [False, True])
def test_a_late_start_and_a_gap_become_silence(tmp_path, video):
    pieces = [(4, speech()[:96_000]), (13, speech()[96_000:])]
    recording = load(tmp_path / "a.mkv", encoded("matroska", "pcm_s16le", [pieces], video=video))
    assert [delay(recording, at) for at in (1, 9)] == pytest.approx([4, 7], abs=0.01)
    assert recording.notes == ("Sound is missing in 1 place(s), first at 10.0 s; silence stands in for it.",)


def test_other_tracks_with_sound_are_named_and_can_be_chosen(tmp_path):
    content = encoded("matroska", "flac", [[(0, speech() * level)] for level in (0.1, 0, 1)], default=2)
    default, first = load(tmp_path / "a.mkv", content), Recording.load(tmp_path / "a.mkv", track=0)
    assert (default.track, default.other_tracks, first.track, first.other_tracks) == (2, (0,), 0, (2,))
    assert default.notes == ("Sound track 3 is used. Other tracks that hold sound: 1.",)
    assert default.samples().std() == pytest.approx(10 * first.samples().std(), rel=0.01)
    with pytest.raises(AudioError, match="no sound track 4, only 3"):
        Recording.load(tmp_path / "a.mkv", track=3)


@pytest.mark.parametrize(
    ("kind", "codec"), [("wav", "pcm_s16le"), ("flac", "flac"), ("mp3", "mp3"), ("ogg", "libopus"), ("matroska", "aac")]
)
def test_a_truncated_file_gives_its_start_and_says_so(tmp_path, kind, codec):
    content = encoded(kind, codec)
    recording = load(tmp_path / "a", content[: len(content) * 3 // 4])
    assert (6 < recording.seconds < 11, "cut short" in recording.notes[-1]) == (True, True)
    assert recording.is_cut_short
    assert not load(tmp_path / "whole", content).is_cut_short
    assert delay(recording, 1) == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize(("kind", "codec"), [("ipod", "aac"), ("flac", "flac"), ("ogg", "libopus")])
def test_damage_in_the_middle_leaves_the_rest_on_time(tmp_path, kind, codec):
    content = bytearray(encoded(kind, codec))
    content[len(content) // 4 : len(content) // 4 + 3000] = bytes(range(250)) * 12
    recording = load(tmp_path / "a", content)
    assert (delay(recording, 9), len(recording.notes)) == (pytest.approx(0, abs=0.1), 1)


def test_a_chunk_of_impossible_size_costs_neither_the_sound_nor_a_traceback(tmp_path, capfd):
    content = encoded("caf", "pcm_s16le") + b"free" + struct.pack(">q", 1 << 62)
    assert (load(tmp_path / "a.caf", content).seconds, capfd.readouterr().err) == (12, "")


def test_a_header_that_claims_days_is_not_believed(tmp_path):
    content = bytearray(encoded("flac", "flac"))
    content[22:26] = b"\xff" * 4
    assert load(tmp_path / "a.flac", content).seconds == 12


def test_a_wav_too_long_for_its_header_is_saved_as_rf64(tmp_path, monkeypatch):
    recording = Recording.from_samples(speech(), 16_000)
    recording.save(str(tmp_path / "short.wav"))
    monkeypatch.setattr(audio, "_LONGEST_WAV_SAMPLES", len(speech()) - 1)
    recording.save(tmp_path / "long.wav")
    assert [soundfile.info(tmp_path / name).format for name in ("short.wav", "long.wav")] == ["WAV", "RF64"]
    np.testing.assert_allclose(Recording.load(tmp_path / "long.wav").samples(), speech(), atol=1e-4)


@pytest.fixture
def on_disk(monkeypatch):
    monkeypatch.setattr(samples, "_IN_MEMORY_BYTES", 100_000)
    recording = Recording(16_000)
    for block in np.array_split(speech(), 20):
        recording.extend(block)
    return recording


def test_a_recording_can_be_pickled(on_disk):
    copy = pickle.loads(pickle.dumps(on_disk))
    np.testing.assert_array_equal(copy.samples(), speech())
    np.testing.assert_array_equal(copy.cochleogram, on_disk.cochleogram)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_forked_workers_read_the_right_samples(on_disk):
    def read_often(second):
        expected = speech()[second * 16_000 : (second + 1) * 16_000]
        os._exit(not all(np.array_equal(on_disk.samples(second, second + 1), expected) for _ in range(5000)))

    workers = [multiprocessing.get_context("fork").Process(target=read_often, args=(n,)) for n in (1, 4, 9)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert [worker.exitcode for worker in workers] == [0, 0, 0]


def test_a_scan_follows_links_judges_by_content_and_lists_what_it_skips(tmp_path):
    folder = tmp_path / "speech"
    wanted = [write(folder / name, speech(), format="WAV") for name in ("a.wav", "b.dictation", "old/c")]
    write(tmp_path / "elsewhere" / "d.flac", speech())
    (folder / "linked").symlink_to(tmp_path / "elsewhere")
    (folder / "old" / "loop").symlink_to(folder)
    write(folder / "old" / "bank" / "audio-1.flac", speech())
    for name in (f"old/bank/model-{'0' * 32}.npz", "notes.txt", "talkers.csv", "._a.wav"):
        (folder / name).write_text("words " * 50)
    skipped = []
    found = find_audio(folder, skipped.append, expected=lambda path: path.suffix == ".csv")
    assert found == [*wanted[:2], folder / "linked" / "d.flac", folder / "old" / "c"]
    assert skipped == [
        f"{folder / 'old' / 'bank'}: it is a bank, not a folder of speech",
        f"{folder / 'notes.txt'}: it holds no audio",
    ]


def test_decoding_many_packets_beside_qt_does_not_abort():
    code = """
import sys, av, msid_core.sound.decoding, PySide6.QtCore
widget = PySide6.QtCore.QObject()
for _ in range(100):
    for packet in av.open(sys.argv[1]).demux():
        widget.setObjectName("")
        import os
"""
    assert subprocess.run([sys.executable, "-c", code, next(DEMO_BANK.glob("audio-*"))], check=False).returncode == 0
