"""Deleting and restoring datasets, and undoing their changes.

Devon and Alice own each dataset.  A row rule binds Alice elsewhere in its database, and none Devon.
"""

import json
import uuid
from contextlib import ExitStack

import pytest

from support.boards import ALICE, DANA, DEVON, select
from test_deleting import SCHEMAS, for_good, on, start

ALPHA, ORDERS_READER = 3, 6
TABLES = ("tables table_columns sql_metrics sqlatable_user sqlatable_editors tagged_object slices"
          " ab_view_menu ab_permission_view ab_permission_view_role rls_filter_tables")


@pytest.fixture(scope="module")
def sites(cluster, tmp_path_factory):
    with ExitStack() as stack:
        made = {schema: start(stack, cluster, tmp_path_factory.mktemp("facetd"), schema)
                for schema in SCHEMAS}
        for one in made.values():
            add(one, "ab_user_role", user_id=DEVON, role_id=ALPHA)
        yield made


@pytest.fixture
def site(request, sites):
    return sites[request.param]


def add(site, table, **values):
    """For the tables whose ID has no default."""
    return site.one(f"INSERT INTO {table} (id, {', '.join(values)}) VALUES"
                    f" ((SELECT max(id) + 1 FROM {table}){', %s' * len(values)}) RETURNING id",
                    *values.values())


def dataset(site):
    """With a row in each table that can have one.  Dana's role has its permission."""
    name = uuid.uuid4().hex
    number = site.one("INSERT INTO tables (table_name, database_id, uuid, sql, extra)"
                      " VALUES (%s, 1, gen_random_uuid(), 'SELECT 1 AS n', '{ \"a\" : 1.50 }')"
                      " RETURNING id", name)
    perm = f"[warehouse].[{name}](id:{number})"
    site.sql("UPDATE tables SET perm = %s WHERE id = %s", perm, number)
    verb = site.one("SELECT id FROM ab_permission WHERE name = 'datasource_access'")
    view = add(site, "ab_permission_view", permission_id=verb,
               view_menu_id=add(site, "ab_view_menu", name=perm))
    add(site, "ab_permission_view_role", permission_view_id=view, role_id=ORDERS_READER)
    site.sql("INSERT INTO table_columns (table_id, column_name, type, expression, uuid,"
             " created_by_fk) VALUES (%s, 'n', 'INTEGER', NULL, gen_random_uuid(), 1),"
             " (%s, 'twice', 'INTEGER', 'n * 2', gen_random_uuid(), 1)", number, number)
    site.sql("INSERT INTO sql_metrics (table_id, metric_name, expression, currency, uuid)"
             " VALUES (%s, 'total', 'SUM(n)', '{\"symbol\": \"EUR\"}', gen_random_uuid())", number)
    site.sql("INSERT INTO sqlatable_editors (table_id, subject_id)"
             " SELECT %s, id FROM subjects WHERE user_id = ANY (%s)" if site.subjects else
             "INSERT INTO sqlatable_user (table_id, user_id) SELECT %s, unnest(%s)",
             number, [ALICE, DEVON])
    site.sql("INSERT INTO tagged_object (tag_id, object_id, object_type)"
             " VALUES (%s, %s, 'dataset')", site.new_tag()[0], number)
    return number


def rows(site):
    tables = site.sql("SELECT name FROM unnest(%s) AS name WHERE to_regclass(name) IS NOT NULL",
                      TABLES.split())
    return {name: site.sql(f"SELECT to_jsonb(x)::text FROM {name} x ORDER BY 1")
            for name, in tables}


def values(site, number):
    """Its fields and parts, without who changed them when."""
    return [site.sql("SELECT to_jsonb(x) - '{created_on,changed_on,created_by_fk,changed_by_fk}'"
                     f"::text[] FROM {table} x WHERE {key} = %s ORDER BY id", number)
            for table, key in [("tables", "id"), ("table_columns", "table_id"),
                               ("sql_metrics", "table_id")]]


def call(site, tool, user="devon", **request):
    return site.daemon.client(user).call(tool, request=request)


