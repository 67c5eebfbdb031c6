"""query_dataset's aggregates, conditions on metrics, comparisons, pages and CSV."""

import csv
import io
import json
from decimal import Decimal

import pytest

from support.client import SCOPE_HEADER, scope
from support.facetd import Daemon, write_config
from support.numbers import hide_data_model, query, show_data_model, where
from support.releases import own_orders
from support.stand_in import Answer, StandIn

SQLITE_DATASET = 15
ROWS_OF = {"admin": "true", "emma": own_orders("emma")}
IN_2023 = {"metrics": ["count"], "time_range": "2023"}


@pytest.fixture(scope="module")
def superset():
    with StandIn() as server:
        yield server


@pytest.fixture(scope="module")
def daemon(builder, superset, tmp_path_factory):
    show_data_model(builder.metadata, "emma")
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), builder.metadata,
                             superset={"url": superset.url})) as running:
        yield running
    hide_data_model(builder.metadata)


@pytest.fixture
def admin(daemon):
    return daemon.client("admin")


@pytest.fixture(params=ROWS_OF)
def user(request):
    return request.param


@pytest.fixture
def sql(cluster, user):
    """Runs a query in which `mine` is the user's orders."""
    return lambda text: cluster.warehouse.sql(
        f"WITH mine AS (SELECT * FROM orders WHERE {ROWS_OF[user]}) {text}")


def rows(result):
    assert not result.is_error, result.text
    return [tuple(row.values()) for row in json.loads(result.text, parse_float=Decimal)["data"]]


def having(metric, op, value):
    return {"metric": metric, "op": op, "val": value}


def test_aggregates_as_text_and_as_objects(daemon, user, sql):
    result = query(daemon.client(user), columns=["category"], order_by=["MAX(id)"], metrics=[
        "sum( Revenue )", "COUNT(*)", 'count(distinct "country")', "units",
        {"name": "quantity", "aggregate": "AVG", "label": "mean"},
        {"sql_expression": "max(quantity) - min(quantity)", "label": "spread"}])
    assert rows(result) == sql(
        "SELECT category, sum(revenue), count(*), count(DISTINCT country), sum(quantity),"
        " avg(quantity), max(quantity) - min(quantity) FROM mine GROUP BY 1 ORDER BY max(id) DESC")
    assert list(result.value["data"][0])[1::4] == ["sum( Revenue )", "mean"]


@pytest.mark.parametrize("op", ["==", "!=", ">", "<", ">=", "<="])
def test_a_condition_on_a_metric_comes_before_the_limit(daemon, user, sql, op):
    [(bound,)] = sql("SELECT sum(quantity) FROM mine GROUP BY country ORDER BY 1 OFFSET 2 LIMIT 1")
    assert rows(query(daemon.client(user), columns=["country"], metrics=["count"], limit=4, having=[
        having("SUM(quantity)", op, bound), having("count", ">", 0.5)])) == sql(
        "SELECT country, count(*), sum(quantity) FROM mine GROUP BY 1"
        f" HAVING sum(quantity) {op.replace('==', '=')} {bound} ORDER BY 2 DESC, 1 LIMIT 4")


def test_a_condition_never_meets_a_hidden_row(daemon, cluster):
    [(hidden,)] = cluster.warehouse.sql(
        f"SELECT min(id) FROM orders WHERE ({ROWS_OF['emma']}) IS NOT TRUE")
    assert rows(query(daemon.client("emma"), columns=["id"], having=[having("x", ">", 5)], metrics=[
        {"sql_expression": f"1 / (id - {hidden})", "label": "x"}])) == []


@pytest.mark.parametrize("op, teams", [
    ("==", "c"), ("!=", "bde"), (">", "b"), ("<", "de"), (">=", "bc"), ("<=", "cde")])
