"""An official client goes from a database's tables to a dashboard that Superset shows."""

from decimal import Decimal

import pytest

from support import tokens
from support.client import ToolResult
from support.official import call_officially
from support.pages import Pages
from support.sql_lab import unique

SQL = """SELECT o.region, p.category, count(*) AS orders, sum(o.quantity) AS units,
       sum(o.revenue) AS revenue
FROM orders o JOIN products p USING (category, product)
WHERE p.is_active AND o.region <> '' AND p.product NOT LIKE '100%'
GROUP BY 1, 2"""
UNITS = {"name": "units", "aggregate": "SUM", "label": "Units"}
AVERAGE = {"name": "average_order", "saved_metric": True}


def totals(rows):
    """By category, its units and the value of its average order."""
    def total(column, category):
        return sum(Decimal(str(row[column])) for row in rows if row["category"] == category)

    return {name: (int(total("units", name)), total("revenue", name) / total("orders", name))
            for name in {row["category"] for row in rows}}


def assert_shows(page, rows):
    assert page.errors == []
    owed, words = totals(rows), " ".join(page.text.split())
    assert len(owed) > 1
    assert f" {sum(units for units, _ in owed.values()):,} units sold" in words
    for category, (units, average) in owed.items():
        assert f"{category} {units:,} ${average:,.2f}" in words


@pytest.mark.only_in_full
def test_sql_becomes_a_dashboard_with_the_same_numbers(lab):
    # The client checks structured results against the tools' schemas.
    daemon = lab.serve(tools={"structured_output": "yes"})

    def call(tool, **request):
        seen = call_officially(client="sdk", url=daemon.url, token=tokens.mint(lab.analyst),
                               call={"name": tool, "arguments": {"request": request}})
        assert seen["errors"] == []
        return ToolResult.of(seen["result"]).value

    [database] = [one["id"] for one in call("list_databases", search="Warehouse", page_size=100)[
        "databases"] if one["database_name"] == "Warehouse"]
    place = {"database_id": database, "schema": "public"}
    assert {"orders", "products"} <= {one["name"] for one in call("list_tables", **place)["tables"]}
    assert "is_active" in [
        one["name"] for one in call("describe_table", **place, table_name="products")["columns"]]

    rows = call("execute_sql", **place, sql=SQL)["rows"]
    assert sorted((row["region"], row["category"], row["orders"], row["units"],
                   Decimal(str(row["revenue"]))) for row in rows) == sorted(
        lab.site.cluster.warehouse.sql(SQL))

    dataset = call("create_virtual_dataset", **place, sql=SQL, dataset_name=unique("sales"))["id"]
    call("create_dataset_metric", dataset_id=dataset, metric_name="average_order",
         expression="sum(revenue) / sum(orders)", verbose_name="Average order", d3format="$,.2f")
    charts = [call("generate_chart", dataset_id=dataset, chart_name=name, config=config,
                   save_chart=True)["chart"]["id"] for name, config in {
        "All categories": {"chart_type": "big_number", "metric": UNITS, "y_axis_format": ",d",
                           "subheader": "units sold"},
        "By category": {"chart_type": "table", "columns": ["category", UNITS, AVERAGE],
                        "column_config": {"Units": {"d3NumberFormat": ",d"}}}}.items()]
    board = call("generate_dashboard", dashboard_title="Active products", chart_ids=charts,
                 filters=[{"filter_type": "filter_select", "name": "Region",
                           "dataset_id": dataset, "column": "region"}])

    with Pages(lab.url, lab.analyst) as pages:
        assert_shows(pages.open(board["dashboard_url"], 2), rows)
        assert set(pages.choose("Region", "Africa")) == {row["region"] for row in rows}
        assert_shows(pages.after(lambda: pages.click("APPLY FILTERS"), 2, queries=2),
                     [row for row in rows if row["region"] == "Africa"])


def test_the_instructions_give_the_route_only_to_those_who_can_take_it(lab):
    def instructions(user):
        return lab.daemon.client(user).request("server/discover").result["instructions"]

    for tool in "execute_sql", "create_virtual_dataset":
        assert f"`{tool}`" in instructions(lab.analyst) and tool not in instructions("dana")
    # Claude Code drops the rest.
    assert len(instructions("admin")) <= 2048
