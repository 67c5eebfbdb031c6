"""The tools for a dataset's metrics and calculated columns, on every schema."""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from support.boards import ALICE, DEVON, Boards, select
from support.facetd import Daemon, write_config
from support.process import wait_for
from support.releases import add_subjects
from support.stand_in import Answer, StandIn
from support.stored_tokens import migrate

TABLES = {"metric": "sql_metrics", "column": "table_columns"}
SOUND = {"metric": "SUM(revenue) / 2", "column": "quantity * 2"}
both_kinds = pytest.mark.parametrize("kind", TABLES)
everywhere = pytest.mark.parametrize("site", ["4.1", "6.1", "next"], indirect=True)
on_both_routes = pytest.mark.parametrize("site", ["4.1", "next"], indirect=True)


class Site(Boards):
    """`dataset` is this test's own copy of the orders, which Alice and Devon own."""

    def start_test(self):
        [(self.dataset,)] = self.sql(
            "INSERT INTO tables (uuid, table_name, schema, database_id, perm, main_dttm_col, sql,"
            " changed_on) VALUES (gen_random_uuid(), %s, 'public', 1, 'own', 'order_date',"
            " 'SELECT * FROM orders', '2020-01-01') RETURNING id", uuid.uuid4().hex)
        for table, fields in (("sql_metrics", "metric_name, expression"),
                              ("table_columns", "column_name, expression, type, is_dttm")):
            self.sql(f"INSERT INTO {table} (table_id, uuid, {fields}) SELECT %s,"
                     f" gen_random_uuid(), {fields} FROM {table} WHERE table_id = 1", self.dataset)
        self.sql("INSERT INTO sqlatable_editors (table_id, subject_id)"
                 " SELECT %s, id FROM subjects WHERE user_id = ANY (%s)" if self.subjects else
                 "INSERT INTO sqlatable_user (table_id, user_id) SELECT %s, unnest(%s)",
                 self.dataset, [ALICE, DEVON])
        self.superset.gives(self.save_as_superset)
        self.superset.doors["/api/v1/security/csrf_token/"] = 403

    def save_as_superset(self):
        """What a PUT does with the lists. With subjects, only Superset may save a dataset."""
        body = json.loads(self.superset.requests[-1][2])
        for kind, table in TABLES.items():
            if (entries := body.get(f"{kind}s")) is None:
                continue
            self.metadata.sql(f"DELETE FROM {table} WHERE table_id = %s AND id <> ALL (%s)",
                              self.dataset, [entry.get("id", 0) for entry in entries])
            for entry in entries:
                names = ", ".join(entry)
                values = f"SELECT {names} FROM jsonb_populate_record(NULL::{table}, %s)"
                self.metadata.sql(
                    f"UPDATE {table} SET ({names}) = ({values}) WHERE id = %s" if "id" in entry
                    else f"INSERT INTO {table} ({names}, table_id) SELECT *, %s FROM ({values}) v",
                    *((json.dumps(entry), entry["id"]) if "id" in entry
                      else (self.dataset, json.dumps(entry))))
        return Answer(200, {"id": self.dataset})

    def call(self, verb, kind, user="admin", **request):
        return self.daemon.client(user).call(f"{verb}_dataset_{kind}",
                                             request={"dataset_id": self.dataset, **request})

    def create(self, kind, name="new", expression=None, **more):
        return self.call("create", kind, expression=expression or SOUND[kind],
                         **{f"{kind}_name": name}, **more)

    def parts(self, kind):
        return dict(self.sql(f"SELECT {kind}_name, to_jsonb(p) FROM {TABLES[kind]} p"
                             " WHERE table_id = %s", self.dataset))

    def own_row(self):
        return self.sql("SELECT to_jsonb(t) FROM tables t WHERE id = %s", self.dataset)[0][0]

    def stored(self):
        return self.own_row(), self.parts("metric"), self.parts("column")

    def refusal(self, act):
        """The text of the error, which has changed nothing."""
        before, error = self.stored(), act().error
        assert self.stored() == before
        return error

    def query(self, **request):
        return self.daemon.client("admin").call(
            "query_dataset", request={"dataset_id": self.dataset, **request}).value["data"]

    def undo(self, reply):
        return self.daemon.client("admin").call(
            "undo_change", request={"change_id": reply["change_id"]}).value