def test_supersets_groups_are_tested_and_paged_here(admin, superset, op, teams):
    superset.gives(Answer(body={"result": [{
        "colnames": ["team", "COUNT(team)"], "coltypes": [1, 0], "error": None,
        "data": [{"team": team, "COUNT(team)": n}
                 for team, n in zip("abcde", [None, 1000, 777.0, 80, -900])]}]}))
    asked = {"columns": ["team"], "having": [having("COUNT(team)", op, 777)]}
    assert [row[0] for row in rows(query(admin, SQLITE_DATASET, **asked))] == list(teams)
    page = query(admin, SQLITE_DATASET, **asked, offset=1, limit=1)
    assert [row[0] for row in rows(page)] == list(teams[1:2])
    assert page.value.get("next_offset") == (2 if len(teams) > 2 else None)
    [sent] = json.loads(superset.requests[-1][2])["queries"]
    assert (sent["row_limit"], "row_offset" in sent, "777" in str(sent)) == (50_000, False, False)


def test_too_many_groups_are_refused_and_never_cut(admin, builder):
    dataset = builder.dataset(
        {"n": "INT", "day": "DATE"}, metrics={"count": "count(*)"}, main_dttm_col="day",
        sql="SELECT n, DATE '2023-05-05' AS day FROM generate_series(1, 50001) n")
    assert "must read every group" in query(
        admin, dataset, **IN_2023, columns=["n"], compare_to="1 year ago").error
    assert rows(query(admin, dataset, columns=["n"], having=[having("MAX(n)", ">", 50_000)])) == [
        (50_001, 50_001)]


CHANGE = "a.v, b.v, a.v - b.v, round((a.v - b.v) / nullif(abs(b.v), 0), 6)"


def revenue(groups, start, end):
    return (f"(SELECT {groups}, sum(revenue) AS v FROM mine WHERE order_date >= '{start}'"
            f" AND order_date < '{end}' GROUP BY 1)")


@pytest.mark.parametrize("period, compare_to, bounds", [
    ("Q3 2023", "previous period", "2023-07-01 2023-10-01 2023-04-01 2023-07-01"),
    ("Q1 2024", "last year", "2024-01-01 2024-04-01 2023-01-01 2023-04-01"),
    ("Q1 2024", "2 Quarters ago", "2024-01-01 2024-04-01 2023-07-01 2023-10-01"),
    ("2024", "March 2023", "2024-01-01 2025-01-01 2023-03-01 2023-04-01"),
    ("2023-04-10 : 2023-05-10", "previous period", "2023-04-10 2023-05-10 2023-03-11 2023-04-10"),
    ("2023-03-01 : 2023-03-31", "a month ago", "2023-03-01 2023-03-31 2023-02-01 2023-03-01"),
])
def test_a_total_is_compared(daemon, user, sql, period, compare_to, bounds):
    bounds = bounds.split()
    result = query(daemon.client(user), metrics=["total_revenue"], time_range=period,
                   compare_to=compare_to)
    assert rows(result) == sql(
        f"SELECT {CHANGE} FROM {revenue('1', *bounds[:2])} a, {revenue('1', *bounds[2:])} b")
    assert [part[end][:10] for part in (result.value, result.value["compared_to"])
            for end in ("from_dttm", "to_dttm")] == bounds


def test_groups_of_either_period_stay_and_sort_by_their_change(daemon, user, sql):
    asked = {"metrics": ["SUM(revenue)"], "columns": ["country"], "order_desc": False,
             "time_range": "2023-06-08 : 2023-06-09", "compare_to": "1 week ago",
             "order_by": ["SUM(revenue)__change"]}
    expected = sql(
        f"SELECT coalesce(a.country, b.country) COLLATE \"C\", {CHANGE}"
        f" FROM {revenue('country', '2023-06-08', '2023-06-09')} a"
        f" FULL JOIN {revenue('country', '2023-06-01', '2023-06-02')} b"
        " ON ARRAY[a.country] = ARRAY[b.country] ORDER BY 4, 1")
    result = query(daemon.client(user), **asked)
    assert rows(result) == expected
    gone = sum(row[1] is None for row in expected)
    assert result.value["warnings"][0] == (
        f"Groups with rows in the earlier period alone, and so with a null change: {gone}.")
    assert rows(query(daemon.client(user), **asked, offset=1, having=[
        having("SUM(revenue)__change_share", "<", 0.25)])) == [
        row for row in expected if row[4] is not None and row[4] < Decimal("0.25")][1:]


