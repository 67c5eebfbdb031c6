"""On the current ClickHouse engine, a caller's SQL tells nothing of the rows that a rule hides."""

import pytest

from support.charts import allow_chart_writes
from support.clickhouse import PASSWORD
from support.facetd import Daemon, write_config
from support.fixture_builder import Builder
from support.numbers import chart_data, make_chart, query, sql_filter
from support.warehouses import connect


@pytest.fixture(scope="module")
def builder(cluster, clickhouse):
    copy = cluster.metadata()
    allow_chart_writes(copy)
    connect(copy, clickhouse.uri, password=PASSWORD)
    with copy.session() as cursor:
        yield Builder(copy, cursor)


@pytest.fixture(scope="module")
def facetd(builder, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), builder.metadata,
                             superset={"url": None})) as running:
        yield running


@pytest.fixture(scope="module")
def ruled(builder, clickhouse):
    """A dataset of which admin sees only the first row."""
    clickhouse.sql("CREATE TABLE public.ruled (id Int32, v LowCardinality(String))"
                   " ENGINE = MergeTree ORDER BY id")
    clickhouse.sql("INSERT INTO public.ruled VALUES (1, 'shown'), (2, 'hidden')")
    dataset = builder.dataset({"id": "Int32", "v": "String"}, table_name="ruled",
                              metrics={"count": "count(*)"})
    builder.rule(dataset, "Admin", "id % 2 = 1")
    return dataset


def fails_on(value):
    return f"round(1.5, (v = '{value}') * 100000)"


def charting(facetd, dataset, sql):
    return facetd.client("admin").call("generate_chart", request={
        "dataset_id": dataset, "save_chart": False, "config": {
            "chart_type": "table",
            "columns": [{"name": "v"}, {"sql_expression": sql, "label": "m"}]}})


def test_a_callers_condition_never_meets_a_hidden_value(facetd, builder, clickhouse, ruled):
    """The engine runs a function on a column's whole dictionary, even inside a CASE."""
    with pytest.raises(RuntimeError, match="ARGUMENT_OUT_OF_BOUND"):
        clickhouse.sql("SELECT count() FROM public.ruled"
                       f" WHERE CASE WHEN id % 2 = 1 THEN {fails_on('hidden')} > 0 END")
    admin = facetd.client("admin")
    chart = make_chart(builder, {"columns": ["v"], "metrics": ["count"]}, dataset=ruled)
    assert chart_data(admin, chart).value["data"] == [{"v": "shown", "count": 1}]
    assert query(admin, ruled, columns=["v"]).value["data"] == [{"v": "shown"}]
    for value in "hidden", "absent":
        assert "filter in SQL" in chart_data(
            admin, chart, extra_form_data=sql_filter(f"{fails_on(value)} > 0")).text


@pytest.mark.parametrize("sql, refusal", [
    ("sum(id * 1e0) / count(*) + count(DISTINCT v) + length(max(`v`))", None),
    ("sum(CASE WHEN id > 0 THEN CAST(id AS Int8) END)", None),
    (f"sum({fails_on('hidden')})", "computes with v"),
    (f"sum({fails_on('absent')})", "computes with v"),
    ("max(lower(`v`))", "computes with `v`"),
    ("max(ruled.v = 'a')", "computes with ruled"),
    ("sum(CAST(.1e1id, 'Int32'))", "may define an alias")])
def test_a_callers_metric_neither_meets_a_hidden_value_nor_changes_a_rule(facetd, ruled, sql,
                                                                          refusal):
    answer = charting(facetd, ruled, sql)
    assert refusal in answer.text if refusal else answer.value["success"], answer.text
