"""Servers on the official TypeScript SDK, mounted from a .mcp.json."""

import base64
import json
import os
import shutil
from pathlib import Path

import pytest

from support import TOP, tokens
from support.facetd import Daemon, write_config
from support.mounting import call_with_progress, declare, read_resource
from support.official import call_officially
from support.process import Server, free_port, wait_for

HERE = Path(__file__).parent
EXAMPLE = TOP / "examples" / "server"
MODULES = HERE / "node_modules"
EVERYTHING = str(MODULES / "@modelcontextprotocol" / "server-everything" / "dist" / "index.js")

# It has no setting for its address, and would listen on all of them.
ON_LOOPBACK = ("data:text/javascript,import { Server } from 'node:net';"
               "const { listen } = Server.prototype;"
               "Server.prototype.listen = function (port, ready) {"
               " return listen.call(this, port, '127.0.0.1', ready); }")


def mount(folder, metadata, extensions):
    return Daemon(write_config(folder, metadata, extensions=extensions))


@pytest.fixture(scope="module")
def example(shared_metadata, tmp_path_factory):
    copy = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("example") / "server",
                           ignore=shutil.ignore_patterns("node_modules"))
    (copy / "node_modules").symlink_to(MODULES)
    with mount(tmp_path_factory.mktemp("facetd"), shared_metadata,
               {"servers": str(copy / "mcp.json")}) as daemon:
        wait_for("the example", lambda: "acme_forecast" in daemon.client("emma").tools())
        yield daemon


@pytest.fixture(scope="module", params=["stdio", "url"])
def everything(request, shared_metadata, tmp_path_factory):
    folder, server = tmp_path_factory.mktemp("everything"), None
    entry = {"command": "node", "args": [EVERYTHING, "stdio"], "env": {"GIVEN": "yes"}}
    if request.param == "url":
        port = free_port()
        server = Server(["node", "--import", ON_LOOPBACK, EVERYTHING, "streamableHttp"],
                        folder / "log", env={"PATH": os.environ["PATH"], "PORT": str(port),
                                             "GIVEN": "yes"})
        server.wait_until("listen", lambda: "listening on port" in server.log)
        entry = {"type": "http", "url": f"http://127.0.0.1:{port}/mcp"}
    with mount(tmp_path_factory.mktemp("facetd"), shared_metadata,
               declare(folder, all=entry)) as daemon:
        wait_for("its tools", lambda: "all_echo" in daemon.client("emma").tools())
        yield daemon
        assert "is refused" not in daemon.server.log
    if server:
        server.stop()


def result_of(daemon, tool, **arguments):
    return daemon.client("emma").request("tools/call", name=tool, arguments=arguments).result


def prompt_text(daemon, name, **arguments):
    result = daemon.client("emma").request("prompts/get", name=name, arguments=arguments).result
    return result["messages"][0]["content"]["text"]


def test_the_example_names_the_versions_that_are_tested():
    for name, version in json.loads((EXAMPLE / "package.json").read_text())["dependencies"].items():
        assert json.loads((MODULES / name / "package.json").read_text())["version"] == version


def test_the_example_reports_progress_and_knows_its_caller(example):
    steps, result = call_with_progress(
        example.client("emma"), "acme.forecast", amount=100, percent=10, years=3)
    assert steps == [1, 2, 3]
    assert result["structuredContent"] == {
        "amounts": [110, 121, 133], "currency": "EUR", "prepared_for": "emma"}


def test_the_examples_bounds_are_kept(example):
    error = example.client("emma").call("acme_forecast", amount=1, percent=1, years=4321).error
    assert "years" in error and "4321" not in error


def test_the_example_has_a_prompt_and_a_resource(example):
    assert prompt_text(example, "acme_budget", region="EMEA") == "Draft a budget for EMEA."
    assert read_resource(example.client("emma"), "acme://policy")["text"] == (
        "Budgets are in whole EUR.")


@pytest.mark.parametrize("client", ["sdk", "client-pinned"])
def test_an_official_client_accepts_a_structured_result(everything, client):
    job = {"client": client, "url": everything.url, "token": tokens.mint("emma"),
           "call": {"name": "all_get-structured-content", "arguments": {"location": "Chicago"}}}
    seen = call_officially(**job)
    assert seen["errors"] == [] and {"all_get-sum", "get_dashboard_info"} <= set(seen["tools"])
    assert set(seen["result"]["structuredContent"]) == {"temperature", "conditions", "humidity"}


def test_text_and_images_pass_through(everything):
    assert everything.client("emma").call("all.echo", message="Zoë\n東京").text == "Echo: Zoë\n東京"
    [image] = [block for block in result_of(everything, "all_get-tiny-image")["content"]
               if block["type"] == "image"]
    assert image["mimeType"] == "image/png"
    assert base64.b64decode(image["data"]).startswith(b"\x89PNG")


def test_progress_passes_through(everything):
    steps, result = call_with_progress(
        everything.client("emma"), "all_trigger-long-running-operation", duration=0.1, steps=4)
    assert steps == [1, 2, 3, 4] and "completed" in result["content"][0]["text"]


def test_prompts_and_resources_pass_through(everything):
    emma = everything.client("emma")
    assert "Lyon" in prompt_text(everything, "all_args-prompt", city="Lyon")
    document = next(one["uri"] for one in emma.request("resources/list").result["resources"]
                    if one["uri"].endswith("/architecture.md"))
    assert read_resource(emma, document)["text"].startswith("# ")
    assert read_resource(emma, "demo://resource/dynamic/text/7")["text"].startswith("Resource 7")
    assert base64.b64decode(read_resource(emma, "demo://resource/dynamic/blob/8")["blob"]
                            ).startswith(b"Resource 8")


def test_a_link_in_a_result_can_be_followed(everything):
    link = result_of(everything, "all_get-resource-links", count=1)["content"][-1]
    assert read_resource(everything.client("emma"), link["uri"])["uri"] == link["uri"]


def test_its_environment_is_its_entrys(everything):
    environment = everything.client("emma").call("all_get-env").value
    assert environment["GIVEN"] == "yes" and "PYTEST_CURRENT_TEST" not in environment
