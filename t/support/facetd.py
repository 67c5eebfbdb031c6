"""The program under test: its configuration, its commands, and the daemon."""

import http.client
import os
import re
import socket
import subprocess
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from . import BUILD, tokens
from .client import Client
from .postgres import METADATA_PASSWORD, METADATA_ROLE, Database
from .process import PATIENCE, Server, assert_no_sanitizer_report

FACETD = BUILD / "facetd"
SECRET_KEY = "fixture-secret-key-not-for-production-0123456789"

# Bound but not listening: a Superset that is down, on a port that nothing else can take.
_NO_SUPERSET = socket.socket()
_NO_SUPERSET.bind(("127.0.0.1", 0))
SUPERSET_URL = f"http://127.0.0.1:{_NO_SUPERSET.getsockname()[1]}"

Section = Mapping[str, str | int | bytes | None]

MEASURED: Section = {"metrics_listen": "127.0.0.1:0"}
NO_GUESTS: Section = dict.fromkeys(["guest_secret_file", "guest_audience", "guest_role"])


def has_asan() -> bool:
    return b"__asan_init" in FACETD.read_bytes()


def write_config(folder: Path, metadata: Database, **overrides: Section) -> Path:
    """Writes a facetd.conf for the fixture into `folder`; each keyword amends that section."""
    sections: dict[str, Section] = {
        "server": {"listen": "127.0.0.1:0"},
        "superset": {
            "metadata": metadata.uri(METADATA_ROLE),
            "metadata_password_file": METADATA_PASSWORD.encode(),
            "secret_key_file": SECRET_KEY.encode(),
            "hooks": "none",
            "url": SUPERSET_URL,
            "features": "ENABLE_TEMPLATE_PROCESSING DASHBOARD_RBAC EMBEDDED_SUPERSET",
            "assume_features": "yes",
            "guest_secret_file": tokens.GUEST_SECRET.encode(),
            "guest_audience": tokens.GUEST_AUDIENCE,
            "guest_role": "Embedded",
            "time_zone": "UTC",
        },
        "auth": {
            "jwt_secret_file": tokens.JWT_SECRET.encode(),
            "jwt_issuer": tokens.ISSUER,
            "jwt_audience": tokens.AUDIENCE,
        },
        "warehouse": {"result_cache": os.environ.get("FACETD_RESULT_CACHE")},
    }
    return write_ini(folder / "facetd.conf", sections, overrides)


def write_ini(config: Path, sections: dict[str, Section], overrides: dict[str, Section]) -> Path:
    """None removes a setting. Bytes go into a file of their own, which the setting then names."""
    lines = []
    for section in sections | overrides:
        lines.append(f"[{section}]")
        for name, value in {**sections.get(section, {}), **overrides.get(section, {})}.items():
            if isinstance(value, bytes):
                file = config.with_name(name.removesuffix("_file"))
                file.touch(0o600)
                file.write_bytes(value)
                value = file.name
            if value is not None:
                lines.append(f"{name} = {value}")
    config.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return config


def run(config: Path, *arguments: str, stdin: str = "") -> "subprocess.CompletedProcess[str]":
    """Runs a command to its end. It may fail, but not crash."""
    done = subprocess.run([FACETD, "-c", config, *arguments], input=stdin, capture_output=True,
                          encoding="utf-8", timeout=PATIENCE)
    assert_no_sanitizer_report(done.stderr)
    assert done.returncode >= 0, done.stderr
    return done


class Daemon:
    """A running `facetd serve`. Leaving its `with` block demands a clean exit."""

    def __init__(self, config: Path, program: Path = FACETD, *options: str) -> None:
        self.config = config
        self._clients: list[Client] = []
        self.server = Server(
            [program, "-c", config, "serve", *options], config.with_name("facetd.log"))
        self.url: str = self.server.wait_until(
            "listen", lambda: re.search(r"listening on (\S+)\n", self.server.log))[1]

    def __enter__(self) -> "Daemon":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        status = self.server.stop()
        self.close_clients()
        self.check_log()
        assert status == 0, f"facetd ended with status {status}:\n{self.server.log}"

    def close_clients(self) -> None:
        while self._clients:
            self._clients.pop().close()

    def check_log(self) -> None:
        log = self.server.log
        assert_no_sanitizer_report(log)
        assert "bug: " not in log, log

    def figures(self) -> dict[str, float]:
        """Its metrics, if it has a metrics_listen."""
        [address] = re.findall(r"metrics are at (\S+)", self.server.log)
        with closing(http.client.HTTPConnection(address, timeout=PATIENCE)) as connection:
            connection.request("GET", "/metrics")
            lines = connection.getresponse().read().decode().splitlines()
        return {name: float(value) for name, _, value in (
            line.rpartition(" ") for line in lines if not line.startswith("#"))}

    def lookups(self, cache: str, outcome: str) -> float:
        return self.figures().get(
            f'facetd_cache_lookups_total{{cache="{cache}",outcome="{outcome}"}}', 0)

    def client(self, user: str) -> Client:
        return self.client_with(tokens.mint(user))

    def guest(self, dashboard: int | str, **claims: object) -> Client:
        return self.client_with(tokens.mint_guest(tokens.guest_claims(dashboard) | claims))

    def client_with(self, token: str | None, path: str = "/mcp") -> Client:
        self._clients.append(Client(self.url.removesuffix("/mcp") + path, token))
        return self._clients[-1]
