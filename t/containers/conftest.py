"""The image, and a private network on which Superset's usual host names and ports are ours."""

import ctypes
import json
import shutil
import subprocess
from datetime import datetime, timezone

import pytest
from markupsafe import escape

from support.image import Build
from support.postgres import METADATA_ROLE, Cluster, Database
from support.stand_in import CLOCK, LOGIN, Answer, StandIn

CLONE_NEWNET = 0x40000000


@pytest.fixture(scope="session")
def image(tmp_path_factory):
    folder = tmp_path_factory.mktemp("image")
    # Nothing that is tested here depends on the optimiser.
    built = Build(folder, CFLAGS="-O0").perform()
    built.path("/etc/hosts").write_text("127.0.0.1 localhost db superset superset-postgresql\n")
    yield built
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def private_network():
    """Moves this thread, and what it starts, to a network that has only loopback."""
    libc = ctypes.CDLL(None)
    with open("/proc/thread-self/ns/net") as usual:
        assert libc.unshare(CLONE_NEWNET) == 0, "these tests need root"
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        yield
        assert libc.setns(usual.fileno(), CLONE_NEWNET) == 0


@pytest.fixture(scope="module")
def superset(private_network):
    flags = {"common": {"feature_flags": {"ENABLE_TEMPLATE_PROCESSING": True}}}
    with StandIn(8088) as running:
        running.gives(Answer(404))
        page = f'<div id="app" data-bootstrap="{escape(json.dumps(flags))}">'
        running.pages = {
            LOGIN: Answer(body=page.encode()),
            CLOCK: lambda: Answer(body={"result": [
                {"since": datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S")}]})}
        yield running


@pytest.fixture(scope="module")
def database(superset):
    """The metadata database of a site that has never seen facetd."""
    cluster = Cluster(scram_rounds=1)
    cluster.port = 5432
    with cluster:
        cluster.admin.sql(f"ALTER DATABASE {cluster.metadata().name} RENAME TO superset;"
                          f"ALTER ROLE {METADATA_ROLE} RENAME TO unused")
        yield Database(cluster, "superset")
