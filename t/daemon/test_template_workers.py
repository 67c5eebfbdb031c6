"""The processes that render templates: their confinement, their faults and their lives."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.client import ask, outcome
from support.facetd import Daemon
from support.process import wait_for
from support.recordings import complete

NOT_EXECUTED = ("unavailable", "query_not_executed", [])
ENDLESS = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
SUMMARY = "SELECT region, country FROM orders"

# Stands in for Python. Its last words, which reach the log, say what it could open.
STAND_IN = """#!/usr/bin/python3 -I
import os, sys
daemon = os.environ.get("DAEMON", os.getppid())

def opens(path):
    try:
        return bool(open(path))
    except PermissionError:
        return False

paths = {{name: f"{folder}/{{name}}" for name in {names}}}
paths |= {{name: f"/proc/{{daemon}}/{{name}}" for name in ("mem", "environ")}}
sys.exit(f"opened {{sorted(name for name, path in paths.items() if opens(path))}}")
"""


@pytest.fixture
def prefix_summary(metadata):
    """Puts Jinja before the SQL of one dataset, for alice alone. No render is remembered."""
    def edit(jinja):
        metadata.sql("UPDATE tables SET sql = %s WHERE table_name = 'regional_summary'",
                     "{% if current_username() == ['alice'] | random %}" + jinja + "{% endif %}"
                     + SUMMARY)

    return edit


def summary(daemon, user):
    return daemon.client(user).dropdown("operations", ask("summary-country"))


def workers_of(daemon):
    pid = daemon.server.pid
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return None


def stuck_worker(daemon, pool):
    """Starts an endless render on a worker that was idle. Returns the call and the worker."""
    assert summary(daemon, "admin")[0] == "complete"
    [worker] = workers_of(daemon)
    wait_for("the worker to rest", lambda: state_of(worker) == "S")
    call = pool.submit(summary, daemon, "alice")
    wait_for("the worker to spin", lambda: state_of(worker) == "R")
    return call, worker


def test_a_worker_cannot_open_the_secret_files_or_the_daemons_memory(configure, prefix_summary):
    prefix_summary("")
    config = configure(templates={"python": "stand-in"}, superset={"url": None})
    secrets = [file.name for file in config.parent.iterdir()]
    assert {"facetd.conf", "secret_key", "jwt_secret", "metadata_password"} <= set(secrets)
    config.with_name("public").touch()
    stand_in = config.with_name("stand-in")
    stand_in.write_text(STAND_IN.format(folder=config.parent, names=[*secrets, "public"]))
    stand_in.chmod(0o700)

    with Daemon(config) as daemon:
        assert summary(daemon, "alice") == NOT_EXECUTED
        assert "opened ['public']" in daemon.server.log

        # The same program, unconfined. Only root may look into the daemon even then.
        target = daemon.server.pid if os.geteuid() == 0 else "self"
        control = subprocess.run([stand_in], env={"DAEMON": str(target)}, capture_output=True)
        everything = sorted([*secrets, "public", "mem", "environ"])
        assert control.stderr.decode().strip() == f"opened {everything}"


@pytest.mark.parametrize("jinja, cause", [
    (ENDLESS, "took too long"),
    ("{% for a in range(99999) %}{{ ' ' * 99999 }}{% endfor %}", "output is longer"),
    ("{{ (' ' * row_limit ** 3) | length }}", "too much memory"),
    ("{% if tenant is defined %}{% endif %}", "unknown name 'tenant'"),
], ids=["loop", "output", "memory", "name"])
def test_a_fault_fails_only_its_own_filter(serve, prefix_summary, jinja, cause):
    daemon = serve(templates={"workers": 1}, superset={"url": None})
    client = daemon.client("alice")
    before = client.discover("operations").value["native_filters"]
    prefix_summary(jinja)
    answer = client.discover("operations")
    changed = {new["id"]: outcome(new) for old, new in zip(before, answer.value["native_filters"])
               if old != new}
    assert changed == {"NATIVE_FILTER-summary-country": NOT_EXECUTED}
    assert cause in daemon.server.log and cause not in answer.text
    prefix_summary("")
    assert summary(daemon, "alice") == complete("operations/virtual")


def test_other_calls_are_served_while_a_worker_is_stuck(serve, prefix_summary):
    prefix_summary(ENDLESS)
    daemon = serve()
    with ThreadPoolExecutor() as pool:
        call, worker = stuck_worker(daemon, pool)
        assert summary(daemon, "admin")[0] == "complete"
        assert set(workers_of(daemon)) - {worker}
        assert call.result() == NOT_EXECUTED
    wait_for("the worker to be reaped", lambda: state_of(worker) is None)


def test_a_worker_killed_at_work_fails_that_filter_and_is_replaced(serve, prefix_summary):
    prefix_summary(ENDLESS)
    daemon = serve(templates={"workers": 1})
    with ThreadPoolExecutor() as pool:
        call, worker = stuck_worker(daemon, pool)
        os.kill(worker, signal.SIGKILL)
        assert call.result() == NOT_EXECUTED
    assert "the template worker ended" in daemon.server.log
    assert summary(daemon, "admin")[0] == "complete"


def test_workers_start_on_need_and_an_idle_one_dies_unnoticed(serve, prefix_summary):
    prefix_summary("")
    daemon = serve()
    assert workers_of(daemon) == []
    for _ in range(3):
        assert summary(daemon, "alice") == complete("operations/virtual")
        [worker] = workers_of(daemon)
        os.kill(worker, signal.SIGKILL)
        wait_for("the worker to be reaped", lambda: workers_of(daemon) == [])


def test_many_calls_share_the_workers_that_are_allowed(serve, prefix_summary):
    prefix_summary("")
    daemon = serve(templates={"workers": 2})
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(summary, 32 * [daemon], 32 * ["alice"]))
    assert answers == 32 * [complete("operations/virtual")]
    assert len(workers_of(daemon)) <= 2


def test_a_stuck_worker_dies_with_the_daemon(configure, prefix_summary):
    prefix_summary(ENDLESS)
    daemon = Daemon(configure())
    with ThreadPoolExecutor() as pool:
        try:
            _, worker = stuck_worker(daemon, pool)
        finally:
            os.kill(daemon.server.pid, signal.SIGKILL)
            daemon.server.wait()
    wait_for("the worker to end", lambda: state_of(worker) in (None, "Z"))
