"""get_chart_preview, get_chart_sql, generate_explore_link and update_chart_preview."""

import json

import pytest

from support.charts import PIE, allow_chart_writes
from support.client import SCOPE_HEADER, scope
from support.facetd import Daemon, write_config
from support.fixture_builder import Builder
from support.numbers import (ORDERS, axis, chart_data, make_chart, pivoted, show_data_model,
                             where)

BY_REGION = 2


@pytest.fixture(scope="module")
def site(cluster):
    database = cluster.metadata()
    allow_chart_writes(database)
    show_data_model(database, "emma")
    with database.session() as cursor:
        yield Builder(database, cursor)


@pytest.fixture(scope="module")
def daemon(site, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), site.metadata,
                             superset={"url": None})) as running:
        yield running


@pytest.fixture(scope="module")
def counts(site):
    return make_chart(site, {"columns": ["country"], "metrics": ["count"],
                             "orderby": [["count", False], ["country", True]]})


def call(daemon, tool, user="admin", **request):
    return daemon.client(user).call(tool, request=request)


def cells(text):
    return [[cell.strip() for cell in line.split(" | ")] for line in text.splitlines()]


@pytest.mark.parametrize("user", ["admin", "emma"])
def test_a_text_preview_has_the_users_own_rows_within_its_size(daemon, counts, user):
    rows = chart_data(daemon.client(user), counts).value["data"]
    answer = call(daemon, "get_chart_preview", user, identifier=counts, ascii_width=64,
                  ascii_height=3).value
    head, *lines = cells(answer["content"]["ascii_content"])
    assert head[:2] == ["country", "count"]
    assert [line[:2] for line in lines] == [[row["country"], str(row["count"])] for row in rows[:2]]
    assert max(map(len, answer["content"]["ascii_content"].splitlines())) == 64
    assert f"The preview shows the first 2 of {len(rows)} rows." in answer["insights"]


def test_a_table_preview_takes_filters(daemon, counts):
    content = call(daemon, "get_chart_preview", identifier=counts, format="table",
                   extra_form_data={"filters": [where("country", "IN", ["France"])]}
                   ).value["content"]
    assert [line[0] for line in cells(content["table_data"])] == ["country", "France"]
    assert content["row_count"] == 1


def test_a_plot_draws_every_series(daemon, site):
    chart = make_chart(site, params={
        "viz_type": "echarts_timeseries_line", "x_axis": "order_date", "time_grain_sqla": "P1Y",
        "groupby": ["category"], "metrics": ["count"]})
    data = chart_data(daemon.client("admin"), chart).value
    spec = call(daemon, "get_chart_preview", identifier=chart, format="vega_lite", width=300
                ).value["content"]["specification"]
    assert (spec["mark"], spec["width"], spec["data"]["values"]) == ("line", 300, data["data"])
    assert spec["transform"][0]["fold"] == [column["name"] for column in data["columns"][1:]]


def test_a_link_never_drops_a_filter(daemon, counts):
    content = call(daemon, "get_chart_preview", identifier=counts, format="url").value["content"]
    assert content["preview_url"] == f"/explore/?slice_id={counts}"
    assert "cannot carry" in call(daemon, "get_chart_preview", identifier=counts, format="url",
                                  extra_form_data={"time_range": "Last week"}).error


@pytest.mark.parametrize("tool", ["get_chart_preview", "get_chart_sql"])
def test_a_hidden_chart_stays_hidden(daemon, counts, tool):
    assert "country" not in call(daemon, tool, "nora", identifier=counts).error


@pytest.mark.parametrize("user", ["admin", "emma"])
def test_the_sql_gives_the_users_own_rows(daemon, cluster, counts, user):
    more = {"extra_form_data": {"filters": [where("country", "NOT IN", ["France", "d'Ivoire"])]}}
    sql = call(daemon, "get_chart_sql", user, identifier=counts, **more).value["sql"]
    rows = chart_data(daemon.client(user), counts, **more).value["data"]
    assert "'d''Ivoire'" in sql
    assert cluster.warehouse.sql(sql) == [(row["country"], row["count"]) for row in rows]


