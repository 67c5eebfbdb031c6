"""The pages on which a person signs in, approves a client, and manages what acts for them."""

import base64
import hashlib
import re
from contextlib import ExitStack
from urllib.parse import quote, urlencode

import pytest

from support import certificates
from support.facetd import SUPERSET_URL, Daemon, run, write_config
from support.oauth import REDIRECT, App, returned
from support.stand_in import Answer
from support.visitor import PASSWORD, Logins, Visitor

CLIENTS = "/oauth/clients"
MARKUP = "<script>alert(\"x\" & 'y')</script>"
SAME_HOST = {"server": {"public_url": "https://bi.example/mcp"},
             "superset": {"public_url": "https://BI.example:443"}}


class Site(ExitStack):
    def __init__(self, metadata, folders):
        super().__init__()
        self.metadata, self._folders = metadata, folders
        self.superset = self.enter_context(Logins(metadata))
        done = run(self.configure(), "migrate")
        assert done.returncode == 0, done.stderr
        self.daemon = self.enter_context(self.serve())

    def configure(self, superset={}, auth={}, **sections):
        return write_config(
            self._folders.mktemp("facetd"), self.metadata, auth={"sign_in": "superset"} | auth,
            superset={"url": self.superset.url, "auth_type": "db"} | superset, **sections)

    def serve(self, **sections):
        return Daemon(self.configure(**sections))

    def count(self, table):
        return self.metadata.sql(f"SELECT count(*) FROM facetd.{table}")[0][0]

    def visitor(self):
        return Visitor(self.daemon.url)

    def request(self, name="Example", redirect=REDIRECT, **more):
        """Registers a client, and gives the address to which it would send a person."""
        self.app = App(self.daemon.url.removesuffix("/mcp"), client_name=name,
                       redirect_uris=[redirect])
        return self.app.authorize_url(**{"redirect_uri": redirect} | more).removeprefix(
            self.app.issuer)

    def admits(self, token):
        return self.daemon.client_with(token).request("tools/list").status == 200


@pytest.fixture(scope="module")
def shared_site(cluster, tmp_path_factory):
    metadata = cluster.metadata()
    with Site(metadata, tmp_path_factory) as running:
        yield running
    metadata.drop()


@pytest.fixture
def site(shared_site):
    shared_site.superset.reset()
    shared_site.metadata.sql("DELETE FROM facetd.attempts; DELETE FROM facetd.sign_ins;"
                             " DELETE FROM facetd.browser_sessions")
    return shared_site


def token_on(page):
    return re.search(r'id="token">([^<]+)<', page.html)[1]


@pytest.mark.parametrize("choice, scope", [
    ({}, "superset:read superset:write"), ({"read_only": "on"}, "superset:read")])
def test_a_password_and_an_approval_connect_a_client(site, choice, scope):
    emma = site.visitor()
    consent = emma.sign_in(site.request(), "EMMA")
    assert site.superset.logins == [{"username": "EMMA", "password": PASSWORD, "provider": "db"}]
    for words in "Example", "own claim", REDIRECT, "your own computer", "Signed in as emma":
        assert words in consent.text
    answer = emma.submit(consent, "approve", **choice)
    assert returned(answer)["state"] == "some state"
    granted = site.app.redeem(returned(answer)["code"]).json
    assert granted["scope"] == scope and site.admits(granted["access_token"])

    listed = emma.get(CLIENTS)
    assert ("Reads and changes" in listed.text) == (not choice)
    assert emma.submit(listed, "revoke").status == 303
    assert not site.admits(granted["access_token"])
    assert "No client is connected" in emma.get(CLIENTS).text
    assert "horse" not in site.daemon.server.log


def test_a_denial_gives_no_code(site):
    emma = site.visitor()
    consent = emma.sign_in(
        site.request(redirect="https://app.example/back", scope="superset:read"), "emma")
    assert "your own computer" not in consent.text and "It will be read-only" in consent.text
    told = returned(emma.submit(consent, "deny"))
    assert told["error"] == "access_denied" and "code" not in told
    assert site.count("sign_ins") == 0


def test_only_a_local_client_is_sent_an_error_unasked(site):
    local = site.visitor().get(site.request(response_type="token"))
    assert returned(local)["error"] == "unsupported_response_type"
    remote = site.visitor().get(
        site.request(redirect="https://app.example/", response_type="token"))
    assert remote.status == 400 and 'href="https://app.example/?error=' in remote.html
    unregistered = site.visitor().get(site.request(redirect_uri="https://other.example/"))
    assert unregistered.status == 400 and "not one that the client registered" in unregistered.text
    assert "other.example" not in unregistered.html


