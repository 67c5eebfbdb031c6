"""The tool `search`, for an admin who sees everything and for ordinary users."""

from functools import partial

from support.client import Client
from support.facetd import Daemon
from support.postgres import Cluster

from .cpu import Meter
from .large_site import FIRST_ID, LargeSite, wait_for_search
from .large_terms import measure
from .report import Report

TARGET_MS = 200
RUNS = 9


def finds(clients: list[tuple[Client, int]], query: str, kind: str, run: int) -> bool:
    """With a number in the query, the user's own dashboard must come first."""
    client, user = clients[run % len(clients)]
    first = client.call("search", request={"query": query.format(user)}).value["results"][0]
    return first["type"] == kind and ("{}" not in query or first["id"] == FIRST_ID + user)


def rows(report: Report, cluster: Cluster) -> None:
    with LargeSite(cluster) as site, site.metadata.session() as writer:
        def start() -> tuple[Daemon, Meter]:
            daemon = site.starting_daemon()
            return daemon, site.meter(daemon.server.pid)

        def prepares(_: int) -> bool:
            return wait_for_search(daemon)

        def after_a_write(clients: list[tuple[Client, int]], number: int) -> bool:
            writer.execute("UPDATE slices SET changed_on = changed_on WHERE id = %s",
                           [FIRST_ID + 5 * clients[number % len(clients)][1]])
            return finds(clients, "board {}", "dashboard", number)

        for who, name, users in [("an ordinary user", "u{}", site.users[:RUNS]),
                                 ("an admin", "admin", site.users[:1])]:
            daemon, meter = start()
            clients = [(daemon.client(name.format(user)), user) for user in users]
            measure(report, meter, f"The first `search` by {who}, as facetd starts", 1,
                    partial(finds, clients, "board {}", "dashboard"))
            daemon.stop()

            daemon, meter = start()
            measure(report, meter, "Reading all words in the background", 1, prepares)
            clients = [(daemon.client(name.format(user)), user) for user in users]
            by_title = partial(finds, clients, "board {}", "dashboard")
            measure(report, meter, f"The first `search` by {who} after that", 1, by_title)
            for number in range(len(clients)):
                by_title(number)
            for what, is_right in [
                    ("for a dashboard's title", by_title),
                    ("for words that every chart has",
                     partial(finds, clients, "chart that shows thigns", "chart")),
                    ("just after a chart was saved", partial(after_a_write, clients))]:
                median = measure(report, meter, f"`search` by {who}, {what}", RUNS, is_right)
                report.require(median < TARGET_MS, f"under {TARGET_MS} ms")
