"""Viewers of an embedded dashboard, who bring Superset's guest token as the bearer token."""

import time

import pytest

from support.client import ask, listing, outcomes, query_count, selecting, unavailable
from support.facetd import NO_GUESTS, SECRET_KEY
from support.recordings import complete
from support.fixture_builder import definition
from support.tokens import (AUDIENCE, GUEST_SECRET, ISSUER, JWT_SECRET, guest_claims, mint,
                            mint_guest)

PARTNERS = "5f0c1a52-7d0e-4c3b-9a55-0e6b1d2c3f40"
GOOD = guest_claims(PARTNERS)
REGIONS = complete("partners/guest-no-rules")
DENIED = unavailable("permission_denied")

BAD_TOKENS = {
    "expired": mint_guest(GOOD | {"exp": time.time() - 3600}),
    "other-audience": mint_guest(GOOD | {"aud": AUDIENCE}),
    "other-type": mint_guest(GOOD | {"type": "access"}),
    "other-algorithm": mint_guest(GOOD, algorithm="HS512"),
    "unsigned": mint_guest(GOOD, key=None, algorithm="none"),
    "supersets-key": mint_guest(GOOD, key=SECRET_KEY),
    "users-key": mint_guest(GOOD, key=JWT_SECRET),
    "user-under-the-guests-key": mint("admin", key=GUEST_SECRET),
    **{f"without-{claim}": mint_guest(GOOD | {claim: None})
       for claim in ("exp", "aud", "type", "user", "resources", "rls_rules")},
    **{f"{claim}-as-text": mint_guest(GOOD | {claim: "6"})
       for claim in ("user", "resources", "rls_rules")},
}


def regions(client, dashboard="partners"):
    return client.dropdown(dashboard, ask("region"))


def ruled(daemon, *rules):
    return daemon.guest(PARTNERS, rls_rules=rules)


@pytest.fixture
def daemon(builder_daemon):
    return builder_daemon


@pytest.mark.parametrize("fault", BAD_TOKENS)
def test_a_bad_token_is_refused(daemon, fault):
    assert daemon.client_with(BAD_TOKENS[fault]).request("tools/list").status == 401


@pytest.mark.parametrize("settings", [
    NO_GUESTS, {"features": "-EMBEDDED_SUPERSET"}, {"features": "DASHBOARD_RBAC"},
    {"guest_role": "No Such Role"},
], ids=["no-secret", "flag-off", "flag-unnamed", "unknown-role"])
def test_no_guest_is_let_in_unless_the_site_embeds(serve, settings):
    assert serve(superset=settings).guest(PARTNERS).request("tools/list").status == 401


def test_a_site_may_serve_guests_alone(serve):
    daemon = serve(auth={"jwt_secret_file": None, "jwt_issuer": None})
    assert regions(daemon.guest(PARTNERS)) == REGIONS
    assert daemon.client("admin").request("tools/list").status == 401


def test_a_guest_has_only_the_tools_that_read_its_dashboards(daemon):
    guest = daemon.guest(PARTNERS)
    assert guest.tools() == {"search", "get_dashboard_info", "list_dashboards", "list_charts",
                             "get_chart_info", "get_chart_data", "list_filter_values",
                             "resolve_dashboard_filters", "get_chart_preview", "get_dashboard_data"}
    assert guest.call("health_check").error.startswith("Error: Permission denied")
    assert guest.call("apply_dashboard_filters", request={
        "dashboard_id": 6, "filters": [{"filter_name_or_id": "Region", "values": ["Africa"]}],
    }).error.startswith("Error: Permission denied")


def test_the_guest_role_must_let_it_read_dashboards(serve):
    guest = serve(superset={"guest_role": "Public"}).guest(PARTNERS)
    assert guest.tools() == set()
    assert guest.dashboard("partners").error.startswith("Error: Permission denied")


def test_a_token_may_hold_several_dashboards_by_embedding_or_number(daemon):
    guest = daemon.guest(1, resources=[{"type": "dashboard", "id": one} for one in (PARTNERS, 1)])
    assert regions(guest, "partners") == regions(guest, "sales") == REGIONS
    assert guest.dashboard("support").error_type == "not_found"


@pytest.mark.parametrize("resources", [
    [], [{"type": "chart", "id": "6"}], [{"type": "dashboard", "id": "partners"}],
    [{"type": "dashboard", "id": "06"}],
    [{"type": "dashboard", "id": "00000000-0000-4000-8000-000000000006"}],
], ids=str)
def test_no_other_resource_opens_a_dashboard(daemon, resources):
    assert daemon.guest(6, resources=resources).dashboard(6).error_type == "not_found"


