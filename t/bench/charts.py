"""The gallery's charts that facetd runs by itself, against Superset's worker."""

import statistics
from concurrent.futures import ThreadPoolExecutor

from support import Json, gallery
from support.browser import Browser
from support.client import Client
from support.facetd import Daemon, write_config
from support.numbers import chart_data
from support.postgres import Cluster
from support.superset import Superset

from .cpu import Meter
from .dropdown import Bench
from .load import ROUNDS, Call, by_wrk, write_calls
from .report import Report, milliseconds, share

PAGE_REQUESTS = 6  # that a browser sends to one host at once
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


def in_superset(superset: Superset, browser: Browser, requests: list[Json], clients: int) -> float:
    meter = Meter(superset.worker_pid)
    with ThreadPoolExecutor(clients) as pool:
        for status, reply in pool.map(
                lambda request: browser.ask("admin", "POST", "chart/data", request), requests):
            assert status == 200, reply
    return meter.read(len(requests)).server


def compare(report: Report, name: str, turns: list[tuple[float, float]]) -> float:
    ours, theirs = (statistics.median(column) for column in zip(*turns))
    report.row(name, f"{milliseconds(ours)} ms, {share(ours, theirs)} of Superset's"
               f" {milliseconds(theirs)} ms")
    return float(theirs / ours)


def main() -> int:
    charts = [chart for chart in gallery.read() if chart["queries"] != "legacy"]
    report = Report()
    with Cluster() as cluster, Bench() as bench:
        site = gallery.load(cluster.metadata())
        params = {row[0]: row[1] for row in site.sql("SELECT id, params::json FROM slices")}
        requests = [page_request(chart, params[chart["id"]]) for chart in charts]
        superset = bench.enter_context(Superset(bench.folder(), site, tuned=False))
        browser = Browser(superset.url)
        in_superset(superset, browser, requests, 1)

        daemon = bench.enter_context(
            Daemon(write_config(bench.folder(), site, superset={"url": None})))
        admin = daemon.client("admin")
        calls = write_calls(bench.folder() / "calls",
                            [checked_call(admin, chart) for chart in charts])

        def turn(clients: int) -> tuple[float, float]:
            ours = by_wrk(daemon.url, Meter(daemon.server.pid), calls, clients, seconds=60,
                          only=range(len(charts) * PASSES))
            return ours.cpu, in_superset(superset, browser, requests, clients)

        gain = compare(report, f"CPU per chart, over {len(charts)} charts, six at a time",
                       [turn(PAGE_REQUESTS) for _ in range(ROUNDS)])
        report.require(gain >= 100, "at most 1/100 of Superset's CPU")
        compare(report, "The same, one at a time", [turn(1) for _ in range(ROUNDS)])
    return report.status
