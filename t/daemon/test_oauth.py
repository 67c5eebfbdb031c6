"""The sign-in server as OAuth clients meet it. A stand-in for Superset vouches for emma."""

import base64
import json
import signal
import socket
import ssl
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from support import certificates, tokens
from support.facetd import Daemon, run, write_config
from support.oauth import REDIRECT, App, Person, post, register, returned, send
from support.process import wait_for
from support.stand_in import SILENCE, Answer, StandIn
from support.visitor import Logins

METADATA = "/.well-known/oauth-authorization-server"
RESOURCE = "/.well-known/oauth-protected-resource"
PAGE = "https://inspector.example"
BOTH = "superset:read superset:write"


@pytest.fixture(scope="module")
def database(cluster, tmp_path_factory):
    copy = cluster.metadata()
    copy.make_role()
    done = run(write_config(tmp_path_factory.mktemp("migrate"), copy), "migrate")
    assert done.returncode == 0, done.stderr
    yield copy
    copy.drop()


@pytest.fixture(scope="module")
def superset(database):
    with Logins(database) as stand_in:
        yield stand_in


@pytest.fixture(scope="module")
def publisher(tmp_path_factory):
    """Serves clients' documents over HTTPS, and counts the connections that it gets."""
    class Publisher(StandIn):
        connections, accepted = 0, []

        def get_request(self):
            self.connections += 1
            self.accepted.append(super().get_request())
            return self.accepted[-1]

        def hang_up(self):
            for connection, _ in self.accepted:
                with suppress(OSError):
                    socket.socket.shutdown(connection, socket.SHUT_RDWR)

    chain = tmp_path_factory.mktemp("publisher") / "chain"
    chain.write_bytes(b"".join(certificates.pair().values()))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(chain)
    server = Publisher()
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.url = server.url.replace("http:", "https:")
    with server, ExitStack() as held:
        # localhost may also mean ::1, where the port must not be another program's.
        with suppress(OSError):
            held.enter_context(socket.socket(socket.AF_INET6)).bind(("::1", server.server_port))
        yield server


@pytest.fixture(scope="module")
def config(database, superset, tmp_path_factory):
    def write(folder=None, auth=(), **overrides):
        return write_config(
            folder or tmp_path_factory.mktemp("facetd"), database,
            superset={"url": superset.url, "auth_type": "db"},
            auth={"sign_in": "superset", **dict(auth)}, **overrides)

    return write


def trusting(publisher):
    return {"client_document_hosts": urlsplit(publisher.url).netloc,
            "client_document_ca_file": certificates.ROOT_PEM}


@pytest.fixture(scope="module")
def server(config, publisher):
    with Daemon(config(auth=trusting(publisher), server={"allowed_origins": PAGE})) as running:
        yield running


def base(daemon):
    return daemon.url.removesuffix("/mcp")


@pytest.fixture(scope="module")
def issuer(server):
    return base(server)


@pytest.fixture(scope="module")
def emma():
    return Person()


@pytest.fixture(scope="module")
def app(issuer):
    return App(issuer)


def status(daemon, token):
    return daemon.client_with(token).request("tools/list").status


def refusal(reply):
    assert reply.headers["Cache-Control"] == "no-store"
    assert set(reply.json) == {"error", "error_description"}
    return reply.status, reply.json["error"]


def refused_page(url):
    reply = send("GET", url)
    assert reply.status == 400 and "Location" not in reply.headers
    assert b"<form" not in reply.body
    return reply.body.decode()


def test_a_401_leads_to_the_metadata(server, issuer):
    challenge = server.client_with(None).request("tools/list").headers["WWW-Authenticate"]
    assert f'resource_metadata="{issuer}{RESOURCE}/mcp"' in challenge
    resource = send("GET", f"{issuer}{RESOURCE}/mcp").json
    assert resource["resource"] == server.url
    assert resource["authorization_servers"] == [issuer, tokens.ISSUER]
    metadata = send("GET", issuer + METADATA).json
    assert metadata["issuer"] == issuer
    assert metadata["scopes_supported"] == BOTH.split()
    assert metadata["code_challenge_methods_supported"] == ["S256"]
    assert metadata["client_id_metadata_document_supported"] is True
    assert [value for name, value in metadata.items() if name.endswith("_endpoint")] == [
        f"{issuer}/oauth/{path}" for path in ("authorize", "token", "register", "revoke")]
    assert status(server, tokens.mint("emma")) == 200


