"""generate_chart, update_chart and get_chart_type_schema, with no Superset to ask."""

import http.client
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import jsonschema
import pytest

from support.boards import grant_what_check_asks
from support.charts import PIE, REVENUE, TYPES, allow_chart_writes
from support.client import ToolResult, encode_request, scope
from support.facetd import Daemon, write_config
from support.process import wait_for
from support.releases import add_subjects

ORDERS, PURCHASES = 1, 2
RAW_TABLE, TOP_COUNTRIES, BY_CHANNEL = 7, 5, 6
SPEND = {"name": "amount", "aggregate": "SUM"}


@pytest.fixture(scope="module")
def site(cluster, tmp_path_factory):
    """With just the grants that `check` asks for. Tests change only the charts that they made."""
    database = cluster.metadata()
    config = write_config(tmp_path_factory.mktemp("facetd"), database, superset={"url": None})
    grant_what_check_asks(database, config)
    with Daemon(config) as daemon:
        yield Site(database, daemon)


class Site:
    def __init__(self, database, daemon):
        self.database, self.sql, self.daemon = database, database.sql, daemon

    def generate(self, config, user="alice", **request):
        return self.daemon.client(user).call(
            "generate_chart", request={"dataset_id": ORDERS, "config": config, **request})

    def update(self, chart, user="alice", **request):
        return self.daemon.client(user).call(
            "update_chart", request={"identifier": chart, **request})

    def save(self, chart, **request):
        return self.update(chart, generate_preview=False, **request)

    def row(self, chart):
        [(row,)] = self.sql("SELECT to_json(s) FROM slices s WHERE id = %s", chart)
        return SimpleNamespace(**row)

    def params(self, chart):
        return json.loads(self.row(chart).params)

    def copy(self, chart, owner="alice", **controls):
        params = self.params(chart) | controls
        [(made,)] = self.sql(
            "INSERT INTO slices (slice_name, viz_type, params, query_context, datasource_id,"
            " datasource_type, perm, schema_perm, catalog_perm)"
            " SELECT slice_name, %s, %s, query_context, datasource_id, datasource_type, perm,"
            " schema_perm, catalog_perm FROM slices WHERE id = %s RETURNING id",
            params["viz_type"], json.dumps(params), chart)
        self.sql("INSERT INTO slice_user (slice_id, user_id)"
                 " SELECT %s, id FROM ab_user WHERE username = %s", made, owner)
        return made

    def everything(self):
        return self.sql("SELECT (SELECT json_agg(s ORDER BY id) FROM slices s),"
                        " (SELECT count(*) FROM key_value)")

    def links(self):
        return self.sql("SELECT (SELECT count(*) FROM slice_user), (SELECT count(*) FROM tag),"
                        " (SELECT count(*) FROM tagged_object)")

    def tags(self, chart):
        return [name for name, in self.sql(
            "SELECT name FROM tag g JOIN tagged_object ON tag_id = g.id"
            " WHERE object_id = %s AND object_type = 'chart' ORDER BY 1", chart)]

    def writers(self, condition="true"):
        return self.sql("SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
                        f" AND usename = 'facetd' AND backend_xid IS NOT NULL AND {condition}")

    def daemon_with(self, folder, **settings):
        return Daemon(write_config(folder, self.database, superset={"url": None} | settings))


def failure(result):
    body = json.loads(result.error)
    assert (body["success"], body["chart"]) == (False, None)
    return body["error"]["error_type"]


def xy(**settings):
    return {"chart_type": "xy", "y": [REVENUE], **settings}


def table(*columns, **settings):
    return {"chart_type": "table", "columns": list(columns), **settings}


def simple(column, operator, value):
    return {"expressionType": "SIMPLE", "clause": "WHERE", "subject": column,
            "operator": operator, "comparator": value}


@pytest.mark.parametrize("name", TYPES)
def test_each_types_example_fits_its_schema_and_makes_a_chart(site, name):
    told = site.daemon.client("nora").call("get_chart_type_schema", chart_type=name).value
    [example] = told["examples"]
    jsonschema.validate(example, told["schema"])
    chart = site.generate(example, save_chart=True).value["chart"]
    assert site.row(chart["id"]).viz_type == chart["viz_type"] == TYPES[name]


def test_an_unknown_type_has_no_schema(site):
    result = site.daemon.client("alice").call("get_chart_type_schema", chart_type="word_cloud")
    assert json.loads(result.error)["valid_chart_types"] == list(TYPES)


def test_the_listing_shows_only_the_types_and_stays_small(site):
    tools = {tool["name"]: tool
             for tool in site.daemon.client("alice").request("tools/list").result["tools"]}
    config = tools["update_chart"]["inputSchema"]["properties"]["request"]["properties"]["config"]
    assert config["properties"] == {"chart_type": {"type": "string", "enum": [*TYPES, "gantt"]}}
    ours = [tools[name] for name in ("generate_chart", "update_chart", "get_chart_type_schema")]
    assert len(json.dumps(ours, separators=(",", ":"))) <= 4096


