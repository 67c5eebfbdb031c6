"""Every tool and command on the large site, beside Superset's REST API. The worst come first."""

import itertools
import json
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from support import tokens
from support.browser import Browser
from support.client import Client
from support.facetd import FACETD, Daemon
from support.numbers import show_data_model_to_role
from support.postgres import METADATA_ROLE, Cluster

from .command_rows import COMMANDS, ROLE, Operator
from .cpu import Cpu, Meter
from .large_site import ACTIVE_USERS, SCALES, LargeSite
from .report import Report, both, share
from .tool_rows import LIMITED, SPARE_DATASETS, TOOLS, User

SECONDS = 0.3
# PostgreSQL plans a prepared statement anew for each of its first five runs.
WARMING_CALLS = 8
# No user comes twice in a row's calls, so each write changes something.
MOST_CALLS = ACTIVE_USERS - WARMING_CALLS

# Each user has one, and may read it.
SAVED_QUERIES = """
    INSERT INTO saved_query (id, created_by_fk, user_id, db_id, label, sql, created_on, changed_on)
    SELECT id, id, id, 1, 'Mine', 'SELECT 1', now(), now() FROM ab_user;
    INSERT INTO ab_permission_view_role (id, permission_view_id, role_id)
    SELECT (SELECT max(id) FROM ab_permission_view_role) + pv.id, pv.id, r.id
      FROM ab_permission_view pv JOIN ab_permission p ON p.id = permission_id
      JOIN ab_view_menu v ON v.id = view_menu_id, ab_role r
     WHERE r.name = 'Gamma' AND p.name = 'can_read' AND v.name IN ('SavedQuery', 'SQLLab')
    ON CONFLICT DO NOTHING"""


@dataclass
class Cost:
    ours: Cpu
    theirs: Cpu | None = None


def without_rows(daemon: Daemon) -> set[str]:
    """The tools and commands that this benchmark would miss."""
    usage = subprocess.run([FACETD, "--help"], capture_output=True, text=True, check=True).stdout
    assert (commands := set(re.findall(r"(?m)^  (\w\S*)", usage))), usage
    tools = daemon.client("admin").offered()
    return (tools - {row.split()[0] for row in TOOLS}
            | commands - {row.split()[0] for row in COMMANDS})


def ask_facetd(client: Client, row: str, user: User) -> None:
    work = TOOLS[row](user)
    client.headers["Authorization"] = f"Bearer {tokens.mint(work.caller or user.name)}"
    if work.follows:
        client.call(work.follows, **work.arguments)
    result = client.call(row.split()[0], **work.arguments)
    if result.is_error or work.expected not in result.text:
        sys.exit(f"bench: {row}: facetd's answer lacks {work.expected}: {result.text[:2000]}")


def make_changes_to_undo(client: Client, users: list[User]) -> None:
    for user in users:
        client.headers["Authorization"] = f"Bearer {tokens.mint(user.name)}"
        user.change_id = client.call("update_dashboard", request={
            "identifier": user.dashboard, "description": "To undo"}).value["change_id"]


def make_datasets_to_delete(site: LargeSite, users: list[User]) -> None:
    """The site's own have row rules or are their dashboards' only ones, and so must stay."""
    site.metadata.sql(
        "WITH made AS (INSERT INTO tables (id, table_name, database_id, uuid)"
        " SELECT id, 'spare_' || id, 1, gen_random_uuid() FROM unnest(%s) AS id RETURNING id),"
        " metrics AS (INSERT INTO sql_metrics (id, table_id, metric_name, expression)"
        " SELECT id, id, 'm0', 'COUNT(*)' FROM made)"
        " INSERT INTO table_columns (id, table_id, column_name, expression)"
        " SELECT id * 20 + n, id, 'c' || n, CASE n WHEN 0 THEN 'upper(c1)' END"
        " FROM made, generate_series(0, 19) AS n",
        [SPARE_DATASETS + user.id for user in users])


def ask_superset(browser: Browser, row: str, user: User) -> None:
    for rest in TOOLS[row](user).rest:
        status, reply = browser.ask(user.name, rest.method, rest.path, rest.body)
        text = json.dumps(reply, separators=(",", ":"))
        if status >= 300 or rest.expected not in text:
            sys.exit(f"bench: {row}: Superset's answer lacks {rest.expected}: {text[:2000]}")


def repeat(ask: Callable[[User], None], users: Iterator[User]) -> int:
    """Returns the number of calls, of which there is at least one."""
    end = time.monotonic() + SECONDS
    for count, user in enumerate(itertools.islice(users, MOST_CALLS), 1):
        ask(user)
        if time.monotonic() > end:
            break
    return count


