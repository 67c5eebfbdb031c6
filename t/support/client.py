"""A small MCP client for the stateless revision, over one HTTP connection."""

import base64
import http.client
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from . import Json
from .process import PATIENCE

REVISION = "2026-07-28"
ENVELOPE_BYTES = 20480
SCOPE_HEADER = "X-Superset-Dashboard-Scope"

Outcome = tuple[str, str | None, list[Any]]


def encode_request(method: str, params: Json) -> tuple[bytes, dict[str, str]]:
    """The body of a request, and the headers that must repeat parts of it."""
    meta = {"io.modelcontextprotocol/protocolVersion": REVISION,
            "io.modelcontextprotocol/clientCapabilities": {}}
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params | {"_meta": meta}}
    headers = {"MCP-Protocol-Version": REVISION, "Mcp-Method": method}
    if "name" in params:
        headers["Mcp-Name"] = params["name"]
    return json.dumps(message).encode(), headers


@dataclass(frozen=True)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)

    @property
    def result(self) -> Json:
        message = self.json if self.status == 200 else {}
        assert "result" in message, f"HTTP {self.status}: {self.body!r}"
        return dict(message["result"])


@dataclass(frozen=True)
class ToolResult:
    is_error: bool
    text: str

    @classmethod
    def of(cls, result: Json) -> "ToolResult":
        [block] = result["content"]
        return cls(result.get("isError", False), block["text"])

    @property
    def value(self) -> Json:
        """The answer of a call that must have succeeded."""
        assert not self.is_error, self.text
        return dict(json.loads(self.text))

    @property
    def error(self) -> str:
        """The text of a call that must have failed."""
        assert self.is_error, self.text
        return self.text

    @property
    def error_type(self) -> str:
        return str(json.loads(self.error)["error_type"])


class Client:
    def __init__(self, url: str, token: str | None) -> None:
        address = urlsplit(url)
        self._path = address.path
        self._connection = http.client.HTTPConnection(address.netloc, timeout=PATIENCE)
        self.headers = {"Content-Type": "application/json",
                        "Accept": "application/json, text/event-stream"}
        if token is not None:
            self.headers["Authorization"] = f"Bearer {token}"

    def close(self) -> None:
        self._connection.close()

    def send(self, body: bytes, headers: Mapping[str, str] | None = None) -> None:
        """Posts without waiting for the reply."""
        self._connection.request("POST", self._path, body, {**self.headers, **(headers or {})})

    def post(self, body: bytes, headers: Mapping[str, str] | None = None) -> Reply:
        self.send(body, headers)
        return self.receive()

    def receive(self) -> Reply:
        response = self._connection.getresponse()
        return Reply(response.status, response.headers, response.read())

    def request(self, method: str, **params: Any) -> Reply:
        return self.post(*encode_request(method, params))

    def tools(self) -> set[str]:
        return {tool["name"] for tool in self.request("tools/list").result["tools"]}

    def offered(self) -> set[str]:
        """The listed tools, and those that only `search_tools` finds."""
        names = self.tools()
        found = json.loads(self.call("search_tools").text) if "search_tools" in names else []
        return names | {tool["name"] for tool in found}

    def definitions(self) -> dict[str, Json]:
        """The definition of each offered tool, by name."""
        tools = {tool["name"]: tool for tool in self.request("tools/list").result["tools"]}
        for name in sorted(self.offered() - set(tools)):
            tools[name] = json.loads(self.call("search_tools", query=name).text)[0]
        return tools

    def call(self, tool: str, **arguments: Any) -> ToolResult:
        return ToolResult.of(self.request("tools/call", name=tool, arguments=arguments).result)

    def dashboard(self, identifier: int | str, **request: Any) -> ToolResult:
        return self.call("get_dashboard_info", request={"identifier": identifier, **request})

    def discover(self, identifier: int | str, *items: Json, **request: Any) -> ToolResult:
        """Asks for the options of the filters that `items` name, or else for a page of them."""
        if items:
            request["filter_value_requests"] = list(items)
        return self.dashboard(identifier, include_filter_values=True, **request)

    def dropdown(self, identifier: int | str, item: Json, **request: Any) -> Outcome:
        [entry] = self.discover(identifier, item, **request).value["native_filters"]
        return outcome(entry)

    def values(self, identifier: int | str, name: str, **request: Any) -> ToolResult:
        """A page of the values of one of the fixture's filters."""
        return self.call("list_filter_values", request={
            "identifier": identifier, "filter": f"NATIVE_FILTER-{name}", **request})

    def all_values(self, identifier: int | str, name: str, **request: Any) -> list[Any]:
        page = self.values(identifier, name, **request).value
        found = list(page["values"])
        while page["next_cursor"] is not None:
            page = self.values(identifier, name, **request, cursor=page["next_cursor"]).value
            found += page["values"]
        assert page["status"] == "complete", page
        return found

    def resolve(self, identifier: int | str, *terms: str | tuple[str, str],
                **request: Any) -> ToolResult:
        """A term is its text, or that and the name of one of the fixture's filters."""
        items = [{"text": term} if isinstance(term, str) else
                 {"text": term[0], "filter": f"NATIVE_FILTER-{term[1]}"} for term in terms]
        return self.call("resolve_dashboard_filters",
                         request={"identifier": identifier, "terms": items, **request})


def outcome(entry: Json) -> Outcome:
    """The status, reason and values of an entry of `native_filters`."""
    options = entry["available_values"]
    return options["status"], options["reason"], options["values"]


def outcomes(answer: Json) -> list[Outcome]:
    return [outcome(entry) for entry in answer["native_filters"]]


def query_count(answer: Json) -> int:
    return int(answer["filter_value_discovery"]["query_count"])


def accepted(answer: Json) -> list[Json]:
    return list(answer["filter_value_discovery"]["validated_proposed_filter_values"])


def listing(*values: Any) -> Outcome:
    return "complete", None, list(values)


def unavailable(reason: str) -> Outcome:
    return "unavailable", reason, []


def unsupported(reason: str) -> Outcome:
    return "unsupported", reason, []


def envelope_size(answer: Json) -> int:
    envelope = {key: answer[key] for key in ("native_filters", "filter_value_discovery")}
    return len(json.dumps(envelope, ensure_ascii=False, separators=(",", ":")).encode())


def ask(name: str, **options: Any) -> Json:
    """An item of `filter_value_requests` for one of the fixture's filters."""
    return {"filter_id": f"NATIVE_FILTER-{name}", **options}


def selecting(selections: Json) -> Json:
    """A `filter_state` in which the fixture's filters of these names have these values."""
    return {"dataMask": {f"NATIVE_FILTER-{name}": {"filterState": {"value": value}}
                         for name, value in selections.items()}}


def pack_scope(text: bytes) -> str:
    return base64.urlsafe_b64encode(zlib.compress(text)).decode()


def scope(dashboard: Any, **members: Any) -> str:
    """The scope header of a page that shows this dashboard."""
    usual = {"version": 1, "dashboard_id": dashboard, "chart_filters": {}}
    return pack_scope(json.dumps(usual | members).encode())
