"""Adding a chart to a dashboard, taking one off, and copying a dashboard, on every schema."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from support.boards import (ALICE, DANA, EXECUTIVES, SAM, Boards, grant_what_check_asks, layout,
                            select, tree)
from support.facetd import Daemon, write_config
from support.releases import add_subjects
from support.stored_tokens import migrate

ADD, REMOVE = "add_chart_to_existing_dashboard", "remove_chart_from_dashboard"
COPY, FILTERS = "duplicate_dashboard", "native_filter_configuration"
TABS = tree(("ROOT_ID", "TABS-1"), ("TABS-1", "TAB-a", "TAB-b"), ("TAB-a", "ROW-1"),
            ("ROW-1", "CHART-1"))
TABS["TAB-b"]["meta"] = {"text": "📈 Trends"}

only_4_1 = pytest.mark.parametrize("boards", ["4.1"], indirect=True)
with_owners = pytest.mark.parametrize("boards", ["4.1", "6.1"], indirect=True)


@pytest.fixture(scope="module")
def sites(cluster, tmp_path_factory):
    with ExitStack() as stack:
        made = {}
        for schema in "4.1", "6.1", "subjects":
            database = cluster.metadata("next" if schema == "subjects" else schema)
            if schema == "subjects":
                add_subjects(database)
            config = write_config(tmp_path_factory.mktemp("facetd"), database,
                                  superset={"features": "DASHBOARD_RBAC TAGGING_SYSTEM"})
            grant_what_check_asks(database, config)
            migrate(config)
            made[schema] = Boards(database, stack.enter_context(database.session()))
            made[schema].daemon = stack.enter_context(Daemon(config))
        yield made


@pytest.fixture(params=["4.1", "6.1", "subjects"])
def boards(request, sites):
    return sites[request.param]


def call(boards, tool, board, user="alice", **request):
    return boards.daemon.client(user).call(tool, request={"dashboard_id": board, **request})


def counts(boards):
    return boards.sql("SELECT (SELECT count(*) FROM dashboards), (SELECT count(*) FROM slices)")


def refused(boards, tool, board, user="alice", **request):
    before = boards.state(board), counts(boards)
    error = json.loads(call(boards, tool, board, user, **request).error)
    assert (boards.state(board), counts(boards)) == before and error["dashboard"] is None
    return error


def link(boards, board, chart):
    boards.sql("INSERT INTO dashboard_slices (dashboard_id, slice_id) VALUES (%s, %s)",
               board, chart)


def placed(boards, board):
    return sorted(node["meta"]["chartId"] for node in boards.layout(board).values()
                  if isinstance(node, dict) and node["type"] == "CHART")


def closed_to_dana(boards):
    """A chart and its dataset.  She reads only `orders`."""
    return boards.sql("SELECT id, datasource_id FROM slices WHERE datasource_id <> 1"
                      " ORDER BY id LIMIT 1")[0]


def mentions(one, other):
    """Settings that name two charts in every place where Superset keeps a chart's ID."""
    return {
        FILTERS: [select("region", "region", chartsInScope=[one],
                         scope={"rootPath": ["ROOT_ID"], "excluded": [other]})],
        "chart_configuration": {str(other): {"id": other, "crossFilters": {
            "scope": {"rootPath": ["ROOT_ID"], "excluded": [other]}, "chartsInScope": [one]}}},
        "global_chart_configuration": {"scope": {"rootPath": ["ROOT_ID"], "excluded": [other]},
                                       "chartsInScope": [one]},
        "expanded_slices": {str(other): True}, "timed_refresh_immune_slices": [one, other],
        "filter_scopes": {str(other): {"region": {"scope": ["ROOT_ID"], "immune": [one]}}},
        "default_filters": f'{{"{other}":{{"region":["Africa"]}}}}'}


def of_two_charts(boards, **fields):
    board = boards.new(position_json=json.dumps(layout(1, 2)),
                       json_metadata=json.dumps(mentions(1, 2)), **fields)
    link(boards, board, 2)
    return board


