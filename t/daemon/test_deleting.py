"""Deleting charts and dashboards, and bringing them back, on every schema."""

import json
import uuid
from contextlib import ExitStack

import pytest

from support.boards import ALICE, AUDITORS, DANA, Boards, grant_what_check_asks, layout, select
from support.facetd import Daemon, run, write_config
from support.releases import REVISIONS, add_subjects
from support.stand_in import Answer, StandIn
from support.stored_tokens import migrate

TOOLS = {"delete_chart", "delete_dashboard"}
FEATURES = "DASHBOARD_RBAC ENABLE_VIEWERS TAGGING_SYSTEM "
SCHEMAS = {"4.1": ("4.1", ""), "6.1": ("6.1", ""), "subjects": ("next", "-SOFT_DELETE"),
           "trash": ("next", "SOFT_DELETE")}
TABLES = {"dashboard": "dashboards", "chart": "slices"}
LINKS = ("dashboard_slices dashboard_user dashboard_roles dashboard_editors dashboard_viewers"
         " slice_user chart_editors chart_viewers embedded_dashboards tagged_object favstar")


def on(*schemas):
    return pytest.mark.parametrize("site", schemas, indirect=True)


for_good = on("4.1", "6.1", "subjects")
both_kinds = pytest.mark.parametrize("kind", TABLES)


class Site(Boards):
    def call(self, tool, identifier, user="alice", **more):
        return self.daemon.client(user).call(tool, request={"identifier": identifier, **more})

    def refusal(self, tool, identifier, user="alice"):
        """The type of the error, which has changed nothing."""
        before = self.rows()
        result = self.call(tool, identifier, user)
        assert result.is_error and self.rows() == before
        body = json.loads(result.text)
        assert not body["success"]
        assert body["permission_denied"] == (body["error_type"] == "Forbidden")
        return body["error_type"]

    def rows(self):
        tables = self.sql("SELECT name FROM unnest(%s) AS name WHERE to_regclass(name) IS NOT NULL",
                          [*TABLES.values(), *LINKS.split()])
        return {name: self.sql(f"SELECT to_jsonb(x)::text FROM {name} x ORDER BY 1")
                for name, in tables}

    def one(self, statement, *parameters):
        [(value,)] = self.sql(statement, *parameters)
        return value

    def dataset(self, readable=True):
        dataset = self.one("INSERT INTO tables (table_name, database_id, perm, uuid)"
                           " VALUES (%s, 1, 'first', gen_random_uuid()) RETURNING id",
                           uuid.uuid4().hex)
        if readable:
            self.sql("UPDATE tables t SET (perm, schema_perm, catalog_perm) = (o.perm,"
                     " o.schema_perm, o.catalog_perm) FROM tables o WHERE o.id = 1 AND t.id = %s",
                     dataset)
        return dataset

    def chart(self, dataset=1, owner=ALICE):
        chart = self.one(
            "INSERT INTO slices (uuid, slice_name, viz_type, params, datasource_type,"
            " datasource_id, perm, schema_perm, catalog_perm, created_on)"
            " SELECT gen_random_uuid(), 'It''s \"é\" \\', 'pie', '{ \"a\" : 1.50 }', 'table', id,"
            " perm, schema_perm, catalog_perm, now() FROM tables WHERE id = %s RETURNING id",
            dataset)
        self.sql("INSERT INTO chart_editors (chart_id, subject_id)"
                 " SELECT %s, id FROM subjects WHERE user_id = %s" if self.subjects else
                 "INSERT INTO slice_user (slice_id, user_id) VALUES (%s, %s)", chart, owner)
        return chart

    def board(self, chart, owner=ALICE, **fields):
        board = self.new(owner, position_json=json.dumps(layout(chart)), **fields)
        self.sql("UPDATE dashboard_slices SET slice_id = %s WHERE dashboard_id = %s", chart, board)
        return board

    def limit_to(self, board, role):
        self.sql("INSERT INTO dashboard_viewers (dashboard_id, subject_id)"
                 " SELECT %s, id FROM subjects WHERE role_id = %s" if self.subjects else
                 "INSERT INTO dashboard_roles (dashboard_id, role_id) VALUES (%s, %s)", board, role)

    def furnished(self, kind):
        """A chart or its dashboard, with a row in each table that can have one."""
        chart = self.chart()
        board = self.board(chart, slug=uuid.uuid4().hex)
        self.limit_to(board, AUDITORS)
        self.sql("INSERT INTO embedded_dashboards (uuid, dashboard_id, allow_domain_list)"
                 " VALUES (gen_random_uuid(), %s, 'a.example')", board)
        if self.subjects:
            self.sql("INSERT INTO chart_viewers (chart_id, subject_id)"
                     " SELECT %s, id FROM subjects WHERE user_id = %s", chart, DANA)
        number = board if kind == "dashboard" else chart
        for other in TABLES:
            self.sql("INSERT INTO tagged_object (tag_id, object_id, object_type, created_by_fk)"
                     " VALUES (%s, %s, %s, %s)", self.new_tag()[0], number, other, DANA)
        self.sql("INSERT INTO favstar (user_id, class_name, obj_id) VALUES (%s, %s, %s)",
                 DANA, "Dashboard" if kind == "dashboard" else "slice", number)
        return number

    def restore(self, kind, number, user="alice"):
        """The warnings."""
        return " ".join(self.call(f"restore_{kind}", number, user).value["warnings"])