@pytest.mark.parametrize("grain, shift", [("month", "1 year"), ("week", "52 weeks")])
def test_periods_and_groups_meet_their_counterparts(daemon, user, sql, grain, shift):
    def side(back):
        return (f"(SELECT date_trunc('{grain}', order_date + interval '{back}') AS t, category,"
                f" sum(revenue) AS v FROM mine WHERE order_date + interval '{back}' >= '2024-01-01'"
                f" AND order_date + interval '{back}' < '2024-04-01' GROUP BY 1, 2)")
    assert rows(query(daemon.client(user), metrics=["total_revenue"], columns=["category"],
                      time_range="Q1 2024", time_grain=grain, compare_to=f"{shift} ago")) == sql(
        f"SELECT extract(epoch FROM t) * 1000, extract(epoch FROM t - interval '{shift}') * 1000,"
        f" category COLLATE \"C\", {CHANGE} FROM {side('0')} a FULL JOIN {side(shift)} b"
        " USING (t, category) ORDER BY 1, 3")


def test_a_day_without_counterpart_stays_and_long_decimals_are_exact(admin, builder):
    dataset = builder.dataset({"day": "DATE", "v": "NUMERIC"}, main_dttm_col="day", sql=(
        "SELECT * FROM (VALUES (DATE '2023-01-01', -10000000000000000000.1), ('2023-01-02', 0),"
        " ('2023-01-31', 7), ('2023-01-30', 6), ('2023-02-01', 0.2), ('2023-02-02', 5))"
        " t (day, v)"))
    assert query(admin, dataset, metrics=["SUM(v)"], time_range="February 2023", time_grain="day",
                 compare_to="previous period", format="csv").value["csv_data"].replace(
        "T00:00:00", "").split() == [
        "day,day__earlier,SUM(v),SUM(v)__earlier,SUM(v)__change,SUM(v)__change_share",
        "2023-02-01,2023-01-01,0.2,-10000000000000000000.1,10000000000000000000.3,1",
        "2023-02-02,2023-01-02,5,0,5,", ",2023-01-30,,6,,", ",2023-01-31,,7,,"]


def test_a_comparison_stays_inside_the_scope(admin, cluster):
    admin.headers[SCOPE_HEADER] = scope(1, chart_filters={
        "1": {"filters": [where("region", "IN", ["Africa"])]}})
    [row] = rows(query(admin, metrics=["count"], time_range="2024", compare_to="2023"))
    assert [row[:2]] == cluster.warehouse.sql(
        "SELECT count(*) FILTER (WHERE extract(year FROM order_date) = 2024), count(*) FILTER"
        " (WHERE extract(year FROM order_date) = 2023) FROM orders WHERE region = 'Africa'")
    admin.headers[SCOPE_HEADER] = scope(1, chart_filters={"1": {"time_range": "2023-01-01 : "}})
    assert "also limits" in query(admin, **IN_2023, compare_to="1 year ago").error


@pytest.mark.parametrize("form", [{}, {"compact": True}, {"format": "csv"}], ids=str)
def test_pages_neither_overlap_nor_skip(daemon, sql, user, form):
    seen, offset, pages = [], 0, 0
    while offset is not None:
        result = query(daemon.client(user), columns=["id", "country"], metrics=["units"],
                       filters=[where("id", "<=", 12_000)], limit=4000, offset=offset, **form)
        page = result.value
        assert len(result.text.encode()) <= 50_000
        if "format" in form:
            seen += [int(row["id"]) for row in csv.DictReader(io.StringIO(page["csv_data"]))]
        else:
            seen += [row[0 if form else "id"] for row in page["data"]]
        offset, pages = page.get("next_offset"), pages + 1
        assert offset is None or page["warnings"][-1].endswith(f"with offset {offset}.")
    assert [(id_,) for id_ in seen] == sql(
        "SELECT id FROM mine WHERE id <= 12000 ORDER BY quantity DESC, id")
    assert pages > 1 or user == "emma"