def test_a_permalink_opens_no_dashboard_outside_the_token(daemon):
    result = daemon.guest(PARTNERS).call(
        "get_dashboard_info", request={"permalink_key": "jB9LVoalNEx"})
    assert result.error_type == "permalink_not_found"


def test_a_guest_named_like_a_user_is_still_a_guest(daemon):
    guest = daemon.guest(PARTNERS, user={"username": "admin"}, sub="admin", iss=ISSUER)
    assert regions(guest) == REGIONS
    assert guest.dashboard("sales").error_type == "not_found"


def test_a_mighty_guest_role_opens_no_more_than_the_token(serve):
    guest = serve(superset={"guest_role": "Alpha"}).guest(PARTNERS, datasets=[1])
    assert guest.dashboard("sales").error_type == "not_found"
    answer = guest.discover("partners", ask("region"), ask("supplier")).value
    assert outcomes(answer) == [REGIONS, DENIED]
    assert [entry["targets"] for entry in answer["native_filters"]] == [[], []]
    assert {chart["datasource_name"] for chart in answer["charts"]} == {None}


@pytest.mark.parametrize("datasets, expected", [
    ([1], [REGIONS, DENIED]), ([7, 1], [REGIONS, DENIED]), ([], [DENIED, DENIED]),
    ("1", [DENIED, DENIED]), (1, [DENIED, DENIED]), ({"1": 1}, [DENIED, DENIED]),
], ids=["one", "two", "none", "text", "number", "object"])
def test_a_list_of_datasets_shuts_out_the_others(daemon, datasets, expected):
    answer = daemon.guest(PARTNERS, datasets=datasets).discover(
        "partners", ask("region"), ask("supplier")).value
    assert outcomes(answer) == expected
    assert query_count(answer) == expected.count(REGIONS)


def test_a_parent_outside_the_datasets_blocks_its_child_once_it_is_used(daemon):
    guest = daemon.guest(1, datasets=[2])
    assert guest.dropdown(1, ask("supplier")) == complete("sales/supplier-as-devon")
    assert guest.dropdown(1, ask("supplier"),
                          filter_state=selecting({"region": ["Asia Pacific"]})) == DENIED
    assert guest.dropdown(1, ask("supplier"),
                          proposed_filter_values=[ask("region", values=["Africa"])]) == DENIED


def test_each_rule_binds_whatever_it_ends_in(daemon):
    guest = ruled(daemon, {"clause": "region = 'Africa' OR region = 'Europe' -- or"},
                  {"clause": "region = 'Africa' OR region = 'Head Office'", "dataset": 1})
    assert regions(guest) == listing("Africa")


def test_the_guest_roles_stored_rules_bind_as_well(daemon, builder):
    dataset = builder.dataset({"region": "TEXT"}, sql="SELECT region FROM orders")
    builder.rule(dataset, "Embedded", "region LIKE 'A%'")
    dashboard = builder.dashboard(definition("region", dataset))
    guest = daemon.guest(dashboard, rls_rules=[{"clause": "region <> 'Africa'"}])
    assert regions(guest, dashboard) == listing("Asia Pacific")


@pytest.mark.parametrize("dataset", [None, 0, ""], ids=repr)
def test_a_rule_with_an_empty_dataset_binds_every_dataset(daemon, dataset):
    assert regions(ruled(daemon, {"clause": "region = 'Africa'", "dataset": dataset})) == listing(
        "Africa")


@pytest.mark.parametrize("rule", [
    "region = 'Africa'", {}, {"clause": None}, {"clause": 7}, {"clause": "{{ site_rule() }}"},
    {"clause": "false) OR (true"},
], ids=str)
def test_a_rule_that_cannot_be_applied_is_never_dropped(daemon, rule):
    guest = ruled(daemon, rule)
    if guest.request("tools/list").status != 401:
        assert regions(guest) == unavailable("query_not_executed")


def test_guests_of_one_name_keep_their_own_rules(daemon):
    for region in "Africa", "Europe", "Africa":
        assert regions(ruled(daemon, {"clause": f"region = '{region}'"})) == listing(region)


def test_a_proposal_is_judged_under_the_guests_rules(daemon):
    guest = ruled(daemon, {"clause": "region = 'Europe'"})
    for region, expected in ("Europe", listing("Iceland")), (
            "Africa", unavailable("proposal_invalid")):
        assert guest.dropdown("partners", ask("country"),
                              proposed_filter_values=[ask("region", values=[region])]) == expected


def test_no_guest_token_or_secret_reaches_the_log(serve):
    daemon, tokens = serve(server={"log_level": "debug"}), [mint_guest(GOOD), *BAD_TOKENS.values()]
    for token in tokens:
        daemon.client_with(token).request("tools/list")
    for secret in GUEST_SECRET, *tokens:
        assert secret not in daemon.server.log
