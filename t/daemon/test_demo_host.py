"""The demo's host page acts as any sample user, so it must serve no other page."""

import http.client
from contextlib import closing

import pytest

from support.app_host import MOST_BYTES, AppHost
from support.client import Client, ask
from support.recordings import complete


@pytest.fixture(scope="module")
def host(daemon):
    with AppHost(daemon.url) as running:
        yield running


def send(host, method, path, headers):
    with closing(http.client.HTTPConnection(*host.server_address)) as connection:
        connection.request(method, path.format(key=host.key), headers={
            name: value.format(origin=host.origin, port=host.server_port)
            for name, value in headers.items()})
        reply = connection.getresponse()
        return reply.status, reply.headers


@pytest.mark.parametrize("user", ["emma", "admin"])
def test_its_own_page_is_relayed_as_the_user_chosen(host, daemon, user):
    with closing(Client(f"{host.url}mcp/{user}", None)) as client:
        client.headers["Origin"] = host.origin
        found = client.dropdown("sales", ask("region"))
    assert found == daemon.client(user).dropdown("sales", ask("region"))
    assert (found == complete("sales/region-as-emma")) == (user == "emma")


@pytest.mark.parametrize("method, path, headers, status", [
    ("POST", "/{key}/mcp/admin", {}, 403),
    ("POST", "/{key}/mcp/admin", {"Origin": "null"}, 403),
    ("POST", "/{key}/mcp/admin", {"Origin": "https://other.example"}, 403),
    ("POST", "/{key}/mcp/admin", {"Origin": "http://127.0.0.1:1"}, 403),
    ("POST", "/{key}/mcp/admin",
     {"Origin": "http://other.example:{port}", "Host": "other.example:{port}"}, 403),
    ("POST", "/mcp/admin", {"Origin": "{origin}"}, 404),
    ("POST", "/{key}x/mcp/admin", {"Origin": "{origin}"}, 404),
    ("POST", "/{key}/mcp/admin", {"Origin": "{origin}", "Content-Length": "-1"}, 400),
    ("POST", "/{key}/mcp/admin",
     {"Origin": "{origin}", "Content-Length": str(MOST_BYTES + 1)}, 400),
    ("OPTIONS", "/{key}/mcp/admin", {"Origin": "https://other.example"}, 501),
    ("GET", "/{key}/", {"Host": "other.example:{port}"}, 403),
    ("GET", "/", {}, 404),
    ("GET", "/{key}/../support/tokens.py", {}, 404)])
def test_any_other_request_is_refused(host, method, path, headers, status):
    found, replied = send(host, method, path, headers)
    assert found == status and "Access-Control-Allow-Origin" not in replied


def test_it_listens_on_loopback_and_cannot_be_framed(host):
    status, headers = send(host, "GET", "/{key}/?user=emma", {})
    assert (host.server_address[0], status) == ("127.0.0.1", 200)
    assert headers["Content-Security-Policy"] == "frame-ancestors 'none'"
