"""One call makes a dashboard with its tabs, charts and filters, or leaves nothing behind."""

from contextlib import ExitStack

import pytest

from support.boards import ALICE, Boards, grant_what_check_asks, layout
from support.charts import PIE, REVENUE
from support.facetd import Daemon, write_config
from support.releases import add_subjects
from support.stored_tokens import migrate
from support.tokens import mint

NUMBER, REGIONS, MONTHS, CATEGORIES, COUNTRIES, PAYROLL = 1, 2, 3, 4, 5, 15
SHARES = {"dataset_id": 1, "config": PIE, "chart_name": "Shares"}
TOTAL = {"dataset_id": 1, "config": {"chart_type": "big_number", "metric": REVENUE}}
BROKEN = {"dataset_id": 1, "chart_name": "Broken", "config": PIE | {
    "filters": [{"column": "quantity", "op": "=", "value": "many"}]}}

only_4_1 = pytest.mark.parametrize("boards", ["4.1"], indirect=True)


@pytest.fixture(scope="module")
def sites(cluster, tmp_path_factory):
    with ExitStack() as stack:
        def start(schema):
            database = cluster.metadata("next" if schema == "subjects" else schema)
            if schema == "subjects":
                add_subjects(database)
            config = write_config(tmp_path_factory.mktemp("facetd"), database)
            grant_what_check_asks(database, config)
            migrate(config)
            made = Boards(database, stack.enter_context(database.session()))
            made.daemon = stack.enter_context(Daemon(config))
            return made
        yield {schema: start(schema) for schema in ("4.1", "6.1", "subjects")}


@pytest.fixture(params=["4.1", "6.1"])
def boards(request, sites):
    return sites[request.param]


def generate(boards, user="alice", **request):
    return boards.daemon.client(user).call("generate_dashboard", request=request)


def select(name, **more):
    return {"filter_type": "filter_select", "name": name, "dataset_id": 1, "column": name, **more}


def rows(position, parent="GRID_ID"):
    return [[(position[cell]["meta"]["sliceName"], position[cell]["meta"]["width"])
             for cell in position[row]["children"]] for row in position[parent]["children"]]


def counts(boards):
    return boards.sql("SELECT (SELECT count(*) FROM dashboards), (SELECT count(*) FROM slices)")


@pytest.mark.parametrize("boards", ["4.1", "6.1", "subjects"], indirect=True)
def test_saved_charts_are_laid_out_by_their_shapes(boards):
    answer = generate(boards, chart_ids=[COUNTRIES, CATEGORIES, REGIONS, MONTHS, NUMBER, 1]).value
    board = answer["dashboard"]["id"]
    assert rows(boards.layout(board)) == [
        [("Total Revenue", 12)], [("Units by Category", 6), ("Revenue by Region", 6)],
        [("Monthly Revenue", 12)], [("Top Countries", 12)]]
    assert (boards.charts(board), boards.owners(board)) == ([1, 2, 3, 4, 5], [ALICE])
    row = boards.row(board)
    assert row["dashboard_title"] == (
        "Total Revenue, Units by Category, Revenue by Region and 2 more")
    assert not row["published"] and boards.settings(board)["cross_filters_enabled"] is False
    assert answer["warnings"] == ["Chart 1 was given again, and is shown only once."]


def test_tabs_new_charts_and_filters_that_name_them(boards):
    answer = generate(
        boards, title="Review", slug="a review", description="Words", published=True, css="a {}",
        json_metadata_overrides={"refresh_frequency": 600},
        tabs=[{"name": "First", "chart_ids": [MONTHS], "charts": [SHARES, TOTAL]},
              {"name": "Second", "chart_ids": [COUNTRIES]}],
        filters=[select("region", default_value=["Africa"]),
                 select("country", parents=["region"], scope_tabs=["second"]),
                 select("channel", scope_chart_ids=["Shares", COUNTRIES])]).value
    board = answer["dashboard"]["id"]
    position, row = boards.layout(board), boards.row(board)
    first, second = position[position["ROOT_ID"]["children"][0]]["children"]
    assert rows(position, first) == [
        [("SUM(revenue)", 12)], [("Monthly Revenue", 7), ("Shares", 5)]]
    assert rows(position, second) == [[("Top Countries", 12)]]
    assert [row[key] for key in ("slug", "description", "published", "css")] == [
        "a-review", "Words", True, "a {}"]
    assert boards.settings(board)["refresh_frequency"] == 600

    ids = {one["slice_name"]: one["id"] for one in answer["new_charts"]}
    assert set(ids) == {"Shares", "SUM(revenue)"}
    assert (answer["dashboard"]["chart_count"], answer["dashboard"]["filter_count"]) == (4, 3)
    region, country, channel = map(boards.filters(board).get, answer["added_filter_ids"])
    assert (country["cascadeParentIds"], country["scope"]["rootPath"]) == ([region["id"]], [second])
    assert set(channel["scope"]["excluded"]) == {MONTHS, ids["SUM(revenue)"]}
    assert dict(boards.sql("SELECT id, uuid::text FROM slices WHERE id = ANY (%s)",
                           boards.charts(board))) == {
        part["meta"]["chartId"]: part["meta"]["uuid"] for key, part in position.items()
        if key.startswith("CHART")}
    assert boards.daemon.client("alice").call(
        "get_chart_data", request={"identifier": ids["Shares"]}).value["data"]


