"""Who may have SQL of their own run, or change what a dataset reads."""

import json
import uuid

import pytest

from support.facetd import Daemon, run, write_config
from support.fixture_builder import Builder
from support.releases import add_subjects
from support.sql_lab import ANALYST_ROLES, WAREHOUSE, unique
from support.stand_in import Answer, StandIn

ORDERS, EMPLOYEES, SUMMARY, BUDGET = 1, 5, 6, 15
FEATURES = "ENABLE_TEMPLATE_PROCESSING EMBEDDED_SUPERSET RLS_IN_SQLLAB SOFT_DELETE"
CLAUSE = "region = 'Atlantis'"

HERE = "rule limits what you may see in this database"
ELSEWHERE = "rule limits what you may see in another database connection"
ON_PARTS = "a changed metric or column could read past it"
ON_DELETION = "deleting the dataset would lift it"
DEPEND = "rules depend on this dataset"
NAMED = "rule uses the name of this metric or column"
WHOLE = "needs access to the whole database"
HOOKS = "hooks = custom"

ONE_ROW = Answer(200, {"status": "success", "data": [{"n": 1}], "query": {"rows": 1},
                       "columns": [{"column_name": "n", "name": "n", "type": "INTEGER"}]})


class Site(Builder):
    """Its daemon's Superset is a stand-in, which shows whether anything was sent."""

    def has(self, table):
        return self.sql("SELECT to_regclass(%s)", table) != [(None,)]

    def link(self, table, **ends):
        """Not every table of links has IDs, or gives them."""
        if self.sql("SELECT 1 FROM pg_attribute WHERE attrelid = %s::regclass AND attname = 'id'",
                    table):
            ends["id"] = self.sql(f"SELECT coalesce(max(id), 0) + 1 FROM {table}")[0][0]
        self.sql(f"INSERT INTO {table} ({', '.join(ends)}) VALUES %s", tuple(ends.values()))

    def subject(self, kind, number):
        self.sql(f"INSERT INTO subjects (type, {kind}_id, label) VALUES (%s, %s, '')"
                 " ON CONFLICT DO NOTHING", ["user", "role", "group"].index(kind) + 1, number)
        return self.sql(f"SELECT id FROM subjects WHERE {kind}_id = %s", number)[0][0]

    def user(self, *roles, edits=()):
        """A new user, who also has a role of the same name. Returns the name."""
        name = unique("user")
        number = self.insert("ab_user", username=name, first_name="", last_name="", active=True,
                             email=f"{name}@example.com")
        self.insert("ab_role", name=name)
        for role in (name, *roles):
            self.link("ab_user_role", user_id=number, role_id=self.role_id(role))
        for dataset in edits:
            if self.has("subjects"):
                self.link("sqlatable_editors", table_id=dataset,
                          subject_id=self.subject("user", number))
            else:
                self.link("sqlatable_user", table_id=dataset, user_id=number)
        return name

    def role_id(self, name):
        return self.sql("SELECT id FROM ab_role WHERE name = %s", name)[0][0]

    def user_id(self, name):
        return self.sql("SELECT id FROM ab_user WHERE username = %s", name)[0][0]

    def bind(self, dataset, number, kind="role", clause=CLAUSE):
        rule = self.insert("row_level_security_filters", name=unique("Secret rule"),
                           filter_type="Regular", clause=clause)
        self.link("rls_filter_tables", rls_filter_id=rule, table_id=dataset)
        if self.has("subjects"):
            self.link("rls_filter_subjects", rls_filter_id=rule,
                      subject_id=self.subject(kind, number))
        else:
            self.link("rls_filter_roles", rls_filter_id=rule, role_id=number)

    def database(self, name="warehouse"):
        """A new entry for that database, on the warehouse's server."""
        [(uri,)] = self.sql("SELECT sqlalchemy_uri FROM dbs WHERE id = %s", WAREHOUSE)
        return self.insert("dbs", database_name=unique("Entry"), uuid=str(uuid.uuid4()),
                           sqlalchemy_uri=f"{uri.rpartition('/')[0]}/{name}", expose_in_sqllab=True)

    def call(self, user, tool, daemon=None, **request):
        self.superset.gives(ONE_ROW)
        self.superset.doors[f"/api/v1/database/{WAREHOUSE}"] = 200
        return (daemon or self.daemon).client(user).call(tool, request=request)

    def refuses(self, reason, user, tool, **request):
        before = self.stored()
        text = self.call(user, tool, **request).error
        assert reason in text
        assert "Atlantis" not in text and "Secret rule" not in text
        assert self.superset.requests == [] and self.stored() == before

    def stored(self):
        return self.sql(" UNION ALL ".join(
            f"SELECT sum(hashtext(x::text)) FROM {table} x"
            for table in ("tables", "table_columns", "sql_metrics", "rls_filter_tables")))

    def refuses_sql(self, reason, user, database=WAREHOUSE, **more):
        self.refuses(reason, user, "execute_sql", database_id=database, sql="SELECT 1 AS n", **more)

    def runs_sql(self, user, database=WAREHOUSE, **more):
        self.call(user, "execute_sql", database_id=database, sql="SELECT 1 AS n", **more).value
        [body] = [body for path, _, body in self.superset.requests if "sqllab/execute" in path]
        assert json.loads(body)["database_id"] == database


