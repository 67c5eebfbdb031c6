"""The gallery's charts that facetd runs by itself, against Superset's worker."""

from support import Json, gallery
from support.browser import Browser
from support.client import Client
from support.facetd import MEASURED, Daemon, write_config
from support.numbers import chart_data
from support.postgres import Cluster
from support.superset import Superset

from .cpu import Meter
from .dropdown import Bench
from .load import Call, by_wrk, write_calls
from .report import Report, milliseconds, share

TURNS = 9
PASSES = 3
# Few, so that calls seldom share a query.
CLIENTS = 8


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


def report_median(report: Report, title: str, turns: list[tuple[float, float]]) -> float:
    """The machine's speed drifts, so both times are those of the turn with the median share."""
    ours, theirs = sorted(turns, key=lambda turn: turn[0] / turn[1])[len(turns) // 2]
    report.row(title, f"{milliseconds(ours)} ms,"
               f" {share(ours, theirs)} of Superset's {milliseconds(theirs)} ms")
    return ours / theirs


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
            Daemon(write_config(bench.folder(), site, server=MEASURED, superset={"url": None})))
        admin = daemon.client("admin")
        calls = write_calls(bench.folder() / "calls",
                            [checked_call(admin, chart) for chart in charts])

        def in_facetd(clients: int, passes: int = PASSES) -> float:
            return by_wrk(daemon.url, Meter(daemon.server.pid), calls, clients, seconds=60,
                          only=range(len(charts) * passes)).cpu

        busy, single = [], []
        for _ in range(TURNS):
            in_facetd(1, passes=1)  # Superset's log has emptied the metadata cache
            ours = in_facetd(CLIENTS), in_facetd(1)
            theirs = in_superset(superset, browser, requests)
            busy.append((ours[0], theirs))
            single.append((ours[1], theirs))
        shared = daemon.figures().get("facetd_queries_shared_total", 0)
    report = Report()
    median = report_median(report, f"CPU per chart, over {len(charts)} charts", busy)
    report.require(median <= 1 / 100, "at most 1/100 of Superset's CPU")
    report_median(report, "CPU per chart, with a single client", single)
    report.row("Queries that two calls shared", f"{shared:.0f}")
    return report.status
