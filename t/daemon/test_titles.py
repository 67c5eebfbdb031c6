"""Titles in place of IDs."""

import uuid

import pytest

from support.boards import grant_what_check_asks
from support.facetd import Daemon, write_config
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


@pytest.fixture(scope="module")
def writer(builder, tmp_path_factory):
    config = write_config(tmp_path_factory.mktemp("writer"), builder.metadata,
                          superset={"url": None})
    grant_what_check_asks(builder.metadata, config)
    with Daemon(config) as daemon:
        yield daemon.client("admin")


def titled_chart(builder, title, on=None):
    chart = make_chart(builder, on=on,
                       params={"viz_type": "table", "query_mode": "raw", "all_columns": ["id"]})
    builder.sql("UPDATE slices SET slice_name = %s WHERE id = %s", title, chart)
    return chart


def titled_dashboard(builder, title):
    board = builder.dashboard()
    builder.sql("UPDATE dashboards SET dashboard_title = %s WHERE id = %s", title, board)
    return board


@pytest.mark.parametrize("spell", [str, lambda one: one.hex])
def test_a_title_never_stands_for_a_uuid(builder, builder_daemon, spell):
    admin, key = builder_daemon.client("admin"), uuid.uuid4()
    titled_chart(builder, spell(key))
    titled_dashboard(builder, spell(key))
    builder.sql("UPDATE slices SET uuid = %s WHERE id = %s",
                str(key), owner := titled_chart(builder, "Owner"))
    assert admin.call("get_chart_info", request={"identifier": spell(key)}).value["id"] == owner
    assert admin.call(
        "get_dashboard_info", request={"identifier": spell(key)}).error_type == "not_found"


def test_a_dashboard_narrows_a_title_to_its_charts(builder, builder_daemon):
    def ask(board):
        return builder_daemon.client("admin").call(
            "get_chart_data", request={"identifier": "übersicht", "dashboard_id": board})

    single, double = builder.dashboard(), builder.dashboard()
    own, *twins = (titled_chart(builder, "Übersicht", on) for on in (single, double, double))
    for board in single, f"/superset/dashboard/{single}/":
        assert ask(board).value["chart_id"] == own
    assert f"IDs: {twins[0]}, {twins[1]}." in ask(double).error


@pytest.mark.parametrize("kind, make", [("chart", titled_chart), ("dashboard", titled_dashboard)])
def test_only_a_restore_is_not_given_the_id_of_a_title(builder, writer, kind, make):
    def error(verb):
        return writer.call(f"{verb}_{kind}", request={"identifier": "Live one"}).error

    number = make(builder, "Live one")
    assert f"has the ID {number}." in error("delete")
    assert "has the ID" not in error("restore")


def test_a_preview_takes_the_name_of_a_dataset(writer, lone):
    reply = writer.call("update_chart_preview", request={
        "dataset_id": "Lone table", "config": {"chart_type": "table", "columns": [{"name": "n"}]}})
    assert reply.value["form_data"]["datasource"] == f"{lone}__table"


@pytest.mark.parametrize("spell", [str.lower, str.title])
def test_a_title_that_looks_like_a_slug_is_still_a_title(builder, builder_daemon, spell):
    title = f"sales_{spell.__name__}"
    boards = [titled_dashboard(builder, title) for _ in range(2)]
    assert f"IDs: {boards[0]}, {boards[1]}." in builder_daemon.client("admin").call(
        "list_changes", request={"object_type": "dashboard", "identifier": spell(title)}).error
