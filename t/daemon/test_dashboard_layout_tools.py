"""manage_dashboard_layout and manage_dashboard_markdown.  t/unit/layout.c has the geometry."""

import json

import pytest

from support.boards import Boards, grant_what_check_asks, select, tree
from support.facetd import Daemon, write_config

LAYOUT, TEXTS = "manage_dashboard_layout", "manage_dashboard_markdown"
FILTER = "NATIVE_FILTER-region"


@pytest.fixture(scope="module")
def boards(request, cluster, tmp_path_factory):
    database = cluster.metadata(getattr(request, "param", "4.1"))
    config = write_config(tmp_path_factory.mktemp("facetd"), database)
    grant_what_check_asks(database, config)
    with database.session() as cursor, Daemon(config) as daemon:
        made = Boards(database, cursor)
        made.daemon, made.alice = daemon, daemon.client("alice")
        yield made


@pytest.fixture
def board(boards):
    """Two tabs, and a filter on the first."""
    layout = tree(("ROOT_ID", "TABS-1"), ("TABS-1", "TAB-a", "TAB-b"),
                  ("TAB-a", "ROW-a", "HEADER-a"), ("ROW-a", "CHART-1", "CHART-2", "MARKDOWN-a"),
                  ("TAB-b", "ROW-b"), ("ROW-b", "CHART-3"))
    layout["TAB-a"]["meta"], layout["TAB-b"]["meta"] = {"text": "Sales"}, {"text": "📦 Stock"}
    layout["MARKDOWN-a"]["meta"] = {"code": "Kept", "theirs": 1}
    layout["HEADER_ID"] = {"id": "HEADER_ID", "type": "HEADER", "meta": {"text": "Before"}}
    made = boards.new(position_json=json.dumps(layout), json_metadata=json.dumps({
        "native_filter_configuration": [select(
            "region", "region", scope={"rootPath": ["TAB-a"], "excluded": []},
            chartsInScope=[1, 2], tabsInScope=["TAB-a"])]}))
    boards.sql("INSERT INTO dashboard_slices (dashboard_id, slice_id) VALUES (%s, 2), (%s, 3)",
               made, made)
    return made


def call(boards, tool, board, **request):
    return boards.alice.call(tool, request={"dashboard_id": board, **request})


def arrange(boards, board, *operations):
    return call(boards, LAYOUT, board, operations=operations).value


@pytest.mark.parametrize("boards", ["4.1", "6.1", "next"], indirect=True)
def test_later_operations_use_a_new_tab_and_filters_keep_their_charts(boards, board):
    answer = arrange(boards, board,
                     {"op": "add_tab", "name": "Detail", "position": 0},
                     {"op": "move", "component": 2, "to": "detail", "width": 8},
                     {"op": "move", "component": "CHART-3", "beside": "2"},
                     {"op": "resize", "component": 3, "height": 30},
                     {"op": "rename_tab", "tab": "stock", "name": "Empty"},
                     {"op": "reorder_tab", "tab": "Empty", "position": 1},
                     {"op": "move", "component": "HEADER-a", "position": 0})
    [tab], [row], layout = answer["added_tab_ids"], answer["added_row_ids"], boards.layout(board)

    assert layout["TABS-1"]["children"] == [tab, "TAB-b", "TAB-a"]
    assert layout["TAB-a"]["children"] == ["HEADER-a", "ROW-a"]
    assert layout[row]["children"] == ["CHART-2", "CHART-3"] and "ROW-b" not in layout
    assert layout["CHART-3"]["parents"] == ["ROOT_ID", "TABS-1", tab, row]
    assert (layout["CHART-2"]["meta"]["width"], layout["CHART-3"]["meta"]["height"]) == (8, 30)
    assert layout["TAB-b"]["meta"]["text"] == "Empty"
    region = boards.filters(board)[FILTER]
    assert region["scope"] == {"rootPath": ["TAB-a", tab], "excluded": [3]}
    assert (region["chartsInScope"], region["tabsInScope"]) == ([1, 2], ["TAB-a", tab])
    [warning] = answer["warnings"]
    assert '"region" still reaches the same charts' in warning and '"Detail"' in warning