def test_several_queries_are_numbered_and_none_is_run(daemon, site):
    broken = site.dataset({"t": "TIMESTAMP", "v": "TEXT"}, sql="SELECT * FROM no_such_table",
                          metrics={"count": "COUNT(*)"})
    chart = make_chart(site, pivoted(axis("t"), ["v"], ["count"]), {"metrics": ["count"]},
                       dataset=broken)
    answer = call(daemon, "get_chart_sql", identifier=chart).value
    assert [line for line in answer["sql"].splitlines() if line.startswith("--")] == [
        "-- Query 1", "-- Query 2"]
    assert any("processes these rows further" in text for text in answer["insights"])


def test_sql_is_only_for_those_who_may_read_the_dataset(daemon):
    assert "a guest may not" in daemon.guest(1).call(
        "get_chart_sql", request={"identifier": BY_REGION}).error
    assert "SELECT" not in call(daemon, "get_chart_sql", "victor", identifier=BY_REGION,
                                dashboard_id=1).error


def test_a_link_holds_the_config(daemon):
    link = call(daemon, "generate_explore_link", dataset_id=ORDERS, config=PIE).value
    state = call(daemon, "get_chart_info", permalink_key=link["url"],
                 select_columns=["viz_type", "form_data"]).value
    assert link["url"].endswith(f"/explore/p/{link['permalink_key']}/")
    assert (state["viz_type"], state["form_data"]["groupby"]) == ("pie", ["region"])


def test_a_link_without_a_config_stores_nothing(daemon, site):
    stored = site.sql("SELECT count(*) FROM key_value")
    link = call(daemon, "generate_explore_link", dataset_id=ORDERS).value
    assert link["url"] == "/explore/?datasource_type=table&datasource_id=1"
    assert site.sql("SELECT count(*) FROM key_value") == stored
    assert "must be true" in call(daemon, "generate_explore_link", dataset_id=ORDERS, config=PIE,
                                  cache_form_data=False).error


def test_a_link_needs_true_names_and_the_dataset(daemon):
    assert "regoin" in call(daemon, "generate_explore_link", dataset_id=ORDERS,
                            config=PIE | {"dimension": "regoin"}).error
    assert call(daemon, "generate_explore_link", "nora", dataset_id=ORDERS).is_error


def test_an_unsaved_chart_is_changed_step_by_step(daemon, site):
    charts = site.sql("SELECT count(*) FROM slices")
    first = call(daemon, "update_chart_preview", dataset_id=ORDERS, config=PIE).value
    second = call(daemon, "update_chart_preview", dataset_id=ORDERS,
                  form_data_key=first["explore_url"], preview_formats=["table"],
                  config={"chart_type": "pie", "row_limit": 2}).value
    assert second["form_data"] == first["form_data"] | {"row_limit": 2}
    assert len(cells(second["previews"]["table"]["table_data"])) == 1 + 2
    assert second["explore_url"] != first["explore_url"] and second["chart"] is None
    assert site.sql("SELECT count(*) FROM slices") == charts


@pytest.mark.parametrize("more, cause", [
    ({"form_data_key": "gone"}, "expired"),
    ({"generate_preview": False, "preview_formats": ["table"]}, "needs generate_preview"),
    ({"cache_form_data": False}, "cache_form_data must be true")])
def test_no_argument_of_a_change_is_ignored(daemon, more, cause):
    assert cause in call(daemon, "update_chart_preview", dataset_id=ORDERS, config=PIE,
                         **more).error


def test_rows_of_an_unsaved_chart_cannot_pass_the_dashboard_on_screen(daemon):
    admin = daemon.client("admin")
    admin.headers[SCOPE_HEADER] = scope(
        1, chart_filters={str(BY_REGION): {"filters": [where("region", "IN", ["Africa"])]}})
    assert "scope refused" in admin.call("update_chart_preview", request={
        "dataset_id": ORDERS, "config": PIE, "preview_formats": ["table"]}).error
    text = admin.call("get_chart_preview", request={"identifier": BY_REGION, "format": "table"}
                      ).value["content"]["table_data"]
    assert [line[0] for line in cells(text)] == ["region", "Africa"]
    assert "cannot carry" in admin.call(
        "get_chart_preview", request={"identifier": BY_REGION, "format": "url"}).error


