"""A refusal says what would be accepted, and a user is offered only tools that they can use."""

import json

import pytest

from support.boards import grant_what_check_asks
from support.facetd import Daemon, write_config
from support.numbers import ORDERS, chart_data, query, show_data_model, where
from support.tokens import mint

BY_REGION = 2
TYPO = {"filters": [where("regoin", "IN", ["Africa"])]}
DASHBOARD_WRITERS = {"update_dashboard", "manage_dashboard_certification", "duplicate_dashboard",
                     "add_chart_to_existing_dashboard", "remove_chart_from_dashboard",
                     "manage_dashboard_owners", "manage_dashboard_roles",
                     "generate_dashboard", "manage_native_filters", "manage_dashboard_layout",
                     "manage_dashboard_markdown"}


@pytest.fixture(scope="module")
def shared_metadata(cluster):
    """victor may describe datasets, but has rows only through a dashboard."""
    copy = cluster.metadata()
    show_data_model(copy, "victor")
    return copy


@pytest.fixture(scope="module")
def daemon(shared_metadata, tmp_path_factory):
    config = write_config(tmp_path_factory.mktemp("facetd"), shared_metadata,
                          superset={"url": None})
    grant_what_check_asks(shared_metadata, config)
    with Daemon(config) as running:
        yield running


@pytest.fixture
def admin(daemon):
    return daemon.client("admin")


def message(result):
    error = json.loads(result.error)["error"]
    return error if isinstance(error, str) else error["message"]


def generate(client, **config):
    return client.call("generate_chart", request={"dataset_id": ORDERS, "config": config})


@pytest.mark.parametrize("tool, key, rest, keys", [
    ("manage_native_filters", "dashboard_id", {"remove": ["Region"]}, "ID, UUID, slug or URL"),
    ("update_dashboard", "identifier", {"published": True}, "ID, UUID, slug or URL"),
    ("update_chart", "identifier", {"chart_name": "New"}, "ID, UUID or URL"),
    ("generate_chart", "dataset_id",
     {"config": {"chart_type": "table", "columns": [{"name": "region"}]}}, "ID, UUID or URL"),
])
def test_a_write_by_name_is_told_what_to_send(admin, tool, key, rest, keys):
    title, ids = {"update_chart": ("Total Revenue", "the ID 1."),
                  "generate_chart": ("orders", "IDs: 1, 2.")}.get(
                      tool, ("Customer Care", "the ID 2."))
    real, unknown = (message(admin.call(tool, request={key: name} | rest))
                     for name in (title, "No such thing"))
    assert ids in real
    assert unknown.endswith(f" Send its {keys}; `search` finds them from any words.")


def test_a_link_to_no_dashboard_is_told_what_to_send(admin):
    assert "Send its ID or URL" in message(admin.call("apply_dashboard_filters", request={
        "dashboard_id": 999, "filters": [{"filter_name_or_id": "Region", "values": []}]}))


def test_a_compact_chart_error_has_its_type_and_its_message_once(admin):
    usual, compact = (json.loads(admin.call("generate_chart", request={
        "dataset_id": ORDERS, "config": {"chart_type": "table", "columns": [{"name": "regoin"}]},
        "compact": flag}).error) for flag in (False, True))
    assert compact == {"success": False,
                       "error": {key: usual["error"][key] for key in ("error_type", "message")}}
    assert "nearest: region" in compact["error"]["message"]


def test_a_filter_named_in_place_of_its_id_gets_the_ids(admin):
    refusal = admin.call("get_dashboard_info", request={
        "identifier": "sales", "include_filter_values": True,
        "filter_value_requests": [{"filter_id": "Region"}]})
    assert "(allowed: " in refusal.error and "NATIVE_FILTER-region" in refusal.error


@pytest.mark.parametrize("request_, said", [
    ({"columns": ["regoin"]}, 'The dataset has no column "regoin" (nearest: region).'),
    ({"columns": ["region"], "time_column": "region", "time_range": "2023"},
     "The time column is not one of the dataset's (available: order_date, shipped_at)."),
    ({"metrics": ["cuont"]}, 'The dataset has no metric "cuont" (nearest: count).'),
    ({"metrics": ["count"], **TYPO},
     'The dataset has no column "regoin" to filter on (nearest: region).'),
], ids=["column", "time column", "metric", "filter"])
def test_a_query_names_the_nearest(admin, request_, said):
    assert message(query(admin, **request_)) == said


def test_a_name_that_is_near_to_none_gets_the_list(admin):
    metrics = admin.call("get_dataset_info", request={"identifier": ORDERS}).value["metrics"]
    start, names = message(query(admin, metrics=["zzzzzz"])).split(" (available: ")
    assert start == 'The dataset has no metric "zzzzzz"'
    assert set(names.removesuffix(").").split(", ")) == {each["metric_name"] for each in metrics}


def test_a_chart_names_the_nearest(admin):
    result = generate(admin, chart_type="table", columns=["regoin"])
    assert message(result) == 'The dataset has no column "regoin" (nearest: region).'


