"""The tools that change a dashboard, on every schema."""

import http.client
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

from support.boards import (ADMIN, ALICE, AUDITORS, DANA, DEVON, EMEA, EMMA, EXECUTIVES, SAM,
                            Boards, grant_what_check_asks, layout, select)
from support.client import scope
from support.facetd import Daemon, run, write_config
from support.process import wait_for
from support.releases import add_subjects

UPDATE, OWNERS = "update_dashboard", "manage_dashboard_owners"
ROLES, CERTIFY = "manage_dashboard_roles", "manage_dashboard_certification"
CHANGES = {UPDATE: {"title": "After"}, OWNERS: {"add_owner_ids": [DANA]},
           ROLES: {"add_role_ids": [AUDITORS]}, CERTIFY: {"certified_by": "Finance"}}
FEATURES = "DASHBOARD_RBAC ENABLE_VIEWERS TAGGING_SYSTEM"

only_subjects = pytest.mark.parametrize("boards", ["subjects"], indirect=True)
only_4_1 = pytest.mark.parametrize("boards", ["4.1"], indirect=True)


@pytest.fixture(scope="module")
def sites(cluster, tmp_path_factory):
    """By schema, its dashboards and a daemon with no more privileges than `check` asks for."""
    with ExitStack() as stack:
        made = {}
        for schema in "4.1", "next", "subjects":
            database = cluster.metadata("4.1" if schema == "4.1" else "next")
            if schema == "subjects":
                add_subjects(database)
            config = write_config(tmp_path_factory.mktemp("facetd"), database,
                                  superset={"features": FEATURES})
            grant_what_check_asks(database, config)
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


def call(client, tool, board, **request):
    return client.call(tool, request={"identifier": board, **request})


@pytest.fixture
def alice(boards):
    client = boards.daemon.client("alice")
    yield client
    client.close()


@pytest.fixture
def admin(boards):
    client = boards.daemon.client("admin")
    yield client
    client.close()


def refused(boards, client, tool, board, **request):
    """The error of a call that must fail, and change nothing."""
    before = boards.state(board)
    error = call(client, tool, board, **request).error
    assert boards.state(board) == before
    return json.loads(error) if error.startswith("{") else error


def owner_tags(boards, *users):
    return [f"{'editor' if boards.subjects else 'owner'}:{user}" for user in users]


@pytest.mark.parametrize("tool", CHANGES)
def test_only_an_editor_or_admin_changes_it_and_the_save_is_recorded(boards, alice, admin, tool):
    board = boards.new(SAM)
    error = refused(boards, alice, tool, board, **CHANGES[tool])
    assert error["permission_denied"] and error["dashboard_url"] is None
    answer = call(admin, tool, boards.row(board)["uuid"], **CHANGES[tool]).value
    assert answer["dashboard_url"].endswith(f"/dashboard/{board}/")
    assert (answer["error"], answer["permission_denied"], answer["warnings"]) == (None, False, [])
    row = boards.row(board)
    assert row["changed_by_fk"] == ADMIN and row["changed_on"] > "2021"
    assert boards.tags(board) == owner_tags(boards, *boards.owners(board))


@pytest.mark.parametrize("tool", CHANGES)
def test_hidden_and_missing_dashboards_look_the_same(boards, alice, tool):
    hidden = refused(boards, alice, tool, boards.new(SAM, published=False), **CHANGES[tool])
    missing = json.loads(call(alice, tool, "no-such", **CHANGES[tool]).error)
    assert hidden["error"] == missing["error"] and not hidden.get("permission_denied")
    assert missing.get("error_type") == ("DashboardNotFound" if tool == UPDATE else None)


