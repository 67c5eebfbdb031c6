"""HTTP itself: who may call, media types, limits, and clients that misbehave."""

import resource
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from support.process import wait_for

from .wire import (FOREVER, MIB, PROGRAM, call, encode, request, stateless, text_of,
                   with_progress)

PING = request("ping")
JSON, STREAM = "application/json", "text/event-stream"
HEAD = b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"


def raw(message, head=HEAD):
    body = encode(message)
    return head + b"Content-Length: %d\r\n\r\n" % len(body) + body


def read_to_end(connection):
    received = b""
    with suppress(ConnectionError):
        while more := connection.recv(MIB):
            received += more
    return received


@pytest.mark.parametrize("type, status", [
    ("Application/JSON ; charset=utf-8", 200),
    (None, 415), ("text/plain", 415), ("application/json-seq", 415),
])
def test_the_body_must_be_declared_json(plain, type, status):
    assert plain.post(PING, {"Content-Type": type}).status == status


@pytest.mark.parametrize("accept, status, type", [
    (None, 200, JSON), ("*/*", 200, JSON), ("application/*;q=0.1", 200, JSON),
    (STREAM, 200, STREAM), ("*/*, application/json; q=0.0", 200, STREAM),
    ("text/html", 406, JSON), ("*/*;q=0", 406, JSON), ("app/*", 406, JSON),
])
def test_the_reply_is_of_an_accepted_type(plain, accept, status, type):
    exchange = plain.post(PING, {"Accept": accept})
    assert (exchange.status, exchange.header("Content-Type")) == (status, type)


def test_a_client_that_takes_no_stream_gets_just_the_reply(plain):
    assert text_of(plain.ask(with_progress(call("sleep", count=1)), {"Accept": JSON})) == "slept"


def test_a_stream_is_framed_and_marked_for_proxies(plain):
    exchange = plain.post(PING, {"Accept": STREAM})
    assert exchange.response.read() == (
        b'event: message\ndata: {"jsonrpc":"2.0","id":1,"result":{}}\n\n')
    assert (exchange.header("Cache-Control"), exchange.header("X-Accel-Buffering")) == (
        "no-cache", "no")


def test_a_stream_over_http_1_0_ends_by_closing(plain):
    connection = plain.connect()
    head = HEAD.replace(b"1.1", b"1.0") + b"Connection: keep-alive\r\n"
    connection.sendall(raw(with_progress(call("sleep", count=1)), head))
    received = read_to_end(connection)
    assert b"slept" in received and b"Content-Length" not in received


@pytest.mark.parametrize("verb", ["PUT", "PATCH", "OPTIONS", "HEAD", "TRACE"])
def test_other_verbs_are_told_what_is_allowed(full, verb):
    exchange = full.send(verb)
    assert (exchange.status, exchange.header("Allow")) == (405, "GET, POST, DELETE")


@pytest.mark.parametrize("path, status", [
    ("/mcp/", 200), ("/mcp?x=1", 200), ("/", 404), ("/mcp/x", 404), ("/health", 405)])
def test_paths(plain, path, status):
    assert plain.send("POST", path, {"Content-Type": JSON}, encode(PING)).status == status


