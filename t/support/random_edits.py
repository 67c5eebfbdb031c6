"""Random edits of a dashboard, each with what it names, and a check that nothing else changed."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from . import Json
from .boards import AUDITORS, DANA, EXECUTIVES, SAM, Boards
from .client import Client, ToolResult
from .layout_rules import charts_in, faults, reach, walk

FILTERS = "native_filter_configuration"
CHARTS = range(1, 15)
COLUMNS = ["region", "country", "city", "channel", "category"]
TEXTS = ["Plan", "Übersicht 📈", "a < b & 'c'", 'say "x" \\ y', "100%"]
CONTENT = {"CHART", "MARKDOWN", "HEADER", "DIVIDER"}
STAMPS = {"changed_on", "changed_by_fk"}
SCOPE_KEYS = {"scope", "chartsInScope", "tabsInScope"}
CROSS_FILTERS = {"chart_configuration", "global_chart_configuration"}


class Stored:
    """All that is stored of a dashboard, but for who changed it last and when."""

    def __init__(self, boards: Boards, board: int) -> None:
        row, owners, roles, self.charts, tags = boards.state(board)
        self.fields = {key: value for key, value in row.items() if key not in STAMPS} | {
            "owners": owners, "roles": roles, "tags": tags}
        self.layout = json.loads(self.fields.pop("position_json"))
        self.settings = json.loads(self.fields.pop("json_metadata"))
        self.filters = {one["id"]: one for one in self.settings.get(FILTERS, [])}
        self.above = {node["id"]: above for node, above in walk(self.layout)}

    def values(self) -> list[Any]:
        return [self.fields, self.layout, self.settings, self.charts]

    def of_type(self, *types: str) -> list[str]:
        return [key for key in self.above if self.layout[key]["type"] in types]

    def within(self, key: str) -> set[str]:
        return {other for other, above in self.above.items() if key in (other, *above)}

    def tabs_around(self, key: str) -> list[str]:
        return [one for one in self.above[key] if self.layout[one]["type"] == "TAB"]


@dataclass
class Edit:
    tool: str
    request: Json
    fields: set[str] = field(default_factory=set)
    settings: set[str] = field(default_factory=set)
    filters: set[str] = field(default_factory=set)
    changed: set[str] = field(default_factory=set)  # components, as are the next two
    moved: set[str] = field(default_factory=set)
    removed: set[str] = field(default_factory=set)
    has_effect: Callable[[Stored], bool] = lambda _: True
    may_be_refused: bool = False

    def send(self, client: Client, board: int, **more: Any) -> ToolResult:
        key = "identifier" if self.fields or self.settings else "dashboard_id"
        return client.call(self.tool, request={key: board, **self.request, **more})


Maker = Callable[[random.Random, Stored], Edit]
MAKERS: list[Maker] = []


def maker(weight: int) -> Callable[[Maker], Maker]:
    """A maker raises IndexError if the dashboard has nothing for it to work on."""
    def register(make: Maker) -> Maker:
        MAKERS.extend([make] * weight)
        return make
    return register


def some(rng: random.Random, items: Any) -> list[Any]:
    return [rng.choice(sorted(items))] if len(items) < 2 else rng.sample(
        sorted(items), rng.randint(1, min(3, len(items))))


def on_a_tab(rng: random.Random, now: Stored) -> Json:
    tab = rng.choice([None, *now.of_type("TAB")])
    return {"target_tab": tab} if tab else {}


def arrange(*operations: Json, **named: Any) -> Edit:
    return Edit("manage_dashboard_layout", {"operations": list(operations)}, **named)


@maker(2)
def add_chart(rng: random.Random, now: Stored) -> Edit:
    chart = rng.choice([one for one in CHARTS if one not in now.charts])
    return Edit("add_chart_to_existing_dashboard", {"chart_id": chart} | on_a_tab(rng, now),
                has_effect=lambda new: bool(new.charts == sorted([*now.charts, chart])))


@maker(2)
def remove_chart(rng: random.Random, now: Stored) -> Edit:
    key = rng.choice(now.of_type("CHART"))
    chart = now.layout[key]["meta"]["chartId"]
    return Edit("remove_chart_from_dashboard", {"chart_id": chart}, removed={key},
                has_effect=lambda new: chart not in new.charts)


@maker(2)
def add_text(rng: random.Random, now: Stored) -> Edit:
    items: list[dict[str, Any]] = [
        {"component_type": "markdown", "code": rng.choice(TEXTS), "width": rng.randint(1, 12)},
        {"component_type": "header", "text": rng.choice(TEXTS)}, {"component_type": "divider"}]
    item = rng.choice(items)
    kind = str(item["component_type"]).upper()
    return Edit("manage_dashboard_markdown", {"add": [item | on_a_tab(rng, now)]},
                has_effect=lambda new: len(new.of_type(kind)) == len(now.of_type(kind)) + 1)


@maker(1)
def change_text(rng: random.Random, now: Stored) -> Edit:
    key, text = rng.choice(now.of_type("MARKDOWN", "HEADER")), rng.choice(TEXTS)
    name = "code" if now.layout[key]["type"] == "MARKDOWN" else "text"
    return Edit("manage_dashboard_markdown", {"update": [{"id": key, name: text}]}, changed={key},
                has_effect=lambda new: bool(
                    new.layout[key]["meta"] == now.layout[key]["meta"] | {name: text}))


@maker(1)
def remove_text(rng: random.Random, now: Stored) -> Edit:
    keys = some(rng, now.of_type("MARKDOWN", "HEADER", "DIVIDER"))
    return Edit("manage_dashboard_markdown", {"remove": keys}, removed=set(keys))


@maker(3)
def add_tab(rng: random.Random, now: Stored) -> Edit:
    name, tabs = f"{rng.choice(TEXTS)} {rng.randrange(10 ** 6)}", now.of_type("TAB")
    return arrange({"op": "add_tab", "name": name}, moved=set() if tabs else set(now.above),
                   has_effect=lambda new: name in [
                       new.layout[tab]["meta"].get("text") for tab in new.of_type("TAB")])


@maker(1)
def rename_tab(rng: random.Random, now: Stored) -> Edit:
    tab, name = rng.choice(now.of_type("TAB")), f"Tab {rng.randrange(10 ** 6)}"
    return arrange({"op": "rename_tab", "tab": tab, "name": name}, changed={tab},
                   has_effect=lambda new: new.layout[tab]["meta"]["text"] == name)


@maker(1)
def reorder_tab(rng: random.Random, now: Stored) -> Edit:
    tab = rng.choice(now.of_type("TAB"))
    group = now.above[tab][-1]
    position = rng.randrange(len(now.layout[group]["children"]))
    return arrange({"op": "reorder_tab", "tab": tab, "position": position}, moved=now.within(tab),
                   has_effect=lambda new: new.layout[group]["children"][position] == tab)


@maker(2)
def remove_tab(rng: random.Random, now: Stored) -> Edit:
    tab = rng.choice(now.of_type("TAB"))
    heir = rng.choice([None, *sorted(set(now.of_type("TAB")) - now.within(tab))])
    return arrange({"op": "remove_tab", "tab": tab, "to": heir}, removed={tab},
                   moved=now.within(tab))


@maker(6)
def move(rng: random.Random, now: Stored) -> Edit:
    """Some of these cannot be done, such as a row into itself."""
    key = rng.choice(now.of_type(*CONTENT, "ROW", "COLUMN"))
    target = rng.choice(now.of_type("TAB", "GRID") * 3 + now.of_type("ROW", "COLUMN"))
    return arrange({"op": "move", "component": key, "to": target,
                    "position": rng.choice([None, 0])},
                   may_be_refused=True, moved=now.within(key),
                   has_effect=lambda new: target in new.above[key])


@maker(2)
def move_beside(rng: random.Random, now: Stored) -> Edit:
    """Both are narrowed first, in the same call."""
    keys = now.of_type("CHART", "MARKDOWN")
    key = rng.choice(keys)
    other = rng.choice([one for one in keys if one != key])
    return arrange(*({"op": "resize", "component": one, "width": 2} for one in (key, other)),
                   {"op": "move", "component": key, "beside": other},
                   changed={key, other}, moved={key}, may_be_refused=True,
                   has_effect=lambda new: new.above[key][-1] in new.above[other])


@maker(3)
def resize(rng: random.Random, now: Stored) -> Edit:
    key = rng.choice(now.of_type("CHART", "MARKDOWN"))
    size = {"width": rng.randint(1, 8), "height": rng.randint(10, 90)}
    return arrange({"op": "resize", "component": key} | size, changed={key}, may_be_refused=True,
                   has_effect=lambda new: size.items() <= new.layout[key]["meta"].items())


def a_scope(rng: random.Random, now: Stored) -> tuple[Json, set[int]]:
    """An item's fields, and the charts that it must then reach."""
    if (tabs := now.of_type("TAB")) and rng.random() < 0.6:
        tabs = some(rng, tabs)
        return {"scope_tabs": tabs}, charts_in(now.layout, tabs)
    charts = some(rng, now.charts)
    return {"scope_chart_ids": charts}, set(charts)


