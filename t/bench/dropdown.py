"""Times one dropdown in facetd and in the real Superset."""

import os
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from support.browser import Browser
from support.facetd import Daemon, write_config
from support.postgres import Cluster
from support.recordings import recorded, request_of
from support.superset import Superset

# emma has four row rules on this dataset, and has selected regions and countries.
CASE = recorded("sales/city-rls-and-parents")

WARM_UP_CALLS = 20
ROUNDS = 5
ROUND_SECONDS = 4

CPU_RATIO_TARGET = 50
MEMORY_TARGET_MB = 30


def cpu_seconds(pid: int) -> float:
    """User and kernel time of all threads."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_memory_mb(pid: int) -> float:
    [kib] = re.findall(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(kib) * 1024 / 1e6


@dataclass
class Contender:
    name: str
    pid: int
    dropdown: Callable[[], Any]
    cpu: float = 0
    latencies: list[float] = field(default_factory=list)

    def call(self) -> float:
        start = time.perf_counter()
        values = self.dropdown()
        if values != CASE["values"]:
            sys.exit(f"bench: {self.name} answered {values}, not {CASE['values']}")
        return time.perf_counter() - start

    def run_round(self) -> None:
        before, end = cpu_seconds(self.pid), time.monotonic() + ROUND_SECONDS
        while time.monotonic() < end:
            self.latencies.append(self.call())
        self.cpu += cpu_seconds(self.pid) - before

    @property
    def cpu_per_call(self) -> float:
        return self.cpu / len(self.latencies)


def facetd_contender(daemon: Daemon) -> Contender:
    client = daemon.client(CASE["user"])

    def dropdown() -> Any:
        answer = client.call("get_dashboard_info", request=request_of(CASE)).value
        return answer["native_filters"][0]["available_values"]["values"]

    return Contender("facetd", daemon.server.pid, dropdown)


def superset_contender(superset: Superset) -> Contender:
    page = Browser(superset.url).open(CASE)
    return Contender("Superset 4.1.2", superset.worker_pid,
                     lambda: page.options(CASE["filter_id"]).get("values"))


def report(facetd: Contender, superset: Contender) -> bool:
    """Prints the figures, and returns whether they meet the targets."""
    print(f"\n{'':16}{'calls':>8}{'CPU per call':>16}{'median wait':>15}{'peak memory':>15}")
    for one in facetd, superset:
        print(f"{one.name:16}{len(one.latencies):8}{one.cpu_per_call * 1e3:13.3f} ms"
              f"{statistics.median(one.latencies) * 1e3:12.1f} ms"
              f"{peak_memory_mb(one.pid):12.1f} MB")
    ratio, memory = superset.cpu_per_call / facetd.cpu_per_call, peak_memory_mb(facetd.pid)
    verdicts = {
        f"CPU: 1/{ratio:.0f} of Superset's; at most 1/{CPU_RATIO_TARGET}":
            ratio >= CPU_RATIO_TARGET,
        f"Memory: {memory:.1f} MB; at most {MEMORY_TARGET_MB} MB": memory <= MEMORY_TARGET_MB,
    }
    print()
    for target, met in verdicts.items():
        print(f"{target}: {'met' if met else 'MISSED'}")
    return all(verdicts.values())


def main() -> int:
    print(f"==> Timing {CASE['name']} for {2 * ROUNDS * ROUND_SECONDS} seconds", file=sys.stderr)
    with Cluster() as cluster, tempfile.TemporaryDirectory(prefix="facetd-bench-") as folder:
        metadata = cluster.metadata()
        with (Superset(Path(folder), metadata) as superset,
              Daemon(write_config(Path(folder), metadata)) as daemon):
            contenders = superset_contender(superset), facetd_contender(daemon)
            for one in contenders * WARM_UP_CALLS:
                one.call()
            # Taking turns spreads any other load on the machine over both.
            for one in contenders * ROUNDS:
                one.run_round()
            return 0 if report(*reversed(contenders)) else 1
