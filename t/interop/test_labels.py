"""Labels, odd types and narrow character sets on MySQL and ClickHouse, with a live Superset."""

import uuid

import pytest

from support.client import ask, listing, selecting
from support.fixture_builder import definition
from support.numbers import chart_data, make_chart
from support.warehouses import moving_back


def test_a_list_has_clickhouses_arrays(site, clickhouse, workshop, neighbour, deferring):
    with moving_back(site):
        clickhouse.move(site)
        dashboard = workshop.dashboard(definition("v", workshop.dataset(
            {"v": "Array(String)"}, sql="SELECT ['a', 'b'] AS v")))
        ours, theirs = (daemon.client("admin").values(dashboard, "v").value["values"]
                        for daemon in (neighbour, deferring))
    assert ours == theirs and len(ours) == 1


@pytest.fixture(scope="module")
def orders(site, mysql_server, workshop):
    name = f"t{uuid.uuid4().hex}"
    mysql_server.sql(f"CREATE TABLE public.{name} (g varchar(9), amt int, t time, b varbinary(9),"
                     " l varchar(9) charset latin1, u varchar(9) charset utf8mb3)")
    mysql_server.sql(f"INSERT INTO public.{name} VALUES ('a', 1, '01:02:03', 'x', 'é', 'é'),"
                     " ('a', 100, '01:02:03', 'x', 'é', 'é'), ('b', 50, '01:02:03', 'y', 'É', 'É'),"
                     " ('c', 20, '01:02:03', 'y', '??????', '?')")
    with moving_back(site):
        mysql_server.move(site)
        yield workshop.dataset({"amt": "INTEGER", "t": "TIME", "b": "VARBINARY(9)",
                                **dict.fromkeys("glu", "VARCHAR(9)")}, table_name=name)


def metric(text, label):
    return {"expressionType": "SQL", "sqlExpression": text, "label": label}


@pytest.mark.parametrize("label, more, groups", [
    ("total", {"extras": {"having": "total > 30"}}, "ab"),
    ("amt", {"extras": {"having": "SUM(amt) > 60"}}, "a"),
    ("amt", {"orderby": [[metric("amt", "key"), False]], "row_limit": 1}, "a")])
def test_sql_may_name_a_label(orders, workshop, neighbour, label, more, groups):
    chart = make_chart(workshop, {"columns": ["g"], "metrics": [metric("SUM(amt)", label)], **more},
                       dataset=orders)
    rows = chart_data(neighbour.client("admin"), chart).value["data"]
    assert {row["g"]: row[label] for row in rows} == {g: {"a": 101, "b": 50}[g] for g in groups}


@pytest.mark.parametrize("column, count", [("t", 1), ("b", 2)])
def test_a_list_has_the_values_that_only_superset_can_spell(orders, workshop, neighbour, deferring,
                                                            column, count):
    dashboard = workshop.dashboard(definition("v", orders, column))
    ours, theirs = (daemon.client("admin").values(dashboard, "v").value["values"]
                    for daemon in (neighbour, deferring))
    assert ours == theirs and len(ours) == count


@pytest.mark.parametrize("column, text", [("l", "Москва"), ("u", "😀")])
def test_text_that_a_column_cannot_hold_matches_nothing(orders, workshop, neighbour, column, text):
    admin = neighbour.client("admin")
    dashboard = workshop.dashboard(definition("v", orders, column),
                                   definition("g", orders, parents="v"))
    assert admin.dropdown(dashboard, ask("v", exact_value=text)) == listing()
    assert admin.all_values(dashboard, "v", search=text) == []
    for values, groups in ([text], ""), (["é", text], "ab"):
        assert admin.dropdown(dashboard, ask("g"),
                              filter_state=selecting({"v": values})) == listing(*groups)
