"""Prompts, resources, completion, streams of changes, and rounds of questions."""

import json

import pytest

from .wire import (bearer, call, code_of, key, request, stateless, text_of, with_meta,
                   with_params)

WATCHED = "test://watched-resource"
ROUNDS = "test_input_required_result_"


def read(uri):
    return stateless(request("resources/read", uri=uri))


def listen(id=1, **notifications):
    return stateless(request("subscriptions/listen", id, notifications=notifications))


@pytest.mark.parametrize("uri, variables", [
    ("test://template/a%20b/data", {"id": "a b"}),
    ("test://files/c/docs/a..b.txt", {"disk": "c", "path": "docs/a..b.txt"}),
])
def test_a_template_yields_its_variables(full, uri, variables):
    [contents] = full.ask(read(uri))["result"]["contents"]
    assert (contents["uri"], json.loads(contents["text"])) == (uri, variables)


@pytest.mark.parametrize("uri", [
    "test://none", "test://template/gone/data", "test://template//data", "test://template/a/b/data",
    "test://template/a%00/data", "test://files/c/../up", "test://files/c/a/%2e%2E/%2e%2e/up",
    "test://files/c//root", "test://files/..%2Fc/up", "test://private",
    pytest.param("test://files/c/" + "x" * 3000, id="long"),
])
def test_a_miss_has_the_code_of_its_era(full, uri):
    errors = [full.ask(request("resources/read", uri=uri), full.handshake())["error"],
              full.ask(read(uri))["error"]]
    assert [(error["code"], error["data"]) for error in errors] == [
        (-32002, {"uri": uri}), (-32602, {"uri": uri})]


@pytest.mark.parametrize("user", ["owner", "ann"])
def test_what_is_withheld_does_not_exist(start, user):
    server, headers = start("--tokens"), bearer(f"user:{user}")
    completing = request("completion/complete", argument={"name": "a", "value": ""},
                         ref={"type": "ref/prompt", "name": "private_prompt"})
    acknowledgement = next(
        server.post(listen(resourceSubscriptions=["test://private"]), headers).events())
    assert {
        "private_prompt" in str(server.ask(stateless(request("prompts/list")), headers)),
        "test://private" in str(server.ask(stateless(request("resources/list")), headers)),
        "result" in server.ask(stateless(request("prompts/get", name="private_prompt")), headers),
        "result" in server.ask(stateless(completing), headers),
        "result" in server.ask(read("test://private"), headers),
        bool(acknowledgement["params"]["notifications"]),
    } == {user == "owner"}


def test_a_listing_fails_if_the_host_cannot_decide(start):
    exchange = start("--tokens", "--fillers=1").post(
        stateless(request("tools/list")), bearer("user:undecided"))
    assert exchange.outcome() == (200, -32603)


@pytest.mark.parametrize("arguments", [None, {"arg1": "a"}, {"arg1": "a", "arg2": 2}, ["a"]])
def test_a_prompt_needs_its_arguments_as_strings(full, arguments):
    message = request("prompts/get", name="test_prompt_with_arguments", arguments=arguments)
    assert full.post(stateless(message)).outcome() == (200, -32602)


@pytest.mark.parametrize("ref", [
    {"type": "ref/prompt", "name": "test_prompt_with_arguments"},
    {"type": "ref/resource", "uri": "test://template/{id}/data"},
])
def test_completion_gives_at_most_a_hundred(full, ref):
    def complete(value):
        message = request("completion/complete", ref=ref, argument={"name": "id", "value": value})
        return full.ask(stateless(message))["result"]["completion"]

    assert complete("149") == {"values": ["149"], "total": 1, "hasMore": False}
    assert complete("") == {"values": list(map(str, range(100))), "total": 150, "hasMore": True}


@pytest.mark.parametrize("level, count", [(None, 0), ("debug", 3), ("info", 3), ("notice", 0)])
def test_a_stateless_request_sets_its_own_level(spawn, level, count):
    server = spawn()
    server.send(with_meta(stateless(call("test_logging_tool")), {key("logLevel"): level}))
    assert len(server.finish()) == count + 1


def marked(name, type="string"):
    return {"type": type, "x-mcp-header": name}


@pytest.mark.parametrize("name, properties, added", [
    ("acme.forecast-2", {"a": marked("A"), "x-mcp-header-like": {"type": "string"}}, True),
    ("echo", {}, False), ("a b", {}, False), ("", {}, False), ("x" * 129, {}, False),
    ("twice", {"a": marked("A"), "b": marked("a")}, False),
    ("no_token", {"a": marked("A B")}, False),
    ("fraction", {"a": marked("A", "number")}, False),
    ("in_list", {"a": {"type": "array", "items": marked("A")}}, False),
])
def test_an_illegal_tool_is_not_added(plain, name, properties, added):
    schema = {"type": "object", "properties": properties}
    assert json.loads(text_of(plain.ask(call("register", name=name, schema=schema)))) is added


