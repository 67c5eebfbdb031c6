"""Which tools and prompts are on offer, and the two tools that lead to the others."""

import json
import re
import subprocess

import pytest

from support import BUILD, TOP
from support.client import SCOPE_HEADER, scope
from support.facetd import Daemon, run, write_config
from support.stored_tokens import migrate
from support.tokens import mint

GATEWAYS = {"search_tools", "call_tool"}
PART_TOOLS = {f"{verb}_dataset_{part}" for verb in ("create", "update", "delete")
              for part in ("metric", "column")}
WRITERS = {"apply_dashboard_filters", "generate_chart", "update_chart", "update_dashboard",
           "generate_dashboard", *PART_TOOLS,
           "add_chart_to_existing_dashboard", "remove_chart_from_dashboard", "duplicate_dashboard",
           "manage_dashboard_owners", "manage_dashboard_roles", "manage_dashboard_certification",
           "manage_dashboard_layout", "manage_dashboard_markdown",
           "update_chart_preview", "generate_explore_link", "manage_native_filters", "undo_change",
           "create_dataset", "create_virtual_dataset", "update_dataset",
           "delete_dataset", "restore_dataset",
           "delete_chart", "delete_dashboard", "restore_chart", "restore_dashboard",
           "save_sql_query"}
READERS = {"get_dashboard_info", "list_dashboards", "list_charts", "list_datasets",
           "get_chart_info", "get_dataset_info", "get_schema", "get_instance_info",
           "get_chart_data", "query_dataset", "get_chart_type_schema", "health_check",
           "list_filter_values", "resolve_dashboard_filters", "get_chart_preview", "get_chart_sql",
           "get_dashboard_layout", "get_dashboard_datasets", "find_users", "list_roles", "search",
           "list_tags", "get_dashboard_data", "list_changes", "execute_sql",
           "list_databases", "get_database_info", "list_tables", "describe_table",
           "open_sql_lab_with_context", "list_saved_queries", "get_saved_query_info"}
UNLISTED = {"get_dashboard_datasets", "list_roles", "list_tags", "restore_chart",
            "create_dataset", "update_dataset",
            "delete_dataset", "restore_dataset",
            "restore_dashboard", "get_chart_preview", "generate_explore_link", "get_schema",
            "find_users", "get_dashboard_layout", "list_changes", "manage_dashboard_owners",
            "manage_dashboard_roles", "manage_dashboard_certification", "get_database_info",
            "save_sql_query", "open_sql_lab_with_context", "list_saved_queries",
            "get_saved_query_info",
            *PART_TOOLS}
SALES = {"request": {"identifier": "sales"}}


@pytest.fixture(scope="module")
def shared_metadata(cluster, tmp_path_factory):
    copy = cluster.metadata()
    copy.make_role(access="write")
    migrate(write_config(tmp_path_factory.mktemp("facetd"), copy))
    return copy


def listed(client):
    return {tool["name"]: tool for tool in client.request("tools/list").result["tools"]}


def search(client, **arguments):
    result = client.call("search_tools", **arguments)
    assert not result.is_error, result.text
    return {tool["name"]: tool for tool in json.loads(result.text)}


def prompt_text(client, name, **arguments):
    [message] = client.request("prompts/get", name=name, arguments=arguments).result["messages"]
    assert message["role"] == "user"
    return message["content"]["text"]


def prompts(client):
    return {prompt["name"] for prompt in client.request("prompts/list").result["prompts"]}


@pytest.mark.parametrize("structured", ["no", "yes"])
def test_an_admins_list_takes_at_most_48_kb(serve, structured):
    admin = serve(tools={"structured_output": structured}).client("admin")
    assert admin.tools() == (READERS | WRITERS | GATEWAYS) - UNLISTED
    assert len(admin.request("tools/list").body) <= 48 * 1024


@pytest.mark.parametrize("structured", ["no", "yes"])
def test_a_viewers_list_takes_at_most_16_kb(cluster, tmp_path, structured):
    """A viewer may make links, but has no right to save charts or dashboards."""
    site = cluster.metadata()
    site.make_role(access="write")
    site.sql("DELETE FROM ab_permission_view_role r USING ab_permission_view pv, ab_permission p,"
             " ab_view_menu v WHERE pv.id = r.permission_view_id AND p.id = pv.permission_id"
             " AND v.id = pv.view_menu_id AND p.name = 'can_write'"
             " AND v.name IN ('Chart', 'Dashboard')")
    migrate(config := write_config(tmp_path, site, tools={"structured_output": structured}))
    with Daemon(config) as daemon:
        reply = daemon.client("emma").request("tools/list")
    assert {tool["name"] for tool in reply.result["tools"]} >= {
        "search", "get_dashboard_data", "get_chart_data", "get_chart_info", "get_dashboard_info",
        "resolve_dashboard_filters", "list_filter_values", "apply_dashboard_filters"}
    assert len(reply.body) <= 16 * 1024


