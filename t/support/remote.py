"""An MCP server behind a URL, of either era, that records what reaches it."""

import json
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from . import Json
from .client import REVISION

TOOLS = ["json", "stream", "hang", "drop", "cut", "busy", "garbage", "refuse"]
SCHEMA = {"type": "object", "properties": {
    "city": {"type": "string", "x-mcp-header": "City"}, "mark": {"type": "string"}}}


class Remote:
    """Each tool is named after the way in which it answers."""

    def __init__(self, stateless: bool) -> None:
        self.stateless = stateless
        self.tools = list(TOOLS)
        self.seen: list[tuple[str, dict[str, str], Json]] = []
        self.session = 0
        self.hang_ups = 0
        self.listeners: list[Handler] = []
        self.connections: list[socket.socket] = []
        self.port = 0
        self.start()
        self.url = f"http://127.0.0.1:{self.port}/mcp"

    def start(self) -> None:
        self._server = ThreadingHTTPServer(
            ("127.0.0.1", self.port), lambda *arguments: Handler(self, *arguments))
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self) -> None:
        self._server.shutdown()
        self._server.server_close()
        for connection in self.connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.session += 1

    def received(self, method: str) -> list[tuple[dict[str, str], Json]]:
        """By MCP's method, or else HTTP's."""
        return [(headers, body) for name, headers, body in self.seen if name == method]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, remote: Remote, connection: socket.socket, address: tuple[str, int],
                 server: ThreadingHTTPServer) -> None:
        self.remote = remote
        remote.connections.append(connection)
        with suppress(ConnectionError):
            super().__init__(connection, address, server)

    def log_message(self, format: str, *args: object) -> None:
        pass

    def reply(self, status: int, body: bytes = b"") -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if not self.remote.stateless:
            self.send_header("mcp-session-id", f"s{self.remote.session}")
        self.end_headers()
        self.wfile.write(body)

    def encode(self, **members: object) -> bytes:
        return json.dumps({"jsonrpc": "2.0", "id": self.message["id"], **members}).encode()

    def open_stream(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "Text/Event-Stream; charset=utf-8")
        self.send_header("Connection", "close")
        self.end_headers()

    def notify(self, method: str, start: str = "", end: str = "\n", **params: object) -> None:
        """Over several lines, and a byte at a time."""
        text = json.dumps({"jsonrpc": "2.0", "method": method, "params": params}, indent=0)
        event = start + "".join(f"data: {line}{end}" for line in text.splitlines()) + end
        for byte in event.encode():
            self.wfile.write(bytes([byte]))

    def run_tool(self, params: Json) -> None:
        tool = params["name"]
        answer = self.encode(result={"content": [{"type": "text", "text": tool}]})
        if tool == "stream":
            self.open_stream()
            for step, (start, end) in enumerate(
                    [("\ufeff", "\n"), (": hello\r\nid: 1\r\n", "\r\n"), ("retry: 5\r", "\r")], 1):
                self.notify("notifications/progress", start, end, progress=step,
                            progressToken=params["_meta"]["progressToken"])
            self.wfile.write(b"event: ping\ndata: x\n\nid: 2\ndata:\n\n"
                             b"event: message\ndata:" + answer + b"\n\n")
        elif tool == "hang":
            self.open_stream()
            self.rfile.read()
            self.remote.hang_ups += 1
        elif tool == "cut":
            self.open_stream()
            self.wfile.write(b"data: " + answer[:20])
        elif tool == "drop":
            self.close_connection = True
        elif tool == "busy":
            self.reply(503)
        elif tool == "garbage":
            self.reply(200, b"<html>")
        elif tool == "refuse":
            self.reply(400, self.encode(error={"code": -32602, "message": "No such city"}))
        else:
            self.reply(200, answer)

    def do_POST(self) -> None:
        remote, body = self.remote, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.message: Json = json.loads(body or "{}")
        method = self.message.get("method", self.command)
        remote.seen.append((method, dict(self.headers), self.message))
        greeting = {"capabilities": {"tools": {"listChanged": True}}}
        if method == "server/discover" and remote.stateless:
            self.reply(200, self.encode(result=greeting | {"supportedVersions": [REVISION]}))
        elif method == "initialize" and not remote.stateless:
            self.reply(200, self.encode(result=greeting | {"protocolVersion": "2025-06-18"}))
        elif not remote.stateless and self.headers["Mcp-Session-Id"] != f"s{remote.session}":
            self.reply(404 if "Mcp-Session-Id" in self.headers else 400)
        elif method == ("subscriptions/listen" if remote.stateless else "GET"):
            self.open_stream()
            remote.listeners.append(self)
            self.rfile.read()
        elif method == "tools/list":
            self.reply(200, self.encode(
                result={"tools": [{"name": name, "inputSchema": SCHEMA} for name in remote.tools]}))
        elif method == "tools/call":
            self.run_tool(self.message["params"])
        else:
            self.reply(202)

    do_GET = do_DELETE = do_POST
