"""The settings of the chart types that check one setting against another."""

import pytest

from support.charts import REVENUE, allow_chart_writes
from support.numbers import chart_data, make_chart

BOX = {"chart_type": "box_plot", "metrics": [REVENUE], "distribute_across": ["country"]}
GAUGE = {"chart_type": "gauge", "metric": REVENUE}
TEMPLATE = {"chart_type": "handlebars", "handlebars_template": "<p>{{data.length}}</p>"}


def link(daemon, config):
    return daemon.client("alice").call("generate_explore_link", request={
        "dataset_id": 1, "config": config})


@pytest.mark.parametrize("config, control, value", [
    (BOX, "whiskerOptions", "Tukey"),
    (BOX | {"whisker_type": "min_max"}, "whiskerOptions", "Min/max (no outliers)"),
    (BOX | {"whisker_type": "percentile", "percentile_low": 0, "percentile_high": 90},
     "whiskerOptions", "0/90 percentiles"),
    (GAUGE | {"metric": {"name": "city", "aggregate": "MAX"}}, "viz_type", "gauge_chart"),
    (GAUGE | {"max_val": 5, "intervals": "2, 4.5,5", "interval_color_indices": "1,2,4"},
     "intervals", "2, 4.5,5"),
    ({"chart_type": "bubble_v2", "entity": "city", "x": REVENUE, "y": REVENUE, "size": REVENUE},
     "entity", "city"),
    (TEMPLATE | {"query_mode": "raw", "columns": ["id"]}, "all_columns", ["id"]),
    ({"chart_type": "heatmap_v2", "x_axis": "region", "y_axis": "city", "metric": REVENUE},
     "groupby", "city"),
    ({"chart_type": "waterfall", "x_axis": "region", "breakdown": "city", "metric": REVENUE},
     "groupby", ["city"])])
def test_a_setting_is_stored_as_its_control_takes_it(builder_daemon, config, control, value):
    assert link(builder_daemon, config).value["form_data"][control] == value


@pytest.mark.parametrize("config, cause", [
    (BOX | {"whisker_type": "percentile"}, "together with percentile_low"),
    (BOX | {"percentile_low": 5, "percentile_high": 95}, "whisker_type percentile"),
    (BOX | {"whisker_type": "percentile", "percentile_low": 9, "percentile_high": 9}, "higher"),
    (BOX | {"dimensions": ["country"]}, "labelled"),
    (GAUGE | {"min_val": 5, "max_val": 5}, "less than max_val"),
    (GAUGE | {"intervals": "4,2"}, "rising numbers"),
    (GAUGE | {"max_val": 3, "intervals": "2,4"}, "rising numbers"),
    (GAUGE | {"intervals": "2,4", "interval_color_indices": "1"}, "as many"),
    (GAUGE | {"intervals": "2", "interval_color_indices": "0"}, "from 1"),
    (GAUGE | {"intervals": "0x2,5"}, "rising numbers"),
    ({"chart_type": "histogram", "column": "region"}, "numeric column"),
    ({"chart_type": "bubble_v2", "entity": "city", "size": REVENUE, "x": REVENUE | {"label": "A"},
      "y": {"name": "quantity", "label": "A"}}, "one label"),
    (TEMPLATE | {"query_mode": "raw", "columns": ["id"], "order_desc": True}, "order_desc has no"),
    (GAUGE | {"filters": [{"column": "quantity", "op": "=", "value": "abc"}]}, "not the number"),
    (GAUGE | {"metric": "city"}, "SUM needs numbers"),
    *((GAUGE | {"metric": {"name": "Country", "aggregate": name}}, f"{name} needs numbers")
      for name in ("SUM", "AVG", "MEDIAN", "STDDEV", "VAR")),
    (TEMPLATE, "needs metrics"),
    (TEMPLATE | {"metrics": [REVENUE], "columns": ["id"]}, "columns has no effect"),
    ({"chart_type": "sankey_v2", "source": "city", "target": "city", "metric": REVENUE},
     "labelled")])
def test_settings_that_disagree_are_refused(builder_daemon, config, cause):
    assert cause in link(builder_daemon, config).error


def patched(builder, daemon, params, config):
    allow_chart_writes(builder.metadata)
    chart = make_chart(builder, params=params)
    return chart, daemon.client("admin").call("update_chart", request={
        "identifier": chart, "generate_preview": False,
        "config": {"chart_type": params["viz_type"], **config}})


def test_a_box_plot_keeps_the_percentile_that_is_not_sent(builder, builder_daemon):
    def patch(**config):
        return patched(builder, builder_daemon, {
            "viz_type": "box_plot", "metrics": ["count"], "columns": ["city"],
            "whiskerOptions": "2/98 percentiles"}, config)[1]

    for config, ends in [({"percentile_low": 0}, "0/98"), ({"percentile_high": 75}, "2/75"),
                         ({"whisker_type": "percentile", "percentile_low": 9}, "9/98")]:
        assert patch(**config).value["form_data"]["whiskerOptions"] == f"{ends} percentiles"
    assert "higher percentile_high" in patch(percentile_low=98).error
    assert "whisker_type percentile" in patch(whisker_type="tukey", percentile_low=5).error


def test_a_template_with_columns_and_no_mode_lists_raw_rows(builder, builder_daemon):
    chart, reply = patched(builder, builder_daemon, {
        "viz_type": "handlebars", "all_columns": ["id"], "order_by_cols": ['["id", true]']},
        {"row_limit": 2})
    assert "query_mode" not in reply.value["form_data"]
    assert chart_data(builder_daemon.client("admin"), chart).value["data"] == [{"id": 1}, {"id": 2}]
