"""A real Trino reads the fixture's warehouse, and facetd queries it with no Superset to help."""

import json
import uuid
from functools import partial

import pytest

from support.awkward_values import CHECKS, AwkwardValues, load_into_postgres
from support.certificates import self_signed
from support.client import ask, encode_request, listing, selecting, unavailable, unsupported
from support.facetd import Daemon, run, write_config
from support.numbers import CHART_DATA, axis, chart_data, make_chart, query, sql_filter, where
from support.process import wait_for
from support.recordings import DROPDOWNS, VALUES_KEPT, complete, recorded
from support.sampling import IS_FULL, count, query_traits, sample
from support.spellings import MIXED_SQL, MIXED_TERMS, MIXED_TYPES, SEARCHES, WORDS_SQL, matches
from support.fixture_builder import Builder, definition
from support.trino import LOGIN, PASSWORD, Trino
from support.warehouses import answer_to, connect

pytestmark = pytest.mark.only_in_full

ALONE = {"url": None}
FAILED, NOT_EXECUTED = unavailable("query_failed"), unavailable("query_not_executed")
CANCELLED = [("FAILED", "USER_CANCELED")]

SALES = [case for case in DROPDOWNS if case["name"].startswith("sales/")
         and case.get("denied_at") not in ("login", "dashboard")]

DEPARTURES = {
    # Trino reads an enum as text: in the alphabet's order, where PostgreSQL has the enum's.
    "sales/channel-enum": listing(*sorted(recorded("sales/channel-enum")["values"])),
    "sales/channel-enum-rls": listing(*sorted(recorded("sales/channel-enum-rls")["values"])),
    # Trino hands the label to PostgreSQL, which rejects it as it did for Superset.
    "sales/enum-parent-unknown-label": FAILED,
    # These are refused on any engine.
    "sales/time-parent-reversed": NOT_EXECUTED,
    "sales/time-parent-nonsense": NOT_EXECUTED,
    "sales/integer-parent-not-a-number": unavailable("state_invalid"),
    "sales/date-target": unsupported("unsupported_target"),
}


@pytest.fixture(scope="module")
def trino(cluster, tmp_path_factory):
    with Trino(tmp_path_factory.mktemp("trino"), cluster.warehouse) as running:
        yield running


@pytest.fixture(scope="module")
def moved(cluster, trino):
    metadata = cluster.metadata()
    trino.move(metadata)
    with metadata.session() as cursor:
        yield Builder(metadata, cursor)


@pytest.fixture(scope="module")
def facetd(moved, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), moved.metadata,
                             superset=ALONE)) as running:
        yield running


def traits(case):
    return query_traits(case) | ({case["name"]} & DEPARTURES.keys())


@pytest.mark.parametrize("case", sample(SALES, traits), ids=lambda case: case["name"])
def test_the_sales_dashboard_gives_its_recorded_values(facetd, case):
    if case["name"] in DEPARTURES:
        expected = DEPARTURES[case["name"]]
    elif case["outcome"] == "denied":
        expected = unavailable("permission_denied")
    elif case["total"] > VALUES_KEPT:
        expected = "truncated", "row_limit", case["values"]
    else:
        expected = listing(*case["values"])
    assert answer_to(facetd, case) == expected, facetd.server.log


@pytest.mark.parametrize("name", ["operations/filter-values", "operations/url-param-quote"])
def test_templates_are_rendered(facetd, name):
    assert answer_to(facetd, recorded(name)) == complete(name), facetd.server.log


@pytest.mark.parametrize("name", [f"chart-{number}/emma/alone" for number in (3, 5, 6, 7, 8)])
def test_a_chart_gives_its_recorded_rows(facetd, name):
    [case] = [case for case in CHART_DATA if case["name"] == name]
    assert chart_data(facetd.client("emma"), case["chart"]).value["data"] == case["rows"]


def test_a_series_limit_and_a_time_shift(facetd, moved):
    dataset = moved.dataset(
        {"day": "DATE", "item": "VARCHAR", "units": "INTEGER"}, metrics={"sold": "sum(units)"},
        sql="""SELECT * FROM (VALUES (DATE '2023-01-10', 'hat', 9), (DATE '2023-02-10', 'cap', 2),
            (DATE '2024-01-10', 'hat', 30), (DATE '2024-02-10', 'hat', 40),
            (DATE '2024-02-10', 'cap', 5)) AS v (day, item, units)""")
    chart = make_chart(moved, {
        "columns": [axis("day", "P1M"), "item"], "metrics": ["sold"], "orderby": [["sold", True]],
        "filters": [where("day", "TEMPORAL_RANGE", "2024-01-01 : 2025-01-01")],
        "series_columns": ["item"], "series_limit": 1, "time_offsets": ["1 year ago"]},
        dataset=dataset)
    assert chart_data(facetd.client("admin"), chart).value["data"] == [
        {"day": 1704067200000, "item": "hat", "sold": 30, "sold__1 year ago": 9},
        {"day": 1706745600000, "item": "hat", "sold": 40, "sold__1 year ago": None}]


