"""The gallery's charts with their controls changed or left out at random."""

import json
import random
from typing import Any

from . import Json
from .postgres import Database

Choices = dict[str, list[Any]]

MISSING = object()
LARGEST = {"expressionType": "SIMPLE", "aggregate": "MAX", "column": {"column_name": "quantity"},
           "label": "MAX(quantity)"}
DOUBLED = {"expressionType": "SQL", "sqlExpression": "SUM(quantity) * 2", "label": "Doubled",
           "hasCustomLabel": True}
SHOUTED = {"expressionType": "SQL", "sqlExpression": "upper(channel)", "label": "Shouted"}


def simple(subject: str, operator: str, comparator: Any = None) -> Json:
    return {"expressionType": "SIMPLE", "clause": "WHERE", "subject": subject,
            "operator": operator, "comparator": comparator}


def custom(clause: str, text: str) -> Json:
    return {"expressionType": "SQL", "clause": clause, "sqlExpression": text}


def optional(**choices: list[Any]) -> Choices:
    return {name: [*values, MISSING] for name, values in choices.items()}


YEAR = simple("order_date", "TEMPORAL_RANGE", "2024-01-01 : 2025-01-01")
FLAG = [True, False]
ONE_METRIC = ["units", "count", LARGEST, DOUBLED]
SORT_METRIC = [None, "total_revenue", "units", LARGEST]
METRIC = {"metric": ONE_METRIC}
METRICS = {"metrics": [["units"], ["count", "units"], [LARGEST], [DOUBLED, "total_revenue"]]}
SOME_GROUPS = {"groupby": [["channel"], ["category", "order_size"], [SHOUTED]]}
GROUPS = optional(groupby=[[], *SOME_GROUPS["groupby"]])
FILTERS = optional(adhoc_filters=[
    [], [YEAR], [YEAR, simple("channel", "IN", ["web", "store"]), simple("region", "IS NOT NULL")],
    [YEAR, custom("WHERE", "quantity > 1 -- large"), custom("WHERE", "quantity < 9")],
    [YEAR, custom("HAVING", "COUNT(*) > 2")]])
ROWS = optional(row_limit=[None, 0, 7, "50", 10000])
GRAIN = optional(time_grain_sqla=[None, "P1M", "P3M", "P1Y"])
BY_METRIC = METRIC | ROWS | optional(sort_by_metric=FLAG)
SORTING = optional(timeseries_limit_metric=SORT_METRIC, order_desc=FLAG)
WINDOWS = optional(
    rolling_type=["None", "sum", "mean", "std", "cumsum"], rolling_periods=[None, 2, "3"],
    min_periods=[None, 0, 2], resample_rule=[None, "1MS", "1AS"],
    resample_method=[None, "zerofill", "ffill", "sum"])
SHIFTS = optional(time_compare=[[], ["1 year ago"], ["1 year ago", "28 days ago"]],
                  comparison_type=["values", "difference", "percentage", "ratio"])
SERIES = (METRICS | GROUPS | SORTING | ROWS | WINDOWS | SHIFTS
          | optional(limit=[None, 0, 2, "3"], truncate_metric=FLAG))
XY = SERIES | GRAIN | optional(
    contributionMode=[None, "row", "column"], show_empty_columns=FLAG, x_axis_sort_asc=FLAG,
    x_axis_sort=[None, "units", "total_revenue", "category"], forecastEnabled=[False],
) | {"x_axis": ["order_date", "category", "quantity"]}
RECORDS = METRICS | GROUPS | SORTING | ROWS | GRAIN | optional(
    query_mode=["aggregate", "raw"], percent_metrics=[[], ["units"], ["count", LARGEST]],
    show_totals=FLAG, order_by_cols=[[], ['["id", false]', '["city", true]']],
) | {"all_columns": [["id"], ["city", "id"]]}
COUNTED_SHIFTS = optional(
    time_compare=["inherit", "custom", ["custom", "inherit"], "1 year ago"],
    start_date_offset=["2023-02-01", "2024-06-15"],
    time_range=["2024-02-01 : 2024-03-01", "2024-03-01T18:00:00 : 2024-04-10T06:00:00",
                'DATEADD(DATETIME("2024-03-31T00:00:00"), -1, month) : 2024-03-31T00:00:00'])
HEAT_ORDERS = ["alpha_asc", "alpha_desc", "value_asc", "value_desc"]