def test_a_text_preview_never_passes_part_of_a_value_for_the_whole(daemon, site):
    dataset = site.dataset({"t": "TIMESTAMP", "v": "TEXT", "n": "NUMERIC"}, sql=(
        f"SELECT timestamp '2024-03-01' AS t, repeat('x', 61) AS v, {'7' * 15}::numeric AS n"))
    chart = make_chart(site, {"columns": ["t", "v", "n"]}, dataset=dataset)
    answer = call(daemon, "get_chart_preview", identifier=chart, format="table", width=9).value
    time, text, number = cells(answer["content"]["table_data"])[1][:3]
    assert time.startswith("2024-03-01") and text == "x" * 59 + "…" and number == "7" * 15
    assert "width has no effect in this format." in answer["insights"]


def test_a_numeric_dimension_is_not_plotted_as_a_metric(daemon, site):
    chart = make_chart(site, params={"viz_type": "treemap_v2", "groupby": ["region", "quantity"],
                                     "metric": "count"})
    spec = call(daemon, "get_chart_preview", identifier=chart, format="vega_lite"
                ).value["content"]["specification"]
    assert {channel: use["field"] for channel, use in spec["encoding"].items()} == {
        "x": "region", "color": "quantity", "y": "count"}


def test_computed_figures_are_previewed_only_from_all_their_rows(daemon):
    draft = call(daemon, "update_chart_preview", dataset_id=ORDERS, preview_formats=["table"],
                 config={"chart_type": "histogram", "column": "quantity", "row_limit": 100}).value
    assert draft["previews"] == {} and "call get_chart_preview" in draft["warnings"][0]
    answer = call(daemon, "get_chart_preview", form_data_key=draft["explore_url"],
                  format="table").value
    assert sum(int(count) for count in cells(answer["content"]["table_data"])[1][:5]) == 100
    assert answer["explore_url"] == draft["explore_url"]
    assert any("leave out some of the data" in text for text in answer["insights"])


def test_a_new_type_says_that_it_brings_its_own_row_limit(daemon):
    link = call(daemon, "generate_explore_link", dataset_id=ORDERS, config=PIE | {"row_limit": 5})
    changed = call(daemon, "update_chart_preview", dataset_id=ORDERS,
                   form_data_key=link.value["url"], config=PIE | {"chart_type": "funnel"}).value
    assert changed["warnings"] == ["row_limit is now the new type's 10; it was 5."]


@pytest.mark.parametrize("controls", [
    {"where": "1 / (id - 8) < 5"},
    {"limit": 2, "groupby": [{"label": "q", "sqlExpression": "1 / (id - 8)"}]}],
    ids=["where", "series"])
def test_sql_in_unsaved_state_never_reaches_superset_under_row_rules(daemon, site, tmp_path,
                                                                     controls):
    link = call(daemon, "generate_explore_link", "emma", dataset_id=ORDERS, config={
        "chart_type": "xy", "x": "region", "y": ["count"], "row_limit": len(controls)}).value
    [(number, stored)] = site.sql("SELECT id, value FROM key_value ORDER BY id DESC LIMIT 1")
    value = json.loads(bytes(stored))
    value["state"]["formData"] |= controls
    site.sql("UPDATE key_value SET value = %s WHERE id = %s", json.dumps(value).encode(), number)
    with Daemon(write_config(tmp_path, site.metadata,
                             warehouse={"through_superset": "Warehouse"})) as remote:
        changed = call(remote, "update_chart_preview", "emma", dataset_id=ORDERS,
                       form_data_key=link["url"], config={"chart_type": "xy", "row_limit": 7})
        read = call(remote, "get_chart_data", "emma", form_data_key=link["url"])
    assert "cannot take a filter in SQL" in read.error and "a filter in SQL" in changed.error


def test_a_legacy_series_is_sketched_in_order_of_time(daemon, site):
    site.insert("table_columns", table_id=ORDERS, column_name="big_on", type="DATE", is_dttm=True,
                expression="CASE WHEN quantity > 5 THEN order_date END")
    chart = make_chart(site, params={
        "viz_type": "line", "granularity_sqla": "big_on", "time_grain_sqla": "P1Y",
        "metrics": ["count"]})
    rows = chart_data(daemon.client("admin"), chart).value["data"]
    by_time = sorted(rows, key=lambda row: row["__timestamp"] or float("inf"))
    assert by_time != rows and by_time[-1]["__timestamp"] is None
    text = call(daemon, "get_chart_preview", identifier=chart).value["content"]["ascii_content"]
    assert [int(line[1]) for line in cells(text)[1:]] == [row["count"] for row in by_time]