@pytest.mark.parametrize("config, fault", [
    ({}, ": Variant required"),
    ({"chart_type": "word_cloud"}, ": Invalid variant"),
    ({"chart_type": "xy"}, ".y: Field required"),
    (xy(y=[{"name": "id", "aggregate": "TOTAL"}]),
     ".y.0.aggregate: Expected one of the allowed values"),
    (xy(secret=1), ".[field]: Unexpected field"),
    (xy(row_limit=50001), ".row_limit: Must be at most the allowed maximum"),
    (xy(y_axis={"title": "javascript:alert(1)"}), ".y_axis.title: Contains disallowed content"),
    (table("id", column_config={"id": {"colour": 1}}),
     ".column_config: Invalid value; give each label an object that has only columnWidth"),
])
def test_a_config_is_validated_by_its_types_table(site, config, fault):
    assert site.generate(config).error.startswith(
        f"Error: Validation error in generate_chart: request.config{fault}")


@pytest.mark.parametrize("config, said", [
    (xy(y=[{"sql_expression": "SUM(id)"}]), "with a label"),
    (xy(y=[{"sql_expression": "SUM(id)", "label": "n", "name": "id"}]), "or else a sql_expression"),
    (table({}), "needs a name"),
    (xy(x={"sql_expression": "id", "label": "n"}), "takes no aggregate"),
    (PIE | {"dimension": REVENUE}, "takes no aggregate"),
    (xy(filters=[{"col": "id", "op": "IN", "val": 1}]), "IN takes a list"),
    (xy(filters=[{"col": "id", "op": "=", "val": [1]}]), "= takes one value"),
    (xy(filters=[{"col": "id", "op": "IS NULL", "val": 1}]), "IS NULL takes no value"),
])
def test_a_rule_that_spans_fields_says_what_to_change(site, config, said):
    result = site.generate(config)
    assert failure(result) == "ValidationError" and said in result.text


def test_requests_that_contradict_themselves_are_invalid(site):
    assert "save_chart or generate_preview" in site.generate(PIE, generate_preview=False).error
    assert "config or add_columns" in site.update(5, config=PIE, add_columns=[REVENUE]).error
    assert site.update(5, add_columns=[]).error.endswith(
        "request.add_columns: Too few items for the allowed minimum (1)")
    assert site.generate(PIE, chart_name="<b></b>").error.endswith("Text must not be empty")
    assert failure(site.update(5)) == "ValidationError"


@pytest.mark.parametrize("config, controls", [
    (xy(), {"viz_type": "echarts_timeseries_line", "x_axis": "order_date", "row_limit": 10000,
            "adhoc_filters": [simple("order_date", "TEMPORAL_RANGE", "No filter")]}),
    ({"viz_type": "dist_bar", "x_axis": "REGION", "metrics": "Units", "series": "channel"},
     {"viz_type": "echarts_timeseries_bar", "x_axis": "region", "metrics": ["units"],
      "groupby": ["channel"]}),
    (xy(kind="area", stacked="true", y_axis={"scale": "log", "title": "<i>Sales</i>"},
        legend={"show": False}, currency_format={"symbol": "EUR"}, time_grain="P1M"),
     {"viz_type": "echarts_area", "stack": "Stack", "logAxis": True, "y_axis_title": "Sales",
      "show_legend": False, "time_grain_sqla": "P1M",
      "currency_format": {"symbol": "EUR", "symbolPosition": "prefix"}}),
    (xy(temporal_column="shipped_at",
        filters=[{"col": "City", "opr": "=", "val": "x'; DROP TABLE orders --"},
                 {"column": "quantity", "op": "IN", "value": [1, 2]}]),
     {"adhoc_filters": [simple("city", "==", "x'; DROP TABLE orders --"),
                        simple("quantity", "IN", [1, 2]),
                        simple("shipped_at", "TEMPORAL_RANGE", "No filter")]}),
    (table("id", "city", sort_by=["id"], column_config={"CITY": {"columnWidth": 90}}),
     {"query_mode": "raw", "all_columns": ["id", "city"], "order_by_cols": ['["id", false]'],
      "column_config": {"city": {"columnWidth": 90}}, "row_limit": 1000}),
    (table("city", {"name": "units", "saved_metric": True},
           sort_by=[{"column": "units", "ascending": True}]),
     {"query_mode": "aggregate", "groupby": ["city"], "metrics": ["units"],
      "timeseries_limit_metric": "units", "order_desc": False}),
    ({"chart_type": "big_number", "metric": REVENUE, "show_trendline": True, "compare_lag": 2,
      "temporal_column": "order_date"},
     {"viz_type": "big_number", "x_axis": "order_date", "compare_lag": 2}),
])
def test_settings_become_explores_controls(site, config, controls):
    form = site.generate(config).value["form_data"]
    assert {name: form[name] for name in controls} == controls


@pytest.mark.parametrize("config, error_type", [
    (table("no_such_column"), "ValidationError"),
    (xy(y=[{"name": "margin", "saved_metric": True}]), "ValidationError"),
    (xy(y=[{"name": "id", "aggregate": "PERCENTILE"}]), "ValidationError"),
    (xy(temporal_column="city"), "ValidationError"),
    (xy(y=[REVENUE, REVENUE]), "ValidationError"),
    (xy(x="region", group_by=["REGION"]), "ValidationError"),
    (xy(x_axis={"scale": "log"}), "ValidationError"),
    (xy(orientation="horizontal"), "ValidationError"),
    (xy(time_range="soon"), "ValidationError"),
    (table("id", "id"), "ValidationError"),
    ({"chart_type": "big_number", "metric": REVENUE, "show_trendline": True}, "ValidationError"),
    ({"chart_type": "big_number", "metric": REVENUE, "compare_lag": 1}, "ValidationError"),
    (table(REVENUE, query_mode="raw"), "ValidationError"),
    (xy(y=[{"name": "city", "aggregate": "SUM"}]), "ValidationError"),
    (xy(y=[{"name": "order_date", "aggregate": "SUM"}]), "compile_error"),
    *((xy(y=[{"label": "n", "sql_expression": sql}]), "ValidationError") for sql in (
        "(SELECT count(*) FROM orders)", "1) FROM orders --", "MAX('{{ 1 }}')",
        "MAX(query_to_xml('select * from orders', true, true, '')::text)")),
])
def test_a_chart_that_cannot_run_is_not_stored(site, config, error_type):
    before = site.everything()
    assert failure(site.generate(config, save_chart=True)) == error_type
    assert failure(site.save(TOP_COUNTRIES, config=config)) == error_type
    assert site.everything() == before


