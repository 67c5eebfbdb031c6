"""After `facetd setup` beside a live Superset, the official clients sign in with only the URL."""

import json
import re
import sys
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

from support import TOP
from support.browser import PASSWORD
from support.client import ask
from support.facetd import Daemon
from support.nginx import Nginx
from support.process import PATIENCE, Server, free_port
from support.recordings import complete, recorded
from support.setup import set_up
from support.sign_in import Agent
from support.slapd import Directory
from support.superset import Superset

SUITE = Path(__file__).parent / "node_modules/@modelcontextprotocol/conformance/dist/index.js"
EMMA, RAVI = recorded("sales/region-as-emma"), recorded("sales/region-as-ravi")
LDAP_PASSWORD = "pässword & in=the+directory"


def start(config, superset, role, port, **options):
    """The tests share a PostgreSQL and a machine, so neither the usual role nor port is free."""
    printed = set_up(config, superset, "--role", role, "--set", f"server.listen=127.0.0.1:{port}",
                     **options)
    return printed, Daemon(config)


@pytest.fixture(scope="module")
def installed(site, superset, tmp_path_factory):
    printed, daemon = start(tmp_path_factory.mktemp("etc") / "facetd.conf", superset,
                            "for_passwords", free_port())
    with daemon:
        manual = (TOP / "docs" / "connect.md").read_text(encoding="utf-8")
        settings = re.findall(r"```(?:sh|json)\n(.*)", manual.replace(
            "https://superset.example.org/mcp", daemon.url))
        assert len(settings) == 3 and all(setting in printed for setting in settings), printed
        yield daemon
    site.sql("DROP OWNED BY for_passwords")


@pytest.fixture(scope="module")
def ldap_superset(cluster, tmp_path_factory):
    """Unlike the shared one, it keeps Superset's defences against forgery and its headers."""
    with Directory(tmp_path_factory.mktemp("slapd"), {"emma": LDAP_PASSWORD}) as directory:
        settings = directory.superset_settings + "TALISMAN_ENABLED = ENABLE_PROXY_FIX = True\n"
        with Superset(tmp_path_factory.mktemp("superset"), cluster.metadata(), settings) as running:
            yield running


@pytest.fixture(scope="module")
def ldap_config(tmp_path_factory):
    """The second test that sets it up replaces the settings of the first."""
    return tmp_path_factory.mktemp("etc") / "facetd.conf"


def enter(tab, user, password):
    tab.fill(username=user, password=password)
    tab.press("Sign in")


def approve(tab):
    assert "Interop client" in tab.text and "127.0.0.1" in tab.text
    tab.press("Approve")
    assert tab.text == "Back at the client."


def revoke(tab, url, agent):
    """The client's next call fails, and so does its refresh, so it asks for a new sign-in."""
    tab.visit(url.removesuffix("/mcp") + "/oauth/clients")
    assert "Interop client" in tab.text
    tab.press("Revoke")
    agent.ask(EMMA)
    return agent.page_to_open()


@pytest.mark.parametrize("library, case", [("client", EMMA), ("sdk", RAVI)], ids=["client", "sdk"])
def test_with_a_password_then_a_refresh_and_a_revocation(installed, site, tab, tmp_path, library,
                                                         case):
    with Agent(tmp_path, library, installed.url) as agent:
        agent.ask(case)
        tab.visit(agent.page_to_open())
        enter(tab, case["user"], PASSWORD)
        approve(tab)
        assert agent.values() == case["values"]

        first = agent.tokens
        site.sql("UPDATE facetd.access_tokens SET expires_at = now() - interval '1 second'")
        agent.ask(case)
        assert agent.values() == case["values"]
        assert all(agent.tokens[name] != first[name] for name in ("access_token", "refresh_token"))

        revoke(tab, installed.url, agent)


