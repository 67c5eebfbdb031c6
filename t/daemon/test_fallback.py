"""Superset serves a database that facetd's driver cannot, and each failure names its cause."""

import itertools
import json
import socket
import threading
import time

import pytest

from support.charts import allow_chart_writes
from support.client import ask, listing, selecting, unavailable
from support.facetd import MEASURED, Daemon, write_config
from support.numbers import chart_data, make_chart, query, sql_filter, where
from support.postgres import WAREHOUSE_PASSWORD, Database
from support.process import wait_for
from support.relay import Relay
from support.stand_in import Answer, StandIn
from support.fixture_builder import definition
from support.warehouses import encrypted

NUMBERS = itertools.count()
OURS, THEIRS = listing("facetd"), listing("Superset")
ATTEMPTS = 'facetd_postgres_connects_total{pool="warehouse",outcome="failed"}'


def result(data):
    return Answer(body={"result": [{"colnames": list(data[0]), "coltypes": [1], "data": data,
                                    "indexnames": list(range(len(data))), "error": None}]})


class Place:
    """A database in Superset with one dataset, and a dropdown and a chart on it."""

    def __init__(self, builder, uri, sql="SELECT 'facetd' AS v"):
        self.name = f"place {next(NUMBERS)}"
        database = builder.insert("dbs", database_name=self.name, sqlalchemy_uri=uri, extra="{}",
                                  password=encrypted(
                                      None if "trino" in uri else WAREHOUSE_PASSWORD))
        self.dataset = builder.dataset({"v": "TEXT", "a": "INT", "b": "INT"}, sql=sql,
                                       database_id=database, metrics={"n": "count(*)"})
        self.board = builder.dashboard(definition("v", self.dataset))
        self.chart = make_chart(builder, {"columns": ["v"]}, dataset=self.dataset)

    def dropdown(self, client):
        return client.dropdown(self.board, ask("v"))

    def query(self, client, **request):
        return query(client, self.dataset, columns=["v"], **request)


def at(port, database="warehouse", role="warehouse_reader"):
    return f"postgresql://{role}:XXXXXXXXXX@127.0.0.1:{port}/{database}"


@pytest.fixture(scope="module")
def stand_in():
    with StandIn() as server:
        yield server


@pytest.fixture
def superset(stand_in):
    stand_in.gives(result([{"v": "Superset"}]))
    return stand_in


@pytest.fixture(scope="module")
def daemon(stand_in, builder, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), builder.metadata, server=MEASURED,
                             superset={"url": stand_in.url},
                             warehouse={"result_cache": 0})) as running:
        yield running


@pytest.fixture
def admin(daemon, superset):
    return daemon.client("admin")


def assert_superset_serves(place, client):
    assert place.dropdown(client) == THEIRS
    assert client.all_values(place.board, "v") == ["Superset"]
    assert '"Superset"' in client.resolve(place.board, "superset").text
    assert place.query(client).value["data"] == [{"v": "Superset"}]
    assert chart_data(client, place.chart).value["data"] == [{"v": "Superset"}]


def test_a_sound_database_is_not_left_to_superset(builder, cluster, admin, superset):
    assert Place(builder, at(cluster.port)).dropdown(admin) == OURS
    assert superset.requests == []


@pytest.mark.parametrize("uri", [
    lambda port, closed: at(closed),
    lambda port, closed: at(port, role="not_from_this_host"),
    lambda port, closed: at(port) + "?sslmode=require",
    lambda port, closed: at(port) + "?options=-cstandard_conforming_strings%3Doff",
    lambda port, closed: f"trino://superset@127.0.0.1:{closed}/warehouse",
], ids=["unreachable", "login", "TLS", "old strings", "Trino"])
def test_superset_serves_a_database_that_facetd_cannot_enter(
        builder, cluster, admin, closed_port, uri):
    assert_superset_serves(Place(builder, uri(cluster.port, closed_port)), admin)


@pytest.mark.parametrize("change", [
    "REVOKE EXECUTE ON FUNCTION set_config FROM PUBLIC",
    "ALTER FUNCTION current_setting(text, boolean) RENAME TO came_in_9_6",
    'ALTER FUNCTION concat("any") RENAME TO not_in_this_fork'])
def test_superset_serves_a_server_that_lacks_what_facetd_uses(builder, cluster, admin, change):
    database = Database(cluster, f"lacking_{next(NUMBERS)}")
    cluster.admin.sql(f"CREATE DATABASE {database.name}")
    database.sql(change)
    place = Place(builder, at(cluster.port, database.name))
    assert place.dropdown(admin) == THEIRS
    assert admin.all_values(place.board, "v") == ["Superset"]
    assert place.query(admin).value["data"] == [
        {"v": "facetd" if "concat" in change else "Superset"}]
    database.drop()


