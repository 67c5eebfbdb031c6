"""Seeded random cases, shaped like the recorded ones, that a person could make on a dashboard."""

import json
from datetime import date, timedelta
from random import Random
from typing import Any

from . import Json
from .browser import Browser, column_of, mask_for
from .postgres import Database
from .recordings import DROPDOWNS, ancestors, filters_of

USERS = ["admin", "alice", "cathy", "dana", "devon", "emma", "ivan", "nora", "olivia", "ravi",
         "sam", "victor", "zed"]
GUEST_RULES: list[Json] = [
    {"clause": "region = 'Africa' OR region = 'Asia Pacific'"},
    {"dataset": 1, "clause": "channel = 'web'"},
    {"dataset": "1", "clause": "quantity > 4 OR city LIKE 'S%'"},
    {"dataset": 1, "clause": "sales_rep = '{{ current_username() }}'"},
    {"dataset": 2, "clause": "currency = 'EUR'"},
    {"dataset": 3, "clause": "stars IS NOT NULL"},
    {"dataset": 7, "clause": "city <> 'Berlin'"},
]
URL_PARAMETERS = [["country", country] for country in (
    "Japan", "France", "Côte d'Ivoire", "Korea, Republic of", "x' OR '1'='1", "{{ 7 * 7 }}", "")
] + [["standalone", "1"], ["edit", "true"], ["unread", "1"]]
UNITS = ["day", "week", "month", "quarter", "year"]
STALE = "no longer a number"

# Of the fixture. Those that other tests have added must not change what a seed draws.
LAST_DASHBOARD = 11

# The shuffled dashboard takes its filters from these, and its charts from the first.
SHUFFLED, SHUFFLED_FROM = 100, [1, 3, 8]


def is_select(definition: Json) -> bool:
    return definition.get("filterType") == "filter_select"


def dataset_of(definition: Json) -> int:
    return int(definition["targets"][0]["datasetId"])


