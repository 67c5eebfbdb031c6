"""`facetd audit` against a live Superset, whose SQL a test can have a mutator change."""

import json

import pytest

from support.audit import Audit
from support.facetd import run, write_config
from support.fixture_builder import Builder, definition, mask
from support.sampling import IS_FULL
from support.superset import Superset

ORDERS = 1
# The dashboards to audit whole, which have more than so many filters.
DASHBOARDS, FILTERS = (range(1, 12), 140) if IS_FULL else ([1, 2, 3], 17)
SETTINGS = """
import json, os, re
WTF_CSRF_ENABLED = False
COMMON_BOOTSTRAP_OVERRIDES_FUNC = lambda data: {"feature_flags": {}}
def SQL_QUERY_MUTATOR(sql, **_):
    with open(os.path.expanduser("~/mutations.json")) as file:
        for pattern, replacement in json.load(file):
            sql = re.sub(pattern, replacement, sql)
    return sql
"""


def hiding(condition):
    return r"FROM public\.orders", f"FROM (SELECT * FROM orders WHERE NOT ({condition})) AS orders"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("superset")
    (folder / "mutations.json").write_text("[]")
    return folder


@pytest.fixture(scope="module")
def shop(cluster):
    """Metadata to which no other file's tests add dashboards."""
    database = cluster.metadata()
    with database.session() as cursor:
        yield Builder(database, cursor)


@pytest.fixture(scope="module")
def config(shop, home, tmp_path_factory):
    with Superset(home, shop.metadata, SETTINGS) as superset:
        yield lambda **settings: write_config(
            tmp_path_factory.mktemp("facetd"), shop.metadata,
            superset={"url": superset.url, "time_zone": "UTC", **settings})


@pytest.fixture
def mutate(home):
    file = home / "mutations.json"
    yield lambda *mutations: file.write_text(json.dumps(mutations))
    file.write_text("[]")


def test_the_fixture_has_no_difference(config):
    """One command for all the dashboards could outlast the tests' patience on a busy machine."""
    compared = routes = 0
    for dashboard in DASHBOARDS:
        audit = Audit(config(), dashboard, users="emma")
        assert audit.items("differences") == audit.items("failures") == []
        assert audit.status == 0
        compared += audit.summary["lists_compared"]
        routes += len(audit.items("routes"))
    assert compared > routes > FILTERS


def test_every_set_of_roles_has_the_same_access_on_both_sides(config):
    audit = Audit(config(), "board", "people", users="")
    assert {"admin", "ravi", "victor", "zed"} < set(audit.report["users"])
    assert audit.status == 0
    assert audit.summary["access_compared"] > 4 * len(audit.report["users"])


def test_each_fault_of_legacy_is_found_once_and_fails_nothing(config):
    audit = Audit(config(), "legacy", users="admin alice")
    assert audit.kinds("faults") == [
        ("both-regions", "extra_target"), ("campaign", "broken_query"), ("draft", "broken_query"),
        ("dropped-column", "dropped_column"), ("dropped-metric", "dropped_metric"),
        ("loop-a", "cycle"), ("no-target", "missing_target"), ("orphan", "idle_parent"),
        ("promotion", "dropped_dataset"), ("subquery", "broken_query")]
    routes = dict(audit.kinds("routes"))
    assert [routes[name] for name in ["region", "team", "initial", "subquery"]] == [
        "native", "superset", "native", "none"]
    assert "sqlite" in audit.details("routes")["team"]
    assert audit.status == 0


def test_a_mutator_that_hides_a_region_is_a_difference_unless_hooks_is_custom(config, mutate):
    mutate(hiding("region IS NOT DISTINCT FROM 'Africa'"))
    done = run(config(), "audit", "blank", "--user", "admin", "--user", "dana")
    assert done.returncode == 1
    assert 'DIFFERENCE    Region   only facetd offers "Africa" (as admin, dana)\n' in done.stdout
    assert "set hooks = custom" in " ".join(done.stdout.split())

    audit = Audit(config(hooks="custom"), "blank", users="admin")
    assert audit.status == 0
    assert set(audit.details("routes").values()) == {"hooks is custom"}


