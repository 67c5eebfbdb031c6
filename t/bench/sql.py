"""The tools for SQL and datasets on the sample site, beside Superset's REST API."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass

from support import Json
from support.browser import Browser
from support.client import Client
from support.postgres import Cluster
from support.sql_lab import WAREHOUSE, SqlLab, unique
from support.superset import Superset

from .cpu import cpu_seconds
from .dropdown import Bench
from .report import Report, milliseconds, share
from .tool_rows import Rest, Work, put, work

CALLS, WARMING_CALLS = 10, 6
SQL = "SELECT city, sum(revenue) AS revenue FROM orders GROUP BY 1"
PLACE = {"database_id": WAREHOUSE, "schema": "public"}
METRIC = {"metric_name": "total", "expression": "sum(revenue)"}
COLUMN = {"column_name": "town", "expression": "upper(city)"}


@dataclass
class Subject:
    """The names of what one caller makes, changes and deletes, row after row."""

    lab: SqlLab
    name: str

    def _id(self, query: str) -> int:
        """0 until it has been made."""
        return int(next(iter(self.lab.site.sql(query, self.name)), [0])[0])

    @property
    def dataset(self) -> int:
        return self._id("SELECT id FROM tables WHERE table_name = %s")

    @property
    def query(self) -> int:
        return self._id("SELECT id FROM saved_query WHERE label = %s")

    def parts(self, table: str, name: str) -> list[Json]:
        """A dataset's metrics or columns, as a PUT must repeat them. The newest is last."""
        return [{"id": number, name: text, "expression": expression}
                for number, text, expression in self.lab.site.sql(
                    f"SELECT id, {name}, expression FROM {table} WHERE table_id = %s ORDER BY id",
                    self.dataset)]


Rows = dict[str, Callable[[Subject], Work]]


def part_rows(kind: str, table: str, fields: dict[str, str]) -> Rows:
    key = f"{kind}_name"
    name, label = fields[key], {"verbose_name": "Label"}

    def create(s: Subject) -> Work:
        return work({"dataset_id": s.dataset, **fields}, f'"{name}"',
                    put("dataset", s.dataset, **{f"{kind}s": [*s.parts(table, key), fields]}))

    def update(s: Subject) -> Work:
        *others, last = s.parts(table, key)
        return work({"dataset_id": s.dataset, kind: name, **label}, '"Label"',
                    put("dataset", s.dataset, **{f"{kind}s": [*others, last | label]}))

    def delete(s: Subject) -> Work:
        return work({"dataset_id": s.dataset, kind: name}, f'"{name}"',
                    put("dataset", s.dataset, **{f"{kind}s": s.parts(table, key)[:-1]}))

    return {f"{step.__name__}_dataset_{kind}": step for step in (create, update, delete)}


ROWS: Rows = {
    "list_databases": lambda s: work({}, '"Warehouse"', Rest("database/", '"Warehouse"')),
    "get_database_info": lambda s: work(
        {"identifier": WAREHOUSE}, '"Warehouse"', Rest(f"database/{WAREHOUSE}", '"Warehouse"')),
    "list_tables": lambda s: work(
        PLACE, '"products"',
        Rest(f"database/{WAREHOUSE}/tables/?q=(schema_name:public)", '"products"')),
    "describe_table": lambda s: work(
        PLACE | {"table_name": "orders"}, '"unit_price"',
        Rest(f"database/{WAREHOUSE}/table_metadata/?name=orders&schema=public", '"unit_price"')),
    "execute_sql": lambda s: work(
        PLACE | {"sql": SQL}, '"Osaka"',
        Rest("sqllab/execute/", '"Osaka"', PLACE | {"sql": SQL}, "POST")),
    "save_sql_query": lambda s: work(
        PLACE | {"sql": SQL, "label": s.name}, s.name,
        Rest("saved_query/", s.name,
             {"db_id": WAREHOUSE, "schema": "public", "sql": SQL, "label": s.name}, "POST")),
    "list_saved_queries": lambda s: work(
        {}, '"label":', Rest("saved_query/?q=(page_size:10)", '"label":')),
    "get_saved_query_info": lambda s: work(
        {"identifier": s.query}, s.name, Rest(f"saved_query/{s.query}", s.name)),
    "create_virtual_dataset": lambda s: work(
        PLACE | {"sql": SQL, "dataset_name": s.name}, s.name,
        Rest("dataset/", s.name, {
            "database": WAREHOUSE, "schema": "public", "sql": SQL, "table_name": s.name}, "POST")),
    "update_dataset": lambda s: work(
        {"dataset_id": s.dataset, "description": "By city"}, '"description"',
        put("dataset", s.dataset, description="By city")),
    **part_rows("metric", "sql_metrics", METRIC),
    **part_rows("column", "table_columns", COLUMN),
    "delete_dataset": lambda s: work(
        {"identifier": s.dataset}, f'"deleted_id":{s.dataset},',
        Rest(f"dataset/{s.dataset}", '"OK"', method="DELETE")),
}


def ask_facetd(client: Client, tool: str, job: Work) -> None:
    result = client.call(tool, **job.arguments)
    if result.is_error or job.expected not in result.text:
        sys.exit(f"bench: {tool}: facetd's answer lacks {job.expected}: {result.text[:2000]}")


def ask_superset(browser: Browser, user: str, job: Work) -> None:
    [rest] = job.rest
    status, reply = browser.ask(user, rest.method, rest.path, rest.body)
    text = json.dumps(reply, separators=(",", ":"))
    if status >= 300 or rest.expected not in text:
        sys.exit(f"bench: {rest.path}: Superset's answer lacks {rest.expected}: {text[:2000]}")


def cost(ask: Callable[[Work], None], jobs: list[Work], pids: list[int]) -> list[float]:
    """The CPU seconds that a call takes in each of those servers."""
    for job in jobs[:WARMING_CALLS]:
        ask(job)
    before = list(map(cpu_seconds, pids))
    for job in jobs[WARMING_CALLS:]:
        ask(job)
    return [(cpu_seconds(pid) - start) / CALLS for pid, start in zip(pids, before)]


def cell(seconds: list[float]) -> str:
    return " + ".join(map(milliseconds, seconds)) + " ms"


def main() -> int:
    with Cluster() as cluster, Bench() as bench:
        site = cluster.metadata()
        superset = bench.enter_context(
            Superset(bench.folder(), site, "WTF_CSRF_ENABLED = False", tuned=False))
        lab = bench.enter_context(SqlLab(site, superset.url, bench.folder))
        client, browser = lab.daemon.client(lab.analyst), Browser(superset.url)
        pids = [lab.daemon.server.pid, superset.worker_pid, cluster.pid]
        # Superset's start must be over before anything is measured.
        browser.ask(lab.analyst, "GET", "database/")
        our_subjects, their_subjects = (
            [Subject(lab, unique("cities")) for _ in range(WARMING_CALLS + CALLS)]
            for _ in range(2))

        report = Report("Tool", "facetd + Superset + PostgreSQL", "By REST: Superset + PostgreSQL",
                        "The tool's share")
        for tool, row in ROWS.items():
            ours = cost(lambda job: ask_facetd(client, tool, job),
                        list(map(row, our_subjects)), pids)
            theirs = cost(lambda job: ask_superset(browser, lab.analyst, job),
                          list(map(row, their_subjects)), pids[1:])
            report.row(f"`{tool}`", cell(ours), cell(theirs), share(sum(ours), sum(theirs)))
    return report.status
