"""Each fixed limit on input, at its edge and far past it, under a cap on memory and CPU time.

The kernel ends a daemon that passes a cap, and that fails the test.
"""

import json
import resource
import subprocess
from contextlib import suppress

import pytest

from support.client import (
    SCOPE_HEADER, ask, encode_request, listing, pack_scope, selecting, unavailable)
from support.facetd import FACETD, Daemon, has_asan, write_config
from support.process import PATIENCE, assert_no_sanitizer_report
from support.fixture_builder import definition
from support.tokens import mint

KIB, MIB = 1 << 10, 1 << 20
NOT_EXECUTED, STATE_INVALID = unavailable("query_not_executed"), unavailable("state_invalid")
PING = b'{"jsonrpc":"2.0","id":1,"method":"ping"}'

# ASan reserves terabytes of address space, and is several times slower.
HAS_ASAN = has_asan()
CAPS = ({resource.RLIMIT_CPU: 30} if HAS_ASAN else
        {resource.RLIMIT_CPU: 5, resource.RLIMIT_AS: 256 * MIB})

# Input that would not fit in memory shows something more only where memory is capped.
FLOOD_MIB = 10 if HAS_ASAN else 300
TOO_MANY_VALUES = [2_000_000 - 1] + ([] if HAS_ASAN else [10_000_000])


def cap(pid):
    for kind, most in CAPS.items():
        resource.prlimit(pid, kind, (most, most))


@pytest.fixture
def capped(builder, tmp_path):
    with Daemon(write_config(tmp_path, builder.metadata, superset={"url": None})) as daemon:
        cap(daemon.server.pid)
        yield daemon
        assert daemon.client("alice").dashboard("sales").value["slug"] == "sales"


@pytest.fixture
def alice(capped):
    return capped.client("alice")


@pytest.fixture(scope="module")
def board(builder):
    dataset = builder.dataset({"n": "INTEGER", "v": "TEXT"}, sql="SELECT 1 AS n, 'a' AS v")
    return builder.dashboard(definition("n", dataset), definition("v", dataset, parents="n"))


def ping_with(padding):
    """The message has 5 values and 2 levels besides."""
    return PING[:-1] + b',"params":{"padding":%s}}' % padding


def zeros(count):
    return "[" + ",".join("0" * count) + "]"


def refusal(reply):
    assert reply.status == 400
    return reply.json["error"]["message"]


def test_a_body(capped):
    assert capped.client("alice").post(PING.ljust(MIB)).status == 200
    assert capped.client("alice").post(PING.ljust(MIB + 1)).status == 413
    for size in MIB + 1, 1 << 40:
        announced = {"Content-Length": str(size), "Expect": "100-continue"}
        assert capped.client("alice").post(b"", announced).status == 413
    with suppress(ConnectionError):
        assert capped.client("alice").post(bytes(FLOOD_MIB * MIB)).status == 413


