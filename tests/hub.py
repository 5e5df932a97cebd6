"""A stand-in for huggingface.co on the loopback interface, which serves one file as well or as badly as it is told."""

import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PIECE_BYTES = 16 << 10


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.content = None
        """With none, requests are refused."""
        self.pause_seconds = 0
        """Before each piece."""
        self.pieces_per_connection = None
        self.hangs = False
        """Whether a connection then stays open and silent, rather than dropping."""
        self.can_resume = True
        self.requests = []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append(self)
        if hub.content is None:
            self.send_error(HTTPStatus.SERVICE_UNAVAILABLE)
            return
        start = int(self.headers.get("Range", "bytes=0-").strip("bytes=-")) if hub.can_resume else 0
        offsets = range(start, len(hub.content), PIECE_BYTES)[: hub.pieces_per_connection]
        self.send_response(HTTPStatus.PARTIAL_CONTENT if start else HTTPStatus.OK)
        self.send_header("Content-Length", str(len(hub.content) - start))
        self.end_headers()
        with suppress(ConnectionError):
            for offset in offsets:
                hub.closing.wait(hub.pause_seconds)
                self.wfile.write(hub.content[offset : offset + PIECE_BYTES])
        if hub.hangs:
            hub.closing.wait()

    def log_message(self, *_):
        pass
