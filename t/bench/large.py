"""Dropdowns on the large site, beside Superset's. Then the other rows of that site."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial

from support import BUILD, TOP
from support.browser import Page
from support.facetd import Daemon
from support.postgres import Cluster
from support.process import PATIENCE
from support.recordings import filters_of

from . import large_fairness, large_memory, large_reactor, large_reads, large_search, large_terms
from .large_site import ACTIVE_USERS, SCALES, LargeSite
from .load import Call, Figures, by_browsers, by_wrk, in_turns, write_calls
from .report import Report, both, draw, share

CLIENTS = {32: "32 clients", 1: "one client"}
SECONDS = 0.5
SUPERSET_SECONDS = 1
FEWEST_CALLS = 64
WARMING_CALLS = ACTIVE_USERS
SUPERSET_WORKERS = 2

Bars = dict[str, tuple[float, float]]


class Facetd:
    """Each run takes the next calls, as many as should last for SECONDS."""

    def __init__(self, site: LargeSite, daemon: Daemon, calls: list[Call]) -> None:
        self._site, self._daemon, self._sent = site, daemon, 0
        self._rates = dict.fromkeys(CLIENTS, 0.0)
        self._file = write_calls(site.folder() / "calls", calls)
        while self._sent < WARMING_CALLS:
            self.run(max(CLIENTS))
        self.run(min(CLIENTS))

    def run(self, clients: int) -> Figures:
        count = max(FEWEST_CALLS, round(self._rates[clients] * SECONDS))
        with self._site.writing_logs():
            figures = by_wrk(self._daemon.url, self._site.meter(self._daemon.server.pid),
                             self._file, clients, PATIENCE, range(self._sent, self._sent + count))
        self._sent += count
        self._rates[clients] = figures.rate
        return figures


def superset_on(site: LargeSite) -> Callable[[], Figures]:
    superset, cases = site.superset(SUPERSET_WORKERS), site.cases()
    browser = site.browser(superset)
    stored = {number: filters_of(text) for number, text in site.metadata.sql(
        "SELECT id, json_metadata FROM dashboards WHERE id = ANY (%s)",
        [case["dashboard"] for case in cases])}
    pages = itertools.cycle([
        (Page(browser, case, browser.identify(case), stored[case["dashboard"]]), case)
        for case in cases])

    def run() -> Figures:
        with site.writing_logs():
            return by_browsers(pages, site.meter(superset.server.pid), SUPERSET_WORKERS,
                               SUPERSET_SECONDS)

    # The first run waits for the workers to load, and the second warms both.
    run(), run()
    return run


@contextmanager
def with_script(site: LargeSite) -> Iterator[None]:
    site.metadata.load(TOP / "etc" / "speedup.sql")
    try:
        yield
    finally:
        site.metadata.load(TOP / "etc" / "speedup-remove.sql")


def ordinary(report: Report, sites: list[LargeSite], supersets: list[Callable[[], Figures]],
             scripted: bool) -> Bars:
    """`sites` and `supersets` are those of the smaller scale, then of the larger."""
    database, least = ("with the script", 50) if scripted else ("unchanged", 25)
    with ExitStack() as daemons:
        loads = [Facetd(site, daemons.enter_context(site.daemon()), site.calls()) for site in sites]
        small_rival, rival, *ours = in_turns(*supersets, *(
            partial(load.run, clients) for clients in CLIENTS for load in loads))
    for clients, small, large in zip(CLIENTS.values(), ours[::2], ours[1::2]):
        for site, figures, theirs in zip(sites, (small, large), (small_rival, rival)):
            report.row(f"A dropdown, database {database}, scale {site.scale}, {clients}",
                       f"{both(figures.cpu, figures.postgres)},"
                       f" {share(figures.total, theirs.total)} of Superset's"
                       f" {both(theirs.cpu, theirs.postgres)}"
                       + (f"; {large.total / small.total - 1:+.0%} against scale {sites[0].scale}"
                          if figures is large else ""))
        report.require(least * large.total <= rival.total, f"at most 1/{least} of Superset's CPU")
        if scripted:
            report.require(large.total <= 1.25 * small.total, "at most +25%")
    label = ", with the script" if scripted else ""
    return {f"Superset 4.1.2{label}": (rival.cpu, rival.postgres),
            f"facetd{label}": (ours[1].cpu, ours[1].postgres)}


def heavy(report: Report, site: LargeSite, scripted: bool) -> None:
    """The same users ask for both, so that caches help both alike."""
    with site.daemon() as daemon:
        loads = [Facetd(site, daemon, site.calls(site.heavy_users(), heavy=is_heavy))
                 for is_heavy in (False, True)]
        ours = in_turns(*(partial(load.run, clients) for clients in CLIENTS for load in loads))
    for clients, usual, figures in zip(CLIENTS.values(), ours[::2], ours[1::2]):
        report.row("A dropdown on the heavy dashboard, database"
                   f" {'with the script' if scripted else 'unchanged'}, {clients}",
                   f"{both(figures.cpu, figures.postgres)},"
                   f" {figures.total / usual.total:.1f} times an ordinary one")
        report.require(figures.total <= 3 * usual.total, "at most 3 times")


def dropdowns(report: Report, cluster: Cluster) -> None:
    bars: Bars = {}
    with ExitStack() as stack:
        # Only the site that is being measured has its logs written.
        sites = [stack.enter_context(closing(LargeSite(cluster, scale))) for scale in SCALES]
        supersets = list(map(superset_on, sites))
        for scripted in False, True:
            if scripted:
                for site in sites:
                    stack.enter_context(with_script(site))
            bars |= ordinary(report, sites, supersets, scripted)
            heavy(report, sites[-1], scripted)
    draw(BUILD / "performance.svg", "CPU time of one dropdown on a large, busy site", bars)


def main(cluster: Cluster) -> int:
    report = Report()
    dropdowns(report, cluster)
    for part in (large_fairness, large_memory, large_reactor, large_reads, large_terms,
                 large_search):
        part.rows(report, cluster)
    return report.status