@pytest.mark.parametrize("names", [[], ["A", "B"]])
def test_a_title_is_enough_and_charts_can_follow(boards, names):
    board = generate(boards, title="Later", tabs=[{"name": name} for name in names]
                     ).value["dashboard"]["id"]
    alice = boards.daemon.client("alice")
    found = alice.call("get_dashboard_layout", request={"identifier": board}).value
    assert ([tab["name"] for tab in found["tabs"]], found["charts"]) == (names, [])
    alice.call("add_chart_to_existing_dashboard", request={"id": board, "chart_id": 1}).value
    assert (boards.charts(board), boards.owners(board)) == ([1], [ALICE])


@only_4_1
def test_a_layout_of_the_callers_own_is_kept(boards):
    answer = generate(boards, chart_ids=[1, 2], position_json=layout(2, 1)).value
    assert boards.layout(answer["dashboard"]["id"])["ROW-1"]["children"] == ["CHART-2", "CHART-1"]


@only_4_1
@pytest.mark.parametrize("user, fields, said", [
    ("alice", {}, "at least one chart"),
    ("alice", {"tabs": [{"name": "A"}]}, "send a dashboard_title"),
    ("alice", {"title": " "}, "dashboard_title"),
    ("alice", {"chart_ids": [1], "tabs": [{"name": "A"}]}, "inside each tab"),
    ("alice", {"charts": [SHARES], "position_json": layout(1)}, "chart_ids alone"),
    ("alice", {"chart_ids": [1, 2], "position_json": layout(1)}, "leaves out chart 2"),
    ("alice", {"chart_ids": [1], "position_json": layout(1, 2)}, "has chart 2"),
    ("alice", {"tabs": [{"name": "A", "charts": [SHARES] * 26}] * 2}, "50 may be new"),
    ("alice", {"charts": [SHARES, {"dataset_id": 1, "config": {"chart_type": "pie"}}]}, "charts.1"),
    ("alice", {"tabs": [{"name": "A", "charts": [SHARES]}, {"name": "B", "charts": [BROKEN]}]},
     'tabs.1.charts.0 (\\"Broken\\")'),
    ("alice", {"charts": [SHARES], "chart_ids": [9999]}, "Chart 9999 was not found"),
    ("alice", {"charts": [SHARES], "slug": "sales"}, "slug"),
    ("alice", {"charts": [SHARES], "filters": [select("region", default_value=["Mars"])]},
     "Mars"),
    ("alice", {"charts": [SHARES], "filters": [select("city", scope_tabs=["Other"])]}, "Other"),
    ("alice", {"charts": [SHARES] * 2, "filters": [select("city", scope_chart_ids=["Shares"])]},
     "several charts have"),
    ("dana", {"chart_ids": [PAYROLL]}, "Chart 15 was not found"),
    ("dana", {"charts": [SHARES | {"dataset_id": 2}]}, "no such dataset"),
])
def test_a_failure_says_why_and_leaves_nothing(boards, user, fields, said):
    before = counts(boards)
    assert said in generate(boards, user, **fields).error
    assert counts(boards) == before


@only_4_1
def test_new_charts_need_the_right_to_write_charts(boards):
    client = boards.daemon.client_with(
        mint("alice", scope="superset:dashboard:write superset:dashboard:read"))
    assert "may not make charts" in client.call(
        "generate_dashboard", request={"charts": [SHARES]}).error
    assert client.call("generate_dashboard", request={"chart_ids": [1]}).value["dashboard_url"]


@only_4_1
def test_a_dry_run_saves_nothing_and_one_undo_takes_all_back(boards):
    request = {"charts": [SHARES, TOTAL], "filters": [select("region")]}
    before = counts(boards)
    answer = generate(boards, **request, dry_run=True).value
    assert (answer["dashboard"], answer["dashboard_url"], counts(boards)) == (None, None, before)
    assert answer["added_filter_ids"] == []
    assert sorted(change["path"] for change in answer["changes"]) == ["chart", "chart", "dashboard"]
    change = generate(boards, **request).value["change_id"]
    assert counts(boards) != before
    boards.daemon.client("alice").call("undo_change", request={"change_id": change}).value
    assert counts(boards) == before


def test_a_dry_run_names_the_tabs_charts_and_filters(boards):
    answer = generate(boards, dashboard_title="Plan", filters=[select("region")], dry_run=True,
                      tabs=[{"name": "A", "chart_ids": [NUMBER]},
                            {"name": "B", "charts": [SHARES]}]).value
    assert [one["new"] for one in answer["changes"] if one["path"] == "dashboard"] == [{
        "name": "Plan", "charts": [], "filters": ["region"], "tabs": [
            {"name": "A", "charts": ["Total Revenue"]}, {"name": "B", "charts": ["Shares"]}]}]
