"""list_dashboards, list_charts and list_datasets, and the schemas that describe them."""

import json

import pytest

from support import FIXTURES, tokens
from support.catalog import ids, where
from support.facetd import SUPERSET_URL, Daemon, write_config
from support.releases import add_subjects

ACCESS = json.loads((FIXTURES / "superset-next" / "access.json").read_text())
RECORDED = json.loads((FIXTURES / "superset-next" / "catalog-responses.json").read_text())
KINDS = ("dashboards", "charts", "datasets")
PEOPLE = {"editors", "owner", "owners", "roles"} | {
    f"{act}_by{form}" for act in ("created", "changed", "last_saved")
    for form in ("", "_fk", "_name")}
LEFT_OUT = PEOPLE | {"query_context"}
DATA_MODEL = {"datasource_id", "datasource_name", "datasource_type", "filters", "form_data",
              "params", "query_context", "perm", "schema_perm", "catalog_perm"}
USUAL = {"id", "description", "certified_by", "certification_details", "changed_on",
         "changed_on_humanized"}
INVALID = "request.filters.0: Invalid value; "
OPERATORS = INVALID + "for this col, opr must be one of eq, ne, in, nin"
VALUE = INVALID + "for this col, value must be {}, or a list of those with in and nin"
SEARCH = ("request: Invalid value; send search alone, or filters, created_by_me and edited_by_me"
          " without search")
CHANGES = """
    UPDATE slices SET slice_name = '100% a_b', description = 'Needle', certified_by = 'QA',
                      created_by_fk = 2 WHERE id = 3;
    UPDATE slices SET certified_by = '' WHERE id = 4;
    DELETE FROM slice_user;
    INSERT INTO slice_user (id, user_id, slice_id) VALUES (1, 2, 5), (2, 1, 5), (3, 1, 6);
    UPDATE tables SET extra = '{"certification": {"certified_by": "QA", "details": "ok"}}'
     WHERE id = 4;
    UPDATE tables SET extra = 'not JSON' WHERE id = 1;
    INSERT INTO favstar (id, user_id, class_name, obj_id)
    VALUES (1, 1, 'Dashboard', 2), (2, 2, 'Dashboard', 3), (3, 1, 'slice', 4)"""


@pytest.fixture(scope="module")
def shared_metadata(cluster):
    copy = cluster.metadata()
    copy.sql(CHANGES)
    return copy


@pytest.fixture(scope="module")
def admin(daemon):
    return daemon.client("admin")


def schema(client, model):
    return client.call("get_schema", request={"model_type": model})


@pytest.mark.parametrize("kind, own", [
    ("dashboards", {"dashboard_title", "slug", "url"}),
    ("charts", {"slice_name", "viz_type", "url"}),
    ("datasets", {"table_name", "schema", "database_name"})])
def test_a_list_needs_no_arguments_and_its_schema_is_true(admin, kind, own):
    result = admin.call(f"list_{kind}").value
    assert list(result) == [
        kind, "count", "total_count", "page", "page_size", "total_pages", "has_previous",
        "has_next", "columns_requested", "columns_loaded", "columns_available",
        "sortable_columns", "filters_applied", "pagination", "timestamp"]
    assert set(result[kind][0]) == set(result["columns_loaded"]) == USUAL | own
    info = schema(admin, kind[:-1]).value["schema_info"]
    assert info["default_select"] == result["columns_loaded"]
    assert [one["name"] for one in info["select_columns"]] == result["columns_available"]
    assert not PEOPLE & set(result["columns_available"])
    everything = admin.call(f"list_{kind}", request={
        "select_columns": result["columns_available"], "page_size": 2,
        "use_cache": False, "force_refresh": True, "refresh_metadata": True}).value
    assert list(everything[kind][0]) == result["columns_available"]
    for column in [*info["sortable_columns"], "changed_on_delta_humanized"]:
        assert len(ids(admin, kind, order_column=column)) == result["total_count"]
    [tool] = [one for one in admin.request("tools/list").result["tools"]
              if one["name"] == f"list_{kind}"]
    item = tool["inputSchema"]["properties"]["request"]["properties"]["filters"]["items"]
    assert set(item["properties"]["col"]["enum"]) == set(info["filter_columns"])
    for column, operators in info["filter_columns"].items():
        value = "0" * 32 if column == "uuid" else 1
        for operator in operators:
            ids(admin, kind, **where(column, operator, [value] if "in" in operator else value))


