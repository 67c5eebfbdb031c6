"""create_dataset, create_virtual_dataset and update_dataset, against the real Superset."""

import json

import pytest
from support.sql_lab import WAREHOUSE, unique

SQL = "SELECT 'north'::text AS region, 5 AS amount, DATE '2024-01-02' AS day"
REVENUE = {"metric_name": "revenue", "expression": "SUM(amount)", "d3format": ",.2f"}
AREA = {"column_name": "area", "expression": "upper(region)"}


@pytest.fixture(scope="module")
def analyst(lab):
    return lab.daemon.client(lab.analyst)


def make(client, name=None, **more):
    return client.call("create_virtual_dataset", request={
        "database_id": WAREHOUSE, "schema": "public", "dataset_name": name or unique("made"),
        "sql": SQL, **more})


def update(client, dataset, **fields):
    return client.call("update_dataset", request={"dataset_id": dataset, **fields})


def traces(lab, name):
    return (lab.site.sql("SELECT id FROM tables WHERE table_name = %s", name)
            + lab.site.sql("SELECT id FROM facetd.history WHERE object_name = %s", name)
            + lab.site.sql("SELECT id FROM ab_view_menu WHERE strpos(name, %s) > 0", name))


def columns(lab, dataset):
    return {name for name, in lab.site.sql(
        "SELECT column_name FROM table_columns WHERE table_id = %s", dataset)}


def chart(lab, dataset, **params):
    [(number,)] = lab.site.sql(
        "INSERT INTO slices (slice_name, viz_type, datasource_type, datasource_id, params, uuid)"
        " VALUES (%s, 'table', 'table', %s, %s, gen_random_uuid()) RETURNING id",
        unique("chart"), dataset, json.dumps(params))
    return number


def test_a_virtual_dataset_is_made_whole_as_one_change(lab, analyst):
    name = unique("made")
    parts = {"metrics": [REVENUE, {"metric_name": "count", "expression": "COUNT(*) * 2"}],
             "calculated_columns": [AREA], "description": "Some orders"}
    trial = make(analyst, name, dry_run=True, **parts).value
    assert (trial["id"], trial["change_id"]) == (None, None) and not traces(lab, name)
    assert trial["columns"] == ["region", "amount", "day", "area"]

    made = make(analyst, name, **parts).value
    assert sorted(made["columns"]) == sorted(trial["columns"])
    assert made["changes"] == [
        {"path": "dataset", "old": None, "new": {"id": made["id"], "name": name}}]
    [(before, after)] = lab.site.sql(
        "SELECT old_image, new_image FROM facetd.history WHERE change_id = %s", made["change_id"])
    assert before is None and after["description"] == "Some orders"
    rows = analyst.call("query_dataset", request={
        "dataset_id": made["id"], "columns": ["area"], "metrics": ["revenue", "count"]}).value
    assert rows["data"] == [{"area": "NORTH", "revenue": 5, "count": 2}]
    assert f"Dataset {made['id']}," in make(analyst, name, dry_run=True).error

    analyst.call("undo_change", request={"change_id": made["change_id"]}).value
    assert not lab.site.sql("SELECT 1 FROM tables WHERE id = %s", made["id"])


@pytest.mark.parametrize("fields, cause", [
    ({"sql": "SELECT missing FROM orders"}, 'column "missing"'),
    ({"sql": SQL + " WHERE false"}, "gives no rows"),
    ({"sql": "SELECT FROM WHERE"}, "syntax error"),
    ({"sql": "DELETE FROM orders"}, "only reads"),
    ({"sql": "SELECT 1; SELECT 2"}, "only reads"),
    ({"sql": "EXPLAIN SELECT 1"}, "sub-query"),
    ({"sql": "SELECT 1 AS a, 2 AS a"}, "more than one column"),
    ({"sql": " "}, "must not be empty"),
    ({"metrics": [REVENUE, {"metric_name": "m", "expression": "amount"}]}, "must aggregate"),
    ({"metrics": [REVENUE, REVENUE]}, "more than one metric"),
    ({"metrics": [{"metric_name": "m"}]}, "expression"),
    ({"calculated_columns": [{**AREA, "column_name": "region"}]}, "more than one column"),
    ({"calculated_columns": [{**AREA, "python_date_format": "%Y' OR '"}]}, "ISO 8601"),
])
def test_a_failure_leaves_nothing_behind(lab, analyst, fields, cause):
    name = unique("failed")
    assert cause in make(analyst, name, **fields).error.replace('\\"', '"')
    assert not traces(lab, name)


