"""list_databases and get_database_info, and what the table tools make of Superset's answers."""

import pytest

from support.facetd import Daemon, write_config
from support.releases import add_subjects
from support.stand_in import Answer, StandIn, error

TOOLS = {"list_databases", "get_database_info", "list_tables", "describe_table"}

# Gamma gains a permission that lifts its restriction, so that each kind of grant can be seen.
CHANGES = """
    UPDATE dbs SET extra = '{"engine_params": {"connect_args": {"token": "hush"}}}',
        allow_dml = true, expose_in_sqllab = false, changed_by_fk = 1, changed_on = now()
     WHERE id = 2;
    UPDATE dbs SET changed_by_fk = NULL, changed_on = '2020-01-01' WHERE id = 1;
    INSERT INTO ab_permission_view_role (id, permission_view_id, role_id)
    SELECT 900000, pv.id, (SELECT id FROM ab_role WHERE name = 'Gamma') FROM ab_permission_view pv
      JOIN ab_permission p ON p.id = permission_id JOIN ab_view_menu v ON v.id = view_menu_id
     WHERE (p.name, v.name) = ('can_write', 'Dataset')"""
COLUMNS = [{"name": "id", "longType": "BIGINT"}]


@pytest.fixture(scope="module", params=["4.1", "6.1", "development"])
def served(request, cluster, tmp_path_factory):
    site = cluster.metadata(request.param.replace("development", "next"))
    if request.param == "development":
        add_subjects(site)
    site.sql(CHANGES)
    with StandIn() as superset, Daemon(write_config(
            tmp_path_factory.mktemp("facetd"), site, superset={"url": superset.url})) as running:
        yield running, superset


@pytest.fixture(scope="module")
def asking(cluster, tmp_path_factory):
    with StandIn() as superset, Daemon(write_config(
            tmp_path_factory.mktemp("facetd"), cluster.metadata(),
            superset={"url": superset.url})) as running:
        yield running.client("alice"), superset


def ids(client, **request):
    return [one["id"] for one in client.call("list_databases", request=request).value["databases"]]


def orders(client, tool="describe_table", **more):
    table = {"table": "orders"} if tool == "describe_table" else {}
    return client.call(tool, request={"database_id": 1, "schema": "public", **table, **more})


def tables(*names):
    return Answer(body={"result": [{"value": name, "type": "table"} for name in names]})


def test_any_grant_in_a_database_shows_it_and_no_other(served):
    daemon, superset = served
    superset.gives(Answer(500))
    assert ids(daemon.client("alice")) == [2, 1]
    assert ids(daemon.client("nora")) == []
    for user in "devon", "cathy", "sam", "dana":
        client = daemon.client(user)
        assert ids(client) == [1]
        assert client.call("get_database_info", request={"identifier": 1}).value["id"] == 1
    for tool, key in ("get_database_info", "identifier"), ("list_tables", "database_id"):
        said = {client.call(tool, request={key: other}).error for other in (2, 99, 2**40, "a\0")}
        assert len({text.partition("timestamp")[0] for text in said}) == 1
        assert "The database was not found" in said.pop()
    assert superset.requests == []


def test_databases_are_searched_filtered_and_sorted(served):
    alice = served[0].client("alice")
    assert ids(alice, search="WAREH") == [1] and ids(alice, search="%") == []
    assert ids(alice, filters=[{"col": "expose_in_sqllab", "opr": "eq", "value": False}]) == [2]
    assert ids(alice, filters=[{"col": "changed_by_fk", "opr": "eq", "value": 1}]) == [2]
    assert ids(alice, order_column="database_name") == [1, 2]


def test_no_field_says_how_to_connect(served):
    alice = served[0].client("alice")
    reply = alice.call("get_database_info", request={"identifier": 2})
    info = reply.value
    assert (info["database_name"], info["backend"], info["allow_dml"]) == (
        "Spreadsheets", "sqlite", True)
    assert alice.call("get_database_info", request={"identifier": info["uuid"]}).value["id"] == 2
    listed = alice.call("list_databases", request={"select_columns": list(info)})
    assert listed.value["columns_available"] == list(info)
    for secret in "hush", "://", "warehouse_reader":
        assert secret not in reply.text + listed.text
    for field in "extra", "sqlalchemy_uri", "password":
        assert alice.call("list_databases", request={"select_columns": [field]}).is_error


def test_only_a_dataset_that_the_user_may_list_is_named(served):
    daemon, superset = served
    superset.gives(tables("orders", "products", "regional_summary"))
    for user, expected in ("alice", [1, 4, None]), ("dana", [1, None, None]):
        found = orders(daemon.client(user), "list_tables").value["tables"]
        assert [table.get("dataset_id") for table in found] == expected
    superset.gives(Answer(body={"result": ["other"]}), tables("orders"))
    assert orders(daemon.client("alice"), "list_tables", catalog="other").value["tables"] == [
        {"name": "orders", "type": "table"}]


