"""A dataset's metrics by its columns."""

import datetime
import json

import pytest

from support.client import SCOPE_HEADER, scope
from support.facetd import Daemon, write_config
from support.numbers import ORDERS, hide_data_model, query, show_data_model, sql_filter, where
from support.releases import own_orders

COUNT = {"metrics": ["count"]}
REFUSED = "Error: Dashboard filter scope refused this call:"


@pytest.fixture(scope="module")
def daemon(builder, tmp_path_factory):
    show_data_model(builder.metadata, "emma")
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), builder.metadata)) as running:
        yield running
    hide_data_model(builder.metadata)


@pytest.fixture
def admin(daemon):
    return daemon.client("admin")


def count(cluster, condition):
    [(rows,)] = cluster.warehouse.sql(f"SELECT count(*) FROM orders WHERE {condition}")
    return [{"count": rows}]


def test_metrics_are_grouped_ordered_and_limited_under_the_row_rules(daemon, cluster):
    answer = query(daemon.client("emma"), metrics=["units"], columns=["region"],
                   order_by=["total_revenue"], order_desc=False, row_limit=2, use_cache=False).value
    assert [tuple(row.values()) for row in answer["data"]] == cluster.warehouse.sql(
        f"SELECT region, sum(quantity) FROM orders WHERE {own_orders('emma')}"
        " GROUP BY 1 ORDER BY sum(revenue) LIMIT 2")
    assert set(answer) == {"dataset_id", "dataset_name", "columns", "data", "row_count",
                           "total_rows", "from_dttm", "to_dttm", "summary", "performance",
                           "cache_status", "applied_filters", "warnings", "next_offset"}
    assert [column["data_type"] for column in answer["columns"]] == ["string", "numeric"]
    assert "row limit" in answer["warnings"][0]


@pytest.mark.parametrize("asked, said", [
    ({"metrics": ["total_revenue"], "compact": True}, "Every value is null or 0, as when no row"),
    (COUNT, "Values are matched exactly. To list a column's values"),
    ({"columns": ["region"], "format": "csv"}, "No row meets the conditions. Values are"),
    (COUNT | {"time_range": "2024", "compare_to": "2023"}, "Values are matched exactly"),
    (COUNT | {"filters": [], "time_range": "1990"}, "conditions. MIN and MAX"),
    (COUNT | {"filters": [], "having": [{"metric": "count", "op": "<", "val": 0}]},
     "conditions. Leave out having"),
], ids=["null", "zero", "no rows", "compared", "range", "having"])
def test_a_blank_result_has_a_warning(admin, asked, said):
    answer = query(admin, **{"filters": [where("country", "==", "Turkey")]} | asked).value
    assert said in answer["warnings"][-1]


def test_rows_and_the_page_after_them_have_no_warning(admin):
    found = COUNT | {"filters": [where("country", "==", "Türkiye")]}
    assert query(admin, **found).value["warnings"] == []
    assert query(admin, columns=["country"], offset=5, **found).value["warnings"] == []


def test_a_hidden_row_is_as_blank_as_an_absent_one(daemon, cluster):
    [(hidden,)] = cluster.warehouse.sql(
        f"SELECT min(id) FROM orders WHERE ({own_orders('emma')}) IS NOT TRUE")
    first, second = (query(daemon.client("emma"), filters=[where("id", "==", id_)], compact=True,
                           **COUNT).value | {"applied_filters": None} for id_ in (hidden, -1))
    assert first == second and first["warnings"]


@pytest.mark.parametrize("given, condition", [
    (where("quantity", "==", 3), "quantity = 3"),
    (where("quantity", "!=", "3"), "quantity <> 3"),
    (where("quantity", ">", 3), "quantity > 3"),
    (where("quantity", "<", 3), "quantity < 3"),
    (where("quantity", ">=", 3), "quantity >= 3"),
    (where("quantity", "<=", 3), "quantity <= 3"),
    (where("region", "LIKE", "A%"), "region ~ '^A'"),
    (where("region", "NOT LIKE", "A%"), "region !~ '^A'"),
    (where("region", "ILIKE", "a%"), "region ~ '^A'"),
    (where("region", "NOT ILIKE", "a%"), "region !~ '^A'"),
    (where("region", "IN", ["Africa", None]), "region = 'Africa' OR region IS NULL"),
    (where("region", "NOT IN", ["Africa"]), "region <> 'Africa'"),
    (where("region", "IS NULL"), "region IS NULL"),
    (where("region", "IS NOT NULL"), "region IS NOT NULL"),
    (where("is_returned", "IS TRUE"), "is_returned"),
    (where("is_returned", "IS FALSE"), "NOT is_returned"),
    (where("order_date", "TEMPORAL_RANGE", "2024-01-01 : "), "order_date >= '2024-01-01'"),
    (where("region", "==", "x' OR 'a' = 'a"), "false"),
], ids=lambda value: value["op"] if isinstance(value, dict) else "")
def test_operator(admin, cluster, given, condition):
    assert query(admin, filters=[given], **COUNT).value["data"] == count(cluster, condition)


