"""Emma, given SQL Lab and the database, gets no row outside her rules."""

import pytest

from support.sql_lab import WAREHOUSE, unique

HIDDEN = "North America"
REGIONS = "SELECT DISTINCT region FROM orders"
REFUSAL = "A row-level security rule limits what you may see"


@pytest.fixture(scope="module")
def emma(lab):
    """Alpha lets her make datasets."""
    with lab.given("emma", "sql_lab", "Warehouse Database", "Alpha"):
        yield lab.daemon.client("emma")


@pytest.fixture(scope="module")
def hers(lab):
    """A virtual dataset that Emma may edit, and that no rule names."""
    editors = [number for number, in lab.site.sql(
        "SELECT id FROM ab_user WHERE username IN ('emma', %s)", lab.analyst)]
    number = lab.daemon.client(lab.analyst).call("create_virtual_dataset", request={
        "database_id": WAREHOUSE, "dataset_name": unique("hers"),
        "sql": "SELECT 'none'::text AS region"}).value["id"]
    lab.site.sql("DELETE FROM sqlatable_user WHERE table_id = %s;"
                 "INSERT INTO sqlatable_user (table_id, user_id) SELECT %s, unnest(%s)",
                 number, number, editors)
    return number


def test_sql_lab_itself_would_give_her_the_hidden_rows(emma, browser):
    status, reply = browser.ask("emma", "POST", "sqllab/execute/", {
        "database_id": WAREHOUSE, "schema": "public", "sql": REGIONS})
    assert status == 200 and {"region": HIDDEN} in reply["data"]


def test_no_tool_gives_her_one(lab, emma, hers):
    def traces():
        return lab.site.sql(
            "SELECT (SELECT count(*) FROM query WHERE user_id = u.id),"
            " (SELECT count(*) FROM tables WHERE u.id IN (created_by_fk, changed_by_fk))"
            " FROM ab_user u WHERE username = 'emma'")

    before = traces()
    assert HIDDEN in lab.daemon.client(lab.analyst).call(
        "execute_sql", request={"database_id": WAREHOUSE, "sql": REGIONS}).text
    for tool, request in [
        *((tool, {"database_id": database, **more}) for database in (WAREHOUSE, lab.database())
          for tool, more in [
              ("execute_sql", {"sql": REGIONS}),
              ("create_virtual_dataset", {"sql": REGIONS, "dataset_name": unique("mine")}),
              ("create_dataset", {"schema": "public", "table_name": "orders"})]),
        ("update_dataset", {"dataset_id": hers, "sql": REGIONS}),
        ("create_dataset_metric", {"dataset_id": hers, "metric_name": "m",
                                   "expression": "max((SELECT max(region) FROM orders))"}),
        ("create_dataset_column", {"dataset_id": hers, "column_name": "c",
                                   "expression": "(SELECT max(region) FROM orders)"}),
    ]:
        for dry_run in False, True:
            text = emma.call(tool, request={**request, "dry_run": dry_run}).error
            assert REFUSAL in text and HIDDEN not in text and "Asia" not in text, (tool, text)
    assert traces() == before


def test_she_still_sees_a_tables_columns_and_her_own_rows(emma):
    described = emma.call("describe_table", request={
        "database_id": WAREHOUSE, "schema": "public", "table_name": "orders"})
    assert not described.is_error and "region" in described.text and HIDDEN not in described.text
    rows = emma.call("query_dataset", request={"dataset_id": 1, "columns": ["region"],
                                               "metrics": ["count"]})
    assert "Asia Pacific" in rows.text and HIDDEN not in rows.text