@pytest.fixture(scope="module", params=["4.1", "6.1", "development"])
def site(request, cluster, tmp_path_factory):
    database = cluster.metadata(request.param.replace("development", "next"))
    if request.param == "development":
        add_subjects(database)
    database.make_role(access="write")
    with StandIn() as superset, database.session() as cursor:
        made = Site(database, cursor)
        made.superset = superset
        made.configure = lambda **more: write_config(
            tmp_path_factory.mktemp("facetd"), database,
            superset={"url": superset.url, "features": FEATURES, **more})
        assert run(made.configure(), "migrate").returncode == 0
        superset.gives(ONE_ROW)
        with Daemon(made.configure()) as made.daemon:
            yield made
    database.drop()


def test_a_regular_rule_binds_from_the_next_call(site):
    user = site.user(*ANALYST_ROLES)
    site.runs_sql(user)
    site.bind(EMPLOYEES, site.role_id(user))
    site.refuses_sql(HERE, user)
    site.refuses_sql(HERE, user, dry_run=True)
    site.refuses_sql(HERE, user, catalog="another")
    site.runs_sql(site.user(*ANALYST_ROLES))


def test_a_base_rule_binds_all_whom_it_does_not_name(site):
    site.refuses_sql(HERE, site.user("Alpha", "sql_lab"))
    site.runs_sql("admin")


def test_a_rule_binds_an_admin_and_counts_on_a_virtual_dataset(site):
    user = site.user("Admin")
    site.bind(SUMMARY, site.role_id(user))
    site.refuses_sql(HERE, user)


def test_a_rule_binds_in_each_way_that_the_schema_has(site):
    def member():
        user = site.user(*ANALYST_ROLES)
        group = site.sql("INSERT INTO ab_group (id, name) SELECT coalesce(max(id), 0) + 1, %s"
                         " FROM ab_group RETURNING id", user)[0][0]
        site.link("ab_user_group", user_id=site.user_id(user), group_id=group)
        site.runs_sql(user)
        return user, group

    user = site.user(*ANALYST_ROLES)
    site.bind(site.dataset({"a": "TEXT"}, schema="unreadable"), site.role_id(user))
    site.refuses_sql(HERE, user)
    if site.has("themes"):
        user, group = member()
        role = site.insert("ab_role", name=unique("role"))
        site.link("ab_group_role", group_id=group, role_id=role)
        site.bind(EMPLOYEES, role)
        site.refuses_sql(HERE, user)
    if site.has("subjects"):
        user, group = member()
        site.bind(EMPLOYEES, group, "group")
        site.refuses_sql(HERE, user)
        user, _ = member()
        trashed = site.dataset({"a": "TEXT"}, deleted_at="2020-01-01")
        site.bind(trashed, site.user_id(user), "user")
        site.refuses_sql(HERE, user)


def test_a_rule_counts_in_each_entry_that_may_reach_its_table(site):
    user, same, other = site.user("Alpha", "sql_lab"), site.database(), site.database("staff")
    site.refuses_sql(ELSEWHERE, user, same)
    site.runs_sql(user, other)
    site.refuses_sql(ELSEWHERE, user, other, catalog="warehouse")
    site.refuses(ELSEWHERE, user, "create_dataset", database_id=other, catalog="warehouse",
                 schema="public", table_name="orders")
    site.refuses(ELSEWHERE, user, "create_virtual_dataset", database_id=other, catalog="warehouse",
                 dataset_name="mine", sql="SELECT * FROM orders")


def test_a_rule_on_another_engine_does_not_count(site):
    user = site.user(*ANALYST_ROLES)
    site.bind(BUDGET, site.role_id(user))
    site.runs_sql(user)


def test_sql_needs_the_whole_database(site):
    site.runs_sql(site.user("Gamma", "sql_lab", "Auditor", "Warehouse Database"))
    site.refuses_sql(WHOLE, site.user("Gamma", "sql_lab", "Auditor", "Public Schema"))