def test_a_tool_may_be_removed_while_it_runs(plain):
    assert text_of(plain.ask(call("leave"))) == "leave has left"
    assert code_of(plain.ask(call("leave"))) == -32602


def test_a_stream_carries_only_what_was_acknowledged_and_outlasts_the_deadline(start):
    server = start("--call-timeout-ms=50")
    events = server.post(listen("s", promptsListChanged=True, toolsListChanged=False,
                                resourceSubscriptions=[WATCHED, "test://none"])).events()
    assert next(events)["params"]["notifications"] == {
        "promptsListChanged": True, "resourceSubscriptions": [WATCHED]}
    for tool in "test_trigger_tool_change", "test_trigger_prompt_change":
        server.ask(stateless(call(tool)))
    for _ in range(2):
        server.ask(stateless(call("sleep", count=1000)))
    server.ask(stateless(call("touch")))
    server.process.stop()

    *changes, end = events
    tag = {key("subscriptionId"): "s"}
    assert [(change["method"], change["params"]["_meta"]) for change in changes] == [
        ("notifications/prompts/list_changed", tag), ("notifications/resources/updated", tag)]
    assert (end["id"], end["result"]["_meta"][key("subscriptionId")]) == ("s", "s")


def test_a_host_that_changes_nothing_acknowledges_nothing(plain):
    events = plain.post(listen(toolsListChanged=True, resourceSubscriptions=[WATCHED])).events()
    assert next(events)["params"]["notifications"] == {}


def test_a_stream_is_refused_before_it_starts(full):
    assert full.post(listen(resourceSubscriptions=[WATCHED] * 65)).outcome() == (200, -32602)
    assert full.post(stateless(request("subscriptions/listen"))).outcome() == (200, -32602)
    assert full.post(listen(), {"Accept": "application/json"}).status == 406


def test_streams_are_bounded_and_leave_room_for_calls(start):
    server = start()
    streams = [server.post(listen()) for _ in range(1024)]
    assert {stream.status for stream in streams} == {200}
    assert server.post(listen()).status == 503
    assert server.sleepers() == 0
    streams[0].close()
    server.process.wait_until("have room", lambda: server.post(listen()).status == 200)


def accept(**content):
    return {"action": "accept", "content": content}


def test_answers_are_carried_from_round_to_round_by_any_copy_with_the_key(start):
    one, other = start("--state-key=shared"), start("--state-key=shared")
    message = stateless(call(ROUNDS + "multi_round"), elicitation={})
    first = one.ask(message)["result"]
    second = other.ask(with_params(message, requestState=first["requestState"], inputResponses={
        "step1": accept(name="ann"), "surplus": 1}))["result"]
    assert (list(first["inputRequests"]), list(second["inputRequests"])) == (["step1"], ["step2"])

    last = with_params(message, requestState=second["requestState"])
    again = one.ask(with_params(last, inputResponses={"step2": {"action": "what"}}))
    assert list(again["result"]["inputRequests"]) == ["step2"]
    last = with_params(last, inputResponses={"step1": accept(name="bob"), "step2": accept()})
    assert json.loads(text_of(one.ask(last))) == {"step1": accept(name="ann"), "step2": accept()}
    assert code_of(start().ask(last)) == -32602


def test_state_is_good_only_for_the_same_call_by_the_same_caller(start):
    server, ann = start("--tokens"), bearer("user:ann")
    message = stateless(call("test_elicitation", message="a"), elicitation={})
    state = server.ask(message, ann)["result"]["requestState"]
    retry = with_params(message, requestState=state, inputResponses={"reply": accept()})
    assert server.ask(retry, ann)["result"]["resultType"] == "complete"
    for changed, headers in [
        (retry, bearer("user:bob")),
        (with_params(retry, arguments={"message": "b"}), ann),
        (with_params(retry, name="test_streaming_elicitation"), ann),
        (with_params(retry, requestState="A" + state), ann),
        (with_params(retry, requestState=7), ann),
    ]:
        assert code_of(server.ask(changed, headers)) == -32602


def test_every_missing_capability_is_named_at_once(full):
    exchange = full.post(stateless(call(ROUNDS + "multiple_inputs"), roots={}))
    assert (exchange.status, exchange.json()["error"]["data"]) == (
        400, {"requiredCapabilities": {"elicitation": {"form": {}}, "sampling": {}}})