def test_a_new_chart_is_only_a_link_unless_saved(site):
    [(charts, _)] = site.everything()
    answer = site.generate(PIE, use_cache=False, force_refresh=True, cache_timeout=0).value
    assert answer["chart"] is None and site.everything()[0][0] == charts
    assert answer["explore_url"].startswith("/superset/explore/p/")
    assert answer["previews"] == {"url": {"type": "url", "preview_url": answer["explore_url"]}}


def test_a_dataset_is_named_by_uuid_too(site):
    [(uuid,)] = site.sql("SELECT uuid::text FROM tables WHERE id = %s", ORDERS)
    request = {"datasource_id": uuid, "config": PIE}
    answer = site.daemon.client("alice").call("generate_chart", request=request).value
    assert answer["form_data"]["datasource"] == "1__table"
    assert failure(site.generate(PIE, user="nora", dataset_id=uuid)) == "DatasetNotAccessible"


def test_a_save_whose_result_is_too_large_still_names_its_chart(site):
    chart = site.copy(4, plugin="x" * 60000)
    answer = site.save(chart, config=PIE).value
    assert answer["_response_truncated"] and answer["success"] and answer["chart"]["id"] == chart
    assert len(site.params(chart)["plugin"]) == 60000


def test_a_saved_chart_has_all_that_superset_gives_one(site):
    site.sql("INSERT INTO tag (name, type) VALUES ('type:dashboard', 'type')")
    answer = site.generate(PIE | {"sanitization_warnings": ["forged"]}, save_chart=True,
                           title="<b>Sales</b> data: 2024", sanitization_warnings=["forged"]).value
    row = site.row(answer["chart"]["id"])
    assert (row.slice_name, row.uuid) == ("Sales data: 2024", answer["chart"]["uuid"])
    assert [warning.split()[0] for warning in answer["warnings"]] == ["chart_name"]
    assert "forged" not in json.dumps(answer) and json.loads(row.params) == answer["form_data"]
    assert (row.created_by_fk, row.changed_by_fk, row.last_saved_by_fk) == (2, 2, 2)
    assert row.created_on == row.changed_on == row.last_saved_at is not None
    for field in ("perm", "schema_perm", "catalog_perm", "datasource_name"):
        assert getattr(row, field) == getattr(site.row(1), field)
    assert site.sql("SELECT user_id FROM slice_user WHERE slice_id = %s", row.id) == [(2,)]
    assert site.tags(row.id) == ["owner:2", "type:chart"]


@pytest.mark.parametrize("flag, in_use, tagged", [
    ("TAGGING_SYSTEM", False, True), ("-TAGGING_SYSTEM", True, False),
    (None, False, False), (None, True, True)])
def test_owner_tags_follow_the_flag_or_else_the_site(site, tmp_path, flag, in_use, tagged):
    site.sql("DELETE FROM tagged_object; DELETE FROM tag")
    site.sql("INSERT INTO tag (name, type) VALUES ('any', %s)", "type" if in_use else "custom")
    with site.daemon_with(tmp_path, features=flag) as daemon:
        flagged = Site(site.database, daemon)
        chart = flagged.generate(PIE, save_chart=True).value["chart"]["id"]
        assert site.tags(chart) == (["owner:2", "type:chart"] if tagged else [])
        site.sql("UPDATE slice_user SET user_id = 3 WHERE slice_id = %s", chart)
        flagged.save(chart, user="admin", chart_name="Handed over").value
        assert site.tags(chart) == (["owner:3", "type:chart"] if tagged else [])


@pytest.mark.parametrize("is_new, table", [
    (True, "slice_user"), (True, "tagged_object"), (False, "slices"), (False, "tagged_object")])
def test_a_daemon_killed_halfway_through_a_save_leaves_none_of_it(site, tmp_path, is_new, table):
    def write(through):
        return (through.generate(PIE, save_chart=True) if is_new else
                through.save(chart, chart_name="Moved", dataset_id=PURCHASES, config=xy(y=[SPEND])))

    chart, doomed = site.copy(4), site.daemon_with(tmp_path, features="TAGGING_SYSTEM")
    before = site.everything(), site.links()
    with ThreadPoolExecutor(1) as pool, site.database.session() as other:
        other.execute(f"BEGIN; LOCK {table} IN SHARE MODE")
        lost = pool.submit(write, Site(site.database, doomed))
        try:
            wait_for("a save to be half done", lambda: site.writers("wait_event_type = 'Lock'"))
        finally:
            os.kill(doomed.server.pid, signal.SIGKILL)
            doomed.server.wait()
        with pytest.raises((OSError, http.client.HTTPException)):
            lost.result()
    wait_for("its transaction to end", lambda: not site.writers())
    assert (site.everything(), site.links()) == before
    assert write(site).value["success"]


