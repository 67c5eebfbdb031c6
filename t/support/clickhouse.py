"""Two ClickHouses on loopback: the current engine without its HTTP, and an old server with it."""

import json
import os
import re
import signal
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode

from . import TOP
from .certificates import self_signed
from .chdb_front import quoted
from .postgres import Database
from .process import PATIENCE, Server, free_port
from .warehouses import SCHEMAS, Column, Table, adapt, connect, tables

LOGIN, PASSWORD = "superset", "cl1ck:p@ss/word"

LIBRARY = TOP / "t/interop/node_modules/@chdb/lib-linux-x64-gnu/libchdb.so"
OLD_SERVER = Path("/usr/sbin/clickhouse-server")

TYPES = {
    "smallint": "UInt16", "integer": "Int32", "bigint": "Int64", "real": "Float32",
    "double precision": "Float64", "numeric": "Decimal(50, 25)", r"numeric(\(.*\))": r"Decimal\1",
    "boolean": "Bool", r"text|character varying.*": "String",
    r"character(\(.*\))": r"FixedString\1", "date": "Date",
    "timestamp without time zone": "DateTime",
    "timestamp with time zone": "DateTime64(3, 'UTC')", "uuid": "UUID",
}
LOW_CARDINALITY = {"region", "category", "Queue"}


def type_of(column: Column, has_nulls: bool) -> str:
    if column.labels:
        kind = f"Enum8({', '.join(map(quoted, column.labels))})"
    else:
        [kind] = [found.expand(ours) for theirs, ours in TYPES.items()
                  if (found := re.fullmatch(theirs, column.type))]
    kind = f"Nullable({kind})" if has_nulls else kind
    return f"LowCardinality({kind})" if column.name in LOW_CARDINALITY else kind


class Endpoint:
    """What both have. Use it in a `with` block."""

    server: Server
    port: int
    password = PASSWORD
    database = "default"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.server.stop()

    @property
    def uri(self) -> str:
        return f"clickhousedb+connect://{LOGIN}:XXXXXXXXXX@127.0.0.1:{self.port}/{self.database}"

    def sql(self, statement: str, **settings: object) -> list[list[Any]]:
        query = urlencode({"default_format": "JSONCompact", **settings})
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as connection:
            connection.request("POST", f"/?{query}", statement.encode(),
                               {"X-ClickHouse-User": LOGIN, "X-ClickHouse-Key": PASSWORD})
            response = connection.getresponse()
            body = response.read()
        if response.status != 200:
            raise RuntimeError(body.decode(errors="replace"))
        return list(json.loads(body)["data"]) if body else []

    def running(self, piece: str) -> int:
        """How many queries whose text holds `piece` are running."""
        return sum(piece in query for query, in self.sql("SELECT query FROM system.processes"))


class ClickHouse(Endpoint):
    """The current engine, behind chdb_front.py, with a copy of the fixture's warehouse."""

    database = "public"

    def __init__(self, folder: Path, warehouse: Database) -> None:
        if not LIBRARY.exists():
            raise FileNotFoundError("chDB is not installed: run ./bootstrap interop")
        self.server = Server(
            ["/usr/bin/python3", "-P", Path(__file__).with_name("chdb_front.py"), LIBRARY, LOGIN,
             PASSWORD], folder / "clickhouse.log", stop_signal=signal.SIGKILL,
            env={"PATH": os.defpath, "TZ": "UTC"})
        self.port = int(self.server.wait_until(
            "listen", lambda: re.search(r"on port (\d+)\n", self.server.log))[1])
        for schema in SCHEMAS:
            self.sql(f"CREATE DATABASE `{schema}`")
        for table in tables(warehouse):
            self.load(table)

    def load(self, table: Table) -> None:
        """Each value is sent as text and then cast, since only a cast reads a float exactly."""
        path = f"`{table.schema}`.`{table.name}`"
        columns = ", ".join(
            quoted(column.name, "`") + type_of(column, any(row[n] is None for row in table.rows))
            for n, column in enumerate(table.columns))
        self.sql(f"CREATE TABLE {path} ({columns}) ENGINE = Memory")
        texts = ", ".join(f"c{n} Nullable(String)" for n in range(len(table.columns)))
        lines = "\n".join(json.dumps([None if value is None else str(value) for value in row],
                                     ensure_ascii=False) for row in table.rows)
        self.sql(f"INSERT INTO {path} SELECT * FROM"
                 f" format(JSONCompactEachRow, '{texts}', {quoted(lines)})",
                 max_query_size=10 ** 8, precise_float_parsing=1,
                 cast_string_to_date_time_mode="best_effort")

    def columns(self) -> list[list[str]]:
        return self.sql("SELECT type, database, table, name FROM system.columns"
                        f" WHERE database IN ({', '.join(map(quoted, SCHEMAS))})")

    def error_of(self, piece: str) -> str | None:
        """The name of the error that ended a query whose text holds `piece`."""
        found = re.search(rf"\(([A-Z_]+)\).*\n  in .*{re.escape(piece)}", self.server.log)
        return found[1] if found else None

    def move(self, metadata: Database) -> None:
        connect(metadata, self.uri, password=PASSWORD)
        adapt(metadata, self.columns())


class OldClickHouse(Endpoint):
    """Debian's server, 18.16, which has the real HTTP interface, users and TLS. It is empty.

    All its users have the one password. The profile of `reader` has readonly=1, and that of
    `tuner` has readonly=2.
    """

    def __init__(self, folder: Path) -> None:
        if not OLD_SERVER.exists():
            raise FileNotFoundError("ClickHouse is not installed: run ./bootstrap interop")
        self.port, self.tls_port = free_port(), free_port()
        self.certificate, key = self_signed()
        (folder / "server.pem").write_text(key + self.certificate)
        (folder / "config.xml").write_text(self._config(folder))
        self.server = Server([OLD_SERVER, f"--config-file={folder}/config.xml"],
                             folder / "clickhouse.log", stop_signal=signal.SIGKILL,
                             env={"PATH": os.defpath})
        self.server.wait_until("start", lambda: "Ready for connections" in self.server.log)

    def _config(self, folder: Path) -> str:
        levels = {"default": 0, LOGIN: 0, "reader": 1, "tuner": 2}
        profiles = "".join(f"<{name}><readonly>{level}</readonly></{name}>"
                           for name, level in levels.items())
        users = "".join(
            f"<{name}><password>{PASSWORD}</password><profile>{name}</profile>"
            f"<networks><ip>127.0.0.1</ip></networks><quota>default</quota></{name}>"
            for name in levels)
        return f"""<yandex>
            <logger><level>information</level><console>1</console></logger>
            <listen_host>127.0.0.1</listen_host>
            <http_port>{self.port}</http_port><https_port>{self.tls_port}</https_port>
            <openSSL><server>
                <certificateFile>{folder}/server.pem</certificateFile>
                <privateKeyFile>{folder}/server.pem</privateKeyFile>
                <verificationMode>none</verificationMode>
            </server></openSSL>
            <path>{folder}/data/</path><timezone>UTC</timezone>
            <mark_cache_size>1000000</mark_cache_size>
            <profiles>{profiles}</profiles><users>{users}</users><quotas><default/></quotas>
        </yandex>"""
