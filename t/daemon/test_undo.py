"""Undoing changes and listing them, on every schema."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from support.boards import ALICE, AUDITORS, DANA, Boards, default, layout, select, tree
from support.charts import PIE
from support.facetd import Daemon, run, write_config
from support.releases import add_subjects
from support.stand_in import Answer, StandIn

RELEASES = ["4.1", "6.1", "next"]
FILTERS = "native_filter_configuration"
on_every_schema = pytest.mark.parametrize("site", RELEASES, indirect=True)


class Site(Boards):
    def call(self, tool, user="alice", **request):
        return self.daemon.client(user).call(tool, request=request)

    def change(self, tool, user="alice", **request):
        assert (change := self.call(tool, user, **request).value["change_id"])
        return change

    def update(self, board, user="alice", **fields):
        return self.change("update_dashboard", user, identifier=board, **fields)

    def set_filters(self, board, *filters, user="alice"):
        return self.update(board, user, json_metadata_overrides={FILTERS: list(filters)})

    def undo(self, change, user="alice"):
        return self.change("undo_change", user, change_id=change)

    def refusal(self, change, user="alice"):
        """The text of the error, which has changed nothing."""
        before = self.everything()
        text = self.call("undo_change", user, change_id=change).error
        assert self.everything() == before
        return text

    def everything(self):
        return [self.sql(f"SELECT md5(string_agg(x::text, '' ORDER BY x::text)) FROM {table} x")
                for table in ("dashboards", "slices", "dashboard_slices", "facetd.history")]

    def stored(self, board):
        row, *lists = self.state(board)
        return [{key: row[key] for key in row if not key.startswith("changed_")},
                *lists[:-1], [tag for tag in lists[-1] if ":" not in tag]]

    def history(self, board, user="alice", **more):
        return self.call("list_changes", user, object_type="dashboard", identifier=board, **more)

    def new_chart(self):
        made = self.call("generate_chart", dataset_id=1, config=PIE, save_chart=True).value
        return made["chart"]["id"], made["change_id"]

    def update_chart(self, chart, **fields):
        return self.change("update_chart", identifier=chart, generate_preview=False, **fields)

    def chart(self, chart):
        return self.sql("SELECT slice_name, viz_type, params, query_context FROM slices"
                        " WHERE id = %s", chart)


@pytest.fixture(scope="module")
def sites(cluster, tmp_path_factory):
    def start(release):
        database = cluster.metadata(release)
        stack.callback(database.drop)
        if release == "next":
            add_subjects(database)
        config = write_config(tmp_path_factory.mktemp("facetd"), database, superset={
            "features": "DASHBOARD_RBAC ENABLE_VIEWERS SOFT_DELETE", "url": None})
        database.make_role(access="write")
        assert run(config, "migrate").returncode == 0
        made = Site(database, stack.enter_context(database.session()))
        made.daemon = stack.enter_context(Daemon(config))
        return made

    with ExitStack() as stack:
        yield {release: start(release) for release in RELEASES}


@pytest.fixture
def site(request, sites):
    return sites[getattr(request, "param", "4.1")]


@on_every_schema
def test_undoing_in_reverse_restores_every_byte(site):
    board = site.new(position_json=json.dumps(layout(1), indent=3), json_metadata='{ "a" : 1.50 }')
    states, changes = [], []
    for tool, request in [
            ("update_dashboard", {"dashboard_title": "After", "slug": f"s{board}", "css": "a{}",
                                  "published": False, "tags": [site.new_tag()[0]]}),
            ("update_dashboard", {"position_json": layout(1, 2)}),
            ("update_dashboard", {"json_metadata_overrides": {FILTERS: [select("r", "region")]}}),
            ("manage_dashboard_owners", {"add_owner_ids": [DANA]}),
            ("manage_dashboard_roles", {"add_role_ids": [AUDITORS]}),
            ("manage_dashboard_certification", {"certified_by": "Finance"})]:
        states.append(site.stored(board))
        changes.append(site.change(tool, "admin", identifier=board, **request))
    for change, state in zip(reversed(changes), reversed(states)):
        site.undo(change)
        assert site.stored(board) == state


@on_every_schema
def test_an_undo_is_previewed_applied_once_and_undone(site):
    change = site.update(board := site.new(), dashboard_title="After")
    before = site.everything()
    seen = site.call("undo_change", change_id=change, dry_run=True).value
    assert seen["changes"] == [{"path": "dashboard_title", "old": "After", "new": "Before"}]
    assert seen["change_id"] is None and site.everything() == before
    undo = site.undo(change)
    site.undo(undo)
    assert site.row(board)["dashboard_title"] == "After"
    assert undo in site.refusal(change)


def test_of_several_undos_at_once_one_applies(site):
    change = site.update(site.new(), dashboard_title="After")
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: site.call("undo_change", change_id=change), range(4)))
    assert [one.error_type for one in results if one.is_error] == ["AlreadyUndone"] * 3


def test_a_field_that_was_changed_since_is_named(site):
    change = site.update(board := site.new(), dashboard_title="After", css="a{}")
    site.sql("UPDATE dashboards SET css = 'b{}' WHERE id = %s", board)
    assert "css: it has been changed since" in site.refusal(change)
    site.set_filters(board, select("r", "region"))
    change = site.set_filters(board, {"id": "NATIVE_FILTER-r", "name": "One"})
    site.set_filters(board, {"id": "NATIVE_FILTER-r", "name": "Two"})
    assert f"json_metadata.{FILTERS}[NATIVE_FILTER-r].name" in site.refusal(change)


def test_a_slug_that_was_taken_since_is_named(site):
    change = site.update(site.new(slug="wanted"), slug="other")
    site.new(slug="wanted")
    assert "slug" in site.refusal(change)


@on_every_schema
def test_later_siblings_stay(site):
    board = site.new(ALICE, DANA)
    site.update(board, position_json=layout(1))
    first_filter = site.set_filters(board, select("r", "region"))
    first_chart = site.update(board, position_json=layout(1, 2))
    site.set_filters(board, select("c", "country"), user="dana")
    site.update(board, position_json=layout(1, 2, 3))
    site.undo(first_filter)
    site.undo(first_chart)
    assert list(site.filters(board)) == ["NATIVE_FILTER-c"]
    assert site.charts(board) == [1, 3]
    assert site.layout(board)["ROW-1"]["children"] == ["CHART-1", "CHART-3"]
    assert site.layout(board)["CHART-3"]["parents"] == ["ROOT_ID", "GRID_ID", "ROW-1"]


def test_a_cascade_is_not_broken(site):
    parent = site.set_filters(board := site.new(), select("r", "region"))
    site.set_filters(board, select("c", "country", cascadeParentIds=["NATIVE_FILTER-r"]))
    assert "NATIVE_FILTER-r would be missing" in site.refusal(parent)
    cut = site.set_filters(board, {"id": "NATIVE_FILTER-c", "cascadeParentIds": []})
    site.set_filters(board, {"id": "NATIVE_FILTER-r", "cascadeParentIds": ["NATIVE_FILTER-c"]})
    assert "depend on itself" in site.refusal(cut)


def test_a_tab_that_a_scope_has_come_to_name_stays(site):
    def tabs(*names):
        return tree(("ROOT_ID", "TABS-1"), ("TABS-1", *names), ("TAB-a", "CHART-1"))

    board = site.new(position_json=json.dumps(tabs("TAB-a")))
    change = site.update(board, position_json=tabs("TAB-a", "TAB-b"))
    site.set_filters(board, select("r", "region", scope={"rootPath": ["TAB-b"], "excluded": []}))
    assert "TAB-b, which would be gone" in site.refusal(change)


def test_a_filter_does_not_return_to_a_tab_that_is_gone(site):
    def tabs(*names):
        return tree(("ROOT_ID", "TABS-1"), ("TABS-1", *names), ("TAB-a", "CHART-1"))

    board = site.new(position_json=json.dumps(tabs("TAB-a", "TAB-b")))
    site.set_filters(board, select("r", "region", scope={"rootPath": ["TAB-b"], "excluded": []}))
    change = site.update(board, remove_filter_ids=["NATIVE_FILTER-r"])
    closing = site.update(board, position_json=tabs("TAB-a"))
    assert f"{FILTERS}[NATIVE_FILTER-r].scope: it names TAB-b" in site.refusal(change)
    site.undo(closing)
    site.undo(change)
    assert site.filters(board)["NATIVE_FILTER-r"]["scope"]["rootPath"] == ["TAB-b"]


def test_a_layout_is_not_left_invalid(site):
    def rows(first, *more):
        return tree(("ROOT_ID", "GRID_ID"), ("GRID_ID", *(row[0] for row in (first, *more))),
                    first, *more)

    board = site.new()
    site.update(board, position_json=rows(("ROW-1", "CHART-1"), ("ROW-2",), ("ROW-3",)))
    change = site.update(board, position_json=rows(("ROW-1", "CHART-1"), ("ROW-3",)))
    moved = site.layout(board)
    moved["ROW-3"]["children"] = ["MISSING"]
    site.sql("UPDATE dashboards SET position_json = %s WHERE id = %s", json.dumps(moved), board)
    assert "position_json: it would be invalid" in site.refusal(change)


def test_a_chart_that_is_still_placed_stays_a_member(site):
    site.update(board := site.new(), position_json=layout(1))
    change = site.update(board, position_json=layout(1, 2))
    twice = site.layout(board)
    twice["again"] = {"id": "again", "type": "CHART", "meta": {"chartId": 2}}
    twice["GRID_ID"]["children"].append("again")
    site.update(board, position_json=twice)
    assert "chart 2 without holding it" in site.refusal(change)


def test_a_chart_gets_its_settings_and_query_back(site):
    chart, _ = site.new_chart()
    before = site.chart(chart)
    change = site.update_chart(chart, time_range="2024")
    site.update_chart(chart, chart_name="Renamed")
    site.undo(change)
    assert site.chart(chart) == [("Renamed", *before[0][1:])]


def test_a_later_setting_of_a_chart_stays_if_its_query_can_follow(site):
    chart, _ = site.new_chart()
    change = site.update_chart(chart, time_range="2024")
    site.update_chart(chart, color_scheme="d3Category10")
    site.undo(change)
    [(_, _, params, context)] = site.chart(chart)
    assert json.loads(params)["color_scheme"] == "d3Category10"
    assert "2024" not in params + context


def test_a_query_that_would_not_match_is_refused(site):
    chart, _ = site.new_chart()
    change = site.update_chart(chart, config=PIE | {"dimension": {"name": "country"}})
    site.update_chart(chart, config={"chart_type": "pie", "row_limit": 7})
    assert "query_context" in site.refusal(change)


def test_a_creation_is_undone_only_while_it_is_untouched(site):
    chart, creation = site.new_chart()
    made = site.chart(chart)
    renaming = site.update_chart(chart, chart_name="Renamed")
    assert "slice_name" in site.refusal(creation)
    site.undo(renaming)
    placing = site.update(site.new(), position_json=layout(1, chart))
    assert "dashboard" in site.refusal(creation)
    site.undo(placing)
    removal = site.undo(creation)
    assert site.chart(chart) == []
    site.undo(removal)
    assert site.chart(chart) == made


@pytest.mark.parametrize("field, edit", [
    ("description", "UPDATE slices SET description = 'Mine' WHERE id = %s"),
    ("cache_timeout", "UPDATE slices SET cache_timeout = 5 WHERE id = %s"),
    ("certified_by", "UPDATE slices SET certified_by = 'Finance' WHERE id = %s"),
    ("owners", f"INSERT INTO slice_user (slice_id, user_id) VALUES (%s, {DANA})"),
    ("tags", "INSERT INTO tagged_object (object_id, object_type, tag_id)"
             " SELECT %s, 'chart', max(id) FROM tag WHERE type = 'custom'")],
    ids=lambda value: value.split()[0])
def test_an_edit_in_superset_keeps_a_new_chart(site, field, edit):
    chart, creation = site.new_chart()
    site.new_tag()
    site.sql(edit, chart)
    assert f"{field}: it has been changed since" in site.refusal(creation)


@pytest.mark.parametrize("site", ["next"], indirect=True)
@pytest.mark.parametrize("field, edit", [
    ("theme_id", "UPDATE dashboards SET theme_id = (SELECT min(id) FROM themes) WHERE id = %s"),
    ("other_editors", "INSERT INTO dashboard_editors (dashboard_id, subject_id)"
                      " SELECT %s, min(id) FROM subjects WHERE user_id IS NULL"),
    ("other_viewers", "INSERT INTO dashboard_viewers (dashboard_id, subject_id)"
                      " SELECT %s, min(id) FROM subjects WHERE role_id IS NULL")],
    ids=lambda value: value.split()[0])
def test_an_edit_in_superset_keeps_a_new_dashboard(site, field, edit):
    made = site.call("generate_dashboard", "admin", dashboard_title="New", chart_ids=[1]).value
    site.sql(edit, made["dashboard"]["id"])
    assert f"{field}: it has been changed since" in site.refusal(made["change_id"], "admin")


@on_every_schema
def test_a_deletion_is_listed_and_undone(site):
    before = site.stored(board := site.new())
    change = site.change("delete_dashboard", identifier=board)
    assert [one["change_id"] for one in site.history(board).value["history"]] == [change]
    assert site.history(board, "dana").error_type == "not_found"
    assert "ChangeNotFound" in site.refusal(change, "dana")
    restoring = site.undo(change)
    assert site.stored(board) == before
    site.undo(restoring)
    assert site.call("get_dashboard_info", identifier=board).is_error


def test_a_restoring_is_undone_though_the_chart_is_on_a_dashboard(site):
    chart, _ = site.new_chart()
    site.update(site.new(), position_json=layout(1, chart))
    site.undo(site.undo(site.change("delete_chart", identifier=chart)))
    assert site.chart(chart) == []


@on_every_schema
def test_an_earlier_deletion_does_not_undo_a_later_one(site):
    first = site.change("delete_dashboard", identifier=(board := site.new()))
    site.change("restore_dashboard", identifier=board)
    site.update(board, dashboard_title="After")
    site.change("delete_dashboard", identifier=board)
    assert "UndoConflict" in site.refusal(first)


def test_with_custom_hooks_superset_saves_the_undo(site, tmp_path):
    change = site.update(board := site.new(), "admin", dashboard_title="After")

    def save():
        if body := superset.requests[-1][2]:
            site.sql("UPDATE dashboards SET dashboard_title = %s WHERE id = %s",
                     json.loads(body)["dashboard_title"], board)
        return Answer(200, {})

    with StandIn() as superset, Daemon(write_config(
            tmp_path, site.metadata, superset={"url": superset.url, "hooks": "custom"})) as daemon:
        def undo():
            return daemon.client("admin").call("undo_change", request={"change_id": change})

        superset.gives(lambda: Answer(403 if superset.requests[-1][2] else 200, {}))
        assert "Permission denied" in undo().error
        superset.gives(save)
        assert undo().value["changes"] == [
            {"path": "dashboard_title", "old": "After", "new": "Before"}]
        assert undo().error_type == "AlreadyUndone"


def test_without_a_history_neither_tool_is_offered(daemon):
    admin = daemon.client("admin")
    assert not {"undo_change", "list_changes"} & admin.offered()
    assert admin.call("list_changes").error_type == "HistoryUnavailable"


@on_every_schema
def test_undoing_needs_the_rights_of_today(site):
    change = site.update(board := site.new(ALICE, DANA), "dana", dashboard_title="After")
    for hidden in (change, "no such change", "\0"):
        assert "ChangeNotFound" in site.refusal(hidden, "devon")
    site.change("manage_dashboard_owners", identifier=board, remove_owner_ids=[DANA])
    assert "Permission denied" in site.refusal(change, "dana")
    own = site.call("list_changes", "dana").value["history"][0]
    assert (own["change_id"], own["changes"]) == (change, None)
    site.undo(change)


def test_nobody_gains_a_chart_a_dataset_or_a_default(site):
    [(chart, dataset)] = site.sql(
        "SELECT id, datasource_id FROM slices WHERE datasource_id <> 1 ORDER BY id LIMIT 1")
    [(column,)] = site.sql(
        "SELECT min(column_name) FROM table_columns WHERE table_id = %s", dataset)
    board = site.new(ALICE, DANA)
    site.update(board, "admin", position_json=layout(1, chart))
    site.set_filters(board, select("far", column, dataset),
                     select("kind", "category", **default(["Internal"])), user="admin")
    changes = {
        f"chart {chart} was not found":
            site.change("remove_chart_from_dashboard", "admin", dashboard_id=board, chart_id=chart),
        "its dataset was not found":
            site.update(board, "admin", remove_filter_ids=["NATIVE_FILTER-far"]),
        "outside the rows":
            site.set_filters(board, {"id": "NATIVE_FILTER-kind", "defaultDataMask": None},
                             user="admin")}
    for reason, change in changes.items():
        assert reason in site.refusal(change, "dana")
    assert "Internal" in site.history(board, "admin").text
    for user in ("alice", "dana"):
        assert "Internal" not in json.dumps(site.history(board, user).value)
    for change in changes.values():
        site.undo(change, "admin")


@on_every_schema
def test_the_history_is_paged_newest_first_for_editors(site):
    board = site.new()
    first, second = (site.update(board, dashboard_title=title) for title in ("One", "Two"))
    undo = site.undo(second)
    pages = [site.history(board, page=page, page_size=2).value for page in (1, 2)]
    assert [page["has_next"] for page in pages] == [True, False]
    items = pages[0]["history"] + pages[1]["history"]
    assert [(one["change_id"], one["undoes"], one["undone_by"]) for one in items] == [
        (undo, second, None), (second, None, undo), (first, None, None)]
    assert items[2]["changes"] == [{"path": "dashboard_title", "old": "Before", "new": "One"}]
    assert site.call("list_changes", page_size=3).value["history"] == items
    assert site.history(board, "devon").error_type == "not_found"
    assert "or neither" in site.call("list_changes", identifier=board).error


def test_a_dashboard_and_its_new_charts_go_together_or_not_at_all(site):
    made = site.call("generate_dashboard", dashboard_title="Whole", charts=[
        {"dataset_id": 1, "config": PIE}, {"dataset_id": 1, "config": PIE}]).value
    board = made["dashboard"]["id"]
    before, charts = site.stored(board), site.charts(board)
    renaming = site.update_chart(charts[0], chart_name="Renamed")
    assert "slice_name" in site.refusal(made["change_id"])
    site.undo(renaming)
    removal = site.undo(made["change_id"])
    assert [site.chart(chart) for chart in charts] == [[], []]
    site.undo(removal)
    assert site.stored(board) == before


@pytest.mark.parametrize("site", ["next"], indirect=True)
def test_a_new_dashboard_goes_to_the_trash_and_comes_back(site):
    made = site.call("generate_dashboard", "admin", dashboard_title="Whole", chart_ids=[1]).value
    board = made["dashboard"]["id"]
    before = site.stored(board)
    removal = site.undo(made["change_id"], "admin")
    assert site.row(board)["deleted_at"]
    site.undo(removal, "admin")
    assert site.stored(board) == before


@pytest.mark.parametrize("earlier", [{}, {"old": [2]}, {"old": [2, 4]}])
def test_a_chart_returns_only_to_the_lists_that_it_left(site, earlier):
    board = site.new()
    site.update(board, position_json=layout(1, 2, 4))
    site.sql("UPDATE dashboards SET json_metadata = %s WHERE id = %s", json.dumps({FILTERS: [
        select(name, "region", scope={"rootPath": ["ROOT_ID"], "excluded": excluded})
        for name, excluded in earlier.items()]}), board)
    removal = site.change("remove_chart_from_dashboard", dashboard_id=board, chart_id=4)
    site.change("manage_native_filters", dashboard_id=board, add=[
        {"filter_type": "filter_time", "name": "new", "scope_chart_ids": [1]}])
    warnings = site.call("undo_change", change_id=removal).value["warnings"]

    assert {one["name"]: sorted(one["scope"]["excluded"])
            for one in site.filters(board).values()} == earlier | {"new": [2, 4]}
    assert 'The filter "new" does not reach the added chart 4.' in warnings