def test_csv_holds_no_formula_and_needs_the_export_permission(admin, builder):
    dataset = builder.dataset({"=t": "TEXT"}, sql="SELECT '=1+1' AS \"=t\"")
    assert query(admin, dataset, columns=["=t"], format="csv").value["csv_data"] == (
        "'=t\r\n'=1+1\r\n")
    rename = "UPDATE ab_permission SET name = %s WHERE name = %s"
    builder.sql(rename, "withheld", "can_csv")
    try:
        assert query(admin, dataset, columns=["=t"], format="csv").error.startswith(
            "Error: Permission denied")
    finally:
        builder.sql(rename, "can_csv", "withheld")


@pytest.mark.parametrize("request_, cause", [
    ({"metrics": ["SUM(revenu)"]}, "nearest: revenue"),
    ({"metrics": ["SUMM(revenue)"]}, "Nearest: SUM"),
    ({"metrics": ["total_revenu"]}, "nearest: total_revenue"),
    ({"metrics": ["revenue"]}, "such as SUM(revenue)"),
    ({"metrics": ["AVG(region)"]}, "holds text"),
    *(({"metrics": [text]}, "An expression is not taken") for text in (
        "SUM(id) + SUM(id)", "AVG(CASE WHEN is_returned THEN 1 ELSE 0 END)", "SUM(id) / 2",
        "100 * SUM(id)", "ROUND(AVG(id), 2)")),
    ({"columns": ["lower(region)"]}, "An expression is not taken"),
    ({"metrics": [{"sql_expression": "(SELECT 1)", "label": "x"}]}, "sub-query"),
    ({"having": [having("cont", ">", 1)]}, "nearest: count"),
    ({"having": [having("count", ">", "1 OR true")]}, "Expected a number"),
    ({"having": [having("MAX(order_date)", ">", 1)]}, "compares numbers"),
    ({"having": [having("count__change", ">", 1)]}, "needs compare_to"),
    ({"filters": [where("units", ">", 1)]}, "belongs in having"),
    ({"order_by": ["region"]}, "add it to columns"),
    ({"columns": ["region"], "order_by": ["regoin"]}, "nearest: region"),
    ({"compare_to": "2022", "order_by": ["count__chang"]}, "nearest: count__change"),
    ({"compare_to": "whenever"}, "previous period"),
    ({"compare_to": "2024"}, "must start before"),
    ({"compare_to": "9000 years ago"}, "before the year 1"),
    ({"compare_to": "2022", "time_range": None}, "a start and an end"),
    ({"compare_to": "2022", "metrics": [], "columns": ["region"]}, "needs a metric"),
    ({"compare_to": "2022", "columns": ["order_date"]}, "set time_grain"),
    ({"compare_to": "2022", "columns": ["shipped_at"], "time_grain": "day"}, "set time_column"),
    ({"compare_to": "1 year ago", "time_grain": "week"}, "52 weeks ago"),
    ({"compare_to": "10 days ago", "time_grain": "month"}, "whole months"),
    ({"compare_to": "2022", "filters": [where("order_date", ">", "2023-02-01")]}, "also limits"),
    ({"compare_to": "2022", "metrics": ["count", {"name": "id", "label": "count__change"}]},
     "change a label"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_an_error_names_its_cause(admin, request_, cause):
    assert cause in query(admin, **IN_2023 | request_).error


def test_a_boolean_sums_to_a_count_and_averages_to_a_rate(daemon, user, sql):
    [(count, rate)] = sql("SELECT sum(is_returned::int), avg(is_returned::int) FROM mine")
    [row] = query(daemon.client(user),
                  metrics=["SUM(is_returned)", "AVG(is_returned)"]).value["data"]
    assert 0 < rate < 1
    assert row == {"SUM(is_returned)": count, "AVG(is_returned)": pytest.approx(float(rate))}
