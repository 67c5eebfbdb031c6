"""The dropdown of dropdown.py, with the warehouse on ClickHouse, MariaDB and MySQL."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from support.clickhouse import ClickHouse
from support.facetd import Daemon, write_config
from support.mysql import MySql
from support.postgres import Cluster, Database
from support.warehouses import adapt

from .dropdown import CLIENTS, Bench, cost
from .load import in_turns
from .report import Report
from .retailer import Site, cut_orders

ENGINES: dict[str, Callable[[Path, Database], ClickHouse | MySql]] = {
    "ClickHouse": ClickHouse,
    "MariaDB": partial(MySql, "mariadb"),
    "MySQL": partial(MySql, "mysql"),
}

# A run that ends by the clock would cancel the calls under way, and count their cost.
CALLS = range(1000)

# MySQL lacks this operator.
REWRITES = {"sales_rep IS DISTINCT FROM": "coalesce(sales_rep, '') <>"}


class NativeBench(Bench):
    def daemon(self, site: Site) -> Daemon:
        """It has no Superset to fall back to."""
        return self.enter_context(
            Daemon(write_config(self.folder(), site.metadata, superset={"url": None})))


def measure(report: Report, cluster: Cluster, name: str) -> None:
    with NativeBench() as bench:
        site, server = Site(cluster, 1000), ENGINES[name](bench.folder(), cluster.warehouse)
        bench.push(server)
        server.move(site.metadata)
        adapt(site.metadata, [], REWRITES)
        loading = bench.start_superset(site)
        facetd = bench.facetd(site, only=CALLS)
        # These engines answer too slowly for the usual warming to reach every user.
        facetd(CLIENTS)
        superset = bench.superset(site, loading, seconds=2)
        ours, theirs = in_turns(lambda: facetd(CLIENTS), lambda: superset(2))
        single = facetd(1)
    report.row(f"CPU per dropdown on {name}", cost(ours, theirs))
    report.require(theirs.cpu >= 150 * ours.cpu, "at most 1/150 of Superset's CPU")
    report.row(f"CPU per dropdown on {name}, with a single client", cost(single, theirs))


def main() -> int:
    with Cluster() as cluster:
        report = Report()
        cut_orders(cluster)
        for name in ENGINES:
            measure(report, cluster, name)
    return report.status
