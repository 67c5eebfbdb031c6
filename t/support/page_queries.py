"""Compares what facetd asks for a chart with what Superset's page asks."""

import json
from typing import Any

from . import Json
from .client import Client
from .gallery import difference, unordered
from .numbers import chart_data
from .stand_in import Answer, StandIn

NO_ROWS = Answer(body={"result": [
    {"colnames": [], "coltypes": [], "data": [], "indexnames": [], "error": None}]})

# What Superset assumes of a query without these members.
ASSUMED = {"order_desc": True, "series_limit": 0, "row_offset": 0, "row_limit": 0,
           "is_timeseries": False, "is_rowcount": False}


def without_blanks(value: Any) -> Any:
    if isinstance(value, list):
        return [without_blanks(one) for one in value]
    if not isinstance(value, dict):
        return value
    members = {key: without_blanks(one) for key, one in value.items()}
    return {key: one for key, one in members.items() if one not in (None, "", [], {})}


def meaning(query: Json) -> Json:
    """Leaves out what Superset reads as absent. `groupby` is an older name of `columns`."""
    steps = [step for step in query.get("post_processing") or [] if step]
    kept = without_blanks(query | {"post_processing": steps})
    if "groupby" in kept:
        kept["columns"] = kept.pop("groupby")
    return {key: value for key, value in kept.items() if ASSUMED.get(key) != value}


def query_difference(admin: Client, superset: StandIn, chart: int, sent: list[Json]) -> str | None:
    """The daemon must send every query to the stand-in."""
    superset.gives(NO_ROWS)
    reply = chart_data(admin, chart)
    if reply.is_error:
        is_empty = any(not one.get("columns") and not one.get("metrics") for one in sent)
        return None if is_empty and "no columns or metrics" in reply.text else reply.text
    asked = [query for _, _, body in superset.requests for query in json.loads(body)["queries"]]
    # The rows are blank, so queries for one row follow, which look for the cause.
    if len(asked) < len(sent) or any(one.get("row_limit") != 1 for one in asked[len(sent):]):
        return f"{len(asked)} queries, not {len(sent)}"
    return "; ".join(
        f"query {number}: {key} is {json.dumps(ours.get(key))}, not {json.dumps(theirs.get(key))}"
        for number, (ours, theirs) in enumerate(zip(map(meaning, asked), map(meaning, sent)))
        for key in sorted(ours | theirs) if ours.get(key) != theirs.get(key)) or None


def legacy_difference(admin: Client, chart: int, answer: Json) -> str | None:
    """`answer` is that of explore_json/?results=true. Where it is an error, so must ours be."""
    reply = chart_data(admin, chart)
    if "colnames" not in answer:
        return None if reply.is_error else f"rows, where Superset answers {answer}"
    return difference(reply, [unordered(answer)])
