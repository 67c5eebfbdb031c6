"""Undoing the changes of a dataset that only Superset can save."""

from support.sql_lab import WAREHOUSE, unique

SQL = "SELECT region, count(*) AS n FROM orders GROUP BY region"


def call(lab, tool, **request):
    return lab.daemon.client(lab.analyst).call(tool, request=request)


def undo(lab, done):
    return call(lab, "undo_change", change_id=done["change_id"])


def stored(lab, number):
    return lab.site.sql(
        "SELECT table_name, sql, perm, ARRAY(SELECT ROW(column_name, type, uuid)::text"
        " FROM table_columns WHERE table_id = t.id ORDER BY 1) FROM tables t WHERE id = %s", number)


def create(lab):
    return call(lab, "create_virtual_dataset", database_id=WAREHOUSE, sql=SQL,
                dataset_name=unique("regions"),
                metrics=[{"metric_name": "total", "expression": "SUM(n)"}]).value


def test_sql_a_name_and_the_columns_return(lab):
    number = create(lab)["id"]
    before = stored(lab, number)
    done = call(lab, "update_dataset", dataset_id=number, table_name=unique("channels"),
                sql="SELECT channel, count(*) AS n FROM orders GROUP BY channel").value
    after = stored(lab, number)
    assert "channel" in after[0][3][0]
    undone = undo(lab, done).value
    assert stored(lab, number) == before
    undo(lab, undone).value
    assert stored(lab, number) == after


def test_a_creation_is_undone_and_superset_opens_what_returns(lab, browser):
    made = create(lab)
    number, before = made["id"], stored(lab, made["id"])
    later = call(lab, "create_dataset_metric", dataset_id=number, metric_name="most",
                 expression="MAX(n)").value
    assert "metrics[most]: it has been changed since" in undo(lab, made).error
    undo(lab, later).value
    undone = undo(lab, made).value
    assert browser.ask(lab.analyst, "GET", f"dataset/{number}")[0] == 404
    undo(lab, undone).value
    status, found = browser.ask(lab.analyst, "GET", f"dataset/{number}")
    assert status == 200 and stored(lab, number) == before
    assert "total" in [metric["metric_name"] for metric in found["result"]["metrics"]]
    assert browser.ask(lab.analyst, "DELETE", f"dataset/{number}")[0] == 200
    assert lab.site.sql("SELECT FROM ab_view_menu WHERE name = %s", before[0][2]) == []
