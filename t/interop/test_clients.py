"""The official TypeScript clients, against the real program."""

import pytest

from support import tokens
from support.client import ToolResult
from support.facetd import FACETD
from support.official import call_officially
from support.recordings import recorded, request_of

CASE = recorded("sales/city-rls-and-parents")

# The names are those of client.mjs. The 1.x SDK does not tell which revision it agreed on.
CLIENTS = [("sdk", None), ("client-handshake", "2025-11-25"),
           ("client-auto", "2026-07-28"), ("client-pinned", "2026-07-28")]


def discover(client, **connection):
    return call_officially(client=client, **connection, call={
        "name": "get_dashboard_info", "arguments": {"request": request_of(CASE)}})


def assert_supersets_values(answer):
    [entry] = answer["native_filters"]
    assert entry["available_values"]["values"] == CASE["values"]


@pytest.mark.parametrize("transport", ["http", "stdio"])
@pytest.mark.parametrize("client, revision", CLIENTS)
def test_a_client_lists_the_tools_and_completes_a_discovery(daemon, transport, client, revision):
    if transport == "http":
        seen = discover(client, url=daemon.url, token=tokens.mint(CASE["user"]))
    else:
        seen = discover(client, command=[
            str(FACETD), "-c", str(daemon.config), "stdio", "--user", CASE["user"]])
    assert (seen["revision"], seen["errors"]) == (revision, [])
    assert seen["capabilities"] == {"tools": {}, "prompts": {}, "resources": {}}
    assert seen["instructions"]
    assert {"get_dashboard_info", "health_check"} <= set(seen["tools"])
    assert_supersets_values(ToolResult.of(seen["result"]).value)


@pytest.mark.parametrize("client", ["sdk", "client-pinned"])
def test_a_client_accepts_structured_output(serve, client):
    daemon = serve(tools={"structured_output": "yes"})
    seen = discover(client, url=daemon.url, token=tokens.mint(CASE["user"]))
    assert_supersets_values(seen["result"]["structuredContent"])
