"""Prompts that are Markdown files, and with them: reloading, /public/mcp and the audit log."""

import http.client
import signal
from urllib.parse import urlsplit

import pytest

from support import TOP, tokens
from support.client import Client, encode_request
from support.facetd import run
from support.process import PATIENCE, wait_for

BUILT_IN = {"quickstart", "filter_dashboard", "create_chart_guided"}
CLEAN = ("---\ntitle: Hello\nprotect: false\narguments:\n  who: A name\n  how?: A manner\n---\n"
         "Greet {{who}}\n{{ how }} for {{user.username}}. {{ filter_values('x') }}\n")


def listed(client):
    return {one["name"]: one for one in client.request("prompts/list").result["prompts"]
            if one["name"] not in BUILT_IN}


def text(client, name, **arguments):
    [message] = client.request("prompts/get", name=name, arguments=arguments).result["messages"]
    assert message["role"] == "user"
    return message["content"]["text"]


def public(daemon, token=None):
    return Client(daemon.url.replace("/mcp", "/public/mcp"), token)


def test_the_example_is_filled_in(serve):
    emma = serve(extensions={"prompts": str(TOP / "examples/prompts")}).client("emma")
    assert [(one["name"], one["required"]) for one in listed(emma)["region_review"]["arguments"]
            ] == [("region", True), ("year", False)]
    assert text(emma, "region_review", region="{{year}}", year="2024").startswith(
        "I am Emma. Review the sales of {{year}} 2024 for me.\n\n1. ")
    assert "region is required" in emma.request(
        "prompts/get", name="region_review").json["error"]["message"]


def test_a_file_reads_the_same_however_it_is_saved(serve, tmp_path):
    variants = {
        "crlf.md": CLEAN.replace("\n", "\r\n"), "cr.md": CLEAN.replace("\n", "\r"),
        "bom.md": "\ufeff" + CLEAN, "upper.MD": CLEAN.replace("protect: false", "Protect : False"),
        "spaced.md": "\n" + CLEAN.replace("---\n", "--- \n").replace("Hello", ' "Hello" '),
        "tabbed.md": CLEAN.replace("  ", "\t").rstrip(), "clean.md": CLEAN}
    for name, content in (variants | {".hidden.md": CLEAN, "notes.txt": CLEAN}).items():
        (tmp_path / name).write_bytes(content.encode())
    anyone = public(serve(extensions={"prompts": str(tmp_path)}))
    prompts = listed(anyone)
    assert len(prompts) == len(variants)
    for name, prompt in prompts.items():
        assert (prompt["title"], prompt["arguments"]) == ("Hello", prompts["clean"]["arguments"])
        assert text(anyone, name, who="Al") == "Greet Al\n for . {{ filter_values('x') }}"


def test_check_lists_each_file_or_why_it_did_not_load(configure, tmp_path):
    faults = {
        "key": (b"---\n\nprotected: false\n---\nx", "line 3: the keys are"),
        "truth": (b"---\nprotect: flase\n---\nx", "line 2: protect is true or false"),
        "twice": (b"---\ntitle: a\nTitle: b\n---\nx", "line 3: the key is given twice"),
        "folded": (b"---\ndescription: >\n  a\n---\nx", "line 2: write the value on the same"),
        "list": (b"---\narguments:\n  - name: a\n---\nx", "line 3: an argument's name"),
        "open": (b"---\ntitle: a\n", "its front matter has no closing"),
        "unused": (b"---\narguments:\n  who: a\n---\n{{whom}}", "its text never uses {{who}}"),
        "empty": (b"\n", "it has no text"), "latin": (b"caf\xe9", "it is not UTF-8"),
        "wide": ("text".encode("utf-16"), "it is in UTF-16"),
        "quickstart": (b"x", 'the prompt "quickstart" is refused: its name is taken'),
        "a_b": (b"x", 'the prompt "a_b" is refused: its name is taken'),
    }
    for name, (content, _) in (faults | {"a.b": (b"x", None)}).items():
        (tmp_path / f"{name}.md").write_bytes(content)
    result = run(configure(extensions={"prompts": str(tmp_path)}, superset={"url": None}), "check")
    assert result.returncode == 1 and "ok    prompt a.b.md\n      prompts: a_b\n" in result.stdout
    for name, (_, fault) in faults.items():
        assert f"FAIL  prompt {name}.md: {fault}" in result.stdout


