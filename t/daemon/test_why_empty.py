"""Why a chart is blank, and the nearest request that has rows."""

import itertools
import json
import random
import re

import pytest

from support.boards import layout
from support.client import SCOPE_HEADER, scope, selecting
from support.facetd import Daemon, write_config
from support.fixture_builder import NO_ROWS, definition, mask
from support.numbers import chart_data, make_chart, only, share, sql_filter, where

COLUMNS = {"land": "TEXT", "item": "TEXT", "amount": "INTEGER", "sold_on": "DATE",
           "is_open": "BOOLEAN"}
ROWS = [("France", "tea", 1, "2023-02-10", True), ("France", "jam", 5, "2023-08-20", True),
        ("Japan", "tea", 9, "2024-05-05", True), ("Peru", "oil", 0, "2022-01-01", True)]
TOTAL = {"viz_type": "big_number_total", "metric": "total"}
COUNT = {"viz_type": "big_number_total", "metric": "count"}
BY_ITEM = {"viz_type": "pie", "groupby": ["item"], "metric": "total"}
LINE = {"viz_type": "echarts_timeseries_line", "x_axis": "sold_on", "time_grain_sqla": "P1M",
        "metrics": ["total"], "groupby": ["item"], "limit": 5}
RAW = {"viz_type": "table", "query_mode": "raw", "all_columns": ["item"]}
LEGACY = {"viz_type": "world_map", "entity": "land", "metric": "total"}
PARTNERS = "5f0c1a52-7d0e-4c3b-9a55-0e6b1d2c3f40"
RESTRICTED = "dana"


def simple(column, operator, value):
    return {"expressionType": "SIMPLE", "clause": "WHERE", "subject": column,
            "operator": operator, "comparator": value}


def own(*filters, period="No filter"):
    return {"adhoc_filters": [simple("sold_on", "TEMPORAL_RANGE", period), *filters]}


class Shop:
    """A table of its own, whose closed rows a rule hides from everyone."""

    def __init__(self, builder, warehouse):
        self.builder, self.warehouse = builder, warehouse
        self.dataset = builder.dataset(
            COLUMNS, metrics={"total": "SUM(amount)", "count": "COUNT(*)"}, table_name="shop",
            main_dttm_col="sold_on")
        for role, in builder.sql("SELECT name FROM ab_role"):
            builder.rule(self.dataset, role, "is_open")

    def fill(self, rows):
        self.warehouse.sql("DELETE FROM shop")
        if rows:
            self.warehouse.sql(f"INSERT INTO shop VALUES {', '.join(map(str, rows))}")

    def board(self, **changes):
        return self.builder.dashboard(*(
            definition(name, None if kind == "time" else self.dataset, kind=kind,
                       **changes.get(name, {}))
            for name, kind in [("land", "select"), ("item", "select"), ("amount", "range"),
                               ("period", "time")]))

    def chart(self, params, on=None):
        return make_chart(self.builder, dataset=self.dataset, on=on, params=own() | params)


@pytest.fixture(scope="module")
def daemon(builder, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), builder.metadata,
                             superset={"url": None})) as running:
        yield running


@pytest.fixture(scope="module")
def empty_shop(builder, cluster):
    cluster.warehouse.sql(
        f"CREATE TABLE shop ({', '.join(map(' '.join, COLUMNS.items()))});"
        "GRANT SELECT ON shop TO warehouse_reader")
    yield Shop(builder, cluster.warehouse)
    cluster.warehouse.sql("DROP TABLE shop")


@pytest.fixture
def shop(empty_shop):
    empty_shop.fill(ROWS)
    return empty_shop


@pytest.fixture
def admin(daemon):
    return daemon.client("admin")


def why(client, chart, **request):
    return chart_data(client, chart, **request).value.get("why_empty")


def named(reply):
    return [(one["source"], one["text"]) for one in reply["conditions"]]


def follow(client, chart, reply, **request):
    """The chart, as the nearest request has it."""
    arguments = {key: value for key, value in reply["nearest"].items() if key != "change"}
    assert arguments
    result = chart_data(client, chart, **request | arguments)
    assert result.value["data"] and "why_empty" not in result.value
    return result


@pytest.mark.parametrize("params", [TOTAL, COUNT, BY_ITEM, LINE, RAW, LEGACY],
                         ids=["total", "count", "pie", "line", "raw", "legacy"])
