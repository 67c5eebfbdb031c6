"""The schema facetd: `facetd migrate`, the role's share in it, and living without it."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import FIXTURES
from support.boards import grant_what_check_asks
from support.facetd import run
from support.postgres import METADATA_ROLE
from support.stored_tokens import SIGN_IN, listed, migrate, named_token, redeem, refresh, status


def test_programs_that_migrate_together_do_so_once(metadata, configure):
    config = configure()
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda _: run(config, "migrate"), range(4)))
    assert sorted(done.stdout for done in runs) == [
        "The schema facetd is now at migration 2.\n",
        *["The schema facetd was already at migration 2.\n"] * 3]


def test_no_table_hides_one_of_supersets(metadata, configure):
    migrate(configure())
    dumps = "".join(path.read_text() for path in FIXTURES.glob("superset-*/metadata.sql"))
    assert "CREATE TABLE public.dashboards (" in dumps
    for name, in metadata.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'facetd'"):
        assert f"CREATE TABLE public.{name} (" not in dumps


def test_role_sql_gives_one_role_the_schema_and_keeps_it(metadata, configure, serve):
    config = configure(auth=SIGN_IN)
    metadata.sql("DROP SCHEMA facetd")
    done = run(config, "migrate")
    assert done.returncode == 1 and "run role.sql" in done.stderr
    metadata.make_role()
    migrate(config)
    token = named_token(config, "emma")
    metadata.make_role(access="links")
    metadata.make_role(role="second")
    assert status(serve(auth=SIGN_IN), token) == 200
    assert metadata.sql("SELECT has_schema_privilege('second', 'facetd', 'USAGE, CREATE'),"
                        " has_database_privilege(%s, current_database(), 'CREATE')",
                        METADATA_ROLE) == [(False, False)]


@pytest.mark.parametrize("damage, cause, answer", [
    ("DROP SCHEMA facetd CASCADE", "has not been made; run `facetd migrate`", 401),
    ("DELETE FROM facetd.migrations", "earlier release; run `facetd migrate`", 503),
    ("INSERT INTO facetd.migrations VALUES (9999)", "later release; upgrade facetd", 503),
    (f"REVOKE USAGE ON SCHEMA facetd FROM {METADATA_ROLE}", "may not use the tables", 503)])
def test_without_its_schema_only_sign_in_is_off(metadata, serve, damage, cause, answer):
    daemon = serve(auth=SIGN_IN)
    migrate(daemon.config)
    token = named_token(daemon.config, "emma")
    assert status(daemon, token) == 200
    metadata.sql(damage)
    assert status(daemon, token) in (answer, 503)
    assert status(daemon, token) == answer
    assert "list_dashboards" in daemon.client("emma").tools()
    assert cause in redeem(daemon, "client", "code")["error_description"]
    report = run(daemon.config, "check")
    assert report.returncode == 1 and cause in report.stdout
    refused = run(daemon.config, "token", "emma")
    assert (refused.returncode, refused.stdout) == (1, "") and cause in refused.stderr


def test_a_later_schema_is_left_alone(metadata, configure):
    config = configure(auth=SIGN_IN)
    migrate(config)
    assert "ok    sign-in: as Superset's users" in run(config, "check").stdout
    metadata.sql("INSERT INTO facetd.migrations VALUES (9999)")
    done = run(config, "migrate")
    assert done.returncode == 1 and "has migration 9999" in done.stderr


@pytest.mark.parametrize("schema", [1])
def test_what_an_earlier_release_stored_opens_whole(metadata, serve, schema):
    saved = FIXTURES / "facetd"
    held = json.loads((saved / f"held-{schema}.json").read_text())
    metadata.sql("DROP SCHEMA facetd")
    metadata.load(saved / f"schema-{schema}.sql", owner=METADATA_ROLE)
    daemon = serve(auth=SIGN_IN)
    grant_what_check_asks(metadata, daemon.config)

    def rename(title):
        return daemon.client("admin").call(
            "update_dashboard", request={"identifier": 1, "title": title}).value

    # Until the operator migrates, only the history is off.
    assert status(daemon, held["named_token"]) == 200
    report = run(daemon.config, "check").stdout
    assert "ok    sign-in: as Superset's users" in report and "history is off" in report
    unkept = rename("Before")
    assert (len(unkept["changes"]), unkept["change_id"]) == (1, None)
    migrate(daemon.config)
    assert rename("After")["change_id"] and "ok    history" in run(daemon.config, "check").stdout
    assert listed(daemon) == held["list"]
    assert [status(daemon, held[key]) for key in ("named_token", "access_token")] == [200, 200]
    for issued in (refresh(daemon, held["client_id"], held),
                   redeem(daemon, held["client_id"], held["code"])):
        assert status(daemon, issued["access_token"]) == 200
    assert refresh(daemon, held["client_id"], {"refresh_token": held["used_refresh_token"]})[
        "error_description"].startswith("the refresh token was used before")