@pytest.mark.parametrize("sql, expected", [
    ("SELECT 'x' AS v WHERE 1_000 > 0xFF", THEIRS),
    ("SELECT 'x' AS v WHERE 1_000 > {{ 1 + 1 }}", THEIRS),
    ("SELECT 'it\\'s' AS v", THEIRS),
    ("SELECT 'x' AS v QUALIFY true", THEIRS),
    ("SELECT {{ 'ts_stat(v)' }} AS v WHERE 1_000 > 0", unavailable("query_not_executed")),
    ("SELECT 'unclosed AS v", unavailable("query_not_executed"))])
def test_superset_runs_stored_sql_that_is_newer_than_the_parser(
        builder, cluster, admin, superset, sql, expected):
    assert Place(builder, at(cluster.port), sql).dropdown(admin) == expected


@pytest.mark.parametrize("value, is_sent", [("it's a\\b", True), ("a\\", False), ("\\' --", False)])
def test_superset_gets_no_value_that_would_end_its_clickhouse_string(
        builder, admin, superset, closed_port, value, is_sent):
    place = Place(builder, f"clickhousedb://superset@127.0.0.1:{closed_port}/default")
    board = builder.dashboard(definition("v", place.dataset),
                              definition("a", place.dataset, parents="v"))
    superset.gives(result([{"a": 1}]))
    assert admin.dropdown(board, ask("a"), filter_state=selecting({"v": [value]})) == (
        listing(1) if is_sent else unavailable("query_failed"))
    place.query(admin, filters=[where("v", "==", value)])
    assert sum(json.dumps(value).encode() in body
               for _, _, body in superset.requests) == 2 * is_sent


def test_a_listed_database_goes_to_superset_alone(builder, cluster, serve, superset):
    listed, other = Place(builder, at(cluster.port)), Place(builder, at(cluster.port))
    admin = serve(superset={"url": superset.url},
                  warehouse={"through_superset": listed.name}).client("admin")
    assert_superset_serves(listed, admin)
    assert other.dropdown(admin) == OURS


class Stalled(Relay):
    """The kernel takes its connections, and nobody reads them until `going` is set."""

    def __init__(self, target):
        super().__init__(target)
        self.going = threading.Event()

    def _serve(self):
        self.going.wait()
        super()._serve()

    def __exit__(self, *_):
        self.going.set()
        super().__exit__()


@pytest.mark.slow
def test_one_call_waits_for_a_silent_host_and_it_is_used_again_once_it_answers(
        builder, cluster, serve, superset):
    daemon = serve(server=MEASURED, superset={"url": superset.url}, tools={"call_timeout": 4},
                   warehouse={"result_cache": 0})
    admin = daemon.client("admin")
    with Stalled(cluster.port) as host:
        place = Place(builder, at(host.port) + "?connect_timeout=600")
        assert_superset_serves(place, admin)
        assert daemon.figures()[ATTEMPTS] == 1
        host.going.set()
        wait_for("the host to be used", lambda: place.dropdown(admin) == OURS)


def test_a_silent_trino_leaves_the_call_its_time(builder, serve, superset):
    admin = serve(superset={"url": superset.url}, tools={"call_timeout": 3}).client("admin")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        uri = f"trino://superset@127.0.0.1:{silent.getsockname()[1]}/warehouse"
        assert_superset_serves(Place(builder, uri), admin)


@pytest.mark.parametrize("sql", [
    "v IN (SELECT 'x')", "query_to_xml('', true, true, '') IS NULL", "1_0 > 0",
    "v = 'a\\' || ') OR query_to_xml(--'"])
def test_a_callers_sql_is_inspected_before_it_falls_back(builder, admin, superset, closed_port,
                                                         sql):
    place = Place(builder, at(closed_port))
    assert chart_data(admin, place.chart, extra_form_data=sql_filter(sql)).is_error
    assert superset.requests == []
    assert not chart_data(admin, place.chart, extra_form_data=sql_filter("v = 'a'")).is_error


@pytest.mark.parametrize("sql, words", [
    ("SELECT v FROM no_such_table", "lacks a table or column"),
    ("SELECT (1 / 0)::text AS v", "Check that each value"),
    ("SELECT pg_cancel_backend(pg_backend_pid())::text AS v FROM generate_series(1, 9)", "stopped"),
    ("SELECT 1) AS v", "saved definitions")])
def test_a_fault_of_the_query_is_named_and_not_tried_again(
        builder, cluster, admin, superset, sql, words):
    place = Place(builder, at(cluster.port), sql)
    assert words in place.query(admin).text and words in chart_data(admin, place.chart).text
    assert superset.requests == []


@pytest.mark.parametrize("settings", [{"url": None}, {}], ids=["no Superset", "Superset down"])
def test_a_database_that_is_down_is_not_blamed_on_the_values(builder, serve, closed_port, settings):
    place, admin = Place(builder, at(closed_port)), serve(superset=settings).client("admin")
    assert place.dropdown(admin) == unavailable("query_failed")
    assert admin.values(place.board, "v").value["reason"] == "query_failed"
    for failure in place.query(admin), chart_data(admin, place.chart):
        assert failure.error_type == "DatabaseError"
        assert "database cannot be reached" in failure.text and "127.0.0.1" not in failure.text


