"""resolve_dashboard_filters: from words to selections that hold together."""

import pytest

from support.client import SCOPE_HEADER, ask, listing, scope, selecting
from support.fixture_builder import NO_ROWS, definition, mask


@pytest.fixture
def alice(builder_daemon):
    return builder_daemon.client("alice")


def name_of(entry, key="filter_id"):
    return entry[key].removeprefix("NATIVE_FILTER-")


def found(answer):
    """Of the only term."""
    [term] = answer["terms"]
    assert answer["status"] == term["status"]
    return term["status"], [(name_of(one), one["value"], one["match"]) for one in term["matches"]]


def selections(answer):
    assert answer["status"] == "resolved", answer
    return {name_of(one): one["values"] for one in answer["selections"]}


def changes(answer):
    assert answer["status"] == "resolved", answer
    return {name_of(one): (one["reason"], name_of(one, "because_of"), one["from"], one["to"])
            for one in answer["changes"]}


def conflict(answer):
    assert (answer["status"], answer["selections"], answer["url"]) == ("conflict", [], None)
    return [(name_of(one), one.get("text", one.get("values"))) for one in answer["conflict"]]


def stored(client, answer, dashboard="sales"):
    state = client.dashboard(dashboard, permalink_key=answer["permalink_key"]).value["filter_state"]
    return {key.removeprefix("NATIVE_FILTER-"): one for key, one in state["dataMask"].items()}


def test_three_words_become_a_link(alice):
    answer = alice.resolve("sales", "sao paulo", "web", "2023", apply=True).value
    assert selections(answer) == {"city": ["São Paulo"], "channel": ["web"], "year": [2023]}
    assert answer["changes"] == [] and answer["url"].endswith(f"/p/{answer['permalink_key']}/")
    assert {name: one["extraFormData"] for name, one in stored(alice, answer).items()} == {
        name: mask(column, values)["extraFormData"] for name, column, values in [
            ("city", "city", ["São Paulo"]), ("channel", "channel", ["web"]),
            ("year", "order_year", [2023])]}


@pytest.mark.parametrize("term, status, matches", [
    ("sao paulo", "resolved", [("city", "São Paulo", "folded")]),
    (" ISTANBUL ", "resolved", [("city", "İstanbul", "folded")]),
    ("Osaka", "resolved", [("city", "Osaka", "exact")]),
    ("Europe", "resolved", [("region", "Europe", "exact")]),
    ("customer 1500", "resolved", [("customer", "Customer 1500", "folded")]),
    ("2023.0", "resolved", [("year", 2023, "exact")]),
    ("TRUE", "resolved", [("returned", True, "folded")]),
    ("2023-05-01", "ambiguous", [("order-date", "2023-05-01", "exact"),
                                 ("period", "2023-05-01 : 2023-05-02", "phrase")]),
    ("7", "resolved", [("quantity", 7, "exact")]),
    (("paris", "channel-city"), "resolved", [("channel-city", "Paris", "folded")]),
    (("paris", "country"), "not_found", []),
    (("<NULL>", "returned"), "resolved", [("returned", None, "exact")]),
    (("<NULL>", "quantity"), "not_found", []),
    ("东", "not_found", []),
    ("東", "not_found", [("city", "東京", "partial")]),
    ("Germny", "needs_confirmation", [("country", "Germany", "near")]),
    ("Mnuchen", "needs_confirmation", [("city", "München", "near")]),
    ("united", "not_found", [("country", name, "partial") for name in (
        "United States", "United Kingdom", "United Arab Emirates")]),
    ("customer", "not_found", [("customer", f"Customer 000{n}", "partial") for n in range(1, 6)]),
    (" ", "ambiguous", [("region", "", "folded"), ("city", "", "folded")]),
])
def test_a_term_is_resolved_only_by_one_whole_match(alice, term, status, matches):
    answer = alice.resolve("sales", term, apply=True).value
    assert found(answer) == (status, matches)
    assert bool(answer["url"]) == bool(answer["selections"]) == (status == "resolved")