@pytest.fixture(scope="module")
def sites(cluster, tmp_path_factory):
    made = {}

    def site_of(schema):
        if schema not in made:
            database = cluster.metadata(schema)
            stack.callback(database.drop)
            if schema == "next":
                add_subjects(database)
            database.make_role(access="write")
            config = write_config(tmp_path_factory.mktemp("facetd"), database,
                                  superset={"url": superset.url if schema == "next" else None})
            migrate(config)
            site = made[schema] = Site(database, stack.enter_context(database.session()))
            site.superset, site.daemon = superset, stack.enter_context(Daemon(config))
        return made[schema]

    with ExitStack() as stack:
        superset = stack.enter_context(StandIn())
        superset.gives(Answer(404))
        yield site_of


@pytest.fixture
def site(request, sites):
    made = sites(getattr(request, "param", "4.1"))
    made.start_test()
    return made


@everywhere
@both_kinds
def test_a_part_is_made_changed_and_deleted_and_the_others_stay(site, kind):
    others, name = site.parts(kind), f"{kind}_name"
    made = site.create(kind, " it's \"é\" ", verbose_name="Label", description="Why").value
    row = site.parts(kind)["it's \"é\""]
    assert made[kind].items() <= row.items() and row["uuid"] and row["verbose_name"] == "Label"
    assert made["change_id"] and made["changes"] and not made["warnings"]

    changed = site.call("update", kind, **{kind: row["uuid"], name: "other"}, description=None,
                        verbose_name="Label").value
    assert changed["updated_properties"] == [name, "description"]
    assert changed[kind] == made[kind] | {name: "other", "description": None}
    assert changed[kind].items() <= site.parts(kind)["other"].items()

    assert site.call("delete", kind, **{kind: str(row["id"])}).value[kind] == changed[kind]
    assert site.parts(kind) == others


@on_both_routes
@both_kinds
def test_each_edit_has_a_dry_run_and_an_undo(site, kind):
    def values():
        return {name: (row["uuid"], row["expression"], row["description"])
                for name, row in site.parts(kind).items()}

    old = {kind: "units" if kind == "metric" else "dozens"}
    for act in (lambda **more: site.create(kind, **more),
                lambda **more: site.call("update", kind, **old, expression=SOUND[kind], **more),
                lambda **more: site.call("delete", kind, **old, **more)):
        before, values_before = site.stored(), values()
        tried = act(dry_run=True).value
        assert tried["dry_run"] and tried["changes"] and site.stored() == before
        done = act().value
        assert values() != values_before
        site.undo(done)
        assert values() == values_before


def test_new_parts_give_the_warehouses_numbers(site, cluster):
    column = site.create("column", "bulk", "quantity >= 15").value["column"]
    site.create("metric", "half").value
    assert column.items() >= {"type": "BOOLEAN", "groupby": True, "filterable": True,
                              "is_dttm": False}.items()
    assert site.parts("column")["bulk"]["is_active"]
    assert site.own_row()["changed_on"] > "2020-01-02"
    rows = site.query(columns=["bulk"], metrics=["half"])
    assert {row["bulk"]: row["half"] for row in rows} == pytest.approx(dict(cluster.warehouse.sql(
        "SELECT quantity >= 15, (SUM(revenue) / 2)::float FROM orders GROUP BY 1")))


@pytest.mark.parametrize("expression, given, stored", [
    ("quantity * 2", None, "NUMERIC"), ("upper(city)", None, "STRING"),
    ("order_date + 1", None, "DATETIME"), ("NULL", None, None), ("ARRAY[quantity]", None, None),
    ("quantity * 2", "BIGINT", "BIGINT")])
def test_a_columns_type_follows_its_values_unless_it_is_given(site, expression, given, stored):
    assert site.create("column", "new", expression, type=given).value["column"]["type"] == stored
    assert site.parts("column")["new"]["type"] == stored


def test_a_new_expression_has_its_type_inferred_again(site):
    site.create("column", "new", "upper(city)").value
    for expression, given, stored in [
            ("length(city)", {}, ("NUMERIC", False)), ("order_date + 1", {}, ("DATETIME", True)),
            ("quantity", {}, ("NUMERIC", False)), ("1", {"type": "BIGINT"}, ("BIGINT", False)),
            ("quantity + 1", {}, ("BIGINT", False)),
            ("order_date", {"is_dttm": False}, ("DATETIME", False))]:
        site.call("update", "column", column="new", expression=expression, **given).value
        row = site.parts("column")["new"]
        assert (row["type"], row["is_dttm"]) == stored, expression
    assert site.create("column", "day", "order_date + 1").value["column"]["is_dttm"]