def test_a_time_range_is_applied_and_reported(admin, cluster):
    answer = query(admin, time_range="2024-01-01 : 2024-02-01", **COUNT).value
    assert answer["data"] == count(cluster, "date_trunc('month', order_date) = '2024-01-01'")
    assert (answer["from_dttm"], answer["to_dttm"]) == ("2024-01-01T00:00:00",
                                                        "2024-02-01T00:00:00")
    assert answer["applied_filters"] == [
        where("order_date", "TEMPORAL_RANGE", "2024-01-01 : 2024-02-01")]
    week = query(admin, time_range="[week]", **COUNT).value
    start, end = (datetime.datetime.fromisoformat(week[key]) for key in ("from_dttm", "to_dttm"))
    assert (end - start).days == 7


def test_no_rows_is_a_success(admin, shared_metadata):
    [(uuid,)] = shared_metadata.sql("SELECT uuid::text FROM tables WHERE id = %s", ORDERS)
    answer = query(admin, uuid, columns=["order_date"], filters=[where("id", "<", 0)]).value
    assert (answer["data"], answer["columns"][0]["data_type"]) == ([], "temporal")


@pytest.mark.parametrize("request_", [
    {}, COUNT | {"time_range": "whenever"}, COUNT | {"row_limit": 0},
    COUNT | {"row_limit": 50_001}, COUNT | {"filters": [where("id", "=", 1)]},
    {"metrics": [{"expressionType": "SQL", "sqlExpression": "1"}]},
    COUNT | {"filters": [where("id", "IN", [[1]])]},
], ids=json.dumps)
def test_bad_arguments(admin, request_):
    assert query(admin, **request_).error.startswith("Error: Validation error in query_dataset")


@pytest.mark.parametrize("request_", [
    {"metrics": ["count(*) FILTER (WHERE true)"]},
    {"columns": ["query_to_xml('TABLE orders', true, false, '')"]},
    {"columns": ["region", "region"]},
    COUNT | {"order_by": ["(SELECT 1)"]},
    COUNT | {"filters": [where("planet", "IS NULL")]},
    COUNT | {"filters": [where("id", "IN", "[[1]]")]},
    COUNT | {"time_range": "Last week", "time_column": "region"},
], ids=json.dumps)
def test_a_name_is_never_taken_for_sql(daemon, request_):
    assert query(daemon.client("emma"), **request_).error_type == "ValidationError"


def test_who_may_query(daemon, shared_metadata):
    [(hidden,)] = shared_metadata.sql("SELECT datasource_id FROM slices WHERE id = 15")
    for dataset in hidden, 999, "nothing":
        assert query(daemon.client("emma"), dataset, **COUNT).error_type == "NotFound"
    assert query(daemon.client("ravi"), **COUNT).error_type == "DataModelMetadataRestricted"
    assert query(daemon.guest(6), **COUNT).error.startswith("Error: Permission denied")


def test_a_long_result_keeps_the_rows_that_fit(admin):
    result = query(admin, columns=["id"], order_by=["id"], row_limit=9000)
    assert len(result.text) <= 50_000 and result.value["total_rows"] == 9000
    assert len(result.value["data"]) == result.value["row_count"] > 3000


def test_the_scope_adds_its_filters_and_intersects_time_ranges(admin, cluster):
    on_screen = {"filters": [where("region", "IN", ["Africa"])], "time_range": "2024-01-01 : "}
    admin.headers[SCOPE_HEADER] = scope(1, chart_filters={
        "1": on_screen, "2": on_screen | sql_filter("quantity > 2")})
    answer = query(admin, time_range="2023-01-01 : 2024-07-01", **COUNT).value
    assert answer["data"] == count(cluster, "region = 'Africa' AND quantity > 2 AND"
                                            " order_date BETWEEN '2024-01-01' AND '2024-06-30'")
    assert (answer["from_dttm"][:10], answer["to_dttm"][:10]) == ("2024-01-01", "2024-07-01")
    assert len(answer["applied_filters"]) == 3