def test_only_the_conditions_that_contradict_are_named(admin, shop, params):
    board = shop.board(item={"defaultDataMask": mask("item", ["jam"])})
    chart = shop.chart(params, board)
    reply = why(admin, chart, dashboard_id=board,
                filter_state=selecting({"land": ["Japan"], "amount": [1, None]}))
    assert reply["reason"] == "None of the chart's rows meets these conditions together."
    assert reply["conditions"] == [
        {"source": "default", "text": "Item is jam", "filter_id": "NATIVE_FILTER-item"},
        {"source": "selection", "text": "Land is Japan", "filter_id": "NATIVE_FILTER-land"}]
    assert reply["nearest"]["change"] == 'Drop "Item is jam".'
    assert follow(admin, chart, reply, dashboard_id=board).value["applied_filters"] == [
        where("land", "IN", ["Japan"]), where("amount", ">=", 1)]


def test_rows_that_add_up_to_zero_are_not_blank(admin, shop):
    result = chart_data(admin, shop.chart(TOTAL | own(simple("land", "==", "Peru"))))
    assert only(result) == 0 and "why_empty" not in result.value


@pytest.mark.parametrize("period, latest", [
    ("2025-01-01 : 2025-01-02", "2023-08-20 : 2023-08-21"),
    ("2025-01-01 : 2025-01-08", "2023-08-14 : 2023-08-21"),
    ("2025-01-01 : ", "2023-08-01 : 2023-09-01"),
    ("2025-01-01 : 2025-04-01", "2023-07-01 : 2023-10-01"),
    ("2024-01-01 : 2025-01-01", "2023-01-01 : 2024-01-01")])
def test_the_latest_period_is_as_long_as_the_one_asked_for(admin, shop, period, latest):
    board = shop.board()
    chart = shop.chart(LINE, board)
    reply = why(admin, chart, dashboard_id=board,
                filter_state=selecting({"land": ["France"], "period": period}))
    assert ("selection", f"The time range is {period}") in named(reply)
    assert reply["nearest"] == {"change": f"Take the latest period with rows, {latest}.",
                                "filter_state": selecting({"land": ["France"], "period": latest})}
    follow(admin, chart, reply, dashboard_id=board)


@pytest.mark.parametrize("params", [
    own(period="2030-01-01 : 2031-01-01"),
    {"adhoc_filters": [], "granularity_sqla": "sold_on", "time_range": "2030-01-01 : 2031-01-01"}])
def test_a_charts_own_time_range_is_replaced_in_the_request(admin, shop, params):
    chart = shop.chart(TOTAL | params)
    reply = why(admin, chart)
    assert named(reply) == [("chart", "The time range is 2030-01-01 : 2031-01-01")]
    assert only(follow(admin, chart, reply)) == 9


def test_a_period_that_fails_having_is_not_offered(admin, shop):
    chart = shop.chart(BY_ITEM | own(*sql_filter("SUM(amount) = 10", "HAVING")["adhoc_filters"],
                                     period="2024-01-01 : 2025-01-01"))
    reply = why(admin, chart)
    assert reply["nearest"] == {"change": "Drop the time range.",
                                "extra_form_data": {"time_range": "No filter"}}
    assert follow(admin, chart, reply).value["data"] == [{"item": "tea", "total": 10}]


def test_the_charts_sql_and_the_requests_are_told_apart(admin, shop):
    chart = shop.chart(TOTAL | own(*sql_filter("amount > 4")["adhoc_filters"]))
    tea = {"filters": [where("item", "==", "tea")]}
    reply = why(admin, chart, extra_form_data=sql_filter("amount < 2") | tea)
    assert named(reply) == [("chart", "(amount > 4)"), ("request", "amount < 2")]
    assert only(follow(admin, chart, reply)) == 9


def test_a_charts_own_filter_cannot_be_dropped(admin, shop):
    assert why(admin, shop.chart(BY_ITEM | own(simple("land", "IN", list("abcdefg"))))) == {
        "reason": "None of the chart's rows meets this condition.",
        "conditions": [{"source": "chart", "text": "land is a, b, c, d, e and 2 more"}]}


def test_several_conflicts_are_all_undone(admin, shop):
    board = shop.board()
    chart = shop.chart(TOTAL, board)
    reply = why(admin, chart, dashboard_id=board, filter_state=selecting(
        {"land": ["Mars"], "item": ["tea"], "amount": [50, 60]}))
    assert named(reply) == [("selection", "Amount >= 50 and Amount <= 60")]
    assert only(follow(admin, chart, reply, dashboard_id=board)) == 10


