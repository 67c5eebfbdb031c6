"""The real Superset shows what facetd saved in a dashboard, and enforces it."""

import json

import pytest

from support.boards import (ALICE, DANA, EXECUTIVES, Boards, grant_what_check_asks, layout,
                            select)
from support.charts import PIE
from support.facetd import Daemon, write_config
from support.stored_tokens import migrate


@pytest.fixture(scope="module")
def boards(site, neighbour):
    grant_what_check_asks(site, neighbour.config)
    with site.session() as cursor:
        made = Boards(site, cursor)
        [(last,)] = made.sql("SELECT max(id) FROM dashboards")
        [(last_chart,)] = made.sql("SELECT max(id) FROM slices")
        yield made
        made.sql("DELETE FROM slices WHERE id > %s", last_chart)
        made.sql("DELETE FROM dashboards WHERE id > %s", last)


@pytest.fixture(scope="module")
def custom(site, superset, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), site,
                             superset={"url": superset.url, "hooks": "custom"})) as running:
        yield running


def call(daemon, user, tool, board, **request):
    return daemon.client(user).call(tool, request={"identifier": board, **request})


def shown(browser, user, board):
    """None if Superset keeps the dashboard from this user."""
    status, reply = browser.ask(user, "GET", f"dashboard/{board}")
    assert status in (200, 403, 404), reply
    return reply.get("result")


def may_edit(browser, user, board):
    status, reply = browser.ask(user, "PUT", f"dashboard/{board}", {"css": f"/* {user} */"})
    assert status in (200, 403, 404), reply
    return status == 200


def test_an_update_is_shown_and_superset_can_save_it_again(boards, neighbour, browser):
    board, (tag, name) = boards.new(), boards.new_tag()
    assert shown(browser, "devon", board)
    call(neighbour, "alice", "update_dashboard", board, title="Über <b>all</b>", slug="by facetd",
         published=False, css="a {}", position_json=layout(1, 2), refresh_frequency=60,
         tags=[tag]).value
    saved = shown(browser, "alice", "by-facetd")
    assert (saved["id"], saved["dashboard_title"], saved["css"]) == (board, "Über all", "a {}")
    assert sorted(saved["charts"]) == ["Revenue by Region", "Total Revenue"]
    assert json.loads(saved["json_metadata"]) == {"refresh_frequency": 60}
    assert saved["changed_by"]["id"] == ALICE and [one["name"] for one in saved["tags"]] == [name]
    assert not shown(browser, "devon", board)
    again = {key: saved[key] for key in ("json_metadata", "position_json", "slug")}
    assert browser.ask("alice", "PUT", f"dashboard/{board}", again)[0] == 200
    status, data = browser.ask("alice", "GET", f"chart/{boards.charts(board)[1]}/data/")
    assert status == 200 and data["result"][0]["data"]


def test_a_handover_moves_the_right_to_edit(boards, neighbour, browser):
    board = boards.new()
    assert may_edit(browser, "alice", board) and not may_edit(browser, "dana", board)
    call(neighbour, "admin", "manage_dashboard_owners", board,
         add_owner_ids=[DANA], remove_owner_ids=[ALICE]).value
    assert [one["id"] for one in shown(browser, "dana", board)["owners"]] == [DANA]
    assert may_edit(browser, "dana", board) and not may_edit(browser, "alice", board)


def test_roles_decide_who_opens_it(boards, neighbour, browser):
    board = boards.new()
    call(neighbour, "alice", "manage_dashboard_roles", board, add_role_ids=[EXECUTIVES]).value
    assert [one["id"] for one in shown(browser, "victor", board)["roles"]] == [EXECUTIVES]
    assert not shown(browser, "devon", board)
    call(neighbour, "alice", "manage_dashboard_roles", board, remove_role_ids=[EXECUTIVES]).value
    assert shown(browser, "devon", board) and not shown(browser, "victor", board)


@pytest.mark.parametrize("route", ["neighbour", "custom"])
def test_certification_is_shown(request, boards, browser, route):
    board = boards.new(certification_details="Old")
    answer = call(request.getfixturevalue(route), "alice", "manage_dashboard_certification", board,
                  certified_by="Finance", certification_details="").value
    for said in answer, shown(browser, "devon", board):
        assert (said["certified_by"], said["certification_details"]) == ("Finance", None)


def test_with_custom_hooks_superset_judges_and_saves(boards, custom):
    board, (tag, name) = boards.new(json_metadata='{"unknown": 1.10}'), boards.new_tag()
    before = boards.state(board)
    denied = call(custom, "devon", "update_dashboard", board, title="After")
    assert json.loads(denied.error)["permission_denied"]
    assert call(custom, "alice", "update_dashboard", board, slug="sales").error_type == (
        "InvalidRequest")
    assert boards.state(board) == before
    answer = call(custom, "alice", "update_dashboard", board, title="After", tags=[tag], css="",
                  position_json=layout(1)).value
    row = boards.row(board)
    assert answer["dashboard"]["dashboard_title"] == row["dashboard_title"] == "After"
    assert (row["json_metadata"], row["changed_by_fk"]) == ('{"unknown": 1.10}', ALICE)
    assert boards.tags(board) == [name]