def test_without_sql_lab_superset_tries_the_sql(lab):
    client, name = lab.daemon.client(lab.user("Alpha", "Auditor")), unique("plain")
    assert "was not run" in make(client, name, dry_run=True).value["warnings"][0]
    assert "SQL fails" in make(client, name, sql="SELECT missing FROM orders").error
    assert "gives no rows" in make(client, name, sql=SQL + " WHERE false").error
    assert not lab.site.sql("SELECT 1 FROM tables WHERE table_name = %s", name)
    assert sorted(make(client, name).value["columns"]) == ["amount", "day", "region"]


@pytest.mark.parametrize("roles, is_exposed, sql, cause", [
    ([], True, SQL, "may not use SQL Lab"),
    (["sql_lab"], False, SQL, "does not offer this database"),
    (["sql_lab"], True, SQL, "gives no rows"),
    (["sql_lab"], True, "SELECT {{ 1 }} AS region", "template")])
def test_sql_without_rows_never_costs_the_columns(lab, roles, is_exposed, sql, cause):
    client = lab.daemon.client(lab.user("Alpha", "Auditor", *roles))
    database = WAREHOUSE if is_exposed else lab.database(expose_in_sqllab=False)
    dataset, empty = make(client, database_id=database).value["id"], sql + " WHERE false"
    for more in {}, {"dry_run": True}:
        assert cause in update(client, dataset, sql=empty, **more).error
    if cause != "gives no rows":
        assert cause in update(client, dataset, sql=empty, sync_columns=False).error
    assert lab.site.sql("SELECT sql FROM tables WHERE id = %s", dataset) == [(SQL,)]

    lab.site.sql("UPDATE tables SET sql = %s WHERE id = %s", empty, dataset)
    assert cause in update(client, dataset, sync_columns=True).error
    assert update(client, dataset, table_name=unique("renamed"), sql=empty).value["change_id"]
    assert columns(lab, dataset) == {"region", "amount", "day"}


def test_new_sql_names_what_it_breaks_and_can_be_undone(lab, analyst):
    dataset = make(analyst, metrics=[REVENUE], calculated_columns=[AREA]).value["id"]
    lab.site.sql("UPDATE tables SET always_filter_main_dttm = true WHERE id = %s", dataset)
    broken = [chart(lab, dataset, groupby=["amount"]), chart(lab, dataset, metrics=["revenue"])]
    chart(lab, dataset, groupby=["area"], metrics=["count"])
    sql = SQL.replace("amount", "price")

    assert "missing" in update(analyst, dataset, sql="SELECT missing FROM orders").error
    assert "gives no rows" in update(analyst, dataset, sql=sql + " WHERE false").error
    for dry_run in (True, False):
        assert "amount" in columns(lab, dataset)
        done = update(analyst, dataset, sql=sql, dry_run=dry_run).value
        assert (done["added_columns"], done["removed_columns"]) == (["price"], ["amount"])
        assert sorted(one["id"] for one in done["affected_charts"]) == broken
        assert '"revenue"' in done["warnings"][0]
    assert columns(lab, dataset) == {"region", "price", "day", "area"}

    analyst.call("undo_change", request={"change_id": done["change_id"]}).value
    assert columns(lab, dataset) == {"region", "amount", "day", "area"}
    assert lab.site.sql("SELECT sql, always_filter_main_dttm FROM tables WHERE id = %s",
                        dataset) == [(SQL, True)]


def test_a_sync_keeps_what_was_set(lab, analyst):
    dataset = make(analyst).value["id"]
    lab.site.sql("UPDATE table_columns SET groupby = column_name <> 'amount', filterable ="
                 " column_name <> 'region' WHERE table_id = %s", dataset)
    lab.site.sql("UPDATE tables SET main_dttm_col = NULL WHERE id = %s", dataset)
    lab.site.sql("DELETE FROM sql_metrics WHERE table_id = %s", dataset)

    def settings():
        return lab.site.sql(
            "SELECT column_name, groupby, filterable, main_dttm_col, (SELECT count(*) FROM"
            " sql_metrics WHERE table_id = t.id) FROM tables t JOIN table_columns"
            " ON table_id = t.id WHERE t.id = %s AND column_name <> 'more' ORDER BY 1", dataset)

    before = settings()
    assert update(analyst, dataset, sql=SQL + ", 1 AS more").value["added_columns"] == ["more"]
    assert settings() == before


def test_a_sync_never_overwrites_a_calculated_column(lab, analyst):
    dataset = make(analyst, calculated_columns=[AREA]).value["id"]
    for dry_run in (True, False):
        refused = update(analyst, dataset, sql=SQL + ", 'x'::text AS area", dry_run=dry_run)
        assert "would overwrite the calculated column" in refused.error
    assert lab.site.sql("SELECT sql, expression FROM tables t JOIN table_columns ON table_id = t.id"
                        " WHERE t.id = %s AND column_name = 'area'", dataset
                        ) == [(SQL, AREA["expression"])]


