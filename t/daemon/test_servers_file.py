"""A .mcp.json, as people write and save it."""

import json
import re
import sys

import pytest

from support.facetd import run
from support.mounting import declare
from support.remote import Remote

SECRET = "hunter2"

# Notes how it was started, and ends.
WITNESS = ("import json, os, sys;"
           "print('saw', json.dumps([sys.argv[1:], os.environ['A'], os.getenv('KEPT')]),"
           " file=sys.stderr)")


@pytest.fixture
def check(configure):
    return lambda extensions: run(configure(extensions=extensions, superset={"url": None}), "check")


@pytest.fixture
def check_bytes(check, tmp_path):
    def check_bytes(content):
        (tmp_path / "mcp.json").write_bytes(content)
        return check({"servers": str(tmp_path / "mcp.json")})

    return check_bytes


@pytest.fixture
def remote():
    server = Remote(stateless=False)
    yield server
    server.stop()


def test_a_missing_file_is_only_noted(check, tmp_path):
    result = check({"servers": str(tmp_path / "none.json")})
    assert "note  [extensions] servers: there is no " in result.stdout
    assert result.returncode == 0, result.stdout


def test_variables_are_expanded_once(check, remote, tmp_path, monkeypatch):
    for name, value in {"KEPT": "${KEPT}", "EMPTY": "", "PYTHON": sys.executable,
                        "PORT": str(remote.port), "KEY": SECRET}.items():
        monkeypatch.setenv(name, value)
    result = check(declare(
        tmp_path,
        near={"command": "${PYTHON}", "env": {"A": "${UNSET:-a:-b}"}, "args": [
            "-c", WITNESS, "", "${EMPTY}", "${EMPTY:-x}", "${UNSET:-}", "$KEPT", " ${KEPT}!"]},
        far={"url": "http://127.0.0.1:${PORT}/mcp", "headers": {"Authorization": "Bearer ${KEY}"}}))
    assert json.dumps([["", "", "x", "", "$KEPT", " ${KEPT}!"], "a:-b", None]
                      ) in result.stdout
    assert {headers["Authorization"] for _, headers, _ in remote.seen} == {f"Bearer {SECRET}"}
    assert SECRET not in result.stdout + result.stderr


def test_it_reads_the_same_however_it_is_saved(check_bytes, remote):
    url = remote.url
    servers = {
        "clean": {"type": "http", "url": url},
        "cased": {"Type": "HTTP", "URL": url, "Protect": True, "Enabled": True},
        " spaced ": {" type": "http ", "url ": f" {url} ", "headers": {" X-Key ": " a "}},
        "foreign": {"type": "streamable-http", "url": url, "disabled": False, "args": [],
                    "env": None, "autoApprove": [], "timeout": 60},
        "off": {"url": url, "enabled": False}, "off2": {"command": "${UNSET}", "Disabled": True}}
    text = json.dumps({"$schema": "x", "mcpservers": servers}, indent="\t")
    result = check_bytes(("\ufeff" + text + " \n\n").replace("\n", "\r\n").encode())
    assert result.returncode == 0 and "server off" not in result.stdout, result.stdout
    for name in "clean", "cased", "spaced", "foreign":
        assert f"ok    server {name}\n" in result.stdout and f" {name}_json" in result.stdout


