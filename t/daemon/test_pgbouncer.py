"""Both kinds of database behind a pooler that gives each transaction to any connection."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.boards import Boards, grant_what_check_asks
from support.client import ask, encode_request, listing
from support.pgbouncer import pgbouncer
from support.recordings import complete, recorded, request_of

POOL_SIZE = 2


@pytest.fixture
def pooled(cluster, metadata):
    """The settings of a daemon that reaches the metadata and the warehouse through PgBouncer."""
    with pgbouncer(cluster, POOL_SIZE) as port:
        ports = f":{cluster.port}/", f":{port}/"
        metadata.sql("UPDATE dbs SET sqlalchemy_uri = replace(sqlalchemy_uri, %s, %s)", *ports)
        yield {"superset": {"metadata": metadata.uri("facetd").replace(*ports)}}


def read(client, user):
    for _ in range(5):
        assert client.dropdown("sales", ask("region")) == complete(f"sales/region-as-{user}")
        assert client.call("list_dashboards", request={}).value["dashboards"]


def write(client, board):
    for number in range(3):
        client.call("update_dashboard", request={
            "identifier": board, "dashboard_title": f"Title {number}"}).value
        assert client.dashboard(board).value["dashboard_title"] == f"Title {number}"
        link = client.call("apply_dashboard_filters", request={"dashboard_id": 1, "filters": [
            {"filter_name_or_id": "NATIVE_FILTER-region", "values": ["Africa"]}]}).value
        assert client.dropdown("sales", ask("country"), permalink_key=link["permalink_key"]) == (
            listing("Côte d'Ivoire", "Kenya", "South Africa"))


def test_three_daemons_read_and_write_through_one_small_pool(pooled, metadata, configure, serve):
    grant_what_check_asks(metadata, configure(**pooled))
    daemons = [serve(**pooled) for _ in range(3)]
    with metadata.session() as cursor, ThreadPoolExecutor(12) as threads:
        boards = Boards(metadata, cursor)
        work = [threads.submit(write, daemon.client("alice"), boards.new()) for daemon in daemons]
        work += [threads.submit(read, daemon.client(user), user)
                 for daemon in daemons for user in ("alice", "emma", "devon")]
        for one in work:
            one.result()
    [(connections,)] = metadata.sql("SELECT count(*) FROM pg_stat_activity"
                                    " WHERE usename = 'facetd' AND datname = current_database()")
    assert connections <= POOL_SIZE


def has_prepared_statements(metadata, client):
    """Whether the connection that reads a dashboard has any: only then may it see one."""
    metadata.sql("ALTER TABLE dashboards ENABLE ROW LEVEL SECURITY;"
                 "CREATE POLICY sees ON dashboards USING (EXISTS (TABLE pg_prepared_statements))")
    return not client.dashboard("sales").is_error


def test_statements_are_prepared_on_a_direct_connection(metadata, serve):
    assert has_prepared_statements(metadata, serve().client("alice"))


def test_none_is_left_in_the_pool(pooled, metadata, serve):
    client = serve(**pooled).client("alice")
    read(client, "alice")
    assert not has_prepared_statements(metadata, client)


def test_a_failed_query_and_an_abandoned_one_leave_the_pool_fit(pooled, metadata, serve, gate):
    daemon = serve(**pooled)
    client, leavers = daemon.client("alice"), [daemon.client("alice") for _ in range(POOL_SIZE)]
    for limit, leaver in enumerate(leavers, 1):
        leaver.send(*encode_request("tools/call", {"name": "get_dashboard_info", "arguments": {
            "request": request_of(recorded(gate.RECORDING)) | {
                "filter_value_requests": [gate.ITEM | {"limit": limit}]}}}))
    gate.wait_until_holding(POOL_SIZE)
    for leaver in leavers:
        leaver.close()
    gate.wait_until_holding(0)
    metadata.sql("UPDATE tables SET sql = 'SELECT no_such_column AS country FROM orders'"
                 " WHERE table_name = 'regional_summary'")
    for _ in range(POOL_SIZE + 1):
        assert client.dropdown(gate.DASHBOARD, gate.ITEM) == ("unavailable", "query_failed", [])
    read(client, "alice")