def test_with_custom_hooks_superset_links_and_copies_charts(boards, custom):
    def edit(tool, board, **request):
        return custom.client("dana").call(tool, request={"dashboard_id": board, **request})

    boxes = {"1": {"region": {"scope": ["ROOT_ID"], "immune": [1]}}}
    board = boards.new(DANA, json_metadata=json.dumps({
        "cross_filters_enabled": False, "refresh_frequency": 60, "filter_scopes": boxes}))
    [(closed,)] = boards.sql("SELECT min(id) FROM slices WHERE datasource_id <> 1")
    assert "not found" in edit("add_chart_to_existing_dashboard", board, chart_id=closed).error
    boards.sql("INSERT INTO dashboard_slices (dashboard_id, slice_id) VALUES (%s, 3)", board)
    call(custom, "dana", "update_dashboard", board, json_metadata_overrides={
        "native_filter_configuration": [
            select("region", "region", scope={"rootPath": ["ROOT_ID"], "excluded": [1]},
                   defaultDataMask={"filterState": {"value": ["Africa"]}})]}).value
    edit("add_chart_to_existing_dashboard", board, chart_id=2).value
    assert boards.charts(board) == [1, 2, 3]
    edit("remove_chart_from_dashboard", board, chart_id=3).value
    saved = boards.settings(board)
    assert boards.charts(board) == [1, 2] and "positions" not in saved
    assert [saved[key] for key in ("cross_filters_enabled", "refresh_frequency", "filter_scopes")
            ] == [False, 60, boxes]

    shared = edit("duplicate_dashboard", board, title="Shared").value["dashboard"]["id"]
    assert (boards.charts(shared), boards.owners(shared)) == ([1, 2], [DANA])
    assert (boards.settings(shared), boards.layout(shared)) == (saved, boards.layout(board))
    own = edit("duplicate_dashboard", board, title="Own", duplicate_slices=True).value["dashboard"]
    first = boards.layout(own["id"])["CHART-1"]["meta"]["chartId"]
    assert boards.charts(own["id"]) == [first, first + 1] and first > closed
    assert boards.filters(own["id"])["NATIVE_FILTER-region"]["scope"]["excluded"] == [
        first, first + 1]


@pytest.fixture
def history(site, boards, custom):
    site.make_role(access="write")
    migrate(custom.config)
    yield
    boards.sql("DROP SCHEMA facetd CASCADE")


def test_with_custom_hooks_superset_saves_an_undo(boards, custom, history):
    def save(tool, **request):
        return custom.client("alice").call(tool, request=request).value

    def stored(chart):
        return boards.sql("SELECT slice_name, params, query_context FROM slices WHERE id = %s",
                          chart)

    chart = save("generate_chart", dataset_id=1, config=PIE, save_chart=True)["chart"]["id"]
    before = stored(chart)
    edit = save("update_chart", identifier=chart, chart_name="Renamed", time_range="2024",
                generate_preview=False)
    assert stored(chart) != before
    save("undo_change", change_id=edit["change_id"])
    assert stored(chart) == before

    board = boards.new(json_metadata='{"cross_filters_enabled": false}')
    placing = save("add_chart_to_existing_dashboard", dashboard_id=board, chart_id=chart)
    first, second = (save("manage_native_filters", dashboard_id=board,
                          add=[{"filter_type": "filter_time", "name": name}]) for name in "ab")
    save("undo_change", change_id=first["change_id"])
    removal = save("undo_change", change_id=placing["change_id"])
    assert [one["name"] for one in boards.filters(board).values()] == ["b"]
    assert boards.charts(board) == [1] and set(boards.layout(board)) >= set(layout(1))
    assert boards.layout(board)["GRID_ID"]["children"] == ["ROW-1"]
    save("undo_change", change_id=removal["change_id"])
    save("undo_change", change_id=second["change_id"])
    assert boards.charts(board) == [1, chart]
    assert not boards.settings(board).get("native_filter_configuration")
    assert boards.settings(board)["cross_filters_enabled"] is False


def test_a_copy_that_superset_does_not_finish_leaves_no_dashboard(boards, custom):
    # Superset reads these keys as numbers only when it links the charts.
    board = boards.new(json_metadata=json.dumps({"default_filters": '{"x": {}}'}))
    request, alice = {"dashboard_id": board, "title": "Half"}, custom.client("alice")
    assert alice.call("duplicate_dashboard", request=request | {"dry_run": True}).value["changes"]
    assert "Superset refused" in alice.call("duplicate_dashboard", request=request).error
    assert boards.sql("SELECT id FROM dashboards WHERE dashboard_title = 'Half'") == []


def test_with_a_version_history_superset_saves(boards, neighbour):
    board = boards.new()
    boards.sql("CREATE TABLE dashboards_version (); CREATE RULE history AS ON UPDATE TO dashboards"
               " WHERE current_user = 'facetd' DO INSTEAD NOTHING")
    try:
        answer = call(neighbour, "alice", "update_dashboard", board, title="After").value
    finally:
        boards.sql("DROP TABLE dashboards_version; DROP RULE history ON dashboards")
    assert answer["dashboard"]["dashboard_title"] == boards.row(board)["dashboard_title"] == "After"