def test_pages_are_counted_from_one(admin):
    def page(number):
        return admin.call("list_charts", request={
            "page": number, "page_size": 4, "order_column": "id", "order_direction": "desc",
            "columns": "id, url"}).value

    second = page(2)
    assert second["charts"] == [{"id": n, "url": f"{SUPERSET_URL}/explore/?slice_id={n}"}
                                for n in (11, 10, 9, 8)]
    assert second["pagination"] == {"page": 2, "page_size": 4, "total_count": 15,
                                    "total_pages": 4, "has_next": True, "has_previous": True}
    assert (page(4)["count"], page(4)["has_next"]) == (3, False)
    assert (page(2 ** 62)["charts"], page(2 ** 62)["total_count"]) == ([], 15)


@pytest.mark.parametrize("kind, first", [("dashboards", min), ("charts", min), ("datasets", max)])
def test_the_default_order_is_by_change(admin, kind, first):
    items = admin.call(f"list_{kind}", request={"page_size": 100}).value[kind]
    assert items[0]["changed_on"] == first(item["changed_on"] for item in items)


@pytest.mark.parametrize("kind, terms, condition", [
    ("charts", where("slice_name", "like", "%"), "id = 3"),
    ("charts", where("slice_name", "ct", "A_B"), "id = 3"),
    ("charts", where("slice_name", "like", "revenue"), "false"),
    ("charts", where("slice_name", "ilike", "revenue"), "slice_name ILIKE '%revenue%'"),
    ("charts", where("slice_name", "sw", "Revenue"), "slice_name LIKE 'Revenue%'"),
    ("charts", where("slice_name", "ew", "Revenue"), "slice_name LIKE '%Revenue'"),
    ("charts", where("slice_name", "eq", "' OR true --{x}"), "false"),
    ("charts", where("viz_type", "nin", ["pie", "table"]), "viz_type NOT IN ('pie', 'table')"),
    ("charts", where("viz_type", "gte", "pie"), "viz_type >= 'pie'"),
    ("charts", where("viz_type", "lt", "pie"), "viz_type < 'pie'"),
    ("charts", where("viz_type", "in", []), "false"),
    ("charts", where("datasource_id", "eq", 1), "datasource_id = 1"),
    ("charts", where("datasource_id", "nin", [1, 2]), "datasource_id NOT IN (1, 2)"),
    ("charts", where("datasource_id", "in", "[1, 2]"), "datasource_id IN (1, 2)"),
    ("charts", where("viz_type", "in", "pie"), "viz_type = 'pie'"),
    ("charts", where("datasource_name", "eq", "public.orders"), "datasource_id = 1"),
    ("charts", where("dashboards", "ne", 1),
     "id NOT IN (SELECT slice_id FROM dashboard_slices WHERE dashboard_id = 1)"),
    ("charts", where("dashboards", "in", [2, 3]),
     "id IN (SELECT slice_id FROM dashboard_slices WHERE dashboard_id IN (2, 3))"),
    ("charts", where("dashboards", "is_null", True),
     "id NOT IN (SELECT slice_id FROM dashboard_slices)"),
    ("charts", where("editor", "eq", 2), "id = 5"),
    ("charts", where("owner", "in", [1]), "id IN (5, 6)"),
    ("dashboards", where("owner", "eq", 2),
     "id IN (SELECT dashboard_id FROM dashboard_user WHERE user_id = 2)"),
    ("datasets", where("owner", "ne", 1),
     "id NOT IN (SELECT table_id FROM sqlatable_user WHERE user_id = 1)"),
    ("charts", where("created_by_fk", "eq", "2"), "created_by_fk = 2"),
    ("charts", {"filters": json.dumps([{"col": "viz_type", "opr": "eq", "value": "pie"},
                                       {"col": "datasource_id", "opr": "ne", "value": 1}])},
     "viz_type = 'pie' AND datasource_id <> 1"),
    ("charts", {"search": "nEEdle"}, "id = 3"),
    ("charts", {"certified": True}, "id = 3"),
    ("charts", {"certified": False}, "id <> 3"),
    ("charts", {"deleted_state": "only"}, "false"),
    ("dashboards", where("favorite", "eq", True), "id = 2"),
    ("dashboards", where("published", "eq", "false"), "NOT published"),
    ("dashboards", {"search": "SUPPORT"}, "id = 2"),
    ("datasets", {"certified": True}, "id = 4"),
    ("datasets", {"search": "finance"}, "schema = 'finance' OR sql ILIKE '%finance%'"),
    ("datasets", where("database_name", "ne", "Warehouse"), "database_id <> 1"),
], ids=str)
def test_filters(admin, shared_metadata, kind, terms, condition):
    table = {"charts": "slices", "datasets": "tables"}.get(kind, kind)
    expected = [n for n, in shared_metadata.sql(f"SELECT id FROM {table} WHERE {condition}")]
    assert ids(admin, kind, **terms) == sorted(expected)


