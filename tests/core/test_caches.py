"""Read-only, full and damaged caches cost time, and are never blamed on the input."""

import errno
import os
import runpy
import tempfile
from pathlib import Path

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

from msid_core import FileError, Recording, open_bank
from msid_core.files import cache_folder, can_write_in
from msid_core.methods import fitting
from msid_core.sound import samples
from msid_core.sound.decoding import open_audio

KERNEL = """
from msid_core.simd.compiler import kernel

@kernel
def double(x):
    return 2 * x
"""


def disk_full(*_, **__):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.fixture
def run_kernel(tmp_path, monkeypatch):
    """Runs a kernel as a new process would, and says whether it came from the cache.

    Its install and the user's home can't be written, even by root: a file stands where each cache folder would be.
    """
    (tmp_path / "kernels.py").write_text(KERNEL)
    for blocked in ("__pycache__", "home"):
        (tmp_path / blocked).touch()
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")

    def run():
        double = runpy.run_path(str(tmp_path / "kernels.py"), run_name=__package__)["double"]
        assert double(21) == 42
        return bool(double.stats.cache_hits)

    return run


def test_with_a_read_only_install_and_home_kernels_are_cached_in_msid_home(run_kernel):
    assert [run_kernel(), run_kernel()] == [False, True]
    assert any(cache_folder().rglob("*.nbc"))


def test_kernels_run_with_nowhere_to_cache_them(run_kernel):
    cache_folder().touch()
    assert not run_kernel()


def test_kernels_run_with_a_full_cache(run_kernel, monkeypatch):
    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", disk_full)
    assert [run_kernel(), run_kernel()] == [False, False]


@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
def test_a_damaged_kernel_cache_mends_itself(run_kernel, files):
    run_kernel()
    (path,) = cache_folder().rglob(files)
    path.write_bytes(path.read_bytes()[:40])
    assert [run_kernel(), run_kernel()] == [False, True]


def test_a_full_temporary_folder_is_named_rather_than_the_recording(mixture_file, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(samples, "_IN_MEMORY_BYTES", 1000)
    monkeypatch.setattr(samples, "TemporaryFile", disk_full)
    with pytest.raises(FileError, match="No space left") as raised:
        Recording.load(mixture_file)
    assert str(tmp_path) in str(raised.value)
    assert mixture_file.name not in str(raised.value)


def test_a_failure_beside_reading_is_not_the_files(mixture_file):
    with pytest.raises(OSError, match="No space left"), open_audio(mixture_file) as decoder:
        for _ in decoder.blocks():
            disk_full()


def test_trying_a_folder_leaves_nothing_in_it(tmp_path):
    assert can_write_in(tmp_path)
    assert not can_write_in(tmp_path / "missing")
    assert not any(tmp_path.iterdir())


def test_a_bank_is_read_only_if_a_write_fails_whatever_os_access_says(bank_path, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(errno.EACCES, "Access is denied")

    bank = open_bank(bank_path)
    assert fitting.is_writable(bank)
    monkeypatch.setattr(Path, "touch", refuse)
    assert os.access(bank_path, os.W_OK)
    assert not fitting.is_writable(bank)
