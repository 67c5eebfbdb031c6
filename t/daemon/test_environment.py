"""Settings from FACETD_SECTION_NAME."""

import configparser
import json
import signal
import subprocess

import pytest

from support.facetd import FACETD, run
from support.process import PATIENCE, wait_for


@pytest.fixture
def all_in_variables(configure, monkeypatch):
    config = configure(superset={"url": None})
    sections = configparser.ConfigParser(interpolation=None)
    sections.read(config)
    for section in sections.sections():
        for name, value in sections[section].items():
            monkeypatch.setenv(f"FACETD_{section}_{name}".upper(),
                               str(config.with_name(value)) if name.endswith("_file") else value)
    config.unlink()
    return config


@pytest.mark.usefixtures("all_in_variables")
def test_the_default_file_may_be_absent(monkeypatch):
    for name, value in [("SERVICE_HOST", "10.0.0.9"), ("SERVICE_PORT", "5008"),
                        ("PORT", "tcp://10.0.0.9:5008"), ("PORT_5008_TCP_PROTO", "tcp"),
                        ("SUPERSET_PORT", "tcp://10.0.0.8:8088")]:
        monkeypatch.setenv(f"FACETD_{name}", value)
    done = subprocess.run([FACETD, "check"], capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "configuration: FACETD_SERVER_LISTEN, FACETD_SUPERSET_METADATA, " in done.stdout
    assert '"Warehouse": signed in' in done.stdout and "a confined worker renders" in done.stdout


def test_a_file_that_was_named_may_not(all_in_variables):
    done = run(all_in_variables, "check")
    assert done.returncode == 1 and f"{all_in_variables}: the file cannot be read" in done.stderr


def test_errors_name_the_variable_and_not_its_value(configure, monkeypatch):
    monkeypatch.setenv("FACETD_SUPERSET_METADATA", "mysql://me:hunter2@db/superset")
    monkeypatch.setenv("FACETD_SUPERSET_SECRET_KEY", "hunter2")
    monkeypatch.setenv("FACETD_AUTH_JWT_SECRET_FILE", "hunter2")
    done = run(configure(), "serve")
    assert done.returncode == 1 and "hunter2" not in done.stderr
    for error in ["FACETD_SUPERSET_METADATA must begin postgresql://",
                  "did you mean FACETD_SUPERSET_SECRET_KEY_FILE?",
                  "FACETD_AUTH_JWT_SECRET_FILE names a file that cannot be read"]:
        assert error in done.stderr


def test_a_variable_wins_before_and_after_a_reload(serve, monkeypatch):
    monkeypatch.setenv("FACETD_TOOLS_DISABLED", "list_charts")
    daemon = serve(tools={"disabled": "list_datasets", "app_name": "Before"})
    alice = daemon.client("alice")
    assert "list_charts" not in alice.tools() and "list_datasets" in alice.tools()
    daemon.config.write_text(daemon.config.read_text().replace("Before", "After"))
    daemon.server.send(signal.SIGHUP)
    wait_for("the reload",
             lambda: "After" in json.dumps(alice.request("tools/list").result["_meta"]))
    assert "list_charts" not in alice.tools() and "list_datasets" in alice.tools()


def test_a_child_cannot_be_given_a_setting(configure, monkeypatch, tmp_path):
    monkeypatch.setenv("FACETD_TOOLS_APP_NAME", "Private")
    monkeypatch.setenv("FACETD_OTHER", "plain")
    seen = tmp_path / "out" / "environment"
    seen.parent.mkdir()
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"kid": {
        "command": "sh", "args": ["-c", f"env >{seen}"],
        "env": {"A": "${FACETD_TOOLS_APP_NAME:-withheld}", "B": "${FACETD_OTHER}"}}}}))
    run(configure(extensions={"servers": str(tmp_path / "mcp.json")}, superset={"url": None}),
        "check")
    assert {"A=withheld", "B=plain"} <= set(seen.read_text().splitlines())
    assert "FACETD_" not in seen.read_text()
