"""A client of Superset 6.1's own MCP service finds each of its tools and arguments here."""

import json
import re

import pytest

from support import FIXTURES, TOP
from support.charts import PIE, REVENUE
from support.facetd import write_config
from support.stored_tokens import migrate

# Each tool's arguments by path, with their types. "!" marks a required one.
TOOLS = json.loads((FIXTURES / "superset-6.1" / "tools.json").read_text())

# No object has this ID, so a call that passes validation stops before it runs or saves anything.
NO_ID = 99999
PLAIN = {"integer": NO_ID, "string": "x", "object": {}, "array<integer>": [NO_ID],
         "array<string>": ["id"], "array<object>": []}
BY_NAME = {"config": PIE, "chart_type": "pie", "sql": "SELECT 1", "order_column": "id",
           "limit": 10, "timeout": 30, "page_size": 10, "width": 800, "height": 600,
           "ascii_width": 80, "ascii_height": 20}
BESIDE = {"get_chart_data": {"identifier": NO_ID}, "get_chart_info": {"identifier": NO_ID},
          "get_chart_preview": {"identifier": NO_ID}, "update_chart": {"chart_name": "x"}}
FILTER_VALUES = {"published": True, "favorite": True, "expose_in_sqllab": True,
                 "allow_file_upload": True, "owner": 1, "created_by_fk": 1, "changed_by_fk": 1}

REFUSED = {("generate_chart", "generate_preview", False),
           ("generate_explore_link", "cache_form_data", False),
           ("update_chart_preview", "cache_form_data", False),
           ("get_chart_data", "format", "excel")}

# tools.json calls a config just an object. These keys are from the service's source, near 6.1.
REGION, CITY, DAY = {"name": "region"}, {"name": "city"}, {"name": "order_date"}
COUNT = {"name": "id", "aggregate": "COUNT"}
AXIS = {"title": "T", "scale": "log", "format": ",d"}
FILTERS = [{"column": "region", "op": "IN", "value": ["EMEA"]}]
CONFIGS = {
    "xy": {"x": DAY, "y": [REVENUE], "kind": "bar", "time_grain": "P1M", "stacked": True,
           "orientation": "horizontal", "group_by": [REGION], "x_axis": AXIS, "y_axis": AXIS,
           "legend": {"show": True, "position": "left"}, "row_limit": 50000},
    "table": {"viz_type": "table", "query_mode": "raw", "sort_by": ["region"], "row_limit": 50000,
              "columns": [REGION | {"label": "R", "dtype": "TEXT", "saved_metric": False}]},
    "pie": {"dimension": REGION, "metric": REVENUE, "donut": True, "show_labels": True,
            "label_type": "value_percent", "sort_by_metric": False, "show_legend": False,
            "row_limit": 10000, "number_format": ",d", "show_total": True, "labels_outside": False,
            "outer_radius": 100, "inner_radius": 1},
    "pivot_table": {"rows": [REGION], "columns": [CITY], "metrics": [REVENUE], "transpose": True,
                    "aggregate_function": "Count Unique Values", "show_row_totals": False,
                    "show_column_totals": False, "combine_metric": True, "row_limit": 50000,
                    "value_format": ",d"},
    "mixed_timeseries": {"x": DAY, "time_grain": "P1M", "y": [REVENUE], "primary_kind": "area",
                         "group_by": [REGION], "y_secondary": [COUNT], "secondary_kind": "scatter",
                         "group_by_secondary": [CITY], "show_legend": False, "row_limit": 50000,
                         "x_axis": AXIS | {"scale": "linear"}, "y_axis": AXIS,
                         "y_axis_secondary": AXIS},
    "handlebars": {"handlebars_template": "{{stringify data}}", "query_mode": "aggregate",
                   "groupby": [REGION], "metrics": [REVENUE], "columns": None, "row_limit": 50000,
                   "order_desc": False, "style_template": "b {color: red}"},
    "big_number": {"metric": REVENUE, "temporal_column": "order_date", "time_grain": "P1M",
                   "show_trendline": True, "subheader": "S", "y_axis_format": ",d",
                   "start_y_axis_at_zero": False, "compare_lag": 1},
}


@pytest.fixture(scope="module")
def shared_metadata(cluster, tmp_path_factory):
    copy = cluster.metadata()
    copy.make_role(access="write")
    migrate(write_config(tmp_path_factory.mktemp("facetd"), copy))
    return copy