def test_a_token_from_the_page_serves_a_client_without_oauth(installed, tab):
    tab.visit(page := installed.url.removesuffix("/mcp") + "/oauth/clients")
    enter(tab, "emma", PASSWORD)
    tab.fill(token_name="Notebook")
    tab.press("Make token")
    client = installed.client_with(tab.text_of("#token"))
    assert client.dropdown("sales", ask("region")) == complete("sales/region-as-emma")
    tab.visit(page)
    tab.press("Revoke")
    assert client.request("tools/list").status == 401


def test_against_ldap(ldap_superset, ldap_config, tab, tmp_path):
    _, daemon = start(ldap_config, ldap_superset, "for_ldap", free_port())
    with daemon, Agent(tmp_path, "client", daemon.url) as agent:
        agent.ask(EMMA)
        tab.visit(agent.page_to_open())
        # Superset still has the hash of this one, from before the site moved to LDAP.
        enter(tab, "emma", PASSWORD)
        assert "password" in tab.text_of("[role=alert]")
        enter(tab, "emma", LDAP_PASSWORD)
        approve(tab)
        assert agent.values() == EMMA["values"]


def test_by_supersets_session_behind_nginx(ldap_superset, ldap_config, tab, tmp_path):
    front, back = free_port(), free_port()
    origin = f"https://127.0.0.1:{front}"
    url = f"{origin}/mcp"
    with Nginx(tmp_path, front, ldap_superset.url, back):
        _, daemon = start(ldap_config, ldap_superset, "for_ldap", back, page="docs/sign-in.md",
                          addresses={"--public-url": url, "--set": f"superset.public_url={origin}"})
        with daemon, Agent(tmp_path, "client", url) as agent:
            agent.ask(EMMA)
            tab.visit(agent.page_to_open())
            assert tab.url.startswith(f"{origin}/login/")
            tab.fill(username="emma", password=LDAP_PASSWORD)
            tab.press("Sign In")
            approve(tab)
            assert agent.values() == EMMA["values"]

            # She is now signed in to Superset, so nothing asks for her password.
            tab.visit(revoke(tab, url, agent))
            approve(tab)
            assert agent.values() == EMMA["values"]


def test_the_conformance_suites_scenarios_for_authorization_servers(installed, tab, tmp_path):
    issuer, port = installed.url.removesuffix("/mcp"), free_port()
    client = {"client_name": "Conformance", "token_endpoint_auth_method": "none",
              "redirect_uris": [f"http://127.0.0.1:{port}/callback"]}
    with urlopen(Request(f"{issuer}/oauth/register", json.dumps(client).encode(),
                         {"Content-Type": "application/json"}), timeout=PATIENCE) as reply:
        client_id = json.load(reply)["client_id"]

    suite = Server(["node", SUITE, "authorization", "--url", issuer, f"--client-id={client_id}",
                    "--resource", installed.url, "--port", str(port), "--output-dir", tmp_path],
                   tmp_path / "suite.log")
    try:
        tab.visit(suite.wait_until("ask for a browser", lambda: re.search(
            r"(http\S+/oauth/authorize\?\S+)\n", suite.log))[1])
        enter(tab, "alice", PASSWORD)
        tab.press("Approve")
        assert suite.wait() == 0, suite.log
    finally:
        suite.stop()
    assert {check["id"]: check["status"] for file in tmp_path.glob("*/checks.json")
            for check in json.loads(file.read_bytes())} == dict.fromkeys(
        ["authorization-server-metadata", "authorization-server-metadata-cimd",
         "authorization-code-grant"], "SUCCESS")


@pytest.mark.only_in_full
def test_the_demo_prints_what_a_client_needs_to_sign_in(tab, tmp_path):
    demo = Server([sys.executable, TOP / "t" / "demo_sign_in.py"], tmp_path / "demo.log")
    try:
        password, url = demo.wait_until("serve", lambda: re.search(
            r"(?s)Password +(\S+)\n +MCP +(\S+)\n.*Ctrl-C", demo.log)).groups()
        with Agent(tmp_path, "client", url) as agent:
            agent.ask(EMMA)
            tab.visit(agent.page_to_open())
            enter(tab, "emma", password)
            approve(tab)
            assert agent.values() == EMMA["values"]
    finally:
        demo.stop()