def test_pipelined_requests_are_answered_in_order_and_head_has_no_body(plain):
    connection = plain.connect()
    connection.sendall(
        raw(with_progress(call("sleep", count=20))) + raw(request("ping", "second"))
        + b"HEAD /health HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
    received = read_to_end(connection)
    assert received.count(b"HTTP/1.1 200") == 3 and received.endswith(b"\r\n\r\n")
    assert received.index(b"slept") < received.index(b"second")


@pytest.fixture
def guarded(start):
    return start("--tools-only", "--tokens", "--origin=https://app.example/",
                 "--host=proxy.example", "--public-url=https://bi.example/mcp")


def test_only_listed_origins_get_as_far_as_the_token(guarded):
    for origin in "https://app.example", "HTTPS://APP.example", "https://bi.example":
        exchange = guarded.post(PING, {"Origin": origin})
        assert (exchange.status, exchange.header("Access-Control-Allow-Origin")) == (401, origin)
    for origin in ["null", "", "http://app.example", "https://app.example:8443",
                   "https://app.example.else.example", "http://localhost:1"]:
        for verb in "POST", "GET", "DELETE", "OPTIONS", "PUT":
            exchange = guarded.send(verb, headers={"Origin": origin})
            assert (exchange.status, exchange.header("Access-Control-Allow-Origin")) == (403, None)


def test_a_default_port_in_a_listed_origin_means_what_browsers_send(start):
    server = start("--tools-only", "--origin=http://a.example:80",
                   "--public-url=https://b.example:443/mcp")
    for origin, status in [("http://a.example", 200), ("https://b.example", 200),
                           ("https://a.example", 403), ("http://b.example", 403)]:
        assert server.post(PING, {"Origin": origin}).status == status, origin


def test_a_listed_page_may_ask_what_it_can_send(guarded):
    exchange = guarded.send("OPTIONS", headers={
        "Origin": "https://app.example", "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization, mcp-method"})
    assert exchange.status == 204
    assert exchange.header("Access-Control-Allow-Headers") == "authorization, mcp-method"


def test_on_loopback_only_known_hosts_are_served(guarded):
    for host in "localhost", "LocalHost:9", "127.0.0.1", "[::1]:80", "proxy.example", "bi.example":
        assert guarded.post(PING, {"Host": host}).status == 401, host
    for host in "", "else.example", "localhost.else.example", "127.0.0.1.else.example", "[::1]x":
        assert guarded.post(PING, {"Host": host}).status == 403, host


def test_beyond_loopback_hosts_are_checked_only_if_listed(start):
    other = {"Host": "else.example"}
    assert start("--tools-only", "--tokens", "--listen=0.0.0.0:0").post(PING, other).status == 401
    listed = start("--tools-only", "--tokens", "--listen=0.0.0.0:0", "--host=proxy.example")
    assert listed.post(PING, other).status == 403
    assert listed.send("GET", "/health", other).status == 200


def test_a_port_in_use_is_named(plain):
    done = subprocess.run([PROGRAM, f"--listen={plain.host}:{plain.port}"],
                          capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and f"{plain.port}: Address already in use" in done.stderr


@pytest.mark.parametrize("size, status", [(MIB, 200), (MIB + 1, 413), (20 * MIB, 413)])
def test_a_body_past_the_limit_is_refused_and_its_sender_sees_why(plain, size, status):
    exchange = plain.post(encode(PING).ljust(size))
    assert exchange.status == status
    assert (b"limit of 1048576 bytes" in exchange.response.read()) == (status == 413)


@pytest.mark.parametrize("size, status", [(MIB, b"200"), (MIB + 1, b"413")])
def test_the_limit_holds_for_a_chunked_body(plain, size, status):
    connection = plain.connect()
    with suppress(ConnectionError):
        connection.sendall(HEAD + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n" % size)
        connection.sendall(encode(PING).ljust(size) + b"\r\n0\r\n\r\n")
    assert connection.recv(12).split()[1] == status


@pytest.mark.parametrize("size, status", [(120_000, 200), (132_000, 400)])
def test_headers_are_bounded(plain, size, status):
    exchange = plain.post(PING, {"X-Probe": "x" * size})
    assert exchange.status == status
    assert (b"limit of 131072 bytes" in exchange.response.read()) == (status == 400)


@pytest.mark.parametrize("extra", [b"Content-Length: 0\r\n", b"Host: else.example\r\n"])
def test_an_ambiguous_request_ends_its_connection(plain, extra):
    connection = plain.connect()
    connection.sendall(raw(PING, HEAD + extra))
    received = read_to_end(connection)
    assert received.startswith(b"HTTP/1.1 400") and received.count(b"HTTP/1.1") == 1


@pytest.mark.parametrize("opening", [
    HEAD + b"Transfer-Encoding: chunked\r\n\r\n",
    raw(with_progress(call("sleep", count=FOREVER))),
], ids=["chunk header", "during a stream"])
def test_a_client_that_sends_without_end_is_cut_off(start, opening):
    server = start("--tools-only")
    connection = server.connect()
    connection.settimeout(30)  # less than the kernel takes to give up by itself
    connection.sendall(opening)
    with pytest.raises(ConnectionError):
        for _ in range(64):
            connection.sendall(b"0" * MIB)
    assert server.post(PING).status == 200


def test_a_client_that_reads_nothing_is_cut_off(start):
    server = start("--tools-only")
    exchange = server.post(stateless(with_progress(call("flood", count=1000))))
    wait_for("the flood to end", lambda: "flood over" in server.process.log)
    received = read_to_end(exchange.socket)
    assert len(received) < 32 * MIB and b"Done." not in received


def test_a_client_that_keeps_up_gets_every_event(plain):
    *progress, reply = plain.post(with_progress(call("flood", count=50))).events()
    assert [event["params"]["progress"] for event in progress] == list(range(50))
    assert text_of(reply) == "Done."


def test_clients_may_leave_at_any_point(start):
    server = start("--tools-only")
    for message in call("pad", count=4 * MIB), with_progress(call("sleep", count=20)):
        whole = raw(message)
        for length in 10, len(HEAD), len(whole) - 1, len(whole):
            with server.connect() as connection:
                connection.sendall(whole[:length])
    assert text_of(server.ask(call("sleep", count=50))) == "slept"


def test_silence_closes_a_connection_but_not_a_slow_call_or_a_stream(start):
    server = start("--tools-only", "--idle-timeout-ms=400")
    idle, unfinished = server.connect(), server.connect()
    unfinished.sendall(HEAD)
    slow = server.post(call("sleep", count=1000))
    stream = server.post(with_progress(call("sleep", count=1000))).response.read()
    assert b"\n:\n\n" in stream and b"slept" in stream
    assert text_of(slow.json()) == "slept"
    assert read_to_end(idle) == read_to_end(unfinished) == b""


def cpu_ticks(server):
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().split()
    return int(fields[13]) + int(fields[14])


def test_running_out_of_descriptors_pauses_accepting(start):
    server = start("--tools-only")
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (32, 32))
    connections = [server.connect() for _ in range(64)]
    wait_for("the warning", lambda: "Too many open files" in server.process.log)
    before = cpu_ticks(server)
    connections[0].sendall(raw(call("sleep", count=600)))
    assert b"slept" in connections[0].recv(MIB)
    assert cpu_ticks(server) - before < 15, "it spins"
    for connection in connections:
        connection.close()
    assert server.post(PING).status == 200
    assert server.process.log.count("Too many open files") < 20


def test_requests_in_flight_are_bounded(start):
    server = start("--tools-only")
    for batches in range(1, 64):
        server.post([call("sleep", id, count=FOREVER) for id in range(32)])
        server.await_sleepers(batches * 32)
    assert server.post([PING] * 32).status == 503
    singles = [server.post(stateless(with_progress(call("sleep", count=FOREVER))))
               for _ in range(32)]
    assert {single.status for single in singles} == {200}

    refused = server.post(PING)
    assert (refused.status, refused.header("Retry-After")) == (503, "1")
    assert server.send("GET", "/health").status == 200
    singles[0].close()
    wait_for("room", lambda: server.post(PING).status == 200)
