"""apply_dashboard_filters, which stores selections as one of Superset's permalinks."""

import json

import pytest

from support.client import ask, listing
from support.facetd import SUPERSET_URL, run
from support.fixture_builder import NO_ROWS, definition
from support.tokens import mint

TOOL = "apply_dashboard_filters"
REQUIRED = {"enableEmptyFilter": True}
FIELDS = {"dashboard_id", "dashboard_url", "permalink_key", "applied_filters",
          "live_update_pushed", "error", "permission_denied"}

FILTERS = [
    definition("region", 1),
    definition("country", 1, parents="region"),
    definition("city", 1, parents="country quantity period", granularity_sqla="order_date"),
    definition("year", 1, "order_year", controlValues={"multiSelect": False}),
    definition("quantity", 1, kind="range"),
    definition("period", kind="time"),
    definition("grain", 1, kind="timegrain"),
    definition("months", 1, kind="timegrain", time_grains=["P1M"]),
    definition("minimum", 1, "quantity", kind="range", controlValues={"enableSingleValue": 0}),
    definition("exactly", 1, "quantity", kind="range", controlValues={"enableSingleValue": 1}),
    definition("maximum", 1, "quantity", kind="range", controlValues={"enableSingleValue": 2}),
    definition("required-select", 1, "region", controlValues=REQUIRED),
    definition("required-range", 1, "quantity", kind="range", controlValues=REQUIRED),
    definition("required-time", kind="time", controlValues=REQUIRED),
    definition("required-grain", 1, kind="timegrain", controlValues=REQUIRED),
    definition("inverse", 1, "region", controlValues={"inverseSelection": True}),
    definition("contains", 1, "region", controlValues={"operatorType": "contains"}),
    definition("column", 1, kind="timecolumn"),
    definition("twin-a", 1, "region") | {"name": "Twin"},
    definition("twin-b", 1, "region") | {"name": " twin"},
    definition("impostor", 1, "product") | {"name": "NATIVE_FILTER-region"},
    definition("size", 1, "order_size") | {"name": " Größe "},
    {"id": "NATIVE_FILTER_DIVIDER-line", "type": "DIVIDER", "title": "Line"},
]


def pick(name, **value):
    return {"filter_name_or_id": name, **value}


AFRICA = pick("region", values=["Africa"])


def predicates(column, *tests):
    return {"filters": [{"col": column, "op": op, "val": value} for op, value in tests]}


def apply(client, dashboard, *filters, **more):
    return client.call(TOOL, request={"dashboard_id": dashboard, "filters": filters, **more})


def masks(client, result):
    return client.dashboard(result.value["permalink_key"]).value["filter_state"]["dataMask"]


@pytest.fixture(scope="module")
def board(builder):
    return builder.dashboard(*FILTERS)


@pytest.fixture
def alice(builder_daemon):
    return builder_daemon.client("alice")


@pytest.fixture
def nothing_is_stored(builder):
    before = builder.sql("SELECT v::text FROM key_value v ORDER BY id")
    yield
    assert builder.sql("SELECT v::text FROM key_value v ORDER BY id") == before


def refusal(result):
    body = json.loads(result.error)
    assert body.keys() == FIELDS and body["error"]
    assert (body["permalink_key"], body["dashboard_url"], body["applied_filters"]) == (
        None, None, [])
    return body


def test_the_whole_answer_keeps_the_order_of_the_request(alice, board):
    answer = apply(alice, board, pick("grain", time_grain=["P1M"]), AFRICA,
                   pick("period", time_range="Last week"), pick("quantity", range=[1, None])).value

    def applied(name, kind, **value):
        return {"id": f"NATIVE_FILTER-{name}", "name": name.capitalize(), "filter_type": kind,
                **dict.fromkeys(["values", "time_range", "range", "time_grain"]), **value}

    key = answer["permalink_key"]
    assert "no upper end" in answer.pop("warning")
    assert answer == {
        "dashboard_id": board, "permalink_key": key,
        "dashboard_url": f"{SUPERSET_URL}/superset/dashboard/p/{key}/",
        "applied_filters": [applied("grain", "filter_timegrain", time_grain=["P1M"]),
                            applied("region", "filter_select", values=["Africa"]),
                            applied("period", "filter_time", time_range="Last week"),
                            applied("quantity", "filter_range", range=[1, None])],
        "live_update_pushed": False, "error": None, "permission_denied": False}