def test_without_its_tabs_a_dashboard_keeps_its_content(boards, board):
    answer = arrange(boards, board, {"op": "remove_tab", "tab": "Stock"},
                     {"op": "remove_tab", "tab": "Sales"})
    layout = boards.layout(board)

    assert layout["ROOT_ID"]["children"] == ["GRID_ID"] and "TABS-1" not in layout
    assert layout["GRID_ID"]["children"] == ["ROW-a", "HEADER-a", "ROW-b"]
    assert boards.filters(board)[FILTER]["scope"] == {"rootPath": ["ROOT_ID"], "excluded": [3]}
    assert "the whole dashboard" in answer["warnings"][0] and boards.charts(board) == [1, 2, 3]
    [tab] = arrange(boards, board, {"op": "add_tab", "name": "All"})["added_tab_ids"]
    assert boards.layout(board)[tab]["children"] == layout["GRID_ID"]["children"]


def test_a_chart_that_the_page_places_keeps_its_tab_and_filter(boards, board):
    boards.sql("INSERT INTO dashboard_slices (dashboard_id, slice_id) VALUES (%s, 4)", board)
    arrange(boards, board, {"op": "reorder_tab", "tab": "Stock", "position": 0})

    assert "TAB-a" in boards.layout(board)["CHART-4"]["parents"]
    assert boards.filters(board)[FILTER]["chartsInScope"] == [1, 2, 4]


def test_texts_are_removed_then_updated_then_added(boards, board):
    code = "# <b>Notes</b> & 'more'\r\n"
    answer = call(boards, TEXTS, board, remove=["HEADER-a"],
                  update=[{"id": "MARKDOWN-a", "width": 2, "code": None}],
                  add=[{"component_type": "markdown", "code": code, "target_tab": "stock"},
                       {"component_type": "header", "text": "Top", "header_size": "LARGE_HEADER"},
                       {"component_type": "divider"}]).value
    (text, header, divider), layout = answer["added_component_ids"], boards.layout(board)

    assert (answer["removed_component_ids"], answer["updated_component_ids"]) == (
        ["HEADER-a"], ["MARKDOWN-a"])
    assert [tuple(one.values()) for one in answer["components"]] == [
        ("MARKDOWN-a", "markdown", {"code": "Kept", "theirs": 1, "width": 2, "height": 50}),
        (header, "header", {"text": "Top", "headerSize": "LARGE_HEADER",
                            "background": "BACKGROUND_TRANSPARENT"}),
        (divider, "divider", {}), (text, "markdown", {"code": code, "width": 4, "height": 50})]
    assert all(layout[one["id"]]["meta"] == one["meta"] for one in answer["components"])
    assert layout["TAB-a"]["children"] == ["ROW-a", header, divider]
    assert layout[layout["TAB-b"]["children"][1]]["children"] == [text]
    call(boards, TEXTS, board, remove=[text])
    assert boards.layout(board)["TAB-b"]["children"] == ["ROW-b"]


def test_a_dry_run_saves_nothing_and_gives_no_new_id(boards, board):
    before = boards.state(board)
    tabs = call(boards, LAYOUT, board, operations=[{"op": "add_tab", "name": "New"}],
                dry_run=True).value
    texts = call(boards, TEXTS, board, add=[{"component_type": "divider"}], dry_run=True).value

    assert tabs["added_tab_ids"] == texts["added_component_ids"] == []
    assert texts["components"][-1] == {"id": None, "component_type": "divider", "meta": {}}
    assert tabs["changes"] and texts["changes"] and boards.state(board) == before


