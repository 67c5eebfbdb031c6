"""Users, TLS, settings, late errors and cancellation on a real server's HTTP interface.

Debian's server is too old for facetd's SQL. So a relay passes on each request's URL and login as
they are, but puts the test's statement in the place of the dropdown's.
"""

import json
import threading
from contextlib import closing, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from support.clickhouse import LOGIN, PASSWORD, OldClickHouse
from support.client import ask, encode_request, listing, unavailable
from support.facetd import Daemon, write_config
from support.fixture_builder import Builder, definition
from support.process import PATIENCE, wait_for
from support.warehouses import encrypted

FAILED, NOT_EXECUTED = unavailable("query_failed"), unavailable("query_not_executed")
POSITIONS = "enable_positional_arguments"
TUNING = {"max_execution_time", "output_format_json_quote_denormals"}
SETTING = "SELECT value FROM system.settings WHERE name = '{}'".format


class Relay(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        path, is_profile = self.path, POSITIONS in body
        options = dict(parse_qsl(urlsplit(path).query))
        if "query_id" in options:
            self.server.sent.append(options)
            if self.server.refused & options.keys():
                return self.answer(500, b"Code: 452. DB::Exception: Setting should not be changed")
            body = f"{self.server.statement} {body.splitlines()[-1]}"
            if self.server.streams:
                path = path.replace("&wait_end_of_query=1", "")
        with closing(HTTPConnection("127.0.0.1", self.server.target, timeout=PATIENCE)) as server:
            server.request("POST", path, body, {"Authorization": self.headers["Authorization"]})
            response = server.getresponse()
            text = response.read()
        if is_profile and response.status == 200:
            page = json.loads(text)
            text = json.dumps(page | {"data": page["data"] + [[POSITIONS, "1"]]}).encode()
        self.answer(response.status, text)

    def answer(self, status, text):
        self.server.statuses.append(status)
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(text)))
            self.end_headers()
            self.wfile.write(text)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    with OldClickHouse(tmp_path_factory.mktemp("clickhouse")) as running:
        yield running


@pytest.fixture(scope="module")
def builder(cluster):
    copy = cluster.metadata()
    with copy.session() as cursor:
        yield Builder(copy, cursor)


@pytest.fixture(scope="module")
def daemon(builder, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), builder.metadata,
                             superset={"url": None})) as running:
        yield running


@pytest.fixture
def relay(old):
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        server.target, server.sent, server.statuses = old.port, [], []
        server.refused, server.streams = set(), False
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def board_at(builder, port, user=LOGIN, password=PASSWORD, scheme="clickhousedb", options=""):
    uri = f"{scheme}://{user}:XXXXXXXXXX@127.0.0.1:{port}/default{options}"
    [(count,)] = builder.sql("SELECT count(*) FROM dbs")
    database = builder.insert("dbs", database_name=f"place {count}", sqlalchemy_uri=uri,
                              extra=json.dumps({"place": count}), password=encrypted(password))
    return builder.dashboard(definition("v", builder.dataset(
        {"v": "String"}, sql="SELECT 'a' AS v", database_id=database)))


@pytest.fixture
def answer(builder, daemon, relay):
    def run(statement, **login):
        relay.statement = statement
        return daemon.client("admin").dropdown(board_at(builder, relay.server_port, **login),
                                               ask("v"))
    return run


@pytest.mark.parametrize("user, scheme, level, sent", [
    (LOGIN, "clickhousedb", "1", {"readonly", *TUNING}),
    (LOGIN, "clickhouse+http", "1", {"readonly", *TUNING}),
    ("reader", "clickhousedb", "1", set()),
    ("tuner", "clickhousedb", "2", TUNING)])
def test_each_user_is_read_only_and_gets_the_settings_that_it_may_set(answer, relay, user, scheme,
                                                                      level, sent):
    assert answer(SETTING("readonly"), user=user, scheme=scheme) == listing(level)
    [options] = relay.sent
    assert options.keys() - {"query_id", "wait_end_of_query", "database"} == sent


def test_a_constraint_on_a_setting_leaves_the_query_read_only(answer, relay):
    relay.refused = {"max_execution_time"}
    assert answer(SETTING("readonly")) == listing("1")
    assert len(relay.sent) == 2


def test_a_wrong_password_fails_and_stays_out_of_the_log(answer, daemon):
    assert answer("SELECT 'a'", password="not-the-one") == FAILED
    wait_for("the cause", lambda: "does not accept the user or the password" in daemon.server.log)
    assert "not-the-one" not in daemon.server.log


def test_rows_before_an_error_are_no_answer(answer, relay, daemon):
    """The server sends its status once it has a megabyte of rows."""
    relay.streams = True
    assert answer("SELECT toString(intDiv(1, 300000 - number)) FROM system.numbers"
                  " LIMIT 400000") == FAILED
    assert relay.statuses == [200, 200]
    wait_for("the cause", lambda: "Division by zero" in daemon.server.log)


@pytest.mark.parametrize("stored, expected", [
    ("EFBFBD", listing("\ufffd")), ("FF", NOT_EXECUTED)])
def test_bytes_that_are_not_utf8_are_not_listed_as_other_text(answer, stored, expected):
    assert answer(f"SELECT unhex('{stored}')") == expected


@pytest.mark.parametrize("user", [LOGIN, "reader"])
def test_a_cancelled_call_leaves_no_query_running(builder, daemon, relay, old, user):
    relay.statement = "SELECT sum(sleep(0.1)) AS endless FROM system.numbers"
    client, board = daemon.client("admin"), board_at(builder, relay.server_port, user)
    client.send(*encode_request("tools/call", {"name": "get_dashboard_info", "arguments": {
        "request": {"identifier": board, "include_filter_values": True}}}))
    wait_for("the query to run", lambda: old.running("AS endless"))
    client.close()
    wait_for("the query to end", lambda: not old.running("AS endless"))
    wait_for("its cancellation", lambda: sorted(relay.statuses) == [200, 200, 500])


@pytest.mark.parametrize("scheme, options, expected", [
    ("clickhousedb", "?secure=true&verify=false", NOT_EXECUTED),
    ("clickhouse", "?protocol=https&verify=False", NOT_EXECUTED),
    ("clickhousedb", "?secure=true", FAILED), ("clickhouse", "?protocol=https", FAILED)])
def test_a_certificate_is_checked_unless_the_uri_says_not_to(builder, daemon, old, scheme, options,
                                                             expected):
    """Without the relay, a server that answers is found to be too old."""
    before = len(daemon.server.log)
    board = board_at(builder, old.tls_port, scheme=scheme, options=options)
    assert daemon.client("admin").dropdown(board, ask("v")) == expected
    cause = "certificate" if expected == FAILED else f"lacks {POSITIONS}"
    wait_for("the cause", lambda: cause in daemon.server.log[before:])
