"""get_chart_info, get_dataset_info and get_instance_info."""

import hashlib
import json
import uuid

import pytest

from support.client import SCOPE_HEADER, scope
from support.facetd import Daemon, write_config

STATE = {"viz_type": "table", "datasource": "4__table", "time_range": "Last week"}
SALT = "fixture-permalink-salt-0123456789-abcdefghijklmnopqrstuvwxyz_ABC"
LINK = "XWZpL71lMe8"  # row 1000, under that salt
CHART_FIELDS = {
    "id", "slice_name", "viz_type", "datasource_id", "datasource_name", "datasource_type", "url",
    "description", "cache_timeout", "changed_on", "created_on", "changed_on_humanized",
    "created_on_humanized", "certified_by", "certification_details", "uuid", "tags", "filters",
    "form_data_key", "is_unsaved_state", "permalink_key", "is_permalink_state"}


def row_uuid(seed, name):
    return str(uuid.uuid3(uuid.UUID(bytes=hashlib.md5(seed).digest()), name))


def native(name, **members):
    return {"id": name, "name": name, "filterType": "filter_select",
            "targets": [{"datasetId": 1, "column": {"name": name}}],
            "scope": {"rootPath": ["ROOT_ID"], "excluded": []}, **members}


@pytest.fixture(scope="module")
def shared_metadata(cluster):
    copy = cluster.metadata()
    cached = {"datasource_id": 4, "datasource_type": "table", "form_data": json.dumps(STATE)}
    cache = b"EXPLORE_FORM_DATA_CACHE_CONFIG"
    for row in [
        (999, "app", row_uuid(b"", "explore_permalink_salt"), None, SALT),
        (1000, "explore_permalink", None, None,
         {"chartId": 2, "datasourceId": 4, "datasourceType": "table",
          "state": {"formData": STATE}}),
        (1001, "superset_metastore_cache", row_uuid(cache, "new"), None, cached),
        (1002, "superset_metastore_cache", row_uuid(cache, "old"), "2020-01-01", cached),
    ]:
        copy.sql("INSERT INTO key_value (id, resource, uuid, expires_on, value)"
                 " VALUES (%s, %s, %s, %s, %s)", *row[:-1], json.dumps(row[-1]).encode())
    copy.sql("UPDATE dashboards SET json_metadata = %s WHERE id = 1", json.dumps({
        "native_filter_configuration": [
            native("region", defaultDataMask={
                "filterState": {"value": ["Africa"]},
                "extraFormData": {"filters": [{"col": "region", "op": "IN", "val": ["Africa"]}]}}),
            native("city"), {"id": "line", "type": "DIVIDER"},
            native("channel", controlValues={"defaultToFirstItem": True}),
            native("country", scope={"rootPath": ["ROOT_ID"], "excluded": [2]})]}))
    copy.sql("INSERT INTO tag (id, name, type) VALUES (1, 'retail', 'custom'),"
             " (2, 'owner:1', 'owner');"
             "INSERT INTO tagged_object (tag_id, object_id, object_type)"
             " VALUES (1, 2, 'chart'), (2, 2, 'chart'), (1, 1, 'dataset');"
             "UPDATE tables SET template_params = '{\"a\": 1}' WHERE id = 1;"
             "UPDATE slices SET created_on = now() - interval '29 days', changed_on = now();"
             "UPDATE slices SET created_on = now() - interval '31 days',"
             " changed_on = now() - interval '8 days' WHERE id > 10")
    return copy


@pytest.fixture(scope="module")
def daemon(shared_metadata, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), shared_metadata,
                             superset={"url": None})) as running:
        yield running


@pytest.fixture(scope="module")
def admin(daemon):
    return daemon.client("admin")


def chart(client, **request):
    return client.call("get_chart_info", request=request)


def dataset(client, **request):
    return client.call("get_dataset_info", request=request)


def pick(value, names):
    return [value[name] for name in names.split()]