def test_nothing_is_written_unless_asked_and_resolved(builder, alice):
    before = builder.sql("SELECT count(*) FROM key_value")
    assert alice.resolve("sales", "Kenya").value["permalink_key"] is None
    status = alice.resolve("sales", "Kenya", "Germny", apply=True).value["status"]
    assert status == "needs_confirmation"
    assert alice.resolve("sales", "Kenya", "Berlin", apply=True).value["status"] == "conflict"
    assert builder.sql("SELECT count(*) FROM key_value") == before


def test_several_matches_are_left_to_the_user(builder, alice):
    dataset = builder.dataset({"a": "TEXT", "b": "TEXT"}, sql=(
        "SELECT * FROM (VALUES ('Lima', 'Lima'), ('café', 'x'), ('Cafe', 'x')) AS t (a, b)"))
    dashboard = builder.dashboard(definition("a", dataset), definition("b", dataset))
    assert found(alice.resolve(dashboard, "Lima").value) == (
        "ambiguous", [("a", "Lima", "exact"), ("b", "Lima", "exact")])
    assert found(alice.resolve(dashboard, "cafe").value) == (
        "ambiguous", [("a", "Cafe", "folded"), ("a", "café", "folded")])
    assert selections(alice.resolve(dashboard, "café", ("lima", "a")).value) == {
        "a": ["café", "Lima"]}


@pytest.mark.parametrize("text, period", [
    ("2023", "2023-01-01 : 2024-01-01"), ("2023-12", "2023-12-01 : 2024-01-01"),
    ("2024-02-29", "2024-02-29 : 2024-03-01"), ("last 30 years", "Last 30 years"),
    ("2023-01-01 : now", "2023-01-01 : now"),
])
def test_a_term_aimed_at_a_time_filter_is_a_range(alice, text, period):
    answer = alice.resolve("sales", (text, "period"), apply=True).value
    assert selections(answer) == {"period": [period]}
    assert stored(alice, answer)["period"]["extraFormData"] == {"time_range": period}


@pytest.mark.parametrize("text, period", [
    ("Yesterday", "yesterday : today"), ("today", "today : tomorrow")])
def test_a_day_by_name_is_that_day_alone(alice, text, period):
    [term] = alice.resolve("sales", (text, "period")).value["terms"]
    assert (term["status"], term["matches"][0]["value"]) == ("resolved", period)


@pytest.mark.parametrize("text", [
    "soon", "2023-02-30", "2023-13", "now", "2023-05-01 10:00", "9999"])
def test_what_is_no_time_range_is_not_found(alice, text):
    assert found(alice.resolve("sales", (text, "period")).value) == ("not_found", [])


def test_dates_and_ranges_are_stored_as_the_browser_stores_them(alice):
    masks = stored(alice, alice.resolve("sales", "2023-05-01", "2", apply=True).value)
    assert masks["order-date"]["filterState"]["value"] == [1682899200000]
    assert masks["quantity"]["filterState"]["value"] == [2, 2]