def test_a_dataset_is_found_by_its_uuid_and_shows_its_certification(admin, shared_metadata):
    [(uuid,)] = shared_metadata.sql("SELECT uuid::text FROM tables WHERE id = 4")
    assert ids(admin, "datasets", **where("uuid", "in", [uuid.upper()])) == [4]
    [found] = admin.call("list_datasets", request={"search": uuid}).value["datasets"]
    assert (found["id"], found["certified_by"], found["certification_details"]) == (4, "QA", "ok")


def test_mine(daemon):
    alice = daemon.client("alice")
    assert ids(alice, "charts", created_by_me=True) == [3]
    assert ids(alice, "charts", edited_by_me=True) == [5]
    assert ids(alice, "charts", created_by_me=True, edited_by_me=True) == [3, 5]
    assert ids(daemon.guest(1), "dashboards", created_by_me=True, edited_by_me=True) == []


def test_editor_filters_are_not_echoed(admin):
    shown = where("viz_type", "eq", "pie")["filters"]
    request = {"filters": shown + where("editor", "eq", 1)["filters"]
               + where("owner", "eq", 1)["filters"]}
    assert admin.call("list_charts", request=request).value["filters_applied"] == shown


@pytest.mark.parametrize("kind, terms, fault", [
    ("charts", where("datasource_id", "gt", 1), OPERATORS),
    ("charts", where("datasource_id", "eq", "1"), VALUE.format("an ID as a number")),
    ("charts", where("datasource_id", "eq", [1]), VALUE.format("an ID as a number")),
    ("charts", where("datasource_id", "in", 1), VALUE.format("an ID as a number")),
    ("charts", where("datasource_id", "in", [True]), VALUE.format("an ID as a number")),
    ("charts", where("dashboards", "gt", 1), OPERATORS),
    ("charts", where("slice_name", "eq", None),
     INVALID + "value cannot be null: to match null, send opr is_null and value true"),
    ("charts", where("slice_name", "eq", "a\0"), VALUE.format("text without a NUL character")),
    ("charts", where("perm", "eq", "a"), "request.filters.0.col: Expected one of the allowed"),
    ("charts", {"search": "a", **where("viz_type", "eq", "pie")}, SEARCH),
    ("charts", {"search": "a", "edited_by_me": True}, SEARCH),
    ("charts", {"certified": "true"}, "request.certified: Expected a boolean"),
    ("charts", {"page_size": 101}, "request.page_size: Must be at most"),
    ("charts", {"page": 0}, "request.page: Must be"),
    ("datasets", where("uuid", "eq", "1234"), VALUE.format("a UUID")),
    ("dashboards", {"certified": True}, "request.[field]: Unexpected field"),
], ids=str)
def test_bad_arguments(admin, kind, terms, fault):
    assert admin.call(f"list_{kind}", request=terms).error.startswith(
        f"Error: Validation error in list_{kind}: {fault}")


@pytest.mark.parametrize("terms", [
    *({"select_columns": ["id", name]} for name in sorted(PEOPLE)),
    {"select_columns": "id,slice_nmae"}, {"order_column": "params"}], ids=str)
def test_columns_that_cannot_be_used(admin, terms):
    assert admin.call("list_charts", request=terms).error.startswith(
        "Error: Invalid parameter in list_charts:")


def test_a_restricted_user_learns_nothing_of_the_data_model(daemon):
    guest = daemon.guest(1)
    for column, value in ("datasource_id", 1), ("datasource_name", "x"):
        error = json.loads(guest.call("list_charts", request=where(column, "eq", value)).error)
        assert (error["error_type"], error["suggestions"]) == ("DataModelMetadataRestricted", [])
    dana = daemon.client("dana")
    for name in DATA_MODEL:
        error = dana.call("list_charts", request={"columns": ["id", name]}).error
        assert "select_columns must be among" in error and f'"{name}"' not in error
    result = dana.call("list_charts").value
    assert not DATA_MODEL & set(result["columns_available"])
    assert dana.call("list_datasets").error_type == "DataModelMetadataRestricted"
    info = schema(dana, "chart").value["schema_info"]
    assert not DATA_MODEL & {*info["filter_columns"], *(c["name"] for c in info["select_columns"])}
    for model in "dataset", "database":
        error = json.loads(schema(dana, model).error)
        assert error["error_type"] == "DataModelMetadataRestricted"
        assert error["privacy_scope"] == "data_model"


