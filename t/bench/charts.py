"""The gallery's charts that facetd runs by itself, against Superset's worker."""

import statistics

from support import Json, gallery
from support.browser import Browser
from support.client import Client
from support.facetd import Daemon, write_config
from support.numbers import chart_data
from support.postgres import Cluster
from support.superset import Superset

from .cpu import Meter
from .dropdown import Bench
from .load import Call, by_wrk, write_calls
from .report import Report, milliseconds, share

TURNS = 7
PASSES = 3


def page_request(chart: Json, params: Json) -> Json:
    dataset = int(params["datasource"].removesuffix("__table"))
    return {"datasource": {"id": dataset, "type": "table"}, "queries": chart["queries"],
            "form_data": params, "result_format": "json", "result_type": "full"}


def checked_call(admin: Client, chart: Json) -> Call:
    """All rows are compared with the page's here. While it is timed, their number is."""
    reply = chart_data(admin, chart["id"])
    assert gallery.difference(reply, chart["results"]) is None, chart["id"]
    return Call("admin", {"identifier": chart["id"]},
                f'\\"total_rows\\":{reply.value["total_rows"]},', "get_chart_data")


def in_superset(superset: Superset, browser: Browser, requests: list[Json]) -> float:
    meter = Meter(superset.worker_pid)
    for request in requests:
        status, reply = browser.ask("admin", "POST", "chart/data", request)
        assert status == 200, reply
    return meter.read(len(requests)).server


def main() -> int:
    charts = [chart for chart in gallery.read() if chart["queries"] != "legacy"]
    with Cluster() as cluster, Bench() as bench:
        site = gallery.load(cluster.metadata())
        params = {row[0]: row[1] for row in site.sql("SELECT id, params::json FROM slices")}
        requests = [page_request(chart, params[chart["id"]]) for chart in charts]
        superset = bench.enter_context(Superset(bench.folder(), site, tuned=False))
        browser = Browser(superset.url)
        in_superset(superset, browser, requests)

        daemon = bench.enter_context(
            Daemon(write_config(bench.folder(), site, superset={"url": None})))
        admin = daemon.client("admin")
        calls = write_calls(bench.folder() / "calls",
                            [checked_call(admin, chart) for chart in charts])

        def in_facetd(passes: int) -> float:
            return by_wrk(daemon.url, Meter(daemon.server.pid), calls, 1, seconds=60,
                          only=range(len(charts) * passes)).cpu

        turns = []
        for _ in range(TURNS):
            in_facetd(1)  # Superset's log has emptied the metadata cache
            turns.append((in_facetd(PASSES), in_superset(superset, browser, requests)))
    ours, theirs = (statistics.median(column) for column in zip(*turns))
    report = Report()
    report.row(f"CPU per chart, over {len(charts)} charts", f"{milliseconds(ours)} ms,"
               f" {share(ours, theirs)} of Superset's {milliseconds(theirs)} ms")
    report.require(theirs >= 100 * ours, "at most 1/100 of Superset's CPU")
    return report.status