def change(site, tool, number, user="devon", **request):
    return call(site, tool, user, dataset_id=number, **request).value["change_id"]


def refusal(site, tool, user="devon", **request):
    before = rows(site)
    result = call(site, tool, user, **request)
    assert result.is_error and rows(site) == before
    body = json.loads(result.text)
    return f"{body['error_type']}: {body['error']}"


def delete(site, number, user="devon", **more):
    return call(site, "delete_dataset", user, identifier=number, **more).value


def restore(site, number, user="devon", **more):
    return call(site, "restore_dataset", user, identifier=number, **more).value


def is_shown(site, number, user="dana"):
    return not call(site, "get_dataset_info", user, identifier=number).is_error


def ruled(site, number, rule=1):
    return add(site, "rls_filter_tables", table_id=number, rls_filter_id=rule)


@for_good
def test_every_row_goes_and_comes_back(site):
    number = dataset(site)
    key = str(site.one("SELECT uuid FROM tables WHERE id = %s", number))
    before = rows(site)
    assert delete(site, number, dry_run=True)["changes"] and rows(site) == before

    done = delete(site, key)
    assert (done["deleted_id"], done["soft_deleted"], done["warnings"]) == (number, False, [])
    gone = rows(site)
    assert {name for name in before if gone[name] != before[name]} == {
        "tables", "table_columns", "sql_metrics", "tagged_object",
        "sqlatable_editors" if site.subjects else "sqlatable_user"}
    assert restore(site, key, dry_run=True)["changes"] and rows(site) == gone

    back = restore(site, key)
    assert back["warnings"] == [] and rows(site) == before and is_shown(site, number, "devon")
    again = call(site, "undo_change", change_id=back["change_id"]).value
    assert rows(site) == gone
    call(site, "undo_change", change_id=again["change_id"]).value
    assert rows(site) == before


@on("trash")
def test_the_trash_keeps_the_row_rules(site):
    number = dataset(site)
    ruled(site, number, rule=5)
    before, links = values(site, number), rows(site)["rls_filter_tables"]
    assert "would lift it" in refusal(site, "delete_dataset", "alice", identifier=number)
    done = delete(site, number)
    assert done["soft_deleted"] and not is_shown(site, number)
    assert rows(site)["rls_filter_tables"] == links
    call(site, "undo_change", change_id=done["change_id"]).value
    assert values(site, number) == before and is_shown(site, number)


@on("4.1")
def test_a_dataset_with_row_rules_is_not_deleted_for_good(site):
    ruled(site, number := dataset(site))
    assert "take it off those rules" in refusal(site, "delete_dataset", "admin", identifier=number)


@on("4.1")
def test_a_dashboard_is_not_opened_to_everyone(site):
    board = site.board(site.chart(number := dataset(site)))
    assert "only dataset of 1 dashboard" in refusal(site, "delete_dataset", identifier=number)
    site.sql("INSERT INTO dashboard_slices (dashboard_id, slice_id) VALUES (%s, 1)", board)
    assert delete(site, number)["affected_dashboard_count"] == 1


@on("4.1", "subjects")
def test_a_deletion_names_only_what_the_caller_may_see(site):
    number = dataset(site)
    chart = site.chart(number, DEVON)
    settings = json.dumps({"native_filter_configuration": [
        select("N", "n", number), select("Other", "n", number * 10)]})
    own = site.new(DEVON, json_metadata=settings)
    site.new(DANA, json_metadata=settings, published=False, dashboard_title="Private")
    done = delete(site, number, dry_run=True)
    assert [one["id"] for one in done["affected_charts"]] == [chart]
    assert done["affected_filters"] == [{"dashboard_id": own, "dashboard_title": "Before",
                                         "filter_id": "NATIVE_FILTER-N", "name": "N"}]
    assert (done["affected_chart_count"], done["affected_dashboard_count"]) == (1, 1)
    assert done["warnings"] == ["1 chart(s) and 2 dashboard filter(s) use the dataset, and do not"
                                " work without it. 1 of them are not listed."]


