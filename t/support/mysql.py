"""A real MariaDB or MySQL on loopback, with a copy of the fixture's warehouse."""

import math
import os
import re
import secrets
import signal
import subprocess
from datetime import datetime
from pathlib import Path
from typing import Any

import pymysql

from . import CACHE
from .certificates import self_signed
from .postgres import WAREHOUSE_PASSWORD, Database
from .process import Server, free_port
from .warehouses import SCHEMAS, Column, Table, adapt, connect, tables

LOGIN, PASSWORD = "warehouse_reader", WAREHOUSE_PASSWORD

PROGRAMS = {"mariadb": Path("/usr/sbin/mariadbd"), "mysql": CACHE / "mysql" / "bin" / "mysqld"}
SCHEMES = {"mariadb": "mysql+pymysql", "mysql": "mysql"}
MARIADB_SCRIPTS = [Path("/usr/share/mysql") / name
                   for name in ("mysql_system_tables.sql", "mysql_system_tables_data.sql")]

# Small, and quick to start. Each server keeps its usual collation and sql_mode.
OPTIONS = ["--character-set-server=utf8mb4", "--default-time-zone=+00:00", "--skip-log-bin",
           "--performance-schema=OFF", "--innodb-buffer-pool-size=32M", "--innodb-doublewrite=OFF",
           "--innodb-flush-log-at-trx-commit=0", "--innodb-use-native-aio=OFF",
           "--innodb-flush-method=nosync", "--skip-name-resolve"]
OWN_OPTIONS = {"mariadb": ["--innodb-log-file-size=8M"],
               "mysql": ["--innodb-redo-log-capacity=16M", "--mysqlx=OFF",
                         "--auto-generate-certs=OFF"]}

# By PostgreSQL's name. The others are spelt alike.
TYPES = {"character varying(64)": "varchar(64)", "real": "float", "numeric": "decimal(50,25)",
         "timestamp without time zone": "datetime", "timestamp with time zone": "timestamp null",
         "uuid": "char(36)", "text": "varchar(255)"}
LONG_TEXTS = {"transcript", "attachment"}

# Superset percent-encodes the name of a database, and so cannot reach one with a space.
DATABASES = {schema: schema.lower().replace(" ", "_") for schema in SCHEMAS}

# Double quotes make a string here, and `/` never gives an integer.
REWRITES = {'"Queue"': "`Queue`", "quantity / 12": "quantity DIV 12"}


def declaration(column: Column) -> str:
    if column.labels:
        return f"`{column.name}` enum{tuple(column.labels)}"
    kind = "text" if column.name in LONG_TEXTS else TYPES.get(column.type, column.type)
    return f"`{column.name}` {kind}"


def storable(cell: Any) -> Any:
    """These servers have no NaN, infinity or time zone in a value."""
    if isinstance(cell, float) and not math.isfinite(cell):
        return None
    return cell.replace(tzinfo=None) if isinstance(cell, datetime) else cell