def test_a_database_that_is_down_is_not_blamed_on_a_new_chart(metadata, serve, closed_port):
    allow_chart_writes(metadata)
    metadata.sql("UPDATE dbs SET sqlalchemy_uri = %s WHERE id = 1", at(closed_port))
    failure = serve(superset={"url": None}).client("admin").call("generate_chart", request={
        "dataset_id": 1, "config": {"chart_type": "table", "columns": [{"name": "region"}]}})
    assert "database cannot be reached" in failure.text and "compile" not in failure.text


@pytest.mark.parametrize("answer, words", [
    (Answer(400, {"message": 'Error: connection to server at "h" failed: Connection refused'}),
     "database cannot be reached"),
    (Answer(500, {"message": "Fatal error"}), "failed in Superset"),
    (Answer(504), "did not answer in time"),
    (Answer(200, b"[" + b"0," * 2_000_000 + b"0]"), "too large"),
], ids=["database down", "error", "slow", "too large"])
def test_a_failure_in_superset_is_named(builder, admin, superset, answer, words):
    superset.gives(answer)
    assert words in Place(builder, "sqlite://").query(admin).text


def test_an_unknown_label_of_an_enum_is_named(builder, cluster, admin):
    place = Place(builder, at(cluster.port), "SELECT 'web'::sales_channel AS v")
    failure = place.query(admin, filters=[where("v", "IN", ["web", "phone"])])
    assert failure.error_type == "ValidationError"
    assert r'\"phone\" is not one of the labels of the column \"v\"' in failure.text


def test_a_value_of_the_data_is_not_quoted(builder, cluster, admin):
    place = Place(builder, at(cluster.port), "SELECT 'secret'::text::sales_channel::text AS v")
    failure = place.query(admin, filters=[where("v", "==", "web")])
    assert failure.error_type == "DatabaseError" and "secret" not in failure.text


def test_superset_may_answer_with_as_many_rows_as_its_limit(builder, admin, superset):
    superset.gives(result([{"v": "x", "a": n, "b": n} for n in range(100_000)]))
    place = Place(builder, "sqlite://")
    chart = make_chart(builder, {"columns": ["v", "a", "b"], "row_limit": 100_000},
                       dataset=place.dataset)
    assert chart_data(admin, chart).value["total_rows"] == 100_000


def test_trino_may_send_as_many_rows_in_one_page(builder, admin):
    with StandIn() as trino:
        trino.gives(Answer(body={"id": "q", "columns": 3 * [{"type": "integer"}],
                                 "data": [[n, n, n] for n in range(100_000)]}))
        place = Place(builder, f"trino://superset@127.0.0.1:{trino.server_port}/warehouse")
        chart = make_chart(builder, {"columns": ["v", "a", "b"], "row_limit": 100_000},
                           dataset=place.dataset)
        assert chart_data(admin, chart).value["total_rows"] == 100_000


def test_trino_is_left_to_superset_without_the_name_of_a_zone(builder, serve, superset):
    admin = serve(superset={"url": superset.url, "time_zone": None}).client("admin")
    with StandIn() as trino:
        trino.gives(Answer(500))
        place = Place(builder, f"trino://superset@127.0.0.1:{trino.server_port}/warehouse")
        assert place.dropdown(admin) == THEIRS
        assert trino.requests == []


@pytest.mark.slow
def test_a_change_to_the_warehouses_role_binds_connections_in_use(builder, cluster, serve):
    admin = serve(superset={"url": None}, warehouse={"result_cache": 0}).client("admin")
    places = {}
    for role in "tenant", "barred":
        cluster.admin.sql(f"CREATE ROLE {role} LOGIN PASSWORD %s;"
                          f"ALTER ROLE {role} SET app.tenant = 'old'", WAREHOUSE_PASSWORD)
        places[role] = Place(builder, at(cluster.port, role=role),
                             "SELECT current_setting('app.tenant') AS v")
        assert places[role].dropdown(admin) == listing("old")
    cluster.admin.sql("ALTER ROLE tenant SET app.tenant = 'new'; ALTER ROLE barred NOLOGIN")

    # The server's clock tells how old a session was when it last served.
    ages = []

    def renewed():
        time.sleep(0.25)
        ages.extend(age for age, in cluster.admin.sql(
            "SELECT extract(epoch FROM query_start - backend_start) FROM pg_stat_activity"
            " WHERE usename IN ('tenant', 'barred') AND query_start IS NOT NULL"))
        return [place.dropdown(admin) for place in places.values()] == [
            listing("new"), unavailable("query_failed")]

    wait_for("new connections", renewed)
    assert max(ages) < 10