def test_update_sets_what_is_given_and_clears_what_is_empty(boards, alice):
    board = boards.new(description="Kept", certified_by="Kept")
    answer = call(alice, UPDATE, board, name=" <b>Q3</b> &amp; 'Q4' ", slug=" Über uns!_1 ",
                  published=False, css="a { color: red }", description=None,
                  sanitization_warnings=["planted"]).value
    row = boards.row(board)
    assert answer["changed_fields"] == ["dashboard_title", "slug", "published", "css"]
    assert [row[field] for field in answer["changed_fields"]] == [
        "Q3 & 'Q4'", "Über-uns_1", False, "a { color: red }"]
    assert (row["description"], row["certified_by"]) == ("Kept", "Kept")
    assert boards.owners(board) == [ALICE]
    # An age in words moves on between the two calls.
    ages = dict.fromkeys(["created_on_humanized", "changed_on_humanized"])
    assert answer["dashboard"] | ages == alice.dashboard(board).value | ages
    assert answer["dashboard_url"].endswith("/%C3%9Cber-uns_1/")
    [warning] = answer["warnings"]
    assert "dashboard_title" in warning and "planted" not in json.dumps(answer)
    call(alice, UPDATE, "Über-uns_1", slug="", css="").value
    assert (boards.row(board)["slug"], boards.row(board)["css"]) == (None, None)


@pytest.mark.parametrize("tool", [UPDATE, CERTIFY])
def test_an_empty_request_warns_and_writes_nothing(boards, alice, tool):
    board = boards.new()
    before = boards.state(board)
    answer = call(alice, tool, board).value
    assert answer["changed_fields"] == [] and len(answer["warnings"]) == 1
    assert boards.state(board) == before


def test_settings_are_merged_and_unknown_values_survive(boards, alice):
    kept = r'"x":[1.10,12345678901234567890123,1e400,"\u0000\ud800é"],"filter_scopes":{"1":{}}'
    board = boards.new(json_metadata='{' + kept + ',"label_colors":{"a":"red"}}')
    answer = call(alice, UPDATE, board, json_metadata_overrides={"label_colors": {"b": "blue"}},
                  cross_filters_enabled=False, refresh_frequency=60,
                  filter_bar_orientation="HORIZONTAL").value
    assert answer["changed_fields"] == ["json_metadata"]
    assert boards.row(board)["json_metadata"] == (
        '{' + kept + ',"label_colors":{"a":"red","b":"blue"},"cross_filters_enabled":false,'
        '"refresh_frequency":60,"filter_bar_orientation":"HORIZONTAL"}')


@only_4_1
def test_settings_that_cannot_be_read_are_not_overwritten(boards, alice):
    board = boards.new(json_metadata='{"a": NaN}')
    assert "cannot be read" in refused(boards, alice, UPDATE, board, refresh_frequency=1)["error"]
    call(alice, UPDATE, board, title="After").value
    assert boards.row(board)["json_metadata"] == '{"a": NaN}'


@only_4_1
def test_a_save_whose_result_is_too_large_still_names_its_dashboard(boards, alice):
    board = boards.new()
    answer = call(alice, UPDATE, board, description="x" * 60000).value
    assert answer["_response_truncated"] and answer["changed_fields"] == ["description"]
    assert answer["dashboard"]["id"] == board and len(boards.row(board)["description"]) == 60000


def test_a_layout_links_its_new_charts_and_gains_their_uuids(boards, alice):
    board, sent = boards.new(), layout(1, 2)
    assert call(alice, UPDATE, board, position_json=sent).value["dashboard"]["chart_count"] == 2
    for chart, uuid in boards.sql("SELECT id, uuid::text FROM slices WHERE id IN (1, 2)"):
        assert boards.layout(board)[f"CHART-{chart}"]["meta"] == (
            sent[f"CHART-{chart}"]["meta"] | {"uuid": uuid})
    assert boards.charts(board) == [1, 2]