class MySql:
    """`kind` is "mariadb" or "mysql". Use it in a `with` block.

    It offers TLS with `certificate`, and does not insist on it.
    """

    def __init__(self, kind: str, folder: Path, warehouse: Database) -> None:
        if not PROGRAMS[kind].exists():
            raise FileNotFoundError(f"{PROGRAMS[kind]} is not installed: run ./bootstrap interop")
        self.kind, self.folder, self.port = kind, folder, free_port()
        self.uri = (f"{SCHEMES[kind]}://{LOGIN}:XXXXXXXXXX@127.0.0.1:{self.port}/public"
                    "?charset=utf8mb4")
        self.root_password = secrets.token_hex(16)
        self.certificate, key = self_signed()
        (folder / "certificate.pem").write_text(self.certificate)
        (folder / "key.pem").write_text(key)
        (folder / "root.sql").write_text(
            f"CREATE USER tester@'127.0.0.1' IDENTIFIED BY '{self.root_password}';\n"
            "GRANT ALL ON *.* TO tester@'127.0.0.1' WITH GRANT OPTION;\n")
        self._initialize()
        command = self._command(
            f"--port={self.port}", "--bind-address=127.0.0.1", "--socket=socket",
            f"--init-file={folder / 'root.sql'}", f"--ssl-cert={folder / 'certificate.pem'}",
            f"--ssl-key={folder / 'key.pem'}")
        self.server = Server(command, folder / "server.log", stop_signal=signal.SIGKILL,
                             env={"PATH": os.defpath})
        self.server.wait_until("start", lambda: "ready for connections" in self.server.log)
        self._connection = self.connect()
        self.sql(f"CREATE USER {LOGIN} IDENTIFIED BY %s", PASSWORD)
        for schema in DATABASES.values():
            self.sql(f"CREATE DATABASE `{schema}`")
            self.sql(f"GRANT SELECT ON `{schema}`.* TO {LOGIN}")
        for table in tables(warehouse):
            self.load(table)

    def _command(self, *options: str) -> list[str | Path]:
        """A MariaDB that starts deletes every temporary table in its tmpdir, whoever made it."""
        as_root = ["--user=root"] if os.geteuid() == 0 else []
        return [PROGRAMS[self.kind], "--no-defaults", f"--datadir={self.folder / 'data'}",
                f"--tmpdir={self.folder}", *as_root, *OPTIONS, *OWN_OPTIONS[self.kind], *options]

    def _initialize(self) -> None:
        """Makes the system tables, and no account that anyone could sign in to."""
        (self.folder / "data").mkdir()
        option, script = "--initialize", ""
        if self.kind == "mariadb":
            option = "--bootstrap"
            script = ("CREATE DATABASE mysql;\nUSE mysql;\nSET @auth_root_socket='root';\n"
                      + "".join(path.read_text() for path in MARIADB_SCRIPTS))
        done = subprocess.run(self._command(option), input=script, capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(f"{self.kind} could not make its data folder:\n{done.stderr}")

    def __enter__(self) -> "MySql":
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()
        self.server.stop()

    def connect(self) -> Any:
        """A new session with every privilege."""
        return pymysql.connect(host="127.0.0.1", port=self.port, user="tester", autocommit=True,
                               password=self.root_password, charset="utf8mb4")

    def sql(self, statement: str, *parameters: object) -> list[tuple[Any, ...]]:
        with self._connection.cursor() as cursor:
            cursor.execute(statement, parameters or None)
            return list(cursor.fetchall())

    def load(self, table: Table) -> None:
        path = f"`{DATABASES[table.schema]}`.`{table.name}`"
        self.sql(f"CREATE TABLE {path} ({', '.join(map(declaration, table.columns))})")
        with self._connection.cursor() as cursor:
            cursor.executemany(
                f"INSERT INTO {path} VALUES ({', '.join(['%s'] * len(table.columns))})",
                [tuple(map(storable, row)) for row in table.rows])

    def move(self, metadata: Database) -> None:
        """Makes this the fixture's database."""
        connect(metadata, self.uri, password=PASSWORD)
        for schema, database in DATABASES.items():
            metadata.sql("UPDATE tables SET schema = %s WHERE schema = %s", database, schema)
        adapt(metadata, [(synced(kind), *place) for kind, *place in self.sql(
            "SELECT column_type, table_schema, table_name, column_name"
            " FROM information_schema.columns WHERE table_schema IN %s",
            tuple(DATABASES.values()))], REWRITES)

    def queries(self, piece: str) -> list[str]:
        """Those of facetd's and Superset's running statements that hold `piece`."""
        return [text for text, in self.sql(
            "SELECT info FROM information_schema.processlist WHERE user = %s", LOGIN)
            if piece in (text or "")]


def synced(kind: str) -> str:
    """A column's type as Superset stores it, from how the server spells it."""
    kind = re.sub(r"^INT\b", "INTEGER", kind.upper())
    return re.sub(r"(?<=\d),", ", ", kind)