def start(stack, cluster, folder, schema, migrates=True):
    fixture, flag = SCHEMAS.get(schema, ("next", ""))
    database = cluster.metadata(fixture)
    stack.callback(database.drop)
    if flag:
        add_subjects(database)
    config = write_config(folder, database, superset={"features": FEATURES + flag, "url": None})
    if schema == "6.1":
        grant_what_check_asks(database, config)
    else:
        database.make_role(access="write")
    if migrates:
        migrate(config)
    made = Site(database, stack.enter_context(database.session()))
    made.daemon = stack.enter_context(Daemon(config))
    return made


@pytest.fixture(scope="module")
def sites(cluster, tmp_path_factory):
    with ExitStack() as stack:
        yield {schema: start(stack, cluster, tmp_path_factory.mktemp("facetd"), schema)
               for schema in SCHEMAS}


@pytest.fixture(params=SCHEMAS)
def site(request, sites):
    return sites[request.param]


@for_good
@both_kinds
def test_every_row_goes_and_comes_back(site, kind):
    number = site.furnished(kind)
    key = str(site.one(f"SELECT uuid FROM {TABLES[kind]} WHERE id = %s", number))
    before = site.rows()
    seen = site.call(f"delete_{kind}", number, dry_run=True).value
    assert seen["dry_run"] and seen["changes"] and site.rows() == before

    done = site.call(f"delete_{kind}", key).value
    assert (done["deleted_id"], done["soft_deleted"]) == (number, False) and done["change_id"]
    assert site.sql(f"SELECT FROM {TABLES[kind]} WHERE id = %s", number) == []
    assert kind not in [name for name, in site.sql(
        "SELECT object_type::text FROM tagged_object WHERE object_id = %s", number)]
    deleted = site.rows()
    other = TABLES["chart" if kind == "dashboard" else "dashboard"]
    assert deleted[other] == before[other]
    assert len(deleted["tagged_object"]) == len(before["tagged_object"]) - 1

    assert site.call(f"restore_{kind}", number, dry_run=True).value["restored_id"] is None
    assert site.rows() == deleted
    back = site.call(f"restore_{kind}", key).value
    assert (back["restored_id"], back["restored_name"], back["warnings"]) == (
        number, done["deleted_name"], [])
    assert site.rows() == before
    assert site.refusal(f"restore_{kind}", number) == "NotFound"


@both_kinds
def test_undo_change_takes_back_a_deletion_and_its_own_undoing(site, kind):
    number, alice = site.furnished(kind), site.daemon.client("alice")
    before, change = site.rows(), site.call(f"delete_{kind}", number).value
    in_trash = change["soft_deleted"]
    for is_there in True, False, True:
        change = alice.call("undo_change", request={"change_id": change["change_id"]}).value
        assert site.call(f"get_{kind}_info", number).is_error != is_there
    assert in_trash or site.rows() == before


