"""What facetd has the real Superset run is what it would have given itself."""

import subprocess

import pytest

from daemon import test_recordings as recordings
from support import BUILD, tokens
from support.client import accepted, ask, listing, outcomes, selecting, unavailable
from support.facetd import Daemon, write_config
from support.postgres import WAREHOUSE_PASSWORD
from support.process import PATIENCE
from support.recordings import DROPDOWNS, complete
from support.sampling import query_traits, sample
from support.fixture_builder import definition
from support.superset import Superset, environment, program

FAILED = unavailable("query_failed")
REGIONS = complete("sales/region-as-alice")


def daemon_for(superset, metadata, folder, **settings):
    return Daemon(write_config(folder, metadata, superset={"url": superset.url, **settings}))


@pytest.fixture(scope="module")
def custom(site, superset, tmp_path_factory):
    with daemon_for(superset, site, tmp_path_factory.mktemp("facetd"), hooks="custom") as running:
        yield running


@pytest.fixture(scope="module")
def cursor(site):
    with site.session() as session:
        yield session


@recordings.cases(recordings.is_turned_away)
def test_the_same_callers_are_turned_away(custom, case):
    recordings.test_inactive_users_and_bad_guest_tokens_are_turned_away(custom, case)


@recordings.cases(recordings.is_shut_out)
def test_the_same_dashboards_stay_shut(custom, case):
    recordings.test_a_dashboard_that_superset_refused_stays_shut(custom, case)


@recordings.cases(recordings.is_large)
def test_a_large_list_is_cut_alike(custom, case):
    recordings.test_a_large_list_is_the_longest_start_that_fits(custom, case)


ORDINARY = [case for case in DROPDOWNS if not (
    recordings.is_turned_away(case) or recordings.is_shut_out(case) or recordings.is_large(case))]


@pytest.mark.parametrize("case", sample(ORDINARY, query_traits), ids=lambda case: case["name"])
def test_the_dropdown_is_the_recorded_one(custom, cluster, cursor, case):
    owed = recordings.expectation(case, cursor, cluster.warehouse)
    tags = set(case["tags"])
    # Superset can read SQLite. It also applies the parents' selections itself, in its own way.
    if case["outcome"] == "values" and (
            "sqlite" in tags or case["dataMask"] and tags & recordings.LITERAL_ACCIDENTS.keys()):
        owed = listing(*case["values"])
    # Its errors do not tell whether the warehouse was asked.
    elif owed == recordings.NOT_EXECUTED:
        owed = FAILED
    [got] = outcomes(recordings.call(custom, case).value)
    assert (got, recordings.booleans(got[2])) == (owed, recordings.booleans(owed[2]))


AWKWARD = {
    "tag": [None, "", "<NULL>", "<empty string>", "refund", "refund ", "\trefund\t", "refund\n",
            "late\tdelivery", "C:\\orders\\new", "ends in \\", "100% wrong", "size_chart",
            "it's broken", "{{ 7 * 7 }}", "café", "返品", "%", "\trefund", "C:_orders_new", "\\"],
    "score": [None, 0.1, 0.30000000000000004, 0.3, 1e-7, 2020],
    "weight": [0.1, 1.5, 0.10000000149011612],
    "refund": [19.9, 1234567.89, None, 19.900000001],
    "fx-rate": [0.5, 1, 0.12345678901234568, None],
    "external-ref": [9007199254740991, 9007199254740990, 42, None],
    "escalated": [False, None],
    "lang": ["en", "en   "],
}


def both(daemons, *items, **request):
    """The answers of each daemon, without what counts time."""
    answers = [daemon.client("admin").discover("support", *items, **request).value
               for daemon in daemons]
    return [(outcomes(answer), accepted(answer)) for answer in answers]


@pytest.mark.parametrize("term", [
    "%", "_", "\\", "100% w", "e_c", "<NULL>", "null", "\t", "REFUND", "'", "300 k", "{{", ":ref"])
def test_a_search_is_literal(custom, neighbour, term):
    remote, native = both([custom, neighbour], ask("tag", search=term, limit=100))
    assert remote == native and native[0][0][2]


@pytest.mark.parametrize("turn", range(len(AWKWARD["tag"])))
def test_exact_probes_are_literal(custom, neighbour, turn):
    remote, native = both([custom, neighbour], *(
        ask(name, exact_value=values[turn]) for name, values in AWKWARD.items()
        if turn < len(values)))
    assert remote == native and {status for status, _, _ in native[0]} == {"complete"}


@pytest.mark.parametrize("name, values, is_offered", [
    ("tag", ["100% wrong", "size_chart", None], True),
    ("tag", ["<NULL>", "\trefund\t", ""], True),
    ("tag", ["<empty string>"], True),
    ("tag", ["refund", "size%chart"], False),
    ("tag", ["\trefund"], False),
    ("score", [0.30000000000000004, None], True),
    ("score", [0.3], False),
    ("weight", [0.1, 2.7], True),
    ("refund", [19.9, None], True),
    ("external-ref", [9007199254740991, None], True),
])
def test_proposals_are_judged_literally(custom, neighbour, name, values, is_offered):
    proposal = ask(name, values=values)
    remote, native = both([custom, neighbour], ask("queue"), proposed_filter_values=[proposal])
    assert remote == native and native[1] == [proposal] * is_offered