def test_a_layout_cannot_bring_in_data_that_the_caller_may_not_read(boards):
    [(victor,)] = boards.sql("SELECT id FROM ab_user WHERE username = 'victor'")
    board, client = boards.new(victor), boards.daemon.client("victor")
    error = refused(boards, client, UPDATE, board, position_json=layout(1, 2))
    assert error["error_type"] == "InvalidDashboardLayout"
    call(client, UPDATE, board, position_json=layout(1)).value


def test_a_filter_cannot_bring_in_data_that_the_caller_may_not_read(boards, alice):
    def sending(*filters):
        return {"json_metadata_overrides": {"native_filter_configuration": filters}}

    [(victor,)] = boards.sql("SELECT id FROM ab_user WHERE username = 'victor'")
    board, client = boards.new(victor, ALICE), boards.daemon.client("victor")
    for dataset in 1, 1.0, True, "1", 10**12:
        error = refused(boards, client, UPDATE, board, **sending(select("a", "region", dataset)))
        assert error["error_type"] == "InvalidRequest"
    call(alice, UPDATE, board, **sending(select("a", "region"))).value
    call(client, UPDATE, board, **sending(select("a", "region") | {"name": "Area"})).value
    for other in select("a", "sales_rep"), select("b", "region"), select("a", "region", 2):
        assert "may read" in refused(boards, client, UPDATE, board, **sending(other))["error"]


@only_subjects
@pytest.mark.parametrize("chart", [16, 17], ids=["for other viewers", "in the trash"])
def test_a_layout_cannot_bring_in_a_hidden_chart(boards, chart):
    error = refused(boards, boards.daemon.client("emma"), UPDATE, boards.new(EMMA),
                    position_json=layout(1, chart))
    assert f"Chart {chart} " in error["error"]


def with_row(*children):
    return layout(1) | {"ROW-1": {"id": "ROW-1", "type": "ROW", "children": children}}


@only_4_1
@pytest.mark.parametrize("kind, fields", [
    *(("InvalidDashboardLayout", {"position_json": sent}) for sent in [
        {}, layout(), layout(2), layout(1, 10**12), layout(1, "2"), with_row(),
        with_row("CHART-1", "GRID_ID"), with_row("CHART-1", "gone"), with_row("CHART-1", 7),
        with_row("CHART-1", "DASHBOARD_VERSION_KEY")]),
    *(("InvalidCSS", {"css": css}) for css in [
        "@IMPORT 'x';", r"@\69 mport 'x';", "a { b: url(java\tscript:x) }", "</style>"]),
    ("InvalidRequest", {"slug": "sales", "position_json": layout(1, 2)}),
    ("InvalidRequest", {"refresh_frequency": 1,
                        "json_metadata_overrides": {"refresh_frequency": 1}}),
    *(("InvalidRequest", {"json_metadata_overrides": sent}) for sent in [
        {"label_colors": []}, {"native_filter_configuration": [1]}, {"positions": {}}]),
    ("TagNotFound", {"tags": [10**12]}),
])
def test_one_bad_field_stops_the_whole_update(boards, admin, kind, fields):
    error = refused(boards, admin, UPDATE, boards.new(), title="After", **fields)
    assert error["error_type"] == kind


@only_4_1
@pytest.mark.parametrize("tool, fields, fault", [
    (UPDATE, {"title": " "}, "dashboard_title: Text must not be empty"),
    (UPDATE, {"title": "<script>x</script>"}, "dashboard_title: Text must not be empty"),
    (UPDATE, {"title": "javascript:x"}, "dashboard_title: Contains disallowed content"),
    (UPDATE, {"title": "x" * 501}, "dashboard_title: String exceeds"),
    (UPDATE, {"slug": "!?"}, "slug: Invalid value"),
    (UPDATE, {"slug": "12"}, "slug: Invalid value"),
    (UPDATE, {"description": "a\0b"}, "description: Invalid value"),
    (UPDATE, {"refresh_frequency": -1}, "refresh_frequency: Must be at least"),
    (OWNERS, {"add_owner_ids": [True]}, "add_owner_ids.0: Expected an integer"),
    (ROLES, {"remove_role_ids": [False]}, "remove_role_ids.0: Expected an integer"),
    (CERTIFY, {"certified_by": "<b></b>"}, "certified_by: No content remains after sanitization"),
    (CERTIFY, {"certification_details": " "}, "details: No content remains after sanitization"),
    (CERTIFY, {"certified_by": "x" * 501}, "certified_by: String exceeds"),
    *((tool, CHANGES[tool] | {"identifier": True}, "identifier: Expected an integer or a string")
      for tool in (OWNERS, ROLES, CERTIFY)),
])
def test_bad_arguments_are_named(boards, alice, tool, fields, fault):
    assert fault in refused(boards, alice, tool, boards.new(certified_by="Kept"), **fields)


