"""After each kind of write, Superset's own page opens in Chromium with no error."""

import json
import random

import pytest

from support import sampling
from support.boards import (DANA, EXECUTIVES, Boards, default, grant_what_check_asks, layout,
                            select, tree)
from support.charts import PIE, REVENUE, TYPES
from support.facetd import Daemon, write_config
from support.gallery import difference, unordered
from support.layout_rules import charts_first_shown
from support.numbers import chart_data
from support.page_queries import meaning
from support.pages import Pages
from support.random_edits import Stored, random_edit, with_tabs
from support.varied_charts import LEGACY_CONTROLS

FILTERS = "native_filter_configuration"
CHARTS_ON_A_PAGE = 8
TITLE = "cost<price and margin>0"
MONTHLY = {"chart_type": "xy", "y": [REVENUE], "time_grain": "P1M", "time_range": "2023"}
TREND = {"chart_type": "big_number", "metric": REVENUE, "show_trendline": True,
         "temporal_column": "order_date", "time_grain": "P1Y", "compare_lag": 1}
TOP_FIVE = {"chart_type": "xy", "kind": "bar", "x": {"name": "country", "label": "Land"},
            "y": [REVENUE], "sort_by": "y", "row_limit": 5}
YEARS = {"chart_type": "xy", "x": "order_year", "y": [REVENUE]}
TABLE = {"chart_type": "table", "columns": ["region", REVENUE]}
FUNNEL = {"chart_type": "funnel", "dimension": "region", "metric": REVENUE}
BIG_ORDERS = {"expressionType": "SQL", "clause": "WHERE", "sqlExpression": "quantity > 1"}
COLOUR = {"color_scheme": "d3Category10"}

# A chart's config, the controls that someone then set in Explore, and the update.
UPDATES = [
    (MONTHLY, {"time_compare": ["1 year ago"]}, {"config": {"chart_type": "xy"} | COLOUR}),
    (MONTHLY, {"rolling_type": "cumsum"}, {"config": {"chart_type": "area", "row_limit": 50}}),
    (MONTHLY, {"rolling_type": "cumsum"}, {"config": PIE}),
    (TABLE, {"percent_metrics": ["count"]}, {"add_columns": [{"name": "channel"}]}),
    (TABLE, {}, {"config": {"chart_type": "table", "currency_format": {"symbol": "EUR"},
                            "sort_by": ["region"]}}),
    (TABLE, {}, {"config": {"chart_type": "table", "columns": ["id"], "query_mode": "raw",
                            "row_limit": 5, "sort_by": ["id"]}}),
    (PIE, {"adhoc_filters": [BIG_ORDERS]}, {"config": {
        "chart_type": "pie", "filters": [{"column": "channel", "op": "=", "value": "web"}]}}),
    (PIE, {}, {"chart_name": TITLE}),
    (PIE | {"label_type": "key_percent"}, {}, {"config": FUNNEL}),
    (FUNNEL, {}, {"config": {
        "chart_type": "funnel", "sort_by_metric": False, "row_limit": 3, "show_labels": False,
        "percent_calculation_type": "prev_step", "legend_orientation": "left",
        "number_format": ",.1f"}}),
    (PIE, {}, {"dataset_id": 2,
               "config": {"chart_type": "pie", "dimension": "supplier", "metric": "spend"}}),
]


@pytest.fixture(scope="module")
def boards(site, neighbour):
    grant_what_check_asks(site, neighbour.config)
    with site.session() as cursor:
        made = Boards(site, cursor)
        [last] = made.sql("SELECT (SELECT max(id) FROM dashboards), (SELECT max(id) FROM slices)")
        yield made
        made.sql("DELETE FROM dashboards WHERE id > %s; DELETE FROM slices WHERE id > %s", *last)


@pytest.fixture(scope="module")
def daemon(site, superset, boards, tmp_path_factory):
    """Started after the grants, and without `url`, so that it writes all by itself."""
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), site,
                             superset={"url": None, "time_zone": "UTC"})) as running:
        yield running


@pytest.fixture(scope="module")
def pages(superset):
    with Pages(superset.url, "alice") as browser:
        yield browser


def call(daemon, tool, **request):
    return daemon.client("alice").call(tool, request=request).value


def generate(daemon, config):
    answer = call(daemon, "generate_chart", dataset_id=1, config=config, save_chart=True)
    return answer["chart"]["id"]