@on("trash")
@both_kinds
def test_the_trash_is_used_where_there_is_one(site, kind):
    number = site.furnished(kind)
    links = {name: rows for name, rows in site.rows().items() if name != TABLES[kind]}
    trashed = f"SELECT deleted_at IS NOT NULL FROM {TABLES[kind]} WHERE id = {number}"
    assert site.call(f"delete_{kind}", number).value["soft_deleted"] and site.one(trashed)
    assert site.refusal(f"delete_{kind}", number) == "NotFound"
    assert site.restore(kind, number) == "" and not site.one(trashed)
    assert links.items() <= site.rows().items()


@both_kinds
def test_only_editors_and_admins_delete_and_restore(site, kind):
    chart = site.chart()
    number = chart if kind == "chart" else site.board(chart)
    assert site.refusal(f"delete_{kind}", number, "devon") == "Forbidden"
    assert site.refusal(f"delete_{kind}", 2 ** 40) == "NotFound"
    keys = "ID, UUID or URL" if kind == "chart" else "ID, UUID, slug or URL"
    assert f"Send its {keys}; `search`" in site.call(f"delete_{kind}", "A name").error
    site.call(f"delete_{kind}", number).value
    assert site.refusal(f"restore_{kind}", number, "devon") == "NotFound"
    for nothing in "no such", 2 ** 40, str(uuid.uuid4()):
        assert site.refusal(f"restore_{kind}", nothing, "admin") == "NotFound"
    assert site.restore(kind, number, "admin") == ""


@both_kinds
def test_what_a_report_uses_stays(site, kind):
    number = site.furnished(kind)
    site.sql(f"INSERT INTO report_schedule (type, name, crontab, extra_json, {kind}_id)"
             " VALUES ('Report', %s, '0 0 * * *', '{}', %s)", uuid.uuid4().hex, number)
    assert site.refusal(f"delete_{kind}", number) == "ReportsExist"


@on("4.1")
def test_a_welcome_page_and_rows_that_could_not_be_kept_stay(site):
    board = site.new()
    site.sql("INSERT INTO user_attribute (user_id, welcome_dashboard_id) VALUES (%s, %s)",
             DANA, board)
    assert site.refusal("delete_dashboard", board) == "InUse"
    for action, expected in ("CASCADE", "Unavailable"), ("NO ACTION", "Conflict"):
        board = site.new()
        site.sql(f"CREATE TABLE notes (board int REFERENCES dashboards ON DELETE {action});"
                 "INSERT INTO notes VALUES (%s)", board)
        try:
            assert site.refusal("delete_dashboard", board) == expected
        finally:
            site.sql("DROP TABLE notes")


def test_a_slug_that_is_taken_is_given_up(site):
    slug = uuid.uuid4().hex
    board = site.new(slug=slug)
    site.call("delete_dashboard", slug).value
    other = site.new(slug=slug)
    assert slug in site.restore("dashboard", board)
    assert (site.row(board)["slug"], site.row(other)["slug"]) == (None, slug)


@for_good
@pytest.mark.parametrize("gone", ["role", "chart"])
def test_a_dashboard_that_would_open_for_more_returns_unpublished(site, gone):
    chart = site.chart()
    board = site.board(chart)
    role = site.one("INSERT INTO ab_role (id, name) SELECT max(id) + 1, %s FROM ab_role"
                    " RETURNING id", uuid.uuid4().hex)
    if site.subjects:
        site.sql("INSERT INTO subjects (type, role_id, label) VALUES (2, %s, 'Few')", role)
    site.limit_to(board, role)
    site.call("delete_dashboard", board).value
    site.sql(*(("DELETE FROM ab_role WHERE id = %s", role) if gone == "role" else
               ("DELETE FROM slices WHERE id = %s", chart)))
    said = site.restore("dashboard", board)
    assert "unpublished" in said and "without 1 of its 1" in said
    assert site.row(board)["published"] is False