@only_4_1
@pytest.mark.parametrize("tool, fields", [
    (OWNERS, {"add_owner_ids": []}), (OWNERS, {"add_owner_ids": [3], "remove_owner_ids": ["3"]}),
    (ROLES, {})])
def test_a_change_of_members_names_someone_and_no_one_twice(boards, alice, tool, fields):
    assert "none in both" in refused(boards, alice, tool, boards.new(), **fields)["error"]


def test_tags_replace_the_custom_ones_for_those_who_may_tag(boards, admin):
    board, (first, _), (second, name) = boards.new(EMMA), boards.new_tag(), boards.new_tag()
    call(admin, UPDATE, board, tags=[first]).value
    answer = call(admin, UPDATE, board, tags=[second, second]).value
    assert [tag["id"] for tag in answer["dashboard"]["tags"]] == [second]
    assert set(boards.tags(board)) == {name, *owner_tags(boards, EMMA)}
    implicit, _ = boards.new_tag("favorited_by")
    assert refused(boards, admin, UPDATE, board, tags=[implicit])["error_type"] == "TagNotFound"
    boards.sql("DELETE FROM ab_permission_view_role WHERE role_id <> 1 AND permission_view_id IN ("
               "SELECT pv.id FROM ab_permission_view pv, ab_permission p, ab_view_menu v"
               " WHERE p.id = permission_id AND v.id = view_menu_id"
               " AND (v.name = 'Tag' OR p.name = 'can_tag'))")
    emma = boards.daemon.client("emma")
    assert refused(boards, emma, UPDATE, board, tags=[])["error_type"] == "TagForbidden"
    call(emma, UPDATE, board, tags=[second]).value


@only_4_1
def test_filters_on_screen_stop_an_update_but_not_governance(boards, alice):
    board = boards.new()
    alice.headers["X-Superset-Dashboard-Scope"] = scope(board)
    call(alice, UPDATE, board, title="Unfiltered").value
    alice.headers["X-Superset-Dashboard-Scope"] = scope(
        board, chart_filters={"1": {"time_range": "Last week"}})
    assert "scope refused this call" in refused(boards, alice, UPDATE, board, title="After")
    for tool in OWNERS, ROLES, CERTIFY:
        call(alice, tool, board, **CHANGES[tool]).value


def test_owners_are_added_and_removed_with_their_tags(boards, alice):
    board = boards.new(ALICE, SAM)
    call(alice, UPDATE, board, title="Tagged").value
    answer = call(alice, OWNERS, board, add_owner_ids=[DEVON, ALICE, DANA, DANA],
                  remove_owner_ids=[SAM]).value
    assert (answer["added_owner_ids"], answer["removed_owner_ids"]) == ([DANA, DEVON], [SAM])
    assert boards.owners(board) == [ALICE, DANA, DEVON] and len(answer["owners"]) == 3
    assert boards.tags(board) == owner_tags(boards, ALICE, DANA, DEVON)
    assert answer["owners"][0] == {"id": ALICE + 100 * boards.subjects, "label": "Alice Archer",
                                   "type": "USER", "active": True}


