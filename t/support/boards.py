"""Dashboards for tests to change, on a schema with or without subjects."""

import json
import re
import uuid
from pathlib import Path
from typing import Any

from .facetd import run
from .postgres import Database

ADMIN, ALICE, DANA, SAM, DEVON, EMMA = 1, 2, 3, 4, 5, 6
EXECUTIVES, AUDITORS, EMEA = 12, 13, 14


def grant_what_check_asks(metadata: Database, config: Path) -> None:
    metadata.allow_permalinks()
    for grant in re.findall(r"GRANT .*;", run(config, "check").stdout):
        metadata.sql(grant)


def layout(*charts: int) -> dict[str, Any]:
    cells = {f"CHART-{chart}": {"id": f"CHART-{chart}", "type": "CHART", "children": [],
                                "meta": {"chartId": chart, "width": 4, "height": 50}}
             for chart in charts}
    return {"DASHBOARD_VERSION_KEY": "v2", **cells,
            "ROOT_ID": {"id": "ROOT_ID", "type": "ROOT", "children": ["GRID_ID"]},
            "GRID_ID": {"id": "GRID_ID", "type": "GRID", "children": ["ROW-1"]},
            "ROW-1": {"id": "ROW-1", "type": "ROW", "children": list(cells), "meta": {}}}


def tree(*nodes: tuple[Any, ...]) -> dict[str, Any]:
    """A layout of bare (ID, children...) nodes, whose IDs start with their type."""
    made: dict[str, Any] = {}
    for key, *children in nodes:
        made[key] = {"id": key, "type": re.split("[-_]", key)[0], "children": children}
        for child in children:
            kind, _, number = child.partition("-")
            made.setdefault(child, {"id": child, "type": kind} | (
                {"meta": {"chartId": int(number)}} if kind == "CHART" else {}))
    return made


def select(name: str, column: str, dataset: int = 1, **more: Any) -> dict[str, Any]:
    """The least that makes a filter."""
    return {"id": f"NATIVE_FILTER-{name}", "name": name, "filterType": "filter_select",
            "targets": [{"datasetId": dataset, "column": {"name": column}}], **more}


def default(value: Any) -> dict[str, Any]:
    return {"defaultDataMask": {"filterState": {"value": value}}}


class Boards:
    def __init__(self, metadata: Database, cursor: Any) -> None:
        self.metadata, self._cursor = metadata, cursor
        self.subjects: bool = self.sql("SELECT to_regclass('subjects') IS NOT NULL")[0][0]

    def sql(self, statement: str, *parameters: object) -> list[tuple[Any, ...]]:
        self._cursor.execute(statement, parameters or None)
        return list(self._cursor) if self._cursor.description else []

    def new(self, *owners: int, **fields: object) -> int:
        """A published dashboard that shows chart 1."""
        fields = {"dashboard_title": "Before", "uuid": str(uuid.uuid4()), "published": True,
                  "changed_on": "2020-01-01", "created_on": "2020-01-01",
                  "position_json": json.dumps(layout(1)), **fields}
        [(board,)] = self.sql(
            f"INSERT INTO dashboards ({', '.join(fields)}) VALUES %s RETURNING id",
            tuple(fields.values()))
        self.sql("INSERT INTO dashboard_slices (dashboard_id, slice_id) VALUES (%s, 1)", board)
        self.sql("INSERT INTO dashboard_editors (dashboard_id, subject_id)"
                 " SELECT %s, id FROM subjects WHERE user_id = ANY (%s)" if self.subjects else
                 "INSERT INTO dashboard_user (dashboard_id, user_id) SELECT %s, unnest(%s)",
                 board, list(owners or [ALICE]))
        return int(board)

    def row(self, board: int) -> dict[str, Any]:
        return dict(self.sql("SELECT to_json(d) FROM dashboards d WHERE id = %s", board)[0][0])

    def copy(self, slug: str) -> int:
        """One of the fixture's dashboards, for Alice to change."""
        [(source, position, settings)] = self.sql(
            "SELECT id, position_json, json_metadata FROM dashboards WHERE slug = %s"
            " ORDER BY id LIMIT 1", slug)
        board = self.new(position_json=position, json_metadata=settings)
        self.sql("DELETE FROM dashboard_slices WHERE dashboard_id = %s;"
                 "INSERT INTO dashboard_slices (dashboard_id, slice_id) SELECT %s, slice_id"
                 " FROM dashboard_slices WHERE dashboard_id = %s", board, board, source)
        return board

    def settings(self, board: int) -> dict[str, Any]:
        return dict(json.loads(self.row(board)["json_metadata"]))

    def filters(self, board: int) -> dict[str, Any]:
        return {one["id"]: one for one in self.settings(board)["native_filter_configuration"]}

    def layout(self, board: int) -> dict[str, Any]:
        return dict(json.loads(self.row(board)["position_json"]))

    def _linked(self, board: int, key: str, table: str) -> list[Any]:
        return [one for one, in self.sql(
            f"SELECT {key} FROM {table} WHERE dashboard_id = %s AND {key} IS NOT NULL ORDER BY 1",
            board)]

    def owners(self, board: int) -> list[int]:
        return self._linked(board, "user_id", "dashboard_user" if not self.subjects else
                            "dashboard_editors JOIN subjects s ON s.id = subject_id")

    def roles(self, board: int) -> list[int]:
        return self._linked(board, "role_id", "dashboard_roles" if not self.subjects else
                            "dashboard_viewers JOIN subjects s ON s.id = subject_id")

    def charts(self, board: int) -> list[int]:
        return self._linked(board, "slice_id", "dashboard_slices")

    def tags(self, board: int) -> list[str]:
        return [name for name, in self.sql(
            "SELECT name FROM tag g JOIN tagged_object o ON o.tag_id = g.id"
            " WHERE object_type = 'dashboard' AND object_id = %s ORDER BY 1", board)]

    def new_tag(self, kind: str = "custom") -> tuple[int, str]:
        [(tag, name)] = self.sql("INSERT INTO tag (name, type) VALUES (%s, %s) RETURNING id, name",
                                 str(uuid.uuid4()), kind)
        return tag, name

    def state(self, board: int) -> list[Any]:
        return [read(board) for read in (self.row, self.owners, self.roles, self.charts, self.tags)]
