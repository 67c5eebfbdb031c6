"""Phrases in terms, candidates for short names, and the hints that a miss gives."""

import random

import pytest

from support.client import selecting
from support.fixture_builder import definition, mask


@pytest.fixture
def alice(builder_daemon):
    return builder_daemon.client("alice")


def name_of(entry):
    return entry["filter_id"].removeprefix("NATIVE_FILTER-")


def selections(answer):
    assert answer["status"] == "resolved", answer
    return {name_of(one): one["values"] for one in answer["selections"]}


def only_term(client, dashboard, term):
    [described] = client.resolve(dashboard, term).value["terms"]
    return described


def found(client, dashboard, term):
    described = only_term(client, dashboard, term)
    return described["status"], [
        (name_of(one), one["value"], one["match"]) for one in described["matches"]]


def predicates(client, dashboard, *terms, **arguments):
    """What the link for the terms applies to the charts."""
    key = client.resolve(dashboard, *terms, apply=True, **arguments).value["permalink_key"]
    masks = client.dashboard(dashboard, permalink_key=key).value["filter_state"]["dataMask"]
    return [(one["col"], one["op"], one["val"])
            for each in masks.values() for one in each["extraFormData"].get("filters", [])]


@pytest.mark.parametrize("terms, selected", [
    (["germany", "france", ("Q3 2023", "period"), "not returned"],
     {"country": ["Germany", "France"], "period": ["2023-07-01 : 2023-10-01"],
      "returned": [False]}),
    (["Q3 2023", "Returned"], {"period": ["2023-07-01 : 2023-10-01"], "returned": [True]}),
    (["2023", ("no", "returned")], {"year": [2023], "returned": [False]}),
    (["yes", "3-5"], {"returned": [True], "quantity": [3, 5]}),
    (["Q1-Q3 2023"], {"period": ["2023-01-01 : 2023-10-01"]}),
    (["since March 2023"], {"period": ["2023-03-01 : "]}),
    (["5 to 10 units"], {"quantity": [5, 10]}),
    ([("3 or more days", "quantity")], {"quantity": [3, None]}),
    (["Monthly"], {"grain": ["P1M"]}),
    (["by week", "Kenya"], {"grain": ["P1W"], "country": ["Kenya"]}),
    ([("year", "grain")], {"grain": ["P1Y"]}),
    ([("P1D", "grain"), "daily"], {"grain": ["P1D"]}),
    (["web channel", "Country: germany"], {"channel": ["web"], "country": ["Germany"]}),
    (["country is United Kingdom", "quantity=7"],
     {"country": ["United Kingdom"], "quantity": [7, 7]}),
    (["customer Customer 0001"], {"customer": ["Customer 0001"]}),
    (["quantity over 5"], {"quantity": [6, None]}),
    (["at least 3", ("under 9", "quantity")], {"quantity": [3, 8]}),
])
def test_phrases_become_selections(alice, terms, selected):
    assert selections(alice.resolve("sales", *terms).value) == selected


def test_a_flag_with_nulls_says_so_and_takes_an_exception(builder, builder_daemon):
    flags = builder.dataset({"late": "BOOLEAN", "paid": "BOOLEAN"}, sql="""
        SELECT * FROM (VALUES (true, true), (false, false), (NULL, false)) AS t (late, paid)""")
    dashboard = builder.dashboard(definition("late", flags), definition("paid", flags))
    alice = builder_daemon.client("alice")
    assert "no value" in only_term(alice, dashboard, "not late")["matches"][0]["note"]
    assert "note" not in only_term(alice, dashboard, "not paid")["matches"][0]
    rest = selections(alice.resolve(dashboard, "everything but late").value)["late"]
    assert set(rest) == {False, None}
    assert "no time filter" in only_term(alice, dashboard, "Q3 2023")["hint"]


def test_a_range_is_stored_with_its_predicates(alice):
    assert predicates(alice, "sales", "between 3 and 5") == [
        ("quantity", ">=", 3), ("quantity", "<=", 5)]
    assert predicates(alice, "sales", "over 5") == [("quantity", ">=", 6)]