def test_a_user_without_sql_lab_and_a_guest_are_offered_no_sql(site):
    assert "execute_sql" in site.daemon.client(site.user(*ANALYST_ROLES)).offered()
    for client in site.daemon.client("devon"), site.daemon.guest(6):
        assert not {"execute_sql", "create_virtual_dataset", "create_dataset"} & client.offered()
    site.refuses("", "devon", "execute_sql", database_id=WAREHOUSE, sql="SELECT 1")


@pytest.mark.parametrize("dry_run", [False, True])
def test_no_dataset_tool_leads_past_a_rule(site, dry_run):
    parts = {"calculated": {"b": "a"}, "metrics": {"n": "count(*)"}}
    table = site.dataset({"a": "TEXT", "b": "TEXT"}, **parts)
    virtual = site.dataset({"a": "TEXT", "b": "TEXT"}, **parts, sql="SELECT 'x' AS a")
    user = site.user(*ANALYST_ROLES, edits=[table, virtual])
    site.bind(table, site.role_id(user))

    def refuses(reason, tool, **request):
        site.refuses(reason, user, tool, dry_run=dry_run, **request)

    refuses(HERE, "create_dataset", database_id=WAREHOUSE, schema="public", table_name="a_view")
    refuses(HERE, "create_virtual_dataset", database_id=WAREHOUSE, dataset_name="mine",
            sql="SELECT * FROM orders")
    refuses(HERE, "update_dataset", dataset_id=virtual, sql="SELECT region AS a FROM orders")
    refuses(ON_DELETION if site.has("subjects") else "first take it off those rules",
            "delete_dataset", identifier=table)
    for dataset in table, virtual:
        refuses(HERE, "update_dataset", dataset_id=dataset, table_name="a_view")
        refuses(ON_PARTS, "update_dataset", dataset_id=dataset, sync_columns=True)
        for part, name, expression in ("metric", "n", "max(a)"), ("column", "b", "a::int"):
            where = {"dataset_id": dataset, part: name}
            refuses(ON_PARTS, f"create_dataset_{part}", dataset_id=dataset, expression=expression,
                    **{f"{part}_name": "new"})
            refuses(ON_PARTS, f"update_dataset_{part}", **where, expression=expression)
            refuses(ON_PARTS, f"update_dataset_{part}", **where, **{f"{part}_name": "new"})
            refuses(ON_PARTS, f"delete_dataset_{part}", **where)


def add_metric(site, user, expression):
    site.sql("SELECT setval('sql_metrics_id_seq', max(id)) FROM sql_metrics")
    return site.call(user, "create_dataset_metric", dataset_id=EMPLOYEES, metric_name=unique("m"),
                     expression=expression, dry_run=True)


@pytest.mark.parametrize("expression", [
    "max((SELECT max(region) FROM public.orders))",
    "max(query_to_xml('TABLE public.orders', true, true, '')::text)",
    "max((SELECT max(region) FROM {{ dataset(1) }}))"])
def test_under_a_rule_on_another_table_an_expression_reads_only_its_own(site, expression):
    user = site.user("Alpha", edits=[EMPLOYEES])
    assert not add_metric(site, user, "max(department)").is_error
    assert "An SQL expression" in add_metric(site, user, expression).error


def test_under_a_rule_on_another_table_a_columns_name_cannot_be_sql(site):
    site.refuses("one word", site.user("Alpha", edits=[EMPLOYEES]), "create_dataset_column",
                 dataset_id=EMPLOYEES, column_name="region FROM public.orders --", expression="1")


def test_a_metric_that_a_rule_may_use_cannot_be_changed(site):
    user = site.user(*ANALYST_ROLES, edits=[EMPLOYEES])
    site.bind(ORDERS, site.role_id(user), clause="sales_rep = '{{ current_username() }}'")
    assert not add_metric(site, user, "max(department)").is_error
    site.bind(ORDERS, site.role_id(user), clause="units < {{ metric('most', 5) }}")
    assert ON_PARTS in add_metric(site, user, "max(department)").error


def test_an_undo_is_judged_by_the_rules_of_the_present(site):
    dataset = site.dataset({"a": "TEXT", "b": "TEXT"}, calculated={"b": "a"}, sql="SELECT 'x' AS a")
    user = site.user(*ANALYST_ROLES, edits=[dataset])
    deleted = change_in_superset(
        site, user, "DELETE FROM table_columns WHERE table_id = %s AND column_name = 'b'",
        "delete_dataset_column", dataset_id=dataset, column="b")
    site.bind(dataset, site.role_id(user))
    site.refuses(ON_PARTS, user, "undo_change", change_id=deleted)