@pytest.mark.parametrize("state, term, changed", [
    ({"region": ["Africa"]}, "Cayenne",
     {"region": ("excluded", "city", ["Africa"], ["Latin America"])}),
    ({"region": ["Africa"], "country": ["Kenya"]}, "Cayenne",
     {"region": ("excluded", "city", ["Africa"], ["Latin America"]),
      "country": ("excluded", "city", ["Kenya"], ["France"])}),
    ({"region": ["Africa"], "country": ["Kenya"]}, "Abidjan",
     {"country": ("excluded", "city", ["Kenya"], ["Côte d'Ivoire"])}),
    ({"region": ["Africa"], "country": ["Kenya"]}, "Nairobi", {}),
    ({"country": ["Kenya"]}, "Perth",
     {"country": ("excluded", "city", ["Kenya"], ["Australia", "United Kingdom"])}),
    ({"country": ["Kenya"], "city": ["Nairobi"]}, "Asia Pacific",
     {"country": ("stale", "region", ["Kenya"], []), "city": ("stale", "region", ["Nairobi"], [])}),
    ({"city": ["Nairobi", "Osaka"]}, "Japan",
     {"city": ("stale", "country", ["Nairobi", "Osaka"], ["Osaka"])}),
    ({"channel-city": ["Paris"]}, "Berlin", {"channel-city": ("stale", "city", ["Paris"], [])}),
    ({"channel": ["web"]}, ("Hamburg", "channel-city"),
     {"channel": ("excluded", "channel-city", ["web"], [])}),
    ({"quantity": [15, 20]}, ("Berlin", "active-city"),
     {"quantity": ("excluded", "active-city", [15, 20], [])}),
])
def test_the_least_is_changed_that_lets_the_value_in(alice, state, term, changed):
    answer = alice.resolve("sales", term, filter_state=selecting(state), apply=True).value
    assert changes(answer) == changed
    owed = {name: values or None for name, values in (state | selections(answer)).items()}
    assert {name: one["filterState"]["value"]
            for name, one in stored(alice, answer).items()} == owed

    [match] = answer["terms"][0]["matches"]
    assert alice.dropdown("sales", ask(name_of(match), exact_value=match["value"]),
                          permalink_key=answer["permalink_key"]) == listing(match["value"])


def test_a_link_keeps_the_other_selections_with_predicates_of_their_own(alice):
    state = {"dataMask": {"NATIVE_FILTER-year": mask("order_year", [1999]) | {
        "filterState": {"value": ["2023"]}}}, "urlParams": [["a", "b"], ["native_filters", "()"]]}
    key = alice.resolve("sales", "Kenya", filter_state=state, apply=True).value["permalink_key"]
    answer = alice.resolve("sales", "Nairobi", permalink_key=key, apply=True).value
    masks = stored(alice, answer)
    assert masks.keys() == {"country", "city", "year"}
    assert masks["year"]["extraFormData"] == mask("order_year", [2023])["extraFormData"]
    assert alice.dashboard("sales", permalink_key=answer["permalink_key"]).value[
        "filter_state"]["urlParams"] == [["a", "b"]]


@pytest.mark.parametrize("terms, state, parties", [
    (["Berlin", "Japan"], {}, [("city", "Berlin"), ("country", "Japan")]),
    (["sao paulo", "2022"], {}, [("city", "sao paulo"), ("year", "2022")]),
    (["web", "sao paulo", "Brazil", "2022"], {}, [("city", "sao paulo"), ("year", "2022")]),
    (["Berlin", "Osaka", "Japan"], {}, [("city", "Berlin"), ("country", "Japan")]),
    (["Berlin", "Japan"], {"region": ["Africa"]}, [("city", "Berlin"), ("country", "Japan")]),
    (["web", "store"], {}, [("channel", "web"), ("channel", "store")]),
    (["sao paulo", ("2022", "period")], {}, [("city", "sao paulo"), ("period", "2022")]),
    (["sao paulo"], {"year": [2022], "channel": ["web"]},
     [("city", "sao paulo"), ("year", [2022])]),
])
def test_a_conflict_names_its_parties(alice, terms, state, parties):
    answer = alice.resolve("sales", *terms, filter_state=selecting(state), apply=True).value
    assert conflict(answer) == parties


@pytest.fixture(scope="module")
def places(builder):
    return builder.dataset({"region": "TEXT", "city": "TEXT"},
                           sql="SELECT region, city FROM orders")


@pytest.mark.parametrize("controls, state, changed", [
    ({"enableEmptyFilter": True}, {}, ([], ["Asia Pacific"])),
    ({"defaultToFirstItem": True}, {}, ([""], ["Asia Pacific"])),
    ({"inverseSelection": True}, {"region": ["Africa", "Asia Pacific"]},
     (["Africa", "Asia Pacific"], ["Africa"])),
], ids=["required", "first item", "inverse"])
def test_an_unusual_parent_gives_way_too(builder, places, alice, controls, state, changed):
    dashboard = builder.dashboard(definition("region", places, controlValues=controls),
                                  definition("city", places, parents="region"))
    answer = alice.resolve(dashboard, "osaka", filter_state=selecting(state), apply=True).value
    assert changes(answer) == {"region": ("excluded", "city", *changed)}
    assert "Osaka" in alice.all_values(dashboard, "city", permalink_key=answer["permalink_key"])


