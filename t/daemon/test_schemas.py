"""The published tools are valid JSON Schema, within what today's MCP clients can read."""

import re

import pytest
from jsonschema import Draft202012Validator

from support.client import ToolResult, ask, selecting


def listing(daemon):
    return daemon.client("admin").definitions()


def subschemas(schema):
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", [])]
    for one in inner + ([schema["items"]] if "items" in schema else []):
        yield from subschemas(one)


@pytest.fixture(scope="module")
def tools(daemon):
    listed = listing(daemon)
    assert listed.keys() >= {"get_dashboard_info", "health_check"}
    return listed


def test_names_and_hints_suit_every_client(tools):
    for name, tool in tools.items():
        assert re.fullmatch(r"[a-z0-9_]{1,40}", name)
        assert tool["description"] and tool["annotations"]["title"]
        assert tool["annotations"].keys() >= {"readOnlyHint", "destructiveHint", "openWorldHint"}
        assert tool["annotations"]["openWorldHint"] is False
        assert "outputSchema" not in tool


def test_input_schemas_avoid_what_clients_choke_on(tools):
    for tool in tools.values():
        root = tool["inputSchema"]
        Draft202012Validator.check_schema(root)
        assert root["type"] == "object" and "anyOf" not in root
        for schema in subschemas(root):
            assert not schema.keys() & {"$ref", "$defs", "default", "oneOf", "allOf"}
            assert schema.get("additionalProperties") is not True
            if "anyOf" in schema:
                assert not {one["type"] for one in schema["anyOf"]} >= {"array", "string"}
            else:
                assert isinstance(schema["type"], str)
                assert schema["type"] != "array" or "items" in schema


@pytest.mark.parametrize("fields, valid", [
    ({}, True),
    ({"identifier": 1, "filter_state": selecting({"region": [None]})}, True),
    ({"filter_values_offset": 0, "select_columns": ["native_filters"]}, True),
    ({"filter_value_requests": [ask("city", limit=100, search="é" * 200)]}, True),
    ({"filter_value_requests": [ask("city", exact_value=None), ask("year", exact_value=1.5),
                                ask("returned", exact_value=True)]}, True),
    ({"proposed_filter_values": [ask("region", values=["Africa", None])]}, True),
    ({"identifier": [1]}, False),
    ({"filter_values_offset": -1}, False),
    ({"filter_value_requests": None}, False),
    ({"filter_value_requests": []}, False),
    ({"filter_value_requests": [{"filter_id": ""}]}, False),
    ({"filter_value_requests": [ask("city", limit=101)]}, False),
    ({"filter_value_requests": [ask("city", search=None)]}, False),
    ({"filter_value_requests": [ask("city", search="é" * 201)]}, False),
    ({"filter_value_requests": [ask("city", exact_value={})]}, False),
    ({"filter_value_requests": [ask("city", sql="1")]}, False),
    ({"proposed_filter_values": [ask("region")]}, False),
    ({"proposed_filter_values": [ask("region", values=21 * ["Africa"])]}, False),
])
def test_the_schema_and_the_daemon_agree(daemon, tools, fields, valid):
    request = {"identifier": "sales", "include_filter_values": True} | fields
    validator = Draft202012Validator(tools["get_dashboard_info"]["inputSchema"])
    result = daemon.client("admin").call("get_dashboard_info", request=request)
    assert validator.is_valid({"request": request}) == valid
    if valid:
        assert result.value["native_filters"]
    else:
        assert result.error.startswith("Error: Validation error")


def test_structured_output_obeys_its_schema_and_repeats_the_text(serve):
    daemon = serve(tools={"structured_output": "yes"})
    tools = listing(daemon)
    for name, arguments in [
        ("health_check", {}),
        ("get_dashboard_info", {"request": {"identifier": "sales"}}),
        ("get_dashboard_info", {"request": {"identifier": 2, "include_filter_values": True}}),
    ]:
        result = daemon.client("admin").request("tools/call", name=name, arguments=arguments).result
        assert tools[name]["outputSchema"]["type"] == "object"
        Draft202012Validator(tools[name]["outputSchema"]).validate(result["structuredContent"])
        assert result["structuredContent"] == ToolResult.of(result).value


def test_no_tool_drops_a_key_that_it_does_not_know(daemon, tools):
    admin = daemon.client("admin")
    for name, tool in tools.items():
        if "request" in tool["inputSchema"]["properties"] or name == "health_check":
            error = admin.call(name, request={"country": "France"}).error
            assert "request.[field]: Unexpected field (allowed: " in error, name
        else:
            assert "[field]: Unexpected argument" in admin.call(name, country="France").error, name
    assert admin.call("health_check", request={}).value["status"] == "healthy"


def test_two_names_of_one_argument_must_agree(daemon):
    admin = daemon.client("admin")
    assert admin.call("get_chart_info", request={"id": 2, "chart_id": "2"}).value["id"] == 2
    assert admin.call("get_chart_info", request={"id": 2, "chart_id": 3}).error.endswith(
        "request.identifier: Also given as chart_id, with another value; send one")
