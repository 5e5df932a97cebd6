"""Files as people bring them give the clean file's answer, or a message with the cause."""

import itertools
import struct
import tracemalloc

import av
import numpy as np
import pytest
from scipy.signal import butter, resample_poly, sosfilt

import msid_core
from msid_core import AudioError, Recording, identify, limits
from msid_core.explain.pictures import thinned
from msid_core.sound.frame_store import FrameStore
from msid_core.sound.recording import as_recording
from tests.sounds import RATE, TALKERS, conversation, demo_mix, write


def speech(rate=RATE):
    return resample_poly(demo_mix().recording.samples(), rate, RATE)


def assert_clean_answer(path, bank):
    for method in ("paper", "refined"):
        assert set(identify(path, bank, method=method).speakers) == TALKERS


@pytest.mark.parametrize(
    ("name", "rate", "options"),
    [
        *(("a.wav", rate, {}) for rate in (8000, 11_025, 16_000, 44_100, 96_000)),
        *(("a.wav", RATE, {"subtype": kind}) for kind in ("PCM_U8", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW")),
        *(("a.WAV", RATE, {"format": kind}) for kind in ("WAVEX", "RF64", "NIST")),
        *((f"a.{suffix}", RATE, {}) for suffix in ("flac", "ogg", "mp3", "aiff")),
        ("a.opus", 48_000, {"format": "OGG", "subtype": "OPUS"}),
        ("مجلد 新/Ünï code #1.FLAC", RATE, {}),
    ],
)
def test_sound_file_formats(demo_bank, tmp_path, name, rate, options):
    assert_clean_answer(write(tmp_path / name, speech(rate), rate, **options), demo_bank)


@pytest.mark.parametrize(("name", "codec"), [("memo.m4a", "aac"), ("clip.MP4", "aac"), ("call.webm", "libopus")])
def test_phone_memos_and_videos(demo_bank, tmp_path, name, codec):
    with av.open(tmp_path / name, "w") as container:
        picture = container.add_stream("mpeg4", 10, width=32, height=32) if name.endswith("MP4") else None
        track = container.add_stream(codec, 48_000, layout="stereo")
        frame = av.AudioFrame.from_ndarray(np.array([speech(48_000)] * 2, np.float32), "fltp", "stereo")
        frame.sample_rate, frame.pts = 48_000, 0
        container.mux([*track.encode(frame), *track.encode(None)])
        if picture:
            container.mux([*picture.encode(av.VideoFrame(32, 32, "yuv420p")), *picture.encode(None)])
    assert_clean_answer(tmp_path / name, demo_bank)
    assert Recording.load(tmp_path / name).seconds == pytest.approx(demo_mix().recording.seconds, abs=0.06)


@pytest.mark.parametrize(
    "change",
    [
        lambda x: np.stack([0 * x, x], 1),
        lambda x: np.stack([x, -x], 1),
        lambda x: np.stack([demo_mix().target, demo_mix().masker], 1),
        lambda x: x / 100,
        lambda x: x * 32768,
        lambda x: x / 10 + 0.4,
        lambda x: np.pad(x, 5 * RATE),
    ],
    ids=["silent channel", "inverted channel", "a talker each side", "quiet", "integer scale", "DC", "padded"],
)
def test_channels_levels_and_offsets(demo_bank, tmp_path, change):
    assert_clean_answer(write(tmp_path / "a.wav", change(speech()), subtype="FLOAT"), demo_bank)


def test_one_channel_can_be_chosen(demo_bank, tmp_path):
    path = write(tmp_path / "a.wav", np.stack([demo_mix().target, demo_mix().masker], 1))
    assert [identify(Recording.load(path, channel=side), demo_bank).first_two[0] for side in (0, 1)] == [
        "Larch",
        "Hazel",
    ]
    with pytest.raises(AudioError, match="no channel 3"):
        Recording.load(path, channel=2)


def telephone(samples):
    narrow = resample_poly(sosfilt(butter(6, (300, 3400), "band", fs=RATE, output="sos"), samples), 8000, RATE)
    return resample_poly(narrow, 6, 1)


def test_telephone_speech_stored_at_a_high_rate_is_scored_on_its_own_band(demo_bank, tmp_path):
    path = write(tmp_path / "a.wav", telephone(speech()), 48_000)
    low, high = identify(path, demo_bank).frames.band.hertz
    assert (250 < low < 350, 2700 < high < 3800) == (True, True)
    assert_clean_answer(path, demo_bank)


@pytest.mark.parametrize("rate", [8000, 16_000])
def test_resampled_speech_keeps_the_band_of_its_first_rate(rate):
    stored = Recording.from_samples(resample_poly(speech(rate), 48_000, rate), 48_000)
    assert stored.frames().band.high == Recording.from_samples(speech(rate), rate).frames().band.high


def test_the_hiss_of_a_quiet_8_bit_file_is_kept_from_the_models(tmp_path):
    quiet = speech() * 0.015 / speech().std()
    clean, coarse = (
        Recording.load(write(tmp_path / f"{kind}.wav", quiet, subtype=kind)).frames() for kind in ("FLOAT", "PCM_U8")
    )
    np.testing.assert_array_equal(clean.features, clean.relative[clean.rows])
    wanted = clean.relative[coarse.rows, 90:110]
    before, after = ((cells[:, 90:110] - wanted).mean() for cells in (coarse.relative[coarse.rows], coarse.features))
    assert (before > 4, abs(after) < before / 3) == (True, True)


def test_enrolment_files_of_mixed_rates(demo_bank, tmp_path, mixture_file):
    def readings(name):
        first, second, third = demo_bank.audio_paths(demo_bank.speaker(name))
        return [first, second, Recording.from_samples(telephone(Recording.load(third).samples()), 48_000)]

    bank = msid_core.add_speech(tmp_path / "bank", {name: readings(name) for name in ("Alder", "Hazel", "Larch")})
    assert bank.models.band.hertz[1] > 6000
    assert set(identify(mixture_file, bank).speakers) == TALKERS


def seven_hours(path):
    with path.open("wb") as file:
        file.write(struct.pack(">4s5I", b".snd", 24, 7 * 3600 * 8000, 1, 8000, 1))
        file.truncate(24 + 7 * 3600 * 8000)


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("gone.wav", lambda path: None, "No such file"),
        ("folder.wav", lambda path: path.mkdir(), "directory|denied"),
        ("empty.wav", lambda path: path.touch(), "is empty"),
        ("text.wav", lambda path: path.write_text("hello " * 99), "damaged, or not"),
        ("text.m4a", lambda path: path.write_text("hello " * 99), "damaged, or not"),
        ("header.wav", lambda path: write(path, np.zeros(0)), "no samples"),
        ("nan.wav", lambda path: write(path, np.append(speech(), np.nan), subtype="FLOAT"), "NaN"),
        ("short.wav", lambda path: write(path, speech()[:2000]), "too short"),
        ("slow.wav", lambda path: write(path, speech(), 4000), "sample rate is 4000"),
        ("many.wav", lambda path: write(path, np.zeros((9000, 40))), "40 channels"),
        ("long.au", seven_hours, "limit of 6 hours"),
    ],
)
def test_damaged_input_names_the_file_and_the_cause(tmp_path, name, make, cause):
    make(tmp_path / name)
    with pytest.raises(AudioError, match=f"{name}: .*({cause})"):
        Recording.load(tmp_path / name)