def test_a_commit_without_an_answer_is_not_said_to_have_failed(site):
    site.sql("CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql AS"
             " 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(5); END';"
             "CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON slices INITIALLY DEFERRED"
             " FOR EACH ROW EXECUTE FUNCTION hang_up()")
    try:
        assert "Check whether the chart was saved" in site.generate(PIE, save_chart=True).error
    finally:
        site.sql("DROP FUNCTION hang_up CASCADE")


def test_results_have_the_python_services_fields(site):
    saved = site.save(site.copy(4), config=xy(x="region")).value
    failed = json.loads(site.generate(table("no_such_column")).error)
    assert set(saved) == set(failed) >= {
        "chart", "previews", "capabilities", "semantics", "explore_url", "chart_type_label",
        "embed_code", "api_endpoints", "form_data", "form_data_key", "performance",
        "accessibility", "success", "error", "warnings", "schema_version", "api_version"}
    for part, names in [
        (saved["chart"], "id slice_name viz_type datasource_name datasource_type url description"
         " cache_timeout changed_on changed_on_humanized created_on created_on_humanized uuid"
         " tags"),
        (saved["capabilities"], "supports_interaction supports_real_time supports_drill_down"
         " supports_export optimal_formats data_types"),
        (saved["semantics"],
         "primary_insight data_story recommended_actions anomalies statistical_summary"),
        (saved["performance"],
         "query_duration_ms estimated_cost cache_status optimization_suggestions"),
        (saved["accessibility"], "color_blind_safe alt_text high_contrast_available"),
        (saved["api_endpoints"], "data export"),
        (failed["error"], "error_type message details validation_errors dataset_context"
         " query_info suggestions help_url error_code"),
    ]:
        assert set(part) >= set(names.split())


def test_previews_show_only_the_callers_rows_and_no_data_model(site):
    answer = site.generate(PIE, user="ravi", preview_formats=["ascii", "table", "vega_lite"]).value
    previews = answer["previews"]
    assert [row["region"] for row in previews["vega_lite"]["specification"]["data"]["values"]] == [
        "Asia Pacific"]
    assert "Asia Pacific" in previews["table"]["table_data"]
    assert previews["ascii"]["ascii_content"].endswith("#" * 30)
    assert answer["form_data"] is None


def test_access_is_needed_to_the_dataset_and_to_the_chart(site):
    before = site.everything()
    assert failure(site.generate(PIE, user="nora")) == "DatasetNotAccessible"
    assert failure(site.update(2, user="nora", chart_name="Mine")) == "NotFound"
    assert site.save(2, user="dana", chart_name="Mine").error.startswith("Error: Permission denied")
    assert site.generate(PIE, user="zed").error.startswith("Error: Permission denied: can_write")
    assert failure(site.update(2, user="dana", dataset_id=PURCHASES,
                               config=table("supplier"))) == "DatasetNotAccessible"
    assert site.everything() == before


def test_an_update_is_a_preview_by_default(site):
    before = site.row(4)
    answer = site.update(4, user="dana", config=PIE).value
    assert answer["chart"]["is_unsaved_state"] and answer["chart"]["viz_type"] == "pie"
    assert "/explore/p/" in answer["explore_url"] and site.row(4) == before


def test_what_a_config_leaves_out_survives(site):
    chart = site.copy(BY_CHANNEL, viz_type="echarts_area", row_limit=77, plugin="EXACT",
                      adhoc_filters=[simple("quantity", ">", 3)])
    exact = '{"big":12345678901234567890.10,"odd":"\\ud800"}'
    site.sql("UPDATE slices SET params = replace(params, '\"EXACT\"', %s) WHERE id = %s",
             exact, chart)
    before = site.params(chart)
    site.save(chart, config=xy(y=[{"name": "count", "saved_metric": True}])).value
    assert site.params(chart) == before | {"metrics": ["count"], "slice_id": chart}
    assert exact in site.row(chart).params
    assert json.loads(site.row(chart).query_context)["queries"][0]["metrics"] == ["count"]


COLOUR = {"color_scheme": "d3Category10"}
OWN_METRIC = {"expressionType": "SIMPLE", "aggregate": "SUM", "label": "Takings",
              "column": {"column_name": "revenue", "id": 9}, "hasCustomLabel": True}
UNBUILT = {"time_compare": ["inherit"], "comparison_type": "ratio"}


@pytest.mark.parametrize("source, kind, controls", [
    (BY_CHANNEL, "xy", {"time_compare": ["1 year ago"], "comparison_type": "difference"}),
    (BY_CHANNEL, "xy", {"rolling_type": "mean", "rolling_periods": 3}),
    (BY_CHANNEL, "xy", {"contributionMode": "row"}),
    (BY_CHANNEL, "xy", {"viz_type": "echarts_timeseries_smooth"}),
    (BY_CHANNEL, "xy", {"x_axis": None, "granularity_sqla": "shipped_at"}),
    (4, "xy", {"x_axis_sort": "units", "x_axis_sort_asc": False}),
    (TOP_COUNTRIES, "table", {"percent_metrics": ["count"]}),
    (TOP_COUNTRIES, "table", UNBUILT),
    (RAW_TABLE, "table", {}),
    (1, "big_number", {}),
    (2, "pie", {}),
])
def test_a_change_of_colour_changes_nothing_else(site, source, kind, controls):
    chart = site.copy(source, **controls)
    before = site.params(chart)
    site.sql("UPDATE slices SET query_context = NULL WHERE id = %s", chart)
    site.save(chart, config={"chart_type": kind, "color_scheme": "d3Category20"}).value
    context = json.loads(site.row(chart).query_context or '{"queries": [{}]}')
    context["queries"][0]["made"] = "in Explore"
    site.sql("UPDATE slices SET query_context = %s WHERE id = %s", json.dumps(context), chart)
    site.save(chart, config={"chart_type": kind} | COLOUR).value
    assert site.params(chart) == before | COLOUR | {"slice_id": chart}
    assert json.loads(site.row(chart).query_context) == context


