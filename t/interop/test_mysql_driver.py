"""Signing in to MariaDB and MySQL, TLS, and what becomes of a query there."""

import itertools
import json
import socket
import ssl
import struct
import threading
from pathlib import Path

import pytest

from support.certificates import self_signed
from support.client import ask, encode_request, listing, unavailable
from support.facetd import Daemon, write_config
from support.fixture_builder import definition
from support.mysql import LOGIN, PASSWORD
from support.numbers import query
from support.process import wait_for
from support.warehouses import encrypted

NUMBERS = itertools.count()
FAILED = unavailable("query_failed")


def board_on(builder, uri, sql, password=PASSWORD, schema=None, **args):
    """A dashboard with a dropdown for the column `v` of that SQL."""
    return builder.dashboard(definition("v", dataset_on(builder, uri, sql, password, schema, args)))


def dataset_on(builder, uri, sql, password=PASSWORD, schema=None, args={}):
    database = builder.insert(
        "dbs", database_name=f"mysql {next(NUMBERS)}", sqlalchemy_uri=uri,
        password=encrypted(password), extra=json.dumps({"engine_params": {"connect_args": args}}))
    return builder.dataset({"v": "TEXT"}, sql=sql, database_id=database, schema=schema)


def uri_of(server, user=LOGIN, scheme="mysql", host="127.0.0.1", options=""):
    return f"{scheme}://{user}:XXXXXXXXXX@{host}:{server.port}/public?{options}"


def new_user(server, rest="IDENTIFIED BY 'p'"):
    user = f"user_{next(NUMBERS)}"
    server.sql(f"CREATE USER {user} {rest}")
    server.sql(f"GRANT ALL ON public.* TO {user}")
    return user


def sessions(server, user):
    return [number for number, in server.sql(
        "SELECT id FROM information_schema.processlist WHERE user = %s", user)]


@pytest.fixture(scope="module")
def daemon(builder, tmp_path_factory):
    config = write_config(tmp_path_factory.mktemp("facetd"), builder.metadata,
                          server={"metrics_listen": "127.0.0.1:0"}, warehouse={"result_cache": 0})
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("SSL_CERT_FILE", raising=False)
        running = Daemon(config)
    with running:
        yield running


@pytest.fixture
def dropdown(daemon):
    return lambda board: daemon.client("admin").dropdown(board, ask("v"))


def test_a_password_signs_in_with_and_without_tls(mysql_server, builder, dropdown, daemon):
    """A new account is not in the cache of MySQL's caching_sha2_password."""
    for mode in ("DISABLED", "REQUIRED"):
        uri = uri_of(mysql_server, new_user(mysql_server, "IDENTIFIED BY 'pé @/:'"))
        assert dropdown(
            board_on(builder, uri, "SELECT 'in' AS v", "wrong", ssl_mode=mode)) == FAILED
        assert dropdown(
            board_on(builder, uri, "SELECT 'in' AS v", "pé @/:", ssl_mode=mode)) == listing("in")
    assert "Access denied" in daemon.server.log and "pé" not in daemon.server.log


def test_tls_is_as_the_connection_asks(mysql_server, builder, dropdown, tmp_path):
    user, ours = new_user(mysql_server, "IDENTIFIED BY 'p' REQUIRE SSL"), tmp_path / "ours.pem"
    ours.write_text(mysql_server.certificate)
    (other := tmp_path / "other.pem").write_text(self_signed()[0])
    by_name = {"scheme": "mysql+pymysql", "host": "localhost"}
    for options, place, enters in [
            ("", {}, True), ("ssl=1", {}, True), ("ssl_mode=DISABLED", {}, False),
            (f"ssl_ca={ours}", {}, True), (f"ssl_ca={other}", {}, False),
            (f"ssl_ca={ours}&ssl_mode=VERIFY_IDENTITY", {}, True),
            ("ssl_mode=VERIFY_IDENTITY", {}, False),
            # The certificate has the address alone.
            ("", by_name, True), (f"ssl_ca={ours}", by_name, False)]:
        uri = uri_of(mysql_server, user, options=options, **place)
        assert dropdown(board_on(builder, uri, "SELECT 'in' AS v", "p")) == (
            listing("in") if enters else FAILED), uri