def selects(now: Stored) -> list[str]:
    return [key for key, one in now.filters.items() if one.get("filterType") == "filter_select"]


@maker(3)
def add_filter(rng: random.Random, now: Stored) -> Edit:
    item: Json = rng.choice([
        {"filter_type": "filter_select", "dataset_id": 1, "column": rng.choice(COLUMNS),
         "parents": selects(now)[-1:]},
        {"filter_type": "filter_select", "dataset_id": 1, "column": "channel",
         "default_value": ["web"]},
        {"filter_type": "filter_range", "dataset_id": 1, "column": "quantity"},
        {"filter_type": "filter_time", "default_time_range": "2023"},
        {"filter_type": "filter_timegrain", "dataset_id": 1}])
    scope, charts = a_scope(rng, now)
    return Edit("manage_native_filters",
                {"add": [item | scope | {"name": f"Filter {rng.randrange(10 ** 6)}"}]},
                has_effect=lambda new: len(new.filters) == len(now.filters) + 1
                and reach(new.layout, new.settings[FILTERS][-1]["scope"]) == charts)


@maker(2)
def rescope_filter(rng: random.Random, now: Stored) -> Edit:
    key, (scope, charts) = rng.choice(selects(now)), a_scope(rng, now)
    return Edit("manage_native_filters", {"update": [{"id": key} | scope]}, filters={key},
                has_effect=lambda new: reach(new.layout, new.filters[key]["scope"]) == charts
                and without(new.filters[key], SCOPE_KEYS) == without(now.filters[key], SCOPE_KEYS))