def test_the_conditions_are_the_fewest(admin, shop):
    """Each filter rules out some of the four rows, so the fewest can be counted here."""
    rng, chart, amounts = random.Random(2), shop.chart(BY_ITEM), {row[2] for row in ROWS}
    cases = [[{0, 1, 5, 9}, {0, 1}, {5, 9}], [{0, 1}, {5, 9}, {0}, {1}, {5}, {9}],
             [{0, 1}, {0}, {1}, {5}, {9}], [{0}, {1}, {5}, {9}]]
    cases += [[set(rng.sample(sorted(amounts), rng.randint(1, 3))) for _ in range(5)]
              for _ in range(12)]
    for case in cases:
        sizes = [size for size in range(1, 5) for some in itertools.combinations(case, size)
                 if set().union(*some) == amounts]
        reply = why(admin, chart, extra_form_data={
            "filters": [where("amount", "NOT IN", sorted(one)) for one in case]})
        if not sizes:
            assert reply is None
            continue
        assert len(reply["conditions"]) == min(sizes) and "cut short" not in reply["reason"]
        assert set(map(int, re.findall(r"\d", str(named(reply))))) == amounts


def test_the_search_for_fewer_conditions_leaves_queries_for_the_nearest(admin, shop):
    shop.fill([("Peru", "oil", amount, "2022-01-01", True) for amount in range(16)])
    chart, sets = shop.chart(BY_ITEM), [[0, 98], *([one] for one in range(16)), [15, 99]]
    reply = why(admin, chart, extra_form_data={
        "filters": [where("amount", "NOT IN", one) for one in sets]})
    assert "fewer may suffice" in reply["reason"]
    follow(admin, chart, reply)


def test_a_required_filter_is_never_cleared(admin, shop):
    board = shop.board(land={"controlValues": {"enableEmptyFilter": True},
                             "defaultDataMask": mask("land", ["France"])})
    chart = shop.chart(TOTAL, board)
    state = {"dataMask": {"NATIVE_FILTER-land": mask("land", ["Japan"]),
                          "NATIVE_FILTER-item": mask("item", ["jam"])}}
    reply = why(admin, chart, dashboard_id=board, filter_state=state)
    assert only(follow(admin, chart, reply, dashboard_id=board)) == 9
    state = {"dataMask": {"NATIVE_FILTER-land": {"filterState": {"value": None},
                                                 "extraFormData": NO_ROWS}}}
    reply = why(admin, chart, dashboard_id=board, filter_state=state)
    assert named(reply) == [("selection", "Land needs a selection, and has none")]
    assert "nearest" not in reply


def test_a_default_that_was_cleared_stays_cleared(admin, shop):
    board = shop.board(item={"defaultDataMask": mask("item", ["jam"])})
    chart, state = shop.chart(TOTAL, board), selecting({"land": ["Mars"]})
    state["dataMask"]["NATIVE_FILTER-item"] = {"filterState": {}, "extraFormData": {}}
    reply = why(admin, chart, dashboard_id=board, filter_state=state)
    assert only(follow(admin, chart, reply, dashboard_id=board)) == 15


def test_a_guests_rule_hides_rows_as_if_they_were_absent(daemon, builder):
    guest = daemon.guest(PARTNERS, rls_rules=[{"clause": "region = 'Africa'"}])
    chart = make_chart(builder, on=6, params=COUNT)
    hidden, absent = (why(guest, chart, extra_form_data={"filters": [where("country", "==", name)]})
                      for name in ("Japan", "Mars"))
    assert named(hidden) == [("request", "country is Japan")]
    assert json.dumps(hidden).replace("Japan", "Mars") == json.dumps(absent)
    follow(guest, chart, hidden)


def test_a_first_option_stays_when_its_parent_is_cleared(admin, shop):
    board = shop.board(item={"controlValues": {"defaultToFirstItem": True}, "parents": "land"})
    chart = shop.chart(TOTAL | own(simple("amount", "<", 6)), board)
    reply = why(admin, chart, dashboard_id=board, filter_state=selecting({"land": ["Japan"]}))
    assert only(follow(admin, chart, reply, dashboard_id=board)) == 1