def test_enum_date_uuid_and_inverse_filters_are_compared(config, shop, mutate):
    tickets, columns = 3, ["priority", "opened_on", "closed_at", "device_id"]
    dashboard = shop.dashboard(
        *(definition(name, tickets) for name in columns),
        definition("country", ORDERS, controlValues={"inverseSelection": True}))
    mutate(("GROUP BY", "WHERE false GROUP BY"))
    found = Audit(config(), dashboard).details("differences")
    assert set(found) == {*columns, "country"}
    assert found["priority"].startswith('only facetd offers "low", "normal"')


def test_a_difference_that_only_a_pick_shows_is_found(config, mutate):
    mutate((r"region IN", "region NOT IN"))
    found = Audit(config(), "blank", users="admin").details("differences")
    assert set(found) == {"country", "city"}
    assert found["country"].startswith("with Region = ")


@pytest.mark.parametrize("parent, pattern", [
    (definition("quantity", ORDERS, kind="range"), r"quantity >= \d+"),
    (definition("period", kind="time"), r"order_date < TO_DATE\(.*?\)"),
])
def test_ranges_and_periods_are_picked_too(config, shop, mutate, parent, pattern):
    dashboard = shop.dashboard(parent, definition(
        "city", ORDERS, parents=parent["name"].lower(), granularity_sqla="order_date"))
    mutate((pattern, "false"))
    found = Audit(config(), dashboard).details("differences")
    assert found["city"].startswith(f"with {parent['name']} = ")


def test_a_difference_far_down_a_list_is_found(config, shop, mutate):
    dataset = shop.dataset({"n": "INTEGER"}, sql="SELECT n FROM generate_series(1, 1500) AS n")
    mutate(("GROUP BY", "WHERE n <> 999 GROUP BY"))
    assert Audit(config(), shop.dashboard(definition("n", dataset))).details("differences") == {
        "n": "only facetd offers 999; only Superset offers 1001"}


@pytest.mark.parametrize("row_limit", [1000, 15])
@pytest.mark.parametrize("mutation, differs", [
    (("tens ASC", "tens ASC, n DESC"), False),
    (("tens ASC", "tens DESC"), True),
    (("GROUP BY", "WHERE n <> 3 GROUP BY"), True),
    ((r"\) AS virtual_table", " WHERE n <> 12) AS virtual_table"), True),
])
def test_only_ties_in_a_metric_may_fall_differently(
        config, shop, mutate, row_limit, mutation, differs):
    dataset = shop.dataset({"n": "INTEGER"}, metrics={"tens": "max(n / 10)"},
                           sql="SELECT n FROM generate_series(0, 39) AS n")
    dashboard = shop.dashboard(definition("n", dataset, sortMetric="tens"))
    mutate(mutation)
    audit = Audit(config(filter_row_limit=row_limit), dashboard)
    assert (audit.kinds("differences"), audit.items("failures")) == (
        [("n", "values")] * differs, [])


def test_defaults_that_superset_miswrites_are_no_difference(config, shop):
    tickets = 3
    dashboard = shop.dashboard(
        definition("tag", tickets, "Tag", defaultDataMask=mask("Tag", ["C:\\orders\\new"])),
        definition("weight", tickets, defaultDataMask=mask("weight", [0.1])),
        definition("by-tag", tickets, "Queue", parents="tag"),
        definition("by-weight", tickets, "Queue", parents="weight"))
    audit = Audit(config(), dashboard)
    assert (audit.status, audit.items("faults")) == (0, [])


def test_a_wrong_flag_shows_as_a_difference_in_access(config):
    audit = Audit(config(features="-DASHBOARD_RBAC"), "executive", users="alice victor")
    found = {(item["detail"], *item["users"]) for item in audit.items("differences")}
    assert ("facetd opens the dashboard, which Superset refuses", "alice") in found
    assert ("facetd refuses the dashboard, which Superset opens", "victor") in found

    audit = Audit(config(features="-DASHBOARD_RBAC"), "executive", users="emma")
    assert 'facetd refuses dataset "employees", which Superset opens' in [
        item["detail"] for item in audit.items("differences")]


def test_credentials_that_superset_rejects_are_a_failure(config):
    audit = Audit(config(secret_key_file=b"another-key-than-that-of-superset"), "blank")
    assert audit.status == 1
    assert "JWT_SECRET_KEY" in audit.summary["conclusion"]
