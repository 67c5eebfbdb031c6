"""One dropdown in facetd, in the real Superset, and in a minimal C server (floor.c)."""

import itertools
import re
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from support import BUILD
from support.browser import Browser
from support.client import ask, listing
from support.facetd import Daemon, write_config
from support.postgres import Cluster
from support.process import Server
from support.fixture_builder import Builder, definition
from support.superset import Superset

from .cpu import Meter
from .load import (CROWD, SECONDS, Call, Figures, by_browsers, by_wrk, in_turns, memory_mb,
                   write_calls)
from .report import Report
from .retailer import Site, cut_orders

CLIENTS = 32
SIGNED_IN = 8

Load = Callable[[int], Figures]


class Bench(ExitStack):
    """Starts servers, which end with it. Each comes as a function of the number of clients."""

    def folder(self) -> Path:
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="facetd-bench-")))

    def daemon(self, site: Site) -> Daemon:
        return self.enter_context(Daemon(write_config(self.folder(), site.metadata)))

    def facetd(self, site: Site, calls: list[Call] | None = None,
               only: range | None = None) -> Load:
        daemon = self.daemon(site)
        file = write_calls(self.folder() / "calls", calls or site.calls())
        by_wrk(daemon.url, Meter(daemon.server.pid), file, CLIENTS, seconds=1)
        return lambda clients: by_wrk(daemon.url, Meter(daemon.server.pid), file, clients,
                                      60 if only else SECONDS, only)

    def start_superset(self, site: Site) -> Superset:
        return self.enter_context(Superset(self.folder(), site.metadata, workers=2, tuned=False))

    def superset(self, site: Site, started: Superset | None = None, seconds: int = SECONDS) -> Load:
        superset = started or self.start_superset(site)
        browser, meter = Browser(superset.url), Meter(superset.server.pid)
        pages = itertools.cycle([(browser.open(case), case) for case in site.cases(SIGNED_IN)])
        by_browsers(pages, meter, 4, seconds=1)
        return lambda clients: by_browsers(pages, meter, clients, seconds)

    def floor(self, site: Site) -> Load:
        folder = self.folder()
        server = Server([BUILD / "t/bench/floor", site.metadata.superuser_uri], folder / "log")
        self.callback(server.stop)
        url = server.wait_until("listen", lambda: re.search(r"on (\S+)\n", server.log))[1]
        file = write_calls(folder / "calls", [Call("admin", site.calls()[0].request, "admin")])
        return lambda clients: by_wrk(url, Meter(server.pid), file, clients)


def cost(ours: Figures, theirs: Figures) -> str:
    return (f"{ours.cpu * 1e6:.0f} µs, 1/{theirs.cpu / ours.cpu:.0f} of Superset's"
            f" {theirs.cpu * 1e3:.1f} ms")


def plain(report: Report, bench: Bench, site: Site, facetd: Load, superset: Load) -> None:
    floor = bench.floor(site)
    ours, theirs, least = in_turns(
        lambda: facetd(CLIENTS), lambda: superset(2), lambda: floor(CLIENTS))
    report.row("CPU per dropdown", cost(ours, theirs))
    report.require(theirs.cpu >= 200 * ours.cpu, "at most 1/200 of Superset's CPU")
    report.row("CPU per dropdown, compared with a minimal C server",
               f"{ours.cpu / least.cpu:.1f} times that server's {least.cpu * 1e6:.0f} µs")
    report.row("CPU per dropdown, with a single client", cost(facetd(1), theirs))

    ours, theirs, crowd = facetd(64), superset(64), facetd(CROWD)
    report.row("Dropdowns per second, with 64 clients",
               f"{ours.rate:.0f}, {ours.rate / theirs.rate:.0f} times Superset's {theirs.rate:.1f}")
    report.require(ours.rate >= 100 * theirs.rate, "at least 100 times Superset's rate")
    report.row("Response time, with 1,000 clients",
               f"median {crowd.p50 * 1e3:.0f} ms, p99 {crowd.p99 * 1e3:.0f} ms; no errors")
    report.require(crowd.p99 < 3 * crowd.p50, "a p99 under 3 times the median")


def templated(report: Report, cluster: Cluster) -> None:
    with Bench() as bench:
        site = Site(cluster, 1000, templated=True)
        facetd, superset = bench.facetd(site), bench.superset(site)
        ours, theirs = in_turns(lambda: facetd(CLIENTS), lambda: superset(2))
    report.row("CPU per dropdown, with Jinja in a row-level security rule", cost(ours, theirs))
    report.require(theirs.cpu >= 150 * ours.cpu, "at most 1/150 of Superset's CPU")


def page(report: Report, bench: Bench, site: Site) -> None:
    one, many = (bench.facetd(site, site.page_calls(width))(CLIENTS) for width in (1, 20))
    report.row("CPU for a call that lists 20 filters",
               f"{many.cpu / one.cpu:.1f} times that of a call for one filter")
    report.require(many.cpu <= 12 * one.cpu, "at most 12 times")


def start(report: Report, bench: Bench, site: Site) -> None:
    [case], began = site.cases(1), time.monotonic()
    daemon = bench.daemon(site)
    assert daemon.client(case["user"]).dropdown(
        case["dashboard"], ask("country"), filter_state={"dataMask": case["dataMask"]}
    ) == listing(*case["values"])
    wait, memory = time.monotonic() - began, memory_mb(daemon.server.pid)
    report.row("Memory of the idle daemon", f"{memory:.1f} MB")
    report.require(memory < 25, "under 25 MB")
    report.row("Time from starting the daemon to its first result", f"{wait * 1e3:.0f} ms")
    report.require(wait < 0.2, "under 200 ms")


def stampede(report: Report, bench: Bench, site: Site) -> None:
    """Each query writes a line to the server's log."""
    cluster = site.metadata.cluster
    cluster.warehouse.sql("CREATE FUNCTION slow() RETURNS text LANGUAGE plpgsql AS"
                          " $$BEGIN RAISE LOG 'slow query'; PERFORM pg_sleep(2); RETURN 'x'; END$$")
    with site.metadata.session() as cursor:
        builder = Builder(site.metadata, cursor)
        dashboard = builder.dashboard(definition("v", builder.dataset(
            {"v": "TEXT"}, sql="SELECT slow() AS v")))
    daemon = bench.daemon(site)
    clients = [daemon.client(user) for user in ["alice", "dana", "emma", "ravi"] * 50]
    with ThreadPoolExecutor(len(clients)) as pool:
        for call in [pool.submit(client.dropdown, dashboard, ask("v")) for client in clients]:
            assert call.result() == listing("x")
    queries = cluster.log.count("LOG:  slow query")
    report.row("Warehouse queries for 200 identical calls at once", str(queries))
    report.require(1 <= queries <= 2, "1 or 2 queries")


def main() -> int:
    with Cluster() as cluster, Bench() as bench:
        site, report = Site(cluster, 1000), Report()
        with Bench() as full:
            ours, theirs = full.facetd(site)(CLIENTS), full.superset(site)(2)
            report.row("CPU per dropdown, on the full table of 12,000 rows",
                       f"{cost(ours, theirs)}; {ours.rate:.0f} calls a second against"
                       f" Superset's {theirs.rate:.1f}")
        cut_orders(cluster)

        site = Site(cluster, 1000)
        facetd = bench.facetd(site)
        with Bench() as rivals:
            plain(report, rivals, site, facetd, rivals.superset(site))
        templated(report, cluster)
        for work in page, start, stampede:
            work(report, bench, site)
    return report.status
