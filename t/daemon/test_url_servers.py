"""Child servers behind a URL, in both eras."""

import base64
import signal
from types import SimpleNamespace

import pytest

from mcp.wire import FixtureServer
from support.client import REVISION, encode_request
from support.facetd import Daemon, write_config
from support.mounting import call_with_progress, declare, read_resource
from support.process import wait_for
from support.remote import Remote


@pytest.fixture(scope="module", params=["stateless", "sessions"])
def mounted(request, shared_metadata, tmp_path_factory):
    remote = Remote(request.param == "stateless")
    extensions = declare(tmp_path_factory.mktemp("servers"), far={
        "type": "http", "url": remote.url, "headers": {"X-Key": "k3y", "accept": "text/html"}})
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), shared_metadata,
                             extensions=extensions)) as daemon:
        wait_for("its tools", lambda: "far_json" in daemon.client("emma").tools())
        yield SimpleNamespace(daemon=daemon, remote=remote)
    remote.stop()
    assert "k3y" not in daemon.server.log


@pytest.fixture
def remote(mounted):
    return mounted.remote


@pytest.fixture
def emma(mounted):
    return mounted.daemon.client("emma")


def wrapped(text):
    return f"=?base64?{base64.b64encode(text.encode()).decode()}?="


def calls(remote, mark):
    return [(headers, body) for headers, body in remote.received("tools/call")
            if mark in body["params"]["arguments"].values()]


def wait_until_served(client):
    wait_for("the server's return", lambda: not client.call("far_json").is_error)


def test_it_gets_its_own_headers_and_the_callers_name_but_no_token(remote, emma):
    token = emma.headers["Authorization"].split()[1]
    emma.headers |= {"Cookie": "session=private", "Mcp-Param-City": wrapped("Zürich")}
    assert emma.call("far.json", city="Zürich").text == "json"
    [(headers, body)] = calls(remote, "Zürich")
    assert body["params"]["_meta"]["facetd/caller"]["username"] == "emma"
    assert token not in str(remote.seen) and not {"Authorization", "Cookie"} & set(headers)
    assert all(sent["X-Key"] == "k3y" for _, sent, _ in remote.seen)
    assert "text/html" not in str(remote.seen)
    assert {name: value for name, value in headers.items() if name.lower().startswith("mcp")} == ({
        "MCP-Protocol-Version": REVISION, "Mcp-Method": "tools/call", "Mcp-Name": "json",
        "Mcp-Param-City": wrapped("Zürich"),
    } if remote.stateless else {
        "MCP-Protocol-Version": "2025-06-18", "Mcp-Session-Id": f"s{remote.session}"})


def test_an_argument_cannot_add_a_header(remote, emma):
    emma.headers["Mcp-Param-City"] = wrapped("a\r\nX-Added: 1")
    assert emma.call("far_json", city="a\r\nX-Added: 1").text == "json"
    [(headers, _)] = calls(remote, "a\r\nX-Added: 1")
    assert "X-Added" not in headers


def test_a_stream_is_read_however_its_lines_end(emma):
    steps, result = call_with_progress(emma, "far_stream")
    assert (steps, result["content"]) == ([1, 2, 3], [{"type": "text", "text": "stream"}])


@pytest.mark.parametrize("tool, words", [
    ("drop", "broke off its answer"), ("cut", "ended its answer without a result"),
    ("busy", "HTTP status 503"), ("garbage", "not an MCP message"), ("refuse", "No such city")])
def test_a_bad_answer_fails_its_call_alone_which_is_not_sent_again(remote, emma, tool, words):
    assert emma.call("far_json").text == "json"  # so that there is a kept connection
    assert words in emma.call(f"far_{tool}", mark=tool).error
    assert emma.call("far_json").text == "json"
    assert len(calls(remote, tool)) == 1


def test_a_caller_who_leaves_cancels_the_call(remote, emma):
    emma.send(*encode_request("tools/call", {"name": "far_hang", "arguments": {"mark": "slow"}}))
    [(_, call)] = wait_for("the call", lambda: calls(remote, "slow"))
    emma.close()
    wait_for("its connection to close", lambda: remote.hang_ups)
    if not remote.stateless:
        [(_, notice)] = wait_for("a notice", lambda: remote.received("notifications/cancelled"))
        assert notice["params"]["requestId"] == call["id"]


def test_a_change_notice_renews_the_list(remote, emma):
    listener = wait_for("a stream", lambda: remote.listeners)[-1]
    remote.tools.append("novel")
    listener.notify("notifications/tools/list_changed")
    wait_for("the new tool", lambda: "far_novel" in emma.tools())
    assert emma.call("far_novel").text == "novel"


def test_a_server_that_comes_back_is_listed_and_heard_again(remote, emma):
    remote.stop()
    error = emma.call("far_json", mark="away").error
    assert "cannot be reached" in error and str(remote.port) not in error
    assert "far_json" in emma.tools()
    remote.listeners.clear()
    remote.tools.append("upgraded")
    remote.start()
    wait_for("the new tool", lambda: "far_upgraded" in emma.tools())
    wait_for("a new stream", lambda: remote.listeners)
    wait_until_served(emma)
    assert calls(remote, "away") == []


@pytest.mark.parametrize("mounted", ["sessions"], indirect=True)
def test_a_forgotten_session_is_begun_anew(mounted, remote, emma):
    remote.session += 1
    assert "has ended its session" in emma.call("far_json", mark="forgotten").error
    wait_until_served(emma)
    assert len(calls(remote, "forgotten")) == 1
    assert "Mcp-Session-Id" not in remote.received("initialize")[-1][0]


def test_a_whole_server_is_mounted(serve, tmp_path):
    with FixtureServer(tmp_path) as server:
        emma = serve(extensions=declare(tmp_path, c={"url": f"{server.origin}/mcp"})).client("emma")
        wait_for("its tools", lambda: "c_test_simple_text" in emma.tools())
        assert call_with_progress(emma, "c_test_tool_with_progress")[0] == [0, 50, 100]
        assert emma.call("c_test_error_handling").is_error
        assert emma.request("prompts/get", name="c_test_simple_prompt").result["messages"]
        assert read_resource(emma, "test://static-text")["text"]
        emma.call("c_test_trigger_tool_change")
        wait_for("the new tool", lambda: "c_test_passing_tool" in emma.tools())
        emma.headers |= {"Mcp-Param-Region": wrapped(" é"), "Mcp-Param-Urgent": "true",
                         "Mcp-Param-Size": "3"}
        assert not emma.call("c_test_header_params", region=" é", urgent=True,
                             job={"size": 3}).is_error


def test_a_server_that_is_taken_out_has_its_session_ended(serve, tmp_path):
    remote = Remote(stateless=False)
    daemon = serve(extensions=declare(tmp_path, far={"url": remote.url}))
    wait_for("its tools", lambda: "far_json" in daemon.client("emma").tools())
    (tmp_path / ".mcp.json").unlink()
    daemon.server.send(signal.SIGHUP)
    [(headers, _)] = wait_for("the session's end", lambda: remote.received("DELETE"))
    remote.stop()
    assert headers["Mcp-Session-Id"] == "s0" and "far_json" not in daemon.client("emma").tools()
