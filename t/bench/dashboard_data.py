"""One get_dashboard_data on the `sales` dashboard, against Superset's worker on its charts."""

import json
import statistics

from support import Json
from support.browser import Browser
from support.client import Client
from support.facetd import Daemon, write_config
from support.postgres import Cluster
from support.superset import Superset

from .cpu import Meter
from .dropdown import Bench
from .report import Report, milliseconds, share

ROUNDS, OUR_CALLS, THEIR_CALLS = 5, 100, 3
CONTEXTS = ("SELECT s.id, s.query_context::json FROM slices s JOIN dashboard_slices ds"
            " ON ds.slice_id = s.id JOIN dashboards d ON d.id = ds.dashboard_id"
            " WHERE d.slug = 'sales'")


def in_superset(browser: Browser, contexts: dict[int, Json]) -> dict[int, int]:
    """The number of each chart's rows."""
    counts = {}
    for chart, context in contexts.items():
        status, reply = browser.ask("alice", "POST", "chart/data", context)
        assert status == 200, reply
        counts[chart] = len(reply["result"][0]["data"])
    return counts


def in_facetd(alice: Client, counts: dict[int, int]) -> tuple[int, int]:
    """The bytes of the reply, and of the rows in it."""
    result = alice.call("get_dashboard_data", request={"identifier": "sales"})
    charts = result.value["charts"]
    assert {chart["chart_id"]: chart.get("row_count", len(chart["sample_data"]))
            for chart in charts} == counts, (charts, counts)
    return len(result.text.encode()), sum(
        len(json.dumps(chart["sample_data"], separators=(",", ":"))) for chart in charts)


def main() -> int:
    ours, theirs = [], []
    with Cluster() as cluster, Bench() as bench:
        site = cluster.metadata()
        contexts = {row[0]: row[1] for row in site.sql(CONTEXTS)}
        superset = bench.enter_context(Superset(bench.folder(), site, tuned=False))
        browser = Browser(superset.url)
        counts = in_superset(browser, contexts)
        daemon = bench.enter_context(
            Daemon(write_config(bench.folder(), site, superset={"url": None})))
        alice = daemon.client("alice")
        size, data = in_facetd(alice, counts)
        for _ in range(ROUNDS):
            meter = Meter(superset.worker_pid)
            for _ in range(THEIR_CALLS):
                in_superset(browser, contexts)
            theirs.append(meter.read(THEIR_CALLS).server)
            meter = Meter(daemon.server.pid)
            for _ in range(OUR_CALLS):
                in_facetd(alice, counts)
            ours.append(meter.read(OUR_CALLS).server)
    our, their = statistics.median(ours), statistics.median(theirs)
    report = Report()
    report.row(f"CPU for {len(counts)} charts", f"{milliseconds(our)} ms,"
               f" {share(our, their)} of Superset's {milliseconds(their)} ms")
    report.require(their >= 100 * our, "at most 1/100 of Superset's CPU")
    report.row("Size of the reply", f"{size:,} bytes, of which {data:,} are rows")
    return report.status
