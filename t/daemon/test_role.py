"""etc/role.sql. The other tests of the daemon read as the role that it makes by default."""

import subprocess
from contextlib import closing

import psycopg2
import pytest

from support.boards import AUDITORS, DANA, Boards
from support.charts import PIE
from support.client import ask
from support.facetd import Daemon, run, write_config
from support.postgres import METADATA_PASSWORD, METADATA_ROLE
from support.recordings import complete
from support.releases import add_subjects

FEATURES = {"features": "DASHBOARD_RBAC ENABLE_VIEWERS TAGGING_SYSTEM", "url": None}


@pytest.fixture(params=["4.1", "next", "subjects"])
def site(request, cluster):
    database = cluster.metadata("4.1" if request.param == "4.1" else "next")
    if request.param == "subjects":
        add_subjects(database)
    yield database
    database.drop()


def writable(database):
    return [name for name, in database.sql(
        "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND"
        " has_table_privilege(%s, oid, 'INSERT, UPDATE, DELETE, TRUNCATE')", METADATA_ROLE)]


def test_each_access_contents_check_and_the_last_one_given_holds(site, tmp_path):
    config = write_config(tmp_path, site, superset=FEATURES)
    site.sql("UPDATE dbs SET (sqlalchemy_uri, password) ="
             " (SELECT sqlalchemy_uri, password FROM dbs WHERE id = 1)")

    def check(access):
        site.make_role(access=access)
        done = run(config, "check")
        assert done.returncode == 0, done.stdout
        return done.stdout

    report = check("write")
    assert "may change charts and dashboards" in report and "GRANT" not in report
    with site.session() as cursor, Daemon(config) as daemon:
        boards, admin = Boards(site, cursor), daemon.client("admin")
        board = boards.new()
        for tool, change in [("update_dashboard", {"title": "After"}),
                             ("manage_dashboard_owners", {"add_owner_ids": [DANA]}),
                             ("manage_dashboard_roles", {"add_role_ids": [AUDITORS]})]:
            admin.call(tool, request={"identifier": board, **change}).value
        assert boards.row(board)["dashboard_title"] == "After"
        assert DANA in boards.owners(board) and boards.roles(board) == [AUDITORS]
        if not boards.subjects:  # there, only Superset saves charts
            admin.call("generate_chart", request={
                "dataset_id": 1, "config": PIE, "chart_name": "Saved", "save_chart": True}).value
            assert site.sql("SELECT count(*) FROM slices WHERE slice_name = 'Saved'") == [(1,)]

    assert "may store permalinks" in check("links")
    assert writable(site) == ["key_value"]
    assert "may not store permalinks" in check("read")
    assert writable(site) == []


@pytest.mark.parametrize("statement", [
    "SELECT password FROM ab_user", "SELECT private_key FROM ssh_tunnels",
    "SELECT json FROM logs", "SELECT referrer FROM logs",
    "UPDATE dashboards SET published = true", "DELETE FROM rls_filter_tables",
    "SELECT nextval('key_value_id_seq')"])
def test_the_default_role_reads_no_logins_and_writes_nothing(shared_metadata, statement):
    uri = shared_metadata.uri(f"{METADATA_ROLE}:{METADATA_PASSWORD}")
    with closing(psycopg2.connect(uri)) as connection:
        with pytest.raises(psycopg2.errors.InsufficientPrivilege):
            connection.cursor().execute(statement)


def test_a_new_role_of_any_name_finds_tables_outside_public(metadata, serve):
    metadata.sql('ALTER SCHEMA public RENAME TO "B I"; REVOKE ALL ON SCHEMA "B I" FROM PUBLIC;'
                 f'ALTER ROLE postgres IN DATABASE {metadata.name} SET search_path = "B I";'
                 f"REVOKE ALL ON DATABASE {metadata.name} FROM PUBLIC")
    metadata.make_role(role="Agent's")
    metadata.sql('ALTER ROLE "Agent\'s" PASSWORD %s', METADATA_PASSWORD)
    emma = serve(superset={"metadata": metadata.uri("Agent%27s")}).client("emma")
    assert emma.dropdown("sales", ask("region")) == complete("sales/region-as-emma")


@pytest.mark.parametrize("place, variables, cause", [
    ("metadata", {"access": "all"}, "read, links or write"),
    ("metadata", {"role": "postgres"}, "rights of the tables' owner"),
    ("warehouse", {}, "Superset's tables are not in"),
])
def test_a_mistake_is_named(cluster, shared_metadata, capfd, place, variables, cause):
    with pytest.raises(subprocess.CalledProcessError):
        (shared_metadata if place == "metadata" else cluster.warehouse).make_role(**variables)
    assert cause in capfd.readouterr().err