def test_a_saved_query_follows_the_change_or_the_change_is_refused(site):
    def steps(chart):
        [query] = json.loads(site.row(chart).query_context)["queries"]
        return query["row_limit"], [step["operation"] for step in query["post_processing"]]

    stale = site.copy(BY_CHANNEL, rolling_type="cumsum", row_limit=70)
    site.save(stale, config={"chart_type": "xy"} | COLOUR).value
    assert steps(stale)[0] == 70 and "cum" in steps(stale)[1]
    site.save(stale, config={"chart_type": "xy", "row_limit": 7}).value
    assert steps(stale)[0] == 7 and "cum" in steps(stale)[1]
    shifted, change = site.copy(TOP_COUNTRIES, **UNBUILT), {"chart_type": "table", "row_limit": 7}
    before = site.row(shifted)
    assert "time_compare" in site.save(shifted, config=change).error
    assert site.update(shifted, config=change).value["success"] and site.row(shifted) == before


def test_a_custom_shift_is_counted_again_for_a_new_time_range(site):
    chart = site.copy(TOP_COUNTRIES, time_compare="custom", start_date_offset="2024-01-01")
    site.save(chart, time_range="2024-03").value
    [query] = json.loads(site.row(chart).query_context)["queries"]
    assert query["time_offsets"] == ["60 days ago"]
    assert "a start and an end" in site.save(chart, time_range="No filter").error


def test_roles_that_are_sent_again_keep_what_a_config_cannot_say(site):
    computed = {"expressionType": "SQL", "label": "Big", "sqlExpression": "quantity > 5"}
    ratio = {"expressionType": "SQL", "label": "Ratio", "sqlExpression": "SUM(id) / COUNT(*)"}
    chart = site.copy(TOP_COUNTRIES, groupby=[computed], metrics=[OWN_METRIC, ratio],
                      percent_metrics=["count"], all_columns=["id"])
    before = site.params(chart)
    site.save(chart, config=table("Big", "city", REVENUE, "Ratio")).value
    assert site.params(chart) == before | {"groupby": [computed, "city"], "slice_id": chart}
    site.save(chart, config=table("city")).value
    assert site.params(chart)["query_mode"] == "aggregate"
    site.save(chart, config=table(REVENUE | {"label": "Sales"})).value
    assert site.params(chart)["metrics"][0]["label"] == "Sales"


def test_roles_may_be_left_out_only_on_the_same_type_and_dataset(site):
    chart = site.copy(2)
    before = site.params(chart)
    site.save(chart, config={"chart_type": "pie", "dimension": "channel"}).value
    assert site.params(chart) == before | {"groupby": ["channel"], "slice_id": chart}
    assert "config.y is required" in site.save(chart, config={"chart_type": "xy"}).error
    assert "config.metric is required" in site.save(
        chart, dataset_id=PURCHASES, config={"chart_type": "pie", "dimension": "supplier"}).error


def test_filters_replace_only_those_that_a_config_can_state(site):
    kept = [{"expressionType": "SQL", "clause": "WHERE", "sqlExpression": "quantity > 1"},
            {"expressionType": "SQL", "clause": "HAVING", "sqlExpression": "COUNT(*) > 1"},
            simple("order_date", "TEMPORAL_RANGE", "2023"),
            simple("channel", "IN", ["web"]) | {"filterOptionName": "filter_1"}]
    chart = site.copy(2, adhoc_filters=[simple("city", "==", "Paris"), *kept])
    answer = site.save(chart, config={"chart_type": "pie", "filters": [
        {"column": "channel", "op": "IN", "value": ["web"]},
        {"column": "country", "op": "=", "value": "France"}]}).value
    assert site.params(chart)["adhoc_filters"] == [*kept, simple("country", "==", "France")]
    assert ["city" in warning for warning in answer["warnings"]] == [True]
    [query] = json.loads(site.row(chart).query_context)["queries"]
    assert query["extras"] == {"where": "(quantity > 1)", "having": "(COUNT(*) > 1)"}


@pytest.mark.parametrize("controls", [
    {}, {"adhoc_filters": []},
    {"adhoc_filters": [], "granularity_sqla": "order_date", "time_range": "Last week"}])
def test_a_typed_time_range_means_what_a_person_means(site, controls):
    chart = site.copy(1, **controls)
    site.save(chart, config={"chart_type": "big_number", "time_range": "2023"}).value
    [row] = site.daemon.client("alice").call(
        "get_chart_data", request={"identifier": chart}).value["data"]
    assert list(row.values()) == [4839693.14]


