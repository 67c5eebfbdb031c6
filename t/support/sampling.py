"""How many of the recorded and random cases a slow test takes.

Usually a fixed sample does. FACETD_FULL=TIMES[:SEED[:FLAG]] asks for them all, as
docs/contributing.md describes.
"""

import os
import re
from collections.abc import Callable, Hashable
from typing import TypeVar

from . import Json
from .recordings import VALUES_KEPT

_TIMES, *_REST = os.environ.get("FACETD_FULL", "").split(":")
IS_FULL = bool(_TIMES)
SEED = int(_REST[0]) if _REST else 1
FLAGS = _REST[1:]

Traits = set[Hashable]
Case = TypeVar("Case")


def count(usual: int, full: int) -> int:
    """How many random cases to draw."""
    return full * int(_TIMES) if IS_FULL else usual


def first(usual: int, cases: list[Case]) -> list[Case]:
    """Of cases that differ little and cost much."""
    return cases if IS_FULL else cases[:usual]


def sample(cases: list[Json], traits: Callable[[Json], Traits]) -> list[Json]:
    """A few of the cases, in their order, that have between them every trait that any has."""
    if IS_FULL:
        return cases
    unseen, chosen = [traits(case) for case in cases], []
    while any(unseen):
        best = max(unseen, key=len)
        chosen.append(unseen.index(best))
        unseen = [one - best for one in unseen]
    return [cases[index] for index in sorted(chosen)]


def outcome_traits(case: Json) -> Traits:
    """Of a recorded dropdown: who asks where, its tags, and how it ends."""
    return {
        ("dashboard", case["dashboard"]), ("user", case["user"]),
        *(("tag", tag) for tag in case["tags"]),
        *(("value", type(value)) for value in case.get("values", [])),
        ("end", case["outcome"], case.get("denied_at"), bool(case["user"]),
         tuple(case.get("error", "").split()[:2]), case.get("total") == 0,
         case.get("total", 0) > VALUES_KEPT)}


def query_traits(case: Json) -> Traits:
    """Those, and what its request carries, and each keyword and operator of Superset's SQL."""
    extras = [mask.get("extraFormData", {}) for mask in (case["dataMask"] or {}).values()]
    sql = re.sub(r"""'[^']*'|"[^"]*"|--.*""", "", case.get("sql", ""))
    return {
        *outcome_traits(case), ("url", bool(case["urlParams"])),
        *(("guest", claim) for claim, value in (case.get("guest") or {}).items() if value),
        *(("extra", key) for extra in extras for key in extra),
        *(("filter", one["op"], type(value)) for extra in extras for one in extra.get("filters", [])
          for value in (one["val"] if isinstance(one.get("val"), list) else [one.get("val")])),
        *(("sql", word) for word in re.findall(r"\b[A-Z_]{2,}\b|\w+\(|[<>=!|:]+", sql))}