@pytest.mark.parametrize("entry", [
    {"filters": [where("planet", "==", "Mars")]}, {"time_range": "whenever"},
    {"time_range": "Last week", "relative_end": "now"}, sql_filter("count(*) > 1", "HAVING"),
    sql_filter("query_to_xml('TABLE orders', true, false, '') IS NULL"),
], ids=json.dumps)
def test_a_scope_that_cannot_be_applied_refuses_the_call(admin, entry):
    admin.headers[SCOPE_HEADER] = scope(1, chart_filters={"1": entry})
    assert query(admin, **COUNT).error.startswith(REFUSED)


@pytest.mark.parametrize("op, value, condition", [
    ("IN", ["Africa", "Asia Pacific"], "region IN ('Africa', 'Asia Pacific')"),
    ("IN", '["Africa", "Asia Pacific"]', "region IN ('Africa', 'Asia Pacific')"),
    ("NOT IN", '["Africa"]', "region <> 'Africa'"), ("==", '["Africa"]', "false")])
def test_a_list_may_come_as_text(admin, cluster, op, value, condition):
    assert query(admin, **COUNT, filters=[where("region", op, value)]).value["data"] == count(
        cluster, condition)


def test_a_dataset_may_always_filter_its_main_time_column(admin, builder):
    dataset = builder.dataset(
        {"placed": "DATE", "shipped": "DATE"}, metrics={"count": "count(*)"},
        sql="SELECT * FROM (VALUES (DATE '2023-12-30', DATE '2024-01-02'),"
            " ('2024-01-01', '2024-01-02')) v (placed, shipped)", main_dttm_col="placed")
    for always, rows in (False, 2), (True, 1):
        builder.sql("UPDATE tables SET always_filter_main_dttm = %s WHERE id = %s", always, dataset)
        assert query(admin, dataset, **COUNT, time_column="shipped",
                     time_range="2024-01-01 : 2025-01-01").value["data"] == [{"count": rows}]


def test_a_failure_in_the_warehouse_is_named_without_its_words(admin, builder):
    dataset = builder.dataset({"v": "TEXT"}, sql="SELECT v FROM hush")
    result = query(admin, dataset, columns=["v"])
    assert result.error_type == "DatabaseError" and "hush" not in result.error


def periods(cluster, unit, column="order_date"):
    return cluster.warehouse.sql(
        f"SELECT extract(epoch FROM date_trunc('{unit}', {column}::timestamp)) * 1000, count(*)"
        " FROM orders GROUP BY 1 ORDER BY 1")


@pytest.mark.parametrize("request_, unit, column", [
    ({"time_grain": "P1Y"}, "year", "order_date"),
    ({"time_grain": "Month", "groupby": ["order_date"]}, "month", "order_date"),
    ({"time_grain": "quarterly", "columns": ["shipped_at"]}, "quarter", "shipped_at"),
    ({"time_grain": "week", "time_column": "shipped_at"}, "week", "shipped_at"),
], ids=str)
def test_a_time_grain_groups_by_period_in_order(admin, cluster, request_, unit, column):
    assert [(row[column], row["count"]) for row in query(admin, **COUNT, **request_).value["data"]
            ] == periods(cluster, unit, column)


def test_groupby_limit_and_a_lone_direction_count(admin, cluster):
    answer = query(admin, **COUNT, groupby=["category"], limit=2, order_desc=False).value
    assert [tuple(row.values()) for row in answer["data"]] == cluster.warehouse.sql(
        "SELECT category, count(*) FROM orders GROUP BY 1 ORDER BY 2 LIMIT 2")


@pytest.mark.parametrize("request_, cause", [
    ({"time_grain": "fortnight"}, "quarter or year"),
    ({"time_grain": "P1M", "time_column": "region"}, "needs a time column"),
    ({"time_column": "shipped_at"}, "no effect"),
    ({"limit": 1, "row_limit": 2}, "Validation error"),
    ({"filters": [{"col": "region", "op": "==", "value": "Africa"}]}, "Validation error"),
    ({"filters": [where("region", "TEMPORAL_RANGE", "2023")]}, "holds times"),
    ({"filters": [where("region", "IS NULL", "Africa")]}, "takes no value"),
], ids=str)
def test_an_argument_without_effect_is_refused(admin, request_, cause):
    assert cause in query(admin, **COUNT, **request_).error


def test_a_limit_keeps_the_greatest_unless_told_otherwise(admin, cluster):
    rows = query(admin, metrics=["units"], columns=["country"], limit=3).value["data"]
    assert [tuple(row.values()) for row in rows] == cluster.warehouse.sql(
        "SELECT country, sum(quantity) FROM orders GROUP BY 1 ORDER BY 2 DESC LIMIT 3")