def server_cost(ask: Callable[[User], None], users: Iterator[User], meter: Meter,
                warming_calls: int) -> Cpu:
    for user in itertools.islice(users, warming_calls):
        ask(user)
    meter.start()
    return meter.read(repeat(ask, users))


def command_cost(run: Callable[[User], None], users: Iterator[User], site: LargeSite) -> Cpu:
    def ended_children() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    postgres, before = site.postgres_seconds(), ended_children()
    count = repeat(run, users)
    return Cpu((ended_children() - before) / count, (site.postgres_seconds() - postgres) / count)


@contextmanager
def copy_of_site(cluster: Cluster, scale: int) -> Iterator[LargeSite]:
    site = LargeSite(cluster, scale, "scratch")
    cluster.idle.close()
    cluster.admin.sql(f"CREATE DATABASE scratch TEMPLATE scale{scale} STRATEGY file_copy")
    try:
        site.metadata.make_role(access="write")
        show_data_model_to_role(site.metadata, "Gamma")
        site.metadata.sql(SAVED_QUERIES)
        with site:
            yield site
    finally:
        site.metadata.drop()
        cluster.admin.sql(f"DROP ROLE IF EXISTS {ROLE}")


def measure(site: LargeSite) -> dict[str, Cost]:
    superset = site.superset(workers=1)
    users = [User(site, number) for number in site.users]
    browser = site.browser(superset)
    # Superset's start must be over before anything is measured.
    ask_superset(browser, "get_chart_info", users[0])
    operator, turns = Operator(site, superset.url), itertools.cycle(users)
    costs = {f"facetd {row}": Cost(command_cost(partial(run, operator), turns, site))
             for row, run in COMMANDS.items()}
    # The operator's role has made the history's table, which the daemon's role needs too.
    site.metadata.sql(f"GRANT USAGE ON SCHEMA facetd TO {METADATA_ROLE};"
                      f"GRANT ALL ON ALL TABLES IN SCHEMA facetd TO {METADATA_ROLE}")
    # Without Superset's address, facetd cannot pass any of its work on.
    daemon = site.daemon(superset={"url": None})
    if missing := without_rows(daemon):
        sys.exit(f"bench: add a row for {', '.join(sorted(missing))} to t/bench/*_rows.py")
    client = daemon.client_with(None)
    for row, work in TOOLS.items():
        if row == "undo_change":
            make_changes_to_undo(client, users)
        if row.startswith("restore_dataset"):
            make_datasets_to_delete(site, users)
        costs[row] = Cost(server_cost(partial(ask_facetd, client, row), turns,
                                      site.meter(daemon.server.pid), WARMING_CALLS))
        if work(users[0]).rest:
            costs[row].theirs = server_cost(partial(ask_superset, browser, row), turns,
                                            site.meter(superset.server.pid), 1)
    return costs


def label(row: str) -> str:
    return re.sub(r"^(facetd )?\S+", r"`\g<0>`", row)


def main(cluster: Cluster) -> int:
    def costs_at(scale: int) -> dict[str, Cost]:
        with copy_of_site(cluster, scale) as site:
            return measure(site)

    def cell(cpu: Cpu) -> str:
        return both(cpu.server, cpu.postgres)

    small, large = map(costs_at, SCALES)
    growth = {row: large[row].ours.total / small[row].ours.total for row in large}
    matched = [(row, cost.ours, cost.theirs, small_theirs) for row, cost in large.items()
               if cost.theirs and (small_theirs := small[row].theirs)]
    report = Report("Call", "facetd", "Superset", "facetd's share", "Its share at scale 1",
                    "facetd against scale 1")
    for row, ours, theirs, small_theirs in sorted(
            matched, key=lambda one: one[2].total / one[1].total):
        report.row(label(row), cell(ours), cell(theirs), share(ours.total, theirs.total),
                   share(small[row].ours.total, small_theirs.total), f"{growth[row]:.1f} times")
        if row in LIMITED:
            report.require(10 * ours.total <= theirs.total, "at most 1/10 of Superset's CPU")

    alone = Report("Call or command", "At scale 10", "At scale 1", "Ratio")
    for row in sorted(growth, key=lambda row: -growth[row]):
        if not large[row].theirs:
            alone.row(label(row), cell(large[row].ours), cell(small[row].ours),
                      f"{growth[row]:.1f}")
    return report.status
