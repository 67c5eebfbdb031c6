"""Calls that wait in the warehouse. What is proved is the order of events, never a duration."""

from support.client import ask, outcome
from support.recordings import complete


def outcomes(call):
    return [outcome(entry) for entry in call.result().value["native_filters"]]


def test_other_calls_complete_while_one_waits_on_a_query(serve, gate):
    daemon = serve()
    slow = gate.send(daemon.client("alice"))
    gate.wait_until_holding(1)
    for user in "alice", "emma", "admin":
        client = daemon.client(user)
        assert client.dropdown("sales", ask("region")) == complete(f"sales/region-as-{user}")
        assert client.call("health_check").value["status"] == "healthy"
    assert gate.held() and not slow.done()
    gate.open()
    assert outcomes(slow) == [complete(gate.RECORDING)]


def test_a_call_that_waits_on_a_query_holds_no_metadata_connection(serve, gate):
    daemon = serve(superset={"connections": 1})
    slow = gate.send(daemon.client("alice"))
    gate.wait_until_holding(1)
    assert not daemon.client("emma").dashboard("sales").is_error
    assert gate.held() and not slow.done()
    gate.open()
    assert outcomes(slow) == [complete(gate.RECORDING)]


def test_queries_run_side_by_side(serve, gate):
    daemon = serve()
    calls = [gate.send(daemon.client("alice")) for _ in range(4)]
    gate.wait_until_holding(4)
    gate.open()
    assert [outcomes(call) for call in calls] == 4 * [[complete(gate.RECORDING)]]


def test_a_call_past_its_deadline_fails_and_leaves_no_query(serve, gate):
    client = serve(tools={"call_timeout": 2}).client("alice")
    assert gate.send(client).result().error.startswith("Error: MCP tool timed out after 2 seconds.")
    gate.wait_until_holding(0)


def test_stopping_with_a_call_in_flight_is_clean_and_leaves_no_query(serve, gate):
    daemon = serve(tools={"call_timeout": 2})
    call = gate.send(daemon.client("alice"))
    gate.wait_until_holding(1)
    assert daemon.server.stop() == 0
    assert "timed out" in call.result().error
    gate.wait_until_holding(0)


def test_a_killed_query_fails_its_own_filter_alone(serve, gate, cluster):
    call = gate.send(serve().client("alice"), ask("region"))
    gate.wait_until_holding(1)
    cluster.admin.sql("SELECT pg_terminate_backend(%s)", *gate.held())
    gate.open()
    assert outcomes(call) == [("unavailable", "query_failed", []),
                              complete("sales/region-as-alice")]