@pytest.mark.parametrize("operation, error", [
    ({"op": "move", "component": 3, "to": "ROW-a"}, "16 wide, and there is room for 12"),
    ({"op": "move", "component": 9, "to": "Sales"}, "Chart 9 is not on the dashboard"),
    ({"op": "move", "component": "HEADER_ID", "to": "Sales"}, "No component has the ID"),
    ({"op": "move", "component": 1, "to": "Nowhere"}, "The tabs are"),
    ({"op": "move", "component": 1, "to": "CHART-3"}, "A CHART cannot go in a CHART"),
    ({"op": "move", "component": 1, "beside": 3, "position": 0}, "move takes component"),
    ({"op": "move", "component": 1}, "move takes component"),
    ({"op": "resize", "component": 1, "width": 5}, "operations[1] (resize) failed"),
    ({"op": "remove_tab", "tab": "Sales", "to": "Sales"}, "inside itself"),
    ({"op": "add_tab", "name": "A", "width": 3}, "add_tab takes name"),
    ({"op": "rename_tab", "tab": "Sales"}, "rename_tab takes tab and name"),
])
def test_a_bad_operation_stops_them_all(boards, board, operation, error):
    before = boards.state(board)

    assert error in call(boards, LAYOUT, board,
                         operations=[{"op": "add_tab", "name": "New"}, operation]).error
    assert boards.state(board) == before


@pytest.mark.parametrize("sent, error", [
    ({}, "at least one item"),
    ({"remove": ["CHART-1"]}, "No markdown, header or divider"),
    ({"remove": ["HEADER_ID"]}, "No markdown, header or divider"),
    ({"remove": ["HEADER-a"], "update": [{"id": "HEADER-a", "text": "A"}]}, "more than once"),
    ({"update": [{"id": "HEADER-a", "code": "A"}]}, "A header has no code"),
    ({"update": [{"id": "HEADER-a"}]}, "no field to change"),
    ({"update": [{"id": "MARKDOWN-a", "width": 5}]}, "13 wide"),
    ({"remove": ["HEADER-a"], "add": [{"component_type": "markdown"}]}, "A markdown needs code"),
    ({"add": [{"component_type": "markdown", "code": "\0"}]}, "NUL"),
    ({"add": [{"component_type": "divider", "target_tab": "Nowhere"}]}, "The tabs are"),
])
def test_a_bad_text_stops_them_all(boards, board, sent, error):
    before = boards.state(board)

    assert error in call(boards, TEXTS, board, **sent).error
    assert boards.state(board) == before


@pytest.mark.parametrize("tool, sent", [
    (LAYOUT, {"operations": [{"op": "remove_tab", "tab": "Nowhere"}]}),
    (TEXTS, {"add": [{"component_type": "divider", "target_tab": "Nowhere"}]})])
def test_one_who_is_no_editor_learns_no_name(boards, board, tool, sent):
    error = boards.daemon.client("dana").call(tool, request={"dashboard_id": board, **sent}).error

    assert "Sales" not in error and "Nowhere" not in error


def test_a_chart_is_moved_by_its_name_and_back_without_a_trace(boards, board):
    layout = boards.layout(board)
    for chart, name in (1, "Twin"), (2, "Single"), (3, "Twin"):
        layout[f"CHART-{chart}"]["meta"]["sliceNameOverride"] = name
    boards.sql("UPDATE dashboards SET position_json = %s WHERE id = %s", json.dumps(layout), board)
    for tab in "TAB-b", "TAB-a":
        answer = arrange(boards, board, {"op": "move", "component": "Single", "to": tab})
        assert tab in boards.layout(board)["CHART-2"]["parents"]
        assert "InScope" not in json.dumps(answer["changes"])

    assert boards.filters(board)[FILTER]["scope"] == {"rootPath": ["TAB-a"], "excluded": []}
    assert "Several charts are named" in call(boards, LAYOUT, board, operations=[
        {"op": "resize", "component": "Twin", "height": 9}]).error


@pytest.mark.parametrize("operation", [{"op": "add_tab"}, {"op": "rename_tab", "tab": "TAB-b"}])
def test_a_tab_named_like_another_gets_a_warning(boards, board, operation):
    [warning] = arrange(boards, board, operation | {"name": "sales"})["warnings"]
    assert 'Another tab has the name "sales"' in warning