def test_a_playlist_in_disguise_opens_no_other_file(tmp_path):
    write(tmp_path / "private.wav", speech())
    (tmp_path / "memo.m4a").write_text("ffconcat version 1.0\nfile private.wav\n")
    with pytest.raises(AudioError):
        Recording.load(tmp_path / "memo.m4a")


def test_a_long_recording_gets_a_timeline(demo_bank, tmp_path):
    samples, spans = conversation(rounds=4)
    recording = Recording.load(write(tmp_path / "long.flac", samples))
    assert recording.seconds > limits.LONG_SECONDS
    np.testing.assert_allclose(recording.samples(50, 51), samples[50 * RATE : 51 * RATE], atol=1e-4)
    with pytest.raises(AudioError, match="timeline"):
        identify(recording, demo_bank)
    turns = msid_core.timeline(recording, demo_bank)
    spoken = turns.talk_seconds
    for name, (start, stop) in spans.items():
        assert spoken.pop(name) == pytest.approx(4 * (stop - start), rel=0.2)
        assert any(turn.speaker == name and turn.start < (start + stop) / 2 < turn.stop for turn in turns)
    assert sum(spoken.values()) < 0.1 * recording.seconds
    assert not any(turn.start < spans["Alder"][1] + 1 < turn.stop for turn in turns)


def test_audio_is_a_path_or_a_recording(mixture_file):
    recording = as_recording(mixture_file)
    assert as_recording(recording) is recording
    assert np.array_equal(as_recording(str(mixture_file)).samples(), recording.samples())
    for wrong in (recording.samples(), None, 3):
        with pytest.raises(TypeError, match=f"path or a Recording, not {type(wrong).__name__}.*from_samples"):
            as_recording(wrong)


@pytest.mark.parametrize("in_memory_bytes", [1000, 1 << 20])
def test_stored_frames_slice_as_an_array_does(monkeypatch, in_memory_bytes):
    monkeypatch.setattr("msid_core.sound.samples._IN_MEMORY_BYTES", in_memory_bytes)
    frames, store = np.random.default_rng(0).normal(size=(203, 128)).astype(np.float32), FrameStore()
    for block in np.split(frames, [1, 3, 8, 9, 50, 131]):
        store.append(block)
    for first, last, step in itertools.product((None, 3, 16, 300), (None, 0, 17, 500), (None, 3, 8, 24)):
        assert np.array_equal(store[first:last:step], frames[first:last:step])


def test_a_long_recording_keeps_little_of_its_cochleogram_in_memory(monkeypatch):
    monkeypatch.setattr("msid_core.sound.samples._IN_MEMORY_BYTES", 1000)
    recording, second = Recording(8000), np.random.default_rng(0).normal(0, 0.1, 8000).astype(np.float32)
    recording.extend(second)
    tracemalloc.start()
    for _ in range(120):
        recording.extend(second)
    thinned(recording.frame_store, recording.outline, 0, 12_000, 700)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < recording.cochleogram.nbytes / 2