@pytest.fixture(scope="module")
def admin(daemon):
    return daemon.client("admin")


def choices(kind):
    return re.search(r"enum\((.*?)\)", kind)[1].split(",")


def samples(name, kind):
    """Each of an argument's choices, or a value of each of its types."""
    if name in BY_NAME:
        return [BY_NAME[name]] + [None] * ("|null" in kind)
    if "enum(" in kind:
        return [[one] if kind.startswith("array") else one for one in choices(kind)]
    return [value for one in kind.rstrip("!").split("|")
            for value in {"null": [None], "boolean": [True, False]}.get(one) or [PLAIN[one]]]


def arguments(tool):
    return {path.removeprefix("request."): kind for path, kind in TOOLS[tool].items()
            if path != "request" and "[]" not in path}


def send(client, tool, **more):
    request = {name: samples(name, kind)[0] for name, kind in arguments(tool).items()
               if kind.endswith("!")} | BESIDE.get(tool, {}) | more
    return client.call(tool, **{"request": request} if "request" in TOOLS[tool] else request)


def complaint(result):
    """What is said against the arguments, as opposed to the missing object that they name."""
    is_invalid = re.search("Validation error|ValidationError|Invalid parameter", result.text)
    return result.text if result.is_error and is_invalid else ""


def test_every_tool_is_offered(admin):
    assert len(TOOLS) == 24 and set(TOOLS) <= admin.offered()


@pytest.mark.parametrize("tool", TOOLS)
def test_each_argument_is_taken_or_refused_by_name(admin, tool):
    assert complaint(send(admin, tool)) == ""
    refused = set()
    for name, kind in arguments(tool).items():
        for value in samples(name, kind):
            # A chart may also be named by its key alone.
            other = {"form_data_key": "x"} if (name, value) == ("identifier", None) else {}
            if said := complaint(send(admin, tool, **{name: value}, **other)):
                assert name in said
                refused.add((tool, name, value))
    assert refused == {one for one in REFUSED if one[0] == tool}


@pytest.mark.parametrize("tool", TOOLS)
def test_no_argument_passes_unread(admin, tool):
    assert complaint(send(admin, tool, no_such_argument=1))
    for name in arguments(tool):
        assert name in complaint(send(admin, tool, **{name: [[]]})), name


@pytest.mark.parametrize("tool", [one for one in TOOLS if "request.filters" in TOOLS[one]])
def test_each_filter_is_applied_or_its_operator_refused(admin, tool):
    def count(col, opr):
        one = {"col": col, "opr": opr, "value": FILTER_VALUES.get(col, "x")}
        result = send(admin, tool, filters=[one])
        if not result.is_error:
            return result.value["total_count"]
        assert "for this col, opr must be one of" in result.text and col in FILTER_VALUES

    everything = send(admin, tool).value["total_count"]
    for col in choices(TOOLS[tool]["request.filters[].col"]):
        counts = {opr: count(col, opr) for opr in choices(TOOLS[tool]["request.filters[].opr"])}
        # An ignored filter would count everything twice.
        assert counts["is_null"] + counts["is_not_null"] == everything > 0, col
        assert counts["eq"] + counts["ne"] <= everything, col
        assert (counts["in"], counts["nin"]) == (counts["eq"], counts["ne"]), col


@pytest.mark.parametrize("kind", CONFIGS)
def test_each_key_of_a_chart_config_is_read(admin, kind):
    config = {"chart_type": kind, "filters": FILTERS, **CONFIGS[kind]}
    assert complaint(send(admin, "generate_chart", config=config)) == ""
    assert complaint(send(admin, "generate_chart", config=config | {"no_such_key": 1}))
    for key in CONFIGS[kind]:
        assert complaint(send(admin, "generate_chart", config=config | {key: [[]]})), key


def test_previews_that_are_switched_off_are_not_dropped_in_silence(admin):
    result = send(admin, "generate_chart", dataset_id=1, dry_run=True, generate_preview=False,
                  preview_formats=["table"])
    assert "preview_formats has no effect" in json.dumps(result.value["warnings"])


def test_the_operations_page_names_each_refusal():
    page = (TOP / "docs/operations.md").read_text()
    rows = page.partition("### What differs for a client")[2].partition("\n## ")[0].splitlines()
    for tool, name, _ in REFUSED:
        assert any(f"`{tool}`" in row and f"`{name}" in row for row in rows), (tool, name)
