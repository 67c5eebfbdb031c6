"""Random calls get from facetd what they get from Superset, but for the departures named here.

The warehouse is PostgreSQL, MariaDB and MySQL in turn.
FACETD_FULL=TIMES:SEED chooses the calls; pytest's -s shows how they came out.
"""

import json
import math
import re
from collections import Counter
from decimal import Decimal

import pytest

from support import sampling, tokens
from support.browser import Denied, column_of
from support.client import ENVELOPE_BYTES, ToolResult, envelope_size, outcome
from support.facetd import Daemon, write_config
from support.random_cases import STALE, Cases, dataset_of, is_select
from support.recordings import VALUES_KEPT, ancestors, mask_of, request_of
from support.warehouses import moving_back

SHUT_OUT = "shut out", None, []
DENIED = "unavailable", "permission_denied", []
FAILED = "unavailable", "failed", []
UNSUPPORTED_TARGET = "unsupported", "unsupported_target", []

COLUMNS_WITH_UNSAFE_NUMBERS = {"external_ref", "score", "fx_rate"}


def is_unsafe(value):
    """Whether this is a number that a client's double may not hold."""
    if type(value) not in (int, float, Decimal):
        return False
    return (not math.isfinite(value) or abs(value) >= 2**53
            or Decimal(repr(float(value))) != Decimal(str(value)))


def listing(values, total):
    return ("truncated", "row_limit", values) if total > VALUES_KEPT else ("complete", None, values)


class OnPostgres:
    count = sampling.count(usual=40, full=150)
    unlisted_types = "$|DATE|TIMESTAMP|UUID|ENUM|SALES_CHANNEL|TICKET_PRIORITY"

    def __init__(self, warehouse):
        self._warehouse = warehouse

    @staticmethod
    def mend(sql):
        return re.sub(r"\bweight IN \(([\d.]+)\)", r"weight IN (\1::real)",
                      sql.replace("\\\\", "\\"))

    def rows(self, sql):
        return self._warehouse.sql(f'SET search_path = "Customer Care"; {sql}')


class OnMySql:
    count = sampling.count(usual=20, full=2000)
    unlisted_types = "$|DATE|TIMESTAMP|UUID"

    def __init__(self, server):
        self._server = server

    @staticmethod
    def mend(sql):
        return re.sub(r"(?<=\bweight IN \()[\d., ]+",
                      lambda listed: re.sub(r"[\d.]+", r"CAST(\g<0> AS FLOAT)", listed[0]), sql)

    def rows(self, sql):
        self._server.sql("USE customer_care")
        return self._server.sql(sql)


@pytest.fixture(params=["postgres", "mariadb", "mysql"])
def warehouse(request, site):
    if request.param == "postgres":
        yield OnPostgres(site.cluster.warehouse)
        return
    server = request.getfixturevalue(request.param)
    with moving_back(site):
        server.move(site)
        yield OnMySql(server)


@pytest.fixture(scope="module")
def alone(site, tmp_path_factory):
    """As `neighbour`, but what it answers cannot have come from Superset."""
    config = write_config(tmp_path_factory.mktemp("facetd"), site, superset={"url": None})
    with Daemon(config) as running:
        yield running