def test_a_name_of_digits_is_not_taken_for_another_parts_id(site):
    for name in "202400", str(site.parts("metric")["units"]["id"]):
        made = site.create("metric", name).value["metric"]
        assert f"send its ID, {made['id']}" in site.refusal(
            lambda: site.call("delete", "metric", metric=name))


@pytest.mark.parametrize("given", ["epoch_ms", " epoch_s ", "%Y%m%d", "%Y-%m-%d %H:%M:%S.%f\n"])
def test_a_date_format_is_stored_as_it_was_checked(site, given):
    site.call("update", "column", column="city", python_date_format=given).value
    assert site.parts("column")["city"]["python_date_format"] == given.strip()


@everywhere
def test_a_currency_is_stored_as_the_release_reads_it(site):
    euros = {"symbol": "EUR", "symbolPosition": "prefix"}
    assert site.create("metric", currency={"symbol": "EUR"}).value["metric"]["currency"] == euros
    assert site.call("update", "metric", metric="new", d3format=".1f"
                     ).value["metric"]["currency"] == euros
    [(stored, column_type)] = site.sql(
        "SELECT currency::text, pg_typeof(currency)::text FROM sql_metrics"
        " WHERE table_id = %s AND metric_name = 'new'", site.dataset)
    assert json.loads(stored) == euros, column_type
    site.call("update", "metric", metric="new", currency=None, d3format="").value
    assert site.sql("SELECT currency IS NULL AND d3format IS NULL FROM sql_metrics"
                    " WHERE table_id = %s AND metric_name = 'new'", site.dataset) == [(True,)]


@pytest.mark.parametrize("kind, expression, reason", [
    ("metric", "revenue", "must aggregate"),
    ("metric", "1", "must aggregate"),
    ("metric", "SUM(revenue) OVER ()", "must aggregate"),
    ("metric", "SUM(revenue) + quantity", "must appear in the GROUP BY clause"),
    ("metric", "SUM(revenu)", 'column "revenu" does not exist'),
    ("metric", "SUM(city)", "function sum(text) does not exist"),
    ("metric", "SUM(city::int)", "invalid input syntax for type integer"),
    ("metric", "SUM(dozens)", 'column "dozens" does not exist'),
    ("metric", "(SELECT SUM(salary) FROM hr.employees)", "sub-query"),
    ("metric", "MAX(pg_read_file('x'))", "not known to be harmless"),
    ("metric", "SUM(revenue) -- all", "end in a comment"),
    ("metric", "SUM(1)) + (SUM(2)", "unbalanced"),
    ("metric", "SUM(revenue);", "Drop the semicolon"),
    ("metric", "SUM(CAST(revenue AS int)) AS total", "Drop the alias"),
    ("metric", "COUNT(DISTINCT dozens)", "Calculated columns and metrics cannot be named"),
    ("metric", "SUM({{ 1 }})", "template"),
    ("column", "SUM(revenue)", "must not aggregate"),
    ("column", "dozens", 'column "dozens" does not exist'),
    ("column", "1 / (quantity - quantity)", "division by zero"),
    ("column", "1; SELECT 2", "more than one statement"),
    ("column", "quantity +", "not one SQL expression")])
def test_a_bad_expression_is_refused_with_its_cause(site, kind, expression, reason):
    old = {kind: "units" if kind == "metric" else "initial"}
    for act in (lambda: site.create(kind, "new", expression),
                lambda: site.call("update", kind, **old, expression=expression, dry_run=True)):
        error = json.loads(site.refusal(act))
        assert error["error_type"] == "InvalidExpression" and reason in error["error"]


