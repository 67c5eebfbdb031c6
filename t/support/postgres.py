"""A throwaway PostgreSQL that holds the sample retailer."""

import atexit
import base64
import functools
import hashlib
import hmac
import itertools
import os
import pwd
import re
import secrets
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg2

from . import FIXTURES, TOP
from .process import Server, free_port

WAREHOUSE_PASSWORD = "wh-p@ss/w0rd:2024"

# facetd reads the metadata as this role, which starts as etc/role.sql makes it by default.
METADATA_ROLE = "facetd"

# A write that no answer depends on, as a Superset in use makes all the time.
WRITE_LOG = "INSERT INTO logs (action, dttm) VALUES ('test', now())"
METADATA_PASSWORD = "fixture-metadata-password"

SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "max_connections": "200",
    "timezone": "UTC",
}

MOST_IDLE_CONNECTIONS = 8


def program(name: str) -> Path:
    """Debian keeps the server's programs off the PATH, in a folder for each version."""
    found = list(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not found:
        raise FileNotFoundError("PostgreSQL is not installed: run ./bootstrap check")
    return max(found, key=lambda initdb: float(initdb.parts[-3])).with_name(name)


def scram_verifier(password: str, rounds: int) -> str:
    """What PostgreSQL stores for a password (RFC 5803). Each login repeats the rounds."""
    salt = secrets.token_bytes(16)
    salted = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, rounds)
    stored_key = hashlib.sha256(hmac.digest(salted, b"Client Key", "sha256")).digest()
    server_key = hmac.digest(salted, b"Server Key", "sha256")
    return "SCRAM-SHA-256${}:{}${}:{}".format(
        rounds, *(base64.b64encode(part).decode() for part in (salt, stored_key, server_key)))


@dataclass(frozen=True)
class Database:
    cluster: "Cluster"
    name: str

    def uri(self, login: str) -> str:
        return f"postgresql://{login}@127.0.0.1:{self.cluster.port}/{self.name}"

    @property
    def superuser_uri(self) -> str:
        return self.uri(f"postgres:{self.cluster.password}")

    def connect(self) -> Any:
        connection = psycopg2.connect(self.superuser_uri, client_encoding="UTF8")
        connection.autocommit = True
        return connection

    @contextmanager
    def session(self) -> Iterator[Any]:
        """A superuser's cursor, on which each statement commits unless it follows a BEGIN."""
        with closing(self.connect()) as connection:
            yield connection.cursor()

    def sql(self, statement: str, *parameters: object) -> list[tuple[Any, ...]]:
        """Runs as if in a session of its own."""
        # Such a statement may need the database unused, or bind only the sessions that follow.
        needs_new = re.search(r"\bALTER (DATABASE|ROLE|SYSTEM)\b", statement, re.IGNORECASE)
        if needs_new:
            self.cluster.idle.close()
        with self.session() if needs_new else self.cluster.idle.session(self) as cursor:
            cursor.execute(statement, parameters or None)
            return list(cursor) if cursor.description else []

    def load(self, script: Path, **variables: str) -> None:
        subprocess.run(
            [program("psql"), "-X", "-q", "-v", "ON_ERROR_STOP=1", "-f", script,
             *(f"--set={name}={value}" for name, value in variables.items()),
             self.uri("postgres")],
            env={"PGPASSWORD": self.cluster.password, "PGCLIENTENCODING": "UTF8"},
            stdout=subprocess.DEVNULL, check=True)

    def make_role(self, **variables: str) -> None:
        self.load(TOP / "etc" / "role.sql", **variables)

    def give_role(self, role: str, *users: str) -> None:
        """The new rows have negative IDs, which no sequence gives."""
        given = self.sql(
            "INSERT INTO ab_user_role (id, user_id, role_id)"
            " SELECT (SELECT least(min(id), 0) FROM ab_user_role) - row_number() OVER (),"
            " u.id, r.id"
            " FROM ab_user u, ab_role r WHERE u.username = ANY (%s) AND r.name = %s RETURNING 1",
            list(users), role)
        assert len(given) == len(users)

    def take_role(self, role: str, *users: str) -> None:
        taken = self.sql(
            "DELETE FROM ab_user_role USING ab_user u, ab_role r WHERE user_id = u.id AND"
            " role_id = r.id AND u.username = ANY (%s) AND r.name = %s RETURNING 1",
            list(users), role)
        assert len(taken) == len(users)

    def allow_permalinks(self) -> None:
        """Gives facetd's role the little that it needs to store permalinks."""
        self.sql(f"GRANT INSERT, UPDATE ON key_value TO {METADATA_ROLE};"
                 f"GRANT USAGE ON key_value_id_seq TO {METADATA_ROLE}")

    def copy(self) -> "Database":
        """Nothing else may be connected to this one."""
        self.cluster.idle.close(self)
        return self.cluster.create(self.name)

    def drop(self) -> None:
        self.cluster.idle.close(self)
        self.cluster.admin.sql(f"DROP DATABASE {self.name} WITH (FORCE)")


