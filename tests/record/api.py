"""The HTTP server under each client's mock model."""

import json
import threading
from collections.abc import Iterable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from common import Json


class Api(ThreadingHTTPServer):
    """Answers a POST with server-sent events. It can also be a proxy that forwards nothing."""

    # The status and text with which a request of any other method is answered.
    page = (502, "")
    tunnel = (502, "")

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reply(self, request: Json) -> Iterable[Json | str]:
        """The events that answer a request for a stream."""
        raise NotImplementedError


def frame(event: Json | str) -> str:
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return name + frame(json.dumps(event))


class Handler(BaseHTTPRequestHandler):
    server: Api
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if request.get("stream"):
            self.answer(200, "".join(map(frame, self.server.reply(request))), "text/event-stream")
        else:
            self.answer(404, "")

    def do_GET(self) -> None:
        self.answer(*self.server.page)

    do_HEAD = do_GET

    def do_CONNECT(self) -> None:
        self.answer(*self.server.tunnel)

    def answer(self, status: int, body: str, kind: str = "text/plain") -> None:
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass
