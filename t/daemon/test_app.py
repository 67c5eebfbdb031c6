"""MCP Apps: who is told of the page, and what the page is told of charts and filters."""

import hashlib
import json
import subprocess

import pytest

from support.boards import tree
from support.charts import allow_chart_writes
from support.client import encode_request, selecting
from support.facetd import FACETD, Daemon, write_config
from support.fixture_builder import Builder, definition, mask
from support.numbers import ORDERS, make_chart, where
from support.process import PATIENCE

EXTENSION, MIME_TYPE = "io.modelcontextprotocol/ui", "text/html;profile=mcp-app"
CAPABLE = {"extensions": {EXTENSION: {"mimeTypes": [MIME_TYPE]}}}
OTHER_PAGES = {"extensions": {EXTENSION: {"mimeTypes": ["text/html"]}}}
SHOWN = {"resolve_dashboard_filters", "get_dashboard_data", "get_chart_data", "generate_chart",
         "update_chart", "update_chart_preview"}
RESTRICTED = "dana"
SUM = {"expressionType": "SIMPLE", "aggregate": "SUM", "column": {"column_name": "quantity"},
       "label": "Units"}
BARS = {"viz_type": "echarts_timeseries_bar", "x_axis": "region", "metrics": ["count"]}
LINE = BARS | {"viz_type": "echarts_timeseries_line"}
TOTAL = {"viz_type": "big_number_total", "metric": "count"}
EUROS = {"symbol": "EUR", "symbolPosition": "suffix"}


@pytest.fixture(scope="module")
def builder(cluster):
    copy = cluster.metadata()
    copy.allow_permalinks()
    allow_chart_writes(copy)
    with copy.session() as cursor:
        yield Builder(copy, cursor)


@pytest.fixture(scope="module")
def daemon(builder, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), builder.metadata,
                             superset={"url": None})) as running:
        yield running


@pytest.fixture
def admin(daemon):
    return daemon.client("admin")