def test_the_row_is_as_superset_writes_it_and_the_dashboard_is_untouched(alice, builder):
    dashboard = builder.dashboard(*FILTERS)
    saved = "SELECT uuid::text, d::text FROM dashboards d WHERE id = %s"
    before = builder.sql(saved, dashboard)
    apply(alice, dashboard, AFRICA)
    assert builder.sql(saved, dashboard) == before
    [(resource, value, *rest)] = builder.sql(
        "SELECT resource, value, created_by_fk, expires_on, uuid IS NULL FROM key_value"
        " ORDER BY id DESC LIMIT 1")
    assert (resource, rest) == ("dashboard_permalink", [2, None, False])
    assert json.loads(bytes(value)) == {"dashboardId": before[0][0], "state": {"dataMask": {
        "NATIVE_FILTER-region": {
            "id": "NATIVE_FILTER-region", "ownState": {},
            "filterState": {"value": ["Africa"], "label": "Africa"},
            "extraFormData": predicates("region", ("IN", ["Africa"]))}}}}


@pytest.mark.parametrize("name, kind, value, extra", [
    ("region", "values", ["Mars", None, " \\'%\t{{ 1 }}🏕"], None),
    ("year", "values", [2023], predicates("order_year", ("IN", [2023]))),
    ("quantity", "range", [2, 5.5], predicates("quantity", (">=", 2), ("<=", 5.5))),
    ("quantity", "range", [0, None], predicates("quantity", (">=", 0))),
    ("quantity", "range", [None, 0], predicates("quantity", ("<=", 0))),
    ("quantity", "range", [3, 3], predicates("quantity", ("==", 3))),
    ("minimum", "range", [3, None], predicates("quantity", (">=", 3))),
    ("exactly", "range", [3, 3], predicates("quantity", ("==", 3))),
    ("maximum", "range", [None, 3], predicates("quantity", ("<=", 3))),
    ("period", "time_range", "2024-01-01 : now", {"time_range": "2024-01-01 : now"}),
    ("months", "time_grain", ["P1M"], {"time_grain_sqla": "P1M"}),
], ids=ascii)
def test_a_mask_holds_the_value_and_its_predicates(alice, board, name, kind, value, extra):
    [(key, mask)] = masks(alice, apply(alice, board, pick(name, **{kind: value}))).items()
    assert key == mask["id"] == f"NATIVE_FILTER-{name}"
    assert (mask["filterState"]["value"], mask["ownState"]) == (value, {})
    assert mask["extraFormData"] == (extra or predicates(name, ("IN", value)))


@pytest.mark.parametrize("clearing, extra", [
    (pick("region", values=[]), {}),
    (pick("quantity", range=[None, None]), {}),
    (pick("period", time_range="No filter"), {}),
    (pick("grain", time_grain=[]), {}),
    (pick("required-select", values=[]), NO_ROWS),
], ids=str)
def test_an_empty_value_clears(alice, board, clearing, extra):
    [mask] = masks(alice, apply(alice, board, clearing)).values()
    assert mask["extraFormData"] == extra
    assert mask["filterState"].get("value") in (None, [], [None, None], "No filter")


def test_discovery_reads_what_was_applied(alice, board):
    link = apply(alice, board, pick("country", values=["Germany", "Japan"]),
                 pick("period", time_range=" : 2022-02-01")).value["dashboard_url"]
    assert alice.dropdown(link, ask("city")) == listing("Berlin", "München")


def test_clearing_overrides_a_saved_default(alice):
    key = apply(alice, 8, pick("region", values=[]),
                pick("NATIVE_FILTER-required-category", values=[])).value["permalink_key"]
    assert alice.dropdown(key, ask("city")) == listing("Cayenne", "L'Isle-Adam", "Paris")
    assert alice.dropdown(key, ask("catalog-product")) == listing()


