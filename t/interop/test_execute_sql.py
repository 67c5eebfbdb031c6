"""`execute_sql`, against the real Superset and warehouse."""

import json
import os
import re
from decimal import Decimal
from urllib.parse import urlsplit

import pytest

from bench.load import memory_mb
from support.client import encode_request
from support.facetd import FACETD, has_asan
from support.piped import Piped
from support.process import PATIENCE, wait_for
from support.relay import Relay
from support.sql_lab import WAREHOUSE, unique
from support.tokens import mint

# What the operations page tells a site to allow for a process.
PEAK_MB = 100


def execute(client, sql, database=WAREHOUSE, **more):
    return client.call("execute_sql", request={"database_id": database, "sql": sql, **more})


@pytest.fixture
def analyst(lab):
    return lab.daemon.client(lab.analyst)


class Sleeper:
    """A query that can be told from all others in the warehouse, and outlasts any wait."""

    def __init__(self, lab, seconds=2 * PATIENCE):
        self._warehouse = lab.site.cluster.warehouse
        self.sql = f"SELECT pg_sleep({seconds}) AS {unique('nap')}"

    def pids(self):
        return self._warehouse.sql("SELECT pid FROM pg_stat_activity WHERE state = 'active'"
                                   " AND starts_with(query, %s)", self.sql)


def test_it_is_offered_only_where_it_can_run(lab, analyst):
    assert "execute_sql" in analyst.tools()
    for other in (lab.daemon.client(lab.user("Alpha", "Auditor")),
                  lab.serve(superset={"hooks": "custom"}).client(lab.analyst)):
        assert "execute_sql" not in other.offered()
        assert execute(other, "SELECT 1").is_error


def test_numbers_stay_exact(analyst):
    sql = ("SELECT 12345678901234567890.123456789 AS d, 9007199254740993 AS i, '7' AS t,"
           " NULL AS n; -- the end")
    row = {"d": Decimal("12345678901234567890.123456789"), "i": 9007199254740993, "t": "7",
           "n": None}
    answer = json.loads(execute(analyst, sql).text, parse_float=Decimal)
    assert (answer["rows"], answer["row_count"], answer["truncated"]) == ([row], 1, False)
    assert [column["name"] for column in answer["columns"]] == list(row)
    answer = json.loads(execute(analyst, sql, compact=True).text, parse_float=Decimal)
    assert (answer["columns"], answer["rows"]) == (list(row), [list(row.values())])
    assert execute(analyst, "SELECT 1 WHERE false").value["rows"] == []


def test_errors_have_the_engines_words(analyst):
    error = json.loads(execute(analyst, "SELECT 1 FROM FROM t").text)
    assert (error["error_type"], error["position"]) == ("INVALID_SQL_ERROR", 15)
    assert 'syntax error at or near "FROM"' in error["error"]
    assert "LINE 1" in execute(analyst, "SELECT * FROM missing_table").error


def test_a_template_is_judged_as_rendered(lab, analyst):
    sql = "SELECT {{ n }} AS n, '{{ current_username() }}' AS u"
    assert execute(analyst, sql, template_params={"n": 3}).value["rows"] == [
        {"n": 3, "u": lab.analyst}]
    for text, kind in ("DROP TABLE t", "DML_NOT_ALLOWED"), ("SELECT {{ 1 }}", "INVALID_SQL"):
        refusal = execute(analyst, "{{ x }}", template_params={"x": text})
        assert refusal.error_type == f"{kind}_ERROR"


def rows(client, sql, **more):
    return execute(client, sql, compact=True, **more).value.get("rows", [])


def test_markup_is_plain_text_without_template_params(analyst):
    sql = "\ufeffSELECT '{#a#}', '{{{ 1 }}''{% x', ('{{1,2},{3,4}}'::int[])[2][1]"
    answer = execute(analyst, sql, compact=True).value
    assert answer["rows"] == [["{#a#}", "{{{ 1 }}'{% x", 3]]
    assert "plain text" in answer["template_warning"]
    assert rows(analyst, "SELECT '{{ 1 + 1 }}'", template_params={}) == [["2"]]
    assert rows(analyst, "SELECT '{{ x }}'", template_params={"x": "{{ 1 }}"}) == [["{{ 1 }}"]]
    assert json.loads(execute(analyst, "SELECT '{{' FROM FROM t").text)["position"] == 18
    refusal = execute(analyst, "SELECT $${#a#}$$").error
    assert "'{' || '{" in refusal and "send template_params" in refusal


