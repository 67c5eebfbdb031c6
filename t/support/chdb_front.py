"""ClickHouse's HTTP interface in front of chDB, which is the current engine without a listener.

usage: chdb_front.py LIBRARY LOGIN PASSWORD

The engine reads the SQL, the parameters and the settings, and writes each result and error. Only
the HTTP is imitated, and an error never follows a 200, since the library returns a result whole.
"""

import base64
import ctypes
import re
import select
import sys
import threading
from collections.abc import Mapping
from ctypes import POINTER, c_char_p, c_size_t, c_void_p
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

# Any other name in a URL is a parameter or a setting, and the engine refuses one that it lacks.
NOT_SETTINGS = {"query", "query_id", "database", "default_format", "user", "password", "session_id",
                "wait_end_of_query", "buffer_size", "client_protocol_version"}
STATUS_OF_CODE = {62: 400, 47: 404, 60: 404, 81: 404, 115: 404, 159: 408, 516: 403}


class Refused(Exception):
    """With the engine's message, which begins with its code."""


def quoted(text: str, mark: str = "'") -> str:
    return mark + text.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def load(path: str) -> ctypes.CDLL:
    library = ctypes.CDLL(path)
    library.chdb_connect.restype = POINTER(c_void_p)
    library.chdb_query_with_params_n.restype = c_void_p
    library.chdb_result_error.restype = c_char_p
    library.chdb_result_buffer.restype = c_void_p
    library.chdb_result_length.restype = c_size_t
    return library


class Session:
    """It has settings of its own. Use it in a `with` block."""

    library: ctypes.CDLL

    def __init__(self) -> None:
        arguments = [b"clickhouse", b"--path=data", b"--implicit_select=0", b"--max_threads=1"]
        self._handle = self.library.chdb_connect(
            len(arguments), (c_char_p * len(arguments))(*arguments))

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.library.chdb_close_conn(self._handle)

    def run(self, statement: str, form: str = "TabSeparated",
            parameters: Mapping[str, str] = {}) -> bytes:
        sql, count = as_bytes(statement), len(parameters)
        values = list(map(as_bytes, parameters.values()))
        result = c_void_p(self.library.chdb_query_with_params_n(
            c_void_p(self._handle[0]), sql, c_size_t(len(sql)), form.encode(), c_size_t(len(form)),
            (c_char_p * count)(*map(as_bytes, parameters)), None,
            (c_char_p * count)(*values), (c_size_t * count)(*map(len, values)), c_size_t(count)))
        try:
            if error := self.library.chdb_result_error(result):
                raise Refused(error.decode(errors="replace"))
            return ctypes.string_at(self.library.chdb_result_buffer(result),
                                    self.library.chdb_result_length(result))
        finally:
            self.library.chdb_destroy_query_result(result)


def stop_query(query_id: str) -> None:
    with Session() as session:
        session.run(f"KILL QUERY WHERE Settings['log_comment'] = {quoted(query_id)}")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def log_message(self, *_: object) -> None:
        pass

    def _login(self, fields: Mapping[str, str]) -> list[str]:
        if basic := self.headers["Authorization"]:
            return base64.b64decode(basic.removeprefix("Basic ")).decode().split(":", 1)
        return [self.headers["X-ClickHouse-User"] or fields.get("user", "default"),
                self.headers["X-ClickHouse-Key"] or fields.get("password", "")]

    def _stop_at_hang_up(self, query_id: str, done: threading.Event) -> None:
        poll = select.poll()
        poll.register(self.connection, select.POLLRDHUP)
        while not done.wait(0.1):
            if poll.poll(0):
                stop_query(query_id)

    def _answer(self, fields: Mapping[str, str], statement: str, done: threading.Event) -> bytes:
        if self._login(fields) != sys.argv[2:]:
            raise Refused("Code: 516. DB::Exception: Wrong login. (AUTHENTICATION_FAILED)")
        parameters = {name.removeprefix("param_"): value for name, value in fields.items()
                      if name.startswith("param_")}
        # The library chooses each query's ID itself, so the caller's is kept as a comment.
        query_id = fields.get("query_id") or str(id(done))
        settings = {name: value for name, value in fields.items()
                    if name not in NOT_SETTINGS and not name.startswith("param_")}
        settings["log_comment"] = query_id
        if statement.startswith("KILL QUERY"):
            statement = re.sub(r"\bquery_id\b", "Settings['log_comment']", statement, 1)
        if (settings.get("cancel_http_readonly_queries_on_client_close") == "1"
                and settings.get("readonly", "0") != "0"):
            threading.Thread(target=self._stop_at_hang_up, args=(query_id, done)).start()

        with Session() as session:
            if ";" in statement and not statement.startswith("INSERT"):
                # The library would run several statements. This refuses them, as a server does.
                session.run(f"SELECT formatQuery({quoted(statement)})")
            if database := fields.get("database") or self.headers["X-ClickHouse-Database"]:
                session.run("USE " + quoted(database, "`"))
            session.run("SET " + ", ".join(
                f"{quoted(name, '`')} = {quoted(value)}" for name, value in settings.items()))
            form = self.headers["X-ClickHouse-Format"] or fields.get("default_format")
            return session.run(statement, form or "TabSeparated", parameters)

    def do_POST(self) -> None:
        fields = dict(parse_qsl(urlsplit(self.path).query, True, errors="surrogateescape"))
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        statement = "\n".join(filter(
            None, [fields.get("query"), sent.decode(errors="surrogateescape")]))
        done = threading.Event()
        try:
            body = self._answer(fields, statement, done)
            self.send_response(200)
        except Refused as error:
            print(f"{error}\n  in {statement[:2000]!r}", flush=True)
            code = int(found[1]) if (found := re.match(r"Code: (\d+)", str(error))) else 1000
            body = f"{error}\n".encode()
            self.send_response(STATUS_OF_CODE.get(code, 500))
            self.send_header("X-ClickHouse-Exception-Code", str(code))
        finally:
            done.set()
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Front(ThreadingHTTPServer):
    request_queue_size = 128


if __name__ == "__main__":
    Session.library = load(sys.argv[1])
    # The engine ends with its last session.
    with Session(), Front(("127.0.0.1", 0), Handler) as front:
        print(f"listening on port {front.server_port}", flush=True)
        front.serve_forever()