def test_a_search_folds_as_on_postgres(facetd, moved):
    dashboard = moved.dashboard(definition("v", moved.dataset({"v": "VARCHAR"}, sql=WORDS_SQL)))
    alice = facetd.client("alice")
    assert [(search, alice.all_values(dashboard, "v", search=search))
            for search, _ in SEARCHES] == SEARCHES


def test_pages_and_words_need_no_superset(facetd):
    alice = facetd.client("alice")
    assert alice.all_values("sales", "city", limit=9) == alice.all_values("sales", "city")
    assert alice.all_values("sales", "product", limit=5) == alice.all_values("sales", "product")
    answer = alice.resolve("sales", ("cayenne", "city"), ("2024", "period"),
                           filter_state=selecting({"region": ["Africa"]})).value
    assert [one["to"] for one in answer["changes"]] == [["Latin America"]]


def test_columns_are_searched_together_as_on_postgres(facetd, moved, trino):
    dataset = moved.dataset(MIXED_TYPES, sql=MIXED_SQL)
    dashboard = moved.dashboard(*(definition(name, dataset) for name in MIXED_TYPES))
    for terms in ["7", "2.5"], ["True", "Santaigo"]:
        assert matches(facetd.client("alice").resolve(dashboard, *terms)) == [
            MIXED_TERMS[term] for term in terms]
    assert trino.queries("GROUPING SETS") == [("FINISHED", None)] * 3


def test_a_callers_filters_narrow_a_query(facetd):
    assert chart_data(facetd.client("emma"), 2, extra_form_data=sql_filter("region LIKE 'Af%'")
                      ).value["data"] == [{"region": "Africa", "total_revenue": 939528.2}]
    assert query(facetd.client("admin"), columns=["channel"], order_by=["channel"], filters=[
        where("channel", "NOT ILIKE", "%R%")]).value["data"] == [{"channel": "web"}]


def board(builder, rows, kind, **more):
    """A dashboard whose filter `v` lists these values, and whose `n` their positions."""
    values = ", ".join(f"({n}, {row})" for n, row in enumerate(rows))
    dataset = builder.dataset({"n": "INTEGER", "v": kind},
                              sql=f"SELECT * FROM (VALUES {values}) AS t (n, v)")
    return builder.dashboard(definition("v", dataset),
                             definition("n", dataset, parents="v", **more))


@pytest.mark.parametrize("kind, rows, values", [
    ("VARCHAR", ["''", "' a'", "'%'", "'C:\\new'", "U&'a\\0000\\005C'", "'it''s -- ?'", "'返品🏕'"],
     ["", " a", "%", "C:\\new", "a\0\\", "it's -- ?", "返品🏕"]),
    ("CHAR(3)", ["CHAR 'de '", "CHAR 'eng'"], ["de ", "eng"]),
    ("DOUBLE", ["-1.5e0", "1e-7", "0.30000000000000004e0", "0.9007199254740993e0", "2020e0"],
     [-1.5, 1e-7, 0.30000000000000004, 0.9007199254740993, 2020]),
    ("REAL", ["REAL '0.1'", "REAL '2.7'"], [0.1, 2.7]),
    ("DECIMAL(20, 8)", ["-5.25", "0.00000001", "19.90"], [-5.25, 1e-8, 19.9]),
    ("BIGINT", ["-9007199254740991", "0"], [-9007199254740991, 0]),
    ("BOOLEAN", ["false", "true", "NULL"], [False, True, None]),
])
def test_each_value_is_listed_exactly_and_selects_its_own_row(facetd, moved, kind, rows, values):
    dashboard, alice = board(moved, rows, kind), facetd.client("alice")
    assert alice.dropdown(dashboard, ask("v")) == listing(*values)
    for position, value in enumerate(values):
        assert alice.dropdown(
            dashboard, ask("n"), filter_state=selecting({"v": [value]})) == listing(position)


