"""facetd queries the current ClickHouse engine with no Superset to help, and a live one judges."""

import uuid

import pytest

from daemon import test_recordings as recordings
from support.client import ask, encode_request, listing, selecting, unavailable
from support.facetd import Daemon, run, write_config
from support.fixture_builder import definition
from support.numbers import axis, chart_data, make_chart, where
from support.process import wait_for
from support.recordings import DROPDOWNS, VALUES_KEPT, complete, recorded
from support.sampling import query_traits, sample
from support.spellings import MIXED_SQL, MIXED_TERMS, MIXED_TYPES, SEARCHES, WORDS, matches
from support.warehouses import Column, Table, answer_to, moving_back

ALONE = {"url": None}
FAILED, NOT_EXECUTED = unavailable("query_failed"), unavailable("query_not_executed")

CASES = [case for case in DROPDOWNS if case["name"].startswith(("sales/", "support/"))
         and case.get("denied_at") != "login"]

# Superset misses the rows that hold these selections: it leaves a backslash bare, and compares a
# Decimal with a Float64. facetd owes what it gives on PostgreSQL.
MISSED_BY_SUPERSET = {"support/queue-by-tag-backslashes", "support/queue-by-numeric"}
# As on any engine, facetd refuses these or leaves out a number that JSON cannot carry.
SAME_AS_ON_POSTGRES = recordings.REFUSED_BY_TAG.keys() - {"uuid_target"} | {"unsafe_number"}
# Superset answers these in one way on PostgreSQL and in another here.
ENGINE_MATTERS = {"sales/region-as-cathy", "sales/enum-parent-unknown-label", "support/weight",
                  "support/device", "support/queue-by-two-reals", "support/tag-rls-subquery",
                  "support/score"}


@pytest.fixture(scope="module")
def moved(site, clickhouse, workshop):
    with moving_back(site):
        clickhouse.move(site)
        yield workshop


@pytest.fixture(scope="module")
def facetd(moved, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), moved.metadata,
                             superset=ALONE)) as running:
        yield running


def owed(case, theirs, site):
    if theirs["outcome"] == "denied":
        return unavailable("permission_denied")
    if theirs["outcome"] == "error" and "received ClickHouse error code 60" in theirs["error"]:
        return FAILED
    if (case["name"] in MISSED_BY_SUPERSET or SAME_AS_ON_POSTGRES & set(case["tags"])
            or theirs["outcome"] == case["outcome"] == "error"):
        with site.session() as cursor:
            return recordings.expectation(case, cursor, site.cluster.warehouse)
    if theirs["total"] > VALUES_KEPT:
        return "truncated", "row_limit", theirs["values"]
    return listing(*theirs["values"])


def traits(case):
    return query_traits(case) | {case["name"]} & (MISSED_BY_SUPERSET | ENGINE_MATTERS)


@pytest.mark.parametrize("case", sample(CASES, traits), ids=lambda case: case["name"])
def test_a_dropdown_is_supersets(facetd, browser, site, case):
    theirs = browser.dropdown(case)
    if theirs.get("denied_at") == "dashboard":
        assert recordings.call(facetd, case).is_error
    elif recordings.is_large(case):
        recordings.test_a_large_list_is_the_longest_start_that_fits(facetd, case | theirs)
    else:
        got, expected = answer_to(facetd, case), owed(case, theirs, site)
        assert (got, recordings.booleans(got[2])) == (expected, recordings.booleans(expected[2]))


@pytest.mark.parametrize("name", ["operations/filter-values", "operations/url-param-quote"])
def test_templates_are_rendered(facetd, name):
    assert answer_to(facetd, recorded(name)) == complete(name)


def rows_in_superset(browser, user, chart):
    status, reply = browser.ask(user, "GET", f"chart/{chart}/data/")
    assert status == 200, reply
    return reply["result"][0]["data"]


@pytest.mark.parametrize("chart", [3, 5, 6, 7, 8])
def test_a_chart_has_supersets_rows(facetd, browser, chart):
    rows = rows_in_superset(browser, "emma", chart)
    assert rows and chart_data(facetd.client("emma"), chart).value["data"] == rows


# As on any engine, a grain of several minutes is left to Superset.
GRAINS = ["PT1M", "PT1H", "P1D", "P1W", "P1M", "P3M", "P1Y"]