def test_a_chart_is_added_in_a_last_row_and_joins_the_filters_of_its_tab(boards):
    board = boards.new(position_json=json.dumps(TABS), json_metadata=json.dumps({FILTERS: [
        select(tab, "region", scope={"rootPath": [tab], "excluded": []}, chartsInScope=charts)
        for tab, charts in [("TAB-a", [1]), ("TAB-b", [])]]}))
    answer = call(boards, ADD, board, chart_id=2, target_tab=" trends").value
    saved, row = boards.layout(board), answer["position"]["row_key"]
    [column] = saved[row]["children"]
    [(name, uuid)] = boards.sql("SELECT slice_name, uuid::text FROM slices WHERE id = 2")
    assert answer["position"] == {"row": 0, "row_key": row, "chart_key": "CHART-2"}
    assert saved["CHART-2"]["parents"] == ["ROOT_ID", "TABS-1", "TAB-b", row, column]
    assert saved["CHART-2"]["meta"] == {"chartId": 2, "sliceName": name, "uuid": uuid,
                                        "width": 12, "height": 50}
    assert boards.charts(board) == [1, 2] and answer["dashboard"]["chart_count"] == 2
    assert [one["chartsInScope"] for one in boards.filters(board).values()] == [[1], [2]]


def test_only_an_editor_who_reads_the_data_adds_a_chart(boards):
    board, (closed, _) = boards.new(DANA), closed_to_dana(boards)
    assert refused(boards, ADD, board, chart_id=2)["permission_denied"]
    assert refused(boards, REMOVE, board, chart_id=1)["permission_denied"]
    for chart in closed, 999999, -1, 2 ** 40:
        assert refused(boards, ADD, board, "dana", chart_id=chart)["error"] == (
            f"Chart {chart} was not found among those whose data this user may read."
            " Send its ID or URL; `search` finds them from any words.")
    assert "already" in refused(boards, ADD, board, "dana", chart_id=1)["error"]


@only_4_1
def test_an_unknown_tab_lists_the_others(boards):
    board = boards.new(position_json=json.dumps(TABS))
    assert "TAB-b" in refused(boards, ADD, board, chart_id=2, target_tab="Costs")["error"]


@only_4_1
@pytest.mark.parametrize("column, text", [
    ("position_json", "{"), ("position_json", "[]"), ("position_json", '{"ROOT_ID": 1}'),
    ("json_metadata", "{")])
def test_what_cannot_be_read_is_never_overwritten(boards, column, text):
    board = boards.new(**{column: text})
    for tool, request in (ADD, {"chart_id": 2}), (REMOVE, {"chart_id": 1}), (COPY, {"title": "A"}):
        assert not refused(boards, tool, board, **request)["permission_denied"]


@only_4_1
@pytest.mark.parametrize("saved", [None, "", "{}", json.dumps(layout(1))])
def test_a_chart_without_a_place_is_kept_and_can_be_removed(boards, saved):
    for tool, chart, left in (ADD, 2, [1, 2, 3]), (REMOVE, 3, [1]):
        link(boards, board := boards.new(position_json=saved), 3)
        call(boards, tool, board, chart_id=chart).value
        assert boards.charts(board) == placed(boards, board) == left


@only_4_1
def test_a_place_without_its_chart_links_nothing(boards):
    closed, _ = closed_to_dana(boards)
    board = boards.new(DANA, position_json=json.dumps(layout(1, closed, 999999)))
    call(boards, ADD, board, "dana", chart_id=2).value
    assert boards.charts(board) == [1, 2] and placed(boards, board) == [1, 2, closed, 999999]
    assert boards.charts(call(boards, COPY, board, "dana", title="A").value["dashboard"]["id"]
                         ) == [1, 2]
    call(boards, REMOVE, board, "dana", chart_id=999999).value
    call(boards, ADD, board, "admin", chart_id=closed).value
    assert boards.charts(board) == placed(boards, board) == [1, 2, closed]


@only_4_1
def test_a_chart_that_comes_back_does_not_bring_the_filters_of_its_old_tab(boards):
    stale = TABS | tree(("ROW-1", "CHART-1", "CHART-2"))
    scope = {"rootPath": ["TAB-a"], "excluded": []}
    board = boards.new(position_json=json.dumps(stale),
                       json_metadata=json.dumps({FILTERS: [select("a", "region", scope=scope)]}))
    call(boards, ADD, board, chart_id=2, target_tab="TAB-b").value
    assert boards.charts(board) == [1, 2]
    assert boards.filters(board)["NATIVE_FILTER-a"]["scope"] == scope