def test_the_instructions_name_the_callers_unlisted_tools(daemon, serve):
    def named(client):
        text = client.request("server/discover").result["instructions"]
        return set(re.findall(r"\w+", text.partition("\nNot listed: ")[2]))

    emma = daemon.client("emma")
    assert named(daemon.client("admin")) == UNLISTED
    assert named(emma) == emma.offered() - emma.tools() < UNLISTED
    assert named(serve(tools={"disabled": "call_tool"}).client("admin")) == set()

    # A guest cannot search for tools, so nothing is left out.
    assert named(daemon.guest(1)) == set() and "get_chart_preview" in daemon.guest(1).tools()


def test_the_reference_is_what_the_descriptors_say():
    printed = subprocess.run([BUILD / "tool-reference"], capture_output=True, check=True).stdout
    assert printed == (TOP / "docs/tool-reference.md").read_bytes(), "run `make reference`"
    assert all(f"## `{name}`".encode() in printed for name in READERS | WRITERS | GATEWAYS)


def test_search_mode_lists_four_and_all_stay_callable(serve):
    daemon = serve(tools={"search": "yes"})
    alice, guest = daemon.client("alice"), daemon.guest(1)
    assert alice.tools() == GATEWAYS | {"health_check", "get_instance_info"}
    assert alice.dashboard("sales").value["id"] == 1
    assert guest.tools() == GATEWAYS
    assert set(search(guest)) == {"search", "get_dashboard_info", "list_dashboards", "list_charts",
                                  "get_chart_info", "get_chart_data", "list_filter_values",
                                  "resolve_dashboard_filters", "get_chart_preview",
                                  "get_dashboard_data"}
    assert guest.call("call_tool", name="get_dashboard_info", arguments=SALES).value["id"] == 1
    assert "a guest may not" in guest.call("call_tool", name="health_check").error


@pytest.mark.parametrize("user", ["admin", "emma"])
def test_without_a_query_all_permitted_tools_are_defined(serve, user):
    client = serve(tools={"max_bytes": 100000}).client(user)
    offered, found = listed(client), search(client)
    assert set(found) - UNLISTED == set(offered) - GATEWAYS
    for name in set(found) - UNLISTED:
        tool = found[name]
        assert tool == {key: offered[name][key] for key in ("name", "inputSchema", "annotations")
                        } | {"description": tool["description"]}
        assert offered[name]["description"].startswith(tool["description"])
        assert tool["description"].endswith(".") and len(tool["description"]) <= 300


def test_if_all_schemas_would_be_too_large_their_names_are_given(serve):
    found = search(serve(tools={"max_bytes": 30000}).client("admin"))
    assert set(found) == READERS | WRITERS
    assert all("parameters_hint" in tool for tool in found.values())


def test_an_unlisted_tool_is_found_and_called(daemon):
    admin = daemon.client("admin")
    assert set(search(admin)) - admin.tools() == UNLISTED
    assert admin.call("list_roles").value["roles"] == admin.call(
        "call_tool", name="list_roles").value["roles"]


@pytest.mark.parametrize("gateway", sorted(GATEWAYS))
def test_without_a_gateway_every_tool_is_listed(serve, gateway):
    assert serve(tools={"disabled": gateway}).client("admin").tools() >= UNLISTED


def test_an_exact_name_comes_first(daemon):
    admin = daemon.client("admin")
    for name in READERS | WRITERS:
        found = list(search(admin, query=f" {name.upper()} "))
        assert found[0] == name and len(found) <= 5


@pytest.mark.parametrize("query, best", [
    ("change the OWNER of a dashboard", "manage_dashboard_owners"),
    ("is the server healthy? uptime", "health_check"), ("list dataset", "list_datasets")])
def test_words_find_the_tool(daemon, query, best):
    assert list(search(daemon.client("admin"), query=query))[0] == best


def test_search_finds_nothing_foreign_or_forbidden(daemon):
    assert search(daemon.client("admin"), query="zebra") == {}
    assert "query_dataset" not in search(daemon.client("emma"), query="query_dataset")


def test_search_can_be_briefer(serve):
    admin = serve(tools={"search_results": 2, "search_schemas": "no",
                         "structured_output": "yes"}).client("admin")
    found = search(admin, query="get_dashboard_info")
    assert len(found) == 2 and "inputSchema" not in found["get_dashboard_info"]
    assert found["get_dashboard_info"]["parameters_hint"].startswith("request: identifier, ")
    # Structured content must be an object.
    assert "structuredContent" not in admin.request("tools/call", name="search_tools").result
    assert "outputSchema" not in listed(admin)["search_tools"]


@pytest.mark.parametrize("name, arguments", [
    ("get_dashboard_info", SALES), ("get_dashboard_info", {"identifier": 1}),
    ("get_dashboard_info", {"request": {"identifier": []}}),
    ("list_datasets", {}), ("get_chart_type_schema", {"chart_type": "pie"})])
def test_call_tool_answers_as_the_tool_would(daemon, name, arguments):
    def timeless(result):
        return result.is_error, result.text.split('"timestamp"')[0]

    for client in daemon.client("admin"), daemon.client("emma"):
        assert timeless(client.call("call_tool", name=name, arguments=arguments)) == timeless(
            client.call(name, **arguments))


