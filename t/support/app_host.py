"""Serves a page that hosts facetd's app, and relays its MCP requests as any sample user.

Whoever can use the relay can act as admin. So it listens on loopback, under a path that cannot be
guessed, and answers only its own page. The tokens never reach the browser.
"""

import secrets
import threading
from collections.abc import Mapping
from contextlib import closing, suppress
from email.message import Message
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from . import TOP, tokens
from .client import Client

FILES = {name: TOP / "t" / "host" / (name or "index.html")
         for name in ("", "host.css", "host.js", "frame.js")}
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
MOST_BYTES = 1 << 20

HEADERS = {"Cache-Control": "no-store",
           "Content-Security-Policy": "frame-ancestors 'none'",
           "Cross-Origin-Resource-Policy": "same-origin",
           "Referrer-Policy": "same-origin",
           "X-Content-Type-Options": "nosniff"}


def relayed(headers: Message) -> dict[str, str]:
    return {name.title(): value for name, value in headers.items()
            if name.title().startswith(("Mcp-", "Content-Type"))}


class Handler(BaseHTTPRequestHandler):
    server: "AppHost"

    def do_GET(self) -> None:
        if (name := self._name()) is None:
            return
        if file := self.server.files.get(name):
            kind = f"{TYPES[file.suffix]}; charset=utf-8"
            self._answer(HTTPStatus.OK, {"Content-Type": kind}, file.read_bytes())
        elif name.startswith("mcp/"):
            self.send_error(HTTPStatus.METHOD_NOT_ALLOWED)
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        if (name := self._name()) is None:
            return
        length = self.headers.get("Content-Length", "")
        if self.headers["Origin"] != self.server.origin:
            self.send_error(HTTPStatus.FORBIDDEN, "Only the host's own page may ask")
        elif not name.startswith("mcp/"):
            self.send_error(HTTPStatus.NOT_FOUND)
        elif not length.isdecimal() or len(length) > 9 or int(length) > MOST_BYTES:
            self.send_error(HTTPStatus.BAD_REQUEST, f"Send a length of up to {MOST_BYTES} bytes")
        else:
            self._relay(name.removeprefix("mcp/"), self.rfile.read(int(length)))

    def _name(self) -> str | None:
        """The path after the key, or None once the request has been refused."""
        key, slash, name = self.path.partition("?")[0][1:].partition("/")
        # Another site can point its own name at loopback, and would then count as the same origin.
        if f"http://{self.headers['Host']}" != self.server.origin:
            self.send_error(HTTPStatus.FORBIDDEN, "Use the address that the demo printed")
        elif not slash or not secrets.compare_digest(key.encode(), self.server.key.encode()):
            self.send_error(HTTPStatus.NOT_FOUND, "Use the address that the demo printed")
        else:
            return name
        return None

    def _relay(self, user: str, body: bytes) -> None:
        with closing(Client(self.server.facetd_url, tokens.mint(user))) as client:
            try:
                reply = client.post(body, relayed(self.headers))
            except OSError:
                self.send_error(HTTPStatus.BAD_GATEWAY, "facetd does not answer")
                return
        self._answer(reply.status, relayed(reply.headers), reply.body)

    def _answer(self, status: int, headers: dict[str, str], body: bytes) -> None:
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in (HEADERS | headers).items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


class AppHost(ThreadingHTTPServer):
    """Use it in a `with` block. `files` maps the names under `url` to what is served there."""

    def __init__(self, facetd_url: str, files: Mapping[str, Path] = FILES) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.facetd_url, self.files, self.key = facetd_url, files, secrets.token_urlsafe(16)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/{self.key}/"

    def __enter__(self) -> "AppHost":
        threading.Thread(target=self.serve_forever, args=[0.1], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
