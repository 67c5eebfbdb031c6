"""Superset and facetd open each other's permalinks."""

import pytest

from support.browser import mask_for
from support.client import ask, selecting
from support.recordings import filters_of

SALES = 1

# The filter's name, the argument of apply_dashboard_filters that sets it, and its value.
SELECTIONS = {
    "awkward strings": [("country", "values", ["Côte d'Ivoire", "Korea, Republic of", "Türkiye"]),
                        ("city", "values", ["東京", "Abidjan", "İstanbul", "a\\b \"🏕\"\x7f", None])],
    "numbers and booleans": [("year", "values", [2022, 2023]), ("returned", "values", [True])],
    "ranges and a grain": [("quantity", "range", [2.5, 17]), ("grain", "time_grain", ["P1M"]),
                           ("period", "time_range", "2022-01-01 : 2022-07-01")],
    "an open range": [("quantity", "range", [15, None])],
}
CHILDREN = ["product", "channel-city", "active-city"]

each_selection = pytest.mark.parametrize("selections", SELECTIONS.values(), ids=SELECTIONS)


@pytest.fixture(scope="module")
def filters(site):
    [(text,)] = site.sql("SELECT json_metadata FROM dashboards WHERE id = %s", SALES)
    return filters_of(text)


def masks(filters, selections):
    """As the dashboard's page holds them."""
    return {f"NATIVE_FILTER-{name}": mask_for(filters[f"NATIVE_FILTER-{name}"], value)
            for name, _, value in selections}


def apply(client, selections, **more):
    items = [{"filter_name_or_id": f"NATIVE_FILTER-{name}", argument: value}
             for name, argument, value in selections]
    request = {"dashboard_id": SALES, "filters": items, **more}
    return client.call("apply_dashboard_filters", request=request).value["permalink_key"]


def without_labels(data_mask):
    return {name: mask | {"filterState": {"value": mask["filterState"]["value"]}}
            for name, mask in data_mask.items()}


def supersets_lists(browser, user, data_mask):
    page = browser.open({"user": user, "dashboard": SALES, "dataMask": data_mask, "urlParams": []})
    return [page.options(f"NATIVE_FILTER-{child}")["values"] for child in CHILDREN]


@each_selection
def test_superset_opens_facetds_permalink(neighbour, browser, site, filters, selections):
    link = browser.follow("emma", apply(neighbour.client("alice"), selections))
    assert [(link["dashboardId"],)] == site.sql("SELECT uuid FROM dashboards WHERE id = %s", SALES)
    assert without_labels(link["state"]["dataMask"]) == masks(filters, selections)


@each_selection
def test_facetd_opens_supersets_permalink(neighbour, browser, filters, selections):
    state = {"dataMask": masks(filters, selections), "activeTabs": [], "urlParams": []}
    key = browser.share("dana", SALES, state)
    answer = neighbour.client("alice").discover(
        SALES, *(ask(child, limit=100) for child in CHILDREN), permalink_key=key).value
    lists = [entry["available_values"]["values"] for entry in answer["native_filters"]]
    assert answer["filter_state"] == state
    assert lists == supersets_lists(browser, "alice", state["dataMask"])
    assert all(lists) and lists != supersets_lists(browser, "alice", {})


@each_selection
def test_one_user_and_state_have_one_key(neighbour, browser, selections):
    key = apply(neighbour.client("sam"), selections)
    state = browser.follow("sam", key)["state"]
    assert browser.share("sam", SALES, state) == key

    # With Superset as the first to write, and another user, so that the row is a new one.
    other_key = browser.share("devon", SALES, state)
    assert other_key != key
    assert apply(neighbour.client("devon"), selections) == other_key


def test_facetd_builds_on_supersets_permalink(neighbour, browser, filters):
    base, more = SELECTIONS["awkward strings"], SELECTIONS["ranges and a grain"]
    base_key = browser.share("alice", SALES, {"dataMask": masks(filters, base)})
    key = apply(neighbour.client("alice"), more, base_permalink_key=base_key)
    data_mask = browser.follow("alice", key)["state"]["dataMask"]
    assert without_labels(data_mask) == masks(filters, base + more)


@pytest.mark.parametrize("terms, state, values", [
    (["sao paulo", "web", "2023"], {}, {"city": ["São Paulo"], "channel": ["web"], "year": [2023]}),
    (["Cayenne"], {"region": ["Africa"], "returned": [False]},
     {"region": ["Latin America"], "city": ["Cayenne"], "returned": [False]}),
    (["kenya", "2", ("2024", "period")], {},
     {"country": ["Kenya"], "quantity": [2, 2], "period": "2024-01-01 : 2025-01-01"}),
    ([("2022-01-05", "order-date")], {}, {"order-date": [1641340800000]}),
])
def test_superset_opens_a_resolved_link(neighbour, browser, filters, terms, state, values):
    answer = neighbour.client("alice").resolve(
        SALES, *terms, filter_state=selecting(state), apply=True).value
    data_mask = browser.follow("alice", answer["permalink_key"])["state"]["dataMask"]
    assert without_labels(data_mask) == masks(filters, [(name, None, value)
                                                        for name, value in values.items()])
    page = browser.open({"user": "alice", "dashboard": SALES, "dataMask": data_mask,
                         "urlParams": []})
    for name in values.keys() - {"quantity", "period"}:
        assert set(values[name]) <= set(page.options(f"NATIVE_FILTER-{name}")["values"])