@on("6.1")
def test_a_user_and_a_theme_that_have_gone_are_left_out(site):
    user = site.one("INSERT INTO ab_user (id, first_name, last_name, username, email)"
                    " VALUES (9000, 'a', 'b', 'left', 'left@example.com') RETURNING id")
    theme = site.one("INSERT INTO themes (theme_name, is_system, is_system_default,"
                     " is_system_dark) VALUES ('Dark', false, false, false) RETURNING id")
    board = site.new(ALICE, user, created_by_fk=user, changed_by_fk=DANA, theme_id=theme)
    site.call("delete_dashboard", board).value
    site.sql("DELETE FROM ab_user WHERE id = %s; DELETE FROM themes WHERE id = %s", user, theme)
    said = site.restore("dashboard", board)
    assert "1 of its 2 owners" in said and "theme" in said
    row = site.row(board)
    assert [row[name] for name in ("created_by_fk", "changed_by_fk", "theme_id", "published")] == [
        None, DANA, None, True]
    assert site.owners(board) == [ALICE]


@for_good
@pytest.mark.parametrize("lent", ["chart", "filter"])
def test_restoring_lends_no_data_that_the_caller_cannot_read(site, lent):
    closed = site.dataset(readable=False)
    chart = site.chart(closed if lent == "chart" else 1)
    board = site.board(chart, DANA, json_metadata=json.dumps(
        {"native_filter_configuration": [select("a", "a", closed if lent == "filter" else 1)]}))
    site.limit_to(board, AUDITORS)
    assert "Only an admin" in site.call("delete_dashboard", board, "dana").value["warnings"][0]
    assert site.refusal("restore_dashboard", board, "dana") == "Forbidden"
    site.sql("UPDATE tables SET perm = (SELECT perm FROM tables WHERE id = 1) WHERE id = %s",
             closed)
    assert site.restore("dashboard", board, "dana") == ""


@for_good
def test_a_chart_returns_with_the_permissions_of_its_dataset_now(site):
    dataset = site.dataset()
    chart = site.chart(dataset, DANA)
    names = f"SELECT perm, schema_perm, catalog_perm FROM slices WHERE id = {chart}"
    site.call("delete_chart", chart, "dana").value
    site.sql("UPDATE tables SET (perm, schema_perm, catalog_perm) = ('a', 'b', 'c') WHERE id = %s",
             dataset)
    assert site.refusal("restore_chart", chart, "dana") == "Forbidden"
    assert site.restore("chart", chart, "admin") == "" and site.sql(names) == [("a", "b", "c")]
    site.call("delete_chart", chart, "admin").value
    site.sql("DELETE FROM tables WHERE id = %s", dataset)
    assert "dataset no longer exists" in site.restore("chart", chart, "dana")
    assert site.sql(names) == [(None, None, None)]


@on("4.1")
def test_a_chart_returns_to_the_dashboards_that_kept_its_place(site):
    chart = site.chart()
    kept, rearranged, unplaced = (site.board(chart) for _ in range(3))
    move = "UPDATE dashboards SET position_json = %s WHERE id = %s"
    site.sql(move, "{}", unplaced)
    [warning] = site.call("delete_chart", chart).value["warnings"]
    assert "3 dashboard" in warning and "last chart" in warning
    assert site.call("get_dashboard_info", kept).value["charts"] == []
    site.sql(move, json.dumps(layout(chart * 10)), rearranged)
    assert "1 of its 3 places" in site.restore("chart", chart)
    assert [site.charts(board) for board in (kept, rearranged, unplaced)] == [[chart], [], [chart]]


@on("4.1")
def test_an_old_image_does_not_return_over_what_happened_later(site):
    board = site.new()
    key = site.row(board)["uuid"]
    site.call("delete_dashboard", board).value
    imported = site.new(uuid=key)
    assert site.refusal("restore_dashboard", board) == "Conflict"
    site.sql("DELETE FROM dashboards WHERE id = %s", imported)
    site.restore("dashboard", board)
    site.sql("DELETE FROM dashboards WHERE id = %s", board)
    assert site.refusal("restore_dashboard", board, "admin") == "NotFound"


