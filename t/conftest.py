"""Fixtures for tests of the running program. FACETD_BUILD names the build folder."""

import functools
import gc
import socket
from contextlib import ExitStack

import pytest

from support.facetd import Daemon, write_config
from support.modules import ModuleSdk
from support.postgres import Cluster
from support.fixture_builder import Builder
from support.reuse import ReusedMetadata


@pytest.hookimpl(hookwrapper=True)
def pytest_collection():
    """The collected tests last until the end, so Python need never search them for garbage."""
    gc.disable()
    yield
    gc.freeze()
    gc.enable()


@pytest.fixture(scope="session")
def cluster():
    """Tests sign in thousands of times, so its passwords are cheap to check."""
    with Cluster(scram_rounds=1) as running:
        yield running


@pytest.fixture(scope="session")
def shared_metadata(cluster):
    """Superset's metadata as recorded. No test changes it."""
    return cluster.metadata()


@pytest.fixture(scope="module")
def metadata_template(cluster):
    """What `metadata` starts as. A file may override it."""
    return cluster.template()


@pytest.fixture(scope="session")
def reused_copies(cluster, tmp_path_factory):
    """It names `cluster` so that it ends first."""
    with ExitStack() as stack:
        yield functools.cache(lambda template, has_daemons: stack.enter_context(
            ReusedMetadata(template, lambda: tmp_path_factory.mktemp("facetd"))))


@pytest.fixture
def reused_copy(request, reused_copies, metadata_template):
    """Only a test that asks for shared daemons gets a copy to which they are connected."""
    return reused_copies(metadata_template, "serve_shared" in request.fixturenames)


@pytest.fixture
def metadata(reused_copy):
    """A copy that this test may change. `configure` and `serve` then use it too."""
    yield reused_copy.lend()
    reused_copy.take_back()


@pytest.fixture
def serve_shared(reused_copy, metadata):
    """As `serve` on `metadata`, but far cheaper: tests with the same settings share the daemon.

    Not for a test of how it starts or stops, or of its log, figures, caches or connections.
    """
    assert metadata == reused_copy.lend(), "override metadata_template, not metadata"
    return reused_copy.daemon


@pytest.fixture(scope="session")
def builder(cluster):
    """A copy to which tests add, and facetd writes permalinks. `configure` then uses it too."""
    copy = cluster.metadata()
    copy.allow_permalinks()
    with copy.session() as cursor:
        yield Builder(copy, cursor)


@pytest.fixture(scope="session")
def builder_daemon(builder, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), builder.metadata)) as running:
        yield running


@pytest.fixture
def configure(request, tmp_path_factory):
    """configure(auth={"dev_user": "emma"}, ...) writes a facetd.conf and returns its path."""
    if "metadata" in request.fixturenames:
        database = request.getfixturevalue("metadata")
    elif "builder" in request.fixturenames:
        database = request.getfixturevalue("builder").metadata
    else:
        database = request.getfixturevalue("shared_metadata")
    return lambda **overrides: write_config(
        tmp_path_factory.mktemp("facetd"), database, **overrides)


@pytest.fixture
def serve(configure):
    """Takes what `configure` takes, and starts a daemon that lasts for this test."""
    with ExitStack() as daemons:
        yield lambda **overrides: daemons.enter_context(Daemon(configure(**overrides)))


@pytest.fixture(scope="module")
def daemon(shared_metadata, tmp_path_factory):
    """A daemon with the usual settings, for all the tests of a file."""
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), shared_metadata)) as running:
        yield running


@pytest.fixture(scope="session")
def module_sdk(tmp_path_factory):
    """An installation to build C modules against."""
    return ModuleSdk(tmp_path_factory.mktemp("installed"))


@pytest.fixture
def closed_port():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
