"""The official clients sign in at a real OpenID provider, which facetd knows only by its URL."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support.client import ToolResult
from support.facetd import run
from support.process import PATIENCE, Server, free_port
from support.recordings import recorded, request_of

HERE = Path(__file__).parent


@contextmanager
def provider(folder, port, resource, algorithm):
    server = Server(["node", HERE / "provider.mjs", str(port), resource, algorithm], folder / "log")
    server.wait_until("listen", lambda: "listening" in server.log)
    try:
        yield
    finally:
        server.stop()


def sign_in(daemon, client, case):
    """Returns the token with which the client got the case's values."""
    job = {"client": client, "url": daemon.url, "user": case["user"],
           "call": {"name": "get_dashboard_info", "arguments": {"request": request_of(case)}}}
    done = subprocess.run(["node", HERE / "sign_in.mjs", json.dumps(job)], capture_output=True,
                          encoding="utf-8", timeout=PATIENCE)
    assert done.returncode == 0, done.stderr + daemon.server.log
    seen = json.loads(done.stdout)
    assert (seen["asked"]["response_type"], seen["asked"]["code_challenge_method"]) == (
        "code", "S256")
    [entry] = ToolResult.of(seen["result"]).value["native_filters"]
    assert entry["available_values"]["values"] == case["values"]
    return seen["token"]


def test_users_sign_in_as_themselves_before_and_after_a_rotation(serve, tmp_path):
    emma, ravi = recorded("sales/region-as-emma"), recorded("sales/region-as-ravi")
    assert emma["values"] != ravi["values"]
    port = free_port()
    daemon = serve(server={"listen": f"127.0.0.1:{free_port()}"}, auth={
        "jwt_issuer": f"http://127.0.0.1:{port}", "jwt_secret_file": None, "jwt_audience": None})

    with provider(tmp_path, port, daemon.url, "RS256"):
        old = sign_in(daemon, "client", emma)
        sign_in(daemon, "sdk", ravi)
        findings = run(daemon.config, "check").stdout
    for line in "ok    audience", "ok    scopes", "register themselves: can connect":
        assert line in findings
    assert daemon.client_with(old).request("tools/list").status == 200

    with provider(tmp_path, port, daemon.url, "PS256"):
        sign_in(daemon, "client", ravi)
        assert daemon.client_with(old).request("tools/list").status == 401