def test_a_null_time_is_null(analyst):
    assert rows(analyst, "SELECT 'NaT', NULL::timestamptz, NULL::timestamp, NULL::interval"
                " UNION ALL SELECT 'y', now(), localtimestamp, '1 day'")[0] == [
        "NaT", None, None, None]


def test_values_that_superset_changes_are_named(analyst):
    answer = execute(analyst, """SELECT '{"k": null}'::jsonb j, '\\xff'::bytea b, 1.5::float8 ok,
        'infinity'::float8 f, 'NaN'::numeric n, 'infinity'::date d, interval '1 month' i,
        '1:00+02'::timetz t, current_date fine""").value
    assert [text.split(":")[0] for text in answer["value_warnings"]] == [
        f'"{name}"' for name in "jbfndit"]
    answer = execute(analyst, """SELECT '{"k": null}'::jsonb::text j, encode('\\xff', 'hex') b,
        'infinity'::float8::text f""").value
    assert answer["rows"] == [{"j": '{"k": null}', "b": "ff", "f": "Infinity"}]
    assert "value_warnings" not in answer


def test_every_form_of_limit_runs(analyst):
    sql = "SELECT g, -g AS g FROM generate_series(1, 3) g ORDER BY 1 DESC "
    for clause, count in {"LIMIT 0": 0, "FETCH FIRST 2 ROWS ONLY": 2, "LIMIT ALL": 3,
                          "LIMIT (2)": 2, "LIMIT 1+1; -- end": 2, "LIMIT /**/ 1": 1}.items():
        assert rows(analyst, sql + clause) == [[3, -3], [2, -2], [1, -1]][:count], clause
    assert execute(analyst, sql + "LIMIT ALL", limit=2).value["truncated"]
    assert "LINE 2" in execute(analyst, "SELECT *\nFROM missing_table LIMIT 0").error
    refusal = analyst.call("create_virtual_dataset", request={
        "database_id": WAREHOUSE, "dataset_name": unique("limited"),
        "sql": "SELECT 1 AS n FETCH FIRST 2 ROWS ONLY"})
    assert "appends a LIMIT of its own" in refusal.error


def test_marks_at_which_superset_splits_run_only_as_text(analyst):
    whole = "-- a; GO\nSELECT 'GO' AS a, ';' /* it's; */ AS b"
    assert execute(analyst, whole).value["rows"] == [{"a": "GO", "b": ";"}]
    hidden = "SELECT 1 /* /* */ ' */, '; --'\ndelete FROM orders"
    assert "might split it" in execute(analyst, hidden).error


def test_sql_from_a_file_is_stored_clean(lab, analyst):
    sql = "SELECT id FROM orders"
    saved = analyst.call("save_sql_query", request={
        "database_id": WAREHOUSE, "label": unique("file"), "sql": f"\ufeff{sql}"}).value
    assert lab.site.sql("SELECT sql FROM saved_query WHERE id = %s", saved["id"]) == [(sql,)]
    made = analyst.call("create_virtual_dataset", request={
        "database_id": WAREHOUSE, "dataset_name": unique("file"),
        "sql": f"\ufeff{sql}; -- end"}).value
    assert "comment at the end" in str(made["warnings"])
    analyst.call("create_dataset_metric", request={
        "dataset_id": made["id"], "metric_name": "top", "expression": "\ufeffmax(id)"}).value
    assert lab.site.sql("SELECT expression FROM sql_metrics WHERE table_id = %s"
                        " AND metric_name = 'top'", made["id"]) == [("max(id)",)]


def assert_modest_peak(daemon):
    """ASan keeps freed memory, and adds its own."""
    peak = memory_mb(daemon.server.pid, "VmHWM")
    assert has_asan() or peak < PEAK_MB


def test_a_cut_result_says_so(lab, analyst):
    million = "SELECT g, md5(g::text) FROM generate_series(1, 1000000) g"
    answer = execute(analyst, million, limit=5).value
    assert (answer["row_count"], answer["truncated"]) == (5, True)
    result = execute(analyst, million, limit=10000)
    assert result.value["truncated"] and len(result.text) <= 50000
    assert not execute(analyst, f"{million} LIMIT 5").value["truncated"]
    assert_modest_peak(lab.daemon)


