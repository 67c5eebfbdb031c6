"""The demo prints real answers and working settings, and leaves nothing behind."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support import TOP
from support.client import Client, ask
from support.process import PATIENCE
from support.recordings import complete

DEMO = [sys.executable, TOP / "t" / "demo.py"]


def test_the_tour_shows_a_link_two_users_a_cascade_and_a_search():
    text = subprocess.run(DEMO, capture_output=True, encoding="utf-8", check=True,
                          timeout=PATIENCE).stdout
    assert re.findall(r"facetd answers (\w+)\n", text) == [
        "resolved", "resolved", "needs_confirmation", "conflict"]
    assert '"São Paulo" in NATIVE_FILTER-city' in text and text.count("/dashboard/p/") == 2
    admins, emmas, _, cities, found, _ = re.findall(r"complete list\n(.*?)\n\n", text, re.DOTALL)
    assert '"Head Office"' in admins
    assert emmas.strip() == '"Africa"  "Asia Pacific"  "Europe, Middle East"'
    assert cities.strip() == '"Osaka"  "東京"'
    assert '"United States"' in found


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP], ids=lambda stop: stop.name)
def test_serve_prints_working_settings_and_cleans_up_when_stopped(stop):
    with subprocess.Popen([*DEMO, "--serve"], stdout=subprocess.PIPE, encoding="utf-8",
                          start_new_session=True) as demo:
        try:
            text = ""
            while "Ctrl-C" not in text and (line := demo.stdout.readline()):
                text += line
            cursor = json.JSONDecoder().raw_decode(text, text.index('{\n    "mcpServers"'))[0]
            server = cursor["mcpServers"]["facetd"]
            client = Client(server["url"], None)
            client.headers |= server["headers"]
            assert client.dropdown("sales", ask("region")) == complete("sales/region-as-emma")
            client.close()
            [address] = re.findall(r"^  (http://127\S+)$", text, re.MULTILINE)
            page = Client(address + "mcp/emma", None)
            page.headers["Origin"] = address.rsplit("/", 2)[0]
            assert page.dropdown("sales", ask("region")) == complete("sales/region-as-emma")
            page.close()
            children = Path(f"/proc/{demo.pid}/task/{demo.pid}/children").read_text().split()
            commands = [Path(f"/proc/{pid}/cmdline").read_text().split("\0") for pid in children]
        finally:
            os.killpg(demo.pid, stop)
    assert demo.returncode == 128 + stop
    assert sorted(Path(command[0]).name for command in commands) == ["facetd", "postgres"]
    assert not any(Path(f"/proc/{pid}").exists() for pid in children)
    # Each server's second argument is a path in its own folder.
    assert not any(Path(command[2]).parent.exists() for command in commands)


@pytest.mark.parametrize("name, sights", [
    ("workspaces", ["| Title: Fix the checkout's rounding", "Device laptop is not yours",
                    "uncommitted work (rounding.c)", '"deleted": [']),
    ("desktop", ['"Signed in: Ada 13"', 'Clicked <button> "Press near"', "is covered by",
                 "Uncaught ReferenceError", "must be within"])])
def test_each_companion_is_shown_at_work(name, sights):
    text = subprocess.run([sys.executable, TOP / "t" / f"demo_{name}.py"], capture_output=True,
                          encoding="utf-8", check=True, timeout=PATIENCE).stdout
    assert [sight for sight in sights if sight not in text] == []
