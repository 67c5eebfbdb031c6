"""An MCP server on stdio that misbehaves on request.

Usage: scripted_child.py JOURNAL ERA [QUIRK...]. Each message that it reads is appended to the
journal. ERA is "handshake" or "stateless". It works on one request at a time, but for `hold`.
"""

import json
import os
import signal
import subprocess
import sys
import time
from typing import Any

Json = dict[str, Any]

JOURNAL, ERA, *QUIRKS = sys.argv[1:]
CAPABILITIES = dict.fromkeys(["tools", "prompts", "resources"], {"listChanged": True})
TOOLS = ["echo", "run", "hold", "release", "grow"]
held: list[Json] = []


def send(**message: Any) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def note(**entry: Any) -> None:
    with open(JOURNAL, "a", encoding="utf-8") as journal:
        journal.write(json.dumps({"pid": os.getpid(), "time": time.monotonic(), **entry}) + "\n")


def text(value: Any) -> Json:
    return {"content": [{"type": "text", "text": json.dumps(value)}]}


def call(asked: Json) -> Json | None:
    """`run` executes its `code`, which may set `value`, or else a whole `result`."""
    name, arguments = asked["params"]["name"], asked["params"]["arguments"]
    if name == "run":
        names = globals() | {"asked": asked, "value": None}
        exec(arguments["code"], names)
        result: Json | None = names.get("result", text({"value": names["value"]}))
        return result
    if name == "hold":
        held.append(asked)
        return None
    if name == "release":
        release()
    if name == "grow":
        TOOLS.append("grown")
        send(method="notifications/tools/list_changed")
    return text({"pid": os.getpid(), **asked["params"]})


def release(*_: object) -> None:
    while held:
        send(id=held.pop()["id"], result=text({"pid": os.getpid()}))


def list_tools(params: Json) -> Json:
    at = int(params.get("cursor", 0))
    page = [{"name": name, "inputSchema": {"type": "object"}} for name in TOOLS[at:at + 2]]
    if "endless" in QUIRKS:
        return {"tools": [], "nextCursor": "1"}
    return {"tools": page} | ({"nextCursor": str(at + 2)} if at + 2 < len(TOOLS) else {})


def result_of(method: str, params: Json) -> Json | None:
    greeting: Json = {"capabilities": CAPABILITIES, "serverInfo": {"name": "kid", "version": "1"}}
    said = {"type": "text", "text": json.dumps(params)}
    results: dict[str, Json] = {
        "tools/list": list_tools(params),
        "prompts/list": {"prompts": [{"name": "greet", "arguments": [{"name": "who"}]}]},
        "prompts/get": {"messages": [{"role": "user", "content": said}]},
        "resources/list": {"resources": [{"name": "notes", "uri": "kid://notes"}]},
        "resources/templates/list": {
            "resourceTemplates": [{"name": "page", "uriTemplate": "kid://pages/{number}"}]},
        "resources/read": {"contents": [{"uri": params.get("uri"), "text": said["text"]}]},
    }
    if ERA == "stateless":
        results["server/discover"] = greeting | {"supportedVersions": ["2026-07-28"]}
    else:
        results |= {"initialize": greeting | {"protocolVersion": "2025-06-18"}, "ping": {}}
    return results.get(method)


def start_descendants() -> None:
    """One in its process group, and an orphan in a session of its own. Both ignore SIGTERM."""
    for launcher in "env", "setsid":
        shell = subprocess.run(
            [launcher, "sh", "-c", "trap '' TERM; sleep 600 >/dev/null & echo $!"],
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True)
        note(method="descendant", descendant=int(shell.stdout))


def main() -> None:
    if "mute-later" in QUIRKS and os.path.exists(JOURNAL):
        QUIRKS.append("mute")
    note(method="start")
    signal.signal(signal.SIGUSR1, release)
    if "descendants" in QUIRKS:
        start_descendants()
    if "banner" in QUIRKS:
        print("Starting up...", flush=True)
    if "stillborn" in QUIRKS:
        sys.exit("no licence")
    for line in sys.stdin:
        asked = json.loads(line)
        note(**asked)
        method = asked.get("method")
        if "mute" in QUIRKS or "id" not in asked or method in (None, "subscriptions/listen"):
            continue
        if method == "server/discover" and "brittle" in QUIRKS:
            sys.exit("a request before the handshake")
        if method == "tools/call":
            if (result := call(asked)) is not None:
                send(id=asked["id"], result=result)
        elif (result := result_of(method, asked.get("params", {}))) is not None:
            send(id=asked["id"], result=result)
        else:
            send(id=asked["id"], error={"code": -32601, "message": "Method not found"})
    note(method="end of input")
    if "stubborn" in QUIRKS:
        signal.signal(signal.SIGTERM, lambda *_: note(method="SIGTERM"))
        time.sleep(600)


if __name__ == "__main__":
    main()