def test_an_answer_over_the_limit_is_refused(lab, analyst):
    assert execute(analyst, "SELECT repeat('x', 17000000)").error_type == "RESULT_TOO_LARGE_ERROR"
    assert_modest_peak(lab.daemon)


def test_a_timeout_stops_the_query(lab, analyst):
    sleeper = Sleeper(lab)
    assert execute(analyst, sleeper.sql, timeout=1).error_type == "SQLLAB_TIMEOUT_ERROR"
    wait_for("the query to end", lambda: not sleeper.pids())


def start(client, sleeper):
    client.send(*encode_request("tools/call", {"name": "execute_sql", "arguments": {
        "request": {"database_id": WAREHOUSE, "sql": sleeper.sql}}}))
    wait_for("the query to begin", sleeper.pids)


def test_a_caller_who_leaves_stops_the_query(lab):
    sleeper, client = Sleeper(lab), lab.daemon.client_with(mint(lab.analyst))
    start(client, sleeper)
    client.close()
    wait_for("the query to end", lambda: not sleeper.pids())


def test_a_cancellation_stops_the_query(lab, tmp_path):
    sleeper = Sleeper(lab)
    command = [FACETD, "-c", lab.configure(), "stdio", "--user", lab.analyst]
    with Piped(command, tmp_path / "log", os.environ) as facetd:
        call = facetd.send("tools/call", {"name": "execute_sql", "arguments": {
            "request": {"database_id": WAREHOUSE, "sql": sleeper.sql}}})
        wait_for("the query to begin", sleeper.pids)
        facetd.cancel(call)
        wait_for("the query to end", lambda: not sleeper.pids())
        # A timeout would have ended it too.
        assert wait_for("the audit line", lambda: re.search(r"outcome\W+(\w+)", facetd.log)
                        )[1] == "cancelled"
        assert execute(facetd, "SELECT 1 AS n").value["rows"] == [{"n": 1}]


def test_a_lost_database_is_not_named(lab, analyst):
    sleeper = Sleeper(lab)
    start(analyst, sleeper)
    lab.site.cluster.warehouse.sql("SELECT pg_terminate_backend(%s)", *sleeper.pids()[0])
    assert "DATABASE_CONNECTION_ERROR" in analyst.receive().result["content"][0]["text"]


def test_a_lost_superset_is_told_to_stop(lab):
    sleeper = Sleeper(lab, seconds=1)
    with Relay(urlsplit(lab.url).port) as relay:
        client = lab.serve(superset={"url": f"http://127.0.0.1:{relay.port}"}).client(lab.analyst)
        start(client, sleeper)
        relay.cut()
        error = json.loads(client.receive().result["content"][0]["text"])
    assert error["error_type"] == "CONNECTION_LOST_ERROR"
    assert "no longer running" in error["error"]


def test_writing_needs_the_setting_the_scope_and_the_database(lab, analyst):
    table, database = unique("notes"), lab.database(allow_dml=True)
    warehouse, insert = lab.site.cluster.warehouse, f"INSERT INTO public.{table} VALUES (1)"
    daemon = lab.serve(tools={"sql_writes": "yes"})
    writer = daemon.client(lab.analyst)
    reader = daemon.client_with(mint(lab.analyst, scope="superset:read"))
    assert analyst.definitions()["execute_sql"]["annotations"]["readOnlyHint"]
    assert not writer.definitions()["execute_sql"]["annotations"]["readOnlyHint"]
    warehouse.sql(f"CREATE TABLE public.{table} (n int); GRANT ALL ON public.{table} TO PUBLIC")
    try:
        assert "only SQL that reads" in execute(analyst, insert, database).error
        assert "does not allow DML" in execute(writer, insert).error
        assert "never run" in execute(writer, f"TRUNCATE public.{table}", database).error
        assert execute(reader, "SELECT 1", database).value["row_count"] == 1
        assert reader.request("tools/call", name="execute_sql", arguments={
            "request": {"database_id": database, "sql": insert}}).status == 403
        assert execute(writer, insert, database, dry_run=True).value["dry_run"]
        assert execute(writer, insert, database).value["success"]
        assert warehouse.sql(f"TABLE public.{table}") == [(1,)]
    finally:
        warehouse.sql(f"DROP TABLE public.{table}")