def test_without_sign_in_there_are_no_such_paths(daemon):
    assert send("GET", base(daemon) + METADATA).status == 404
    assert register(base(daemon)).status == 404


@pytest.mark.parametrize("method, path", [
    ("GET", METADATA), ("GET", RESOURCE), ("POST", "/oauth/register"), ("POST", "/oauth/token"),
    ("POST", "/oauth/revoke")])
def test_only_allowed_pages_and_hosts_may_call(issuer, method, path):
    asked = send("OPTIONS", issuer + path, headers={
        "Origin": PAGE, "Access-Control-Request-Method": method,
        "Access-Control-Request-Headers": "authorization"})
    assert asked.status == 204 and method in asked.headers["Access-Control-Allow-Methods"]
    assert asked.headers["Access-Control-Allow-Headers"] == "authorization"
    reply = send(method, issuer + path, headers={"Origin": PAGE})
    assert reply.headers["Access-Control-Allow-Origin"] == PAGE
    assert send(method, issuer + path, headers={"Origin": "https://other.example"}).status == 403
    assert send(method, issuer + path, headers={"Host": "other.example"}).status == 403
    assert send("DELETE", issuer + path).status == 405


@pytest.mark.parametrize("path", ["/oauth/authorize", "/oauth/clients"])
def test_no_other_origin_may_read_a_persons_pages(issuer, path):
    reply = send("GET", issuer + path, headers={"Origin": PAGE})
    assert "Access-Control-Allow-Origin" not in reply.headers


def test_a_page_under_another_loopback_name_leads_to_the_issuer(server, app, issuer):
    port = urlsplit(issuer).port
    for url in app.authorize_url(), issuer + "/oauth/clients":
        for host in "localhost", "[::1]":
            reply = send("GET", url, headers={"Host": f"{host}:{port}"})
            assert (reply.status, reply.headers["Location"]) == (303, url)
        assert send("GET", url, headers={"Host": "localhost:9"}).status == 200  # by a proxy
    assert send("GET", issuer + METADATA, headers={"Host": f"localhost:{port}"}).status == 200
    answer = returned(send("GET", app.authorize_url(resource=f"http://localhost:{port}/mcp")))
    assert answer["error"] == "invalid_target" and server.url in answer["error_description"]


def test_the_consent_page_says_whether_the_site_can_write(app, emma, database):
    assert "does not let clients change" in emma.open_signed_in(app.authorize_url()).text
    database.make_role(access="write")
    try:
        assert "can also change what you can" in emma.open_signed_in(app.authorize_url()).text
    finally:
        database.make_role()


def test_the_flow_gives_a_token_and_logs_no_secret(server, issuer, emma):
    app = App(issuer, token_endpoint_auth_method="client_secret_post",
              redirect_uris=[REDIRECT + "?own=1"])
    redirect, state = "http://127.0.0.1:10/back?own=1", "a&b=c #\r\né"
    reply = emma.answer(app.authorize_url(
        redirect_uri=redirect, state=state, resource=server.url + "/", scope=f"openid {BOTH}"))
    assert reply.headers["Location"].startswith(redirect + "&code=")
    code = returned(reply)["code"]
    assert returned(reply) == {"own": "1", "code": code, "state": state, "iss": issuer}

    reply = app.redeem(code, redirect_uri=redirect, resource=server.url)
    first = reply.json
    assert reply.headers["Cache-Control"] == "no-store"
    assert (first["token_type"], first["scope"], first["expires_in"]) == ("Bearer", BOTH, 3600)
    assert status(server, first["access_token"]) == 200
    assert status(server, first["refresh_token"]) == status(server, code) == 401
    second = app.refresh(first["refresh_token"]).json

    wait_for("the log", lambda: f'client="{app.id}" outcome="refreshed"' in server.server.log)
    log = server.server.log
    assert f'user="emma" method="oauth/authorize" client="{app.id}" outcome="approved"' in log
    for secret in (app.secret, app.verifier, code, first["access_token"], first["refresh_token"],
                   second["access_token"], second["refresh_token"]):
        assert secret[-20:] not in log


