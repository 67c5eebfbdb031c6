"""What a running Superset 6.1.0 answered, and what earlier releases do in its place."""

import json
import uuid

import pytest

import test_recordings as recordings
from support.boards import default, layout
from support.client import ask, listing, selecting, unavailable
from support.facetd import Daemon, write_config
from support.numbers import CHART_DATA, ORDERS, chart_data, make_chart, share, where
from support.recordings import DROPDOWNS
from support.releases import RELEASE_6_1, REVISIONS
from support.fixture_builder import Builder, definition
from test_releases import MD5_ROW, RECORDED_KEY, SHA256_ROW, Probe, link, revise, salts
from test_templates import JANUARY, Dropdown

NOT_EXECUTED = unavailable("query_not_executed")


def recorded(name):
    return json.loads((RELEASE_6_1 / f"{name}.json").read_bytes())


def changed(cases, name):
    changes = recorded(f"{name}-changes")
    return [case | changes.get(case["name"], {}) for case in cases]


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["name"])


VERDICTS = recorded("access")
DIFFERENCES = {case["name"]: case for case in recorded("differences")}
VIRTUAL = {case["name"]: case for case in recorded("virtual-datasets")}


@pytest.fixture(scope="module")
def builder(cluster):
    copy = cluster.metadata("6.1")
    copy.allow_permalinks()
    with copy.session() as cursor:
        yield Builder(copy, cursor)


@pytest.fixture(scope="module")
def daemon(builder, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), builder.metadata,
                             superset={"url": None})) as running:
        yield running


@pytest.fixture
def become(builder):
    """become("5.0") makes the tables and the revision pass for those of that release."""
    def change(release):
        revise(builder, REVISIONS[release])
        if release < "6":
            builder.sql("ALTER TABLE themes RENAME TO hidden_themes")

    yield change
    revise(builder, REVISIONS["6.1"])
    builder.sql("ALTER TABLE IF EXISTS hidden_themes RENAME TO themes")


@pytest.fixture(scope="module")
def verdicts_of(cluster, tmp_path_factory):
    copy = cluster.metadata("6.1")
    with copy.session() as cursor:
        probe = Probe(Builder(copy, cursor))
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), copy)) as daemon:
        yield lambda user: probe.verdicts(daemon.client(user))


@pytest.mark.parametrize("user", VERDICTS)
def test_the_verdicts_are_supersets(verdicts_of, user):
    expected, found = VERDICTS[user], verdicts_of(user)
    assert found == {key: expected[key] for key in found}
    assert found["dashboards_listed"] == expected["dashboards_opened_by_id"]
    assert found["dashboards_opened"] == expected["dashboards_opened_by_uuid"]


@pytest.mark.parametrize("user", VERDICTS)
def test_each_user_lists_and_opens_what_was_recorded(daemon, user):
    client, expected = daemon.client(user), VERDICTS[user]
    for kind, last in ("dashboard", 11), ("chart", 15), ("dataset", 17):
        result = client.call(f"list_{kind}s", request={"page_size": 100, "select_columns": ["id"]})
        if kind.capitalize() not in expected["can_read"]:
            assert "Permission denied: can_read" in result.error
        elif kind == "dataset" and result.is_error:
            # Superset's MCP service keeps the data model from more users than its API does.
            assert result.error_type == "DataModelMetadataRestricted"
        else:
            assert sorted(one["id"] for one in result.value[f"{kind}s"] if one["id"] <= last) == (
                expected[f"{kind}s_listed"])
    opened = [number for number in range(1, 16)
              if not chart_data(client, number, limit=1).is_error]
    assert opened == (expected["charts_opened"] if "Chart" in expected["can_read"] else [])


@pytest.fixture(scope="module")
def cursor(builder):
    with builder.metadata.session() as session:
        yield session


@each(changed(DROPDOWNS, "dropdowns"))
def test_recorded_dropdown(daemon, cluster, cursor, case):
    if recordings.is_turned_away(case):
        recordings.test_inactive_users_and_bad_guest_tokens_are_turned_away(daemon, case)
    elif recordings.is_shut_out(case):
        recordings.test_a_dashboard_that_superset_refused_stays_shut(daemon, case)
    elif recordings.is_large(case):
        recordings.test_a_large_list_is_the_longest_start_that_fits(daemon, case)
    else:
        recordings.test_the_dropdown_is_supersets(daemon, cluster, cursor, case)