@pytest.mark.parametrize("name, password, status, words, asks", [
    ("emma", "wrong", 403, "name or password is wrong", 1),
    ("nobody", PASSWORD, 403, "name or password is wrong", 1),
    ("emma", "", 400, "Enter both", 0),
    ("", PASSWORD, 400, "Enter both", 0),
    ("e" * 321, PASSWORD, 400, "too long", 0),
    ("emma", "p" * 1025, 400, "too long", 0),
    ("em\0ma", PASSWORD, 400, "could not be read", 0),
], ids=range(7))
def test_a_bad_login_starts_no_session(site, name, password, status, words, asks):
    page = site.visitor().try_password(CLIENTS, name, password)
    assert page.status == status and words in page.text and "horse" not in page.html
    assert len(site.superset.logins) == asks and site.count("browser_sessions") == 0


@pytest.mark.parametrize("fault", [
    Answer(500), Answer(429), Answer(400, {"message": PASSWORD}), Answer(200, b"<html>"),
    Answer(200, {"access_token": "a.b.c"}), Answer(302, b"", {"Location": "/login/"})])
def test_an_answer_without_a_user_signs_nobody_in(site, fault):
    site.superset.fault = fault
    page = site.visitor().try_password(CLIENTS, "emma")
    assert page.status == 503 and "could not be checked" in page.text
    assert site.count("browser_sessions") == 0 and "horse" not in site.daemon.server.log


def test_an_outage_of_superset_uses_up_nobodys_attempts(site):
    with site.serve(superset={"url": SUPERSET_URL}) as cut_off:
        for _ in range(11):
            page = Visitor(cut_off.url).try_password(CLIENTS, "emma")
            assert page.status == 503 and "Superset is not answering" in page.text


def test_deactivation_ends_a_session_and_bars_a_new_one(site):
    emma = site.visitor()
    page = emma.sign_in(CLIENTS, "emma")
    site.metadata.sql("UPDATE ab_user SET active = false WHERE username = 'emma'")
    try:
        assert emma.submit(page, "make_token", token_name="a", days="1").status == 403
        assert emma.try_password(CLIENTS, "emma").status == 403
    finally:
        site.metadata.sql("UPDATE ab_user SET active = true WHERE username = 'emma'")


def test_an_ldap_site_never_tries_a_database_password(site):
    with site.serve(superset={"auth_type": "ldap"}) as daemon:
        assert Visitor(daemon.url).try_password(CLIENTS, "emma", "stale").status == 403
    assert [one["provider"] for one in site.superset.logins] == ["ldap"]


@pytest.mark.parametrize("settings, headers, words", [
    ({"superset": {"auth_type": None}}, {}, "takes no passwords"),
    ({"server": {"public_url": "https://mcp.example/mcp"}}, {"X-Forwarded-Proto": "http"},
     "unencrypted"),
    ({"server": {"allowed_hosts": "mcp.example"}}, {"Host": "mcp.example"}, "unencrypted"),
])
def test_where_no_password_is_taken(site, settings, headers, words):
    emma = site.visitor()
    form = emma.get(CLIENTS)
    with site.serve(**settings) as daemon:
        emma.url, emma.headers = daemon.url, headers
        for page in emma.get(CLIENTS), emma.submit(
                form, "sign_in", username="emma", password=PASSWORD):
            assert page.status == 403 and words in page.text and not page.forms
    assert not site.superset.logins


@pytest.mark.parametrize("settings, words", [
    ({}, "by password, which Superset checks against its own users"),
    ({"superset": {"auth_type": "other"}}, "nobody can sign in through a browser"),
    (SAME_HOST, "by the session that people have"),
])
def test_check_says_how_people_sign_in(site, settings, words):
    assert words in run(site.configure(**settings), "check").stdout


