"""The fixture server, and clients that show exactly what goes over the wire."""

import http.client
import json
import os
import re
import select
import socket
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from support import BUILD, Json
from support.process import PATIENCE, Server, assert_no_sanitizer_report, wait_for

PROGRAM = BUILD / "t" / "mcp" / "fixture-server"
STATELESS = "2026-07-28"
LATEST = "2025-11-25"
MIB = 1024 * 1024
FOREVER = 1000 * PATIENCE * 10

Headers = Mapping[str, str | None]


def key(name: str) -> str:
    return f"io.modelcontextprotocol/{name}"


def notification(method: str, /, **params: Any) -> Json:
    return {"jsonrpc": "2.0", "method": method} | ({"params": params} if params else {})


def request(method: str, /, id: Any = 1, **params: Any) -> Json:
    return notification(method, **params) | {"id": id}


def call(tool: str, /, id: Any = 1, **arguments: Any) -> Json:
    return request("tools/call", id, name=tool, arguments=arguments)


def initialize(revision: str = LATEST, /, **capabilities: Any) -> Json:
    return request("initialize", 0, protocolVersion=revision, capabilities=capabilities,
                   clientInfo={"name": "test", "version": "1"})


def cancel(id: Any) -> Json:
    return notification("notifications/cancelled", requestId=id)


def with_params(message: Json, **params: Any) -> Json:
    return message | {"params": message.get("params", {}) | params}


def with_meta(message: Json, meta: Json) -> Json:
    return with_params(message, _meta=message.get("params", {}).get("_meta", {}) | meta)


def with_progress(message: Json) -> Json:
    return with_meta(message, {"progressToken": "p"})


def stateless(message: Json, **capabilities: Any) -> Json:
    return with_meta(message, {key("protocolVersion"): STATELESS,
                               key("clientCapabilities"): capabilities})


def mirrored_headers(message: Any) -> dict[str, str]:
    """The headers in which a stateless request repeats itself; none for any other body."""
    try:
        params = message["params"]
        headers = {"MCP-Protocol-Version": params["_meta"][key("protocolVersion")],
                   "Mcp-Method": message["method"]}
    except (KeyError, TypeError):
        return {}
    subject = params.get("name", params.get("uri"))
    return headers | ({"Mcp-Name": subject} if subject else {})


def encode(message: Any) -> bytes:
    return message if isinstance(message, bytes) else json.dumps(message).encode()


def text_of(reply: Json) -> str:
    [block] = reply["result"]["content"]
    return str(block["text"])


def code_of(reply: Json) -> int:
    return int(reply["error"]["code"])


class Exchange:
    """A request that has been sent, on a connection of its own. Its reply is read on demand."""

    def __init__(self, connection: http.client.HTTPConnection) -> None:
        self._connection = connection
        self.socket = connection.sock
        self._response: http.client.HTTPResponse | None = None

    @property
    def response(self) -> http.client.HTTPResponse:
        self._response = self._response or self._connection.getresponse()
        return self._response

    @property
    def status(self) -> int:
        return self.response.status

    def header(self, name: str) -> str | None:
        return self.response.getheader(name)

    def events(self) -> Iterator[Any]:
        assert self.header("Content-Type") == "text/event-stream"
        while line := self.response.readline():
            if line.startswith(b"data: "):
                yield json.loads(line.removeprefix(b"data: "))

    def json(self) -> Any:
        assert self.header("Content-Type") == "application/json"
        return json.load(self.response)

    def outcome(self) -> tuple[int, int]:
        """The status and the code of an error."""
        return self.status, code_of(self.json())

    def close(self) -> None:
        if self._response:
            self._response.close()
        self._connection.close()


