"""Numba's cache of machine code, changed so that a read-only, full or damaged cache costs only compiling time."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core import caching

from msid_core.files import cache_folder


class _CacheFolderLocator(caching.InTreeCacheLocator):
    """msid's own cache folder, which MSID_HOME moves."""

    def __init__(self, function: Any, source_file: str) -> None:
        super().__init__(function, source_file)
        self._cache_path = str(cache_folder() / "kernels" / self.get_suitable_cache_subpath(source_file))


class _Locations(caching.CompileResultCacheImpl):
    # The first that can be written is used.
    _locator_classes = (
        caching.UserProvidedCacheLocator,
        caching.InTreeCacheLocator,
        _CacheFolderLocator,
        caching.UserWideCacheLocator,
    )


class _OptionalCache(caching.FunctionCache):
    _impl_class = _Locations

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Saving reads the index first, so it can meet a damaged file as well as a full disk.
        with suppress(Exception):
            super().save_overload(signature, compiled)


def enable_caching(dispatcher: Any, function: Callable[..., Any]) -> None:
    """As numba's `cache=True`, whose locations can otherwise be changed only for the whole process."""
    with suppress(RuntimeError):  # No location can be written.
        dispatcher._cache = _OptionalCache(function)