class IdleConnections:
    """Kept between statements, because a new connection costs far more than most of them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: list[tuple[Database, Any]] = []

    @contextmanager
    def session(self, database: Database) -> Iterator[Any]:
        connection = self._take(database) or database.connect()
        try:
            yield connection.cursor()
        finally:
            self._keep(database, connection)

    def close(self, database: Database | None = None) -> None:
        """Those to this database, or else all."""
        with self._lock:
            for owner, connection in self._kept:
                if database in (None, owner):
                    connection.close()
            self._kept = [entry for entry in self._kept if not entry[1].closed]

    def _take(self, database: Database) -> Any:
        with self._lock:
            entry = next((entry for entry in self._kept if entry[0] == database), None)
            if not entry:
                return None
            self._kept.remove(entry)
        return entry[1] if self._reset(entry[1]) else None

    def _keep(self, database: Database, connection: Any) -> None:
        if self._reset(connection):
            with self._lock:
                self._kept.append((database, connection))
                if len(self._kept) > MOST_IDLE_CONNECTIONS:
                    self._kept.pop(0)[1].close()

    @staticmethod
    def _reset(connection: Any) -> bool:
        """Closes a connection that has been ended, or that is inside a transaction."""
        try:
            connection.cursor().execute("DISCARD ALL")
        except psycopg2.Error:
            connection.close()
        return not connection.closed


def _new_folder(owner: tuple[int, int] | None) -> Path:
    # Root's TMPDIR may be closed to others.
    folder = Path(tempfile.mkdtemp(prefix="facetd-postgres-", dir="/tmp" if owner else None))
    if owner:
        os.chown(folder, *owner)
    return folder


@functools.cache
def _initial_data(owner: tuple[int, int] | None) -> tuple[Path, str]:
    """What initdb makes, for every Cluster to copy, and its superuser's password."""
    folder, password = _new_folder(owner), secrets.token_hex(16)
    atexit.register(shutil.rmtree, folder)
    (folder / "password").write_text(password)
    if owner:
        os.chown(folder / "password", *owner)
    # The locale fixes the order of the recorded lists.
    initdb = Server(
        [program("initdb"), "-D", "data", "--no-sync", "--locale=C.UTF-8", "--username=postgres",
         "--auth=scram-sha-256", "--pwfile=password"], folder / "log",
        stop_signal=signal.SIGINT, env={"PATH": os.defpath}, user=owner)
    try:
        if initdb.wait() != 0:
            raise RuntimeError(f"initdb failed:\n{initdb.log}")
    finally:
        initdb.stop()
    return folder / "data", password


class Cluster:
    """Use it in a `with` block. Every login needs its password, checked by SCRAM."""

    def __init__(self, durable: bool = False, scram_rounds: int = 4096) -> None:
        self._scram_rounds = scram_rounds
        self._settings = SETTINGS | {"fsync": "on" if durable else "off"}
        self.port = free_port()
        self.idle = IdleConnections()
        self.admin = Database(self, "postgres")
        self.warehouse = Database(self, "warehouse")
        self._numbers = itertools.count(1)
        self._templates: dict[str, Database] = {}
        self._server: Server | None = None
        # PostgreSQL refuses to run as root. Its own user needs no access to the checkout.
        owner = pwd.getpwnam("postgres") if os.geteuid() == 0 else None
        self.owner = (owner.pw_uid, owner.pw_gid) if owner else None

    def __enter__(self) -> "Cluster":
        data, self.password = _initial_data(self.owner)
        self.folder = _new_folder(self.owner)
        try:
            subprocess.run(["cp", "-a", data, self.folder], check=True)
            self.start()
            self.admin.sql("ALTER ROLE postgres PASSWORD %s",
                           scram_verifier(self.password, self._scram_rounds))
            self.add_login("warehouse_reader", WAREHOUSE_PASSWORD)
            self.add_login(METADATA_ROLE, METADATA_PASSWORD)
            self.admin.sql("CREATE DATABASE warehouse")
            self.warehouse.load(FIXTURES / "warehouse.sql")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def _run(self, name: str, *arguments: str) -> Server:
        self._server = Server(
            [program(name), "-D", self.folder / "data", *arguments], self.folder / "log",
            stop_signal=signal.SIGINT, env={"PATH": os.defpath}, user=self.owner)
        return self._server

    def start(self) -> None:
        options = [f"--{name}={value}" for name, value in self._settings.items()]
        server = self._run("postgres", f"--port={self.port}", *options)
        server.wait_until("start", lambda: "ready to accept connections" in server.log)

    def add_login(self, role: str, password: str) -> None:
        self.admin.sql(f"CREATE ROLE {role} LOGIN PASSWORD %s",
                       scram_verifier(password, self._scram_rounds))

    @property
    def pid(self) -> int:
        return int((self.folder / "data" / "postmaster.pid").read_text().split()[0])

    @property
    def log(self) -> str:
        return self._server.log if self._server else ""

    def stop(self) -> None:
        """Ends every session. The data stays for start()."""
        self.idle.close()
        if self._server:
            self._server.stop()

    def metadata(self, release: str = "4.1") -> Database:
        """A new copy of what that Superset release stored, pointing at this warehouse."""
        return self.template(release).copy()

    def template(self, release: str = "4.1") -> Database:
        """What metadata() copies. It must not be changed."""
        if release not in self._templates:
            self._templates[release] = self._load_metadata(release)
        return self._templates[release]

    def create(self, template: str) -> Database:
        database = Database(self, f"superset_{next(self._numbers)}")
        # By default every page would also be written to the log.
        self.admin.sql(f"CREATE DATABASE {database.name} TEMPLATE {template} STRATEGY file_copy")
        return database

    def _load_metadata(self, release: str) -> Database:
        database = self.create("template0")
        database.load(FIXTURES / f"superset-{release}" / "metadata.sql")
        database.sql(
            "UPDATE dbs SET sqlalchemy_uri = replace(sqlalchemy_uri, ':5432/', %s);"
            "ANALYZE", f":{self.port}/")
        database.make_role()
        return database