def test_a_removed_chart_is_mentioned_no_more(boards):
    board = of_two_charts(boards)
    assert call(boards, REMOVE, board, chart_id=2).value["removed_layout_keys"] == ["CHART-2"]
    assert boards.charts(board) == placed(boards, board) == [1]
    assert "2" not in boards.row(board)["json_metadata"]
    assert boards.settings(board)["timed_refresh_immune_slices"] == [1]
    assert "not on" in refused(boards, REMOVE, board, chart_id=2)["error"]
    assert call(boards, REMOVE, board, chart_id=1).value["removed_layout_keys"] == [
        "CHART-1", "ROW-1"]
    assert boards.charts(board) == [] and boards.sql("SELECT id FROM slices WHERE id = 2")


@only_4_1
def test_charts_added_at_once_are_all_kept(boards):
    board = boards.new()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda chart: call(boards, ADD, board, chart_id=chart).value, range(2, 6)))
    assert boards.charts(board) == placed(boards, board) == [1, 2, 3, 4, 5]


def test_a_copy_is_a_draft_of_the_caller_alone(boards):
    board = of_two_charts(boards, css="a {}", slug="original", certified_by="Finance")
    for tool, request in [("owners", {"add_owner_ids": [SAM]}),
                          ("roles", {"add_role_ids": [EXECUTIVES]})]:
        boards.daemon.client("alice").call(
            f"manage_dashboard_{tool}", request={"identifier": board, **request}).value
    boards.sql("INSERT INTO embedded_dashboards (uuid, dashboard_id)"
               " VALUES (gen_random_uuid(), %s)", board)
    before = boards.state(board)
    answer = call(boards, COPY, "original", title="Copy").value
    copy = answer["dashboard"]["id"]
    row = boards.row(copy)
    assert boards.state(board) == before and not answer["duplicated_slices"]
    assert answer["dashboard_url"].endswith(f"/{copy}/")
    assert [row[key] for key in ("dashboard_title", "css", "published", "slug", "certified_by",
                                 "created_by_fk")] == ["Copy", "a {}", False, None, None, ALICE]
    assert (boards.owners(copy), boards.roles(copy), answer["dashboard"]["embedded_uuid"]) == (
        [ALICE], [], None)
    assert boards.charts(copy) == placed(boards, copy) == [1, 2]
    assert boards.settings(copy) == mentions(1, 2)
    assert boards.tags(copy) == [f"{'editor' if boards.subjects else 'owner'}:{ALICE}",
                                 "type:dashboard"]


@with_owners
def test_copied_charts_take_the_place_of_the_originals_everywhere(boards):
    boards.sql("UPDATE slices SET description = 'Net', cache_timeout = 60,"
               " params = (params::jsonb || '{\"slice_id\": 2}')::text WHERE id = 2")
    answer = call(boards, COPY, of_two_charts(boards), title="Copy", duplicate_slices=True).value
    copy = answer["dashboard"]["id"]
    clones = [boards.layout(copy)[key]["meta"] for key in ("CHART-1", "CHART-2")]
    ids = [meta["chartId"] for meta in clones]
    assert answer["duplicated_slices"] and boards.charts(copy) == sorted(ids) and min(ids) > 2
    assert boards.settings(copy) == mentions(*ids)
    same = ("SELECT slice_name, viz_type, datasource_id, perm, description, cache_timeout,"
            " params::jsonb - %s FROM slices WHERE id = %s")
    for original, meta in zip([1, 2], clones):
        assert boards.sql(same, [], meta["chartId"]) == boards.sql(
            same, ["slice_id", "dashboards"], original)
        assert boards.sql("SELECT uuid::text, user_id FROM slices s JOIN slice_user ON slice_id ="
                          " s.id WHERE s.id = %s", meta["chartId"]) == [(meta["uuid"], ALICE)]


@pytest.mark.parametrize("clones", [False, True])
def test_a_copy_needs_ones_own_access_to_every_dataset(boards, clones):
    chart, dataset = closed_to_dana(boards)
    by_chart = boards.new(DANA)
    link(boards, by_chart, chart)
    [(name,)] = boards.sql("SELECT slice_name FROM slices WHERE id = %s", chart)
    for board in by_chart, *(
            boards.new(DANA, json_metadata=json.dumps({key: [select("closed", "name", dataset)]}))
            for key in (FILTERS, "chart_customization_config")):
        error = refused(boards, COPY, board, "dana", title="Mine", duplicate_slices=clones)
        assert error["permission_denied"] and "own access" in error["error"]
        assert error["error"].endswith(
            f'for chart {chart} ("{name}").' if board == by_chart else
            'for filter NATIVE_FILTER-closed ("closed").')