@pytest.mark.parametrize("name, meant", [
    ("NATIVE_FILTER-region", "region"), ("native_filter-REGION", "impostor"),
    ("\t COUNTRY ", "country"), ("NATIVE_FILTER-twin-b", "twin-b"), ("grÖße", "size"),
], ids=ascii)
def test_an_id_wins_and_a_name_is_matched_trimmed_in_any_case(alice, board, name, meant):
    [applied] = apply(alice, board, pick(name, values=["x"])).value["applied_filters"]
    assert applied["id"] == f"NATIVE_FILTER-{meant}"


@pytest.mark.parametrize("faulty", [
    pick("nothing", values=["x"]),
    pick("Line", values=["x"]),
    pick("twin", values=["x"]),
    pick("NATIVE_FILTER-region", values=["Europe"]),
    pick("country", range=[1, 2]),
    pick("quantity", values=[1]),
    pick("period", time_grain=["P1M"]),
    pick("grain", time_range="Last week"),
    pick("year", values=[2022, 2023]),
    pick("inverse", values=["x"]),
    pick("contains", values=["x"]),
    pick("column", values=["shipped_at"]),
    pick("minimum", range=[1, 2]),
    pick("exactly", range=[1, 2]),
    pick("maximum", range=[1, None]),
    pick("grain", time_grain=["fortnight"]),
    pick("months", time_grain=["P1D"]),
    pick("required-range", range=[None, None]),
    pick("required-time", time_range="No filter"),
    pick("required-grain", time_grain=[]),
], ids=str)
def test_one_selection_at_odds_with_the_dashboard_stops_all(
        alice, board, nothing_is_stored, faulty):
    assert refusal(apply(alice, board, AFRICA, faulty))["permission_denied"] is False


@pytest.mark.parametrize("filters", [
    [], [{"values": ["x"]}], [pick("region")], [pick("region", values=["x"], range=[1, 2])],
    [pick("region", values="x")], [pick("region", values=[["x"]])], [pick("region", values=[{}])],
    [pick("quantity", range=[2, 1])], [pick("quantity", range=[1])],
    [pick("quantity", range=[1, 2, 3])], [pick("quantity", range=["a", None])],
    [pick("grain", time_grain=["P1M", "P1D"])], [pick("grain", time_grain=[1])],
    [pick("period", time_range="whenever")],
], ids=str)
def test_malformed_selections_are_validation_errors(alice, board, nothing_is_stored, filters):
    assert apply(alice, board, *filters).error.startswith(
        f"Error: Validation error in {TOOL}: request.filters")


def test_the_same_user_dashboard_and_state_give_the_same_key(builder_daemon, board):
    def key(user, dashboard, *filters):
        return apply(builder_daemon.client(user), dashboard, *filters).value["permalink_key"]

    kenya = pick("country", values=["Kenya"])
    first = key("alice", board, AFRICA, kenya)
    assert first == key("alice", board, AFRICA, kenya) == key("alice", board, kenya, AFRICA)
    assert len({first, key("emma", board, AFRICA, kenya), key("alice", 1, AFRICA, kenya),
                key("alice", board, AFRICA)}) == 4


def test_a_base_keeps_the_masks_that_are_not_replaced(alice):
    base = "L3xkVj8lbPQ"
    before = alice.dashboard(base).value["filter_state"]
    result = apply(alice, 1, pick("country", values=["Germany"]), base_permalink_key=base)
    after = masks(alice, result)
    assert after.pop("NATIVE_FILTER-country")["filterState"]["value"] == ["Germany"]
    assert after == {"NATIVE_FILTER-region": before["dataMask"]["NATIVE_FILTER-region"]}
    assert [one["name"] for one in result.value["applied_filters"]] == ["Country"]
    assert alice.dashboard(base).value["filter_state"] == before


