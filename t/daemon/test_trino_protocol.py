"""What a real Trino cannot be made to do on cue, done by a stand-in that follows a script."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.client import ask, listing, unavailable
from support.process import wait_for
from support.warehouses import connect

FAILED = unavailable("query_failed")


class Scripted(BaseHTTPRequestHandler):
    """A step of the script is a status, or a page whose nextUri may be a mere path."""

    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(f"{self.command} {self.path}")
        step = self.server.script.pop(0) if self.server.script else 204
        status, page = (step, None) if isinstance(step, int) else (200, step)
        if page and page.get("nextUri", "").startswith("/"):
            page = page | {"nextUri": self.server.origin + page["nextUri"]}
        body = json.dumps(page).encode() if page else b""
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET = do_DELETE = answer

    def log_message(self, *_):
        pass


@contextmanager
def stand_in():
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.origin, server.script, server.seen = f"http://127.0.0.1:{server.server_port}", [], []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def trino(metadata):
    with stand_in() as server:
        connect(metadata, f"trino://superset@127.0.0.1:{server.server_port}/warehouse")
        yield server


@pytest.fixture
def regions(trino, serve):
    alice = serve(superset={"url": None}).client("alice")
    return lambda: alice.dropdown("sales", ask("region", limit=5))


def page(*values, then=None):
    return {"id": "q", "columns": [{"name": "v", "type": "varchar"}],
            "data": [[value] for value in values], **({"nextUri": then} if then else {})}


def error(name):
    return {"id": "q", "error": {"errorName": name, "message": "so it goes"}}


POST = "POST /v1/statement"


@pytest.mark.parametrize("script, expected, requests", [
    ([429, 502, page(then="/1"), 503, 504, page("a", then="/2"), page("b")], listing("a", "b"),
     [POST] * 3 + ["GET /1"] * 3 + ["GET /2"]),
    ([page("a", then="/1"), error("DIVISION_BY_ZERO")], FAILED, [POST, "GET /1"]),
    ([page("a", then="/1"), 500, 503], FAILED, [POST, "GET /1", "DELETE /1", "DELETE /1"]),
    ([page(*"abcdefg", then="/1")], FAILED, [POST, "DELETE /1"]),
    ([{"id": "q"}], FAILED, [POST]),
    ([page() | {"data": {"segments": []}}], FAILED, [POST]),
    ([{"status": "ok"}], FAILED, [POST]),
    ([page("a", "x" * 30000)], ("truncated", "response_limit", ["a"]), [POST]),
], ids=["retries", "late error", "broken page", "too many rows", "no columns", "no rows",
        "not Trino", "oversized value"])
def test_the_answer_and_the_requests(trino, regions, script, expected, requests):
    trino.script = list(script)
    assert regions() == expected
    wait_for("the requests", lambda: len(trino.seen) >= len(requests))
    assert trino.seen == requests


@pytest.mark.parametrize("script", [[503] * 6, [page(then="/1"), error("QUERY_QUEUE_FULL")]])
def test_a_busy_trino_makes_the_call_busy(trino, serve, script):
    trino.script = list(script)
    assert "server busy" in serve().client("alice").discover("sales", ask("region")).error
    assert len(trino.seen) == len(script)


def test_a_page_at_another_origin_is_not_fetched(trino, regions):
    with stand_in() as other:
        trino.script = [page(then="/1"), page("a", then=other.origin + "/2")]
        assert regions() == unavailable("query_not_executed")
        wait_for("the query to be cancelled", lambda: "DELETE /1" in trino.seen)
        assert other.seen == []