def test_a_required_filter_is_never_emptied(builder, places, alice):
    required = {"enableEmptyFilter": True, "multiSelect": False}
    dashboard = builder.dashboard(
        definition("region", places, controlValues=required,
                   defaultDataMask=mask("region", ["Africa"])),
        definition("city", places, parents="region", controlValues=required,
                   defaultDataMask=mask("city", ["Nairobi"])))
    assert conflict(alice.resolve(dashboard, "Latin America").value) == [
        ("region", "Latin America"), ("city", ["Nairobi"])]
    assert conflict(alice.resolve(dashboard, "Perth").value) == [
        ("city", "Perth"), ("region", ["Africa"])]


def test_a_value_that_a_parent_does_not_lead_to_is_not_selected(builder, places, alice):
    only_africa = [{"expressionType": "SIMPLE", "clause": "WHERE", "subject": "region",
                    "operator": "==", "comparator": "Africa"}]
    dashboard = builder.dashboard(
        definition("region", places, adhoc_filters=only_africa,
                   controlValues={"enableEmptyFilter": True}),
        definition("city", places, parents="region"))
    assert conflict(alice.resolve(dashboard, "Osaka").value) == [("city", "Osaka"), ("region", [])]


def test_only_an_aimed_term_is_excluded(builder, places, alice):
    inverse = definition("not-region", places, "region", controlValues={"inverseSelection": True})
    both = builder.dashboard(inverse, definition("region", places))
    alone = builder.dashboard(inverse)
    assert selections(alice.resolve(both, "africa").value) == {"region": ["Africa"]}
    [term] = alice.resolve(alone, "africa").value["terms"]
    assert term["status"] == "ambiguous" and term["matches"][0]["inverse"] is True
    answer = alice.resolve(alone, ("africa", "not-region"), apply=True).value
    assert stored(alice, answer, alone)["not-region"]["extraFormData"] == {
        "filters": [{"col": "region", "op": "NOT IN", "val": ["Africa"]}]}


def test_a_value_that_only_a_parent_brings_is_found(builder, places, alice):
    dataset = builder.dataset({"city": "TEXT"}, sql=(
        "SELECT city FROM orders WHERE region IN {{ filter_values('region', 'Africa')|where_in }}"))
    dashboard = builder.dashboard(
        definition("region", places), definition("city", dataset, parents="region"))
    state = selecting({"region": ["Asia Pacific"]})
    assert selections(alice.resolve(dashboard, "osaka", filter_state=state).value) == {
        "city": ["Osaka"]}


@pytest.mark.parametrize("hidden", ["Seattle", "Seatle", "Hamb", "Head Office", "Alpen Textil"])
def test_a_hidden_value_is_like_none(builder_daemon, hidden):
    emma = builder_daemon.client("emma")
    assert selections(emma.resolve("sales", "osaka").value) == {"city": ["Osaka"]}
    text = emma.resolve("sales", hidden, apply=True).text
    assert text.replace(hidden, "Xqzvw") == emma.resolve("sales", "Xqzvw", apply=True).text
    assert builder_daemon.client("admin").resolve("sales", hidden).value["terms"][0]["matches"]


def test_a_parent_is_changed_within_the_callers_rows(builder_daemon):
    state = selecting({"country": ["Japan"]})
    answer = builder_daemon.client("emma").resolve("sales", "London", filter_state=state).value
    assert changes(answer)["country"][3] == ["United Kingdom"]


def reason(answer):
    assert (answer["status"], answer["selections"]) == ("incomplete", [])
    return answer.get("reason") or answer["terms"][0]["reason"]


