"""Receiving a small file from the Hugging Face hub, for as long as it keeps arriving.

`hf_hub_download` reports progress only every 10 MB, which hides whether a smaller file is moving, and it caches files
unchecked. So only its HTTP client is used, which follows the user's proxy and offline settings.
"""

import threading
import time
from collections.abc import Callable, Iterator
from http import HTTPStatus
from queue import Empty, SimpleQueue

from huggingface_hub import get_session

_CHUNK_BYTES = 16 << 10
"""Less than this in the time allowed counts as a stall, so that a trickle can't hold an answer up for hours."""
_REPORT_SECONDS = 0.1


def receive(url: str, size: int, stall_seconds: float, report: Callable[[float], None]) -> bytes:
    """The file, which should have `size` bytes. `report` is told the fraction received, and may raise to cancel.

    Raises:
        ConnectionError: The transfer failed, or stalled for `stall_seconds`.
    """
    arrivals: SimpleQueue[bytes | Exception | None] = SimpleQueue()
    abandoned = threading.Event()

    def transfer() -> None:
        try:
            # The socket's timeout only ends this thread once the caller has given up.
            for chunk in _chunks(url, timeout_seconds=2 * stall_seconds):
                if abandoned.is_set():
                    return
                arrivals.put(chunk)
            arrivals.put(None)
        except Exception as error:
            arrivals.put(error)

    # On a thread, so that neither a cancellation nor a stall waits for a blocked socket or name look-up.
    threading.Thread(target=transfer, name="msid-download", daemon=True).start()
    content = bytearray()
    deadline = time.monotonic() + stall_seconds
    try:
        while len(content) < size:
            report(len(content) / size)
            try:
                arrival = arrivals.get(timeout=_REPORT_SECONDS)
            except Empty:
                if time.monotonic() > deadline:
                    raise ConnectionError(f"it stalled for {stall_seconds:g} s") from None
                continue
            if isinstance(arrival, Exception):
                raise ConnectionError(str(arrival) or type(arrival).__name__) from arrival
            if arrival is None:
                break
            content += arrival
            deadline = time.monotonic() + stall_seconds
    finally:
        abandoned.set()
    return bytes(content)


def _chunks(url: str, timeout_seconds: float) -> Iterator[bytes]:
    """The file's bytes, resumed whenever a connection drops after bringing some."""
    received = 0
    while True:
        resumed_at = received
        headers = {"Range": f"bytes={received}-"} if received else {}
        try:
            with get_session().stream("GET", url, headers=headers, timeout=timeout_seconds) as response:
                if not response.is_success:
                    raise ConnectionError(f"the server answered {response.status_code} {response.reason_phrase}")
                # A server that can't resume starts from the beginning.
                position = received if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0
                for chunk in response.iter_bytes(_CHUNK_BYTES):
                    position += len(chunk)
                    if position > received:
                        yield chunk[received - position :]
                        received = position
            return
        except Exception:
            if received == resumed_at:
                raise
