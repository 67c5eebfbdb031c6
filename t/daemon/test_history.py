"""Dry runs, `changes`, and the history that each save writes."""

import json
from contextlib import ExitStack, contextmanager

import pytest

from support.boards import (ADMIN, ALICE, AUDITORS, DANA, Boards, default, grant_what_check_asks,
                            layout, select)
from support.charts import PIE
from support.client import encode_request
from support.facetd import Daemon, write_config
from support.process import wait_for
from support.releases import add_subjects
from support.stand_in import SILENCE, Answer, StandIn
from support.stored_tokens import migrate

FILTERS = "native_filter_configuration"
RENAME = {"identifier": 4, "chart_name": "Renamed", "generate_preview": False}
NEW_CHART = {"dataset_id": 1, "config": PIE, "chart_name": "Fresh", "save_chart": True}
WRITTEN = ("dashboards", "slices", "dashboard_slices", "tagged_object", "key_value",
           "facetd.history")

only_4_1 = pytest.mark.parametrize("boards", ["4.1"], indirect=True)


@pytest.fixture(scope="module")
def sites(cluster, tmp_path_factory):
    with ExitStack() as stack:
        made = {}
        for schema in "4.1", "next", "subjects":
            database = cluster.metadata("4.1" if schema == "4.1" else "next")
            if schema == "subjects":
                add_subjects(database)
            config = write_config(tmp_path_factory.mktemp("facetd"), database, superset={
                "features": "DASHBOARD_RBAC ENABLE_VIEWERS", "url": None})
            grant_what_check_asks(database, config)
            migrate(config)
            made[schema] = Boards(database, stack.enter_context(database.session()))
            made[schema].daemon = stack.enter_context(Daemon(config))
        yield made


@pytest.fixture(params=["4.1", "next", "subjects"])
def boards(request, sites):
    return sites[request.param]


@pytest.fixture
def configure(boards, tmp_path_factory):
    return lambda **overrides: write_config(
        tmp_path_factory.mktemp("facetd"), boards.metadata, **overrides)


def call(boards, tool, **request):
    return boards.daemon.client("admin").call(tool, request=request).value


def listed(reply):
    return {one["path"]: (one["old"], one["new"]) for one in reply["changes"]}


def stored(boards, change_id):
    return boards.sql("SELECT kind, object_id, old_image, new_image FROM facetd.history"
                      " WHERE change_id = %s AND NOT is_pending", change_id)


def rows_about(boards, board):
    return boards.sql("SELECT is_pending, new_image FROM facetd.history"
                      " WHERE kind = 'dashboard' AND object_id = %s ORDER BY id", board)


def history(boards, kind, number):
    return call(boards, "list_changes", object_type=kind, identifier=number)["history"]


def everything(boards):
    return [boards.sql(f"SELECT md5(string_agg(t::text, '' ORDER BY t::text)) FROM {table} t")
            for table in WRITTEN]


@pytest.mark.parametrize("tool, fields, changes", [
    ("update_dashboard", {"title": "After", "published": True},
     {"dashboard_title": ("Before", "After")}),
    ("manage_dashboard_owners", {"add_owner_ids": [DANA]}, {"owners": ([ALICE], [ALICE, DANA])}),
    ("manage_dashboard_roles", {"add_role_ids": [AUDITORS]}, {"roles": ([], [AUDITORS])}),
    ("manage_dashboard_certification", {"certified_by": "Us"}, {"certified_by": (None, "Us")})])
def test_a_dry_run_shows_what_the_save_then_stores(boards, tool, fields, changes):
    board = boards.new()
    before = everything(boards), boards.owners(board), boards.roles(board)
    tried = call(boards, tool, identifier=board, dry_run=True, **fields)
    assert (listed(tried), tried["change_id"], tried["dry_run"]) == (changes, None, True)
    assert (everything(boards), boards.owners(board), boards.roles(board)) == before
    assert not tried.get("owners") and not tried.get("roles")

    saved = call(boards, tool, identifier=board, **fields)
    assert (listed(saved), saved["dry_run"]) == (changes, False)
    assert stored(boards, saved["change_id"]) == [("dashboard", board, *(
        {path: values[side] for path, values in changes.items()} for side in (0, 1)))]
    assert boards.sql("SELECT object_uuid::text, tool, user_id, username FROM facetd.history"
                      " WHERE change_id = %s", saved["change_id"]) == [
        (boards.row(board)["uuid"], tool, ADMIN, "admin")]

    again = call(boards, tool, identifier=board, **fields)
    assert (again["changes"], again["change_id"], len(rows_about(boards, board))) == ([], None, 1)


