"""A change committed in Superset's metadata binds the very next call."""

import pytest

from support.client import ask
from support.recordings import complete

NOT_EXECUTED = ("unavailable", "query_not_executed", [])
DENIED = ("unavailable", "permission_denied", [])


def regions(client):
    return client.dropdown("sales", ask("region"))


def test_a_role_binds_the_next_call_each_time_it_goes_or_comes(serve_shared, metadata):
    emma = serve_shared().client("emma")
    for _ in range(20):
        assert regions(emma) == complete("sales/region-as-emma")
        metadata.take_role("Region APAC", "emma")
        assert regions(emma) == ("complete", None, ["Africa", "Europe, Middle East"])
        metadata.give_role("Region APAC", "emma")


def test_losing_the_last_grant_shuts_the_dashboard(serve_shared, metadata):
    dana = serve_shared().client("dana")
    assert regions(dana) == complete("sales/region-as-dana")
    metadata.take_role("Orders Reader", "dana")
    assert dana.discover("sales", ask("region")).error_type == "not_found"
    assert dana.dropdown("planning", ask("region")) == DENIED, "owning a dashboard gives no data"


def test_losing_can_read_hides_and_refuses_the_tool(serve_shared, metadata):
    dana = serve_shared().client("dana")
    assert dana.tools() >= {"get_dashboard_info", "list_charts"}
    metadata.take_role("Gamma", "dana")
    assert not dana.tools() & {"get_dashboard_info", "list_dashboards", "list_charts"}
    assert dana.dashboard("sales").error.startswith(
        "Error: Permission denied: can_read on Dashboard for user dana")


def test_a_deactivated_user_is_turned_away(serve_shared, metadata):
    dana = serve_shared().client("dana")
    assert regions(dana) == complete("sales/region-as-dana")
    metadata.sql("UPDATE ab_user SET active = false WHERE username = 'dana'")
    assert dana.request("tools/list").status == 401


def test_an_edited_row_rule_applies(serve_shared, metadata):
    dana = serve_shared().client("dana")
    assert regions(dana) == complete("sales/region-as-dana")
    metadata.sql("UPDATE row_level_security_filters SET clause = %s WHERE name = 'Hide internal'",
                 "region = 'Africa' OR region = 'Europe' -- a comment at the end")
    assert regions(dana) == ("complete", None, ["Africa", "Europe"])
    assert dana.dropdown("sales", ask("region", search="afr")) == ("complete", None, ["Africa"])


def test_unpublishing_shuts_out_the_dashboards_roles(serve_shared, metadata):
    victor = serve_shared().client("victor")
    assert victor.dropdown("executive", ask("region")) == complete("executive/region-as-victor")
    metadata.sql("UPDATE dashboards SET published = false WHERE slug = 'executive'")
    assert victor.discover("executive", ask("region")).error_type == "not_found"


@pytest.mark.parametrize("features", ["-DASHBOARD_RBAC", "ENABLE_TEMPLATE_PROCESSING"])
def test_dashboard_roles_give_nothing_unless_their_flag_is_on(serve, features):
    victor = serve(superset={"features": features}).client("victor")
    assert victor.discover("executive", ask("region")).error_type == "not_found"


def test_dashboard_roles_shut_others_out_unless_their_flag_is_off(serve):
    unstated = serve(superset={"features": None}).client("alice")
    assert unstated.dashboard("executive").error_type == "not_found"
    off = serve(superset={"features": "-DASHBOARD_RBAC"}).client("alice")
    assert off.dropdown("executive", ask("region")) == complete("sales/region-as-alice")


@pytest.mark.parametrize("change", [
    "UPDATE dbs SET impersonate_user = true",
    "INSERT INTO ssh_tunnels (id, database_id) VALUES (1, 1)",
    "UPDATE dbs SET sqlalchemy_uri = replace(sqlalchemy_uri, 'postgresql+psycopg2', 'oracle')",
    "UPDATE row_level_security_filters SET clause = '{{ site() }}' WHERE name = 'Hide internal'",
])
def test_what_facetd_cannot_reproduce_gives_no_values(serve_shared, metadata, change):
    dana = serve_shared().client("dana")
    assert regions(dana) == complete("sales/region-as-dana")
    metadata.sql(change)
    assert regions(dana) == NOT_EXECUTED


def test_a_migration_under_a_running_daemon_stops_its_answers(serve, metadata):
    dana = serve().client("dana")
    assert regions(dana) == complete("sales/region-as-dana")
    metadata.sql("UPDATE alembic_version SET version_num = 'ffffffffffff'")
    assert dana.discover("sales", ask("region")).error.startswith(
        "Error: Database error in get_dashboard_info:")
