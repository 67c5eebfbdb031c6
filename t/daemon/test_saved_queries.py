"""Saved queries and links to SQL Lab. t/interop/test_sql_lab_links.py has Superset's side."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from support.catalog import where
from support.facetd import SUPERSET_URL, Daemon, run, write_config
from support.postgres import METADATA_ROLE
from support.releases import add_subjects
from support.stand_in import Answer, StandIn

UUID = "0a1b2c3d-0000-4000-8000-00000000000"
TOOLS = {"list_saved_queries", "get_saved_query_info", "save_sql_query",
         "open_sql_lab_with_context"}

# Superset goes by who created a query, and not by `user_id`, which is who saved it last.
QUERIES = f"""
    INSERT INTO saved_query (id, uuid, created_by_fk, user_id, db_id, label, schema, sql,
                             description, extra_json, changed_on)
    VALUES (1, '{UUID}1', 2, 1, 1, 'Orders', 'public', 'SELECT 1', 'Daily', '{{}}', '2024-01-02'),
           (2, '{UUID}2', 2, 2, 2, 'Costs', 'finance', 'SELECT needle', NULL, '{{}}', '2024-01-01'),
           (3, '{UUID}3', 1, 2, 1, 'Private', 'public', 'SELECT needle', NULL, '{{}}', NULL),
           (4, '{UUID}4', NULL, 2, 1, 'Orphan', 'public', 'SELECT needle', NULL, '{{}}', NULL);
    INSERT INTO ab_user_role (id, user_id, role_id)
    SELECT 900 + u.id, u.id, r.id FROM ab_user u, ab_role r
     WHERE u.username IN ('alice', 'nora') AND r.name = 'sql_lab' ON CONFLICT DO NOTHING"""


@pytest.fixture(scope="module")
def shared_metadata(cluster):
    copy = cluster.metadata()
    copy.make_role(access="write")
    copy.sql(QUERIES)
    return copy


@pytest.fixture(scope="module")
def stand_in():
    with StandIn() as server:
        yield server


@pytest.fixture(scope="module")
def daemon(shared_metadata, stand_in, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), shared_metadata, superset={
            "url": stand_in.url, "public_url": SUPERSET_URL})) as running:
        yield running


def found(client, **request):
    return [one["id"] for one in
            client.call("list_saved_queries", request=request).value["saved_queries"]]


def info(client, identifier, **more):
    return client.call("get_saved_query_info", request={"identifier": identifier, **more})


def link(client, database=1, **request):
    return client.call("open_sql_lab_with_context", request={"database_id": database, **request})


def tab(result):
    return dict(parse_qsl(urlsplit(result.value["url"]).query, strict_parsing=True))


def save(client, **more):
    return client.call("save_sql_query", request={
        "database_id": 1, "label": "Mine", "sql": "SELECT hush", **more})


@pytest.mark.parametrize("release", ["4.1", "6.1", "development"])
def test_each_user_has_only_the_queries_that_they_made(cluster, tmp_path, release):
    site = cluster.metadata(release.replace("development", "next"))
    if release == "development":
        add_subjects(site)
    site.sql(QUERIES)
    with Daemon(write_config(tmp_path, site)) as running:
        alice, admin = running.client("alice"), running.client("admin")
        assert alice.call("list_saved_queries").value["saved_queries"] == [
            {"id": 2, "uuid": UUID + "2", "label": "Costs", "db_id": 2, "schema": "finance"},
            {"id": 1, "uuid": UUID + "1", "label": "Orders", "db_id": 1, "schema": "public"}]
        assert (found(alice, search="NEEDLE"), found(admin, search="needle")) == ([2], [3])
        assert info(alice, 1).value == info(alice, UUID.upper() + "1").value == {
            "id": 1, "uuid": UUID + "1", "label": "Orders", "db_id": 1, "schema": "public",
            "catalog": None, "sql": "SELECT 1", "description": "Daily",
            "url": f"{SUPERSET_URL}/sqllab?savedQueryId=1",
            "changed_on": "2024-01-02T00:00:00.000000", "created_on": None}
        for client, key in [(alice, 3), (alice, UUID + "3"), (alice, 4), (admin, 1), (alice, 99),
                            (alice, "Orders"), (alice, 2 ** 40)]:
            assert info(client, key).error_type == "not_found"
    site.drop()


def test_lists_filter_sort_and_select(daemon):
    alice = daemon.client("alice")
    assert found(alice, **where("db_id", "eq", 1)) == [1]
    assert found(alice, **where("label", "sw", "Co")) == [2]
    assert found(alice, **where("schema", "in", ["public"])) == [1]
    assert found(alice, order_column="label", order_direction="desc") == [1, 2]
    assert info(alice, 2, select_columns=["sql"]).value == {"sql": "SELECT needle"}
    assert "select_columns" in info(alice, 2, select_columns=["extra_json"]).error


def test_they_need_sql_labs_permissions(daemon):
    dana = daemon.client("dana")
    assert TOOLS <= daemon.client("alice").offered()
    assert not TOOLS & (dana.offered() | daemon.guest(1).tools())
    for result in dana.call("list_saved_queries"), info(dana, 1), link(dana), save(dana):
        assert "Permission denied" in result.error


def test_a_role_without_the_grant_loses_only_the_readers(metadata, configure):
    metadata.sql(f"REVOKE SELECT ON saved_query FROM {METADATA_ROLE}")
    config = configure(superset={"url": None})
    with Daemon(config) as running:
        admin = running.client("admin")
        for result in admin.call("list_saved_queries"), info(admin, 1):
            assert "may not read saved queries" in result.error
        assert tab(link(admin))["dbid"] == "1"
    assert "may not read saved_query" in run(config, "check").stdout


def test_a_link_keeps_every_character_as_text(daemon, stand_in):
    odd = "a&autorun=true#+%20 é"
    stand_in.gives(Answer(200, {"result": [odd]}))
    result = link(daemon.client("alice"), sql=f"SELECT '{odd}'", schema=odd, catalog=odd, title=odd)
    assert result.value["url"].startswith(f"{SUPERSET_URL}/sqllab?")
    assert tab(result) == {"dbid": "1", "schema": odd, "catalog": odd, "name": odd,
                           "sql": f"SELECT '{odd}'"}
    assert result.value | {"url": ""} == {
        "url": "", "database_id": 1, "schema": odd, "title": odd, "error": None, "warnings": []}


def test_a_link_always_has_sql_and_says_what_it_cannot_do(daemon):
    alice = daemon.client("alice")
    assert tab(link(alice)) == {"dbid": "1", "sql": "SELECT ..."}
    [unused] = link(alice, sql="SELECT 1", dataset_in_context="orders").value["warnings"]
    [long] = link(alice, sql="SELECT " + "1, " * 700).value["warnings"]
    assert "dataset_in_context" in unused and "save_sql_query" in long


def test_names_are_quoted_for_the_engine(metadata, serve_shared):
    admin = serve_shared().client("admin")
    for engine, table, expected in [
            ("postgresql+psycopg2", 'A"; --', 'SELECT *\nFROM "s"."A""; --"\nLIMIT 100'),
            ("mysql", "a`b", "SELECT *\nFROM `s`.`a``b`\nLIMIT 100"),
            ("bigquery", "a\\`b", "SELECT *\nFROM `s`.`a\\\\\\`b`\nLIMIT 100"),
            ("mssql+pymssql", "a b", 'SELECT TOP 100 *\nFROM "s"."a b"'),
            ("snowflake", "Mixed", 'SELECT *\nFROM "S"."Mixed"\nLIMIT 100'),
            ("oracle", "a_1", 'SELECT *\nFROM "S"."A_1"\nFETCH FIRST 100 ROWS ONLY')]:
        metadata.sql("UPDATE dbs SET sqlalchemy_uri = %s, expose_in_sqllab = false WHERE id = 2",
                     engine + "://")
        result = link(admin, 2, schema="s", dataset_in_context=table)
        assert tab(result)["sql"] == expected
        assert "does not offer this database" in result.value["warnings"][0]


def test_nothing_is_sent_for_a_hidden_database_or_bad_text(daemon, stand_in):
    stand_in.gives(Answer(500))
    alice, nora = daemon.client("alice"), daemon.client("nora")
    for result in link(nora), save(nora), link(alice, 99), save(alice, database_id=99):
        assert result.error_type == "not_found"
    for name, text in ("label", " "), ("sql", "\n"), ("sql", "a\0"), ("schema", "s" * 129):
        assert f"request.{name}:" in save(alice, **{name: text}).error
    assert stand_in.requests == []


@pytest.mark.parametrize("status, words", [
    (403, "Permission denied"), (422, "nothing was saved"), (500, "before trying again"),
    (201, "before trying again")])
def test_a_failed_save_says_whether_it_may_have_happened(daemon, stand_in, status, words):
    stand_in.gives(Answer(200, {"result": "token"}), Answer(status, {"message": "SELECT hush"}))
    error = save(daemon.client("alice")).error
    assert words in error and "hush" not in error
    [_, (path, _, body)] = stand_in.requests
    assert (path, json.loads(body)) == (
        "/api/v1/saved_query/", {"db_id": 1, "label": "Mine", "sql": "SELECT hush"})


def test_saving_needs_superset(serve):
    alice = serve(superset={"url": None}).client("alice")
    assert "set url" in link(alice, schema="a b").error
    assert tab(link(alice, schema="a_b", catalog="c"))["catalog"] == "c"
    assert TOOLS - alice.offered() == {"save_sql_query"}
    assert "`url`" in save(alice).error
