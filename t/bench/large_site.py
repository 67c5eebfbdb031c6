"""The large, busy site of t/fixtures/large-site, and calls by many of its users."""

import random
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from support import FIXTURES, Json, tokens
from support.browser import Browser
from support.facetd import SECRET_KEY, Daemon, Section, write_config
from support.fixture_builder import mask
from support.postgres import Cluster, Database
from support.recordings import request_of
from support.superset import Superset

from .cpu import Meter, cpu_seconds, own_seconds
from .load import Call, as_in_reply
from .logs import writing_logs

SCALES = 1, 10
ACTIVE_USERS = 1000
FIRST_ID = 1000
HEAVY_DASHBOARD = 500
DATASETS_A_ROLE = 20
TENANTS = 50


@contextmanager
def built() -> Iterator[Cluster]:
    """A cluster with the databases `scale1` and `scale10`, and their warehouse."""
    with Cluster() as cluster:
        cluster.warehouse.load(FIXTURES / "large-site" / "warehouse.sql")
        for scale in SCALES:
            metadata = cluster.metadata()
            metadata.load(FIXTURES / "large-site" / "metadata.sql", scale=str(scale))
            cluster.admin.sql(f"ALTER DATABASE {metadata.name} RENAME TO scale{scale}")
        cluster.admin.sql("CHECKPOINT")
        yield cluster


def wait_for_search(daemon: Daemon) -> bool:
    """On a site that it finds large, the daemon is busy for a while after it starts."""
    server = daemon.server
    return "for search in the background" in server.log and bool(
        server.wait_until("read the words", lambda: "search is ready" in server.log))


class LargeSite(ExitStack):
    """One site of a built() cluster. Within its `with` block, logs are written.

    A user is a number N: `uN` has the ID FIRST_ID + N, and so has the dashboard that they own.
    """

    def __init__(self, cluster: Cluster, scale: int = 10, name: str | None = None) -> None:
        super().__init__()
        self.cluster, self.scale = cluster, scale
        self.metadata = Database(cluster, name or f"scale{scale}")
        self.people, self.datasets = 2000 * scale, 500 * scale
        self.users = random.Random(1).sample(range(self.people), ACTIVE_USERS)
        self._values = cache(lambda c1, c2, hidden: [value for value, in cluster.warehouse.sql(
            "SELECT DISTINCT c3 FROM wide WHERE c1 = %s AND c2 = %s AND tenant NOT IN %s"
            " ORDER BY 1", c1, c2, hidden)])

    def __enter__(self) -> "LargeSite":
        self.enter_context(self.writing_logs())
        return self

    @contextmanager
    def writing_logs(self) -> Iterator[None]:
        with writing_logs(self.metadata) as self._log_writer:
            yield

    def folder(self) -> Path:
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="facetd-bench-")))

    def daemon(self, **overrides: Section) -> Daemon:
        """A starting_daemon() that has ended its work in the background."""
        daemon = self.starting_daemon(**overrides)
        wait_for_search(daemon)
        return daemon

    def starting_daemon(self, **overrides: Section) -> Daemon:
        """It ends with the site's `with` block, if not before."""
        return self.enter_context(Daemon(write_config(self.folder(), self.metadata, **overrides)))

    def superset(self, workers: int) -> Superset:
        return self.enter_context(Superset(
            self.folder(), self.metadata, "WTF_CSRF_ENABLED = False\n", workers, tuned=False))

    def browser(self, superset: Superset) -> Browser:
        """Each active user has the token that Superset would give them at a login."""
        browser = Browser(superset.url)
        for user in self.users:
            browser.admit(f"u{user}", tokens.mint(
                str(FIRST_ID + user), SECRET_KEY, type="access", fresh=True, iss=None, aud=None))
        return browser

    def postgres_seconds(self) -> float:
        """The CPU time of all its processes, but for the backend that writes the logs."""
        return cpu_seconds(self.cluster.pid) - own_seconds(self._log_writer)

    def meter(self, pid: int) -> Meter:
        return Meter(pid, self.postgres_seconds)

    def dataset(self, user: int) -> int:
        """The one on which the user's own dashboard and charts are built."""
        return FIRST_ID + user % self.datasets

    def hidden_tenants(self, user: int, dataset: int) -> tuple[int, ...]:
        """One for each of the user's roles that may read the dataset."""
        return tuple(role % TENANTS for role in (user, user + 1)
                     if (dataset - FIRST_ID - role) % self.datasets < DATASETS_A_ROLE)

    def heavy_users(self) -> list[int]:
        """All who may read the filters of the heavy dashboard."""
        return [user for user in range(self.people) if self.hidden_tenants(user, FIRST_ID)]

    def cases(self, users: Sequence[int] = (), heavy: bool = False) -> list[Json]:
        """c3 under c1 and c2. A value that no row has makes each query unique."""
        users = users or (self.heavy_users() if heavy else self.users)
        cases = []
        for number in range(ACTIVE_USERS):
            user, c1, c2 = users[number % len(users)], f"v1_{number % 4}", f"v2_{number % 5}"
            hidden = self.hidden_tenants(user, FIRST_ID if heavy else self.dataset(user))
            cases.append({
                "user": f"u{user}", "filter_id": "NATIVE_FILTER-c3", "urlParams": [],
                "dashboard": HEAVY_DASHBOARD if heavy else FIRST_ID + user,
                "dataMask": {"NATIVE_FILTER-c1": mask("c1", [c1, f"other {number}"]),
                             "NATIVE_FILTER-c2": mask("c2", [c2])},
                "values": self._values(c1, c2, hidden)})
        return cases

    def calls(self, users: Sequence[int] = (), heavy: bool = False) -> list[Call]:
        return [Call(case["user"], request_of(case), as_in_reply(case["values"]))
                for case in self.cases(users, heavy)]