@pytest.mark.parametrize("verb, kind, request_, reason", [
    ("create", "metric", {"metric_name": "units ", "expression": "SUM(1)"}, "already has"),
    ("create", "column", {"column_name": "city", "expression": "1"}, "already has"),
    ("create", "column", {"column_name": "{{ x }}", "expression": "1"}, "template"),
    ("create", "column", {"column_name": "a\nb", "expression": "1"}, "line break"),
    ("create", "metric", {"metric_name": " ", "expression": "SUM(1)"}, "blank"),
    ("create", "metric", {"metric_name": "x" * 256, "expression": "SUM(1)"}, "255"),
    ("update", "metric", {"metric": "units", "metric_name": "count"}, "already has"),
    ("update", "metric", {"metric": "units"}, "at least one"),
    ("update", "metric", {"metric": "units", "expression": None}, "expression"),
    ("update", "metric", {"metric": "units", "description": "a\0b"}, "description"),
    ("update", "metric", {"metric": "units", "extra": "[1]"}, "JSON object"),
    ("update", "metric", {"metric": "units", "extra": '{"certification": null}'}, "certification"),
    ("update", "metric", {"metric": "units", "currency": {"symbol": "€"}}, "three-letter"),
    ("update", "metric", {"metric": "unit", "description": "x"}, "nearest: units"),
    ("update", "column", {"column": "city", "python_date_format": "%Y' OR '"}, "ISO 8601"),
    ("update", "column", {"column": "city", "python_date_format": "%d/%m/%Y"}, "ISO 8601"),
    ("update", "column", {"column": "city", "python_date_format": "%Y-%m-%d'%H"}, "ISO 8601"),
    ("create", "column", {"column_name": "c", "expression": "city",
                          "python_date_format": "%Y%m%d' OR '"}, "ISO 8601"),
    ("update", "column", {"column": "city", "column_name": "town"}, "not calculated"),
    ("update", "column", {"column": "city", "expression": "country"}, "not calculated"),
    ("delete", "column", {"column": "city"}, "not calculated"),
    ("delete", "metric", {"metric": 3}, "no such metric"),  # It is another dataset's.
    ("delete", "metric", {"metric": "units", "dataset_id": 99999}, "not_found")])
def test_a_bad_request_changes_nothing(site, verb, kind, request_, reason):
    assert reason in site.refusal(lambda: site.call(verb, kind, **request_))


def test_a_tables_own_column_takes_a_label_and_the_same_again_saves_nothing(site):
    def label():
        return site.call("update", "column", column="city", verbose_name="Town").value

    assert label()["updated_properties"] == ["verbose_name"]
    before, again = site.stored(), label()
    assert (again["updated_properties"], again["changes"], again["change_id"]) == ([], [], None)
    assert site.stored() == before


def test_only_an_owner_edits_and_under_a_row_rule_only_labels(site):
    site.sql("DELETE FROM sqlatable_user WHERE table_id = %s AND user_id = %s", site.dataset, ALICE)
    assert "owner" in site.refusal(
        lambda: site.call("update", "metric", "alice", metric="units", description="x"))
    assert "Permission denied" in site.refusal(lambda: site.create("metric", user="dana"))

    site.sql("INSERT INTO sqlatable_user (table_id, user_id) VALUES (%s, %s)", site.dataset, ALICE)
    for act in (lambda: site.create("column", user="alice"),
                lambda: site.create("metric", user="alice", dry_run=True),
                lambda: site.call("update", "metric", "alice", metric="units", expression="1"),
                lambda: site.call("delete", "column", "alice", column="dozens")):
        assert "row" in site.refusal(act)
    assert site.call("update", "metric", "alice", metric="units", description="x").value["changes"]


def test_the_charts_and_filters_that_name_a_part_are_told(site):
    [(chart,)] = site.sql(
        "INSERT INTO slices (uuid, slice_name, viz_type, params, datasource_type, datasource_id)"
        " VALUES (gen_random_uuid(), 'Pie', 'pie', %s, 'table', %s) RETURNING id",
        json.dumps({"metric": "units", "groupby": ["city"]}), site.dataset)
    board = site.new(json_metadata=json.dumps(
        {"native_filter_configuration": [select("Size", "order_size", site.dataset)]}))

    def told(verb, kind, **request):
        reply = site.call(verb, kind, dry_run=True, **request).value
        return ([one["id"] for one in reply["affected_charts"]],
                [one["dashboard_id"] for one in reply["affected_filters"]], len(reply["warnings"]))

    assert told("delete", "metric", metric="units") == ([chart], [], 1)
    assert told("update", "metric", metric="units", metric_name="pieces") == ([chart], [], 1)
    assert told("update", "metric", metric="units", expression="MAX(id)") == ([chart], [], 1)
    assert told("update", "metric", metric="units", description="x") == ([], [], 0)
    assert told("delete", "metric", metric="count") == ([], [], 0)
    assert told("delete", "column", column="order_size") == ([], [board], 1)


def test_the_main_time_column_follows_a_rename_and_a_deletion(site):
    site.create("column", "due", "order_date + 30", is_dttm=True).value
    site.sql("UPDATE tables SET main_dttm_col = 'due' WHERE id = %s", site.dataset)
    site.call("update", "column", column="due", column_name="payable").value
    assert site.own_row()["main_dttm_col"] == "payable"
    [warning] = site.call("delete", "column", column="payable").value["warnings"]
    assert "main time column" in warning and site.own_row()["main_dttm_col"] is None