def test_a_missing_folder_or_tool_is_named(configure, tmp_path):
    result = run(configure(extensions={"prompts": str(tmp_path / "none")},
                           tools={"disabled": "acme.forecast"}), "check")
    assert "FAIL  [extensions] prompts: " in result.stdout
    assert "FAIL  [tools] disabled: word 1 names no tool" in result.stdout


@pytest.mark.parametrize("dotted, name", [("no", "acme_hi"), ("yes", "acme.hi")])
def test_a_dotted_name_is_listed_one_way_and_called_both(serve, tmp_path, dotted, name):
    (tmp_path / "acme.hi.md").write_text("Hi")
    alice = serve(extensions={"prompts": str(tmp_path), "dotted_names": dotted}).client("alice")
    assert list(listed(alice)) == [name]
    assert text(alice, "acme.hi") == text(alice, "acme_hi") == "Hi"


def test_the_public_endpoint_has_only_what_is_not_protected(serve, tmp_path):
    (tmp_path / "open.md").write_text(CLEAN)
    (tmp_path / "shut.md").write_text("Secret")
    daemon = serve(extensions={"prompts": str(tmp_path)})
    for anyone in public(daemon), public(daemon, tokens.mint("admin")):
        assert [one["name"] for one in anyone.request("prompts/list").result["prompts"]] == ["open"]
        assert anyone.tools() == set() and "for ." in text(anyone, "open", who="Al")
        assert "error" in anyone.request("prompts/get", name="shut").json
        assert "error" in anyone.request("tools/call", name="health_check").json
    refusal = daemon.client_with(None).request("prompts/get", name="open")
    assert refusal.status == 401 and "resource_metadata" in refusal.headers["WWW-Authenticate"]
    assert "for emma." in text(daemon.client("emma"), "open", who="Al")
    assert set(listed(daemon.client("emma"))) == {"open", "shut"}
    assert set(listed(daemon.guest(1))) == {"open"}


def test_without_extensions_there_is_no_public_endpoint(daemon):
    assert public(daemon).request("tools/list").status == 404


def stream(daemon, method, body=None, headers={}):
    connection = http.client.HTTPConnection(urlsplit(daemon.url).netloc, timeout=PATIENCE)
    connection.request(method, "/mcp", body, daemon.client("emma").headers | headers)
    return connection.getresponse()


def test_sighup_reloads_and_clients_of_both_eras_hear(serve, tmp_path):
    (tmp_path / "old.md").write_text("Old")
    daemon = serve(extensions={"prompts": str(tmp_path)})
    streams = [stream(daemon, "GET"), stream(daemon, "POST", *encode_request(
        "subscriptions/listen", {"notifications": {"promptsListChanged": True}}))]
    assert next(line for line in streams[1] if b"acknowledged" in line)
    (tmp_path / "old.md").rename(tmp_path / "new.md")
    daemon.server.send(signal.SIGHUP)
    for one in streams:
        assert next(line for line in one if b"notifications/prompts/list_changed" in line)
    assert list(listed(daemon.client("emma"))) == ["new"]

    tmp_path.rename(tmp_path.with_name("moved"))
    daemon.server.send(signal.SIGHUP)
    wait_for("the complaint", lambda: "cannot be read" in daemon.server.log)
    assert text(daemon.client("emma"), "new") == "Old"


def test_the_audit_log_says_who_and_what_but_no_argument(serve, tmp_path):
    (tmp_path / "hello.md").write_text(CLEAN)
    daemon = serve(extensions={"prompts": str(tmp_path)})
    text(daemon.client("emma"), "hello", who="Confidential")
    daemon.guest(1).call("list_filter_values", request={"Confidential": 1})
    daemon.client("sam").call("call_tool", name="health_check")
    log = daemon.server.log
    assert 'audit user="emma" method="prompts/get" name="hello" outcome="ok"' in log
    assert 'user="a guest" method="tools/call" name="list_filter_values" outcome="error"' in log
    assert 'user="sam" method="tools/call" name="health_check" outcome="ok"' in log
    assert "Confidential" not in log
