"""One Superset for all these tests, since it is slow to start, and a facetd beside it."""

import pytest

from support import sampling, tokens
from support.browser import Browser
from support.chromium import Tab
from support.clickhouse import ClickHouse
from support.facetd import Daemon, write_config
from support.mysql import MySql
from support.postgres import METADATA_ROLE
from support.fixture_builder import Builder
from support.sql_lab import SqlLab
from support.superset import Superset

pytest.register_assert_rewrite("support.awkward_values")


def pytest_collection_modifyitems(items):
    if not sampling.IS_FULL:
        items[:] = [item for item in items if not item.get_closest_marker("only_in_full")]


@pytest.fixture(scope="session", autouse=True)
def compiled_scripts(tmp_path_factory):
    """Node starts many times, and so compiles the clients' libraries only the first time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NODE_COMPILE_CACHE", str(tmp_path_factory.mktemp("node")))
        yield


@pytest.fixture(scope="session")
def site(cluster):
    """The metadata that both read. Tests may add to it, but leave what is there."""
    database = cluster.metadata()
    database.sql(f"GRANT INSERT, UPDATE ON key_value TO {METADATA_ROLE};"
                 f"GRANT USAGE ON key_value_id_seq TO {METADATA_ROLE}")
    return database


@pytest.fixture(scope="session")
def superset(site, tmp_path_factory):
    """It has threads so that it can be asked to stop a query that is running."""
    settings = "WTF_CSRF_ENABLED = False\nFEATURE_FLAGS['CHART_PLUGINS_EXPERIMENTAL'] = True"
    with Superset(tmp_path_factory.mktemp("superset"), site, settings, threads=3) as running:
        yield running


@pytest.fixture(scope="session")
def browser(superset):
    return Browser(superset.url)


@pytest.fixture(scope="session")
def chromium():
    """It reaches only loopback, where the tests' own authority issues the certificates."""
    with Tab("--ignore-certificate-errors") as running:
        yield running


@pytest.fixture
def tab(chromium):
    """A browser in which no one is signed in."""
    chromium.forget_cookies()
    return chromium


@pytest.fixture(scope="session")
def neighbour(site, superset, tmp_path_factory):
    """A daemon configured as that Superset is."""
    config = write_config(tmp_path_factory.mktemp("facetd"), site, superset={
        "url": superset.url,
        "time_zone": "UTC",
        "guest_secret_file": tokens.GUEST_SECRET.encode(),
        "guest_audience": tokens.GUEST_AUDIENCE,
        "guest_role": "Embedded",
    })
    with Daemon(config) as running:
        yield running


@pytest.fixture(scope="module")
def workshop(site):
    """What it makes is removed, since a builder takes the IDs that later tests need."""
    last = {table: site.sql(f"SELECT max(id) FROM {table}")[0][0]
            for table in ["dashboard_slices", "dashboards", "slices", "rls_filter_roles",
                          "rls_filter_tables", "row_level_security_filters", "tables", "dbs"]}
    with site.session() as cursor:
        yield Builder(site, cursor)
    for table, number in last.items():
        site.sql(f"DELETE FROM {table} WHERE id > %s", number)


@pytest.fixture(scope="module")
def deferring(site, superset, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), site,
                             superset={"url": superset.url, "hooks": "custom"})) as running:
        yield running


@pytest.fixture(scope="module")
def lab(site, superset, tmp_path_factory):
    with SqlLab(site, superset.url, lambda: tmp_path_factory.mktemp("facetd")) as made:
        yield made
    site.sql("DROP SCHEMA facetd CASCADE")


@pytest.fixture(scope="session")
def mariadb(cluster, tmp_path_factory):
    with MySql("mariadb", tmp_path_factory.mktemp("mariadb"), cluster.warehouse) as running:
        yield running


@pytest.fixture(scope="session")
def mysql(cluster, tmp_path_factory):
    with MySql("mysql", tmp_path_factory.mktemp("mysql"), cluster.warehouse) as running:
        yield running


@pytest.fixture(scope="module", params=["mariadb", "mysql"])
def mysql_server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def clickhouse(cluster, tmp_path_factory):
    with ClickHouse(tmp_path_factory.mktemp("clickhouse"), cluster.warehouse) as running:
        yield running