class Oracle:
    """Says what facetd owes for a case: the name of the rule that decides, and the outcome."""

    def __init__(self, browser, site, filters, warehouse):
        self.browser, self.filters, self.warehouse = browser, filters, warehouse
        self.types = {(dataset, name): kind for dataset, name, kind in site.sql(
            "SELECT table_id, column_name, type FROM table_columns")}

    def owed(self, case):
        filters = self.filters[case["dashboard"]]
        definition = filters[case["filter_id"]]
        try:
            # The last of a repeated parameter counts; on Superset's page it is the first.
            page = self.browser.open(case | {"urlParams": list(dict(case["urlParams"]).items())})
        except Denied:
            return "both refuse the dashboard", SHUT_OUT
        if definition["controlValues"].get("inverseSelection"):
            return "departure: inverse filter", ("unsupported", "unsupported_filter", [])
        if len(definition["targets"]) != 1:
            return "departure: not one target", UNSUPPORTED_TARGET
        target = dataset_of(definition), column_of(definition)
        if target not in self.types:
            return "departure: deleted target", UNSUPPORTED_TARGET
        try:
            answer = page.options(case["filter_id"])
        except Denied:
            answer = None
            if not page.may_query(case["filter_id"]):
                return "both refuse the dataset", DENIED
        if re.match(self.warehouse.unlisted_types, self.types[target] or ""):
            return "departure: type of the target", UNSUPPORTED_TARGET
        for parent in ancestors(filters, case["filter_id"]):
            if blocked := self.blocked_by(filters[parent], target[0], case, page):
                return blocked
        if answer["outcome"] == "error":
            return "both fail", FAILED
        return self.values(answer, target[1])

    @staticmethod
    def blocked_by(parent, dataset, case, page):
        if not is_select(parent):
            return None
        state = mask_of(case, parent)["filterState"]
        selection = state.get("value") or []
        takes_first = parent["controlValues"].get("defaultToFirstItem") and "value" not in state
        if ((selection or takes_first) and dataset_of(parent) != dataset
                and not page.may_query(parent["id"])):
            return "departure: parent on a refused dataset", (
                DENIED if selection else ("unavailable", "parent_unresolved", []))
        if STALE in selection:
            return "departure: word in a numeric parent", ("unavailable", "state_invalid", [])
        if any(map(is_unsafe, selection)):
            return "departure: unsafe number in a parent", ("unavailable", "invalid_scalar", [])
        return None

    def values(self, answer, column):
        """Where Superset spoils a literal or a cell, its own SQL is run with that put right."""
        sql = answer["sql"]
        mended = self.warehouse.mend(sql)
        if mended != sql:
            rule = "departure: backslash or real in a parent"
        elif column in COLUMNS_WITH_UNSAFE_NUMBERS:
            rule = "departure: unsafe numbers left out"
        else:
            return ("same values" if answer["values"] else "same empty list",
                    listing(answer["values"], answer["total"]))
        cells = [row[0] for row in self.warehouse.rows(mended)]
        safe = [float(cell) if isinstance(cell, Decimal) else cell
                for cell in cells[:VALUES_KEPT] if not is_unsafe(cell)]
        if len(safe) < len(cells) <= VALUES_KEPT:
            return rule, ("truncated", "invalid_scalar", safe)
        return rule, listing(safe, len(cells))


def ask_facetd(daemon, case):
    """The answer, or None if the caller is kept from the dashboard."""
    client = daemon.client_with(
        tokens.mint(case["user"]) if case["user"] else tokens.mint_guest(case["guest"]))
    reply = client.request("tools/call", name="get_dashboard_info",
                           arguments={"request": request_of(case)})
    client.close()
    if reply.status == 401:
        return None
    result = ToolResult.of(reply.result)
    if result.is_error and (result.text.startswith("Error: Permission denied")
                            or result.error_type == "not_found"):
        return None
    return result.value


def outcome_of(answer):
    if answer is None:
        return SHUT_OUT
    status, reason, values = outcome(answer["native_filters"][0])
    # Superset's errors do not tell whether the warehouse was asked.
    return FAILED if reason in ("query_failed", "query_not_executed") else (status, reason, values)


def longest_start_that_fits(answer, values):
    """Of `values`, in the envelope of `answer`."""
    trial = json.loads(json.dumps(answer))
    kept = trial["native_filters"][0]["available_values"]["values"] = list(values)
    while envelope_size(trial) > ENVELOPE_BYTES:
        kept.pop()
    return kept


def typed(result):
    """Python's 1 equals 1.0, as it should here, but also True."""
    status, reason, values = result
    return status, reason, [(isinstance(value, bool), value) for value in values]


def test_random_calls_get_supersets_answers(neighbour, alone, browser, site, warehouse):
    cases = Cases(sampling.SEED, site, browser)
    oracle = Oracle(browser, site, cases.filters, warehouse)
    tally, left, differences = Counter(), Counter(), []
    for number in range(warehouse.count):
        case = cases.draw()
        (rule, owed), answer = oracle.owed(case), ask_facetd(neighbour, case)
        if answer and (kept := longest_start_that_fits(answer, owed[2])) != owed[2]:
            rule, owed = "departure: size of the answer", ("truncated", "response_limit", kept)
        tally[rule] += 1
        if typed(outcome_of(answer)) != typed(owed):
            differences.append(f"call {number}, {rule}: {json.dumps(case)}\n"
                               f"  owed {owed!s:.300}\n  got  {outcome_of(answer)!s:.300}")
        if (own := outcome_of(ask_facetd(alone, case))) != outcome_of(answer):
            assert own[0] == "unavailable", case
            left[case["filter_id"], own[1]] += 1
    print("", *(f"{count:6} {rule}" for rule, count in tally.most_common()), sep="\n")
    print(f"{left.total():6} of these were left to Superset:", dict(left))
    assert not differences, "\n".join([f"{len(differences)} differences", *differences[:20]])
    assert tally["same values"] > warehouse.count / 2
    assert left.total() <= warehouse.count / 20
