"""A server in Superset's place, which gives the answers that a test sets."""

import json
import threading
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Callable, NamedTuple

from .process import PATIENCE

SILENCE = None
WHO_AM_I = "/api/v1/me/"

# What facetd reads of its own accord. These are answered from `pages`, and logged in `polls`.
LOGIN, DASHBOARD_LIST, CLOCK = POLLED = "/login/", "/dashboard/list/", "/api/v1/time_range/"


class Answer(NamedTuple):
    status: int = 200
    body: object = b""
    headers: dict[str, str] = {}


def error(status: int, kind: str, **extra: object) -> Answer:
    return Answer(status, {"errors": [{"message": "hush", "error_type": kind, "extra": extra}]})


class Handler(BaseHTTPRequestHandler):
    server: "StandIn"

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path, self.headers, body))
        answers = self.server.answers
        answer = answers[min(len(self.server.requests), len(answers)) - 1]
        self.send(answer() if callable(answer) else answer)

    def send(self, answer: Answer | None) -> None:
        if answer is SILENCE:
            # Until facetd hangs up.
            self.connection.settimeout(PATIENCE)
            self.rfile.read()
            return
        text = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response(answer.status)
        for name, value in {"Content-Length": str(len(text)), **answer.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        try:
            self.wfile.write(text)
        except ConnectionError:
            pass

    do_PUT = do_DELETE = do_POST

    def do_GET(self) -> None:
        if (path := self.path.partition("?")[0]) in POLLED:
            self.server.polls.append((path, self.headers))
            page = self.server.pages.get(path, Answer(404))
            return self.send(page() if callable(page) else page)
        status = self.server.doors.get(self.path)
        if status is None:
            return self.do_POST()
        self.send_response(status(self.headers) if callable(status) else status)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"{}")

    def log_message(self, format: str, *_: object) -> None:
        pass


class StandIn(ThreadingHTTPServer):
    requests: list[tuple[str, Message, bytes]]
    doors: dict[str, int | Callable[[Message], int]]

    def __init__(self, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages: dict[str, Answer | None | Callable[[], Answer]] = {}
        self.polls: list[tuple[str, Message]] = []

    def __enter__(self) -> "StandIn":
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def gives(self, *answers: Answer | None | Callable[[], Answer]) -> None:
        """In turn, and the last from then on."""
        self.answers, self.requests = answers, []
        self.doors = {WHO_AM_I: 200}