def stateless(client, method, capabilities=CAPABLE, **params):
    body, headers = encode_request(method, params)
    message = json.loads(body)
    message["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = capabilities
    if "uri" in params:
        headers["Mcp-Name"] = params["uri"]
    return client.post(json.dumps(message).encode(), headers).result


def plain(method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()


def greeting(capabilities, revision="2025-11-25"):
    return plain("initialize", protocolVersion=revision, capabilities=capabilities,
                 clientInfo={"name": "test", "version": "1"})


def with_pages(listing):
    return {tool["name"] for tool in listing["tools"] if "_meta" in tool}


def content(client, tool, **request):
    result = stateless(client, "tools/call", name=tool, arguments={"request": request})
    assert not result["isError"], result
    return result["structuredContent"]


def drawing(client, builder, params):
    reply = content(client, "get_chart_data", identifier=make_chart(builder, params=params))
    [chart] = reply["display"]["charts"]
    return chart


def rows(reply):
    return [chart.get("sample_data") for chart in reply["charts"]]


@pytest.mark.parametrize("capabilities", [CAPABLE, OTHER_PAGES, {}])
def test_only_a_capable_client_hears_of_the_page(admin, capabilities):
    capable = capabilities is CAPABLE
    declared = {EXTENSION: {}} if capable else None
    opened = admin.post(greeting(capabilities))
    session = {"Mcp-Session-Id": opened.headers["Mcp-Session-Id"]}
    discovered = stateless(admin, "server/discover", capabilities)
    listed = stateless(admin, "resources/list", capabilities)["resources"]

    assert opened.result["capabilities"].get("extensions") == declared
    assert discovered["capabilities"].get("extensions") == declared
    assert any(item["uri"].startswith("ui:") for item in listed) == capable
    for listing in (stateless(admin, "tools/list", capabilities),
                    admin.post(plain("tools/list"), session).result):
        assert with_pages(listing) == (SHOWN if capable else set())


def test_a_revision_without_structured_content_has_no_page(admin):
    assert "extensions" not in admin.post(greeting(CAPABLE, "2025-03-26")).result["capabilities"]


def test_stdio_remembers_the_capability(daemon):
    done = subprocess.run([FACETD, "-c", daemon.config, "stdio", "--user", "admin"], check=True,
                          input=greeting(CAPABLE) + b"\n"
                          + plain("tools/list").replace(b'"id": 1', b'"id": 2') + b"\n",
                          stdout=subprocess.PIPE, timeout=PATIENCE)
    replies = {reply["id"]: reply["result"] for reply in map(json.loads, done.stdout.splitlines())}
    assert with_pages(replies[2]) == SHOWN


def test_the_page_comes_whole_under_its_hash(admin):
    tools = {tool["name"]: tool for tool in stateless(admin, "tools/list")["tools"]}
    meta = tools["get_dashboard_data"]["_meta"]
    [page] = stateless(admin, "resources/read", uri=meta["ui"]["resourceUri"])["contents"]
    text = page["text"].encode()

    assert page["uri"] == meta["ui/resourceUri"]
    assert page["uri"] == f"ui://facetd/app-{hashlib.sha256(text).hexdigest()[:12]}.html"
    assert page["mimeType"] == MIME_TYPE and "csp" not in page["_meta"]["ui"]
    assert b"Chart.js v3" in text and text.endswith(b"</html>\n") and len(text) < 400_000
    assert {"list_filter_values", "apply_dashboard_filters"} <= set(tools)


def test_the_text_is_the_same_and_only_the_page_gets_more(admin):
    call = {"name": "get_dashboard_data", "arguments": {"request": {"identifier": "sales"}}}
    usual, drawn = (stateless(admin, "tools/call", given, **call) for given in ({}, CAPABLE))
    display = drawn["structuredContent"].pop("display")

    assert "structuredContent" not in usual and drawn["content"] == usual["content"]
    assert drawn["structuredContent"] == json.loads(usual["content"][0]["text"])
    assert ([chart["chart_id"] for chart in display["charts"]]
            == [chart["chart_id"] for chart in drawn["structuredContent"]["charts"]])


def test_no_first_option_is_looked_up_for_the_page_alone(admin, builder):
    board = builder.dashboard(definition("region", ORDERS, scope={"rootPath": [], "excluded": []},
                                         controlValues={"defaultToFirstItem": True}))
    make_chart(builder, params=TOTAL, on=board)
    drawn = content(admin, "get_dashboard_data", identifier=board)
    [region] = drawn.pop("display")["filters"]

    assert region["first_by_default"] and "value" not in region
    assert "applied_filters" not in drawn and rows(drawn)[0]
    assert drawn == admin.call("get_dashboard_data", request={"identifier": board}).value


@pytest.mark.parametrize("params, expected", [
    (TOTAL | {"subheader": "So far"}, {"kind": "big_number", "values": ["count"],
                                       "subtitle": "So far"}),
    (TOTAL | {"viz_type": "big_number", "x_axis": "order_date", "time_grain_sqla": "P1M"},
     {"kind": "big_number", "x": "order_date", "time_grain": "P1M"}),
    (TOTAL | {"force_timestamp_formatting": True}, {"kind": "other"}),
    (TOTAL | {"metric": SUM | {"aggregate": "MAX", "column": {"column_name": "order_date"}}},
     {"kind": "other"}),
    (BARS | {"stack": "Stack", "orientation": "horizontal"},
     {"kind": "bar", "x": "region", "values": ["count"], "stacked": True, "horizontal": True}),
    (BARS | {"timeseries_limit_metric": SUM, "x_axis_sort": "Units"}, {"values": ["count"]}),
    (BARS | {"stack": "Expand"}, {"kind": "other", "values": None}),
    (LINE, {"kind": "line", "stacked": None}),
    (LINE | {"area": True}, {"kind": "area"}),
    (LINE | {"seriesType": "start"}, {"kind": "other"}),
    ({"viz_type": "pie", "groupby": ["region"], "metric": SUM, "donut": True},
     {"kind": "pie", "groups": ["region"], "values": ["Units"], "donut": True}),
    ({"viz_type": "funnel", "groupby": ["region"], "metric": SUM}, {"kind": "other"}),
])
def test_a_chart_is_drawn_only_if_its_rows_are_what_superset_draws(admin, builder, params,
                                                                   expected):
    chart = drawing(admin, builder, params)
    assert {key: chart.get(key) for key in expected} == expected


def test_formats_come_from_the_chart_and_then_from_the_metric(admin, builder):
    builder.insert("sql_metrics", table_id=ORDERS, metric_name="takings", verbose_name="Takings",
                   expression="SUM(revenue)", d3format=",.2f", currency=json.dumps(EUROS))
    saved = {"name": "takings", "type": "number", "label": "Takings", "currency": EUROS}
    table = {"viz_type": "table", "query_mode": "aggregate", "groupby": ["region"],
             "metrics": ["takings"]}
    bars = BARS | {"metrics": ["takings"], "y_axis_format": ".3s"}

    def last(params):
        return drawing(admin, builder, params)["columns"][-1]

    assert last(table) == saved | {"format": ",.2f"}
    assert last(table | {"column_config": {"takings": {"d3NumberFormat": "d"}}})["format"] == "d"
    assert last(table | {"percent_metrics": ["takings"]}) == {
        "name": "%takings", "type": "number", "label": "%Takings", "format": ",.3%"}
    assert last(table | {"metrics": [SUM]})["format"] == "SMART_NUMBER"
    assert last(bars) == saved | {"format": ".3s"}
    assert last(bars | {"groupby": ["channel"]})["currency"] == EUROS
    share = last(bars | {"contributionMode": "column"})
    assert (share["format"], share.get("currency")) == (".3s", None)


def test_charts_have_their_places_and_filters_their_controls(admin, builder):
    board = builder.dashboard(
        definition("region", ORDERS, controlValues={"defaultToFirstItem": True}),
        definition("country", ORDERS, parents="region", controlValues={"inverseSelection": True}),
        definition("quantity", ORDERS, kind="range", controlValues={"enableSingleValue": 2}),
        definition("grain", ORDERS, kind="timegrain"),
        definition("when", ORDERS, kind="timecolumn"))
    chart = make_chart(builder, params=TOTAL, on=board)
    layout = tree(("ROOT_ID", "TABS-1"), ("TABS-1", "TAB-1"), ("TAB-1", "ROW-1"),
                  ("ROW-1", "COLUMN-1"), ("COLUMN-1", f"CHART-{chart}"))
    layout["COLUMN-1"]["meta"], layout["TAB-1"]["meta"] = {"width": 5}, {"text": "First"}
    builder.sql("UPDATE dashboards SET position_json = %s WHERE id = %s", json.dumps(layout), board)
    display = content(admin, "get_dashboard_data", identifier=board, tab="first", apply=False,
                      filter_state=selecting({"country": ["Egypt"]}))["display"]
    region, country, quantity, grain, when = display["filters"]

    assert [display["charts"][0][key] for key in ("tab", "row", "width")] == ["TAB-1", "ROW-1", 5]
    assert display["tabs"] == [{"id": "TAB-1", "name": "First"}]
    assert display["request"]["tab"] == "TAB-1"
    assert region["value"] == admin.all_values(board, "region")[:1]
    assert (country["parents"], country["value"], country["excludes"]) == (
        [region["id"]], ["Egypt"], True)
    assert quantity["bound"] == "maximum" and "value" not in quantity
    assert "P1M" in grain["options"] and "order_date" in when["options"]


@pytest.mark.parametrize("user", ["admin", RESTRICTED])
def test_the_request_gives_the_same_numbers_and_names_no_column(daemon, user):
    client = daemon.client(user)
    terms = [{"text": "france"}, {"text": "Q3 2023", "filter": "Period"}]
    first = content(client, "get_dashboard_data", identifier="sales", terms=terms)
    request = first["display"]["request"]
    linked = content(client, "get_dashboard_data", identifier="sales",
                     permalink_key=first["permalink_key"])
    resolved = content(client, "resolve_dashboard_filters", identifier="sales", terms=terms)

    assert linked["display"]["request"] == resolved["display"]["request"] == request
    assert '"col"' not in json.dumps(first["display"])
    assert rows(content(client, "get_dashboard_data", **request)) == rows(first)
    assert rows(content(client, "get_dashboard_data", identifier="sales")) != rows(first)


def test_a_state_that_the_page_cannot_be_given_is_fixed(daemon, admin):
    chart = content(admin, "get_dashboard_data", identifier="sales")["charts"][0]["chart_id"]
    crossed = {"dataMask": {str(chart): mask("channel", ["Online"])}}
    key = content(admin, "get_dashboard_data", identifier="sales",
                  filter_state=crossed)["permalink_key"]
    full, hidden = (content(daemon.client(user), "get_dashboard_data", identifier="sales",
                            permalink_key=key)["display"] for user in ("admin", RESTRICTED))
    narrowed = {"identifier": "sales",
                "applied_filters": {str(chart): {"filters": [where("channel", "==", "Online")]}}}

    assert full["request"]["filter_state"] == crossed and "is_fixed" not in full
    assert hidden["request"] == {"identifier": "sales", "permalink_key": key} and hidden["is_fixed"]
    assert content(admin, "get_dashboard_data", **narrowed)["display"]["request"] == narrowed


@pytest.mark.parametrize("source", ["default", "link"])
def test_a_restricted_user_is_not_told_the_time_column(daemon, admin, builder, source):
    chosen = {"filterState": {"value": ["order_date"]},
              "extraFormData": {"granularity_sqla": "order_date"}}
    when = definition("when", ORDERS, kind="timecolumn")
    board = builder.dashboard(when | ({"defaultDataMask": chosen} if source == "default" else {}),
                              definition("country", ORDERS))
    make_chart(builder, params=TOTAL, on=board)
    request = {"identifier": board}
    if source == "link":
        request["permalink_key"] = content(admin, "get_dashboard_data", **request, filter_state={
            "dataMask": {when["id"]: chosen}})["permalink_key"]

    for tool, more in (("get_dashboard_data", {}),
                       ("resolve_dashboard_filters", {"terms": [{"text": "france"}]})):
        full, hidden = (content(daemon.client(user), tool, **request, **more)
                        for user in ("admin", RESTRICTED))
        assert full["display"]["filters"][0]["value"] == ["order_date"]
        assert "order_date" not in json.dumps(hidden)
        assert hidden["display"].get("is_fixed", False) == (source == "link")


@pytest.mark.parametrize("number, is_exact", [(2 ** 53 + 1, False), (0.1 + 0.2, True),
                                              (1_700_000_000_000, True)])
def test_a_number_that_javascript_would_change_fixes_the_state(admin, builder, number, is_exact):
    board = builder.dashboard(definition("revenue", ORDERS))
    display = content(admin, "get_dashboard_data", identifier=board, apply=False,
                      filter_state=selecting({"revenue": [number]}))["display"]
    assert display.get("is_fixed", False) is not is_exact


def test_a_chart_that_was_just_made_can_be_drawn(admin):
    made = content(admin, "generate_chart", dataset_id=ORDERS, save_chart=False, config={
        "chart_type": "pie", "dimension": {"name": "region"},
        "metric": {"name": "quantity", "aggregate": "SUM"}})
    [chart] = content(admin, "get_chart_data", **made["display"]["request"])["display"]["charts"]
    assert (chart["kind"], chart["url"]) == ("pie", made["explore_url"])


def test_a_saved_chart_is_drawn_by_its_id_but_not_after_a_dry_run(admin, builder):
    change = {"identifier": make_chart(builder, params=TOTAL), "chart_name": "Renamed",
              "generate_preview": False}
    assert "request" not in content(admin, "update_chart", **change, dry_run=True)["display"]
    assert content(admin, "update_chart", **change)["display"]["request"] == {
        "identifier": change["identifier"]}