@pytest.mark.parametrize("column", ["shipped_at", "order_date"])
@pytest.mark.parametrize("grain", GRAINS)
def test_a_time_grain_has_supersets_rows(facetd, moved, browser, grain, column):
    chart = make_chart(moved, {
        "columns": [axis(column, grain)], "metrics": ["count"],
        "filters": [where(column, "TEMPORAL_RANGE", "2024-03-30T12:00:00 : 2024-04-03")]})
    rows = rows_in_superset(browser, "admin", chart)
    assert rows and sorted(chart_data(facetd.client("admin"), chart).value["data"], key=str
                           ) == sorted(rows, key=str)


def test_a_search_folds_as_on_postgres(facetd, moved, clickhouse):
    clickhouse.load(Table("public", "words", [Column("v", "text", [])], list(zip(WORDS))))
    dashboard = moved.dashboard(definition("v", moved.dataset({"v": "String"}, table_name="words")))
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


def test_terms_are_found_among_columns_as_on_postgres(facetd, moved, clickhouse, cluster):
    kinds = dict.fromkeys(MIXED_TYPES, "text") | {
        "n": "integer", "x": "numeric(4,2)", "flag": "boolean", "day": "date"}
    clickhouse.load(Table("public", "mixed", [Column(*one, []) for one in kinds.items()],
                          cluster.warehouse.sql(MIXED_SQL)))
    dataset = moved.dataset({name: kind for kind, _, table, name in clickhouse.columns()
                             if table == "mixed"}, table_name="mixed")
    dashboard = moved.dashboard(*(definition(name, dataset) for name in MIXED_TYPES))
    for terms in ["7", "2.5"], ["True", "Santaigo"], ["Lima", "O'Higgins", "<NULL>"]:
        assert matches(facetd.client("alice").resolve(dashboard, *terms)) == [
            MIXED_TERMS[term] for term in terms]


def board(builder, kind, rows):
    """A dashboard whose filter `v` lists these values, and whose `n` their positions."""
    dataset = builder.dataset({"n": "Int32", "v": kind}, sql=" UNION ALL ".join(
        f"SELECT {n} AS n, CAST({row} AS {kind}) AS v" for n, row in enumerate(rows)))
    return builder.dashboard(definition("v", dataset), definition("n", dataset, parents="v"))


@pytest.mark.parametrize("kind, rows, values", [
    ("String", ["''", "' a'", "'%'", r"'C:\\new'", r"'\\N'", r"'a\0\tb'", "'it''s {p:String}'"],
     ["", " a", "%", "C:\\new", "\\N", "a\0\tb", "it's {p:String}"]),
    ("Enum8('z' = 1, 'a' = 2)", ["'z'", "'a'"], ["z", "a"]),
    ("Float64", ["-1.5", "1e-7", "0.30000000000000004"], [-1.5, 1e-7, 0.30000000000000004]),
    ("Nullable(Float64)", ["-1.5", "0.1", "NULL"], [-1.5, 0.1, None]),
    ("Nullable(Float32)", ["0.1", "1.5"], [0.10000000149011612, 1.5]),
    ("IPv4", ["'9.0.0.1'", "'10.0.0.1'"], ["9.0.0.1", "10.0.0.1"]),
    ("Float32", ["0.1", "1.5"], [0.10000000149011612, 1.5]),
    ("Decimal(20, 8)", ["'-5.25'", "'0.00000001'", "'19.9'"], [-5.25, 1e-8, 19.9]),
    ("Int64", ["-9007199254740991", "0"], [-9007199254740991, 0]),
    ("UInt64", ["0", "9007199254740991"], [0, 9007199254740991]),
    ("Nullable(Bool)", ["false", "true", "NULL"], [False, True, None]),
])
def test_each_value_is_listed_exactly_and_selects_its_own_row(facetd, moved, kind, rows, values):
    dashboard, alice = board(moved, kind, rows), facetd.client("alice")
    assert alice.dropdown(dashboard, ask("v")) == listing(*values)
    for position, value in enumerate(values):
        assert alice.dropdown(
            dashboard, ask("n"), filter_state=selecting({"v": [value]})) == listing(position)


@pytest.mark.parametrize("kind, rows", [
    ("Float64", ["1", "nan", "inf"]),
    ("UInt64", ["1", "9007199254740993", "18446744073709551615"]),
    ("Decimal(24, 23)", ["1", "'0.12345678901234567890123'"]),
])
def test_a_number_that_json_cannot_carry_is_left_out(facetd, moved, kind, rows):
    assert facetd.client("alice").dropdown(board(moved, kind, rows), ask("v")) == (
        "truncated", "invalid_scalar", [1])