@pytest.mark.parametrize("terms, message", [
    (["over 1000"], "No row matches this selection"), (["over 5", "under 3"], "cannot take"),
    (["monthly", "weekly"], "cannot take"),
    (["3-5", "4-6"], "cannot take"), (["Europe", "except Africa"], "cannot take"),
    (["Kenya", "except Africa"], "does not offer"), (["Q3 1999"], "no rows in that period")])
def test_phrases_that_leave_no_row_conflict(alice, terms, message):
    answer = alice.resolve("sales", *terms).value
    assert answer["status"] == "conflict" and message in answer["message"]


def test_an_empty_period_gives_the_latest_with_visible_rows(builder, builder_daemon, alice):
    days = builder.dataset({"place": "TEXT", "day": "DATE"}, main_dttm_col="day", sql="""
        SELECT * FROM (VALUES ('Oslo', date '2019-02-10'), ('Oslo', NULL), ('Rome', '2020-05-20'),
            ('Oslo', '2018-01-01'), ('Lima', '2022-08-30')) AS t (place, day)""")
    builder.rule(days, "Online Only", "place <> 'Lima'")
    dashboard = builder.dashboard(definition("place", days), period("when"))
    emma = builder_daemon.client("emma")
    for client, terms, latest in [
            (alice, ["last month"], "2022-08-01 : 2022-09-01"),
            (alice, ["2021"], "2022-01-01 : 2023-01-01"),
            (alice, ["Oslo", "last month"], "2019-02-01 : 2019-03-01"),
            (alice, ["Oslo", "Q2 2020"], "2019-01-01 : 2019-04-01"),
            (emma, ["August 2022"], "2020-05-01 : 2020-06-01")]:
        answer = client.resolve(dashboard, *terms).value
        assert "no rows in that period" in answer["message"]
        assert answer["latest_period"] == latest
        assert selections(client.resolve(dashboard, *terms[:-1], latest).value)["when"] == [latest]


def test_dashboard_data_explains_an_empty_period(alice):
    text = alice.call("get_dashboard_data",
                      request={"identifier": "sales", "terms": [{"text": "1999"}]}).text
    assert "no rows in that period" in text and "latest_period" in text


@pytest.fixture(scope="module")
def things(builder):
    return builder.dataset(
        {"label": "TEXT", "is_paid": "BOOLEAN", "sent": "BOOLEAN", "price": "NUMERIC",
         "size": "INTEGER"}, sql="""SELECT * FROM (VALUES
            ('3-5', true, true, 1.5, 1), ('Not paid', false, false, 4, 4),
            ('q3 2023', true, false, 100, 7), ('except 3-5', true, true, 100.5, 9),
            (NULL, true, true, 2, 2)) AS t (label, is_paid, sent, price, size)""")


def slider(name, dataset, **more):
    return definition(name, dataset, kind="range", **more)


def period(name):
    return definition(name, kind="time")


def test_a_stored_value_wins_over_a_phrase(builder, things, alice):
    dashboard = builder.dashboard(definition("label", things), definition("is_paid", things),
                                  slider("size", things), period("when"))
    for text in "3-5", "not paid", "Q3 2023", "except 3-5":
        status, [(name, value, _)] = found(alice, dashboard, text)
        assert (status, name, value.lower()) == ("resolved", "label", text.lower())
    assert found(alice, dashboard, "unpaid") == ("resolved", [("is_paid", False, "phrase")])
    assert found(alice, dashboard, ("3-5", "size")) == ("resolved", [("size", [3, 5], "phrase")])


def test_a_phrase_that_several_filters_take_is_left_to_the_user(builder, things, alice):
    dashboard = builder.dashboard(
        definition("is_paid", things), definition("sent", things), slider("size", things),
        slider("price", things), period("from"), period("to"))
    for text, names in [("yes", ["is_paid", "sent"]), ("2 to 4", ["size", "price"]),
                        ("July 2023", ["from", "to"])]:
        status, matches = found(alice, dashboard, text)
        assert (status, [one[0] for one in matches]) == ("ambiguous", names)
    assert found(alice, dashboard, "not sent") == ("resolved", [("sent", False, "phrase")])
    assert found(alice, dashboard, "1500") == ("not_found", [])