def test_uuids_are_not_garbled_as_superset_garbled_them(daemon):
    [case] = [case for case in DROPDOWNS if case["name"] == "support/device"]
    assert daemon.client(case["user"]).all_values(case["dashboard"], "device") == case["values"]


@each(changed(CHART_DATA, "chart-data"))
def test_recorded_chart(daemon, builder, case):
    request = {}
    if case["dashboard"]:
        request = {"dashboard_id": case["dashboard"], "permalink_key": share(
            builder, daemon.client("admin"), case["dashboard"], {"dataMask": case["dataMask"]})}
    result = chart_data(daemon.client(case["user"]), case["chart"], **request)
    if case["outcome"] == "denied":
        assert result.error_type in ("NotFound", "DatasetNotAccessible")
    else:
        assert [column["name"] for column in result.value["columns"]] == case["columns"]
        assert result.value["data"] == case["rows"]


def dataset_of(builder, case):
    made = case["dataset"]
    number = builder.dataset({name: kind.upper() for name, kind in made["columns"].items()},
                             sql=made["sql"], metrics=made.get("metrics", {}))
    for name, label in made.get("verbose_names", {}).items():
        builder.sql("UPDATE table_columns SET verbose_name = %s"
                    " WHERE table_id = %s AND column_name = %s", label, number, name)
    return number


def difference(daemon, builder, case):
    filters = json.dumps(case["filters"]).replace('"NEW"', str(dataset_of(builder, case)))
    return daemon.client(case["user"]).dropdown(
        builder.dashboard(*json.loads(filters)), {"filter_id": case["filter_id"], "limit": 100},
        filter_state={"dataMask": case["dataMask"]})


@each(DIFFERENCES.values())
def test_a_query_is_built_by_6_1s_rules(daemon, builder, case):
    assert difference(daemon, builder, case) == listing(*case["values"])


@pytest.mark.parametrize("name, release, count", [
    ("parent-matches-label", "4.1", 23), ("parent-matches-label", "6.0", 23),
    ("parent-matches-metric", "5.0", 23), ("parent-matches-metric", "6.0", None),
    ("get-filters-is-null", "4.1", 5), ("get-filters-is-null", "5.0", 1),
    ("removed-time-column", "4.1", None),
    ("removed-time-column", "6.0", None)])
def test_an_earlier_release_keeps_its_own_rule_or_is_asked(
        daemon, builder, become, name, release, count):
    become(release)
    status, reason, values = difference(daemon, builder, DIFFERENCES[name])
    assert (status, len(values)) == (("complete", count) if count else ("unavailable", 0))


def test_5_0_bounds_a_time_column_whose_filter_was_removed(daemon, builder, cluster, become):
    become("5.0")
    countries = cluster.warehouse.sql("SELECT DISTINCT country FROM orders WHERE order_date"
                                      " BETWEEN '2024-01-01' AND '2024-01-02' ORDER BY 1")
    assert difference(daemon, builder, DIFFERENCES["removed-time-column"]) == listing(
        *[country for country, in countries])


def test_a_term_moves_the_parent_that_a_label_joins_to_it(daemon, builder):
    dataset = dataset_of(builder, DIFFERENCES["parent-matches-label"])
    dashboard = builder.dashboard(definition("region", 1),
                                  definition("country", dataset, parents="region"))
    admin = daemon.client("admin")
    key = admin.resolve(dashboard, ("Japan", "country"), apply=True,
                        filter_state=selecting({"region": ["Africa"]})).value["permalink_key"]
    masks = admin.dashboard(key).value["filter_state"]["dataMask"]
    assert masks["NATIVE_FILTER-region"]["filterState"]["value"] == ["Asia Pacific"]


@pytest.mark.parametrize("name, selection", [
    ("parent-matches-label", where("region", "IN", ["Africa"])),
    ("parent-matches-metric", where("revenue", ">=", 1000000))])
def test_a_charts_filter_may_name_a_label_or_a_metric(daemon, builder, name, selection):
    case = DIFFERENCES[name]
    chart = make_chart(builder, {"columns": ["country"], "metrics": [], "filters": [selection]},
                       dataset=dataset_of(builder, case))
    rows = chart_data(daemon.client("admin"), chart).value["data"]
    assert sorted(row["country"] for row in rows) == case["values"]