@only_4_1
def test_a_copy_warns_of_the_placeholder_that_it_leaves_out(boards):
    board = boards.new(position_json=json.dumps(layout(1, 9999)))
    answer = call(boards, COPY, board, title="Copy").value
    [warning] = answer["warnings"]
    assert "Chart 9999" in warning and placed(boards, answer["dashboard"]["id"]) == [1]


@only_4_1
def test_a_text_that_was_cut_in_a_reply_is_not_saved(boards):
    board, tool = boards.new(), "manage_dashboard_markdown"
    long = {"component_type": "markdown", "code": "é" * 45000}
    [text] = call(boards, tool, board, add=[long]).value["added_component_ids"]
    found = call(boards, "get_dashboard_layout", board).value
    [cut] = [one["meta"]["code"] for one in found["components"] if one["id"] == text]
    assert "was cut" in call(boards, tool, board, update=[{"id": text, "code": cut + "!"}]).error
    assert boards.layout(board)[text]["meta"]["code"] == long["code"]


@only_4_1
def test_a_reply_counts_charts_and_filters_and_lists_none(boards):
    board = boards.new(json_metadata=json.dumps({FILTERS: [select("region", "region")]}))
    for tool, request, charts in [(ADD, {"chart_id": 2}, 2), (COPY, {"title": "Copy"}, 2),
                                  (REMOVE, {"chart_id": 2}, 1)]:
        said = call(boards, tool, board, **request).value["dashboard"]
        assert (said["chart_count"], said["filter_count"]) == (charts, 1)
        assert not any(isinstance(value, (list, dict)) for value in said.values())


@only_4_1
def test_a_reader_of_all_data_copies_the_legacy_dashboard(boards):
    board = boards.copy("legacy")
    copy = call(boards, COPY, board, title="Copy").value["dashboard"]["id"]
    assert boards.filters(copy).keys() == boards.filters(board).keys()


@only_4_1
def test_a_reader_of_all_data_copies_a_filter_whose_dataset_is_gone(boards):
    filters = [select("gone", "name", 999999)]
    board = boards.new(ALICE, json_metadata=json.dumps({FILTERS: filters}))
    copy = call(boards, COPY, board, title="Copy").value["dashboard"]["id"]
    assert boards.settings(copy)[FILTERS][0]["targets"] == filters[0]["targets"]


@with_owners
def test_under_dashboard_roles_only_an_owner_copies(boards):
    assert refused(boards, COPY, boards.new(SAM), title="Mine")["permission_denied"]


@only_4_1
def test_without_dashboard_roles_a_viewer_copies(boards, tmp_path):
    with Daemon(write_config(tmp_path, boards.metadata,
                             superset={"features": "TAGGING_SYSTEM"})) as daemon:
        answer = daemon.client("dana").call(
            COPY, request={"dashboard_id": boards.new(SAM), "title": "Mine"}).value
    assert boards.owners(answer["dashboard"]["id"]) == [DANA]


@only_4_1
@pytest.mark.parametrize("layout", [None, "null"])
def test_a_layout_that_places_none_of_its_charts_is_not_copied(boards, layout):
    board = boards.new(position_json=layout)
    assert "none of its charts" in refused(boards, COPY, board, title="Copy")["error"]


@with_owners
def test_one_undo_takes_back_a_copy_with_its_charts(boards):
    board = of_two_charts(boards)
    before = counts(boards)
    change = call(boards, COPY, board, title="Copy", duplicate_slices=True).value["change_id"]
    boards.daemon.client("alice").call("undo_change", request={"change_id": change}).value
    assert counts(boards) == before


def test_a_dry_run_of_a_copy_leaves_nothing(boards):
    board = of_two_charts(boards)
    before = counts(boards)
    answer = call(boards, COPY, board, title="Copy", duplicate_slices=True, dry_run=True).value
    assert counts(boards) == before and answer["changes"]
    assert (answer["dashboard"], answer["dashboard_url"]) == (None, None)


@only_4_1
def test_a_version_history_is_not_bypassed_by_a_new_dashboard(boards):
    board = boards.new()
    boards.sql("CREATE TABLE dashboards_version ()")
    try:
        assert "only Superset" in refused(boards, COPY, board, title="Copy")["error"]
    finally:
        boards.sql("DROP TABLE dashboards_version")
