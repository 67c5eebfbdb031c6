"""get_dashboard_data: each chart's numbers are get_chart_data's, under one state and one link."""

import json

import pytest

from support.boards import tree
from support.client import SCOPE_HEADER, scope, selecting
from support.facetd import Daemon, write_config
from support.fixture_builder import Builder, definition, mask
from support.numbers import ORDERS, chart_data, make_chart, where

SALES = 1
COUNT = {"viz_type": "big_number_total", "metric": "count"}
FRANCE = selecting({"country": ["France"]})
TERMS = [{"text": "germany"}, {"text": "france"}, {"text": "Q3 2023", "filter": "Period"},
         {"text": "not returned"}]


@pytest.fixture(scope="module")
def builder(cluster):
    """A copy of its own, since other modules change the shared one."""
    copy = cluster.metadata()
    copy.allow_permalinks()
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


def read(client, identifier=SALES, **request):
    return client.call("get_dashboard_data", request={"identifier": identifier, **request})


def assert_same_as_each_chart(client, answer, **state):
    assert any(chart.get("sample_data") for chart in answer["charts"])
    for chart in answer["charts"]:
        alone = json.loads(chart_data(client, chart["chart_id"], compact=True,
                                      dashboard_id=answer["dashboard_id"], **state).text)
        assert (chart.get("error"), chart.get("columns"), chart.get("sample_data", [])) == (
            alone.get("error"), alone.get("columns"), alone.get("data", []))


def board_of(builder, *charts, filters=(), nodes=None):
    board = builder.dashboard(*filters)
    nodes = nodes or [("ROOT_ID", "GRID_ID"), ("GRID_ID", *(f"CHART-{one}" for one in charts))]
    builder.sql("UPDATE dashboards SET position_json = %s WHERE id = %s",
                json.dumps(tree(*nodes)), board)
    for chart in charts:
        builder.insert("dashboard_slices", dashboard_id=board, slice_id=chart)
    return board


def listing(builder, *columns, **params):
    return make_chart(builder, params={"viz_type": "table", "query_mode": "raw",
                                       "all_columns": columns, **params})


def sleeper(builder, seconds):
    dataset = builder.dataset({"n": "INTEGER"}, metrics={"count": "count(n)"},
                              sql=f"SELECT 1 AS n FROM pg_sleep({seconds})")
    return make_chart(builder, dataset=dataset, params=COUNT)


@pytest.mark.parametrize("user", ["alice", "emma"])
def test_terms_give_the_numbers_at_the_link(daemon, user):
    client = daemon.client(user)
    answer = read(client, "sales", terms=TERMS, sample_rows=1000).value
    resolved = client.call("resolve_dashboard_filters", request={
        "identifier": "sales", "terms": TERMS, "apply": True}).value
    assert (answer["permalink_key"], answer["url"]) == (resolved.pop("permalink_key"),
                                                        resolved.pop("url"))
    assert answer["resolution"] == {"status": "resolved", "terms": resolved["terms"][3:]}
    assert answer["applied_filters"] == [
        {"filter": "Country", "value": resolved["selections"][0]["values"]},
        {"filter": "Returned", "value": [False]},
        {"filter": "Period", "value": "2023-07-01 : 2023-10-01"}]
    assert_same_as_each_chart(client, answer, permalink_key=answer["permalink_key"])


def test_a_dashboard_lends_its_datasets(daemon):
    victor = daemon.client("victor")
    assert_same_as_each_chart(victor, read(victor, "executive", sample_rows=1000).value)


def size_of(value):
    return len(json.dumps(value, separators=(",", ":")))


@pytest.mark.parametrize("state", [{}, {"filter_state": FRANCE}, {"terms": [{"text": "france"}]}],
                         ids=["defaults", "state", "term"])
def test_the_reply_is_at_most_twice_its_data_and_a_little(daemon, state):
    result = read(daemon.client("alice"), "sales", **state)
    data = sum(size_of(chart["sample_data"]) for chart in result.value["charts"])
    assert data > 0 and len(result.text.encode()) <= 2 * data + 1500


def test_terms_that_do_not_resolve_give_no_numbers(admin):
    answer = read(admin, terms=[{"text": "france"}, {"text": "qqqqzz"}]).value
    assert set(answer) == {"dashboard_id", "dashboard_name", "resolution"}
    whole = admin.call("resolve_dashboard_filters", request={
        "identifier": SALES, "terms": [{"text": "france"}, {"text": "qqqqzz"}]}).value
    assert answer["resolution"] | {"permalink_key": None, "url": None} == whole
    assert whole["status"] == "not_found"


def test_a_brief_resolution_keeps_changes_and_notes(admin):
    request = {"terms": [{"text": "cayenne"}, {"text": "except Tents"}],
               "filter_state": selecting({"region": ["Africa"]})}
    whole = admin.call("resolve_dashboard_filters", request={"identifier": SALES, **request}).value
    assert whole["changes"] and read(admin, **request).value["resolution"] == {
        "status": "resolved", "terms": whole["terms"][1:], "changes": whole["changes"]}