def test_another_kind_of_type_affects_a_columns_users(lab, analyst):
    dataset = make(analyst, metrics=[REVENUE]).value["id"]
    users = [chart(lab, dataset, groupby=["amount"]), chart(lab, dataset, metrics=["revenue"])]
    chart(lab, dataset, groupby=["region"])
    wider = update(analyst, dataset, sql=SQL.replace("5", "5.5"), dry_run=True).value
    assert wider["affected_charts"] == []
    for dry_run in (True, False):
        done = update(analyst, dataset, sql=SQL.replace("5", "5::text"), dry_run=dry_run).value
        assert sorted(one["id"] for one in done["affected_charts"]) == users
        assert '"amount" changes from' in done["warnings"][0] and done["removed_columns"] == []


def test_a_new_main_time_column_must_hold_times(analyst):
    dataset = make(analyst).value["id"]
    more = {"sql": SQL + ", now() AS at, 'x'::text AS word", "dry_run": True}
    assert "must be a time column" in update(analyst, dataset, main_dttm_col="word", **more).error
    assert update(analyst, dataset, main_dttm_col="at", **more).value["changes"]


def test_a_tables_sync_is_judged_as_a_querys_is(lab, analyst):
    table, warehouse = unique("grown"), lab.site.cluster.warehouse
    warehouse.sql(f"CREATE TABLE {table} (a int, b int[], c jsonb, d interval, e timestamptz,"
                  f" f float8, g varchar(3), h uuid); GRANT SELECT ON {table} TO warehouse_reader")
    request = {"database_id": WAREHOUSE, "table_name": table}
    assert "Send schema" in analyst.call("create_dataset", request=request).error
    made = analyst.call("create_dataset", request={**request, "schema": "public"}).value
    assert "need no further grant" in made["warnings"][0]
    dataset = made["id"]
    analyst.call("create_dataset_column", request={
        "dataset_id": dataset, "column_name": "z", "expression": "upper(g)"}).value

    warehouse.sql(f"ALTER TABLE {table} ALTER a TYPE text")
    [warning] = update(analyst, dataset, sync_columns=True, dry_run=True).value["warnings"]
    assert '"a" changes from INTEGER to TEXT' in warning
    warehouse.sql(f"ALTER TABLE {table} ADD z int")
    assert "would overwrite" in update(analyst, dataset, sync_columns=True).error
    warehouse.sql(f"DROP TABLE {table}")


def test_a_table_gets_one_dataset_which_can_move_to_another(lab, analyst):
    old, new = unique("old"), unique("new")
    lab.site.cluster.warehouse.sql(
        f"CREATE TABLE {old} (a int, b int); CREATE TABLE {new} (a int, c int);"
        f"GRANT SELECT ON {old}, {new} TO warehouse_reader")
    request = {"database_id": WAREHOUSE, "schema": "public", "table_name": f" {old} "}

    def create(**more):
        return analyst.call("create_dataset", request={**request, **more})

    assert "table was not found" in create(table_name=unique("none")).error
    assert "Owners are invalid" in create(editors=[10**8]).error
    assert create(dry_run=True).value["id"] is None and not traces(lab, old)
    made = create().value
    assert sorted(column["column_name"] for column in made["columns"]) == ["a", "b"]
    assert made["change_id"] and create().error_type == "DatasetExists"

    dataset = made["id"]
    user = chart(lab, dataset, groupby=["b"])
    assert "has no SQL" in update(analyst, dataset, sql=SQL).error
    assert update(analyst, dataset, table_name="orders").error_type == "DatasetExists"
    moved = update(analyst, dataset, table_name=new).value
    assert [one["id"] for one in moved["affected_charts"]] == [user]
    assert "still lists" in moved["warnings"][0] and columns(lab, dataset) == {"a", "b"}
    assert update(analyst, dataset, sync_columns=True).value["added_columns"] == ["c"]
    assert columns(lab, dataset) == {"a", "c"}
    lab.site.cluster.warehouse.sql(f"DROP TABLE {old}, {new}")


def test_a_user_whom_a_rule_binds_cannot_choose_the_rows(lab, analyst):
    name = lab.user("Alpha", "sql_lab")
    bound, dataset = lab.daemon.client(name), make(analyst).value["id"]
    lab.site.sql("INSERT INTO sqlatable_user (table_id, user_id)"
                 " SELECT %s, id FROM ab_user WHERE username = %s", dataset, name)
    for refused in (make(bound, dry_run=True), update(bound, dataset, sql="SELECT * FROM orders"),
                    update(bound, dataset, table_name=unique("other")),
                    bound.call("create_dataset", request={
                        "database_id": WAREHOUSE, "table_name": "orders"})):
        assert "row-level security" in refused.error
    assert update(bound, dataset, description="Allowed").value["change_id"]
