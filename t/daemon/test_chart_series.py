"""Series limits, time shifts and row counts, with no Superset to help."""

import pytest

from support.facetd import Daemon, write_config
from support.numbers import ORDERS, axis, chart_data, make_chart, where

SALES = """SELECT * FROM (VALUES
    (DATE '2023-01-10', 'hat', 1, true), (DATE '2023-01-20', 'hat', 900, false),
    (DATE '2023-02-10', 'cap', 2, true), (DATE '2024-01-10', 'hat', 30, true),
    (DATE '2024-02-10', 'hat', 40, true), (DATE '2024-02-10', 'cap', 5, true),
    (DATE '2024-02-11', 'cap', 800, false)) AS v (day, item, units, is_open)"""
IN_2024 = {"metrics": ["units"],
           "filters": [where("day", "TEMPORAL_RANGE", "2024-01-01 : 2025-01-01")]}
MONTHLY = IN_2024 | {"columns": [axis("day", "P1M")], "orderby": [["day", True]]}
YEAR_AGO = {"time_offsets": ["1 year ago"]}
TOP_ITEM = {"series_columns": ["item"], "series_limit": 1}
JANUARY, FEBRUARY = 1704067200000, 1706745600000


@pytest.fixture(scope="module")
def ask(builder, tmp_path_factory):
    """Emma's row rule hides the two large sales."""
    [(role,)] = builder.sql("SELECT r.name FROM ab_role r JOIN ab_user_role ON role_id = r.id"
                            " JOIN ab_user u ON u.id = user_id WHERE username = 'emma' LIMIT 1")
    [(perm,)] = builder.sql("SELECT perm FROM tables WHERE id = %s", ORDERS)
    dataset = builder.dataset({"day": "DATE", "item": "TEXT", "units": "INT"}, sql=SALES,
                              metrics={"units": "sum(units)"}, perm=perm)
    builder.rule(dataset, role, "is_open")
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), builder.metadata,
                             superset={"url": None})) as daemon:
        yield lambda user, query: chart_data(daemon.client(user),
                                             make_chart(builder, query, dataset=dataset))


@pytest.mark.parametrize("query, everything, allowed", [
    (IN_2024 | TOP_ITEM | {"columns": ["item"]}, [["cap", 805]], [["hat", 70]]),
    (MONTHLY | YEAR_AGO, [[JANUARY, 30, 901], [FEBRUARY, 845, 2]],
     [[JANUARY, 30, 1], [FEBRUARY, 45, 2]]),
    (MONTHLY | YEAR_AGO | TOP_ITEM | {"columns": [axis("day", "P1M"), "item"]},
     [[FEBRUARY, "cap", 805, 2]], [[JANUARY, "hat", 30, 1], [FEBRUARY, "hat", 40, None]]),
    (IN_2024 | YEAR_AGO | {"columns": ["item"], "orderby": [["item", True]]},
     [["cap", 805, 2], ["hat", 70, 901]], [["cap", 5, 2], ["hat", 70, 1]]),
    (IN_2024 | YEAR_AGO, [[0, 875, 903]], [[0, 75, 3]]),
    (IN_2024 | {"columns": ["day"], "is_rowcount": True}, [[3]], [[2]]),
], ids=["limit", "shift", "both", "shifted table", "shifted total", "count"])
def test_row_rules_bind_every_query(ask, query, everything, allowed):
    for user, rows in ("admin", everything), ("emma", allowed):
        assert [list(row.values()) for row in ask(user, query).value["data"]] == rows


@pytest.mark.parametrize("value, expected", [("day", JANUARY), ("length(item)", 3)],
                         ids=["times", "numbers"])
def test_row_rules_bind_the_sample_of_an_sql_axis(ask, value, expected):
    """The first row of this range is a hidden one, whose null says nothing of the axis's type."""
    query = {"metrics": ["units"],
             "columns": [axis(f"CASE WHEN is_open THEN {value} END", "P1Y")],
             "filters": [where("day", "TEMPORAL_RANGE", "2023-01-15 : 2025-01-01"),
                         where("item", "==", "hat")]}
    assert "Only Superset can run this" in ask("admin", query).error
    assert [list(row.values()) for row in ask("emma", query).value["data"]] == [[expected, 70]]


@pytest.mark.parametrize("query", [
    MONTHLY | {"time_offsets": ["inherit"]},
    MONTHLY | YEAR_AGO | {"columns": [axis("day")]},
    IN_2024 | {"columns": ["item"], "time_offsets": ["1 year ago", "2 years ago"]},
    IN_2024 | TOP_ITEM | {"columns": ["item"], "group_others_when_limit_reached": True},
], ids=["unknown shift", "no grain", "two shifts of a table", "others"])
def test_what_is_uncertain_is_left_to_superset(ask, query):
    assert "Only Superset can run this" in ask("admin", query).error
