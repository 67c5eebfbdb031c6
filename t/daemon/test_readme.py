"""The README's commands and call work as printed, and the manual's links hold."""

import json
import re
import shlex
import subprocess
from datetime import datetime, timezone

import pytest
from markupsafe import escape

from support import TOP
from support.facetd import Daemon, run
from support.importer import importer_output
from support.stand_in import CLOCK, LOGIN, Answer, StandIn

README = (TOP / "README.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", README, re.MULTILINE | re.DOTALL)


COMMANDS = [line.partition(" #")[0].strip()
            for block in blocks("sh") for line in block.replace("\\\n", "").splitlines()]

# This file runs the commands that start with this.
FACETD = "sudo facetd "
[SETUP] = [command for command in COMMANDS if command.startswith(f"{FACETD}setup ")]

# For each of these commands: the file that runs it, and a pattern for the place where it does.
RUN_ELSEWHERE = {
    "./bootstrap demo": ("t/daemon/test_demo.py", r"subprocess\.run\(DEMO"),
    "./bootstrap demo --serve": ("t/daemon/test_demo.py", r'\*DEMO, "--serve"'),
    "./bootstrap package": ("t/install/conftest.py", r"\./bootstrap package"),
    "sudo facetd audit sales --user emma": ("t/interop/test_audit.py", r'Audit\(.*users="emma"'),
    **{f"./bootstrap {step}": (".ci/run", rf"(?m)^[^#]*\b{step}\b")
       for step in ["quick", "lint", "check", "fuzz", "interop", "installs", "containers"]},
}

# These two would change the machine, so t/install unpacks the package and verifies the unit.
CHECKED_INSTEAD = {
    "sudo apt install ./build/package/facetd_*.deb": ("t/install/conftest.py", "dpkg-deb"),
    "sudo systemctl enable --now facetd": ("t/install/test_ways.py", '"systemd-analyze", "verify"'),
}

# This one needs an idle machine for eight minutes.
RUN_BY_HAND = {"./bootstrap bench"}


def arguments_after(prefix):
    return [shlex.split(command.removeprefix(prefix)) for command in COMMANDS
            if command.startswith(prefix) and command not in [SETUP, *RUN_ELSEWHERE]]


def replace(text, old, new):
    assert old in text
    return text.replace(old, new)


@pytest.fixture(scope="module")
def superset():
    flags = {"common": {"feature_flags": {"ENABLE_TEMPLATE_PROCESSING": True}}}
    with StandIn() as running:
        running.gives(Answer(404))
        page = f'<div id="app" data-bootstrap="{escape(json.dumps(flags))}">'
        running.pages = {
            LOGIN: Answer(body=page.encode()),
            CLOCK: lambda: Answer(body={"result": [
                {"since": datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S")}]})}
        yield running


@pytest.fixture(scope="module")
def config(cluster, superset, tmp_path_factory):
    """Runs the README's setup, with this test's addresses and a script for Superset's Python."""
    metadata, folder = cluster.metadata(), tmp_path_factory.mktemp("etc")
    python, imported = folder / "python", folder / "imported"
    python.write_text('#!/bin/sh\ncat "$SUPERSET_CONFIG_PATH"\n')
    python.chmod(0o700)
    imported.write_text(importer_output(metadata.uri("postgres"), cluster.password))
    ours = {"/srv/superset/bin/python": python, "/etc/superset/superset_config.py": imported,
            "https://superset.example.org": superset.url}
    arguments = [ours.get(word, word) for word in shlex.split(SETUP.removeprefix(FACETD))]
    done = run(folder / "facetd.conf", *arguments, "--role", "readme", "--yes")
    assert done.returncode == 0, done.stdout + done.stderr
    yield folder / "facetd.conf"
    metadata.drop()


def test_each_command_is_run_by_some_test():
    assert set(re.findall(r"^\s*```(\w+)", README, re.MULTILINE)) == {"sh", "json"}
    assert README.count("```") == 2 * sum(len(blocks(kind)) for kind in ("sh", "json"))
    elsewhere = RUN_ELSEWHERE | CHECKED_INSTEAD
    assert {command for command in COMMANDS if command in elsewhere
            or not command.startswith(FACETD)} == elsewhere.keys() | RUN_BY_HAND
    for command, (path, pattern) in elsewhere.items():
        assert re.search(pattern, (TOP / path).read_text()), f"{path} no longer runs {command}"
    assert re.findall(r"`((?:sudo|make|\./bootstrap) [^`]*)`", README) == [], "put it in a block"


def test_bootstrap_has_each_step():
    usage = subprocess.check_output([TOP / "bootstrap", "--help"], text=True)
    steps = {command.split()[1] for command in COMMANDS if command.startswith("./bootstrap ")}
    assert steps <= set(re.findall(r"\./bootstrap (\w+)", usage))


@pytest.mark.parametrize("arguments", arguments_after(FACETD), ids=" ".join)
def test_each_facetd_command_succeeds_after_setup(config, arguments):
    done = run(config, *arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    assert {"check": "ok    ", "choices": "Asia Pacific"}[arguments[0]] in done.stdout


def test_the_call_gets_the_printed_result(config, superset):
    call, printed = map(json.loads, blocks("json"))
    with Daemon(config) as daemon:
        client = daemon.client_with(run(config, "token", "alice").stdout.strip())
        result = client.call(call["name"], **call["arguments"]).value
    link = replace(printed.pop("url"), "https://superset.example.org", superset.url)
    assert result["url"] == replace(link, "…", result["permalink_key"])
    assert {key: result[key] for key in printed} == printed


@pytest.mark.parametrize("page", [TOP / "README.md", *sorted(TOP.glob("docs/*.md"))],
                         ids=lambda page: page.name)
def test_each_link_leads_to_a_file_and_heading(page):
    text = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
                              for heading in headings], path
