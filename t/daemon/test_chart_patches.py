"""update_chart changes the filters, time settings and colors of a chart of any type."""

import json
import random

import pytest

from support import gallery, random_patches, sampling
from support.charts import allow_chart_writes
from support.facetd import Daemon, write_config
from support.numbers import chart_data, only, where
from support.random_patches import simple_filters, stored

YEAR = "2024-01-01 : 2025-01-01"
AFRICA = {"column": "region", "op": "=", "value": "Africa"}
SERIES = {"x_axis": "order_date", "metrics": ["count"]}
LEGACY = {"granularity_sqla": "order_date", "metrics": ["count"], "groupby": ["channel"]}


@pytest.fixture(scope="module")
def site(cluster):
    database = gallery.load(cluster.metadata())
    allow_chart_writes(database)
    return database


@pytest.fixture(scope="module")
def admin(site, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), site,
                             superset={"url": None, "time_zone": "UTC"})) as daemon:
        yield daemon.client("admin")


def make(site, viz_type, params, queries=None):
    context = queries and json.dumps({"datasource": {"id": 1, "type": "table"}, "queries": queries})
    [(made,)] = site.sql(
        "INSERT INTO slices (slice_name, viz_type, params, query_context, datasource_id,"
        " datasource_type) VALUES ('Before', %s, %s, %s, 1, 'table') RETURNING id",
        viz_type, json.dumps(params), context)
    return made


def save(admin, chart, **patch):
    return admin.call("update_chart",
                      request={"identifier": chart, "generate_preview": False, **patch})


def conditions(params, control="adhoc_filters"):
    return [(one["subject"], one["comparator"]) for one in simple_filters(params, control)]


def test_random_patches_change_only_what_they_name(site, admin):
    dice, saved = random.Random(sampling.SEED), []
    for chart in (one["id"] for one in gallery.read()):
        before = chart_data(admin, chart)
        if before.is_error and "has no url" in before.text:
            continue
        was_read = not before.is_error
        for _ in range(sampling.count(2, 8)):
            patch = random_patches.draw(site, chart, dice)
            if random_patches.apply(site, admin, chart, patch):
                saved += patch
                assert not was_read or stored(site, chart)[1], (chart, patch)
        reply = chart_data(admin, chart)
        assert not (was_read and reply.is_error) or "has no url" in reply.text, (chart, reply.text)
    assert set(saved) == set(random_patches.TOUCHES)


def test_a_patch_changes_the_numbers_and_can_be_taken_back(site, admin, cluster):
    chart = make(site, "big_number_total", {"metric": "count"})
    everything = only(chart_data(admin, chart))
    changes = save(admin, chart, add_filters=[AFRICA], time_range="2024",
                   chart_name="After").value["changes"]
    assert changes[0] == {"path": "slice_name", "old": "Before", "new": "After"}
    assert [(only(chart_data(admin, chart)),)] == cluster.warehouse.sql(
        "SELECT count(*) FROM orders WHERE region = 'Africa'"
        " AND extract(year FROM order_date) = 2024")
    assert save(admin, chart, add_filters=[AFRICA]).value["changes"] == []
    assert save(admin, chart, remove_filters=["region", "order_date"]).value
    assert conditions(stored(site, chart)[0]) == [("order_date", "No filter")]
    assert only(chart_data(admin, chart)) == everything


def test_both_queries_of_a_mixed_chart_change(site, admin):
    chart = make(site, "mixed_timeseries", SERIES | {"metrics_b": ["count"]})
    assert save(admin, chart, add_filters=[AFRICA], time_range=YEAR).value
    params, _ = stored(site, chart)
    assert conditions(params) == conditions(params, "adhoc_filters_b")
    assert [column for column, _ in conditions(params)] == ["region", "order_date"]


def test_older_controls_take_the_patch_and_lose_nothing(site, admin):
    chart = make(site, "dist_bar", LEGACY | {
        "since": "7 days ago", "filters": [where("category", "IN", ["Apparel"])]})
    assert save(admin, chart, add_filters=[AFRICA], time_range=YEAR).value
    params, _ = stored(site, chart)
    assert params["time_range"].startswith("2024-01-01")
    assert conditions(params) == [("category", ["Apparel"]), ("region", "Africa")]
    assert not {"since", "filters"} & set(params)


def test_an_unknown_type_keeps_a_matching_saved_query_or_none(site, admin, cluster):
    chart = make(site, "plugin", {"metrics": ["count"]}, [{"metrics": ["count"]}])
    assert save(admin, chart, add_filters=[AFRICA]).value
    assert [(only(chart_data(admin, chart)),)] == cluster.warehouse.sql(
        "SELECT count(*) FROM orders WHERE region = 'Africa'")
    stale = make(site, "plugin", {"metrics": ["count"]}, [{"metrics": ["total_revenue"]}])
    assert "no saved query" in str(save(admin, stale, add_filters=[AFRICA]).value["warnings"])
    assert stored(site, stale)[1] is None


