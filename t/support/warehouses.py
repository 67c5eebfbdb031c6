"""Moving the fixture's warehouse from PostgreSQL to another engine."""

import base64
import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from . import Json, tokens
from .client import Outcome, outcome
from .facetd import SECRET_KEY, Daemon
from .postgres import Database
from .recordings import request_of

SCHEMAS = ("public", "finance", "hr", "Customer Care")
TABLES = [("public", "orders"), ("public", "products"), ("public", "promotions"),
          ("finance", "orders"), ("hr", "employees"), ("Customer Care", "Tickets"),
          ("Customer Care", "queue_members")]

# The casts in the fixture's SQL that only PostgreSQL reads, and what any engine does.
PORTABLE_CASTS = {"::text": "", "SUM(revenue)::numeric(14, 2)": "SUM(revenue)"}

# What moving changes, by table of the metadata.
MOVED_COLUMNS = {
    "dbs": "sqlalchemy_uri, password, extra, encrypted_extra, server_cert, impersonate_user",
    "tables": "sql, catalog, schema",
    "table_columns": "type, expression",
    "row_level_security_filters": "clause",
}


class Column(NamedTuple):
    name: str
    # As PostgreSQL spells it, such as `numeric(12,2)`.
    type: str
    # Of an enum, in their order.
    labels: list[str]


class Table(NamedTuple):
    schema: str
    name: str
    columns: list[Column]
    rows: list[tuple[Any, ...]]


def tables(warehouse: Database) -> Iterator[Table]:
    """What warehouse.sql made."""
    for schema, name in TABLES:
        path = f'"{schema}"."{name}"'
        columns = warehouse.sql(
            "SELECT attname, format_type(atttypid, atttypmod), ARRAY(SELECT enumlabel::text"
            " FROM pg_enum WHERE enumtypid = atttypid ORDER BY enumsortorder)"
            " FROM pg_attribute WHERE attrelid = %s::regclass AND attnum > 0 ORDER BY attnum", path)
        yield Table(schema, name, [Column(*column) for column in columns],
                    warehouse.sql(f"SELECT * FROM {path}"))


def encrypted(text: str | None) -> bytes | None:
    """As Superset stores a secret."""
    if text is None:
        return None
    key, plain = hashlib.sha256(SECRET_KEY.encode()).digest(), text.encode()
    cipher = Cipher(algorithms.AES(key), modes.CBC(key[:16])).encryptor()
    return base64.b64encode(cipher.update(plain + b"*" * (16 - len(plain) % 16)))


def connect(metadata: Database, uri: str, *, password: str | None = None,
            args: Json | None = None, secure: Json | None = None, certificate: str | None = None,
            impersonates: bool = False) -> None:
    """Points the fixture's database at another server, as Superset's form would."""
    metadata.sql(
        "UPDATE dbs SET sqlalchemy_uri = %s, password = %s, extra = %s, encrypted_extra = %s,"
        " server_cert = %s, impersonate_user = %s WHERE id = 1",
        uri, encrypted(password), json.dumps({"engine_params": {"connect_args": args or {}}}),
        encrypted(json.dumps(secure or {})), encrypted(certificate), impersonates)


def adapt(metadata: Database, types: Iterable[Sequence[str]], rewrites: Mapping[str, str] = {},
          has_catalogs: bool = False) -> None:
    """Does to the datasets what their owners would after a move.

    Each of `types` is a column's new type, schema, table and name. `rewrites` changes stored SQL.
    """
    with metadata.session() as cursor:
        cursor.executemany(
            "UPDATE table_columns SET type = %s FROM tables t WHERE t.id = table_id AND"
            " (lower(t.schema), lower(t.table_name), lower(column_name))"
            " = (lower(%s), lower(%s), lower(%s))", types)
        for table, column in (("tables", "sql"), ("table_columns", "expression"),
                              ("row_level_security_filters", "clause")):
            cursor.executemany(
                f"UPDATE {table} SET {column} = replace({column}, %(old)s, %(new)s)"
                f" WHERE strpos({column}, %(old)s) > 0",
                [{"old": old, "new": new} for old, new in {**PORTABLE_CASTS, **rewrites}.items()])
        if not has_catalogs:
            cursor.execute("UPDATE tables SET catalog = NULL")


@contextmanager
def moving_back(metadata: Database) -> Iterator[None]:
    """Undoes connect() and adapt() afterwards, so that a running Superset can be borrowed."""
    with metadata.session() as cursor:
        for table in MOVED_COLUMNS:
            cursor.execute(f"CREATE TEMP TABLE old_{table} AS SELECT * FROM {table}")
        try:
            yield
        finally:
            for table, columns in MOVED_COLUMNS.items():
                cursor.execute(
                    f"UPDATE {table} t SET ({columns}) = (SELECT {columns} FROM old_{table}"
                    f" WHERE id = t.id) WHERE id IN (SELECT id FROM old_{table})")
            # Superset takes a dataset's columns in the order in which they are stored.
            cursor.execute(
                "CREATE TEMP TABLE ordered AS SELECT c.* FROM table_columns c"
                " LEFT JOIN old_table_columns o USING (id) ORDER BY o.ctid, id;"
                "TRUNCATE table_columns; INSERT INTO table_columns SELECT * FROM ordered")


def answer_to(facetd: Daemon, case: Json) -> Outcome:
    """What facetd gives for a recorded dropdown."""
    client = facetd.client_with(
        tokens.mint(case["user"]) if case["user"] else tokens.mint_guest(case["guest"]))
    [entry] = client.call("get_dashboard_info", request=request_of(case)).value["native_filters"]
    return outcome(entry)