CONTROLS: dict[str, Choices] = {
    **dict.fromkeys(["echarts_area", *(f"echarts_timeseries{kind}" for kind in (
        "", "_line", "_bar", "_smooth", "_step", "_scatter"))], XY),
    **dict.fromkeys(["pie", "funnel", "gauge_chart", "treemap_v2"], BY_METRIC | GROUPS),
    "big_number_total": METRIC,
    "big_number": METRIC | GRAIN | WINDOWS,
    "box_plot": METRICS | GROUPS | GRAIN | ROWS | optional(
        whiskerOptions=["Tukey", "Min/max (no outliers)", "2/98 percentiles"],
        series_limit=[0, 2], series_limit_metric=SORT_METRIC,
        temporal_columns_lookup=[{"order_date": True}]) | {"columns": [["city"], ["order_date"]]},
    # The page sends nothing for a bubble chart that is sorted by a saved metric.
    "bubble_v2": ROWS | optional(series=[None, "channel"], orderby=[None, LARGEST], order_desc=FLAG)
    | dict.fromkeys(["x", "y", "size"], ONE_METRIC),
    "graph_chart": METRIC | ROWS | optional(source_category=[None, "channel"],
                                            target_category=[None, "channel", "category"]),
    "handlebars": RECORDS,
    "heatmap_v2": METRIC | GRAIN | ROWS | optional(normalize_across=["heatmap", "x", "y"]) | {
        "sort_x_axis": HEAT_ORDERS, "sort_y_axis": HEAT_ORDERS, "groupby": ["region", SHOUTED]},
    "histogram_v2": GROUPS | ROWS | optional(bins=[3, "8"], normalize=FLAG, cumulative=FLAG),
    "mixed_timeseries": SERIES | GRAIN | {
        f"{name}_b": values for name, values in (SERIES | FILTERS).items()},
    "pivot_table_v2": METRICS | GRAIN | ROWS | optional(
        groupbyRows=[[], ["channel"], ["region", SHOUTED]], series_limit=[0, 2],
        groupbyColumns=[[], ["channel"], ["order_date"]], series_limit_metric=SORT_METRIC,
        order_desc=FLAG, temporal_columns_lookup=[{"order_date": True}]),
    "pop_kpi": METRIC | ROWS | COUNTED_SHIFTS,
    "radar": METRICS | GROUPS | ROWS | optional(timeseries_limit_metric=SORT_METRIC),
    "sankey_v2": BY_METRIC | {"source": ["region", SHOUTED]},
    "sunburst_v2": BY_METRIC | optional(secondary_metric=SORT_METRIC),
    "table": RECORDS | COUNTED_SHIFTS | optional(
        server_pagination=FLAG, server_page_length=[0, 20], groupby=[["order_date"], ["channel"]],
        temporal_columns_lookup=[{"order_date": True}]),
    "tree_chart": ROWS | optional(metric=SORT_METRIC, name=[None, "city"]),
    "waterfall": METRIC | GRAIN | ROWS | optional(groupby=[None, "category"]),
    "word_cloud": BY_METRIC | {"series": ["city", SHOUTED]},
}

# The rows of a legacy type are compared, so all must fit in a reply and within the row limit.
LEGACY: Json = {"time_range": ["2023-12-26 : 2024-01-05", "2024-03-27 : 2024-04-06"],
                "adhoc_filters": [[], [simple("channel", "==", "web")],
                                  [custom("WHERE", "quantity > 2")]],
                **optional(row_limit=[None, 5000])}
LEGACY_SERIES = METRICS | GROUPS | GRAIN | optional(
    limit=[0, 2], timeseries_limit_metric=["total_revenue"], order_desc=FLAG)
POINT = {"type": "latlong", "lonCol": "quantity", "latCol": "discount"}
POINTS = [POINT, {"type": "delimited", "lonlatCol": "city"},
          {"type": "geohash", "geohashCol": "shipped_at"}]
LAYER = GRAIN | optional(filter_nulls=FLAG, js_columns=[[], ["region"], ["quantity", "channel"]])
CATEGORY = optional(dimension=[None, "channel"])
RADIUS = optional(point_radius_fixed=[
    {"type": "fix", "value": 10}, *({"type": "metric", "value": one} for one in ONE_METRIC)])