def test_forged_forms_change_nothing(site):
    emma, other, stranger = site.visitor(), site.visitor(), site.visitor()
    address, fields = emma.sign_in(site.request(), "emma").form("approve")
    _, others_fields = other.sign_in(address, "emma").form("approve")
    _, login = stranger.get(address).form("sign_in")
    site.superset.reset()
    forged = [
        emma.post(address, {"action": "approve"}),
        emma.post(address, fields | {"form_token": fields["form_token"][:-2]}),
        emma.post(address, others_fields),
        emma.post(site.request("Another"), fields),
        emma.post(CLIENTS, fields | {"action": "make_token", "token_name": "a", "days": "1"}),
        stranger.post(address, login | {"action": "approve"} | fields),
        site.visitor().post(address, login | {"username": "emma", "password": PASSWORD}),
    ]
    emma.headers = {"Sec-Fetch-Site": "same-site"}
    for page in [*forged, emma.post(address, fields)]:
        assert page.status == 403 and "The form was not accepted" in page.text
    emma.headers = {"Origin": "https://other.example"}
    assert emma.post(address, fields).status == 403
    emma.headers = {}
    assert emma.get(f"{address}&{urlencode(fields)}").status == 200
    assert site.count("sign_ins") == 0 and not site.superset.logins
    assert "code" in returned(emma.post(address, fields))


def test_attempts_are_limited_across_copies_but_lock_out_no_known_browser(site):
    emma, stranger = site.visitor(), site.visitor()
    emma.submit(emma.sign_in(CLIENTS, "emma"), "sign_out")
    with site.serve() as copy:
        for url in site.daemon.url, copy.url:
            stranger.url = url
            for name in "emma", "EMMA", " emma", "em\u200bma", "émma":
                assert stranger.try_password(CLIENTS, name, "wrong").status == 403
    stranger.url = site.daemon.url
    site.superset.reset()
    refused = stranger.try_password(CLIENTS, "emma")
    assert refused.status == 429 and "too many attempts" in refused.text
    assert 0 < int(refused.headers["Retry-After"]) <= 300 and not site.superset.logins

    # Signing in under one's own name gives no more attempts at another.
    stranger.submit(stranger.sign_in(CLIENTS, "admin"), "sign_out")
    assert stranger.try_password(CLIENTS, "emma").status == 429
    emma.submit(emma.sign_in(CLIENTS, "emma"), "sign_out")
    assert [emma.try_password(CLIENTS, "emma", "wrong").status for _ in range(11)] == [
        403] * 10 + [429]


def test_attempts_are_limited_for_the_whole_site(site):
    emma, stranger = site.visitor(), site.visitor()
    emma.submit(emma.sign_in(CLIENTS, "emma"), "sign_out")
    form = stranger.get(CLIENTS)
    assert [stranger.submit(form, "sign_in", username=f"user{n}", password="wrong").status
            for n in range(121)] == [403] * 120 + [429]
    assert emma.try_password(CLIENTS, "emma").status == 303


def test_a_named_token_is_shown_once_and_only_its_owner_revokes_it(site):
    emma, admin = site.visitor(), site.visitor()
    made = emma.submit(emma.sign_in(CLIENTS, "emma"), "make_token",
                       token_name=" Script ", days="2", read_only="on")
    token = token_on(made)
    assert site.admits(token)
    assert site.metadata.sql(
        "SELECT name, scopes, round(extract(epoch FROM expires_at - created_at) / 3600)"
        " FROM facetd.sign_ins") == [("Script", "superset:read", 48)]
    listed = emma.get(CLIENTS)
    assert "Script" in listed.text and token not in listed.html + site.daemon.server.log

    admins = admin.sign_in(CLIENTS, "admin")
    assert "Script" not in admins.text
    theft = listed.form("revoke")[1] | {"form_token": admins.form("sign_out")[1]["form_token"]}
    assert admin.post(CLIENTS, theft).status == 404 and site.admits(token)
    assert emma.submit(listed, "revoke").status == 303 and not site.admits(token)


def test_a_token_needs_a_name_and_a_lifetime_within_bounds(site):
    emma = site.visitor()
    page = emma.sign_in(CLIENTS, "emma")
    for name, days, words in [(" ", "1", "needs a name"), ("n" * 101, "1", "needs a name"), *(
            ("a", days, "from 1 to 90") for days in ["", "0", "-1", "91", "1.5", "9" * 18])]:
        refused = emma.submit(page, "make_token", token_name=name, days=days)
        assert refused.status == 400 and words in refused.text
    assert site.count("sign_ins") == 0