def test_a_connection_does_not_read_the_systems_certificates(mariadb, builder, daemon, dropdown):
    def bytes_read():
        return int(Path(f"/proc/{daemon.server.pid}/io").read_text().split()[1])

    bundle = Path(ssl.get_default_verify_paths().openssl_cafile).stat().st_size
    for options, expected in [("ssl=1", listing("in")), ("ssl_mode=VERIFY_IDENTITY", FAILED)]:
        board = board_on(builder, uri_of(mariadb, options=options), "SELECT 'in' AS v")
        before = bytes_read()
        assert dropdown(board) == expected
        assert bytes_read() - before < bundle / 2


def test_connections_are_counted(mariadb, builder, daemon, dropdown):
    before = daemon.figures()
    board = board_on(builder, mariadb.uri, "SELECT 'in' AS v")
    assert [dropdown(board), dropdown(board)] == [listing("in")] * 2
    assert dropdown(board_on(builder, mariadb.uri, "SELECT 'in' AS v", "wrong")) == FAILED
    after = daemon.figures()
    for outcome in ("ok", "failed"):
        name = f'facetd_mysql_connects_total{{outcome="{outcome}"}}'
        assert after[name] == before.get(name, 0) + 1
    assert after["facetd_mysql_connections"] >= 1


def greeting(offers_tls):
    abilities = 0xffff if offers_tls else 0xf7ff
    body = (b"\x0a8.0.30\0" + struct.pack("<I9sHBHHB10x13s", 1, b"s" * 8, abilities, 45, 2, 0xff,
                                          21, b"s" * 12) + b"mysql_native_password\0")
    return struct.pack("<I", len(body)) + body


@pytest.mark.parametrize("offers_tls", [False, True])
def test_a_server_without_working_tls_gets_no_login_and_holds_up_no_other_call(
        builder, daemon, dropdown, offers_tls):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        uri = f"mysql://{LOGIN}:XXXXXXXXXX@127.0.0.1:{listener.getsockname()[1]}/public?ssl=1"
        board, answers = board_on(builder, uri, "SELECT 'in' AS v"), []
        call = threading.Thread(target=lambda: answers.append(dropdown(board)))
        call.start()
        listener.settimeout(30)
        with listener.accept()[0] as peer:
            peer.sendall(greeting(offers_tls))
            heard = peer.recv(65536)
            assert daemon.client("admin").call("health_check").value
        call.join()
    assert answers == [FAILED] and bool(heard) == offers_tls and LOGIN.encode() not in heard


def test_a_function_cannot_write(mysql_server, builder, dropdown, daemon):
    mysql_server.sql("CREATE TABLE public.written (n int)")
    mysql_server.sql("CREATE FUNCTION public.writes() RETURNS char(1)"
                     " BEGIN INSERT INTO public.written VALUES (1); RETURN 'a'; END")
    uri = uri_of(mysql_server, new_user(mysql_server))
    assert dropdown(board_on(builder, uri, "SELECT writes() AS v", "p")) == FAILED

    # Nor on a connection that has been reset.
    harmless = dataset_on(builder, uri, "SELECT 'in' AS v", "p")
    [(database,)] = builder.sql("SELECT database_id FROM tables WHERE id = %s", harmless)
    writing = builder.dataset({"v": "TEXT"}, sql="SELECT writes() AS v", database_id=database,
                              schema=None)
    boards = [builder.dashboard(definition("v", dataset)) for dataset in (harmless, writing)]
    assert list(map(dropdown, boards)) == [listing("in"), FAILED]
    assert "READ ONLY" in daemon.server.log
    assert mysql_server.sql("SELECT * FROM public.written") == []


def test_a_connection_serves_each_schema_and_is_replaced_once_closed(
        mysql_server, builder, dropdown):
    user = new_user(mysql_server)
    mysql_server.sql(f"GRANT SELECT ON hr.* TO {user}")
    sql = "SELECT DATABASE() AS v"
    first = dataset_on(builder, uri_of(mysql_server, user), sql, "p")
    [(database,)] = builder.sql("SELECT database_id FROM tables WHERE id = %s", first)
    second = builder.dataset({"v": "TEXT"}, sql=sql, database_id=database, schema="hr")
    public, hr = (builder.dashboard(definition("v", dataset)) for dataset in (first, second))
    assert dropdown(public) == listing("public")
    [session] = sessions(mysql_server, user)
    assert [dropdown(hr), dropdown(public)] == [listing("hr"), listing("public")]
    assert sessions(mysql_server, user) == [session]
    mysql_server.sql(f"KILL {session}")
    wait_for("the session to end", lambda: not sessions(mysql_server, user))
    assert dropdown(hr) == listing("hr")