def test_a_backslash_is_accepted_and_then_matches_nothing_as_on_supersets_page(custom):
    proposal = ask("tag", values=["C:\\orders\\new"])
    assert both([custom], ask("queue"), proposed_filter_values=[proposal]) == [
        ([listing()], [proposal])]


def test_a_list_that_reaches_the_row_cap_proves_nothing(site, superset, tmp_path):
    with daemon_for(superset, site, tmp_path, hooks="custom", filter_row_limit=3) as capped:
        admin = capped.client("admin")
        # The last three ask Superset for a wider pattern, which three other rows satisfy first.
        for item, owed in [
            (ask("group"), ("truncated", "row_limit", ["chat", "email", "phone"])),
            (ask("thanks"), listing("no", "yes")),
            (ask("tag", search="size_"), listing("size_chart")),
            (ask("tag", search="_"), ("truncated", "row_limit", [])),
            (ask("tag", exact_value="返品\n"), ("truncated", "row_limit", [])),
            (ask("tag", exact_value="\trefund\t"), listing("\trefund\t")),
        ]:
            assert admin.dropdown("support", item) == owed, item


def test_only_superset_can_read_sqlite(neighbour):
    assert neighbour.client("alice").dropdown("legacy", ask("team")) == complete("legacy/sqlite")


# Hooks need a Superset of their own, on metadata that tests may add to.
HOOKS = f"""
JINJA_CONTEXT_ADDONS = {{"home_region": lambda: "Africa"}}

def SQL_QUERY_MUTATOR(sql, **_):
    from superset.utils.core import get_username
    if get_username() != "alice":
        return sql
    return sql.replace("public.orders", "(SELECT * FROM orders WHERE region <> 'Europe') AS orders")

MCP_AUTH_ENABLED = True
MCP_JWT_ALGORITHM, MCP_JWT_SECRET = "HS256", {tokens.JWT_SECRET!r}
MCP_JWT_AUDIENCE, MCP_SERVICE_PORT = {tokens.AUDIENCE!r}, 0
JWT_SECRET_KEY = "a-key-for-the-api-alone"
"""


@pytest.fixture(scope="module")
def hooked(builder, tmp_path_factory):
    with Superset(tmp_path_factory.mktemp("superset"), builder.metadata, HOOKS) as running:
        yield running


@pytest.fixture(scope="module")
def trusting(hooked, builder, tmp_path_factory):
    """With hooks = none."""
    with daemon_for(hooked, builder.metadata, tmp_path_factory.mktemp("facetd"),
                    jwt_secret_key_file=b"a-key-for-the-api-alone") as running:
        yield running


def test_an_imported_configuration_honours_a_mutator(hooked, trusting, builder, tmp_path):
    config = tmp_path / "facetd.conf"
    config.write_bytes(subprocess.check_output(
        [program("python"), BUILD / "facetd-import", "--url", hooked.url], cwd=tmp_path,
        env=environment(tmp_path, builder.metadata, HOOKS), timeout=PATIENCE))
    assert "# hooks is custom because SQL_QUERY_MUTATOR is set\n" in config.read_text()
    assert trusting.client("alice").dropdown("sales", ask("region")) == REGIONS
    with Daemon(config) as daemon:
        alice = daemon.client("alice")
        assert daemon.client("dana").dropdown("sales", ask("region")) == REGIONS
        assert alice.dropdown("sales", ask("region")) == listing(
            *(region for region in REGIONS[2] if region not in ("Europe", None)))
        assert alice.dropdown("sales", ask("region", exact_value="Europe")) == listing()


def board_on(builder, sql, kind="TEXT", **fields):
    dataset = builder.dataset({"region": kind}, sql=sql, **fields)
    return dataset, builder.dashboard(definition("region", dataset))


def test_an_exact_term_is_found_in_a_list_that_is_too_long(trusting, builder):
    _, board = board_on(
        builder, "SELECT '{{ home_region() }}' || n AS region FROM generate_series(1, 50001) n")
    terms = trusting.client("dana").resolve(board, "Africa9999", "AFRICA9999").value["terms"]
    assert [(term["status"], term.get("reason")) for term in terms] == [
        ("resolved", None), ("incomplete", "row_limit")]


def test_a_template_with_the_sites_function_goes_to_superset(trusting, builder):
    _, board = board_on(builder, "SELECT region FROM orders WHERE region = '{{ home_region() }}'")
    assert trusting.client("dana").dropdown(board, ask("region")) == listing("Africa")


def test_an_impersonating_database_is_queried_as_the_user(trusting, builder, cluster):
    [(uri, password)] = builder.sql("SELECT sqlalchemy_uri, password FROM dbs WHERE id = 1")
    database = builder.insert("dbs", database_name="As each user", sqlalchemy_uri=uri,
                              password=password, impersonate_user=True, extra="{}")
    cluster.admin.sql("CREATE ROLE dana LOGIN PASSWORD %s", WAREHOUSE_PASSWORD)
    _, board = board_on(builder, "SELECT current_user::text AS region", database_id=database)
    assert trusting.client("dana").dropdown(board, ask("region")) == listing("dana")
    assert trusting.client("emma").dropdown(board, ask("region")) == FAILED