def test_a_match_says_where_it_differs_from_the_words(builder, things, alice):
    dashboard = builder.dashboard(slider("price", things), period("when"))
    [match] = only_term(alice, dashboard, "over 100")["matches"]
    assert match["value"] == [100, None] and "100 is included" in match["note"]
    assert "note" not in only_term(alice, dashboard, "at least 100")["matches"][0]
    [match] = only_term(alice, dashboard, "last quarter")["matches"]
    assert match["value"] == "Last quarter" and '"previous quarter"' in match["note"]


def test_a_year_that_some_charts_would_ignore_is_left_to_the_user(alice):
    assert found(alice, "sales", "2024") == ("ambiguous", [
        ("year", 2024, "exact"), ("period", "2024-01-01 : 2025-01-01", "phrase")])
    answer = alice.call("get_dashboard_data", request={
        "identifier": "sales", "terms": [{"text": "Nordic Down"}, {"text": "2024"}]}).value
    assert "charts" not in answer and '"Period"' in answer["resolution"]["terms"][1]["hint"]
    for name in "year", "period":
        assert list(selections(alice.resolve("sales", ("2024", name)).value)) == [name]


@pytest.mark.parametrize("columns, excluded_from, status", [
    ({"day": "DATE"}, None, "ambiguous"),
    ({"day": "DATE"}, "when", "resolved"),
    ({"day": "DATE", "year": "INTEGER"}, None, "resolved"),
    ({"day": "DATE", "year": "INTEGER"}, "year", "ambiguous"),
    ({"place": "TEXT"}, None, "resolved")])
def test_a_stored_year_wins_where_it_reaches_every_chart_of_the_period(
        builder, alice, columns, excluded_from, status):
    years = builder.dataset({"year": "INTEGER"}, sql="SELECT 2023 AS year")
    chart = builder.insert("slices", slice_name="Other", viz_type="table", params="{}",
                           datasource_type="table", datasource_id=builder.dataset(columns))
    scopes = {name: {"rootPath": ["ROOT_ID"], "excluded": [chart] * (name == excluded_from)}
              for name in ("year", "when")}
    dashboard = builder.dashboard(definition("year", years, scope=scopes["year"]),
                                  definition("when", kind="time", scope=scopes["when"]))
    builder.insert("dashboard_slices", dashboard_id=dashboard, slice_id=chart)
    assert found(alice, dashboard, "2023")[0] == status


@pytest.fixture(scope="module")
def lands(builder):
    dataset = builder.dataset({"land": "TEXT", "sea": "TEXT"}, sql="""SELECT * FROM (VALUES
        ('Trinidad and Tobago', 'Red'), ('Trinidad', 'Red'), ('Tobago', 'Peru'), ('Peru', 'Red'),
        ('Korea, South', 'Red')) AS t (land, sea)""")
    return builder.dashboard(definition("land", dataset, controlValues={"inverseSelection": True}),
                             definition("sea", dataset))


@pytest.mark.parametrize("text, left_out", [
    ("except Trinidad and Tobago", ["Trinidad and Tobago"]),
    ("except tobago and trinidad", ["Tobago", "Trinidad"]),
    ("not Trinidad or Peru", ["Trinidad", "Peru"]),
    ("excluding Korea, South, Peru, and Trinidad and Tobago",
     ["Korea, South", "Peru", "Trinidad and Tobago"])])
def test_an_exception_may_list_values(alice, lands, text, left_out):
    assert predicates(alice, lands, text) == [("land", "NOT IN", left_out)]
    assert [one["value"] for one in only_term(alice, lands, text)["matches"]] == left_out


@pytest.mark.parametrize("text, hint", [
    ("except Peru and Atlantis", '"Atlantis", in this list'), ("except Tobago, Red", "one filter"),
    ("not Tobago and Peru", "its own term")])
