"""What facetd setup tells the operator to expect, and to do next."""

import re

import pytest

from support.facetd import SUPERSET_URL
from test_setup import Site

CLIENT = "claude mcp add --transport http superset "


@pytest.fixture
def site(metadata, tmp_path):
    made = Site(metadata, tmp_path)
    metadata.sql(f"ALTER ROLE {made.owner} CREATEROLE")
    return made


def test_a_public_url_without_a_path_gets_the_endpoints(site):
    for given, used in [("https://mcp.example.org", "https://mcp.example.org/mcp"),
                        (" https://mcp.example.org:8443/ ", "https://mcp.example.org:8443/mcp"),
                        ("https://example.org/agents/mcp", "https://example.org/agents/mcp")]:
        assert f"public_url = {used}\n" in site.setup("--dry-run", "--public-url", given)
    for given in "mcp.example.org", "https://mcp.example.org?a", "https://mcp.example.org/#a":
        assert "must be a URL" in site.setup("--dry-run", "--public-url", given, status=1)


def test_a_site_without_passwords_gets_advice_that_works(site):
    options = "--yes", "--set", "superset.auth_type=other"
    output = site.setup(*options)
    assert "Nobody can sign in" in output
    assert CLIENT not in output and "A browser opens" not in output

    [advised] = re.findall(r"(?m)^ +(--public-url .*)", output)
    output = site.setup(
        *options, "--overwrite", *advised.replace("https://HOST", SUPERSET_URL).split())
    assert f"{CLIENT}{SUPERSET_URL}/mcp\n" in output and "Nobody can sign in" not in output


def test_a_second_plan_names_the_settings_that_differ(site):
    def changes(output):
        return sorted(re.findall(r"(?m)^  (add|change|remove) +(\S+)$", output))

    url, warning = ("--public-url", "https://mcp.example.org"), "stops working"
    assert changes(site.setup("--yes", *url)) == []
    site.config.write_text(site.config.read_text().replace("= db", '= "db"')
                           + "# Ours\n[tools]\nsearch = old-value\n")

    output = site.setup("--dry-run", *url, "--set", "tools.read_only=yes")
    assert changes(output) == [("add", "tools.read_only"), ("remove", "tools.search")]
    assert warning not in output and "old-value" not in output
    for more, verb in ((), "change"), (("--public-url", ""), "remove"):
        output = site.setup("--dry-run", *more)
        assert (verb, "server.public_url") in changes(output) and warning in output

    site.config.write_text("no configuration\n")
    assert "cannot tell which settings would change" in site.setup("--dry-run")