@pytest.fixture(scope="module")
def virtual(daemon, builder, cluster):
    """The dropdown of a case of virtual-datasets.json, on a dashboard that lends its dataset."""
    def dropdown(case):
        dashboard = builder.dashboard(definition(
            "v", builder.dataset({"v": "TEXT"}, sql=case["dataset_sql"]),
            adhoc_filters=case.get("adhoc_filters", [])))
        builder.sql(
            "INSERT INTO dashboard_roles (id, dashboard_id, role_id)"
            " SELECT %s * 100 + id, %s, id FROM ab_role WHERE name IN ('Gamma', 'Alpha');"
            "INSERT INTO embedded_dashboards (uuid, dashboard_id) VALUES (%s, %s)",
            dashboard, dashboard, str(uuid.uuid4()), dashboard)
        client = daemon.client(case["user"]) if case["user"] else daemon.guest(
            dashboard, user={"username": "partner-7"}, rls_rules=case["guest_rls_rules"])
        return client.dropdown(dashboard, ask("v", limit=100))

    cluster.warehouse.sql("CREATE VIEW orders_view AS TABLE orders;"
                          "GRANT SELECT ON orders_view TO warehouse_reader")
    yield dropdown
    cluster.warehouse.sql("DROP VIEW orders_view")


# Superset loses the row rules of `orders` in these, or writes bad SQL. facetd applies the rules.
ACCIDENTS = {f"edge/{name}/emma"
             for name in ("upper", "cte-shadow", "cte-shadow-qualified", "paren")}


@each(VIRTUAL.values())
def test_recorded_virtual_dataset(virtual, case):
    found = virtual(case)
    if case["name"] in ACCIDENTS:
        assert found == listing(*VIRTUAL["edge/plain/emma"]["values"])
    elif case["outcome"] == "error":
        assert (found[0], found[2]) == ("unavailable", [])
    else:
        assert found == listing(*case["values"])


@pytest.mark.parametrize("name, release", [
    ("time-filter/emma", "4.1"), ("version/emma", "4.1"), ("current-setting/emma", "6.0"),
    ("roles/emma", "5.0"), ("rls-rules/emma", "5.0"),
    ("to-datetime/emma", "5.0"), ("where-in-none/emma", "5.0"),
    ("metric/guest-none", "6.0"), ("plain/guest-unscoped", "6.0")])
def test_what_an_earlier_release_lacks_gives_no_values_there(virtual, become, name, release):
    become(release)
    assert virtual(VIRTUAL[f"edge/{name}"]) == NOT_EXECUTED


@pytest.mark.parametrize("period", ["previous calendar quarter", "start of last month : today"])
def test_a_saved_range_of_5_0_is_read_only_from_then_on(daemon, builder, become, period):
    dataset = builder.dataset({"v": "TEXT"}, sql="SELECT '{{ from_dttm[8:10] }}' AS v")
    dashboard = builder.dashboard(definition("v", dataset, time_range=period))
    assert daemon.client("admin").dropdown(dashboard, ask("v")) == listing("01")
    become("4.1")
    assert daemon.client("admin").dropdown(dashboard, ask("v")) == NOT_EXECUTED


def test_get_time_filter_gives_the_parents_range_or_its_default(daemon, builder):
    dropdown = Dropdown(builder, daemon, """
        {% set period = get_time_filter(target_type='DATE', default=' : 2022-01-10') %}
        SELECT city AS v FROM orders WHERE order_date < {{ period.to_expr }}
        {% if period.from_expr %} AND order_date >= {{ period.from_expr }} {% endif %}""")
    assert dropdown.seen_by("admin", JANUARY) == listing("Berlin", "München")
    assert dropdown.seen_by("admin") == listing("Berlin")


def test_get_time_filter_formats_its_bounds(daemon, builder):
    dropdown = Dropdown(builder, daemon, (
        "{% set period = get_time_filter(strftime='%Y%m%d') %}"
        "SELECT '{{ period.from_expr }} {{ period.to_expr }} {{ period.time_range }}' AS v"))
    assert dropdown.seen_by(state=JANUARY) == listing("20220101 20220201 2022-01-01 : 2022-02-01")
    assert dropdown.seen_by() == listing("None None No filter")


@pytest.mark.parametrize("period", ["whenever", "2022-02-01 : 2022-01-01"])
def test_a_default_that_cannot_be_read_is_never_read_as_none(daemon, builder, period):
    sql = f"SELECT $${{{{ get_time_filter(default='{period}').to_expr }}}}$$ AS v"
    assert Dropdown(builder, daemon, sql).seen_by() == NOT_EXECUTED