def test_charts_that_are_blank_for_one_cause_give_it_once(admin):
    charts = {chart["chart_id"]: chart for chart in read(admin, terms=TERMS).value["charts"]}
    assert charts[9]["why_empty"]["conditions"]
    assert charts[10]["why_empty"] == {"same_as_chart": 9}


@pytest.mark.parametrize("words, ends, warns", [("at least 3", [3, None], True),
                                                ("up to 3", [None, 3], False),
                                                ("3 to 5", [3, 5], False)])
def test_a_link_warns_of_a_range_with_no_upper_end(admin, builder, words, ends, warns):
    board = board_of(builder, make_chart(builder, params=COUNT),
                     filters=[definition("quantity", ORDERS, kind="range")])
    request = {"identifier": board, "terms": [{"text": words}]}
    for reply in (
            read(admin, **request), read(admin, board, filter_state=selecting({"quantity": ends})),
            admin.call("resolve_dashboard_filters", request=request | {"apply": True}),
            admin.call("apply_dashboard_filters", request={"dashboard_id": board, "filters": [
                {"filter_name_or_id": "Quantity", "range": ends}]})):
        assert ('"Quantity" has no upper end' in reply.value.get("warning", "")) == warns
    assert "warning" not in read(admin, apply=False, **request).value


def test_the_link_shows_the_state(admin):
    assert read(admin).value["url"].endswith("/dashboard/sales/")
    assert "url" not in read(admin, filter_state=FRANCE, apply=False).value
    typed = read(admin, filter_state=FRANCE, sample_rows=1000).value
    assert typed["applied_filters"] == [{"filter": "Country", "value": ["France"]}]
    assert_same_as_each_chart(admin, typed, filter_state=FRANCE)
    again = read(admin, permalink_key=typed["permalink_key"], sample_rows=1000).value
    assert (again["url"], again["charts"]) == (typed["url"], typed["charts"])
    assert read(admin, permalink_key="nonsense").error_type == "permalink_not_found"
    assert read(admin, filter_state={"country": ["France"]}).error_type == "FilterStateError"


def test_a_guest_gets_its_own_rows_and_no_link(daemon):
    guest = daemon.guest(SALES, rls_rules=[{"dataset": ORDERS, "clause": "channel = 'web'"}])
    answer = read(guest, terms=[{"text": "france"}], sample_rows=1000).value
    assert not {"url", "permalink_key"} & set(answer)
    assert_same_as_each_chart(guest, answer, filter_state=FRANCE)
    assert "a guest may not make links" in read(guest, apply=True).error
    assert read(guest, 2).error_type == read(daemon.client("nora")).error_type == "not_found"


def test_filters_are_told_once_and_each_chart_tells_its_exceptions(admin, builder):
    inside, outside = (make_chart(builder, params=COUNT) for _ in range(2))
    board = board_of(builder, inside, outside, filters=[
        definition("country", ORDERS, scope={"rootPath": ["ROOT_ID"], "excluded": [outside]},
                   defaultDataMask=mask("country", ["Japan"])),
        definition("supplier", 2, controlValues={"defaultToFirstItem": True})])
    answer = read(admin, board).value
    assert [one["filter"] for one in answer["applied_filters"]] == ["Country", "Supplier"]
    assert [[(*one["filters"], one["reason"].split()[-1]) for one in chart["ignored_filters"]]
            for chart in answer["charts"]] == [
        [("Supplier", "column")], [("Country", "chart"), ("Supplier", "column")]]
    assert_same_as_each_chart(admin, answer)


def test_a_cross_filter_stays_in_the_numbers_and_the_link(admin, builder):
    emitter, other = (make_chart(builder, params=COUNT) for _ in range(2))
    board = board_of(builder, emitter, other, filters=[definition("country", ORDERS)])
    answer = read(admin, board, terms=[{"text": "france"}],
                  filter_state={"dataMask": {str(emitter): mask("channel", ["web"])}}).value
    assert answer["charts"][1]["applied_filters"] == [where("country", "IN", ["France"]),
                                                      where("channel", "IN", ["web"])]
    assert_same_as_each_chart(admin, answer, permalink_key=answer["permalink_key"])


def test_charts_come_in_the_order_of_the_page_and_by_tab(admin, builder):
    a, b, c, loose = (make_chart(builder, params=COUNT) for _ in range(4))
    board = board_of(builder, a, b, c, loose, nodes=[
        ("ROOT_ID", "TABS-1"), ("TABS-1", "TAB-1", "TAB-2"), ("TAB-1", f"CHART-{c}", "CHART-99999"),
        ("TAB-2", f"CHART-{b}", "TABS-2"), ("TABS-2", "TAB-3"), ("TAB-3", f"CHART-{a}")])

    def ids(**request):
        return [chart["chart_id"] for chart in read(admin, board, **request).value["charts"]]

    assert (ids(), ids(tab="TAB-1"), ids(tab="TAB-2")) == ([c, b, a, loose], [c, loose], [b, a])
    cut = read(admin, board, max_charts=1).value
    assert (cut["chart_count"], cut["charts_returned"], cut["charts_truncated"]) == (4, 1, True)
    assert read(admin, board, tab="TAB-3").value["url"].endswith("/#TAB-3")
    assert "The tabs are" in read(admin, board, tab="Other").error


