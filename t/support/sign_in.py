"""An official TypeScript client whose user signs in through a browser."""

import os
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from . import TOP, Json, certificates
from .client import ToolResult
from .piped import Piped
from .recordings import request_of


class Agent(Piped):
    """`library` is "client", or "sdk" for the older package. Use it in a `with` block."""

    def __init__(self, folder: Path, library: str, url: str) -> None:
        (root := folder / "root.pem").write_bytes(certificates.ROOT_PEM)
        super().__init__(["node", TOP / "t" / "interop" / "sign_in.mjs", library, url],
                         folder / "agent.log",
                         {"PATH": os.environ["PATH"], "NODE_EXTRA_CA_CERTS": str(root)})
        self.tokens: Json = {}

    def __enter__(self) -> "Agent":
        return self

    def ask(self, case: Json) -> None:
        self.write({"name": "get_dashboard_info", "arguments": {"request": request_of(case)}})

    def page_to_open(self) -> str:
        """The server must have turned the call away."""
        message = self.receive()
        assert "open" in message, message
        asked = dict(parse_qsl(urlsplit(message["open"]).query))
        assert (asked["response_type"], asked["code_challenge_method"]) == ("code", "S256")
        return str(message["open"])

    def values(self) -> list[object]:
        """The server must have answered the call."""
        message = self.receive()
        assert "result" in message, message
        self.tokens = message["tokens"]
        [entry] = ToolResult.of(message["result"]).value["native_filters"]
        return list(entry["available_values"]["values"])