def test_a_bad_entry_fails_alone_and_no_value_is_quoted(check, remote, tmp_path):
    near, far = {"command": f"/{SECRET}"}, {"url": f"{remote.url}?{SECRET}"}
    faults = [
        (SECRET, "its entry must be an object"), ({}, 'it needs either "command" or "url"'),
        (near | far, "it needs either"), ({"command": [SECRET]}, '"command" must be a string'),
        ({"command": f"npx {SECRET}"}, '"command" is the program alone'),
        ({"command": " "}, '"command" is empty'),
        (near | {"Command": SECRET}, '"command" is given twice'),
        (near | {"protected": False}, '"protected" is not a key; did you mean "protect"?'),
        (near | {"enable": False}, '"enable" is not a key; did you mean "enabled"?'),
        (near | {"cwd": SECRET}, '"cwd" is not a key'),
        (near | {"protect": "false"}, '"protect" must be true or false, without quotes'),
        (near | {"enabled": "false"}, '"enabled" must be true or false'),
        (near | {"disabled": 1}, '"disabled" must be true or false'),
        (near | {"prefix": f"{SECRET} x"}, '"prefix" may hold only'),
        (near | {"args": SECRET}, '"args" must be a list of strings'),
        (near | {"args": ["a", 1]}, 'item 2 of "args" must be a string'),
        (near | {"args": [f"{SECRET}\0"]}, 'item 1 of "args" holds a NUL'),
        (near | {"args": ["${" + SECRET]}, 'item 1 of "args" has a ${ that is neither'),
        (near | {"env": [SECRET]}, '"env" must be an object of strings'),
        (near | {"env": {"A": 1}}, '"A" in "env" must be a string'),
        (near | {"env": {f"A={SECRET}": ""}}, 'a name in "env" is empty or holds a ='),
        (near | {"env": {"A": "${UNSET}"}}, '"A" in "env" needs the variable UNSET'),
        (near | {"type": "http"}, '"type" does not go with "command"'),
        (near | {"headers": {"A": SECRET}}, '"headers" does not go with "command"'),
        (far | {"type": "sse"}, '"type" names the old HTTP+SSE transport'),
        (far | {"type": SECRET}, '"type" must be "stdio" or "http"'),
        (far | {"env": {"A": SECRET}}, '"args" and "env" do not go with "url"'),
        ({"url": SECRET}, '"url" must start with http://'),
        (far | {"headers": {f"A: {SECRET}": ""}}, 'a name in "headers" is not'),
        (far | {"headers": {"A": f"{SECRET}\nB: c"}}, '"A" in "headers" holds a line break'),
        (far | {"headers": {"A": SECRET, "a": "b"}}, '"a" in "headers" is given twice'),
        (far | {"headers": {f"A{n}": "a" for n in range(101)}}, "it has more than 100 headers"),
    ]
    result = check(declare(tmp_path, good=far,
                           **{f"s{n}": entry for n, (entry, _) in enumerate(faults)}))
    assert result.returncode == 1 and "ok    server good\n" in result.stdout
    for n, (_, fault) in enumerate(faults):
        assert f"FAIL  server s{n}: {fault}" in result.stdout
    assert SECRET not in result.stdout + result.stderr


@pytest.mark.parametrize("content, fault", [
    (b'{\r\n// hunter2\r\n"mcpServers": {}}', "line 2: .*JSON has no comments"),
    (b'{"mcpServers": {"a": {"url": "hunter2",\n}}}', "line 2: .*no comma before"),
    (b'{"mcpServers": {"a": {},\n"a": {}}}', "line 2: .*repeats"),
    (b'{"mcpServers": {"a": {}, "a ": {}}}', 'the server "a" is given twice'),
    (b'{"mcpServers": {"a": {"url": "hunter2\xe9"}}}', "line 1: .*UTF-8"),
    ('{"mcpServers": {}}'.encode("utf-16"), "if it is UTF-16, save it as UTF-8"),
    (b'{"servers": {}}', 'did you mean "mcpServers"'),
    (b'{"mcpServers": ["hunter2"]}', '"mcpServers" is an object of servers'),
], ids=["comment", "comma", "twice", "nearly-twice", "latin", "wide", "misspelt", "list"])
def test_a_bad_file_is_refused_with_its_cause(check_bytes, content, fault):
    result = check_bytes(content)
    assert re.search(rf"FAIL  \[extensions\] servers: .*{fault}", result.stdout), result.stdout
    assert SECRET not in result.stdout + result.stderr
