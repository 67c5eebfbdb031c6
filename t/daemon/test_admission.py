"""Who gets a connection to the warehouse, and that a cancelled call gives it back."""

import json
import subprocess
from concurrent.futures import as_completed

import pytest

from mcp.wire import call, cancel, encode, initialize, mirrored_headers, notification, stateless
from support.client import ask, outcomes
from support.facetd import FACETD
from support.process import PATIENCE, assert_no_sanitizer_report
from support.recordings import complete

BUSY = "Error: MCP server busy:"
EMMAS = complete("sales/region-as-emma")

# With these, only a full queue makes a call busy.
PATIENT = {"queue_timeout": PATIENCE}


def regions(client):
    return client.dropdown("sales", ask("region"))


def assert_answered(gate, calls):
    assert [outcomes(one.result().value) for one in calls] == len(calls) * [
        [complete(gate.RECORDING)]]


def take_the_busy_one(calls):
    """Waits for the first of these held or queued calls to end, which must be for being busy."""
    ended = next(as_completed(calls, PATIENCE))
    assert ended.result().error.startswith(BUSY)
    calls.remove(ended)


@pytest.mark.parametrize("queue", [{"queue_length": 0}, {"queue_timeout": 1}], ids=str)
def test_a_call_that_gets_no_connection_is_told_to_retry(serve, gate, queue):
    daemon = serve(warehouse={"connections": 1, **queue})
    first = gate.send(daemon.client("alice"))
    gate.wait_until_holding(1)
    emma = daemon.client("emma")
    error = emma.discover("sales", ask("quantity"), ask("region")).error
    assert error.startswith(BUSY) and "retry" in error.lower()
    assert emma.discover("sales", ask("country"), proposed_filter_values=[
        ask("region", values=["Africa"])]).error.startswith(BUSY)
    assert emma.dashboard("sales").value["id"] == 1
    gate.open()
    assert_answered(gate, [first])
    assert regions(emma) == EMMAS


def test_one_user_cannot_take_the_last_connection(serve, gate):
    daemon = serve(warehouse={"connections": 3, "queue_length": 2, **PATIENT})
    calls = [gate.send(daemon.client("alice")) for _ in range(5)]
    take_the_busy_one(calls)
    gate.wait_until_holding(2)
    assert regions(daemon.client("emma")) == EMMAS
    assert len(gate.held()) == 2 and not any(one.done() for one in calls)
    gate.open()
    assert_answered(gate, calls)


def test_a_full_queue_sheds_the_longest_backlog_for_a_newcomer(serve, gate):
    daemon = serve(warehouse={"connections": 2, "queue_length": 3, **PATIENT})
    running = [gate.send(daemon.client(user)) for user in ("alice", "sam")]
    gate.wait_until_holding(2)
    backlog = [gate.send(daemon.client("alice")) for _ in range(4)]
    take_the_busy_one(backlog)
    newcomer = gate.send(daemon.client("emma"))
    take_the_busy_one(backlog)
    gate.open()
    assert_answered(gate, [*running, *backlog, newcomer])


def held_call(gate):
    return call("get_dashboard_info", 7, request={
        "identifier": gate.DASHBOARD, "include_filter_values": True,
        "filter_value_requests": [gate.ITEM]})


@pytest.fixture
def narrow(serve):
    """One connection, and no deadline that could end a query in place of its cancellation."""
    return serve(warehouse={"connections": 1}, tools={"call_timeout": 2 * PATIENCE})


def test_leaving_a_stateless_call_stops_its_query(narrow, gate):
    client, message = narrow.client("alice"), stateless(held_call(gate))
    client.send(encode(message), mirrored_headers(message))
    gate.wait_until_holding(1)
    client.close()
    gate.wait_until_holding(0)
    assert regions(narrow.client("emma")) == EMMAS


def test_cancelling_a_call_in_a_session_stops_its_query(narrow, gate):
    caller, canceller = narrow.client("alice"), narrow.client("alice")
    session = {"Mcp-Session-Id": caller.post(encode(initialize())).headers["Mcp-Session-Id"]}
    assert caller.post(encode(notification("notifications/initialized")), session).status == 202
    caller.send(encode(held_call(gate)), session)
    gate.wait_until_holding(1)
    assert canceller.post(encode(cancel(7)), session).status == 202
    gate.wait_until_holding(0)
    assert regions(narrow.client("emma")) == EMMAS


@pytest.mark.parametrize("era", ["session", "stateless"])
def test_cancelling_a_call_on_stdio_stops_its_query(configure, gate, era):
    command = [FACETD, "-c", configure(tools={"call_timeout": 2 * PATIENCE}),
               "stdio", "--user", "alice"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, bufsize=0, **pipes) as process:
        def send(message):
            process.stdin.write(encode(message) + b"\n")

        if era == "session":
            send(initialize())
            assert "result" in json.loads(process.stdout.readline())
            send(notification("notifications/initialized"))
        send(held_call(gate) if era == "session" else stateless(held_call(gate)))
        gate.wait_until_holding(1)
        send(cancel(7))
        gate.wait_until_holding(0)
        assert process.poll() is None
        replies, log = process.communicate(timeout=PATIENCE)
    assert_no_sanitizer_report(log.decode())
    assert (process.returncode, replies) == (0, b"")