def test_the_fetch_limit_never_adds_rows_to_a_chart(admin, builder):
    board = board_of(builder, listing(builder, "id", row_limit=12), listing(builder, "id"))
    few, many = read(admin, board).value["charts"]
    assert (len(few["sample_data"]), few["total_rows"], few["truncated"]) == (10, 12, True)
    assert (many["row_count"], many["total_rows"], many["truncated"]) == (100, None, True)


def test_a_reply_that_is_too_large_cuts_only_the_long_charts(admin, builder):
    wide = [listing(builder, "id", "country", "channel", "order_date") for _ in range(3)]
    result = read(admin, board_of(builder, *wide, listing(builder, "id", row_limit=30)),
                  sample_rows=1000)
    *long, short = (len(chart["sample_data"]) for chart in result.value["charts"])
    assert short == 30 and 100 < min(long) <= max(long) < min(min(long) + 20, 1000)
    assert len(result.text) <= 50_000 and result.value["_response_truncated"]


def test_a_slow_or_broken_chart_fails_alone(admin, builder):
    board = board_of(builder, sleeper(builder, 600), listing(builder, "gone"),
                     make_chart(builder, params=COUNT))
    slow, broken, good = read(admin, board, time_budget_seconds=1.5).value["charts"]
    assert slow["error_type"] == "Timeout" and broken["error_type"] == "ValidationError"
    assert good["sample_data"][0][0] > 0


def test_applied_filters_take_the_place_of_the_defaults(admin, builder):
    first, second = (make_chart(builder, params=COUNT) for _ in range(2))
    board = board_of(builder, first, second, filters=[
        definition("country", ORDERS, defaultDataMask=mask("country", ["Japan"]))])
    form = {"filters": [where("country", "IN", ["France"])]}
    answer = read(admin, board, applied_filters={str(first): form}).value
    assert "url" not in answer and [one.get("filtered") for one in answer["charts"]] == [True, None]
    assert [chart["sample_data"] for chart in answer["charts"]] == [
        chart_data(admin, first, extra_form_data=form, compact=True).value["data"],
        chart_data(admin, second, compact=True).value["data"]]
    assert "Each key" in read(admin, board, applied_filters={"1": form}).error


def test_the_scope_header_binds(daemon):
    admin = daemon.client("admin")
    admin.headers[SCOPE_HEADER] = scope(SALES, chart_filters={
        "1": {"filters": [where("country", "IN", ["France"])]}})
    answer = read(admin, sample_rows=1000).value
    assert answer["charts"][0]["sample_data"] == [[964_548.81]] and "url" not in answer
    assert_same_as_each_chart(admin, answer)
    assert "scope refused" in read(admin, 2).error


@pytest.mark.parametrize("params, notes", [
    ({}, []), ({"contributionMode": "column"}, ["may leave out some"]),
    ({"groupby": ["channel"]}, ["may lack some figures"])], ids=["top", "shares", "series"])
def test_only_figures_that_a_row_limit_alters_are_doubted(admin, builder, params, notes):
    chart = make_chart(builder, params={
        "viz_type": "echarts_timeseries_bar", "x_axis": "country", "metrics": ["count"],
        "x_axis_sort": "count", "x_axis_sort_asc": False, "row_limit": 5, **params})
    said = str(read(admin, board_of(builder, chart)).value["charts"][0]["insights"])
    assert "row limit was reached" in said
    assert [note for note in ("may leave out some", "may lack some figures")
            if note in said] == notes


@pytest.mark.parametrize("period, grain, is_cut", [("2023-01-01 : 2024-01-01", "P1M", False),
                                                   ("No filter", "P1W", True)])
def test_a_time_series_shows_its_latest_rows(admin, builder, period, grain, is_cut):
    board = board_of(builder, make_chart(builder, params={
        "viz_type": "echarts_timeseries_line", "x_axis": "order_date", "metrics": ["count"],
        "time_grain_sqla": grain, "adhoc_filters": [
            {"expressionType": "SIMPLE", "clause": "WHERE", "subject": "order_date",
             "operator": "TEMPORAL_RANGE", "comparator": period}]}))
    whole, first, usual = (read(admin, board, **request).value["charts"][0]
                           for request in ({"sample_rows": 1000}, {"sample_rows": 3}, {}))
    rows = whole["sample_data"]
    assert len(rows) > (24 if is_cut else 10)
    assert (usual["sample_data"], usual.get("shows_latest", False)) == (rows[-24:], is_cut)
    assert first["sample_data"] == rows[:3] and "shows_latest" not in first
