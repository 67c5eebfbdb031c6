"""The official clients sign in at a real OpenID provider, which facetd knows only by its URL."""

from contextlib import contextmanager
from pathlib import Path

from support.facetd import run
from support.process import Server, free_port
from support.recordings import recorded
from support.sign_in import Agent

HERE = Path(__file__).parent


@contextmanager
def provider(folder, port, resource, algorithm):
    server = Server(["node", HERE / "provider.mjs", str(port), resource, algorithm], folder / "log")
    server.wait_until("listen", lambda: "listening" in server.log)
    try:
        yield
    finally:
        server.stop()


def test_users_sign_in_as_themselves_before_and_after_a_rotation(serve, tab, tmp_path):
    def sign_in(library, case):
        """Returns the token with which the client got the case's values."""
        tab.forget_cookies()
        with Agent(tmp_path, library, daemon.url) as agent:
            agent.ask(case)
            tab.visit(agent.page_to_open())
            tab.fill(login=case["user"], password="any")
            tab.press("Sign-in")
            tab.press("Continue")
            assert agent.values() == case["values"]
            return agent.tokens["access_token"]

    emma, ravi = recorded("sales/region-as-emma"), recorded("sales/region-as-ravi")
    assert emma["values"] != ravi["values"]
    port = free_port()
    daemon = serve(server={"listen": f"127.0.0.1:{free_port()}"}, auth={
        "jwt_issuer": f"http://127.0.0.1:{port}", "jwt_secret_file": None, "jwt_audience": None})

    with provider(tmp_path, port, daemon.url, "RS256"):
        old = sign_in("client", emma)
        sign_in("sdk", ravi)
        findings = run(daemon.config, "check").stdout
    for line in "ok    audience", "ok    scopes", "register themselves: can connect":
        assert line in findings
    assert daemon.client_with(old).request("tools/list").status == 200

    with provider(tmp_path, port, daemon.url, "PS256"):
        sign_in("client", ravi)
        assert daemon.client_with(old).request("tools/list").status == 401