def test_the_last_owner_goes_only_with_a_successor(boards, alice, admin):
    board = boards.new()
    for client in alice, admin:
        error = refused(boards, client, OWNERS, board, remove_owner_ids=[ALICE, ALICE])
        assert "at least one owner" in error["error"]
    refused(boards, admin, OWNERS, board, remove_owner_ids=[ALICE], add_owner_ids=[10**12])
    call(admin, OWNERS, board, remove_owner_ids=[ALICE], add_owner_ids=[DANA]).value
    assert boards.owners(board) == [DANA]


def test_strangers_are_neither_removed_nor_added(boards, alice):
    board = boards.new(ALICE, SAM)
    call(alice, ROLES, board, add_role_ids=[EMEA, AUDITORS]).value
    assert "[2, 4]" in refused(boards, alice, OWNERS, board, remove_owner_ids=[DANA])["error"]
    assert "[13, 14]" in refused(boards, alice, ROLES, board, remove_role_ids=[1])["error"]
    assert "[999]" in refused(boards, alice, OWNERS, board, add_owner_ids=[DANA, 999])["error"]
    assert "[999]" in refused(boards, alice, ROLES, board, add_role_ids=[1, 999])["error"]


def test_a_call_without_effect_lists_no_one(boards, alice):
    board = boards.new(ALICE, SAM)
    call(alice, ROLES, board, add_role_ids=[EMEA]).value
    before = boards.state(board)
    for tool, noun, fields, warnings in [(OWNERS, "owner", {"add_owner_ids": [SAM]}, 1),
                                         (OWNERS, "owner", {"remove_owner_ids": [ALICE]}, 2),
                                         (ROLES, "role", {"add_role_ids": [EMEA]}, 1)]:
        answer = call(alice, tool, board, **fields).value
        assert answer[f"{noun}s"] == answer[f"added_{noun}_ids"] == []
        assert answer[f"removed_{noun}_ids"] == [] and len(answer["warnings"]) == warnings
        assert answer["warnings"][-1].startswith("No effective change")
    assert boards.state(board) == before


def test_owners_remove_themselves_only_with_a_resolver(boards, alice, serve):
    board = boards.new()
    answer = call(alice, OWNERS, board, remove_owner_ids=[ALICE], add_owner_ids=[SAM]).value
    assert answer["removed_owner_ids"] == [] and "re-added" in answer["warnings"][0]
    assert boards.owners(board) == [ALICE, SAM]
    freed = serve(superset={"extra_editors_resolver": "yes"}).client("alice")
    assert call(freed, OWNERS, board, remove_owner_ids=[ALICE]).value["removed_owner_ids"] == [2]
    assert boards.owners(board) == [SAM]


@only_4_1
@pytest.mark.parametrize("flag, in_use, tagged", [
    ("-TAGGING_SYSTEM", True, False), (None, False, False), (None, True, True)])
def test_owner_tags_follow_the_flag_or_else_the_site(boards, serve, flag, in_use, tagged):
    boards.sql("DELETE FROM tagged_object; DELETE FROM tag")
    boards.new_tag("type" if in_use else "custom")
    board = boards.new()
    call(serve(superset={"features": flag}).client("alice"), OWNERS, board,
         add_owner_ids=[SAM]).value
    assert boards.tags(board) == (owner_tags(boards, ALICE, SAM) if tagged else [])


def test_roles_restrict_a_dashboard_until_the_last_goes(boards, alice):
    board, devon = boards.new(), boards.daemon.client("devon")
    answer = call(alice, ROLES, board, add_role_ids=[EXECUTIVES]).value
    assert answer["viewers_enabled"] and answer["added_role_ids"] == [EXECUTIVES]
    assert [(one["label"], one["type"]) for one in answer["roles"]] == [
        ("Executive Viewer", "ROLE")]
    assert devon.dashboard(board).error_type == "not_found"
    answer = call(alice, ROLES, board, remove_role_ids=[EXECUTIVES]).value
    assert (answer["roles"], answer["removed_role_ids"]) == ([], [EXECUTIVES])
    assert devon.dashboard(board).value["id"] == board


