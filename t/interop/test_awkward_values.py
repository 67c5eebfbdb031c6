"""Awkward values on each engine, with no Superset to help. Trino's turn is in test_trino.py."""

from functools import partial

import pytest

from support import sampling
from support.awkward_values import CHECKS, AwkwardValues, load_into_postgres
from support.facetd import Daemon, write_config
from support.fixture_builder import Builder

ENGINES = {"postgres": {}, "mariadb": {"collates_loosely": True},
           "mysql": {"collates_loosely": True},
           "clickhouse": {"text": "String", "integer": "Int32"}}


@pytest.fixture(scope="module", params=ENGINES)
def engine(request, cluster, tmp_path_factory):
    metadata, load = cluster.metadata(), partial(load_into_postgres, cluster.warehouse)
    if request.param != "postgres":
        server = request.getfixturevalue(request.param)
        server.move(metadata)
        load = server.load
    config = write_config(tmp_path_factory.mktemp("facetd"), metadata, superset={"url": None})
    with metadata.session() as cursor, Daemon(config) as daemon:
        yield daemon, AwkwardValues(Builder(metadata, cursor), load,
                                    sampling.count(usual=20, full=200), **ENGINES[request.param])


@pytest.mark.parametrize("check", CHECKS)
def test_each_value_stays_itself_and_under_the_row_rule(engine, check):
    daemon, values = engine
    getattr(values, check)(daemon.client("alice"))
