"""What the tools for SQL and datasets send to Superset beside the SQL, and what they take back."""

import json
import uuid

import pytest

from support.client import scope
from support.facetd import Daemon, run, write_config
from support.fixture_builder import Builder
from support.releases import add_subjects
from support.sql_lab import WAREHOUSE, unique
from support.stand_in import SILENCE, Answer, StandIn

SQL = "SELECT 1 AS n"
ONE_ROW = Answer(200, {"status": "success", "data": [{"n": 1}], "query": {"rows": 1},
                       "columns": [{"column_name": "n", "type": "INTEGER"}]})
QUOTED = 'public"; SELECT "1'
TOOLS = [("execute_sql", {"sql": SQL}),
         ("save_sql_query", {"sql": SQL, "label": "Mine"}),
         ("open_sql_lab_with_context", {"sql": SQL}),
         ("create_dataset", {"table_name": "unused"}),
         ("create_virtual_dataset", {"sql": SQL, "dataset_name": "unused"}),
         ("create_virtual_dataset", {"sql": SQL, "dataset_name": "unused", "dry_run": True})]


class Site(Builder):
    def admin(self, daemon=None):
        return (daemon or self.daemon).client("admin")

    def answers(self, **by_path):
        """Each keyword is a word of a path. An unforeseen request gets a token."""
        def answer():
            path = self.superset.requests[-1][0]
            given = next((one for word, one in by_path.items() if word in path),
                         Answer(200, {"result": "token"}))
            return given() if callable(given) else given

        self.superset.gives(answer)
        self.superset.doors[f"/api/v1/database/{WAREHOUSE}"] = 200

    def sent(self, word):
        return [json.loads(body) if body else None
                for path, _, body in self.superset.requests if word in path]


@pytest.fixture(scope="module", params=["4.1", "development"])
def site(request, cluster, tmp_path_factory):
    database = cluster.metadata(request.param.replace("development", "next"))
    if request.param == "development":
        add_subjects(database)
    database.make_role(access="write")
    with StandIn() as superset, database.session() as cursor:
        made = Site(database, cursor)
        made.superset, made.has_trash = superset, request.param == "development"
        made.configure = lambda **more: write_config(
            tmp_path_factory.mktemp("facetd"), database,
            superset={"url": superset.url, "features": "SOFT_DELETE"}, **more)
        assert run(made.configure(), "migrate").returncode == 0
        made.answers()
        with Daemon(made.configure()) as made.daemon:
            yield made


@pytest.mark.parametrize("level", ["schema", "catalog"])
def test_a_place_reaches_superset_only_if_it_is_listed_and_safe(site, level):
    for name, cause in ("no such", "not found"), (QUOTED, "double quote"), ("a`b", "backtick"):
        for tool, request in TOOLS:
            site.answers(**{f"{level}s": Answer(200, {"result": ["public", QUOTED, "a`b"]})})
            assert cause in site.admin().call(
                tool, request={"database_id": WAREHOUSE, level: name, **request}).error, tool
            assert site.sent("") == site.sent(f"/{level}s/") == [None]
    site.answers(**{f"{level}s": Answer(200, {"result": ["a b"]})}, execute=ONE_ROW)
    site.admin().call("execute_sql", request={
        "database_id": WAREHOUSE, "sql": SQL, level: "a b"}).value
    assert site.sent("execute")[0][level] == "a b"


def make(client, name, **more):
    return client.call("create_virtual_dataset", request={
        "database_id": WAREHOUSE, "dataset_name": name, "sql": SQL, **more})


def test_the_judged_sql_is_run_and_saved(site):
    site.answers(execute=ONE_ROW, dataset=Answer(422))
    assert make(site.admin(), unique("made"), sql=SQL + "; -- the end").is_error
    assert [body["sql"] for body in site.sent("execute") + site.sent("dataset")] == [SQL, SQL]


def test_a_sync_leaves_the_stored_sql_as_it_is(site):
    dataset = site.dataset({"n": "INTEGER"}, sql=SQL + ";")
    site.answers(execute=ONE_ROW)
    site.admin().call("update_dataset", request={"dataset_id": dataset, "sync_columns": True}).value
    assert "sql" not in site.sent("dataset")[0]


def test_no_sql_runs_under_filters_on_screen(site):
    admin = site.admin()
    admin.headers["X-Superset-Dashboard-Scope"] = scope(
        1, chart_filters={"2": {"time_range": "Last day"}})
    site.answers(execute=ONE_ROW)
    for result in (admin.call("execute_sql", request={"database_id": WAREHOUSE, "sql": SQL}),
                   make(admin, unique("made"), dry_run=True)):
        assert "Dashboard filter scope refused" in result.error
    assert site.sent("execute") == []


def makes_empty_dataset(site, name, later):
    """Superset's answers for a dataset that turns out to have no columns."""
    def answer():
        if len(site.sent("dataset")) > 1:
            return later
        site.made = site.insert("tables", table_name=name, database_id=WAREHOUSE, sql=SQL,
                                uuid=str(uuid.uuid4()))
        return Answer(201, {"id": site.made})

    return answer


def test_a_discarded_dataset_gives_up_its_name(site):
    name = unique("failed")
    site.answers(execute=ONE_ROW, dataset=makes_empty_dataset(site, name, Answer(200, {})))
    assert "gives no rows" in make(site.admin(), name).error
    *renamings, deletion = site.sent(f"dataset/{site.made}")
    assert deletion is None
    assert [body["table_name"] != name for body in renamings] == [True] * site.has_trash


def test_a_dataset_that_stays_is_reported_with_the_cause(site):
    name = unique("failed")
    site.answers(execute=ONE_ROW, dataset=makes_empty_dataset(site, name, Answer(500)))
    result = make(site.admin(), name)
    assert result.error_type == "Incomplete" and "gives no rows" in result.error


def test_a_dataset_is_taken_back_after_a_timeout(site):
    name = unique("late")

    def with_a_column():
        """The metric is never saved, whether that goes by the API or to the locked table."""
        if b"metrics" in site.superset.requests[-1][2]:
            return SILENCE
        answer = makes_empty_dataset(site, name, Answer(200, {}))()
        if answer.status == 201:
            site.insert("table_columns", table_id=site.made, column_name="n", type="INTEGER")
        return answer

    site.answers(execute=ONE_ROW, dataset=with_a_column)
    with Daemon(site.configure(tools={"call_timeout": 2})) as daemon, \
            site.metadata.session() as holder:
        holder.execute("BEGIN; LOCK sql_metrics IN EXCLUSIVE MODE")
        assert make(site.admin(daemon), name,
                    metrics=[{"metric_name": "m", "expression": "SUM(n)"}]).is_error
        holder.execute("ROLLBACK")
    assert site.sent(f"dataset/{site.made}")[-1:] == [None]
    assert not site.sql("SELECT 1 FROM facetd.history WHERE object_name = %s", name)