def test_a_site_that_allows_no_tokens_offers_no_form(site):
    with site.serve(auth={"token_lifetime_max": 0}) as daemon:
        emma = Visitor(daemon.url)
        page = emma.sign_in(CLIENTS, "emma")
        assert [action for action, _, _ in page.forms] == ["sign_out"]
        refused = emma.post(CLIENTS, page.form("sign_out")[1] | {
            "action": "make_token", "token_name": "a", "days": "1"})
    assert refused.status == 403 and "does not allow new tokens" in refused.text
    assert site.count("sign_ins") == 0


def test_signing_out_ends_the_session_for_a_kept_cookie_too(site):
    emma = site.visitor()
    page = emma.sign_in(CLIENTS, "emma")
    kept = dict(emma.cookies)
    assert emma.submit(page, "sign_out").status == 303 and "facetd_session" not in emma.cookies
    emma.cookies = kept
    assert [action for action, _, _ in emma.get(CLIENTS).forms] == ["sign_in"]


def test_markup_stays_text_and_pages_are_confined(site):
    emma = site.visitor()
    address = site.request()
    site.metadata.sql("UPDATE facetd.clients SET name = %s", MARKUP)
    pages = [emma.try_password(address, MARKUP), consent := emma.sign_in(address, "emma")]
    emma.submit(consent, "approve")
    pages += [emma.submit(emma.get(CLIENTS), "make_token", token_name=MARKUP, days="1"),
              emma.get(CLIENTS + '?"><script>')]
    for page in pages:
        assert MARKUP in page.text + "".join(named.get("value", "") for _, named in page.tags)
        assert "<script" not in page.html
        style = re.search("<style>(.*)</style>", page.html)[1].encode()
        assert page.headers["Content-Security-Policy"] == (
            "default-src 'none'; style-src"
            f" 'sha256-{base64.b64encode(hashlib.sha256(style).digest()).decode()}';"
            " base-uri 'none'; frame-ancestors 'none'"
            + ("" if page is consent else "; form-action 'self'"))
        assert page.headers["Cache-Control"] == "no-store"
        assert page.headers["Referrer-Policy"] == "same-origin"


def test_cookies_over_https(site):
    with site.serve(server=certificates.pair()) as daemon:
        emma = Visitor(daemon.url)
        form = emma.get(CLIENTS)
        answer = emma.submit(form, "sign_in", username="emma", password=PASSWORD)
        assert "Signed in as emma" in emma.get(CLIENTS).text
    cookies = form.headers.get_all("Set-Cookie") + answer.headers.get_all("Set-Cookie")
    assert len(cookies) == 3
    for line in cookies:
        assert line.startswith("__Host-")
        assert line.endswith("; HttpOnly; SameSite=Lax; Path=/; Secure")


def test_addresses_keep_the_prefix_that_a_proxy_takes_off(site):
    with site.serve(server={"public_url": "https://mcp.example/bi/mcp"}) as daemon:
        emma = Visitor(daemon.url)
        address, fields = emma.get(CLIENTS).form("sign_in")
        answer = emma.post(CLIENTS, fields | {"username": "emma", "password": PASSWORD})
    assert address == answer.headers["Location"] == "/bi" + CLIENTS


def test_under_supersets_host_its_session_decides(site):
    address = site.request()
    with site.serve(**SAME_HOST) as daemon:
        emma = Visitor(daemon.url)
        login = f"https://BI.example:443/login/?next={quote(address, safe='')}"
        assert emma.get(address).headers["Location"] == login and not site.superset.cookies
        emma.cookies["session"] = "expired"
        again = emma.get(address)
        assert again.status == 403 and ("a", {"href": login}) in again.tags

        emma.cookies["session"] = "emma"
        consent = emma.get(address)
        assert "Signed in as emma" in consent.text
        for session in "admin", "expired":
            emma.cookies["session"] = session
            assert emma.submit(consent, "approve").status == 403
        emma.cookies["session"] = "emma"
        site.superset.fault = Answer(502)
        down = emma.submit(consent, "approve")
        assert down.status == 503 and "Superset is not answering" in down.text
        assert site.count("sign_ins") == 0

        site.superset.fault = None
        assert "code" in returned(emma.submit(consent, "approve"))
    assert set(site.superset.cookies) == {"session=emma", "session=admin", "session=expired"}
    assert site.count("browser_sessions") == 0


def test_under_another_host_no_cookie_goes_to_superset(site):
    emma = site.visitor()
    emma.cookies["session"] = "emma"
    assert [action for action, _, _ in emma.get(CLIENTS).forms] == ["sign_in"]
    assert not site.superset.cookies