def test_a_search_with_a_gap_resolves_nothing(builder, builder_daemon, alice):
    admin, emma = builder_daemon.client("admin"), builder_daemon.client("emma")
    answer = admin.resolve("legacy", "Africa").value
    assert reason(answer) and found(answer)[1] == [("region", "Africa", "exact")]
    assert selections(admin.resolve("legacy", ("Africa", "region")).value) == {"region": ["Africa"]}
    assert reason(emma.resolve("sales", ("Osaka Zip", "supplier")).value) == "permission_denied"
    columns = builder.dashboard(definition("column", 1, kind="timecolumn"))
    assert reason(alice.resolve(columns, ("order_date", "column")).value) == "unsupported_filter"
    assert reason(alice.resolve("sales", "Kenya", permalink_key="no").value) == "state_invalid"
    assert reason(alice.resolve("sales", "Kenya", permalink_key="1bZvV0LVzW7").value) == (
        "state_invalid")
    assert reason(alice.resolve("support", ("9007199254740993", "external-ref")).value) == (
        "invalid_scalar")


@pytest.mark.parametrize("state", [
    {}, {"NATIVE_FILTER-region": {"filterState": {"value": None}, "extraFormData": NO_ROWS}}])
def test_an_empty_required_filter_is_told_of(builder, places, alice, state):
    dashboard = builder.dashboard(
        definition("region", places, controlValues={"enableEmptyFilter": True}),
        definition("city", places))
    answer = alice.resolve(dashboard, "Osaka", filter_state={"dataMask": state}, apply=True).value
    assert selections(answer) == {"city": ["Osaka"]}
    assert answer["prior_conflict"] == [{"filter_id": "NATIVE_FILTER-region", "values": []}]


def test_terms_are_not_blamed_for_what_was_blank_before(alice):
    state = selecting({"year": [2022], "customer": ["Customer 1000"], "channel": ["web"]})
    answer = alice.resolve("sales", "Packs", filter_state=state).value
    assert selections(answer) == {"category": ["Packs"]}
    assert {name_of(one) for one in answer["prior_conflict"]} < {"year", "customer", "channel"}
    assert "prior_conflict" not in alice.resolve("sales", "Packs").value
    assert selections(alice.resolve("planning", ("osaka", "city")).value)["city"] == ["Osaka"]


@pytest.mark.parametrize("controls, region", [
    ({}, mask("region", ["Africa"]) | {"filterState": {}}),
    ({"operatorType": "contains"}, mask("region", ["Afr"])),
], ids=["predicates alone", "pattern"])
def test_a_selection_that_cannot_be_checked_makes_no_link(builder, places, alice, controls, region):
    dashboard = builder.dashboard(
        definition("region", places, controlValues=controls), definition("city", places))
    state = {"dataMask": {"NATIVE_FILTER-region": region}}
    answer = alice.resolve(dashboard, "Osaka", filter_state=state, apply=True).value
    assert (reason(answer), answer["url"]) == ("parent_unresolved", None)


def test_a_required_time_filter_cannot_be_opened(builder, places, alice):
    dashboard = builder.dashboard(
        definition("period", kind="time", controlValues={"enableEmptyFilter": True}),
        definition("city", places))
    assert reason(alice.resolve(dashboard, ("No filter", "period")).value) == "parent_unresolved"


def test_a_time_range_is_checked_where_there_are_times(builder, builder_daemon, places, alice):
    days = builder.dataset({"day": "DATE"}, main_dttm_col="day",
                           sql="SELECT date '2023-05-01' AS day")
    builder.rule(days, "Online Only", "1 = 0")
    dashboard = builder.dashboard(
        definition("city", places), definition("day", days), definition("period", kind="time"))
    assert selections(alice.resolve(dashboard, ("2023", "period")).value)
    for more in [], ["Osaka"]:
        assert conflict(alice.resolve(dashboard, ("1999", "period"), *more).value) == [
            ("period", "1999")]
    assert conflict(builder_daemon.client("emma").resolve(dashboard, ("2023", "period")).value) == [
        ("period", "2023")]


