"""Reloading, draining, the pages for operators, the log, and each user's share."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
import time
from urllib.parse import urlsplit

import pytest

from support import tokens
from support.client import Client, ask, encode_request, outcomes
from support.facetd import FACETD, write_config
from support.process import PATIENCE, assert_no_sanitizer_report, wait_for
from support.recordings import complete

NEW_SECRET = b"another-secret-that-is-long-enough-0123456789"


def get(address, path):
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=PATIENCE)
    connection.request("GET", path)
    response = connection.getresponse()
    return response.status, response.read().decode()


def metrics_url(daemon):
    return "http://" + re.search(r"metrics are at ([\d.:]+)", daemon.server.log)[1]


def reload(daemon, metadata, **sections):
    """Returns whether the new settings were taken."""
    def endings():
        return re.findall(r"(not )?reloaded", daemon.server.log)

    before = len(endings())
    write_config(daemon.config.parent, metadata, **sections)
    daemon.server.send(signal.SIGHUP)
    return wait_for("the reload", lambda: endings()[before:]) == [""]


def test_a_reload_binds_new_calls_and_spares_those_in_flight(serve, metadata, gate):
    daemon = serve()
    alice = daemon.client("alice")
    held = gate.send(daemon.client("alice"))
    gate.wait_until_holding(1)
    assert reload(daemon, metadata, tools={"disabled": "list_charts get_schema", "app_name": "B"})
    assert "list_datasets" in alice.tools() and "list_charts" not in alice.tools()
    assert alice.request("resources/list").status == 404
    assert alice.request("tools/list").result["_meta"]["io.modelcontextprotocol/serverInfo"][
        "name"] == "B MCP Server"

    assert reload(daemon, metadata, auth={"jwt_secret_file": NEW_SECRET})
    assert alice.request("tools/list").status == 401
    assert "list_charts" in daemon.client_with(
        tokens.jwt.encode(tokens.jwt.decode(tokens.mint("alice"), options={
            "verify_signature": False}), NEW_SECRET)).tools()
    gate.open()
    assert outcomes(held.result().value) == [complete(gate.RECORDING)]

    # The old settings' connections go with their last call.
    wait_for("one connection", lambda: metadata.sql(
        "SELECT 1 FROM pg_stat_activity WHERE usename = 'facetd' AND datname = %s",
        metadata.name) == [(1,)])


@pytest.mark.parametrize("sections, cause", [
    ({"tools": {"call_timout": 5}}, "call_timout"),
    ({"auth": {"jwt_secret_file": b"short"}}, "jwt_secret_file will not do"),
    ({"superset": {"metadata_password_file": b"wrong"}}, "metadata cannot be used"),
    ({"server": {"listen": "127.0.0.1:1"}}, "needs a restart"),
    ({"auth": {"dev_user": "nobody", "jwt_secret_file": None, "jwt_issuer": None,
               "jwt_audience": None}}, "cannot be used"),
], ids=["typo", "key", "password", "listen", "dev_user"])
def test_bad_settings_leave_the_old(serve, shared_metadata, sections, cause):
    daemon = serve()
    assert not reload(daemon, shared_metadata, **sections)
    assert cause in daemon.server.log
    assert daemon.client("emma").dropdown("sales", ask("region")) == complete(
        "sales/region-as-emma")


def test_a_reload_brings_extensions_and_takes_them_away(serve, shared_metadata, tmp_path):
    (tmp_path / "a.b.md").write_text("---\nprotect: false\n---\nHi")
    daemon = serve()
    anyone = Client(daemon.url.replace("/mcp", "/public/mcp"), None)
    for settings, names in [({"prompts": str(tmp_path)}, ["a_b"]),
                            ({"prompts": str(tmp_path), "dotted_names": "yes"}, ["a.b"]), ({}, [])]:
        assert reload(daemon, shared_metadata, extensions=settings)
        assert [one["name"] for one in anyone.request("prompts/list").result["prompts"]] == names


def test_sigterm_lets_calls_end_and_takes_no_more(serve, gate):
    daemon = serve(server={"metrics_listen": "127.0.0.1:0"})
    held = gate.send(daemon.client("alice"))
    gate.wait_until_holding(1)
    daemon.server.send(signal.SIGTERM)
    wait_for("the news", lambda: get(metrics_url(daemon), "/ready")[0] == 503)
    with pytest.raises(ConnectionError):
        daemon.client("alice").tools()
    gate.open()
    assert outcomes(held.result().value) == [complete(gate.RECORDING)]
    assert daemon.server.wait() == 0


@pytest.mark.slow
def test_a_drain_grants_a_call_the_time_that_it_began_with(serve, metadata, gate):
    daemon = serve()
    held = gate.send(daemon.client("alice"))
    gate.wait_until_holding(1)
    assert reload(daemon, metadata, tools={"call_timeout": 1})
    daemon.server.send(signal.SIGTERM)
    time.sleep(3.2)  # Past the new timeout and the drain's margin.
    gate.open()
    assert outcomes(held.result().value) == [complete(gate.RECORDING)]
    assert daemon.server.wait() == 0


def test_a_reload_that_a_stop_cuts_short_is_not_taken(serve, metadata):
    daemon = serve()
    with metadata.session() as holder:
        holder.execute("BEGIN; LOCK alembic_version")
        daemon.server.send(signal.SIGHUP)
        wait_for("the reload", lambda: metadata.sql(
            "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'alembic_version'::regclass"))
        daemon.server.send(signal.SIGTERM)
        assert daemon.server.wait() == 0
    assert re.findall(r"(?:not )?reloaded", daemon.server.log) == ["not reloaded"]


def test_a_second_signal_does_not_wait(serve, gate):
    daemon = serve(tools={"call_timeout": 3600})
    gate.send(daemon.client("alice"))
    gate.wait_until_holding(1)
    daemon.server.send(signal.SIGTERM)
    wait_for("the drain", lambda: "stopping" in daemon.server.log)
    daemon.stop()


def test_it_is_ready_while_the_metadata_can_be_read(serve, metadata):
    daemon = serve()
    assert get(daemon.url, "/ready") == (200, '{"status":"ok"}')
    metadata.sql("ALTER TABLE alembic_version RENAME TO gone")
    wait_for("the news", lambda: get(daemon.url, "/ready")[0] == 503)
    assert get(daemon.url, "/health")[0] == 200
    metadata.sql("ALTER TABLE gone RENAME TO alembic_version")
    wait_for("its return", lambda: get(daemon.url, "/ready")[0] == 200)


def test_metrics_are_counted_and_served_apart(serve, gate):
    daemon = serve(server={"metrics_listen": "127.0.0.1:0"}, warehouse={"connections": 1})
    emma = daemon.client("emma")
    emma.discover("sales", ask("region"), ask("supplier"))
    emma.call("query_dataset")
    daemon.client_with("junk").request("tools/list")
    held = [gate.send(daemon.client("alice")) for _ in range(3)]
    wait_for("the queue", lambda: daemon.figures().get(
        'facetd_queue_waiting{queue="warehouse"}') == 2)
    assert daemon.figures().items() >= {
        'facetd_calls_total{name="get_dashboard_info",outcome="ok"}': 1,
        'facetd_calls_total{name="query_dataset",outcome="error"}': 1,
        'facetd_call_seconds_bucket{name="get_dashboard_info",le="+Inf"}': 1,
        'facetd_filter_answers_total{status="unavailable",reason="permission_denied"}': 1,
        'facetd_refusals_total{status="401"}': 1, 'facetd_queue_running{queue="warehouse"}': 1,
        'facetd_postgres_connections{pool="warehouse"}': 1,
        'facetd_postgres_connects_total{pool="warehouse",outcome="ok"}': 1,
        'facetd_queue_running{queue="metadata"}': 0}.items()
    assert daemon.figures()["process_resident_memory_bytes"] > 1e6
    assert get(daemon.url, "/metrics")[0] == get(metrics_url(daemon), "/mcp")[0] == 404
    gate.open()
    assert all(one.result().value for one in held)
    assert daemon.figures()['facetd_queue_running{queue="warehouse"}'] == 0


def await_url(process):
    line = next(line for line in process.stderr if b"listening on" in line)
    return re.search(r"http://127[\d.:]+/mcp", line.decode())[0]


def test_each_line_of_a_call_bears_its_id_and_no_value(configure):
    config = configure(server={"log_format": "json"})
    with subprocess.Popen([FACETD, "-c", config, "serve"], stderr=subprocess.PIPE) as process:
        try:
            url = await_url(process)
            reply = Client(url, tokens.mint("admin")).request(
                "tools/call", name="list_filter_values", arguments={"request": {
                    "identifier": "legacy", "filter": "campaign", "search": "Confidential"}})
            Client(url, tokens.mint("zed")).dashboard(1)
        finally:
            process.terminate()
        log = process.stderr.read().decode()
    warning, audit, denial, _ = map(json.loads, log.splitlines())
    assert warning["level"] == "warning"
    assert warning["call"] == audit["call"] == reply.headers["X-Call-Id"] != denial["call"]
    assert audit.items() >= {"message": "audit", "user": "admin", "name": "list_filter_values",
                             "dashboard": 9, "outcome": "ok"}.items()
    assert denial["outcome"] == "denied" and "confidential" not in log.lower()


def test_refusals_are_logged_but_cannot_flood_the_log(serve):
    daemon = serve()
    call = daemon.client_with(None).request("tools/list").headers["X-Call-Id"]
    junk, foreign = daemon.client_with("junk"), daemon.client("emma")
    for _ in range(300):
        assert junk.request("tools/list").status == 401
    foreign.headers["Origin"] = "https://other.example"
    assert foreign.request("tools/list").status == 403
    wait_for("the line", lambda: "refused with 403: The Origin" in daemon.server.log)
    assert f"refused with 401: It has no token call={call}" in daemon.server.log
    for line in "refused with 401", "a token was refused":
        assert 50 <= daemon.server.log.count(line) <= 200


def test_a_log_that_nobody_reads_holds_up_no_call(configure):
    with subprocess.Popen([FACETD, "-c", configure(), "serve"], stderr=subprocess.PIPE,
                          pipesize=4096) as process:
        try:
            client = Client(await_url(process), tokens.mint("admin"))
            for _ in range(100):
                client.call("get_chart_type_schema", chart_type="pie")
        finally:
            process.terminate()
        log = process.stderr.read().decode()
    assert_no_sanitizer_report(log)
    assert log.count("audit") == 100


def test_systemd_is_told_of_each_stage(configure, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(tmp_path / "notify"))
        systemd.settimeout(PATIENCE)

        def next_state():
            return next(one for one in iter(lambda: systemd.recv(99), b"") if b"WATCH" not in one)

        with subprocess.Popen([FACETD, "-c", configure(), "serve"], env=os.environ | {
                "NOTIFY_SOCKET": str(tmp_path / "notify"), "WATCHDOG_USEC": "300000"}) as process:
            try:
                assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
                process.send_signal(signal.SIGHUP)
                assert re.fullmatch(rb"RELOADING=1\nMONOTONIC_USEC=\d+", next_state())
                assert next_state() == b"READY=1"
            finally:
                process.terminate()
            assert next_state() == b"STOPPING=1"
    assert process.returncode == 0


def test_one_user_has_only_so_many_calls_in_flight(serve, gate):
    daemon = serve(tools={"calls_per_user": 2})
    held = [gate.send(daemon.client("alice")) for _ in range(2)]
    gate.wait_until_holding(2)
    refusal = daemon.client("alice").request("tools/list")
    assert (refusal.status, refusal.headers["Retry-After"]) == (429, "1")
    wait_for("the line", lambda: 'refused with 429, for "alice"' in daemon.server.log)
    assert daemon.client("emma").dropdown("sales", ask("region"))[0] == "complete"
    gate.open()
    assert all(one.result().value for one in held) and daemon.client("alice").tools()


@pytest.mark.slow
def test_a_few_users_cannot_take_all_the_room(serve, gate):
    daemon = serve(server={"metrics_listen": "127.0.0.1:0"}, warehouse={"queue_timeout": 60},
                   tools={"call_timeout": 60})
    request = encode_request("tools/call", {"name": "get_dashboard_info", "arguments": {"request": {
        "identifier": gate.DASHBOARD, "include_filter_values": True,
        "filter_value_requests": [gate.ITEM]}}})
    flood = [daemon.client(user) for user in ("alice", "admin") * 1024]
    for client in flood:
        client.send(*request)
    wait_for("the refusals", lambda: daemon.figures().get(
        'facetd_refusals_total{status="429"}', 0) >= 512)
    assert daemon.client("emma").dashboard("sales").value["id"] == 1
    for client in flood:
        client.close()