@pytest.mark.parametrize("uri", ["https://app.example/back", "cursor://some.app/oauth/back"])
def test_a_lone_redirect_need_not_be_named(issuer, emma, uri):
    app = App(issuer, redirect_uris=[uri])
    reply = emma.answer(app.authorize_url(redirect_uri=None, state=None))
    assert reply.headers["Location"].startswith(uri + "?code=") and "state" not in returned(reply)
    assert app.redeem(returned(reply)["code"], redirect_uri=None).status == 200


def test_a_denial_goes_back_without_a_code(app, issuer, emma):
    answer = returned(emma.answer(app.authorize_url(), "deny"))
    assert answer.pop("error_description")
    assert answer == {"error": "access_denied", "state": "some state", "iss": issuer}


@pytest.mark.parametrize("metadata, error", [
    ({"client_name": "<script>alert(1)</script>"}, "invalid_client_metadata"),
    ({"client_name": "x" * 101}, "invalid_client_metadata"),
    ({"logo_uri": "x" * 8192}, "invalid_client_metadata"),
    ({"redirect_uris": ["javascript:alert(1)"]}, "invalid_redirect_uri"),
    ({"redirect_uris": ["http://app.example/"]}, "invalid_redirect_uri"),
    ({"redirect_uris": [REDIRECT] * 17}, "invalid_redirect_uri")])
def test_a_bad_registration_stores_nothing(issuer, database, metadata, error):
    before = database.sql("SELECT count(*) FROM facetd.clients")
    assert refusal(register(issuer, **metadata)) == (400, error)
    assert database.sql("SELECT count(*) FROM facetd.clients") == before


def test_a_refused_scheme_is_told_the_accepted_ones(issuer):
    reply = register(issuer, redirect_uris=[REDIRECT, "someapp://back"])
    assert refusal(reply) == (400, "invalid_redirect_uri")
    for kind in "HTTPS", "loopback", "cursor, vscode, vscode-insiders", "with a dot":
        assert kind in reply.json["error_description"]


def test_registration_is_limited_in_rate(issuer, database):
    database.sql("DELETE FROM facetd.attempts")
    assert register(issuer).status == 201
    database.sql("UPDATE facetd.attempts SET count = 119")
    assert register(issuer).status == 201
    reply = register(issuer)
    database.sql("UPDATE facetd.attempts SET expires_at = now()")
    assert refusal(reply) == (429, "temporarily_unavailable")
    assert 0 < int(reply.headers["Retry-After"]) <= 60
    assert register(issuer).status == 201


@pytest.mark.parametrize("changes, cause", [
    ({"redirect_uri": "https://other.example/back"}, "redirect_uri is not one"),
    ({"redirect_uri": REDIRECT + "/more"}, "redirect_uri is not one"),
    ({"client_id": "unknown"}, "is not registered"),
    ({"client_id": None}, "client_id is missing"),
    ({"state": "\0"}, "not UTF-8 text")])
def test_an_unknown_client_or_redirect_gets_a_page_and_no_redirect(app, changes, cause):
    page = refused_page(app.authorize_url(**changes))
    assert cause in page and "Return to the client" not in page


def test_a_repeated_parameter_is_refused(app):
    assert "given twice" in refused_page(app.authorize_url() + "&redirect_uri=" + REDIRECT)
    reply = send("POST", app.issuer + "/oauth/token", f"client_id={app.id}&code=a&code=b",
                 {"Content-Type": "application/x-www-form-urlencoded"})
    assert refusal(reply) == (400, "invalid_request") and b"given twice" in reply.body


@pytest.mark.parametrize("changes, error", [
    ({"code_challenge": None}, "invalid_request"),
    ({"code_challenge_method": "plain"}, "invalid_request"),
    ({"response_type": "token"}, "unsupported_response_type"),
    ({"resource": "https://other.example/mcp"}, "invalid_target"),
    ({"scope": "superset:admin"}, "invalid_scope")])