def test_a_kept_time_grain_carries_no_other_predicate(alice):
    state = {"dataMask": {"NATIVE_FILTER-grain": mask("city", ["P1M"])}}
    answer = alice.resolve("sales", "Kenya", filter_state=state, apply=True).value
    assert stored(alice, answer)["grain"]["extraFormData"] == {"time_grain_sqla": "P1M"}


def test_a_link_does_not_tell_the_type_of_a_refused_column(builder, builder_daemon, places):
    refused = builder.dataset({"n": "INT"}, sql="SELECT 5 AS n")
    builder.sql("DELETE FROM sqlatable_user WHERE table_id = %s", refused)
    dashboard = builder.dashboard(definition("city", places), definition("n", refused))
    answer = builder_daemon.client("emma").resolve(
        dashboard, "Osaka", filter_state=selecting({"n": ["5"]}), apply=True).value
    assert stored(builder_daemon.client("admin"), answer, dashboard)["n"]["filterState"][
        "value"] == ["5"]


def test_a_parent_gives_way_to_a_number_in_a_range(builder, alice):
    dataset = builder.dataset({"p": "TEXT", "n": "INT"},
                              sql="SELECT * FROM (VALUES ('a', 1), ('b', 2)) AS t (p, n)")
    dashboard = builder.dashboard(
        definition("p", dataset), definition("n", dataset, kind="range", parents="p"))
    answer = alice.resolve(dashboard, "2", filter_state=selecting({"p": ["a"]})).value
    assert changes(answer) == {"p": ("excluded", "n", ["a"], ["b"])}


def test_leaving_a_value_out_changes_no_parent(builder, places, alice):
    dashboard = builder.dashboard(definition("region", places), definition(
        "city", places, parents="region", controlValues={"inverseSelection": True}))
    state = selecting({"region": ["Africa"]})
    assert changes(alice.resolve(dashboard, ("Osaka", "city"), filter_state=state).value) == {}


@pytest.mark.parametrize("more, changed", [
    ({"controlValues": {"defaultToFirstItem": True}}, ([""], [])),
    ({"controlValues": {"enableEmptyFilter": True}, "defaultDataMask": mask("city", ["Paris"])},
     (["Paris"], ["Osaka"])),
], ids=["first item", "required"])
def test_another_filter_on_the_column_gives_way(builder, places, alice, more, changed):
    dashboard = builder.dashboard(
        definition("city", places), definition("twin", places, "city", **more))
    assert changes(alice.resolve(dashboard, "Osaka").value) == {"twin": ("stale", "city", *changed)}


def test_terms_that_pull_a_parent_two_ways_are_the_conflict(builder, alice):
    dataset = builder.dataset(dict.fromkeys("pab", "TEXT"), sql=(
        "SELECT * FROM (VALUES ('p1', 'a1', 'b1'), ('p2', 'a2', 'b2')) AS t (p, a, b)"))
    dashboard = builder.dashboard(definition("p", dataset), *(
        definition(name, dataset, parents="p") for name in "ab"))
    answer = alice.resolve(dashboard, "a1", "b2", filter_state=selecting({"p": ["p1"]})).value
    assert conflict(answer) == [("a", "a1"), ("b", "b2")]


@pytest.mark.parametrize("more, length", [({"controlValues": {"defaultToFirstItem": True}}, 2000),
                                          ({"defaultDataMask": mask("city", ["Osaka"])}, 150)])
@pytest.mark.parametrize("is_cycle", [False, True], ids=["chain", "cycle"])
def test_a_long_chain_ends_at_the_budget(builder, places, alice, more, length, is_cycle):
    top = f"region c{length - 1}" if is_cycle else "region"
    dashboard = builder.dashboard(definition("region", places), *(
        definition(f"c{n}", places, "city", parents=f"c{n - 1}" if n else top, **more)
        for n in range(length)))
    assert reason(alice.resolve(dashboard, "Asia Pacific").value) == "query_budget"