@pytest.mark.parametrize("viz_type, params, patch, reason", [
    ("table", {"metrics": ["count"]}, {"color_scheme": "bnbColors"}, "has no color scheme"),
    ("plugin", {}, {"color_scheme": "bnbColors"}, "has no color scheme"),
    ("table", {"groupby": ["region"]}, {"time_grain": "month"}, "not grouped by a time column"),
    ("pie", {"metric": "count"}, {"time_grain": "month"}, "has no time grain"),
    ("echarts_area", SERIES | {"x_axis": "region"}, {"time_grain": "day"}, "not a time column"),
    ("pie", {"metric": "count"}, {"remove_filters": ["region"]}, "no simple filter on"),
    ("heatmap_v2", {}, {"color_scheme": "bnbColors"}, "linear_color_scheme"),
    ("plugin", {}, {"add_filters": [AFRICA | {"column": "count"}]}, "a filter takes a column"),
    ("plugin", {}, {"add_filters": [AFRICA | {"column": "quantity"}]}, "quantity"),
    ("plugin", {}, {"add_filters": [AFRICA | {"op": "IN", "value": []}]}, "one value or more"),
    ("plugin", {}, {"add_filters": [AFRICA | {"column": "nowhere"}]}, "nowhere"),
    ("pie", {"metric": "count"}, {"time_range": "2024", "config": {
        "chart_type": "pie", "time_range": "2023"}}, "not both"),
])
def test_a_patch_without_effect_is_refused(site, admin, viz_type, params, patch, reason):
    chart = make(site, viz_type, params)
    assert reason in save(admin, chart, **patch).error
    assert stored(site, chart) == (params, None)


def test_a_legacy_chart_keeps_its_where_when_a_filter_is_added(site, admin, cluster):
    chart = make(site, "bullet", {"metric": "count", "where": "quantity > 5"})
    save(admin, chart, add_filters=[AFRICA])
    assert [(only(chart_data(admin, chart)),)] == cluster.warehouse.sql(
        "SELECT count(*) FROM orders WHERE quantity > 5 AND region = 'Africa'")


# Explore saves the controls for several series even while it hides them.
BARS = {"x_axis": "category", "metrics": ["units"], "x_axis_sort_asc": False,
        "x_axis_sort_series": "name", "x_axis_sort_series_ascending": True}
COUNT = {"name": "count", "saved_metric": True}


@pytest.mark.parametrize("params, config, column, descends", [
    ({"x_axis_sort": "units"}, {"y": [COUNT]}, "count", True),
    ({"x_axis_sort": "units"}, {"sort_ascending": True}, "units", False),
    ({"x_axis_sort": "category"}, {"x": {"name": "channel"}}, "channel", True),
    ({"x_axis_sort": "count", "timeseries_limit_metric": "count"}, {"sort_ascending": True},
     "count", False),
    ({"groupby": ["channel"], "x_axis_sort_series": "max", "x_axis_sort_series_ascending": False},
     {"group_by": []}, "units", True),
])
def test_bars_keep_their_order_under_a_patch(site, admin, params, config, column, descends):
    chart = make(site, "echarts_timeseries_bar", BARS | params)
    assert save(admin, chart, config={"chart_type": "xy", **config}).value["warnings"] == []
    values = [row[column] for row in chart_data(admin, chart).value["data"]]
    assert len(set(values)) > 2 and values == sorted(values, reverse=descends)


def test_several_series_take_over_the_order_of_one(site, admin):
    grouped = {"chart_type": "xy", "group_by": [{"name": "channel"}]}
    chart = make(site, "echarts_timeseries_bar", BARS | {"x_axis_sort": "units"})
    assert save(admin, chart, config=grouped).value
    params, _ = stored(site, chart)
    assert (params["x_axis_sort_series"], params["x_axis_sort_series_ascending"]) == ("sum", False)
    chart = make(site, "echarts_timeseries_bar",
                 BARS | {"groupby": ["region"], "x_axis_sort_series": "max"})
    assert save(admin, chart, config=grouped | {"sort_ascending": False}).value
    params, _ = stored(site, chart)
    assert (params["x_axis_sort_series"], params["x_axis_sort_series_ascending"]) == ("max", False)


def simple(column, operator, value):
    return {"expressionType": "SIMPLE", "clause": "WHERE", "subject": column,
            "operator": operator, "comparator": value}


ASIA = [simple("region", "IN", ["Asia Pacific"])]


@pytest.mark.parametrize("viz_type, params, patch, warning", [
    ("mixed_timeseries", {"metrics_b": ["count"], "adhoc_filters": ASIA, "adhoc_filters_b": ASIA},
     {"add_filters": [AFRICA]}, 'other filter on "region"'),
    ("echarts_area", {"adhoc_filters": ASIA},
     {"add_filters": [AFRICA], "remove_filters": ["region"]}, None),
    ("echarts_area", {"adhoc_filters": [simple("shipped_at", "TEMPORAL_RANGE", YEAR),
                                        simple("order_date", "TEMPORAL_RANGE", YEAR)]},
     {"time_range": "2023"}, 'another time filter, on "shipped_at"'),
    ("echarts_area", {"adhoc_filters": [simple("order_date", "TEMPORAL_RANGE", YEAR)]},
     {"time_range": "2023", "color_scheme": "bnbColors"}, None),
    ("echarts_area", {}, {"color_scheme": "blue"}, "unless the site defines it"),
    ("table", {}, {"config": {"chart_type": "table", "color_scheme": "bnbColors"}}, "no effect"),
    ("echarts_timeseries_bar", BARS | {"x_axis_sort": "count", "timeseries_limit_metric": "count"},
     {"config": {"chart_type": "xy", "group_by": [{"name": "channel"}]}}, "send sort_by"),
])
def test_a_patch_warns_of_what_may_surprise(site, admin, viz_type, params, patch, warning):
    warnings = save(admin, make(site, viz_type, SERIES | params), **patch).value["warnings"]
    assert [warning in one for one in warnings] == ([True] if warning else [])


def test_a_failed_trial_names_an_unknown_grain(site, admin):
    reply = save(admin, make(site, "echarts_area", SERIES), time_grain="P2D")
    assert "may not offer the time grain P2D" in reply.error