def test_other_errors_go_back_to_a_local_client(app, issuer, changes, error):
    answer = returned(send("GET", app.authorize_url(**changes)))
    assert answer.pop("error_description")
    assert answer == {"error": error, "state": "some state", "iss": issuer}


def test_an_error_never_forwards_to_a_web_site_unasked(issuer):
    app = App(issuer, redirect_uris=["https://app.example/back"])
    page = refused_page(app.authorize_url(redirect_uri=None, code_challenge=None))
    assert 'href="https://app.example/back?error=invalid_request' in page


def test_a_bad_redemption_gives_no_token(app, issuer, emma):
    code = app.code(emma)
    for changes, expected in [
            ({"code_verifier": "x" * 43}, (400, "invalid_grant")),
            ({"code_verifier": "short"}, (400, "invalid_grant")),
            ({"code_verifier": None}, (400, "invalid_request")),
            ({"code": code[::-1]}, (400, "invalid_grant")),
            ({"redirect_uri": "http://127.0.0.1:10/back"}, (400, "invalid_grant")),
            ({"client_id": App(issuer).id}, (400, "invalid_grant")),
            ({"client_id": "unknown"}, (401, "invalid_client")),
            ({"client_id": None}, (401, "invalid_client")),
            ({"resource": "https://other.example/mcp"}, (400, "invalid_target")),
            ({"grant_type": "password"}, (400, "unsupported_grant_type")),
            ({"grant_type": None}, (400, "invalid_request"))]:
        assert refusal(app.redeem(code, **changes)) == expected, changes
    as_json = send("POST", issuer + "/oauth/token", json.dumps({"code": code}),
                   {"Content-Type": "application/json"})
    assert refusal(as_json) == (400, "invalid_request")
    assert app.redeem(code).status == 200


def test_a_replayed_code_ends_its_sign_in(server, app, emma):
    code = app.code(emma)
    given = app.redeem(code).json
    assert refusal(app.redeem(code)) == (400, "invalid_grant")
    assert status(server, given["access_token"]) == 401
    assert refusal(app.refresh(given["refresh_token"])) == (400, "invalid_grant")


def test_an_expired_code_is_refused(app, emma, database):
    code = app.code(emma)
    database.sql("UPDATE facetd.codes SET expires_at = now()")
    reply = app.redeem(code)
    assert refusal(reply) == (400, "invalid_grant") and b"expired" in reply.body


def test_a_confidential_client_needs_its_secret(issuer, emma):
    app = App(issuer, token_endpoint_auth_method=None)
    code = app.code(emma)

    def by_basic(secret):
        pair = base64.b64encode(f"{app.id}:{secret}".encode()).decode()
        return post(issuer + "/oauth/token", {
            "grant_type": "authorization_code", "code": code, "code_verifier": app.verifier},
            {"Authorization": f"Basic {pair}"})

    assert by_basic("wrong").headers["WWW-Authenticate"].startswith("Basic ")
    for reply in by_basic("wrong"), by_basic(""), app.redeem(code, client_secret=None):
        assert refusal(reply) == (401, "invalid_client")
    token = by_basic(app.secret).json["refresh_token"]
    assert refusal(app.refresh(token, client_secret="wrong")) == (401, "invalid_client")
    assert refusal(app.revoke(token, client_secret=None)) == (401, "invalid_client")
    assert app.refresh(token).status == 200