@pytest.mark.parametrize("boards", ["4.1", "next"], indirect=True)
def test_a_chart_is_tried_made_and_changed(boards):
    before = everything(boards)
    tried = call(boards, "generate_chart", **NEW_CHART | {"save_chart": False}, dry_run=True)
    assert listed(tried) == {"chart": (None, {"name": "Fresh"})}
    assert (tried["chart"], tried["explore_url"], tried["api_endpoints"], tried["previews"]) == (
        None, None, {}, {})
    assert everything(boards) == before

    made = call(boards, "generate_chart", **NEW_CHART)
    chart = made["chart"]["id"]
    assert listed(made) == {"chart": (None, {"id": chart, "name": "Fresh"})}
    [(kind, number, old, new)] = stored(boards, made["change_id"])
    assert (kind, number, old) == ("chart", chart, None)
    assert json.loads(new["params"]) == made["form_data"]

    before, request = everything(boards), {"identifier": chart, "color_scheme": "bnbColors"}
    tried = call(boards, "update_chart", **request, dry_run=True)
    assert list(listed(tried)) == ["params.color_scheme"] and everything(boards) == before
    previewed = call(boards, "update_chart", **request)
    saved = call(boards, "update_chart", **request, generate_preview=False)
    assert tried["changes"] == previewed["changes"] == saved["changes"]
    assert previewed["change_id"] is None
    assert stored(boards, saved["change_id"])[0][2]["params"] == new["params"]


@only_4_1
def test_changes_lead_into_json_columns_and_stay_small(boards):
    board = boards.new(json_metadata=json.dumps({FILTERS: [select("region", "region")]}))
    reply = call(boards, "update_dashboard", identifier=board, position_json=layout(1, 2),
                 description="é" * 3000, json_metadata_overrides={
                     FILTERS: [{"id": "NATIVE_FILTER-region", "name": "Area"}]})
    changes = listed(reply)
    assert changes["charts"] == ([1], [1, 2])
    assert changes["description"] == (None, "é" * 100 + "... (6000 bytes)")
    assert changes["position_json.ROW-1.children"] == (["CHART-1"], ["CHART-1", "CHART-2"])
    assert changes[f"json_metadata.{FILTERS}[NATIVE_FILTER-region].name"] == ("region", "Area")
    assert not [path for path in changes if path.endswith(".parents")]
    assert stored(boards, reply["change_id"])[0][3]["description"] == "é" * 3000

    colors = {f"label {number}": "#000000" for number in range(60)}
    board = boards.new(json_metadata=json.dumps({"label_colors": {"a": "#000000"}}))
    reply = call(boards, "update_dashboard", identifier=board,
                 json_metadata_overrides={"label_colors": colors})
    assert (len(reply["changes"]), reply["changes_omitted"]) == (50, 10)


@only_4_1
def test_a_dry_run_is_refused_as_the_save_would_be(boards):
    boards.new(slug="taken")
    board = boards.new()
    for user, fields, cause in (("admin", {"slug": "taken"}, "slug"),
                                ("emma", {"title": "Mine"}, "ermission")):
        assert cause in boards.daemon.client(user).call("update_dashboard", request={
            "identifier": board, "dry_run": True, **fields}).error


@only_4_1
def test_a_dry_run_leaves_nothing_in_a_cache(boards):
    settings = {FILTERS: [select("region", "region")], "color_namespace": "a" * 9000}
    board = boards.new(json_metadata=json.dumps(settings))
    call(boards, "update_dashboard", identifier=board, dry_run=True, json_metadata_overrides={
        FILTERS: [{"id": "NATIVE_FILTER-region", "name": "Area"} | default(["Africa"])]})
    [shown] = call(boards, "get_dashboard_info", identifier=board)["native_filters"]
    assert shown["name"] == "region"