@pytest.mark.parametrize("sql", [
    "SELECT v FROM file('missing.csv', CSV, 'v String')",
    "SELECT city AS v FROM public.orders SETTINGS readonly = 0",
    "SELECT city AS v FROM public.orders INTO OUTFILE 'written.csv'"])
def test_sql_that_reaches_outside_is_not_sent(facetd, moved, sql):
    dashboard = moved.dashboard(definition("v", moved.dataset({"v": "String"}, sql=sql)))
    assert facetd.client("alice").dropdown(dashboard, ask("v")) == NOT_EXECUTED


def test_a_template_that_facetd_cannot_read_goes_to_superset(moved, neighbour):
    dataset = moved.dataset({"v": "String", "w": "String"}, sql=(
        "SELECT $$a$$ AS v, {{ filter_values('w', 'none') | where_in }} AS w"))
    dashboard = moved.dashboard(definition("w", dataset), definition("v", dataset, parents="w"))
    assert neighbour.client("alice").dropdown(
        dashboard, ask("v"), filter_state=selecting({"w": ["O'Hara (x)"]})) == listing("a")


def test_types_that_superset_does_not_class_have_its_values(facetd, deferring, moved):
    for kind, rows in [("Nullable(Float32)", ["0.1", "1.5"]), ("IPv4", ["'9.0.0.1'", "'10.0.0.1'"]),
                       ("Nullable(IPv6)", ["'::1'", "'2001:db8::1'"])]:
        dashboard = board(moved, kind, rows)
        ours, theirs = (daemon.client("alice").dropdown(dashboard, ask("v"))
                        for daemon in (facetd, deferring))
        assert ours == theirs and len(ours[2]) == 2, kind


def test_superset_shows_a_large_uint64_as_negative(deferring, moved):
    dashboard = board(moved, "UInt64", ["18446744073709551615"])
    assert deferring.client("alice").dropdown(dashboard, ask("v")) == listing(-1)


def test_a_query_runs_read_only(facetd, moved, clickhouse):
    clickhouse.sql("CREATE VIEW public.mode AS SELECT value != '0' ? 'reads' : 'writes' AS v"
                   " FROM system.settings WHERE name = 'readonly'")
    dashboard = moved.dashboard(definition("v", moved.dataset({"v": "String"}, table_name="mode")))
    assert clickhouse.sql("SELECT v FROM public.mode") == [["writes"]]
    assert facetd.client("alice").dropdown(dashboard, ask("v")) == listing("reads")


class Stuck:
    """A dropdown whose query sleeps until ClickHouse is told to stop it."""

    def __init__(self, builder, clickhouse):
        self._clickhouse, self._view = clickhouse, f"stuck_{uuid.uuid4().hex}"
        clickhouse.sql(f"CREATE VIEW public.{self._view} AS SELECT sleepEachRow(0.05) AS v"
                       " FROM numbers(1e6) SETTINGS max_block_size = 1")
        self.dashboard = builder.dashboard(
            definition("v", builder.dataset({"v": "UInt8"}, table_name=self._view)))

    def start(self, client):
        client.send(*encode_request("tools/call", {"name": "get_dashboard_info", "arguments": {
            "request": {"identifier": self.dashboard, "include_filter_values": True}}}))
        wait_for("the query to run", lambda: self._clickhouse.running(self._view))

    def wait_until_ended(self):
        """Returns the engine's name for the cause."""
        wait_for("the query to end", lambda: not self._clickhouse.running(self._view))
        return wait_for("its error", lambda: self._clickhouse.error_of(self._view))


def test_a_cancelled_call_leaves_no_query_running(facetd, moved, clickhouse):
    stuck = Stuck(moved, clickhouse)
    stuck.start(client := facetd.client("alice"))
    client.close()
    assert stuck.wait_until_ended() == "QUERY_WAS_CANCELLED"


def test_a_call_that_times_out_leaves_no_query_running(moved, clickhouse, tmp_path):
    stuck = Stuck(moved, clickhouse)
    with Daemon(write_config(tmp_path, moved.metadata, superset=ALONE,
                             tools={"call_timeout": 3})) as daemon:
        stuck.start(daemon.client("alice"))
        assert stuck.wait_until_ended() in ("QUERY_WAS_CANCELLED", "TIMEOUT_EXCEEDED")


def test_check_signs_in(metadata, clickhouse, configure):
    clickhouse.move(metadata)
    assert 'database "Warehouse": signed in' in run(configure(superset=ALONE), "check").stdout
