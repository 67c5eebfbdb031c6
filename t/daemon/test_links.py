"""Where links into Superset start."""

import json
import re

import pytest

from support.facetd import SUPERSET_URL, run

PUBLIC = "https://bi.example/superset"
ADVICE = "Set public_url in [superset]"


@pytest.mark.parametrize("url", [SUPERSET_URL, None], ids=["url", "no url"])
def test_links_start_with_public_url_whatever_url_is(serve, url):
    alice = serve(superset={"url": url, "public_url": PUBLIC + "/"}).client("alice")
    for tool, request in [("list_dashboards", {}), ("list_charts", {}),
                          ("list_datasets", {"select_columns": ["id", "url"]}),
                          ("get_dashboard_info", {"identifier": "sales"})]:
        text = json.dumps(alice.call(tool, request=request).value)
        links = re.findall(r'"url": "([^"]*)"', text)
        assert links and all(link.startswith(PUBLIC + "/") for link in links), text
        assert SUPERSET_URL not in text


@pytest.mark.parametrize("start, server, finding", [
    (None, None, "they are relative"),
    ("http://superset:8088", None, "only the inside network"),
    ("http://superset.bi.svc.cluster.local", None, "only the inside network"),
    ("http://host.docker.internal:8088/", None, "only the inside network"),
    ("http://localhost:8088", "https://mcp.example/mcp", "only on this machine"),
    ("http://localhost:8088", None, None),
    ("http://[2001:db8::1]:8088", None, None),
    (PUBLIC, "https://mcp.example/mcp", None),
])
def test_check_says_when_links_will_not_open(configure, start, server, finding):
    done = run(configure(superset={"url": None, "public_url": start},
                         server={"public_url": server}), "check")
    [line] = [line for line in done.stdout.splitlines() if " links: " in line]
    assert done.returncode == 0, done.stdout
    assert line.startswith("note" if finding else "ok") and (finding or start) in line
    assert (ADVICE in done.stdout) == (finding is not None)
