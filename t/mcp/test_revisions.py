"""Negotiation, and keeping later features from earlier revisions."""

import pytest

from .wire import (LATEST, STATELESS, call, initialize, key, request, stateless, text_of,
                   with_progress)

HANDSHAKES = ["2024-11-05", "2025-03-26", "2025-06-18", LATEST]


@pytest.mark.parametrize("offered, answered", [
    *((revision, revision) for revision in HANDSHAKES[1:]),
    ("2024-11-05", LATEST), (STATELESS, LATEST), ("1999-01-01", LATEST), ("", LATEST),
])
def test_http_echoes_the_revisions_it_serves_whatever_the_header(plain, offered, answered):
    reply = plain.ask(initialize(offered), {"MCP-Protocol-Version": "2099-01-01"})
    assert reply["result"]["protocolVersion"] == answered


def test_a_later_request_may_name_any_known_revision_and_no_other(plain):
    session = plain.handshake("2025-03-26")
    named = plain.ask(call("echo", text="a"), session | {"MCP-Protocol-Version": LATEST})
    assert "structuredContent" in named["result"]
    unknown = plain.post(request("ping"), session | {"MCP-Protocol-Version": "2099-01-01"})
    assert unknown.outcome() == (400, -32600)


def test_a_host_of_tools_advertises_only_tools_with_its_instructions(plain):
    for message in initialize(), stateless(request("server/discover")):
        result = plain.ask(message)["result"]
        assert (result["capabilities"], result["instructions"]) == (
            {"tools": {}}, "For tests only.")


def test_what_needs_a_session_is_not_advertised_without_one(start):
    server = start("--session-idle-ms=0")
    assert server.ask(initialize())["result"]["capabilities"] == {
        "tools": {"listChanged": True}, "prompts": {"listChanged": True},
        "resources": {"listChanged": True}, "completions": {}}
    assert server.ask(stateless(request("server/discover")))["result"]["capabilities"] == {
        "tools": {"listChanged": True}, "prompts": {"listChanged": True},
        "resources": {"listChanged": True, "subscribe": True}, "completions": {}, "logging": {}}
    subscribe = request("resources/subscribe", uri="test://static-text")
    assert server.post(subscribe).outcome() == (200, -32601)
    assert "result" in server.ask(call("test_tool_with_logging"))
    assert server.ask(call("test_sampling"))["result"]["isError"]


@pytest.mark.parametrize("revision", HANDSHAKES)
def test_each_revision_gets_only_what_it_has(spawn, revision):
    server = spawn()
    opening = server.handshake(revision)
    [tool] = [tool for tool in server.ask(request("tools/list"))["result"]["tools"]
              if tool["name"] == "echo"]
    prompt = server.ask(request("prompts/list"))["result"]["prompts"][0]
    [audio] = server.ask(call("test_audio_content"))["result"]["content"]
    [link] = server.ask(call("test_resource_link"))["result"]["content"]
    echo = server.ask(call("echo", text="a"))
    progress = server.ask(with_progress(call("test_tool_with_progress")))["params"]

    assert opening["protocolVersion"] == revision
    assert text_of(echo) == '{"text":"a"}'
    assert not {"resultType", "_meta"} & echo["result"].keys()
    assert {"completions" in opening["capabilities"], "annotations" in tool,
            audio["type"] == "audio", "message" in progress} == {revision >= "2025-03-26"}
    assert {"title" in prompt, "outputSchema" in tool,
            "structuredContent" in echo["result"],
            link["type"] == "resource_link"} == {revision >= "2025-06-18"}
    assert ("icons" in tool) == (revision >= LATEST)
    assert link.get("uri", link.get("text")) == "test://static-text"


def test_a_listing_has_its_hints_and_the_stateless_marks(plain):
    result = plain.ask(stateless(request("tools/list")))["result"]
    [tool] = [tool for tool in result["tools"] if tool["name"] == "echo"]
    assert tool["annotations"] == {"title": "Echo", "readOnlyHint": True, "destructiveHint": False,
                                   "openWorldHint": False}
    assert (result["resultType"], result["ttlMs"], result["cacheScope"]) == (
        "complete", 0, "private")
    assert result["_meta"][key("serverInfo")]["name"] == "fixture-server"


def test_one_process_serves_both_eras_in_any_order(spawn):
    server = spawn()
    assert server.ask(stateless(request("server/discover")))["result"]["supportedVersions"] == [
        STATELESS]
    server.handshake("2024-11-05")
    assert "structuredContent" in server.ask(stateless(call("echo", text="a")))["result"]
    assert "structuredContent" not in server.ask(call("echo", text="a"))["result"]


def test_no_form_is_sent_in_a_revision_without_forms(spawn):
    server = spawn()
    server.handshake("2025-03-26", elicitation={"form": {}})
    assert server.ask(call("test_elicitation"))["result"]["isError"]
