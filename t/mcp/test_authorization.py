"""Bearer tokens, challenges and the resource's metadata."""

import json
import re
import subprocess

import pytest

from .wire import (PROGRAM, FixtureServer, bearer, call, encode, notification, request, text_of,
                   with_params)

PING = request("ping")
WELL_KNOWN = "/.well-known/oauth-protected-resource"
CHALLENGE = f'Bearer resource_metadata="https://bi.example{WELL_KNOWN}/agents/mcp", scope="a b"'


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with FixtureServer(
        tmp_path_factory.mktemp("oauth"), "--tools-only", "--tokens", "--scope=a offline_access b",
        "--issuer=https://idp.example", "--public-url=https://bi.example/agents/mcp",
    ) as running:
        yield running


@pytest.mark.parametrize("value, status, error", [
    (None, 401, None), ("", 401, None), ("Bearer", 401, None), ("Bearer   ", 401, None),
    ("Basic dXNlcjphbm4=", 401, None),
    ("Bearer forged", 401, "invalid_token"),
    ("Bearer narrow", 403, "insufficient_scope"),
    ("Bearer user:ann extra", 400, "invalid_request"), ("user:ann", 400, "invalid_request"),
])
def test_a_refusal_is_a_status_with_a_challenge(server, value, status, error):
    exchange = server.post(PING, {"Authorization": value})
    assert exchange.status == status
    assert exchange.header("WWW-Authenticate") == CHALLENGE + (
        f', error="{error}"' if error else "")
    assert b"forged" not in exchange.response.read()


@pytest.mark.parametrize("value", ["Bearer user:ann", "bearer   user:ann ", "BEARER\tuser:ann"])
def test_the_scheme_may_be_in_any_case(server, value):
    reply = server.ask(call("whoami"), {"Authorization": value})
    assert json.loads(text_of(reply))["principal"] == "ann"


def test_two_credentials_are_refused(server):
    headers = {"Authorization": "Bearer user:ann", "authorization": "Bearer user:bob"}
    assert server.post(PING, headers).status == 400


def test_another_scheme_is_not_taken_for_no_token(plain):
    assert plain.post(PING, {"Authorization": "Basic dXNlcjphbm4="}).status == 401


def test_a_token_in_the_query_is_no_token(server):
    assert server.send("POST", "/mcp?access_token=user:ann", body=encode(PING)).status == 401


@pytest.mark.parametrize("body, headers", [
    (b"{", {}), ([], {}), ([PING], {}), (notification("notifications/initialized"), {}),
    ({"jsonrpc": "2.0", "id": 1, "result": {}}, {}),
    (PING, {"Content-Type": "text/plain"}), (PING, {"Accept": "text/html"}),
    (PING, {"MCP-Protocol-Version": "2026-07-28"}), (PING, {"MCP-Protocol-Version": "none"}),
])
def test_the_challenge_comes_before_any_other_answer(server, body, headers):
    assert server.post(body, headers).status == 401


@pytest.mark.parametrize("verb", ["GET", "DELETE"])
def test_get_and_delete_need_a_token_too(server, verb):
    assert server.send(verb).status == 401
    assert server.send(verb, headers=bearer("user:ann")).status == 405


def test_a_large_body_is_read_only_once_its_sender_is_admitted(start):
    server = start("--tools-only", "--tokens")
    large = with_params(call("whoami"), padding="x" * 10_000)
    assert server.post(large).status == 401
    for message in large, call("whoami"), [call("whoami")]:
        server.ask(message, bearer("user:ann"))
    assert re.findall(r"admitting \[(.*)\]", server.process.log) == [
        "", "", "tools/call", "tools/call", "", "tools/call"]


@pytest.mark.parametrize("suffix", ["", "/agents/mcp", "/mcp", "/mcp/"])
def test_the_metadata_is_public_and_owes_nothing_to_headers(server, suffix):
    assert server.send("GET", WELL_KNOWN + suffix, {"X-Forwarded-Host": "else.example"}).json() == {
        "resource": "https://bi.example/agents/mcp",
        "authorization_servers": ["https://idp.example"],
        "scopes_supported": ["a", "b"], "bearer_methods_supported": ["header"]}


@pytest.mark.parametrize("suffix", ["/other", "mcp"])
def test_no_other_resource_has_metadata(server, suffix):
    assert server.send("GET", WELL_KNOWN + suffix).status == 404


def test_the_url_defaults_to_the_address(start):
    server = start("--issuer=https://idp.example")
    assert server.send("GET", WELL_KNOWN).json()["resource"] == f"{server.origin}/mcp"


def test_without_an_issuer_there_is_nothing_to_discover(start):
    server = start("--tokens")
    assert server.send("GET", WELL_KNOWN).status == 404
    assert server.post(PING).header("WWW-Authenticate") == "Bearer"


def test_health_needs_no_token(server):
    assert server.send("GET", "/health").json() == {"status": "ok"}


def test_on_stdio_a_refusal_is_an_error(spawn):
    server = spawn("--tokens")
    server.send(notification("notifications/initialized"), PING)
    assert [(reply["id"], reply["error"]["code"]) for reply in server.finish()] == [(1, -31001)]


@pytest.mark.parametrize("option, cause", [
    ("--public-url=bi.example/mcp", "public URL"), ("--public-url=https://a/#b", "public URL"),
    ('--scope=a"b', "scope"), ("--listen=5008", "HOST:PORT"), ("--listen=::1:0", "HOST:PORT"),
    ("--listen=127.0.0.1:65536", "HOST:PORT"),
])
def test_a_bad_option_stops_the_start_with_its_cause(option, cause):
    done = subprocess.run([PROGRAM, option], capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    [line] = [line for line in done.stderr.splitlines() if " error: " in line]
    assert cause in line