@on_both_routes
def test_simultaneous_edits_all_stand(site):
    edits = [lambda: site.create("metric", "a"), lambda: site.create("metric", "b"),
             lambda: site.create("column", "c"),
             lambda: site.call("delete", "metric", metric="count"),
             lambda: site.call("update", "metric", metric="units", description="one"),
             lambda: site.call("update", "metric", metric="units", verbose_name="two"),
             lambda: site.create("metric", "same"), lambda: site.create("metric", "same")]
    with ThreadPoolExecutor(len(edits)) as pool:
        results = list(pool.map(lambda edit: edit(), edits))
    assert [one.error_type for one in results if one.is_error] == ["NameTaken"]
    metrics = site.parts("metric")
    assert set(metrics) == {"total_revenue", "units", "a", "b", "same"}
    assert (metrics["units"]["description"], metrics["units"]["verbose_name"]) == ("one", "two")
    assert "c" in site.parts("column")


@pytest.mark.parametrize("theirs, outcome", [
    ("UPDATE sql_metrics SET description = 'theirs' WHERE table_id = %s", None),
    ("DELETE FROM sql_metrics WHERE table_id = %s", "not_found"),
    ("UPDATE tables SET sql = 'SELECT 1' WHERE id = %s", "DatasetChanged")])
def test_an_edit_that_superset_has_yet_to_commit_stands(site, theirs, outcome):
    with site.metadata.session() as cursor, ThreadPoolExecutor(1) as pool:
        cursor.execute("BEGIN;" + theirs, [site.dataset])
        ours = pool.submit(site.call, "update", "metric", metric="units", expression="MAX(id)")
        wait_for("facetd to wait for the row", lambda: site.sql(
            "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
            " AND wait_event_type = 'Lock'") or None)
        cursor.execute("COMMIT")
    units = site.parts("metric").get("units", {})
    if outcome is None:
        assert (units["description"], units["expression"]) == ("theirs", "MAX(id)")
    else:
        assert ours.result().error_type == outcome and units.get("expression") != "MAX(id)"


@pytest.mark.parametrize("site", ["next"], indirect=True)
@both_kinds
def test_what_becomes_of_an_edit_just_before_supersets_save(site, kind):
    table, name = TABLES[kind], f"{kind}_name"
    ours, other = ("units", "count") if kind == "metric" else ("initial", "dozens")

    def warnings_after(statement):
        def answer():
            site.metadata.sql(statement, site.dataset)
            return site.save_as_superset()
        site.superset.answers = [answer]
        return site.call("update", kind, **{kind: ours}, verbose_name=uuid.uuid4().hex
                         ).value["warnings"]

    assert not warnings_after(f"UPDATE {table} SET description = 'theirs' WHERE table_id = %s")
    assert {row["description"] for row in site.parts(kind).values()} == {"theirs"}

    # As the docs warn: Superset demands these two, so the request puts them back.
    before = site.parts(kind)[other]
    assert not warnings_after(f"UPDATE {table} SET {name} = 'theirs', expression = '1'"
                              f" WHERE table_id = %s AND {name} = '{other}'")
    assert site.parts(kind)[other] == before

    adding = f"INSERT INTO {table} (table_id, {name}, expression) VALUES (%s, 'theirs', '1')"
    [warning] = warnings_after(adding)
    assert f"Someone else added {kind}s" in warning and "theirs" not in site.parts(kind)
    assert not warnings_after(adding.replace("%s", "least(%s, 1)"))  # to another dataset


@both_kinds
def test_names_and_labels_stay_text(site, kind):
    for name in "<img src=x onerror=alert(1)>", "a <b>c</b>", "a &lt;b", "a <img src=x":
        assert f"{kind}_name" in site.refusal(lambda: site.create(kind, name))
    assert "unfinished" in site.refusal(lambda: site.create(kind, verbose_name="a <img src=x"))
    made = site.create(kind, "R&D < 5", verbose_name="<b>Net</b> < 5").value
    assert site.parts(kind)["R&D < 5"]["verbose_name"] == "Net < 5"
    [warning] = made["warnings"]
    assert warning.startswith("verbose_name was changed")


def test_a_number_format_stays_text(site):
    assert "d3format" in site.refusal(lambda: site.create("metric", d3format="<img src=x>"))
    assert site.create("metric", d3format="<12,.2f").value["metric"]["d3format"] == "<12,.2f"