def test_a_guest_has_the_dashboards_of_the_token_and_few_tools(daemon):
    guest = daemon.guest(2)
    assert ids(guest, "dashboards") == [2]
    assert ids(daemon.guest("2x"), "dashboards") == []
    assert not guest.tools() & {"list_datasets", "get_dataset_info", "get_schema",
                                "get_instance_info"}
    assert guest.request("resources/list").result["resources"] == []


def test_schemas(daemon, admin, serve):
    info = schema(admin, "chart").value["schema_info"]
    assert info["filter_columns"]["datasource_id"] == ["eq", "ne", "in", "nin"]
    assert (info["default_sort"], info["default_sort_direction"]) == ("changed_on", "desc")
    assert info["search_columns"] == ["slice_name", "description"]
    assert info["select_columns"][0] == {
        "name": "id", "description": "Its number", "type": "int", "is_default": True}
    assert "database_name" in schema(admin, "database").value["schema_info"]["filter_columns"]
    assert "ALERT_REPORTS" in schema(admin, "report").error
    reporting = serve(superset={"features": "ALERT_REPORTS"})
    assert schema(reporting.client("admin"), "report").value["schema_info"]["search_columns"]
    assert schema(reporting.client("dana"), "report").error.startswith(
        "Error: Permission denied: can_read on ReportSchedule for user dana")
    narrow = daemon.client_with(tokens.mint("admin", scope="superset:dashboard:read"))
    assert narrow.request("tools/call", name="get_schema",
                          arguments={"request": {"model_type": "chart"}}).status == 403


@pytest.mark.parametrize("user, models", [("admin", ["chart", "dataset", "dashboard"]),
                                          ("dana", ["chart", "dashboard"])])
def test_the_resources_hold_what_get_schema_tells(daemon, user, models):
    client = daemon.client(user)

    def read(name):
        client.headers["Mcp-Name"] = uri = f"superset://schema/{name}"
        [contents] = client.request("resources/read", uri=uri).result["contents"]
        del client.headers["Mcp-Name"]
        return json.loads(contents["text"])

    told = {model: schema(client, model).value["schema_info"] for model in models}
    assert {model: read(model) for model in models} == read("all") == told
    assert {one["uri"] for one in client.request("resources/list").result["resources"]} == {
        f"superset://schema/{name}" for name in [*models, "all"]}


@pytest.mark.parametrize("flag, reads, holds", [
    ("DASHBOARD_RBAC", False, True), ("-DASHBOARD_RBAC", True, False), ("", False, False)])
def test_a_dashboards_roles_count_by_the_flag(serve, flag, reads, holds):
    running = serve(superset={"features": f"EMBEDDED_SUPERSET {flag}"})
    holder = next(user for user, has in ACCESS.items()
                  if 4 in has["dashboards_listed"] and not has["charts_listed"])
    assert [4 in ids(running.client(user), "dashboards")
            for user in ("alice", holder)] == [reads, holds]


def test_lists_are_refused_where_only_superset_can_decide(serve):
    admin = serve(superset={"hooks": "custom"}).client("admin")
    for tool in *(f"list_{kind}" for kind in KINDS), "get_instance_info":
        assert admin.call(tool).error.startswith(f"Error: Permission denied for {tool}:")


def own_name(recorded):
    return recorded.replace("schema_name", "schema")


def assert_alike(ours, theirs):
    """We have each recorded field, with its type, but for those that later releases dropped."""
    if ours is None or theirs is None:
        return
    assert type(ours) is type(theirs), (ours, theirs)
    if isinstance(theirs, list) and ours and theirs:
        assert_alike(ours[0], theirs[0])
    elif isinstance(theirs, dict):
        for name in theirs.keys() - LEFT_OUT:
            assert_alike(ours[own_name(name)], theirs[name])