@maker(2)
def remove_or_reorder_filters(rng: random.Random, now: Stored) -> Edit:
    gone = rng.choice([some(rng, now.filters), []])
    order = [key for key in now.filters if key not in gone]
    request: Json = {"remove": gone}
    if not gone or rng.random() < 0.3:
        rng.shuffle(order)
        request["reorder"] = order
    return Edit("manage_native_filters", request, filters=set(gone),
                has_effect=lambda new: list(new.filters) == order)


@maker(2)
def govern(rng: random.Random, _: Stored) -> Edit:
    text = rng.choice(TEXTS)
    return rng.choice([
        Edit("update_dashboard", {"title": text}, fields={"dashboard_title"}),
        Edit("update_dashboard", {"description": text, "css": "a {}"},
             fields={"description", "css"}),
        Edit("update_dashboard", {"json_metadata_overrides": {"label_colors": {text: "red"}}},
             settings={"label_colors"}),
        Edit("manage_dashboard_certification", {"certified_by": text}, fields={"certified_by"}),
        Edit("manage_dashboard_owners", {"add_owner_ids": [rng.choice([DANA, SAM])]},
             fields={"owners"}),
        Edit("manage_dashboard_roles", {"add_role_ids": [rng.choice([EXECUTIVES, AUDITORS])]},
             fields={"roles"})])


def random_edit(rng: random.Random, now: Stored) -> Edit:
    while True:
        try:
            return rng.choice(MAKERS)(rng, now)
        except IndexError:
            continue


def without(members: Json, keys: set[str]) -> Json:
    return {key: value for key, value in members.items() if key not in keys}


def check_components(old: Stored, new: Stored, edit: Edit) -> None:
    assert list(faults(new.layout)) == []
    assert charts_in(new.layout) == set(new.charts)
    assert new.layout.get("HEADER_ID") == old.layout.get("HEADER_ID") or (
        "dashboard_title" in edit.fields)
    assert edit.removed.isdisjoint(new.layout)
    kept = [key for key in old.of_type(*CONTENT, "TAB") if key not in edit.removed]
    for key in set(kept) - edit.changed:
        was, now = (without(one.layout[key]["meta"], {"width"} if key in edit.moved else set())
                    for one in (old, new))
        assert now == was, key
    still = [key for key in kept if key not in edit.moved]
    assert [key for key in new.above if key in still] == still
    for key in still:
        assert new.tabs_around(key) == old.tabs_around(key), key


def check_scope(old: Stored, new: Stored, was: Json, now: Json, itself: int | None = None) -> None:
    """`was` and `now` hold a `scope`, and the page's own lists of what that reaches."""
    both = set(old.charts) & set(new.charts) - {itself}
    reached = reach(new.layout, now["scope"]) - {itself}
    assert reached & both == reach(old.layout, was["scope"]) & both
    assert set(now["scope"]["rootPath"]) <= set(new.above)
    assert set(now["scope"]["excluded"]) <= set(new.charts)
    assert set(now.get("tabsInScope", [])) <= set(new.of_type("TAB"))
    if set(was.get("chartsInScope", [None])) == reach(old.layout, was["scope"]) - {itself}:
        assert set(now["chartsInScope"]) == reached