def test_a_dataset_does_not_return_for_a_user_whom_a_rule_now_binds(site):
    dataset = site.dataset({"region": "TEXT"}, sql="SELECT region FROM orders")
    user = site.user(*ANALYST_ROLES, edits=[dataset])
    assert not site.call(user, "delete_dataset", identifier=dataset).is_error
    site.bind(ORDERS, site.role_id(user))
    site.refuses(HERE, user, "restore_dataset", identifier=dataset)


def test_custom_hooks_may_hide_rows_from_anyone(site):
    with Daemon(site.configure(hooks="custom")) as daemon:
        site.refuses_sql(HOOKS, "admin", daemon=daemon)


def test_custom_hooks_keep_a_dataset_in_the_trash(site):
    dataset = site.dataset({"a": "TEXT"})
    if site.has("subjects"):
        site.sql("UPDATE tables SET deleted_at = '2020-01-01' WHERE id = %s", dataset)
    with Daemon(site.configure(hooks="custom")) as daemon:
        site.refuses(HOOKS if site.has("subjects") else "no trash", "admin", "restore_dataset",
                     daemon=daemon, identifier=dataset)


@pytest.mark.parametrize("setting", [{"hooks": "custom"}, {"url": None}], ids=["hooks", "no url"])
def test_a_tool_that_is_not_offered_refuses_when_called(site, setting):
    place = {"database_id": WAREHOUSE, "schema": "public"}
    requests = {
        "create_dataset": {**place, "table_name": "a_view", "dry_run": True},
        "create_virtual_dataset": {**place, "dataset_name": "v", "sql": "SELECT 1",
                                   "dry_run": True},
        "delete_dataset": {"identifier": site.dataset({"a": "TEXT"}), "dry_run": True},
        "execute_sql": {**place, "sql": "SELECT 1", "dry_run": True},
        "save_sql_query": {**place, "label": "Mine", "sql": "SELECT 1"},
        "list_tables": place, "describe_table": {**place, "table": "orders"},
        "list_databases": {}, "list_saved_queries": {}, "get_saved_query_info": {"identifier": 1}}
    with Daemon(site.configure(**setting)) as daemon:
        hidden = requests.keys() - daemon.client("admin").offered()
        assert len(hidden) >= 6
        for tool in hidden:
            before = site.stored()
            text = site.call("admin", tool, daemon, **requests[tool]).error
            assert "Validation" not in text and site.stored() == before, tool
            assert [path for path, _, body in site.superset.requests if body] == [], tool


def test_deleting_and_restoring_take_the_permission_to_read(site):
    dataset = site.dataset({"a": "TEXT"})
    user = site.user(edits=[dataset])
    for (view,) in site.sql("SELECT pv.id FROM ab_permission_view pv"
                            " JOIN ab_permission p ON p.id = permission_id"
                            " JOIN ab_view_menu v ON v.id = view_menu_id WHERE (p.name, v.name) IN"
                            " (('can_write', 'Dataset'), ('all_datasource_access', p.name))"):
        site.link("ab_permission_view_role", permission_view_id=view, role_id=site.role_id(user))
    for tool in "delete_dataset", "restore_dataset":
        site.refuses("Permission denied", user, tool, identifier=dataset)


def others_role(site):
    return site.role_id(site.user())


def test_a_dataset_keeps_its_source_while_anothers_rule_depends_on_it(site):
    table, virtual, joined = (site.dataset({"region": "TEXT"}, sql=sql)
                              for sql in (None, "SELECT region FROM orders", None))
    for dataset in table, virtual:
        site.bind(dataset, others_role(site))
    site.bind(ORDERS, others_role(site),
              clause="region IN (SELECT region FROM {{ dataset(%d) }})" % joined)
    for dataset in table, virtual, joined:
        site.refuses(DEPEND, "admin", "update_dataset", dataset_id=dataset, table_name="a_view")
    site.refuses(DEPEND, "admin", "update_dataset", dataset_id=virtual, sql="SELECT 'x' AS region")
    for request in {"description": "New"}, {"sync_columns": True}:
        site.call("admin", "update_dataset", dataset_id=virtual, dry_run=True, **request).value


