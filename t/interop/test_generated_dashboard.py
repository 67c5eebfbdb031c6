"""One call builds a dashboard that a person can use, edit and save in the real Superset."""

import json

import pytest

from support.boards import ALICE, Boards, grant_what_check_asks
from support.charts import REVENUE
from support.facetd import Daemon, write_config
from support.numbers import chart_data
from support.pages import Pages
from support.process import wait_for

SALES = REVENUE | {"label": "Revenue"}
UNITS = {"name": "quantity", "aggregate": "SUM", "label": "Units"}


def chart(name, chart_type, **config):
    return {"dataset_id": 1, "chart_name": name, "config": {"chart_type": chart_type, **config}}


def select(name, *parents):
    return {"filter_type": "filter_select", "name": name, "dataset_id": 1, "column": name.lower(),
            "parents": parents}


REQUEST = {
    "dashboard_title": "Sales review",
    "tabs": [
        {"name": "Overview", "charts": [
            chart("Monthly revenue", "line", y=[SALES], time_grain="P1M",
                  y_axis={"format": "$.3~s"}, legend={"show": False}),
            chart("Revenue by channel", "pie", dimension="channel", metric=SALES, donut=True,
                  label_type="key", show_legend=False, inner_radius=42),
            chart("Revenue", "big_number", metric=SALES, y_axis_format="$.3s",
                  subheader="All channels"),
            chart("Units sold", "big_number", metric=UNITS, y_axis_format=",d",
                  subheader="All products")]},
        {"name": "Products", "charts": [
            chart("Best sellers", "table", columns=["product", "category", UNITS, SALES],
                  sort_by=["Revenue"], column_config={"Revenue": {"d3NumberFormat": "$,.0f"},
                                                      "Units": {"d3NumberFormat": ",d"}}),
            chart("Revenue by category", "bar", x="category", y=[SALES], sort_by="y",
                  sort_ascending=True, orientation="horizontal",
                  y_axis={"format": "$.3~s"}, legend={"show": False})]}],
    "filters": [select("Region"), select("Country", "Region"), select("City", "Region", "Country")],
}


@pytest.fixture(scope="module")
def boards(site, neighbour):
    grant_what_check_asks(site, neighbour.config)
    with site.session() as cursor:
        made = Boards(site, cursor)
        [last] = made.sql("SELECT (SELECT max(id) FROM dashboards), (SELECT max(id) FROM slices)")
        yield made
        made.sql("DELETE FROM dashboards WHERE id > %s; DELETE FROM slices WHERE id > %s", *last)


def generate(daemon, **request):
    return daemon.client("alice").call("generate_dashboard", request=request)


def chosen(page):
    """The conditions that every chart sent alike."""
    assert page.errors == []
    [same] = {json.dumps({one["col"]: one["val"] for one in query["filters"] if one["op"] == "IN"})
              for query in page.queries.values()}
    return json.loads(same)


def design(boards, board):
    """What a save in the page must keep."""
    layout = {key: (part["children"], [part.get("meta", {}).get(name) for name in (
                  "chartId", "uuid", "sliceName", "width", "height", "text")])
              for key, part in boards.layout(board).items()
              if key not in ("DASHBOARD_VERSION_KEY", "HEADER_ID")}
    filters = [{key: value for key, value in one.items() if not key.endswith("InScope")}
               for one in boards.filters(board).values()]
    return layout, filters, boards.charts(board), boards.owners(board)


@pytest.mark.only_in_full
def test_two_tabs_six_charts_and_a_cascade(site, superset, neighbour, boards, tmp_path):
    with Daemon(write_config(tmp_path, site, superset={"url": None})) as daemon:
        answer = generate(daemon, **REQUEST).value
    board = answer["dashboard"]["id"]
    ids = dict(boards.sql("SELECT slice_name, id FROM slices WHERE id = ANY (%s)",
                          boards.charts(board)))
    built = design(boards, board)
    picked = {"region": ["North America"], "country": ["Canada"], "city": ["Montréal"]}
    with site.cluster.warehouse.session() as cursor:
        cursor.execute("SELECT sum(quantity) FROM orders WHERE city = 'Montréal'")
        [(units,)] = cursor

    with Pages(superset.url, "alice") as pages:
        assert chosen(pages.open(answer["dashboard_url"], 4)) == {}
        assert "Africa" in pages.choose("Region", "North America")
        assert {"Canada", "United States"} == set(pages.choose("Country", "Canada"))
        assert {"London", "Montréal"} == set(pages.choose("City", "Montréal"))
        page = pages.after(lambda: pages.click("APPLY FILTERS"), 4, queries=4)
        assert chosen(page) == picked and f"{units:,}" in page.text

        page = pages.after(lambda: pages.show_tab("Products"), 6, queries=2)
        assert chosen(page) == picked and page.drawn == sorted(ids.values())
        [result] = pages.results(page, ids["Best sellers"])
        assert sum(row["Units"] for row in result["data"]) == units

        # The page stores its selections, and puts their key in the address bar, after a pause.
        def rows_at_the_address():
            return chart_data(neighbour.client("alice"), ids["Best sellers"],
                              dashboard_id=pages.url).value["data"]

        wait_for("the page's rows", lambda: rows_at_the_address() == result["data"])
        assert "native_filters_key=" in pages.url
        with Daemon(write_config(tmp_path, site, superset={"url": None})) as alone:
            assert result["data"] == chart_data(alone.client("alice"), ids["Best sellers"],
                                                dashboard_id=pages.url).value["data"]

        pages.retitle("Sales review, edited")
    assert boards.row(board)["dashboard_title"] == "Sales review, edited"
    assert design(boards, board) == built


def test_superset_saves_it_where_it_judges_access(boards, deferring):
    answer = generate(deferring, **REQUEST, slug="through-the-api").value
    board = answer["dashboard"]["id"]
    assert (len(boards.charts(board)), boards.owners(board)) == (6, [ALICE])
    assert [one["name"] for one in boards.filters(board).values()] == ["Region", "Country", "City"]

    counts = "SELECT (SELECT count(*) FROM dashboards), (SELECT count(*) FROM slices)"
    before = boards.sql(counts)
    small = {"charts": REQUEST["tabs"][1]["charts"], "slug": "through-the-api"}
    assert len(generate(deferring, **small, dry_run=True).value["changes"]) == 3
    assert "created_chart_ids" not in generate(deferring, **small).error
    assert boards.sql(counts) == before
    # Superset did make both charts before it refused the slug.
    assert boards.sql("SELECT last_value FROM slices_id_seq") == [(boards.charts(board)[-1] + 2,)]