def test_a_render_that_reads_the_clock_is_not_remembered(daemon, builder):
    dropdown = Dropdown(
        builder, daemon, "SELECT '{{ ('2020-01-01 00:00:00' | to_datetime).now() }}' AS v")
    assert dropdown.seen_by()[2] < dropdown.seen_by()[2]


def test_the_salt_of_md5_is_copied_for_sha256_on_first_use(daemon, builder):
    builder.sql("DELETE FROM key_value WHERE uuid = %s", SHA256_ROW)
    admin = daemon.client("admin")
    assert admin.dashboard(RECORDED_KEY).value["id"] == 1
    assert admin.dashboard(link(admin)["permalink_key"]).value["id"] == 1
    assert salts(builder)[SHA256_ROW] == salts(builder)[MD5_ROW]


def test_chart_customizations_change_the_charts_in_their_scope(daemon, builder, cluster):
    line = {"viz_type": "echarts_timeseries_line", "x_axis": "order_date", "metrics": ["count"],
            "time_grain_sqla": "P1D"}
    pie = {"viz_type": "pie", "groupby": ["region"], "metric": "count"}
    legacy = {"viz_type": "line", "granularity_sqla": "order_date", "metrics": ["count"]}
    board = builder.dashboard()
    pie, spared, line, legacy, table = charts = [
        make_chart(builder, on=board, params=params) for params in (
            pie, pie, line, legacy, {"viz_type": "table", "metrics": ["count"]})]

    def customization(kind, excluded, **more):
        return {"id": f"CHART_CUSTOMIZATION-{kind}", "type": "CHART_CUSTOMIZATION",
                "filterType": f"chart_customization_{kind}", "targets": [{"datasetId": ORDERS}],
                "scope": {"rootPath": ["ROOT_ID"], "excluded": excluded}, **more}

    builder.sql("UPDATE dashboards SET json_metadata = %s, position_json = %s WHERE id = %s",
                json.dumps({"native_filter_configuration": [
                    definition("grain", ORDERS, kind="timegrain")], "chart_customization_config": [
                    None, customization("dynamic_groupby", [spared, line, legacy],
                                        **default(["channel"])),
                    customization("timegrain", [], **default(["P1Y"])),
                    customization("timecolumn", [])]}), json.dumps(layout(*charts)), board)
    admin = daemon.client("admin")

    def state(**values):
        return {"dataMask": {f"CHART_CUSTOMIZATION-{kind}": {"filterState": {"value": value}}
                             for kind, value in values.items()}}

    def read(chart, **values):
        return chart_data(admin, chart, permalink_key=share(builder, admin, board, state(**values)))

    def counts(result):
        return sorted(row["count"] for row in result.value["data"])

    def counts_by(expression, condition="true"):
        return sorted(count for count, in cluster.warehouse.sql(
            f"SELECT count(*) FROM orders WHERE {condition} GROUP BY {expression}"))

    by_default = chart_data(admin, pie, dashboard_id=board)
    assert counts(by_default) == counts_by("channel")
    assert "customization" in " ".join(by_default.value["insights"])
    assert counts(read(pie, dynamic_groupby=["category"])) == counts_by("category")
    assert counts(read(pie, dynamic_groupby=None)) == counts(read(spared)) == counts_by("region")
    assert counts(read(line)) == counts_by("date_trunc('year', order_date)")
    assert counts(read(legacy, timecolumn=["shipped_at"], timegrain=["P3M"])) == (
        counts_by("date_trunc('quarter', shipped_at)"))
    in_spring = chart_data(
        admin, spared, dashboard_id=board, filter_state=state(timecolumn=["shipped_at"]),
        extra_form_data={"time_range": "2024-03-01 : 2024-06-01"})
    assert counts(in_spring) == counts_by(
        "region", "shipped_at >= '2024-03-01' AND shipped_at < '2024-06-01'")
    assert "this type of chart" in read(table).error
    assert "dataset lacks" in read(pie, dynamic_groupby=["lower(region)"]).error
    assert "different time grains" in chart_data(
        admin, line, dashboard_id=board, filter_state=selecting({"grain": ["P1M"]})).error

    embedded = str(uuid.uuid4())
    builder.sql("INSERT INTO embedded_dashboards (uuid, dashboard_id) VALUES (%s, %s)",
                embedded, board)
    guest = daemon.guest(embedded)
    assert chart_data(guest, pie, dashboard_id=board).value["data"][0].keys() == {
        "channel", "count"}
    assert "customization's default" in chart_data(
        guest, pie, dashboard_id=board, filter_state=state(dynamic_groupby=["customer"])).error