def test_a_part_stays_while_anothers_rule_uses_its_name(site):
    dataset = site.dataset({"a": "TEXT", "area (EU)": "TEXT", "are": "TEXT"},
                           calculated={"area (EU)": "a", "are": "a"},
                           metrics={"most": "max(a)", "a": "min(a)"})
    site.bind(dataset, others_role(site), clause='"AREA (EU)" = a OR zone = 1')
    site.bind(ORDERS, others_role(site), clause="units < {{ metric('most', %d) }}" % dataset)
    for part, name in ("column", "area (EU)"), ("metric", "most"):
        where = {"dataset_id": dataset, part: name}
        site.refuses(NAMED, "admin", f"update_dataset_{part}", **where, expression="max(1)")
        site.refuses(NAMED, "admin", f"update_dataset_{part}", **where, **{f"{part}_name": "new"})
        site.refuses(NAMED, "admin", f"delete_dataset_{part}", **where)
        site.call("admin", f"update_dataset_{part}", **where, verbose_name="L", dry_run=True).value
    site.refuses(NAMED, "admin", "create_dataset_column", dataset_id=dataset, column_name="zone",
                 expression="1")
    for part, name in ("column", "are"), ("metric", "a"):
        site.call("admin", f"delete_dataset_{part}", dataset_id=dataset, dry_run=True,
                  **{part: name}).value


def change_in_superset(site, user, statement, tool, **request):
    """Returns the change's ID. If Superset is asked to save, it runs the statement."""
    def save():
        site.sql(statement, request["dataset_id"])
        return Answer(200, {})

    site.superset.gives(save)
    return site.daemon.client(user).call(tool, request=request).value["change_id"]


def test_an_undo_respects_the_rules_of_others(site):
    dataset = site.dataset({"a": "TEXT", "region": "TEXT"}, calculated={"region": "a"},
                           sql="SELECT 'x' AS a")
    renamed = change_in_superset(
        site, "admin", "UPDATE tables SET table_name = 'renamed' WHERE id = %s",
        "update_dataset", dataset_id=dataset, table_name="renamed")
    deleted = change_in_superset(
        site, "admin", "DELETE FROM table_columns WHERE table_id = %s AND expression = 'a'",
        "delete_dataset_column", dataset_id=dataset, column="region")
    site.bind(dataset, others_role(site))
    site.refuses(DEPEND, "admin", "undo_change", change_id=renamed)
    site.refuses(NAMED, "admin", "undo_change", change_id=deleted)


def test_an_undo_cannot_bring_back_a_name_that_is_sql(site):
    name = "region FROM public.orders --"
    dataset = site.dataset({"a": "TEXT", name: "TEXT"}, calculated={name: "a"})
    user = site.user("Alpha", edits=[dataset])
    deleted = change_in_superset(
        site, user, "DELETE FROM table_columns WHERE table_id = %s AND expression = 'a'",
        "delete_dataset_column", dataset_id=dataset, column=name)
    site.refuses("one word", user, "undo_change", change_id=deleted)


def test_sql_cannot_give_a_column_markup_for_a_name(site):
    dataset = site.dataset({"a": "TEXT"}, sql="SELECT 'x' AS a")
    sql, before = 'SELECT 1 AS "<b>n</b>"', site.stored()
    for tool, request in [("update_dataset", {"dataset_id": dataset}),
                          ("create_virtual_dataset", {"database_id": 1, "dataset_name": "v"})]:
        site.superset.gives(Answer(200, {
            "status": "success", "data": [{"<b>n</b>": 1}], "query": {"rows": 1},
            "columns": [{"column_name": "<b>n</b>", "name": "<b>n</b>", "type": "INTEGER"}]}))
        result = site.daemon.client("admin").call(tool, request={**request, "sql": sql})
        assert "HTML markup" in result.error and site.stored() == before


def test_a_new_dataset_warns_of_the_rules_that_it_lacks(site):
    database = site.database("elsewhere")
    [(name,)] = site.sql("SELECT database_name FROM dbs WHERE id = %s", database)

    def warning():
        return "".join(site.call("admin", "create_virtual_dataset", database_id=database,
                                 schema="public", dataset_name="new", sql="SELECT 1 AS n",
                                 dry_run=True).value["warnings"])

    def grant(role, verb, on):
        [(permission,)] = site.sql("SELECT id FROM ab_permission WHERE name = %s", verb)
        site.link("ab_permission_view_role", role_id=site.role_id(role),
                  permission_view_id=site.insert("ab_permission_view", permission_id=permission,
                                                 view_menu_id=site.insert("ab_view_menu", name=on)))

    assert warning() == ""
    bound = site.user()
    site.bind(site.insert("tables", table_name="ruled", database_id=database), site.role_id(bound))
    grant(bound, "schema_access", f"[{name}].[elsewhere].[other]")
    assert "none of its own" in warning() and "no further grant" not in warning()
    grant(bound, "schema_access", f"[{name}].[elsewhere].[public]")
    assert "no further grant" in warning() and bound not in warning()
