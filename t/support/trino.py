"""A real Trino on loopback, whose catalog `warehouse` is the fixture's PostgreSQL."""

import hashlib
import json
import os
import secrets
import signal
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from . import CACHE, Json
from .certificates import self_signed
from .postgres import WAREHOUSE_PASSWORD, Database, scram_verifier
from .process import PATIENCE, Server, free_port
from .warehouses import adapt, connect

# Over HTTPS only this login is let in. Over HTTP anyone is who they say.
LOGIN, PASSWORD = "superset", "tr1no:p@ss/word"
IMPERSONATED = "alice|emma"

# For a short life: compile little, verify nothing, and start with room enough to collect seldom.
JAVA_OPTIONS = ["-Xms768m", "-Xmx768m", "-XX:+UseSerialGC", "-XX:MetaspaceSize=512m",
                "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=128m",
                "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote",
                "-Djdk.attach.allowAttachSelf=true", "-Djol.skipHotspotSAAttach=true",
                "-Dfile.encoding=UTF-8"]


def password_line() -> str:
    salt = secrets.token_bytes(16)
    digest = hashlib.pbkdf2_hmac("sha1", PASSWORD.encode(), salt, 1000)
    return f"{LOGIN}:1000:{salt.hex()}:{digest.hex()}\n"


class Trino:
    """Use it in a `with` block."""

    def __init__(self, folder: Path, warehouse: Database) -> None:
        java = CACHE / "trino" / "bin" / "java"
        home = CACHE / "trino" / "opt" / "trino-server"
        if not java.exists():
            raise FileNotFoundError("Trino is not installed: run ./bootstrap interop")
        self.port, self.tls_port = free_port(), free_port()
        self.uri = f"trino://{LOGIN}@127.0.0.1:{self.port}/warehouse"
        self.certificate, key = self_signed()
        # The JDBC driver cannot sign in with fewer rounds of SCRAM than PostgreSQL's default.
        warehouse.sql("DROP ROLE IF EXISTS trino;"
                      "CREATE ROLE trino LOGIN IN ROLE warehouse_reader PASSWORD %s",
                      scram_verifier(WAREHOUSE_PASSWORD, 4096))

        (folder / "etc" / "catalog").mkdir(parents=True)
        (folder / "plugin").mkdir()
        for plugin in ("postgresql", "password-authenticators"):
            (folder / "plugin" / plugin).symlink_to(home / "plugin" / plugin)
        for name, text in self._files(warehouse, key).items():
            (folder / "etc" / name).write_text(text)
        self.server = Server(
            [java, *JAVA_OPTIONS, "-cp", home / "lib" / "*", "-Dconfig=etc/config.properties",
             "io.trino.server.TrinoServer"],
            folder / "trino.log", stop_signal=signal.SIGKILL, env={"PATH": os.defpath, "TZ": "UTC"})
        self.server.wait_until("start", lambda: "SERVER STARTED" in self.server.log)
        self.server.wait_until("find itself", self._reads_the_warehouse)

    def _files(self, warehouse: Database, key: str) -> dict[str, str]:
        def properties(settings: Json) -> str:
            return "".join(f"{name}={value}\n" for name, value in settings.items())

        return {
            "config.properties": properties({
                "node.environment": "test",
                "node.bind-ip": "127.0.0.1",
                "node.internal-address": "127.0.0.1",
                "discovery.uri": f"http://127.0.0.1:{self.port}",
                "http-server.http.port": self.port,
                "http-server.https.enabled": "true",
                "http-server.https.port": self.tls_port,
                "http-server.https.keystore.path": "etc/server.pem",
                "http-server.authentication.type": "PASSWORD",
                "http-server.authentication.allow-insecure-over-http": "true",
                "http-server.log.enabled": "false",
                "internal-communication.shared-secret": secrets.token_hex(32),
                "query.max-history": 1000,
            }),
            "catalog/warehouse.properties": properties({
                "connector.name": "postgresql",
                "connection-url":
                    f"jdbc:postgresql://127.0.0.1:{warehouse.cluster.port}/{warehouse.name}",
                "connection-user": "trino",
                "connection-password": WAREHOUSE_PASSWORD,
                "case-insensitive-name-matching": "true",
                "case-insensitive-name-matching.cache-ttl": "1h",
                "metadata.cache-ttl": "1h",
                "statistics.enabled": "false",
            }),
            "server.pem": key + self.certificate,
            "password-authenticator.properties": properties({
                "password-authenticator.name": "file", "file.password-file": "etc/passwords"}),
            "passwords": password_line(),
            "access-control.properties": properties({
                "access-control.name": "file", "security.config-file": "etc/rules.json"}),
            "rules.json": json.dumps(
                {"impersonation": [{"original_user": LOGIN, "new_user": IMPERSONATED}]}),
        }

    def _reads_the_warehouse(self) -> bool:
        try:
            return bool(self.sql("SELECT count(*) FROM warehouse.public.products"))
        except RuntimeError as error:
            if str(error).startswith(("NO_NODES_AVAILABLE", "SERVER_STARTING_UP")):
                return False
            raise

    def __enter__(self) -> "Trino":
        return self

    def __exit__(self, *_: object) -> None:
        self.server.stop()

    def move(self, metadata: Database) -> None:
        """Makes this the fixture's database."""
        connect(metadata, self.uri)
        adapt(metadata, self.sql(
            "SELECT upper(data_type), table_schema, table_name, column_name"
            " FROM warehouse.information_schema.columns"
            " WHERE table_schema IN ('public', 'finance', 'customer care')"), has_catalogs=True)

    def _ask(self, url: str, body: bytes | None = None) -> Any:
        request = Request(url, body, {"X-Trino-User": "tester"})
        with build_opener(ProxyHandler({})).open(request, timeout=PATIENCE) as response:
            return json.load(response)

    def post(self, statement: str) -> Any:
        return self._ask(f"http://127.0.0.1:{self.port}/v1/statement", statement.encode())

    def pages(self, statement: str) -> list[list[list[Any]]]:
        """The rows of each page that has any."""
        page, pages = self.post(statement), []
        while "nextUri" in page:
            if rows := (page := self._ask(page["nextUri"])).get("data"):
                pages.append(rows)
        if error := page.get("error"):
            raise RuntimeError(f"{error['errorName']}: {error['message']}")
        return pages

    def sql(self, statement: str) -> list[list[Any]]:
        return [row for rows in self.pages(statement) for row in rows]

    def queries(self, piece: str) -> list[tuple[str, str | None]]:
        """The state and the error of each query whose text holds `piece`."""
        return [(query["state"], query.get("errorCode", {}).get("name"))
                for query in self._ask(f"http://127.0.0.1:{self.port}/v1/query")
                if piece in query["query"]]