def test_names_and_labels_are_stored_as_typed(site):
    text = "cost<price and margin>0"
    answer = site.generate(xy(y=[REVENUE | {"label": text}], y_axis={"title": text}),
                           chart_name=text, save_chart=True).value
    chart = answer["chart"]["id"]
    assert site.row(chart).slice_name == site.params(chart)["y_axis_title"] == text
    assert (site.params(chart)["metrics"][0]["label"], answer["warnings"]) == (text, [])
    added = site.update(TOP_COUNTRIES, add_columns=[
        {"name": "id", "aggregate": "MAX", "label": f"<b>{text}</b>"}]).value
    assert added["form_data"]["metrics"][-1]["label"] == text


SUMMED = {"chart_type": "big_number", "metric": REVENUE, "show_trendline": True,
          "temporal_column": "order_date", "aggregation": "sum"}
GRID = table("city", viz_type="ag-grid-table")


@pytest.mark.parametrize("config", [
    SUMMED, GRID, {"chart_type": "ag-grid-table", "columns": ["city"]},
    xy(x="quantity", x_axis={"format": ",d"})])
def test_what_the_release_cannot_draw_is_refused(site, config):
    before = site.everything()
    for result in site.generate(config), site.save(TOP_COUNTRIES, config=config):
        assert failure(result) == "ValidationError" and "Superset 6." in result.text
    assert site.everything() == before


def test_a_later_release_draws_more_and_a_grid_only_with_its_flag(cluster, tmp_path):
    database = cluster.metadata("next")
    allow_chart_writes(database)
    for flag in None, "AG_GRID_TABLE_ENABLED":
        with Site(database, None).daemon_with(tmp_path, features=flag) as daemon:
            later = Site(database, daemon)
            assert later.generate(SUMMED, "admin").value["form_data"]["aggregation"] == "sum"
            assert later.generate(GRID, "admin").is_error == (flag is None)


def test_another_type_inherits_no_roles(site):
    chart = site.copy(BY_CHANNEL, rolling_type="cumsum")
    config = {"chart_type": "big_number", "metric": REVENUE}
    assert site.update(chart, config=config).value["form_data"]["groupby"] is None
    assert "rolling_type" in site.save(chart, config=config).value["warnings"][0]
    assert not {"groupby", "metrics", "x_axis", "rolling_type"} & set(site.params(chart))


@pytest.mark.parametrize("chart", range(1, 16))
def test_a_chart_without_its_saved_query_gives_the_same_rows(site, chart):
    def rows(identifier):
        return site.daemon.client("admin").call(
            "get_chart_data", request={"identifier": identifier}).value["data"]

    bare = site.copy(chart)
    site.sql("UPDATE slices SET query_context = NULL WHERE id = %s", bare)
    assert rows(bare) == rows(chart) != []


def test_a_new_name_leaves_the_settings_alone(site):
    chart = site.copy(4, viz_type="sankey")
    before = site.row(chart)
    assert site.save(chart, name="Flows", dataset_id=ORDERS).value["chart"]["slice_name"] == "Flows"
    after = site.row(chart)
    assert (after.params, after.query_context) == (before.params, before.query_context)
    assert (after.slice_name, after.changed_by_fk) == ("Flows", 2)


@pytest.mark.parametrize("change", ["params = '{\"a\": NaN}'", "is_managed_externally = true"])
def test_a_chart_that_a_save_would_harm_is_refused(site, change):
    chart = site.copy(2)
    site.sql(f"UPDATE slices SET {change} WHERE id = %s", chart)
    assert failure(site.save(chart, config=PIE)) == "ValidationError"


def test_columns_are_added_to_tables_once(site):
    raw, grouped = site.copy(RAW_TABLE), site.copy(TOP_COUNTRIES)
    site.save(raw, add_columns=[{"name": "CITY"}, {"name": "country"}]).value
    assert site.params(raw)["all_columns"] == site.params(RAW_TABLE)["all_columns"] + ["country"]
    site.save(grouped, add_columns=[{"name": "city"}, {"name": "count", "saved_metric": True},
                                    {"name": "units", "saved_metric": True}]).value
    assert site.params(grouped)["groupby"] == ["region", "country", "city"]
    assert site.params(grouped)["metrics"] == site.params(TOP_COUNTRIES)["metrics"] + ["units"]
    assert failure(site.save(raw, add_columns=[REVENUE])) == "ValidationError"
    assert failure(site.save(2, add_columns=[{"name": "city"}])) == "ValidationError"


@pytest.mark.parametrize("mode", [None, ""])
def test_a_table_without_a_known_mode_stays_raw(site, mode):
    chart = site.copy(RAW_TABLE, query_mode=mode)
    site.save(chart, add_columns=[{"name": "country"}]).value
    assert site.params(chart)["all_columns"][-1] == "country"
    site.save(chart, config=table({"name": "id"})).value
    assert (site.params(chart)["query_mode"], site.params(chart)["all_columns"]) == ("raw", ["id"])


@pytest.mark.parametrize("viz_type", [*TYPES.values(), "word_cloud", "some_plugin"])
def test_another_dataset_needs_a_whole_config(site, viz_type):
    chart = site.copy(TOP_COUNTRIES, viz_type=viz_type)
    before = site.everything()
    for preview in (True, False):
        for more in ({}, {"chart_name": "Moved"}, {"add_columns": [SPEND]}, {"config": PIE}):
            assert failure(site.update(
                chart, dataset_id=PURCHASES, generate_preview=preview, **more)) == "ValidationError"
    assert site.everything() == before
    assert site.update(chart, dataset_id=ORDERS).value["success"]


