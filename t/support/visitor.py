"""A person at facetd's pages, without a browser; and a Superset that knows their password."""

import http.client
import json
from contextlib import closing
from email.message import Message
from html.parser import HTMLParser
from urllib.parse import urlencode, urlsplit

from . import certificates, tokens
from .postgres import Database
from .process import PATIENCE
from .stand_in import WHO_AM_I, Answer, Handler, StandIn

PASSWORD = "correct horse & bättery"


class Page(HTMLParser):
    """`forms` lists each button's value, with its form's address and hidden fields."""

    def __init__(self, status: int, headers: Message, html: str) -> None:
        super().__init__()
        self.status, self.headers, self.html = status, headers, html
        self.text = ""
        self.tags: list[tuple[str, dict[str, str]]] = []
        self.forms: list[tuple[str, str, dict[str, str]]] = []
        self.feed(html)

    def __repr__(self) -> str:
        return f"HTTP {self.status}: {self.text}"

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        named = {name: value or "" for name, value in attrs}
        self.tags.append((tag, named))
        if tag == "form":
            self._address, self._hidden = named["action"], dict[str, str]()
        elif named.get("type") == "hidden":
            self._hidden[named["name"]] = named["value"]
        elif tag == "button":
            self.forms.append((named["value"], self._address, self._hidden))

    def handle_data(self, data: str) -> None:
        if self.lasttag != "style":
            self.text += data

    def form(self, action: str) -> tuple[str, dict[str, str]]:
        found = [(address, fields) for value, address, fields in self.forms if value == action]
        assert found, f"no {action} in: {self.text}"
        return found[0][0], found[0][1] | {"action": action}


class Visitor:
    """Keeps cookies, and follows no redirect. Set `url` to go to another copy."""

    def __init__(self, url: str, **headers: str) -> None:
        self.url, self.headers = url, headers
        self.cookies: dict[str, str] = {}

    def request(self, method: str, path: str, body: str | None, **headers: str) -> Page:
        server = urlsplit(self.url)
        if self.cookies:
            headers["Cookie"] = "; ".join("=".join(pair) for pair in self.cookies.items())
        with closing(
            http.client.HTTPSConnection(
                server.netloc, timeout=PATIENCE, context=certificates.trusting())
            if server.scheme == "https"
            else http.client.HTTPConnection(server.netloc, timeout=PATIENCE)
        ) as connection:
            connection.request(method, path, body, self.headers | headers)
            reply = connection.getresponse()
            page = Page(reply.status, reply.headers, reply.read().decode())
        for line in page.headers.get_all("Set-Cookie", []):
            name, _, value = line.partition(";")[0].partition("=")
            self.cookies[name] = value
        self.cookies = {name: value for name, value in self.cookies.items() if value}
        return page

    def get(self, path: str) -> Page:
        return self.request("GET", path, None)

    def post(self, path: str, fields: dict[str, str]) -> Page:
        return self.request("POST", path, urlencode(fields),
                            **{"Content-Type": "application/x-www-form-urlencoded"})

    def submit(self, page: Page, action: str, **fields: str) -> Page:
        address, hidden = page.form(action)
        return self.post(address, hidden | fields)

    def try_password(self, path: str, name: str, password: str = PASSWORD) -> Page:
        return self.submit(self.get(path), "sign_in", username=name, password=password)

    def sign_in(self, path: str, name: str) -> Page:
        """The page at `path`, as that user sees it."""
        answer = self.try_password(path, name)
        assert answer.status == 303, answer.text
        return self.get(answer.headers["Location"])


class LoginHandler(Handler):
    server: "Logins"

    def do_POST(self) -> None:
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        assert self.path == "/api/v1/security/login"
        self.server.logins.append(sent)
        user = self.server.ids.get(sent["username"].lower())
        if self.server.fault:
            self.send(self.server.fault)
        elif user and sent["password"] == PASSWORD:
            self.send(Answer(200, {"access_token": tokens.mint(str(user))}))
        else:
            self.send(Answer(401, {"message": "Not authorized"}))

    def do_GET(self) -> None:
        if self.path != WHO_AM_I:
            return self.send(Answer(404))
        self.server.cookies.append(self.headers["Cookie"])
        cookies = dict(pair.split("=", 1) for pair in self.headers["Cookie"].split("; "))
        user = self.server.ids.get(cookies.get("session", ""))
        self.send(self.server.fault or (
            Answer(200, {"result": {"id": user}}) if user else Answer(401, {})))


class Logins(StandIn):
    """Every user has PASSWORD, and a session cookie whose value is their name."""

    def __init__(self, metadata: Database) -> None:
        super().__init__()
        self.RequestHandlerClass = LoginHandler
        self.ids = {name: id for name, id in metadata.sql("SELECT username, id FROM ab_user")}
        self.reset()

    def reset(self) -> None:
        self.logins: list[dict[str, str]] = []
        self.cookies: list[str] = []
        self.fault: Answer | None = None