def test_a_query_meets_nothing_that_the_last_one_left(mysql_server, builder, dropdown):
    mysql_server.sql("CREATE FUNCTION public.marks() RETURNS char(5) BEGIN"
                     " DECLARE met char(5) DEFAULT IFNULL(@mark, 'clean');"
                     " SET @mark = 'dirty'; RETURN met; END")
    board = board_on(builder, uri_of(mysql_server, new_user(mysql_server)),
                     "SELECT marks() AS v LIMIT 1", "p")
    assert [dropdown(board), dropdown(board)] == [listing("clean")] * 2


@pytest.mark.parametrize("setting, value, expected, kept", [
    ("sql_mode", "ANSI", FAILED, 0),
    ("init_connect", "SET NAMES latin1", listing("é+00:00"), 1),
    ("init_connect", "SET time_zone = '+02:00'", listing("é+02:00"), 0)])
def test_a_servers_own_settings_hold(mariadb, builder, dropdown, setting, value, expected, kept):
    user = new_user(mariadb)
    mariadb.sql("CREATE OR REPLACE FUNCTION public.zone() RETURNS char(6) RETURN @@time_zone")
    board = board_on(builder, uri_of(mariadb, user), "SELECT CONCAT('é', zone()) AS v", "p")
    mariadb.sql(f"SET GLOBAL {setting} = %s", value)
    try:
        assert [dropdown(board), dropdown(board)] == [expected] * 2
    finally:
        mariadb.sql(f"SET GLOBAL {setting} = DEFAULT")
    wait_for("sessions to end", lambda: len(sessions(mariadb, user)) == kept)


def test_a_result_past_the_limit_is_refused_and_the_next_is_whole(mariadb, builder, daemon):
    sql = ("SELECT CONCAT(a.id, ' ', b.id, REPEAT('x', 20000)) AS v"
           " FROM (SELECT id FROM orders LIMIT 30) a, (SELECT id FROM orders LIMIT 30) b")
    dataset, admin = dataset_on(builder, mariadb.uri, sql), daemon.client("admin")
    assert "fewer rows" in query(admin, dataset, columns=["v"], row_limit=900).text
    assert len(query(admin, dataset, columns=["v"], row_limit=1).value["data"]) == 1


def start_endless(server, builder, client):
    """Returns the ID of its session. Such a query does not notice that its client has gone."""
    user = new_user(server)
    board = board_on(builder, uri_of(server, user), "SELECT SUM(a.id + b.id + c.id + d.id) AS v"
                     " FROM orders a, orders b, orders c, orders d", "p")
    client.send(*encode_request("tools/call", {"name": "get_dashboard_info", "arguments": {
        "request": {"identifier": board, "include_filter_values": True}}}))
    return wait_for("the query to run", lambda: server.sql(
        "SELECT id FROM information_schema.processlist WHERE user = %s AND info LIKE '%%SUM(%%'",
        user))[0][0]


def wait_until_ended(server, session):
    wait_for("the query to end", lambda: not server.sql(
        "SELECT 1 FROM information_schema.processlist WHERE id = %s", session))


def kills(server):
    return int(server.sql("SHOW GLOBAL STATUS LIKE 'Com_kill'")[0][1])


def test_a_cancelled_call_leaves_no_query_running(mysql_server, builder, daemon):
    before = kills(mysql_server)
    session = start_endless(mysql_server, builder, client := daemon.client("admin"))
    client.close()
    wait_until_ended(mysql_server, session)
    assert kills(mysql_server) == before + 1


def test_a_call_that_times_out_in_a_shutdown_leaves_no_query_running(mariadb, builder, tmp_path):
    before = kills(mariadb)
    with Daemon(write_config(tmp_path, builder.metadata, tools={"call_timeout": 2})) as daemon:
        session = start_endless(mariadb, builder, client := daemon.client("admin"))
    client.close()
    wait_until_ended(mariadb, session)
    assert kills(mariadb) == before + 1


def test_the_server_has_a_time_limit_too(mysql_server, builder, dropdown):
    limit = {"mariadb": "@@max_statement_time", "mysql": "@@max_execution_time / 1000"}
    mysql_server.sql("CREATE FUNCTION public.seconds() RETURNS int DETERMINISTIC"
                     f" RETURN {limit[mysql_server.kind]}")
    uri = uri_of(mysql_server, new_user(mysql_server))
    assert dropdown(board_on(builder, uri, "SELECT IF(seconds() BETWEEN 1 AND 300, 'set', 'not')"
                             " AS v", "p")) == listing("set")
