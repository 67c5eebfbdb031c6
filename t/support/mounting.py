"""What tests of mounted servers share: their .mcp.json, and calls that report progress."""

import json
from pathlib import Path

from . import Json
from .client import Client, encode_request


def declare(folder: Path, **servers: object) -> dict[str, str]:
    """Writes a .mcp.json, and returns the [extensions] section that names it."""
    file = folder / ".mcp.json"
    file.write_text(json.dumps({"mcpServers": servers}), encoding="utf-8")
    return {"servers": str(file)}


def call_with_progress(client: Client, tool: str, **arguments: object) -> tuple[list[float], Json]:
    """Each step of the progress, and the result."""
    body, headers = encode_request("tools/call", {"name": tool, "arguments": arguments})
    message = json.loads(body)
    message["params"]["_meta"]["progressToken"] = "mine"
    lines = client.post(json.dumps(message).encode(), headers).body.splitlines()
    *notices, last = (json.loads(line[5:]) for line in lines if line.startswith(b"data:"))
    assert all(notice["params"]["progressToken"] == "mine" for notice in notices)
    return [notice["params"]["progress"] for notice in notices], last["result"]


def read_resource(client: Client, uri: str) -> Json:
    body, headers = encode_request("resources/read", {"uri": uri})
    [contents] = client.post(body, headers | {"Mcp-Name": uri}).result["contents"]
    return dict(contents)