def test_a_cross_filter_is_named_by_its_chart(daemon, admin, shop, builder):
    board = shop.board()
    chart, clicked = shop.chart(TOTAL, board), shop.chart(BY_ITEM, board)
    builder.sql("UPDATE dashboards SET position_json = %s WHERE id = %s",
                json.dumps(layout(chart, clicked)), board)
    state = selecting({"land": ["Japan"]})
    state["dataMask"][str(clicked)] = mask("item", ["jam"])
    reply = why(admin, chart, dashboard_id=board, filter_state=state)
    assert reply["conditions"][0] == {"source": "cross_filter", "text": "item is jam",
                                      "chart_id": clicked}
    assert only(follow(admin, chart, reply, dashboard_id=board)) == 9
    state["dataMask"]["NATIVE_FILTER-land"] = mask("land", ["Mars"])
    reply = why(daemon.client(RESTRICTED), chart, permalink_key=share(builder, admin, board, state))
    assert reply["nearest"] == {"change": 'Drop "Land is Mars".'}


def test_a_restricted_user_learns_nothing_beyond_the_charts_own_filters(daemon, shop):
    client, board = daemon.client(RESTRICTED), shop.board()
    chart = shop.chart(TOTAL | own(simple("item", "==", "jam")), board)
    japan, mars = (why(client, chart, dashboard_id=board, filter_state=selecting({"land": [land]}))
                   for land in ("Japan", "Mars"))
    assert named(japan) == [("selection", "Land is Japan")]
    assert json.dumps(japan).replace("Japan", "Mars") == json.dumps(mars)
    assert only(follow(client, chart, japan, dashboard_id=board)) == 5


def test_a_restricted_user_is_offered_only_a_period_that_the_page_can_show(daemon, shop, builder):
    client, late = daemon.client(RESTRICTED), TOTAL | own(period="2030-01-01 : ")
    board = shop.board()
    reply = why(client, chart := shop.chart(late, board), dashboard_id=board)
    assert named(reply) == [("chart", "The chart's own time range")]
    assert only(follow(client, chart, reply, dashboard_id=board)) == 9
    board = builder.dashboard()
    assert why(client, shop.chart(late, board), dashboard_id=board) == {
        "reason": "The chart has no rows, even with nothing selected."}


@pytest.mark.parametrize("on_screen", [
    {"filters": [where("land", "IN", ["Mars"])]}, sql_filter("amount > 99"),
    {"time_range": "2030-01-01 : 2031-01-01"},
    {"filters": [where("sold_on", "TEMPORAL_RANGE", "2030-01-01 : 2031-01-01")]}], ids=str)
def test_the_scope_headers_conditions_are_never_lifted(admin, shop, on_screen):
    board = shop.board()
    chart = shop.chart(TOTAL, board)
    admin.headers[SCOPE_HEADER] = scope(board, chart_filters={str(chart): on_screen})
    assert why(admin, chart, extra_form_data={"filters": [where("item", "==", "tea")]}) == {
        "reason": "The chart has no rows under the filters on screen, which are never lifted."}


def test_a_dashboards_blank_charts_are_each_explained(admin, shop):
    board = shop.board(item={"defaultDataMask": mask("item", ["tea"])})
    full, blank = shop.chart(TOTAL, board), shop.chart(TOTAL | own(simple("amount", "<", 6)), board)

    def charts(**request):
        reply = admin.call("get_dashboard_data",
                           request={"identifier": board, "apply": False, **request}).value
        return {chart["chart_id"]: chart.get("why_empty") for chart in reply["charts"]}

    replies = charts(terms=[{"text": "japan"}])
    assert replies[full] is None
    assert named(replies[blank]) == [("chart", "amount < 6"), ("selection", "Land is Japan")]
    assert charts(filter_state=replies[blank]["nearest"]["filter_state"]) == {
        full: None, blank: None}
    nearest = charts(filter_state={"dataMask": {}}, applied_filters={
        str(full): {"filters": [where("land", "==", "Mars")]}})[full]["nearest"]
    assert (nearest["filter_state"], nearest["extra_form_data"]) == (
        {"dataMask": {}}, {"filters": []})


def test_a_change_to_the_terms_needs_no_state(admin, shop):
    def blank(board):
        reply = admin.call("get_dashboard_data", request={
            "identifier": board, "terms": [{"text": "japan"}]}).value
        return reply["permalink_key"], [chart["why_empty"] for chart in reply["charts"]]

    board, small = shop.board(), own(simple("amount", "<", 6))
    chart, _ = shop.chart(TOTAL | small, board), shop.chart(BY_ITEM | small, board)
    key, replies = blank(board)
    assert replies == [{"conditions": [{"source": "chart", "text": "amount < 6"},
                                       {"source": "selection", "text": "Land is Japan"}],
                        "nearest": {"change": 'Drop "Land is Japan".'}},
                       {"same_as_chart": chart}]
    assert only(follow(admin, chart, why(admin, chart, permalink_key=key), dashboard_id=board)) == 6

    # Without the term the default would come back, so only a state clears this filter.
    board = shop.board(land={"defaultDataMask": mask("land", ["Mars"])})
    chart = shop.chart(TOTAL | small, board)
    assert only(follow(admin, chart, blank(board)[1][0], dashboard_id=board)) == 6