def test_a_list_resolves_whole_or_not_at_all(alice, lands, text, hint):
    described = only_term(alice, lands, text)
    assert described["status"] == "not_found" and hint in described["hint"]


@pytest.mark.parametrize("term", ["March", "Q3", ("Jan to Mar", "period"), "since March"])
def test_a_period_without_a_year_is_asked_for_one(alice, term):
    described = only_term(alice, "sales", term)
    assert described["status"] == "not_found"
    assert f'"{described["text"].lower()} YYYY"' in described["hint"]


def test_a_grain_is_stored_only_if_its_filter_offers_it(builder, things, alice):
    dashboard = builder.dashboard(
        definition("grain", things, kind="timegrain", time_grains=["P1D", "P1M"]))
    key = alice.resolve(dashboard, "by month", apply=True).value["permalink_key"]
    masks = alice.dashboard(dashboard, permalink_key=key).value["filter_state"]["dataMask"]
    assert masks["NATIVE_FILTER-grain"]["extraFormData"] == {"time_grain_sqla": "P1M"}
    for text in "weekly", "month":
        assert only_term(alice, dashboard, text)["hint"].endswith('grain filters: "Grain".')
    assert only_term(alice, dashboard, ("weekly", "grain"))["hint"].endswith(": day, month.")


def test_a_word_after_a_range_never_changes_its_numbers(builder, things, alice):
    dashboard = builder.dashboard(slider("price", things))
    note = only_term(alice, dashboard, "over 2 euros")["matches"][0]["note"]
    assert '"euros" is not checked' in note and "2 is included" in note
    for word in "k", "m", "bn", "thousand", "millions", "percent", "%", "dozen", "big units":
        assert found(alice, dashboard, (f"1 to 5 {word}", "price")) == ("not_found", [])
    for text in "over 2 years", "from 5 march":
        assert found(alice, dashboard, text) == ("not_found", [])


def test_a_slider_with_one_end_takes_only_that_end(builder, things, alice):
    dashboard = builder.dashboard(slider("size", things, controlValues={"enableSingleValue": 0}))
    assert selections(alice.resolve(dashboard, "over 2").value) == {"size": [3, None]}
    assert found(alice, dashboard, "2 to 4") == ("not_found", [])


def test_an_exception_selects_all_the_rest(alice):
    rest = [one for one in alice.all_values("sales", "country") if one not in ("Kenya", "Japan")]
    answer = alice.resolve("sales", "except kenya", "not Japan",
                           filter_state=selecting({"region": ["Africa"]})).value
    assert selections(alice.resolve("sales", "except kenya and Japan").value) == {"country": rest}
    assert selections(answer) == {"country": rest} and answer["changes"] == []
    assert answer["terms"][0]["matches"] == [{
        "filter_id": "NATIVE_FILTER-country", "value": "Kenya", "match": "phrase",
        "left_out": True}]


def test_the_rest_of_a_prefiltered_list_is_noted(builder, things, alice):
    dashboard = builder.dashboard(definition("size", things, adhoc_filters=[
        {"expressionType": "SQL", "clause": "WHERE", "sqlExpression": "size < 5"}]))
    answer = alice.resolve(dashboard, "except 2").value
    assert selections(answer) == {"size": [1, 4]}
    assert "pre-filter" in answer["terms"][0]["matches"][0]["note"]


def test_an_exception_is_one_value_of_an_inverse_filter(builder, things, alice):
    dashboard = builder.dashboard(
        definition("label", things, controlValues={"inverseSelection": True}))
    assert predicates(alice, dashboard, "all but Q3 2023") == [("label", "NOT IN", ["q3 2023"])]

    including = mask("label", ["3-5"])
    including["filterState"]["excludeFilterValues"] = False
    [(_, operator, values)] = predicates(alice, dashboard, "all but Q3 2023", filter_state={
        "dataMask": {"NATIVE_FILTER-label": including}})
    assert (operator, set(values)) == ("IN", {"3-5", "Not paid", "except 3-5", None})


