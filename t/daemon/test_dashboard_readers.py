"""get_dashboard_layout and get_dashboard_datasets."""

import json

import pytest

from support import FIXTURES
from support.boards import EMMA, Boards, tree
from support.tokens import mint

PAYROLL = 15


@pytest.fixture
def boards(metadata):
    with metadata.session() as cursor:
        yield Boards(metadata, cursor)


def show(boards, board, *charts):
    boards.sql("INSERT INTO dashboard_slices (dashboard_id, slice_id) SELECT %s, unnest(%s)",
               board, list(charts))


def layout_of(client, identifier=None, **request):
    return client.call("get_dashboard_layout", request={"identifier": identifier, **request})


def datasets_of(client, identifier):
    return client.call("get_dashboard_datasets", request={"identifier": identifier})


def test_a_layout_is_read_in_the_order_of_the_page(boards, serve_shared):
    saved = tree(("ROOT_ID", "TABS-1"), ("TABS-1", "TAB-a", "TAB-b"),
                 ("TAB-a", "TABS-2", "ROW-2"), ("TABS-2", "TAB-in"), ("TAB-in", "ROW-1"),
                 ("ROW-1", "CHART-2", "MARKDOWN-1"), ("ROW-2", "CHART-1"), ("TAB-b", "HEADER-1"))
    for key, meta in {"TAB-a": {"text": "A"}, "TAB-in": {"text": "In"}, "TAB-b": {"text": "B"},
                      "MARKDOWN-1": {"code": "# Hi"}, "HEADER-1": {"text": "Later"},
                      "CHART-1": {"chartId": 1, "sliceName": "Stale"},
                      "CHART-2": {"chartId": 2, "sliceNameOverride": "Own", "width": 8,
                                  "height": 30}}.items():
        saved[key]["meta"] = meta
    board = boards.new(position_json=json.dumps(saved))
    show(boards, board, 2, 3)
    [(name,)] = boards.sql("SELECT slice_name FROM slices WHERE id = 1")

    found = layout_of(serve_shared().client("alice"), board).value
    assert (found["id"], found["has_layout"], found["unplaced_chart_ids"]) == (board, True, [3])
    assert [tuple(tab.values()) for tab in found["tabs"]] == [
        ("TAB-a", "A", None, [2, 1], ["TABS-2", "ROW-2"]),
        ("TAB-in", "In", "TAB-a", [2], ["ROW-1"]), ("TAB-b", "B", None, [], ["HEADER-1"])]
    assert found["charts"] == [
        {"chart_id": 2, "slice_name": "Own", "tab_id": "TAB-in", "tab_path": ["A", "In"],
         "width": 8, "height": 30, "component_id": "CHART-2"},
        {"chart_id": 1, "slice_name": name, "tab_id": "TAB-a", "tab_path": ["A"],
         "width": None, "height": None, "component_id": "CHART-1"}]
    assert [one["id"] for one in found["components"]] == [
        "ROOT_ID", "TABS-1", "TABS-2", "ROW-1", "MARKDOWN-1", "ROW-2", "HEADER-1"]
    assert found["components"][3:5] == [
        {"id": "ROW-1", "component_type": "row", "children": ["CHART-2", "MARKDOWN-1"]},
        {"id": "MARKDOWN-1", "component_type": "markdown", "meta": {"code": "# Hi"}}]


def test_one_part_is_read_alone_and_a_missing_chart_is_flagged(boards, serve_shared):
    saved = tree(("ROOT_ID", "TABS-1"), ("TABS-1", "TAB-a", "TAB-b"), ("TAB-a", "HEADER-1"),
                 ("TAB-b", "ROW-1"), ("ROW-1", "CHART-1", "CHART-9999"))
    saved["TAB-b"]["meta"] = {"text": "Detail"}
    board, alice = boards.new(position_json=json.dumps(saved)), serve_shared().client("alice")
    for name in "TAB-b", "detail":
        found = layout_of(alice, board, component=name).value
        assert [(tab["id"], tab["chart_ids"]) for tab in found["tabs"]] == [("TAB-b", [1])]
        assert [one["id"] for one in found["components"]] == ["ROW-1"]
        assert [one.get("is_missing") for one in found["charts"]] == [None, True]
    found = layout_of(alice, board, component=1).value
    assert [(one["chart_id"], one["tab_path"]) for one in found["charts"]] == [(1, ["Detail"])]
    assert found["tabs"] == found["components"] == []
    found = layout_of(alice, board, component="TAB-a").value
    assert found["charts"] == found["unplaced_chart_ids"] == []
    assert "no such component" in layout_of(alice, board, component="ROW-2").error
    assert "offset" in layout_of(alice, board, component="ROW-1", offset=1).error