def test_a_base_loses_the_parameter_that_would_replace_the_selections(alice, builder):
    state = {"dataMask": {}, "urlParams": [["native_filters", "()"], ["a", "b"]]}
    base = apply(alice, 1, pick("year", values=[2021])).value["permalink_key"]
    builder.sql("UPDATE key_value SET value = convert_to(jsonb_set("
                "convert_from(value, 'UTF8')::jsonb, '{state}', %s)::text, 'UTF8')"
                " WHERE id = (SELECT max(id) FROM key_value)", json.dumps(state))
    key = apply(alice, 1, AFRICA, base_permalink_key=base).value["permalink_key"]
    assert alice.dashboard(key).value["filter_state"]["urlParams"] == [["a", "b"]]


def test_a_base_loses_the_masks_of_deleted_filters(alice):
    result = apply(alice, 1, pick("year", values=[2023]), base_permalink_key="kZgQVA8pRO1")
    assert masks(alice, result).keys() == {"NATIVE_FILTER-region", "NATIVE_FILTER-year"}


@pytest.mark.parametrize("base", ["nonsense", "dEpkjBb3mlo", "rW62JNqVzqm", "EZLAp26p8kK"],
                         ids=["malformed", "unknown", "expired", "foreign"])
def test_a_bad_base_fails(alice, nothing_is_stored, base):
    refusal(apply(alice, 1, AFRICA, base_permalink_key=base))


def test_a_hidden_and_a_missing_dashboard_look_the_same(alice, nothing_is_stored):
    hidden, missing = (json.dumps(refusal(apply(alice, number, AFRICA))).replace(str(number), "")
                       for number in (4, 9999))
    assert hidden == missing


def test_it_takes_can_read_and_no_more(builder_daemon):
    zed = builder_daemon.client("zed")
    assert TOOL not in zed.tools()
    assert apply(zed, 1, AFRICA).error.startswith("Error: Permission denied: can_read on Dashboard")
    result = apply(builder_daemon.client_with(mint("victor", scope="superset:read")), 4, AFRICA)
    assert result.value["permalink_key"] and '"col"' not in result.text


def test_it_is_published_as_a_tool_that_writes(alice):
    [hints] = [tool["annotations"] for tool in alice.request("tools/list").result["tools"]
               if tool["name"] == TOOL]
    assert (hints["readOnlyHint"], hints["destructiveHint"], hints["idempotentHint"]) == (
        False, False, False)


def test_the_first_permalink_of_a_site_makes_the_salt(serve, metadata):
    metadata.allow_permalinks()
    metadata.sql("DELETE FROM key_value")
    alice = serve().client("alice")
    key = apply(alice, 1, AFRICA).value["permalink_key"]
    assert alice.dropdown(key, ask("country")) == listing("Côte d'Ivoire", "Kenya", "South Africa")
    assert apply(alice, 1, AFRICA).value["permalink_key"] == key
    [(name, salt)] = metadata.sql("SELECT uuid::text, value FROM key_value WHERE resource = 'app'")
    assert name == "ca4e4125-7261-3c4b-ad75-9da40b3d6dda" and len(json.loads(bytes(salt))) == 64


@pytest.mark.parametrize("privilege", ["INSERT ON key_value", "UPDATE ON key_value",
                                       "USAGE ON key_value_id_seq"])
def test_without_a_privilege_it_is_not_offered_and_check_says_so(serve, metadata, privilege):
    metadata.allow_permalinks()
    metadata.sql(f"REVOKE {privilege} FROM facetd")
    daemon = serve()
    alice = daemon.client("alice")
    assert alice.tools() & {"get_dashboard_info", TOOL} == {"get_dashboard_info"}
    assert f"{TOOL}: this server may not write to Superset." in apply(alice, 1, AFRICA).error
    done = run(daemon.config, "check")
    assert done.returncode == 0
    assert TOOL in done.stdout and "GRANT INSERT, UPDATE ON key_value" in done.stdout


def test_with_the_privileges_check_asks_for_none(builder_daemon):
    done = run(builder_daemon.config, "check")
    assert done.returncode == 0 and "key_value" not in done.stdout