@only_4_1
def test_the_size_guard_keeps_the_change_id(boards, serve):
    reply = serve(tools={"max_bytes": "1000"}).client("admin").call("update_dashboard", request={
        "identifier": boards.new(), "json_metadata_overrides": {
            "label_colors": {f"label {number}": "#000000" for number in range(40)}}}).value
    assert reply["_response_truncated"] and stored(boards, reply["change_id"])


@only_4_1
def test_a_save_removes_what_is_past_thirty_days(boards):
    old, recent = boards.new(), boards.new()
    for board, age in (old, "31 days"), (recent, "29 days"):
        call(boards, "update_dashboard", identifier=board, title="After")
        boards.sql("UPDATE facetd.history SET made_at = now() - %s::interval"
                   " WHERE kind = 'dashboard' AND object_id = %s", age, board)
    call(boards, "update_chart", **RENAME)
    assert (len(rows_about(boards, old)), len(rows_about(boards, recent))) == (0, 1)


@contextmanager
def killed_afterwards(config, tool, request):
    """Sends the call to a daemon of its own, which gets SIGKILL when the block ends."""
    daemon = Daemon(config)
    try:
        daemon.client("admin").send(*encode_request(
            "tools/call", {"name": tool, "arguments": {"request": request}}))
        yield
    finally:
        daemon.server.kill()
        daemon.close_clients()


@only_4_1
@pytest.mark.parametrize("table, at_commit", [
    ("dashboard_slices", False), ("facetd.history", False), ("facetd.history", True)])
def test_a_kill_leaves_a_write_and_its_history_whole_or_absent(boards, configure, table, at_commit):
    board = boards.new()
    boards.sql(f"""
        CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_advisory_xact_lock(19); RETURN NULL; END';
        CREATE CONSTRAINT TRIGGER hold AFTER INSERT ON {table}
            {"INITIALLY DEFERRED" * at_commit} FOR EACH ROW EXECUTE FUNCTION hold();
        SELECT pg_advisory_lock(19)""")
    try:
        with killed_afterwards(configure(), "update_dashboard", {
                "identifier": board, "title": "After", "position_json": layout(1, 2)}):
            # A first wait ends after a millisecond, and the writes are then sent again.
            wait_for("the write to wait", lambda: boards.sql(
                "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND objid = 19 AND NOT granted"
                " AND waitstart < clock_timestamp() - interval '30 ms'"))
    finally:
        boards.sql("SELECT pg_advisory_unlock_all()")
        boards.sql("DROP FUNCTION hold CASCADE")  # It waits for the daemon's transaction to end.
    state = (boards.row(board)["dashboard_title"], boards.charts(board),
             len(rows_about(boards, board)))
    assert state in [("Before", [1], 0), *[("After", [1, 2], 1)] * at_commit]


@pytest.fixture
def superset():
    with StandIn() as stand_in:
        yield stand_in


def answer(superset, board, reply):
    superset.gives(reply)
    superset.doors |= {f"/api/v1/dashboard/{board}": 200, "/api/v1/security/csrf_token/": 403}


def through(superset):
    return {"url": superset.url, "hooks": "custom"}


def retitle(boards, board, title):
    boards.sql("UPDATE dashboards SET dashboard_title = %s WHERE id = %s", title, board)


@only_4_1
def test_history_surrounds_a_request_to_superset(boards, serve, superset):
    board, seen = boards.new(), []
    client = serve(superset=through(superset)).client("admin")

    def rename(**more):
        return client.call("update_dashboard", request={"identifier": board, "title": "A", **more})

    answer(superset, board, Answer(200, {}))
    assert listed(rename(dry_run=True).value) == {"dashboard_title": ("Before", "A")}
    assert (superset.requests, rows_about(boards, board)) == ([], [])

    answer(superset, board, Answer(403, {}))
    assert rename().is_error and rows_about(boards, board) == []

    def save():
        seen.extend(rows_about(boards, board))
        retitle(boards, board, "As Superset spelled it")
        return Answer(200, {})

    answer(superset, board, save)
    reply = rename().value
    assert seen == [(True, {"dashboard_title": "A"})]
    assert listed(reply) == {"dashboard_title": ("Before", "As Superset spelled it")}
    assert rows_about(boards, board) == [(False, {"dashboard_title": "As Superset spelled it"})]
    assert stored(boards, reply["change_id"])