def test_long_texts_are_read_back_whole(boards, serve_shared):
    texts = {"MARKDOWN-1": "a" * 45000, "MARKDOWN-2": "".join(f'é"{n}📈' for n in range(7000))}
    saved = tree(("ROOT_ID", "GRID_ID"), ("GRID_ID", "ROW-1"), ("ROW-1", *texts))
    for key, code in texts.items():
        saved[key]["meta"] = {"code": code}
    board, alice = boards.new(position_json=json.dumps(saved)), serve_shared().client("alice")
    assert "`component`" in " ".join(layout_of(alice, board).value["_truncation_notes"])
    for key, code in texts.items():
        pieces, offset = [], 0
        while offset is not None:
            found = layout_of(alice, board, component=key, offset=offset).value
            pieces.append(found["components"][0]["meta"]["code"])
            offset = found["next_offset"]
            assert ("_response_truncated" in found) == (offset is not None)
        assert "".join(pieces) == code and (len(pieces) == 1) == (key == "MARKDOWN-1")
    for offset in -1, 45001:
        assert "offset" in layout_of(alice, board, component="MARKDOWN-1", offset=offset).error


@pytest.mark.parametrize("saved, has_layout", [
    (None, False), ("{", False), ("[]", False),
    (json.dumps(tree(("ROOT_ID", "GRID_ID"), ("GRID_ID", "ROOT_ID", "GRID_ID"))), True)])
def test_a_broken_layout_places_no_chart(boards, serve_shared, saved, has_layout):
    found = layout_of(serve_shared().client("alice"), boards.new(position_json=saved)).value
    assert (found["has_layout"], found["charts"], found["unplaced_chart_ids"]) == (
        has_layout, [], [1])


def test_a_permalink_gives_the_state_that_get_dashboard_info_gives(daemon):
    key = json.loads((FIXTURES / "superset-4.1" / "permalinks.json").read_text())["region"]["key"]
    for user in "alice", "emma":
        found = layout_of(daemon.client(user), permalink_key=key).value
        info = daemon.client(user).dashboard(None, permalink_key=key).value
        assert found["is_permalink_state"] and found["charts"]
        for field in "id", "uuid", "dashboard_title", "permalink_key", "filter_state":
            assert found[field] == info[field]


def test_a_hidden_dashboard_is_not_found(daemon):
    for read in layout_of, datasets_of:
        assert read(daemon.client("alice"), "executive").error_type == "not_found"


def test_datasets_are_described_as_get_dataset_info_has_them(daemon):
    alice = daemon.client("alice")
    used = [chart["datasource_id"] for chart in alice.dashboard("sales").value["charts"]]
    found = datasets_of(alice, "sales").value
    assert [one["id"] for one in found["datasets"]] == sorted(set(used))
    assert (found["dataset_count"], found["inaccessible_dataset_count"]) == (len(set(used)), 0)
    for one in found["datasets"]:
        info = alice.call("get_dataset_info", request={
            "identifier": one["id"], "column_fields": ["verbose_name", "type", "is_dttm"]}).value
        assert one["columns"] == info["columns"] and one["chart_count"] == used.count(one["id"])
        assert one["total_metric_count"] == len(one["metrics"]) == len(info["metrics"])
        assert one["database"] == {"id": info["database_id"], "name": info["database_name"],
                                   "backend": "postgresql"}


def test_a_closed_dataset_is_only_counted_and_long_lists_are_cut(boards, serve_shared):
    board = boards.new(EMMA)
    show(boards, board, PAYROLL)
    boards.sql("INSERT INTO table_columns (id, table_id, column_name, uuid) SELECT 9000 + g, 1,"
               " 'c' || g, gen_random_uuid() FROM generate_series(1, 100) g")
    emma = serve_shared().client("emma")
    assert datasets_of(emma, board).error_type == "DataModelMetadataRestricted"
    boards.sql("INSERT INTO ab_permission_view_role SELECT 90000, pv.id, (SELECT min(role_id)"
               " FROM ab_user_role WHERE user_id = %s) FROM ab_permission_view pv"
               " JOIN ab_permission p ON p.id = permission_id JOIN ab_view_menu v"
               " ON v.id = view_menu_id WHERE (p.name, v.name) = ('can_write', 'Dataset')", EMMA)
    result = datasets_of(emma, board)
    [orders] = result.value["datasets"]
    assert result.value["inaccessible_dataset_count"] == 1 and "employees" not in result.text
    assert len(orders["columns"]) == 100 < orders["total_column_count"]
    assert orders["columns_truncated"] and not orders["metrics_truncated"]


def test_a_token_for_dashboards_alone_reads_no_dataset(daemon):
    client = daemon.client_with(mint("admin", scope="superset:dashboard:read"))
    assert client.request("tools/call", name="get_dashboard_datasets",
                          arguments={"request": {"identifier": 1}}).status == 403