def test_without_the_flag_a_role_is_added_only_where_it_binds(boards, alice, serve):
    board, daemon = boards.new(), serve(superset={"features": "-DASHBOARD_RBAC -ENABLE_VIEWERS"})
    if boards.subjects:
        answer = call(daemon.client("alice"), ROLES, board, add_role_ids=[EXECUTIVES]).value
        assert "ENABLE_VIEWERS" in answer["warnings"][0]
        assert daemon.client("devon").dashboard(board).error_type == "not_found"
    else:
        error = refused(boards, daemon.client("alice"), ROLES, board, add_role_ids=[EXECUTIVES])
        assert "DASHBOARD_RBAC" in error["error"]
        call(alice, ROLES, board, add_role_ids=[EXECUTIVES]).value
        answer = call(daemon.client("alice"), ROLES, board, remove_role_ids=[EXECUTIVES]).value
        assert "DASHBOARD_RBAC" in answer["warnings"][0] and boards.roles(board) == []
    assert answer["viewers_enabled"] is False


@only_subjects
def test_other_kinds_of_subject_stay_and_go_on_restricting(boards, admin):
    def kinds(table):
        return [kind for kind, in boards.sql(
            f"SELECT type FROM {table} JOIN subjects s ON s.id = subject_id"
            " WHERE dashboard_id = 12 ORDER BY 1")]

    answer = call(admin, OWNERS, "mixed", add_owner_ids=[SAM], remove_owner_ids=[ALICE]).value
    assert [one["label"] for one in answer["owners"]] == ["Sam Silva"]
    assert call(admin, ROLES, "mixed", remove_role_ids=[EXECUTIVES]).value["roles"] == []
    assert (kinds("dashboard_editors"), kinds("dashboard_viewers")) == ([1, 2, 3], [1, 3])
    emma = boards.daemon.client("emma")
    assert emma.dashboard(1).value and emma.dashboard(12).error_type == "not_found"
    call(boards.daemon.client("gwen"), CERTIFY, "mixed", certified_by="A group's member").value


@only_subjects
def test_a_missing_subject_is_made(boards, alice):
    board = boards.new()
    boards.sql("DELETE FROM subjects WHERE user_id = 13 OR role_id = 16")
    assert call(alice, OWNERS, board, add_owner_ids=[13]).value["owners"][1]["label"] == (
        "Zed Zimmer")
    assert call(alice, ROLES, board, add_role_ids=[16]).value["roles"][0]["label"] == "Online Only"
    assert boards.sql("SELECT type FROM subjects WHERE user_id = 13 OR role_id = 16"
                      " ORDER BY 1") == [(1,), (2,)]


def test_certification_fields_act_apart(boards, alice):
    board = boards.new(certified_by="Finance", certification_details="Old")
    for fields, stored in [
        ({"certification_details": "<i>Q3</i> data: 2024"}, ["Finance", "Q3 data: 2024"]),
        ({"certified_by": "Finance"}, ["Finance", "Q3 data: 2024"]),
        ({"certified_by": ""}, [None, "Q3 data: 2024"]),
    ]:
        nulls = {"certified_by": None, "certification_details": None}
        answer = call(alice, CERTIFY, board, **nulls | fields).value
        assert answer["changed_fields"] == list(fields)
        assert [answer[key] for key in nulls] == [boards.row(board)[key] for key in nulls] == stored


@only_4_1
def test_text_that_only_resembles_markup_is_stored_as_typed(boards, alice):
    board, text = boards.new(), "cost<price and margin>0, sales&region"
    assert call(alice, UPDATE, board, title=text).value["warnings"] == []
    call(alice, CERTIFY, board, certified_by=text, certification_details=text).value
    row = boards.row(board)
    assert row["dashboard_title"] == row["certified_by"] == row["certification_details"] == text