LINES = {"line_column": ["city", "shipped_at"]}
CELL_LAYERS = ["deck_contour", "deck_grid", "deck_heatmap", "deck_hex", "deck_screengrid"]
LEGACY_CONTROLS: dict[str, Choices] = {
    **dict.fromkeys(["area", "bar", "line", "compare", "horizon", "rose"], LEGACY_SERIES),
    **dict.fromkeys(["bullet", "country_map"], METRIC),
    **dict.fromkeys(["chord", "heatmap", "sankey"], METRIC | optional(sort_by_metric=FLAG)),
    "bubble": dict.fromkeys(["x", "y", "size"], ONE_METRIC) | optional(series=["channel"]),
    "cal_heatmap": METRICS | optional(subdomain_granularity=["day", "week"]),
    **dict.fromkeys(CELL_LAYERS, LAYER | optional(size=ONE_METRIC) | {"spatial": POINTS}),
    "deck_arc": LAYER | CATEGORY | {"start_spatial": POINTS, "end_spatial": POINTS},
    "deck_geojson": LAYER | {"geojson": ["city", "region"]},
    "deck_path": LAYER | LINES,
    "deck_polygon": LAYER | LINES | RADIUS | optional(metric=SORT_METRIC),
    "deck_scatter": LAYER | CATEGORY | RADIUS | {"spatial": POINTS},
    "dist_bar": METRICS | SORTING | optional(columns=[[], ["order_size"]]),
    "event_flow": optional(order_by_entity=FLAG, all_columns=[[], ["region"]]),
    "histogram": optional(groupby=[[], ["category"]]),
    "mapbox": optional(
        groupby=[[], ["city"], ["quantity", "discount"],
                 ["city", "discount", "quantity", "unit_price"]],
        mapbox_label=[[], ["city"], ["count"]], point_radius=["Auto", "unit_price"]),
    "paired_ttest": LEGACY_SERIES | SOME_GROUPS,
    "para": METRICS | SORTING | optional(secondary_metric=SORT_METRIC),
    "partition": METRICS | SOME_GROUPS | SORTING | GRAIN
    | optional(time_series_option=["not_time", "agg_sum", "point_diff"]),
    "time_pivot": METRIC | GRAIN,
    "time_table": GRAIN | optional(groupby=[[], ["category"]]),
    "world_map": METRIC | optional(sort_by_metric=FLAG, secondary_metric=SORT_METRIC),
}

# The types that the gallery lacks. deck_multi has no query: its layers are other charts.
MAPS: dict[str, Json] = {
    **dict.fromkeys(CELL_LAYERS, {"spatial": POINT, "size": "count"}),
    **dict.fromkeys(["deck_path", "deck_polygon"], {"line_column": "city"}),
    "deck_arc": {"start_spatial": POINT, "end_spatial": POINT | {"lonCol": "unit_price"}},
    "deck_geojson": {"geojson": "city"},
    "deck_scatter": {"spatial": POINT},
    "mapbox": {"all_columns_x": "quantity", "all_columns_y": "discount"},
}
UNRECORDED: list[Json] = [
    {"viz_type": "pop_kpi", "metric": "count", "adhoc_filters": [YEAR], "time_compare": "inherit"},
    *(own | {"viz_type": kind, "granularity_sqla": "order_date"} for kind, own in MAPS.items())]


def vary(params: Json, chance: random.Random) -> Json:
    fixed: Json
    if (kind := params["viz_type"]) in CONTROLS:
        controls, fixed = FILTERS | CONTROLS[kind], {}
    else:
        controls = LEGACY_CONTROLS[kind]
        fixed = {name: chance.choice(values) for name, values in LEGACY.items()}
    changes = {name: chance.choice(values) for name, values in controls.items()
               if chance.random() < 0.6}
    varied = {name: value for name, value in (params | fixed | changes).items()
              if value is not MISSING and name != "slice_id"}
    # Superset refuses a query that has a column twice.
    if "x_axis" in varied and isinstance(varied.get("groupby"), list):
        varied["groupby"] = [one for one in varied["groupby"] if one != varied["x_axis"]]
    # Without a range, a custom shift is counted from the moment of asking.
    if "time_range" not in varied and YEAR not in varied.get("adhoc_filters", []):
        varied.pop("start_date_offset", None)
    return varied


def draw(metadata: Database, gallery: list[Json], each: int, seed: int) -> list[Json]:
    """The settings of that many charts of each type. The gallery must be loaded."""
    chance = random.Random(seed)
    saved = [json.loads(text) for (text,) in metadata.sql(
        "SELECT params FROM slices WHERE datasource_id = 1 AND id = ANY (%s) ORDER BY id",
        [chart["id"] for chart in gallery])]
    saved += [one | {"datasource": "1__table"} for one in UNRECORDED]
    return [vary(chance.choice([one for one in saved if one["viz_type"] == kind]), chance)
            for kind in sorted({one["viz_type"] for one in saved}) for _ in range(each)]


def save(metadata: Database, charts: list[Json]) -> tuple[int, dict[int, Json]]:
    """A new dashboard, which the page lays out by itself, and its charts' settings by ID."""
    [(board,)] = metadata.sql(
        "INSERT INTO dashboards (id, dashboard_title, json_metadata, uuid, created_on,"
        "  changed_on)"
        " SELECT max(id) + 1, 'Varied', '{}', gen_random_uuid(), now(), now()"
        " FROM dashboards RETURNING id")
    saved = metadata.sql(
        "WITH made AS (INSERT INTO slices (slice_name, viz_type, params, datasource_id,"
        "  datasource_type, uuid, created_on, changed_on)"
        " SELECT 'Varied', p::json ->> 'viz_type', p, 1, 'table', gen_random_uuid(), now(), now()"
        " FROM unnest(%s) p RETURNING id, params),"
        " placed AS (INSERT INTO dashboard_slices (dashboard_id, slice_id) SELECT %s, id FROM made)"
        " SELECT id, params FROM made", [json.dumps(chart) for chart in charts], board)
    return board, {number: json.loads(text) for number, text in saved}
