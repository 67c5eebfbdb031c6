"""facet-desktop, the sample app that it drives, and a Chromium for it to attach to."""

import base64
import functools
import io
import os
import re
import signal
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from PIL import Image

from . import BUILD, FIXTURES
from .piped import Piped
from .process import Server

PROGRAM = BUILD / "facet-desktop"


class Handler(SimpleHTTPRequestHandler):
    server: "App"

    def do_GET(self) -> None:
        self.server.paths.append(self.path)
        if self.path == "/never":
            self.server.closing.wait()
        elif self.path.startswith("/away"):
            time.sleep(0.5 * self.path.endswith("?slowly"))
            self.send_response(302)
            self.send_header("Location", self.server.foreign_url + "frame.html")
            self.end_headers()
        else:
            with suppress(ConnectionError):
                super().do_GET()

    def log_message(self, *_: Any) -> None:
        pass


class App(ThreadingHTTPServer):
    """One server under two names, which a browser takes for two sites."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0),
                         functools.partial(Handler, directory=str(FIXTURES / "desktop")))
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.foreign_url = f"http://other.localhost:{self.server_port}/"
        self.paths: list[str] = []
        self.closing = threading.Event()

    def __enter__(self) -> "App":
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()


def descendants(pid: int) -> list[int]:
    children: list[int] = []
    for task in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            children += map(int, task.read_text().split())
    return [one for child in children for one in [child, *descendants(child)]]


def signal_all(pids: list[int], number: int) -> None:
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


class Chromium(ExitStack):
    """An app that someone else has started, with a debugging port."""

    def __init__(self, url: str, port: int = 0) -> None:
        super().__init__()
        folder = Path(self.enter_context(
            tempfile.TemporaryDirectory(prefix="chromium-", ignore_cleanup_errors=True)))
        self.server = Server(
            ["chromium", "--headless", f"--remote-debugging-port={port}", "--window-size=1280,800",
             f"--user-data-dir={folder}", "--no-first-run", "--disable-gpu", "--disable-quic",
             "--disable-background-networking", "--disable-component-update", "--disable-sync",
             *(["--no-sandbox"] if os.geteuid() == 0 else []), url],
            folder / "log", signal.SIGKILL,
            {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder)})
        self.callback(self.server.stop)
        self.callback(lambda: signal_all(descendants(self.server.pid), signal.SIGKILL))
        self.port = int(self.server.wait_until("listen", lambda: re.search(
            r"DevTools listening on ws://127.0.0.1:(\d+)", self.server.log))[1])


class Desktop(Piped):
    def __init__(self, folder: Path, *options: str, program: Path = PROGRAM, **env: str) -> None:
        super().__init__([program, *options], folder / "desktop.log",
                         {"PATH": os.environ["PATH"], "TMPDIR": str(folder)} | env)

    def __enter__(self) -> "Desktop":
        return self

    def __call__(self, tool: str, **arguments: Any) -> str:
        """The text of a call that must succeed."""
        result = self.call(tool, **arguments)
        assert not result.is_error, result.text
        return result.text

    def js(self, code: str) -> str:
        return self("evaluate_js", code=code)

    def screenshot(self, **arguments: Any) -> Image.Image:
        [block] = self.result("tools/call", name="take_screenshot", arguments=arguments)["content"]
        assert block["type"] == "image" and block["mimeType"] == "image/png", block
        return Image.open(io.BytesIO(base64.b64decode(block["data"], validate=True)),
                          formats=["PNG"]).convert("RGB")