@pytest.mark.slow
def test_a_query_is_given_up_after_ten_seconds(builder, alice):
    dataset = builder.dataset({"v": "TEXT"}, sql="SELECT 'a' AS v FROM pg_sleep(25)")
    answer = alice.resolve(builder.dashboard(definition("v", dataset)), "a").value
    assert reason(answer) == "scheduling_budget"


def large(builder, count, column="'Ítem ' || n", kind="TEXT"):
    dataset = builder.dataset({"v": kind},
                              sql=f"SELECT {column} AS v FROM generate_series(1, {count}) n")
    return builder.dashboard(definition("v", dataset))


def test_up_to_50000_values_a_typo_is_forgiven(builder, alice):
    status, matches = found(alice.resolve(large(builder, 50000), "itme 49999").value)
    assert (status, matches[0]) == ("not_found", ("v", "Ítem 49999", "near"))


def test_past_that_the_warehouse_matches(builder, alice):
    dashboard = large(builder, 50010)
    answer = alice.resolve(dashboard, "ITEM 9999", "m 9998", "itme 9999").value
    assert [(term["status"], [one["value"] for one in term["matches"]][:1])
            for term in answer["terms"]] == [
        ("resolved", ["Ítem 9999"]), ("not_found", ["Ítem 9998"]), ("not_found", [])]
    # One term is a part of every value, and the other is settled all the same.
    answer = alice.resolve(dashboard, "item", "ITEM 9999").value
    assert [term["status"] for term in answer["terms"]] == ["not_found", "resolved"]
    assert selections(alice.resolve(large(builder, 50010, "n", "INT"), "50009").value) == {
        "v": [50009]}


def test_null_is_not_denied_in_a_large_column(builder, alice):
    assert selections(alice.resolve(large(builder, 50010, "nullif(n, 1)", "INT"), "<NULL>").value
                      ) == {"v": [None]}
    texts = "nullif(n, 1)::text"
    assert selections(alice.resolve(large(builder, 50010, texts), "<NULL>").value) == {"v": [None]}
    assert reason(alice.resolve(large(builder, 50010, texts, "UUID"), "<NULL>").value) == (
        "row_limit")


def test_heavy_values_are_matched_there_too(builder, alice):
    dashboard = large(builder, 2000, "CASE n WHEN 1 THEN 'zz' ELSE n || repeat('x', 10000) END")
    assert selections(alice.resolve(dashboard, "ZZ").value) == {"v": ["zz"]}


def test_a_guest_resolves_but_makes_no_link(builder_daemon):
    guest = builder_daemon.guest(6, rls_rules=[{"clause": "region = 'Africa'"}])
    assert selections(guest.resolve(6, ("nairobi", "city")).value) == {"city": ["Nairobi"]}
    assert found(guest.resolve(6, ("berlin", "city")).value) == ("not_found", [])
    assert "a guest may not make links" in guest.resolve(6, "nairobi", apply=True).error


@pytest.mark.parametrize("tools", [{"read_only": "yes"}, {"disabled": "apply_dashboard_filters"}])
def test_a_server_that_makes_no_links_still_resolves(builder, serve, tools):
    alice = serve(tools=tools).client("alice")
    assert selections(alice.resolve("sales", "kenya").value) == {"country": ["Kenya"]}
    assert "may not make links" in alice.resolve("sales", "kenya", apply=True).error


def test_the_scope_header_binds(alice):
    alice.headers[SCOPE_HEADER] = scope(1)
    assert "scope refused" in alice.resolve("support", "refund").error
    assert reason(alice.resolve("sales", "Kenya").value) == "state_missing"
    assert selections(alice.resolve("sales", "Kenya", filter_state=selecting({})).value)


def test_bad_arguments_are_named(alice):
    for terms in [], ["a"] * 11, [""], ["é" * 201]:
        assert "Validation error" in alice.resolve("sales", *terms).error
    assert "terms[1].filter" in alice.resolve("sales", "a", ("b", "no-such")).error
    assert selections(alice.call("resolve_dashboard_filters", request={
        "identifier": 1, "terms": [{"text": 2023, "filter": "Year"}]}).value) == {"year": [2023]}
