"""What is special about text and SQL on MariaDB and MySQL, with no Superset to help."""

import pytest

from support.client import ask, listing, selecting, unavailable
from support.facetd import Daemon, write_config
from support.fixture_builder import Builder, definition
from support.spellings import SEARCHES, WORDS, matches
from support.stand_in import Answer, StandIn
from support.warehouses import Column, Table


@pytest.fixture(scope="module")
def moved(cluster, mysql_server):
    metadata = cluster.metadata()
    mysql_server.move(metadata)
    with metadata.session() as cursor:
        yield Builder(metadata, cursor)


@pytest.fixture(scope="module")
def alice(moved, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), moved.metadata,
                             superset={"url": None})) as running:
        yield running.client("alice")


@pytest.fixture
def board(moved, mysql_server):
    def make(name, values, kind="varchar(64)", labels=(), rule=None):
        """A dashboard whose filter `v` lists these values."""
        mysql_server.load(Table("public", name, [Column("v", kind, list(labels))],
                                [(one,) for one in values]))
        dataset = moved.dataset({"v": "VARCHAR(64)"}, table_name=name)
        if rule is not None:
            moved.rule(dataset, "Alpha", rule)
        return moved.dashboard(definition("v", dataset))
    return make


def test_a_search_folds_as_on_postgres(alice, board):
    dashboard = board("words", WORDS, "varchar(64) collate utf8mb4_bin")
    assert [(search, alice.all_values(dashboard, "v", search=search))
            for search, _ in SEARCHES] == SEARCHES


def test_a_search_finds_a_letter_that_shares_its_character(alice, board):
    words = ["oﬃce", "Straße 5", "㍿東", "é" * 12 + "x"]
    dashboard = board("ligatures", words)
    for search, word in zip(["ffic", "se 5", "会社東", "e" * 12 + "x"], words):
        assert alice.all_values(dashboard, "v", search=search) == [word]


def test_values_beyond_ascii_do_not_crowd_a_match_off_its_page(alice, board):
    dashboard = board("crowd", [f"aé{n}" for n in range(20)] + ["zoë"])
    assert alice.values(dashboard, "v", search="zoe", limit=2).value["values"] == ["zoë"]


def test_every_answer_has_the_spelling_of_the_list(alice, board):
    dashboard = board("merged", ["café", "cafe", "west", "WEST", "C:\\é"],
                      "varchar(64) charset latin1 collate latin1_german1_ci")
    assert alice.dropdown(dashboard, ask("v")) == listing("C:\\é", "café", "west")
    assert alice.dropdown(dashboard, ask("v", exact_value="WEST ")) == listing("west")
    assert alice.dropdown(dashboard, ask("v", search="CAF")) == listing("café")
    assert alice.dropdown(dashboard, ask("v", search="cafe")) == listing()
    assert alice.dropdown(dashboard, ask("v", search=":\\")) == listing("C:\\é")
    assert matches(alice.resolve(dashboard, ("WEST", "v"))) == [
        ("resolved", [("v", "west", "folded")])]


def test_pages_follow_an_enums_own_order(alice, board):
    sizes = ["small", "medium", "large", "huge"]
    dashboard = board("sizes", [*sizes, None], labels=sizes)
    assert alice.all_values(dashboard, "v", limit=2) == [None, *sizes]


def test_a_rule_may_end_in_a_comment_but_not_run_one(alice, board):
    assert alice.dropdown(board("noted", "ab", rule='v = "a" #only a'), ask("v")) == listing("a")
    assert alice.dropdown(board("run", "ab", rule="v = 'a' /*! ) OR (1 */"),
                          ask("v")) == unavailable("query_not_executed")


def test_a_template_goes_to_superset_unless_a_value_breaks_out(moved, tmp_path):
    def is_sent(strange, condition, value):
        dataset = moved.dataset({"v": "TEXT", "w": "TEXT"},
                                sql=f"SELECT {strange}\n AS v, 'a' AS w WHERE {condition}")
        dashboard = moved.dashboard(definition("w", dataset), definition("v", dataset, parents="w"))
        superset.gives(Answer(500))
        daemon.client("alice").dropdown(dashboard, ask("v"), filter_state=selecting({"w": [value]}))
        return bool(superset.requests)

    escaped, bare = "'a' IN {{ filter_values('w') | where_in }}", "'{{ filter_values('w')[0] }}'"
    with StandIn() as superset, Daemon(write_config(
            tmp_path, moved.metadata, superset={"url": superset.url})) as daemon:
        for strange in r"'it\'s'", "1 /*! + 1 */", "1 --1", "{d '2024-01-02'}", "a$b":
            assert is_sent(strange, escaped, "O'Hara (#1) \\"), strange
            assert is_sent(strange, bare, "west (2)"), strange
            assert not is_sent(strange, bare, "') AS t, (SELECT '"), strange
        assert not is_sent("1", bare, "' /*! ) AS t, (SELECT */ '")


@pytest.mark.parametrize("kind, rows, values", [
    ("ENUM('z', 'a')", ["a", "z"], ["z", "a"]), ("SET('a', 'b')", ["a,b", "a"], ["a", "a,b"]),
    ("YEAR", [2024, 1999], [1999, 2024])])
def test_types_that_superset_does_not_class_are_listed(alice, moved, mysql_server, kind, rows,
                                                       values):
    table = f"of_{kind[:3].lower()}"
    mysql_server.sql(f"CREATE TABLE public.{table} (v {kind})")
    mysql_server.sql(f"INSERT INTO public.{table} VALUES (%s), (%s)", *rows)
    dashboard = moved.dashboard(definition("v", moved.dataset({"v": kind}, table_name=table)))
    assert alice.dropdown(dashboard, ask("v")) == listing(*values)
    assert alice.dropdown(dashboard, ask("v", exact_value=values[1])) == listing(values[1])
    assert alice.dropdown(dashboard, ask("v", exact_value=type(values[0])(1))) == listing()


def test_a_term_is_sought_in_each_column_without_grouping_sets(alice, moved):
    dataset = moved.dataset({"a": "VARCHAR(9)", "b": "VARCHAR(9)", "n": "INTEGER"},
                            sql="SELECT 'Lima' AS a, 'Café' AS b, 0 AS n")
    dashboard = moved.dashboard(*(definition(name, dataset) for name in "abn"))
    assert matches(alice.resolve(dashboard, "Lima", "CAFE", "0")) == [
        ("resolved", [match]) for match in
        [("a", "Lima", "exact"), ("b", "Café", "folded"), ("n", 0, "exact")]]
