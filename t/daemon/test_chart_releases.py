"""Charts on releases after 4.1. The expected rows come from SQL, since no such Superset runs."""

import json

import pytest

import test_release_6_1
from support.charts import allow_chart_writes
from support.facetd import Daemon, write_config
from support.fixture_builder import Builder
from support.numbers import ORDERS, chart_data, make_chart

become = test_release_6_1.become

GANTT = {"chart_type": "gantt", "start_time": "shipped_at", "end_time": "order_date",
         "category": "country"}
TABLE = {"viz_type": "table", "groupby": ["channel"], "metrics": ["count"]}
YEARS = {"viz_type": "echarts_timeseries_line", "x_axis": "order_date", "time_grain_sqla": "P1Y",
         "metrics": ["count"]}


@pytest.fixture(scope="module")
def builder(cluster):
    copy = cluster.metadata("6.1")
    allow_chart_writes(copy)
    with copy.session() as cursor:
        yield Builder(copy, cursor)


@pytest.fixture(scope="module")
def admin(builder, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), builder.metadata,
                             superset={"url": None})) as daemon:
        yield daemon.client("admin")


def generate(admin, config):
    return admin.call("generate_chart",
                      request={"dataset_id": ORDERS, "config": config, "save_chart": True})


def read(admin, builder, params):
    return chart_data(admin, make_chart(builder, params=params))


def test_a_gantt_chart_is_made_and_read(admin, builder, cluster):
    made = generate(admin, GANTT | {"series": "channel", "order_by": "id", "row_limit": 3}).value
    [(viz_type, params)] = builder.sql("SELECT viz_type, params::json FROM slices WHERE id = %s",
                                       made["chart"]["id"])
    assert (viz_type, params["y_axis"], params["order_by_cols"]) == (
        "gantt_chart", "country", ['["id", true]'])
    assert [(f["subject"], f["comparator"]) for f in params["adhoc_filters"]] == [
        ("shipped_at", "No filter")]
    rows = chart_data(admin, made["chart"]["id"]).value["data"]
    assert list(rows[0]) == ["shipped_at", "order_date", "country", "channel", "id"]
    assert [(row["id"], row["country"]) for row in rows] == cluster.warehouse.sql(
        "SELECT id, country FROM orders ORDER BY id LIMIT 3")


@pytest.mark.parametrize("change, fault", [
    ({"end_time": "city"}, "end_time must be a time column"),
    ({"end_time": "shipped_at"}, "Two columns"),
    ({"subcategories": True}, "subcategories needs series")])
def test_a_gantt_chart_that_cannot_be_drawn_is_refused(admin, change, fault):
    assert fault in generate(admin, GANTT | change).text


def test_gantt_is_offered_from_6_0_on(admin, become):
    become("6.0")
    [example] = admin.call("get_chart_type_schema", chart_type="gantt").value["examples"]
    assert generate(admin, example).value["chart"]["viz_type"] == "gantt_chart"
    become("5.0")
    refusal = admin.call("get_chart_type_schema", chart_type="gantt").error
    assert "Superset 6.0" in refusal and "gantt" not in json.loads(refusal)["valid_chart_types"]
    assert "Superset 6.0" in generate(admin, example).error


def test_a_cartodiagram_is_read_under_filters_but_not_patched(admin, builder, cluster):
    inner = {"viz_type": "pie", "params": json.dumps({"metric": "count", "groupby": ["channel"]})}
    chart = make_chart(builder, params={"viz_type": "cartodiagram", "geom_column": "city",
                                        "selected_chart": json.dumps(inner)})
    rows = chart_data(admin, chart, extra_form_data={
        "filters": [{"col": "region", "op": "==", "val": "Africa"}]}).value["data"]
    assert rows and {tuple(row.values()) for row in rows} == set(cluster.warehouse.sql(
        "SELECT city, channel, count(*) FROM orders WHERE region = 'Africa' GROUP BY 1, 2"))
    assert "a copy of another chart" in admin.call(
        "update_chart", request={"identifier": chart, "time_range": "2023"}).error


@pytest.mark.parametrize("totals", [{"show_totals": True},
                                    {"percent_metric_calculation": "all_records"}], ids=str)
def test_percent_metrics_are_given_only_if_the_totals_agree(admin, builder, become, totals):
    table = TABLE | {"percent_metrics": ["count"]} | totals
    rows = read(admin, builder, table).value["data"]
    assert [row["%count"] for row in rows] == pytest.approx([row["count"] / 12000 for row in rows])
    assert "do not add up" in read(admin, builder, table | {"row_limit": 1}).error
    become("5.0")
    assert read(admin, builder, table | {"row_limit": 1}).value["data"][0]["%count"] == 1


def test_a_paged_table_counts_rows_up_to_its_limit_from_6_0_on(admin, builder, become):
    for release, count in ("6.0", 3), ("5.0", 4):
        become(release)
        answer = read(admin, builder, TABLE | {"server_pagination": True, "row_limit": 3}).value
        assert answer["query_results"][1]["data"] == [{"rowcount": count}]


def test_a_window_needs_no_url_and_is_resampled_only_where_the_order_is_known(
        admin, builder, become):
    running = YEARS | {"rolling_type": "cumsum"}
    both = running | {"resample_rule": "1AS", "resample_method": "sum"}
    assert read(admin, builder, running).value["data"][-1]["count"] == 12000
    assert "may resample before" in read(admin, builder, both).error
    become("6.0")
    assert read(admin, builder, both).value["data"][-1]["count"] == 12000


def test_a_chart_built_by_earlier_rules_gives_rows_only_if_none_is_cut(admin, builder):
    treemap = {"viz_type": "treemap_v2", "groupby": ["country"], "metric": "count"}
    whole = make_chart(builder, params=treemap | {"row_limit": 1000})
    assert len(chart_data(admin, whole).value["data"]) > 2
    assert len(chart_data(admin, whole, limit=2).value["data"]) == 2
    assert "reaches its row limit" in read(admin, builder, treemap | {"row_limit": 2}).text