def test_a_refresh_token_rotates_and_late_reuse_ends_the_sign_in(
        server, app, issuer, emma, database):
    first = app.sign_in(emma)
    assert refusal(App(issuer).refresh(first["refresh_token"])) == (400, "invalid_grant")
    second = app.refresh(first["refresh_token"]).json
    assert second["refresh_token"] != first["refresh_token"]
    database.sql("UPDATE facetd.sign_ins SET refreshed_at = refreshed_at - interval '15 s'")
    assert refusal(App(issuer).refresh(first["refresh_token"])) == (400, "invalid_grant")
    again = app.refresh(first["refresh_token"]).json
    assert again["refresh_token"] == second["refresh_token"]
    assert status(server, second["access_token"]) == status(server, again["access_token"]) == 200
    database.sql("UPDATE facetd.sign_ins SET refreshed_at = refreshed_at - interval '15 s'")
    assert refusal(app.refresh(first["refresh_token"])) == (400, "invalid_grant")
    assert status(server, second["access_token"]) == 401
    assert refusal(app.refresh(second["refresh_token"])) == (400, "invalid_grant")


def test_only_the_token_just_replaced_may_be_repeated(server, app, emma):
    first = app.sign_in(emma)["refresh_token"]
    second = app.refresh(first).json["refresh_token"]
    third = app.refresh(second).json
    assert refusal(app.refresh(first)) == (400, "invalid_grant")
    assert status(server, third["access_token"]) == 401


def test_a_refresh_narrows_scopes_and_never_widens_them(app, emma):
    narrow = app.refresh(app.sign_in(emma)["refresh_token"], scope="superset:read openid").json
    assert narrow["scope"] == "superset:read"
    assert app.refresh(narrow["refresh_token"]).json["scope"] == BOTH

    reading = app.redeem(returned(emma.answer(app.authorize_url(), read_only="on"))["code"]).json
    assert reading["scope"] == "superset:read"
    for scope in BOTH, "superset:admin":
        assert refusal(app.refresh(reading["refresh_token"], scope=scope)) == (400, "invalid_scope")
    assert app.refresh(reading["refresh_token"]).json["scope"] == "superset:read"


def test_a_sign_in_is_bounded_in_time_and_the_oldest_make_room(config, database):
    database.sql("INSERT INTO facetd.sign_ins (user_id, username, name, client_id, resource,"
                 " scopes, expires_at) SELECT id, username, '', 'old', '', '', now() + '1 day'"
                 " FROM ab_user, generate_series(1, 100) WHERE username = 'emma'")
    with Daemon(config(auth={"sign_in_lifetime": 600})) as daemon:
        issued = App(base(daemon)).sign_in(Person())
        assert status(daemon, issued["access_token"]) == 200 and 0 < issued["expires_in"] <= 600
    assert database.sql("SELECT count(*), count(*) FILTER (WHERE client_id = 'old')"
                        " FROM facetd.sign_ins WHERE username = 'emma' AND client_id IS NOT NULL"
                        " AND expires_at > now()") == [(100, 99)]


def test_a_read_only_site_grants_no_write_scope(config, emma):
    with Daemon(config(tools={"read_only": "yes"})) as daemon:
        assert send("GET", base(daemon) + METADATA).json["scopes_supported"] == ["superset:read"]
        assert App(base(daemon)).sign_in(emma, scope=BOTH)["scope"] == "superset:read"


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_only_its_own_client_revokes_a_token(server, app, issuer, emma, kind):
    given = app.sign_in(emma)
    assert App(issuer).revoke(given[kind]).status == app.revoke("unknown").status == 200
    assert refusal(app.revoke("")) == (400, "invalid_request")
    assert status(server, given["access_token"]) == 200
    assert app.revoke(given[kind], token_type_hint="refresh_token").status == 200
    assert status(server, given["access_token"]) == 401
    assert refusal(app.refresh(given["refresh_token"])) == (400, "invalid_grant")


def test_each_step_goes_to_another_copy_after_a_restart(config):
    public = "https://bi.example/agents"

    def copy():
        return Daemon(config(server={"public_url": public + "/mcp"}))

    with copy() as first:
        assert send("GET", f"{base(first)}{METADATA}/agents").json["issuer"] == public
        app, person = App(base(first)), Person()
        consent = person.open_signed_in(app.authorize_url())
    with copy() as second:
        app.issuer = base(second)
        answer = returned(person.submit(app.authorize_url(), consent, action="approve"))
        assert answer["iss"] == public
    with copy() as third:
        app.issuer = base(third)
        given = app.redeem(answer["code"], resource=public + "/mcp").json
    with copy() as fourth:
        app.issuer = base(fourth)
        renewed = app.refresh(given["refresh_token"]).json
        assert status(fourth, given["access_token"]) == 200
        assert status(fourth, renewed["access_token"]) == 200


