"""Loads a server, checks each answer, and reads what it cost."""

import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass
from pathlib import Path

from support import Json, tokens
from support.browser import Page
from support.client import encode_request

from .cpu import Meter

SECONDS = 4
ROUNDS = 3
CROWD, CROWD_SECONDS = 1000, 10


@dataclass
class Call:
    user: str
    request: Json
    expected: str
    tool: str = "get_dashboard_info"


@dataclass
class Figures:
    """`cpu` and `postgres` are the seconds that a call took the server and PostgreSQL."""

    cpu: float
    postgres: float
    rate: float
    p50: float
    p99: float

    @property
    def total(self) -> float:
        return self.cpu + self.postgres


def memory_mb(pid: int, field: str = "VmRSS") -> float:
    [kib] = re.findall(field + r":\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(kib) * 1024 / 1e6


def as_in_reply(values: object) -> str:
    """A list of values as it stands in the text of a tool's result."""
    text = '"values":' + json.dumps(values, ensure_ascii=False, separators=(",", ":"))
    return json.dumps(text, ensure_ascii=False)[1:-1]


def write_calls(file: Path, calls: Iterable[Call]) -> Path:
    with file.open("wb") as out:
        for number, call in enumerate(calls, 1):
            encoded, headers = encode_request("tools/call", {
                "name": call.tool, "arguments": {"request": call.request}})
            body = json.dumps(json.loads(encoded) | {"id": number}, separators=(",", ":"))
            headers |= {"Host": "localhost", "Content-Type": "application/json",
                        "Accept": "application/json, text/event-stream",
                        "Authorization": f"Bearer {tokens.mint(call.user)}",
                        "Content-Length": str(len(body))}
            head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
            out.write(f"POST /mcp HTTP/1.1\r\n{head}\r\n{body}\0{call.expected}\0".encode())
    return file


def by_wrk(url: str, meter: Meter, calls: Path, clients: int, seconds: int = SECONDS,
           only: range | None = None) -> Figures:
    """A crowd runs longer, since it takes a second to connect.

    With `only`, the run ends once those calls are answered, so none is cut off and half counted.
    """
    seconds = CROWD_SECONDS if clients >= CROWD else seconds
    meter.start()
    done = subprocess.run(
        ["wrk", "-t1", f"-c{clients}", f"-d{seconds}s", "--timeout=30s",
         "-s", Path(__file__).with_suffix(".lua"), url, "--", calls,
         *([str(only.start), str(len(only))] if only else [])],
        capture_output=True, text=True, errors="replace", check=True)
    count, duration, p50, p99, faults = map(float, done.stdout.splitlines()[-1].split())
    if faults:
        sys.exit(f"bench: {faults:.0f} calls failed or were answered wrongly: {done.stderr}")
    cpu = meter.read(count)
    return Figures(cpu.server, cpu.postgres, count / duration * 1e6, p50 / 1e6, p99 / 1e6)


def by_browsers(pages: Iterator[tuple[Page, Json]], meter: Meter, clients: int,
                seconds: int = SECONDS) -> Figures:
    """Each page comes with its case, and is already open."""
    meter.start()
    start = time.monotonic()

    def browse(_: int) -> list[float]:
        waits: list[float] = []
        while (sent := time.monotonic()) < start + seconds:
            page, case = next(pages)
            if (answer := page.options(case["filter_id"])).get("values") != case["values"]:
                sys.exit(f"bench: Superset answered {answer}, not {case['values']}")
            waits.append(time.monotonic() - sent)
        return waits

    with ThreadPoolExecutor(clients) as pool:
        waits = sorted(wait for some in pool.map(browse, range(clients)) for wait in some)
    cpu = meter.read(len(waits))
    return Figures(cpu.server, cpu.postgres,
                   len(waits) / (time.monotonic() - start), statistics.median(waits),
                   waits[len(waits) * 99 // 100])


def median(rounds: Sequence[Figures]) -> Figures:
    return Figures(*(statistics.median(column) for column in zip(*map(astuple, rounds))))


def in_turns(*loads: Callable[[], Figures]) -> list[Figures]:
    """Taking turns spreads any other load on the machine over all."""
    return list(map(median, zip(*([load() for load in loads] for _ in range(ROUNDS)))))