def test_an_unknown_chart_type_gets_the_types(admin):
    [tool] = [each for each in admin.request("tools/list").result["tools"]
              if each["name"] == "generate_chart"]
    config = tool["inputSchema"]["properties"]["request"]["properties"]["config"]
    types = ", ".join(config["properties"]["chart_type"]["enum"])
    start = "Error: Validation error in generate_chart: request.config: "
    assert generate(admin, chart_type="heat map").error == (
        f"{start}Invalid variant (allowed: {types})")
    assert generate(admin, chart_type="tabel").error == (
        f"{start}Invalid variant (allowed: {types}. Nearest: table)")
    assert generate(admin).error == f"{start}Variant required (allowed: {types})"


def test_only_those_who_may_describe_a_dataset_are_told_its_names(daemon, shared_metadata, admin):
    [(lent,)] = shared_metadata.sql(
        "SELECT min(slice_id) FROM dashboard_slices JOIN slices s ON s.id = slice_id"
        " WHERE dashboard_id = 4 AND datasource_id = %s", ORDERS)
    silent = 'The dataset has no column "regoin" to filter on.'

    def told(client, chart=BY_REGION, **more):
        return message(chart_data(client, chart, extra_form_data=TYPO, **more))

    assert told(admin) == 'The dataset has no column "regoin" to filter on (nearest: region).'
    assert told(daemon.client("dana")) == silent
    assert told(daemon.client("victor"), lent, dashboard_id=4) == silent
    assert told(daemon.client_with(mint("admin", scope="superset:chart:read"))) == silent


def test_a_filter_a_field_and_a_tool_name_the_nearest(admin):
    result = admin.call("list_filter_values", request={"identifier": 1, "filter": "regoin"})
    assert message(result) == (
        "filter: no filter of this dashboard has that ID or name (nearest: Region)")
    assert admin.call("list_charts", request={"serach": "a"}).error.endswith(". Nearest: search)")
    for request in {"select_columns": ["slice_nmae"]}, {"order_column": "slice_nmae"}:
        assert admin.call("list_charts", request=request).error.endswith("]. Nearest: slice_name.")
    assert admin.call("call_tool", name="query_datset").error == (
        "Error: Unknown tool; search_tools names them. Nearest: query_dataset.")


def test_a_withheld_tool_is_not_suggested(daemon):
    assert daemon.client("dana").call("call_tool", name="query_datset").error == (
        "Error: Unknown tool; search_tools names them.")


@pytest.mark.parametrize("tool, request_, said", [
    ("get_chart_data", {}, "request: Invalid value; send identifier or form_data_key"),
    ("get_chart_info", {},
     "request: Invalid value; send identifier, form_data_key or permalink_key"),
    ("get_chart_info", {"form_data_key": "a", "permalink_key": "b"},
     "request: Invalid value; send form_data_key or permalink_key, not both"),
    ("query_dataset", {"dataset_id": 1},
     "request: Invalid value; send at least one name in metrics or columns"),
    ("apply_dashboard_filters", {"dashboard_id": 1, "filters": [{"filter_name_or_id": "a"}]},
     "request.filters.0: Invalid value; send exactly one of values, time_range, range and"
     " time_grain"),
    ("apply_dashboard_filters",
     {"dashboard_id": 1, "filters": [{"filter_name_or_id": "a", "range": [2, 1]}]},
     "request.filters.0: Invalid value; send range as [low, high], each a number or null,"
     " with low at most high"),
])
def test_a_rule_that_spans_fields_says_what_to_change(admin, tool, request_, said):
    assert admin.call(tool, request=request_).error == f"Error: Validation error in {tool}: {said}"


def test_no_tool_is_offered_that_would_always_refuse(metadata, configure, serve_shared):
    def without_reading(name):
        metadata.sql(
            "DELETE FROM ab_permission_view_role WHERE permission_view_id IN (SELECT pv.id"
            " FROM ab_permission_view pv JOIN ab_permission p ON p.id = permission_id"
            " JOIN ab_view_menu v ON v.id = view_menu_id"
            " WHERE p.name = 'can_read' AND v.name = %s)", name)
        return alice.offered()

    grant_what_check_asks(metadata, configure())
    daemon = serve_shared()
    alice = daemon.client("alice")
    assert daemon.client("zed").offered() == {
        "health_check", "search_tools", "call_tool", "get_instance_info", "get_chart_type_schema"}

    everything = alice.offered()
    assert everything - serve_shared(superset={"hooks": "custom"}).client("alice").offered() == {
        "list_dashboards", "list_charts", "list_datasets", "get_instance_info", "find_users",
        "manage_dashboard_owners", "manage_dashboard_roles", "search", "list_roles", "list_tags",
        "list_databases", "create_dataset", "create_virtual_dataset"}
    assert everything - without_reading("Chart") == {
        "list_charts", "get_chart_info", "get_chart_data", "query_dataset", "list_filter_values",
        "get_chart_preview", "get_chart_sql", "generate_explore_link", "get_dashboard_data"}
    assert DASHBOARD_WRITERS <= everything - without_reading("Dashboard")