def test_a_guests_own_rules_bind_in_superset(trusting, builder):
    _, board = board_on(builder, "SELECT region FROM orders WHERE region <> '{{ home_region() }}'")
    builder.sql("INSERT INTO embedded_dashboards (uuid, dashboard_id)"
                " VALUES (gen_random_uuid(), %s)", board)
    guest = trusting.guest(board, rls_rules=[{"clause": "region LIKE 'A%'"}])
    assert guest.dropdown(board, ask("region")) == listing("Asia Pacific")


@pytest.fixture
def public_readers(builder):
    """As where guests have the role Public. Superset then looks at no bearer token."""
    builder.sql("INSERT INTO ab_permission_view_role SELECT 100000 + id, permission_view_id,"
                " (SELECT id FROM ab_role WHERE name = 'Public') FROM ab_permission_view_role"
                " WHERE role_id = (SELECT id FROM ab_role WHERE name = 'Alpha')")
    yield
    builder.sql("DELETE FROM ab_permission_view_role WHERE id > 100000")


def test_users_keep_their_row_rules_where_anyone_may_read(trusting, builder, public_readers):
    dataset, board = board_on(builder, "SELECT region FROM orders -- {{ home_region() }}")
    [(role,)] = builder.sql(
        "SELECT min(name) FROM ab_role r JOIN ab_user_role ON role_id = r.id"
        " JOIN ab_user u ON user_id = u.id WHERE username = 'emma'")
    builder.rule(dataset, role, "region = 'Africa'")
    assert trusting.client("emma").dropdown(board, ask("region")) == listing("Africa")


@pytest.mark.parametrize("numbers, owed", [
    ("0.1000000000000000000001, 0.5", ("truncated", "invalid_scalar", [0.5])),
    ("0.1, 0.1000000000000000000001, 1 + 1e-30", ("truncated", "invalid_scalar", [0.1])),
    ("1e-7, 0.123456789012345, 7, NULL", listing(1e-7, 0.123456789012345, 7, None)),
    ("0.1, 2, 'NaN'", ("truncated", "invalid_scalar", [0.1, 2])),
    ("0.1, 'Infinity', NULL", ("truncated", "invalid_scalar", [0.1, None])),
])
def test_awkward_decimals_come_out_alike_by_both_routes(trusting, builder, numbers, owed):
    sql = f"SELECT unnest(ARRAY[{numbers}]::numeric[]) AS region"
    dana = trusting.client("dana")
    for ending in "", " -- {{ home_region() }}":
        _, board = board_on(builder, sql + ending, "DECIMAL")
        assert dana.dropdown(board, ask("region")) == owed
        for probe in 0.1, None:
            assert dana.dropdown(board, ask("region", exact_value=probe)) == listing(
                *[probe] * (probe in owed[2]))


def test_a_guest_whom_superset_does_not_accept_gets_no_strangers_rows(
        hooked, trusting, builder, public_readers, tmp_path):
    _, board = board_on(builder, "SELECT region FROM orders -- {{ home_region() }}")
    rules = [{"clause": "region = 'Africa'"}]
    assert trusting.guest(board, rls_rules=rules).dropdown(
        board, ask("region")) == listing("Africa")
    with daemon_for(hooked, builder.metadata, tmp_path, guest_audience="elsewhere") as daemon:
        assert daemon.guest(board, rls_rules=rules, aud="elsewhere").dropdown(
            board, ask("region")) == FAILED
        assert "does not accept the guest's token" in daemon.server.log


@pytest.mark.parametrize("dashboard, name, request_", [
    ("sales", "customer", {"limit": 700}), ("sales", "customer", {"search": "MER 15", "limit": 30}),
    ("sales", "city", {"search": "sao"}), ("sales", "category", {"limit": 2}),
    ("sales", "product", {"limit": 5}), ("support", "closed-at", {"limit": 2}),
    ("operations", "row-limit", {}),
], ids=str)
def test_superset_gives_the_same_pages(custom, neighbour, dashboard, name, request_):
    own = neighbour.client("alice").all_values(dashboard, name, **request_)
    assert own and custom.client("alice").all_values(dashboard, name, **request_) == own


@pytest.mark.parametrize("user, terms, state", [
    ("alice", ["cayenne", "customer 1050"], {"region": ["Africa"]}),
    ("alice", [("sao paulo", "city"), ("2022", "year")], {}), ("emma", ["Seattle", "osaka"], {}),
])
def test_superset_gives_the_same_resolution(custom, neighbour, user, terms, state):
    own, its = (daemon.client(user).resolve("sales", *terms, filter_state=selecting(state)).value
                for daemon in (neighbour, custom))
    for term in own["terms"] + its["terms"]:
        term.pop("short_lists", None)  # as many as can be read in time
    assert its == own and own["status"] != "incomplete"