def test_an_exception_is_never_a_part_of_the_rest(alice):
    answer = alice.resolve("sales", "except Customer 0001", apply=True).value
    assert (answer["status"], answer["reason"], answer["url"]) == ("incomplete", "row_limit", None)
    assert found(alice, "sales", ("except web", "channel")) == ("not_found", [])
    assert found(alice, "sales", "except Afirca") == (
        "needs_confirmation", [("region", "Africa", "near")])


@pytest.mark.parametrize("text, candidate", [
    ("USA", ("country", "United States", "country")),
    ("UK", ("country", "United Kingdom", "country")), ("de", ("country", "Germany", "country")),
    ("South Korea", ("country", "Korea, Republic of", "country")),
    ("Ivory Coast", ("country", "Côte d'Ivoire", "country")),
    ("Turkey", ("country", "Türkiye", "country")),
    ("NYC", ("city", "New York", "initials")),
    ("not UAE", ("country", "United Arab Emirates", "country")),
])
def test_a_short_name_is_only_a_candidate(alice, text, candidate):
    answer = alice.resolve("sales", text, apply=True).value
    [term] = answer["terms"]
    best = term["matches"][0]
    assert (answer["status"], answer["url"]) == ("needs_confirmation", None)
    assert (name_of(best), best["value"], best["match"]) == candidate
    assert f'candidate is "{candidate[1]}"' in term["hint"]


@pytest.mark.parametrize("name", ["region", "country"])
def test_a_miss_in_a_named_filter_gives_its_few_values(alice, name):
    term = only_term(alice, "sales", ("Atlantis", name))
    assert term["values"] == alice.all_values("sales", name) and "hint" not in term


@pytest.mark.parametrize("count, width, listed", [(50, 5, 50), (51, 5, 0), (30, 100, 0)])
def test_the_values_of_a_miss_are_bounded(builder, alice, count, width, listed):
    dataset = builder.dataset({"code": "TEXT"}, sql=f"""
        SELECT lpad(n::text, {width}, 'x') AS code FROM generate_series(1, {count}) AS n""")
    term = only_term(alice, builder.dashboard(definition("code", dataset)), ("Atlantis", "code"))
    assert (len(term.get("values", [])), "hint" in term) == (listed, not listed)


@pytest.mark.parametrize("text, is_list", [
    ("Canada", False), ("New Zealand", False), ("Canada, Peru", True), ("Canada and Peru", True)])
def test_an_unnamed_miss_names_the_filters_with_values(builder, things, alice, text, is_list):
    dashboard = builder.dashboard(definition("label", things), slider("size", things),
                                  definition("sent", things), period("when"))
    hint = only_term(alice, dashboard, text)["hint"]
    assert hint.lower().endswith(
        'filters with values: "label", "sent". range filters: "size". time filters: "when".')
    assert ("A term is one value" in hint) == is_list


@pytest.mark.parametrize("term, hint", [
    (("soon", "period"), "Q3 2023"), (("a few", "quantity"), "3 to 5"),
    (("nobody", "customer"), "list_filter_values"), (("soon", "order-date"), "ISO 8601"),
    (("except web", "channel"), "takes one value"), ("Atlantis", "Name its filter")])
def test_any_other_miss_gives_the_forms(alice, term, hint):
    described = only_term(alice, "sales", term)
    assert described["status"] == "not_found" and hint in described["hint"]


PLACES = ["United States", "US", "USA", "United Kingdom", "GB", "Germany", "DE", "New York", "NYC",
          "Busan", "3-5", "Q3 2023", "not paid", "except Germany", "yes"]
WORDS = PLACES + ["UK", "deu", "Germny", "nowhere", "except USA", "not New York", "no", "paid",
                  "over 4", "2 to 6", "5", "except US and DE", "not GB or Busan"]


def random_rows(chance, count, is_shown):
    names = PLACES + [f"Town {n}" for n in range(30)]
    return [f"('{chance.choice(names)}', {chance.choice(['true', 'true', 'false', 'NULL'])}::bool,"
            f" {chance.randrange(9)}, {is_shown})" for _ in range(count)]


