"""A chart's rows follow its settings, as on the page; a saved query serves only in their place."""

import hashlib
import json
import uuid

import pytest

from support.client import selecting
from support.facetd import Daemon, write_config
from support.numbers import ORDERS, chart_data, make_chart, query, where

SALES = 1
WEB = {"expressionType": "SIMPLE", "clause": "WHERE", "subject": "channel", "operator": "==",
       "comparator": "web"}
PLUGIN = {"viz_type": "a_plugin", "groupby": ["category"], "metric": "units", "row_limit": 3,
          "adhoc_filters": [WEB]}
PLUGIN_QUERY = {"columns": ["category"], "metrics": ["units"], "row_limit": 3,
                "orderby": [["units", False]], "filters": [where("channel", "==", "web")]}


@pytest.fixture(scope="module")
def admin(builder, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), builder.metadata,
                             superset={"url": None})) as running:
        yield running.client("admin")


def saved_with(builder, params, form_data, saved=PLUGIN_QUERY):
    chart = make_chart(builder, params=params)
    context = {"datasource": {"id": ORDERS, "type": "table"}, "queries": [saved],
               "form_data": form_data}
    builder.sql("UPDATE slices SET query_context = %s WHERE id = %s", json.dumps(context), chart)
    return chart


def rows(client, chart, **request):
    return chart_data(client, chart, **request).value["data"]


def test_the_settings_win_over_the_saved_query(admin, builder):
    pie = {"viz_type": "pie", "groupby": ["channel"], "metric": "count"}
    answer = chart_data(admin, saved_with(builder, pie, PLUGIN)).value
    assert answer["data"] == query(admin, columns=["channel"], metrics=["count"], order_desc=True
                                   ).value["data"]
    assert answer["insights"] == []


def test_a_funnel_has_its_ten_largest_stages_without_a_saved_query(admin, builder):
    chart = make_chart(builder, params={"viz_type": "funnel", "groupby": ["city"],
                                        "metric": "total_revenue"})
    assert rows(admin, chart) == query(admin, columns=["city"], metrics=["total_revenue"], limit=10,
                                       order_desc=True).value["data"]
    assert len(rows(admin, chart)) == 10


def test_the_charts_own_type_wins_over_that_in_its_settings(admin, builder):
    chart = make_chart(builder, params=PLUGIN | {"viz_type": "pie"})
    builder.sql("UPDATE slices SET viz_type = 'world_map' WHERE id = %s", chart)
    assert chart_data(admin, chart).error_type == "MissingQueryContext"


def test_a_legacy_types_saved_query_is_not_its_own(admin, builder):
    """Explore saves this grand total for a map."""
    world = {"viz_type": "world_map", "entity": "country", "metric": "units"}
    chart = saved_with(builder, world, world, {"columns": [], "metrics": ["units"]})
    assert sorted(rows(admin, chart), key=str) == sorted(
        query(admin, columns=["country"], metrics=["units"]).value["data"], key=str)
    chart = saved_with(builder, world | {"entity": None}, world | {"entity": None},
                       {"columns": [], "metrics": ["units"]})
    assert "does not set entity" in chart_data(admin, chart).error


@pytest.mark.parametrize("change", [{}, {"color_scheme": "d3Category10", "url_params": {}}])
def test_a_type_that_is_not_built_runs_its_saved_query_and_says_so(admin, builder, change):
    answer = chart_data(admin, saved_with(builder, PLUGIN | change, PLUGIN)).value
    assert answer["data"] == query(admin, columns=["category"], metrics=["units"], limit=3,
                                   filters=PLUGIN_QUERY["filters"], order_desc=True).value["data"]
    assert "saved query" in answer["insights"][0]


@pytest.mark.parametrize("change", [
    {"metric": "count"}, {"groupby": ["region"]}, {"groupby": []}, {"row_limit": 5},
    {"groupby": ["category", "region"]}, {"adhoc_filters": []}, {"time_range": "Last year"},
    {"adhoc_filters": [WEB | {"comparator": "store"}]},
], ids=json.dumps)
def test_a_stale_query_is_refused_whatever_form_data_lies_beside_it(admin, builder, change):
    for form_data in PLUGIN, PLUGIN | change, None:
        assert "out of date" in chart_data(
            admin, saved_with(builder, PLUGIN | change, form_data)).error


def test_a_change_of_an_unknown_control_may_have_changed_the_query(admin, builder):
    chart = saved_with(builder, PLUGIN | {"sort_by_metric": False}, PLUGIN)
    assert "out of date" in chart_data(admin, chart).error


def test_a_table_inherits_its_shift_from_the_range_that_is_shown(admin, builder, cluster):
    chart = make_chart(builder, params={
        "viz_type": "table", "metrics": ["count"], "time_compare": "inherit", "adhoc_filters": [
            {"expressionType": "SIMPLE", "clause": "WHERE", "subject": "order_date",
             "operator": "TEMPORAL_RANGE", "comparator": "2024-02-01 : 2024-03-01"}]})
    august = {"extra_form_data": {"time_range": "2023-08"}}
    for request, days, start in ({}, 29, "2024-02-01"), (august, 31, "2023-08-01"):
        [(before,)] = cluster.warehouse.sql(
            "SELECT count(*) FROM orders WHERE %s::date - order_date BETWEEN 1 AND %s", start, days)
        [row] = chart_data(admin, chart, **request).value["data"]
        assert row[f"count__{days} days ago"] == before