@on("4.1")
def test_only_an_editor_deletes_and_only_an_unbound_one_restores(site):
    number = dataset(site)
    site.sql("DELETE FROM sqlatable_user WHERE table_id = %s AND user_id = %s", number, DEVON)
    assert refusal(site, "delete_dataset", identifier=number).startswith("Forbidden")
    assert "cannot restore" in delete(site, number, "alice")["warnings"][0]
    assert refusal(site, "restore_dataset", identifier=number).startswith("NotFound")
    assert "row-level security rule" in refusal(site, "restore_dataset", "alice", identifier=number)
    assert restore(site, number, "admin")["restored_id"] == number


@on("6.1")
def test_a_grant_returns_unless_it_was_revoked_meanwhile(site):
    delete(site, number := dataset(site))
    restore(site, number)
    assert is_shown(site, number)
    delete(site, number)
    site.sql("DELETE FROM ab_permission_view_role"
             " WHERE id = (SELECT max(id) FROM ab_permission_view_role)")
    restore(site, number)
    assert is_shown(site, number, "devon") and not is_shown(site, number)


@on("4.1", "subjects")
@pytest.mark.parametrize("edit", [
    "UPDATE row_level_security_filters SET clause = clause || ' ' WHERE id = 2",
    "UPDATE rls_filter_tables SET table_id = 5 WHERE id = 7"],
    ids=["clause", "dataset"])
def test_after_a_change_of_row_rules_only_an_admin_restores(site, edit):
    delete(site, number := dataset(site))
    site.sql(edit)
    assert "Ask an admin" in refusal(site, "restore_dataset", identifier=number)
    assert "check whether" in restore(site, number, "admin")["warnings"][0]


@on("4.1", "trash")
def test_a_name_that_was_taken_is_refused(site):
    number, other = dataset(site), dataset(site)
    name = delete(site, number)["deleted_name"]
    site.sql("UPDATE tables SET table_name = %s WHERE id = %s", name, other)
    assert "has its name" in refusal(site, "restore_dataset", identifier=number)


@on("4.1")
def test_it_does_not_return_without_its_permission(site):
    delete(site, number := dataset(site))
    site.sql("UPDATE dbs SET database_name = database_name || '2' WHERE id = 1")
    try:
        assert "renamed" in refusal(site, "restore_dataset", "admin", identifier=number)
    finally:
        site.sql("UPDATE dbs SET database_name = left(database_name, -1) WHERE id = 1")
    site.sql("DELETE FROM ab_permission_view WHERE id = (SELECT max(id) FROM ab_permission_view)")
    assert "permission has been deleted" in refusal(site, "restore_dataset", identifier=number)


@on("4.1")
def test_a_chart_that_returned_first_gets_its_permission(site):
    chart = site.chart(number := dataset(site))
    site.call("delete_chart", chart).value
    delete(site, number)
    site.restore("chart", chart)
    restore(site, number)
    assert site.call("get_chart_info", chart, "dana").value["id"] == chart


EDITS = {
    "fields": ("update_dataset", {"description": "New", "cache_timeout": 5}),
    "new metric": ("create_dataset_metric", {"metric_name": "most", "expression": "MAX(n)"}),
    "metric": ("update_dataset_metric", {"metric": "total", "metric_name": "sum",
                                         "expression": "SUM(n) + 1", "currency": None}),
    "no metric": ("delete_dataset_metric", {"metric": "total"}),
    "new column": ("create_dataset_column", {"column_name": "more", "expression": "n + 1"}),
    "column": ("update_dataset_column", {"column": "twice", "expression": "n + n"}),
    "no column": ("delete_dataset_column", {"column": "twice"}),
}


def edit(site, number, name, user="devon"):
    tool, request = EDITS[name]
    return change(site, tool, number, user, **request)


@on("4.1", "6.1")
@pytest.mark.parametrize("name", EDITS)
def test_an_edit_is_undone_and_redone(site, name):
    before = values(site, number := dataset(site))
    made = edit(site, number, name)
    after = values(site, number)
    assert call(site, "undo_change", change_id=made, dry_run=True).value["changes"]
    assert values(site, number) == after != before
    undone = call(site, "undo_change", change_id=made).value["change_id"]
    assert values(site, number) == before
    call(site, "undo_change", change_id=undone).value
    assert values(site, number) == after


