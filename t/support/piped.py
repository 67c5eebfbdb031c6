"""An MCP server on standard input and output, spoken to in the stateless revision."""

import itertools
import json
import select
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from . import Json
from .client import ToolResult, encode_request
from .process import PATIENCE, assert_no_sanitizer_report


class Piped:
    """Leaving its `with` block ends its input, and demands a clean exit."""

    def __init__(self, command: Sequence[str | Path], log: Path, env: Mapping[str, str]) -> None:
        self._log, self._ids, self._unread = log, itertools.count(1), b""
        with log.open("wb") as errors:
            self.process = subprocess.Popen(command, env=env, bufsize=0, stderr=errors,
                                            stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __enter__(self) -> "Piped":
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.process.communicate(timeout=PATIENCE)
        finally:
            self.process.kill()
        assert_no_sanitizer_report(self.log)
        assert self.process.returncode == 0, self.log

    @property
    def log(self) -> str:
        return self._log.read_text(encoding="utf-8", errors="replace")

    def write(self, message: Json) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps(message).encode() + b"\n")

    def send(self, method: str, params: Json, **meta: Any) -> int:
        """Returns the request's ID."""
        message = json.loads(encode_request(method, params)[0]) | {"id": next(self._ids)}
        message["params"]["_meta"] |= meta
        self.write(message)
        return int(message["id"])

    def receive(self) -> Json:
        assert (output := self.process.stdout)
        while b"\n" not in self._unread:
            assert select.select([output], [], [], PATIENCE)[0], self.log
            assert (more := output.read(1 << 20)), self.log
            self._unread += more
        line, self._unread = self._unread.split(b"\n", 1)
        return dict(json.loads(line))

    def cancel(self, request: int) -> None:
        self.write({"jsonrpc": "2.0", "method": "notifications/cancelled",
                    "params": {"requestId": request}})

    def result(self, method: str, **params: Any) -> Json:
        request, reply = self.send(method, params), self.receive()
        assert reply["id"] == request and "result" in reply, reply
        return dict(reply["result"])

    def call(self, tool: str, **arguments: Any) -> ToolResult:
        return ToolResult.of(self.result("tools/call", name=tool, arguments=arguments))