def rows_of(charts):
    rows = [(f"ROW-{start}", *(f"CHART-{chart}" for chart in charts[start:start + 3]))
            for start in range(0, len(charts), 3)]
    return [row[0] for row in rows], rows


def opened(pages, link, charts):
    page = pages.open(link, len(charts))
    assert (page.errors, page.drawn) == ([], sorted(charts))
    return page


def conditions(page, chart):
    return [(one["col"], one["op"], one["val"]) for one in page.queries[chart]["filters"]]


def shown_on_page(boards, pages, browser, page, chart):
    """The chart's results on the page, once its saved query is seen to be the page's."""
    [(kind, params, context)] = boards.sql(
        "SELECT viz_type, params::json, query_context::json FROM slices WHERE id = %s", chart)
    assert browser.ask("alice", "GET", f"chart/{chart}/data/")[0] == 200
    if kind in LEGACY_CONTROLS:
        shown = [pages.legacy_rows(params)]
    else:
        shown = pages.results(page, chart)
        saved, sent = context["queries"][0], page.queries[chart]
        for key in "columns", "metrics", "filters", "time_offsets", "orderby", "row_limit":
            assert meaning(saved).get(key) == meaning(sent).get(key), (chart, key)
        assert saved["extras"]["where"] == sent["extras"]["where"]
    return list(map(unordered, shown))


def test_types_of_chart_and_updates_are_drawn(boards, daemon, neighbour, pages, browser):
    step = 1 if sampling.IS_FULL else 4  # the sample has the update that shows "€"
    examples = [daemon.client("alice").call("get_chart_type_schema", chart_type=name)
                .value["examples"][0] for name in list(TYPES)[::step]]
    scatter = MONTHLY | {"kind": "scatter", "y": [REVENUE | {"label": TITLE}]}
    made = [generate(neighbour, config) for config in [*examples, TREND, scatter, TOP_FIVE, YEARS]]
    charts = list(made)
    for config, controls, update in UPDATES[::step]:
        charts.append(chart := generate(neighbour, config))
        boards.sql("UPDATE slices SET params = params::jsonb || %s WHERE id = %s",
                   json.dumps(controls), chart)
        call(neighbour, "update_chart", identifier=chart, generate_preview=False, **update)
    alice, text = neighbour.client("alice"), ""
    # On a busy machine, a page of all the charts takes minutes to draw one frame.
    for start in range(0, len(charts), CHARTS_ON_A_PAGE):
        some = charts[start:start + CHARTS_ON_A_PAGE]
        names, rows = rows_of([1, *some])
        link = call(daemon, "update_dashboard", identifier=boards.new(), position_json=tree(
            ("ROOT_ID", "GRID_ID"), ("GRID_ID", *names), *rows))["dashboard_url"]
        page = opened(pages, link, [1, *some])
        text += page.text
        for chart in some:
            shown = shown_on_page(boards, pages, browser, page, chart)
            assert chart not in made or difference(chart_data(alice, chart), shown) is None, chart
    assert TITLE in text and "€" in text and "No results" not in text


