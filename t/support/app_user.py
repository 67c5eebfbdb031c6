"""A person who uses facetd's app in a host made of the official client and AppBridge."""

import json
import subprocess
from pathlib import Path
from typing import Any

from . import TOP, Json
from .app_host import AppHost
from .app_tab import AppTab, find
from .process import PATIENCE, wait_for

INTEROP = TOP / "t" / "interop"
HOST_PAGE = '<!doctype html><link rel="icon" href="data:,"><script type="module" src="host.js">' \
    "</script>"

IS_AT_REST = "document.querySelector('main') && !document.querySelector('[aria-busy=true]')"


def build_host(folder: Path) -> dict[str, Path]:
    """The `files` of an AppHost."""
    files = {"": folder / "index.html", "host.js": folder / "host.js"}
    files[""].write_text(HOST_PAGE)
    subprocess.run([INTEROP / "node_modules/.bin/esbuild", INTEROP / "app_host.mjs", "--bundle",
                    "--format=esm", "--log-level=warning", f"--outfile={files['host.js']}"],
                   check=True, timeout=PATIENCE)
    return files


def card(chart: int) -> str:
    return f'[data-chart-id="{chart}"]'


def field(name: str) -> str:
    """The selector of one of the fixture's filters."""
    return f'[data-filter-id="NATIVE_FILTER-{name}"]'


class AppUser(AppTab):
    def show(self, host: AppHost, user: str, tool: str, request: Json,
             is_stateless: bool = False) -> None:
        """The model calls a tool, and the app shows its result."""
        if self.url != host.url:
            self.visit(host.url)
        self.problems.clear()
        job = {"user": user, "tool": tool, "request": request, "isStateless": is_stateless}
        self.in_host(f"show({json.dumps(job)})")
        self.rest()

    def rest(self) -> None:
        self.until(f"Boolean({IS_AT_REST})")

    def seen(self, name: str) -> Any:
        """A member of the host's record; app_host.mjs lists them."""
        return self.in_host(f"seen.{name}")

    def await_seen(self, name: str) -> None:
        wait_for(f"the host's {name}", lambda: bool(self.seen(name)))

    def await_told(self, text: str) -> None:
        """Until the last message for the model holds the text."""
        self.await_seen(f"contexts.at(-1)?.includes({json.dumps(text)})")

    def texts(self, selector: str) -> list[str]:
        return list(self.in_app(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(one => one.textContent)"))

    def cells(self, chart: int) -> list[list[str]]:
        """A table's rows, with each number as it is before formatting."""
        return list(self.in_app(
            f"[...document.querySelectorAll('{card(chart)} tbody tr')]"
            ".map(row => [...row.cells].map(cell => cell.title || cell.textContent))"))

    def figure(self, chart: int) -> float:
        """A big number, as it is before formatting."""
        return float(self.in_app(f"{find(card(chart) + ' .chart-figure')}.title"))

    def open_filter(self, name: str) -> list[str]:
        """Returns the options that it lists."""
        self.point_at(find(f"{field(name)} .filter-button"))
        self.until(f"Boolean({find(field(name) + ' [role=dialog]')})")
        return self.options()

    def options(self) -> list[str]:
        self.until("!document.querySelector('[role=listbox][aria-busy=true]')")
        return self.texts("[role=option]")

    def pick(self, name: str, value: str) -> None:
        self.open_filter(name)
        self.point_at(find("[role=option]", value))
        self.keys("Escape")
