"""The image, run as the compose file's services, in the order that the manual gives."""

import json
import os
import re
import subprocess
from contextlib import closing
from dataclasses import replace

import pytest

from support import CACHE, TOP, certificates, tokens
from support.client import Client
from support.image import Container, Mount
from support.importer import importer_output
from support.oauth import App, Person
from support.process import wait_for
from support.stand_in import Answer


@pytest.fixture(scope="module")
def services():
    """As Compose itself reads them."""
    return json.loads(subprocess.check_output(
        [CACHE / "containers/bin/docker-compose", "--file", TOP / "containers/compose.yaml",
         "--profile=setup", "config", "--format=json"]))["services"]


@pytest.fixture(scope="module")
def container(image, services, tmp_path_factory):
    volumes = tmp_path_factory.mktemp("volumes")

    def make(name):
        service, mounts = services[name], []
        assert service["read_only"] and service["cap_drop"] == ["ALL"]
        for volume in service["volumes"]:
            folder = volumes / volume["source"]
            # An engine fills a new volume from the image.
            if not folder.exists():
                subprocess.check_call(["cp", "--archive", image.path(volume["target"]), folder])
            mounts.append(Mount(folder, volume["target"], volume.get("read_only", False)))
        return Container(image, service["environment"], mounts)

    return make


@pytest.fixture(scope="module")
def facetd(image, database, services, container):
    imported = importer_output("postgresql://postgres@db:5432/superset", database.cluster.password)
    container("setup").output(*services["setup"]["entrypoint"], "--yes", stdin=imported)
    container("migrate").output(*image.entrypoint, *services["migrate"]["command"])
    return container("facetd")


def test_the_image_has_facetd_but_no_companion_or_compiler(image):
    programs = {path.name for path in image.path("/usr/bin").iterdir()}
    assert {"facetd", "facetd-import"} <= programs
    assert not programs & {"facet-workspaces", "facet-desktop", "gcc", "make"}
    assert Container(image).output("id", "--user", "--name") == "facetd\n"


def test_the_image_alone_does_not_serve_plain_http(facetd, image):
    done = Container(image, mounts=facetd.mounts).run(*image.entrypoint, *image.cmd)
    assert done.returncode == 1 and "tls_proxy" in done.stderr


def test_a_variable_that_is_no_setting_is_refused(facetd):
    """So every variable with which these tests run facetd is a setting."""
    done = replace(facetd, env=facetd.env | {"FACETD_SERVER_LISTEN_ON": "x"}).run("facetd", "check")
    assert done.returncode == 1 and "FACETD_SERVER_LISTEN_ON" in done.stderr


def test_the_manual_names_only_variables_that_are_tested(facetd, image):
    named = re.findall(r"FACETD_\w+", (TOP / "docs/containers.md").read_text())
    assert set(named) - {*facetd.env, *image.env} == {"FACETD_DEBIAN_ROOT"}


def test_the_service_has_no_privileges_and_can_write_nowhere(facetd):
    status = facetd.output("cat", "/proc/self/status")
    assert "CapBnd:\t0000000000000000" in status and "NoNewPrivs:\t1" in status
    assert facetd.run("touch", "/tmp/a", "/etc/facetd/a").stderr.count("Read-only") == 2


def test_check_passes_and_templates_are_confined(facetd):
    assert "a confined worker renders Jinja" in facetd.output("facetd", "check")


def test_it_serves_calls_and_reports_its_health(facetd, image, services, database, tmp_path):
    [port] = services["facetd"]["ports"]
    assert (port["host_ip"], [port["target"]]) == ("127.0.0.1", image.ports)
    token = facetd.output("facetd", "token", "ravi").strip()
    assert facetd.run(*image.healthcheck).returncode != 0
    with facetd.serving(tmp_path / "log"), closing(
            Client(facetd.env["FACETD_SERVER_PUBLIC_URL"], token)) as client:
        facetd.output(*image.healthcheck)
        # A template in a row rule limits ravi to his own orders.
        wait_for("Superset's flags", lambda: client.values("sales", "region").value.get("values"))
        assert client.all_values("sales", "region") == ["Asia Pacific"]
        link = client.resolve("sales", "perth", apply=True).value["url"]
        assert link.startswith("http://localhost:8088/superset/dashboard/p/")
        assert client.post(b"{}", {"Host": "rebound.example"}).status == 403

        database.cluster.stop()
        wait_for("a failed health check", lambda: facetd.run(*image.healthcheck).returncode)
        database.cluster.start()
        wait_for("a passed health check", lambda: not facetd.run(*image.healthcheck).returncode)


def test_a_person_signs_in_at_the_published_address(facetd, superset, database, tmp_path):
    [(emma,)] = database.sql("SELECT id FROM ab_user WHERE username = 'emma'")
    url = facetd.env["FACETD_SERVER_PUBLIC_URL"]
    with facetd.serving(tmp_path / "log"):
        superset.gives(Answer(body={"access_token": tokens.mint(str(emma))}))
        token = App(url.removesuffix("/mcp")).sign_in(Person())["access_token"]
        with closing(Client(url, token)) as client:
            # Her row rule hides the orders that were not made online.
            assert sorted(client.all_values("sales", "channel")) == ["marketplace", "web"]


def test_the_health_check_works_when_facetd_serves_tls(facetd, image, tmp_path):
    folder, env = tmp_path / "tls", {}
    folder.mkdir()
    for setting, content in certificates.pair().items():
        (folder / setting).write_bytes(content)
        (folder / setting).chmod(0o640)
        os.chown(folder / setting, 0, 10001)
        env[f"FACETD_SERVER_{setting.upper()}"] = f"/run/secrets/{setting}"
    secure = Container(image, env, [*facetd.mounts, Mount(folder, "/run/secrets")])
    with secure.serving(tmp_path / "log") as server:
        assert "listening on https://" in server.log
        secure.output(*image.healthcheck)