def test_a_restricted_user_is_refused_and_tables_need_superset(daemon, serve):
    emma, alice = daemon.client("emma"), serve(superset={"url": None}).client("alice")
    assert not emma.offered() & TOOLS
    for reply in (emma.call("list_databases"), orders(emma), orders(emma, "list_tables"),
                  emma.call("get_database_info", request={"identifier": 1})):
        assert "DataModelMetadataRestricted" in reply.error
    assert alice.offered() & TOOLS == {"list_databases", "get_database_info"}
    assert "must set url" in orders(alice).error


def test_with_custom_hooks_superset_says_who_sees_a_database(serve):
    with StandIn() as superset:
        alice = serve(superset={"url": superset.url, "hooks": "custom"}).client("alice")
        superset.gives(Answer(404, {}))
        assert "not found" in alice.call("get_database_info", request={"identifier": 1}).error
        superset.gives(Answer(body={}), tables("orders"))
        assert orders(alice, "list_tables").value["tables"] == [{"name": "orders", "type": "table"}]
        assert superset.requests[0][0] == "/api/v1/database/1"


def test_a_listing_takes_its_turn_at_superset(serve):
    def second_call_meanwhile():
        said.append(orders(daemon.client("admin")).error)
        return tables("orders")

    said = []
    with StandIn() as superset:
        daemon = serve(superset={"url": superset.url},
                       warehouse={"connections": 1, "queue_timeout": 1})
        superset.gives(second_call_meanwhile, tables("products"))
        for name in "orders", "products":
            assert orders(daemon.client("alice"), "list_tables").value["tables"][0]["name"] == name
    assert "busy" in said[0]


def test_thousands_of_tables_are_paged_and_searched(asking):
    alice, superset = asking
    superset.gives(tables("Café", *(f"t{number:04}" for number in reversed(range(3000)))))

    def names(**more):
        found = orders(alice, "list_tables", **more).value
        return found["total_count"], found["has_next"], [one["name"] for one in found["tables"]]

    assert names(page=2, page_size=2) == (3001, True, ["t0001", "t0002"])
    assert names(page=31) == (3001, False, ["t2999"])
    assert names(page=2**62) == (3001, False, [])
    assert names(search="CAFE") == (1, False, ["Café"])
    assert len(names(page_size=500)[2]) == 500
    superset.gives(tables(*["t"] * 20001))
    assert "TooLarge" in orders(alice, "list_tables").error


def test_no_value_from_a_row_is_passed_on(asking):
    alice, superset = asking
    index = {"type": "index", "name": "partition", "column_names": ["id"], "unique": False,
             "dialect_options": {"postgresql_where": "id = 'hush'"}}
    key = {"type": "pk", "column_names": ["id"]}
    superset.gives(Answer(body={
        "columns": [COLUMNS[0] | {"keys": [index], "default": "hush"}], "indexes": [key, index],
        "selectStar": "SELECT * FROM orders WHERE id = 'hush'", "partitions": {"latest": "hush"}}))
    reply = orders(alice)
    assert "hush" not in reply.text and reply.value["primary_key"] == ["id"]
    assert reply.value["indexes"] == [{"name": "partition", "columns": ["id"], "unique": False}]


@pytest.mark.parametrize("name", ["catalog", "schema", "table"])
def test_a_name_that_is_no_plain_word_is_sent_only_if_superset_lists_it(asking, name):
    alice, superset = asking
    superset.gives(Answer(body={"result": []}))
    assert f"The {name} was not found" in orders(alice, **{name: 'zz"; --'}).error
    [(path, _, _)] = superset.requests
    assert f"/{name}s/" in path and "zz" not in path
    assert "NUL" in orders(alice, **{name: "a\0b"}).error


@pytest.mark.parametrize("answer, said", [
    (error(500, "GENERIC_DB_ENGINE_ERROR"), "could not read this from the database"),
    (Answer(body={"message": "hush"}), "could not read this from the database"),
    (Answer(502), "Retry later"), (Answer(503), "busy"), (Answer(403), "Permission denied"),
    (error(403, "OAUTH2_REDIRECT", url="https://id.example.com/a"), "https://id.example.com/a")],
    ids=["failed", "odd", "gateway", "busy", "denied", "consent"])
def test_a_failure_is_told_without_the_drivers_words(asking, answer, said):
    alice, superset = asking
    superset.gives(answer)
    for tool in "list_tables", "describe_table":
        text = orders(alice, tool).error
        assert said in text and "hush" not in text