def test_a_default_that_a_link_holds_is_still_a_default(admin, shop):
    board = shop.board(item={"defaultDataMask": mask("item", ["rum"])})
    assert named(why(admin, shop.chart(TOTAL, board), dashboard_id=board,
                     filter_state=selecting({"item": ["rum"]}))) == [("default", "Item is rum")]


def test_a_compact_reply_keeps_the_nearest_request_whole(admin, shop):
    chart, mars = shop.chart(TOTAL), {"filters": [where("land", "==", "Mars")]}
    reply = why(admin, chart, extra_form_data=mars)
    assert reply["nearest"]["extra_form_data"] == {"filters": []}
    assert why(admin, chart, extra_form_data=mars, compact=True) == reply


def test_the_search_is_bounded(admin, shop):
    def with_filters(count, *last):
        return why(admin, shop.chart(BY_ITEM), extra_form_data={"filters": [
            *(where("amount", "!=", 100 + n) for n in range(count)), *last]})

    mars = where("land", "==", "Mars")
    reply = with_filters(30, mars)
    assert named(reply) == [("request", "land is Mars")] and "nearest" in reply
    pair = where("land", "==", "Japan"), where("item", "==", "jam")
    reply = with_filters(30, *pair)
    assert named(reply) == [("request", "land is Japan"), ("request", "item is jam")]
    assert "nearest" in reply
    reply = with_filters(50, *pair)
    assert "cut short" in reply["reason"] and "nearest" not in reply
    assert len(reply["conditions"]) == 34 and named(reply)[-1] == ("request", "item is jam")
    assert with_filters(64, mars) == {
        "reason": "The chart has no rows, and a few quick queries could not tell why."}


def test_a_failed_trial_does_not_fail_the_chart(admin, shop):
    chart = shop.chart(BY_ITEM | {"metric": {"expressionType": "SQL", "label": "ratio",
                                             "sqlExpression": "SUM(1 / amount)"}})
    assert "could not tell" in why(admin, chart, extra_form_data={
        "filters": [where("land", "==", "Mars")]})["reason"]


def random_rows(rng, count, is_open):
    return [(rng.choice(["France", "Japan", "Peru"]), rng.choice(["tea", "jam", "oil"]),
             rng.randint(1, 9), f"{rng.randint(2021, 2025)}-{rng.randint(1, 12):02}-15", is_open)
            for _ in range(count)]


def random_state(rng):
    year, low = rng.randint(2021, 2025), rng.randint(1, 7)
    choices = {"land": [rng.choice(["France", "Japan", "Peru"])], "amount": [low, low + 3],
               "item": [rng.choice(["tea", "jam", "oil"])],
               "period": f"{year}-01-01 : {year + 1}-01-01"}
    return selecting(dict(rng.sample(sorted(choices.items()), rng.randint(1, 4))))


def test_hidden_rows_never_change_the_answer(daemon, shop):
    rng, board = random.Random(20), shop.board()
    clients = [daemon.client("admin"), daemon.client(RESTRICTED)]
    charts = [shop.chart(params | filters, board) for params, filters in itertools.product(
        [TOTAL, COUNT, BY_ITEM, LINE, RAW],
        [{}, own(simple("amount", ">", 3)), own(period="2025-01-01 : ")])]
    seen = []
    for visible_count in (0, 1, 2, 3, 5, 8):
        visible = random_rows(rng, visible_count, True)
        asked = [(rng.choice(clients), rng.choice(charts), random_state(rng)) for _ in range(15)]
        replies = []
        for hidden in ([], random_rows(rng, 200, False)):
            shop.fill(visible + hidden)
            replies.append([why(client, chart, dashboard_id=board, filter_state=state)
                            for client, chart, state in asked])
        assert replies[0] == replies[1]
        for (client, chart, state), reply in zip(asked, replies[1]):
            if reply and "nearest" in reply:
                follow(client, chart, reply, dashboard_id=board, filter_state=state)
        seen += filter(None, replies[1])
    assert sum("nearest" in reply for reply in seen) > 30
    assert sum("latest period" in json.dumps(reply) for reply in seen) > 10
    assert sum("conditions" not in reply for reply in seen) >= 15
