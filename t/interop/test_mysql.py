"""The fixture's dashboards and charts on MariaDB and MySQL, beside the real Superset."""

import pytest

from support import sampling
from support.audit import Audit
from support.client import ask, listing, unavailable
from support.facetd import Daemon, write_config
from support.fixture_builder import definition
from support.numbers import CHART_DATA, axis, chart_data, make_chart, where
from support.warehouses import Column, Table, moving_back

DASHBOARDS, USERS = (range(1, 12), "emma admin") if sampling.IS_FULL else ([1], "emma")
GRAINS = ["PT1S", "PT1M", "PT1H", "P1D", "P1W", "P1M", "P3M", "P1Y"]
CHARTS = sorted({case["chart"] for case in CHART_DATA
                 if case["name"].endswith("/emma/alone") and case.get("rows")})


@pytest.fixture(scope="module")
def moved(site, mysql_server):
    with moving_back(site):
        mysql_server.move(site)
        yield site


@pytest.fixture(scope="module")
def alone(moved, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), moved,
                             superset={"url": None})) as running:
        yield running


def test_an_audit_finds_no_difference(moved, neighbour):
    routes, compared = [], 0
    for dashboard in DASHBOARDS:
        audit = Audit(neighbour.config, dashboard, users=USERS)
        assert audit.items("differences") == audit.items("failures") == []
        assert audit.status == 0
        compared += audit.summary["lists_compared"]
        routes += [kind for _, kind in audit.kinds("routes")]
    print(f"\n{compared} lists compared; {routes.count('native')} of {len(routes)} routes native")
    assert compared > routes.count("native") > 0.8 * len(routes)


def assert_same_rows(alone, deferring, chart):
    ours, theirs = (chart_data(daemon.client("emma"), chart).value for daemon in (alone, deferring))
    assert ours["data"] and ours["data"] == theirs["data"]
    assert ours["columns"] == theirs["columns"]


@pytest.mark.parametrize("chart", CHARTS)
def test_a_chart_has_supersets_rows(alone, deferring, chart):
    assert_same_rows(alone, deferring, chart)


@pytest.mark.parametrize("grain", GRAINS)
def test_a_time_grain_has_supersets_rows(alone, deferring, workshop, grain):
    assert_same_rows(alone, deferring, make_chart(workshop, {
        "columns": [axis("shipped_at", grain)], "metrics": ["units", "total_revenue"],
        "filters": [where("shipped_at", "TEMPORAL_RANGE", "2023-12-20T13:30:00 : 2024-04-05")],
        "orderby": [["shipped_at", True]], "row_limit": 30}))


def test_the_charset_utf8_gives_supersets_values(alone, deferring, moved, workshop, mysql_server):
    name = f"narrow_{mysql_server.kind}"
    mysql_server.load(Table("public", name, [Column("v", "varchar(9)", [])],
                            [("Café",), ("tent 🏕",), ("東",)]))
    dashboard = workshop.dashboard(
        definition("v", workshop.dataset({"v": "VARCHAR(9)"}, table_name=name)))
    store = "UPDATE dbs SET sqlalchemy_uri = %s WHERE id = 1"
    moved.sql(store, mysql_server.uri.replace("utf8mb4", "utf8"))
    try:
        alice = alone.client("alice")
        assert (alice.dropdown(dashboard, ask("v")) == listing("Café", "tent ?", "東")
                == deferring.client("alice").dropdown(dashboard, ask("v")))
        assert alice.all_values(dashboard, "v", search="cafe") == ["Café"]
        assert alice.dropdown(dashboard, ask("v", exact_value="東")) == listing("東")
        assert alice.dropdown(dashboard, ask("v", exact_value="tent 🏕")) == unavailable(
            "query_not_executed")
    finally:
        moved.sql(store, mysql_server.uri)