@on("trash")
@both_kinds
def test_with_custom_hooks_superset_does_the_work(site, kind, tmp_path):
    number = site.furnished(kind)
    key = site.one(f"SELECT uuid FROM {TABLES[kind]} WHERE id = %s", number)

    def sets(value):
        site.sql(f"UPDATE {TABLES[kind]} SET deleted_at = {value} WHERE id = %s", number)
        return Answer(200, {})

    def call(verb, answer, **more):
        """Returns the reply, and the paths of the requests that write."""
        superset.gives(answer)
        for path in f"{kind}/{number}", "security/csrf_token/":
            superset.doors[f"/api/v1/{path}"] = 200
        result = daemon.client("admin").call(
            f"{verb}_{kind}", request={"identifier": number, **more})
        return json.loads(result.text), [path for path, _, body in superset.requests if body]

    with StandIn() as superset, Daemon(write_config(tmp_path, site.metadata, superset={
            "features": FEATURES + "SOFT_DELETE", "url": superset.url, "hooks": "custom",
            "assume_features": "yes"})) as daemon:
        before = site.rows()
        assert call("delete", Answer(200, {}), dry_run=True)[1] == []
        assert call("delete", Answer(403, {}))[0]["error_type"] == "Forbidden"
        assert call("delete", Answer(422, {}))[0]["error_type"] == "DatabaseError"
        reply, paths = call("delete", lambda: sets("now()"))
        assert reply["soft_deleted"] and reply["change_id"]
        assert paths == [f"/api/v1/{kind}/{number}"]
        reply, paths = call("restore", lambda: sets("NULL"))
        assert reply["change_id"] and paths == [f"/api/v1/{kind}/{key}/restore"]
        assert site.rows() == before


@on("4.1")
def test_with_custom_hooks_and_no_trash_nothing_is_deleted(site, tmp_path):
    with StandIn() as superset, Daemon(write_config(tmp_path, site.metadata, superset={
            "url": superset.url, "hooks": "custom"})) as daemon:
        superset.gives(Answer(200, {}))
        admin = daemon.client("admin")
        assert not admin.tools() & TOOLS
        assert "Unavailable" in admin.call("delete_chart", request={"identifier": 1}).text


def test_without_history_only_a_trash_allows_deleting(cluster, tmp_path):
    with ExitStack() as stack:
        site = start(stack, cluster, tmp_path, "trash", migrates=False)
        board = site.new()
        assert site.call("delete_dashboard", board).value["change_id"] is None
        assert site.restore("dashboard", board) == ""
        site.sql("ALTER TABLE slices DROP deleted_at")
        assert site.daemon.client("alice").tools() & TOOLS == {"delete_dashboard"}
        assert site.refusal("delete_chart", site.chart()) == "Unavailable"


def test_an_upgrade_of_superset_is_refused_or_told(cluster, tmp_path):
    with ExitStack() as stack:
        site = start(stack, cluster, tmp_path, "6.0")
        site.sql("SELECT setval('dashboards_id_seq', 1000)")  # past the rows of add_subjects
        owned, unowned = site.new(), site.new()
        site.sql("DELETE FROM dashboard_user WHERE dashboard_id = %s", unowned)
        for board in owned, unowned:
            site.call("delete_dashboard", board, "admin").value
        add_subjects(site.metadata)
        site.sql("UPDATE alembic_version SET version_num = %s", REVISIONS["6.1"])
        site.metadata.make_role(access="write")
        assert site.refusal("restore_dashboard", owned) == "Unavailable"
        assert "upgraded" in site.restore("dashboard", unowned, "admin")


@on("4.1")
def test_without_its_grants_only_deleting_is_left_out(site):
    site.sql("REVOKE DELETE ON slices FROM facetd")
    try:
        offered = site.daemon.client("alice").tools()
        assert "update_dashboard" in offered and not offered & TOOLS
        assert "facetd check" in site.call("delete_dashboard", site.new()).error
        said = run(site.daemon.config, "check").stdout
        assert "may change charts and dashboards" in said
        assert TOOLS <= set(said.partition("leave out ")[2].splitlines()[0].split(", "))
        assert "GRANT DELETE ON slices TO facetd;" in said
    finally:
        site.sql("GRANT DELETE ON slices TO facetd")
    assert site.daemon.client("alice").tools() >= TOOLS