@on("4.1")
def test_later_edits_stay_or_conflict(site):
    number = dataset(site)
    first = edit(site, number, "metric")
    change(site, "update_dataset_metric", number, metric="sum", verbose_name="Later")
    taken = change(site, "create_dataset_metric", number, metric_name="total", expression="MIN(n)")
    assert "metrics[total]: another has taken" in refusal(site, "undo_change", change_id=first)
    call(site, "undo_change", change_id=taken).value
    later = change(site, "update_dataset_metric", number, metric="sum", expression="AVG(n)")
    assert "metrics[sum].expression: it has been" in refusal(site, "undo_change", change_id=first)
    for one in later, first:
        call(site, "undo_change", change_id=one).value
    assert site.sql("SELECT metric_name, expression, verbose_name FROM sql_metrics"
                    " WHERE table_id = %s", number) == [("total", "SUM(n)", "Later")]


@on("4.1")
def test_an_undo_leaves_the_time_column(site):
    made = edit(site, number := dataset(site), "new column")
    site.sql("UPDATE tables SET main_dttm_col = 'more' WHERE id = %s", number)
    assert "main_dttm_col" in refusal(site, "undo_change", change_id=made)


@on("4.1")
def test_an_undo_names_the_charts_that_it_breaks(site):
    made = edit(site, number := dataset(site), "new metric")
    chart, _ = site.chart(number), site.chart(number)
    site.sql("UPDATE slices SET params = '{\"metric\": \"most\"}' WHERE id = %s", chart)
    done = call(site, "undo_change", change_id=made).value
    assert [one["id"] for one in done["affected_charts"]] == [chart] and done["warnings"]


@on("4.1")
def test_an_undo_is_judged_by_the_callers_row_rules(site):
    number = dataset(site)
    plain, defining = edit(site, number, "fields"), edit(site, number, "no metric")
    assert refusal(site, "undo_change", "alice", change_id=defining).startswith("UndoRefused")
    call(site, "undo_change", "alice", change_id=plain).value
    site.sql("UPDATE facetd.history SET old_image = '{\"sql\": \"TABLE orders\"}',"
             " new_image = '{\"sql\": \"SELECT 1 AS n\"}' WHERE change_id = %s", defining)
    assert "sql: A row-level security" in refusal(site, "undo_change", "alice", change_id=defining)


@on("4.1")
def test_a_subquery_returns_only_for_a_reader_of_the_whole_database(site):
    number = dataset(site)
    site.sql("UPDATE tables SET sql = NULL WHERE id = %s;"
             "UPDATE table_columns SET expression = '(SELECT max(region) FROM orders)'"
             " WHERE table_id = %s AND column_name = 'twice'", number, number)
    reading, plain = edit(site, number, "no column"), edit(site, number, "no metric")
    assert "UndoRefused" in refusal(site, "undo_change", "alice", change_id=reading)
    call(site, "undo_change", "alice", change_id=plain).value
    call(site, "undo_change", change_id=reading).value


@on("4.1")
def test_the_history_shows_sql_only_to_its_author(site):
    edit(site, number := dataset(site), "metric")
    edit(site, number, "new column")

    def listed(user):
        history = call(site, "list_changes", user, object_type="dataset", identifier=number)
        return {one["path"]: one["new"] for entry in history.value["history"]
                for one in entry["changes"]}

    own = listed("devon")
    assert own.pop("columns[more]")["expression"] == "n + 1"
    assert own == {"metrics[sum].metric_name": "sum", "metrics[sum].expression": "SUM(n) + 1",
                   "metrics[sum].currency": None}
    assert listed("alice") == own | dict.fromkeys(["columns[more]", "metrics[sum].expression"],
                                                  "(not shown)")
    assert call(site, "list_changes", "dana", object_type="dataset", identifier=number).is_error