def begin(daemon, path, body):
    """Sends a request, and leaves its reply unread."""
    connection = HTTPConnection(urlsplit(daemon.url).netloc)
    connection.request("POST", path, body, {"Content-Type": "application/x-www-form-urlencoded"})
    return connection


def wait_for_lock(database):
    wait_for("a step to wait", lambda: database.sql(
        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
        " AND wait_event_type = 'Lock'"))


def test_a_request_outlasts_a_reload_a_departed_client_and_draining(config, database, app):
    body = f"client_id={app.id}&token=unknown"
    with Daemon(config()) as daemon, database.session() as cursor:
        cursor.execute("BEGIN; LOCK facetd.clients")
        begin(daemon, "/oauth/revoke", body).close()
        with closing(begin(daemon, "/oauth/revoke", body)) as waiting:
            wait_for_lock(database)
            config(daemon.config.parent, auth={"sign_in": "none"})
            daemon.server.send(signal.SIGHUP)
            wait_for("the reload", lambda: send("GET", base(daemon) + METADATA).status == 404)
            daemon.server.send(signal.SIGTERM)
            wait_for("draining", lambda: "stopping" in daemon.server.log)
            cursor.execute("COMMIT")
            assert waiting.getresponse().status == 200
        daemon.server.wait()


def test_a_flood_of_one_path_leaves_the_rest_alone(server, app, emma, database):
    token = app.sign_in(emma)["access_token"]
    assert status(server, token) == 200
    with database.session() as cursor, ExitStack() as flood:
        cursor.execute("BEGIN; LOCK facetd.clients")
        for _ in range(64):
            flood.enter_context(closing(begin(server, "/oauth/revoke", "client_id=x&token=x")))
        refused = wait_for("a refusal", lambda: (reply := app.revoke("", client_id=None)).status
                           == 503 and reply)
        assert refused.json["error"] == "temporarily_unavailable"
        assert send("GET", app.issuer + METADATA).status == 200
        assert status(server, token) == 200
        cursor.execute("COMMIT")
    wait_for("room", lambda: app.revoke("unknown").status == 200)


def test_a_broken_schema_is_a_503_and_not_a_lost_sign_in(app, emma, database):
    token = app.sign_in(emma)["refresh_token"]
    database.sql("ALTER TABLE facetd.clients RENAME TO away")
    try:
        assert refusal(app.refresh(token)) == (503, "temporarily_unavailable")
        assert refusal(register(app.issuer)) == (503, "temporarily_unavailable")
        assert send("GET", app.authorize_url()).status == 503
    finally:
        database.sql("ALTER TABLE facetd.away RENAME TO clients")
    assert app.refresh(token).status == 200


def document(url, **changes):
    return {"client_id": url, "client_name": "Published", "redirect_uris": [REDIRECT]} | changes


def test_a_client_signs_in_by_its_document_which_is_fetched_once(server, issuer, emma, publisher):
    app = App(issuer, publisher.url + "/once.json")
    publisher.gives(Answer(body=document(app.id)))
    page = emma.open_signed_in(app.authorize_url()).html
    assert "Published" in page and urlsplit(publisher.url).netloc in page
    assert "redirect_uri is not one" in refused_page(app.authorize_url(redirect_uri=REDIRECT + "2"))
    given = app.sign_in(emma)
    assert status(server, given["access_token"]) == 200
    for changes in {"client_secret": "x"}, {"client_id": publisher.url}:
        assert refusal(app.refresh(given["refresh_token"], **changes)) == (401, "invalid_client")
    other = App(issuer, publisher.url + "/other.json")
    assert refusal(other.refresh(given["refresh_token"])) == (400, "invalid_grant")
    assert app.refresh(given["refresh_token"]).status == 200
    [(_, headers, _)] = publisher.requests
    assert "Cookie" not in headers and "Authorization" not in headers


