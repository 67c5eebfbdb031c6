"""Titles in place of IDs."""

import pytest

from support.numbers import ORDERS, make_chart


@pytest.fixture(scope="module")
def lone(builder):
    return builder.dataset({"n": "INTEGER"}, sql="SELECT 7 AS n", table_name="Lone table")


@pytest.mark.parametrize("tool, key, title, rest", [
    ("get_chart_info", "identifier", "total revenue", {}),
    ("get_chart_data", "identifier", " Total Revenue ", {}),
    ("get_chart_sql", "identifier", "Total Revenue", {}),
    ("get_dataset_info", "identifier", "Lone table", {}),
    ("query_dataset", "dataset_id", "lone table", {"metrics": ["SUM(n)"]})])
def test_a_unique_title_reads_as_the_id(builder_daemon, lone, tool, key, title, rest):
    def ask(user, name):
        return builder_daemon.client(user).call(tool, request={key: name} | rest)

    by_title = ask("alice", title).value
    by_id = ask("alice", 1 if "chart" in tool else lone).value
    keys = {"id", "chart_id", "dataset_id", "data", "sql"} & set(by_id)
    assert keys and all(by_title[one] == by_id[one] for one in keys)
    assert ask("nora", title).error_type == ask("nora", "No such title").error_type


def test_only_visible_objects_share_a_title(builder, builder_daemon):
    secret = builder.dataset({"n": "INTEGER"}, sql="SELECT 1 AS n")
    builder.sql("DELETE FROM sqlatable_user WHERE table_id = %s", secret)
    shown = make_chart(builder, on=1,
                       params={"viz_type": "table", "datasource": f"{ORDERS}__table"})
    builder.sql("UPDATE slices SET slice_name = 'Twin' WHERE id = %s", shown)
    hidden = builder.insert("slices", slice_name="TWIN", viz_type="table", params="{}",
                            datasource_type="table", datasource_id=secret)

    def ask(user):
        return builder_daemon.client(user).call("get_chart_info", request={"identifier": "twin"})

    assert ask("emma").value["id"] == shown
    assert f"IDs: {shown}, {hidden}." in ask("admin").error