def test_an_externally_managed_dashboard_is_not_certified(boards, admin):
    board = boards.new(is_managed_externally=True)
    assert refused(boards, admin, CERTIFY, board, certified_by="Me")["managed_externally"]


@only_subjects
def test_a_version_history_is_not_bypassed(boards, alice):
    board = boards.new()
    boards.sql("CREATE TABLE dashboards_version ()")
    try:
        for tool in UPDATE, CERTIFY:
            assert "only Superset" in refused(boards, alice, tool, board, **CHANGES[tool])["error"]
        call(alice, OWNERS, board, **CHANGES[OWNERS]).value
    finally:
        boards.sql("DROP TABLE dashboards_version")


@only_4_1
@pytest.mark.parametrize("tool", CHANGES)
def test_custom_hooks_never_fall_back_on_the_tables(boards, serve, tool):
    client = serve(superset={"hooks": "custom"}).client("admin")
    assert "Superset" in str(refused(boards, client, tool, boards.new(), **CHANGES[tool]))


@pytest.mark.parametrize("boards", ["4.1", "subjects"], indirect=True)
def test_two_removals_at_once_leave_one_owner(boards):
    clients = [boards.daemon.client("admin") for _ in range(2)]
    with ThreadPoolExecutor(2) as pool, boards.metadata.session() as other:
        for _ in range(10):
            board = boards.new(ALICE, SAM)
            # Neither call may end until both have begun.
            other.execute(f"BEGIN; SELECT FROM dashboards WHERE id = {board} FOR UPDATE")
            calls = [pool.submit(call, client, OWNERS, board, remove_owner_ids=[owner])
                     for client, owner in zip(clients, [ALICE, SAM])]
            wait_for("both to wait", lambda: sessions(boards, "wait_event_type = 'Lock'") == 2)
            other.execute("COMMIT")
            failed = [one.result().is_error for one in calls]
            assert (failed, boards.owners(board)) in [([True, False], [ALICE]),
                                                      ([False, True], [SAM])]


def sessions(boards, condition):
    return boards.sql("SELECT count(*) FROM pg_stat_activity WHERE usename = 'facetd'"
                      f" AND datname = current_database() AND {condition}")[0][0]


@only_4_1
@pytest.mark.parametrize("withdrawal, said", [
    ("DELETE FROM dashboard_user WHERE dashboard_id = {board}", '"permission_denied":true'),
    ("DELETE FROM ab_user_role WHERE user_id = {user}", "not found"),
    ("UPDATE ab_user SET active = false WHERE id = {user}", "no such active user"),
])
def test_a_right_withdrawn_while_the_call_waits_for_the_lock_is_gone(boards, withdrawal, said):
    [(user, name)] = boards.sql(
        "INSERT INTO ab_user (id, first_name, last_name, username, email, active)"
        " SELECT n, 'A', 'B', 'u' || n, n, true FROM (SELECT max(id) + 1 FROM ab_user) AS next (n)"
        " RETURNING id, username")
    boards.sql("INSERT INTO ab_user_role SELECT max(id) + 1, %s, 3 FROM ab_user_role", user)
    board = boards.new(user)
    with ThreadPoolExecutor(1) as pool, boards.metadata.session() as other:
        other.execute(f"BEGIN; SELECT FROM dashboards WHERE id = {board} FOR UPDATE")
        waiting = pool.submit(call, boards.daemon.client(name), UPDATE, board, title="After")
        wait_for("the call to wait", lambda: sessions(boards, "wait_event_type = 'Lock'"))
        other.execute(withdrawal.format(board=board, user=user) + "; COMMIT")
        assert said in waiting.result().error
    assert boards.row(board)["dashboard_title"] == "Before"