def test_a_dashboard_made_of_the_least_that_is_accepted_opens(boards, daemon, pages, browser):
    board, (tag, _) = boards.new(), boards.new_tag()
    position = tree(
        ("ROOT_ID", "TABS-1"), ("TABS-1", "TAB-a", "TAB-b"), ("TAB-b", "CHART-3"),
        ("TAB-a", "HEADER-1", "DIVIDER-1", "ROW-1", "TABS-2"), ("ROW-1", "CHART-1", "COLUMN-1"),
        ("COLUMN-1", "MARKDOWN-1"), ("TABS-2", "TAB-c"), ("TAB-c", "CHART-2"))
    position["CHART-2"]["parents"] = ["ROOT_ID", "TABS-1", "TAB-b"]
    filters = [
        select("region", "region", scope={"rootPath": ["TAB-c"]}) | default("Africa"),
        select("country", "country", cascadeParentIds=["NATIVE_FILTER-region"]),
        {"id": "NATIVE_FILTER_DIVIDER-1", "filter_type": "divider", "name": "More"},
        select("first", "channel", controlValues={"defaultToFirstItem": True}),
        select("size", "quantity", filterType="filter_range") | default([2, None]),
        select("grain", "id", filterType="filter_timegrain") | default(["P1M"]),
        select("time", "id", filterType="filter_timecolumn"),
        {"id": "NATIVE_FILTER-when", "name": "When", "filterType": "filter_time"} | default("2023"),
    ]
    call(daemon, "update_dashboard", identifier=board, title=TITLE, slug="least", css="a {}",
         description="Words", published=True, tags=[tag], position_json=position,
         refresh_frequency=3600, cross_filters_enabled=True, filter_bar_orientation="VERTICAL",
         json_metadata_overrides={
             FILTERS: filters, "label_colors": {"Africa": "red"}, "expanded_slices": {"1": True},
             "color_scheme": "d3Category10", "global_chart_configuration": {"scope": {}},
             "chart_configuration": {"2": {"crossFilters": {"scope": {"excluded": [1]}}}}})
    call(daemon, "manage_dashboard_owners", identifier=board, add_owner_ids=[DANA])
    call(daemon, "manage_dashboard_roles", identifier=board, add_role_ids=[EXECUTIVES])
    link = call(daemon, "manage_dashboard_certification", identifier=board,
                certified_by=TITLE)["dashboard_url"]
    settings = {"json_metadata": json.dumps(boards.settings(board) | {
        "positions": boards.layout(board)})}
    page = opened(pages, link, [1, 2])
    assert TITLE in page.text and "More" in page.text
    assert ("region", "IN", ["Africa"]) in conditions(page, 2)
    assert [column for column, _, _ in conditions(page, 1)] == ["channel", "quantity", "order_date"]
    assert page.queries[1]["time_range"].startswith("2023-01-01")
    assert browser.ask("alice", "PUT", f"dashboard/{board}", settings)[0] == 200


def test_filters_that_were_written_back_still_filter_and_take_a_link(boards, daemon, pages):
    board = boards.copy("planning")
    shown = daemon.client("alice").dashboard(board).value["native_filters"]
    call(daemon, "update_dashboard", identifier=board, json_metadata_overrides={FILTERS: shown})
    call(daemon, "update_dashboard", identifier=board, remove_filter_ids=["NATIVE_FILTER-city"],
         json_metadata_overrides={FILTERS: [select("new", "channel")]})
    link = call(daemon, "apply_dashboard_filters", dashboard_id=board,
                filters=[{"filter_name_or_id": "new", "values": ["web"]}])["dashboard_url"]
    sent = conditions(opened(pages, link, [1, 4]), 1)
    assert ("country", "IN", ["France"]) in sent and ("channel", "IN", ["web"]) in sent


@pytest.mark.parametrize("seed", sampling.first(1, [1, 0]))
def test_a_dashboard_opens_after_random_edits(boards, daemon, pages, seed):
    alice, rng = daemon.client("alice"), random.Random(seed)
    board = with_tabs(boards) if seed % 2 else boards.copy("planning")
    for _ in range(20):
        edit = random_edit(rng, Stored(boards, board))
        result = edit.send(alice, board)
        assert edit.may_be_refused or not result.is_error, result.text
    charts = charts_first_shown(boards.layout(board))
    assert 0 < len(charts) <= CHARTS_ON_A_PAGE
    opened(pages, f"/superset/dashboard/{board}/", charts)


def test_explore_draws_a_chart_and_a_change_that_were_not_saved(daemon, neighbour, pages):
    link = call(daemon, "generate_chart", dataset_id=1, config=TREND)["explore_url"]
    assert opened(pages, link, [0]).queries[0]["columns"][0]["timeGrain"] == "P1Y"
    link = call(neighbour, "update_chart", identifier=6, config=PIE)["explore_url"]
    assert opened(pages, link, [6]).queries[6]["columns"] == ["region"]


def test_what_superset_cannot_open_is_noticed(boards, pages):
    def errors(**fields):
        return " ".join(pages.open(f"/superset/dashboard/{boards.new(**fields)}/", 1).errors)

    without_meta = layout(1)
    del without_meta["ROW-1"]["meta"]
    assert "background" in errors(position_json=json.dumps(without_meta))
    assert "excluded" in errors(json_metadata=json.dumps({FILTERS: [select("a", "region")]}))


def test_a_link_to_a_new_chart_opens_it_in_explore(daemon, pages):
    link = call(daemon, "generate_explore_link", dataset_id=1, config=PIE)
    assert opened(pages, link["url"], [0]).queries[0]["columns"] == ["region"]