@only_4_1
@pytest.mark.parametrize("is_written", [True, False])
def test_after_a_kill_a_request_has_history_only_if_it_wrote(
        boards, configure, serve, superset, is_written):
    board = boards.new()
    answer(superset, board, SILENCE)
    with killed_afterwards(configure(superset=through(superset)), "update_dashboard",
                           {"identifier": board, "title": "A"}):
        wait_for("the request", lambda: superset.requests)
    if is_written:
        retitle(boards, board, "A")
    assert len(history(boards, "dashboard", board)) == is_written

    answer(superset, board, lambda: retitle(boards, board, "B") or Answer(200, {}))
    serve(superset=through(superset)).client("admin").call(
        "update_dashboard", request={"identifier": board, "title": "B"}).value
    assert rows_about(boards, board) == [
        (False, {"dashboard_title": title}) for title in ("AB" if is_written else "B")]


@only_4_1
def test_after_a_kill_a_chart_that_superset_made_has_its_history(boards, configure, superset):
    rows = {"colnames": ["region"], "coltypes": [1], "error": None, "data": [{"region": "Asia"}]}
    superset.gives(Answer(body={"result": [rows]}), SILENCE)
    superset.doors |= {"/api/v1/dataset/1": 200, "/api/v1/security/csrf_token/": 403}
    with killed_afterwards(configure(superset=through(superset)), "generate_chart",
                           NEW_CHART | {"chart_name": "Late"}):
        wait_for("the request", lambda: superset.requests[1:])
    other, made = (boards.sql(
        "INSERT INTO slices (uuid, slice_name, created_by_fk, datasource_id, datasource_type)"
        " VALUES (gen_random_uuid(), 'Late', %s, 1, 'table') RETURNING id", user)[0][0]
        for user in (ALICE, ADMIN))
    assert history(boards, "chart", other) == []
    assert [one["tool"] for one in history(boards, "chart", made)] == ["generate_chart"]


@only_4_1
def test_a_restricted_user_is_not_shown_a_filters_columns(boards):
    board = boards.new(json_metadata=json.dumps({FILTERS: [select("area", "secret_column")]}))
    boards.sql("""DELETE FROM ab_permission_view_role r USING ab_permission_view g, ab_permission p,
        ab_view_menu v WHERE g.id = r.permission_view_id AND p.id = g.permission_id
        AND v.id = g.view_menu_id AND v.name = 'Dataset' AND p.name <> 'can_read'
        AND r.role_id IN (SELECT role_id FROM ab_user_role WHERE user_id = %s)""", ALICE)
    reply = boards.daemon.client("alice").call("update_dashboard", request={
        "identifier": board, "remove_filter_ids": ["NATIVE_FILTER-area"], "refresh_frequency": 60,
        "dry_run": True})
    path, changes = f"json_metadata.{FILTERS}[NATIVE_FILTER-area]", listed(reply.value)
    assert (changes[path][0]["name"], changes[path][1]) == ("area", None)
    assert changes["json_metadata.refresh_frequency"] == (None, 60)
    assert "secret_column" not in str(changes) and "datasetId" not in str(changes)
    reply = boards.daemon.client("alice").call("update_dashboard", request={
        "identifier": board, "dry_run": True, "json_metadata_overrides": {FILTERS: [
            select("area", "region") | {"name": "Zone"}]}})
    changes = listed(reply.value)
    assert changes[f"{path}.name"] == ("area", "Zone") and "secret_column" not in str(changes)
    assert changes[f"{path}.targets"] == ("(not shown)", "(not shown)")