def test_a_rebind_drops_what_the_new_dataset_lacks(site):
    def sql(text):
        return {"expressionType": "SQL", "clause": "WHERE", "sqlExpression": text}

    kept = [simple("region", "==", "Africa"), sql("region <> 'city_x'")]
    chart = site.copy(BY_CHANNEL, timeseries_limit_metric="units", adhoc_filters=[
        simple("order_date", "TEMPORAL_RANGE", "Last year"), sql("quantity > 1"), *kept])
    answer = site.save(chart, dataset_id=PURCHASES, config=xy(y=[SPEND])).value
    params, row = site.params(chart), site.row(chart)
    assert params["adhoc_filters"] == [*kept, simple("booked_on", "TEMPORAL_RANGE", "No filter")]
    assert (params["datasource"], params["x_axis"]) == ("2__table", "booked_on")
    assert params["groupby"] == [] and "timeseries_limit_metric" not in params
    assert any("adhoc_filters" in warning for warning in answer["warnings"])
    for field in ("datasource_id", "datasource_name", "perm", "schema_perm"):
        assert getattr(row, field) == getattr(site.row(9), field)


@pytest.mark.parametrize("meanwhile, error", [
    ("DELETE FROM slice_user WHERE slice_id = {}", "Permission denied"),
    ("UPDATE slices SET params = '{{}}' WHERE id = {}", "ChartChanged"),
    ("DELETE FROM ab_user_role WHERE user_id = 4 AND {} > 0", "Permission denied"),
])
def test_a_save_is_judged_once_the_row_is_locked(site, meanwhile, error):
    chart = site.copy(4, owner="sam")
    with site.database.session() as cursor, ThreadPoolExecutor(1) as pool:
        cursor.execute("BEGIN; SELECT FROM slices WHERE id = %s FOR UPDATE", (chart,))
        call = pool.submit(site.save, chart, user="sam", config=PIE)
        wait_for("the save to wait", lambda: site.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))
        cursor.execute(meanwhile.format(chart) + "; COMMIT")
        assert error in call.result().error
    assert site.row(chart).viz_type == "echarts_timeseries_bar"


@pytest.mark.parametrize("tool, request_, refused", [
    ("generate_chart", {"dataset_id": 1}, False),
    ("generate_chart", {"dataset_id": 1, "preview_formats": ["table"]}, True),
    ("update_chart", {"identifier": 2, "preview_formats": ["table"]}, False),
    ("update_chart", {"identifier": 2, "generate_preview": False}, True),
])
def test_a_filtered_dashboard_on_screen_allows_only_links(site, tool, request_, refused):
    body, headers = encode_request(
        "tools/call", {"name": tool, "arguments": {"request": request_ | {"config": PIE}}})
    headers["X-Superset-Dashboard-Scope"] = scope(
        1, chart_filters={"2": {"time_range": "Last day"}})
    result = ToolResult.of(site.daemon.client("alice").post(body, headers).result)
    if refused:
        assert result.error.startswith("Error: Dashboard filter scope refused this call:")
    else:
        assert "table" not in result.value["previews"]


def test_later_schemas_are_written_unless_they_keep_a_history(cluster, tmp_path):
    database = cluster.metadata("next")
    allow_chart_writes(database)
    with Daemon(write_config(tmp_path, database, superset={"url": None})) as daemon:
        later = Site(database, daemon)
        database.sql("INSERT INTO tag (name, type) VALUES ('type:dashboard', 'type')")
        chart = later.generate(PIE, user="admin", save_chart=True).value["chart"]["id"]
        assert later.save(chart, user="admin", config=xy()).value["success"]
        database.sql("DELETE FROM slices WHERE id = %s", chart)
        add_subjects(database)
        database.make_role(access="write")
        chart = BY_CHANNEL
        refusal = later.save(chart, user="admin", config=PIE)
        assert failure(refusal) == "chart_generation_error" and "set url" in refusal.text
        assert later.row(chart).viz_type == "echarts_timeseries_line"
        assert later.update(chart, user="admin", config=PIE).value["explore_url"].startswith(
            "/explore/p/")


@pytest.mark.parametrize("config, why", [
    (xy(currency_format={"symbol": "$"}), "three-letter code"),
    (xy(time_grain="fortnight"), "Expected hour, day"),
    (xy(series_limit=3), "series_limit needs group_by"),
    (xy(legend={"position": "left"}, legend_orientation="top"), "are one setting"),
    (xy(x_axis={"format": "%Y"}, x_axis_time_format="%m"), "are one setting"),
    (xy(y=[{"name": "units", "saved_metric": True, "aggregate": "AVG"}]), "its own aggregate"),
    ({"chart_type": "big_number", "metric": REVENUE, "time_grain": "P1M"}, "need show_trendline"),
])
def test_a_setting_that_would_break_the_page_or_do_nothing_is_refused(site, config, why):
    assert why in site.generate(config).error


def test_a_grain_may_be_a_word(site):
    assert site.generate(xy(time_grain="Month")).value["form_data"]["time_grain_sqla"] == "P1M"


@pytest.mark.parametrize("controls, change, why", [
    ({"time_compare": ["1 year ago"], "comparison_type": "values",
      "adhoc_filters": [simple("order_date", "TEMPORAL_RANGE", "2024-01-01 : 2025-01-01")]},
     {"time_range": "No filter"}, "time shift needs"),
    ({"resample_rule": "1D", "resample_method": "zerofill"}, {"x": "region"}, "is resampled"),
])
def test_a_change_that_breaks_the_analytics_is_refused(site, controls, change, why):
    chart = site.copy(BY_CHANNEL, **controls)
    before = site.row(chart)
    assert why in site.save(chart, config={"chart_type": "xy"} | change).error
    assert site.row(chart) == before
    assert site.save(chart, config={"chart_type": "xy", "row_limit": 9}).value["success"]


