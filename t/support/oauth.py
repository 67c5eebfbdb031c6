"""facetd's sign-in over plain HTTP, as a client and a browser without scripts would walk it."""

import base64
import hashlib
import http.client
import json
import secrets
from collections.abc import Mapping
from contextlib import closing
from urllib.parse import parse_qsl, urlencode, urlsplit

from . import Json
from .client import Reply
from .process import PATIENCE
from .visitor import PASSWORD, Page, Visitor

REDIRECT = "http://127.0.0.1:9/back"

Fields = Mapping[str, str | None]


def send(method: str, url: str, body: str | None = None,
         headers: Mapping[str, str] | None = None) -> Reply:
    """Follows no redirect."""
    address = urlsplit(url)
    with closing(http.client.HTTPConnection(address.netloc, timeout=PATIENCE)) as connection:
        connection.request(method, address._replace(scheme="", netloc="").geturl(), body,
                           dict(headers or {}))
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read())


def encode(fields: Fields) -> str:
    """None leaves a field out."""
    return urlencode({name: value for name, value in fields.items() if value is not None})


def post(url: str, fields: Fields, headers: Mapping[str, str] | None = None) -> Reply:
    return send("POST", url, encode(fields),
                {"Content-Type": "application/x-www-form-urlencoded", **(headers or {})})


def register(issuer: str, **metadata: object) -> Reply:
    usual = {"client_name": "Test client", "redirect_uris": [REDIRECT],
             "token_endpoint_auth_method": "none"}
    return send("POST", issuer + "/oauth/register", json.dumps(usual | metadata),
                {"Content-Type": "application/json"})


def returned(reply: Reply | Page) -> dict[str, str]:
    """The parameters with which a reply sends the browser back to the client."""
    assert reply.status in (302, 303), reply
    return dict(parse_qsl(urlsplit(reply.headers["Location"]).query))


class Person:
    """Emma at a browser, which goes to whichever copy of facetd a URL names."""

    def __init__(self) -> None:
        self._visitor = Visitor("")

    def _go(self, url: str) -> str:
        self._visitor.url = url
        return urlsplit(url)._replace(scheme="", netloc="").geturl()

    def submit(self, url: str, page: Page, action: str, **fields: str) -> Page:
        return self._visitor.post(self._go(url), page.form(action)[1] | fields)

    def open_signed_in(self, url: str) -> Page:
        page = self._visitor.get(self._go(url))
        if 'name="password"' in page.html:
            self.submit(url, page, "sign_in", username="emma", password=PASSWORD)
            page = self._visitor.get(self._go(url))
        assert page.status == 200 and 'name="password"' not in page.html, page.text
        return page

    def answer(self, url: str, action: str = "approve", **fields: str) -> Page:
        return self.submit(url, self.open_signed_in(url), action, **fields)


class App:
    """An OAuth client. It registers unless it is given an ID. Its `issuer` may be changed."""

    def __init__(self, issuer: str, client_id: str | None = None, **metadata: object) -> None:
        self.issuer, self.verifier = issuer, secrets.token_urlsafe(32)
        registered = {"client_id": client_id} if client_id else register(issuer, **metadata).json
        self.id: str = registered["client_id"]
        self.secret: str | None = registered.get("client_secret")

    def authorize_url(self, **changes: str | None) -> str:
        digest = hashlib.sha256(self.verifier.encode()).digest()
        return self.issuer + "/oauth/authorize?" + encode({
            "response_type": "code", "client_id": self.id, "redirect_uri": REDIRECT,
            "code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("="),
            "code_challenge_method": "S256", "state": "some state", **changes})

    def code(self, person: Person, **changes: str | None) -> str:
        return returned(person.answer(self.authorize_url(**changes)))["code"]

    def post(self, endpoint: str, fields: Fields) -> Reply:
        return post(f"{self.issuer}/oauth/{endpoint}",
                    {"client_id": self.id, "client_secret": self.secret, **fields})

    def redeem(self, code: str, /, **changes: str | None) -> Reply:
        return self.post("token", {"grant_type": "authorization_code", "code": code,
                                   "code_verifier": self.verifier, "redirect_uri": REDIRECT,
                                   **changes})

    def refresh(self, token: str, /, **changes: str | None) -> Reply:
        return self.post(
            "token", {"grant_type": "refresh_token", "refresh_token": token, **changes})

    def revoke(self, token: str, /, **changes: str | None) -> Reply:
        return self.post("revoke", {"token": token, **changes})

    def sign_in(self, person: Person, **changes: str | None) -> Json:
        """The whole flow, up to the token endpoint's answer."""
        reply = self.redeem(self.code(person, **changes))
        assert reply.status == 200, reply.body
        return dict(reply.json)
