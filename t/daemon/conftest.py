import itertools
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.client import ask
from support.process import wait_for


class Gate:
    """Holds the queries of one dropdown inside the warehouse until open() is called."""

    DASHBOARD, ITEM, RECORDING = "operations", ask("summary-country"), "operations/virtual"

    def __init__(self, metadata, cursor, pool):
        self._metadata, self._cursor, self._pool = metadata, cursor, pool
        self._limits = itertools.cycle(range(30, 100))
        self._cursor.execute("SELECT pg_advisory_lock(1)")
        self.delay(0)

    def delay(self, seconds):
        """Makes each query sleep before it comes to the gate."""
        self._metadata.sql(
            "UPDATE tables SET sql = %s WHERE table_name = 'regional_summary'",
            "SELECT region, country FROM orders WHERE (SELECT pg_advisory_xact_lock_shared(1)::text"
            f" FROM pg_sleep({seconds})) = ''")

    def send(self, client, *more_items):
        """Starts a call, and returns its future. Its limit keeps it from sharing a query."""
        item = self.ITEM | {"limit": next(self._limits)}
        return self._pool.submit(client.discover, self.DASHBOARD, item, *more_items)

    def held(self):
        """The process ids of the queries that are held."""
        self._cursor.execute("SELECT pid FROM pg_stat_activity WHERE usename = 'warehouse_reader'"
                             " AND wait_event IN ('advisory', 'PgSleep')")
        return [pid for pid, in self._cursor]

    def wait_until_holding(self, count):
        wait_for(f"{count} queries at the gate", lambda: len(self.held()) == count)

    def open(self):
        self._cursor.execute("SELECT pg_advisory_unlock_all()")


@pytest.fixture
def gate(cluster, metadata):
    with ThreadPoolExecutor(8) as pool, cluster.warehouse.session() as cursor:
        yield Gate(metadata, cursor, pool)


@pytest.fixture
def edit_filter(metadata):
    """edit_filter("sales", "city", sortMetric="units") replaces keys of a saved definition."""
    def edit(slug, name, **changes):
        [(text,)] = metadata.sql("SELECT json_metadata FROM dashboards WHERE slug = %s", slug)
        saved = json.loads(text)
        [definition] = [one for one in saved["native_filter_configuration"]
                        if one["id"] == f"NATIVE_FILTER-{name}"]
        definition.update(changes)
        metadata.sql("UPDATE dashboards SET json_metadata = %s WHERE slug = %s",
                     json.dumps(saved), slug)

    return edit