def check_settings(old: Stored, new: Stored, edit: Edit) -> None:
    named = {FILTERS, *CROSS_FILTERS, *edit.settings}
    assert without(new.settings, named) == without(old.settings, named)
    kept = [key for key in old.filters if key not in edit.filters]
    assert "reorder" in edit.request or [key for key in new.filters if key in kept] == kept
    for key in kept:
        was, now = dict(old.filters[key]), new.filters[key]
        if "cascadeParentIds" in was:
            was["cascadeParentIds"] = [one for one in was["cascadeParentIds"]
                                       if one in new.filters or one not in old.filters]
        assert without(now, SCOPE_KEYS) == without(was, SCOPE_KEYS)
        if "scope" in was and was.get("type") != "DIVIDER":
            check_scope(old, new, was, now)
    if "scope" in (everywhere := old.settings.get("global_chart_configuration", {})):
        check_scope(old, new, everywhere, new.settings["global_chart_configuration"])
    for key, own in old.settings.get("chart_configuration", {}).items():
        assert (key in new.settings["chart_configuration"]) == (int(key) in new.charts)
        if int(key) in new.charts and own["crossFilters"]["scope"] != "global":
            check_scope(old, new, own["crossFilters"],
                        new.settings["chart_configuration"][key]["crossFilters"], int(key))


def check(old: Stored, new: Stored, edit: Edit) -> None:
    assert edit.has_effect(new)
    assert without(new.fields, edit.fields) == without(old.fields, edit.fields)
    check_components(old, new, edit)
    check_settings(old, new, edit)


def with_tabs(boards: Boards) -> int:
    """`sales`, rearranged as people do: tabs in tabs, a column, texts, and scopes of each kind."""
    board = boards.copy("sales")
    layout, settings = boards.layout(board), boards.settings(board)
    layout = {key: node for key, node in layout.items() if not key.startswith("ROW")}
    shape = {"ROOT_ID": ["TABS-1"], "GRID_ID": [], "TABS-1": ["TAB-a", "TAB-b"],
             "TAB-a": ["HEADER-1", "ROW-1", "TABS-2"], "ROW-1": ["CHART-1", "COLUMN-1"],
             "COLUMN-1": ["MARKDOWN-1", "CHART-2"], "TABS-2": ["TAB-c", "TAB-d"],
             "TAB-c": ["ROW-2"], "ROW-2": ["CHART-3", "CHART-4"], "TAB-d": ["DIVIDER-1"],
             "TAB-b": ["ROW-3"], "ROW-3": ["CHART-5", "CHART-6"],
             "HEADER-1": [], "MARKDOWN-1": [], "DIVIDER-1": []}
    metas: Json = {"HEADER": {"text": "Top", "headerSize": "MEDIUM_HEADER"}, "COLUMN": {"width": 6},
                   "MARKDOWN": {"code": "Notes", "width": 4, "height": 20}}
    for key, children in shape.items():
        kind = key.split("-")[0]
        meta = metas.get(kind, {"text": key} if kind == "TAB" else {})
        if kind in ("ROW", "COLUMN", "HEADER"):
            meta = meta | {"background": "BACKGROUND_TRANSPARENT"}
        layout.setdefault(key, {"id": key, "type": kind, "meta": meta})["children"] = children
    for node, above in walk(layout):
        node["parents"] = list(above)
        if node["type"] == "CHART":
            node["meta"]["width"] = 4
    layout = without(layout, {f"CHART-{chart}" for chart in CHARTS if chart > 6})

    def scoped(roots: list[str], *excluded: int) -> Json:
        scope = {"rootPath": roots, "excluded": list(excluded)}
        return {"scope": scope, "chartsInScope": sorted(reach(layout, scope))}

    scopes = [scoped(["TAB-a"], 2), scoped(["TAB-c", "TAB-b"]), scoped(["ROOT_ID"], 5),
              scoped(["TAB-d"])]
    for number, one in enumerate(settings[FILTERS]):
        one |= scopes[number % len(scopes)]
    settings |= {"global_chart_configuration": scoped(["TAB-a"]), "chart_configuration": {
        "2": {"id": 2, "crossFilters": scoped(["TAB-b"], 2)}}}
    boards.sql("UPDATE dashboards SET position_json = %s, json_metadata = %s WHERE id = %s;"
               "DELETE FROM dashboard_slices WHERE dashboard_id = %s AND slice_id > 6",
               json.dumps(layout), json.dumps(settings), board, board)
    return board