def test_a_table_is_not_sorted_by_a_column_that_it_has_lost(site):
    made = site.generate(table("region", REVENUE, sort_by=["region"]), save_chart=True).value
    chart = made["chart"]["id"]
    site.save(chart, config=table("region", "channel", REVENUE)).value
    assert site.params(chart)["timeseries_limit_metric"]["column"]["column_name"] == "region"
    site.save(chart, config=table("country", REVENUE)).value
    assert "timeseries_limit_metric" not in site.params(chart)


def rows(site, chart):
    return site.daemon.client("alice").call(
        "get_chart_data", request={"identifier": chart}).value["data"]


def saved(site, config):
    return site.generate(config, save_chart=True).value["chart"]["id"]


def test_both_queries_of_a_mixed_chart_take_its_filters_and_limit(site):
    def queries():
        return [(query["row_limit"], {(one["col"], one["val"]) for one in query["filters"]})
                for query in json.loads(site.row(chart).query_context)["queries"]]

    mixed = {"chart_type": "mixed_timeseries", "y": [REVENUE], "y_secondary": ["count"]}
    chart = saved(site, mixed | {"secondary_kind": "area", "time_range": "2024", "row_limit": 9,
                                 "filters": [{"column": "channel", "op": "=", "value": "web"}]})
    assert (site.params(chart)["seriesTypeB"], site.params(chart)["areaB"]) == ("line", True)
    assert queries() == 2 * [(9, {("channel", "web"), ("order_date", "2024-01-01 : 2025-01-01")})]
    site.save(chart, config={"chart_type": "mixed_timeseries", "time_range": "2023",
                             "filters": []}).value
    assert queries() == 2 * [(9, {("order_date", "2023-01-01 : 2024-01-01")})]
    assert site.generate(mixed | {"y_secondary": [{"name": "order_date"}]}).error


def test_sorted_bars_stay_sorted_when_their_metric_changes(site):
    def sort():
        [query] = json.loads(site.row(chart).query_context)["queries"]
        return query["orderby"][0][1], [step["options"] for step in query["post_processing"]
                                        if step["operation"] == "sort"]

    chart = saved(site, xy(kind="bar", x="country", sort_by="y", row_limit=5))
    assert sort() == (False, [{"by": "SUM(revenue)", "ascending": False}])
    site.save(chart, config=xy(y=["count"])).value
    assert sort() == (False, [{"by": "count", "ascending": False}])
    site.save(chart, config=xy(y=["count"], sort_by="y", sort_ascending=True)).value
    assert sort() == (True, [{"by": "count", "ascending": True}])
    site.save(chart, config=xy(group_by="channel")).value
    assert site.params(chart)["x_axis_sort"] == site.params(chart)["x_axis_sort_series"] == "sum"
    assert "time axis" in site.generate(xy(sort_by="y")).error
    assert "needs sort_by" in site.generate(xy(x="country", sort_ascending=True)).error


def test_a_year_is_a_category_and_another_number_is_not(site):
    chart = saved(site, xy(x="order_year"))
    assert site.params(chart)["xAxisForceCategorical"] is True
    site.save(chart, config=xy(x="quantity")).value
    assert "xAxisForceCategorical" not in site.params(chart)


def test_a_dimension_keeps_its_label(site):
    chart = saved(site, table({"name": "region", "label": "Area"}, REVENUE, sort_by=["Area"]))
    plain = saved(site, table("region", REVENUE, sort_by=["region"]))
    wanted = [{"Area": row["region"], "SUM(revenue)": row["SUM(revenue)"]}
              for row in rows(site, plain)]
    assert rows(site, chart) == wanted and len(wanted) > 1
    site.save(chart, config=table("region", REVENUE)).value
    assert rows(site, chart) == wanted
    [warning] = site.generate(table({"name": "region", "label": "country"})).value["warnings"]
    assert "another column" in warning
    [example] = site.daemon.client("alice").call(
        "get_chart_type_schema", chart_type="world_map").value["examples"]
    made = site.generate(example | {"entity": {"name": "country", "label": "Land"}}).value
    assert made["form_data"]["entity"] == "country" and "plain columns" in made["warnings"][0]


@pytest.mark.parametrize("column, warns", [("region", True), ("channel", False)])
def test_a_null_on_the_axis_is_warned_of(site, column, warns):
    config = {"chart_type": "xy", "kind": "bar", "x": {"name": column}, "y": [REVENUE]}
    for reply in site.generate(config), site.save(site.copy(BY_CHANNEL), config=config):
        assert ("axis is null are left out" in str(reply.value["warnings"])) == warns


def test_a_saved_update_counts_the_dashboards_that_it_reaches(site):
    chart = site.copy(BY_CHANNEL)
    assert "dashboard_count" not in site.save(chart, chart_name="A").value
    site.sql("INSERT INTO dashboard_slices (dashboard_id, slice_id) VALUES (1, %s), (2, %s)",
             chart, chart)
    try:
        assert site.save(chart, chart_name="B").value["dashboard_count"] == 2
    finally:
        site.sql("DELETE FROM dashboard_slices WHERE slice_id = %s", chart)