@pytest.mark.parametrize("kind, rows", [
    ("DOUBLE", ["1e0", "nan()", "infinity()"]),
    ("BIGINT", ["1", "9007199254740993"]),
    ("DECIMAL(24, 23)", ["1", "0.12345678901234567890123"]),
])
def test_a_number_that_json_cannot_carry_is_left_out(facetd, moved, kind, rows):
    assert facetd.client("alice").dropdown(board(moved, rows, kind), ask("v")) == (
        "truncated", "invalid_scalar", [1])


@pytest.fixture(scope="module")
def awkward(cluster, moved):
    return AwkwardValues(moved, partial(load_into_postgres, cluster.warehouse),
                         count(usual=2, full=30))


@pytest.mark.parametrize("check", CHECKS if IS_FULL else [
    "check_selections", "check_probes", "check_searches"])
def test_each_value_stays_itself_and_under_the_row_rule(facetd, awkward, check):
    getattr(awkward, check)(facetd.client("alice"))


def test_a_search_is_literal_and_ignores_case(facetd, moved):
    dashboard = board(moved, ["'100% Wool'", "'100 x'", "'a_b'", "'a-b'", "'it''s'"], "VARCHAR")
    for term, found in {"0% w": "100% Wool", "A_": "a_b", "'": "it's"}.items():
        assert facetd.client("alice").dropdown(dashboard, ask("v", search=term)) == listing(found)


def simple(operator, value=None):
    return {"expressionType": "SIMPLE", "clause": "WHERE", "subject": "v", "operator": operator,
            "comparator": value}


def written(text):
    return {"expressionType": "SQL", "clause": "WHERE", "sqlExpression": text}


MOMENTS = ["TIMESTAMP '2024-03-01 09:29:59.999'", "TIMESTAMP '2024-03-01 09:30:00'"]


@pytest.mark.parametrize("kind, rows, condition, expected", [
    ("VARCHAR", ["'Oslo'", "'Rome'"], simple("ILIKE", "oS%"), listing(0)),
    ("BOOLEAN", ["true", "false", "NULL"], simple("IS FALSE"), listing(1)),
    ("TINYINT", ["TINYINT '1'", "TINYINT '2'"], simple("==", "2"), listing(1)),
    ("TIMESTAMP(3)", MOMENTS, simple("TEMPORAL_RANGE", "2024-03-01T09:30:00 : "), listing(1)),
    ("VARCHAR", ["'Oslo'", "'Rome'"], written("upper(v) = 'ROME' -- )"), listing(1)),
    ("VARCHAR", ["'Oslo'"], written("v IN (SELECT city FROM orders)"), NOT_EXECUTED),
    ("VARCHAR", ["'Oslo'"], written("missing = 1"), FAILED),
])
def test_pre_filters(facetd, moved, kind, rows, condition, expected):
    dashboard = board(moved, rows, kind, adhoc_filters=[condition])
    assert facetd.client("alice").dropdown(dashboard, ask("n")) == expected


def test_sql_that_could_write_is_not_sent(facetd, moved, trino):
    dataset = moved.dataset({"v": "INTEGER"}, sql=(
        "SELECT * FROM TABLE(warehouse.system.query(query => 'SELECT 1 AS v -- passed on'))"))
    dashboard = moved.dashboard(definition("v", dataset))
    assert facetd.client("alice").dropdown(dashboard, ask("v")) == NOT_EXECUTED
    assert trino.queries("passed on") == []


def test_a_result_of_many_pages_comes_whole_and_in_order(facetd, moved, trino):
    """A page holds about a megabyte, and the sort metric makes each row a tenth of that."""
    dataset = moved.dataset(
        {"v": "BIGINT"}, sql="SELECT * FROM UNNEST(sequence(1, 100)) AS t (v)",
        metrics={"bulk": "rpad(CAST(max(1000 - v) AS VARCHAR), 100000, 'x')"})
    dashboard = moved.dashboard(
        definition("v", dataset, sortMetric="bulk", controlValues={"sortAscending": True}))
    assert facetd.client("alice").dropdown(dashboard, ask("v", limit=100)) == listing(
        *range(100, 0, -1))
    [[statement]] = trino.sql(
        "SELECT query FROM system.runtime.queries WHERE query LIKE '%r' || 'pad%'")
    assert len(trino.pages(statement)) > 1