@only_4_1
@pytest.mark.parametrize("table", ["dashboards", "tag"])
@pytest.mark.parametrize("tool, fields", [
    (UPDATE, {"title": "After", "position_json": layout(1, 2)}),
    (OWNERS, {"add_owner_ids": [DANA], "remove_owner_ids": [ALICE]}),
])
def test_a_daemon_killed_halfway_through_a_write_leaves_none_of_it(
        boards, admin, configure, table, tool, fields):
    board, doomed = boards.new(), Daemon(configure())
    before, client = boards.state(board), doomed.client("admin")
    with ThreadPoolExecutor(1) as pool, boards.metadata.session() as other:
        other.execute(f"BEGIN; LOCK {table} IN SHARE MODE")
        lost = pool.submit(call, client, tool, board, **fields)
        try:
            wait_for("a write to be half done", lambda: sessions(
                boards, "wait_event_type = 'Lock' AND backend_xid IS NOT NULL"))
        finally:
            os.kill(doomed.server.pid, signal.SIGKILL)
            doomed.server.wait()
        with pytest.raises((OSError, http.client.HTTPException)):
            lost.result()
    client.close()
    wait_for("its transaction to end", lambda: not sessions(boards, "backend_xid IS NOT NULL"))
    assert boards.state(board) == before
    call(admin, tool, board, **fields).value


@only_4_1
def test_a_daemon_killed_amid_many_writes_leaves_each_whole_or_absent(boards, configure):
    pending, confirmed = [boards.new() for _ in range(120)], []
    doomed = Daemon(configure(superset={"features": FEATURES}))

    def hand_over(client, share):
        with suppress(OSError, http.client.HTTPException):
            for board in share:
                call(client, OWNERS, board, add_owner_ids=[DANA], remove_owner_ids=[ALICE]).value
                confirmed.append(board)
                if len(confirmed) >= 40:
                    os.kill(doomed.server.pid, signal.SIGKILL)
        client.close()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(hand_over, [doomed.client("admin") for _ in range(6)],
                      [pending[start::6] for start in range(6)]))
    assert doomed.server.wait() == -signal.SIGKILL and len(confirmed) < len(pending)
    wait_for("its transactions to end", lambda: not sessions(boards, "backend_xid IS NOT NULL"))
    whole, absent = ([DANA], ADMIN, ["owner:3"]), ([ALICE], None, [])
    for board in pending:
        state = boards.owners(board), boards.row(board)["changed_by_fk"], boards.tags(board)
        assert state == whole or state == absent and board not in confirmed


def test_check_is_content_with_the_grants_that_it_asked_for(boards):
    said = run(boards.daemon.config, "check").stdout
    assert "may change charts and dashboards" in said and "GRANT" not in said


@only_4_1
@pytest.mark.parametrize("privilege, grant, listed", [
    ("UPDATE ON dashboards", "GRANT UPDATE ON dashboards TO facetd;", False),
    ("DELETE ON dashboard_user", "GRANT INSERT, DELETE ON dashboard_user TO facetd;", True),
    ("USAGE ON dashboard_user_id_seq", "GRANT USAGE ON dashboard_user_id_seq TO facetd;", True),
])
def test_check_names_the_tools_and_the_grant_that_they_lack(
        boards, alice, privilege, grant, listed):
    boards.sql(f"REVOKE {privilege} FROM facetd")
    try:
        done = run(boards.daemon.config, "check")
        assert grant in done.stdout and all(tool in done.stdout for tool in CHANGES)
        assert (OWNERS in alice.offered(), done.returncode != 0) == (listed, listed)
        if listed:
            refused(boards, alice, OWNERS, boards.new(), **CHANGES[OWNERS])
    finally:
        boards.sql(grant)


@only_4_1
def test_the_descriptors_are_small(alice):
    tools = [one for one in alice.definitions().values() if one["name"] in CHANGES]
    assert len(tools) == 4 and len(json.dumps(tools, separators=(",", ":"))) <= 4500
