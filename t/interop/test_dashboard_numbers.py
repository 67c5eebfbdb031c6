"""get_dashboard_data gives the numbers that Superset's page gets at the link that it returns."""

import json
import random
import uuid

import pytest

from support import sampling, tokens
from support.boards import EXECUTIVES, Boards, select, tree
from support.browser import Browser, mask_for
from support.client import selecting
from support.page_numbers import PageNumbers, differences
from support.pages import Pages

SALES, PLANNING = 1, 8
GUEST_RULES = [{"dataset": 1, "clause": "channel <> 'store'"}]

TERMS = [{"text": "germany"}, {"text": "france"}, {"text": "Q3 2023", "filter": "Period"},
         {"text": "not returned"}]
MEANT = {"country": ["Germany", "France"], "period": "2023-07-01 : 2023-10-01", "returned": [False]}

PERIODS = ["2023-01-01 : 2024-01-01", "2024-01-01 : 2024-04-01", "2022-11-15 : 2023-02-01",
           " : 2022-06-01", "2024-03-01 : ", "2031-01-01 : 2032-01-01", "No filter"]

# Who looks at which dashboard, and at how many of 100 states. The usual sample is of the first.
VISITS = [("emma", "tabbed", 15), ("guest", "shared tabbed", 15), ("alice", "sales", 15),
          ("alice", "tabbed", 15), ("emma", "sales", 10), ("victor", "shared tabbed", 10),
          ("victor", "executive", 10), ("ravi", "sales", 6), ("alice", "planning", 4)]


def with_default(definition, value):
    return definition | {"defaultDataMask": mask_for(definition, value)}


def tabbed(boards):
    """Filters with defaults, and with scopes of a tab, an inner tab, or all but some charts."""
    def scoped(name, column, *root, excluded=(), dataset=1, kind="select", **controls):
        return select(name, column, dataset, filterType=f"filter_{kind}", type="NATIVE_FILTER",
                      scope={"rootPath": root or ["ROOT_ID"], "excluded": excluded},
                      controlValues={"multiSelect": True} | controls, cascadeParentIds=[],
                      defaultDataMask={"extraFormData": {}, "filterState": {}})

    position = tree(
        ("ROOT_ID", "GRID_ID"), ("GRID_ID", "ROW-0", "TABS-1"), ("ROW-0", "CHART-1"),
        ("TABS-1", "TAB-a", "TAB-b"), ("TAB-a", "ROW-a"), ("ROW-a", "CHART-3", "CHART-5"),
        ("TAB-b", "ROW-b", "TABS-2"), ("ROW-b", "CHART-8"), ("TABS-2", "TAB-c", "TAB-d"),
        ("TAB-c", "ROW-c"), ("ROW-c", "CHART-6"), ("TAB-d", "ROW-d"), ("ROW-d", "CHART-11"))
    for key, node in list(position.items()):
        node.setdefault("children", [])
        node["meta"] = node.get("meta", {}) | {
            "text": key, "width": 4, "height": 30, "background": "BACKGROUND_TRANSPARENT"}
        for child in node["children"]:
            position[child]["parents"] = [*node.get("parents", []), key]
    filters = [
        scoped("region", "region", excluded=[5], inverseSelection=True),
        scoped("country", "country", "TAB-a", "TAB-c"),
        with_default(scoped("channel", "channel", "TAB-b", excluded=[8]), ["web"]),
        scoped("category", "category"),
        scoped("supplier", "supplier", "TAB-d", dataset=2),
        scoped("quantity", "quantity", excluded=[1], kind="range"),
        with_default(scoped("period", "", excluded=[6], kind="time") | {"targets": [{}]},
                     "2023-01-01 : 2024-07-01"),
        scoped("grain", "", excluded=[3], kind="timegrain") | {"targets": [{"datasetId": 1}]}]
    board = boards.new(position_json=json.dumps(position | {"DASHBOARD_VERSION_KEY": "v2"}),
                       json_metadata=json.dumps({"native_filter_configuration": filters}))
    boards.sql("INSERT INTO dashboard_slices (dashboard_id, slice_id) SELECT %s, unnest(%s)",
               board, [3, 5, 6, 8, 11])
    return board


class Site:
    """The dashboards, and the two sides that are compared."""

    def __init__(self, boards, daemon, pages, browser):
        self.boards, self.daemon, self.pages, self.browser = boards, daemon, pages, browser
        self.embeddings = {}
        self.ids = {"sales": SALES, "executive": 4, "planning": PLANNING, "tabbed": tabbed(boards),
                    "shared sales": self.share(boards.copy("sales")),
                    "shared tabbed": self.share(tabbed(boards))}

    def share(self, board):
        """With Victor and with guests, who may not open `sales` itself."""
        self.embeddings[board] = str(uuid.uuid4())
        self.boards.sql(
            "INSERT INTO dashboard_roles (dashboard_id, role_id) VALUES (%s, %s);"
            "INSERT INTO embedded_dashboards (uuid, dashboard_id) VALUES (%s, %s)",
            board, EXECUTIVES, self.embeddings[board], board)
        return board

    def guest_token(self, board):
        return tokens.mint_guest(
            tokens.guest_claims(self.embeddings[board]) | {"rls_rules": GUEST_RULES})

    def client(self, user, board):
        return self.daemon.client_with(
            self.guest_token(board) if user == "guest" else tokens.mint(user))

    def ask(self, user, board, **request):
        return self.client(user, board).call("get_dashboard_data", request={
            "identifier": board, "sample_rows": 1000, "time_budget_seconds": 60, **request}).value

    def masks(self, board, selections):
        filters = self.boards.filters(board)
        return {f"NATIVE_FILTER-{name}": mask_for(filters[f"NATIVE_FILTER-{name}"], value)
                for name, value in selections.items()}

    def masks_at_link(self, user, reply):
        return self.browser.follow(user, reply["url"].split("/")[-2])["state"]["dataMask"]

    def shown(self, user, board, reply, selections, is_open=False):
        """A guest gets no link, so the selections are made on the embedded page."""
        if user == "guest":
            if not is_open:
                self.pages.embed(self.embeddings[board], self.guest_token(board))
            return self.pages.in_state(self.masks(board, selections))
        if not is_open:
            return self.pages.at_link(user, reply["url"])
        return self.pages.in_state(self.masks_at_link(user, reply))


