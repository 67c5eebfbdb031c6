"""With compact: true, a reply is smaller and says the same."""

import datetime
import json
import re

import pytest

from support.numbers import axis, chart_data, make_chart, pivoted, where

SALES = {"identifier": "sales"}


def objects(table, rows="rows"):
    return [dict(zip(table["columns"], row, strict=True)) for row in table[rows]]


def filled(item):
    return {key: value for key, value in item.items()
            if value not in (None, []) and not key.endswith("_humanized")}


def both(client, tool, request):
    usual, compact = (client.call(tool, request=request | {"compact": flag})
                      for flag in (False, True))
    assert len(compact.text) < len(usual.text)
    return usual.value, compact.value


def test_one_number(daemon):
    assert chart_data(daemon.client("admin"), 1, compact=True).text == (
        '{"chart_id":1,"chart_name":"Total Revenue","chart_type":"big_number_total",'
        '"columns":["total_revenue"],"data":[[13036492.63]],"row_count":1}')


def test_rows_keep_their_values_and_warnings_and_get_dates(daemon):
    usual, compact = both(daemon.client("admin"), "get_chart_data", {"identifier": 3, "limit": 5})
    for row in usual["data"]:
        row["order_date"] = str(
            datetime.date(1970, 1, 1) + datetime.timedelta(milliseconds=row["order_date"]))
    assert objects(compact, "data") == usual["data"]
    assert compact["insights"] == usual["insights"] != []


@pytest.mark.parametrize("filters, notes", [([], 1), ([where("sales_rep", "IS NOT NULL")], 0)])
def test_rows_left_out_for_a_null_axis_are_noted(builder, builder_daemon, filters, notes):
    board = builder.insert("dashboards", dashboard_title="Reps", published=True)
    chart = make_chart(
        builder, pivoted(axis("sales_rep"), [], ["total_revenue"], filters=filters), on=board)
    admin = builder_daemon.client("admin")
    replies = both(admin, "get_chart_data", {"identifier": chart})
    assert [len(reply["data"]) for reply in replies] == [6, 6]
    assert all(row["sales_rep"] is not None for row in replies[0]["data"])
    [on_board] = admin.call("get_dashboard_data", request={"identifier": board}).value["charts"]
    for reply in *replies, on_board:
        assert sum("axis is null are left out" in text
                   for text in reply.get("insights", [])) == notes


def test_no_rows_and_a_null_are_answers(daemon):
    admin = daemon.client("admin")
    for condition, count in (where("region", "IS NULL"), 1), (where("id", "<", 0), 0):
        usual, compact = both(admin, "get_chart_data",
                              {"identifier": 2, "extra_form_data": {"filters": [condition]}})
        assert objects(compact, "data") == usual["data"] and len(usual["data"]) == count
        assert compact["applied_filters"] == usual["applied_filters"]
    usual, compact = both(admin, "resolve_dashboard_filters",
                          SALES | {"terms": [{"text": "<NULL>", "filter": "Region"}]})
    assert compact == filled(usual) and compact["terms"][0]["matches"][0]["value"] is None
    usual, compact = both(admin, "list_filter_values", SALES | {"filter": "Region"})
    assert compact == filled(usual) and None in compact["values"]


def test_csv_stays(daemon):
    admin = daemon.client("admin")
    usual, compact = both(admin, "get_chart_data", {"identifier": 2, "format": "csv"})
    assert compact["csv_data"] == usual["csv_data"] and "data" not in compact


@pytest.mark.parametrize("user, tool, request_", [
    ("admin", "get_chart_data", {"identifier": 999}),
    ("admin", "get_chart_preview", {"identifier": 999}),
    ("admin", "get_dashboard_info", {"identifier": 999}),
    ("emma", "get_dataset_info", {"identifier": 1}),
])
def test_an_error_has_its_type_and_its_message_once(daemon, user, tool, request_):
    usual, compact = (
        json.loads(daemon.client(user).call(tool, request=request_ | {"compact": flag}).error)
        for flag in (False, True))
    assert compact == {key: usual[key] for key in ("error", "error_type")}


def test_a_previews_table_is_rows(daemon):
    admin = daemon.client("admin")
    _, compact = both(admin, "get_chart_preview", {"identifier": 2, "format": "table"})
    assert objects(compact["content"], "data") == chart_data(admin, 2).value["data"]


@pytest.mark.parametrize("tool, request_, key", [
    ("list_dashboards", {}, "dashboards"), ("list_charts", {}, "charts"),
    ("list_datasets", {}, "datasets"), ("list_roles", {}, "roles"),
    ("find_users", {"query": "a"}, "users"),
    ("get_dataset_info", {"identifier": 1}, "columns"),
    ("get_dataset_info", {"identifier": 1}, "metrics"),
    ("get_dashboard_info", SALES, "charts"), ("get_dashboard_info", SALES, "native_filters"),
    ("get_dashboard_layout", SALES, "charts")])
def test_a_list_of_objects_is_a_table(daemon, tool, request_, key):
    usual, compact = both(daemon.client("admin"), tool, request_)
    assert list(map(filled, objects(compact[key]))) == list(map(filled, usual[key]))
    for name in "id", "url", "total_count", "has_next":
        assert compact.get(name) == usual.get(name)


def test_a_field_that_was_asked_for_stays(daemon):
    names = ["id", "description", "is_managed_externally", "changed_on", "changed_on_humanized"]
    usual, compact = both(daemon.client("admin"), "list_charts", {"select_columns": names})
    assert objects(compact["charts"]) == usual["charts"]


def test_each_query_is_sent_once_and_all_share_the_room(builder, builder_daemon):
    long = {"sqlExpression": "lpad('', 4000)", "label": "x"}
    chart = make_chart(builder, {"columns": [long], "row_limit": 100},
                       {"columns": [axis("order_date")], "row_limit": 1000})
    result = chart_data(builder_daemon.client("admin"), chart, compact=True)
    first, second = result.value["query_results"]
    assert "data" not in result.value and 45_000 < len(result.text) <= 50_000
    assert (first["row_count"], first["total_rows"], first["truncated"]) == (
        len(first["data"]), 100, True)
    assert len(second["data"]) == 1000 and "truncated" not in second
    assert "rows fit" in result.value["_truncation_notes"][0]


def test_the_size_limit_counts_the_compact_form(serve):
    admin = serve(tools={"max_bytes": 2000}).client("admin")
    assert "Response too large" in admin.call("list_charts").error
    assert len(admin.call("list_charts", request={"compact": True}).value["charts"]["rows"]) == 10
    cut = admin.dashboard("sales", compact=True)
    assert len(cut.text) <= 2000 and json.loads(cut.text)["_response_truncated"]


def test_settings_that_can_be_sent_back_are_unchanged(daemon):
    usual, compact = both(daemon.client("admin"), "get_dashboard_info",
                          SALES | {"select_columns": ["charts", "filter_settings"]})
    assert compact["filter_settings"] == usual["filter_settings"]


def test_the_instructions_name_only_tools_that_the_caller_has(daemon, serve):
    def routes(client):
        text = client.request("server/discover").result["instructions"]
        named = set(re.findall(r"^- `(\w+)`", text, re.M))
        assert named <= client.tools() and len(text) < 2000
        return named

    assert "query_dataset" in routes(daemon.client("admin")) - routes(daemon.client("emma"))
    assert "get_dashboard_data" in routes(daemon.guest(1))
    assert routes(daemon.client("admin")) & {"search", "list_dashboards"} == {"search"}
    assert "list_dashboards" in routes(serve(tools={"disabled": "search"}).client("admin"))