class Cases:
    """Adds a dashboard to `metadata`, on which the fixture's filters have random parents."""

    def __init__(self, seed: int, metadata: Database, browser: Browser) -> None:
        self._random, self._browser = Random(seed), browser
        self._offered: dict[tuple[int, str], list[Any]] = {}
        self.filters = {number: filters_of(text) for number, text in metadata.sql(
            "SELECT id, json_metadata FROM dashboards WHERE id <= %s ORDER BY id", LAST_DASHBOARD)}
        self.filters[SHUFFLED] = self._shuffle()
        metadata.sql(
            "DELETE FROM dashboard_slices WHERE dashboard_id = %s;"
            "DELETE FROM dashboards WHERE id = %s", SHUFFLED, SHUFFLED)
        metadata.sql(
            "INSERT INTO dashboards"
            " (id, uuid, dashboard_title, published, created_on, changed_on, json_metadata)"
            " VALUES (%s, gen_random_uuid(), 'Shuffled', true, now(), now(), %s);"
            "INSERT INTO dashboard_slices (dashboard_id, slice_id)"
            " SELECT %s, slice_id FROM dashboard_slices WHERE dashboard_id = %s",
            SHUFFLED,
            json.dumps({"native_filter_configuration": list(self.filters[SHUFFLED].values())}),
            SHUFFLED, SHUFFLED_FROM[0])

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _some(self, items: list[Any], least: int, most: int) -> list[Any]:
        return self._random.sample(items, min(len(items), self._random.randint(least, most)))

    def _shuffle(self) -> dict[str, Json]:
        everything = [one | {"id": f"{one['id']}-{number}"} for number in SHUFFLED_FROM
                      for one in self.filters[number].values() if "filterType" in one]
        everything.append(self.filters[9]["NATIVE_FILTER-time-column"])
        others = [one["id"] for one in everything if not is_select(one)]
        selects = [one for one in everything if is_select(one)]
        self._random.shuffle(selects)
        for position, one in enumerate(selects):
            earlier = [parent["id"] for parent in selects[:position]]
            one["cascadeParentIds"] = self._some(others, 0, 3) + self._some(earlier, 0, 1)
            if dataset_of(one) == 1 and self._chance(0.5):
                one["granularity_sqla"] = self._random.choice(["order_date", "shipped_at"])
        return {one["id"]: one for one in everything}

    def _options(self, dashboard: int, definition: Json) -> list[Any]:
        """What the dropdown offers to admin before anything is selected, if it works at all."""
        key = dataset_of(definition), column_of(definition)
        if key not in self._offered:
            self._offered[key] = self._browser.dropdown({
                "user": "admin", "dashboard": dashboard, "filter_id": definition["id"],
                "dataMask": {one: mask_for(parent, None) | {"extraFormData": {}}
                             for one, parent in self.filters[dashboard].items()
                             if "filterType" in parent},
                "urlParams": []}).get("values", [])
        return self._offered[key]

    def _selection(self, dashboard: int, definition: Json) -> list[Any]:
        options = self._options(dashboard, definition)
        if options and type(options[0]) is int and self._chance(0.05):
            return [STALE]
        return self._some(options, 1, 1 if not definition["controlValues"].get("multiSelect", True)
                          else self._random.choice([1, 4, 12]))

    def _time(self, first: int, last: int) -> str:
        """A time about so many days into the orders, which cover three years."""
        pick = self._random.choice
        day = date(2022, 1, 1) + timedelta(self._random.randint(first, last))
        age, call = (date.today() - day).days, f"DATETIME('{day}')"
        return pick([
            "", str(day), str(day), f"{day}T13:30:00", f"{day:%Y-%m}", f"{age} days ago",
            f'DATEADD(DATETIME("now"), -{age // 7}, week)',
            f"DATEADD({call}, {pick([-1, 1])}, {pick(UNITS[:4])})",
            f"DATETRUNC({call}, {pick(UNITS)})", f"LASTDAY({call}, month)",
            f"HOLIDAY('{pick(['memorial', 'labor day'])}', {call})"])

    def _time_range(self) -> str:
        pick = self._random.choice
        if self._chance(0.8):
            return f"{self._time(0, 200)} : {self._time(150, 700)}"
        return pick(["No filter", f"Last {pick(UNITS)}", f"Last {pick(range(1, 99))} months",
                     "previous calendar year", f"Current {pick(UNITS)}"])

    def _value(self, dashboard: int, definition: Json) -> Any:
        pick, kind = self._random.choice, definition["filterType"]
        if self._chance(0.08):
            return None
        if kind == "filter_range":
            low = self._random.randint(0, 18)
            return pick([[low, low], [low, None], [None, low], [low, low + 3], [low + 0.5, 19.5]])
        if kind == "filter_time":
            return self._time_range()
        if kind == "filter_timegrain":
            return [pick(["PT1H", "P1D", "P1W", "P1M", "P3M", "P1Y"])]
        if kind == "filter_timecolumn":
            return [pick(["order_date", "shipped_at"])]
        return self._selection(dashboard, definition)

    def _caller(self, dashboard: int) -> Json:
        """Mostly someone who is known to get values there."""
        pick = self._random.choice
        if self._chance(0.2):
            resource = dashboard if self._chance(0.95) else pick(list(self.filters))
            return {"user": None, "guest": {
                "user": {"username": pick(["partner-7", "dana", "emma"])},
                "resources": [{"type": "dashboard", "id": str(resource)}],
                "rls_rules": self._some(GUEST_RULES, 0, 2)}}
        recorded = SHUFFLED_FROM[0] if dashboard == SHUFFLED else dashboard
        served = {case["user"] for case in DROPDOWNS
                  if case["user"] and (case["dashboard"], case["outcome"]) == (recorded, "values")}
        return {"user": pick(sorted(served) if self._chance(0.85) else USERS)}

    def draw(self) -> Json:
        random = self._random
        # Filters with parents are the ones that can go wrong, so they come up more often.
        choices = [(number, one) for number, filters in self.filters.items()
                   for one, definition in filters.items() if is_select(definition)]
        [(dashboard, filter_id)] = random.choices(choices, [
            1 + 4 * len(self.filters[number][one].get("cascadeParentIds", []))
            * (1 if number == SHUFFLED else 2) for number, one in choices])
        filters = self.filters[dashboard]
        chosen = self._some(ancestors(filters, filter_id), 1, 3) if self._chance(0.9) else []
        return self._caller(dashboard) | {
            "dashboard": dashboard,
            "filter_id": filter_id,
            "dataMask": {one: mask_for(filters[one], self._value(dashboard, filters[one]))
                         for one in chosen},
            "urlParams": self._some(URL_PARAMETERS, 0, 3),
        }
