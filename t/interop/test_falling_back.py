"""The real Superset stands in for facetd's driver, and its failures are named."""

import socket
from contextlib import closing

import pytest

from support.audit import Audit
from support.client import ask, listing
from support.numbers import chart_data, make_chart, query, where
from support.postgres import Database
from support.fixture_builder import definition


def add_database(workshop, name, old, new):
    """A copy of the fixture's, with another address."""
    [(uri, password)] = workshop.sql("SELECT sqlalchemy_uri, password FROM dbs WHERE id = 1")
    assert old in uri
    return workshop.insert("dbs", database_name=name, sqlalchemy_uri=uri.replace(old, new),
                           password=password, extra="{}")


@pytest.fixture(scope="module")
def locked(cluster, workshop):
    """A database where facetd cannot set up its transaction."""
    cluster.admin.sql("CREATE DATABASE locked")
    Database(cluster, "locked").sql(
        "REVOKE EXECUTE ON FUNCTION set_config FROM PUBLIC;"
        "CREATE TYPE mood AS ENUM ('calm', 'cross');"
        "CREATE VIEW days AS SELECT n, -n AS minus, 'calm'::mood AS mood"
        " FROM generate_series(1, 45000) AS n; GRANT SELECT ON days TO PUBLIC")
    return workshop.dataset(
        {"n": "INTEGER", "minus": "INTEGER", "mood": "VARCHAR"}, table_name="days",
        database_id=add_database(workshop, "locked", f"{cluster.port}/warehouse",
                                 f"{cluster.port}/locked"))


def test_superset_lists_what_the_driver_cannot(neighbour, workshop, locked):
    board = workshop.dashboard(definition("mood", locked))
    assert neighbour.client("admin").dropdown(board, ask("mood")) == listing("calm")
    audit = Audit(neighbour.config, board, users="admin")
    assert audit.kinds("routes") == [("mood", "superset")]
    assert "set_config" in audit.details("routes")["mood"]


def test_a_large_result_comes_whole(neighbour, workshop, locked):
    chart = make_chart(workshop, {"columns": ["n", "minus", "mood"], "row_limit": 50000},
                       dataset=locked)
    assert chart_data(neighbour.client("admin"), chart).value["total_rows"] == 45000


def test_an_unknown_label_is_named(neighbour, locked):
    failure = query(neighbour.client("admin"), locked, columns=["mood"],
                    filters=[where("mood", "==", "glad")])
    assert r'\"glad\" is not one of the labels' in failure.text


def test_a_database_that_is_down_for_both_is_named(neighbour, workshop, cluster):
    with closing(socket.socket()) as bound:
        bound.bind(("127.0.0.1", 0))
        database = add_database(workshop, "down", f":{cluster.port}/",
                                f":{bound.getsockname()[1]}/")
        dataset = workshop.dataset({"v": "TEXT"}, database_id=database)
        failure = query(neighbour.client("admin"), dataset, columns=["v"])
        audit = Audit(neighbour.config, workshop.dashboard(definition("v", dataset)), users="admin")
    assert "database cannot be reached" in failure.text
    assert (audit.kinds("failures"), audit.kinds("faults")) == ([("v", "warehouse")], [])