def test_a_chart(admin):
    info = chart(admin, identifier=2, use_cache=False).value
    assert set(info) == CHART_FIELDS
    assert pick(info, "slice_name viz_type datasource_id datasource_name datasource_type url") == [
        "Revenue by Region", "pie", 1, "public.orders", "table", "/explore/?slice_id=2"]
    assert info["tags"] == [{"id": 1, "name": "retail", "type": "custom", "description": None}]
    assert info["filters"] == {
        "adhoc_filters": [{"clause": "WHERE", "expression_type": "SIMPLE", "subject": "order_date",
                           "operator": "TEMPORAL_RANGE", "comparator": "No filter",
                           "sql_expression": None}],
        "time_range": None, "granularity_sqla": None, "extra_filters": [], "filters": [],
        "where": None, "having": None, "active_filters": [], "active_time_range": None,
        "dashboard_filters": []}
    more = chart(admin, chart_id=info["uuid"],
                 columns="form_data, chart_type_display_name, deleted_at").value
    assert more.pop("form_data")["groupby"] == ["region"]
    assert more == {"chart_type_display_name": "Pie", "deleted_at": None}


def test_a_hidden_chart_looks_missing(daemon):
    errors = [json.loads(chart(daemon.client("dana"), id=one).error) | {"timestamp": None}
              for one in (10, 99, 2 ** 40)]
    assert errors == errors[:1] * 3
    assert errors[0]["error_type"] == "not_found" and errors[0]["message"]


@pytest.mark.parametrize("request_", [{}, {"id": " "}, {"id": True},
                                      {"form_data_key": "a", "permalink_key": "b"}], ids=str)
def test_one_chart_or_state_must_be_named(admin, request_):
    assert chart(admin, **request_).error.startswith("Error: Validation error in get_chart_info")


def test_restricted_users_and_guests_get_no_data_model(daemon):
    hidden = "datasource_id datasource_name datasource_type filters form_data"
    for client in daemon.client("dana"), daemon.guest(1):
        info = chart(client, id=2, columns=["slice_name", *hidden.split()]).value
        assert pick(info, f"slice_name {hidden}") == ["Revenue by Region"] + [None] * 5
    assert chart(daemon.guest(2), id=2).error_type == "not_found"
    assert dataset(daemon.client("dana"), id=1).error_type == "DataModelMetadataRestricted"


@pytest.mark.parametrize("key", [LINK, f"https://bi.example/superset/explore/p/{LINK}/?a=b"])
def test_a_permalink_replaces_the_saved_state(admin, key):
    info = chart(admin, permalink_key=key).value
    assert pick(info, "id viz_type datasource_name permalink_key is_permalink_state") == [
        2, "table", "public.products", LINK, True]
    assert info["filters"]["time_range"] == "Last week"


def test_a_form_data_key_needs_no_saved_chart(admin):
    fields = "id viz_type datasource_id form_data_key is_unsaved_state"
    assert pick(chart(admin, form_data_key="new").value, fields) == [None, "table", 4, "new", True]
    assert pick(chart(admin, id=1, form_data_key="new").value, fields)[:2] == [1, "table"]


def test_a_state_that_cannot_be_had_is_never_replaced_by_the_saved_one(daemon, admin):
    for client, request in [
        (admin, {"form_data_key": "old"}), (admin, {"permalink_key": "bQdEpkMJo4a"}),
        (admin, {"permalink_key": LINK, "id": 1}),
        *((client, key) for client in (daemon.client("dana"), daemon.guest(1))
          for key in ({"form_data_key": "new"}, {"permalink_key": LINK})),
    ]:
        assert chart(client, **{"id": 2} | request).error_type == "not_found", request


def test_a_dashboards_defaults_in_scope(admin):
    found = chart(admin, id=2, dashboard_id=1).value["filters"]["dashboard_filters"]
    assert found[0] == {"id": "region", "name": "region", "filter_type": "filter_select",
                        "column": "region", "operator": "IN", "value": ["Africa"],
                        "status": "applied"}
    assert [pick(one, "id status") for one in found[1:]] == [
        ["city", "not_applied"], ["channel", "not_applied_uses_default_to_first_item_prequery"]]
    for dashboard in 2, 99:
        assert chart(admin, id=2, dashboard_id=dashboard).error_type == "not_found"