class Stuck:
    """A dropdown whose query runs until Trino is told to stop it."""

    def __init__(self, builder, trino):
        self._trino, self._mark = trino, uuid.uuid4().hex
        self.dashboard = builder.dashboard(definition("v", builder.dataset(
            {"v": "VARCHAR"}, sql=f"SELECT v FROM stuck -- {self._mark}")))

    def start(self, client):
        client.send(*encode_request("tools/call", {"name": "get_dashboard_info", "arguments": {
            "request": {"identifier": self.dashboard, "include_filter_values": True}}}))
        wait_for("the query to run", lambda: self.queries() == [("RUNNING", None)])

    def queries(self):
        return self._trino.queries(self._mark)

    def wait_until_cancelled(self):
        wait_for("the query to be cancelled", lambda: self.queries() == CANCELLED)


@pytest.fixture
def stuck(cluster, moved, trino):
    with cluster.warehouse.session() as cursor:
        cursor.execute("CREATE VIEW stuck AS SELECT pg_advisory_xact_lock_shared(7)::text AS v;"
                       "GRANT SELECT ON stuck TO warehouse_reader; SELECT pg_advisory_lock(7)")
        yield Stuck(moved, trino)
        cursor.execute("SELECT pg_advisory_unlock(7)")
        cursor.execute("DROP VIEW stuck")


def test_a_cancelled_call_leaves_no_query_running(facetd, stuck):
    stuck.start(client := facetd.client("alice"))
    client.close()
    stuck.wait_until_cancelled()


def test_a_post_alone_starts_no_query(trino):
    """So a call that is cancelled before it has learnt of a URI has nothing to cancel."""
    assert "nextUri" in trino.post("SELECT 'never fetched'")
    trino.sql("SELECT 'fetched later'")
    assert trino.queries("fetched later") and not trino.queries("never fetched")


def test_a_call_that_times_out_leaves_no_query_running(moved, stuck, tmp_path):
    with Daemon(write_config(tmp_path, moved.metadata, tools={"call_timeout": 3})) as daemon:
        stuck.start(daemon.client("alice"))
        stuck.wait_until_cancelled()


def test_a_shutdown_leaves_no_query_running(moved, stuck, tmp_path):
    """A shutdown waits for calls until their timeout, and must send the cancel before it exits."""
    with Daemon(write_config(tmp_path, moved.metadata, tools={"call_timeout": 4})) as daemon:
        stuck.start(daemon.client("alice"))
    stuck.wait_until_cancelled()


@pytest.fixture
def session_of(metadata, serve):
    """session_of("emma") is who Trino takes her for, and where and when it takes her to be."""
    with metadata.session() as cursor:
        builder = Builder(metadata, cursor)
        dashboard = builder.dashboard(definition("v", builder.dataset(
            {"v": "VARCHAR"}, catalog="warehouse", schema="finance", sql=(
                "SELECT concat_ws(' ', current_user, current_catalog, current_schema,"
                " current_timezone()) AS v"))))
    daemon = serve(superset=ALONE | {"time_zone": "Asia/Tokyo"}, warehouse={"result_cache": 1})
    return lambda user: daemon.client(user).dropdown(dashboard, ask("v"))


def session(user):
    return listing(f"{user} warehouse finance Asia/Tokyo")


def tls_uri(trino, login=f"{LOGIN}:XXXXXXXXXX@"):
    return f"trino://{login}127.0.0.1:{trino.tls_port}/system/runtime"


def test_tls_and_passwords(metadata, trino, session_of):
    basic = {"auth_method": "basic", "auth_params": {"username": LOGIN, "password": PASSWORD}}
    for uri, settings, expected in [
        (tls_uri(trino), {"password": PASSWORD, "certificate": trino.certificate}, session(LOGIN)),
        (tls_uri(trino, ""), {"secure": basic, "certificate": trino.certificate}, session(LOGIN)),
        (tls_uri(trino), {"password": PASSWORD, "args": {"verify": False}}, session(LOGIN)),
        (tls_uri(trino), {"password": PASSWORD}, FAILED),
        (tls_uri(trino), {"password": PASSWORD, "certificate": self_signed()[0]}, FAILED),
        (tls_uri(trino), {"password": "wrong", "certificate": trino.certificate}, FAILED),
    ]:
        connect(metadata, uri, **settings)
        assert session_of("alice") == expected, json.dumps(settings)


def test_each_user_is_impersonated_if_trino_allows_it(metadata, trino, session_of):
    connect(metadata, tls_uri(trino), password=PASSWORD, certificate=trino.certificate,
            impersonates=True)
    assert session_of("alice") == session("alice")
    assert session_of("emma") == session("emma")
    assert session_of("ravi") == FAILED


def test_check_signs_in(metadata, trino, configure):
    connect(metadata, trino.uri)
    assert 'database "Warehouse": signed in' in run(configure(superset=ALONE), "check").stdout
