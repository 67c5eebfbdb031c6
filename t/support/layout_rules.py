"""What Superset's page needs of a layout and makes of a scope. It shares no code with facetd."""

from collections.abc import Iterator

from . import Json

ON_A_PAGE = {"ROW", "COLUMN", "TABS", "CHART", "MARKDOWN", "HEADER", "DIVIDER"}
MAY_HOLD = {"ROOT": {"GRID", "TABS"}, "GRID": ON_A_PAGE, "TAB": ON_A_PAGE, "TABS": {"TAB"},
            "ROW": {"COLUMN", "CHART", "MARKDOWN"}, "COLUMN": ON_A_PAGE - {"COLUMN"}}
ROW_WIDTH = 12


def walk(layout: Json, key: str = "ROOT_ID", above: tuple[str, ...] = ()
         ) -> Iterator[tuple[Json, tuple[str, ...]]]:
    """Each component in the page's order, with the IDs of those around it."""
    assert key in layout and key not in above, f"{key} is missing, or inside itself"
    yield layout[key], above
    for child in layout[key].get("children", []):
        yield from walk(layout, child, (*above, key))


def width(node: Json) -> int:
    return int(node.get("meta", {}).get("width", 0))


def faults(layout: Json) -> Iterator[str]:
    places = list(walk(layout))
    keys = [node["id"] for node, _ in places]
    if len(set(keys)) < len(keys) or any(layout[node["id"]] is not node for node, _ in places):
        yield "a component has two places, or another's ID"
    if layout.get("DASHBOARD_VERSION_KEY") != "v2" or len(layout["ROOT_ID"]["children"]) != 1:
        yield "the version or the root is wrong"
    for key in set(layout) - {*keys, "DASHBOARD_VERSION_KEY", "HEADER_ID"}:
        if key != "GRID_ID" or layout[key]["children"]:
            yield f"{key} cannot be reached"
    for node, above in places:
        key, kind, children = node["id"], node["type"], [layout[one] for one in node["children"]]
        if not {child["type"] for child in children} <= MAY_HOLD.get(kind, set()):
            yield f"{key} may not hold its children"
        if kind == "TABS" and not children:
            yield f"{key} has no tab"
        if kind not in ("ROOT", "GRID") and not isinstance(node.get("meta"), dict):
            yield f"{key} has no meta"
        if tuple(node.get("parents", ())) != above:
            yield f"{key} has stale parents"
        room = min([ROW_WIDTH, *(width(layout[one]) for one in (*above, key)
                                 if layout[one]["type"] == "COLUMN")])
        # Directly in a column, a chart is as wide as the column whatever it says.
        if kind == "ROW" and sum(map(width, children)) > room:
            yield f"the children of {key} are too wide"


def charts_in(layout: Json, roots: list[str] | None = None) -> set[int]:
    return {int(node["meta"]["chartId"]) for node, above in walk(layout) if node["type"] == "CHART"
            and (roots is None or not set(roots).isdisjoint(above))}


def reach(layout: Json, scope: Json) -> set[int]:
    return charts_in(layout, scope["rootPath"]) - set(scope["excluded"])


def charts_first_shown(layout: Json) -> set[int]:
    """Those that are on no tab but the first of each group."""
    later = [tab for node, _ in walk(layout) if node["type"] == "TABS"
             for tab in node["children"][1:]]
    return charts_in(layout) - charts_in(layout, later)