def test_the_scope_header_is_merged_with_the_callers_filters(daemon):
    own, shown = ({"col": name, "op": "==", "val": "x"} for name in ("city", "region"))
    client = daemon.client("admin")
    client.headers[SCOPE_HEADER] = scope(
        1, chart_filters={"2": {"filters": [shown], "time_range": "Last year"}})
    extra = {"filters": [own], "time_range": "Last day"}
    assert [pick(chart(client, id=one, extra_form_data=extra).value["filters"],
                 "active_filters active_time_range") for one in (2, 5)] == [
        [[own, shown], "Last year"], [[own], "Last day"]]


def test_a_dataset(admin):
    info = dataset(admin, identifier=1, force_refresh=True).value
    assert list(info) == ["id", "table_name", "schema", "database_name", "database_id", "uuid",
                          "is_virtual", "description", "main_dttm_col", "sql", "url", "columns",
                          "metrics"]
    assert pick(info, "table_name schema database_name is_virtual main_dttm_col") == [
        "orders", "public", "Warehouse", False, "order_date"]
    assert {"column_name": "order_date", "type": "DATE", "is_dttm": True} in info["columns"]
    assert {"metric_name": "units", "verbose_name": None, "expression": "SUM(quantity)",
            "description": None, "d3format": None} in info["metrics"]
    more = dataset(admin, dataset_id=info["uuid"], column_fields=["groupby"], select_columns=[
        "columns", "tags", "offset", "template_params", "is_favorite"]).value
    assert set(more.pop("columns")[0]) == {"column_name", "groupby"}
    assert more.pop("tags")[0]["name"] == "retail"
    assert more == {"offset": 0, "template_params": {"a": 1}, "is_favorite": None}
    assert dataset(admin, id=1, columns="id,owners").error.startswith(
        "Error: Invalid parameter in get_dataset_info: select_columns must be among")
    assert "request.column_fields.0" in dataset(admin, id=1, column_fields="tpye").error
    assert dataset(admin, id=99).error_type == "not_found"


def test_the_instance(admin):
    info = admin.call("get_instance_info").value
    assert pick(info["instance_summary"], "total_dashboards total_charts total_datasets"
                " total_databases total_users total_tags avg_charts_per_dashboard") == [
        11, 15, 17, 2, 13, 1, 1.36]
    assert len(info["recent_activity"]) == 6
    assert pick(info["recent_activity"],
                "charts_created_last_30_days charts_modified_last_7_days") == [10, 10]
    assert info["dashboard_breakdown"] == {"published": 9, "unpublished": 2, "certified": 0,
                                           "with_charts": 10, "without_charts": 1}
    assert info["database_breakdown"] == {"by_type": {"sqlite": 1, "postgresql+psycopg2": 1}}
    assert info["popular_content"] == {"top_tags": [], "top_creators": []}
    assert info["current_user"] == {
        "id": 1, "username": "admin", "first_name": "Ada", "last_name": "Admin",
        "email": "admin@example.com", "active": True, "roles": ["Admin"]}
    menus = info["feature_availability"]["accessible_menus"]
    assert "Dashboards" in menus and menus == sorted(menus)
    assert info["data_model_metadata_redacted"] is False
    assert "Unexpected field" in admin.call("get_instance_info", request={"a": 1}).error


def test_the_instance_as_a_restricted_user_sees_it(daemon):
    info = daemon.client("dana").call("get_instance_info", request={}).value
    assert pick(info["instance_summary"],
                "total_dashboards total_charts total_datasets total_databases") == [6, 8, 0, 0]
    assert info["database_breakdown"] == {"by_type": {}} and info["data_model_metadata_redacted"]