def test_a_stdio_message(configure):
    with subprocess.Popen([FACETD, "-c", configure(), "stdio", "--user", "alice"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as child:
        cap(child.pid)
        for _ in range(FLOOD_MIB):
            child.stdin.write(b"x" * MIB)
        output, log = child.communicate(b"\n" + PING.ljust(MIB) + b"\n", PATIENCE)
    assert_no_sanitizer_report(log.decode())
    refused, served = map(json.loads, output.splitlines())
    assert (refused["error"]["code"], served["result"], child.returncode) == (-32600, {}, 0)


def test_headers(capped):
    assert capped.client("alice").post(PING, {"X-Pad": "x" * 127 * KIB}).status == 200
    assert capped.client("alice").post(PING, {"X-Pad": "x" * 128 * KIB}).status == 400


def test_header_lines(capped):
    def post(count):
        return capped.client("alice").post(PING, {f"{number:x}": "" for number in range(count)})

    assert post(8100).status == 200
    assert b"8192 lines" in post(8200).body
    with suppress(ConnectionError):
        assert post(100_000).status == 400


def test_a_token(capped):
    for size, status in (23 * KIB, 200), (24 * KIB, 401), (90 * KIB, 401):
        token = mint("alice", padding="x" * size)
        assert (len(token) <= 32 * KIB) == (status == 200)
        assert capped.client_with(token).post(PING).status == status


def test_json_nesting(alice):
    assert alice.post(ping_with(b"[" * 62 + b"]" * 62)).status == 200
    for depth in 63, 500_000:
        assert "nest" in refusal(alice.post(ping_with(b"[" * depth + b"]" * depth)))


def test_json_values_in_a_message(alice):
    assert alice.post(ping_with(zeros(200_000 - 6).encode())).status == 200
    for count in 200_000 - 5, 500_000:
        assert "values" in refusal(alice.post(ping_with(zeros(count).encode())))


def test_json_objects_in_a_message(alice):
    def ping(count):
        return alice.post(ping_with(b"[%s]" % b",".join([b"{}"] * count)))

    assert ping(20_000 - 2).status == 200
    assert "20000 objects" in refusal(ping(20_000 - 1))


def test_an_object_with_all_the_keys_that_fit_is_not_searched_once_for_each(alice):
    keys = b",".join(b'"%d":0' % number for number in range(100_000))
    assert alice.post(ping_with(b"{%s}" % keys)).status == 200
    assert "repeats" in refusal(alice.post(ping_with(b'{%s,"0":0}' % keys)))
    body, headers = encode_request("tools/call", {"name": "get_dashboard_info", "arguments": {
        "request": {"identifier": "sales", "include_filter_values": True,
                    "filter_state": {"dataMask": "HERE"}}}})
    masks = b",".join(b'"%d":{}' % number for number in range(19_900))
    assert alice.post(body.replace(b'"HERE"', b"{%s}" % masks), headers).result["content"]


@pytest.mark.parametrize("count, fits", [
    (2_000_000 - 2, True), *((count, False) for count in TOO_MANY_VALUES)])
def test_json_values_in_a_dashboards_metadata(builder, alice, count, fits):
    dashboard = builder.dashboard()
    builder.sql("""UPDATE dashboards SET json_metadata = '{"x":[0' || repeat(',0', %s) || ']}'"""
                " WHERE id = %s", count - 1, dashboard)
    result = alice.discover(dashboard)
    builder.sql("UPDATE dashboards SET json_metadata = '' WHERE id = %s", dashboard)
    assert result.value["native_filters"] == [] if fits else "values" in result.error


def test_messages_in_a_batch(alice):
    def batch(count):
        return alice.post(b"[%s]" % b",".join(PING.replace(b"1", b"%d" % number)
                                              for number in range(count)))

    assert len(batch(32).json) == 32
    for count in 33, 20_000:
        assert "batch" in refusal(batch(count))


def test_values_selected_above_a_filter(alice, board):
    for count, expected in (10_000, listing("a")), (10_001, STATE_INVALID), (
            190_000, STATE_INVALID):
        state = selecting({"n": [1] * count})
        assert alice.dropdown(board, ask("v"), filter_state=state) == expected


def test_url_parameters(alice, board):
    for count, expected in (1000, listing("a")), (1001, STATE_INVALID), (60_000, STATE_INVALID):
        state = {"urlParams": [[str(number), ""] for number in range(count)]}
        assert alice.dropdown(board, ask("v"), filter_state=state) == expected


def test_the_scope_header(alice, board):
    def under(header):
        alice.headers[SCOPE_HEADER] = header
        return alice.dashboard(board)

    text = json.dumps({"version": 1, "dashboard_id": board}).encode()
    assert under(pack_scope(text.ljust(MIB))).value["id"] == board
    for size in MIB + 1, 45 * MIB:
        assert "1 MiB" in under(pack_scope(text.ljust(size))).error
    assert "65,536" not in under("A" * 65_536).error
    assert "65,536" in under("A" * 65_540).error


def test_the_state_of_a_new_permalink(builder, alice):
    dashboard = builder.dashboard(definition("region", 1))

    def apply(count):
        values = [f"{number:0500}" for number in range(count)]
        return json.loads(alice.call("apply_dashboard_filters", request={
            "dashboard_id": dashboard,
            "filters": [{"filter_name_or_id": "Region", "values": values}]}).text)

    assert apply(150)["permalink_key"]
    for count in 270, 1000:
        assert "256 KiB" in apply(count)["error"]


def values_of(builder, client, dataset, **saved):
    return client.dropdown(builder.dashboard(definition("v", dataset, **saved)), ask("v"))


def test_tokens_in_a_filters_own_sql(builder, alice):
    dataset = builder.dataset({"v": "TEXT"}, sql="SELECT 'a' AS v")
    for tokens, expected in (4999, listing("a")), (5001, NOT_EXECUTED), (500_001, NOT_EXECUTED):
        sql = "1 IN (1" + ",1" * ((tokens - 5) // 2) + ")"
        assert values_of(builder, alice, dataset, adhoc_filters=[
            {"expressionType": "SQL", "clause": "WHERE", "sqlExpression": sql}]) == expected


def test_nested_datasets(builder, alice):
    def reading(inner, times=1):
        return builder.dataset({"v": "TEXT"}, sql=" UNION ".join(
            [f"SELECT v FROM {{{{ dataset({number}) }}}}" for number in inner] * times))

    leaves = [builder.dataset({"v": "TEXT"}, sql="SELECT 'a' AS v") for _ in range(33)]
    assert values_of(builder, alice, reading(leaves[:32])) == listing("a")
    assert values_of(builder, alice, reading(leaves)) == NOT_EXECUTED
    chain = leaves[:1]
    for _ in range(5):
        chain.append(reading(chain[-1:]))
    assert values_of(builder, alice, chain[4]) == listing("a")
    assert values_of(builder, alice, chain[5]) == NOT_EXECUTED

    # Few calls, but each level would repeat the one below two hundred times.
    swelling = leaves[0]
    for _ in range(4):
        swelling = reading([swelling], 200)
    assert values_of(builder, alice, swelling) == NOT_EXECUTED


@pytest.mark.parametrize("jinja, cause", [
    ("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "too long"),
    ("{% for a in range(99999) %}{{ ' ' * 99999 }}{% endfor %}", "output is longer"),
    ("{{ (' ' * row_limit ** 3) | length }}", "too much memory"),
], ids=["time", "output", "memory"])
def test_rendering_a_template(builder, capped, alice, jinja, cause):
    dataset = builder.dataset({"v": "TEXT"}, sql=jinja + "SELECT 'a' AS v")
    assert values_of(builder, alice, dataset) == NOT_EXECUTED
    assert cause in capped.server.log