@pytest.fixture(scope="module")
def both(site, superset, neighbour):
    """It signs in afresh: a token lasts 15 minutes, and a full run takes longer."""
    with site.session() as cursor, PageNumbers(superset.url, "alice") as pages:
        boards = Boards(site, cursor)
        [(last,)] = boards.sql("SELECT max(id) FROM dashboards")
        yield Site(boards, neighbour, pages, Browser(superset.url))
        boards.sql("DELETE FROM dashboards WHERE id > %s", last)


def assert_asks_what_was_meant(answer):
    [query] = answer["queries"]
    values = {one["col"]: one["val"] for one in query["filters"]}
    assert (sorted(values["country"]), values["is_returned"]) == (["France", "Germany"], [False])
    assert query["time_range"].replace("T00:00:00", "") == MEANT["period"]
    assert answer["result"][0]["data"][0]["total_revenue"] > 0


@pytest.mark.parametrize("user, name", sampling.first(2, [
    ("emma", "sales"), ("guest", "shared sales"), ("alice", "sales"), ("victor", "shared sales")]))
def test_four_terms_give_the_numbers_of_the_page(both, user, name):
    reply = both.ask(user, both.ids[name], terms=TERMS)
    answers = both.shown(user, both.ids[name], reply, MEANT)
    assert len(answers) == 10
    assert_asks_what_was_meant(answers[1])
    assert differences(reply, answers) == {}
    assert 1 in differences(both.ask(user, both.ids[name], terms=TERMS[1:]), answers)


@pytest.mark.only_in_full
def test_the_page_gets_the_same_when_it_draws_and_fills_its_dropdowns(both, superset):
    reply = both.ask("alice", SALES, terms=TERMS)
    with Pages(superset.url, "alice") as pages:
        page = pages.open(reply["url"], 10)
        answers = {chart: {"result": pages.results(page, chart), "queries": [query]}
                   for chart, query in page.queries.items()}
    assert page.errors == []
    assert differences(reply, answers) == {}


def random_selections(rng, client, board, filters):
    """Up to four, each among the values that those before it leave in its dropdown."""
    selections = {}
    # Order date lists ISO times, but the page selects milliseconds.
    usable = [key for key, one in filters.items()
              if "filterType" in one and key != "NATIVE_FILTER-order-date"]
    for key in sorted(rng.sample(usable, rng.randint(1, 4)), key=usable.index):
        name, kind = key.removeprefix("NATIVE_FILTER-"), filters[key]["filterType"]
        if kind == "filter_time":
            selections[name] = rng.choice(PERIODS)
        elif kind == "filter_timegrain":
            selections[name] = [rng.choice(["P1W", "P1M", "P3M", "P1Y"])]
        elif kind == "filter_range":
            low = rng.randint(2, 8)
            selections[name] = rng.choice([[low, low], [low, low + 5], [low, None], [None, low]])
        else:
            values = client.values(board, name, filter_state=selecting(selections)).value["values"]
            most = 3 if filters[key]["controlValues"].get("multiSelect") else 1
            selections[name] = rng.sample(values, min(len(values), rng.randint(0, 5), most))
    return selections


def by_state(both, user, board, selections):
    reply = both.ask(user, board, filter_state=selecting(selections))
    if user != "guest":
        linked = both.masks_at_link(user, reply)
        for key, mask in both.masks(board, selections).items():
            assert linked[key]["extraFormData"] == mask["extraFormData"]
    return reply


def by_permalink(both, user, board, selections):
    key = both.browser.share(user, board, {"dataMask": both.masks(board, selections)})
    return both.ask(user, board, permalink_key=key)


def by_terms(both, user, board, selections):
    """The texts among the values are typed. Terms that no row matches give no numbers."""
    typed = {name: values for name, values in selections.items()
             if name not in ("period", "grain") and {type(one) for one in values} == {str}}
    terms = [{"text": one, "filter": f"NATIVE_FILTER-{name}"}
             for name, values in typed.items() for one in values]
    rest = {name: value for name, value in selections.items() if name not in typed}
    if terms:
        reply = both.ask(user, board, terms=terms, filter_state=selecting(rest))
        if reply["resolution"]["status"] == "resolved":
            return reply
        assert "charts" not in reply
    return by_state(both, user, board, selections)


@pytest.mark.parametrize("user, name, states", sampling.first(1, VISITS))
def test_random_states_give_the_numbers_of_the_page(both, user, name, states):
    board, found = both.ids[name], {}
    rng = random.Random(f"{sampling.SEED} {user} {name}")
    client, filters = both.client(user, board), both.boards.filters(board)
    for number in range(sampling.count(4, states)):
        selections = random_selections(rng, client, board, filters)
        ways = [by_state] if user == "guest" else [by_terms, by_state, by_permalink]
        reply = ways[number % len(ways)](both, user, board, selections)
        # Only as it loads does the page select a filter's first value.
        answers = both.shown(user, board, reply, selections, number > 0 and board != PLANNING)
        if differing := differences(reply, answers):
            found[f"{number}: {selections}"] = differing
    assert found == {}
