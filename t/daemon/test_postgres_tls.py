"""TLS to both kinds of database, against a server whose certificate names only localhost."""

import os

import pytest

from support.certificates import LOCALHOST, self_signed
from support.client import ask, listing, unavailable
from support.facetd import Daemon, run, write_config
from support.postgres import WAREHOUSE_PASSWORD, Cluster
from support.fixture_builder import Builder, definition
from support.warehouses import connect

ENCRYPTED, PLAIN, REFUSED = listing(True), listing(False), unavailable("query_failed")
CERTIFICATE, KEY = self_signed(LOCALHOST)
STRANGER, _ = self_signed(LOCALHOST)


@pytest.fixture(scope="module")
def secure():
    with Cluster(scram_rounds=1) as running:
        for name, text in ("server.crt", CERTIFICATE), ("server.key", KEY):
            file = running.folder / "data" / name
            file.touch(0o600)
            file.write_text(text)
            if running.owner:
                os.chown(file, *running.owner)
        running.admin.sql("ALTER SYSTEM SET ssl = on")
        running.stop()
        running.start()
        yield running


class Site:
    def __init__(self, builder, daemon):
        self.builder, self.metadata, self.daemon = builder, builder.metadata, daemon

    def store(self, port, host="localhost", query="", **connection):
        connect(self.metadata, f"postgresql://warehouse_reader@{host}:{port}/warehouse?{query}",
                password=WAREHOUSE_PASSWORD, **connection)

    def board(self, kind, sql):
        return self.builder.dashboard(definition("v", self.builder.dataset({"v": kind}, sql=sql)))

    def transport(self):
        board = self.board("BOOLEAN",
                           "SELECT ssl AS v FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
        return self.daemon.client("alice").dropdown(board, ask("v"))


@pytest.fixture(scope="module")
def site(secure, tmp_path_factory):
    metadata = secure.metadata()
    config = write_config(tmp_path_factory.mktemp("facetd"), metadata)
    with metadata.session() as cursor, Daemon(config) as daemon:
        yield Site(Builder(metadata, cursor), daemon)


STORED = {
    "by default": ({}, ENCRYPTED),
    "disabled in the URI": ({"query": "sslmode=disable"}, PLAIN),
    "required in the URI": ({"query": "sslmode=require"}, ENCRYPTED),
    "connect_args beat the URI":
        ({"query": "sslmode=disable", "args": {"sslmode": "require"}}, ENCRYPTED),
    "secure connect_args": ({"secure": {"connect_args": {"sslmode": "disable"}}}, PLAIN),
    "a misspelt mode": ({"query": "sslmode=required"}, REFUSED),
    "nothing to verify by": ({"query": "sslmode=verify-full"}, REFUSED),
    "its certificate": ({"certificate": CERTIFICATE}, ENCRYPTED),
    "a stranger's": ({"certificate": STRANGER}, REFUSED),
    "not a certificate": ({"certificate": "text"}, REFUSED),
    "another name": ({"certificate": CERTIFICATE, "host": "127.0.0.1"}, REFUSED),
    "another name, not checked": ({"certificate": CERTIFICATE, "host": "127.0.0.1",
                                   "args": {"sslmode": "verify-ca"}}, ENCRYPTED),
    "a stranger's, name not checked":
        ({"certificate": STRANGER, "args": {"sslmode": "verify-ca"}}, REFUSED),
    "a certificate beats the URI's disable":
        ({"certificate": CERTIFICATE, "query": "sslmode=disable"}, ENCRYPTED),
    "a certificate beats the URI's require":
        ({"certificate": CERTIFICATE, "host": "127.0.0.1", "query": "sslmode=require"}, REFUSED),
}


@pytest.mark.parametrize("stored, expected", STORED.values(), ids=STORED)
def test_a_warehouse_is_reached_as_its_stored_connection_asks(site, secure, stored, expected):
    site.store(secure.port, **stored)
    assert site.transport() == expected


@pytest.mark.parametrize("stored, expected", [
    ({}, PLAIN),
    ({"query": "sslmode=require"}, REFUSED),
    ({"args": {"sslmode": "require"}}, REFUSED),
    ({"certificate": CERTIFICATE}, REFUSED),
], ids=["by default", "URI", "connect_args", "certificate"])
def test_a_warehouse_without_tls_is_used_only_if_none_is_demanded(site, cluster, stored, expected):
    site.store(cluster.port, **stored)
    assert site.transport() == expected


def test_an_answer_of_many_records_comes_whole(site, secure):
    site.store(secure.port, certificate=CERTIFICATE)
    board = site.board("TEXT", "SELECT lpad(n::text, 200, '0') AS v FROM generate_series(1, 900) n")
    assert site.daemon.client("alice").all_values(board, "v") == [
        f"{n:0200}" for n in range(1, 901)]


@pytest.mark.parametrize("host, root, complaint", [
    ("localhost", CERTIFICATE, None),
    ("localhost", STRANGER, "certificate verify failed"),
    ("127.0.0.1", CERTIFICATE, 'does not match host name "127.0.0.1"'),
], ids=["trusted", "a stranger's", "another name"])
def test_the_metadata_server_is_verified(site, tmp_path, host, root, complaint):
    (tmp_path / "root.crt").write_text(root)
    uri = site.metadata.uri("facetd").replace("127.0.0.1", host)
    config = write_config(tmp_path, site.metadata, superset={
        "metadata": f"{uri}?sslmode=verify-full&sslrootcert={tmp_path}/root.crt"})
    if complaint is None:
        with Daemon(config) as daemon:
            assert daemon.client("alice").dashboard("sales").value["id"] == 1
    else:
        checked = run(config, "check")
        assert checked.returncode != 0 and complaint in checked.stdout


def test_a_metadata_server_without_tls_is_refused_if_it_is_required(shared_metadata, configure):
    uri = shared_metadata.uri("facetd") + "?sslmode=require"
    checked = run(configure(superset={"metadata": uri}), "check")
    assert checked.returncode != 0 and "server does not support SSL" in checked.stdout