@pytest.mark.parametrize("seed", range(4))
def test_hidden_rows_never_change_a_hint_or_a_candidate(builder, builder_daemon, seed):
    """A user whose rule hides rows is answered as if the table had never held them."""
    chance, emma = random.Random(seed), builder_daemon.client("emma")
    shown = random_rows(chance, [1, 6, 15, 40][seed], True)
    every = shown + random_rows(chance, 120, False)
    chance.shuffle(every)

    def dashboard(rows, rule=None):
        dataset = builder.dataset(
            {"place": "TEXT", "paid": "BOOLEAN", "size": "INTEGER", "shown": "BOOLEAN"},
            sql=f"SELECT * FROM (VALUES {', '.join(rows)}) AS t (place, paid, size, shown)")
        if rule:
            builder.rule(dataset, "Online Only", rule)
        return builder.dashboard(definition("place", dataset), definition("paid", dataset),
                                 slider("size", dataset), period("when"))

    def answers(board):
        return [emma.resolve(board, *terms).value for terms in calls]

    calls = [[(word, chance.choice(["place", "place", "paid", "size"])) if chance.random() < 0.5
              else word for word in chance.sample(WORDS, count)] for count in [10] * 4 + [1] * 10]
    expected = answers(dashboard(shown))
    assert answers(dashboard(every, "shown")) == expected
    assert answers(dashboard(every)) != expected


@pytest.fixture
def zones(builder):
    rows = builder.dataset({"zone": "TEXT", "town": "TEXT"}, sql="""
        SELECT * FROM (VALUES ('North', 'Oslo'), ('North Sea', 'Bergen'), ('Northern', 'Muscat'),
            ('Far North', 'Alta'), ('Far North', 'Bergen'), ('South', 'United States'),
            ('South', 'Ushuaia'), ('South', 'South zone')) AS t (zone, town)""")
    builder.rule(rows, "Online Only", "zone <> 'Far North'")
    return builder.dashboard(definition("zone", rows), definition("town", rows))


@pytest.mark.parametrize("text", ["North", "north", "zone North"])
def test_a_match_names_the_visible_values_that_contain_it(builder_daemon, zones, text):
    for user, others in [("alice", '"Far North", "North Sea"'), ("emma", '"North Sea"')]:
        [match] = only_term(builder_daemon.client(user), zones, text)["matches"]
        assert match["note"] == f'This is only the value "North". The filter also has {others}.'


def test_a_stored_value_beats_a_value_with_its_filters_name(alice, zones):
    assert only_term(alice, zones, "South zone")["matches"] == [
        {"filter_id": "NATIVE_FILTER-town", "value": "South zone", "match": "exact"}]
    assert found(alice, zones, "Oslo zone") == ("not_found", [])
    assert found(alice, zones, "town Bregen") == (
        "needs_confirmation", [("town", "Bergen", "near")])


def test_a_miss_gives_the_short_lists_once(builder_daemon, alice, zones):
    first, second = builder_daemon.client("emma").resolve(zones, "APAC", "EMEA").value["terms"]
    assert {name_of(one): one["values"] for one in first["short_lists"]} == {
        "zone": ["North", "North Sea", "Northern", "South"],
        "town": ["Bergen", "Muscat", "Oslo", "South zone", "United States", "Ushuaia"]}
    assert "short_lists" not in second
    listed = {name_of(one) for one in only_term(alice, "sales", "APAC")["short_lists"]}
    assert {"region", "channel"} <= listed and "customer" not in listed


def test_a_short_term_is_not_sought_inside_words(alice, zones):
    assert found(alice, zones, "US") == (
        "needs_confirmation", [("town", "United States", "country")])
    assert found(alice, zones, "erg") == ("not_found", [])
    assert found(alice, zones, "ber") == ("not_found", [("town", "Bergen", "partial")])


def test_a_conflict_says_where_the_value_is_offered(alice):
    answer = alice.resolve("sales", "Asia Pacific", "France").value
    assert (answer["status"], answer["offered_under"]) == ("conflict", [
        {"filter_id": "NATIVE_FILTER-region", "values": ["Europe, Middle East", "Latin America"]}])