class TestSuperset6:
    @pytest.fixture(scope="class")
    def running(self, cluster, tmp_path_factory):
        with Daemon(write_config(tmp_path_factory.mktemp("facetd"),
                                 cluster.metadata("next"))) as daemon:
            yield daemon

    @pytest.mark.parametrize("call", RECORDED, ids=lambda call: call["name"])
    def test_answers_have_the_shape_of_the_python_services(self, running, call):
        request = call["arguments"]["request"]
        if call["tool"] == "get_dataset_info":
            request = request | {"column_fields": list(call["answer"]["columns"][0])}
        if call["tool"] != "get_instance_info":
            names = {*call["answer"].get("columns_loaded", call["answer"])} - LEFT_OUT
            request = request | {"select_columns": [own_name(name) for name in names]}
        assert_alike(running.client(call["user"]).call(call["tool"], request=request).value,
                     call["answer"])

    def test_each_user_lists_what_was_recorded(self, running):
        for user, recorded in ACCESS.items():
            client = running.client(user)
            for kind in "dashboards", "charts":
                # The recording passed over can_read, which zed lacks.
                if user == "zed":
                    assert "Permission denied: can_read" in client.call(f"list_{kind}").error
                else:
                    assert ids(client, kind) == recorded[f"{kind}_listed"], user


class TestSubjects:
    """Chart 16 has the viewer `board`, gus's group. Chart 17 and dashboard 14 are in the trash."""

    @pytest.fixture(scope="class")
    def site(self, cluster, tmp_path_factory):
        copy = cluster.metadata("next")
        add_subjects(copy)
        copy.sql("""
            INSERT INTO chart_editors (chart_id, subject_id)
            SELECT chart, id FROM subjects, unnest(ARRAY[10, 17]) chart WHERE user_id = 14;
            INSERT INTO chart_editors (chart_id, subject_id)
            SELECT 14, id FROM subjects WHERE group_id = 2;
            INSERT INTO sqlatable_editors (table_id, subject_id)
            SELECT datasource_id, j.id FROM slices s, subjects j, ab_user u
             WHERE s.id = 10 AND j.user_id = u.id AND u.username = 'dana';
            ALTER TABLE slices DROP CONSTRAINT ck_chart_datasource;
            UPDATE slices SET datasource_type = 'semantic_view' WHERE id = 8""")
        with Daemon(write_config(tmp_path_factory.mktemp("facetd"), copy)) as running:
            yield running

    @pytest.mark.parametrize("rule, user, chart, listed, opens", [
        ("an admin", "ada", 16, True, True),
        ("an editor without a grant", "gwen", 10, True, True),
        ("an editor by group", "gus", 14, True, True),
        ("a viewer without a grant", "gus", 16, True, True),
        ("a reader who is no viewer", "dana", 16, False, False),
        ("a reader, where there are no viewers", "dana", 1, True, True),
        ("the dataset's editor", "dana", 10, True, True),
        ("a stranger", "gus", 1, False, False),
        ("all_datasource_access only lists", "alice", 16, True, False),
        ("a semantic view is not the dataset of its number", "dana", 8, False, False),
        ("the trash", "admin", 17, False, False),
    ])
    def test_charts(self, site, rule, user, chart, listed, opens):
        client = site.client(user)
        assert (chart in ids(client, "charts")) == listed
        assert client.call("get_chart_info", request={"id": chart}).is_error != opens

    def test_a_guest_has_the_charts_of_an_embedded_dashboard(self, site):
        embedded = site.guest("5f0c1a52-7d0e-4c3b-9a55-0e6b1d2c3f40")
        [dashboard] = ids(embedded, "dashboards")
        assert ids(embedded, "charts") == ids(site.client("admin"), "charts",
                                              **where("dashboards", "eq", dashboard)) != []
        assert ids(site.guest(5), "dashboards") == ids(site.guest(5), "charts") == []

    def test_a_listed_dashboard_is_one_that_opens(self, site):
        for user in "alice", "dana", "gus", "gwen":
            client = site.client(user)
            assert ids(client, "dashboards") == [
                n for n in range(1, 15) if not client.dashboard(n).is_error], user

    def test_the_trash_is_for_those_who_may_restore(self, site):
        admin = site.client("admin")
        [item] = admin.call("list_charts", request={"deleted_state": "only"}).value["charts"]
        assert item["id"] == 17 and item["deleted_at"]
        assert ids(admin, "charts", deleted_state="include") == list(range(1, 18))
        assert [ids(site.client(user), "charts", deleted_state="only")
                for user in ("gwen", "dana")] == [[17], []]
        assert ids(site.client("alice"), "dashboards", deleted_state="only") == [14]

    def test_only_a_users_own_subject_makes_a_chart_theirs(self, site):
        assert ids(site.client("gwen"), "charts", edited_by_me=True) == [10]
        assert ids(site.client("gus"), "charts", edited_by_me=True) == []
        summary = site.client("ada").call("get_instance_info").value["instance_summary"]
        assert (summary["total_charts"], summary["total_dashboards"]) == (16, 13)