@pytest.mark.parametrize("control", ["no-store", "public, max-age=0"])
def test_a_document_is_not_kept_longer_than_it_allows(issuer, publisher, control):
    app = App(issuer, publisher.url + "/changing.json")
    publisher.gives(Answer(body=document(app.id), headers={"Cache-Control": control}), Answer(404))
    assert send("GET", app.authorize_url()).status == 200
    assert "status 404" in refused_page(app.authorize_url())


def test_a_bad_document_gets_a_page(issuer, publisher):
    app = App(issuer, publisher.url + "/bad.json")
    for answer, cause in [
            (Answer(302, headers={"Location": publisher.url + "/moved.json"}), "status 302"),
            (Answer(body=b"<html>"), "not a JSON object"),
            (Answer(body=document(publisher.url + "/other.json")), "client_id in the"),
            (Answer(body=document(app.id, client_name="<b>Bold</b>")), "without markup"),
            (Answer(body=document(app.id, logo_uri="x" * 8192)), "longer than 8192")]:
        publisher.gives(answer)
        assert cause in refused_page(app.authorize_url())
        assert len(publisher.requests) == 1
    publisher.gives(Answer(body=document(app.id, redirect_uris=["javascript:alert(1)"])))
    assert "redirect_uri is not one" in refused_page(app.authorize_url(redirect_uri=None))


@pytest.mark.parametrize("origin", [
    "https://localhost", "https://[::ffff:127.0.0.1]", "https://2130706433", "http://127.0.0.1"])
def test_another_name_for_a_private_address_is_never_connected_to(
        server, issuer, publisher, origin):
    app, before = App(issuer, f"{origin}:{publisher.server_port}/c.json"), publisher.connections
    assert "HTTPS" in refused_page(app.authorize_url())
    assert publisher.connections == before


def test_no_private_host_is_trusted_by_default_and_slow_ones_are_bounded(config, publisher):
    with Daemon(config(auth=trusting(publisher))) as daemon:
        app = App(base(daemon), publisher.url + "/kept.json")
        publisher.gives(Answer(body=document(app.id)), SILENCE)
        assert send("GET", app.authorize_url()).status == 200
        with ExitStack() as slow:
            for count in range(1, 17):
                url = urlsplit(app.authorize_url(client_id=f"{publisher.url}/{count}"))
                slow.enter_context(closing(HTTPConnection(url.netloc))).request(
                    "GET", f"{url.path}?{url.query}")
                wait_for("the fetch", lambda: len(publisher.requests) == 1 + count)
            assert send("GET", app.authorize_url(client_id=publisher.url + "/17")).status == 503
            assert send("GET", app.authorize_url()).status == 200
            publisher.hang_up()

        before = publisher.connections
        config(daemon.config.parent)
        daemon.server.send(signal.SIGHUP)
        wait_for("the reload", lambda: send("GET", app.authorize_url()).status == 400)
        wait_for("the log", lambda: f"{app.id}: its address is not public" in daemon.server.log)
        assert publisher.connections == before


def test_documents_can_be_turned_off(config, publisher, emma):
    with Daemon(config(auth={"client_documents": "no"})) as daemon:
        metadata = send("GET", base(daemon) + METADATA).json
        assert metadata["client_id_metadata_document_supported"] is False
        app = App(base(daemon), publisher.url + "/off.json")
        assert "must register" in refused_page(app.authorize_url())
        assert status(daemon, App(base(daemon)).sign_in(emma)["access_token"]) == 200


@pytest.mark.parametrize("settings, cause", [
    ({"client_document_hosts": "a.example", "client_documents": "no"}, "has no effect"),
    ({"client_document_hosts": "https://apps.example"}, "with no scheme"),
    ({"client_document_ca_file": certificates.ROOT_PEM}, "client_document_hosts; set that too"),
    ({"client_document_hosts": "a.example", "client_document_ca_file": b"x"}, "in PEM")],
    ids=["off", "url", "no hosts", "not pem"])
def test_bad_settings_for_documents_are_named(config, settings, cause):
    done = run(config(auth=settings), "serve")
    assert done.returncode == 1 and cause in done.stderr