def test_a_shift_that_was_counted_in_days_holds_only_for_its_range(admin, builder):
    def ask(time_range, **request):
        table = {"viz_type": "plugin", "metrics": ["count"], "time_compare": ["inherit"],
                 "granularity_sqla": "order_date", "time_range": time_range}
        return chart_data(admin, saved_with(builder, table, table, {
            "metrics": ["count"], "granularity": "order_date", "time_range": time_range,
            "time_offsets": ["29 days ago"]}), **request)

    march = "2024-03-01 : 2024-04-01"
    assert "count__29 days ago" in ask(march).value["data"][0]
    assert "another time range" in ask(march, extra_form_data={"time_range": "2023-08"}).error
    assert "another time range" in ask("Last month").error


def test_a_table_takes_a_dashboards_grain_and_has_its_totals(admin, builder):
    chart = make_chart(builder, on=SALES, params={
        "viz_type": "table", "groupby": ["order_date"], "metrics": ["count"], "show_totals": True,
        "temporal_columns_lookup": {"order_date": True}})
    years, total = chart_data(admin, chart, dashboard_id=SALES,
                              filter_state=selecting({"grain": ["P1Y"]})).value["query_results"]
    assert years["row_count"] == 3
    assert total["data"] == [{"count": sum(row["count"] for row in years["data"])}]


def test_a_dashboard_replaces_the_conditions_that_a_chart_kept_from_one(admin, builder):
    kept = [where("channel", "==", "web")]
    chart = make_chart(builder, on=SALES, params={
        "viz_type": "big_number_total", "metric": "count", "extra_form_data": {"filters": kept}})
    assert rows(admin, chart) == query(admin, metrics=["count"], filters=kept).value["data"]
    assert admin.call("get_chart_info", request={"id": chart}).value["filters"][
        "active_filters"] == kept
    unfiltered = builder.dashboard()
    builder.insert("dashboard_slices", dashboard_id=unfiltered, slice_id=chart)
    for board in SALES, unfiltered:
        assert rows(admin, chart, dashboard_id=board) == query(
            admin, metrics=["count"]).value["data"]


def test_a_chart_of_too_many_series_is_refused(admin, builder):
    many = [f"m{number}" for number in range(5000)]
    chart = make_chart(builder, params={"viz_type": "echarts_area", "x_axis": "order_date",
                                        "metrics": many, "time_compare": many})
    assert "more than 1000" in chart_data(admin, chart).error


def test_unsaved_state_is_read_from_supersets_database(admin, builder):
    key, seed = "kept", hashlib.md5(b"EXPLORE_FORM_DATA_CACHE_CONFIG").digest()
    form = {"viz_type": "big_number_total", "metric": "units", "datasource": f"{ORDERS}__table",
            "slice_id": 1}
    state = {"datasource_id": ORDERS, "datasource_type": "table", "form_data": json.dumps(form)}
    builder.sql("INSERT INTO key_value (resource, uuid, value)"
                " VALUES ('superset_metastore_cache', %s, %s)",
                str(uuid.uuid3(uuid.UUID(bytes=seed), key)), json.dumps(state).encode())
    assert rows(admin, None, form_data_key=key) == query(admin, metrics=["units"]).value["data"]
    assert "another chart" in chart_data(admin, 2, form_data_key=key).error
    assert chart_data(admin, None, form_data_key="unknown").error_type == "NotFound"


BARS = {"viz_type": "dist_bar", "granularity_sqla": "order_date", "time_grain_sqla": "P1M",
        "metrics": ["count"], "time_range": "2024-01-01 : 2024-04-01"}


def test_a_legacy_chart_takes_a_dashboards_grain_and_says_what_the_page_adds(admin, builder):
    chart = make_chart(builder, on=SALES, params=BARS | {
        "groupby": ["order_date"], "contribution": True, "x_axis": "order_date",
        "time_range": "No filter"})
    answer = chart_data(admin, chart, dashboard_id=SALES,
                        filter_state=selecting({"grain": ["P1Y"]}),
                        extra_form_data={"filters": [where("channel", "==", "web")]}).value
    assert [list(row) for row in answer["data"]] == [["order_date", "count"]] * 3
    assert [{"count": sum(row["count"] for row in answer["data"])}] == query(
        admin, metrics=["count"], filters=[where("channel", "==", "web")]).value["data"]
    assert answer["insights"] == [
        "The page draws each value as a share of the total for its series."]


def test_a_legacy_chart_keeps_its_time_filters_under_another_range(admin, builder):
    """chart/data would give the filter the new range, or drop it."""
    february, year = "2024-02-01 : 2024-03-01", "2024-01-01 : 2025-01-01"
    dataset = builder.dataset(
        {"order_date": "DATE", "due": "DATE"},
        sql="SELECT * FROM (VALUES (DATE '2024-01-05', DATE '2024-02-05'), ('2024-06-05',"
            " '2024-02-06'), ('2024-06-06', '2024-07-01'), ('2023-01-05', '2024-02-07'))"
            " AS t (order_date, due)")
    builder.sql("UPDATE table_columns SET is_dttm = true WHERE table_id = %s", dataset)
    count = {"expressionType": "SQL", "sqlExpression": "COUNT(*)", "label": "n"}
    chart = make_chart(builder, params=BARS | {
        "viz_type": "bullet", "metric": count, "adhoc_filters": [
            WEB | {"subject": "due", "operator": "TEMPORAL_RANGE", "comparator": february}]})
    builder.sql("UPDATE slices SET datasource_id = %s WHERE id = %s", dataset, chart)
    assert rows(admin, chart) == [{"n": 1}]
    assert rows(admin, chart, extra_form_data={"time_range": year}) == [{"n": 2}]
    assert "cannot be joined" in chart_data(admin, chart, extra_form_data={
        "filters": [where("order_date", ">", "2024-03-01")]}).error