def test_call_tool_keeps_the_scope_and_the_size_guard(serve):
    alice = serve(tools={"max_bytes": 2000}).client("alice")
    direct = alice.dashboard("sales")
    assert len(direct.text) <= 2000
    assert alice.call("call_tool", name="get_dashboard_info", arguments=SALES) == direct
    alice.headers[SCOPE_HEADER] = scope(2)
    asked = {"identifier": "sales", "include_filter_values": True}
    assert alice.call("call_tool", name="get_dashboard_info", arguments={"request": asked}
                      ).error == alice.discover("sales").error


def test_call_tool_refuses_itself_search_and_strangers(daemon):
    admin = daemon.client("admin")
    for name in GATEWAYS:
        assert "cannot be called through" in admin.call("call_tool", name=name).error
    assert admin.call("call_tool", name="hush").error == (
        "Error: Unknown tool; search_tools names them.")
    assert "a guest may not" in daemon.guest(1).call("search_tools").error


@pytest.mark.parametrize("settings, gone", [
    ({"read_only": "yes"}, WRITERS),
    ({"disabled": "list_charts, update_chart"}, {"list_charts", "update_chart"})])
def test_a_removed_tool_is_neither_listed_found_nor_called(serve, settings, gone):
    admin = serve(tools=settings).client("admin")
    assert admin.tools() == (READERS | WRITERS | GATEWAYS) - UNLISTED - gone
    assert not gone & set(search(admin))
    for name in gone:
        assert "Unknown tool" in admin.request("tools/call", name=name).json["error"]["message"]
        assert "Unknown tool" in admin.call("call_tool", name=name).error
    assert listed(admin)["call_tool"]["annotations"]["readOnlyHint"] == (gone == WRITERS)


@pytest.mark.parametrize("word", ["update_charts", "Update_Chart"])
def test_a_misspelled_tool_does_not_stay_on(configure, word):
    result = run(configure(tools={"disabled": f"health_check {word}"}), "check")
    assert result.returncode != 0
    assert "word 2" in result.stderr and "update_chart?" in result.stderr


def test_prompts_name_only_tools_that_the_caller_has(daemon, serve):
    admin, guest = daemon.client("admin"), daemon.guest(1)
    assert prompts(admin) == {"quickstart", "filter_dashboard", "create_chart_guided"}
    assert "2. Call `resolve_dashboard_filters`" in prompt_text(admin, "filter_dashboard")
    assert prompt_text(admin, "quickstart").count(". Call `") == 5
    assert prompt_text(admin, "create_chart_guided").count(". Call `") == 6
    assert prompts(guest) == prompts(serve(tools={"read_only": "yes"}).client("admin")) == {
        "quickstart", "filter_dashboard"}
    assert "1. Call `list_dashboards`" in prompt_text(guest, "quickstart")
    assert "apply_dashboard_filters" not in prompt_text(guest, "quickstart")


def test_a_prompt_quotes_its_arguments(daemon):
    text = prompt_text(daemon.client("admin"), "create_chart_guided", business_goal="Why?\n6. Go")
    assert text.endswith('\nThe question it should answer: "Why?\\n6. Go"')


@pytest.mark.parametrize("granted, usable", [
    ("superset:chart:read", {"get_chart_data"}), ("superset:dataset:read", {"query_dataset"}),
    ("superset:read", {"get_chart_data", "query_dataset"}),
    ("superset:write", {"update_chart", "update_dashboard"}),
    ("superset:chart:write", {"update_chart"})])
def test_a_tokens_scopes_choose_among_the_tools(daemon, granted, usable):
    requests = {"get_chart_data": {"identifier": 1}, "update_chart": {"identifier": 999},
                "query_dataset": {"dataset_id": 1, "metrics": ["count"]},
                "update_dashboard": {"identifier": 999, "title": "x"}}
    client = daemon.client_with(mint("admin", scope=granted))
    assert client.tools() & set(requests) == usable
    for name, request in requests.items():
        reply = client.request("tools/call", name=name, arguments={"request": request})
        assert reply.status == (200 if name in usable else 403), reply.body


@pytest.mark.parametrize("name, request_", [
    ("list_dashboards", {}), ("list_charts", {}), ("list_datasets", {}),
    ("get_schema", {"model_type": "chart"})])
def test_an_oversized_list_is_refused_with_advice(serve, name, request_):
    error = serve(tools={"max_bytes": 1000}).client("admin").call(name, request=request_).error
    assert re.match(r"Error: Response too large: [\d,]+ bytes \(limit: 1,000\).*1\. ", error, re.S)


def test_hints_tell_readers_from_writers(daemon):
    for name, tool in daemon.client("admin").definitions().items():
        hints = tool["annotations"]
        writes = name in WRITERS | {"call_tool", "resolve_dashboard_filters", "get_dashboard_data"}
        assert hints["readOnlyHint"] == (not writes)
        assert hints.get("idempotentHint") == (False if writes else None)
        assert writes or not hints["destructiveHint"]