class FixtureServer:
    """On HTTP. Leaving its `with` block stops it, with clients connected, and it must exit 0."""

    def __init__(self, folder: Path, *options: str, wrapper: Sequence[str] = ()) -> None:
        self._open = ExitStack()
        self.process = Server([*wrapper, PROGRAM, *options], folder / "log")
        found = self.process.wait_until(
            "listen", lambda: re.search(r"listening on (\S+):(\d+)\n", self.process.log))
        self.host, self.port = found[1].replace("0.0.0.0", "127.0.0.1"), int(found[2])
        self.origin = f"http://{self.host}:{self.port}"

    def __enter__(self) -> "FixtureServer":
        return self

    def __exit__(self, *_: object) -> None:
        with self._open:
            status = self.process.stop()
        assert_no_sanitizer_report(self.process.log)
        assert status == 0, self.process.log

    def connect(self) -> socket.socket:
        return self._open.enter_context(socket.create_connection((self.host, self.port), PATIENCE))

    def send(self, verb: str, path: str = "/mcp", headers: Headers | None = None,
             body: bytes | None = None) -> Exchange:
        """A header whose value is None is left out."""
        connection = http.client.HTTPConnection(self.host, self.port, timeout=PATIENCE)
        connection.request(verb, path, body, {
            name: value for name, value in (headers or {}).items() if value is not None})
        return self._open.enter_context(closing(Exchange(connection)))

    def post(self, message: Any, headers: Headers | None = None) -> Exchange:
        return self.send("POST", "/mcp", {
            "Content-Type": "application/json", "Accept": "application/json, text/event-stream",
            **mirrored_headers(message), **(headers or {})}, encode(message))

    def ask(self, message: Any, headers: Headers | None = None) -> Any:
        with closing(self.post(message, headers)) as exchange:
            assert exchange.status == 200
            return exchange.json()

    def handshake(self, revision: str = LATEST, headers: Headers | None = None,
                  **capabilities: Any) -> Headers:
        """Returns the headers for what follows."""
        with closing(self.post(initialize(revision, **capabilities), headers)) as opening:
            following = {**(headers or {}), "Mcp-Session-Id": opening.header("Mcp-Session-Id")}
        with closing(self.post(notification("notifications/initialized"), following)) as ready:
            assert ready.status == 202
        return following

    def sleepers(self) -> int:
        return int(text_of(self.ask(stateless(call("sleepers")), bearer("user:observer"))))

    def await_sleepers(self, count: int) -> None:
        wait_for(f"{count} sleeping calls", lambda: self.sleepers() == count)


def bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}


class StdioServer:
    """On pipes. Leaving its `with` block ends its input, and it must exit 0."""

    def __init__(self, folder: Path, *options: str) -> None:
        self.log = folder / "log"
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [PROGRAM, "--stdio", *options], bufsize=0,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self._unread = b""

    def __enter__(self) -> "StdioServer":
        return self

    def __exit__(self, *_: object) -> None:
        with self.process:
            self.input.close()
            try:
                status = self.process.wait(PATIENCE)
            finally:
                self.process.kill()
        assert_no_sanitizer_report(self.log.read_text())
        assert status == 0, self.log.read_text()

    def send(self, *messages: Any) -> None:
        self.input.write(b"".join(encode(message) + b"\n" for message in messages))

    def receive(self) -> Any:
        """The next message, or None at the end of the output."""
        while b"\n" not in self._unread:
            assert select.select([self.output], [], [], PATIENCE)[0], "no output"
            if not (more := os.read(self.output.fileno(), MIB)):
                assert not self._unread
                return None
            self._unread += more
        line, self._unread = self._unread.split(b"\n", 1)
        return json.loads(line)

    def ask(self, message: Any) -> Any:
        self.send(message)
        return self.receive()

    def handshake(self, revision: str = LATEST, **capabilities: Any) -> Json:
        result: Json = self.ask(initialize(revision, **capabilities))["result"]
        self.send(notification("notifications/initialized"))
        return result

    def finish(self) -> list[Any]:
        """Ends the input, and returns what is still to come."""
        self.input.close()
        return list(iter(self.receive, None))
