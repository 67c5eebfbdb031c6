"""The property that every engine must have: a value stays itself, and stays under a row rule."""

from collections.abc import Callable
from random import Random
from typing import Any

from . import sampling
from .client import Client, ask, listing, selecting
from .fixture_builder import Builder, definition
from .postgres import Database
from .spellings import matches
from .warehouses import Column, Table

# What some engine, driver or template reads as syntax.
SYNTAX = [*"'\"`\\%_?$;#*.([|^", "\\'", "\\\\", "''", "--", "/*", "*/", "/*!", "%s", "$1", "\\n",
          "\\0", "\\x41", "\\N", ":v", "{p1:String}", "{{ 7 }}", "{%", "{#", "&a=b", "+", "%27"]
PIECES = [*SYNTAX, *"aZ \x01\x1a\x7fßİé\u00a0\u212a東🏕", "e\u0301", "a\tb", "a\r\nb", "NULL"]
# Each would select every row if it were to end its string.
BREAKOUTS = [f"{escape}{quote}{rest}" for escape in ("", "\\") for quote in "'\""
             for rest in (" OR 1=1 -- ", ")) OR 1=1 -- ", ") OR (1=1) OR v IN (" + quote)]

# MySQL's usual collations take each of these for the others in its line.
VISIBLE_TWINS, HIDDEN_TWINS = ["west", "WEST", "wést", "west ", "east"], ["EAST", "éast", "east "]

TEMPLATE = ("SELECT n, tenant, v FROM public.{table} {{% if filter_values('v') %}}"
            " WHERE v IN {{{{ filter_values('v') | where_in }}}} {{% endif %}}")


def folded(twin: str) -> str:
    return twin.lower().replace("é", "e").strip()


def load_into_postgres(warehouse: Database, table: Table) -> None:
    columns = ", ".join(f"{column.name} {column.type}" for column in table.columns)
    warehouse.sql(
        f"DROP TABLE IF EXISTS {table.name}; CREATE TABLE {table.name} ({columns});"
        f"GRANT SELECT ON {table.name} TO warehouse_reader;"
        f"INSERT INTO {table.name} VALUES {', '.join(['%s'] * len(table.rows))}", *table.rows)


class AwkwardValues:
    """Dashboards whose filter `v` lists values, and whose `n` the positions of those selected.

    `load` makes a table in the engine, which has these names for the types of `v` and `n`.
    """

    def __init__(self, builder: Builder, load: Callable[[Table], None], count: int,
                 text: str = "VARCHAR(255)", integer: str = "INTEGER",
                 collates_loosely: bool = False) -> None:
        self._builder, self._load, self._collates_loosely = builder, load, collates_loosely
        self._types = {"n": integer, "tenant": text, "v": text}
        random = Random(sampling.SEED)

        def pieces() -> str:
            return "".join(random.choices(PIECES, k=random.randint(0, 3)))

        # The number keeps the values apart under any collation.
        values = [f"{pieces()}k{n:04}k{pieces()}" for n in range(2 * count)]
        values[0] += "\\"
        self._visible, self._hidden = values[:count], values[count:]
        self._fragments = [one for kind in (SYNTAX, BREAKOUTS)
                           for one in random.sample(kind, min(len(kind), count))]
        self._plain = self._dashboard("awkward", self._visible, self._hidden)
        self._templated = self._dashboard("templated", self._visible, self._hidden, TEMPLATE)
        self._twins = self._dashboard("twins", VISIBLE_TWINS, HIDDEN_TWINS)

    def _dashboard(self, name: str, visible: list[str], hidden: list[str], sql: str = "") -> int:
        """Each visible value is in a hidden row too. Hidden rows come first, to lead a group."""
        rows: list[tuple[Any, ...]] = [
            (-1 - n, "theirs", value) for n, value in enumerate(hidden + visible)]
        rows += [(n, "ours", value) for n, value in enumerate(visible)]
        self._load(Table("public", name, [Column("n", "integer", []), Column("tenant", "text", []),
                                          Column("v", "text", [])], rows))
        dataset = (self._builder.dataset(self._types, sql=sql.format(table=name)) if sql
                   else self._builder.dataset(self._types, table_name=name))
        self._builder.rule(dataset, "Alpha", "tenant = 'ours'")
        return self._builder.dashboard(definition("v", dataset),
                                       definition("n", dataset, parents="v"))

    @staticmethod
    def _selected(client: Client, dashboard: int, value: str) -> Any:
        return client.dropdown(dashboard, ask("n"), filter_state=selecting({"v": [value]}))

    def check_list(self, client: Client) -> None:
        assert sorted(client.all_values(self._plain, "v", limit=5)) == sorted(self._visible)

    def check_selections(self, client: Client) -> None:
        for n, value in enumerate(self._visible):
            assert self._selected(client, self._plain, value) == listing(n), value
        for value in self._hidden + self._fragments:
            assert self._selected(client, self._plain, value) == listing(), value

    def check_probes(self, client: Client) -> None:
        for value in self._visible + self._hidden + self._fragments:
            assert client.dropdown(self._plain, ask("v", exact_value=value)) == (
                listing(value) if value in self._visible else listing()), value

    def check_searches(self, client: Client) -> None:
        for value in self._visible + self._hidden:
            assert client.all_values(self._plain, "v", search=value) == (
                [value] if value in self._visible else []), value
        for term in self._fragments:
            status, _, found = client.dropdown(self._plain, ask("v", search=term, limit=100))
            assert (status, sorted(found)) == ("complete", sorted(
                value for value in self._visible if term.lower() in value.lower())), term

    def check_terms(self, client: Client) -> None:
        for value, hidden in zip(self._visible, self._hidden):
            ours, theirs = matches(client.resolve(self._plain, (value, "v"), (hidden, "v")))
            assert ours == ("resolved", [("v", value, "exact")])
            assert theirs[0] != "incomplete", hidden
            assert {match[1] for match in theirs[1]} <= set(self._visible), hidden

    def check_templates(self, client: Client) -> None:
        """Superset's own macro spoils some values, and facetd leaves others to Superset."""
        found = 0
        for value in self._visible + self._hidden + self._fragments:
            _, _, rows = self._selected(client, self._templated, value)
            assert [self._visible[n] if n >= 0 else None for n in rows] in ([], [value]), value
            found += len(rows)
        assert found >= len(self._visible) / 4

    def check_twins(self, client: Client) -> None:
        """A loose collation lists one spelling for several, and a probe for any gives that one."""
        listed = client.all_values(self._twins, "v")
        assert {"east"} < set(listed) <= set(VISIBLE_TWINS)
        assert (len(listed) < len(VISIBLE_TWINS)) == self._collates_loosely
        for value in [*VISIBLE_TWINS, *HIDDEN_TWINS, "West"]:
            status, _, found = client.dropdown(self._twins, ask("v", exact_value=value))
            assert status == "complete"
            if value in listed or not self._collates_loosely:
                assert found == ([value] if value in listed else [])
            else:
                assert len(found) == 1 or (not found and value not in VISIBLE_TWINS), value
                assert all(one in listed and folded(one) == folded(value) for one in found), value
        assert client.all_values(self._twins, "v", search="ÉAS") == ["east"]


CHECKS = [name for name in vars(AwkwardValues) if name.startswith("check_")]
